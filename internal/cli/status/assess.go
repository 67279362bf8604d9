package status

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/sync/policy"
)

// grace allows for a queue, a slow store and clocks that disagree.
const grace = time.Minute

// The states of an object.
const (
	ready   = "Ready"
	failing = "Failing"
	stale   = "Stale"
	pending = "Pending"
)

// item is the state of one object.
type item struct {
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
	State     string    `json:"state"`
	Since     time.Time `json:"since,omitzero"`
	Why       string    `json:"why,omitempty"`
	// RefreshTime is the last recorded success.
	RefreshTime time.Time `json:"refreshTime,omitzero"`
	// Stages are those of a ClusterExternalSecret.
	Stages []stageItem `json:"stages,omitempty"`

	object *kube.Object
}

// anyStatus is what the kinds' statuses have between them.
type anyStatus struct {
	api.FanOutStatus
	RefreshTime metav1.Time `json:"refreshTime"`
}

func assess(kind string, object *kube.Object, now time.Time) item {
	status := kube.StatusOf[anyStatus](object)
	condition := status.Conditions.Ready()
	it := item{Kind: kind, Namespace: object.Namespace, Name: object.Name, State: ready, Since: condition.LastTransitionTime.Time, RefreshTime: status.RefreshTime.Time, object: object}
	due := refreshDue(kind, object, it.RefreshTime)
	stuckDeleting := object.DeletionTimestamp != nil && now.Sub(object.DeletionTimestamp.Time) > grace
	switch {
	case stuckDeleting && condition.IsTrue():
		it.State = pending
		it.Since = object.DeletionTimestamp.Time
		it.Why = fmt.Sprintf("its deletion waits for the finalizers %q", object.Finalizers)
	case condition.Status == "":
		it.State = pending
		it.Since = object.CreationTimestamp.Time
		it.Why = "it has no status yet; " + cli.NoDaemon
	case condition.Status == metav1.ConditionUnknown:
		it.State = pending
		it.Why = condition.Message
	case !condition.IsTrue():
		it.State = failing
		it.Why = cmp.Or(condition.Message, condition.Reason)
		if failed := status.FailedNamespaces; len(failed) > 0 {
			it.Why += fmt.Sprintf("; first in %s: %s", failed[0].Namespace, failed[0].Reason)
		}
	case reconcile.IsStale(condition.ObservedGeneration, object.Generation):
		it.State = pending
		it.Since = time.Time{}
		it.Why = "its last edit has not been looked at; " + cli.NoDaemon
	case !due.IsZero() && now.After(due.Add(grace)):
		it.State = stale
		it.Since = due
		it.Why = fmt.Sprintf("the last recorded refresh was %s ago; %s", age(it.RefreshTime, now), cli.NoDaemon)
	}
	it.noteHeld(object, condition, now)
	return it
}

// refreshDue is zero for an object that need not refresh.
func refreshDue(kind string, object *kube.Object, refreshTime time.Time) time.Time {
	// A PushSecret has refreshInterval in common with an ExternalSecret, and nothing else about timing.
	var spec struct {
		RefreshPolicy   api.RefreshPolicy `json:"refreshPolicy"`
		RefreshInterval api.Duration      `json:"refreshInterval"`
		SyncWindows     *api.SyncWindows  `json:"syncWindows"`
	}
	refreshes := kind == api.KindExternalSecret || kind == api.KindPushSecret
	if !refreshes || refreshTime.IsZero() {
		return time.Time{}
	}
	if _, err := kube.DecodeSpec(object.Spec.JSON(), &spec); err != nil {
		return time.Time{}
	}
	schedule, _ := policy.ScheduleOf(&api.ExternalSecretSpec{RefreshPolicy: spec.RefreshPolicy, RefreshInterval: spec.RefreshInterval, SyncWindows: spec.SyncWindows})
	return schedule.StaleAt(refreshTime)
}
