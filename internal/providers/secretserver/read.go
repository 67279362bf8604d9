package secretserver

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

const (
	pageSize = 100
	// maxSearched is the most results of a search for one name.
	maxSearched = 1000
	// maxDownloaded is the most bytes of one secret's attachments.
	maxDownloaded = 8 << 20
)

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if err := ref.RefuseVersion("Secret Server's secrets"); err != nil {
		return nil, err
	}
	at, err := parseKey(ref.Key)
	if err != nil {
		return nil, err
	}
	found, err := c.lookUp(ctx, at)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, providers.Errorf(providers.PermissionDenied, "the secret does not exist, or the user may not view it; Secret Server does not say which")
	case !found.Active:
		return nil, providers.Errorf(providers.NotFound, "the secret has been deactivated")
	}
	// The Picker answers every lookup. Value and Fields only let the core compare and measure the document.
	document := &secret.Document{ID: c.owner.SecretID(strconv.Itoa(found.ID)), Picker: found, MissIsNotFound: true}
	if document.Value, err = found.Property(""); err != nil {
		return nil, err
	}
	if err := c.fillAttachments(ctx, found); err != nil {
		return nil, err
	}
	document.Fields = found.bySlug()
	found.reply = nil
	return document, nil
}

// lookUp gives the secret at an address without its attachments, or nil if the user sees none.
// An ID or a path may give a deactivated one.
func (c *client) lookUp(ctx context.Context, at address) (*record, error) {
	var direct *record
	if at.id != 0 || at.path != "" {
		var err error
		if direct, err = c.read(ctx, at); err != nil && !isAbsentOrForbidden(err) {
			return nil, err
		}
	}
	if at.name == "" || (direct != nil && direct.Active) {
		return direct, nil
	}
	ids, err := c.search(ctx, at)
	switch {
	case err != nil:
		return nil, err
	case len(ids) == 0:
		return direct, nil
	case len(ids) > 1:
		return nil, providers.Errorf(providers.Invalid, "%d secrets have this name; write the key as an ID, a path or folderId:NUMBER/NAME", len(ids))
	}
	return c.read(ctx, address{id: ids[0]})
}

func secretPath(id int) string { return "/secrets/" + strconv.Itoa(id) }

// read gives the secret with an ID or a path.
func (c *client) read(ctx context.Context, at address) (*record, error) {
	request := rest.Request{Call: "GetSecret", Path: secretPath(at.id)}
	if at.path != "" {
		request.Query = url.Values{"secretPath": {at.path}}
	}
	// A reply that does not mention the state must not pass for a deactivated secret.
	found := &record{Active: true}
	reply, err := c.do(ctx, request, found)
	if err != nil {
		return nil, err
	}
	if found.ID == 0 {
		return nil, rest.MissingField(request.Call, "secret")
	}
	found.reply = reply.Body
	return found, nil
}

// summary is a result of a search.
type summary struct {
	ID, FolderID int
	Name         string
}

// search gives the IDs of the active secrets with a name. The server ignores letter case, so those
// that have the very spelling hide the others.
func (c *client) search(ctx context.Context, at address) ([]int, error) {
	var exact, folded []int
	for skip := 0; skip < maxSearched; skip += pageSize {
		page, err := c.searchPage(ctx, at, skip)
		if err != nil {
			return nil, err
		}
		for _, listed := range page {
			if at.folder != 0 && listed.FolderID != at.folder {
				continue
			}
			switch {
			case listed.Name == at.name:
				exact = append(exact, listed.ID)
			case strings.EqualFold(listed.Name, at.name):
				folded = append(folded, listed.ID)
			}
		}
		if len(page) >= pageSize {
			continue
		}
		if len(exact) > 0 {
			return exact, nil
		}
		return folded, nil
	}
	return nil, providers.Errorf(providers.Invalid, "%d secrets or more have this name; write the key as an ID or a path", maxSearched)
}

func (c *client) searchPage(ctx context.Context, at address, skip int) ([]summary, error) {
	request := rest.Request{Call: "SearchSecrets", Path: "/secrets", Query: url.Values{
		"paging.filter.searchText":          {at.name},
		"paging.filter.searchField":         {"Name"},
		"paging.filter.isExactMatch":        {"true"},
		"paging.filter.doNotCalculateTotal": {"true"},
		"paging.take":                       {strconv.Itoa(pageSize)},
		"paging.skip":                       {strconv.Itoa(skip)},
	}}
	var page struct{ Records []summary }
	if _, err := c.do(ctx, request, &page); err != nil {
		return nil, err
	}
	if page.Records == nil {
		return nil, rest.MissingField(request.Call, "records")
	}
	return page.Records, nil
}

func fieldPath(id int, slug string) string { return secretPath(id) + "/fields/" + rest.Segment(slug) }

// fillAttachments puts each attachment's content into its field.
func (c *client) fillAttachments(ctx context.Context, of *record) error {
	downloaded := 0
	for i := range of.Items {
		field := &of.Items[i]
		if !field.hasAttachment() {
			continue
		}
		content, err := c.download(ctx, of, field)
		if err != nil {
			return err
		}
		downloaded += len(content)
		if downloaded > maxDownloaded {
			return providers.Errorf(providers.Invalid, "the secret's attachments exceed the limit of %d MiB together", maxDownloaded>>20)
		}
		field.ItemValue = string(content)
	}
	return nil
}

func (c *client) download(ctx context.Context, of *record, field *item) (secret.Value, error) {
	reply, err := c.do(ctx, rest.Request{Call: "GetSecretField", Path: fieldPath(of.ID, field.Slug)}, nil)
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}
