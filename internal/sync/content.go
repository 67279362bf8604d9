package sync

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"syncd/internal/api"
	"syncd/internal/budget"
	"syncd/internal/generators"
	"syncd/internal/reconcile"
	"syncd/internal/render"
	"syncd/internal/secret"
	"syncd/internal/sync/fetch"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/target"
)

// content is what the target should hold.
type content struct {
	// unchanged says that the target needs no look at all.
	unchanged bool
	// output is nil if nothing was fetched, so that the deletion policy applies.
	output *render.Output
	// keepData and keepMetadata leave that part of the target as it is.
	keepData, keepMetadata bool
	// generated is the state to store with output that cannot be made twice.
	generated *target.GeneratedState
	// hidden are the generated values that the output does not show.
	hidden hiddenValues
	// replacedLost says that generated values which were in use have had to be made anew.
	replacedLost bool
	// saltedFrom is set for salted output, and stands for what that was made from.
	saltedFrom *secret.Digest
	// rollout is recorded if the write changes the data. It is nil if no restarts are wanted.
	rollout *target.Rollout
	// cause is why it is written, in a word for the event and the history.
	cause string
	// restores is the revision that a rollback brings back, or zero.
	restores int

	// fetched is nil if the values are those that the target already has.
	fetched *fetch.Result
	// inputs stands for the spec, the fetched values and the template sources.
	inputs secret.Digest
	// syncedAt is the time that the values are from, or zero if that has not changed.
	syncedAt time.Time
	warnings []string
}

// content makes new content or keeps the target's, as the decision says.
func (r *Reconciler) content(ctx context.Context, seen *observed, decision policy.Decision) (content, error) {
	if decision.Action == policy.Keep {
		return r.keptContent(ctx, seen)
	}
	if decision.Action == policy.Rollback {
		return r.restoredContent(ctx, seen)
	}
	var kept keptEntries
	lost := decision.Reason == policy.ValuesLost && seen.Previous == nil && seen.ES.Spec.Generates()
	if decision.Action == policy.Refresh && !lost {
		var err error
		kept, lost, err = r.recoverEntries(ctx, seen)
		unrecoverable := errors.Is(err, errUnrecoverable)
		wouldGenerate := err == nil && len(kept) < len(generatorEntries(&seen.ES.Spec))
		if decision.Unasked() && (unrecoverable || wouldGenerate) {
			return r.keptContent(ctx, seen)
		}
		if unrecoverable {
			return r.withoutRawValues(ctx, seen, decision, err)
		}
		if err != nil {
			return content{}, err
		}
	}
	wanted, err := r.newContent(ctx, seen, decision, kept)
	if err != nil {
		r.revokeUnused(ctx, seen, wanted)
	}
	if err == nil && decision.Unasked() && seen.Unrepeatable() {
		if drawsOtherKeys(seen.Previous, wanted.output) {
			return r.keptContent(ctx, seen)
		}
		// The time of the last sync stays, or this one would pass for a rotation that was due and has been tried.
		wanted.syncedAt = time.Time{}
	}
	wanted.replacedLost = lost
	return wanted, err
}

// withoutRawValues deals with generated values that cannot be rendered again, as those that ESO has put
// through a template. A new object that finds the keys which it would write has been restored, and keeps
// them. Any other must not guess.
func (r *Reconciler) withoutRawValues(ctx context.Context, seen *observed, decision policy.Decision, cause error) (content, error) {
	previous := seen.Previous
	keys := keysWrittenBy(&seen.ES.Spec)
	sameKeys := keys == nil || slices.Equal(slices.Sorted(slices.Values(keys)), slices.Sorted(maps.Keys(previous.Data)))
	specUnknown := previous.State == nil || previous.State.Spec == ""
	restored := decision.Reason == policy.FirstSync && specUnknown && sameKeys
	if previous.Intact && (restored || decision.Reason == policy.RollbackEnded) {
		return r.keptContent(ctx, seen)
	}
	if seen.Schedule.Once() {
		return content{}, fmt.Errorf("%w; this object ignores force-sync, so delete the target to have new ones made", cause)
	}
	return content{}, fmt.Errorf("%w; undo the edit to keep them, or set the annotation force-sync to a new value to have new ones made", cause)
}

