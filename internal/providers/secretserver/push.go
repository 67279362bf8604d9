package secretserver

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

// localSite is the site that every server has.
const localSite = 1

// writes keeps the daemon's writes to one secret apart, since an update replaces all its fields and
// cannot be made conditional.
var writes providers.KeyedLock

// withTarget calls write with the active secret at an address, or nil, while no other write can change or create it.
func (c *client) withTarget(ctx context.Context, at address, write func(*record) error) error {
	unlockName, err := writes.Lock(ctx, fmt.Sprintf("%s name %s%s", c.api.BaseURL, at.path, at.name))
	if err != nil {
		return err
	}
	defer unlockName()
	found, err := c.active(ctx, at)
	if err != nil {
		return err
	}
	if found == nil {
		return write(nil)
	}
	// Other keys can lead to the same secret, and may have changed it before its ID was known.
	unlockID, err := writes.Lock(ctx, fmt.Sprintf("%s ID %d", c.api.BaseURL, found.ID))
	if err != nil {
		return err
	}
	defer unlockID()
	if found, err = c.read(ctx, address{id: found.ID}); err != nil {
		return err
	}
	return write(found)
}

// active is lookUp without deactivated secrets.
func (c *client) active(ctx context.Context, at address) (*record, error) {
	found, err := c.lookUp(ctx, at)
	if err != nil || found == nil || !found.Active {
		return nil, err
	}
	return found, nil
}

// Push implements providers.Pusher.
func (c *client) Push(ctx context.Context, push providers.Push) error {
	return c.PushProperties(ctx, []providers.Push{push})
}

// PushProperties implements providers.PropertyPusher. Each attachment takes a request of its own.
func (c *client) PushProperties(ctx context.Context, pushes []providers.Push) error {
	if len(pushes) == 0 {
		return nil
	}
	at, metadata, err := parseDestination(pushes[0].Destination)
	if err != nil {
		return err
	}
	return c.withTarget(ctx, at, func(found *record) error {
		if found == nil {
			return c.create(ctx, at, metadata, pushes)
		}
		wanted, err := editsOf(found, pushes)
		if err != nil {
			return err
		}
		if err := c.setTexts(ctx, found, wanted.texts); err != nil {
			return err
		}
		return c.setFiles(ctx, found, wanted.files)
	})
}

// edits are new values by the slugs of their fields.
type edits struct{ texts, files map[string]string }

// editsOf finds the field of each push. A slug, a name and no property can all mean one field.
func editsOf(target *record, pushes []providers.Push) (edits, error) {
	wanted := edits{texts: map[string]string{}, files: map[string]string{}}
	for _, push := range pushes {
		field := target.field(push.Property)
		if field == nil {
			return edits{}, providers.Errorf(providers.Invalid, "remoteRef.property: the secret's template has no field with the slug or name %q", push.Property)
		}
		value, err := push.Text()
		if err != nil {
			return edits{}, err
		}
		values := wanted.texts
		if field.IsFile {
			values = wanted.files
		}
		if earlier, taken := values[field.Slug]; taken && earlier != string(value) {
			return edits{}, providers.Errorf(providers.Invalid, "remoteRef.property: two entries have different values for the field %q; give each its own", field.Slug)
		}
		values[field.Slug] = string(value)
	}
	return wanted, nil
}

func (c *client) create(ctx context.Context, at address, metadata pushMetadata, pushes []providers.Push) error {
	if at.folder == 0 || metadata.SecretTemplateID == 0 {
		return providers.Errorf(providers.Invalid, "the secret does not exist, or the user may not view it; to create it, set metadata.spec.secretTemplateId and folderId")
	}
	blank, err := c.blankOf(ctx, metadata.SecretTemplateID)
	if err != nil {
		return err
	}
	wanted, err := editsOf(blank, pushes)
	if err != nil {
		return err
	}
	type newItem struct {
		FieldID int    `json:"fieldId"`
		Slug    string `json:"slug"`
		Value   string `json:"itemValue"`
	}
	fresh := struct {
		Name     string    `json:"name"`
		Folder   int       `json:"folderId"`
		Template int       `json:"secretTemplateId"`
		Site     int       `json:"siteId"`
		Items    []newItem `json:"items"`
	}{at.name, at.folder, metadata.SecretTemplateID, cmp.Or(metadata.SiteID, localSite), []newItem{}}
	for _, field := range blank.Items {
		if value, ok := wanted.texts[field.Slug]; ok {
			fresh.Items = append(fresh.Items, newItem{field.FieldID, field.Slug, value})
		}
	}
	var created record
	_, err = c.do(ctx, rest.Request{Call: "CreateSecret", Path: "/secrets", JSON: fresh}, &created)
	if isRefusal(err) {
		return fmt.Errorf("%w; check the folder and the site, and push every field that the template requires", err)
	}
	if err != nil {
		return err
	}
	return c.setFiles(ctx, &created, wanted.files)
}

