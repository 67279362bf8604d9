package akeyless

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"time"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/secret"
	"syncd/internal/validation"
)

const mintedTokenLife = 10 * time.Minute

// login is the body of a login.
type login struct {
	AccessID   string `json:"access-id"`
	AccessType string `json:"access-type"`
	AccessKey  string `json:"access-key,omitempty"`
	JWT        string `json:"jwt,omitempty"`
	CloudID    string `json:"cloud-id,omitempty"`
	K8sConfig  string `json:"k8s-auth-config-name,omitempty"`
	K8sToken   string `json:"k8s-service-account-token,omitempty"`
}

// method makes the body of each login.
type method func(context.Context) (login, error)

// proof gets a token or signature that shows who is logging in.
type proof func(context.Context) (secret.Value, error)

func validateAuth(auth *api.AkeylessAuth) error {
	k8s, keys := auth.KubernetesAuth, auth.SecretRef
	switch {
	case k8s != nil && (k8s.AccessID == "" || k8s.K8sConfName == ""):
		return validation.Problemf("authSecretRef.kubernetesAuth", "needs an accessID and a k8sConfName")
	case k8s == nil && (keys.AccessID.Name == "" || keys.AccessType.Name == ""):
		return validation.Problemf("authSecretRef", "needs kubernetesAuth, or secretRef with an accessID and an accessType")
	}
	return nil
}

// methodOf reads the credentials. An error starts with the field's path below authSecretRef.
func methodOf(ctx context.Context, spec *api.AkeylessProvider, env *providers.Env) (method, error) {
	if auth := spec.Auth.KubernetesAuth; auth != nil {
		token, err := kubernetesToken(ctx, auth, env)
		if err != nil {
			return nil, fmt.Errorf("kubernetesAuth: %w", err)
		}
		return withProof(login{AccessID: auth.AccessID, AccessType: "k8s", K8sConfig: auth.K8sConfName}, token), nil
	}
	keys := spec.Auth.SecretRef
	id, err := env.SecretText(ctx, keys.AccessID)
	if err != nil {
		return nil, fmt.Errorf("secretRef.accessID: %w", err)
	}
	kind, err := env.SecretText(ctx, keys.AccessType)
	if err != nil {
		return nil, fmt.Errorf("secretRef.accessType: %w", err)
	}
	var param secret.Value // some access types need none
	if keys.AccessTypeParam.Name != "" {
		if param, err = env.SecretKey(ctx, keys.AccessTypeParam); err != nil {
			return nil, fmt.Errorf("secretRef.accessTypeParam: %w", err)
		}
	}
	method, err := methodOfType(ctx, login{AccessID: string(id), AccessType: string(kind)}, string(bytes.TrimSpace(param)), spec, env)
	if err != nil {
		return nil, fmt.Errorf("secretRef.accessType: %w", err)
	}
	return method, nil
}

func methodOfType(ctx context.Context, body login, param string, spec *api.AkeylessProvider, env *providers.Env) (method, error) {
	switch body.AccessType {
	case "aws_iam", "gcp", "azure_ad":
		id, err := cloudID(ctx, body.AccessType, param, spec, env)
		return withProof(body, id), err
	case "k8s":
		body.K8sConfig = param
		token, err := podToken(env)
		return withProof(body, token), err
	case "api_key", "access_key":
		body.AccessKey = param
	case "jwt":
		body.JWT = param
	default:
		// The value is not quoted: it may be the access key, under the wrong name.
		return nil, providers.Errorf(providers.Invalid, "must be api_key, access_key, jwt, k8s, aws_iam, gcp or azure_ad")
	}
	if param == "" {
		return nil, providers.Errorf(providers.Invalid, "%s needs an accessTypeParam that is not empty", body.AccessType)
	}
	return func(context.Context) (login, error) { return body, nil }, nil
}

func withProof(body login, prove proof) method {
	return func(ctx context.Context) (login, error) {
		proven := body
		value, err := prove(ctx)
		encoded := base64.StdEncoding.EncodeToString(value)
		if body.AccessType == "k8s" {
			proven.K8sToken = encoded
		} else {
			proven.CloudID = encoded
		}
		return proven, err
	}
}

func kubernetesToken(ctx context.Context, auth *api.AkeylessKubernetesAuth, env *providers.Env) (proof, error) {
	account := auth.ServiceAccountRef
	switch {
	case account != nil:
		return func(ctx context.Context) (secret.Value, error) {
			return env.Token(ctx, *account, account.Audiences, mintedTokenLife)
		}, nil
	case auth.SecretRef != nil:
		ref := *auth.SecretRef
		ref.Key = cmp.Or(ref.Key, "token")
		token, err := env.SecretText(ctx, ref)
		return func(context.Context) (secret.Value, error) { return token, nil }, err
	}
	return podToken(env)
}

func podToken(env *providers.Env) (proof, error) {
	if err := env.AllowPodCredentials(); err != nil {
		return nil, err
	}
	return func(context.Context) (secret.Value, error) { return env.PodFile(providers.PodTokenPath) }, nil
}
