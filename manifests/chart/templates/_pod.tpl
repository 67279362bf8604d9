{{/* The daemon's flags, as a YAML list. extraArgs replace flags of the same name. */}}
{{- define "syncd.args" -}}
{{- $scope := include "syncd.scope" . | fromYaml -}}
{{- $listen := .Values.metrics.listen -}}
{{- $events := .Values.changeEvents.http -}}
{{- $live := .Values.livenessProbe.spec -}}
{{- if and $listen.auth.enabled (not $listen.secure.enabled) -}}
{{- fail "metrics.listen.auth.enabled needs metrics.listen.secure.enabled, or callers' tokens would travel in the clear" -}}
{{- end -}}
{{- $flags := dict
  "allow-pod-credentials" .Values.allowPodCredentials
  "allow-pod-identity" .Values.allowPodIdentity
  "enable-batch-reads" .Values.batchReads
  "enable-leader-election" $scope.leaderElection
  "leader-election-id" (include "syncd.leaseName" .)
  "live-addr" (printf "%s:%d" ($live.address | default "") (include "syncd.probePort" . | int))
  "loglevel" .Values.log.level
  "metrics-addr" (printf ":%d" (int $listen.port))
  "provider-timeout" .Values.providerTimeout
  "rollout-concurrency" .Values.rollouts.concurrency
  "store-concurrency" .Values.storeConcurrency
  "zap-time-encoding" .Values.log.timeEncoding -}}
{{- $onlyIfSet := dict
  "adopt-existing-secrets" .Values.adoptExistingSecrets
  "controller-class" .Values.controllerClass
  "enable-extended-metric-labels" .Values.extendedMetricLabels
  "enable-http2" .Values.enableHTTP2
  "events-addr" (and $events.enabled (printf ":%d" (int $events.port)))
  "events-cert-dir" (and $events.enabled $events.tlsSecretName "/etc/syncd/events")
  "events-pubsub-subscription" .Values.changeEvents.pubsub.subscription
  "events-sqs-queue-url" .Values.changeEvents.sqs.queueURL
  "events-token-file" (and $events.enabled "/etc/syncd/events/token")
  "leader-election-lease-duration" .Values.leaderElectionLeaseDuration
  "leader-election-renew-deadline" .Values.leaderElectionRenewDeadline
  "leader-election-retry-period" .Values.leaderElectionRetryPeriod
  "metrics-auth" $listen.auth.enabled
  "metrics-cert-dir" (and $listen.secure.enabled (include "syncd.metricsCertDir" .))
  "metrics-cert-name" (and $listen.secure.enabled $listen.secure.certFile (base $listen.secure.certFile))
  "metrics-key-name" (and $listen.secure.enabled $listen.secure.keyFile (base $listen.secure.keyFile))
  "metrics-secure" $listen.secure.enabled
  "namespace" (join "," $scope.namespaces)
  "pod-identity-namespaces" (join "," .Values.podIdentityNamespaces)
  "pprof-addr" .Values.pprofAddr
  "selector" .Values.shard.selector
  "store-requeue-interval" .Values.storeRequeueInterval
  "unsafe-allow-generic-targets" .Values.genericTargets.enabled -}}
{{- range $name, $value := $onlyIfSet -}}
  {{- if $value }}{{ $_ := set $flags $name $value }}{{ end -}}
{{- end -}}
{{- range $kind, $on := $scope.reconcilers -}}
  {{- if not $on }}{{ $_ := set $flags (printf "enable-%s-reconciler" $kind) false }}{{ end -}}
{{- end -}}
{{- range $name, $value := .Values.extraArgs -}}
  {{- $_ := set $flags (trimPrefix "--" $name) $value -}}
{{- end -}}

{{- $args := list -}}
{{- range $name, $value := $flags -}}
  {{- /* toJson keeps false and 0, and writes large numbers without an exponent. */ -}}
  {{- $text := ternary $value (toJson $value | trimPrefix "null") (kindIs "string" $value) -}}
  {{- $args = append $args (list (print "--" $name) $text | compact | join "=") -}}
{{- end -}}
{{- toYaml $args -}}
{{- end -}}

{{/* ESO's chart looks in /etc/tls by default, so values written for it may only mount that folder. */}}
{{- define "syncd.metricsCertDir" -}}
{{- $mounted := "" -}}
{{- range .Values.extraVolumeMounts -}}
  {{- if eq (toString .mountPath | clean) "/etc/tls" }}{{ $mounted = "/etc/tls" }}{{ end -}}
{{- end -}}
{{- .Values.metrics.listen.secure.certDir | default $mounted -}}
{{- end -}}

{{/* The port on which the daemon answers both probes. The name of a port counts as 0. ESO's probes
are off by default, so values written for it may move that port with the flag alone. */}}
{{- define "syncd.probePort" -}}
{{- $spec := .Values.livenessProbe.spec -}}
{{- $flags := .Values.extraArgs | default dict -}}
{{- $address := get $flags "live-addr" | default (get $flags "--live-addr") | toString -}}
{{- coalesce (splitList ":" $address | last | int) (int ($spec.httpGet).port) (int $spec.port) -}}
{{- end -}}

