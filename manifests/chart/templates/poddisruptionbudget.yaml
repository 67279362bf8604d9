{{- with .Values.podDisruptionBudget }}
{{- if .enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "syncd.metadata" (dict "root" $ "name" .nameOverride "suffix" "-pdb") }}
spec:
  selector:
    matchLabels: {{- include "syncd.selectorLabels" $ | nindent 6 }}
  {{- /* Compared as JSON, since 0 is a value here. */}}
  {{- $unset := list "null" `""` }}
  {{- if not (has (toJson .maxUnavailable) $unset) }}
  maxUnavailable: {{ include "syncd.countOrPercentage" .maxUnavailable }}
  {{- else if not (has (toJson .minAvailable) $unset) }}
  minAvailable: {{ include "syncd.countOrPercentage" .minAvailable }}
  {{- else }}
  maxUnavailable: 1
  {{- end }}
  unhealthyPodEvictionPolicy: AlwaysAllow
{{- end }}
{{- end }}
