package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/generators"
	"syncd/internal/render"
	"syncd/internal/store"
)

const flagGenericTargets = "unsafe-allow-generic-targets"

// daemon is a Deployment of ESO or syncd with its flags, which mean the same in both.
type daemon struct {
	deployment
	flags map[string]string
}

// daemons gives those that serve the cluster, or that syncd will take the place of. There is at least one.
func (in *installation) daemons() []*daemon {
	deployments := in.wanted(programSyncd)
	if len(deployments) == 0 {
		deployments = in.deployments[programSyncd]
	}
	if len(deployments) == 0 {
		deployments = in.deployments[programESO]
	}
	if len(deployments) == 0 {
		deployments = []deployment{{ObjectMeta: metav1.ObjectMeta{Namespace: cli.DefaultNamespace, Name: programSyncd}}}
	}
	var daemons []*daemon
	for _, d := range deployments {
		daemons = append(daemons, &daemon{deployment: d, flags: parseFlags(d.Spec.Template.Spec.controller().Args)})
	}
	return daemons
}

// parseFlags needs no list of the flags, since the controllers take no other arguments.
func parseFlags(args []string) map[string]string {
	flags := map[string]string{}
	name := ""
	for _, arg := range args {
		flag, isFlag := strings.CutPrefix(arg, "--")
		if !isFlag {
			flags[name] = arg
			continue
		}
		var value string
		var hasValue bool
		if name, value, hasValue = strings.Cut(flag, "="); !hasValue {
			value = "true"
		}
		flags[name] = value
	}
	delete(flags, "")
	return flags
}

func (d *daemon) enabled(flag string, byDefault bool) bool {
	on, err := strconv.ParseBool(d.flags[flag])
	if err != nil {
		return byDefault
	}
	return on
}

func (d *daemon) class() string { return cmp.Or(d.flags["controller-class"], "default") }

// namespaces is empty for a daemon that serves all.
func (d *daemon) namespaces() []string {
	return strings.FieldsFunc(d.flags["namespace"], func(r rune) bool { return r == ',' || r == ' ' })
}

func (d *daemon) renderer() render.Renderer {
	return render.Renderer{
		LeftDelimiter:  cmp.Or(d.flags["template-left-delimiter"], "{{"),
		RightDelimiter: cmp.Or(d.flags["template-right-delimiter"], "}}"),
	}
}

// reconcilerFlag gives the flag that turns a kind off, or the empty string.
func reconcilerFlag(kind string) string {
	switch kind {
	case api.KindClusterSecretStore:
		return "enable-cluster-store-reconciler"
	case api.KindClusterExternalSecret:
		return "enable-cluster-external-secret-reconciler"
	case api.KindPushSecret:
		return "enable-push-secret-reconciler"
	case api.KindClusterPushSecret:
		return "enable-cluster-push-secret-reconciler"
	}
	return ""
}

func classOf(object cli.Object) string {
	if object.Kind == generators.KindClusterGenerator {
		return object.Spec.Get("generator.*.controller").Str
	}
	return object.Spec.Get("controller").Str
}

// whyNotServed says why a daemon leaves an object alone, or gives the empty string.
func (o *objects) whyNotServed(d *daemon, object cli.Object) string {
	if object.Kind != api.KindExternalSecret {
		return o.whyOutside(d, refOf(object), object.Labels)
	}
	es, err := cli.ExternalSecretOf(object.Object)
	if err != nil {
		return "" // It has a finding of its own.
	}
	return o.whyNotSynced(d, es)
}

func (o *objects) whyNotSynced(d *daemon, es *api.ExternalSecret) string {
	if why := o.whyOutside(d, ref{Kind: api.KindExternalSecret, Namespace: es.Namespace, Name: es.Name}, es.Labels); why != "" {
		return why
	}
	if es.Spec.Target.Manifest != nil && !d.enabled(flagGenericTargets, false) {
		return "target.manifest needs genericTargets.enabled in the chart"
	}
	var sources []ref
	for _, named := range es.Spec.Stores() {
		id := store.IDOf(named, es.Namespace)
		sources = append(sources, ref{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name})
	}
	for i := range es.Spec.DataFrom {
		switch generator := es.Spec.DataFrom[i].Generator(); {
		case generator == nil:
		case generator.Kind == generators.KindClusterGenerator:
			sources = append(sources, ref{Kind: generator.Kind, Name: generator.Name})
		default:
			sources = append(sources, ref{Kind: generator.Kind, Namespace: es.Namespace, Name: generator.Name})
		}
	}
	for _, source := range sources {
		if why := o.whyOutside(d, source, nil); why != "" {
			return fmt.Sprintf("it uses the %s, and %s", source, why)
		}
	}
	return ""
}

func (o *objects) whyOutside(d *daemon, object ref, objectLabels labels.Set) string {
	namespaces := d.namespaces()
	inScope := object.Namespace == "" || len(namespaces) == 0 || slices.Contains(namespaces, object.Namespace)
	selector, err := labels.Parse(d.flags["selector"])
	selected := !slices.Contains(cli.SyncingKinds, object.Kind) || (err == nil && selector.Matches(objectLabels))
	class := o.classes[object]
	switch {
	case !inScope:
		return "the daemon has --namespace=" + d.flags["namespace"]
	case !selected:
		return "the daemon has --selector=" + d.flags["selector"]
	case !d.enabled(reconcilerFlag(object.Kind), true):
		return "the daemon has --" + reconcilerFlag(object.Kind) + "=false"
	case class != "" && class != d.class():
		return fmt.Sprintf("spec.controller is %q, while the daemon's class is %q", class, d.class())
	}
	return ""
}

// assessCoverage reports the objects that none of the daemons serves, and returns the others.
func (o *objects) assessCoverage(at stepNumber, daemons []*daemon) (served []cli.Object) {
	for _, object := range o.all {
		if slices.ContainsFunc(daemons, func(d *daemon) bool { return o.whyNotServed(d, object) == "" }) {
			served = append(served, object)
			continue
		}
		o.add(at, blocker, object.String(), "no syncd serves it: %s; change that, or delete the object if it is unused", o.whyNotServed(daemons[0], object))
	}
	return served
}
