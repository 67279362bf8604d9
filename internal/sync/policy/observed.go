package policy

import (
	"time"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
	"syncd/internal/sync/target"
	"syncd/internal/validation"
)

// The triggers say why a reconcile was asked for, where the objects themselves cannot show that.
// Any of them ends a back-off.
const (
	// TriggerEdit says that the ExternalSecret was edited while the daemon was running.
	TriggerEdit queue.Triggers = 1 << iota
	// TriggerStore says that a store or its credentials have changed.
	TriggerStore
	// TriggerStoreRecovered says that a store which failed may work now.
	TriggerStoreRecovered
	// TriggerReference says that a template source, or a target that is waited for, may have changed.
	TriggerReference
	// TriggerDrift says that the target was edited or deleted, though it may look intact again by now.
	TriggerDrift
	// TriggerStage says that the object's stage may now get values which it could not before.
	TriggerStage
)

// Observed is all that a decision depends on.
type Observed struct {
	Now time.Time
	ES  *api.ExternalSecret
	// Version is the status.syncedResourceVersion that a success would record.
	Version  string
	Schedule Schedule
	Rotation validation.Rotation

	Triggers queue.Triggers
	// Notified says that a change event asks for a read.
	Notified bool
	// DependencyChanged says that the stamp in the status shows a change which no trigger has told of.
	DependencyChanged bool
	// Failing says that the last attempt failed, and BackingOff that its retry is not due.
	Failing, BackingOff bool
	Last                LastSync

	// Target is nil unless the target exists and has the managed label.
	Target *target.Summary
	// Generated is the state on the target or, once Previous is known, the state of that. It may be nil.
	Generated *target.GeneratedState
	// Revision is the one on the target, or nil.
	Revision *target.Revision
	// Restarting says that workloads have yet to restart with the target's content.
	Restarting bool

	// The rest is filled in only if the caches show that work may be due.

	// Live is nil unless the target has been read, and exists.
	Live *target.Object
	// Previous is nil unless the target, or a former one, has been read and holds values of an earlier sync.
	Previous *target.Previous
	Template *Template
	// Spec is a hash of the parts of the spec that decide the content. FormerSpec is the same for the
	// spec of the last sync, if that is known. Both are set only for generated and random values.
	Spec, FormerSpec string
	// ScheduleEdited says that the refresh policy or interval is known to differ from that of the last sync.
	ScheduleEdited bool
	// IssuesCredentials says that a generator asks a service for its values, which may then expire.
	IssuesCredentials bool
}

// LastSync is what is known of the last success. All but At is lost in a restart.
type LastSync struct {
	At time.Time
	// Retained says that it fetched nothing, and left the target as it was.
	Retained bool
	// AtGate says that a later refresh has been turned away at the gate of the object's stage.
	AtGate bool
	// Hash is the data-hash with which it left the target.
	Hash string
	// AlteredVersion is the resource version at which it left a target that no write can make intact.
	AlteredVersion string
	// Forces has seen the force-sync annotations that it synced or, if those are not known, the ones
	// that the object had when this daemon first saw it.
	Forces *generators.State
}

// Template is what reading the template and its sources has shown.
type Template struct {
	// Random says that the template draws random values.
	Random bool
	// MayBeRandom also holds if a source that is missing or broken could be hiding such a call.
	MayBeRandom bool
	// Salted says that it hashes or encrypts with a fresh salt.
	Salted bool
	// SourcesChanged says that the sources are not known to be those of the last sync.
	SourcesChanged bool
}

// LastOutcome is how the last sync ended. When in doubt, as after a failure, it is Synced. That outcome
// expects a target, so the doubt costs at most a refresh.
func (o *Observed) LastOutcome() target.Outcome {
	if o.neverWroteOrphan() {
		return target.Retained
	}
	if o.Failing {
		return target.Synced
	}
	switch o.ES.Status.Conditions.Ready().Reason {
	case api.ReasonSecretDeleted, api.ReasonResourceDeleted:
		return target.Deleted
	case api.ReasonSecretMissing, api.ReasonResourceMissing:
		return target.Missing
	}
	if o.Last.Retained {
		return target.Retained
	}
	return target.Synced
}

// neverWroteOrphan tells an object that has found nothing yet from one whose Secret somebody has
// deleted. Other policies need not know, since they refresh in both cases.
func (o *Observed) neverWroteOrphan() bool {
	spec := &o.ES.Spec.Target
	neverBound := spec.Manifest == nil && o.ES.Status.Binding.Name == ""
	return spec.Creation() == api.CreateOrphan && neverBound && o.Target == nil && o.Live == nil
}

// leftAltered reports whether nobody has touched the target since an admission webhook altered the last write.
func (o *Observed) leftAltered() bool {
	return o.Last.AlteredVersion != "" && o.Last.AlteredVersion == o.Target.ResourceVersion
}

// noTargetExpected reports whether the last sync was right to leave no target.
func (o *Observed) noTargetExpected() bool {
	if o.generatedValues() != nil {
		return false
	}
	switch o.LastOutcome() {
	case target.Synced:
		return false
	case target.Retained:
		return o.Target == nil
	}
	return true
}

// followsClock holds under every refresh policy for an object that has no target yet.
func (o *Observed) followsClock() bool { return o.Schedule.Periodic() || o.noTargetExpected() }

// followsEdits holds under every refresh policy for an object that has no target yet.
func (o *Observed) followsEdits() bool { return !o.Schedule.Once() || o.noTargetExpected() }

func (o *Observed) generates() bool { return o.ES.Spec.Generates() }

