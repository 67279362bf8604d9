package infisical

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"syncd/internal/providers"
)

// Find implements providers.Finder. The query's path narrows the store's folders to one and those below it.
func (c *client) Find(ctx context.Context, query providers.Query) (*providers.Listing, error) {
	if err := cmp.Or(query.RefuseTags("Infisical's secrets"), c.checkPath(query.Path)); err != nil {
		return nil, err
	}
	listed, err := c.list(ctx, c.scope.SecretsPath, c.scope.Recursive)
	if err != nil {
		return nil, err
	}
	if !c.takesImports(query) {
		listed.Imports = nil
	}
	for _, source := range listed.Imports {
		// A path selects no imported secret, since those come without a folder.
		if len(source.Secrets) > 0 || query.Path != "" {
			continue
		}
		if err := c.confirmAccess(ctx, source, anyName); err != nil {
			return nil, err
		}
	}
	selected, err := c.selectEntries(listed, query)
	if err != nil {
		return nil, err
	}
	listing := query.NewListing()
	for _, name := range slices.Sorted(maps.Keys(selected)) {
		value, err := selected[name].value()
		if err != nil {
			return nil, err
		}
		// The match has no version, since a value with references can change without a new one.
		if err := listing.Add(providers.Match{Name: name, Key: selected[name].key(), Value: value, ID: c.idOf(selected[name])}); err != nil {
			return nil, err
		}
	}
	return listing, nil
}

// isWithin reports whether folder is path or lies below it. An empty path holds every folder.
func isWithin(folder, path string) bool {
	return path == "" || folder == path || strings.HasPrefix(folder, strings.TrimSuffix(path, "/")+"/")
}

// checkPath refuses a path that can hold no folder of the store's listing.
func (c *client) checkPath(path string) error {
	folder := c.scope.SecretsPath
	if isWithin(folder, path) || (c.scope.Recursive && isWithin(path, folder)) {
		return nil
	}
	return providers.Errorf(providers.InvalidSpec, "find.path: must start with a slash and lead to the store's secretsPath, or below it if the store is recursive")
}

// takesImports is false under key rules for a recursive listing, which does not say which folder has an import.
func (c *client) takesImports(query providers.Query) bool {
	return query.Filter == nil || !c.scope.Recursive
}

// selectEntries gives one secret for each name. Imports fill in the names that the project's own
// secrets leave, as in Infisical's clients.
func (c *client) selectEntries(listed folderListing, query providers.Query) (map[string]entry, error) {
	wanted := func(e entry) bool {
		return isWithin(e.Folder, query.Path) && query.MatchesName(e.Name)
	}
	selected := map[string]entry{}
	clashes := map[string]bool{}
	for _, e := range listed.Secrets {
		e.Folder = cmp.Or(e.Folder, c.scope.SecretsPath)
		if !wanted(e) || !query.Allows(providers.Ref{Key: e.key()}) {
			continue
		}
		if other, taken := selected[e.Name]; taken && other.Value != e.Value {
			clashes[e.Name] = true
		}
		selected[e.Name] = e
	}
	if len(clashes) > 0 {
		return nil, providers.Errorf(providers.Invalid, "several folders hold %q with different values; narrow find.path or find.name", slices.Sorted(maps.Keys(clashes)))
	}
	for _, imported := range listed.Imports {
		for _, e := range imported.Secrets {
			_, taken := selected[e.Name]
			if !taken && wanted(e) && query.Allows(providers.Ref{Key: e.Name}) {
				e.Folder = c.scope.SecretsPath // That is where a key reads it.
				selected[e.Name] = e
			}
		}
	}
	return selected, nil
}
