package storecontroller

import (
	"context"
	"maps"
	"slices"
	"sync"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers/keyrules"
	"syncd/internal/reconcile"
	"syncd/internal/store"
)

// ChangedSince reports whether anything that a stamp names has another version now. That finds the changes
// which were made, or not yet acted on, before the daemon started. What cannot be read counts as changed,
// so a stamp that somebody has made up does not tell them which objects exist.
func (s *Stores) ChangedSince(ctx context.Context, stamp string) bool {
	if stamp == "" {
		return false
	}
	current := reconcile.Dependencies{}
	for _, ref := range reconcile.StampedRefs(stamp) {
		current[ref] = s.versionOf(ctx, ref)
		if current[ref] == "" {
			return true
		}
	}
	return current.Stamp() != stamp
}

// versionOf is empty for an object that cannot be read.
func (s *Stores) versionOf(ctx context.Context, ref kube.Ref) string {
	switch ref.Kind {
	case kube.KindSecret, kube.KindConfigMap, kube.KindServiceAccount:
		return s.versions.get(ctx, ref)
	}
	if object := s.Object(ref); object != nil {
		return store.VersionOf(object.UID, object.Generation, keyrules.Source(object.Annotations))
	}
	return ""
}

// ToWatchFor lists the objects in a stamp that the caller has to watch itself. Stores reports changes only
// of credentials that it has read, and reads a namespace's own only when that namespace needs them.
func ToWatchFor(stamp string) []kube.Ref {
	return slices.DeleteFunc(reconcile.StampedRefs(stamp), isStore)
}

func isStore(ref kube.Ref) bool {
	return ref.Kind == api.KindSecretStore || ref.Kind == api.KindClusterSecretStore
}

// versionCache reads the version of a Secret, ConfigMap or ServiceAccount once, however many stamps name it.
type versionCache struct {
	core reconcile.CoreClient

	mu sync.Mutex
	// reads has its entry before a read starts, so that a change during the read drops that too.
	reads map[kube.Ref]func() string
}

func (c *versionCache) get(ctx context.Context, ref kube.Ref) string {
	c.mu.Lock()
	read := c.reads[ref]
	if read == nil {
		read = sync.OnceValue(func() string { return c.read(ctx, ref) })
		c.reads[ref] = read
	}
	c.mu.Unlock()
	return read()
}

// read keeps no failure, so the cache has no more entries than the cluster has objects.
func (c *versionCache) read(ctx context.Context, ref kube.Ref) string {
	object, err := c.core.Read(ctx, ref)
	if err != nil {
		c.forget(ref)
		return ""
	}
	return object.Version
}

// forget is for an object that may have changed.
func (c *versionCache) forget(changed kube.Ref) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if changed.Name != "" {
		delete(c.reads, changed)
		return
	}
	maps.DeleteFunc(c.reads, func(ref kube.Ref, _ func() string) bool { return ref.Kind == changed.Kind })
}
