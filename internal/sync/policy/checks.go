package policy

import (
	"slices"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/reconcile"
	"syncd/internal/render"
	"syncd/internal/sync/target"
)

// backingOff lets a change event through, since the change may be what mends the failure.
func backingOff(o *Observed) bool { return o.BackingOff && !notified(o) }

func firstSync(o *Observed) bool { return o.statusNeverSynced() && !o.generatedForThisSpec() }

// targetAppeared holds once somebody has made the target that creationPolicy Merge was waiting for.
func targetAppeared(o *Observed) bool {
	return o.LastOutcome() == target.Missing && targetDrifted(o) && !o.valuesInPlace()
}

// targetDrifted holds if the target is not as the last sync left it. Orphan and None repair nothing.
func targetDrifted(o *Observed) bool {
	creation := o.ES.Spec.Target.Creation()
	if creation == api.CreateOrphan || creation == api.CreateNone {
		return false
	}
	switch o.LastOutcome() {
	case target.Missing:
		return creation == api.CreateMerge && o.Live != nil
	case target.Synced:
		if o.Target == nil || (!o.Target.Intact && !o.leftAltered()) {
			return true
		}
	}
	return o.mergedKeysInDoubt()
}

// valuesLost holds if the target has drifted, unless it shows that the ExternalSecret's own keys are intact.
func valuesLost(o *Observed) bool { return targetDrifted(o) && !o.valuesInPlace() }

// edited holds after any edit. Beside a generator, only an edit of the spec counts.
func edited(o *Observed) bool {
	if !o.followsEdits() || o.generatedForThisSpec() {
		return false
	}
	if o.generates() {
		return o.specEditedSinceStatus()
	}
	return o.editedSinceStatus()
}

// forced holds if a force-sync annotation has a value for which nothing has been generated yet.
func forced(o *Observed) bool {
	if !o.Unrepeatable() || !o.followsEdits() {
		return false
	}
	if state := o.ownValues(); state != nil {
		return state.Forced(o.ES.Annotations)
	}
	// ESO or a predecessor made these values. What the annotation said then is not known, so only a
	// change that the daemon has seen counts.
	if o.Last.Forces != nil && o.Last.Forces.Forced(o.ES.Annotations) {
		return true
	}
	// Without a template, the target has a copy of the annotations that were last synced.
	hasCopy := o.Live != nil && o.Generated == nil && o.ES.Spec.Target.Template == nil && !o.statusNeverSynced()
	return hasCopy && !o.ScheduleEdited && o.editedSinceStatus() && generators.State{}.WithForces(o.Live.Annotations).Forced(o.ES.Annotations)
}

// valuesDue holds if the interval of generated or random values is up.
func valuesDue(o *Observed) bool {
	if !o.Unrepeatable() || o.RestartsInterval() {
		return false
	}
	// Values of unknown age, as after a restore of what ESO wrote, count as new unless they may have expired.
	if o.intervalStart().IsZero() {
		return o.Previous != nil && o.Schedule.Periodic() && o.IssuesCredentials
	}
	return intervalElapsed(o)
}

func intervalElapsed(o *Observed) bool {
	return o.followsClock() && o.Schedule.elapsed(o.intervalStart(), o.Now)
}

// ValuesExpiring reports whether a generated value is near its end, or past it.
func (o *Observed) ValuesExpiring() bool { return reconcile.Reached(o.renewAt(), o.Now) }

// retryDue repeats a failed refresh. A sync window holds it back unless something has changed.
func retryDue(o *Observed) bool {
	if !o.Failing || o.BackingOff || onlyRefreshesForCause(o) {
		return false
	}
	return o.Triggers != 0 || !o.Schedule.Periodic() || o.Schedule.Windows.Allow(o.Now)
}

// onlyRefreshesForCause holds for objects that a mere retry could cost their values, or has nothing to
// read for. If the cause of their failed refresh is still there, its own check applies again.
func onlyRefreshesForCause(o *Observed) bool {
	if !o.generates() {
		hasRandomValues := o.generatedValues() != nil
		return o.Schedule.Once() || (hasRandomValues && !o.ValuesOnRecord())
	}
	hasInputs := len(o.ES.Spec.Stores()) > 0 || len(render.SourcesOf(o.ES.Spec.Target.Template)) > 0
	return !hasInputs || !o.Schedule.Periodic() || !o.ValuesOnRecord()
}

