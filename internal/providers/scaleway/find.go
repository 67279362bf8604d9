package scaleway

import (
	"context"
	"maps"
	"net/url"
	"path"
	"slices"

	"syncd/internal/providers"
)

// Find implements providers.Finder. The path is exactly one folder, and matches go by their bare names.
func (c *client) Find(ctx context.Context, query providers.Query) (*providers.Listing, error) {
	if err := query.RefuseTagValues("a Scaleway tag"); err != nil {
		return nil, err
	}
	tags := slices.Sorted(maps.Keys(query.Tags))
	filter := url.Values{"tags": tags}
	folder := path.Join("/", query.Path)
	if query.Path != "" {
		filter.Set("path", folder)
	}
	listing := query.NewListing()
	taken := map[string]bool{}
	err := c.list(ctx, filter, func(listed *summary) error {
		ref := providers.Ref{Key: listed.key()}
		inFolder := query.Path == "" || listed.Folder == folder
		selected := inFolder && listed.hasTags(tags) && query.MatchesName(listed.Name)
		if !selected || listed.VersionCount == 0 || !query.Allows(ref) {
			return nil
		}
		if taken[listed.Name] {
			return providers.Errorf(providers.Invalid, "several folders have a secret named %q; choose one with find.path", listed.Name)
		}
		taken[listed.Name] = true
		return listing.Add(providers.Match{Name: listed.Name, Ref: ref})
	})
	if err != nil {
		return nil, err
	}
	return listing, nil
}

func (s *summary) hasTags(tags []string) bool {
	return !slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(s.Tags, tag) })
}
