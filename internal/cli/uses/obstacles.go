package uses

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/reconcile"
	"syncd/internal/sync/policy"
	"syncd/internal/validation"
)

// held says what keeps an object from passing on new values, or is empty.
func (u *user) held(now time.Time) string {
	ready := u.object.Ready()
	suspension, _ := validation.SuspensionOf(u.object.Annotations)
	switch {
	case suspension.Holds(now):
		return "it is " + suspension.String()
	case u.object.Annotations[api.AnnotationRollback] != "" || ready.Reason == api.ReasonRolledBack:
		return "it is rolled back"
	case ready.Reason == api.ReasonSuspended:
		return "it has not synced since its suspension"
	case ready.Reason == api.ReasonStageWaiting:
		return "it waits for its stage"
	case ready.Status == "":
		return "it has no status yet"
	case !ready.IsTrue():
		return "it is failing: " + ready.Message
	// ESO's message is all that tells this outcome from a sync.
	case strings.Contains(ready.Message, "DeletionPolicy=Retain"):
		return "it has found nothing, and keeps its old values"
	}
	return ""
}

// reads knows which ExternalSecrets have read the key since the rotation. The daemon records a read that
// finds nothing new only every few minutes. So reads asks for one with an annotation, and takes the new
// status.syncedResourceVersion as proof, which needs no clock.
type reads struct {
	cluster *cli.Cluster
	// since is when the new value was in the store, at the latest.
	since time.Time
	// sinceIsStart says that it is when the command began, by the caller's clock.
	sinceIsStart bool
	objects      map[types.UID]*reader
}

// reader is what is remembered of one ExternalSecret.
type reader struct {
	// firstRefreshTime is the one that it had when it was first seen.
	firstRefreshTime time.Time
	// asked says that a read has been asked for, and requestErr why that has failed.
	asked      bool
	requestErr error
	// versionBefore is the status.syncedResourceVersion that it had when it was asked.
	versionBefore string
}

// obstacle says why the object may still pass on the old value, or is empty.
func (r *reads) obstacle(u *user, now time.Time) string {
	if why := u.held(now); why != "" || u.es == nil {
		return why
	}
	if r.objects[u.es.UID] == nil {
		r.objects[u.es.UID] = &reader{firstRefreshTime: u.es.Status.RefreshTime.Time}
	}
	state := r.objects[u.es.UID]
	spec := &u.es.Spec
	changed := len(u.Secrets) > 0 && u.Secrets[0].ChangedAt.After(r.since)
	switch {
	case spec.Target.Manifest != nil:
		return fmt.Sprintf("its target is a %s, whose readers are not known", spec.Target.Manifest.Kind)
	case u.use.Version != "" && !changed:
		return fmt.Sprintf("it reads the version %q, which may be the old one", u.use.Version)
	case spec.Target.Immutable && !changed:
		return "its Secret is immutable; delete that to have it written anew"
	case r.hasRead(u.es, state):
		return ""
	case state.requestErr != nil:
		return "it has not read the key yet, and cannot be asked to: " + state.requestErr.Error()
	case policy.SyncsOnce(spec):
		return "it syncs only once; delete its Secret to have it written anew"
	case !mayAsk(u.es, now):
		return "it has not read the key yet, and does so only at its own time or on syncd refresh"
	}
	return "it has not read the key yet"
}

func (r *reads) hasRead(es *api.ExternalSecret, state *reader) bool {
	synced := es.Status.SyncedResourceVersion
	if state.asked && state.requestErr == nil {
		return synced != state.versionBefore && synced == reconcile.SyncedVersion(es, synced)
	}
	// The caller's clock may be behind the daemon's, so a read that was already on record does not count.
	refreshed := es.Status.RefreshTime.Time
	return refreshed.After(r.since) && (!r.sinceIsStart || refreshed.After(state.firstRefreshTime))
}

// mayAsk reports whether asking for a read only brings a periodic refresh forward. An object with a
// generator would ignore the request.
func mayAsk(es *api.ExternalSecret, now time.Time) bool {
	schedule, _ := policy.ScheduleOf(&es.Spec)
	return schedule.Periodic() && schedule.Windows.Allow(now) && !es.Spec.Generates() && !es.Spec.Target.Immutable
}

// ask requests one read from each ExternalSecret that has not read the key yet and is not held back.
func (r *reads) ask(ctx context.Context, users []*user, now time.Time) {
	cli.Map(users, func(u *user) (asked bool) {
		if u.es == nil || u.held(now) != "" || !mayAsk(u.es, now) {
			return false
		}
		state := r.objects[u.es.UID]
		if state.asked || r.hasRead(u.es, state) {
			return false
		}
		stored, err := r.cluster.Annotate(ctx, u.object, map[string]string{api.AnnotationReadRequest: now.UTC().Format(time.RFC3339Nano)})
		state.asked = true
		state.requestErr = err
		state.versionBefore = stored.SyncStatus().SyncedResourceVersion
		return true
	})
}
