package sync

import (
	"maps"
	"slices"
	"sync"

	"syncd/internal/generators"
	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/sync/target"
)

// deletedTargets remembers the targets that were deleted with work on record. In the middle of a rollout,
// the remaining restarts would otherwise be lost, and the absence of a record would say that they had
// succeeded. Leases would never be revoked. The zero value is ready.
type deletedTargets struct {
	mu        sync.Mutex
	summaries map[kube.Key]*target.Summary
}

// note keeps such a target until it is back, or until its ExternalSecrets have gone and another is kept.
func (d *deletedTargets) note(change kube.Change[*target.Summary], externalSecrets reconcile.Client) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.summaries, change.Key)
	if change.New != nil || change.Old == nil {
		return
	}
	if !isStillNeeded(change.Old, externalSecrets) && !isStaged(change.Old) {
		return
	}
	maps.DeleteFunc(d.summaries, func(_ kube.Key, summary *target.Summary) bool { return !isStillNeeded(summary, externalSecrets) })
	if d.summaries == nil {
		d.summaries = map[kube.Key]*target.Summary{}
	}
	d.summaries[change.Key] = change.Old
}

// isStillNeeded reports whether a target records a rollout or a lease of an ExternalSecret that exists.
func isStillNeeded(summary *target.Summary, externalSecrets reconcile.Client) bool {
	for _, record := range target.RolloutsIn(summary.Annotations) {
		if externalSecrets.Get(kube.Key{Namespace: summary.Namespace, Name: record.ExternalSecret}) != nil {
			return true
		}
	}
	owners := target.LeaseOwnersIn(summary.Annotations)
	if len(owners) == 0 {
		return false
	}
	ownsLease := func(object *kube.Object) bool { return slices.Contains(owners, object.UID) }
	return slices.ContainsFunc(externalSecrets.List(summary.Namespace), ownsLease)
}

// isStaged reports whether a Secret is that of a child in a stage, which its parent makes again if it has gone.
func isStaged(secret *target.Summary) bool {
	for _, record := range target.RolloutsIn(secret.Annotations) {
		if record.Soak > 0 {
			return true
		}
	}
	return false
}

// lastAnnotations returns those of a target as it was last seen, whether or not the cache knows of its deletion yet.
func (t *targets) lastAnnotations(key kube.Key) map[string]string {
	last := t.cache.Get(key)
	if last == nil {
		t.deleted.mu.Lock()
		defer t.deleted.mu.Unlock()
		last = t.deleted.summaries[key]
	}
	if last == nil {
		return nil
	}
	return last.Annotations
}

// replacedState returns the state of the object's own values that new ones replace, or nil.
func replacedState(seen *observed) *generators.State {
	// A peer revokes its own leases.
	if seen.fromPeer() {
		return nil
	}
	if seen.Generated != nil {
		return &seen.Generated.State
	}
	if seen.Live != nil || seen.Previous != nil {
		return nil
	}
	lost := target.GeneratedStateIn(seen.targets.lastAnnotations(targetRef(seen.ES).Key()), seen.ES.Name)
	if lost == nil || lost.UID != seen.ES.UID {
		return nil
	}
	return &lost.State
}
