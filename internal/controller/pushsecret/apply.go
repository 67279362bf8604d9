package pushsecret

import (
	"context"
	"maps"
	"slices"
	"time"

	"syncd/internal/generators"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
)

// outcome is what a reconcile has done. It is filled in as far as that got, also beside an error.
type outcome struct {
	// record and pushed go into the status whether or not the reconcile succeeds.
	record record
	pushed inventory

	// pause, if set, is all that the outcome holds: the push has to wait.
	pause *reconcile.Pause
	// skipped says that no store needed a call.
	skipped bool
	// pushedAt is the time of the values, and zero unless every destination has been dealt with.
	pushedAt time.Time
	// changed says that the stores have got other values than they had.
	changed bool
	// absent holds the destinations that wait for their deletion. The wait of any other ends.
	absent absences
	// inDoubt says that a deletion waits for the store of another PushSecret.
	inDoubt  bool
	warnings []string

	// content stands for the values of source Secrets that were to be pushed, and is zero for others.
	// delivered lists the destinations that have got theirs, and complete says that all have.
	content   secret.Digest
	delivered []RemoteRef
	complete  bool
}

// nothingDone is the outcome that leaves the status as it is.
func (seen *observed) nothingDone() outcome {
	return outcome{record: seen.record, pushed: maps.Clone(seen.pushed)}
}

// skipping is the outcome of a decision to wait.
func (seen *observed) skipping(why reason) outcome {
	done := seen.nothingDone()
	done.skipped = true
	switch why {
	case reasonNoStores:
		done.warnings = []string{"spec.secretStoreRefs: no store matches that is not being deleted, so nothing is pushed"}
	case reasonBackingOff, reasonUpToDate:
		done.absent = seen.carriedAbsences()
	}
	return done
}

// discarding returns the outcome with the leases of newly generated values due for revocation. It is
// for values that have certainly reached neither the checkpoint nor a store.
func (done outcome) discarding(wanted content, now time.Time) outcome {
	leases := wanted.discarded
	if wanted.fresh {
		leases = wanted.generated.Leases
	}
	done.record.Retired = slices.Concat(done.record.Retired, generators.Retire(leases, now))
	return done
}

// apply makes the stores hold the content. It deletes only once every write has succeeded.
func (r *Reconciler) apply(ctx context.Context, seen *observed, wanted content) (outcome, error) {
	if wanted.unneeded {
		return unneededPush(ctx, seen, wanted), nil
	}

	// Generated values are saved before the first of them leaves, so that no crash can lose one that is in use.
	var saveErr error
	saved := false
	beforeFirstWrite := func() error {
		if wanted.generated != nil && wanted.unsaved {
			saveErr = r.writeCheckpoint(ctx, seen, wanted.generated, seen.checkpoint != nil)
			saved = !isRefusal(saveErr)
		}
		return saveErr
	}
	sent, err := r.deliver(ctx, seen, wanted, beforeFirstWrite)

	done := seen.nothingDone()
	if !saved || !wanted.fresh {
		done = done.discarding(wanted, seen.now)
	}
	maps.Copy(done.pushed, wanted.current)
	maps.Copy(done.pushed, sent.pushed)
	done.absent = seen.absencesOf(seen.vanished(ctx, wanted.writes))
	done.content = wanted.digest
	done.delivered = sent.pushed.refs()
	done.warnings = slices.Concat(wanted.warnings, sent.warnings)
	if err != nil {
		return done, err
	}
	done.complete = true
	if done, err = r.prune(ctx, seen, wanted.writes, done); err != nil {
		return done, err
	}
	return r.recordPush(seen, wanted, done), nil
}

// unneededPush is the outcome when the inputs have new versions, but what is pushed from them is the same.
func unneededPush(ctx context.Context, seen *observed, wanted content) outcome {
	done := seen.skipping(reasonUpToDate)
	done.absent = seen.absencesOf(seen.vanished(ctx, wanted.writes))
	done.content = wanted.digest
	done.complete = true
	// Otherwise a restart would take the new versions for new values, and salt them again.
	if seen.template.Traits.Salted {
		done.record.Inputs = seen.versions()
	}
	return done
}

// recordPush notes that every store has the content.
func (r *Reconciler) recordPush(seen *observed, wanted content, done outcome) outcome {
	revokeAt := seen.now.Add(r.options.LeaseGrace)
	done.record.Stores = ""
	done.record.Dependencies = ""
	if !seen.unrepeatable() {
		done.record.Dependencies = seen.handles.stamp()
		done.pushedAt = seen.now
		done.changed = wanted.changed
		done.record.Inputs = seen.versions()
		// An earlier spec may have pushed generated values, which these have replaced.
		state := replacedBy(done.record.State, &generatedValues{}, seen.onlyIfNotExists(), revokeAt)
		done.record.State = state.WithForces(seen.ps.Annotations)
		done.record.Checked = time.Time{}
		return done
	}

	done.changed = len(done.delivered) > 0
	done.record.Inputs = ""
	// Fresh values that no destination needed have been discarded.
	values := wanted.generated
	if values != nil && (done.changed || !wanted.fresh) {
		done.record.State = replacedBy(done.record.State, values, seen.onlyIfNotExists(), revokeAt)
		done.record.Stores = seen.stores.hash()
	} else {
		done.record.State = done.record.stateAfter(seen.lastSuccess)
	}
	done.record.State = done.record.WithForces(seen.ps.Annotations)

	done.pushedAt = refreshedAt(done.record.State, seen.lastSuccess, seen.now)
	if wanted.fresh || wanted.refreshes {
		done.pushedAt = seen.now
	}
	done.record.Checked = time.Time{}
	if !done.pushedAt.Equal(done.record.At) {
		done.record.Checked = done.pushedAt.UTC()
	}
	return done
}
