package infisical

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// secretsPath is the one version of the API that takes a project's slug.
const secretsPath = "/v3/secrets/raw"

// view is how a read sees a folder.
type view bool

const (
	asStored   view = false // its own secrets, as they were written
	asResolved view = true  // with imports, and references as the store asks
)

type entry struct {
	ID      string `json:"id"`
	Name    string `json:"secretKey"`
	Value   string `json:"secretValue"`
	Hidden  bool   `json:"secretValueHidden"`
	Folder  string `json:"secretPath"`
	Comment string `json:"secretComment"`
	Version int    `json:"version"`
}

// value fails for a hidden value, where Infisical sends a placeholder.
func (e entry) value() (secret.Value, error) {
	if e.Hidden {
		return nil, providers.Errorf(providers.PermissionDenied, "the identity may see the secret %q but not read its value", e.Name)
	}
	return secret.Value(e.Value), nil
}

// idOf keeps stores apart, since one may expand the references that another leaves.
func (c *client) idOf(e entry) string {
	if e.ID == "" {
		return ""
	}
	return c.store.SecretID(e.ID)
}

func (c *client) documentOf(e entry) (*secret.Document, error) {
	value, err := e.value()
	if err != nil {
		return nil, err
	}
	return &secret.Document{Value: value, ID: c.idOf(e), Version: strconv.Itoa(e.Version), Lookup: secret.PathThenLiteral}, nil
}

// address is where a key leads.
type address struct{ folder, name string }

func (a address) path() string { return secretsPath + "/" + rest.Segment(a.name) }

func (c *client) addressOf(key string) (address, error) { return addressIn(c.scope.SecretsPath, key) }

func addressIn(storeFolder, key string) (address, error) {
	folder, name := path.Split(key)
	if name == "" {
		return address{}, providers.Errorf(providers.InvalidSpec, "the key must end in the name of a secret; use find for a whole folder")
	}
	if !path.IsAbs(folder) {
		folder = storeFolder + "/" + folder
	}
	return address{path.Clean(folder), name}, nil
}

func (c *client) query(folder string, view view) url.Values {
	expand := c.scope.ExpandSecretReferences == nil || *c.scope.ExpandSecretReferences
	return url.Values{
		"workspaceSlug":          {c.scope.ProjectSlug},
		"environment":            {c.scope.EnvironmentSlug},
		"secretPath":             {folder},
		"include_imports":        {strconv.FormatBool(view == asResolved)},
		"expandSecretReferences": {strconv.FormatBool(view == asResolved && expand)},
	}
}

func (c *client) read(ctx context.Context, at address, view view) (entry, *rest.Reply, error) {
	var found struct {
		Secret entry `json:"secret"`
	}
	reply, err := c.do(ctx, rest.Request{Call: "GetSecret", Path: at.path(), Query: c.query(at.folder, view)}, &found)
	if err == nil && found.Secret.Name == "" {
		err = providers.Errorf(providers.Unavailable, "GetSecret: the reply holds no secret; check hostAPI")
	}
	return found.Secret, reply, err
}

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if err := ref.RefuseVersion("Infisical's secrets"); err != nil {
		return nil, err
	}
	at, err := c.addressOf(ref.Key)
	if err != nil {
		return nil, err
	}
	found, _, err := c.read(ctx, at, asResolved)
	if providers.Is(err, providers.NotFound) {
		return nil, cmp.Or(c.confirmAbsence(ctx, at), err)
	}
	if err != nil {
		return nil, err
	}
	return c.documentOf(found)
}

type folderListing struct {
	Secrets []entry        `json:"secrets"`
	Imports []folderImport `json:"imports"`
}

// list reads a whole folder. The endpoint does not page.
func (c *client) list(ctx context.Context, folder string, recursive bool) (listed folderListing, err error) {
	query := c.query(folder, asResolved)
	query.Set("recursive", strconv.FormatBool(recursive))
	_, err = c.do(ctx, rest.Request{Call: "ListSecrets", Path: secretsPath, Query: query}, &listed)
	if err == nil && listed.Secrets == nil {
		err = providers.Errorf(providers.Unavailable, "ListSecrets: the reply holds no list; check hostAPI")
	}
	return listed, err
}

// BatchSize implements providers.Batcher.
func (*client) BatchSize() int { return 100 }

// Batchable implements providers.Batcher.
func (*client) Batchable(ref providers.Ref) bool { return ref.WantsLatest() }

// GetBatch lists each folder that several refs lead to. Imported secrets are left to single reads,
// where the server decides between imports.
func (c *client) GetBatch(ctx context.Context, refs []providers.Ref) (map[providers.Ref]*secret.Document, error) {
	byFolder := map[string][]providers.Ref{}
	for _, ref := range refs {
		if at, err := c.addressOf(ref.Key); err == nil {
			byFolder[at.folder] = append(byFolder[at.folder], ref)
		}
	}
	maps.DeleteFunc(byFolder, func(_ string, refs []providers.Ref) bool { return len(refs) == 1 })
	documents := map[providers.Ref]*secret.Document{}
	for folder, refs := range byFolder {
		listed, err := c.list(ctx, folder, false)
		// A folder that is missing or forbidden must not fail the keys of other folders.
		concernsFolder := providers.Is(err, providers.Invalid) || providers.Is(err, providers.PermissionDenied)
		if err != nil && !concernsFolder {
			return nil, err
		}
		for _, ref := range refs {
			at := slices.IndexFunc(listed.Secrets, func(e entry) bool { return e.Name == path.Base(ref.Key) && !e.Hidden })
			if at >= 0 {
				documents[ref], _ = c.documentOf(listed.Secrets[at])
			}
		}
	}
	return documents, nil
}
