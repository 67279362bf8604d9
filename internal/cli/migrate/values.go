package migrate

import (
	"encoding/json"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// values are a chart's. Their shape is the user's, so they have no Go type of their own.
type values map[string]any

// merge lays other values over these, as Helm does. It shares no map with them.
func (v values) merge(over values) {
	for key, value := range over {
		inner, isMap := value.(map[string]any)
		if !isMap {
			v[key] = value
			continue
		}
		below, _ := v[key].(map[string]any)
		if below == nil {
			below = map[string]any{}
		}
		values(below).merge(inner)
		v[key] = below
	}
}

func (v values) set(path []string, value any) {
	for _, key := range slices.Backward(path[1:]) {
		value = map[string]any{key: value}
	}
	v.merge(values{path[0]: value})
}

func (v values) get(path string) gjson.Result {
	text, _ := json.Marshal(v) // They came from JSON.
	return gjson.GetBytes(text, path)
}

func dotted(path string) []string { return strings.Split(path, ".") }

// valuesOfSyncd gives the values under which syncd does what ESO's Deployment does, and the keys of
// ESO's values that it leaves out. The pod and the flags come from the Deployment, where they show
// however they were set. The rest can only come from the values.
func valuesOfSyncd(d *daemon, live gjson.Result, ofESO values) (_ values, leftOut []string) {
	v := values{}
	for _, key := range slices.Sorted(maps.Keys(ofESO)) {
		switch key {
		case "commonLabels", "crds", "deploymentAnnotations", "genericTargets", "grafanaDashboard", "metrics", "networkPolicy",
			"openshiftFinalizers", "podDisruptionBudget", "podSecurityContext", "podSpecExtra", "processClusterGenerator", "rbac",
			"revisionHistoryLimit", "scopedRBAC", "securityContext", "service", "serviceMonitor", "strategy", "systemAuthDelegator":
			v.merge(values{key: ofESO[key]})
		case "webhook", "certController", "concurrent", "vault", "image", "nameOverride", "fullnameOverride", "leaderElectionID",
			"livenessProbe", "readinessProbe", "extraObjects", "bitwarden-sdk-server":
			leftOut = append(leftOut, key)
		}
	}
	if compatibility := ofESO.get("global.compatibility"); compatibility.Exists() {
		v.set(dotted("global.compatibility"), compatibility.Value())
	}
	// The budget's name would collide with ESO's.
	if budget, ok := v["podDisruptionBudget"].(map[string]any); ok {
		delete(budget, "nameOverride")
	}
	v["replicaCount"] = max(d.Spec.Replicas, 1)
	v["serviceAccount"] = map[string]any{"create": false, "name": d.account().Name}
	v.takeFlags(d)
	v.takePod(live, d.Spec.Template.Spec.controller().Name)
	return v, leftOut
}

func (v values) takeFlags(d *daemon) {
	texts := map[string]string{
		"controller-class": "controllerClass", "namespace": "scopedNamespace", "store-requeue-interval": "storeRequeueInterval",
		"loglevel": "log.level", "zap-time-encoding": "log.timeEncoding",
	}
	switches := map[string]string{
		"enable-secret-store-reconciler": "processSecretStore", "enable-cluster-store-reconciler": "processClusterStore",
		"enable-push-secret-reconciler": "processPushSecret", "enable-cluster-push-secret-reconciler": "processClusterPushSecret",
		"enable-cluster-external-secret-reconciler": "processClusterExternalSecret", flagGenericTargets: "genericTargets.enabled",
		"enable-extended-metric-labels": "extendedMetricLabels", "enable-http2": "enableHTTP2",
	}
	ports := map[string]string{"metrics-addr": "metrics.listen.port", "live-addr": "livenessProbe.spec.port"}
	for flag, text := range d.flags {
		_, portText, _ := net.SplitHostPort(text)
		port, _ := strconv.Atoi(portText)
		switch {
		case flag == "concurrent", flag == "enable-leader-election", flag == "leader-election-id":
			// syncd has workers for each store, and a Lease of its own.
		case texts[flag] != "":
			v.set(dotted(texts[flag]), text)
		case switches[flag] != "":
			v.set(dotted(switches[flag]), d.enabled(flag, true))
		case ports[flag] != "" && port > 0:
			v.set(dotted(ports[flag]), port)
		default:
			v.set([]string{"extraArgs", flag}, text)
		}
	}
}

func (v values) takePod(live gjson.Result, containerName string) {
	take := func(key string, from gjson.Result) {
		if from.Exists() && from.Raw != "{}" && from.Raw != "[]" {
			v.set(dotted(key), from.Value())
		}
	}
	pod := live.Get("spec.template.spec")
	for _, key := range []string{
		"affinity", "dnsConfig", "hostAliases", "hostNetwork", "hostUsers", "imagePullSecrets", "nodeSelector", "priorityClassName", "tolerations",
	} {
		take(key, pod.Get(key))
	}
	take("extraVolumes", pod.Get("volumes"))
	take("serviceAccount.automount", pod.Get("automountServiceAccountToken"))
	take("podSpecExtra.runtimeClassName", pod.Get("runtimeClassName"))
	if pod.Get("dnsPolicy").Str != "ClusterFirst" {
		take("dnsPolicy", pod.Get("dnsPolicy"))
	}
	if pod.Get("schedulerName").Str != "default-scheduler" {
		take("podSpecExtra.schedulerName", pod.Get("schedulerName"))
	}
	// The chart renders these as a template, and they have been rendered once already.
	take("extraInitContainers", gjson.Parse(strings.ReplaceAll(pod.Get("initContainers").Raw, "{{", "{{`{{`}}")))

	for _, c := range pod.Get("containers").Array() {
		if c.Get("name").Str != containerName {
			v.add("extraContainers", c.Value())
			continue
		}
		take("resources", c.Get("resources"))
		take("extraVolumeMounts", c.Get("volumeMounts"))
		take("extraEnv", c.Get(`env.#(name!="POD_NAMESPACE")#`))
	}
	for _, found := range pod.Get("topologySpreadConstraints").Array() {
		constraint, _ := found.Value().(map[string]any)
		// Without a selector the chart gives it that of syncd's pods.
		if found.Get("labelSelector").Raw == live.Get("spec.selector").Raw {
			delete(constraint, "labelSelector")
		}
		v.add("topologySpreadConstraints", constraint)
	}
	for key, text := range live.Get("spec.template.metadata.labels").Map() {
		if !strings.HasPrefix(key, "app.kubernetes.io/") && key != "helm.sh/chart" {
			v.set([]string{"podLabels", key}, text.Str)
		}
	}
	for key, text := range live.Get("spec.template.metadata.annotations").Map() {
		if key != restartedAt {
			v.set([]string{"podAnnotations", key}, text.Str)
		}
	}
}

func (v values) add(key string, item any) {
	list, _ := v[key].([]any)
	v[key] = append(list, item)
}
