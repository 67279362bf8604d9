package onepassword

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

// item is an entry of a vault. A listing leaves out its fields and files.
type item struct {
	ID       string   `json:"id,omitempty"`
	Title    string   `json:"title"`
	Category string   `json:"category"`
	Version  int      `json:"version,omitempty"`
	Vault    vaultRef `json:"vault"`
	Tags     []string `json:"tags,omitempty"`
	Fields   []field  `json:"fields,omitempty"`
	Files    []file   `json:"files,omitempty"`
	// Only the number of these matters.
	Sections []struct{} `json:"sections,omitempty"`
	URLs     []struct{} `json:"urls,omitempty"`
}

type vaultRef struct {
	ID string `json:"id"`
}

type field struct {
	ID    string `json:"id,omitempty"`
	Type  string `json:"type"`
	Label string `json:"label"`
	Value string `json:"value"`
}

type file struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int    `json:"size"`
}

func (i *item) path() string { return vault{ID: i.Vault.ID}.itemsPath() + "/" + rest.Segment(i.ID) }

// fieldLabelled gives the one field with a label, or nil.
func (i *item) fieldLabelled(label string) (*field, error) {
	fields := where(i.Fields, func(f field) bool { return f.Label == label })
	switch len(fields) {
	case 0:
		return nil, nil
	case 1:
		return &fields[0], nil
	}
	return nil, providers.Errorf(providers.Invalid, "%d fields of the item are named %q; rename all but one", len(fields), label)
}

// search gives the item with that title or ID in the first vault that has one, or nil.
func (c *client) search(ctx context.Context, vaults []vault, key string) (*item, error) {
	if key == "" {
		return nil, providers.Errorf(providers.InvalidSpec, "the key is empty; it must be an item's title")
	}
	for _, vault := range vaults {
		titled, err := c.list(ctx, vault, key)
		switch {
		case err != nil:
			return nil, err
		case len(titled) > 1:
			return nil, providers.Errorf(providers.Invalid, "%d items in the vault %q have this title; rename one, or use its ID as the key", len(titled), vault.Name)
		case len(titled) == 1:
			return c.read(ctx, vault, titled[0].ID)
		case isID(key):
			if found, err := c.read(ctx, vault, key); rest.StatusOf(err) != http.StatusNotFound {
				return found, err
			}
		}
	}
	return nil, nil
}

func isID(key string) bool {
	const idLength = 26
	return len(key) == idLength && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// list gives a vault's items with a title, or all of them if that is empty. Connect does not page.
func (c *client) list(ctx context.Context, in vault, title string) (items []item, err error) {
	request := rest.Request{Call: "GetVaultItems", Path: in.itemsPath()}
	// The reference gives no way to escape within a filter, so such titles are compared here.
	quotable := !strings.ContainsAny(title, `"\`)
	if title != "" && quotable {
		request.Query = url.Values{"filter": {`title eq "` + title + `"`}}
	}
	_, err = c.do(ctx, request, &items)
	return where(items, func(i item) bool { return quotable || i.Title == title }), err
}

// confirmAbsence fails if a vault lists no item at all, as on a Connect server that has yet to sync it.
func (c *client) confirmAbsence(ctx context.Context, vaults ...vault) error {
	for _, vault := range vaults {
		items, err := c.list(ctx, vault, "")
		if err != nil {
			return err
		}
		if len(items) == 0 {
			return providers.Errorf(providers.Invalid, "the vault %q lists no item at all, so nothing can be taken to be absent from it; "+
				"check that Connect has synced it, or else give it an item or take it out of vaults", vault.Name)
		}
	}
	return nil
}

func (c *client) read(ctx context.Context, in vault, id string) (*item, error) {
	found := &item{ID: id, Vault: vaultRef{in.ID}}
	if _, err := c.do(ctx, rest.Request{Call: "GetVaultItemById", Path: found.path()}, found); err != nil {
		return nil, err
	}
	return found, nil
}
