// Package oracle reads and writes secrets of Oracle Cloud's Vault.
//
// It signs its own requests. Oracle's SDK takes a workload's region from the process environment,
// keeps the metadata URLs in globals, and authenticates through HTTP clients and retry loops that no
// context can end.
package oracle

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"
	"k8s.io/utils/clock"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/validation"
)

const service = "Oracle/Vault"

// Provider describes the backend.
func Provider() providers.Provider {
	return providers.Provider{Name: "oracle", New: newClient, Validate: validate, KeyNames: keyNames, Canonical: canonical, CountsAttempts: true, Writable: true}
}

func validate(provider *api.Provider) error {
	spec := provider.Oracle
	switch {
	case spec.Vault == "":
		return validation.Problemf("vault", "is required")
	case principalOf(spec) == api.OracleUserPrincipal && (spec.Auth.Tenancy == "" || spec.Auth.User == ""):
		return validation.Problemf("auth", "needs a tenancy and a user")
	}
	_, err := parseRegion(spec.Region)
	return err
}

type client struct {
	spec   *api.OracleProvider
	clock  clock.PassiveClock
	signer *providers.Credential[signer]
	// The three APIs: values, the secrets that hold them, and the vault itself.
	bundles, secrets, vaults *rest.Client
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	region, err := parseRegion(provider.Oracle.Region)
	if err != nil {
		return nil, err
	}
	login, err := newLogin(ctx, provider.Oracle, env)
	if err != nil {
		return nil, err
	}
	c := &client{spec: provider.Oracle, clock: env.Clock, signer: providers.NewCredential(env.Clock, login)}
	base, err := rest.New(env, service, "", providers.TLS{})
	if err != nil {
		return nil, err
	}
	at := func(format string) *rest.Client {
		endpoint := *base
		endpoint.BaseURL = fmt.Sprintf(format, region.name, region.domain)
		endpoint.Explain = c.explain
		return &endpoint
	}
	c.bundles = at("https://secrets.vaults.%s.oci.%s/20190301")
	c.secrets = at("https://vaults.%s.oci.%s/20180608")
	c.vaults = at("https://kms.%s.%s/20180608")
	return c, nil
}

func (c *client) do(ctx context.Context, to *rest.Client, request rest.Request, out any) (*rest.Reply, error) {
	signer, err := c.signer.Get(ctx)
	if err != nil {
		return nil, err
	}
	return signer.do(ctx, to, c.clock.Now(), request, out)
}

func (c *client) explain(reply *rest.Reply) (providers.Class, string) {
	code := gjson.GetBytes(reply.Body, "code").String()
	class, advice := c.classify(code, reply.Status)
	return class, rest.DescribeCode(code, advice)
}

func (c *client) classify(code string, status int) (class providers.Class, advice string) {
	class = providers.ClassOfStatus(status)
	switch {
	case code == "NotAuthorizedOrNotFound":
		return providers.PermissionDenied, "it does not exist, or no policy allows this; Oracle does not say which"
	case code == "IncorrectState":
		return providers.Unavailable, "another change to the secret is under way"
	case code == "LimitExceeded":
		return class, "the tenancy has too many secrets, or the secret too many versions"
	case class == providers.Unauthenticated && principalOf(c.spec) == api.OracleUserPrincipal:
		return providers.PermissionDenied, "check the tenancy, user, fingerprint and key, and the node's clock"
	}
	return class, ""
}

// isAbsentOrForbidden recognises the error that Oracle gives in both cases.
func isAbsentOrForbidden(err error) bool {
	return rest.StatusOf(err) == http.StatusNotFound && providers.Is(err, providers.PermissionDenied)
}

func (c *client) Check(ctx context.Context) (string, error) {
	_, err := c.do(ctx, c.vaults, rest.Request{Call: "GetVault", Method: http.MethodGet, Path: "/vaults/" + url.PathEscape(c.spec.Vault)}, nil)
	if isAbsentOrForbidden(err) {
		// Reading secrets needs no permission on the vault itself.
		return "", providers.WithClass(providers.Inconclusive, err)
	}
	return "found the vault", err
}
