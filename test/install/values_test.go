package install

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"syncd/test/bed"
	"syncd/test/cluster"
)

// esoValues are of the kind that people give the chart of External Secrets Operator.
const esoValues = `
installCRDs: false
crds: {conversion: {enabled: false}, createSecretStore: true}
concurrent: 5
leaderElect: false
replicaCount: 2
webhook: {create: true, port: 9443}
certController: {create: true}
prometheus: {enabled: true}
serviceAccount: {name: external-secrets, annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/eso"}}
serviceMonitor: {enabled: true}
`

// callsOfHelpers use the named templates of ESO's chart.
const callsOfHelpers = `
serviceAccount: {name: reader}
extraInitContainers:
  - name: '{{ include "external-secrets.fullname" . }}-init'
    args: ['{{ template "external-secrets.name" . }}', '{{ include "external-secrets.serviceAccountName" . }}']
extraObjects:
  - |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ include "external-secrets.fullname" . }}-text
      namespace: {{ template "external-secrets.namespace" . }}
      labels: {{- include "external-secrets.labels" . | nindent 4 }}
    data: {{- include "external-secrets.selectorLabels" . | nindent 2 }}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: object}
    data: {chart: '{{ include "external-secrets.chart" . }}', text: '"external-secrets.name"'}
`

