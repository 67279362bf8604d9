package diff

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"syncd/internal/api"
	"syncd/internal/api/genapi"
	"syncd/internal/controller/pushsecret"
	"syncd/internal/generators"
	allgenerators "syncd/internal/generators/all"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/store"
)

// Stopped is a store, generator or PushSecret that the daemon would refuse.
type Stopped struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Error     string `json:"error"`
	// Remedy is set unless Error ends with one.
	Remedy string `json:"remedy,omitempty"`
}

// refusalFunc says why the daemon would refuse an object. It gives nil for any other failure, such
// as a service that cannot be reached from here.
type refusalFunc func(context.Context, *kube.Resource, *kube.Object) error

// StoppedStores authenticates as each store of a namespace, or as every store if that is empty.
func (c *Comparer) StoppedStores(ctx context.Context, namespace string) ([]Stopped, error) {
	kinds := []*kube.Resource{c.Cluster.Kinds[api.KindSecretStore]}
	if namespace == "" {
		kinds = append(kinds, c.Cluster.Kinds[api.KindClusterSecretStore])
	}
	return findStopped(ctx, kinds, namespace, func(ctx context.Context, kind *kube.Resource, object *kube.Object) error {
		verdict, _ := c.Fetcher.Stores.Check(ctx, store.ID{Kind: kind.Kind, Namespace: object.Namespace, Name: object.Name})
		return onlyRefusal(verdict.Err)
	})
}

// StoppedGenerators runs no generator. A ClusterGenerator depends on its consumer, and is checked with that.
func (c *Comparer) StoppedGenerators(ctx context.Context, namespace string) ([]Stopped, error) {
	served, err := c.Cluster.Discover(ctx, genapi.Group, genapi.Version)
	if err != nil {
		return nil, err
	}
	registry := allgenerators.Generators()
	var kinds []*kube.Resource
	for _, kind := range slices.Sorted(maps.Keys(registry)) {
		if registry[kind].Check != nil {
			kinds = append(kinds, served[kind])
		}
	}
	return findStopped(ctx, kinds, namespace, func(ctx context.Context, kind *kube.Resource, object *kube.Object) error {
		return c.generatorRefusal(ctx, &api.GeneratorRef{Kind: kind.Kind, Name: object.Name}, object.Namespace)
	})
}

// StoppedPushSecrets checks the generator, the stores and the values of each PushSecret, and pushes nothing.
func (c *Comparer) StoppedPushSecrets(ctx context.Context, namespace string) ([]Stopped, error) {
	kinds := []*kube.Resource{c.Cluster.Kinds[api.KindPushSecret]}
	return findStopped(ctx, kinds, namespace, func(ctx context.Context, _ *kube.Resource, object *kube.Object) error {
		if object.DeletionTimestamp != nil {
			return nil
		}
		ps := &api.PushSecret{ObjectMeta: object.ObjectMeta}
		if err := json.Unmarshal(object.Spec.JSON(), &ps.Spec); err != nil {
			return fmt.Errorf("spec: %w", err)
		}
		return c.pushRefusal(ctx, ps)
	})
}

func (c *Comparer) pushRefusal(ctx context.Context, ps *api.PushSecret) error {
	if err := c.generatorRefusal(ctx, ps.Spec.Selector.GeneratorRef, ps.Namespace); err != nil {
		return err
	}
	stores, err := c.pushStores(ctx, ps)
	if err != nil {
		return err
	}
	hasProperty := func(data api.PushData) bool { return data.Match.RemoteRef.Property != "" }
	use := storeUse{namespace: ps.Namespace, pushesProperty: slices.ContainsFunc(ps.Spec.Data, hasProperty)}
	served := false
	for _, selected := range stores {
		use.store = selected.ID
		err := c.checkUse(ctx, use)
		if onlyRefusal(err) != nil {
			return err
		}
		served = served || !errors.Is(err, store.ErrOtherClass)
	}
	if !served {
		return nil
	}
	dryRun := pushsecret.DryRun{Core: c.Cluster.Client, Stores: c.Fetcher.Stores, Generators: c.generators(), Renderer: c.Renderer}
	if err := dryRun.Check(ctx, ps, stores); err != nil && !errors.Is(err, store.ErrOtherClass) {
		return pushError{err}
	}
	return nil
}

// pushError is a failure to make a PushSecret's values, or to send them as they are.
type pushError struct{ error }

func (e pushError) Unwrap() error { return e.error }

func (c *Comparer) generators() *generators.Runner {
	return &generators.Runner{Registry: allgenerators.Generators(), Specs: c.Cluster, Stores: c.Fetcher.Stores}
}

