package gitlab

import (
	"context"
	"net/url"
	"strconv"

	"syncd/internal/providers"
)

// A list is kept whole, so one that never ends must be cut off. GitLab allows a group 30,000 variables.
const (
	maxListed      = 50_000
	maxListedBytes = 16 << 20
)

func listAll[T any](ctx context.Context, c *client, from owner, call, path string) ([]T, error) {
	var all []T
	var total string
	size := 0
	for number := 1; ; number++ {
		var page []T
		query := url.Values{"page": {strconv.Itoa(number)}, "per_page": {strconv.Itoa(pageSize)}}
		reply, err := c.get(ctx, from, call, path, query, &page)
		if err != nil {
			return nil, err
		}
		// Pages are offsets, so a deletion between two of them hides an unrelated entry.
		if number > 1 && reply.Header.Get("X-Total") != total {
			return nil, providers.Errorf(providers.Unavailable, "%s: the list changed while it was being read", call)
		}
		all = append(all, page...)
		size += len(reply.Body)
		if len(all) > maxListed || size > maxListedBytes {
			return nil, providers.Errorf(providers.Invalid, "%s: the list exceeds the limit of %d entries or %d MiB", call, maxListed, maxListedBytes>>20)
		}
		total = reply.Header.Get("X-Total")
		// After a full page the next one is read even without the header, which a proxy may drop.
		mayHaveMore := len(page) >= pageSize || reply.Header.Get("X-Next-Page") != ""
		if len(page) == 0 || !mayHaveMore {
			return all, nil
		}
	}
}
