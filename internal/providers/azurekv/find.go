package azurekv

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azsecrets"
	"k8s.io/utils/ptr"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

func (c *client) Find(ctx context.Context, query providers.Query) (*providers.Listing, error) {
	if err := query.RefusePath("Key Vault secrets"); err != nil {
		return nil, err
	}
	listing := query.NewListing()
	for pages := c.secrets.sdk.NewListSecretPropertiesPager(nil); pages.More(); {
		page, err := pages.NextPage(ctx)
		if err = c.secrets.done("GetSecrets", err); err != nil {
			return nil, err
		}
		// Even an empty page has a list. Treating other JSON as an empty page would remove keys from the Secret.
		if page.Value == nil && page.NextLink == nil {
			return nil, rest.MissingField("GetSecrets", "list")
		}
		for _, listed := range page.Value {
			if !selects(query, listed) {
				continue
			}
			name := lastSegment(listed.ID)
			if err := listing.Add(providers.Match{Name: name, Ref: providers.Ref{Key: name}}); err != nil {
				return nil, err
			}
		}
	}
	return listing, nil
}

func selects(query providers.Query, listed *azsecrets.SecretProperties) bool {
	if listed == nil {
		return false
	}
	if listed.Attributes != nil && !ptr.Deref(listed.Attributes.Enabled, true) {
		return false
	}
	for tag, want := range query.Tags {
		if !ptr.Equal(listed.Tags[tag], &want) {
			return false
		}
	}
	return query.MatchesName(lastSegment(listed.ID))
}
