package remotekey

import (
	"slices"
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/store"
	"syncd/internal/sync/fetch"
)

type match int

const (
	no match = iota
	maybe
	yes
)

// spelling is the key that is looked for, as one store sees it. It asks the store's provider what a
// change event about that key would concern.
type spelling struct {
	key string
	// definition is nil for a store that is missing or invalid, and naming if the provider has none.
	definition *store.Definition
	naming     providers.Naming
	changes    []providers.Change
}

func newSpelling(key string, definition *store.Definition) *spelling {
	s := &spelling{key: key, definition: definition, changes: []providers.Change{{Name: key}}}
	if definition != nil && definition.Provider.Naming != nil {
		s.naming = definition.Provider.Naming(&definition.Spec.Provider)
	}
	if identifier, ok := s.naming.(providers.Identifier); ok {
		s.changes = identifier.ChangesTo(key)
	}
	return s
}

func trim(name string) string { return strings.Trim(name, "/") }

// names tells whether the key of an entry is the one that is looked for.
func (s *spelling) names(key string) match {
	switch {
	case key == "":
		return no
	case trim(key) == trim(s.key) || s.sameTrueName(key):
		return yes
	// A store that cannot be read may have had a prefix, or an entry may have a longer ID.
	case s.definition == nil && (strings.Contains(s.key, key) || strings.Contains(key, s.key)):
		return maybe
	case s.naming == nil:
		return no
	}
	for _, change := range s.changes {
		isNamed := slices.ContainsFunc(s.naming.Names(key), func(name string) bool { return trim(name) == trim(change.Name) })
		if isNamed && s.naming.Reads(key, change) {
			return yes
		}
	}
	return no
}

// sameTrueName knows the spellings that change events do not use, such as another letter case.
func (s *spelling) sameTrueName(key string) bool {
	if s.definition == nil || s.definition.Provider.KeyNames == nil {
		return false
	}
	read := s.definition.Provider.KeyNames(&s.definition.Spec.Provider).Read
	written, writtenErr := read(providers.Ref{Key: key})
	wanted, wantedErr := read(providers.Ref{Key: s.key})
	samePlace := written.Place == wanted.Place || (written.Home == providers.AtHome && wanted.Home == providers.AtHome)
	return writtenErr == nil && wantedErr == nil && written.Name == wanted.Name && samePlace
}

// foundBy tells whether a find selects the key. Only the service knows a secret's tags.
func (s *spelling) foundBy(find *api.Find) match {
	query, err := fetch.QueryOf(find)
	if err != nil || s.naming == nil {
		return maybe
	}
	if slices.ContainsFunc(s.changes, func(change providers.Change) bool { return s.naming.Finds(query, change) }) {
		if len(query.Tags) > 0 {
			return maybe
		}
		return yes
	}
	// The key may be meant as an entry would write it, without the store's prefix.
	isPlainName := s.changes[0].Name == s.key
	if isPlainName && s.naming.Finds(query, providers.Change{Name: s.naming.Names(s.key)[0]}) {
		return maybe
	}
	return no
}

// pinsVersion reports whether an entry would go on reading an old value after a rotation.
func (s *spelling) pinsVersion(ref *api.RemoteRef) bool {
	read := providers.Ref{Key: ref.Key, Version: ref.Version}
	if read.WantsLatest() {
		return false
	}
	if s.definition == nil || s.definition.Provider.Canonical == nil {
		return true
	}
	canonical := s.definition.Provider.Canonical
	spec := &s.definition.Spec.Provider
	return canonical(spec, read) != canonical(spec, providers.Ref{Key: ref.Key})
}
