package registrytoken

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"syncd/internal/api/genapi"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// Quay is the kind QuayAccessToken.
func Quay() providers.Generator {
	return providers.Generator{
		Kind: "QuayAccessToken", Resource: "quayaccesstokens", ClusterField: "quayAccessTokenSpec",
		Generate: providers.TypedGenerator(generateQuay), Check: providers.TypedCheck(checkQuay),
	}
}

// quayAudience does not follow spec.url, which could name an audience of the API server.
const quayAudience = "quay.io"

func quayHost(spec *genapi.QuayAccessTokenSpec) string {
	return strings.TrimRight(strings.TrimPrefix(cmp.Or(spec.URL, "quay.io"), "https://"), "/")
}

func checkQuay(ctx context.Context, spec *genapi.QuayAccessTokenSpec, env *providers.Env) error {
	if spec.URL == "" {
		return nil
	}
	return env.CheckURL(ctx, "https://"+quayHost(spec))
}

func generateQuay(ctx context.Context, spec *genapi.QuayAccessTokenSpec, env *providers.Env) (*providers.Generated, error) {
	host := quayHost(spec)
	if strings.Contains(host, "://") || rest.CheckURL("spec.url", "https://"+host, "https") != nil {
		return nil, providers.Errorf(providers.Invalid, "spec.url: must be a host such as quay.io, which is reached over HTTPS")
	}
	if spec.RobotAccount == "" {
		return nil, providers.Errorf(providers.Invalid, "spec.robotAccount: must be set")
	}
	proof, err := serviceAccountToken(ctx, env, spec.ServiceAccountRef, quayAudience)
	if err != nil {
		return nil, err
	}
	quay, err := rest.New(env, "Quay", "https://"+host, providers.TLS{})
	if err != nil {
		return nil, err
	}
	quay.Explain = rest.ExplainLogin("check url and robotAccount, and that the robot's federation has the cluster's issuer, and the ServiceAccount's subject and audience")
	result, err := exchange(ctx, quay, rest.Request{
		Call:   "FederateRobot",
		Path:   "/oauth2/federation/robot/token",
		Header: http.Header{"Authorization": {"Basic " + basicAuth(spec.RobotAccount, proof)}},
	}, spec.RobotAccount)
	if err != nil {
		return nil, err
	}
	result.Values["registry"] = secret.Value(host)
	return result, nil
}