func TestValuesShapeTheObjects(t *testing.T) {
	const (
		deployment = "Deployment/syncd"
		role       = "ClusterRole/syncd-controller"
		bridge     = "Deployment/bitwarden-sdk-server"
		selector   = `{"app.kubernetes.io/instance":"syncd","app.kubernetes.io/name":"syncd"}`
	)
	// Each text must be in the object's JSON, or with a leading ! must not. "!" alone means no such object.
	type want map[string][]string
	for name, test := range map[string]struct {
		values string
		want   want
	}{
		"defaults": {"", want{
			"ServiceAccount/syncd":      {},
			deployment:                  {`"image":"syncd:`, "--enable-leader-election=true", `"--leader-election-id=syncd"`, "--allow-pod-identity=cluster", "!--pod-identity-namespaces", "/healthz", "/readyz", "!no effect", `"limits":{"memory":"512Mi"}`, `!"enabled"`},
			role:                        {"serviceaccounts/token", "!deployments", `!"*"`},
			"ClusterRole/syncd-edit":    {"aggregate-to-edit", "!aggregate-to-view", "!clustersecretstores"},
			"Service/syncd-metrics":     {"!"},
			"Service/syncd-events":      {"!"},
			"NetworkPolicy/syncd":       {"!"},
			bridge:                      {"!"},
			"Role/syncd-leaderelection": {`"verbs":["get","create","update"]`},
			"ClusterRole/syncd-crds":    {`"externalsecrets.external-secrets.io"`},
			"ClusterRole/syncd-view":    {"aggregate-to-view", "clusterexternalsecrets"},
		}},
		"ESO's values": {esoValues, want{
			"ServiceAccount/external-secrets": {"role/eso"},
			deployment:                        {"--enable-leader-election=true", `"serviceAccountName":"external-secrets"`, "!--concurrent", "removed: certController, concurrent,"},
			"Service/syncd-metrics":           {},
			"ServiceMonitor/syncd-metrics":    {"!"},
		}},
		"extra flags": {`extraArgs: {enable-flood-gate: false, client-qps: 0, client-burst: 2000000, enable-http2: "", loglevel: debug, template-left-delimiter: "[[: #"}`, want{
			deployment: {"--enable-flood-gate=false", "--client-qps=0", "--client-burst=2000000", `"--enable-http2"`, "--loglevel=debug", "!--loglevel=info", "--template-left-delimiter=[[: #"},
		}},
		"scoped": {`{scopedRBAC: true, scopedNamespace: b, shard: {namespaces: [a]}}`, want{
			deployment:                       {"--namespace=a,b", "--enable-cluster-store-reconciler=false", "--enable-cluster-push-secret-reconciler=false"},
			"Role/a/syncd-controller":        {"!cluster", `!"namespaces"`},
			"RoleBinding/b/syncd-controller": {`"namespace":"external-secrets"`},
			role:                             {"!"},
			"ClusterRole/syncd-crds":         {"!"},
		}},
		"scoped to its own namespace": {`{scopedRBAC: true, rbac: {readCRDs: true}}`, want{
			deployment: {"--namespace=external-secrets"}, "Role/syncd-controller": {}, "ClusterRoleBinding/syncd-crds": {},
		}},
		"change events": {`{networkPolicy: {enabled: true}, extraVolumes: [{name: mine, emptyDir: {}}], changeEvents: {
  sqs: {queueURL: "https://sqs.eu-west-1.amazonaws.com/111122223333/q"}, pubsub: {subscription: projects/p/subscriptions/sub},
  http: {enabled: true, port: 9000, tokenSecret: {name: senders}, tlsSecretName: pair}}}`, want{
			deployment: {
				"--events-sqs-queue-url=https://", "--events-pubsub-subscription=projects/p/", "--events-addr=:9000", `"containerPort":9000`,
				"--events-token-file=/etc/syncd/events/token", "--events-cert-dir=/etc/syncd/events", `"mountPath":"/etc/syncd/events"`,
				`"name":"senders"`, `"name":"pair"`, `"name":"mine"`,
			},
			"Service/syncd-events": {`"port":9000`},
			"NetworkPolicy/syncd":  {`"port":8080`, `"port":9000`},
		}},
		"namespaces with the pod's identity": {`podIdentityNamespaces: [infra, "platform-*"]`, want{
			deployment: {"--pod-identity-namespaces=infra,platform-*"},
		}},
		"no pushing": {`processPushSecret: false`, want{
			deployment: {"--enable-push-secret-reconciler=false", "--enable-cluster-push-secret-reconciler=false"},
			role:       {"pushsecrets", "!pushsecrets/status", "!clusterpushsecrets"},
		}},
		"more access": {`{rollouts: {enabled: true, concurrency: 3}, genericTargets: {enabled: true, resources: [{apiGroup: example.com, resources: [widgets], verbs: [get]}]}}`, want{
			deployment: {"--unsafe-allow-generic-targets=true", "--rollout-concurrency=3"},
			role:       {"statefulsets", "argoproj.io", `["secrets","configmaps"]`, "widgets"},
		}},
		"monitoring": {`{fullnameOverride: eso, prometheusRule: {enabled: true, renderMode: alwaysRender, disabled: [SyncdNoLeader], alertLabels: {team: platform}},
  grafanaDashboard: {enabled: true, sidecarLabelValue: 2, extraLabels: {a: b}, annotations: {grafana_folder: Secrets}}}`, want{
			"PrometheusRule/eso":      {`job=\"eso-metrics\"`, "!syncd-metrics", "!SyncdNoLeader", `{"severity":"warning","team":"platform"}`},
			"ConfigMap/eso-dashboard": {`"grafana_dashboard":"2"`, `"a":"b"`, "grafana_folder", "$datasource"},
		}},
		"guarded metrics": {`{serviceMonitor: {enabled: true, renderMode: alwaysRender, namespace: monitoring}, metrics: {listen: {secure: {enabled: true, certDir: /certs, certFile: /certs/a.crt}, auth: {enabled: true}}}}`, want{
			deployment: {"--metrics-auth=true", "--metrics-cert-dir=/certs", "--metrics-cert-name=a.crt"},
			"ServiceMonitor/monitoring/syncd-metrics": {`"scheme":"https"`, `"matchNames":["external-secrets"]`},
			"ClusterRoleBinding/syncd-auth-delegator": {"system:auth-delegator"},
		}},
		"OpenShift": {`global: {compatibility: {openshift: {adaptSecurityContext: force}}}`, want{deployment: {"!runAsUser", "runAsNonRoot"}}},
		"global fall-backs": {`{global: {nodeSelector: {pool: shared}, tolerations: [{key: shared}]}, nodeSelector: {pool: own}}`, want{
			deployment: {`"nodeSelector":{"pool":"own"}`, `"tolerations":[{"key":"shared"}]`},
		}},
		"budget of zero": {`podDisruptionBudget: {enabled: true, maxUnavailable: 0}`, want{"PodDisruptionBudget/syncd-pdb": {`"maxUnavailable":0`}}},
		"emptied keys": {`{resources: null, extraArgs: null, extraEnv: null, podLabels: null, securityContext: null, hostUsers: false}`, want{
			deployment: {`"hostUsers":false`, "!securityContext"},
		}},
		"room for the 1Password SDK": {`onePasswordSDK: {reserveMemory: true}`, want{deployment: {`"limits":{"memory":"1Gi"}`, `"memory":"320Mi"`}}},
		"Bitwarden's bridge": {`bitwarden-sdk-server: {enabled: true}`, want{
			bridge: {
				`"secretName":"bitwarden-tls-certs"`, `"mountPath":"/certs"`, `"scheme":"HTTPS"`, "!--insecure",
				`"automountServiceAccountToken":false`, `!"app.kubernetes.io/name":"syncd"`,
			},
			"Service/bitwarden-sdk-server":       {`"port":9998`, `!"app.kubernetes.io/name":"syncd"`},
			"NetworkPolicy/bitwarden-sdk-server": {"!"},
		}},
		"a bridge without TLS, elsewhere": {`{networkPolicy: {enabled: true}, bitwarden-sdk-server: {enabled: true, namespaceOverride: vault, service: {port: 80}, image: {tag: v9, tls: {enabled: false}}}}`, want{
			"Deployment/vault/bitwarden-sdk-server":    {"--insecure", `"scheme":"HTTP"`, "!bitwarden-tls-certs", `server:v9"`, `"containerPort":9998`},
			"Service/vault/bitwarden-sdk-server":       {`"port":80`},
			"NetworkPolicy/vault/bitwarden-sdk-server": {`"kubernetes.io/metadata.name":"external-secrets"`, `"app.kubernetes.io/name":"syncd"`},
		}},
		"probe port by number": {`livenessProbe: {spec: {httpGet: {port: 9090}}}`, want{
			deployment: {"--live-addr=:9090", `"containerPort":9090,"name":"live"`, `"/healthz","port":9090`, `"/readyz","port":"live"`, "!8082"},
		}},
		"probe port in quotes": {`livenessProbe: {spec: {httpGet: {port: "9090"}}}`, want{deployment: {"--live-addr=:9090", `"/healthz","port":9090`}}},
		"probe port by flag": {`extraArgs: {live-addr: "[::]:9090"}`, want{
			deployment: {"--live-addr=[::]:9090", `"containerPort":9090,"name":"live"`, "!8082"},
		}},
		"the pod's namespace twice": {`extraEnv: [{name: POD_NAMESPACE, value: a}]`, want{deployment: {`"env":[{"name":"POD_NAMESPACE","value":"a"}]`}}},
		"further variables": {`extraEnv: [{name: A, value: "010"}]`, want{
			deployment: {`"fieldPath":"metadata.namespace"}}},{"name":"A","value":"010"}]`},
		}},
		"budget in quotes":  {`podDisruptionBudget: {enabled: true, minAvailable: "1"}`, want{"PodDisruptionBudget/syncd-pdb": {`"minAvailable":1,`}}},
		"budget in percent": {`podDisruptionBudget: {enabled: true, maxUnavailable: 50%}`, want{"PodDisruptionBudget/syncd-pdb": {`"maxUnavailable":"50%"`}}},
		"text that looks like YAML": {`{nameOverride: "123", controllerClass: "a: {b} #c", priorityClassName: "null", commonLabels: {a: "on", b: "1e3"}, podAnnotations: {c: "d\n---\n{{ e }}\n"}}`, want{
			"Deployment/syncd-123": {
				`"app.kubernetes.io/name":"123"`, `"--controller-class=a: {b} #c"`, `"priorityClassName":"null"`, `"a":"on"`, `"b":"1e3"`, `"c":"d\n---\n{{ e }}\n"`,
			},
		}},
		"probe of another kind": {`{livenessProbe: {spec: {port: 9090, httpGet: null, tcpSocket: {port: live}}}, readinessProbe: {enabled: false}}`, want{
			deployment: {"--live-addr=:9090", "tcpSocket", "!httpGet", "!readinessProbe", "!no effect"},
		}},
		"spread": {`topologySpreadConstraints: [{topologyKey: zone}, {topologyKey: rack, labelSelector: {matchLabels: {a: b}}}]`, want{
			deployment: {`{"labelSelector":{"matchLabels":` + selector + `},"topologyKey":"zone"}`, `{"labelSelector":{"matchLabels":{"a":"b"}},"topologyKey":"rack"}`},
		}},
		"global spread": {`global: {topologySpreadConstraints: [{topologyKey: zone}]}`, want{deployment: {selector + `},"topologyKey":"zone"`}}},
		"runtime, scheduler and Lease": {`{runtimeClassName: gvisor, schedulerName: packer,
  leaderElectionLeaseDuration: 1m, leaderElectionRenewDeadline: 40s, leaderElectionRetryPeriod: 5s}`, want{
			deployment: {
				`"runtimeClassName":"gvisor"`, `"schedulerName":"packer"`,
				"--leader-election-lease-duration=1m", "--leader-election-renew-deadline=40s", "--leader-election-retry-period=5s",
			},
		}},
		"certificate in ESO's folder": {`{metrics: {listen: {secure: {enabled: true}}}, extraVolumeMounts: [{name: tls, mountPath: /etc/tls/}]}`, want{
			deployment: {"--metrics-cert-dir=/etc/tls"},
		}},
		"ESO's helpers": {callsOfHelpers, want{
			deployment:             {`"initContainers":[{"args":["syncd","reader"],"name":"syncd-init"}]`},
			"ConfigMap/syncd-text": {`"helm.sh/chart":"syncd-`, `"data":` + selector},
			"ConfigMap/object":     {`"chart":"syncd-`, `"text":"\"external-secrets.name\""`},
		}},
		"a tag of ours":      {`image: {repository: example.com/syncd, tag: 2.0.0-rc.1}`, want{deployment: {`"example.com/syncd:2.0.0-rc.1"`, "!chart-notes"}}},
		"notes beside yours": {`deploymentAnnotations: {a: b}`, want{deployment: {`"a":"b"`, "names no registry"}}},
		"no daemon":          {`createOperator: false`, want{deployment: {"!"}}},
		"extra objects": {`extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-a"}}, "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}"]`, want{
			"ConfigMap/syncd-a": {}, "ConfigMap/b": {},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			objects := render(t, test.values, "--set=installCRDs=false")
			for key, texts := range test.want {
				object, exists := objects[key]
				wantExists := !slices.Contains(texts, "!")
				if exists != wantExists {
					t.Errorf("%s exists: %t, among %v", key, exists, slices.Sorted(maps.Keys(objects)))
				} else if exists {
					wantTexts(t, toJSON(t, object), texts...)
				}
			}
		})
	}
}

