package bitwarden

import (
	"context"
	"errors"
	"slices"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

const subject = "Bitwarden's secrets"

func (e *entry) document() *secret.Document {
	value := secret.Value(e.Value)
	return &secret.Document{Value: value, ID: e.ID, Version: e.Revision, Picker: yamlValue(value)}
}

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if err := ref.RefuseVersion(subject); err != nil {
		return nil, err
	}
	if id := idOf(ref.Key); id != "" {
		entries, err := c.fetch(ctx, []string{id})
		if err != nil {
			return nil, err
		}
		return entries[0].document(), nil
	}
	found, current, err := c.lookUp(ctx, ref.Key)
	if err != nil {
		return nil, err
	}
	wanted, err := found.one(ref.Key)
	if err != nil {
		return nil, err
	}
	if wanted != nil {
		return wanted.document(), nil
	}
	if err := c.confirmAccess(ctx, current, c.project); err != nil {
		return nil, err
	}
	return nil, providers.Errorf(providers.NotFound, "the project has no secret of this name")
}

// BatchSize implements providers.Batcher.
func (*client) BatchSize() int { return maxIDs }

// Batchable implements providers.Batcher.
func (*client) Batchable(ref providers.Ref) bool { return ref.WantsLatest() }

// GetBatch reads what a recent listing has, since one ID that has gone fails the whole request.
func (c *client) GetBatch(ctx context.Context, refs []providers.Ref) (map[providers.Ref]*secret.Document, error) {
	now := c.env.Clock.Now()
	known, err := c.index.After(ctx, now.Add(-indexLife))
	if err != nil {
		return nil, err
	}
	documents, err := c.readListed(ctx, known, refs)
	if !errors.Is(err, errHidden) {
		return documents, err
	}
	known, err = c.index.After(ctx, now)
	if err != nil {
		return nil, err
	}
	return c.readListed(ctx, known, refs)
}

func (c *client) readListed(ctx context.Context, known index, refs []providers.Ref) (map[providers.Ref]*secret.Document, error) {
	var names, ids []string
	for _, ref := range refs {
		id := idOf(ref.Key)
		if id == "" {
			names = append(names, ref.Key)
		} else if slices.ContainsFunc(known, func(one listed) bool { return one.ID == id }) {
			ids = append(ids, id)
		}
	}
	entries, err := c.fetch(ctx, append(ids, known.idsOf(names)...))
	if err != nil {
		return nil, err
	}
	documents := map[providers.Ref]*secret.Document{}
	for _, ref := range refs {
		if reached := c.reachedBy(ref.Key, entries); len(reached) == 1 {
			documents[ref] = reached[0].document()
		}
	}
	return documents, nil
}

// reachedBy gives the secrets that a key stands for.
func (c *client) reachedBy(key string, entries []entry) (reached []entry) {
	id := idOf(key)
	for _, e := range entries {
		if e.ID == id || (c.hasName(e) && e.Name == key) {
			reached = append(reached, e)
		}
	}
	return reached
}

// hasName reports whether the store can read a secret by its name.
func (c *client) hasName(e entry) bool {
	return c.project != "" && e.Project == c.project && idOf(e.Name) == ""
}
