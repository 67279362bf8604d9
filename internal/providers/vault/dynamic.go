package vault

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"syncd/internal/api"
	"syncd/internal/api/genapi"
	"syncd/internal/providers"
	"syncd/internal/secret"
)

// Generator is the kind VaultDynamicSecret.
func Generator() providers.Generator {
	return providers.Generator{
		Kind: "VaultDynamicSecret", Resource: "vaultdynamicsecrets", ClusterField: "vaultDynamicSecretSpec",
		Generate: providers.TypedGenerator(generate), Check: providers.TypedCheck(checkDynamic), Revoke: providers.TypedRevoke(revoke),
	}
}

func openSession(ctx context.Context, spec *genapi.VaultDynamicSecretSpec, env *providers.Env) (*session, error) {
	if err := validate(&spec.Provider); err != nil {
		return nil, providers.Errorf(providers.Invalid, "provider.%w", err)
	}
	return newSession(ctx, "HashiCorp/Vault", &spec.Provider, env)
}

func checkDynamic(ctx context.Context, spec *genapi.VaultDynamicSecretSpec, env *providers.Env) error {
	if _, err := openSession(ctx, spec, env); err != nil {
		return err
	}
	return env.CheckURL(ctx, spec.Provider.Server)
}

func generate(ctx context.Context, spec *genapi.VaultDynamicSecretSpec, env *providers.Env) (*providers.Generated, error) {
	r, err := dynamicRequest(spec)
	if err != nil {
		return nil, err
	}
	s, err := openSession(ctx, spec, env)
	if err != nil {
		return nil, err
	}
	defer s.Close(ctx)
	start := env.Clock.Now()
	reply, err := s.doWithRetries(ctx, r, spec.RetrySettings)
	isEmpty := providers.Is(err, providers.NotFound) || (err == nil && len(reply.body) == 0)
	if isEmpty {
		if spec.AllowEmptyResponse {
			return &providers.Generated{Values: secret.Map{}}, nil
		}
		return nil, providers.Errorf(providers.Invalid, "%s: the response is empty; check path and method, or set allowEmptyResponse", spec.Path)
	}
	if err != nil {
		return nil, err
	}
	values, err := resultOf(reply, spec)
	if err != nil {
		// Nobody will use the lease, and it ends with the login.
		if own, ok := s.held.Peek(); ok && reply.endsWithCaller() {
			s.revokeSelf(ctx, own)
		}
		return nil, err
	}
	result := &providers.Generated{Values: values, Expires: reply.expires(start)}
	made := leaseOf(reply)
	if reply.endsWithCaller() {
		callerExpires, accessor := s.describeCaller(ctx)
		result.Expires = earliest(result.Expires, callerExpires)
		made.Login = accessor
	}
	result.Lease = made.String()
	return result, nil
}

func dynamicRequest(spec *genapi.VaultDynamicSecretSpec) (request, error) {
	r := request{call: "GenerateDynamicSecret", method: http.MethodGet, path: spec.Path}
	switch spec.Method {
	case "", http.MethodGet:
		r.query = spec.GetParameters
	case "LIST":
		r.query = url.Values{"list": {"true"}}
	case http.MethodDelete:
		r.method = http.MethodDelete
	default:
		parameters := secret.DecodedObject{}
		if spec.Parameters != nil && json.Unmarshal(spec.Parameters.Raw, &parameters) != nil {
			return r, providers.Errorf(providers.Invalid, "parameters: must be an object")
		}
		r.method = http.MethodPut
		r.body = parameters
	}
	return r, nil
}

func (s *session) doWithRetries(ctx context.Context, r request, settings *api.RetrySettings) (*response, error) {
	if settings == nil || settings.MaxRetries == nil {
		return s.do(ctx, r)
	}
	pause, err := settings.RetryInterval.Or(time.Second)
	if err != nil {
		return nil, providers.Errorf(providers.Invalid, "retrySettings.retryInterval: %w", err)
	}
	for left := *settings.MaxRetries; ; left-- {
		reply, err := s.do(ctx, r)
		if left <= 0 || !isTransient(err) {
			return reply, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return reply, err
		}
	}
}

// authFields are the keys of resultType Auth. They are fixed, so that a Secret does not gain or
// lose keys with the server's version.
var authFields = []string{"accessor", "client_token", "entity_id", "identity_policies", "lease_duration",
	"metadata", "mfa_requirement", "orphan", "policies", "renewable", "token_policies"}

func resultOf(reply *response, spec *genapi.VaultDynamicSecretSpec) (secret.Map, error) {
	var whole secret.DecodedObject
	_ = json.Unmarshal(reply.body, &whole) // send has decoded it once
	switch spec.ResultType {
	case "Raw":
		for _, name := range []string{"auth", "wrap_info", "mount_type"} {
			if whole[name] == nil || whole[name] == "" {
				delete(whole, name)
			}
		}
		return secret.EncodeFields(secret.ShortenNumbers(whole)), nil
	case "Auth":
		auth, ok := whole["auth"].(map[string]any)
		if !ok && !spec.AllowEmptyResponse {
			return nil, providers.Errorf(providers.Invalid, "%s: the response holds no token; check resultType", spec.Path)
		}
		values := secret.Map{}
		if !ok {
			return values, nil
		}
		for _, name := range authFields {
			values[name] = secret.Encode(auth[name])
		}
		return values, nil
	}
	data, ok := whole["data"].(map[string]any)
	if !ok && !spec.AllowEmptyResponse {
		return nil, providers.Errorf(providers.Invalid, "%s: the response holds no data; check resultType", spec.Path)
	}
	return secret.EncodeFields(data), nil
}
