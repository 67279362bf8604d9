package sync

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
	"syncd/internal/sync/check"
	"syncd/internal/sync/history"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/target"
	"syncd/internal/validation"
)

// gate says why content that is fit to be written has not been. None of these is a failure.
type gate string

const (
	// gateRollback keeps out what a rollback has rejected.
	gateRollback gate = "rollback"
	// gateRollbackOver says that there is something new, so that the rollback must end before it is written.
	gateRollbackOver gate = "rollback is over"
	// gateStage keeps out values that the earlier stages have not run on.
	gateStage gate = "stage"
)

// passGates comes between a plan and its write. The error is for content that fails a check.
func (r *Reconciler) passGates(ctx context.Context, seen *observed, wanted content, planned target.Plan, live *target.Object, past *past) (gate, error) {
	if r.brakedSince(seen) {
		return "", cannotUpdate(reconcile.ErrConflict)
	}
	if wanted.restores != 0 {
		// Whoever asks for a rollback knows what that content is, but may have missed that it has expired.
		none := validation.Rule{Name: validation.RuleNone}
		if slices.Contains(seen.Rotation.Rules, none) {
			return "", nil
		}
		return "", checkAgainst(nil, seen, planned, live)
	}
	if wanted.fetched == nil {
		return "", nil
	}
	inRollback := seen.Rotation.RollbackTo != 0
	if inRollback {
		if stays, err := staysRolledBack(ctx, seen, wanted, planned, live, past); stays {
			return gateRollback, err
		}
	}
	if !r.stageAdmits(seen, wanted, planned, live) {
		return gateStage, nil
	}
	if err := checkPlan(seen, planned, live); err != nil {
		return "", err
	}
	if inRollback {
		return gateRollbackOver, nil
	}
	return "", nil
}

// brakedSince reports whether somebody has asked for a suspension or a rollback while the stores were read.
func (r *Reconciler) brakedSince(seen *observed) bool {
	current := r.options.ExternalSecrets.Get(kube.KeyOf(seen.ES))
	brakes := []string{api.AnnotationSuspend, api.AnnotationParentSuspend, api.AnnotationRollback}
	return current != nil && slices.ContainsFunc(brakes, func(key string) bool { return current.Annotations[key] != seen.ES.Annotations[key] })
}

// staysRolledBack notes on the target the values that cannot be judged, so that a change of those can.
func staysRolledBack(ctx context.Context, seen *observed, wanted content, planned target.Plan, live *target.Object, past *past) (bool, error) {
	if live == nil || planned.Outcome == target.Retained {
		return true, nil
	}
	current := target.RevisionIn(live.Annotations, seen.ES.Name)
	if current == nil || current.Restores != seen.Rotation.RollbackTo {
		return true, nil
	}
	salt := cmp.Or(secret.SaltOf(current.Values), saltOf(seen.ES))
	source := target.SourceOf(wanted.fetched.Values, salt, seen.ES.Generation)
	verdict := past.entries.Judge(current, source, planned.Own)
	if verdict != history.Unknown {
		return verdict == history.Unchanged, nil
	}
	current.Source = source
	if _, _, err := carryOut(ctx, seen, target.PlanRevision(seen.ES, live, *current), live); err != nil {
		return true, cannotUpdate(target.Redact(err, live.Data))
	}
	return true, nil
}

// stageAdmits asks the board only if the write would give pods other remote values than they have.
func (r *Reconciler) stageAdmits(seen *observed, wanted content, planned target.Plan, live *target.Object) bool {
	if seen.place == nil || len(planned.Replaced) == 0 {
		return true
	}
	fingerprint := secret.Fingerprint(wanted.fetched.Values, saltOf(seen.ES))
	current := target.RevisionIn(live.Annotations, seen.ES.Name)
	if current != nil && current.Restores == 0 && current.Values == fingerprint {
		return true
	}
	return r.options.Stages.Admit(api.ParentOf(seen.ES).UID, seen.ES.Namespace, seen.place.Number, fingerprint)
}

// saltOf gives the same values the same fingerprint in all children of one parent.
func saltOf(es *api.ExternalSecret) string {
	if parent := api.ParentOf(es); parent != nil {
		return string(parent.UID)
	}
	return string(es.UID)
}