// isRefusal reports whether the server has turned down the content of a write.
func isRefusal(err error) bool {
	return rest.StatusOf(err) == http.StatusBadRequest && providers.Is(err, providers.Invalid)
}

// blankOf gives a record with the empty fields of a template.
func (c *client) blankOf(ctx context.Context, templateID int) (*record, error) {
	var template struct {
		Fields []struct {
			SecretTemplateFieldID int
			FieldSlugName, Name   string
			IsFile                bool
		}
	}
	if _, err := c.do(ctx, rest.Request{Call: "GetSecretTemplate", Path: "/secret-templates/" + strconv.Itoa(templateID)}, &template); err != nil {
		return nil, err
	}
	blank := &record{}
	for _, field := range template.Fields {
		blank.Items = append(blank.Items, item{FieldID: field.SecretTemplateFieldID, Slug: field.FieldSlugName, FieldName: field.Name, IsFile: field.IsFile})
	}
	return blank, nil
}

// Exists implements providers.Pusher. An empty field does not count, since a secret has all those of its template.
func (c *client) Exists(ctx context.Context, to providers.Destination) (bool, error) {
	found, err := c.destination(ctx, to)
	if err != nil || found == nil {
		return false, err
	}
	field := found.field(to.Property)
	return field != nil && field.holdsValue(), nil
}

func (c *client) destination(ctx context.Context, to providers.Destination) (*record, error) {
	at, _, err := parseDestination(to)
	if err != nil {
		return nil, err
	}
	return c.active(ctx, at)
}

// Delete implements providers.Pusher. It empties the one field, and deactivates the secret only if
// that held its last value and the store's user created it.
func (c *client) Delete(ctx context.Context, to providers.Destination) error {
	at, _, err := parseDestination(to)
	if err != nil {
		return err
	}
	return c.withTarget(ctx, at, func(found *record) error {
		if found == nil {
			return nil
		}
		field := found.field(to.Property)
		if field == nil || !field.holdsValue() {
			return nil
		}
		hasOtherValues := slices.ContainsFunc(found.Items, func(other item) bool { return other.Slug != field.Slug && other.holdsValue() })
		if hasOtherValues {
			return c.empty(ctx, found, field)
		}
		isOurs, err := c.createdByUser(ctx, found.ID)
		if err != nil {
			return err
		}
		if !isOurs {
			return c.empty(ctx, found, field)
		}
		_, err = c.do(ctx, rest.Request{Call: "DeleteSecret", Method: http.MethodDelete, Path: secretPath(found.ID)}, nil)
		return err
	})
}

func (c *client) empty(ctx context.Context, of *record, field *item) error {
	set := c.setTexts
	if field.IsFile {
		set = c.setFiles
	}
	err := set(ctx, of, map[string]string{field.Slug: ""})
	if isRefusal(err) {
		return fmt.Errorf("%w; a field that the template requires cannot be emptied, and the secret stays if it has other values or its audit does not show that this user created it; deactivate the secret by hand or set deletionPolicy: None", err)
	}
	return err
}

// Locate implements providers.Pusher. It leaves out the server, which can have several URLs.
func (c *client) Locate(ctx context.Context, to providers.Destination) (string, error) {
	found, err := c.destination(ctx, to)
	if err != nil || found == nil {
		return "", err
	}
	return strconv.Itoa(found.ID), nil
}
