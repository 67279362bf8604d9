// Package policy decides, without any I/O, whether an ExternalSecret needs work and why.
package policy

import (
	"time"

	"syncd/internal/queue"
)

// Action is what a reconcile does.
type Action string

// The actions.
const (
	// Wait reads no store and writes no target.
	Wait Action = "Wait"
	// Refresh fetches values, renders them and writes the target. It keeps generated and random values,
	// and makes only those that are missing or about to expire.
	Refresh Action = "Refresh"
	// Regenerate is a Refresh that replaces all generated and random values.
	Regenerate Action = "Regenerate"
	// Keep calls no store. It writes the values that the last sync left, with whatever else is out of date.
	Keep Action = "Keep"
	// Rollback calls no store. It writes a content from the history.
	Rollback Action = "Rollback"
)

// Reason says why an action was chosen.
type Reason string

// The reasons. Each is named after the check that gives it.
const (
	BackingOff            Reason = "BackingOff"
	RollbackDue           Reason = "RollbackDue"
	Suspended             Reason = "Suspended"
	Pinned                Reason = "Pinned"
	FirstSync             Reason = "FirstSync"
	RollbackEnded         Reason = "RollbackEnded"
	Resumed               Reason = "Resumed"
	StageOpened           Reason = "StageOpened"
	HistoryShortened      Reason = "HistoryShortened"
	TargetAppeared        Reason = "TargetAppeared"
	ValuesLost            Reason = "ValuesLost"
	Edited                Reason = "Edited"
	Forced                Reason = "Forced"
	IntervalElapsed       Reason = "IntervalElapsed"
	ValuesExpiring        Reason = "ValuesExpiring"
	RetryDue              Reason = "RetryDue"
	Notified              Reason = "Notified"
	StoreChanged          Reason = "StoreChanged"
	TemplateSourceChanged Reason = "TemplateSourceChanged"
	DependencyChanged     Reason = "DependencyChanged"
	Recovered             Reason = "Recovered"
	TargetDrifted         Reason = "TargetDrifted"
	OwnerChanged          Reason = "OwnerChanged"
	DeployMarksCopied     Reason = "DeployMarksCopied"
	StatusBehind          Reason = "StatusBehind"
	RenameUnfinished      Reason = "RenameUnfinished"
	LeaseDue              Reason = "LeaseDue"
	UpToDate              Reason = "UpToDate"

	TargetImmutable  Reason = "TargetImmutable"
	ContentUnchanged Reason = "ContentUnchanged"
)

// Decision is the answer to "is work due?".
type Decision struct {
	Action Action
	Reason Reason
}

// Unasked reports whether the decision is to catch up with a store or a template source, which neither
// an edit nor the interval has asked for. That must leave every generated and random value as it is.
func (d Decision) Unasked() bool {
	switch d.Reason {
	case Resumed, RetryDue, Notified, StoreChanged, TemplateSourceChanged, DependencyChanged:
		return d.Action == Refresh
	}
	return false
}

type check struct {
	applies func(*Observed) bool
	action  Action
	reason  Reason
}

// checks are tried in order, and the first that applies decides.
var checks = []check{
	{backingOff, Wait, BackingOff},
	{rollbackDue, Rollback, RollbackDue},
	{(*Observed).IsSuspended, Wait, Suspended},
	{pinned, Wait, Pinned},

	{forced, Regenerate, Forced},
	{valuesDue, Regenerate, IntervalElapsed},

	{(*Observed).ValuesExpiring, Refresh, ValuesExpiring},
	{firstSync, Refresh, FirstSync},
	{rollbackEnded, Refresh, RollbackEnded},
	{targetAppeared, Refresh, TargetAppeared},
	{valuesLost, Refresh, ValuesLost},
	{stageOpened, Refresh, StageOpened},
	{resumed, Refresh, Resumed},
	{edited, Refresh, Edited},
	{intervalElapsed, Refresh, IntervalElapsed},
	{retryDue, Refresh, RetryDue},
	{notified, Refresh, Notified},
	{storeChanged, Refresh, StoreChanged},
	{templateSourceChanged, Refresh, TemplateSourceChanged},
	{dependencyChanged, Refresh, DependencyChanged},

	{recovered, Keep, Recovered},
	{targetDrifted, Keep, TargetDrifted},
	{ownerChanged, Keep, OwnerChanged},
	{deployMarksCopied, Keep, DeployMarksCopied},
	{statusBehind, Keep, StatusBehind},
	{renameUnfinished, Keep, RenameUnfinished},
	{leaseDue, Keep, LeaseDue},
	{wasSuspended, Keep, Resumed},
	{historyShortened, Keep, HistoryShortened},
}

// Decide is the only place that says whether work is due.
//
// It may be asked before Live, Previous and Template have been read. It then errs towards work, so a Wait
// from the caches alone is final, and an object that is up to date costs no request.
func Decide(o *Observed) Decision {
	for _, c := range checks {
		if c.applies(o) {
			return overruled(o, Decision{Action: c.action, Reason: c.reason})
		}
	}
	return Decision{Action: Wait, Reason: UpToDate}
}

// overruled keeps values that cannot be made again where fetching them anew would be of no use.
func overruled(o *Observed, decision Decision) Decision {
	fetches := decision.Action == Refresh || decision.Action == Regenerate
	if fetches && targetImmutable(o) {
		return Decision{Action: Keep, Reason: TargetImmutable}
	}
	needsNewValues := decision.Reason == ValuesExpiring || decision.Reason == RollbackEnded || decision.Reason == StageOpened
	catchesUp := decision.Unasked() && o.ValuesOnRecord()
	if decision.Action == Refresh && !needsNewValues && !catchesUp && contentUnchanged(o) {
		return Decision{Action: Keep, Reason: ContentUnchanged}
	}
	return decision
}

// Next is when the clock alone may make a check apply, or zero, and how much earlier will do.
// The retry of a failure is not its business, unless a sync window has held that back.
func Next(o *Observed) (at time.Time, tolerance time.Duration) {
	if o.IsSuspended() {
		return o.Rotation.Suspension.Until, 0
	}
	if o.BackingOff || pinned(o) {
		return time.Time{}, 0
	}
	at = queue.Earliest(o.revokeAt(), o.renewAt())
	if o.Failing {
		return queue.Earliest(at, o.Schedule.Windows.From(o.Now.Add(time.Second))), 0
	}
	if !o.followsClock() {
		return at, 0
	}
	at = queue.Earliest(at, o.Schedule.next(o.intervalStart(), o.Now))
	// Random values get their whole life, as generated ones do.
	if o.generatedValues() != nil {
		return at, 0
	}
	return at, o.Schedule.Tolerance
}

// RetryBy is the latest time at which to retry a failure: when generated or random values come due or must
// be renewed, and after that in good time before their end. Without such a time it is zero.
func RetryBy(o *Observed) time.Time {
	state := o.generatedValues()
	if state == nil || !o.Schedule.Periodic() {
		return time.Time{}
	}
	if due := queue.Earliest(o.renewAt(), o.Schedule.next(o.intervalStart(), o.Now)); due.After(o.Now) {
		return due
	}
	return state.RetryBy(o.Now)
}