// Unrepeatable reports whether a second rendering would give other values than the first.
func (o *Observed) Unrepeatable() bool {
	return o.generates() || (o.Template != nil && o.Template.Random)
}

// repeatable reports whether nothing is generated or drawn, now or when the target was written, not even
// by a template source that cannot be read.
func (o *Observed) repeatable() bool {
	mayBeRandom := o.Template != nil && o.Template.MayBeRandom
	return !o.generates() && !mayBeRandom && o.generatedValues() == nil
}

func (o *Observed) has(trigger queue.Triggers) bool { return o.Triggers&trigger != 0 }

// generatedValues describes the generated or random values in the target, whichever object made them, or is nil.
func (o *Observed) generatedValues() *target.GeneratedState {
	// Under None nothing is written, so state from an earlier policy would stay overdue for ever.
	if o.Generated == nil || o.Generated.UID == "" || o.ES.Spec.Target.Creation() == api.CreateNone {
		return nil
	}
	return o.Generated
}

// ownValues is generatedValues if this very object made them.
func (o *Observed) ownValues() *target.GeneratedState {
	if state := o.generatedValues(); state != nil && state.UID == o.ES.UID {
		return state
	}
	return nil
}

// generatedForThisSpec reports whether the target's values were generated for the current generation.
// The target is written before the status, so after a crash its annotation is authoritative.
func (o *Observed) generatedForThisSpec() bool {
	state := o.ownValues()
	if state == nil || state.Generation != o.ES.Generation {
		return false
	}
	// Fetched values beside random ones follow edits of the metadata too.
	return o.generates() || state.Version == o.Version
}

// ValuesOnRecord reports whether the target says where each of its generated and random values is, so
// that a refresh can leave them all in place. It does not for those that ESO has made.
func (o *Observed) ValuesOnRecord() bool {
	if !o.generatedForThisSpec() || o.Generated.LacksEntries() || len(o.Generated.Keys) == 0 {
		return false
	}
	if o.Template != nil && (!o.Unrepeatable() || !o.Template.fits(o.Generated)) {
		return false
	}
	return o.Live == nil || o.valuesInPlace()
}

// fits reports whether rendering the template again can give what a state describes. It cannot if a source
// is broken or has gained or lost its random calls, or with a salt, which is new at each rendering.
func (t *Template) fits(state *target.GeneratedState) bool {
	hasDrawn := len(state.Drawn) > 0
	return !t.Salted && t.Random == t.MayBeRandom && t.Random == hasDrawn
}

func (o *Observed) statusNeverSynced() bool {
	return o.ES.Status.SyncedResourceVersion == "" || o.ES.Status.RefreshTime.IsZero()
}

// editedSinceStatus counts edits of the labels and annotations too.
func (o *Observed) editedSinceStatus() bool { return o.ES.Status.SyncedResourceVersion != o.Version }

func (o *Observed) specEditedSinceStatus() bool {
	return reconcile.GenerationOf(o.ES.Status.SyncedResourceVersion) != o.ES.Generation
}

// intervalStart is the time from which the refresh interval counts, or zero if that is unknown. For
// generated and random values it is when they were made, so that edits do not put off their rotation.
func (o *Observed) intervalStart() time.Time {
	state := o.generatedValues()
	if state == nil || reconcile.InFuture(state.At, o.Now) {
		return o.Last.At
	}
	// A sync since they came due has already tried, and had nothing to write.
	if !o.Last.At.Before(o.Schedule.earliest(state.At)) {
		return o.Last.At
	}
	return state.At
}

// RestartsInterval holds if values are overdue only because the schedule has just been edited. They then
// count as new, unless they may have expired.
func (o *Observed) RestartsInterval() bool {
	return o.ScheduleEdited && !o.IssuesCredentials && intervalElapsed(o)
}

// Expiring reports whether the values of one generator must be replaced because they are about to end.
func (o *Observed) Expiring(entry target.GeneratedEntry) bool {
	return o.Schedule.Periodic() && reconcile.Reached(entry.RenewAt(), o.Now)
}

// renewAt is when generated values must be replaced because they expire, or zero.
func (o *Observed) renewAt() time.Time {
	state := o.generatedValues()
	if state == nil || !o.Schedule.Periodic() || o.ES.Spec.Target.Immutable {
		return time.Time{}
	}
	// A sync after that time has already tried, and had nothing to write.
	if renewAt := state.RenewAt(); renewAt.After(o.Last.At) {
		return renewAt
	}
	return time.Time{}
}

// revokeAt is when the lease of replaced values is to be revoked, or zero. Pods use those until they restart.
func (o *Observed) revokeAt() time.Time {
	if state := o.generatedValues(); state != nil && !o.Restarting {
		return state.RevokeAt()
	}
	return time.Time{}
}

// valuesInPlace reports whether the target itself still holds what the last sync wrote.
func (o *Observed) valuesInPlace() bool {
	return o.Previous != nil && o.Previous.Intact && o.Previous.Object == o.Live
}

// mergedKeysInDoubt reports whether a target may lack this object's keys although it is intact. Another
// ExternalSecret that merges into it repairs only its own keys, and makes the hash right again.
func (o *Observed) mergedKeysInDoubt() bool {
	if (o.Target == nil && o.Live == nil) || !target.Merges(o.ES) {
		return false
	}
	repairedByOther := o.has(TriggerDrift) && o.Target != nil && o.Target.Hash != o.Last.Hash
	// Such an object fails only when it has something to write, and would not retry otherwise.
	writeFailed := o.Failing && (o.Schedule.Once() || o.generates())
	return repairedByOther || writeFailed
}
