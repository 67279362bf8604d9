package migrate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/cli"
	"syncd/internal/kube"
)

// maxReleaseName is Helm's limit, above which Flux shortens a name.
const maxReleaseName = 53

// fluxRelease is Flux's HelmRelease.
type fluxRelease struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ReleaseName, TargetNamespace, StorageNamespace string
		// KubeConfig is set if it deploys to another cluster.
		KubeConfig *struct{}
	}
}

func (f *fluxRelease) id() ownerID {
	return ownerID{Tool: toolHelmRelease, Namespace: f.Namespace, Name: f.Name}
}

func (f *fluxRelease) releaseName() string {
	name := f.Name
	if f.Spec.TargetNamespace != "" {
		name = f.Spec.TargetNamespace + "-" + name
	}
	if len(name) > maxReleaseName {
		sum := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s-%x", name[:40], sum[:6])
	}
	return cmp.Or(f.Spec.ReleaseName, name)
}

// names reports whether Flux takes this record for the HelmRelease's. The storage does not follow targetNamespace.
func (f *fluxRelease) names(r *release) bool {
	sameTarget := r.Namespace == cmp.Or(f.Spec.TargetNamespace, f.Namespace)
	sameStorage := r.storage.Namespace == cmp.Or(f.Spec.StorageNamespace, f.Namespace)
	return r.Name == f.releaseName() && sameTarget && sameStorage
}

// fluxClaim is what the cluster's HelmReleases say about a release.
type fluxClaim int

const (
	// claimUnknown leaves it to the labels, as for a HelmRelease in another cluster.
	claimUnknown fluxClaim = iota
	// claimNamed says that the spec of a HelmRelease names the release.
	claimNamed
	// claimMoving says that its HelmRelease names a release that is yet to be made, so Flux will uninstall this one.
	claimMoving
)

func findFluxReleases(ctx context.Context, cluster *cli.Cluster) ([]fluxRelease, error) {
	q := query{path: "/apis/helm.toolkit.fluxcd.io/v2/helmreleases", pageSize: 100}
	found, err := collect(ctx, cluster, q, func(f *fluxRelease) bool { return f.Spec.KubeConfig == nil })
	return found, kube.IgnoreNotFound(err)
}

// attributeToFlux corrects what the labels say by the HelmReleases. The labels are absent from a release
// that Flux has yet to upgrade, and stay in a record that it no longer reads.
func attributeToFlux(releases []*release, fluxReleases []fluxRelease) {
	for _, r := range releases {
		named := slices.IndexFunc(fluxReleases, func(f fluxRelease) bool { return f.names(r) })
		labelled := slices.IndexFunc(fluxReleases, func(f fluxRelease) bool { return f.id() == r.helmRelease })
		switch {
		case named >= 0:
			r.helmRelease = fluxReleases[named].id()
			r.claim = claimNamed
		case labelled < 0:
		case slices.ContainsFunc(releases, fluxReleases[labelled].names):
			r.helmRelease = ownerID{}
		default:
			r.claim = claimMoving
		}
	}
}

// helmReleaseOf has no name unless Flux has labelled the object.
func helmReleaseOf(object *metav1.ObjectMeta) ownerID {
	return ownerID{Tool: toolHelmRelease, Namespace: object.Labels["helm.toolkit.fluxcd.io/namespace"], Name: object.Labels["helm.toolkit.fluxcd.io/name"]}
}
