package onepasswordsdk

import (
	"context"
	"fmt"
	"maps"
	"slices"

	op "github.com/1password/onepassword-sdk-go"

	"syncd/internal/providers"
)

// Find selects items by title (the path) and tags, and their fields and files by name.
func (c *client) Find(ctx context.Context, query providers.Query) (listing *providers.Listing, err error) {
	if c.spec.Environment != "" {
		return c.findVariables(ctx, query)
	}
	if err := query.RefuseTagValues("a 1Password tag"); err != nil {
		return nil, err
	}
	ids, err := c.selectItems(ctx, query)
	if err != nil {
		return nil, err
	}
	// The items are part of the topic, since key rules give one query other items in each namespace.
	err = c.pauses.guard(topic{kind: readKind, key: fmt.Sprint("find ", query.Name), detail: fmt.Sprint(ids)}, func() error {
		listing, err = c.collect(ctx, query, ids)
		return err
	})
	return listing, err
}

func (c *client) selectItems(ctx context.Context, query providers.Query) (ids []string, err error) {
	err = c.pauses.guard(topic{kind: readKind, detail: "listing"}, func() error {
		index, err := c.index.After(ctx, c.cache.oldest())
		if err != nil {
			return err
		}
		if len(index) == 0 {
			return errEmptyVault
		}
		for _, item := range index {
			if selects(query, item.Title, item.Tags) {
				ids = append(ids, item.ID)
			}
		}
		return nil
	})
	return ids, err
}

func selects(query providers.Query, title string, tags []string) bool {
	for tag := range query.Tags {
		if !slices.Contains(tags, tag) {
			return false
		}
	}
	hasTitle := query.Path == "" || query.Path == title
	return hasTitle && query.Allows(providers.Ref{Key: title})
}

func (c *client) collect(ctx context.Context, query providers.Query, ids []string) (*providers.Listing, error) {
	found := &findResult{listing: query.NewListing(), titles: map[string]string{}}
	for some := range slices.Chunk(ids, batchSize) {
		items, err := c.cachedItems(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			// The item may have been renamed since the listing.
			if !selects(query, item.Title, item.Tags) {
				continue
			}
			if err := c.addParts(ctx, found, &item, query); err != nil {
				return nil, err
			}
		}
	}
	return found.listing, nil
}

// findResult is a listing, with the title of the item that each name comes from.
type findResult struct {
	listing *providers.Listing
	titles  map[string]string
}

func (c *client) addParts(ctx context.Context, to *findResult, item *op.Item, query providers.Query) error {
	parts, err := c.partsOf(ctx, item, selection{fields: true, files: true, named: query.MatchesName})
	if err != nil {
		return fmt.Errorf("item %q: %w", item.Title, err)
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if other, taken := to.titles[name]; taken {
			return providers.Errorf(providers.Invalid, "the items %q and %q both have %q; narrow the name, path or tags", other, item.Title, name)
		}
		to.titles[name] = item.Title
		match := providers.Match{Name: name, Key: item.Title, Value: parts[name], ID: item.ID, Version: versionOf(item)}
		if err := to.listing.Add(match); err != nil {
			return err
		}
	}
	return nil
}