// wantTexts checks that got holds each text. A text that starts with ! must be absent instead.
func wantTexts(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		part, unwanted := strings.CutPrefix(text, "!")
		if strings.Contains(got, part) == unwanted {
			t.Errorf("want %s in %s", text, got)
		}
	}
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	for values, want := range map[string]string{
		`image: {repository: ghcr.io/external-secrets/external-secrets}`: "image.repository",
		`image: {tag: v0.9.13}`:                                      "image.tag v0.9.13 is a version of External Secrets Operator",
		`image: {repository: example.com/syncd, tag: v2.9.0-ubi}`:    "image.tag v2.9.0-ubi",
		`leaderElectionRetryPeriod: 2`:                               "leaderElectionRetryPeriod",
		`processClusterStore:`:                                       "processClusterStore",
		`allowPodIdentity: some`:                                     "allowPodIdentity",
		`bitwarden-sdk-server: {image: {tls: {enable: false}}}`:      "enable",
		`shard: {selecter: a=b}`:                                     "selecter",
		`providerTimeout: 30 seconds`:                                "providerTimeout",
		`serviceAccount: {create: false}`:                            "serviceAccount.name",
		`metrics: {listen: {auth: {enabled: true}}}`:                 "metrics.listen.secure.enabled",
		`serviceMonitor: {enabled: true, renderMode: failIfMissing}`: "monitoring.coreos.com",
	} {
		if _, err := offline(t).try(values, "helm", helmArgs("template", "--set=installCRDs=false")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", values, err, want)
		}
	}
}

