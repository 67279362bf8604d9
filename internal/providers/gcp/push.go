package gcp

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

const maxPayload = 64 << 10

// These are for all clients, because several stores can reach one secret. Both are by resource name.
var (
	// writing keeps two writes to a secret apart, since adding a version cannot be made conditional.
	writing providers.KeyedLock
	// lastAdded holds the number of the version that the daemon added last.
	lastAdded sync.Map
)

// Push implements providers.Pusher.
func (c *client) Push(ctx context.Context, push providers.Push) error {
	return c.PushProperties(ctx, []providers.Push{push})
}

// PushProperties implements providers.PropertyPusher.
func (c *client) PushProperties(ctx context.Context, pushes []providers.Push) error {
	if len(pushes) == 0 {
		return nil
	}
	first := pushes[0]
	name, spec, err := c.prepare(ctx, pushes)
	if err != nil {
		return err
	}
	// Other stores wait for the lock too, so it is not held through a login, whose server the spec may choose.
	if _, err := c.identity.Token(ctx); err != nil {
		return err
	}
	unlock, err := writing.Lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	replacesValue := slices.ContainsFunc(pushes, func(push providers.Push) bool { return push.Property == "" })
	if err := c.claim(ctx, name, spec, replacesValue); err != nil {
		return err
	}
	current, isLatest, err := c.current(ctx, name, first.Property != "")
	if err != nil {
		return err
	}
	payload, err := payloadOver(current, pushes)
	if err != nil {
		return err
	}
	if isLatest && bytes.Equal(payload, current) {
		return nil
	}
	return c.add(ctx, name, payload)
}

// CheckPushes implements providers.PushChecker.
func (c *client) CheckPushes(ctx context.Context, pushes []providers.Push) error {
	name, spec, err := c.prepare(ctx, pushes)
	if err != nil {
		return err
	}
	existing, err := c.describeForPush(ctx, name, spec)
	if err != nil || existing == nil {
		return err
	}
	current, _, err := c.current(ctx, name, pushes[0].Property != "")
	if err != nil {
		return err
	}
	_, err = payloadOver(current, pushes)
	return err
}

// prepare gives the name of the secret that the pushes go to, and their metadata.
func (c *client) prepare(ctx context.Context, pushes []providers.Push) (name string, spec pushSpec, err error) {
	if spec, err = pushSpecOf(pushes[0].Destination); err != nil {
		return "", spec, err
	}
	if err := checkValues(pushes); err != nil {
		return "", spec, err
	}
	name, err = c.nameOf(ctx, pushes[0].Key)
	return name, spec, err
}

// checkValues runs before the secret is created, so that a value which cannot be stored leaves
// no empty secret behind.
func checkValues(pushes []providers.Push) error {
	for _, push := range pushes {
		if push.Property != "" && len(push.Metadata) > 0 {
			return providers.Errorf(providers.InvalidSpec, "metadata cannot be combined with a property")
		}
		if !push.InJSON() {
			continue
		}
		if err := push.RequireText("push it alone, with no property"); err != nil {
			return err
		}
	}
	_, err := payloadOver(nil, pushes)
	return err
}

// payloadOver gives the payload of the next version, given that of the current one.
func payloadOver(current secret.Value, pushes []providers.Push) (secret.Value, error) {
	payload, err := providers.ApplyPushes(current, pushes)
	if err != nil {
		return nil, err
	}
	if len(payload) > maxPayload {
		return nil, providers.Errorf(providers.Invalid, "the value exceeds Secret Manager's limit of %d KiB", maxPayload>>10)
	}
	return payload, nil
}

func isOurs(described *remoteSecret) bool {
	return described != nil && described.Labels[providers.OwnerKey] == providers.OwnerValue
}

