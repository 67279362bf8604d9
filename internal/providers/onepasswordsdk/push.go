package onepasswordsdk

import (
	"context"
	"slices"

	op "github.com/1password/onepassword-sdk-go"

	"syncd/internal/providers"
	"syncd/internal/providers/onepasswordsdk/worker"
)

// writes is shared by all stores, because two that both miss a title would create it twice.
var writes providers.KeyedLock

// withItem runs an action on the item at a destination, which is nil if there is none. It never reads from the cache.
func (c *client) withItem(ctx context.Context, kind string, to providers.Destination, action func(vault string, item *op.Item) error) error {
	if c.spec.Environment != "" {
		return providers.Errorf(providers.InvalidSpec, "an environment is read-only; push to a store with a vault")
	}
	vault, err := c.vaultID(ctx)
	if err != nil {
		return err
	}
	unlock, err := writes.Lock(ctx, vault+"/"+to.Key)
	if err != nil {
		return err
	}
	defer unlock()
	return c.pauses.guard(topic{kind: kind, key: to.Key, detail: to.Property}, func() error {
		found, err := c.lookUp(ctx, []string{to.Key}, c.currentItems)
		if err != nil {
			return err
		}
		item, err := found.one(to.Key)
		if err != nil {
			return err
		}
		return action(vault, item)
	})
}

// write outdates what has been read even if it fails, since it may have happened all the same.
func (c *client) write(ctx context.Context, request worker.Request) error {
	_, err := c.callVault(ctx, request)
	c.cache.clear()
	if err == nil {
		c.pauses.endKind(readKind)
	}
	return err
}

// Push implements providers.Pusher.
func (c *client) Push(ctx context.Context, push providers.Push) error {
	return c.PushProperties(ctx, []providers.Push{push})
}

// PushProperties implements providers.PropertyPusher.
func (c *client) PushProperties(ctx context.Context, pushes []providers.Push) error {
	if len(pushes) == 0 {
		return nil
	}
	wanted, err := editOf(pushes)
	if err != nil {
		return err
	}
	to := pushes[0].Destination
	return c.withItem(ctx, "push", to, func(vault string, item *op.Item) error {
		operation := worker.PutItem
		if item == nil {
			operation = worker.CreateItem
			item = &op.Item{Title: to.Key, Category: op.ItemCategoryServer, VaultID: vault, Tags: []string{ownerTag}}
		}
		changed, err := wanted.applyTo(item)
		if err != nil || !changed {
			return err
		}
		return c.write(ctx, worker.Request{Operation: operation, Item: *item})
	})
}

// Exists asks for the field, or without a property for the item.
func (c *client) Exists(ctx context.Context, to providers.Destination) (exists bool, err error) {
	err = c.withItem(ctx, "exists", to, func(_ string, item *op.Item) error {
		if item == nil || to.Property == "" {
			exists = item != nil
			return nil
		}
		i, err := fieldIndex(item, to.Property)
		exists = err == nil && i >= 0
		return err
	})
	return exists, err
}

// Delete removes the field that the property names, and an item that a push created once that is empty.
// Without a property it does nothing, since it cannot tell which fields were pushed.
func (c *client) Delete(ctx context.Context, to providers.Destination) error {
	if to.Property == "" {
		return nil
	}
	return c.withItem(ctx, "delete", to, func(_ string, item *op.Item) error {
		if item == nil {
			return nil
		}
		i, err := fieldIndex(item, to.Property)
		if err != nil || i < 0 {
			return err
		}
		item.Fields = slices.Delete(item.Fields, i, i+1)
		if isOurs(item) && isEmpty(item) {
			return c.write(ctx, worker.Request{Operation: worker.DeleteItem, ID: item.ID})
		}
		return c.write(ctx, worker.Request{Operation: worker.PutItem, Item: *item})
	})
}

func isEmpty(item *op.Item) bool {
	parts := len(item.Fields) + len(item.Files) + len(item.Sections) + len(item.Websites)
	return parts == 0 && item.Notes == "" && item.Document == nil
}

// Locate implements providers.Pusher.
func (c *client) Locate(ctx context.Context, to providers.Destination) (id string, err error) {
	err = c.withItem(ctx, "locate", to, func(_ string, item *op.Item) error {
		if item != nil {
			id = item.ID
		}
		return nil
	})
	return id, err
}
