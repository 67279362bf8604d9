package pushsecret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/keyrules"
	"syncd/internal/reconcile"
	"syncd/internal/store"
)

// credentialsGrace is how long a PushSecret that is being deleted waits for its store's credentials to return.
const credentialsGrace = 30 * time.Second

// errSourceDeleted is the outcome of cleaning up after a source that has gone.
var errSourceDeleted = errors.New("source secret deleted; provider secrets cleaned up")

// prune deals with what was pushed and is no longer wanted.
func (r *Reconciler) prune(ctx context.Context, seen *observed, writes []Write, done outcome) (outcome, error) {
	unwanted := seen.unwanted(writes)
	if !seen.deletes() {
		done.pushed.untrack(unwanted...)
		return done, nil
	}
	var due []RemoteRef
	for _, ref := range seen.deletable(unwanted, done.absent) {
		// Deleting a store does not say that its secrets should go, as long as the spec asks for them.
		if _, stillAsked := done.absent[ref]; stillAsked && seen.stores.beingDeleted(ref.Store) {
			done.pushed.untrack(ref)
			done.warnings = append(done.warnings, storeGoneWarning(ref.Store))
			continue
		}
		due = append(due, ref)
	}
	removed, err := r.remove(ctx, seen, due, writes, done.pushed)
	return done.after(removed), err
}

// cleanUpAfterSource deletes what has waited long enough. Its error is errSourceDeleted once that is everything.
func (r *Reconciler) cleanUpAfterSource(ctx context.Context, seen *observed) (outcome, error) {
	pushed := seen.unwanted(nil)
	done := seen.nothingDone()
	done.absent = seen.absencesOf(pushed)
	removed, err := r.remove(ctx, seen, seen.deletable(pushed, done.absent), nil, seen.pushed)
	done = done.after(removed)
	if err == nil && len(done.absent) > 0 {
		return seen.awaitingSource(done)
	}
	return done, cmp.Or(err, errSourceDeleted)
}

// awaitingSource gives the error for a missing source, which says when the deletions start, if any do.
func (seen *observed) awaitingSource(done outcome) (outcome, error) {
	done.absent = seen.absencesOf(seen.unwanted(nil))
	// This ends the waits of what has just been deleted.
	done = done.after(removal{pushed: done.pushed})
	err := stepFailed(phraseSource, seen.sources.missing)
	if len(done.absent) == 0 {
		return done, err
	}
	return done, fmt.Errorf("%w; unless it returns, what was pushed is deleted at %s", err, seen.pruneAt(done.absent).UTC().Format(time.RFC3339))
}

// finalize deletes what a PushSecret that is being deleted has pushed, and then lets it go.
func (r *Reconciler) finalize(ctx context.Context, seen *observed) (reconcile.Result, error) {
	if !slices.Contains(seen.object.Finalizers, Finalizer) {
		return reconcile.Result{}, nil
	}
	if backingOff(seen) {
		return r.waiting(seen, seen.skipping(reasonBackingOff)), nil
	}
	done := seen.nothingDone()
	successor, err := r.siblingOf(ctx, seen.object)
	if err != nil {
		return r.failed(seen, done, err)
	}
	if seen.deletes() && successor == nil {
		removed, err := r.remove(ctx, seen, seen.unwanted(nil), nil, seen.pushed)
		done = done.after(removed)
		if err != nil {
			return r.failed(seen, done, fmt.Errorf("%w; to let it go and keep them, set deletionPolicy to None", err))
		}
		// The rest is in stores of another class, whose daemon will release the object.
		if len(done.pushed) > 0 {
			return r.waiting(seen, done), nil
		}
		if !removed.leftBehind {
			if err := r.revokeAll(ctx, seen, done.record.State); err != nil {
				return r.failed(seen, done, err)
			}
		}
	}
	result := reconcile.Result{Notices: reconcile.NeedsAttention(done.warnings...)}
	return result, reconcile.SetFinalizer(ctx, r.options.PushSecrets, seen.object, Finalizer, false)
}

