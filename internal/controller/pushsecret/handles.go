package pushsecret

import (
	"context"

	"syncd/internal/providers"
	"syncd/internal/reconcile"
	"syncd/internal/store"
)

// handles opens each store once, so that one reconcile sees one version of it.
type handles struct {
	manager   *store.Manager
	namespace string
	opened    map[store.ID]*store.Handle
	// existing holds the answers of exists, and down the error of each store that gave none.
	existing map[RemoteRef]bool
	down     outages[store.ID]
}

func newHandles(manager *store.Manager, namespace string) *handles {
	return &handles{
		manager:   manager,
		namespace: namespace,
		opened:    map[store.ID]*store.Handle{},
		existing:  map[RemoteRef]bool{},
		down:      outages[store.ID]{},
	}
}

func (h *handles) open(ctx context.Context, id store.ID) (*store.Handle, error) {
	if handle := h.opened[id]; handle != nil {
		return handle, nil
	}
	handle, err := h.manager.Open(ctx, id, h.namespace)
	if err != nil {
		return nil, err
	}
	h.opened[id] = handle
	return handle, nil
}

// openAll returns the errors of the stores that cannot be opened.
func (h *handles) openAll(ctx context.Context, ids []store.ID) (failures []error) {
	for _, id := range ids {
		if _, err := h.open(ctx, id); err != nil {
			failures = append(failures, err)
		}
	}
	return failures
}

// stamp stands for the stores that have been opened, and their credentials.
func (h *handles) stamp() string {
	used := reconcile.Dependencies{}
	for _, handle := range h.opened {
		handle.AddDependencies(used)
	}
	return used.Stamp()
}

// targetOf has no handle if the store has not been opened.
func (h *handles) targetOf(ref RemoteRef) target {
	return target{handle: h.opened[ref.Store], ref: ref}
}

// exists asks once whether a destination holds a value.
func (h *handles) exists(ctx context.Context, ref RemoteRef) (exists bool, err error) {
	if known, ok := h.existing[ref]; ok {
		return known, nil
	}
	if err := h.down.errorFor(ref.Store, ref.RemoteKey); err != nil {
		return false, err
	}
	handle, err := h.open(ctx, ref.Store)
	if err != nil {
		return false, err
	}
	err = handle.Write(ctx, ref.destination(), func(ctx context.Context, pusher providers.Pusher) (err error) {
		exists, err = pusher.Exists(ctx, ref.destination())
		return err
	})
	if err == nil {
		h.existing[ref] = exists
	}
	h.down.note(ref.Store, ref.RemoteKey, err)
	return exists, err
}
