package azurekv

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azcertificates"
	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azkeys"
	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azsecrets"
	"k8s.io/utils/clock"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/auth/azureauth"
	"syncd/internal/regex"
	"syncd/internal/secret"
)

// apiVersion has all that is used here. The SDK's newest reaches the sovereign clouds late.
const apiVersion = "7.4"

// collection is the secrets, the keys or the certificates of a vault.
type collection interface {
	get(ctx context.Context, name, version string) (*object, error)
	// prepare checks a value before any request is made.
	prepare(ctx context.Context, value secret.Value) (*upload, error)
	update(ctx context.Context, name, version string, to properties) error
	remove(ctx context.Context, name string) error
	// getDeleted gives the tags of an object that is deleted but not purged.
	getDeleted(ctx context.Context, name string) (properties, error)
	recoverDeleted(ctx context.Context, name string) error
}

// object is one version of a secret, key or certificate.
type object struct {
	properties
	value                       secret.Value
	version                     string
	created, updated, notBefore *time.Time
}

// properties can change without a new version. Nil ones are not set, or left as they are.
type properties struct {
	tags        map[string]*string
	contentType *string
	expires     *time.Time
}

type client struct {
	connection   *connection
	clock        clock.PassiveClock
	secrets      secrets
	keys         keys
	certificates certificates
	// withAttributes adds an object's dates to its tags, as ESO's older client does.
	withAttributes bool
}

func open(spec *api.AzureKVProvider, env *providers.Env, connection *connection) (*client, error) {
	address := strings.TrimRight(spec.VaultURL, "/")
	options := azureauth.Options(connection)
	options.APIVersion = apiVersion
	secretsSDK, secretsErr := azsecrets.NewClient(address, nil, &azsecrets.ClientOptions{ClientOptions: options})
	keysSDK, keysErr := azkeys.NewClient(address, nil, &azkeys.ClientOptions{ClientOptions: options})
	certificatesSDK, certificatesErr := azcertificates.NewClient(address, nil, &azcertificates.ClientOptions{ClientOptions: options})
	return &client{
		connection:     connection,
		clock:          env.Clock,
		secrets:        secrets{secretsSDK, env.Observe},
		keys:           keys{keysSDK, env.Observe, spec.UseAzureSDK},
		certificates:   certificates{certificatesSDK, env.Observe},
		withAttributes: !spec.UseAzureSDK,
	}, errors.Join(secretsErr, keysErr, certificatesErr)
}

func (c *client) Check(ctx context.Context) (string, error) {
	_, err := c.connection.token.Get(ctx)
	return "obtained an Entra token", err
}

var validName = regex.Lazy(`^[0-9A-Za-z-]{1,127}$`)

// splitKey reads NAME or TYPE/NAME. ESO ignores whatever follows a second slash.
func splitKey(key string) (kind, name string) {
	if parts := strings.Split(key, "/"); len(parts) > 1 {
		return parts[0], parts[1]
	}
	return "secret", key
}

// collectionOf gives nil for an unknown kind.
func (c *client) collectionOf(kind string) collection {
	switch kind {
	case "secret":
		return c.secrets
	case "key":
		return c.keys
	case "cert":
		return c.certificates
	}
	return nil
}

func (c *client) resolve(key string) (collection, string, error) {
	kind, name := splitKey(key)
	in := c.collectionOf(kind)
	if in == nil || !validName().MatchString(name) {
		return nil, "", providers.Errorf(providers.InvalidSpec, "a key is NAME, secret/NAME, key/NAME or cert/NAME, and a name is up to 127 letters, digits and hyphens")
	}
	return in, name, nil
}

func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	in, name, err := c.resolve(ref.Key)
	if err != nil {
		return nil, err
	}
	if ref.Version != "" && !validName().MatchString(ref.Version) {
		return nil, providers.Errorf(providers.InvalidSpec, "version: %q is not the ID of a version", ref.Version)
	}
	found, err := in.get(ctx, name, ref.Version)
	if err != nil {
		return nil, err
	}
	if ref.Metadata {
		return found.metadata(name, c.withAttributes), nil
	}
	document := &secret.Document{Value: found.value, ID: c.idOf(ref.Key), Version: found.version, Lookup: secret.IgnoreProperty}
	if kind, _ := splitKey(ref.Key); kind == "secret" {
		document.Lookup = secret.PathThenLiteral
	}
	return document, nil
}

// idOf names the object that a key leads to. Key Vault ignores the case of names.
func (c *client) idOf(key string) string {
	kind, name := splitKey(key)
	return strings.ToLower(c.connection.vault.Host + "/" + kind + "/" + name)
}

// lastSegment gives the name or version that ends an ID. The SDK's own methods panic on an odd one.
func lastSegment[ID ~string](id *ID) string {
	if id == nil {
		return ""
	}
	return path.Base(string(*id))
}
