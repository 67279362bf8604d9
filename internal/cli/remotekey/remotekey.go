// Package remotekey finds, from their specs alone, the objects that read or push a remote secret.
package remotekey

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/providers"
	allproviders "syncd/internal/providers/all"
	"syncd/internal/store"
)

// Use says how an object uses the key. The zero value is not at all.
type Use struct {
	// How is "reads", "finds" or "pushes".
	How string
	// May says that the spec does not decide it, as with a find by tags.
	May bool
	// Version is set if an entry asks for another version than the current one.
	Version string
}

// String gives "finds" or "may find".
func (u Use) String() string {
	if !u.May {
		return u.How
	}
	if u.How == "pushes" {
		return "may push"
	}
	return "may " + strings.TrimSuffix(u.How, "s")
}

// note keeps the surest use.
func (u *Use) note(how string, answer match) {
	isSurer := answer == yes && u.May
	if answer != no && (u.How == "" || isSurer) {
		u.How = how
		u.May = answer == maybe
	}
}

// Finder looks for one key. It is not for concurrent use.
type Finder struct {
	key       string
	cluster   store.Cluster
	providers providers.Registry
	stores    map[store.ID]*spelling
}

// NewFinder takes a secret's name at its service, an ID such as an ARN, or a key as a spec writes it.
func NewFinder(cluster store.Cluster, key string) *Finder {
	return &Finder{key: key, cluster: cluster, providers: allproviders.Providers(), stores: map[store.ID]*spelling{}}
}

// UseBy looks at an ExternalSecret or a PushSecret.
func (f *Finder) UseBy(ctx context.Context, object cli.Object) (use Use, err error) {
	if object.Kind == api.KindPushSecret {
		use, err = f.pushes(ctx, object.Object)
	} else {
		use, err = f.reads(ctx, object.Object)
	}
	if err != nil {
		return use, fmt.Errorf("%s: %w", object, err)
	}
	return use, nil
}

func (f *Finder) spellingOf(ctx context.Context, ref api.StoreRef, namespace string) (*spelling, error) {
	id := store.IDOf(ref, namespace)
	if known := f.stores[id]; known != nil {
		return known, nil
	}
	object, err := f.cluster.Store(ctx, id)
	if err != nil {
		return nil, err
	}
	var definition *store.Definition
	if object != nil {
		if parsed, err := store.Parse(id.Kind, object.Spec, f.providers); err == nil {
			definition = parsed
		}
	}
	f.stores[id] = newSpelling(f.key, definition)
	return f.stores[id], nil
}

func (f *Finder) reads(ctx context.Context, object *kube.Object) (use Use, _ error) {
	es, err := cli.ExternalSecretOf(object)
	if err != nil {
		return use, err
	}
	type entry struct {
		source *api.SourceRef
		ref    *api.RemoteRef
		find   *api.Find
	}
	var entries []entry
	for i, data := range es.Spec.Data {
		entries = append(entries, entry{source: data.SourceRef, ref: &es.Spec.Data[i].RemoteRef})
	}
	for _, from := range es.Spec.DataFrom {
		if from.Generator() == nil {
			entries = append(entries, entry{source: from.SourceRef, ref: from.Extracted(), find: from.Find})
		}
	}
	for _, e := range entries {
		spelt, err := f.spellingOf(ctx, es.Spec.StoreFor(e.source), es.Namespace)
		switch {
		case err != nil:
			return use, err
		case e.ref != nil:
			answer := spelt.names(e.ref.Key)
			use.note("reads", answer)
			if answer != no && spelt.pinsVersion(e.ref) {
				use.Version = e.ref.Version
			}
		case e.find != nil:
			use.note("finds", spelt.foundBy(e.find))
		}
	}
	return use, nil
}

// pushes also asks the status, since only that shows where selectors and rewrites have led.
func (f *Finder) pushes(ctx context.Context, object *kube.Object) (use Use, _ error) {
	var spec api.PushSecretSpec
	if _, err := kube.DecodeSpec(object.Spec.JSON(), &spec); err != nil {
		return use, err
	}
	type destination struct {
		store api.StoreRef
		key   string
	}
	var all []destination
	for _, ref := range spec.SecretStoreRefs {
		to := api.StoreRef{Kind: ref.StoreKind(), Name: ref.Name}
		for _, data := range spec.Data {
			all = append(all, destination{to, data.Match.RemoteRef.RemoteKey})
		}
		for _, data := range spec.DataTo {
			all = append(all, destination{to, data.RemoteKey})
		}
	}
	pushed := kube.StatusOf[api.PushSecretStatus](object).SyncedPushSecrets
	for _, storeName := range slices.Sorted(maps.Keys(pushed)) {
		kind, name, _ := strings.Cut(storeName, "/")
		for _, data := range pushed[storeName] {
			all = append(all, destination{api.StoreRef{Kind: kind, Name: name}, data.Match.RemoteRef.RemoteKey})
		}
	}
	for _, to := range all {
		spelt, err := f.spellingOf(ctx, to.store, object.Namespace)
		if err != nil {
			return use, err
		}
		use.note("pushes", spelt.names(to.key))
	}
	return use, nil
}
