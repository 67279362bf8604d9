package pushsecret

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
	"syncd/internal/store"
)

// ESO's reasons for the Ready condition, and its phrases for the steps that can fail.
const (
	conditionSynced        = "Synced"
	conditionErrored       = "Errored"
	conditionSourceDeleted = "SourceDeleted"

	phraseSource   = "could not get source secret"
	phraseTemplate = "could not apply template"
	phrasePush     = "set secret failed"
	phraseDelete   = "Failed to Delete Secrets from Provider"
)

// stepFailed puts an error, if there is one, under the phrase for its step.
func stepFailed(phrase string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", phrase, err)
}

// waiting ends a reconcile that has no outcome of its own to report.
func (r *Reconciler) waiting(seen *observed, done outcome) reconcile.Result {
	remember(seen, done)
	result, status := newResult(seen, done)
	result.Skipped = true
	// The condition is repeated, so that a status that ESO wrote gets its observedGeneration.
	if ready := status.Conditions.Ready(); ready.IsTrue() && status.SyncedResourceVersion == seen.version {
		result.Ready = &reconcile.Ready{Status: true, Reason: ready.Reason, Message: ready.Message}
	}
	result.Notices = reconcile.NeedsAttention(done.warnings...)
	if !backingOff(seen) {
		result.RequeueAt = queue.Earliest(result.RequeueAt, nextDue(seen, done, seen.lastSuccess))
		result.Tolerance = seen.toleranceFor(result.RequeueAt, seen.lastSuccess)
	}
	return result
}

// succeeded ends a reconcile after which the stores hold what they should.
func (r *Reconciler) succeeded(seen *observed, done outcome) reconcile.Result {
	remember(seen, done)
	seen.memory.origin = new(seen.origin)
	seen.memory.succeededVersions = seen.versions()
	seen.memory.throttling = reconcile.ThrottleGrace{}
	result, status := newResult(seen, done)

	message := "PushSecret synced successfully"
	if seen.onlyIfNotExists() {
		message += ". Existing secrets in providers unchanged."
	}
	result.Ready = &reconcile.Ready{Status: true, Reason: conditionSynced, Message: message}
	// New values are worth an event even if the condition stays the same.
	event := reconcile.Normal(conditionSynced, message)
	if done.changed {
		result.Events = []reconcile.Event{event}
	} else {
		result.Ready.Event = &event
	}

	result.StatusChanged = result.StatusChanged || done.changed || status.SyncedResourceVersion != seen.version
	status.SyncedResourceVersion = seen.version
	if !done.pushedAt.IsZero() {
		result.StatusChanged = result.StatusChanged || reconcile.RefreshTimeDue(status.RefreshTime.Time, done.pushedAt)
		status.RefreshTime = metav1.NewTime(done.pushedAt)
		result.LastSuccess = done.pushedAt
		result.Notices = reconcile.NeedsAttention(slices.Concat(seen.warnings, done.warnings)...)
	}
	result.RequeueAt = queue.Earliest(result.RequeueAt, nextDue(seen, done, result.LastSuccess))
	result.Tolerance = seen.toleranceFor(result.RequeueAt, result.LastSuccess)
	result.AfterStatus = func(ctx context.Context) error { return r.deleteUnusedCheckpoint(ctx, seen) }
	return result
}

