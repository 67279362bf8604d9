// Package gitlab reads the CI/CD variables of a GitLab project and its groups.
package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
	"syncd/internal/validation"
)

const (
	defaultURL = "https://gitlab.com"
	apiPath    = "/api/v4"
	pageSize   = 100 // the most that GitLab allows
)

// Provider describes the gitlab provider.
func Provider() providers.Provider {
	return providers.Provider{Name: "gitlab", New: newClient, Validate: validate, KeyNames: keyNames}
}

func validate(provider *api.Provider) error {
	spec := provider.GitLab
	token := spec.Auth.SecretRef.AccessToken
	switch {
	case token.Name == "" || token.Key == "":
		return validation.Problemf("auth.SecretRef.accessToken", "needs a name and a key (SecretRef has a capital S)")
	case spec.ProjectID == "" && len(spec.GroupIDs) == 0:
		return validation.Problemf("projectID", "is required unless groupIDs is set")
	case spec.InheritFromGroups && len(spec.GroupIDs) > 0:
		return validation.Problemf("groupIDs", "cannot be combined with inheritFromGroups")
	case slices.Contains(spec.GroupIDs, ""):
		return validation.Problemf("groupIDs", "has an empty entry")
	}
	return rest.CheckBaseURL("url", cmp.Or(spec.URL, defaultURL))
}

type client struct {
	spec  *api.GitLabProvider
	store providers.Owner
	api   *rest.Client
	token secret.Value
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	spec := provider.GitLab
	token, err := env.SecretText(ctx, spec.Auth.SecretRef.AccessToken)
	if err != nil {
		return nil, fmt.Errorf("auth.SecretRef.accessToken: %w", err)
	}
	ca, err := env.CA(ctx, spec.CABundle, spec.CAProvider)
	if err != nil {
		return nil, err
	}
	instance := strings.TrimSuffix(strings.TrimRight(cmp.Or(spec.URL, defaultURL), "/"), apiPath)
	service, err := rest.New(env, "GitLab", instance+apiPath, providers.TLS{CA: ca})
	if err != nil {
		return nil, err
	}
	service.Explain = explain
	return &client{spec: spec, store: env.Owner, api: service, token: token}, nil
}

func explain(reply *rest.Reply) (providers.Class, string) {
	switch reply.Status {
	case http.StatusUnauthorized:
		return providers.PermissionDenied, "the access token is wrong, expired or revoked"
	case http.StatusForbidden:
		return providers.PermissionDenied, "the token needs the scope read_api, and the role Maintainer in a project or Owner in a group"
	case http.StatusConflict:
		return providers.Invalid, "the variable exists in several environment scopes; set the store's environment"
	case http.StatusNotFound:
		// GitLab also answers 404 for a project or group that the token may not see.
		if strings.HasSuffix(gjson.GetBytes(reply.Body, "message").Str, "Variable Not Found") {
			return providers.NotFound, ""
		}
		return providers.Invalid, "it does not exist at this url, or the token cannot see it"
	}
	return providers.ClassOfStatus(reply.Status), ""
}

// Check implements providers.Client.
func (c *client) Check(ctx context.Context) (string, error) {
	for owner, err := range c.owners(ctx) {
		if err == nil {
			_, err = c.get(ctx, owner, owner.kind+"ListVariables", "/variables", url.Values{"per_page": {"1"}}, nil)
		}
		if err != nil {
			return "", err
		}
	}
	return "may list the variables", nil
}

func (c *client) get(ctx context.Context, from owner, call, path string, query url.Values, out any) (*rest.Reply, error) {
	kind := strings.ToLower(from.kind)
	reply, err := c.api.Do(ctx, rest.Request{
		Call:   call,
		Path:   "/" + kind + "s/" + rest.Segment(from.id) + path,
		Query:  query,
		Header: http.Header{"Private-Token": {string(c.token)}},
	}, out)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", kind, from.id, err)
	}
	return reply, nil
}
