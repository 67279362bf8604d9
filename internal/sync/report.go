package sync

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
	"syncd/internal/store"
	"syncd/internal/sync/check"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/target"
)

// ESO's messages.
const (
	messageSynced   = "secret synced"
	messageRetained = "secret retained due to DeletionPolicy=Retain"
	messageDeleted  = "secret deleted due to DeletionPolicy=Delete"
)

// waiting ends a reconcile that has found nothing due.
func (r *Reconciler) waiting(seen *observed) reconcile.Result {
	result := newResult(seen)
	result.Skipped = true
	result.RequeueAt, result.Tolerance = policy.Next(&seen.Observed)
	// The condition is repeated, so that it comes to describe a generation that needed no work.
	if ready := seen.ES.Status.Conditions.Ready(); ready.IsTrue() && !seen.Failing {
		result.Status = statusOf(seen.ES)
		result.Ready = &reconcile.Ready{Status: true, Reason: ready.Reason, Message: ready.Message}
	}
	if ignoresEditByAccident(seen) {
		const warning = "this edit is ignored, because spec.refreshInterval is 0; use refreshPolicy OnChange to apply edits without polling"
		result.Notices = reconcile.NeedsAttention(append(slices.Clip(seen.warnings), warning)...)
	}
	return followUp(seen, nil, result)
}

// ignoresEditByAccident reports a new edit of an object that syncs once without saying CreatedOnce.
func ignoresEditByAccident(seen *observed) bool {
	es := seen.ES
	if seen.Failing || !seen.Schedule.Once() || es.Spec.RefreshPolicy == api.RefreshCreatedOnce {
		return false
	}
	isNew := seen.Triggers&policy.TriggerEdit != 0 || reconcile.IsStale(es.Status.ObservedGeneration, es.Generation)
	return isNew && es.Status.SyncedResourceVersion != seen.Version
}

// failed ends a reconcile with Ready=False. The target is as it was, unless done says otherwise.
func (r *Reconciler) failed(ctx context.Context, seen *observed, wanted content, done outcome, err error) (reconcile.Result, error) {
	if errors.Is(err, store.ErrOtherClass) {
		return reconcile.Result{}, reconcile.ErrNotServed
	}
	if releaseErr := r.release(ctx, seen); releaseErr != nil {
		err = releaseErr
	}
	if done.attempted || seen.liveRead {
		r.byAwaitedTarget.Set(kube.KeyOf(seen.ES), targetRef(seen.ES))
	}
	rememberTarget(seen.memory, done)

	result := r.retrying(seen)
	result.Status = statusOf(seen.ES)
	result.Ready = reconcile.NotReady(r.reason(seen.ES, api.ReasonSecretSyncedError, api.ReasonResourceSyncedError), "UpdateFailed", err)
	if _, failsCheck := errors.AsType[*check.Failure](err); failsCheck {
		result.Ready.Reason = api.ReasonCheckFailed
	}
	result.Events = eventsFor(seen.ES, done)
	// The reconcile starts again, and its change events must still be there to ask for the read.
	if errors.Is(err, reconcile.ErrConflict) {
		return result, err
	}
	var read *readResult
	if wanted.fetched != nil {
		read = &readResult{versions: wanted.fetched.Versions}
	}
	return followUp(seen, read, result), err
}

// retrying returns a Result with the back-off limit for a failure, and no status or events.
func (r *Reconciler) retrying(seen *observed) reconcile.Result {
	result := newResult(seen)
	if slices.ContainsFunc(storesOf(seen.ES), r.options.Stores.HasDailyQuota) {
		result.MaxBackoff = seen.Schedule.SparingBackoff()
	}
	// A key that cannot be read now must not keep a token from being renewed once it can.
	result.MaxBackoff = reconcile.BackoffUntil(policy.RetryBy(&seen.Observed), r.now(), result.MaxBackoff)
	return result
}

// waitsOutThrottling reports whether a failure is to be retried without a report. The first one starts the wait.
func waitsOutThrottling(seen *observed, decision policy.Decision, err error) bool {
	unchanged := seen.Triggers == 0 && !seen.DependencyChanged && !seen.Notified
	isRoutine := unchanged && decision.Reason == policy.IntervalElapsed && !seen.ValuesExpiring()
	wasReady := seen.ES.Status.Conditions.Ready().IsTrue()
	return isRoutine && wasReady && seen.memory.throttling.Covers(err, seen.Schedule.Interval, seen.Now)
}