// failed ends a reconcile with Ready=False.
func (r *Reconciler) failed(seen *observed, done outcome, err error) (reconcile.Result, error) {
	if errors.Is(err, store.ErrOtherClass) {
		return reconcile.Result{}, reconcile.ErrNotServed
	}
	remember(seen, done)
	seen.memory.failedVersions = seen.versions()
	result, status := newResult(seen, done)
	result.Ready = reconcile.NotReady(conditionErrored, conditionErrored, err)
	if slices.ContainsFunc(seen.stores.usable, r.options.Stores.HasDailyQuota) {
		result.MaxBackoff = reconcile.SparingBackoffFor(seen.interval)
	}
	result.MaxBackoff = reconcile.BackoffUntil(seen.retryBy(), r.manager.Clock.Now(), result.MaxBackoff)

	switch {
	case errors.Is(err, errSourceDeleted):
		result.Ready = reconcile.NotReady(conditionSourceDeleted, conditionSourceDeleted, err)
		// Nothing is pushed any more, so whatever comes back is new.
		status.SyncedResourceVersion = ""
		seen.memory.pushedContent = secret.Digest{}
		return result, reconcile.Terminal(err)
	case errors.Is(err, errNoSource):
		// The watch on Secrets tells when the source arrives.
		return result, reconcile.MissingDependency(reconcile.Terminal(err))
	case errors.Is(err, store.ErrMissing):
		return result, reconcile.MissingDependency(err)
	case providers.Is(err, providers.InvalidSpec):
		return result, reconcile.Terminal(err)
	}
	return result, err
}

// waitsOutThrottling reports whether a failure is to be retried without a report. The first one starts the wait.
func waitsOutThrottling(seen *observed, d decision, err error) bool {
	unchanged := seen.triggers == 0 && cmp.Or(seen.memory.succeededVersions, seen.record.Inputs) == seen.versions()
	isRoutine := unchanged && (d.reason == reasonIntervalElapsed || d.reason == reasonRetryDue)
	wasReady := seen.ps.Status.Conditions.Ready().IsTrue()
	return isRoutine && wasReady && seen.memory.throttling.Covers(err, seen.interval, seen.now)
}

// newResult holds what every ending has in common, above all the inventory and the record.
func newResult(seen *observed, done outcome) (reconcile.Result, *api.PushSecretStatus) {
	status := seen.ps.Status
	status.SyncedPushSecrets = done.pushed.status()
	status.Conditions = slices.DeleteFunc(slices.Clone(status.Conditions), func(c api.Condition) bool { return c.Type != api.ConditionReady })
	recorded := done.record
	recorded.Own = new(done.pushed.hashes())
	recorded.Origin = cmp.Or(seen.memory.origin, recorded.Origin)
	status.Conditions = append(status.Conditions, recorded.condition(seen.ps.CreationTimestamp))
	revokeAt := futureOnly(done.record.RevokeAt(), seen.now)
	pruneAt := futureOnly(seen.pruneAt(done.absent), seen.now)
	return reconcile.Result{
		Status:        &status,
		StatusChanged: mustStore(seen, done),
		RequeueAt:     queue.Earliest(revokeAt, pruneAt),
		MaxBackoff:    reconcile.MaxBackoffFor(seen.interval),
		LastSuccess:   seen.lastSuccess,
		Interval:      seen.interval,
	}, &status
}

// futureOnly keeps a revocation or deletion that a failed reconcile did not get to from overriding its back-off.
func futureOnly(at, now time.Time) time.Time {
	if at.After(now) {
		return at
	}
	return time.Time{}
}

// mustStore reports whether the outcome holds something that a restart must not lose.
func mustStore(seen *observed, done outcome) bool {
	// Entries that ESO has added must be vouched for or dropped before an edit hides the policy that they were listed under.
	if own := seen.record.Own; own != nil && *own != done.pushed.hashes() {
		return true
	}
	stored := seen.record
	// Checked goes with refreshTime.
	stored.Checked = done.record.Checked
	// A new Force comes with a new syncedResourceVersion, which is written anyway.
	stored.Force = done.record.Force
	stored.Forces = done.record.Forces
	// A record without a stamp gets one with the next write.
	if stored.Dependencies == "" {
		stored.Dependencies = done.record.Dependencies
	}
	// Old Inputs cost only a push that changes nothing, unless the output is salted.
	if !seen.template.Traits.Salted {
		stored.Inputs = done.record.Inputs
	}
	return !sameJSON(stored, done.record) || !sameJSON(listedIn(seen.ps).status(), done.pushed.status())
}

func sameJSON[T any](a, b T) bool {
	first, _ := json.Marshal(a) // Plain data always encodes.
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}
