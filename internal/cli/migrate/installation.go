package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/cli/admission"
	"syncd/internal/cli/manifest"
	"syncd/internal/kube"
)

const (
	crdsPath     = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	webhooksPath = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
)

// installation is how ESO and syncd are installed.
type installation struct {
	*workloads
	crds     []crd
	releases []*release
	owners   []*owner
	webhooks []webhookConfiguration
	// accounts are the ServiceAccounts of ESO's controller and of syncd, where they exist.
	accounts map[ref]*metav1.ObjectMeta
}

type crd struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Group, Scope string
		Names        struct{ Kind string }
		Versions     []crdVersion
		Conversion   struct{ Strategy string }
	}
	Status struct{ StoredVersions []string }
}

type crdVersion struct {
	Name    string `json:"name"`
	Storage bool   `json:"storage"`
}

func (c *crd) ref() ref { return ref{Kind: kindCRD, Name: c.Name} }

func (c *crd) mayStoreV1alpha1() bool {
	return len(c.Status.StoredVersions) > 1 && slices.Contains(c.Status.StoredVersions, "v1alpha1")
}

func (c *crd) isSyncds() bool { return belongsToSyncd(&c.ObjectMeta) }

func (c *crd) awaitsHandOver() bool { return !c.isSyncds() && c.syncdHas() }

type webhookConfiguration struct {
	metav1.ObjectMeta `json:"metadata"`
	Webhooks          []webhook
}

type webhook struct{ Name, FailurePolicy string }

func (c *webhookConfiguration) ref() ref { return ref{Kind: kindWebhooks, Name: c.Name} }

// belongsToESO goes by the webhooks' names, since policy engines also have rules for ESO's kinds.
func (c *webhookConfiguration) belongsToESO() bool {
	return slices.ContainsFunc(c.Webhooks, func(w webhook) bool { return isOurGroup(w.Name) })
}

// syncdHas reports whether syncd has a CRD to put in this one's place.
func (c *crd) syncdHas() bool {
	version := "v1alpha1"
	if c.Spec.Names.Kind == api.KindClusterExternalSecret {
		version = "v1"
	}
	return !admission.Admit(&manifest.Document{APIVersion: c.Spec.Group + "/" + version, Kind: c.Spec.Names.Kind, JSON: []byte("{}")}).UnknownKind
}

func readInstallation(ctx context.Context, cluster *cli.Cluster) (in *installation, err error) {
	in = &installation{}
	crds := query{path: crdsPath, pageSize: 50}
	if in.crds, err = collect(ctx, cluster, crds, func(c *crd) bool { return isOurGroup(c.Spec.Group) }); err != nil {
		return nil, err
	}
	if len(in.crds) == 0 {
		return nil, errors.New("this cluster has no CRD of external-secrets.io, so there is no ESO to leave; see docs/install.md")
	}
	webhooks := query{path: webhooksPath, pageSize: 50}
	if in.webhooks, err = collect(ctx, cluster, webhooks, (*webhookConfiguration).belongsToESO); err != nil {
		return nil, err
	}
	if in.releases, err = findReleases(ctx, cluster); err != nil {
		return nil, err
	}
	if in.owners, err = findOwners(ctx, cluster, in.releases); err != nil {
		return nil, err
	}
	if in.workloads, err = findWorkloads(ctx, cluster); err != nil {
		return nil, err
	}
	return in, in.readAccounts(ctx, cluster)
}

func (in *installation) readAccounts(ctx context.Context, cluster *cli.Cluster) error {
	in.accounts = map[ref]*metav1.ObjectMeta{}
	for _, d := range slices.Concat(in.deployments[programESO], in.deployments[programSyncd]) {
		account := d.account()
		var found metav1.PartialObjectMetadata
		err := kube.DoJSON(ctx, cluster.CoreRequest("GET", "serviceaccounts", account.key()), &found)
		if kube.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading the %s: %w", account, err)
		}
		if err == nil {
			in.accounts[account] = &found.ObjectMeta
		}
	}
	return nil
}

// crdNames lists the CRDs that pass a test.
func (in *installation) crdNames(test func(*crd) bool) (names []string) {
	for _, c := range in.crds {
		if test(&c) {
			names = append(names, c.Name)
		}
	}
	return names
}

// crdNamed gives the zero value if there is no such CRD.
func (in *installation) crdNamed(name string) *crd {
	if i := slices.IndexFunc(in.crds, func(c crd) bool { return c.Name == name }); i >= 0 {
		return &in.crds[i]
	}
	return &crd{}
}

// mainCRD is that of ExternalSecret.
func (in *installation) mainCRD() *crd { return in.crdNamed("externalsecrets." + api.Group) }

// switched reports whether syncd alone writes the Secrets.
func (in *installation) switched() bool {
	return len(in.running[programSyncd]) > 0 && len(in.running[programESO]) == 0
}
