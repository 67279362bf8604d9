package kubernetes

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	names "k8s.io/apimachinery/pkg/util/validation"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/validation"
)

// CRDProvider is spec.provider.crd.
func CRDProvider() providers.Provider {
	return providers.Provider{Name: "crd", Validate: validateCRD, KeyNames: objectNames, New: newObjectReader, Canonical: canonicalObject}
}

// canonicalObject lets all entries for an object share a read.
func canonicalObject(_ *api.Provider, ref providers.Ref) providers.Ref {
	if ref.WantsLatest() {
		ref.Version = ""
	}
	return ref
}

func connectionSpec(spec *api.CRDProvider) *api.KubernetesProvider {
	return &api.KubernetesProvider{Server: spec.Server, Auth: spec.Auth, AuthRef: spec.AuthRef}
}

func validateCRD(provider *api.Provider) error {
	spec := provider.CRD
	_, whitelistErr := parseWhitelist(spec.Whitelist)
	return cmp.Or(validateResource(spec.Resource), validateConnection(connectionSpec(spec)), whitelistErr)
}

// validateResource keeps the group and version to one segment of a path each, so that no other
// spelling leads to the core group.
func validateResource(resource api.CRDResource) error {
	inCoreGroup := resource.Group == "" || resource.Group == "core"
	switch {
	case resource.Group != "" && names.IsDNS1123Subdomain(resource.Group) != nil:
		return validation.Problemf("resource.group", "must be an API group such as example.com, or empty for the core group")
	case names.IsDNS1035Label(resource.Version) != nil:
		return validation.Problemf("resource.version", "must be a version such as v1, without the group")
	case resource.Kind == "" || !providers.ConsistsOf(resource.Kind, "-"):
		return validation.Problemf("resource.kind", "must be a kind such as ConfigMap")
	case inCoreGroup && slices.Contains([]string{"secret", "secrets", "secretlist"}, strings.ToLower(resource.Kind)):
		return validation.Problemf("resource.kind", "Secrets cannot be read with this provider").WithFix("use the kubernetes provider")
	}
	return nil
}

// objectReader reads the objects of one kind.
type objectReader struct {
	*connection
	kind      schema.GroupVersionKind
	whitelist whitelist
	// home is the namespace of a SecretStore, and empty for a ClusterSecretStore.
	home       string
	discovered atomic.Pointer[metav1.APIResource]
}

func newObjectReader(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	spec := provider.CRD
	allowed, err := parseWhitelist(spec.Whitelist)
	if err != nil {
		return nil, providers.WithClass(providers.InvalidSpec, err)
	}
	conn, err := connectionFor(ctx, connectionSpec(spec), env)
	if err != nil {
		return nil, err
	}
	kind := schema.GroupVersionKind{Group: spec.Resource.Group, Version: spec.Resource.Version, Kind: spec.Resource.Kind}
	r := &objectReader{connection: conn, kind: kind, whitelist: allowed, home: env.Owner.Namespace}
	conn.rest.Explain = r.explain
	return r, nil
}

// explain takes a 404 for a missing object only if it names one. A kind that is no longer served
// gives a 404 too, and may come back under another plural or scope.
func (r *objectReader) explain(reply *rest.Reply) (providers.Class, string) {
	if reply.Status != http.StatusNotFound {
		return explain(reply)
	}
	var status metav1.Status
	resource := r.discovered.Load()
	isStatus := json.Unmarshal(reply.Body, &status) == nil && status.Details != nil
	if isStatus && resource != nil && status.Details.Name != "" && status.Details.Kind == resource.Name {
		return providers.NotFound, ""
	}
	r.discovered.Store(nil)
	return providers.Invalid, "the server does not serve this kind in " + r.kind.GroupVersion().String() + "; check resource and the URL"
}

func (r *objectReader) groupPath() string {
	if r.kind.Group == "" {
		return "/api/" + r.kind.Version
	}
	return "/apis/" + r.kind.Group + "/" + r.kind.Version
}

// collectionPath is for all namespaces, or for a kind that has none, if namespace is empty.
func (r *objectReader) collectionPath(resource *metav1.APIResource, namespace string) string {
	path := r.groupPath()
	if namespace != "" {
		path += "/namespaces/" + url.PathEscape(namespace)
	}
	return path + "/" + url.PathEscape(resource.Name)
}

// homeFor is the namespace that the store is confined to, if the resource has namespaces.
func (r *objectReader) homeFor(resource *metav1.APIResource) string {
	if !resource.Namespaced {
		return ""
	}
	return r.home
}

// resource finds the plural and scope of the kind, and remembers them.
func (r *objectReader) resource(ctx context.Context) (*metav1.APIResource, error) {
	if known := r.discovered.Load(); known != nil {
		return known, nil
	}
	var served metav1.APIResourceList
	if err := r.do(ctx, rest.Request{Call: "Discover", Path: r.groupPath()}, &served); err != nil {
		return nil, err
	}
	for _, resource := range served.APIResources {
		isSubresource := strings.Contains(resource.Name, "/")
		if !isSubresource && strings.EqualFold(resource.Kind, r.kind.Kind) {
			r.discovered.Store(&resource)
			return &resource, nil
		}
	}
	return nil, providers.Errorf(providers.Invalid, "resource.kind: %s has no kind %s", r.kind.GroupVersion(), r.kind.Kind)
}

// Check implements providers.Client.
func (r *objectReader) Check(ctx context.Context) (string, error) {
	resource, err := r.resource(ctx)
	if err != nil {
		return "", err
	}
	namespace := r.homeFor(resource)
	allowed, err := r.mayGet(ctx, authorizationv1.ResourceAttributes{Namespace: namespace, Group: r.kind.Group, Resource: resource.Name})
	switch {
	case err != nil:
		return "", err
	case allowed:
		return "asked whether it may get the kind", nil
	case namespace != "":
		return "", providers.Errorf(providers.PermissionDenied, "this identity may not get %s in namespace %s; bind it a Role there", resource.Name, namespace)
	}
	return "", providers.Errorf(providers.Inconclusive, "this identity may not get all %s of the cluster, but may have rights to some", resource.Name)
}
