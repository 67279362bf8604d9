package pushsecret

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"syncd/internal/api"
	"syncd/internal/secret"
	"syncd/internal/store"
)

// storeSelection is what spec.secretStoreRefs mean at present.
type storeSelection struct {
	// all includes stores that are being deleted or are another daemon's. usable does not.
	all    []Store
	usable []store.ID
	// deleted are the stores of this daemon that only a finalizer keeps.
	deleted []store.ID
	// versions name the generations of the usable stores.
	versions []string
	// foreign says that another daemon serves some of the stores.
	foreign bool
}

// served reports whether the PushSecret is this daemon's business at all.
func (s storeSelection) served() bool { return len(s.usable) > 0 || !s.foreign }

func (s storeSelection) beingDeleted(id store.ID) bool { return slices.Contains(s.deleted, id) }

// ownWrites leaves out the writes to stores that are not usable.
func (s storeSelection) ownWrites(writes []Write) []Write {
	return slices.DeleteFunc(writes, func(write Write) bool { return !slices.Contains(s.usable, write.Store) })
}

// hash stands for the usable stores. It is part of the record, so how it is computed must not change.
func (s storeSelection) hash() string { return secret.Hash([]byte(strings.Join(s.versions, " ")))[:16] }

// storeID has no name if the reference selects by labels.
func storeID(ref api.PushStoreRef, namespace string) store.ID {
	if ref.LabelSelector != nil {
		ref.Name = ""
	}
	return store.IDOf(api.StoreRef{Kind: ref.Kind, Name: ref.Name}, namespace)
}

// candidateStores lists the stores that the references mean. A named one counts even if it does not exist.
func (r *Reconciler) candidateStores(ps *api.PushSecret) []store.ID {
	var ids []store.ID
	for _, ref := range ps.Spec.SecretStoreRefs {
		id := storeID(ref, ps.Namespace)
		objects := r.options.Stores.Kind(id.Kind)
		if id.Name != "" || objects == nil {
			ids = append(ids, id)
			continue
		}
		for _, object := range objects.List(id.Namespace) {
			id.Name = object.Name
			if selects(&ref, Store{ID: id, Labels: object.Labels}) {
				ids = append(ids, id)
			}
		}
	}
	slices.SortFunc(ids, compareStores)
	return slices.Compact(ids)
}

func (r *Reconciler) selectStores(ctx context.Context, candidates []store.ID) storeSelection {
	var selection storeSelection
	for _, id := range candidates {
		object := r.options.Stores.Object(id)
		selected := Store{ID: id}
		if object != nil {
			selected.Labels = object.Labels
		}
		selection.all = append(selection.all, selected)
		switch {
		case !r.serves(ctx, id):
			selection.foreign = true
		case object == nil:
			// The attempt to open it tells the user that it is missing.
			selection.usable = append(selection.usable, id)
		case object.DeletionTimestamp == nil:
			selection.usable = append(selection.usable, id)
			selection.versions = append(selection.versions, fmt.Sprint(object.UID, "@", object.Generation))
		default:
			selection.deleted = append(selection.deleted, id)
		}
	}
	return selection
}

func (r *Reconciler) serves(ctx context.Context, id store.ID) bool {
	return r.options.Stores.Kind(id.Kind) != nil && r.options.Stores.Serves(ctx, id)
}
