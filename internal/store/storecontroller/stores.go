// Package storecontroller watches the stores of a cluster, checks them, and tells their users of changes.
package storecontroller

import (
	"context"
	"maps"
	"slices"
	"time"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
	"syncd/internal/store"
)

// Options configure Stores.
type Options struct {
	store.Options
	Core reconcile.CoreClient
	// ClusterSecretStores is nil if that kind is off.
	SecretStores, ClusterSecretStores reconcile.Client
	// Namespaces is nil if the daemon may not watch them.
	Namespaces reconcile.Client
	// CheckSecretStores is false if SecretStores are used, but get no status.
	CheckSecretStores bool
	// CheckInterval applies to stores that state none.
	CheckInterval time.Duration
}

// Change is news for those who use a store.
type Change struct {
	Store store.ID
	// Namespace, if set, is the only one whose users are concerned.
	Namespace string
	// Values says that reads may now give other values. Otherwise what failed may work now.
	Values bool
}

// Concerns narrows down the users of the store to those that the change is news for.
func (c Change) Concerns(users []kube.Key) []kube.Key {
	return slices.DeleteFunc(users, func(key kube.Key) bool {
		return c.Namespace != "" && key.Namespace != c.Namespace
	})
}

// Stores is the store layer of a running daemon.
type Stores struct {
	*store.Manager
	options     Options
	reconcilers map[string]*reconciler // by kind
	subscribers []func(Change)
	versions    versionCache
}

// New adds a controller for each kind of store to the manager.
func New(manager *reconcile.Manager, options Options) *Stores {
	s := &Stores{options: options, reconcilers: map[string]*reconciler{}}
	s.versions = versionCache{core: options.Core, reads: map[kube.Ref]func() string{}}
	s.Manager = store.NewManager(cachedCluster{CoreClient: options.Core, stores: s}, options.Options)
	s.addKind(manager, options.SecretStores, "secret-store", options.CheckSecretStores)
	if options.ClusterSecretStores != nil {
		s.addKind(manager, options.ClusterSecretStores, "cluster-secret-store", true)
	}
	if options.Namespaces != nil {
		options.Namespaces.OnChange(s.namespaceChanged)
	}
	manager.References.Subscribe(s.referenceChanged)
	return s
}

func (s *Stores) addKind(manager *reconcile.Manager, objects reconcile.Client, component string, checked bool) {
	r := &reconciler{stores: s, objects: objects, kind: objects.GroupVersionKind().Kind, checked: checked}
	r.controller = reconcile.NewController(manager, reconcile.Options[memory]{
		Name:          r.kind,
		Reconcile:     r.reconcile,
		Objects:       objects,
		OnChange:      r.storeChanged,
		Component:     component,
		ExportObjects: true,
	})
	s.reconcilers[r.kind] = r
}

// Kind returns the client for SecretStores or ClusterSecretStores, or nil if that kind is off.
func (s *Stores) Kind(name string) reconcile.Client {
	if r := s.reconcilers[name]; r != nil {
		return r.objects
	}
	return nil
}

// Object returns a store from the cache. It is nil if there is none, or its kind is off.
func (s *Stores) Object(id store.ID) *kube.Object {
	if objects := s.Kind(id.Kind); objects != nil {
		return objects.Get(id.Key())
	}
	return nil
}

// Subscribe adds a handler, which must not block. Call it before the manager runs.
func (s *Stores) Subscribe(handle func(Change)) { s.subscribers = append(s.subscribers, handle) }

func (s *Stores) publish(change Change) {
	for _, handle := range s.subscribers {
		handle(change)
	}
}

// referenceChanged has the stores whose credentials may have changed look at them again. It sets no
// trigger, since a store that is backing off should be checked early only if they really have.
func (s *Stores) referenceChanged(ref kube.Ref) {
	s.versions.forget(ref)
	for _, id := range s.MarkStale(ref) {
		s.reconcilers[id.Kind].controller.Enqueue(queue.High, 0, id.Key())
	}
}

func (s *Stores) namespaceChanged(change kube.Change[*kube.Object]) {
	if change.New == nil {
		s.ForgetNamespace(change.Key.Name)
		return
	}
	relabelled := change.Old != nil && !maps.Equal(change.Old.Labels, change.New.Labels)
	if !relabelled || s.options.ClusterSecretStores == nil {
		return
	}
	// A store's conditions may admit the namespace now.
	for _, object := range s.options.ClusterSecretStores.List("") {
		if object.Spec.Contains(`"namespaceSelector"`) {
			s.publish(Change{Store: store.ID{Kind: api.KindClusterSecretStore, Name: object.Name}, Namespace: change.Key.Name})
		}
	}
}

// cachedCluster is a store.Cluster that answers from the caches what they have, and reads the rest.
type cachedCluster struct {
	reconcile.CoreClient
	stores *Stores
}

func (c cachedCluster) Store(_ context.Context, id store.ID) (*store.Object, error) {
	if c.stores.Kind(id.Kind) == nil {
		return nil, providers.Errorf(providers.InvalidSpec, "%s %q cannot be used, because this daemon does not serve that kind", id.Kind, id.Name)
	}
	object := c.stores.Object(id)
	if object == nil {
		return nil, nil
	}
	return &store.Object{UID: object.UID, Generation: object.Generation, Spec: object.Spec.JSON(), Annotations: object.Annotations}, nil
}

func (c cachedCluster) NamespaceLabels(ctx context.Context, name string) (map[string]string, error) {
	if namespaces := c.stores.options.Namespaces; namespaces != nil {
		if namespace := namespaces.Get(kube.Key{Name: name}); namespace != nil {
			return namespace.Labels, nil
		}
	}
	return c.CoreClient.NamespaceLabels(ctx, name)
}