// removal is what remove has done.
type removal struct {
	// pushed is the inventory afterwards.
	pushed inventory
	// leftBehind says that values which were to be deleted stay, so their leases must too.
	leftBehind bool
	// inDoubt says that a deletion waits for the store of another PushSecret.
	inDoubt  bool
	warnings []string
}

// after returns the outcome with the results of a removal. What that has deleted no longer waits.
func (done outcome) after(removed removal) outcome {
	done.pushed = removed.pushed
	done.inDoubt = removed.inDoubt
	done.warnings = slices.Concat(done.warnings, removed.warnings)
	maps.DeleteFunc(done.absent, func(ref RemoteRef, _ time.Time) bool {
		_, left := removed.pushed[ref]
		return !left
	})
	return done
}

// remove deletes remote values, except for those that one of the writes, or another PushSecret, reaches too.
func (r *Reconciler) remove(ctx context.Context, seen *observed, refs []RemoteRef, writes []Write, pushed inventory) (removal, error) {
	removed := removal{pushed: maps.Clone(pushed)}
	if len(refs) == 0 && seen.ps.DeletionTimestamp == nil {
		return removed, nil
	}
	kind, err := r.uninstallingKind(ctx, seen.ps)
	if apierrors.IsForbidden(err) {
		err = fmt.Errorf("%w; under scopedRBAC the chart grants that with rbac.readCRDs", err)
	}
	if err != nil {
		return removed, stepFailed(phraseDelete, err)
	}
	if kind != "" {
		return removal{pushed: inventory{}, leftBehind: true, warnings: []string{"the " + kind + " CRD is being deleted, so what was pushed stays"}}, nil
	}
	others, err := r.newClaims(ctx, seen)
	if err != nil {
		return removed, stepFailed(phraseDelete, err)
	}

	down := outages[store.ID]{}
	var abandoned []string
	var firstErr error
	for _, ref := range refs {
		if down.errorFor(ref.Store, ref.RemoteKey) != nil {
			continue
		}
		err := r.removeOne(ctx, others, ref, writes, &removed)
		down.note(ref.Store, ref.RemoteKey, err)
		if errors.Is(err, store.ErrNoCredentials) && seen.waitedForCredentials() {
			abandoned = append(abandoned, fmt.Sprintf("%q in %s %q", nameOf(ref.PushRemoteRef), ref.Store.Kind, ref.Store.Name))
			err = nil
		}
		if err == nil {
			removed.pushed.untrack(ref)
			continue
		}
		firstErr = cmp.Or(firstErr, fmt.Errorf("%q: %w", nameOf(ref.PushRemoteRef), err))
		removed.inDoubt = removed.inDoubt || errors.Is(err, errInDoubt)
	}
	if len(abandoned) > 0 {
		warning := "the store's credentials do not exist, so these remote secrets stay: " + strings.Join(abandoned, ", ")
		removed.warnings = append(removed.warnings, warning)
		removed.leftBehind = true
	}
	return removed, stepFailed(phraseDelete, firstErr)
}

func (seen *observed) waitedForCredentials() bool {
	deleted := seen.ps.DeletionTimestamp
	return deleted != nil && reconcile.Reached(deleted.Add(credentialsGrace), seen.now)
}

