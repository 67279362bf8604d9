package akeyless

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/secret"
)

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if !hasValidVersion(ref) {
		return nil, providers.Errorf(providers.InvalidSpec, "version: must be an integer or latest")
	}
	if remembered := c.types.of(ref.Key); remembered != "" {
		// After these two errors, the item may have been replaced by one of another type.
		document, err := c.read(ctx, ref, remembered)
		if !providers.Is(err, providers.NotFound) && !providers.Is(err, providers.Invalid) {
			return document, err
		}
	}
	described, err := c.describe(ctx, ref.Key)
	if err != nil {
		return nil, err
	}
	return c.read(ctx, ref, described.Type)
}

// canonicalRef spells a key as a listing does. Comparing two reads would not do, because each read
// of a dynamic secret makes new credentials.
func canonicalRef(_ *api.Provider, ref providers.Ref) providers.Ref {
	ref.Key = "/" + strings.TrimPrefix(ref.Key, "/")
	if meansLatest(ref) {
		ref.Version = ""
	}
	return ref
}

func hasValidVersion(ref providers.Ref) bool {
	_, err := strconv.ParseInt(ref.Version, 10, 32)
	return err == nil || ref.WantsLatest()
}

// meansLatest is wider than Ref.WantsLatest, since Akeyless also takes version 0 for the latest.
func meansLatest(ref providers.Ref) bool { return hasValidVersion(ref) && versionOf(ref) == 0 }

// versionOf gives 0 for the latest version.
func versionOf(ref providers.Ref) int32 {
	version, err := strconv.ParseInt(ref.Version, 10, 32)
	if err != nil {
		return 0
	}
	return int32(version)
}

func (c *client) read(ctx context.Context, ref providers.Ref, itemType string) (_ *secret.Document, err error) {
	var value secret.Value
	body := command{Version: versionOf(ref), IgnoreCache: c.ignoreCache}
	switch itemType {
	case static:
		value, err = c.readStatic(ctx, ref.Key, body)
	case dynamic:
		value, err = c.readDynamic(ctx, ref.Key)
	case rotated:
		value, err = c.readRotated(ctx, ref.Key, body)
	case certificate:
		value, err = c.readCertificate(ctx, ref.Key, body)
	default:
		err = providers.Errorf(providers.Invalid, "the item's type is %.40q; only static, dynamic and rotated secrets and certificates can be read", itemType)
	}
	if err != nil {
		return nil, err
	}
	if len(value) == 0 {
		return nil, providers.WithClass(providers.Invalid, providers.ErrEmptyValue)
	}
	return &secret.Document{Value: value}, nil
}

func (c *client) readStatics(ctx context.Context, names []string, body command) (values map[string]string, err error) {
	body.Names = names
	err = c.do(ctx, "GetSecretValue", "/get-secret-value", body, &values)
	return values, err
}

func (c *client) readStatic(ctx context.Context, name string, body command) (secret.Value, error) {
	values, err := c.readStatics(ctx, []string{name}, body)
	value, ok := values[name]
	if err == nil && !ok {
		err = providers.Errorf(providers.Invalid, "GetSecretValue: the reply lacks the item")
	}
	return secret.Value(value), err
}

func (c *client) readDynamic(ctx context.Context, name string) (secret.Value, error) {
	var reply json.RawMessage
	if err := c.do(ctx, "GetDynamicSecretValue", "/get-dynamic-secret-value", command{Name: name}, &reply); err != nil {
		return nil, err
	}
	return canonical(reply)
}

func (c *client) readRotated(ctx context.Context, name string, body command) (secret.Value, error) {
	var reply secret.Object
	body.Names = name
	if err := c.do(ctx, "GetRotatedSecretValue", "/get-rotated-secret-value", body, &reply); err != nil {
		return nil, err
	}
	if len(reply) == 0 {
		return nil, providers.Errorf(providers.Unavailable, "GetRotatedSecretValue: the reply is empty")
	}
	value, ok := reply["value"]
	if !ok {
		return canonical(reply.Value())
	}
	fields, err := secret.Split(secret.Value(value))
	if err != nil && !errors.Is(err, secret.ErrNotObject) { // a value that is not an object has no fields
		return nil, providers.WithClass(providers.Invalid, err)
	}
	if payload, ok := fields["payload"]; ok {
		return payload, nil
	}
	if target, ok := fields["target_value"]; ok {
		return canonical(target)
	}
	return canonical(value)
}

func (c *client) readCertificate(ctx context.Context, name string, body command) (secret.Value, error) {
	var reply struct {
		Certificate *string `json:"certificate_pem,omitempty"`
		PrivateKey  *string `json:"private_key_pem,omitempty"`
	}
	body.Name = name
	if err := c.do(ctx, "GetCertificateValue", "/get-certificate-value", body, &reply); err != nil {
		return nil, err
	}
	return json.Marshal(reply)
}

// canonical rewrites JSON as ESO does, compact and with sorted keys, and leaves other text alone.
func canonical(text []byte) (secret.Value, error) {
	if err := secret.CheckStructure(text); err != nil {
		return nil, providers.WithClass(providers.Invalid, err)
	}
	decoded, isJSON := secret.DecodeJSON(text)
	if !isJSON {
		return text, nil
	}
	return json.Marshal(decoded)
}

// BatchSize implements providers.Batcher.
func (*client) BatchSize() int { return 20 }

// Batchable accepts the latest version of what is, or may be, a static secret.
func (c *client) Batchable(ref providers.Ref) bool {
	itemType := c.types.of(ref.Key)
	mayBeStatic := itemType == "" || itemType == static
	return meansLatest(ref) && mayBeStatic
}

// GetBatch implements providers.Batcher. One missing or denied item fails the request,
// so it names only items that are known to be static, and leaves any such failure to Get.
func (c *client) GetBatch(ctx context.Context, refs []providers.Ref) (map[providers.Ref]*secret.Document, error) {
	var names []string
	for _, ref := range refs {
		if c.types.of(ref.Key) == "" {
			if _, err := c.describe(ctx, ref.Key); concernsEveryItem(err) {
				return nil, err
			}
		}
		if c.types.of(ref.Key) == static {
			names = append(names, ref.Key)
		}
	}
	documents := map[providers.Ref]*secret.Document{}
	if len(names) == 0 {
		return documents, nil
	}
	values, err := c.readStatics(ctx, names, command{IgnoreCache: c.ignoreCache})
	if concernsEveryItem(err) {
		return nil, err
	}
	for _, ref := range refs {
		if value := values[ref.Key]; value != "" {
			documents[ref] = &secret.Document{Value: secret.Value(value)}
		}
	}
	return documents, nil
}

func concernsEveryItem(err error) bool {
	return providers.Is(err, providers.Unavailable) || providers.Is(err, providers.Throttled) || providers.Is(err, providers.Unauthenticated)
}
