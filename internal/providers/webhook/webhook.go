// Package webhook reads and writes secrets at any HTTP service, as a provider and as a generator.
package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"syncd/internal/api"
	"syncd/internal/api/genapi"
	"syncd/internal/providers"
	"syncd/internal/providers/webhook/jsonpath"
	"syncd/internal/render/engine"
	"syncd/internal/secret"
	"syncd/internal/validation"
)

// A Secret opts in to being sent to a webhook with this label.
const (
	optInLabel = "external-secrets.io/type"
	optInValue = "webhook"
)

// Each header is a template with limits of its own, and each template gets a copy of the Secrets.
const (
	maxHeaders      = 100
	maxHeaderBytes  = 1 << 20
	maxSecretsBytes = 4 << 20
)

// Provider is spec.provider.webhook.
func Provider() providers.Provider {
	return providers.Provider{
		Name:          "webhook",
		New:           newClient,
		Validate:      func(spec *api.Provider) error { return validate(spec.Webhook) },
		KeyNames:      keyNames,
		Writable:      true,
		ReadsProperty: true,
	}
}

// Generator is the kind Webhook.
func Generator() providers.Generator {
	return providers.Generator{
		Kind: "Webhook", Resource: "webhooks", ClusterField: "webhookSpec",
		Generate: providers.TypedGenerator(generate), Check: providers.TypedCheck(check),
	}
}

func check(ctx context.Context, spec *genapi.WebhookSpec, env *providers.Env) error {
	hook, err := newHook(ctx, &spec.WebhookProvider, env)
	if err != nil {
		return err
	}
	target, err := hook.url(ctx, call{})
	if err != nil {
		return err
	}
	return hook.env.CheckURL(ctx, target.String())
}

func generate(ctx context.Context, spec *genapi.WebhookSpec, env *providers.Env) (*providers.Generated, error) {
	if err := validate(&spec.WebhookProvider); err != nil {
		return nil, providers.Errorf(providers.Invalid, "%w", err)
	}
	hook, err := newHook(ctx, &spec.WebhookProvider, env)
	if err != nil {
		return nil, err
	}
	value, err := hook.fetch(ctx, call{name: "Generate", method: cmp.Or(spec.Method, http.MethodGet)})
	if err != nil {
		return nil, err
	}
	members, err := membersOf(ctx, value)
	if err != nil {
		return nil, err
	}
	if members == nil {
		return nil, providers.Errorf(providers.Invalid, "result.jsonPath: must select a JSON object, or a string that holds one")
	}
	return &providers.Generated{Values: members}, nil
}

// templatesOf gives every template of the spec, by field.
func templatesOf(spec *api.WebhookProvider) map[string]string {
	templates := map[string]string{"url": spec.URL, "body": spec.Body, pathField: spec.Result.JSONPath}
	for name, text := range spec.Headers {
		templates["headers."+name] = text
	}
	return templates
}

func validate(spec *api.WebhookProvider) error {
	if strings.TrimSpace(spec.URL) == "" {
		return validation.Problemf("url", "is required")
	}
	if spec.Method != "" && !httpguts.ValidHeaderFieldName(spec.Method) { // both are HTTP tokens
		return validation.Problemf("method", "%q is not an HTTP method", spec.Method)
	}
	if _, err := spec.Timeout.Or(0); err != nil {
		return validation.BadDuration("timeout", err)
	}
	if len(spec.Headers) > maxHeaders {
		return validation.Problemf("headers", "exceeds the limit of %d", maxHeaders)
	}
	templates := templatesOf(spec)
	for _, field := range slices.Sorted(maps.Keys(templates)) {
		if name, ok := strings.CutPrefix(field, "headers."); ok && !httpguts.ValidHeaderFieldName(name) {
			return validation.Problemf("headers", "%q is not the name of a header", name)
		}
		if _, err := engine.Parse(templates[field], engine.Options{Lenient: true}); err != nil {
			return validation.Problemf(field, "%v", err).WithFix("correct the template")
		}
	}
	return validatePath(spec.Result.JSONPath)
}

// validatePath checks the limits of a path that needs no key. Its other mistakes fail only reads,
// since a store that is only pushed to never uses it.
func validatePath(path string) error {
	if hasActions(path) {
		return nil
	}
	if _, err := jsonpath.Parse(strings.TrimSpace(path)); errors.Is(err, jsonpath.ErrTooLarge) {
		return validation.Problemf(pathField, "%v", err)
	}
	return nil
}

// hook is a spec with everything that it refers to.
type hook struct {
	spec      *api.WebhookProvider
	env       *providers.Env
	http      *http.Client
	transport *http.Transport
	timeout   time.Duration
	secrets   map[string]secret.Map
}

func newHook(ctx context.Context, spec *api.WebhookProvider, env *providers.Env) (*hook, error) {
	// What a template puts into the host may be a consumer's key, or come from a consumer's Secret.
	if hostHasActions(spec.URL) {
		env = env.WithGuard()
	}
	h := &hook{spec: spec, env: env, secrets: map[string]secret.Map{}}
	h.timeout, _ = spec.Timeout.Or(0) // validated
	size := 0
	for i, listed := range spec.Secrets {
		data, err := optedIn(ctx, listed.SecretRef, env)
		if err != nil {
			return nil, fmt.Errorf("secrets[%d]: %w", i, err)
		}
		for key, value := range data {
			size += len(key) + len(value)
		}
		if size > maxSecretsBytes {
			return nil, providers.Errorf(providers.Invalid, "secrets[%d]: the Secrets up to this one exceed the limit of %d MiB", i, maxSecretsBytes>>20)
		}
		if h.secrets[listed.Name] == nil {
			h.secrets[listed.Name] = secret.Map{}
		}
		maps.Copy(h.secrets[listed.Name], data)
	}
	ca, err := env.CA(ctx, spec.CABundle, spec.CAProvider)
	if err != nil {
		return nil, err
	}
	if h.http, err = env.HTTPClient(providers.TLS{CA: ca, Renegotiate: len(ca) > 0}); err != nil {
		return nil, err
	}
	h.transport = h.http.Transport.(*http.Transport)
	if spec.Auth != nil && spec.Auth.NTLM != nil {
		if h.http.Transport, err = newNTLM(ctx, spec.Auth.NTLM, h.transport, env); err != nil {
			return nil, fmt.Errorf("auth.ntlm: %w", err)
		}
	}
	return h, nil
}

// optedIn reads a Secret that its owner has labelled. Without that rule, whoever may write a store
// could have any Secret of the namespace sent to a server of their own.
func optedIn(ctx context.Context, ref api.SecretKeySelector, env *providers.Env) (secret.Map, error) {
	if env.Owner.Kind == api.KindClusterSecretStore && ref.Namespace == "" {
		return nil, providers.Errorf(providers.InvalidSpec, "needs a namespace in a ClusterSecretStore")
	}
	object, err := env.Secret(ctx, ref.Namespace, ref.Name)
	if err != nil {
		return nil, err
	}
	if object.Labels[optInLabel] != optInValue {
		return nil, providers.Errorf(providers.Invalid, "Secret %s/%s needs the label %s=%s", object.Namespace, object.Name, optInLabel, optInValue)
	}
	return object.Data, nil
}
