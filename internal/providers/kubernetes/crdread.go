package kubernetes

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	names "k8s.io/apimachinery/pkg/util/validation"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// maxObjectKey lies above the names of real objects. It bounds the time that the whitelist's patterns
// take on a key, since a search cannot be interrupted.
const maxObjectKey = 512

// objectKey is NAME or NAMESPACE/NAME.
type objectKey struct{ namespace, name string }

func parseObjectKey(text string) (objectKey, error) {
	if len(text) > maxObjectKey {
		return objectKey{}, providers.Errorf(providers.InvalidSpec, "the key exceeds the limit of %d bytes; it must name one object", maxObjectKey)
	}
	key := objectKey{name: text}
	namespace, name, hasNamespace := strings.Cut(text, "/")
	if hasNamespace {
		key = objectKey{namespace, name}
	}
	badNamespace := hasNamespace && names.IsDNS1123Label(namespace) != nil
	if badNamespace || slices.Contains([]string{"", ".", ".."}, key.name) || strings.ContainsAny(key.name, "/%") {
		return key, providers.Errorf(providers.InvalidSpec, "the key must be an object's name, or NAMESPACE/NAME in a ClusterSecretStore")
	}
	return key, nil
}

// objectNames knows an object by its key, since a store takes only one of the two forms.
func objectNames(*api.Provider) providers.KeyNames {
	return providers.KeyNames{Read: func(ref providers.Ref) (providers.TrueName, error) {
		_, err := parseObjectKey(ref.Key)
		return providers.TrueName{Name: ref.Key}, err
	}}
}

// needsNamespace reports whether the store's keys are NAMESPACE/NAME.
func (r *objectReader) needsNamespace(resource *metav1.APIResource) bool {
	return resource.Namespaced && r.home == ""
}

// locate gives the object that a key means.
func (r *objectReader) locate(resource *metav1.APIResource, text string) (objectKey, error) {
	key, err := parseObjectKey(text)
	switch {
	case err != nil:
		return key, err
	case r.needsNamespace(resource) && key.namespace == "":
		return key, providers.Errorf(providers.InvalidSpec, "the key must be NAMESPACE/NAME in a ClusterSecretStore")
	case r.needsNamespace(resource):
		return key, nil
	case key.namespace != "":
		return key, providers.Errorf(providers.InvalidSpec, "the key must be a bare name; only a ClusterSecretStore of a namespaced kind takes NAMESPACE/NAME")
	}
	return objectKey{r.homeFor(resource), key.name}, nil
}

// Get implements providers.Client.
func (r *objectReader) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if err := ref.RefuseVersion("Kubernetes objects"); err != nil {
		return nil, err
	}
	resource, err := r.resource(ctx)
	if err != nil {
		return nil, err
	}
	key, err := r.locate(resource, ref.Key)
	if err != nil {
		return nil, err
	}
	rules := r.whitelist.rulesFor(key, nil)
	if len(rules) == 0 {
		return nil, providers.Errorf(providers.PermissionDenied, "no rule of the store's whitelist matches the object")
	}
	var found anyObject
	path := r.collectionPath(resource, key.namespace) + "/" + url.PathEscape(key.name)
	if err := r.do(ctx, rest.Request{Call: "GetObject", Path: path}, &found); err != nil {
		return nil, err
	}
	if found.GroupVersionKind() != r.kind.GroupVersion().WithKind(resource.Kind) {
		return nil, providers.Errorf(providers.Invalid, "GetObject: the reply is not a %s; check the URL", resource.Kind)
	}
	value := found.sortedJSON()
	return &secret.Document{Value: value, Version: found.GetResourceVersion(), Picker: objectPicker{value, rules}}, nil
}

// anyObject is an Unstructured that may lack its kind, as the items in a list of a built-in kind do.
type anyObject struct{ unstructured.Unstructured }

// UnmarshalJSON keeps every digit of an integer.
func (o *anyObject) UnmarshalJSON(text []byte) error { return utiljson.Unmarshal(text, &o.Object) }

func (o *anyObject) sortedJSON() secret.Value {
	text, _ := json.Marshal(o.Object) // it was decoded from JSON
	return text
}

// objectPicker applies the whitelist's properties, so that all entries for an object share one read of it.
type objectPicker struct {
	object secret.Value
	rules  whitelist
}

// Property implements secret.Picker.
func (p objectPicker) Property(path string) (secret.Value, error) {
	if err := p.rules.checkProperty(path); err != nil {
		return nil, err
	}
	return (&secret.Document{Value: p.object, Lookup: secret.PathOnly}).Property(path)
}

// Extract implements secret.Picker.
func (p objectPicker) Extract(path string) (secret.Map, error) {
	value, err := p.Property(path)
	if err != nil {
		return nil, err
	}
	fields, err := secret.Split(value)
	if errors.Is(err, secret.ErrNotObject) {
		return secret.Map{"value": value}, nil
	}
	return fields, err
}

// Find implements providers.Finder.
func (r *objectReader) Find(ctx context.Context, query providers.Query) (*providers.Listing, error) {
	if err := query.RefusePath("Kubernetes objects"); err != nil {
		return nil, err
	}
	selector, err := labels.ValidatedSelectorFromSet(query.Tags)
	if err != nil {
		return nil, providers.Errorf(providers.InvalidSpec, "find.tags: must be valid labels")
	}
	resource, err := r.resource(ctx)
	if err != nil {
		return nil, err
	}
	listing := query.NewListing()
	listing.ConvertsNames = true
	kind := r.kind.GroupVersion().WithKind(resource.Kind)
	list := listRequest{call: "ListObjects", path: r.collectionPath(resource, r.homeFor(resource)), kind: kind, selector: selector}
	err = eachItem(ctx, r.connection, list, func(found *anyObject) error {
		key := found.GetName()
		if r.needsNamespace(resource) {
			key = found.GetNamespace() + "/" + key
		}
		// An extension API server lists in its own way, and need not apply the selector.
		if !query.MatchesTags(found.GetLabels()) || !query.MatchesName(key) {
			return nil
		}
		if !r.whitelist.rulesFor(objectKey{found.GetNamespace(), found.GetName()}, query.Timer).allowsWhole() {
			return nil
		}
		found.SetGroupVersionKind(kind)
		return listing.Add(providers.Match{Name: key, Value: found.sortedJSON(), Ref: providers.Ref{Key: key}, Version: found.GetResourceVersion()})
	})
	if err != nil {
		return nil, err
	}
	return listing, nil
}
