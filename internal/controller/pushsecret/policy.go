package pushsecret

import (
	"time"

	"syncd/internal/generators"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
)

// action is what a reconcile does.
type action string

const (
	// actionWait calls no store.
	actionWait action = "Wait"
	// actionPush renders the source Secrets and writes them.
	actionPush action = "Push"
	// actionGenerate makes new values that cannot be made twice, and writes them.
	actionGenerate action = "Generate"
	// actionKeepValues writes the generated values that there are, to the destinations that the spec has now.
	actionKeepValues action = "KeepValues"
	// actionUpdateStatus leaves generated values as they are, and reports success.
	actionUpdateStatus action = "UpdateStatus"
	// actionCleanUp deletes what was pushed from a source that has gone.
	actionCleanUp action = "CleanUp"
	// actionReportMissing reports that the source does not exist, and deletes nothing.
	actionReportMissing action = "ReportMissing"
)

// reason says why an action was chosen.
type reason string

const (
	reasonNoStores        reason = "NoStores"
	reasonBackingOff      reason = "BackingOff"
	reasonSourceIgnored   reason = "SourceIgnored"
	reasonSourceMissing   reason = "SourceMissing"
	reasonSourceMayReturn reason = "SourceMayReturn"
	reasonFirstPush       reason = "FirstPush"
	reasonOtherGenerator  reason = "OtherGenerator"
	reasonEdited          reason = "Edited"
	reasonForced          reason = "Forced"
	reasonRetryDue        reason = "RetryDue"
	reasonIntervalElapsed reason = "IntervalElapsed"
	reasonValuesExpiring  reason = "ValuesExpiring"
	reasonInterrupted     reason = "Interrupted"
	reasonPruneDue        reason = "PruneDue"
	reasonStoreChanged    reason = "StoreChanged"
	reasonSourceChanged   reason = "SourceChanged"
	reasonUpToDate        reason = "UpToDate"
)

type decision struct {
	action action
	reason reason
}

type check struct {
	applies func(*observed) bool
	action  action
	reason  reason
}

// In each list the first check that applies decides.
var (
	checksForAll = []check{
		{noUsableStore, actionWait, reasonNoStores},
		{backingOff, actionWait, reasonBackingOff},
	}
	checksWithoutSource = []check{
		{ignoresSource, actionWait, reasonSourceIgnored},
		{cleanedUp, actionCleanUp, reasonSourceMissing},
		{nothingToDelete, actionReportMissing, reasonSourceMissing},
		{inSourceGrace, actionReportMissing, reasonSourceMayReturn},
		{always, actionCleanUp, reasonSourceMissing},
	}
	checksForGenerated = []check{
		{forced, actionGenerate, reasonForced},
		{hasNoValuesYet, actionGenerate, reasonFirstPush},
		{namesOtherGenerator, actionGenerate, reasonOtherGenerator},
		{generatedIntervalElapsed, actionGenerate, reasonIntervalElapsed},
		{valuesExpiring, actionGenerate, reasonValuesExpiring},
		{interrupted, actionKeepValues, reasonInterrupted},
		{hasNewSpec, actionKeepValues, reasonEdited},
		{retryDue, actionKeepValues, reasonRetryDue},
		{pruneDue, actionKeepValues, reasonPruneDue},
		{storesLackValues, actionKeepValues, reasonStoreChanged},
		{always, actionUpdateStatus, reasonUpToDate},
	}
	checksForSecrets = []check{
		{edited, actionPush, reasonEdited},
		{retryDue, actionPush, reasonRetryDue},
		{intervalElapsed, actionPush, reasonIntervalElapsed},
		{pruneDue, actionPush, reasonPruneDue},
		{storeChanged, actionPush, reasonStoreChanged},
		{sourceChanged, actionPush, reasonSourceChanged},
	}
)

// decide is the only place that says whether work is due. It does no I/O.
func decide(seen *observed) decision {
	specific := checksForSecrets
	if seen.sources.missing != nil {
		specific = checksWithoutSource
	} else if seen.unrepeatable() {
		specific = checksForGenerated
	}
	for _, checks := range [][]check{checksForAll, specific} {
		for _, c := range checks {
			if c.applies(seen) {
				return decision{action: c.action, reason: c.reason}
			}
		}
	}
	return decision{action: actionWait, reason: reasonUpToDate}
}

func always(*observed) bool { return true }

func noUsableStore(seen *observed) bool { return len(seen.stores.usable) == 0 }

// backingOff holds if the last attempt failed, and none of its inputs has changed since.
func backingOff(seen *observed) bool {
	return seen.retryLater && seen.memory.failedVersions == seen.versions() && !pruneDue(seen)
}

// ignoresSource holds for an object that pushes only when it is edited.
func ignoresSource(seen *observed) bool { return seen.interval == 0 && !edited(seen) && !seen.failing }

// cleanedUp keeps the status saying that the source's remote secrets have been deleted.
func cleanedUp(seen *observed) bool {
	return len(seen.unwanted(nil)) == 0 && seen.ps.Status.Conditions.Ready().Reason == conditionSourceDeleted
}

func nothingToDelete(seen *observed) bool { return !seen.deletes() || len(seen.unwanted(nil)) == 0 }

func inSourceGrace(seen *observed) bool {
	pushed := seen.unwanted(nil)
	return len(seen.deletable(pushed, seen.absencesOf(pushed))) == 0
}

