package registrytoken

import (
	"cmp"
	"context"

	"syncd/internal/api/genapi"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

// Cloudsmith is the kind CloudsmithAccessToken.
func Cloudsmith() providers.Generator {
	return providers.Generator{
		Kind: "CloudsmithAccessToken", Resource: "cloudsmithaccesstokens", ClusterField: "cloudsmithAccessTokenSpec",
		Generate: providers.TypedGenerator(generateCloudsmith), Check: providers.TypedCheck(checkCloudsmith),
	}
}

const (
	cloudsmithAPI = "https://api.cloudsmith.io"
	// cloudsmithUser is the user name that goes with every token.
	cloudsmithUser = "token"
)

func checkCloudsmith(ctx context.Context, spec *genapi.CloudsmithAccessTokenSpec, env *providers.Env) error {
	if spec.APIURL == "" {
		return nil
	}
	return env.CheckURL(ctx, spec.APIURL)
}

func generateCloudsmith(ctx context.Context, spec *genapi.CloudsmithAccessTokenSpec, env *providers.Env) (*providers.Generated, error) {
	address := cmp.Or(spec.APIURL, cloudsmithAPI)
	if err := rest.CheckURL("spec.apiUrl", address, "https", "http"); err != nil {
		return nil, err
	}
	if spec.OrgSlug == "" || spec.ServiceSlug == "" {
		return nil, providers.Errorf(providers.Invalid, "spec: orgSlug and serviceSlug must be set")
	}
	proof, err := serviceAccountToken(ctx, env, spec.ServiceAccountRef, cloudsmithAPI)
	if err != nil {
		return nil, err
	}
	cloudsmith, err := rest.New(env, "Cloudsmith", address, providers.TLS{})
	if err != nil {
		return nil, err
	}
	cloudsmith.Explain = rest.ExplainLogin("check orgSlug and serviceSlug, and that the organization's OpenID Connect settings accept the ServiceAccount's issuer and claims")
	return exchange(ctx, cloudsmith, rest.Request{
		Call: "ExchangeOIDCToken",
		Path: "/openid/" + rest.Segment(spec.OrgSlug) + "/",
		JSON: map[string]string{"oidc_token": string(proof), "service_slug": spec.ServiceSlug},
	}, cloudsmithUser)
}
