{{/* A role, and a binding to the daemon unless unbound is set. Takes the dict of syncd.metadata with
rules added. With namespace "-" they are the cluster kinds. */}}
{{- define "syncd.role" }}
{{- $kind := ternary "ClusterRole" "Role" (eq .namespace "-") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "syncd.metadata" . }}
rules: {{- .rules | trim | nindent 2 }}
{{- if not .unbound }}
{{- include "syncd.binding" (merge (dict "kind" $kind "role" (print (include "syncd.fullname" .root) .suffix)) .) }}
{{- end }}
{{- end }}

{{/* Binds the daemon to a role. Takes the dict of syncd.metadata with kind and role added. */}}
{{- define "syncd.binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
{{ include "syncd.metadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ quote .role }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "syncd.serviceAccountName" .root | quote }}
    namespace: {{ include "syncd.namespace" .root | quote }}
{{- end }}

{{- define "syncd.rules.controller" }}
{{- $scope := include "syncd.scope" . | fromYaml }}
{{- $on := $scope.reconcilers }}
{{- $kinds := list "externalsecrets" "secretstores"
  (and (get $on "push-secret") "pushsecrets")
  (and (get $on "cluster-store") "clustersecretstores")
  (and (get $on "cluster-external-secret") "clusterexternalsecrets")
  (and (get $on "cluster-push-secret") "clusterpushsecrets") | compact }}
- apiGroups: [external-secrets.io]
  resources: {{ toJson $kinds }}
  verbs: [get, list, watch, patch]
- apiGroups: [external-secrets.io]
  resources: [{{ join "/status, " $kinds }}/status]
  verbs: [patch]
{{- if .Values.openshiftFinalizers }}
- apiGroups: [external-secrets.io]
  resources: [{{ join "/finalizers, " $kinds }}/finalizers]
  verbs: [update]
{{- end }}
{{- with list (and (get $on "cluster-external-secret") "externalsecrets") (and (get $on "cluster-push-secret") "pushsecrets") | compact }}
# The copies that the cluster kinds keep in each namespace.
- apiGroups: [external-secrets.io]
  resources: {{ toJson . }}
  verbs: [create, update, delete]
{{- end }}
{{- if not (get $on "push-secret") }}
# Only to see whether a store's finalizer is still needed.
- apiGroups: [external-secrets.io]
  resources: [pushsecrets]
  verbs: [list]
{{- end }}
- apiGroups: [generators.external-secrets.io]
  resources: {{ append (include "syncd.generators" . | fromJsonArray) (and $scope.clusterGenerator "clustergenerators") | compact | toJson }}
  verbs: [get]
# Only to revoke tokens and release finalizers that External Secrets Operator left.
- apiGroups: [generators.external-secrets.io]
  resources: [generatorstates]
  verbs: [get, list, watch, patch]
- apiGroups: [""]
  resources: [secrets{{ if .Values.genericTargets.enabled }}, configmaps{{ end }}]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [""]
  resources: [configmaps, serviceaccounts{{ if not .Values.scopedRBAC }}, namespaces{{ end }}]
  verbs: [get, list, watch]
{{- if get $on "cluster-external-secret" }}
# Only to release finalizers that External Secrets Operator left.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [patch]
{{- end }}
{{- if .Values.rbac.serviceAccountTokenCreate }}
- apiGroups: [""]
  resources: [serviceaccounts/token]
  verbs: [create]
{{- end }}
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- if .Values.rollouts.enabled }}
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets]
  verbs: [get, list, patch]
- apiGroups: [argoproj.io]
  resources: [rollouts]
  verbs: [get, list, patch]
{{- end }}
{{- if .Values.genericTargets.enabled }}
{{- range .Values.genericTargets.resources }}
- {{ dict "apiGroups" (list .apiGroup) "resources" .resources "verbs" .verbs | toJson }}
{{- end }}
{{- end }}
{{- end }}

{{/* The daemon must tell a deleted object from a deleted CRD before it removes anything. */}}
{{- define "syncd.rules.crds" }}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames:
    {{- range include "syncd.crdFiles" . | fromJsonArray }}
    - {{ base . | trimSuffix ".yaml" }}
    {{- end }}
    - generatorstates.generators.external-secrets.io
  verbs: [get]
{{- end }}

{{- define "syncd.rules.leaderelection" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
{{- end }}

{{- define "syncd.rules.view" }}
- apiGroups: [external-secrets.io]
  resources: [externalsecrets, secretstores, pushsecrets{{ if not .Values.scopedRBAC }}, clusterexternalsecrets, clustersecretstores, clusterpushsecrets{{ end }}]
  verbs: [get, list, watch]
- apiGroups: [generators.external-secrets.io]
  resources: {{ append (include "syncd.generators" . | fromJsonArray) (and (not .Values.scopedRBAC) "clustergenerators") | compact | toJson }}
  verbs: [get, list, watch]
{{- end }}

{{/* No cluster kinds: they reach into every namespace, so writing them is for cluster administrators. */}}
{{- define "syncd.rules.edit" }}
- apiGroups: [external-secrets.io]
  resources: [externalsecrets, secretstores, pushsecrets]
  verbs: [create, update, patch, delete, deletecollection]
- apiGroups: [generators.external-secrets.io]
  resources: {{ include "syncd.generators" . }}
  verbs: [create, update, patch, delete, deletecollection]
{{- end }}

{{- define "syncd.rules.servicebindings" }}
- apiGroups: [external-secrets.io]
  resources: [externalsecrets, pushsecrets]
  verbs: [get, list, watch]
{{- end }}
