// Package iam is syncd iam. It works out, offline, the least cloud permissions and trust that some
// manifests need.
//
// The manifests are first turned into needs, each of one identity for one name. The needs then become
// AWS roles or Google bindings. When in doubt the package grants less, and says so.
package iam

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"syncd/internal/api"
	"syncd/internal/api/genapi"
	"syncd/internal/cli/admission"
	"syncd/internal/cli/manifest"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/store"
	"syncd/internal/validation"
)

// options are what the manifests cannot tell.
type options struct {
	Providers providers.Registry
	// Namespace is that of the objects that name none.
	Namespace string
	// Daemon is the daemon's own ServiceAccount, which stores without auth use.
	Daemon kube.Key
	// Wide grants access to every secret where a find or push cannot be narrowed.
	Wide bool
	// Prefixes are granted as a whole, in place of the names that start with one.
	Prefixes []string

	awsOptions
	googleOptions
}

// inventory holds the objects that bear on permissions, and what they need.
type inventory struct {
	options
	// Notes are things to know, Gaps are needs that nothing was granted for, and Faults are what
	// the cloud would refuse in the output. All are sets.
	Notes, Gaps, Faults map[string]bool

	// core holds the metadata of ServiceAccounts and Namespaces.
	core      map[kube.Ref]metav1.ObjectMeta
	backends  map[kube.Ref]*backend
	consumers map[kube.Ref]consumer
	needs     []need
}

// backend is a store or a generator. It has neither aws nor google if it is another vendor's.
type backend struct {
	id         kube.Ref
	labels     map[string]string
	definition *store.Definition // nil for a generator
	aws        *api.AWSProvider
	google     *api.GCPSMProvider
	// watched says that the store has a valid watch annotation.
	watched bool
	// use is what running a generator needs.
	use operation
}

// consumer is an object that reads or pushes, in the namespaces that it names or selects.
type consumer struct {
	pull       *api.ExternalSecretSpec
	push       *api.PushSecretSpec
	namespaces []string
	selectors  []metav1.LabelSelector
	// optional lists the secretKeys that may be missing remotely.
	optional []string
}

// readInventory finds the needs of some documents. The error lists those that are not sound.
func readInventory(documents []*manifest.Document, options options) (_ *inventory, err error) {
	m := &inventory{
		options: options, Notes: map[string]bool{}, Gaps: map[string]bool{}, Faults: map[string]bool{},
		core: map[kube.Ref]metav1.ObjectMeta{}, backends: map[kube.Ref]*backend{}, consumers: map[kube.Ref]consumer{},
	}
	seen := map[kube.Ref]*manifest.Document{}
	for _, document := range documents {
		id, addErr := m.add(document)
		first := seen[id]
		repeated := first != nil && id.Name != ""
		if addErr == nil && repeated && !bytes.Equal(first.Spec(), document.Spec()) {
			addErr = document.Errorf("spec", "differs from its twin at %s:%d; give one environment's manifests at a time", first.File, first.Line)
		}
		seen[id] = document
		err = errors.Join(err, addErr)
	}
	if err != nil {
		return nil, err
	}
	m.collect()
	return m, nil
}

func (m *inventory) notef(format string, args ...any) { m.Notes[fmt.Sprintf(format, args...)] = true }

func (m *inventory) gapf(format string, args ...any) { m.Gaps[fmt.Sprintf(format, args...)] = true }

func (m *inventory) faultf(format string, args ...any) { m.Faults[fmt.Sprintf(format, args...)] = true }

// given returns the value of a flag. If that is empty, it records a fault and returns the placeholder.
func (m *inventory) given(value, placeholder, flag string) string {
	if value == "" {
		m.faultf("replace %s in the output, or pass %s", placeholder, flag)
	}
	return cmp.Or(value, placeholder)
}

// add takes in a document, and returns its name if it is one of syncd's.
func (m *inventory) add(document *manifest.Document) (kube.Ref, error) {
	id := kube.Ref{Kind: document.Kind, Namespace: cmp.Or(document.Namespace, m.Namespace), Name: document.Name}
	if document.APIVersion == "v1" && (id.Kind == kube.KindServiceAccount || id.Kind == kube.KindNamespace) {
		return kube.Ref{}, m.addCore(id, document)
	}
	if group := document.Group(); group != api.Group && group != genapi.Group {
		return kube.Ref{}, nil
	}
	admitted, err := admission.Accept(document)
	if err != nil {
		return id, err
	}
	if slices.Contains([]string{api.KindClusterSecretStore, api.KindClusterExternalSecret, api.KindClusterPushSecret, kindClusterGenerator}, id.Kind) {
		id.Namespace = ""
	}
	switch {
	case document.Group() == genapi.Group:
		m.backends[id], err = generatorOf(id, admitted.Spec)
	case id.Kind == api.KindSecretStore || id.Kind == api.KindClusterSecretStore:
		m.backends[id], err = m.storeOf(id, admitted)
	default:
		m.consumers[id], err = consumerOf(id, admitted)
	}
	if problem, ok := errors.AsType[validation.Problem](err); ok {
		return id, document.Errorf(problem.Field, "%w", err)
	}
	if err != nil {
		return id, document.Errorf("spec", "%w", err)
	}
	return id, nil
}

