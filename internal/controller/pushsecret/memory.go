package pushsecret

import (
	"cmp"
	"time"

	"syncd/internal/generators"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
)

// memory is what is remembered of a PushSecret between reconciles. Losing it costs a push that changes
// nothing: what must survive a restart is in the status.
type memory struct {
	// pushedVersions and pushedContent stand for the versions of the inputs, and for the values, that
	// are known to be in the stores.
	pushedVersions string
	pushedContent  secret.Digest
	// failedVersions stands for the versions of the inputs of the last failure.
	failedVersions string
	// salted holds the destinations that have got salted output which was made from saltedFrom.
	salted     map[RemoteRef]bool
	saltedFrom secret.Digest
	// firstForce holds the force-sync annotations that the object had when this daemon first saw it. It takes
	// the place of the recorded one while the status is still ESO's.
	firstForce *generators.State
	// origin is that of the spec which was last synced, if this daemon has seen that spec.
	origin *origin
	// unlisted holds what has been written, and was not in the status then. If the write of the status
	// fails, IfNotExists would otherwise take it for somebody else's.
	unlisted inventory
	// absent holds the destinations that wait for their deletion, as of the inputs with absentVersions.
	absent         absences
	absentVersions string
	// inDoubtSince is when a deletion began to wait for the store of another PushSecret, or zero.
	inDoubtSince time.Time
	// noOldCheckpoint says that no checkpoint has the name that earlier versions gave it.
	noOldCheckpoint bool
	// succeededVersions stands for the versions of the inputs of the last success in this daemon, if there was one.
	succeededVersions string
	throttling        reconcile.ThrottleGrace
	// brake is for the pushes, and finalizerBrake for the writes to the PushSecret itself.
	brake, finalizerBrake reconcile.Brake
}

// remember notes what the stores now hold, so that the next reconcile can tell what has changed since.
func remember(seen *observed, done outcome) {
	remembered := seen.memory
	remembered.absent = done.absent
	remembered.absentVersions = seen.versions()
	remembered.unlisted = done.pushed.without(inventoryOf(seen.ps))
	if done.inDoubt {
		remembered.inDoubtSince = cmp.Or(remembered.inDoubtSince, seen.now)
	} else if !done.skipped {
		remembered.inDoubtSince = time.Time{}
	}
	if done.content == (secret.Digest{}) {
		if done.complete {
			// Generated values have replaced whatever was pushed from Secrets.
			remembered.pushedVersions = ""
			remembered.pushedContent = secret.Digest{}
		}
		return
	}
	remembered.pushedVersions = seen.versions()
	// After a push that failed halfway, the stores hold neither the old content nor the new.
	remembered.pushedContent = secret.Digest{}
	if done.complete {
		remembered.pushedContent = done.content
	}
	if !seen.template.Traits.Salted {
		remembered.salted = nil
		return
	}
	if remembered.salted == nil || remembered.saltedFrom != done.content {
		remembered.salted = map[RemoteRef]bool{}
		remembered.saltedFrom = done.content
	}
	for _, ref := range done.delivered {
		remembered.salted[ref] = true
	}
}
