package pushsecret

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
	"syncd/internal/store"
	"syncd/internal/store/storecontroller"
)

// StoreFinalizer keeps a store while a PushSecret needs it to delete what it has pushed.
const StoreFinalizer = "secretstore.externalsecrets.io/finalizer"

// No watch tells when these reasons to keep the finalizer end, so the store is looked at again.
const (
	// recheckUninstall is for a deleted store that is still needed, since its CRD may be deleted next.
	recheckUninstall = time.Minute
	// These two are for a store that a PushSecret of another shard needs.
	recheckDeleted = 5 * time.Second
	recheckInUse   = 10 * time.Minute
)

// StoreFinalizerOptions configure AddStoreFinalizers.
type StoreFinalizerOptions struct {
	Stores *storecontroller.Stores
	// PushSecrets are those that this daemon serves. It is nil if that kind is off or has no CRD.
	PushSecrets reconcile.Client
	// AllPushSecrets also reaches those of other shards.
	AllPushSecrets LiveClient
}

// AddStoreFinalizers adds controllers that keep the finalizer on each store exactly while it is needed.
func AddStoreFinalizers(manager *reconcile.Manager, options StoreFinalizerOptions) {
	for _, stores := range storeClients(options.Stores) {
		newStoreFinalizer(manager, stores, options)
	}
}

// storeFinalizer is the controller for one kind of store.
type storeFinalizer struct {
	options    StoreFinalizerOptions
	manager    *reconcile.Manager
	stores     reconcile.Client
	kind       string
	controller *reconcile.Controller[reconcile.Brake]
}

func newStoreFinalizer(manager *reconcile.Manager, stores reconcile.Client, options StoreFinalizerOptions) *storeFinalizer {
	f := &storeFinalizer{options: options, manager: manager, stores: stores, kind: stores.GroupVersionKind().Kind}
	f.controller = reconcile.NewController(manager, reconcile.Options[reconcile.Brake]{Reconcile: f.reconcile, Objects: stores, OnChange: f.storeChanged, Component: component})
	if options.PushSecrets != nil {
		options.PushSecrets.OnChange(f.pushSecretChanged)
	}
	return f
}

func (f *storeFinalizer) storeChanged(change kube.Change[*kube.Object]) {
	if change.New != nil && (change.Initial || isEdit(change)) {
		f.controller.Add(change.Key, "", queue.Normal, 0)
	}
}

func (f *storeFinalizer) pushSecretChanged(change kube.Change[*kube.Object]) {
	if change.Initial {
		return
	}
	old, current := storeNeedsOf(change.Old), storeNeedsOf(change.New)
	if sameJSON(old.refs, current.refs) && slices.Equal(old.listed, current.listed) {
		return
	}
	// This is empty for ClusterSecretStores.
	namespace := store.IDOf(api.StoreRef{Kind: f.kind}, change.Key.Namespace).Namespace
	for _, object := range f.stores.List(namespace) {
		if old.includes(f.kind, object) != current.includes(f.kind, object) {
			f.controller.Enqueue(queue.Normal, 0, kube.KeyOf(object))
		}
	}
}

func (f *storeFinalizer) reconcile(ctx context.Context, req reconcile.Request[reconcile.Brake]) (reconcile.Result, error) {
	object := req.Object
	if !f.options.Stores.ServesClass(object.Spec.Get("controller").Str) {
		return reconcile.Result{}, reconcile.ErrNotServed
	}
	result := reconcile.Result{MaxBackoff: time.Minute}
	wanted, recheck, err := f.wanted(ctx, object)
	if err != nil {
		return result, err
	}
	if recheck > 0 {
		result.RequeueAt = req.Now.Add(recheck)
	}
	pause, err := req.State.SetFinalizer(ctx, f.manager, f.stores, object, StoreFinalizer, wanted)
	if pause != nil {
		result.Notices = pause.Warnings()
		return pause.Postpone(result, req.Now), nil
	}
	return result, err
}

// wanted reports whether a store should have the finalizer, and how soon to look again, if at all.
func (f *storeFinalizer) wanted(ctx context.Context, object *kube.Object) (wanted bool, recheck time.Duration, err error) {
	needsIt := func(ps *kube.Object) bool { return storeNeedsOf(ps).includes(f.kind, object) }
	neededHere := f.options.PushSecrets != nil && slices.ContainsFunc(f.options.PushSecrets.List(object.Namespace), needsIt)
	deleted := object.DeletionTimestamp != nil
	if !slices.Contains(object.Finalizers, StoreFinalizer) {
		// The API server accepts no new finalizer on an object that is being deleted.
		return neededHere && !deleted, 0, nil
	}

	var recheckHere time.Duration
	recheckElsewhere := recheckInUse
	if deleted {
		// Nothing remote is deleted during an uninstall, so no PushSecret needs the store then.
		if uninstalling, err := f.stores.Uninstalling(ctx); uninstalling || err != nil {
			return false, 0, err
		}
		recheckHere = recheckUninstall
		recheckElsewhere = recheckDeleted
	}
	if neededHere {
		return true, recheckHere, nil
	}
	needed, err := f.neededByAny(ctx, object.Namespace, needsIt)
	if !needed {
		return false, 0, err
	}
	return true, recheckElsewhere, err
}

// neededByAny lists live, since the cache has only this daemon's shard, and may be behind.
func (f *storeFinalizer) neededByAny(ctx context.Context, namespace string, needsIt func(*kube.Object) bool) (bool, error) {
	needed := false
	err := f.options.AllPushSecrets.Each(ctx, namespace, func(ps *kube.Object) error {
		needed = needed || needsIt(ps)
		return nil
	})
	// "Not found" means that the cluster has no such CRD.
	if kube.IgnoreNotFound(err) != nil {
		return true, fmt.Errorf("listing the PushSecrets that may need it: %w", err)
	}
	return needed, nil
}

// storeNeeds are the stores that one PushSecret may need in order to delete what it pushes.
type storeNeeds struct {
	refs []api.PushStoreRef
	// listed holds Kind/name for each store in the status.
	listed []string
}

func storeNeedsOf(ps *kube.Object) storeNeeds {
	var needs storeNeeds
	if ps == nil || ps.Spec.Get("deletionPolicy").Str != api.PushDelete {
		return needs
	}
	if ps.DeletionTimestamp == nil {
		// References that do not decode select nothing.
		_ = json.Unmarshal([]byte(ps.Spec.Get("secretStoreRefs").Raw), &needs.refs)
	} else if !slices.Contains(ps.Finalizers, Finalizer) {
		return needs
	}
	ps.Status.Get("syncedPushSecrets").ForEach(func(name, _ gjson.Result) bool {
		needs.listed = append(needs.listed, name.Str)
		return true
	})
	return needs
}

func (n storeNeeds) includes(kind string, object *kube.Object) bool {
	if slices.Contains(n.listed, kind+"/"+object.Name) {
		return true
	}
	// Nothing more is pushed to a store that is being deleted, so a mere reference does not count.
	if object.DeletionTimestamp != nil {
		return false
	}
	candidate := Store{ID: store.ID{Kind: kind, Name: object.Name}, Labels: object.Labels}
	return slices.ContainsFunc(n.refs, func(ref api.PushStoreRef) bool { return selects(&ref, candidate) })
}
