package migrate

import (
	"slices"
	"strings"
)

// controller names a Deployment of ESO or syncd, after which the charts name their other objects.
type controller struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Account   string `json:"serviceAccount"`
}

func (d *deployment) controller() controller {
	return controller{Namespace: d.Namespace, Name: d.Name, Account: d.account().Name}
}

func (c controller) ref() ref { return ref{Kind: kindDeployment, Namespace: c.Namespace, Name: c.Name} }

func (c controller) account() ref {
	return ref{Kind: kindAccount, Namespace: c.Namespace, Name: c.Account}
}

// controllerIn gives the controller that an owner holds. Without one, it gives the names that the chart would choose.
func (in *installation) controllerIn(o *owner, program string) (_ controller, held bool) {
	for _, d := range in.deployments[program] {
		if o.holds(d.ref()) {
			return d.controller(), true
		}
	}
	namespace, name := o.Namespace, o.Name
	// A HelmRelease may have another name and namespace than its release.
	if o.release != nil {
		namespace, name = o.release.Namespace, o.release.Name
	}
	if !strings.Contains(name, program) {
		name += "-" + program
	}
	assumed := controller{Namespace: namespace, Name: name, Account: name}
	if o.release == nil {
		return assumed, false
	}
	// An interrupted uninstall has deleted the Deployment, and still has it in its manifest.
	for _, object := range o.release.objects {
		if pod := object.Spec.Template.Spec; object.Kind == kindDeployment && pod.program() == program {
			return controller{Namespace: o.placed(object.ref()).Namespace, Name: object.Name, Account: pod.ServiceAccountName}, true
		}
	}
	return assumed, false
}

// consistsOf reports whether an object is one of those that only make the controller run. What it
// does not know is taken to be the user's, which errs on the side of keeping it.
func (c controller) consistsOf(object ref) bool {
	elsewhere := object.Namespace != "" && object.Namespace != c.Namespace
	if elsewhere && slices.Contains([]string{kindDeployment, "NetworkPolicy", "Service", "Secret", "Certificate"}, object.Kind) {
		return false
	}
	suffix, namedAfter := strings.CutPrefix(object.Name, c.Name)
	endsIn := func(suffixes ...string) bool { return namedAfter && slices.Contains(suffixes, suffix) }
	switch object.Kind {
	case kindDeployment, "NetworkPolicy", "PrometheusRule":
		return endsIn("", "-webhook", "-cert-controller")
	case "Service", "ServiceMonitor":
		return endsIn("", "-webhook", "-events", "-metrics", "-webhook-metrics", "-cert-controller-metrics")
	case "PodDisruptionBudget":
		return endsIn("", "-pdb", "-webhook-pdb", "-cert-controller-pdb")
	case "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding":
		return endsIn("-controller", "-cert-controller", "-leaderelection", "-view", "-edit", "-servicebindings", "-auth-delegator", "-crds")
	case "Secret", "Certificate":
		return endsIn("-webhook")
	case "ConfigMap":
		return endsIn("-dashboard")
	case kindAccount:
		return object.Name == "external-secrets-webhook" || object.Name == "external-secrets-cert-controller"
	case kindWebhooks:
		return object.Name == "externalsecret-validate" || object.Name == "secretstore-validate"
	}
	return false
}

// others gives what an owner holds beside a controller, its ServiceAccount and the CRDs.
func (o *owner) others(c controller) []ref {
	return slices.DeleteFunc(slices.Clone(o.objects), func(object ref) bool {
		isAccount := object.Kind == kindAccount && object.Name == c.Account
		isCRD := object.Kind == kindCRD && isOurGroup(object.Name)
		return isAccount || isCRD || c.consistsOf(object)
	})
}

// switchesOf gives the values of ESO's chart that are on, and that each make a part of it.
func switchesOf(o *owner, c controller) []string {
	if o.hidden {
		return []string{"createOperator", "webhook.create", "certController.create", "rbac.create"}
	}
	var on []string
	for _, part := range []struct{ value, kind, suffix string }{
		{"createOperator", kindDeployment, ""},
		{"webhook.create", kindDeployment, "-webhook"},
		{"certController.create", kindDeployment, "-cert-controller"},
		{"rbac.create", "Role", "-leaderelection"},
		{"serviceMonitor.enabled", "ServiceMonitor", "-metrics"},
		{"metrics.service.enabled", "Service", "-metrics"},
		{"podDisruptionBudget.enabled", "PodDisruptionBudget", "-pdb"},
		{"grafanaDashboard.enabled", "ConfigMap", "-dashboard"},
	} {
		if slices.ContainsFunc(o.objects, func(held ref) bool { return held.Kind == part.kind && held.Name == c.Name+part.suffix }) {
			on = append(on, part.value)
		}
	}
	return on
}
