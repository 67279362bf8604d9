// Package yandexlockbox reads Yandex Lockbox.
package yandexlockbox

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/auth/yandexauth"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// Provider describes the backend.
func Provider() providers.Provider {
	return providers.Provider{
		Name:     "yandexlockbox",
		New:      newClient,
		Validate: func(spec *api.Provider) error { return yandexauth.Validate(spec.YandexLockbox) },
		KeyNames: func(spec *api.Provider) providers.KeyNames { return yandexauth.KeyNames(spec.YandexLockbox) },
	}
}

type client struct{ *yandexauth.Client }

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	service := yandexauth.Service{Label: "Yandex/Lockbox", ID: "lockbox-payload", Host: "payload.lockbox", Explain: advice.Explain}
	cloud, err := yandexauth.New(ctx, service, provider.YandexLockbox, env)
	if err != nil {
		return nil, err
	}
	return &client{cloud}, nil
}

var advice = yandexauth.Advice{
	Missing:    "the secret or version does not exist",
	Inactive:   "check that the secret, its version and its KMS key are active",
	Denied:     "the service account needs lockbox.payloadViewer, and kms.keys.encrypterDecrypter on any key that encrypts the secret",
	BadRequest: "a key is a secret's ID or, with fetching.byName, its name, and a version is a version's ID",
}

func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if strings.Trim(ref.Key, ".") == "" {
		return nil, providers.Errorf(providers.InvalidSpec, "a key is a secret's ID or, with fetching.byName, its name")
	}
	request := rest.Request{Query: url.Values{}}
	// The service would look for a version with the ID "latest", and its absence would pass for the secret's.
	if !ref.WantsLatest() {
		request.Query.Set("versionId", ref.Version)
	}
	read := c.byID
	if c.Folder != "" {
		read = c.byName
	}
	document, err := read(ctx, request, ref.Key)
	if err != nil {
		return nil, err
	}
	// A reply that is not from Lockbox decodes to an empty document, which would remove keys from the target.
	if document.Version == "" {
		return nil, rest.MissingField("GetPayload", "version")
	}
	document.Members = document.Fields
	document.Lookup = secret.FieldsOnly
	document.ExtractIgnoresProperty = true
	return document, nil
}

func (c *client) byID(ctx context.Context, request rest.Request, id string) (*secret.Document, error) {
	var payload struct {
		VersionID string
		Entries   []struct {
			Key, TextValue string
			BinaryValue    []byte
		}
	}
	request.Call = "GetPayload"
	request.Path = "/lockbox/v1/secrets/" + url.PathEscape(id) + "/payload"
	if err := c.Do(ctx, request, &payload); err != nil {
		return nil, err
	}
	entries := secret.Map{}
	whole := map[string]string{}
	for _, entry := range payload.Entries {
		if entry.BinaryValue != nil {
			entries[entry.Key] = entry.BinaryValue
			whole[entry.Key] = base64.StdEncoding.EncodeToString(entry.BinaryValue)
		} else {
			entries[entry.Key] = secret.Value(entry.TextValue)
			whole[entry.Key] = entry.TextValue
		}
	}
	value, err := json.Marshal(whole)
	return &secret.Document{Value: value, Version: payload.VersionID, Fields: entries}, err
}

// byName looks the name up and then reads that version by ID, because the first reply does not
// say which entries are text.
func (c *client) byName(ctx context.Context, request rest.Request, name string) (*secret.Document, error) {
	var found struct{ SecretID, VersionID string }
	request.Call = "GetExPayload"
	request.Path = "/lockbox/v1/secrets:getEx"
	request.Query.Set("folderAndName.folderId", c.Folder)
	request.Query.Set("folderAndName.secretName", name)
	if err := c.Do(ctx, request, &found); err != nil {
		return nil, err
	}
	if found.SecretID == "" || found.VersionID == "" {
		return nil, rest.MissingField(request.Call, "secret ID or version")
	}
	request.Query = url.Values{"versionId": {found.VersionID}}
	return c.byID(ctx, request, found.SecretID)
}
