package onepassword

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

// Find selects items by title (the path) and tags, and their fields by name.
// Of several with one name, the first found wins.
func (c *client) Find(ctx context.Context, query providers.Query) (*providers.Listing, error) {
	if err := query.RefuseTagValues("a 1Password tag"); err != nil {
		return nil, err
	}
	vaults, err := c.vaults.Get(ctx)
	if err != nil {
		return nil, err
	}
	// As under ESO, tags are looked for in the first vault only.
	if len(query.Tags) > 0 {
		vaults = vaults[:1]
	}
	found := &findResult{query: query, listing: query.NewListing(), taken: map[string]bool{}}
	for _, vault := range vaults {
		if err := c.findIn(ctx, vault, found); err != nil {
			return nil, err
		}
	}
	return found.listing, nil
}

func (c *client) findIn(ctx context.Context, in vault, found *findResult) error {
	items, err := c.list(ctx, in, found.query.Path)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		return c.confirmAbsence(ctx, in)
	}
	for _, listed := range items {
		if !hasTags(listed, found.query.Tags) {
			continue
		}
		key, allowed := allowedKey(found.query, listed)
		if !allowed {
			continue
		}
		full, err := c.read(ctx, in, listed.ID)
		if err != nil {
			return err
		}
		if err := found.addFields(full, key); err != nil {
			return err
		}
	}
	return nil
}

// findResult is a listing, with the names that earlier items have taken.
type findResult struct {
	query   providers.Query
	listing *providers.Listing
	taken   map[string]bool
}

// addFields adds the matching fields of an item, which key rules know by key.
func (f *findResult) addFields(of *item, key string) error {
	values, err := of.valuesOf(func(name string) bool { return !f.taken[name] && f.query.MatchesName(name) })
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		f.taken[name] = true
		match := providers.Match{Name: name, Key: key, Value: values[name], ID: of.ID, Version: strconv.Itoa(of.Version)}
		if err := f.listing.Add(match); err != nil {
			return err
		}
	}
	return nil
}

// hasTags looks at the keys of tags only, since a 1Password tag has no value.
func hasTags(i item, tags map[string]string) bool {
	for tag := range tags {
		if !slices.Contains(i.Tags, tag) {
			return false
		}
	}
	return true
}

// valuesOf gives the fields whose labels are wanted.
func (i *item) valuesOf(wanted func(label string) bool) (secret.Map, error) {
	fields, err := i.labelled()
	if err != nil {
		return nil, err
	}
	fields = where(fields, func(p part) bool { return wanted(p.name) })
	values, err := fields.all()
	if err != nil {
		return nil, providers.Errorf(providers.Invalid, "item %q: %w", i.Title, err)
	}
	return values, nil
}
