package sync

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"syncd/internal/api"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/target"
)

// maxWriteAttempts is how often a plan is made anew because the target has changed under it.
const maxWriteAttempts = 5

// outcome is what apply has done. It is filled in as far as apply got, also beside an error.
type outcome struct {
	// Plan is the one that has been carried out. Its Object is the target as it was stored.
	target.Plan
	// stoppedBy is the gate that has kept the content out, if one has. There is no Plan then.
	stoppedBy gate
	// attempted says that apply has dealt with the target, so that a failure may be the target's doing.
	attempted bool
	// mayBeStored says that the output is in the target, or that a write without a clear answer leaves that open.
	mayBeStored bool
	// hidden is the Secret beside the target that has got the generated values, or nil.
	hidden *corev1.Secret
	// removed counts the targets of former names that have been deleted.
	removed int
}

// apply makes the target hold the content.
func (r *Reconciler) apply(ctx context.Context, seen *observed, wanted content) (outcome, error) {
	if wanted.unchanged {
		return outcome{Plan: target.Plan{Outcome: seen.LastOutcome()}}, nil
	}
	var done outcome
	past, err := r.readHistory(ctx, seen)
	if err == nil {
		done, err = r.writeTarget(ctx, seen, wanted, past)
	}
	if !done.mayBeStored {
		r.revokeUnused(ctx, seen, wanted)
	}
	if err != nil || done.stoppedBy != "" {
		return done, err
	}
	if err := past.prune(ctx); err != nil {
		return done, err
	}
	if done.hidden != nil {
		if err := r.settleHiddenValues(ctx, seen, done.hidden, wanted.hidden, done.Object); err != nil {
			return done, err
		}
	}
	if done.HasOutput {
		if err := r.removeUnusedHiddenValues(ctx, seen, wanted.hidden); err != nil {
			return done, err
		}
	}
	done.removed, err = r.removeFormerTargets(ctx, seen, done.Plan)
	return done, err
}

// writeTarget is the only write loop. It plans against the target as last read, and plans again if the
// API server's answer shows that the target was something else.
func (r *Reconciler) writeTarget(ctx context.Context, seen *observed, wanted content, past *past) (outcome, error) {
	done := outcome{attempted: true}
	live := seen.Live
	blind := !seen.liveRead && mayPlanBlind(seen, wanted)
	mustRead := !seen.liveRead && !blind
	for range maxWriteAttempts {
		if mustRead {
			var err error
			if live, err = seen.getTarget(ctx); err != nil {
				return done, err
			}
		}
		planned, err := r.pipeline.plan(seen, wanted, live, reviseOf(seen, wanted, live, past))
		if err != nil {
			return done, err
		}
		done.stoppedBy, err = r.passGates(ctx, seen, wanted, planned, live, past)
		if err != nil || done.stoppedBy != "" {
			return done, err
		}
		if err := past.record(ctx, planned.Replaced, live); err != nil {
			return done, err
		}
		if len(wanted.hidden) > 0 && (planned.HasOutput || wanted.keepData) {
			if done.hidden, err = r.addHiddenValues(ctx, seen, wanted.hidden, live); err != nil {
				return done, err
			}
		}
		stored, mayBeStored, err := carryOut(ctx, seen, planned, live)
		done.mayBeStored = done.mayBeStored || mayBeStored
		if err == nil {
			planned.Object = stored
			done.Plan = planned
			return done, nil
		}

		// Quotas and validation are checked before existence, so any refusal of a blind create may
		// be hiding a target that could have been updated.
		_, refused := errors.AsType[*apierrors.StatusError](err)
		planAgain := lostRace(planned, err) || (blind && refused)
		if !planAgain {
			return done, writeError(seen, wanted, planned, err)
		}
		// Which values may be kept was decided on a target that has changed since. If somebody has
		// won a race to create it, the next reconcile keeps theirs.
		if wanted.fetched == nil || wanted.generated != nil {
			return done, cannotUpdate(reconcile.ErrConflict)
		}
		blind = false
		mustRead = true
	}
	return done, cannotUpdate(errors.New("somebody else keeps changing it"))
}

// mayPlanBlind reports whether to plan as if there were no target, without reading it. That makes a
// first sync one request, since the create fails if something is there after all.
func mayPlanBlind(seen *observed, wanted content) bool {
	spec := &seen.ES.Spec.Target
	if wanted.output == nil {
		// Without output, only deletionPolicy Delete cares about the target.
		return spec.Deletion() != api.DeletionDelete
	}
	creates := spec.Creation() != api.CreateMerge && spec.Creation() != api.CreateNone
	// A check may be about a key that somebody else has put there.
	if target.Merges(seen.ES) && len(seen.Rotation.Rules) > 0 {
		return false
	}
	return creates && seen.targets.cache.Get(targetRef(seen.ES).Key()) == nil
}

func lostRace(planned target.Plan, err error) bool {
	deletedMeanwhile := planned.Action == target.Update && apierrors.IsNotFound(err)
	return deletedMeanwhile || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

// carryOut sends the plan's request, and returns the target as it then is.
func carryOut(ctx context.Context, seen *observed, planned target.Plan, live *target.Object) (stored *target.Object, mayBeStored bool, err error) {
	client, manager := seen.targets.client, target.FieldManager(seen.ES.Name)
	switch planned.Action {
	case target.Nothing:
		return planned.Object, planned.HasOutput, nil
	case target.Delete:
		return planned.Object, false, client.Delete(ctx, planned.Object)
	}
	stored, err = client.Put(ctx, planned.Object, manager)
	if err != nil {
		certainlyRefused := lostRace(planned, err) || apierrors.IsInvalid(err) || apierrors.IsForbidden(err)
		return nil, planned.HasOutput && !certainlyRefused, err
	}
	// Defaults or an admission webhook have changed the content. Unless the hash says so, that would
	// pass for drift, and be repaired for ever.
	if planned.HasOutput && !stored.Intact() {
		stored.WithdrawRollout(live)
		if stored, err = client.Put(ctx, stored.Rehashed(seen.ES.Name), manager); err != nil {
			return nil, true, err
		}
	}
	summary := target.Summarize(stored)
	// Most targets have the namespace, the name and the UID of their ExternalSecret in them.
	summary.Share(&target.Summary{Namespace: seen.ES.Namespace, Name: seen.ES.Name, Controller: seen.ES.UID})
	seen.targets.cache.Wrote(summary)
	return stored, planned.HasOutput, nil
}

// release is for a sync that writes no content. The user who has changed the policy from Owner may be about to
// delete the object, and the target must then stay, whatever else is wrong.
func (r *Reconciler) release(ctx context.Context, seen *observed) error {
	if !policy.MustRelease(&seen.Observed) {
		return nil
	}
	live, err := seen.getTarget(ctx)
	if live == nil {
		return err
	}
	if _, _, err := carryOut(ctx, seen, target.PlanRelease(seen.ES, live), live); err != nil {
		return cannotUpdate(target.Redact(err, live.Data))
	}
	return nil
}

// writeError words a failed write so that it holds no value.
func writeError(seen *observed, wanted content, planned target.Plan, err error) error {
	if planned.Action == target.Delete {
		return &stepError{phrase: "could not delete " + target.Noun(seen.ES), err: err}
	}
	hidden := []secret.Map{wanted.output.Data, planned.Object.Data}
	if wanted.fetched != nil {
		hidden = append(hidden, wanted.fetched.Values)
	}
	return cannotUpdate(target.Redact(err, hidden...))
}
