package onepasswordsdk

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	op "github.com/1password/onepassword-sdk-go"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

// defaultField is written when a push names no property.
const defaultField = "password"

// ownerTag marks an item that a push created, as the Connect provider does.
const ownerTag = providers.OwnerKey + ":" + providers.OwnerValue

func isOurs(item *op.Item) bool { return slices.Contains(item.Tags, ownerTag) }

type pushMetadata struct {
	Tags      []string `json:"tags"`
	FieldType string   `json:"fieldType"`
}

// edit is what pushes ask of an item.
type edit struct {
	pushMetadata
	fields secret.Map
	// dropsOthers says that a whole Secret takes the place of the fields of an item that is ours.
	dropsOthers bool
}

func editOf(pushes []providers.Push) (edit, error) {
	metadata, err := providers.PushMetadata[pushMetadata](pushes[0].Destination)
	if err != nil {
		return edit{}, err
	}
	e := edit{pushMetadata: metadata, fields: secret.Map{}}
	named := secret.Map{}
	for _, push := range pushes {
		value, err := push.Text()
		if err != nil {
			return edit{}, err
		}
		if push.SecretKey != "" {
			title := cmp.Or(push.Property, defaultField)
			if earlier, taken := named[title]; taken && !bytes.Equal(earlier, value) {
				return edit{}, providers.Errorf(providers.Invalid, "remoteRef.property: two entries have different values for the field %q; give each its own", title)
			}
			named[title] = value
			e.fields[title] = value
			continue
		}
		maps.Copy(e.fields, push.Data)
		e.dropsOthers = e.dropsOthers || push.Property == ""
	}
	return e, nil
}

// applyTo reports whether it has changed the item.
func (e edit) applyTo(item *op.Item) (changed bool, err error) {
	if e.dropsOthers && isOurs(item) {
		before := len(item.Fields)
		item.Fields = slices.DeleteFunc(item.Fields, func(field op.ItemField) bool {
			_, isPushed := e.fields[field.Title]
			return !isPushed
		})
		changed = len(item.Fields) != before
	}
	for _, title := range slices.Sorted(maps.Keys(e.fields)) {
		fieldChanged, err := e.setField(item, title)
		if err != nil {
			return false, err
		}
		changed = changed || fieldChanged
	}
	tagsChanged := e.setTags(item)
	return changed || tagsChanged, nil
}

// setTags leaves an item its ownership tag.
func (e edit) setTags(item *op.Item) (changed bool) {
	if e.Tags == nil {
		return false
	}
	tags := e.Tags
	if isOurs(item) && !slices.Contains(tags, ownerTag) {
		tags = slices.Concat(tags, []string{ownerTag})
	}
	if slices.Equal(slices.Sorted(slices.Values(tags)), slices.Sorted(slices.Values(item.Tags))) {
		return false
	}
	item.Tags = tags
	return true
}

// setField leaves an existing field its type, unless the metadata names one.
func (e edit) setField(item *op.Item, title string) (changed bool, err error) {
	value := string(e.fields[title])
	i, err := fieldIndex(item, title)
	if err != nil {
		return false, err
	}
	if i < 0 {
		item.Fields = append(item.Fields, op.ItemField{ID: freeID(item, title), Title: title, FieldType: fieldType(e.FieldType), Value: value})
		return true, nil
	}
	field := &item.Fields[i]
	before := *field
	field.Value = value
	if e.FieldType != "" {
		field.FieldType = fieldType(e.FieldType)
	}
	return *field != before, nil
}

// fieldIndex gives -1 if no field has the title.
func fieldIndex(item *op.Item, title string) (int, error) {
	hasTitle := func(field op.ItemField) bool { return field.Title == title }
	i := slices.IndexFunc(item.Fields, hasTitle)
	if i >= 0 && slices.ContainsFunc(item.Fields[i+1:], hasTitle) {
		return 0, providers.Errorf(providers.Invalid, "the item has several fields named %q; rename all but one", title)
	}
	return i, nil
}

// freeID gives an ID for a new field. That is its title, unless a field that has been renamed still has it.
func freeID(item *op.Item, title string) string {
	id := title
	for slices.ContainsFunc(item.Fields, func(field op.ItemField) bool { return field.ID == id }) {
		id += "_"
	}
	return id
}

func fieldType(name string) op.ItemFieldType {
	switch strings.ToLower(name) {
	case "text", "string":
		return op.ItemFieldTypeText
	case "email":
		return op.ItemFieldTypeEmail
	case "url":
		return op.ItemFieldTypeURL
	case "phone":
		return op.ItemFieldTypePhone
	case "date":
		return op.ItemFieldTypeDate
	case "monthyear":
		return op.ItemFieldTypeMonthYear
	}
	return op.ItemFieldTypeConcealed
}