// describeForPush gives nil for a secret that does not exist, and fails for one that a push must not change.
func (c *client) describeForPush(ctx context.Context, name string, spec pushSpec) (*remoteSecret, error) {
	existing, err := c.describe(ctx, name)
	if err := spec.checkPlacement(name, existing); err != nil {
		return nil, err
	}
	switch {
	case providers.Is(err, providers.NotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case !isOurs(existing):
		return nil, providers.Errorf(providers.Invalid, "the secret exists and is not managed by %s; to have it overwritten, give it the label %s=%s",
			providers.OwnerValue, providers.OwnerKey, providers.OwnerValue)
	}
	return existing, nil
}

// claim creates the secret, or checks that it is ours and, if asked, brings its metadata into line.
func (c *client) claim(ctx context.Context, name string, spec pushSpec, setMetadata bool) error {
	existing, err := c.describeForPush(ctx, name, spec)
	if err != nil {
		return err
	}
	if existing == nil {
		parent := strings.TrimSuffix(path.Dir(name), "/secrets")
		id := path.Base(name)
		lastAdded.Delete(name)
		request := rest.Request{Path: parent + "/secrets", Query: url.Values{"secretId": {id}}, JSON: spec.newSecret(parent)}
		return c.call(ctx, createSecret, request, &remoteSecret{})
	}
	update, mask := spec.changesTo(existing)
	if !setMetadata || len(mask) == 0 {
		return nil
	}
	query := url.Values{"updateMask": {strings.Join(mask, ",")}}
	return c.call(ctx, updateSecret, rest.Request{Method: http.MethodPatch, Path: name, Query: query, JSON: update}, &remoteSecret{})
}

// current gives the latest value, or nil. If that version is not enabled and orOlder is set,
// it gives the newest one that is, so that changing one property does not drop the others.
func (c *client) current(ctx context.Context, name string, orOlder bool) (value secret.Value, isLatest bool, err error) {
	document, err := c.accessLastWritten(ctx, name)
	isLatest = err == nil
	if isNotEnabled(err) && orOlder {
		document, err = c.accessNewestEnabled(ctx, name, err)
	}
	switch {
	case isNotEnabled(err), providers.Is(err, providers.NotFound):
		return nil, false, nil
	case err != nil:
		return nil, false, err
	}
	return document.Value, isLatest, nil
}

// accessLastWritten reads the newest version. The alias "latest" can lag behind a version that the
// daemon has just added, and a push that built on the older one would undo a property. A read by number never lags.
func (c *client) accessLastWritten(ctx context.Context, name string) (*secret.Document, error) {
	document, err := c.access(ctx, name, latest)
	if err != nil && !providers.Is(err, providers.NotFound) {
		return nil, err
	}
	stored, known := lastAdded.Load(name)
	if !known {
		return document, err
	}
	added := stored.(int)
	if err == nil {
		if seen, _ := strconv.Atoi(document.Version); seen >= added {
			return document, nil
		}
	}
	newer, newerErr := c.access(ctx, name, strconv.Itoa(added))
	if providers.Is(newerErr, providers.NotFound) {
		// Somebody has deleted the secret and created it again, so its versions start over.
		lastAdded.Delete(name)
		return document, err
	}
	return newer, newerErr
}

func (c *client) add(ctx context.Context, name string, value secret.Value) error {
	var added versionValue
	added.Payload.Data = value
	added.Payload.Checksum = checksum(value)
	var version secretVersion
	if err := c.call(ctx, addVersion, rest.Request{Path: name + ":addVersion", JSON: added}, &version); err != nil {
		return err
	}
	if number, err := strconv.Atoi(path.Base(version.Name)); err == nil {
		lastAdded.Store(name, number)
	}
	return nil
}

// Exists implements providers.Pusher. The newest enabled version counts.
func (c *client) Exists(ctx context.Context, to providers.Destination) (bool, error) {
	name, err := c.nameOf(ctx, to.Key)
	if err != nil {
		return false, err
	}
	current, _, err := c.current(ctx, name, true)
	if err != nil || to.Property == "" {
		return current != nil, err
	}
	return to.HasPropertyIn(current)
}

// Delete implements providers.Pusher.
func (c *client) Delete(ctx context.Context, to providers.Destination) error {
	name, existing, err := c.lookUp(ctx, to.Key)
	if err != nil || !isOurs(existing) {
		return err
	}
	unlock, err := writing.Lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	if to.Property != "" {
		current, _, err := c.current(ctx, name, true)
		if err != nil {
			return err
		}
		remaining, found := secret.RemoveProperty(current, to.Property)
		if !found {
			return nil
		}
		if remaining != nil {
			return c.add(ctx, name, remaining)
		}
	}
	lastAdded.Delete(name)
	err = c.call(ctx, deleteSecret, rest.Request{Method: http.MethodDelete, Path: name, Query: url.Values{"etag": {existing.Etag}}}, nil)
	if providers.Is(err, providers.NotFound) {
		return nil
	}
	return err
}

// Locate implements providers.Pusher. The service always names the project by its number, whatever the store says.
func (c *client) Locate(ctx context.Context, to providers.Destination) (string, error) {
	_, existing, err := c.lookUp(ctx, to.Key)
	if existing == nil {
		return "", err
	}
	return existing.Name, nil
}

// lookUp gives a secret's name, and the secret or nil.
func (c *client) lookUp(ctx context.Context, id string) (string, *remoteSecret, error) {
	name, err := c.nameOf(ctx, id)
	if err != nil {
		return "", nil, err
	}
	existing, err := c.describe(ctx, name)
	if providers.Is(err, providers.NotFound) {
		return name, nil, nil
	}
	return name, existing, err
}