// notified lets a change event bring forward a read that the clock would cause later, and no other.
func notified(o *Observed) bool {
	if !o.Notified {
		return false
	}
	if o.statusNeverSynced() {
		return !o.generates()
	}
	return o.followsClock() && o.Schedule.Interval > 0 && mayRefreshEarly(o)
}

func storeChanged(o *Observed) bool {
	return o.has(TriggerStore) && o.Schedule.Periodic() && mayRefreshEarly(o)
}

func dependencyChanged(o *Observed) bool {
	return o.DependencyChanged && o.Schedule.Periodic() && mayRefreshEarly(o)
}

func templateSourceChanged(o *Observed) bool {
	if !o.has(TriggerReference) || !o.Schedule.Periodic() || !mayRefreshEarly(o) {
		return false
	}
	if len(render.SourcesOf(o.ES.Spec.Target.Template)) == 0 {
		return false
	}
	return o.Template == nil || o.Template.SourcesChanged
}

// mayRefreshEarly holds if a refresh that nobody asked of this object can do no harm.
func mayRefreshEarly(o *Observed) bool {
	return (o.repeatable() || o.ValuesOnRecord()) && o.Schedule.Windows.Allow(o.Now)
}

// recovered holds if the cause of a failed refresh has gone, so that only the status is wrong.
func recovered(o *Observed) bool { return o.Failing && !o.BackingOff && onlyRefreshesForCause(o) }

// ownerChanged makes the owner reference follow the creation policy, even if the object ignores edits.
func ownerChanged(o *Observed) bool {
	if o.Target == nil {
		return false
	}
	owns := o.Target.Controller == o.ES.UID
	if o.ES.Spec.Target.Creation() == api.CreateOwner {
		return !owns && o.specEditedSinceStatus()
	}
	return owns
}

// MustRelease holds if the target would be deleted with the object, although the policy is not Owner.
func MustRelease(o *Observed) bool {
	return o.ES.Spec.Target.Creation() != api.CreateOwner && (ownerChanged(o) || deployMarksCopied(o))
}

// deployMarksCopied holds if an earlier sync has put a deploy tool's mark on a target that must outlive the object.
func deployMarksCopied(o *Observed) bool {
	if o.Target == nil || !target.WithholdsDeployMarks(o.ES) {
		return false
	}
	return slices.ContainsFunc(o.Target.DeployMarksBy, func(manager string) bool { return target.IsManagerOf(manager, o.ES.Name) })
}

// statusBehind holds if generated or random values are right, but what is stored about them is not.
func statusBehind(o *Observed) bool {
	if !o.generates() && o.generatedValues() == nil {
		return false
	}
	if o.statusNeverSynced() {
		return true
	}
	if !o.Schedule.Once() {
		return o.editedSinceStatus()
	}
	// A force-sync that is ignored must be noted, or it would take effect at a later change of policy.
	state := o.ownValues()
	return state != nil && state.Forced(o.ES.Annotations)
}

// renameUnfinished holds if the target has its new name, but a crash kept the status from saying so. An
// owned Secret of the old name is then still to be deleted, and the next rename would look for generated
// values under that name.
func renameUnfinished(o *Observed) bool {
	if !o.ES.TargetRenamed() || o.Target == nil || o.ES.Spec.Target.Manifest != nil {
		return false
	}
	return o.Target.Controller == o.ES.UID || o.ownValues() != nil
}

func leaseDue(o *Observed) bool { return reconcile.Reached(o.revokeAt(), o.Now) }

// targetImmutable keeps a generator from making values that could not be written.
func targetImmutable(o *Observed) bool {
	return o.generates() && o.ES.Spec.Target.Immutable && o.Live != nil && !o.Live.IsGeneric()
}

// contentUnchanged holds if generated or random values are intact, and no edit has touched what the
// content is made from. That is so after a restore, a rename, or a change of policy or interval.
func contentUnchanged(o *Observed) bool {
	previous := o.Previous
	if !o.Unrepeatable() || previous == nil || !previous.Intact {
		return false
	}
	// Output at other paths of a generic target cannot be moved to another one.
	if previous.Object != o.Live && len(previous.Data) == 0 {
		return false
	}
	if o.Schedule.Once() || o.generatedForThisSpec() {
		return true
	}
	// A Refresh keeps each random key by itself, and so can bring the fetched keys up to date.
	if !o.generates() && len(previous.Data) > 0 {
		return false
	}
	switch {
	case previous.State != nil && previous.State.Spec != "":
		return previous.State.Spec == o.Spec
	case o.FormerSpec != "":
		return o.FormerSpec == o.Spec
	}
	return !o.statusNeverSynced() && !o.specEditedSinceStatus()
}
