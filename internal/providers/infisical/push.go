package infisical

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// ownerComment marks a secret that a push created. Only such a secret is ever deleted.
const ownerComment = providers.OwnerKey + "=" + providers.OwnerValue

// writes is locked by location, and has its versions by the secrets' IDs. The API has no conditional write.
var writes = providers.WriteLog{Lag: time.Minute}

// storedSecret is a secret as it was written, without imports or resolved references.
type storedSecret struct {
	address
	exists, isOurs bool
	id, version    string
	value          secret.Value
}

func (c *client) lookUp(ctx context.Context, key string) (storedSecret, error) {
	at, err := c.addressOf(key)
	if err != nil {
		return storedSecret{}, err
	}
	found, reply, err := c.read(ctx, at, asStored)
	if providers.Is(err, providers.NotFound) || saysMissing(reply, "Folder ") {
		return storedSecret{address: at}, nil
	}
	if err != nil {
		return storedSecret{}, err
	}
	value, err := found.value()
	if err != nil {
		return storedSecret{}, err
	}
	stored := storedSecret{
		address: at,
		exists:  true,
		isOurs:  strings.Contains(found.Comment, ownerComment),
		id:      found.ID,
		version: strconv.Itoa(found.Version),
		value:   value,
	}
	return stored, writes.Check(stored.id, stored.version, c.clock.Now())
}

func (c *client) lock(ctx context.Context, to providers.Destination) (unlock func(), err error) {
	location, err := c.Locate(ctx, to)
	if err != nil {
		return nil, err
	}
	return writes.Lock(ctx, c.api.BaseURL+"/"+location)
}

func (c *client) update(ctx context.Context, stored storedSecret, value secret.Value) error {
	if err := c.write(ctx, "UpdateSecret", http.MethodPatch, stored.address, value); err != nil {
		return err
	}
	writes.Replaced(stored.id, stored.version, c.clock.Now())
	return nil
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
	pushes[0].ReportMetadata("Infisical")
	unlock, err := c.lock(ctx, pushes[0].Destination)
	if err != nil {
		return err
	}
	defer unlock()
	stored, err := c.lookUp(ctx, pushes[0].Key)
	if err != nil {
		return err
	}
	wanted, err := stored.valueAfter(pushes)
	switch {
	case err != nil:
		return err
	case stored.holds(wanted):
		return nil
	case !stored.exists:
		return c.write(ctx, "CreateSecret", http.MethodPost, stored.address, wanted)
	}
	return c.update(ctx, stored, wanted)
}

// CheckPushes implements providers.PushChecker.
func (c *client) CheckPushes(ctx context.Context, pushes []providers.Push) error {
	stored, err := c.lookUp(ctx, pushes[0].Key)
	if err != nil {
		return err
	}
	wanted, err := stored.valueAfter(pushes)
	if err != nil || stored.holds(wanted) {
		return err
	}
	return refuseReferences(ctx, wanted)
}

func (s storedSecret) holds(value secret.Value) bool { return s.exists && bytes.Equal(s.value, value) }

// valueAfter gives the value as the pushes leave it, and refuses one that Infisical would not keep as it is.
func (s storedSecret) valueAfter(pushes []providers.Push) (secret.Value, error) {
	for _, push := range pushes {
		if _, err := push.Text(); err != nil {
			return nil, err
		}
	}
	wanted, err := providers.ApplyPushes(s.value, pushes)
	if err != nil {
		return nil, err
	}
	if !s.holds(wanted) && !bytes.Equal(trimmed(wanted), wanted) {
		return nil, providers.Errorf(providers.Invalid, "Infisical would drop the white space around the value; trim or encode it in a template")
	}
	return wanted, nil
}

// trimmed is what Infisical keeps of a value: no white space around it but for one final newline.
func trimmed(value secret.Value) secret.Value {
	if bytes.HasSuffix(value, []byte("\n")) {
		return slices.Concat(bytes.TrimSpace(value), []byte("\n"))
	}
	return bytes.TrimSpace(value)
}

// Exists implements providers.Pusher.
func (c *client) Exists(ctx context.Context, to providers.Destination) (bool, error) {
	stored, err := c.lookUp(ctx, to.Key)
	if err != nil {
		return false, err
	}
	if to.Property == "" {
		return stored.exists, nil
	}
	return to.HasPropertyIn(stored.value)
}

// Delete implements providers.Pusher.
func (c *client) Delete(ctx context.Context, to providers.Destination) error {
	unlock, err := c.lock(ctx, to)
	if err != nil {
		return err
	}
	defer unlock()
	stored, err := c.lookUp(ctx, to.Key)
	if err != nil || !stored.exists {
		return err
	}
	if to.Property != "" {
		left, held := secret.RemoveProperty(stored.value, to.Property)
		switch {
		case !held:
			return nil
		case left != nil:
			return c.update(ctx, stored, left)
		case !stored.isOurs:
			return c.update(ctx, stored, secret.Value("{}"))
		}
	}
	if !stored.isOurs {
		return nil
	}
	return c.write(ctx, "DeleteSecret", http.MethodDelete, stored.address, nil)
}

// Locate implements providers.Pusher. It leaves out the host, since one instance can have several.
func (c *client) Locate(_ context.Context, to providers.Destination) (string, error) {
	at, err := c.addressOf(to.Key)
	return path.Join(c.scope.ProjectSlug, c.scope.EnvironmentSlug, at.folder, at.name), err
}

type change struct {
	ProjectID   string  `json:"workspaceId"`
	Environment string  `json:"environment"`
	Folder      string  `json:"secretPath"`
	Value       *string `json:"secretValue,omitempty"`
	Comment     string  `json:"secretComment,omitempty"`

	SkipMultilineEncoding bool `json:"skipMultilineEncoding,omitempty"`
}

// projectID is for writes, which unlike reads do not take the project's slug.
func (c *client) projectID(ctx context.Context) (string, error) {
	var project struct {
		ID string `json:"id"`
	}
	slug := rest.Segment(c.scope.ProjectSlug)
	_, err := c.do(ctx, rest.Request{Call: "GetProject", Path: "/v1/projects/slug/" + slug}, &project)
	if rest.StatusOf(err) == http.StatusNotFound {
		// Older instances have only this route.
		_, err = c.do(ctx, rest.Request{Call: "GetProject", Path: "/v2/workspace/" + slug}, &project)
	}
	return project.ID, err
}

func (c *client) write(ctx context.Context, call, method string, at address, value secret.Value) error {
	if err := refuseReferences(ctx, value); err != nil {
		return err
	}
	projectID, err := c.projectID(ctx)
	if err != nil {
		return err
	}
	body := change{ProjectID: projectID, Environment: c.scope.EnvironmentSlug, Folder: at.folder}
	if method != http.MethodDelete {
		body.Value = new(string(value))
		body.SkipMultilineEncoding = true
	}
	if method == http.MethodPost {
		body.Comment = ownerComment
	}
	var outcome struct {
		Approval *json.RawMessage `json:"approval"`
	}
	_, err = c.do(ctx, rest.Request{Call: call, Method: method, Path: at.path(), JSON: body}, &outcome)
	if err == nil && outcome.Approval != nil {
		// InvalidSpec is not retried, which matters because each attempt would open another request.
		return providers.Errorf(providers.InvalidSpec, "%s: the folder has an approval policy, so Infisical opened a change request and wrote nothing", call)
	}
	return err
}