// findStopped asks refusalOf about each object of the kinds. A kind that the cluster lacks is nil.
func findStopped(ctx context.Context, kinds []*kube.Resource, namespace string, refusalOf refusalFunc) ([]Stopped, error) {
	var all []*Stopped
	var group errgroup.Group
	group.SetLimit(atOnce)
	var failures []error
	for _, kind := range kinds {
		if kind == nil {
			continue
		}
		err := kind.Each(ctx, namespace, func(object *kube.Object) error {
			candidate := &Stopped{Kind: kind.Kind, Namespace: object.Namespace, Name: object.Name}
			all = append(all, candidate)
			group.Go(func() error {
				if err := refusalOf(ctx, kind, object); err != nil {
					candidate.Error = err.Error()
					candidate.Remedy = remedyForError(err)
				}
				return nil
			})
			return nil
		})
		if err != nil {
			failures = append(failures, fmt.Errorf("listing %s: %w", kind.Plural, err))
		}
	}
	_ = group.Wait()
	var stopped []Stopped
	for _, candidate := range all {
		if candidate.Error != "" {
			stopped = append(stopped, *candidate)
		}
	}
	return stopped, errors.Join(failures...)
}

func onlyRefusal(err error) error {
	if errors.Is(err, providers.ErrNotAllowed) || errors.Is(err, store.ErrNotAdmitted) || providers.Is(err, providers.InvalidSpec) {
		return err
	}
	return nil
}

// generatorRefusal says why the daemon would refuse to run a generator. A nil reference gives nil.
func (c *Comparer) generatorRefusal(ctx context.Context, ref *api.GeneratorRef, namespace string) error {
	if ref == nil {
		return nil
	}
	loaded, err := c.generators().Load(ctx, *ref, namespace)
	if err == nil {
		err = loaded.Check(ctx)
	}
	return onlyRefusal(err)
}

// storeUse is what a PushSecret asks of a store.
type storeUse struct {
	store          store.ID
	namespace      string
	pushesProperty bool
}

// pushStores lists the stores that a PushSecret selects.
func (c *Comparer) pushStores(ctx context.Context, ps *api.PushSecret) ([]pushsecret.Store, error) {
	needsLabels := slices.ContainsFunc(ps.Spec.DataTo, func(to api.PushDataTo) bool { return to.StoreRef != nil && to.StoreRef.LabelSelector != nil })
	var stores []pushsecret.Store
	for _, ref := range ps.Spec.SecretStoreRefs {
		id := store.IDOf(api.StoreRef{Kind: ref.Kind, Name: ref.Name}, ps.Namespace)
		if ref.LabelSelector == nil && !needsLabels {
			stores = append(stores, pushsecret.Store{ID: id})
			continue
		}
		selector, err := metav1.LabelSelectorAsSelector(ref.LabelSelector)
		if err != nil {
			return nil, fmt.Errorf("spec.secretStoreRefs: %w", err)
		}
		candidates, err := c.Cluster.List(ctx, id.Kind, id.Namespace)
		if err != nil {
			return nil, fmt.Errorf("its stores cannot be checked: %w", err)
		}
		for _, candidate := range candidates {
			named := ref.LabelSelector == nil && candidate.Name == ref.Name
			if named || selector.Matches(labels.Set(candidate.Labels)) {
				id.Name = candidate.Name
				stores = append(stores, pushsecret.Store{ID: id, Labels: candidate.Labels})
			}
		}
	}
	return stores, nil
}

// checkUse checks a use once, however many PushSecrets share it.
func (c *Comparer) checkUse(ctx context.Context, use storeUse) error {
	check, _ := c.storeChecks.LoadOrStore(use, sync.OnceValue(func() error {
		handle, err := c.Fetcher.Stores.Open(ctx, use.store, use.namespace)
		if err != nil {
			return err
		}
		_, _, err = handle.Check(ctx)
		ignoresProperty := handle.Definition().Provider.SlotOf != nil
		if onlyRefusal(err) == nil && use.pushesProperty && !ignoresProperty {
			err = handle.InspectPusher(ctx, propertyRefusal)
		}
		return err
	}))
	return check.(func() error)()
}

// propertyRefusal only looks at the client's type, and sends nothing.
func propertyRefusal(pusher providers.Pusher) error {
	if _, ok := pusher.(providers.PropertyPusher); ok {
		return nil
	}
	push := providers.Push{Destination: providers.Destination{Property: "any"}}
	return push.RefuseProperty("its provider")
}
