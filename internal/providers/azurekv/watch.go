package azurekv

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azsecrets"
	"k8s.io/utils/ptr"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

// sameSecond is how close to now a date must be for a further change to get the same one, given that
// dates are whole seconds and clocks differ.
const sameSecond = 3 * time.Second

func canWatch(*api.Provider) error { return nil }

// ListVersions implements providers.Watcher. It lists secrets alone. A certificate is among them, with
// its key, since the vault keeps a secret of the same name for each.
func (c *client) ListVersions(ctx context.Context, request providers.VersionRequest) (*providers.VersionPage, error) {
	reply, err := c.secretsPage(ctx, request.Page)
	err = c.secrets.done("GetSecrets", err)
	if providers.Is(err, providers.PermissionDenied) {
		return nil, fmt.Errorf("%w; a watch needs the secret permission List, or the action Microsoft.KeyVault/vaults/secrets/readMetadata/action", err)
	}
	if err != nil {
		return nil, err
	}
	if reply.Value == nil && reply.NextLink == nil {
		return nil, rest.MissingField("GetSecrets", "list")
	}
	page := &providers.VersionPage{Next: ptr.Deref(reply.NextLink, "")}
	for _, listed := range reply.Value {
		if listed != nil {
			page.Secrets = append(page.Secrets, listedVersion(listed, c.clock.Now()))
		}
	}
	return page, nil
}

// secretsPage does without the SDK's pager, which can neither start from a link nor try a page again.
func (c *client) secretsPage(ctx context.Context, link string) (page azsecrets.SecretPropertiesListResult, err error) {
	link = cmp.Or(link, c.connection.vault.JoinPath("secrets").String()+"?api-version="+apiVersion)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return page, err
	}
	response, err := c.connection.Do(request) //nolint:bodyclose // the connection has read and closed it
	if err != nil {
		return page, err
	}
	if response.StatusCode != http.StatusOK {
		return page, runtime.NewResponseError(response)
	}
	err = runtime.UnmarshalAsJSON(response, &page)
	return page, err
}

// listedVersion goes by the dates of the current version, since a listing does not name that.
func listedVersion(listed *azsecrets.SecretProperties, now time.Time) providers.ListedVersion {
	attributes := cmp.Or(listed.Attributes, &azsecrets.SecretAttributes{})
	version := providers.ListedVersion{Name: lastSegment(listed.ID), Modified: ptr.Deref(attributes.Updated, time.Time{}), Tags: map[string]string{}}
	for tag, value := range listed.Tags {
		version.Tags[tag] = ptr.Deref(value, "")
	}
	// The stamp of a very new date changes once more, in case a second change has hidden behind it.
	mayHideChange := now.Sub(version.Modified) < sameSecond
	created := ptr.Deref(attributes.Created, time.Time{})
	version.Stamp = fmt.Sprint(created.Unix(), version.Modified.Unix(), mayHideChange, ptr.Deref(attributes.Enabled, true), version.Tags)
	return version
}
