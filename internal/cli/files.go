package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/api"
	"syncd/internal/cli/admission"
	"syncd/internal/cli/manifest"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/render"
	"syncd/internal/secret"
	"syncd/internal/store"
	"syncd/internal/sync"
	"syncd/internal/sync/target"
)

// Files are the objects of some manifests, as they would be once applied.
type Files struct {
	ExternalSecrets        []*api.ExternalSecret
	ClusterExternalSecrets []*api.ClusterExternalSecret
	Stores                 map[store.ID]*store.Object

	namespace string
	// sources holds the ConfigMaps and Secrets, by namespace.
	sources map[string]map[render.Source]*manifest.Document
}

// ReadFiles reads manifests for a command that needs them to be sound. Objects without a namespace
// get the given one. The error lists all that the API server would refuse.
func ReadFiles(paths []string, stdin io.Reader, namespace string) (*Files, error) {
	set, err := manifest.Read(paths, stdin)
	if err != nil {
		return nil, err
	}
	err = set.Err()
	f := &Files{Stores: map[store.ID]*store.Object{}, namespace: namespace, sources: map[string]map[render.Source]*manifest.Document{}}
	for _, document := range set.Documents {
		err = errors.Join(err, f.add(document))
	}
	return f, err
}

func (f *Files) add(document *manifest.Document) error {
	namespace := cmp.Or(document.Namespace, f.namespace)
	if document.APIVersion == "v1" && (document.Kind == render.KindConfigMap || document.Kind == render.KindSecret) {
		if f.sources[namespace] == nil {
			f.sources[namespace] = map[render.Source]*manifest.Document{}
		}
		f.sources[namespace][render.Source{Kind: document.Kind, Name: document.Name}] = document
	}
	pushes := []string{api.KindPushSecret, api.KindClusterPushSecret}
	if document.Group() != api.Group || slices.Contains(pushes, document.Kind) {
		return nil
	}
	admitted, err := admission.Accept(document)
	if err != nil {
		return err
	}
	admitted.Meta.Namespace = namespace
	switch document.Kind {
	case api.KindExternalSecret:
		es := &api.ExternalSecret{ObjectMeta: admitted.Meta}
		f.ExternalSecrets = append(f.ExternalSecrets, es)
		_, err = kube.DecodeSpec(admitted.Spec, &es.Spec)
	case api.KindClusterExternalSecret:
		ces := &api.ClusterExternalSecret{ObjectMeta: admitted.Meta}
		f.ClusterExternalSecrets = append(f.ClusterExternalSecrets, ces)
		_, err = kube.DecodeSpec(admitted.Spec, &ces.Spec)
	default:
		id := store.IDOf(api.StoreRef{Kind: document.Kind, Name: document.Name}, namespace)
		f.Stores[id] = &store.Object{Spec: admitted.Spec, Annotations: admitted.Meta.Annotations}
	}
	return err
}

// Source returns a template source that the files hold, or nil.
func (f *Files) Source(ref kube.Ref) (*providers.Object, error) {
	document := f.sources[ref.Namespace][render.Source{Kind: ref.Kind, Name: ref.Name}]
	if document == nil {
		return nil, nil
	}
	data, err := dataOf(document)
	if err != nil {
		return nil, document.Errorf("data", "%w", err)
	}
	return &providers.Object{Namespace: ref.Namespace, Name: ref.Name, Data: data}, nil
}

func dataOf(document *manifest.Document) (secret.Map, error) {
	var object corev1.Secret
	var err error
	if document.Kind == render.KindSecret {
		err = json.Unmarshal(document.JSON, &object)
	} else {
		var configMap corev1.ConfigMap
		err = json.Unmarshal(document.JSON, &configMap)
		object.StringData = configMap.Data
	}
	if err != nil {
		// The decoder's own message may quote a value.
		return nil, fmt.Errorf("data: is not that of a valid %s", document.Kind)
	}
	data := secret.MapOf(object.Data)
	for key, text := range object.StringData {
		data[key] = secret.Value(text)
	}
	return data, nil
}

// ExternalSecretOf decodes an ExternalSecret of the cluster.
func ExternalSecretOf(object *kube.Object) (*api.ExternalSecret, error) {
	es, _, err := sync.Decode(object)
	return es, err
}

// IsMark reports whether a target's label or annotation is bookkeeping: syncd's own, or kubectl's.
func IsMark(key string) bool {
	return target.IsState(key) || slices.Contains([]string{target.LabelManaged, target.LabelCreatedBy, target.AnnotationDataHash, corev1.LastAppliedConfigAnnotation}, key)
}
