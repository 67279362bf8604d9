package onepasswordsdk

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	op "github.com/1password/onepassword-sdk-go"

	"syncd/internal/providers"
	"syncd/internal/providers/onepasswordsdk/worker"
	"syncd/internal/secret"
)

// maxFiles is the most bytes that are downloaded of one item.
const maxFiles = 2 << 20

// selection says which parts of an item are wanted.
type selection struct {
	fields, files bool
	named         func(name string) bool
}

// documentOf gives the fields or files of an item that a property selects.
func (c *client) documentOf(ctx context.Context, item *op.Item, property string) (*secret.Document, error) {
	name, isFile := parseProperty(item, property)
	named := func(part string) bool { return name == "" || part == name }
	parts, err := c.partsOf(ctx, item, selection{fields: !isFile, files: isFile, named: named})
	if err != nil {
		return nil, err
	}
	return &secret.Document{Value: parts[name], Members: parts, ID: item.ID, Version: versionOf(item), Picker: itemParts{parts, name}}, nil
}

// parseProperty takes a name without a prefix for a file in a Document, and for a field in any other item.
func parseProperty(item *op.Item, property string) (name string, isFile bool) {
	if field, ok := strings.CutPrefix(property, "field/"); ok {
		return field, false
	}
	if file, ok := strings.CutPrefix(property, "file/"); ok {
		return file, true
	}
	return property, item.Category == op.ItemCategoryDocument
}

func versionOf(item *op.Item) string { return strconv.Itoa(int(item.Version)) }

// partsOf gives the selected fields and files by name. Each file costs a request.
func (c *client) partsOf(ctx context.Context, item *op.Item, wanted selection) (secret.Map, error) {
	parts := secret.Map{}
	add := func(name string, value secret.Value) error {
		if _, taken := parts[name]; taken {
			return providers.Errorf(providers.Invalid, "the item has several fields or files named %q; rename all but one", name)
		}
		parts[name] = value
		return nil
	}
	for _, field := range item.Fields {
		if !wanted.fields || field.Title == "" || !wanted.named(field.Title) {
			continue
		}
		if err := add(field.Title, secret.Value(field.Value)); err != nil {
			return nil, err
		}
	}
	size := 0
	for _, file := range filesOf(item) {
		if !wanted.files || !wanted.named(file.Name) {
			continue
		}
		size += int(file.Size)
		if size > maxFiles {
			return nil, providers.Errorf(providers.Invalid, "with %q, the item's files exceed the limit of %d MiB", file.Name, maxFiles>>20)
		}
		content, err := c.readFile(ctx, item, file)
		if err != nil {
			return nil, err
		}
		if err := add(file.Name, content); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// filesOf gives the attached files, as ESO does, or else a Document's own.
func filesOf(item *op.Item) (files []op.FileAttributes) {
	for _, file := range item.Files {
		files = append(files, file.Attributes)
	}
	if files == nil && item.Document != nil {
		return []op.FileAttributes{*item.Document}
	}
	return files
}

func (c *client) readFile(ctx context.Context, item *op.Item, file op.FileAttributes) (secret.Value, error) {
	key := topic{kind: "file", key: item.ID + "/" + file.ID, detail: versionOf(item)}
	var content []byte
	if c.cache.get(key, &content) {
		return content, nil
	}
	started := c.now()
	reply, err := c.callVault(ctx, worker.Request{Operation: worker.ReadFile, ID: item.ID, File: file})
	if err != nil {
		return nil, err
	}
	// A nil value would have a find read the secret once more.
	content = append([]byte{}, reply.Content...)
	c.cache.put(key, content, started)
	return content, nil
}

// itemParts is a secret.Picker over parts that the property has selected already.
type itemParts struct {
	parts secret.Map
	name  string
}

// Property implements secret.Picker.
func (p itemParts) Property(property string) (secret.Value, error) {
	if p.name == "" {
		return nil, errors.New("the key is a whole item; write ITEM/FIELD, or give a property")
	}
	value, ok := p.parts[p.name]
	if !ok {
		return nil, fmt.Errorf("%w %q", secret.ErrNoProperty, property)
	}
	return value, nil
}

// Extract implements secret.Picker. A property that the item lacks gives no keys, as in ESO.
func (p itemParts) Extract(string) (secret.Map, error) { return p.parts, nil }
