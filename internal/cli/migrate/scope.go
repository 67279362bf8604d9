package migrate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"
)

// flagServed stands for the daemon's --namespace, a name that the commands use for something else.
const flagServed = "served-namespaces"

// registerScope adds the flags that say which objects the daemon will serve, beside its class.
func registerScope(flags *pflag.FlagSet) {
	flags.String(flagServed, "", "the daemon's --namespace: the namespaces that it will serve, or empty for all")
	flags.String("selector", "", "the label selector of the objects that the daemon will serve")
	flags.Bool("enable-cluster-store-reconciler", true, "the daemon will serve ClusterSecretStores")
	flags.Bool("enable-cluster-external-secret-reconciler", true, "the daemon will serve ClusterExternalSecrets")
	flags.Bool("enable-push-secret-reconciler", true, "the daemon will serve PushSecrets")
	flags.Bool("enable-cluster-push-secret-reconciler", true, "the daemon will serve ClusterPushSecrets")
}

// override gives a daemon the flags that were given to the check.
func (d *daemon) override(given *pflag.FlagSet) {
	given.Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "namespace":
			// This is kubectl's, and says nothing about the daemon.
		case flagServed:
			d.flags["namespace"] = flag.Value.String()
		default:
			d.flags[flag.Name] = flag.Value.String()
		}
	})
}

// daemonFlag is a flag of the daemon that syncd migrate check has too.
type daemonFlag struct {
	name, text string
	// unset is the text that means the same as no flag.
	unset string
}

// daemonFlags follows the templates syncd.scope and syncd.args of the chart, for a release in this namespace.
func (v values) daemonFlags(namespace string) []daemonFlag {
	scoped := v.get("scopedRBAC").Bool()
	namespaces := slices.Concat(textsOf(v.get("shard.namespaces")), textsOf(v.get("scopedNamespace")))
	if scoped && len(namespaces) == 0 {
		namespaces = []string{cmp.Or(v.get("namespaceOverride").Str, namespace)}
	}
	slices.Sort(namespaces)

	text := func(path string) string { return strings.Join(textsOf(v.get(path)), ",") }
	on := func(path string) bool { return text(path) != "false" }
	pushes := on("processPushSecret")
	flags := []daemonFlag{
		{"controller-class", text("controllerClass"), "default"},
		{"namespace", strings.Join(slices.Compact(namespaces), ","), ""},
		{"selector", text("shard.selector"), ""},
		{"enable-cluster-store-reconciler", strconv.FormatBool(!scoped && on("processClusterStore")), "true"},
		{"enable-cluster-external-secret-reconciler", strconv.FormatBool(!scoped && on("processClusterExternalSecret")), "true"},
		{"enable-push-secret-reconciler", strconv.FormatBool(pushes), "true"},
		{"enable-cluster-push-secret-reconciler", strconv.FormatBool(!scoped && pushes && on("processClusterPushSecret")), "true"},
		{"allow-pod-identity", text("allowPodIdentity"), "cluster"},
		{"pod-identity-namespaces", text("podIdentityNamespaces"), ""},
		{"allow-pod-credentials", text("allowPodCredentials"), "none"},
		{"adopt-existing-secrets", text("adoptExistingSecrets"), "false"},
		{flagGenericTargets, text("genericTargets.enabled"), "false"},
		{"template-left-delimiter", "", "{{"},
		{"template-right-delimiter", "", "}}"},
	}
	for i := range flags {
		flag := &flags[i]
		for _, key := range []string{"--" + flag.name, flag.name} {
			if extra := v.get("extraArgs." + key); extra.Exists() {
				// The chart gives a key without a value as a bare flag, which turns it on.
				flag.text = cmp.Or(extra.String(), "true")
			}
		}
		flag.text = cmp.Or(flag.text, flag.unset)
	}
	return flags
}

// textsOf takes a list or a single value, and leaves out what is empty.
func textsOf(value gjson.Result) (texts []string) {
	for _, item := range value.Array() {
		if item.String() != "" {
			texts = append(texts, item.String())
		}
	}
	return texts
}

// flagsOfSyncd gives the flags under which syncd migrate check judges as the daemon will. One that the
// user's values take back is given too, since the check would otherwise read it from ESO's Deployment.
func (r *record) flagsOfSyncd() (args []string) {
	ofESO := r.Values.daemonFlags(r.Controller.Namespace)
	for i, flag := range r.valuesOfSyncd().daemonFlags(r.Controller.Namespace) {
		if flag.text == flag.unset && ofESO[i].text == flag.unset {
			continue
		}
		if flag.name == "namespace" {
			flag.name = flagServed
		}
		args = append(args, "--"+flag.name+"="+flag.text)
	}
	return args
}
