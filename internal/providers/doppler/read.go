package doppler

import (
	"context"
	"net/url"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

// value is a secret with its references resolved. For one that does not exist every field is null.
type value struct {
	Computed   *string `json:"computed"`
	Raw        *string `json:"raw"`
	Visibility *string `json:"computedVisibility"`
}

func (v value) exists() bool { return v != value{} }

func (v value) document() (*secret.Document, error) {
	switch {
	case v.Computed != nil:
		return &secret.Document{Value: secret.Value(*v.Computed), Lookup: secret.IgnoreProperty}, nil
	case !v.exists():
		return nil, providers.Errorf(providers.NotFound, "the config has no such secret")
	}
	return nil, providers.Errorf(providers.PermissionDenied, "Doppler withholds the value; a restricted secret needs a service token or service account")
}

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if err := ref.RefuseVersion("Doppler's secrets"); err != nil {
		return nil, err
	}
	found, err := c.read(ctx, ref.Key)
	if err != nil {
		return nil, err
	}
	return found.document()
}

// read gives the zero value for a secret that does not exist.
func (c *client) read(ctx context.Context, name string) (value, error) {
	var reply struct {
		Value *value `json:"value"`
	}
	_, err := c.get(ctx, "GetSecret", "/secret", url.Values{"name": {name}}, &reply)
	switch {
	case providers.Is(err, providers.NotFound):
		return value{}, nil
	case err != nil:
		return value{}, err
	case reply.Value == nil:
		return value{}, providers.Errorf(providers.Unavailable, "GetSecret: the reply holds no secret")
	}
	return *reply.Value, nil
}

// BatchSize keeps the names within a URL of ordinary length.
func (*client) BatchSize() int { return 30 }

// Batchable accepts well-formed names only, since any other fails the whole request.
func (*client) Batchable(ref providers.Ref) bool {
	return ref.WantsLatest() && ref.Key != "" && strings.Trim(ref.Key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// GetBatch implements providers.Batcher.
func (c *client) GetBatch(ctx context.Context, refs []providers.Ref) (map[providers.Ref]*secret.Document, error) {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.Key
	}
	var reply struct {
		Secrets map[string]value `json:"secrets"`
	}
	_, err := c.get(ctx, "ListSecrets", "/secrets", url.Values{"secrets": {strings.Join(names, ",")}}, &reply)
	if err != nil && !providers.Is(err, providers.NotFound) {
		return nil, err
	}
	documents := map[providers.Ref]*secret.Document{}
	for _, ref := range refs {
		if document, err := reply.Secrets[ref.Key].document(); err == nil {
			documents[ref] = document
		}
	}
	return documents, nil
}
