package fanout

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/reconcile"
)

// writeChild makes the child match the template, and returns it as it then is. It returns a pause
// instead if somebody keeps undoing that.
func (c *controller) writeChild(ctx context.Context, state *parentState, seen observed) (*kube.Object, *reconcile.Pause, error) {
	t := state.template
	var operations []kube.Operation
	if seen.child != nil {
		var err error
		if operations, err = c.updatesOf(ctx, state, seen); err != nil {
			return nil, nil, c.writeError("update", t.child, err)
		}
		if len(operations) == 0 {
			return seen.child, nil, nil
		}
	}

	brake := state.brakeOf(seen.namespace.Name)
	write := reconcile.Write{Cause: reconcile.Repair, Subject: fmt.Sprintf("%s %q", c.kind.noun, t.child.Name)}
	if pause := brake.Hold(c.manager, write); pause != nil {
		return nil, pause, nil
	}
	written, err := c.send(ctx, t, seen, operations)
	if err != nil {
		return nil, nil, err
	}
	brake.Wrote(c.manager, write)
	c.children.Wrote(written)
	state.setStored(written)
	return written, nil, nil
}

// send creates the child or, if there is one, patches it.
func (c *controller) send(ctx context.Context, t *template, seen observed, operations []kube.Operation) (*kube.Object, error) {
	if seen.child == nil {
		created, err := c.childAPI.Create(ctx, seen.namespace.Name, c.manifestOf(t, seen))
		if err != nil {
			return nil, c.writeError("create", t.child, err)
		}
		return created, nil
	}
	updated, err := c.childAPI.Patch(ctx, seen.child, operations...)
	if err != nil {
		return nil, c.writeError("update", t.child, err)
	}
	return updated, nil
}

type manifest struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     kube.Text         `json:"spec"`
}

func (c *controller) manifestOf(t *template, seen observed) manifest {
	child := manifest{Metadata: t.child.ObjectMeta, Spec: t.child.Spec}
	child.Metadata.Annotations = t.annotationsIn(seen)
	child.SetGroupVersionKind(c.children.GroupVersionKind())
	child.Metadata.OwnerReferences = []metav1.OwnerReference{reconcile.ControllerRef(c.parents, t.parent)}
	return child
}

// updatesOf gives the operations that an existing child needs, if any.
func (c *controller) updatesOf(ctx context.Context, state *parentState, seen observed) ([]kube.Operation, error) {
	t := state.template
	child := seen.child
	annotations := t.annotationsIn(seen)
	// A namespace can move to another stage while neither the parent nor the child changes.
	sameStage := child.Annotations[api.AnnotationStage] == annotations[api.AnnotationStage]
	owner := c.kind.parentOf(child)
	owned := owner != nil && owner.UID == t.parent.UID
	if owned && sameStage && state.isAsStored(child) {
		return nil, nil
	}
	operations := c.kind.repairs(t, child, annotations)
	if owned {
		return operations, nil
	}
	// The cache may still hold a parent that has been deleted. If that adopted the child, the garbage
	// collector would delete the child too.
	exists, err := c.stillExists(ctx, t.parent)
	if err != nil || !exists {
		return nil, err
	}
	return append(operations, c.adoption(t.parent, child)), nil
}

func (c *controller) stillExists(ctx context.Context, parent *kube.Object) (bool, error) {
	live, err := c.parentAPI.Get(ctx, kube.KeyOf(parent))
	if err != nil {
		return false, err
	}
	return active(live) && live.UID == parent.UID, nil
}

// adoption makes the parent the child's controller, in place of any earlier parent of its name.
func (c *controller) adoption(parent, child *kube.Object) kube.Operation {
	owners := slices.Clone(child.OwnerReferences)
	if earlier := c.kind.parentOf(child); earlier != nil {
		owners = slices.DeleteFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == earlier.UID })
	}
	return kube.Set("/metadata/ownerReferences", append(owners, reconcile.ControllerRef(c.parents, parent)))
}

// repairs are the operations that give a child the template's labels, annotations and spec.
func (k *Kind) repairs(t *template, child *kube.Object, annotations map[string]string) []kube.Operation {
	var operations []kube.Operation
	if !maps.Equal(child.Labels, t.child.Labels) || !maps.Equal(child.Annotations, annotations) {
		operations = append(operations,
			kube.Set("/metadata/labels", t.child.Labels),
			kube.Set("/metadata/annotations", annotations))
	}
	if !k.sameSpec(child.Spec.JSON(), t.child.Spec.JSON()) {
		operations = append(operations, kube.Set("/spec", t.child.Spec))
	}
	return operations
}

// suspendChildren passes the suspension of a parent on, and changes nothing else.
func (c *controller) suspendChildren(ctx context.Context, t *template, children []*kube.Object) error {
	value := t.child.Annotations[api.AnnotationParentSuspend]
	for _, child := range children {
		if !active(child) || child.Annotations[api.AnnotationParentSuspend] == value {
			continue
		}
		if err := c.children.SetAnnotation(ctx, child, api.AnnotationParentSuspend, value); err != nil {
			return c.writeError("suspend", child, err)
		}
	}
	return nil
}

func (c *controller) deleteChildren(ctx context.Context, children []*kube.Object) error {
	for _, child := range children {
		if !active(child) {
			continue
		}
		if err := c.childAPI.Delete(ctx, child); err != nil {
			return c.writeError("delete", child, err)
		}
	}
	return nil
}

func (c *controller) writeError(verb string, child *kube.Object, err error) error {
	return fmt.Errorf("could not %s %s %q: %w", verb, c.kind.noun, child.Name, err)
}
