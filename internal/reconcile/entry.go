package reconcile

import (
	"maps"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"syncd/internal/kube"
	"syncd/internal/metrics"
	"syncd/internal/queue"
)

// entry is what a controller remembers of one object. Only that object's reconciles touch it, except
// for the atomic fields, which a scrape reads.
type entry[S any] struct {
	uid   types.UID
	state S

	lastSuccess atomic.Int64 // in Unix nanoseconds
	interval    atomic.Int64
	served      atomic.Bool

	backoff queue.Backoff
	// conflicts counts the reconciles in a row that ended in a conflict.
	conflicts uint8
	// carried are the triggers of a reconcile that ended in a conflict, and so did not deal with them.
	carried queue.Triggers
	// statusInDoubt says that the last write of the status failed. It may have been stored all the
	// same, so the cached status proves nothing.
	statusInDoubt bool
	// failure is nil unless the last attempt failed.
	failure *failure
	// notices are those that have been recorded and still hold.
	notices []Event
	// grace is nil unless a dependency has been missing.
	grace *grace
}

// grace is the wait of one generation for a missing dependency.
type grace struct {
	generation int64
	since      time.Time
}

// graceFor says when the wait began. The object's own time would start it again at each write of the status.
func (e *entry[S]) graceFor(object *kube.Object) (since time.Time) {
	if e.grace == nil || e.grace.generation != object.Generation {
		e.grace = &grace{generation: object.Generation, since: object.Seen}
	}
	return e.grace.since
}

type failure struct {
	// object is the version that failed.
	object *kube.Object
	// retryAt is zero if the failure is terminal.
	retryAt time.Time
}

func (e *entry[S]) request(queued queue.Request, object *kube.Object, now time.Time) Request[S] {
	queued.Triggers |= e.carried
	e.carried = 0
	// An edit can reach the cache before it reaches the queue.
	if object != nil && object.Seen.After(queued.NotOlderThan) {
		queued.NotOlderThan = object.Seen
	}
	request := Request[S]{Request: queued, Object: object, State: &e.state, Now: now, lastSuccess: e.lastSuccessTime()}
	if e.failure != nil {
		changed := queued.Triggers != 0 || editedByUser(e.failure.object, object)
		request.Failed = true
		request.BackingOff = !changed && !Reached(e.failure.retryAt, now)
	}
	return request
}

// editedByUser leaves out the status and the finalizers, which a reconcile writes itself.
func editedByUser(old, current *kube.Object) bool {
	if old == nil {
		return false
	}
	return old.Generation != current.Generation ||
		!old.DeletionTimestamp.Equal(current.DeletionTimestamp) ||
		!maps.Equal(old.Labels, current.Labels) ||
		!maps.Equal(old.Annotations, current.Annotations)
}

func (e *entry[S]) lastSuccessTime() time.Time {
	if nanoseconds := e.lastSuccess.Load(); nanoseconds != 0 {
		return time.Unix(0, nanoseconds)
	}
	return time.Time{}
}

// ObjectMetrics describes each object that this daemon serves. It is called at each scrape, so an
// object that has gone leaves no series.
func (c *Controller[S]) ObjectMetrics() []metrics.Object {
	objects := c.options.Objects.List(metav1.NamespaceAll)
	series := make([]metrics.Object, 0, len(objects))
	for _, object := range objects {
		c.mu.Lock()
		e := c.entries[kube.KeyOf(object)]
		c.mu.Unlock()
		if e == nil || !e.served.Load() {
			continue
		}
		series = append(series, metrics.Object{
			Meta:        &object.ObjectMeta,
			Ready:       object.ReadyStatus(),
			LastSuccess: e.lastSuccessTime(),
			Interval:    time.Duration(e.interval.Load()),
		})
		if c.options.Describe != nil {
			c.options.Describe(object, &series[len(series)-1])
		}
	}
	return series
}