{{/* The daemon's environment, as a YAML list. Server-side apply refuses a name that comes twice. */}}
{{- define "syncd.env" -}}
{{- $field := dict "apiVersion" "v1" "fieldPath" "metadata.namespace" -}}
{{- $own := list (dict "name" "POD_NAMESPACE" "valueFrom" (dict "fieldRef" $field)) -}}
{{- range .Values.extraEnv -}}
  {{- if eq (toString .name) "POD_NAMESPACE" }}{{ $own = list }}{{ end -}}
{{- end -}}
{{- concat $own (.Values.extraEnv | default list) | toYaml -}}
{{- end -}}

{{/* Takes the values of a probe, and gives it as YAML if it is enabled. */}}
{{- define "syncd.probe" -}}
{{- if .enabled -}}
  {{- $probe := omit .spec "address" "port" | deepCopy -}}
  {{- /* Kubernetes would take a quoted number for the name of a port. */ -}}
  {{- with int ($probe.httpGet).port }}{{ $_ := set $probe.httpGet "port" . }}{{ end -}}
  {{- toYaml $probe -}}
{{- end -}}
{{- end -}}

{{/* The topologySpreadConstraints, as a YAML list. One without a selector would count no pods. */}}
{{- define "syncd.spreadConstraints" -}}
{{- $selector := dict "matchLabels" (include "syncd.selectorLabels" . | fromYaml) -}}
{{- $constraints := list -}}
{{- range .Values.topologySpreadConstraints | default .Values.global.topologySpreadConstraints -}}
  {{- $constraints = append $constraints (set (deepCopy .) "labelSelector" (.labelSelector | default $selector)) -}}
{{- end -}}
{{- toYaml $constraints -}}
{{- end -}}

{{/* The pod's volumes and the daemon's mounts, as YAML. */}}
{{- define "syncd.volumes" -}}
{{- $volumes := .Values.extraVolumes | default list -}}
{{- $mounts := .Values.extraVolumeMounts | default list -}}
{{- $events := .Values.changeEvents.http -}}
{{- if $events.enabled -}}
  {{- $name := required "changeEvents.http.tokenSecret.name must name the Secret that holds the endpoint's token" $events.tokenSecret.name -}}
  {{- $sources := list (dict "secret" (dict "name" $name "items" (list (dict "key" $events.tokenSecret.key "path" "token")))) -}}
  {{- with $events.tlsSecretName -}}
    {{- $pair := list (dict "key" "tls.crt" "path" "tls.crt") (dict "key" "tls.key" "path" "tls.key") -}}
    {{- $sources = append $sources (dict "secret" (dict "name" . "items" $pair)) -}}
  {{- end -}}
  {{- $volumes = append $volumes (dict "name" "change-events" "projected" (dict "sources" $sources)) -}}
  {{- $mounts = append $mounts (dict "name" "change-events" "mountPath" "/etc/syncd/events" "readOnly" true) -}}
{{- end -}}
{{- dict "volumes" $volumes "mounts" $mounts | toYaml -}}
{{- end -}}

{{/* The daemon keeps its heap to four fifths of the limit. Of 1Gi, the rest holds the 1Password worker. */}}
{{- define "syncd.defaultResources" -}}
{{- $hasWorker := .Values.onePasswordSDK.reserveMemory -}}
requests: {cpu: 10m, memory: {{ ternary "320Mi" "128Mi" $hasWorker }} }
limits: {memory: {{ ternary "1Gi" "512Mi" $hasWorker }} }
{{- end -}}

{{/* Takes (list $ CONTEXT), and gives the security context as YAML. */}}
{{- define "syncd.securityContext" -}}
{{- $root := first . -}}
{{- $given := last . | default dict -}}
{{- $context := omit $given "enabled" -}}
{{- $adapt := $root.Values.global.compatibility.openshift.adaptSecurityContext -}}
{{- if or (eq $adapt "force") (and (eq $adapt "auto") ($root.Capabilities.APIVersions.Has "security.openshift.io/v1")) -}}
  {{- $context = omit $context "runAsUser" "runAsGroup" "fsGroup" -}}
{{- end -}}
{{- ternary $context dict (dig "enabled" true $given) | toYaml -}}
{{- end -}}

{{/* Kubernetes takes all text for a percentage, so a count loses its quotes, as in ESO's chart. */}}
{{- define "syncd.countOrPercentage" -}}
{{- regexReplaceAll `^"([0-9]+)"$` (toJson .) "$1" -}}
{{- end -}}

{{/* Takes a dict, and gives its entries that are not empty as YAML. */}}
{{- define "syncd.fields" -}}
{{- $set := dict -}}
{{- range $name, $value := . -}}
  {{- if $value }}{{ $_ := set $set $name $value }}{{ end -}}
{{- end -}}
{{- with $set }}{{ toYaml . }}{{ end -}}
{{- end -}}
