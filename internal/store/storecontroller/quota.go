package storecontroller

import "syncd/internal/store"

// HasDailyQuota reports whether a store exists, and its provider has a DailyQuota. It does no I/O.
func (s *Stores) HasDailyQuota(id store.ID) bool {
	object := s.Object(id)
	if object == nil {
		return false
	}
	// The provider's name is the only key of spec.provider.
	name := object.Spec.Get("provider.@keys.0").Str
	return s.Providers[name].DailyQuota
}