func (m *inventory) addCore(id kube.Ref, document *manifest.Document) error {
	var object metav1.PartialObjectMetadata
	if _, err := document.Decode(&object); err != nil {
		return document.Errorf("metadata", "%w", err)
	}
	if id.Kind == kube.KindNamespace {
		id.Namespace = ""
		object.Labels = labels.Merge(object.Labels, labels.Set{"kubernetes.io/metadata.name": id.Name})
	}
	m.core[id] = object.ObjectMeta
	return nil
}

func (m *inventory) storeOf(id kube.Ref, admitted admission.Result) (*backend, error) {
	definition, err := store.Parse(id.Kind, admitted.Spec, m.Providers)
	b := &backend{id: id, labels: admitted.Meta.Labels, definition: definition, aws: definition.Spec.Provider.AWS, google: definition.Spec.Provider.GCPSM}
	if b.aws == nil && b.google == nil {
		return b, nil // whatever is wrong with it has no bearing on these clouds
	}
	if err != nil {
		return b, err
	}
	interval, err := definition.WatchInterval(admitted.Meta.Annotations)
	b.watched = interval > 0
	return b, err
}

const kindClusterGenerator = "ClusterGenerator"

func generatorOf(id kube.Ref, spec []byte) (_ *backend, err error) {
	var cluster genapi.ClusterGeneratorSpec
	specs := &cluster.Generator
	switch id.Kind {
	case kindClusterGenerator:
		_, err = kube.DecodeSpec(spec, &cluster)
	case "ECRAuthorizationToken":
		_, err = kube.DecodeSpec(spec, &specs.ECRAuthorizationToken)
	case "STSSessionToken":
		_, err = kube.DecodeSpec(spec, &specs.STSSessionToken)
	case "GCRAccessToken":
		_, err = kube.DecodeSpec(spec, &specs.GCRAccessToken)
	}
	b := &backend{id: id}
	authenticateAs := func(who genapi.AWSIdentity) {
		b.aws = &api.AWSProvider{Region: who.Region, Auth: who.Auth, Role: who.Role}
	}
	switch ecr, gcr := specs.ECRAuthorizationToken, specs.GCRAccessToken; {
	case ecr != nil:
		authenticateAs(ecr.AWSIdentity)
		b.use = registryLogin
		if ecr.Scope == "public" {
			b.use = publicRegistryLogin
		}
	case specs.STSSessionToken != nil:
		authenticateAs(specs.STSSessionToken.AWSIdentity)
	case gcr != nil:
		b.use = registryLogin
		b.google = &api.GCPSMProvider{Auth: gcr.Auth, ProjectID: gcr.ProjectID}
	}
	return b, err
}

func consumerOf(id kube.Ref, admitted admission.Result) (c consumer, err error) {
	spec := admitted.Spec
	c.namespaces = []string{id.Namespace}
	switch id.Kind {
	case api.KindExternalSecret:
		_, err = kube.DecodeSpec(spec, &c.pull)
		c.optional = api.SplitList(admitted.Meta.Annotations[api.AnnotationOptional])
	case api.KindPushSecret:
		_, err = kube.DecodeSpec(spec, &c.push)
	case api.KindClusterExternalSecret:
		var parent api.ClusterExternalSecretSpec
		_, err = kube.DecodeSpec(spec, &parent)
		c = consumer{pull: &parent.ExternalSecretSpec, namespaces: parent.Namespaces, selectors: parent.NamespaceSelectors}
		c.optional = api.SplitList(parent.ExternalSecretMetadata.Annotations[api.AnnotationOptional])
		if parent.NamespaceSelector != nil {
			c.selectors = append(c.selectors, *parent.NamespaceSelector)
		}
	case api.KindClusterPushSecret:
		var parent api.ClusterPushSecretSpec
		_, err = kube.DecodeSpec(spec, &parent)
		c = consumer{push: &parent.PushSecretSpec, selectors: parent.NamespaceSelectors}
	}
	return c, err
}

// namespacesOf gives the namespaces that a consumer works in. The empty name stands for unknown ones.
func (m *inventory) namespacesOf(c consumer) []string {
	namespaces := slices.Clone(c.namespaces)
	for _, selector := range c.selectors {
		for id, meta := range m.core {
			if id.Kind == kube.KindNamespace && matches(&selector, meta.Labels) {
				namespaces = append(namespaces, id.Name)
			}
		}
	}
	if len(namespaces) == 0 && len(c.selectors) > 0 {
		return []string{""}
	}
	return slices.Compact(slices.Sorted(slices.Values(namespaces)))
}

func matches(selector *metav1.LabelSelector, set map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(set))
}

// annotation returns an annotation of a ServiceAccount, or "" if the manifests do not have it.
func (m *inventory) annotation(account kube.Key, name string) string {
	return m.core[kube.Ref{Kind: kube.KindServiceAccount, Namespace: account.Namespace, Name: account.Name}].Annotations[name]
}

func sortedRefs[V any](objects map[kube.Ref]V) []kube.Ref {
	return slices.SortedFunc(maps.Keys(objects), func(a, b kube.Ref) int { return cmp.Compare(a.String(), b.String()) })
}