// newContent fetches and renders. For a Refresh, it keeps the random values that it can.
func (r *Reconciler) newContent(ctx context.Context, seen *observed, decision policy.Decision, kept keptEntries) (content, error) {
	// While some values are kept, one of ESO's credentials may be among them.
	if len(kept) == 0 {
		if err := r.inheritLeases(ctx, seen); err != nil {
			return content{}, cannotFetch(err)
		}
	}
	wanted, err := r.fetchAndRender(ctx, seen, kept)
	if err != nil || wanted.unchanged {
		return wanted, err
	}
	wanted.rollout = r.newRollout(seen)
	if !seen.Unrepeatable() || wanted.output == nil {
		return wanted, nil
	}

	drawn := keepDrawn(seen, decision, wanted, kept)
	// The interval goes on counting for values that are kept.
	madeAt := seen.valuesMadeAt()
	allNew := len(kept) == 0 && len(drawn) == 0
	if allNew || decision.Action == policy.Regenerate {
		madeAt = seen.Now
	}
	wanted.generated, wanted.hidden = newGeneratedState(seen, wanted, kept, madeAt, seen.Now.Add(r.options.LeaseGrace))
	wanted.generated.Drawn = drawn
	return wanted, nil
}

// fetchAndRender gives way as a whole if memory runs short, so that a render which has to wait holds no values.
// A generator must not run twice, so with one the two steps each give way by themselves.
func (r *Reconciler) fetchAndRender(ctx context.Context, seen *observed, kept keptEntries) (content, error) {
	both := func(ctx context.Context) (content, error) {
		wanted, err := r.pipeline.fetch(ctx, seen, kept.values())
		if err != nil {
			return wanted, err
		}
		if sameAsLastSync(seen, wanted) {
			wanted.unchanged = true
			return wanted, nil
		}
		return r.pipeline.render(ctx, seen, wanted)
	}
	if seen.ES.Spec.Generates() {
		return both(ctx)
	}
	wanted, err := budget.Run(ctx, both)
	if err == budget.ErrNoTurn { //nolint:errorlint // The errors of the steps have their phrase already.
		err = cannotFetch(err)
	}
	return wanted, err
}

// sameAsLastSync reports whether the last sync rendered the same inputs, and nobody has touched the
// target since. Most refreshes end here, without a request to Kubernetes.
func sameAsLastSync(seen *observed, wanted content) bool {
	traits := seen.template.Traits
	if seen.Failing || seen.Unrepeatable() || traits.Clock {
		return false
	}
	cached := seen.targets.cache.Get(targetRef(seen.ES).Key())
	return wanted.inputs == seen.memory.inputs && cached != nil && cached.ResourceVersion == seen.memory.targetVersion
}

func (r *Reconciler) newRollout(seen *observed) *target.Rollout {
	es := seen.ES
	if _, wanted := es.Annotations[api.AnnotationRollout]; !wanted {
		return nil
	}
	rollout := &target.Rollout{
		ID:             strings.ToLower(rand.Text()[:12]),
		At:             r.now().UTC().Truncate(time.Second),
		ExternalSecret: es.Name,
		Class:          r.options.Stores.Class,
		Rollback:       seen.Rotation.RollbackTo != 0,
	}
	if seen.place != nil {
		rollout.Soak = seen.place.Soak.Duration
	}
	return rollout
}

// revokeDue returns the leases whose time has not come, and those that must be retried.
func (r *Reconciler) revokeDue(ctx context.Context, seen *observed, retired []generators.RetiredLease) []generators.RetiredLease {
	left, warnings := r.options.Generators.RevokeDue(ctx, retired, seen.ES.Namespace, seen.Now)
	r.events.Record(ctx, seen.ES, reconcile.NeedsAttention(warnings...)...)
	return left
}

// lateRevokeTimeout is short, because a shutdown waits for it.
const lateRevokeTimeout = 3 * time.Second

// revokeUnused ends the leases of generated values that have certainly not reached the target.
func (r *Reconciler) revokeUnused(ctx context.Context, seen *observed, wanted content) {
	if wanted.fetched == nil {
		return
	}
	// These leases are recorded nowhere, so this is the only chance, even if the reconcile is out of time.
	if ctx.Err() != nil {
		var cancel func()
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lateRevokeTimeout)
		defer cancel()
	}
	r.revokeDue(ctx, seen, generators.Retire(wanted.fetched.Leases(), seen.Now))
}
