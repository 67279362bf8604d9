package sync

import (
	"context"
	"errors"
	"fmt"
	"time"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/target"
)

// genericCacheTimeout is how long a reconcile waits for the cache of a kind that is new to the daemon.
const genericCacheTimeout = 10 * time.Second

// targets is the client and the cache for one kind of target.
type targets struct {
	client  target.Client
	cache   target.Cache
	deleted deletedTargets
}

// genericTargets are targets whose cache is started at their first use.
type genericTargets struct {
	*targets
	plural      string
	waitForSync func(context.Context) bool
}

func targetRef(es *api.ExternalSecret) kube.Ref {
	return kube.Ref{Kind: target.Kind(es), Namespace: es.Namespace, Name: es.TargetName()}
}

func (r *Reconciler) watchTargets(kind string, client target.Client, cache target.Cache) *targets {
	watched := &targets{client: client, cache: cache}
	cache.OnChange(func(change kube.Change[*target.Summary]) {
		if !change.Initial {
			watched.deleted.note(change, r.options.ExternalSecrets)
			r.targetChanged(kube.Ref{Kind: kind, Namespace: change.Key.Namespace, Name: change.Key.Name}, change.Old, change.New)
		}
	})
	return watched
}

func (r *Reconciler) targetChanged(ref kube.Ref, old, summary *target.Summary) {
	// syncd's own writes come back intact, and need no second look.
	if summary == nil || !summary.Intact {
		keys := append(r.byTarget.Dependants(ref), ref.Key())
		r.controller.Enqueue(queue.High, policy.TriggerDrift, keys...)
	} else if old != nil {
		r.controller.Enqueue(queue.Normal, 0, awaitingRestarts(old, summary)...)
	}
	// The reference watcher leaves managed Secrets to this cache, so that they are not watched twice.
	r.manager.References.Publish(ref)
}

// awaitingRestarts lists the ExternalSecrets whose restarts have just succeeded, if they have a lease to revoke.
func awaitingRestarts(old, current *target.Summary) []kube.Key {
	var keys []kube.Key
	for _, before := range target.RolloutsIn(old.Annotations) {
		after := target.RolloutOf(current.Annotations, before.ExternalSecret)
		if before.Succeeded() || (after != nil && !after.Succeeded()) {
			continue
		}
		if state := target.GeneratedStateIn(current.Annotations, before.ExternalSecret); state != nil && len(state.Retired) > 0 {
			keys = append(keys, kube.Key{Namespace: current.Namespace, Name: before.ExternalSecret})
		}
	}
	return keys
}

// targetsFor returns the kind that a spec writes.
func (r *Reconciler) targetsFor(ctx context.Context, manifest *api.Manifest) (*targets, error) {
	if manifest == nil {
		return r.secrets, nil
	}
	if !r.options.AllowGenericTargets {
		return nil, reconcile.Terminal(errors.New("spec.target.manifest needs the flag --unsafe-allow-generic-targets (genericTargets.enabled in the chart)"))
	}
	generic, err := r.watchGeneric(ctx, *manifest)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, genericCacheTimeout)
	defer cancel()
	if !generic.waitForSync(ctx) {
		return nil, fmt.Errorf("the daemon cannot list and watch %s; add them to genericTargets.resources in the chart", generic.plural)
	}
	return generic.targets, nil
}

func (r *Reconciler) watchGeneric(ctx context.Context, manifest api.Manifest) (*genericTargets, error) {
	if known, ok := r.generic.Load(manifest); ok {
		return known.(*genericTargets), nil
	}
	client, err := target.DiscoverGeneric(ctx, r.options.GenericClient, manifest)
	if err != nil {
		return nil, err
	}
	cache := client.NewCache(r.manager.Unsharded())
	generic := &genericTargets{targets: r.watchTargets(manifest.Kind, client, cache), plural: client.Resource.Plural, waitForSync: cache.WaitForSync}
	if known, raced := r.generic.LoadOrStore(manifest, generic); raced {
		return known.(*genericTargets), nil
	}
	// A tenant chooses this kind, so a failure to watch it says nothing about the daemon's health.
	r.manager.Start(func(ctx context.Context) { cache.Run(ctx, nil) })
	return generic, nil
}
