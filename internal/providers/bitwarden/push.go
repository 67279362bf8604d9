package bitwarden

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

// writes is shared by all stores, because two that both miss a name would create it twice.
var writes providers.KeyedLock

// writeRequest creates a secret, or with an ID replaces one.
type writeRequest struct {
	ID           string   `json:"id,omitempty"`
	Name         string   `json:"key"`
	Value        string   `json:"value"`
	Note         string   `json:"note"`
	Organization string   `json:"organizationId"`
	Projects     []string `json:"projectIds"`
}

// noteOf gives the note in an entry's metadata, which has no envelope here, or nil.
func noteOf(push providers.Push) (note *string, err error) {
	if len(push.Metadata) == 0 {
		return nil, nil
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(push.Metadata, &members) != nil {
		return nil, providers.Errorf(providers.InvalidSpec, "metadata: must be a map, such as {note: text}")
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if name != "note" {
			push.Warnf("metadata.%.40s has no effect on a push to %s, which takes only metadata.note", name, service)
		} else if json.Unmarshal(members[name], &note) != nil {
			return nil, providers.Errorf(providers.InvalidSpec, "metadata.note: must be text")
		}
	}
	return note, nil
}

// existing gives the secret at a destination, or nil.
func (c *client) existing(ctx context.Context, to providers.Destination) (*entry, error) {
	found, _, err := c.lookUp(ctx, to.Key)
	if err != nil {
		return nil, err
	}
	return found.one(to.Key)
}

// Push implements providers.Pusher.
func (c *client) Push(ctx context.Context, push providers.Push) error {
	value, err := push.Text()
	if err != nil {
		return err
	}
	note, err := noteOf(push)
	if err != nil {
		return err
	}
	unlock, err := writes.Lock(ctx, c.locationOf(push.Destination))
	if err != nil {
		return err
	}
	defer unlock()
	current, err := c.existing(ctx, push.Destination)
	if err != nil {
		return err
	}
	wanted := writeRequest{Name: push.Key, Value: string(value), Organization: c.organization, Projects: []string{c.project}}
	if current != nil {
		wanted.ID = current.ID
		wanted.Note = current.Note
	}
	if note != nil {
		wanted.Note = *note
	}
	switch {
	case current == nil:
		return c.write(ctx, "CreateSecret", http.MethodPost, wanted)
	case current.Value != wanted.Value || current.Note != wanted.Note:
		return c.write(ctx, "UpdateSecret", http.MethodPut, wanted)
	}
	return nil
}

func (c *client) write(ctx context.Context, call, method string, wanted writeRequest) error {
	var written listed
	if err := c.do(ctx, rest.Request{Call: call, Method: method, Path: "/secret", JSON: wanted}, &written); err != nil {
		return err
	}
	if written.ID == "" {
		return rest.MissingField(call, "id")
	}
	return nil
}

// Exists implements providers.Pusher.
func (c *client) Exists(ctx context.Context, to providers.Destination) (bool, error) {
	current, err := c.existing(ctx, to)
	return current != nil, err
}

// Delete implements providers.Pusher.
func (c *client) Delete(ctx context.Context, to providers.Destination) error {
	const call = "DeleteSecrets"
	found, listing, err := c.lookUp(ctx, to.Key)
	if err != nil {
		return err
	}
	current, err := found.one(to.Key)
	if err != nil {
		return err
	}
	if current == nil {
		return c.confirmGone(ctx, listing)
	}
	var reply struct {
		Data []struct {
			Error string `json:"error"`
		} `json:"data"`
	}
	request := rest.Request{Call: call, Method: http.MethodDelete, Path: "/secret", JSON: idsRequest{[]string{current.ID}}}
	if err := c.do(ctx, request, &reply); err != nil {
		return err
	}
	if len(reply.Data) == 0 {
		return rest.MissingField(call, "data")
	}
	if reply.Data[0].Error != "" {
		return providers.Errorf(providers.PermissionDenied, "%s: Bitwarden refused; the machine account needs write access to the project", call)
	}
	c.deletedAt.Store(new(c.env.Clock.Now()))
	return nil
}

// Locate implements providers.Pusher.
func (c *client) Locate(_ context.Context, to providers.Destination) (string, error) {
	return c.locationOf(to), nil
}

func (c *client) locationOf(to providers.Destination) string { return c.project + "/" + to.Key }
