package fanout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"syncd/internal/kube"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
)

// A status lists every namespace, so the pause after writing one grows with their number.
const (
	statusPause             = 250 * time.Millisecond
	statusPausePerNamespace = 2 * time.Millisecond
)

// schedule is when a parent's reconcile next has something to do.
type schedule struct {
	// resyncAt is when every child is checked again, or zero.
	resyncAt time.Time
	// statusNotBefore lets changes that come close together share one write.
	statusNotBefore time.Time
	brake           reconcile.Brake
}

// reconcileParent enqueues the children when they are due, and reports their outcomes once all are in.
func (c *controller) reconcileParent(ctx context.Context, request reconcile.Request[schedule]) (reconcile.Result, error) {
	parent := request.Object
	// If the parent is deleted during the reconcile, a state that is set after that must not stay.
	defer func() {
		if !active(c.parents.Get(request.Key)) {
			c.dropState(parent.Name)
		}
	}()
	if !active(parent) {
		// The garbage collector deletes the children.
		return reconcile.Result{}, nil
	}

	var warnings []string
	next := request.State
	state := c.stateOf(parent.Name)
	edited := state == nil || request.Has(triggerEdited) || kube.Edited(state.template.parent, parent)
	if edited {
		state, warnings = c.replaceState(state, parent)
		*next = schedule{}
	}
	if edited || reconcile.Reached(next.resyncAt, request.Now) {
		next.resyncAt = c.resync(state, request.Now)
	}

	result := reconcile.Result{RequeueAt: next.resyncAt, MaxBackoff: maxBackoff, Events: reconcile.NeedsAttention(warnings...)}
	if request.Now.Before(next.statusNotBefore) {
		result.RequeueAt = next.statusNotBefore
		result.Skipped = true
		return result, nil
	}
	hasNews := state.hasNews()
	outcomes, complete := state.readOutcomes()
	if !complete {
		result.Skipped = true
		return result, nil
	}
	progress, err := c.advanceStages(ctx, state.template, outcomes, request.Now)
	result.RequeueAt = queue.Earliest(result.RequeueAt, progress.RecheckAt)
	if err != nil || request.BackingOff {
		result.Skipped = true
		return result, err
	}
	result.Notices = reconcile.NeedsAttention(emptyStages(state.template, outcomes)...)
	result.Status, result.Ready, result.StatusChanged = c.statusOf(parent, state.template, outcomes)
	if result.Ready.Status {
		result.Ready.Message = progress.Waiting
		if suspension := state.template.suspension; suspension.Holds(request.Now) {
			result.Ready.Message = suspension.String()
			result.RequeueAt = queue.Earliest(result.RequeueAt, suspension.Until)
		}
	}
	if pause := c.holdStatus(request, result, outcomes); pause != nil {
		return pause.Postpone(reconcile.Result{Events: result.Events, Notices: pause.Warnings(), MaxBackoff: maxBackoff}, request.Now), nil
	}
	// A reconcile goes through all namespaces, and each one that is awaited will ask for another, with
	// stages several times. The pause lets those share one.
	moreToCome := hasNews && result.Ready.Pending
	if result.StatusChanged || moreToCome || state.template.stages != nil {
		next.statusNotBefore = request.Now.Add(statusPause + time.Duration(len(outcomes))*statusPausePerNamespace)
	}
	return result, nil
}

// holdStatus returns a pause if the very same status has had to be written again and again. Unlike
// other kinds, a parent is reconciled whenever its status changes, and so after each of its own writes.
func (c *controller) holdStatus(request reconcile.Request[schedule], result reconcile.Result, outcomes map[string]outcome) *reconcile.Pause {
	generation := request.Object.Generation
	conditions, observed := result.Status.Observed()
	_, readyChanged := reconcile.SetReady(conditions, *result.Ready, generation, request.Now)
	if !result.StatusChanged && !readyChanged && !reconcile.IsStale(observed, generation) {
		return nil
	}
	write := reconcile.Write{Version: fmt.Sprint(outcomes), Cause: reconcile.Repair, Subject: "the status"}
	pause := request.State.brake.Hold(c.manager, write)
	if pause == nil {
		request.State.brake.Wrote(c.manager, write)
	}
	return pause
}

// replaceState starts the state of an edited parent, and returns the warnings about its spec if that
// is new. It must come before the caches are read, so that no change to them is missed.
func (c *controller) replaceState(old *parentState, parent *kube.Object) (state *parentState, warnings []string) {
	t := c.kind.templateOf(parent)
	t.invalid = cmp.Or(t.invalid, c.checkShard(t))
	state = newParentState(t)
	if old != nil {
		c.closeGates(old.template, state.template)
	}
	c.setState(parent.Name, state)
	c.indexStagedTarget(state.template)
	c.byChildName.Set(kube.KeyOf(parent), kube.Ref{Name: state.template.child.Name})
	sameSpec := old != nil && old.template.parent.Generation == parent.Generation
	if sameSpec && slices.Equal(old.template.warnings, t.warnings) {
		return state, nil
	}
	return state, state.template.warnings
}

// resync enqueues every namespace that has a child or should have one. It returns when that is next due.
func (c *controller) resync(state *parentState, now time.Time) time.Time {
	t := state.template
	concerned := sets.New[string]()
	for _, namespace := range c.namespaces.List(metav1.NamespaceAll) {
		if c.scope.Covers(namespace.Name) && t.selects(namespace) {
			concerned.Insert(namespace.Name)
		}
	}
	for _, child := range c.children.List(metav1.NamespaceAll) {
		if c.kind.controls(t.parent.Name, child) {
			concerned.Insert(child.Namespace)
		}
	}
	namespaces := sets.List(concerned)
	state.expect(namespaces)
	c.enqueueChildren(t.parent.Name, queue.Normal, namespaces...)
	if t.refresh == 0 {
		return time.Time{}
	}
	return now.Add(t.refresh)
}
