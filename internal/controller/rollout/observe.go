package rollout

import (
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/sync/stage"
	"syncd/internal/sync/target"
	"syncd/internal/validation"
)

// change is one change to the data of one Secret, for which workloads may still have to restart.
type change struct {
	// Rollout is the record as it should be. A pass edits it, and then saves it.
	target.Rollout
	secret *target.Summary
	// annotation and storedText are how the Secret stores the record, and stored is what they say.
	annotation, storedText string
	stored                 target.Rollout

	// externalSecret is nil if it has gone, and then there are no targets.
	externalSecret *kube.Object
	targets        restartTargets
	problems       []validation.Problem
	sequential     bool
	// suspension holds back the restarts that have not begun.
	suspension validation.Suspension
	pace       *pace

	// finished says that the record is to be taken off the Secret.
	finished bool
	// unsaved says that a write of the record has failed, so that nothing more may be built on it.
	unsaved bool
}

func (c *change) key() kube.Key {
	return kube.Key{Namespace: c.secret.Namespace, Name: c.ExternalSecret}
}

// remember notes that the Secret now has the record as it is.
func (c *change) remember(text string) {
	c.storedText = text
	c.stored = c.Rollout
	c.stored.Restarts = slices.Clone(c.Restarts)
}

// observe gathers the changes of a namespace from the caches.
func (c *controller) observe(ctx context.Context, request reconcile.Request[memory]) (*pass, error) {
	p := &pass{controller: c, namespace: request.Key.Namespace, now: request.Now, memory: request.State, pendingIDs: sets.New[string]()}
	for _, listed := range c.secrets.List(p.namespace) {
		if len(listed.Annotations) == 0 {
			continue
		}
		// Only Get has caught up with this controller's own writes.
		secret := c.secrets.Get(kube.Key{Namespace: p.namespace, Name: listed.Name})
		for annotation, record := range recordsOf(secret) {
			p.pendingIDs.Insert(record.ID)
			pending := c.newChange(secret, annotation, record)
			served, err := c.serves(ctx, pending)
			if err != nil {
				return nil, err
			}
			if served {
				pending.pace = p.memory.paceOf(record.ID)
				p.changes = append(p.changes, pending)
			}
		}
	}
	maps.DeleteFunc(p.memory.paces, func(id string, _ *pace) bool { return !p.pendingIDs.Has(id) })
	c.otherShards.keepOnly(p.namespace, p.pendingIDs)
	// The oldest change gets the namespace's next place.
	slices.SortStableFunc(p.changes, func(a, b *change) int { return a.At.Compare(b.At) })
	return p, nil
}

func (c *controller) newChange(secret *target.Summary, annotation string, record target.Rollout) *change {
	pending := &change{Rollout: record, secret: secret, annotation: annotation}
	pending.remember(secret.Annotations[annotation])
	pending.externalSecret = c.externalSecrets.Get(pending.key())
	text, annotated := annotationOf(pending.externalSecret)
	if !annotated {
		pending.Restarts = nil
		pending.finished = true
		return pending
	}
	pending.targets, pending.problems = parseRestartTargets(text)
	pending.sequential = isSequential(pending.externalSecret)
	pending.Soak = soakOf(pending.externalSecret)
	if !record.Rollback {
		pending.suspension = suspensionOf(pending.externalSecret)
	}
	return pending
}

func soakOf(externalSecret *kube.Object) time.Duration {
	if place := stage.PlaceOf(externalSecret); place != nil {
		return place.Soak.Duration
	}
	return 0
}

// suspensionOf treats an annotation that cannot be read as a suspension, since somebody has tried to set one.
func suspensionOf(externalSecret *kube.Object) validation.Suspension {
	suspension, problems := validation.SuspensionOf(externalSecret.Annotations)
	if len(problems) > 0 {
		return validation.Suspension{Indefinite: true}
	}
	return suspension
}

// isSequential treats an order that cannot be read as sequential, which is the more careful one.
func isSequential(externalSecret *kube.Object) bool {
	sequential, problems := validation.RolloutOrder(externalSecret.Annotations)
	return sequential || len(problems) > 0
}

// serves reports whether a change is this daemon's to deal with.
func (c *controller) serves(ctx context.Context, change *change) (bool, error) {
	if change.Class != c.class {
		return false, nil
	}
	if change.externalSecret != nil {
		return true, nil
	}
	// The parent makes a deleted child again, and its stage must then still know how the restarts went.
	if change.Soak > 0 || c.otherShards.has(change.secret.Namespace, change.ID) {
		return false, nil
	}
	if c.manager.Scope.Selector == "" {
		return true, nil
	}
	// An ExternalSecret that is not in the cache is either in another shard, or has gone and left
	// a change that only needs clearing.
	_, err := c.externalSecretAPI.Get(ctx, change.key())
	if err == nil {
		c.otherShards.add(change.secret.Namespace, change.ID)
	}
	return apierrors.IsNotFound(err), kube.IgnoreNotFound(err)
}
