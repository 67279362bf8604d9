package notification

import (
	"context"
	gosync "sync"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers/keyrules"
	"syncd/internal/reconcile"
	"syncd/internal/store"
	"syncd/internal/store/storecontroller"
)

// sourceWatch labels the metrics of the stores that have the watch annotation.
const sourceWatch = "watch"

// storeWatches puts into the index each store that changes can be reported for, and watches those that ask for it.
type storeWatches struct {
	receiver *Receiver
	manager  *reconcile.Manager
	stores   *storecontroller.Stores
	index    *index
	notify   func(notifications)

	// mu guards the fields below, and puts the changes to the stores in order.
	mu gosync.Mutex
	// started says that the caches are full.
	started bool
	stop    map[store.ID]func()
}

// attach follows the stores from the moment that the manager's caches are full, and calls indexed once
// the index has them.
func (w *storeWatches) attach(indexed func()) {
	w.eachKind(func(kind string, cache reconcile.Client) {
		cache.OnChange(func(change kube.Change[*kube.Object]) { w.storeChanged(kind, change) })
	})
	w.manager.AddLoop(func(context.Context) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.started = true
		w.eachKind(func(kind string, cache reconcile.Client) {
			for _, object := range cache.List("") {
				w.replace(store.ID{Kind: kind, Namespace: object.Namespace, Name: object.Name})
			}
		})
		indexed()
	})
}

func (w *storeWatches) eachKind(visit func(kind string, cache reconcile.Client)) {
	for _, kind := range []string{api.KindSecretStore, api.KindClusterSecretStore} {
		if cache := w.stores.Kind(kind); cache != nil {
			visit(kind, cache)
		}
	}
}

func (w *storeWatches) storeChanged(kind string, change kube.Change[*kube.Object]) {
	if change.Old != nil && change.New != nil && watchedAlike(change.Old, change.New) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.started {
		w.replace(store.ID{Kind: kind, Namespace: change.Key.Namespace, Name: change.Key.Name})
	}
}

func watchedAlike(old, current *kube.Object) bool {
	oldText, wasSet := old.Annotations[api.AnnotationWatch]
	text, isSet := current.Annotations[api.AnnotationWatch]
	sameRules := keyrules.Source(old.Annotations) == keyrules.Source(current.Annotations)
	sameWatch := oldText == text && wasSet == isSet
	return old.UID == current.UID && old.Spec == current.Spec && sameWatch && sameRules
}

// replace starts afresh with a store as the cache has it. The caller holds mu.
func (w *storeWatches) replace(id store.ID) {
	if stop := w.stop[id]; stop != nil {
		stop()
		delete(w.stop, id)
	}
	object := w.stores.Object(id)
	annotated := false
	if object != nil {
		_, annotated = object.Annotations[api.AnnotationWatch]
	}
	var definition *store.Definition
	var rules *keyrules.Rules
	if object != nil && (annotated || w.receiver.config.anyOn()) {
		definition, rules = definitionOf(w.stores.Manager, id.Kind, object)
	}
	indexed := w.index.setStore(id, definition, rules)
	if indexed != nil && annotated {
		w.stop[id] = w.start(object, definition, indexed)
	}
}

// definitionOf returns nil for a store that this daemon cannot read from.
func definitionOf(stores *store.Manager, kind string, object *kube.Object) (*store.Definition, *keyrules.Rules) {
	definition, err := store.Parse(kind, object.Spec.JSON(), stores.Providers)
	if err != nil || !stores.ServesClass(definition.Spec.Controller) {
		return nil, nil
	}
	rules, err := definition.KeyRules(object.Annotations)
	if err != nil {
		return nil, nil
	}
	return definition, rules
}

// start watches a store until stop is called or the replica no longer leads.
func (w *storeWatches) start(object *kube.Object, definition *store.Definition, indexed *indexedStore) (stop func()) {
	id := indexed.id
	events := w.manager.EventRecorder(w.stores.Kind(id.Kind).GroupVersionKind(), "syncd")
	health := &watchHealth{
		clock:    w.manager.Clock,
		warn:     func(ctx context.Context, event reconcile.Event) { events.Record(ctx, object, event) },
		up:       w.receiver.watchUp.WithLabelValues(id.Kind, id.Namespace, id.Name),
		failures: w.receiver.failures.WithLabelValues(sourceWatch),
		failing:  map[string]warning{},
	}
	// The series must go before a successor makes its own, and so cannot wait for the goroutine.
	dropSeries := gosync.OnceFunc(func() { w.receiver.watchUp.DeleteLabelValues(id.Kind, id.Namespace, id.Name) })
	ctx, cancel := context.WithCancel(context.Background())
	stop = func() {
		cancel()
		dropSeries()
	}
	w.manager.Start(func(leaderCtx context.Context) {
		defer dropSeries()
		defer context.AfterFunc(leaderCtx, cancel)()
		interval, err := definition.WatchInterval(object.Annotations)
		watch := &storeWatch{storeWatches: w, indexed: indexed, interval: interval, health: health}
		if err == nil {
			health.up.Set(1)
			watch.run(ctx)
		}
		// Only an invalid annotation gets here before ctx ends. Its warning is repeated, because events expire.
		for ctx.Err() == nil {
			health.failed(ctx, "", err)
			watch.wait(ctx, repeatWarning, nil)
		}
	})
	return stop
}

func (w *storeWatches) deliver(concerned notifications) {
	if len(concerned) > 0 {
		w.receiver.count(sourceWatch, matched)
		w.notify(concerned)
	}
}
