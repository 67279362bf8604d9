package scaleway

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// latestEnabled is the revision that is read by default. Unlike "latest", it passes over disabled versions.
const latestEnabled = "latest_enabled"

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	at, err := parseKey(ref.Key)
	if err != nil {
		return nil, err
	}
	revision := cmp.Or(ref.Version, latestEnabled)
	if !isRevision(revision) {
		return nil, providers.Errorf(providers.InvalidSpec, "version: %q is not a number, latest or %s", revision, latestEnabled)
	}
	return c.read(ctx, at, revision)
}

func isRevision(text string) bool {
	_, err := strconv.ParseUint(text, 10, 32)
	return err == nil || text == latestEnabled || text == "latest"
}

func (c *client) read(ctx context.Context, at address, revision string) (*secret.Document, error) {
	if at.id == "" && at.folder == "" {
		found, err := c.lookUp(ctx, at)
		if err != nil {
			return nil, err
		}
		if found == nil {
			return nil, providers.Errorf(providers.NotFound, "the project has no secret of this name in the region")
		}
		at = address{id: found.ID}
	}
	document, err := c.access(ctx, at, revision)
	// Scaleway does not document how it refuses a secret that has no enabled version or is scheduled
	// for deletion, so the listings decide.
	isRefusal := providers.Is(err, providers.Invalid) && rest.StatusOf(err) != 0
	if isRefusal && revision == latestEnabled {
		if holds, listErr := c.holdsValue(ctx, at); listErr == nil && !holds {
			return nil, providers.Errorf(providers.NotFound, "the secret is deleted or has no enabled version")
		}
	}
	return document, err
}

// access reads a version of the secret with an ID, or in a folder.
func (c *client) access(ctx context.Context, at address, revision string) (*secret.Document, error) {
	version := "/versions/" + revision + "/access"
	request := rest.Request{Call: "AccessSecretVersion", Path: secretPath(at.id) + version}
	if at.id == "" {
		query := url.Values{"project_id": {c.project}, "secret_path": {at.folder}, "secret_name": {at.name}}
		request = rest.Request{Call: "AccessSecretVersionByPath", Path: "/secrets-by-path" + version, Query: query}
	}
	var reply struct {
		SecretID string `json:"secret_id"`
		Revision int    `json:"revision"`
		Data     []byte `json:"data"`
	}
	if err := c.do(ctx, request, &reply); err != nil {
		return nil, err
	}
	if reply.Data == nil {
		return nil, rest.MissingField(request.Call, "data")
	}
	return &secret.Document{Value: reply.Data, ID: reply.SecretID, Version: strconv.Itoa(reply.Revision), Lookup: secret.PathOnly, MissIsNotFound: true}, nil
}
