package pushsecret

import (
	"context"
	"strings"
	"time"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/kube"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
	"syncd/internal/render"
	"syncd/internal/store"
	"syncd/internal/store/storecontroller"
	"syncd/internal/sync"
)

// component is ESO's name for the source of these events.
const component = "pushsecret"

// The triggers say why a reconcile was asked for, where the objects themselves cannot show that.
const (
	// triggerStore says that a store or its credentials have changed.
	triggerStore queue.Triggers = 1 << iota
	// triggerStoreRecovered says that a store which failed may work now.
	triggerStoreRecovered
)

// LiveClient reads a kind without any cache. The daemon uses *kube.Resource, which documents the methods.
type LiveClient interface {
	Each(ctx context.Context, namespace string, visit func(*kube.Object) error) error
	Uninstalling(ctx context.Context) (bool, error)
}

// Options configure a Reconciler.
type Options struct {
	PushSecrets reconcile.Client
	// AllPushSecrets also reaches those of other shards.
	AllPushSecrets LiveClient
	// ClusterPushSecrets tells whether the CRD of that kind is being deleted.
	ClusterPushSecrets LiveClient
	Core               reconcile.CoreClient
	Stores             *storecontroller.Stores
	Generators         *generators.Runner
	Renderer           render.Renderer
	// LeaseGrace is how long a replaced credential stays valid, for its users to pick up the new one.
	LeaseGrace time.Duration
}

// Reconciler is the controller of the PushSecrets.
type Reconciler struct {
	options    Options
	manager    *reconcile.Manager
	scope      kube.Scope
	controller *reconcile.Controller[memory]
	events     reconcile.EventRecorder
	// byStore finds the PushSecrets that write to a store. byReference finds those that read an
	// object, or select among its kind.
	byStore, byReference *reconcile.Index[kube.Key]
}

// New adds the controller to the manager.
func New(manager *reconcile.Manager, options Options) *Reconciler {
	r := &Reconciler{options: options, manager: manager, scope: manager.Scope, events: manager.EventRecorder(options.PushSecrets.GroupVersionKind(), component)}
	r.controller = reconcile.NewController(manager, reconcile.Options[memory]{
		Name:          api.KindPushSecret,
		Reconcile:     r.Reconcile,
		Objects:       options.PushSecrets,
		OnChange:      r.objectChanged,
		Component:     component,
		ExportObjects: true,
	})
	r.byStore = r.controller.NewIndex()
	r.byReference = r.controller.NewIndex()

	options.Stores.Subscribe(r.storeChanged)
	manager.References.Subscribe(r.referenceChanged)
	// A store's labels and its deletion change which stores a PushSecret selects.
	for _, stores := range storeClients(options.Stores) {
		kind := stores.GroupVersionKind().Kind
		stores.OnChange(func(change kube.Change[*kube.Object]) {
			if isEdit(change) {
				r.referenceChanged(store.ID{Kind: kind, Namespace: change.Key.Namespace, Name: change.Key.Name})
			}
		})
	}
	return r
}

// storeClients returns the kinds of store that are served.
func storeClients(stores *storecontroller.Stores) []reconcile.Client {
	var clients []reconcile.Client
	for _, kind := range []string{api.KindSecretStore, api.KindClusterSecretStore} {
		if client := stores.Kind(kind); client != nil {
			clients = append(clients, client)
		}
	}
	return clients
}

// isEdit leaves out changes of the status, and what was there at the start.
func isEdit(change kube.Change[*kube.Object]) bool {
	if change.Initial {
		return false
	}
	return change.Old == nil || change.New == nil || kube.Edited(change.Old, change.New)
}

func (r *Reconciler) objectChanged(change kube.Change[*kube.Object]) {
	object := change.New
	if object == nil {
		return
	}
	// A deletion may be waiting for the daemon of another class to take its entries out of the status.
	deleting := object.DeletionTimestamp != nil
	if change.Initial {
		r.controller.Add(change.Key, partitionOf(object), queue.Normal, 0)
	} else if isEdit(change) || deleting {
		r.controller.Add(change.Key, partitionOf(object), queue.High, 0)
	}
}

// partitionOf names every store that an object writes to, so that one which hangs holds up only its own users.
func partitionOf(object *kube.Object) string {
	var names []string
	for _, ref := range object.Spec.Get("secretStoreRefs").Array() {
		id := store.IDOf(api.StoreRef{Kind: ref.Get("kind").Str, Name: ref.Get("name").Str}, object.Namespace)
		names = append(names, id.String()+ref.Get("labelSelector").Raw)
	}
	return strings.Join(names, ",")
}

// referenceChanged sets no trigger: the reconcile compares versions to see whether anything has changed.
func (r *Reconciler) referenceChanged(ref kube.Ref) {
	r.controller.Enqueue(queue.Normal, 0, r.byReference.Dependants(ref)...)
}

func (r *Reconciler) storeChanged(change storecontroller.Change) {
	trigger := triggerStoreRecovered
	if change.Values {
		trigger = triggerStore
	}
	r.controller.Enqueue(queue.Normal, trigger, change.Concerns(r.byStore.Dependants(change.Store))...)
}

// indexReferences comes before anything is read, so that no change is missed.
func (r *Reconciler) indexReferences(ps *api.PushSecret, pushed inventory, stamp string) {
	refs := append(pushed.stores(), storecontroller.ToWatchFor(stamp)...)
	for _, ref := range ps.Spec.SecretStoreRefs {
		refs = append(refs, storeID(ref, ps.Namespace))
	}
	if source := ps.Spec.Selector.Secret; source != nil {
		refs = append(refs, kube.Ref{Kind: kube.KindSecret, Namespace: ps.Namespace, Name: source.Name})
	}
	refs = append(refs, sync.SourceRefs(ps.Spec.Template, ps.Namespace)...)
	r.byReference.Set(kube.KeyOf(ps), refs...)
}
