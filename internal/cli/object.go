package cli

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
)

// fieldManager signs the commands' edits. Flux undoes those of the managers whose names start with kubectl.
const fieldManager = "syncd-cli"

// Object is an object of one of syncd's kinds.
type Object struct {
	Kind string
	*kube.Object
	// Named says that the user gave the name of this object, and did not select it with -l, --all or -A.
	Named bool
}

func (o Object) String() string {
	return kube.Ref{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}.String()
}

// SyncStatus reads the part of the status that ExternalSecrets and PushSecrets have in common.
func (o Object) SyncStatus() api.ExternalSecretStatus {
	return kube.StatusOf[api.ExternalSecretStatus](o.Object)
}

// Ready is the Ready condition, or the zero value.
func (o Object) Ready() api.Condition { return o.SyncStatus().Conditions.Ready() }

// ChildKind is the kind that the object fans out, or empty.
func (o Object) ChildKind() string {
	switch o.Kind {
	case api.KindClusterExternalSecret:
		return api.KindExternalSecret
	case api.KindClusterPushSecret:
		return api.KindPushSecret
	}
	return ""
}

// ChildMetadataField is the field of a parent's spec that holds its children's labels and annotations.
func (o Object) ChildMetadataField() string {
	if o.Kind == api.KindClusterPushSecret {
		return "pushSecretMetadata"
	}
	return "externalSecretMetadata"
}

// ChildAnnotations are those that a parent's spec gives to each child.
func (o Object) ChildAnnotations() map[string]string {
	var metadata api.ChildMetadata
	_ = json.Unmarshal([]byte(o.Spec.Get(o.ChildMetadataField()).Raw), &metadata) // It is absent, or the API server has checked it.
	return metadata.Annotations
}

// ParentRef is the reference to the object of a cluster kind that has made this one, or nil.
func (o Object) ParentRef() *metav1.OwnerReference {
	owner := metav1.GetControllerOfNoCopy(o.Object)
	if owner == nil || (Object{Kind: owner.Kind}).ChildKind() != o.Kind {
		return nil
	}
	return owner
}

// Scope names the chosen namespaces in a message.
func (c *Cluster) Scope() string {
	if c.Namespace == "" {
		return "any namespace"
	}
	return fmt.Sprintf("namespace %q", c.Namespace)
}

// ListWhere is List for the objects that pass a test.
func (c *Cluster) ListWhere(ctx context.Context, kind, namespace string, test func(*kube.Object) bool) (passed []Object, _ error) {
	objects, err := c.List(ctx, kind, namespace)
	for _, object := range objects {
		if test(object) {
			passed = append(passed, Object{Kind: kind, Object: object})
		}
	}
	return passed, err
}

// Children reads a parent's children, in all namespaces.
func (c *Cluster) Children(ctx context.Context, parent Object) ([]Object, error) {
	return c.ListWhere(ctx, parent.ChildKind(), "", func(child *kube.Object) bool {
		owner := Object{Kind: parent.ChildKind(), Object: child}.ParentRef()
		return owner != nil && owner.Name == parent.Name && child.DeletionTimestamp == nil
	})
}

// Parent reads the parent of a child. It is nil for an object that has none.
func (c *Cluster) Parent(ctx context.Context, child Object) (*Object, error) {
	owner := child.ParentRef()
	if owner == nil || c.Kinds[owner.Kind] == nil {
		return nil, nil
	}
	parent, err := c.Kinds[owner.Kind].Get(ctx, kube.Key{Name: owner.Name})
	if err != nil {
		return nil, kube.IgnoreNotFound(err)
	}
	return &Object{Kind: owner.Kind, Object: parent}, nil
}

// Reread gives an object as it is now.
func (c *Cluster) Reread(ctx context.Context, o Object) (Object, error) {
	current, err := c.Kinds[o.Kind].Get(ctx, kube.KeyOf(o))
	if err == nil {
		o.Object = current
	}
	return o, err
}

type annotationPatch struct {
	Annotations map[string]*string `json:"annotations"`
}

// Annotate sets annotations in one write, and removes those whose text is empty. It returns the
// object as it was stored.
func (c *Cluster) Annotate(ctx context.Context, o Object, annotations map[string]string) (Object, error) {
	patch := annotationPatch{Annotations: map[string]*string{}}
	for key, text := range annotations {
		patch.Annotations[key] = nil
		if text != "" {
			patch.Annotations[key] = &text
		}
	}
	return c.patch(ctx, o, map[string]annotationPatch{"metadata": patch})
}

// AnnotateChildren sets an annotation in a parent's spec, from where it reaches each child.
func (c *Cluster) AnnotateChildren(ctx context.Context, parent Object, key, text string) (Object, error) {
	patch := annotationPatch{Annotations: map[string]*string{key: &text}}
	return c.patch(ctx, parent, map[string]map[string]annotationPatch{"spec": {parent.ChildMetadataField(): patch}})
}

func (c *Cluster) patch(ctx context.Context, o Object, patch any) (Object, error) {
	stored, err := c.Kinds[o.Kind].MergePatchAs(ctx, fieldManager, kube.KeyOf(o), patch)
	if err == nil {
		o.Object = stored
	}
	return o, err
}
