{{- if .Values.createOperator }}
{{- $global := .Values.global }}
{{- $storage := include "syncd.volumes" . | fromYaml }}
{{- /* helm template, and so Argo CD, prints no NOTES.txt. */}}
{{- $notes := include "syncd.fields" (dict "syncd/chart-notes" (include "syncd.notes" .)) | fromYaml }}
apiVersion: apps/v1
kind: Deployment
{{ include "syncd.metadata" (dict "root" . "annotations" (merge $notes (.Values.deploymentAnnotations | default dict))) }}
spec:
  replicas: {{ .Values.replicaCount }}
  revisionHistoryLimit: {{ .Values.revisionHistoryLimit }}
  {{- with .Values.strategy }}
  strategy: {{- toYaml . | nindent 4 }}
  {{- end }}
  selector:
    matchLabels: {{- include "syncd.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "syncd.labels" (list . (.Values.podLabels | default $global.podLabels)) | nindent 8 }}
      {{- with .Values.podAnnotations | default $global.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- $pod := dict
        "dnsConfig" .Values.dnsConfig
        "dnsPolicy" .Values.dnsPolicy
        "hostNetwork" .Values.hostNetwork
        "priorityClassName" .Values.priorityClassName
        "runtimeClassName" .Values.runtimeClassName
        "schedulerName" .Values.schedulerName
        "securityContext" (include "syncd.securityContext" (list . .Values.podSecurityContext) | fromYaml)
        "serviceAccountName" (include "syncd.serviceAccountName" .)
        "topologySpreadConstraints" (include "syncd.spreadConstraints" . | fromYamlArray)
        "volumes" $storage.volumes }}
      {{- range list "affinity" "hostAliases" "imagePullSecrets" "nodeSelector" "tolerations" }}
        {{- $_ := set $pod . (get $.Values . | default (get $global .)) }}
      {{- end }}
      {{- with .Values.extraInitContainers }}
        {{- $containers := include "syncd.expand" (list $ (dict "list" .)) | fromYaml }}
        {{- with $containers.Error }}{{ fail (print "extraInitContainers is not YAML once its templates are expanded: " .) }}{{ end }}
        {{- $_ := set $pod "initContainers" $containers.list }}
      {{- end }}
      {{- /* The SDKs take settings from the environment, so the names of Services stay out of it. */}}
      {{- $switches := dict "enableServiceLinks" false "automountServiceAccountToken" .Values.serviceAccount.automount }}
      {{- if eq (toJson .Values.hostUsers) "false" }}{{ $_ := set $switches "hostUsers" false }}{{ end }}
      {{- mergeOverwrite (include "syncd.fields" $pod | fromYaml) $switches (.Values.podSpecExtra | default dict) | toYaml | nindent 6 }}
      containers:
        - name: syncd
          image: {{ include "syncd.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: {{- include "syncd.args" . | nindent 12 }}
          env: {{- include "syncd.env" . | nindent 12 }}
          ports:
            - {name: metrics, containerPort: {{ .Values.metrics.listen.port }}, protocol: TCP}
            - {name: live, containerPort: {{ include "syncd.probePort" . }}, protocol: TCP}
            {{- if .Values.changeEvents.http.enabled }}
            - {name: events, containerPort: {{ .Values.changeEvents.http.port }}, protocol: TCP}
            {{- end }}
          {{- include "syncd.fields" (dict
            "livenessProbe" (include "syncd.probe" .Values.livenessProbe | fromYaml)
            "readinessProbe" (include "syncd.probe" .Values.readinessProbe | fromYaml)
            "resources" (.Values.resources | default (include "syncd.defaultResources" . | fromYaml))
            "securityContext" (include "syncd.securityContext" (list . .Values.securityContext) | fromYaml)
            "volumeMounts" $storage.mounts) | nindent 10 }}
          terminationMessagePolicy: FallbackToLogsOnError
        {{- with .Values.extraContainers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
