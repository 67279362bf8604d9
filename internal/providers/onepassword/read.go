package onepassword

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

const (
	// maxFileSize is what a Kubernetes Secret can hold. A larger file is not downloaded.
	maxFileSize = 1 << 20
	// These bound one item. The size that it states for a file may be untrue.
	maxParts      = 5000
	maxDownloaded = 8 << 20
)

// canonical keeps of a property only what decides the files to download, so that the others share a read.
func canonical(_ *api.Provider, ref providers.Ref) providers.Ref {
	switch {
	case strings.HasPrefix(ref.Property, fieldPrefix):
		ref.Property = fieldPrefix
	case !strings.HasPrefix(ref.Property, filePrefix):
		ref.Property = ""
	}
	return ref
}

// asksFor reports whether a property may mean one of the item's files.
func (i *item) asksFor(property string, f file) bool {
	if name, ok := strings.CutPrefix(property, filePrefix); ok {
		return name == "" || name == f.Name
	}
	return i.isDocument() && !strings.HasPrefix(property, fieldPrefix)
}

func (i *item) isDocument() bool { return i.Category == "DOCUMENT" }

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if ref.Version != "" {
		return nil, providers.Errorf(providers.InvalidSpec, "version: Connect gives only an item's current version")
	}
	vaults, err := c.vaults.Get(ctx)
	if err != nil {
		return nil, err
	}
	found, err := c.search(ctx, vaults, ref.Key)
	if err != nil {
		return nil, err
	}
	if found == nil {
		if err := c.confirmAbsence(ctx, vaults...); err != nil {
			return nil, err
		}
		return nil, providers.Errorf(providers.NotFound, "none of the store's vaults has an item with this title")
	}
	all, err := c.contentsOf(ctx, found, ref.Property)
	if err != nil {
		return nil, err
	}
	document := &secret.Document{ID: found.ID, Version: strconv.Itoa(found.Version), Picker: all, Fields: secret.Map{}}
	// The Picker answers every lookup. Value and Fields only let the core measure and compare the document.
	document.Value, _ = all.Property("")
	for _, part := range slices.Concat(all.fields, all.files) {
		document.Fields[part.name] = part.value
	}
	return document, nil
}

// labelled gives the fields that have a label.
func (i *item) labelled() (fields parts, err error) {
	if len(i.Fields)+len(i.Files) > maxParts {
		return nil, providers.Errorf(providers.Invalid, "the item exceeds the limit of %d fields and files", maxParts)
	}
	for _, field := range i.Fields {
		if field.Label != "" {
			fields = append(fields, part{name: field.Label, value: secret.Value(field.Value)})
		}
	}
	return fields, nil
}

// contentsOf gives the fields and files of an item. It downloads only the files that the property asks for.
func (c *client) contentsOf(ctx context.Context, of *item, property string) (*contents, error) {
	fields, err := of.labelled()
	if err != nil {
		return nil, err
	}
	all := &contents{fields: fields, isDocument: of.isDocument()}
	downloaded := 0
	for _, file := range of.Files {
		content := part{name: file.Name}
		switch {
		case !of.asksFor(property, file):
			content.unread = fmt.Errorf("%q is an attachment; write %s in front of its name", file.Name, filePrefix)
		case file.Size > maxFileSize:
			content.unread = fmt.Errorf("the file %q is larger than the %d MiB that a Secret can hold", file.Name, maxFileSize>>20)
		default:
			reply, err := c.do(ctx, rest.Request{Call: "DownloadFileByID", Path: of.path() + "/files/" + rest.Segment(file.ID) + "/content"}, nil)
			if err != nil {
				return nil, err
			}
			content.value = reply.Body
		}
		downloaded += len(content.value)
		if downloaded > maxDownloaded {
			return nil, providers.Errorf(providers.Invalid, "the item's files exceed the limit of %d MiB together", maxDownloaded>>20)
		}
		all.files = append(all.files, content)
	}
	return all, nil
}
