// Package registrytoken trades a ServiceAccount's token for a short-lived login to Quay or Cloudsmith.
package registrytoken

import (
	"context"
	"encoding/base64"
	"fmt"
	"strconv"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// serviceAccountToken is for the registry unless ref names audiences. A token without any would let
// the registry into the cluster.
func serviceAccountToken(ctx context.Context, env *providers.Env, ref api.ServiceAccountSelector, registry string) (secret.Value, error) {
	audiences := ref.Audiences
	if len(audiences) == 0 {
		audiences = []string{registry}
	}
	token, err := env.Token(ctx, ref, audiences, 0)
	if err != nil {
		return nil, fmt.Errorf("spec.serviceAccountRef: %w", err)
	}
	return token, nil
}

// basicAuth is the form of a login in HTTP's Basic scheme, and in a Docker configuration.
func basicAuth(user string, password secret.Value) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + string(password)))
}

// exchange asks a registry for a token, and gives the keys auth and expiry of a user's login with it.
func exchange(ctx context.Context, registry *rest.Client, request rest.Request, user string) (*providers.Generated, error) {
	var reply struct {
		Token string `json:"token"`
	}
	if _, err := registry.Do(ctx, request, &reply); err != nil {
		return nil, err
	}
	token := secret.Value(reply.Token)
	expires := rest.TokenExpiry(token)
	if expires.IsZero() {
		return nil, rest.MissingField(request.Call, "token with an expiry")
	}
	values := secret.Map{
		"auth":   secret.Value(basicAuth(user, token)),
		"expiry": secret.Value(strconv.FormatInt(expires.Unix(), 10)),
	}
	return &providers.Generated{Values: values, Expires: expires}, nil
}
