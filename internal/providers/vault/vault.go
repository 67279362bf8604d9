// Package vault reads and writes the key-value engine of HashiCorp Vault and OpenBao, and makes
// dynamic secrets.
package vault

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/validation"
)

// Provider is spec.provider.vault.
func Provider() providers.Provider {
	return providers.Provider{
		Writable:      true,
		Name:          "vault",
		Naming:        func(spec *api.Provider) providers.Naming { return vaultLayout(spec.Vault) },
		Validate:      func(spec *api.Provider) error { return validate(spec.Vault) },
		KeyNames:      func(spec *api.Provider) providers.KeyNames { return vaultLayout(spec.Vault).keyNames() },
		Canonical:     canonical,
		ReadsMetadata: true,
		New: func(ctx context.Context, spec *api.Provider, env *providers.Env) (providers.Client, error) {
			session, err := newSession(ctx, "HashiCorp/Vault", spec.Vault, env)
			if err != nil {
				return nil, err
			}
			return &writer{reader{session, vaultLayout(spec.Vault), env.Owner}}, nil
		},
	}
}

// OpenBaoProvider is spec.provider.openBao.
func OpenBaoProvider() providers.Provider {
	return providers.Provider{
		Name:      "openBao",
		Naming:    func(spec *api.Provider) providers.Naming { return openBaoLayout(spec.OpenBao) },
		Validate:  func(spec *api.Provider) error { return validate(asVault(spec.OpenBao)) },
		KeyNames:  func(spec *api.Provider) providers.KeyNames { return openBaoLayout(spec.OpenBao).keyNames() },
		Canonical: canonical,
		New: func(ctx context.Context, spec *api.Provider, env *providers.Env) (providers.Client, error) {
			session, err := newSession(ctx, "OpenBao", asVault(spec.OpenBao), env)
			if err != nil {
				return nil, err
			}
			keys := openBaoLayout(spec.OpenBao)
			return &openBao{reader{session, keys, env.Owner}}, nil
		},
	}
}

func asVault(spec *api.OpenBaoProvider) *api.VaultProvider {
	vault := &api.VaultProvider{VaultServer: spec.VaultServer}
	if auth := spec.Auth; auth != nil {
		vault.Auth = &api.VaultAuth{
			Namespace:      auth.Namespace,
			TokenSecretRef: auth.TokenSecretRef,
			AppRole:        auth.AppRole,
			UserPass:       auth.UserPass,
			Kubernetes:     auth.Kubernetes,
		}
	}
	return vault
}

func validate(spec *api.VaultProvider) error {
	server, err := url.Parse(strings.TrimSpace(spec.Server))
	isHTTP := err == nil && (server.Scheme == "https" || server.Scheme == "http")
	if !isHTTP || server.Host == "" || strings.ContainsAny(spec.Server, "?#") {
		return validation.Problemf("server", "must be a URL such as https://vault.example.com:8200")
	}
	if _, err := escapePath(spec.Path); err != nil {
		return validation.Problemf("path", "%v", err)
	}
	for name, value := range spec.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return validation.Problemf("headers", "the name or value of %q holds a character that HTTP forbids, such as a line break", name)
		}
	}
	if (spec.TLS.CertSecretRef == nil) != (spec.TLS.KeySecretRef == nil) {
		return validation.Problemf("tls", "needs both certSecretRef and keySecretRef")
	}
	return validateAuth(spec.Auth)
}

func validateAuth(auth *api.VaultAuth) error {
	switch {
	case auth == nil:
		return nil
	case *auth == api.VaultAuth{Namespace: auth.Namespace}:
		return validation.Problemf("auth", "names no way to authenticate").WithFix("leave it out to send no token")
	case auth.AppRole != nil && auth.AppRole.RoleID == "" && auth.AppRole.RoleRef == nil:
		return validation.Problemf("auth.appRole", "needs roleId or roleRef")
	case auth.JWT != nil && auth.JWT.SecretRef == nil && auth.JWT.KubernetesServiceAccountToken == nil:
		return validation.Problemf("auth.jwt", "needs secretRef or kubernetesServiceAccountToken")
	}
	return nil
}

func vaultLayout(spec *api.VaultProvider) layout {
	return layout{mount: spec.Path, v1: spec.Version == "v1"}
}

func openBaoLayout(spec *api.OpenBaoProvider) layout {
	return layout{mount: cmp.Or(spec.Path, "kv"), v1: spec.Version == "v1", literal: true}
}
