package bitwarden

import (
	"cmp"
	"context"
	"slices"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

// Find selects by name among the secrets of all projects, and names each match by its ID.
func (c *client) Find(ctx context.Context, query providers.Query) (*providers.Listing, error) {
	if err := cmp.Or(query.RefusePath(subject), query.RefuseTags(subject)); err != nil {
		return nil, err
	}
	current, err := c.index.After(ctx, c.env.Clock.Now())
	if err != nil {
		return nil, err
	}
	if len(current) == 0 {
		return nil, providers.Errorf(providers.PermissionDenied, "the token sees no secret at all; check the machine account's access")
	}
	var ids []string
	for _, one := range current {
		if one.mayMatch(query) {
			ids = append(ids, one.ID)
		}
	}
	listing := query.NewListing()
	for some := range slices.Chunk(ids, maxIDs) {
		entries, err := c.fetch(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if err := listing.Add(c.matchOf(e)); err != nil {
				return nil, err
			}
		}
	}
	if err := c.confirmComplete(ctx, current, query); err != nil {
		return nil, err
	}
	return listing, nil
}

// mayMatch does not know the secret's project, on which it depends what key rules call it.
func (l listed) mayMatch(query providers.Query) bool {
	mayBeAllowed := query.Allows(providers.Ref{Key: l.Name}) || query.Allows(providers.Ref{Key: l.ID})
	return mayBeAllowed && query.MatchesName(l.Name)
}

// matchOf has key rules judge a secret of another project by its ID, since there its name means nothing.
func (c *client) matchOf(e entry) providers.Match {
	match := providers.Match{Name: e.ID, Key: e.ID, Value: secret.Value(e.Value), ID: e.ID, Version: e.Revision}
	if c.hasName(e) {
		match.Key = e.Name
	}
	return match
}