// Kustomize and Flux refuse YAML that holds a key twice.
func TestPodSpecExtraReplacesTheChartsFields(t *testing.T) {
	const values = `{hostUsers: false, podSpecExtra: {automountServiceAccountToken: false, hostUsers: true}}`
	text := offline(t).helm("template", values, "--set=installCRDs=false")
	wantTexts(t, text, "automountServiceAccountToken: false", "!automountServiceAccountToken: true", "hostUsers: true", "!hostUsers: false")
}

func TestEachShardHasItsOwnLease(t *testing.T) {
	lease := func(values string) string {
		args := renderDeployment(t, values).Spec.Template.Spec.Containers[0].Args
		return args[slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--leader-election-id=") })]
	}
	shards := map[string]string{}
	for _, values := range []string{"", "controllerClass: a", "shard: {selector: a}", "shard: {namespaces: [a]}", "shard: {namespaces: [a, b]}"} {
		name := lease(values)
		if other, taken := shards[name]; taken {
			t.Errorf("%q and %q share %s", values, other, name)
		}
		shards[name] = values
	}
	if got := shards[lease("{scopedNamespace: a, shard: {namespaces: [b]}, controllerClass: default}")]; got != "shard: {namespaces: [a, b]}" {
		t.Errorf("another spelling of one shard has the Lease of %q", got)
	}
}

func TestChartHoldsTheGeneratedCRDs(t *testing.T) {
	objects := render(t, `crds: {createPushSecret: false, annotations: {team: a, helm.sh/resource-policy: delete, argocd.argoproj.io/sync-options: ServerSideApply=true}}`)
	crds, err := cluster.Load(bed.Path("manifests", "crds"))
	check(t, err)
	for _, crd := range crds {
		name := crd["metadata"].(cluster.Object)["name"].(string)
		got, exists := objects["CustomResourceDefinition/"+name]
		wantExists := name != "pushsecrets.external-secrets.io"
		if exists != wantExists {
			t.Errorf("%s exists: %t", name, exists)
		} else if exists {
			wantTexts(t, toJSON(t, got["metadata"]), `"team":"a"`, `resource-policy":"keep"`, `"Prune=false,Delete=false,ServerSideApply=true"`, `prune":"disabled"`)
			if toJSON(t, got["spec"]) != toJSON(t, crd["spec"]) {
				t.Errorf("the chart changes the spec of %s", name)
			}
		}
	}
}

func TestNotesListIgnoredValues(t *testing.T) {
	notes := func(values string) string {
		_, text, _ := strings.Cut(offline(t).helm("install", values, "--dry-run=client", "--set=installCRDs=false"), "\nNOTES:")
		return text
	}
	wantTexts(t, notes(""), "external-secrets/syncd", "!no effect")
	wantTexts(t, notes("bitwarden-sdk-server: {serviceAccount: {create: true}}"), "removed: bitwarden-sdk-server.serviceAccount.")
	wantTexts(t, notes(esoValues), "removed: certController, concurrent, crds.conversion, crds.createSecretStore, prometheus, webhook.", "Leader election is on", "No ServiceMonitor")
}