// checkPlan applies the rules of syncd/check to new content.
func checkPlan(seen *observed, planned target.Plan, live *target.Object) error {
	return checkAgainst(seen.Rotation.Rules, seen, planned, live)
}

func checkAgainst(rules []validation.Rule, seen *observed, planned target.Plan, live *target.Object) error {
	deletes := planned.Action == target.Delete
	// Without rules, only a Secret that exists has anything to protect.
	if (!planned.HasOutput && !deletes) || (len(rules) == 0 && live == nil) {
		return nil
	}
	write := check.Write{Own: planned.Own, Type: planned.Object.Type, Now: seen.Now}
	if !deletes {
		write.After = planned.Object.Values()
	}
	if live != nil {
		write.Before = live.Values()
		write.MustStay = keysThatMustStay(seen.ES, live)
	}
	return check.Apply(rules, write)
}

// keysThatMustStay leaves out what somebody has added by hand, or its repair would be refused for ever.
func keysThatMustStay(es *api.ExternalSecret, live *target.Object) []string {
	// A spec that has never been synced counts as edited only from its second generation on.
	if synced := max(syncedGeneration(es), 1); es.Generation > synced {
		return nil
	}
	keys := slices.Collect(maps.Keys(live.Values()))
	if !live.Managed() || live.HashMatches() {
		return keys
	}
	return slices.DeleteFunc(keys, func(key string) bool { return !live.LastSetBy(es.Name, key) })
}

// stopped ends a reconcile whose content a gate has kept out. The status does not record a sync of the spec,
// so whatever made this one due still does once the gate opens.
func (r *Reconciler) stopped(ctx context.Context, seen *observed, object *kube.Object, wanted content, done outcome) (reconcile.Result, error) {
	es := seen.ES
	if done.stoppedBy == gateRollbackOver {
		// That edit brings the reconcile which writes.
		result := newResult(seen)
		result.Skipped = true
		if err := r.options.ExternalSecrets.SetAnnotation(ctx, object, api.AnnotationRollback, ""); err != nil {
			return result, fmt.Errorf("ending the rollback: %w", err)
		}
		result.Events = []reconcile.Event{reconcile.Normal("RollbackEnded", "the remote values have changed since the rollback, so syncing goes on")}
		return result, nil
	}

	if err := r.release(ctx, seen); err != nil {
		return r.failed(ctx, seen, wanted, done, err)
	}
	ready := rolledBack(seen)
	if done.stoppedBy == gateStage {
		message := fmt.Sprintf("new values wait until the stages before stage %d have run on them; ClusterExternalSecret %s says how far those are", seen.place.Number, api.ParentOf(es).Name)
		ready = reconcile.Ready{Status: true, Reason: api.ReasonStageWaiting, Message: message}
	}
	seen.memory.last.At = wanted.syncedAt
	seen.memory.last.AtGate = done.stoppedBy == gateStage
	seen.memory.throttling = reconcile.ThrottleGrace{}

	status := statusOf(es)
	after := observeAfter(seen, status, ready, r.now())
	result := newResult(after)
	result.Status = status
	result.Ready = &ready
	result.RequeueAt, result.Tolerance = policy.Next(&after.Observed)
	result.Notices = seen.memory.notices()
	return followUp(seen, &readResult{versions: wanted.fetched.Versions}, result), nil
}

// suspended ends a reconcile that may not write. Whatever has asked for it is still due afterwards.
func (r *Reconciler) suspended(seen *observed) reconcile.Result {
	message := seen.Rotation.Suspension.String() + ", so nothing is written or repaired"
	result := reconcile.Result{Skipped: true, Postponed: true, LastSuccess: seen.Last.At}
	result.RequeueAt, _ = policy.Next(&seen.Observed)
	// A failure, or the lack of a target, is more to know, and later reconciles depend on that reason.
	if ready := seen.ES.Status.Conditions.Ready(); ready.IsTrue() && seen.LastOutcome() == target.Synced {
		result.Status = statusOf(seen.ES)
		result.Ready = &reconcile.Ready{Status: true, Reason: api.ReasonSuspended, Message: message}
	}
	result.Notices = []reconcile.Event{reconcile.Normal(api.ReasonSuspended, message)}
	return result
}
