// Package azurekv reads and writes the secrets, keys and certificates of Azure Key Vault.
package azurekv

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/auth/azureauth"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
	"syncd/internal/validation"
)

const authorityField = "customCloudConfig.activeDirectoryEndpoint"

// Provider describes the backend.
func Provider() providers.Provider {
	return providers.Provider{
		Name: "azurekv", Writable: true, New: newClient, Validate: validate, KeyNames: keyNames,
		Naming: namingOf, CanWatch: canWatch, ReadsMetadata: true,
	}
}

func validate(provider *api.Provider) error {
	spec := provider.AzureKV
	if err := cmp.Or(rest.CheckURL("vaultUrl", spec.VaultURL, "https"), validateAuth(spec)); err != nil {
		return err
	}
	if spec.CustomCloudConfig != nil {
		return rest.CheckURL(authorityField, spec.CustomCloudConfig.ActiveDirectoryEndpoint, "https")
	}
	if spec.EnvironmentType == "AzureStackCloud" {
		return validation.Problemf("customCloudConfig", "is required for AzureStackCloud")
	}
	return nil
}

// endpoints says where to authenticate, and for which audience.
func endpoints(spec *api.AzureKVProvider, vault *url.URL) (authority, audience string) {
	known := azureauth.CloudOf(spec.EnvironmentType)
	custom := cmp.Or(spec.CustomCloudConfig, &api.AzureCustomCloud{})
	domain := known.Vaults
	switch {
	case custom.KeyVaultEndpoint != "" || custom.KeyVaultDNSSuffix != "":
		written := cmp.Or(custom.KeyVaultEndpoint, custom.KeyVaultDNSSuffix)
		domain = strings.Trim(strings.TrimPrefix(written, "https://"), "./")
	case rest.InDomain(spec.VaultURL, known.HSMs):
		domain = known.HSMs
	case spec.CustomCloudConfig != nil:
		_, domain, _ = strings.Cut(vault.Hostname(), ".")
	}
	return cmp.Or(custom.ActiveDirectoryEndpoint, known.Authority), "https://" + domain
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	spec := provider.AzureKV
	vault, err := url.Parse(spec.VaultURL)
	if err != nil {
		return nil, rest.CheckURL("vaultUrl", spec.VaultURL)
	}
	identity, err := identityOf(ctx, spec, env)
	if err != nil {
		return nil, err
	}
	authority, audience := endpoints(spec, vault)
	if identity.OfPod {
		known := azureauth.CloudOf(spec.EnvironmentType)
		err := cmp.Or(rest.AllowIdentity(env, authorityField, authority, azureauth.AuthorityDomains...),
			rest.AllowIdentity(env, "vaultUrl", spec.VaultURL, known.Vaults, known.HSMs),
			rest.AllowIdentity(env, "customCloudConfig.keyVaultEndpoint", audience, known.Vaults, known.HSMs))
		if err != nil {
			return nil, err
		}
	}
	sender, err := env.HTTPClient(providers.TLS{})
	if err != nil {
		return nil, err
	}
	return open(spec, env, &connection{
		vault: vault,
		send:  func(request *http.Request) (*http.Response, error) { return azureauth.Send(sender, request) },
		token: providers.NewCredential(env.Clock, func(ctx context.Context) (secret.Value, time.Time, error) {
			return identity.Token(ctx, env, authority, audience)
		}),
	})
}
