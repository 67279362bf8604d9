package gitlab

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// anyScope is the environment scope of a variable that applies everywhere.
const anyScope = "*"

type variable struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Scope  string `json:"environment_scope"`
	Hidden bool   `json:"hidden"`
}

func (c *client) documentOf(from owner, v variable) (*secret.Document, error) {
	if v.Hidden {
		return nil, providers.Errorf(providers.Invalid, "the variable is hidden, and GitLab gives such values to jobs only")
	}
	id := c.store.SecretID(from.kind + "/" + from.id + "/" + v.Key + "/" + v.Scope)
	return &secret.Document{Value: secret.Value(v.Value), ID: id, Lookup: secret.PathOnly}, nil
}

func variableName(ref providers.Ref) string { return strings.ReplaceAll(ref.Key, "-", "_") }

// scopes are the environment scopes to try in turn. The empty one is no filter.
func (c *client) scopes() []string {
	if !isSpecific(c.spec.Environment) {
		return []string{c.spec.Environment}
	}
	return []string{c.spec.Environment, anyScope}
}

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if err := ref.RefuseVersion("GitLab's variables"); err != nil {
		return nil, err
	}
	for owner, err := range c.owners(ctx) {
		if err != nil {
			return nil, err
		}
		for _, scope := range c.scopes() {
			document, err := c.read(ctx, owner, variableName(ref), scope)
			if !providers.Is(err, providers.NotFound) {
				return document, err
			}
		}
	}
	return nil, providers.Errorf(providers.NotFound, "there is no variable %q in the store's project, groups and environment", variableName(ref))
}

func (c *client) read(ctx context.Context, from owner, name, scope string) (*secret.Document, error) {
	query := url.Values{}
	if scope != "" {
		query.Set("filter[environment_scope]", scope)
	}
	call := "ProjectVariableGet"
	if from.kind == group {
		call = "GroupGetVariable"
	}
	var found variable
	if _, err := c.get(ctx, from, call, "/variables/"+rest.Segment(name), query, &found); err != nil {
		return nil, err
	}
	if found.Key == "" {
		return nil, providers.Errorf(providers.Unavailable, "%s: the reply holds no variable; check the url", call)
	}
	return c.documentOf(from, found)
}

func (c *client) variables(ctx context.Context, of owner) ([]variable, error) {
	return listAll[variable](ctx, c, of, of.kind+"ListVariables", "/variables")
}

// BatchSize implements providers.Batcher.
func (*client) BatchSize() int { return pageSize }

// Batchable implements providers.Batcher.
func (*client) Batchable(ref providers.Ref) bool { return ref.WantsLatest() }

// GetBatch lists one owner after another until every ref has been found.
func (c *client) GetBatch(ctx context.Context, refs []providers.Ref) (map[providers.Ref]*secret.Document, error) {
	documents := map[providers.Ref]*secret.Document{}
	pending := slices.Clone(refs)
	for owner, err := range c.owners(ctx) {
		if err != nil {
			return nil, err
		}
		variables, err := c.variables(ctx, owner)
		if err != nil {
			return nil, err
		}
		pending = slices.DeleteFunc(pending, func(ref providers.Ref) bool {
			candidates := c.candidates(variables, variableName(ref))
			if len(candidates) == 1 && !candidates[0].Hidden {
				documents[ref], _ = c.documentOf(owner, candidates[0])
			}
			return len(candidates) > 0
		})
		if len(pending) == 0 {
			break
		}
	}
	return documents, nil
}

// candidates are the variables that GitLab would choose from for a single read.
func (c *client) candidates(variables []variable, name string) (found []variable) {
	for _, scope := range c.scopes() {
		for _, v := range variables {
			inScope := scope == "" || v.Scope == scope
			if v.Key == name && inScope {
				found = append(found, v)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}
