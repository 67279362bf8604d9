package policy

import (
	"syncd/internal/api"
)

// The checks in this file are about suspensions, rollbacks and stages. While one of those holds an object
// back, the reason of its Ready condition says so. That is how its end is noticed, also after a restart.

// IsSuspended reports whether nothing may be written, unless a person asks for a rollback.
func (o *Observed) IsSuspended() bool { return o.Rotation.Suspension.Holds(o.Now) }

// HistoryLimit is how many replaced contents may be kept. A rollback needs the one that it has restored.
func (o *Observed) HistoryLimit() int {
	if o.Rotation.RollbackTo != 0 {
		return max(o.Rotation.History, 1)
	}
	return o.Rotation.History
}

func (o *Observed) readyReason() string { return o.ES.Status.Conditions.Ready().Reason }

// rollbackDue holds until the target has the revision that is asked for, and whenever it drifts from that.
func rollbackDue(o *Observed) bool {
	if o.Rotation.RollbackTo == 0 {
		return false
	}
	restored := o.Revision != nil && o.Revision.Restores == o.Rotation.RollbackTo
	if o.IsSuspended() {
		// The request is an order to write once. What somebody does to the target afterwards stays.
		return !restored && o.Target != nil
	}
	statusBehind := o.readyReason() != api.ReasonRolledBack && (!o.Failing || pinned(o))
	return !restored || targetDrifted(o) || ownerChanged(o) || deployMarksCopied(o) || statusBehind
}

// pinned holds while generated or random values are rolled back. A refresh could not tell whether the
// rejected content is still the newest without replacing them, so only a person ends that rollback.
func pinned(o *Observed) bool {
	return o.Rotation.RollbackTo != 0 && (o.Unrepeatable() || o.generatedValues() != nil)
}

func rollbackEnded(o *Observed) bool {
	wasRolledBack := o.readyReason() == api.ReasonRolledBack || (o.Revision != nil && o.Revision.Restores != 0)
	return o.Rotation.RollbackTo == 0 && wasRolledBack
}

// wasSuspended is asked only once the suspension is over.
func wasSuspended(o *Observed) bool { return o.readyReason() == api.ReasonSuspended }

// resumed catches up with whatever has changed remotely. Under OnChange the resumption counts as the change.
func resumed(o *Observed) bool { return wasSuspended(o) && !o.Schedule.Once() && mayRefreshEarly(o) }

// stageOpened holds for an object that waits at its gate, once that may have opened. Others of its stage
// need not wait for their interval either.
func stageOpened(o *Observed) bool {
	if o.readyReason() == api.ReasonStageWaiting {
		inWindow := !o.Schedule.Periodic() || o.Schedule.Windows.Allow(o.Now)
		return inWindow && (o.has(TriggerStage) || !o.Last.AtGate)
	}
	return o.has(TriggerStage) && o.Schedule.Periodic() && o.repeatable() && mayRefreshEarly(o)
}

// historyShortened has old credentials deleted even if the object ignores edits.
func historyShortened(o *Observed) bool {
	return o.Revision != nil && o.Revision.History > o.HistoryLimit()
}
