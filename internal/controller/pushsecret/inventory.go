package pushsecret

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/secret"
	"syncd/internal/store"
)

// RemoteRef is a remote secret, or one property of it, in one store.
type RemoteRef struct {
	Store store.ID
	api.PushRemoteRef
	// Metadata is that of the entry, as JSON. It can name a namespace or a vault.
	Metadata string
}

func refTo(id store.ID, data api.PushData) RemoteRef {
	return RemoteRef{Store: id, PushRemoteRef: data.Match.RemoteRef, Metadata: data.MetadataText()}
}

func (r RemoteRef) wholeSecret() RemoteRef {
	r.Property = ""
	return r
}

func (r RemoteRef) destination() providers.Destination {
	to := providers.Destination{Key: r.RemoteKey, Property: r.Property}
	if r.Metadata != "" {
		to.Metadata = json.RawMessage(r.Metadata)
	}
	return to
}

// hash is stored in the record, so how it is computed must not change.
func (r RemoteRef) hash() string {
	return secret.Hash(fmt.Appendf(nil, "%q", []string{r.Store.Kind, r.Store.Name, r.RemoteKey, r.Property, r.Metadata}))[:8]
}

// inventory is what a PushSecret has pushed, and so all that it may delete.
type inventory map[RemoteRef]api.PushData

// listedIn returns all that the status lists, whoever wrote it.
func listedIn(ps *api.PushSecret) inventory {
	listed := inventory{}
	for storeName, entries := range ps.Status.SyncedPushSecrets {
		kind, name, _ := strings.Cut(storeName, "/")
		id := store.IDOf(api.StoreRef{Kind: kind, Name: name}, ps.Namespace)
		for _, entry := range entries {
			listed[refTo(id, entry)] = entry
		}
	}
	return listed
}

// inventoryOf returns those of the listed entries that the PushSecret has written. Under IfNotExists,
// ESO also lists what it has skipped, which belongs to somebody else.
func inventoryOf(ps *api.PushSecret) inventory {
	listed := listedIn(ps)
	replaces := ps.Spec.UpdatePolicy != api.PushIfNotExists
	recorded, writtenBySyncd := recordIn(ps.Status.Conditions)
	switch {
	case !writtenBySyncd && !replaces:
		return inventory{}
	case recorded.Own == nil:
		return listed
	case replaces && !specEdited(ps):
		// Whichever controller has synced this spec has written all that it lists.
		return listed
	}
	own := sets.New(strings.Fields(*recorded.Own)...)
	maps.DeleteFunc(listed, func(ref RemoteRef, _ api.PushData) bool { return !own.Has(ref.hash()) })
	return listed
}

// hashes gives the inventory as the record's Own.
func (i inventory) hashes() string {
	var hashes []string
	for _, ref := range i.refs() {
		hashes = append(hashes, ref.hash())
	}
	return strings.Join(hashes, " ")
}

// untrack forgets entries, and does nothing to their remote values.
func (i inventory) untrack(refs ...RemoteRef) {
	for _, ref := range refs {
		delete(i, ref)
	}
}

// without returns the entries that other lacks, or nil.
func (i inventory) without(other inventory) inventory {
	rest := maps.Clone(i)
	rest.untrack(other.refs()...)
	if len(rest) == 0 {
		return nil
	}
	return rest
}

// refs lists the entries in a fixed order, store by store.
func (i inventory) refs() []RemoteRef {
	return slices.SortedFunc(maps.Keys(i), func(a, b RemoteRef) int {
		return cmp.Or(
			compareStores(a.Store, b.Store),
			cmp.Compare(a.RemoteKey, b.RemoteKey),
			cmp.Compare(a.Property, b.Property),
			cmp.Compare(a.Metadata, b.Metadata),
		)
	})
}

func (i inventory) stores() []store.ID {
	var ids []store.ID
	for _, ref := range i.refs() {
		ids = append(ids, ref.Store)
	}
	return slices.Compact(ids)
}

// secretKeys lists the keys of the source that the entries were pushed from.
func (i inventory) secretKeys() []string {
	keys := sets.New[string]()
	for _, entry := range i {
		keys.Insert(entry.Match.SecretKey)
	}
	return sets.List(keys.Delete(""))
}

// status gives the inventory as status.syncedPushSecrets.
func (i inventory) status() map[string]map[string]api.PushData {
	synced := map[string]map[string]api.PushData{}
	for _, ref := range i.refs() {
		storeName := ref.Store.Kind + "/" + ref.Store.Name
		if synced[storeName] == nil {
			synced[storeName] = map[string]api.PushData{}
		}
		entries := synced[storeName]
		entries[freeName(entries, nameOf(ref.PushRemoteRef))] = i[ref]
	}
	return synced
}

// freeName adds a number to a name that is taken. Those who read the status go by the entries, not by their names.
func freeName(entries map[string]api.PushData, name string) string {
	free := name
	for n := 2; ; n++ {
		if _, taken := entries[free]; !taken {
			return free
		}
		free = fmt.Sprintf("%s#%d", name, n)
	}
}

func nameOf(ref api.PushRemoteRef) string {
	if ref.Property == "" {
		return ref.RemoteKey
	}
	return ref.RemoteKey + "/" + ref.Property
}

func compareStores(a, b store.ID) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}
