package store

import (
	"maps"
	"strconv"

	"k8s.io/apimachinery/pkg/types"

	"syncd/internal/reconcile"
	"syncd/internal/secret"
)

// VersionOf names one spec of one store together with its key rules, which are given as their keyrules.Source.
func VersionOf(uid types.UID, generation int64, rules string) string {
	version := string(uid) + "@" + strconv.FormatInt(generation, 10)
	if rules != "" {
		version += "+" + secret.Hash([]byte(rules))
	}
	return version
}

// noteUse remembers the first session that has served the Handle. If the credentials change during a
// sync, some of its values may still come from the old ones.
func (h *Handle) noteUse(s *session) {
	first := h.firstSession.Load()
	if first == nil || first.resolver.consumer != s.resolver.consumer {
		h.firstSession.CompareAndSwap(first, s)
	}
}

// AddDependencies adds the store and its credentials, in the versions that the Handle has used.
func (h *Handle) AddDependencies(to reconcile.Dependencies) {
	h.manager.mu.Lock()
	to[h.version.id] = VersionOf(h.version.uid, h.version.generation, h.rules.source)
	h.manager.mu.Unlock()
	if s := h.firstSession.Load(); s != nil {
		s.resolver.mu.Lock()
		defer s.resolver.mu.Unlock()
		maps.Copy(to, s.resolver.versions)
	}
}
