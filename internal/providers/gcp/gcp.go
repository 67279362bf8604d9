// Package gcp is the provider for Google Secret Manager.
package gcp

import (
	"context"
	"errors"
	"fmt"
	"time"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/auth/googleauth"
	"syncd/internal/providers/rest"
	"syncd/internal/regex"
	"syncd/internal/validation"
)

// Provider is spec.provider.gcpsm.
func Provider() providers.Provider {
	return providers.Provider{
		Name: "gcpsm", New: newClient, Validate: validate, KeyNames: keyNames,
		Naming: namingOf, Canonical: canonical, Writable: true, ReadsMetadata: true,
	}
}

// These IDs become parts of a host name or a path, so they must not hold a character that ends one.
var (
	projectID  = regex.Lazy(`^\w[\w.:-]{0,127}$`)
	locationID = regex.Lazy(`^[a-z][a-z0-9-]{0,62}$`)
	resourceID = regex.Lazy(`^[\w-]{1,255}$`)
)

func validate(provider *api.Provider) error {
	spec := provider.GCPSM
	project := projectOf(spec)
	switch {
	case spec.ProjectID == "" && spec.Auth.SecretRef != nil:
		return validation.Problemf("projectID", "must be set with auth.secretRef")
	case project != "" && !projectID().MatchString(project):
		return validation.Problemf("projectID", "%.130q is not a project's ID or number", project)
	case spec.Location != "" && !isRegion(spec.Location):
		return validation.Problemf("location", "%.70q is not a region such as europe-west4", spec.Location).WithFix("leave it out for global secrets")
	}
	err := googleauth.Validate(spec.Auth)
	if problem, ok := errors.AsType[validation.Problem](err); ok {
		return problem.Under("auth")
	}
	return err
}

func isRegion(location string) bool {
	return location != "global" && locationID().MatchString(location)
}

// projectOf is the project that the spec names, if it does.
func projectOf(spec *api.GCPSMProvider) string {
	if spec.ProjectID == "" && spec.Auth.WorkloadIdentity != nil {
		return spec.Auth.WorkloadIdentity.ClusterProjectID
	}
	return spec.ProjectID
}

type client struct {
	service  *rest.Client
	identity *googleauth.Identity
	// parent is the resource that holds the secrets. It is cached, since its project may come from the metadata server.
	parent *providers.Credential[string]
	// skipsDisabled is the policy LatestOrFetch.
	skipsDisabled bool
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	spec := provider.GCPSM
	identity, err := googleauth.New(ctx, spec.Auth, env)
	if err != nil {
		return nil, fmt.Errorf("auth: %w", err)
	}
	service, err := rest.New(env, googleauth.Service, endpointOf(spec.Location), providers.TLS{})
	if err != nil {
		return nil, err
	}
	parent := providers.NewCredential(env.Clock, func(ctx context.Context) (string, time.Time, error) {
		parent, err := parentOf(ctx, spec, env)
		return parent, time.Time{}, err
	})
	return &client{service: service, identity: identity, parent: parent, skipsDisabled: spec.SecretVersionSelectionPolicy == api.GCPLatestOrFetch}, nil
}

func endpointOf(location string) string {
	if location != "" {
		return "https://secretmanager." + location + ".rep.googleapis.com"
	}
	return "https://secretmanager.googleapis.com"
}

func parentOf(ctx context.Context, spec *api.GCPSMProvider, env *providers.Env) (_ string, err error) {
	project := projectOf(spec)
	if project == "" {
		if project, err = googleauth.Project(ctx, env); err != nil {
			return "", err
		}
	}
	if spec.Location != "" {
		return "projects/" + project + "/locations/" + spec.Location, nil
	}
	return "projects/" + project, nil
}

// Check implements providers.Client.
func (c *client) Check(ctx context.Context) (string, error) {
	if _, err := c.parent.Get(ctx); err != nil {
		return "", err
	}
	if _, err := c.identity.Token(ctx); err != nil {
		return "", err
	}
	return "obtained an access token", nil
}

// nameOf gives the resource name of the secret with that ID.
func (c *client) nameOf(ctx context.Context, id string) (string, error) {
	if !resourceID().MatchString(id) {
		return "", providers.Errorf(providers.InvalidSpec, "the key must be a secret's bare ID: up to 255 letters, digits, - and _, without projects/.../secrets/")
	}
	parent, err := c.parent.Get(ctx)
	return parent + "/secrets/" + id, err
}