// removeOne deletes one value unless it is still wanted, and notes in removed what follows from that.
func (r *Reconciler) removeOne(ctx context.Context, others *claims, ref RemoteRef, writes []Write, removed *removal) error {
	gone, err := r.storeGone(ctx, ref.Store)
	if err != nil {
		return err
	}
	if gone {
		removed.warnings = append(removed.warnings, storeGoneWarning(ref.Store))
		removed.leftBehind = true
		return nil
	}
	stores := others.seen.handles
	handle, err := stores.open(ctx, ref.Store)
	if err == nil {
		err = handle.CheckDestination(ctx, ref.destination())
	}
	if others.seen.forbidsDeletion(err) {
		removed.warnings = append(removed.warnings, fmt.Sprintf("%q stays: %v", nameOf(ref.PushRemoteRef), err))
		removed.leftBehind = true
		return nil
	}
	if err != nil {
		return err
	}
	old := target{handle: handle, ref: ref, obsolete: true}
	needed, inherited, err := others.locator.stillNeeded(ctx, old, writes, stores)
	maps.Copy(removed.pushed, inherited)
	if err != nil || needed {
		return err
	}
	deleted, err := deleteUnclaimed(ctx, others, old)
	if errors.Is(err, errMayBeClaimed) {
		removed.warnings = append(removed.warnings, fmt.Sprintf("%q in %s %q stays: %v", nameOf(ref.PushRemoteRef), ref.Store.Kind, ref.Store.Name, err))
		err = nil
	}
	if err == nil && !deleted {
		removed.leftBehind = true
	}
	return err
}

// forbidsDeletion reports whether the key rules settle that a value stays. Invalid ones may soon be
// mended, so only a PushSecret that would hold up its namespace does not wait for that.
func (seen *observed) forbidsDeletion(err error) bool {
	isLeaving := seen.ps.DeletionTimestamp != nil
	return errors.Is(err, keyrules.ErrRefused) || (isLeaving && errors.Is(err, keyrules.ErrInvalid))
}

func storeGoneWarning(id store.ID) string {
	return fmt.Sprintf("%s %q or its CRD has been deleted, so what was pushed there stays", id.Kind, id.Name)
}

// deleteUnclaimed deletes a value unless another PushSecret pushes it.
func deleteUnclaimed(ctx context.Context, others *claims, old target) (deleted bool, err error) {
	checked := others.near(ctx, old.ref)
	claimed, err := others.anyReaches(ctx, checked, old)
	if err != nil || claimed {
		return false, err
	}
	err = old.call(ctx, func(ctx context.Context, pusher providers.Pusher) error {
		// The key is locked now. A PushSecret that the cache still lacks can write only after the deletion.
		isNew := func(c claim) bool { return !slices.Contains(checked, c) }
		deleted = !slices.ContainsFunc(others.near(ctx, old.ref), isNew)
		if !deleted {
			return nil
		}
		// Claims that were worked out while the context ended may be incomplete.
		if err := ctx.Err(); err != nil {
			return providers.WithClass(providers.Unavailable, err)
		}
		return pusher.Delete(ctx, old.ref.destination())
	})
	if err == nil && !deleted {
		return false, providers.WithClass(providers.Invalid, reconcile.ErrConflict)
	}
	return deleted, err
}

// uninstallingKind names the kind, if any, whose CRD is being deleted and takes the PushSecret along:
// its own, or its parent's. Whoever removes an operator does not mean to lose remote secrets.
func (r *Reconciler) uninstallingKind(ctx context.Context, ps *api.PushSecret) (string, error) {
	uninstalling, err := r.options.PushSecrets.Uninstalling(ctx)
	if err != nil {
		return "", err
	}
	if uninstalling {
		return api.KindPushSecret, nil
	}
	if parentOf(ps) == "" || ps.DeletionTimestamp == nil {
		return "", nil
	}
	uninstalling, err = r.options.ClusterPushSecrets.Uninstalling(ctx)
	if uninstalling || apierrors.IsNotFound(err) {
		return api.KindClusterPushSecret, nil
	}
	return "", err
}

// storeGone also holds for a store that goes with its CRD, which may happen before the PushSecrets' does.
func (r *Reconciler) storeGone(ctx context.Context, id store.ID) (bool, error) {
	object := r.options.Stores.Object(id)
	if object == nil {
		return true, nil
	}
	if object.DeletionTimestamp == nil {
		return false, nil
	}
	return r.options.Stores.Kind(id.Kind).Uninstalling(ctx)
}
