package migrate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/cli"
	"syncd/internal/kube"
)

const (
	kindAccount    = "ServiceAccount"
	kindCRD        = "CustomResourceDefinition"
	kindDeployment = "Deployment"
	kindWebhooks   = "ValidatingWebhookConfiguration"

	nameLabel         = "app.kubernetes.io/name"
	partOfLabel       = "app.kubernetes.io/part-of"
	argoTrackingID    = "argocd.argoproj.io/tracking-id"
	argoInstance      = "argocd.argoproj.io/instance"
	fluxKustomization = "kustomize.toolkit.fluxcd.io/name"
)

// ref names an object.
type ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func refOf(object cli.Object) ref {
	return ref{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
}

func (r ref) key() kube.Key { return kube.Key{Namespace: r.Namespace, Name: r.Name} }

func (r ref) String() string { return subjectOf(r.Kind, r.key()) }

// tool is a way to deploy objects. The empty one stands for manifests that somebody applies by hand.
type tool string

const (
	toolHelm          tool = "Helm release"
	toolHelmRelease   tool = "HelmRelease"
	toolKustomization tool = "Kustomization"
	toolApplication   tool = "Application"
)

type ownerID struct {
	Tool      tool   `json:"tool,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

func (id ownerID) String() string {
	if id.Tool == "" {
		return "manifests that you apply"
	}
	return strings.TrimSpace(subjectOf(string(id.Tool), kube.Key{Namespace: id.Namespace, Name: id.Name}))
}

// owner is what deploys a set of objects, and deletes them when it is removed.
type owner struct {
	ownerID
	objects []ref
	// hooks are an Application's hooks that are Secrets, or that decide Secrets.
	hooks []ref
	// hidden says that its objects cannot be listed, as for an Application in another cluster.
	hidden bool

	// release is set for Helm, with or without Flux.
	release     *release
	application *application
}

func (o *owner) holds(object ref) bool {
	return slices.ContainsFunc(o.objects, func(held ref) bool { return held == object || o.placed(held) == object })
}

func (o *owner) mayHold(object ref) bool { return o.hidden || o.holds(object) }

// placed fills in the namespace, which a chart may leave out. The object must be of a kind that has one.
func (o *owner) placed(object ref) ref {
	if o.release != nil {
		object.Namespace = cmp.Or(object.Namespace, o.release.Namespace)
	}
	return object
}

// hasChartOfESO is false for a chart that has ESO's as a dependency.
func (o *owner) hasChartOfESO() bool {
	if o.application != nil {
		return o.application.source().Chart == programESO
	}
	return o.release != nil && o.release.Chart.Metadata.Name == programESO
}

// ownerOf gives what deploys an object. It is never nil.
func (in *installation) ownerOf(at ref, object *metav1.ObjectMeta) *owner {
	if i := slices.IndexFunc(in.owners, func(o *owner) bool { return o.holds(at) }); i >= 0 {
		return in.owners[i]
	}
	if markedByArgo(object) {
		name, _, _ := strings.Cut(object.Annotations[argoTrackingID], ":")
		return &owner{ownerID: ownerID{Tool: toolApplication, Name: cmp.Or(name, object.Labels[argoInstance])}, hidden: true}
	}
	return &owner{hidden: true}
}

// ownerNamed gives nil if the cluster has no such owner.
func (in *installation) ownerNamed(id ownerID) *owner {
	if i := slices.IndexFunc(in.owners, func(o *owner) bool { return o.ownerID == id }); i >= 0 {
		return in.owners[i]
	}
	return nil
}

func markedByArgo(object *metav1.ObjectMeta) bool {
	written := slices.ContainsFunc(object.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, "argocd-") })
	return written || object.Annotations[argoTrackingID] != "" || object.Labels[argoInstance] != ""
}

func findOwners(ctx context.Context, cluster *cli.Cluster, releases []*release) ([]*owner, error) {
	var owners []*owner
	for _, r := range releases {
		owners = append(owners, r.owner())
	}
	applications := query{path: "/apis/argoproj.io/v1alpha1/applications", pageSize: 100}
	err := each(ctx, cluster, applications, func(a *application) error {
		if a.deploysHere() {
			owners = append(owners, a.owner())
		}
		return nil
	})
	if kube.IgnoreNotFound(err) != nil {
		return nil, err
	}
	kustomizations := query{path: "/apis/kustomize.toolkit.fluxcd.io/v1/kustomizations", pageSize: 100}
	err = each(ctx, cluster, kustomizations, func(k *kustomization) error {
		if k.Spec.KubeConfig == nil {
			owners = append(owners, k.owner())
		}
		return nil
	})
	return owners, kube.IgnoreNotFound(err)
}

// owner is the HelmRelease if the release is Flux's.
func (r *release) owner() *owner {
	o := &owner{ownerID: cmp.Or(r.helmRelease, ownerID{Tool: toolHelm, Namespace: r.Namespace, Name: r.Name}), release: r}
	for _, object := range r.objects {
		o.objects = append(o.objects, object.ref())
	}
	return o
}

// kustomization is Flux's.
type kustomization struct {
	metav1.ObjectMeta `json:"metadata"`
	// KubeConfig is set if it deploys to another cluster.
	Spec   struct{ KubeConfig *struct{} }
	Status struct {
		Inventory struct{ Entries []struct{ ID string } }
	}
}

func (k *kustomization) owner() *owner {
	o := &owner{ownerID: ownerID{Tool: toolKustomization, Namespace: k.Namespace, Name: k.Name}}
	for _, entry := range k.Status.Inventory.Entries {
		// An ID is NAMESPACE_NAME_GROUP_KIND, and has __ for a colon in the name.
		parts := strings.Split(entry.ID, "_")
		if len(parts) < 4 {
			continue
		}
		name := strings.ReplaceAll(strings.Join(parts[1:len(parts)-2], "_"), "__", ":")
		o.objects = append(o.objects, ref{Kind: parts[len(parts)-1], Namespace: parts[0], Name: name})
	}
	return o
}