// succeeded ends a reconcile that has done its work.
func (r *Reconciler) succeeded(seen *observed, decision policy.Decision, wanted content, done outcome) reconcile.Result {
	es := seen.ES
	if es.Spec.Target.Creation() != api.CreateMerge {
		r.byAwaitedTarget.Set(kube.KeyOf(es))
	}
	var read *readResult
	if wanted.fetched != nil {
		read = &readResult{versions: wanted.fetched.Versions, changed: valuesChanged(seen.memory, wanted, done)}
	}
	remember(seen, wanted, done)

	ready := r.readyFor(es, done.Outcome)
	if seen.Rotation.RollbackTo != 0 {
		ready = rolledBack(seen)
	} else if wanted.fetched == nil && es.Status.Conditions.Ready().Reason == api.ReasonStageWaiting {
		ready = reconcile.Ready{Status: true, Reason: api.ReasonStageWaiting, Message: es.Status.Conditions.Ready().Message}
	}
	status, changed := newStatus(seen, wanted, done)
	after := observeAfter(seen, status, ready, r.now())

	result := newResult(after)
	result.Status = status
	result.StatusChanged = changed
	result.Ready = &ready
	result.RequeueAt, result.Tolerance = policy.Next(&after.Observed)
	result.Events = eventsFor(es, done)
	if wanted.replacedLost && done.HasOutput {
		result.Events = append(result.Events, reconcile.NeedsAttention("the target's generated values were edited or deleted, so new ones have been generated")...)
	}
	if wanted.fetched == nil {
		result.Events = append(result.Events, reconcile.NeedsAttention(done.Warnings...)...)
	}
	if isFight := seen.memory.repairs.count(decision, done, seen.Now); isFight {
		result.Events = append(result.Events, reconcile.NeedsAttention(fightWarning(es))...)
	}
	result.Events = append(result.Events, acceptAltered(seen, done)...)
	result.Notices = seen.memory.notices()
	if r.repeatForInputs(seen, decision, done) {
		return result
	}
	return followUp(seen, read, result)
}

// repeatForInputs asks for another reconcile if an edit that needed no read has come together with a
// change that does. The target records that edit now, so the next decision is about the change.
func (r *Reconciler) repeatForInputs(seen *observed, decision policy.Decision, done outcome) bool {
	triggers := seen.Triggers & (policy.TriggerStore | policy.TriggerReference)
	recordedAnEdit := decision.Reason == policy.ContentUnchanged && done.Action == target.Update && seen.Triggers&policy.TriggerEdit != 0
	if !recordedAnEdit || (triggers == 0 && !seen.Notified) {
		return false
	}
	r.controller.Enqueue(queue.Normal, triggers, kube.KeyOf(seen.ES))
	return true
}

// newResult holds what every ending has in common.
func newResult(seen *observed) reconcile.Result {
	result := reconcile.Result{MaxBackoff: seen.Schedule.MaxBackoff(), LastSuccess: seen.Last.At}
	if !seen.Last.At.IsZero() && seen.Schedule.Periodic() && !seen.Schedule.Windows.Restricted() {
		result.Interval = seen.Schedule.Interval
	}
	return result
}

// statusOf returns a copy of the status. It drops any condition but Ready, which would never be updated.
func statusOf(es *api.ExternalSecret) *api.ExternalSecretStatus {
	status := es.Status
	status.Conditions = slices.DeleteFunc(slices.Clone(status.Conditions), func(c api.Condition) bool { return c.Type != api.ConditionReady })
	return &status
}

// newStatus gives the status after a success, and whether that is worth a write.
func newStatus(seen *observed, wanted content, done outcome) (status *api.ExternalSecretStatus, changed bool) {
	old, spec := &seen.ES.Status, &seen.ES.Spec.Target
	status = statusOf(seen.ES)
	if wanted.restores == 0 {
		status.SyncedResourceVersion = seen.Version
	}
	writesSecret := spec.Manifest == nil && spec.Creation() != api.CreateNone
	if writesSecret && done.Object != nil && done.Action != target.Delete {
		status.Binding.Name = done.Object.Name
	}
	changed = status.SyncedResourceVersion != old.SyncedResourceVersion || status.Binding != old.Binding
	if wanted.fetched != nil {
		status.SyncedDependencies = stampOf(seen, wanted)
		// A missing stamp is not worth a write: ESO's CRDs drop the field, so it would be written for ever.
		changed = changed || (old.SyncedDependencies != "" && status.SyncedDependencies != old.SyncedDependencies)
	}
	if !wanted.syncedAt.IsZero() {
		status.RefreshTime = metav1.NewTime(wanted.syncedAt)
		changed = changed || done.Action != target.Nothing || reconcile.RefreshTimeDue(old.RefreshTime.Time, wanted.syncedAt)
	}
	return status, changed
}

