// Package ibm reads IBM Cloud Secrets Manager.
package ibm

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
	"syncd/internal/validation"
)

const service = "IBM/SecretsManager"

// Provider describes the backend.
func Provider() providers.Provider {
	return providers.Provider{Name: "ibm", New: newClient, Validate: validate, KeyNames: keyNames, ReadsMetadata: true}
}

func validate(provider *api.Provider) error {
	spec := provider.IBM
	byKey, byProfile := spec.Auth.SecretRef, spec.Auth.ContainerAuth
	switch {
	case (byKey == nil) == (byProfile == nil):
		return validation.Problemf("auth", "needs exactly one of secretRef and containerAuth")
	case byKey != nil && (byKey.APIKey.Name == "" || byKey.APIKey.Key == ""):
		return validation.Problemf("auth.secretRef.secretApiKeySecretRef", "needs a name and a key")
	case byProfile != nil && byProfile.Profile == "":
		return validation.Problemf("auth.containerAuth.profile", "is required")
	}
	field, iam := iamEndpoint(spec.Auth)
	return cmp.Or(rest.CheckURL("serviceUrl", spec.ServiceURL, "https", "http"), rest.CheckURL(field, iam, "https", "http"))
}

type client struct {
	secrets *rest.Client
	token   *providers.Credential[secret.Value]
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	token, err := newToken(ctx, provider.IBM, env)
	if err != nil {
		return nil, err
	}
	secrets, err := rest.New(env, service, provider.IBM.ServiceURL, providers.TLS{})
	if err != nil {
		return nil, err
	}
	secrets.Explain = explain
	return &client{secrets: secrets, token: token}, nil
}

func (c *client) Check(ctx context.Context) (string, error) {
	_, err := c.token.Get(ctx)
	return "obtained an IAM token", err
}

func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if err := ref.RefuseVersion("IBM's secrets"); err != nil {
		return nil, err
	}
	request, kind, err := parseKey(ref.Key)
	if err != nil {
		return nil, err
	}
	token, err := c.token.Get(ctx)
	if err != nil {
		return nil, err
	}
	request.Header = rest.Bearer(token)
	request.Header.Set("Accept", "application/json")
	var found fields
	if _, err := c.secrets.Do(ctx, request, &found); err != nil {
		return nil, err
	}
	document, err := found.document(kind, ref.Metadata)
	if err != nil {
		return nil, err
	}
	document.ID = string(found.text("id"))
	document.Version = string(found.text("versions_total"))
	return document, nil
}

func explain(reply *rest.Reply) (providers.Class, string) {
	class := providers.ClassOfStatus(reply.Status)
	first := gjson.GetBytes(reply.Body, "errors.0")
	advice := ""
	switch reply.Status {
	case http.StatusNotFound:
		// The service also answers 404 to a path that it does not have.
		if first.Exists() && !strings.Contains(strings.ToLower(first.Get("message").String()), "no matching operation") {
			return providers.NotFound, "the secret does not exist"
		}
		advice = "check serviceUrl, which is the instance's endpoint without a path"
	case http.StatusForbidden:
		advice = "the identity needs the SecretsReader role on the instance or the secret's group"
	}
	return class, rest.DescribeCode(first.Get("code").String(), advice)
}
