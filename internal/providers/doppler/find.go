package doppler

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

// fileKey is the one key that find gives for a store with a format.
const fileKey = "DOPPLER_SECRETS_FILE"

// Find implements providers.Finder. Doppler sends a whole config in one reply.
func (c *client) Find(ctx context.Context, query providers.Query) (*providers.Listing, error) {
	if err := query.RefuseTags("Doppler's secrets"); err != nil {
		return nil, err
	}
	values, err := c.download(ctx)
	if err != nil {
		return nil, err
	}
	listing := query.NewListing()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !strings.HasPrefix(name, query.Path) || !query.MatchesName(name) {
			continue
		}
		match := providers.Match{Name: name, Value: secret.Value(values[name])}
		if c.spec.NameTransformer == "" && c.spec.Format == "" {
			match.Ref = providers.Ref{Key: name}
		}
		if err := listing.Add(match); err != nil {
			return nil, err
		}
	}
	return listing, nil
}

func (c *client) download(ctx context.Context) (values map[string]string, err error) {
	const (
		call = "DownloadSecrets"
		path = "/secrets/download"
	)
	query := url.Values{"format": {"json"}}
	setIfAny(query, "name_transformer", c.spec.NameTransformer)
	if c.spec.Format == "" {
		_, err = c.get(ctx, call, path, query, &values)
		return values, err
	}
	query.Set("format", c.spec.Format)
	reply, err := c.get(ctx, call, path, query, nil)
	if err != nil {
		return nil, err
	}
	return map[string]string{fileKey: string(reply.Body)}, nil
}