func forced(seen *observed) bool {
	if interrupted(seen) {
		return seen.checkpoint.Forced(seen.ps.Annotations)
	}
	return seen.record.Forced(seen.ps.Annotations)
}

// hasNoValuesYet holds if nothing has been pushed, or only what came from a Secret.
func hasNoValuesYet(seen *observed) bool {
	if seen.checkpoint != nil || !hasNewSpec(seen) {
		return false
	}
	recordsSecrets := seen.record.Inputs != "" && seen.record.At.IsZero()
	pushedSecrets := recordsSecrets || seen.memory.pushedVersions != ""
	return seen.ps.Status.SyncedResourceVersion == "" || pushedSecrets
}

func namesOtherGenerator(seen *observed) bool {
	earlier := seen.pushedOrigin
	if seen.checkpoint != nil {
		earlier = seen.checkpoint.Origin
	}
	return hasNewSpec(seen) && earlier.Generator != seen.origin.Generator
}

// currentValues describes the newest generated values.
func (seen *observed) currentValues() generators.State {
	if seen.checkpoint != nil {
		return seen.checkpoint.State
	}
	return seen.pushedValues()
}

// pushedValues describes the last generated values that have reached every store.
func (seen *observed) pushedValues() generators.State {
	return seen.record.stateAfter(seen.lastSuccess)
}

// refreshedAt is when values were made or, if that is later, when a refresh last left them as they were.
func refreshedAt(values generators.State, lastSuccess, now time.Time) time.Time {
	if values.At.After(lastSuccess) && !reconcile.InFuture(values.At, now) {
		return values.At
	}
	return lastSuccess
}

func generatedIntervalElapsed(seen *observed) bool {
	return reconcile.Reached(seen.refreshAfter(refreshedAt(seen.currentValues(), seen.lastSuccess, seen.now)), seen.now)
}

func valuesExpiring(seen *observed) bool {
	return reconcile.Reached(seen.renewAt(seen.currentValues()), seen.now)
}

// interrupted holds if the status does not say that the values in the checkpoint have reached every store.
func interrupted(seen *observed) bool {
	return seen.keptValues() != nil && !seen.checkpoint.At.Equal(seen.record.At)
}

func hasNewSpec(seen *observed) bool { return specEdited(seen.ps) }

// storesLackValues holds if a store has been edited, or a label selector has begun to match one.
func storesLackValues(seen *observed) bool {
	return seen.interval > 0 && seen.keptValues() != nil && seen.record.Stores != seen.stores.hash()
}

// edited also holds before the first push, and after an edit of a label or an annotation.
func edited(seen *observed) bool { return seen.ps.Status.SyncedResourceVersion != seen.version }

func retryDue(seen *observed) bool { return seen.failing }

func intervalElapsed(seen *observed) bool {
	return reconcile.Reached(seen.refreshAfter(seen.lastSuccess), seen.now.Add(seen.tolerance()))
}

// tolerance is how much earlier than its interval a push from Secrets may come, so that the pushes to many
// stores can drift apart.
func (seen *observed) tolerance() time.Duration { return seen.interval / 10 }

// toleranceFor is zero unless the reconcile at next is such a push.
func (seen *observed) toleranceFor(next, lastSuccess time.Time) time.Duration {
	if seen.unrepeatable() || !next.Equal(seen.refreshAfter(lastSuccess)) {
		return 0
	}
	return seen.tolerance()
}

func pruneDue(seen *observed) bool {
	return reconcile.Reached(seen.pruneAt(seen.memory.absent), seen.now)
}

func storeChanged(seen *observed) bool { return seen.interval > 0 && seen.triggers&triggerStore != 0 }

// sourceChanged also holds after a restart. The push then calls no store unless the values have changed too.
func sourceChanged(seen *observed) bool {
	return seen.interval > 0 && seen.memory.pushedVersions != seen.versions()
}

// refreshAfter is when the interval after a push at last is up, or zero if there is no interval.
func (seen *observed) refreshAfter(last time.Time) time.Time {
	if seen.interval == 0 {
		return time.Time{}
	}
	return last.Add(seen.interval)
}

// renewAt is when values must be replaced because they expire, or zero. Under IfNotExists new ones
// would not be written.
func (seen *observed) renewAt(values generators.State) time.Time {
	if seen.interval == 0 || seen.onlyIfNotExists() {
		return time.Time{}
	}
	return values.RenewAt()
}

// retryBy is the latest time at which to retry a failure before the stores' values expire, or zero.
func (seen *observed) retryBy() time.Time {
	pushed := seen.pushedValues()
	if seen.renewAt(pushed).IsZero() {
		return time.Time{}
	}
	return pushed.RetryBy(seen.now)
}

// nextDue is when the clock alone may make a check apply to a healthy object, or zero.
func nextDue(seen *observed, done outcome, lastSuccess time.Time) time.Time {
	switch {
	case len(seen.stores.usable) == 0 || seen.ps.DeletionTimestamp != nil:
		return time.Time{}
	case seen.sources.missing != nil:
		return seen.pruneAt(done.absent)
	case seen.unrepeatable():
		values := done.record.stateAfter(lastSuccess)
		replaceAt := queue.Earliest(seen.refreshAfter(refreshedAt(values, lastSuccess, seen.now)), seen.renewAt(values))
		return queue.Earliest(replaceAt, seen.pruneAt(done.absent))
	}
	return queue.Earliest(seen.refreshAfter(lastSuccess), seen.pruneAt(done.absent))
}
