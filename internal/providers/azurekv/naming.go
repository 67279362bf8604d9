package azurekv

import (
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers"
)

type naming struct{}

func namingOf(*api.Provider) providers.Naming { return naming{} }

// Names implements providers.Naming.
func (naming) Names(key string) []string {
	if _, name := splitKey(key); name != key {
		return []string{key, name}
	}
	return []string{key}
}

// Reads implements providers.Naming.
func (naming) Reads(string, providers.Change) bool { return true }

// Finds implements providers.Naming.
func (naming) Finds(query providers.Query, change providers.Change) bool {
	_, name := splitKey(strings.Trim(change.Name, "/"))
	return query.MatchesName(name)
}
