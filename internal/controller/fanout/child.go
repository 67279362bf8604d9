package fanout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
)

// deletionGrace is how long a child that is in the way may take to go before that counts as a failure.
const deletionGrace = 30 * time.Second

// observed is what the caches hold for one parent in one namespace.
type observed struct {
	// namespace is nil if it has gone.
	namespace *kube.Object
	// child is the object with the name that the parent asks for, whoever owns it, or nil.
	child *kube.Object
	// renamedChildren are the parent's children under names that it asked for earlier.
	renamedChildren []*kube.Object
}

// childResult is what one reconcile of a child has achieved. It counts even beside an error.
type childResult struct {
	provisioned, awaited bool
	// recheckAt, if set, is when a wait turns into a failure, or a pause ends.
	recheckAt time.Time
}

// reconcileChild brings one namespace into line with one parent, and hands the outcome to the parent.
func (c *controller) reconcileChild(ctx context.Context, request reconcile.Request[struct{}]) (reconcile.Result, error) {
	namespace := request.Key.Namespace
	parentKey := kube.Key{Name: request.Key.Name}
	state := c.stateOf(parentKey.Name)
	if !isUsable(state, c.parents.Get(parentKey)) {
		// If there is anything to do, the parent's next reconcile enqueues this namespace again.
		return reconcile.Result{}, nil
	}

	seen := c.observe(state.template, namespace)
	if !state.template.selects(seen.namespace) {
		state.dropBrake(namespace)
	}
	done, err := c.syncChild(ctx, state, seen, request.Now)
	if errors.Is(ctx.Err(), context.Canceled) {
		// A request that a shutdown cut short says nothing about the namespace.
		return reconcile.Result{}, err
	}

	current := outcome{provisioned: done.provisioned, awaited: done.awaited}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		// The cache was behind, which is no failure of the namespace.
		current.awaited = true
		err = fmt.Errorf("%w: %w", reconcile.ErrConflict, err)
	} else if err != nil {
		current.failure = err.Error()
		err = reconcile.Reported(err)
	}
	current = c.withStage(state.template, namespace, current)
	if state.setOutcome(namespace, current) {
		c.parentLoop.Enqueue(queue.High, 0, parentKey)
	}
	return reconcile.Result{RequeueAt: done.recheckAt, MaxBackoff: maxBackoff}, err
}

// isUsable reports whether a state has a template of the parent as it is now.
func isUsable(state *parentState, parent *kube.Object) bool {
	if state == nil || !active(parent) {
		return false
	}
	return !kube.Edited(state.template.parent, parent)
}

func (c *controller) observe(t *template, namespace string) observed {
	seen := observed{
		namespace: c.namespaces.Get(kube.Key{Name: namespace}),
		child:     c.children.Get(kube.Key{Namespace: namespace, Name: t.child.Name}),
	}
	for _, other := range c.children.List(namespace) {
		if other.Name != t.child.Name && c.kind.controls(t.parent.Name, other) {
			seen.renamedChildren = append(seen.renamedChildren, other)
		}
	}
	return seen
}

// syncChild does the first thing that applies. A failure that only a change to a watched object can
// mend is terminal, because that change brings the next reconcile.
func (c *controller) syncChild(ctx context.Context, state *parentState, seen observed, now time.Time) (childResult, error) {
	t := state.template
	if !active(seen.namespace) {
		// The children go with their namespace.
		return childResult{}, nil
	}
	owned := c.kind.controls(t.parent.Name, seen.child)
	children := slices.Clone(seen.renamedChildren)
	if owned {
		children = append(children, seen.child)
	}
	// Even an invalid parent passes its suspension on, since that may be needed at once.
	if t.suspension.Holds(now) || t.invalid != nil {
		result := childResult{provisioned: len(children) > 0, recheckAt: t.suspensionEnd(now)}
		return result, c.suspendChildren(ctx, t, children)
	}
	if !t.selects(seen.namespace) {
		return childResult{}, c.deleteChildren(ctx, children)
	}
	if seen.child != nil {
		if !owned && !isDetachedFrom(t.parent.Name, seen.child) {
			return childResult{}, reconcile.Terminal(fmt.Errorf("%s already exists in namespace", c.kind.noun))
		}
		if !active(seen.child) {
			return c.awaitDeletion(seen.child, now)
		}
	}
	for _, renamed := range seen.renamedChildren {
		if c.kind.collide(renamed, t.child) {
			if c.isUnproven(t, renamed) {
				return childResult{provisioned: true}, nil
			}
			return c.makeWay(ctx, renamed, now)
		}
	}
	return c.provision(ctx, state, seen)
}

// makeWay deletes a renamed child that writes to the same place as its successor would.
func (c *controller) makeWay(ctx context.Context, renamed *kube.Object, now time.Time) (childResult, error) {
	if !active(renamed) {
		return c.awaitDeletion(renamed, now)
	}
	if err := c.kind.handOver(ctx, c.childAPI, renamed); err != nil {
		return childResult{}, c.writeError("replace", renamed, err)
	}
	return childResult{awaited: true, recheckAt: now.Add(deletionGrace)}, nil
}

func (c *controller) awaitDeletion(child *kube.Object, now time.Time) (childResult, error) {
	deadline := child.DeletionTimestamp.Add(deletionGrace)
	if now.Before(deadline) {
		return childResult{awaited: true, recheckAt: deadline}, nil
	}
	err := fmt.Errorf("%s %q is being deleted, and the finalizers %q hold it", c.kind.noun, child.Name, child.Finalizers)
	return childResult{}, reconcile.Terminal(err)
}

// provision creates or repairs the child.
func (c *controller) provision(ctx context.Context, state *parentState, seen observed) (childResult, error) {
	child, pause, err := c.writeChild(ctx, state, seen)
	if err != nil {
		return childResult{provisioned: seen.child != nil}, err
	}
	if pause != nil {
		waiting := childResult{provisioned: seen.child != nil, awaited: true, recheckAt: pause.Until}
		if pause.Loop != nil {
			return waiting, reconcile.Terminal(pause.Loop)
		}
		return waiting, nil
	}
	if !reconcile.HasReported(child) {
		return childResult{provisioned: true, awaited: true}, nil
	}
	result := childResult{provisioned: true}
	if c.kind.inherits && child.ReadyStatus() == metav1.ConditionFalse {
		// If the renamed children stayed until it is mended, both would write to the same remote secrets.
		if err := c.deleteChildren(ctx, seen.renamedChildren); err != nil {
			return result, err
		}
	}
	switch child.ReadyStatus() {
	case metav1.ConditionTrue:
		// The renamed children have stayed until now, so that there is a Secret at all times.
		return result, c.deleteChildren(ctx, seen.renamedChildren)
	case metav1.ConditionFalse:
		status := kube.StatusOf[struct{ Conditions api.Conditions }](child)
		return result, reconcile.Terminal(fmt.Errorf("%s is not ready: %s", c.kind.noun, status.Conditions.Ready().Message))
	}
	return result, nil
}

// isDetachedFrom reports whether a child has outlived an earlier parent of that name.
func isDetachedFrom(parent string, child *kube.Object) bool {
	return child.Annotations[api.AnnotationDetachedFrom] == parent && metav1.GetControllerOfNoCopy(child) == nil
}
