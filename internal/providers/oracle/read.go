package oracle

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// bundle is one version of a secret.
type bundle struct {
	SecretID      string
	VersionNumber int64
	Content       *struct{ Content []byte } `json:"secretBundleContent"`
}

func (c *client) bundle(ctx context.Context, name, version string) (*bundle, error) {
	query := url.Values{"secretName": {name}, "vaultId": {c.spec.Vault}}
	stages := []string{"CURRENT", "PENDING", "LATEST", "PREVIOUS", "DEPRECATED"}
	if _, err := strconv.ParseUint(version, 10, 63); err == nil {
		query.Set("versionNumber", version)
	} else if stage := strings.ToUpper(version); slices.Contains(stages, stage) {
		query.Set("stage", stage)
	} else if version != "" {
		return nil, providers.Errorf(providers.InvalidSpec, "version: %q is not a number or one of %s", version, strings.Join(stages, ", "))
	}
	request := rest.Request{Call: "GetSecretBundleByName", Method: http.MethodPost, Path: "/secretbundles/actions/getByName", Query: query}
	var found bundle
	if _, err := c.do(ctx, c.bundles, request, &found); err != nil {
		return nil, err
	}
	if found.Content == nil {
		return nil, rest.MissingField(request.Call, "content")
	}
	return &found, nil
}

// canonical drops the name of the stage that is read by default.
func canonical(_ *api.Provider, ref providers.Ref) providers.Ref {
	if strings.EqualFold(ref.Version, "CURRENT") {
		ref.Version = ""
	}
	return ref
}

func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	found, err := c.bundle(ctx, ref.Key, ref.Version)
	if isAbsentOrForbidden(err) {
		// Only a listing that shows the deletion proves that this is no denial. A secret that is
		// not listed at all may be in another compartment.
		if listed, _ := c.listed(ctx, ref.Key); listed != nil && listed.deleted() {
			return nil, providers.Errorf(providers.NotFound, "the secret is deleted or scheduled for deletion")
		}
	}
	if err != nil {
		return nil, err
	}
	return &secret.Document{Value: found.Content.Content, Version: strconv.FormatInt(found.VersionNumber, 10), Lookup: secret.PathOnly}, nil
}
