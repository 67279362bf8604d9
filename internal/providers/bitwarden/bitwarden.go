// Package bitwarden reads and writes Bitwarden Secrets Manager through a bridge server, which holds
// the vendor's library and does the encryption.
package bitwarden

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/validation"
)

const service = "Bitwarden"

// Provider describes the bitwardensecretsmanager provider.
func Provider() providers.Provider {
	return providers.Provider{Name: "bitwardensecretsmanager", New: newClient, Validate: validate, KeyNames: keyNames, Writable: true, SlotOf: slotOf}
}

func slotOf(remoteKey string) providers.Slot { return providers.Slot{Secret: remoteKey} }

func validate(provider *api.Provider) error {
	spec := provider.Bitwarden
	if token := spec.Auth.SecretRef.Credentials; token.Name == "" || token.Key == "" {
		return validation.Problemf("auth.secretRef.credentials", "needs a name and a key")
	}
	if idOf(spec.OrganizationID) == "" {
		return validation.Problemf("organizationID", "must be the organization's UUID")
	}
	if spec.ProjectID != "" && idOf(spec.ProjectID) == "" {
		return validation.Problemf("projectID", "must be the project's UUID")
	}
	for _, address := range upstreamURLs(spec) {
		if err := rest.CheckBaseURL(address.field, address.url); err != nil {
			return err
		}
	}
	return rest.CheckBaseURL("bitwardenServerSDKURL", spec.BridgeURL)
}

// upstreamURL is an address that the bridge calls on the store's behalf.
type upstreamURL struct{ field, header, url string }

// upstreamURLs gives those that the spec sets.
func upstreamURLs(spec *api.BitwardenProvider) (set []upstreamURL) {
	if spec.APIURL != "" {
		set = append(set, upstreamURL{"apiURL", "Warden-Api-Url", spec.APIURL})
	}
	if spec.IdentityURL != "" {
		set = append(set, upstreamURL{"identityURL", "Warden-Identity-Url", spec.IdentityURL})
	}
	return set
}

// idOf gives a UUID as Bitwarden writes it, or nothing if the text is not one.
func idOf(text string) string {
	id, err := uuid.Parse(text)
	if err != nil {
		return ""
	}
	return id.String()
}

func keyNames(*api.Provider) providers.KeyNames {
	return providers.KeyNames{Read: func(ref providers.Ref) (providers.TrueName, error) {
		if id := idOf(ref.Key); id != "" {
			return providers.TrueName{Name: id, Opaque: true}, nil
		}
		return providers.TrueName{Name: ref.Key}, nil
	}}
}

type client struct {
	env                   *providers.Env
	bridge                *rest.Client
	header                http.Header
	organization, project string
	index                 *providers.Recent[index]
	sightings             sightings
	// deletedAt is when the token last deleted a secret.
	deletedAt atomic.Pointer[time.Time]
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	spec := provider.Bitwarden
	token, err := env.SecretText(ctx, spec.Auth.SecretRef.Credentials)
	if err != nil {
		return nil, fmt.Errorf("auth.secretRef.credentials: %w", err)
	}
	header := http.Header{"Warden-Access-Token": {string(token)}}
	for _, address := range upstreamURLs(spec) {
		// The bridge would otherwise take a tenant to where the daemon refuses to go.
		if err := env.CheckURL(ctx, address.url); err != nil {
			return nil, providers.Errorf(providers.Invalid, "%s: %w", address.field, err)
		}
		header.Set(address.header, strings.TrimRight(address.url, "/"))
	}
	ca, err := env.CA(ctx, []byte(spec.CABundle), spec.CAProvider)
	if err != nil {
		return nil, err
	}
	bridge, err := rest.New(env, service, spec.BridgeURL, providers.TLS{CA: ca})
	if err != nil {
		return nil, err
	}
	bridge.Explain = explain
	c := &client{env: env, bridge: bridge, header: header, organization: idOf(spec.OrganizationID), project: idOf(spec.ProjectID)}
	c.index = providers.NewRecent(env.Clock, c.list)
	return c, nil
}

// Check implements providers.Client.
func (c *client) Check(ctx context.Context) (string, error) {
	_, err := c.index.After(ctx, c.env.Clock.Now())
	// Reads by ID work whatever the organization is.
	if errors.Is(err, errHidden) {
		return "", providers.WithClass(providers.Inconclusive, err)
	}
	return "may list the organization's secrets", err
}