// observeAfter gives what the next reconcile will see if nothing else happens, to tell when that is due.
func observeAfter(seen *observed, status *api.ExternalSecretStatus, ready reconcile.Ready, now time.Time) *observed {
	es := *seen.ES
	es.Status = *status
	es.Status.Conditions = api.Conditions{{Type: api.ConditionReady, Reason: ready.Reason}}
	after := &observed{Observed: policy.Observed{Now: now, ES: &es, Version: seen.Version, Schedule: seen.Schedule, Rotation: seen.Rotation, Last: seen.memory.last}}
	after.setTarget(seen.targets.cache.Get(targetRef(&es).Key()))
	return after
}

// remember notes a success, so that the next reconcile can tell what has changed since.
func remember(seen *observed, wanted content, done outcome) {
	remembered := seen.memory
	rememberTarget(remembered, done)
	remembered.throttling = reconcile.ThrottleGrace{}
	remembered.last.Forces = forcesOf(seen.ES)
	remembered.last.AtGate = remembered.last.AtGate && wanted.fetched == nil
	remembered.last.Retained = done.Outcome == target.Retained
	if !wanted.syncedAt.IsZero() {
		remembered.last.At = wanted.syncedAt
	}
	if wanted.restores != 0 {
		// The target no longer holds what those inputs gave.
		remembered.inputs = secret.Digest{}
	}
	if wanted.fetched == nil || wanted.unchanged {
		return
	}
	remembered.inputs = wanted.inputs
	remembered.rendered = newRendering(seen.template, noticesFor(seen, wanted, done))
}

func rememberTarget(remembered *memory, done outcome) {
	if !done.attempted {
		return
	}
	remembered.targetVersion = ""
	if done.Object == nil {
		return
	}
	remembered.targetVersion = done.Object.ResourceVersion
	remembered.last.Hash = done.Object.Annotations[target.AnnotationDataHash]
	if remembered.last.Hash != "" {
		remembered.seenHash = remembered.last.Hash
	}
}

// valuesChanged reports whether a refresh has seen other values than the one before it.
func valuesChanged(remembered *memory, wanted content, done outcome) bool {
	// After a restart only the write can tell.
	if remembered.inputs == (secret.Digest{}) {
		return done.Action != target.Nothing
	}
	return wanted.inputs != remembered.inputs
}

func noticesFor(seen *observed, wanted content, done outcome) []reconcile.Event {
	warnings := slices.Concat(seen.warnings, wanted.warnings)
	if wanted.output != nil {
		warnings = append(warnings, wanted.output.Warnings...)
	}
	notices := reconcile.NeedsAttention(append(warnings, done.Warnings...)...)
	for _, entry := range wanted.fetched.Missing {
		notices = append(notices, reconcile.Normal("MissingProviderSecret", entry))
	}
	return notices
}

// reason picks the condition reason for the kind of target.
func (r *Reconciler) reason(es *api.ExternalSecret, forSecret, forResource string) string {
	if es.Spec.Target.Manifest != nil && r.options.AllowGenericTargets {
		return forResource
	}
	return forSecret
}

func (r *Reconciler) readyFor(es *api.ExternalSecret, ending target.Outcome) reconcile.Ready {
	ready := reconcile.Ready{Status: true, Reason: r.reason(es, api.ReasonSecretSynced, api.ReasonResourceSynced), Message: messageSynced}
	switch ending {
	case target.Retained:
		ready.Message = messageRetained
	case target.Deleted:
		ready.Reason = r.reason(es, api.ReasonSecretDeleted, api.ReasonResourceDeleted)
		ready.Message = messageDeleted
	case target.Missing:
		ready.Reason = r.reason(es, api.ReasonSecretMissing, api.ReasonResourceMissing)
		ready.Message = target.Noun(es) + " will not be created due to CreationPolicy=Merge"
	}
	return ready
}
