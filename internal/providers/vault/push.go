package vault

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"reflect"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

// markField holds the ownership mark in version 1, which has no metadata.
const markField = "custom_metadata"

// writer is a reader that also pushes.
type writer struct{ reader }

// remote is a secret as a push finds it.
type remote struct {
	location
	data    map[string]any // nil if there is no live version; never holds the mark
	version int
	tags    map[string]string
	// hasStrayMark says that its ownership mark is where ESO left it: see strayMark.
	hasStrayMark bool
}

func (r *remote) isMarked() bool { return r.tags[providers.OwnerKey] == providers.OwnerValue }

func (r *remote) isOurs() bool { return r.isMarked() || r.hasStrayMark }

// isForeign reports whether the secret is somebody else's. Deleted versions count too: their owner
// could still restore them, and Delete would destroy them.
func (r *remote) isForeign() bool {
	isTaken := r.data != nil || r.version > 0 || r.tags[providers.OwnerKey] != ""
	return isTaken && !r.isOurs()
}

// writing is for all clients, because several stores can reach one secret. Version 1 has no
// check-and-set, and version 2 has none for a deletion.
var writing providers.KeyedLock

func (w *writer) lock(ctx context.Context, key string) (unlock func(), err error) {
	return writing.Lock(ctx, path.Join(w.server.rest.BaseURL, w.namespace, w.keys.locate(key).dataPath()))
}

func (w *writer) inspect(ctx context.Context, key string) (*remote, error) {
	at, err := w.keys.secret(key)
	if err != nil {
		return nil, err
	}
	found, err := w.read(ctx, at.dataPath(), "")
	if err != nil && !providers.Is(err, providers.NotFound) {
		return nil, err
	}
	current := &remote{location: at, data: found.Data, version: found.Metadata.Version, tags: found.Metadata.Custom}
	switch {
	case at.v1:
		_ = json.Unmarshal(secret.Encode(current.data[markField]), &current.tags) // anything else is no mark
		delete(current.data, markField)
	case !current.isMarked():
		// Metadata can exist before any version, and older servers do not send it with the data.
		about, err := w.readMetadata(ctx, at)
		if err != nil && !providers.Is(err, providers.NotFound) {
			return nil, err
		}
		current.tags = about.Custom
		if current.data == nil {
			current.version = about.CurrentVersion
		}
	}
	if current.isForeign() && current.tags[providers.OwnerKey] == "" {
		_, current.hasStrayMark, err = w.strayMark(ctx, key)
		return current, err
	}
	return current, nil
}

// strayMark looks for the mark that ESO leaves for a key which starts with the mount: it writes the
// data to the name without the mount, but the metadata to the name with it.
func (w *writer) strayMark(ctx context.Context, key string) (at location, found bool, err error) {
	at = location{mount: w.keys.mount, name: key}
	repeatsMount := at.mount != "" && strings.HasPrefix(key, at.mount+"/")
	if w.keys.v1 || !repeatsMount {
		return at, false, nil
	}
	about, err := w.readMetadata(ctx, at)
	// An identity that may not read the mark has not written it either.
	if providers.Is(err, providers.NotFound) || providers.Is(err, providers.PermissionDenied) {
		return at, false, nil
	}
	// A mark beside versions is that of another secret, which really has this name.
	return at, about.Custom[providers.OwnerKey] == providers.OwnerValue && about.CurrentVersion == 0, err
}

// Push implements providers.Pusher.
func (w *writer) Push(ctx context.Context, push providers.Push) error {
	return w.PushProperties(ctx, []providers.Push{push})
}

// PushProperties implements providers.PropertyPusher.
func (w *writer) PushProperties(ctx context.Context, pushes []providers.Push) error {
	if len(pushes) == 0 {
		return nil
	}
	pushes[0].ReportMetadata("Vault")
	unlock, err := w.lock(ctx, pushes[0].Key)
	if err != nil {
		return err
	}
	defer unlock()
	current, err := w.inspect(ctx, pushes[0].Key)
	if err != nil {
		return err
	}
	if current.isForeign() {
		return providers.Errorf(providers.Invalid, "the secret exists and was not pushed from Kubernetes; to hand it over, give it the custom_metadata %s=%s",
			providers.OwnerKey, providers.OwnerValue)
	}
	data, err := current.dataAfter(pushes)
	if err != nil {
		return err
	}
	if current.holds(data) {
		return nil
	}
	return w.write(ctx, current, data)
}

// CheckPush says whether a push would be refused for its value, and makes no request.
func (w *writer) CheckPush(push providers.Push) error {
	at, err := w.keys.secret(push.Key)
	if err != nil {
		return err
	}
	empty := remote{location: at}
	_, err = empty.dataAfter([]providers.Push{push})
	return err
}

// dataAfter gives the secret's data as the pushes leave it.
func (r *remote) dataAfter(pushes []providers.Push) (map[string]any, error) {
	data := map[string]any{}
	maps.Copy(data, r.data)
	for _, push := range pushes {
		fields, err := fieldsOf(push)
		if err != nil {
			return nil, err
		}
		if r.v1 && push.Property == markField {
			return nil, providers.Errorf(providers.Invalid, "the property %s holds the ownership mark in key-value version 1", markField)
		}
		if !r.v1 && losesDigits(fields) {
			return nil, providers.Errorf(providers.Invalid, "key %q holds a number that key-value version 2 would round; write it as a string", push.SecretKey)
		}
		if push.Property == "" {
			clear(data)
		}
		maps.Copy(data, fields)
	}
	if r.v1 {
		delete(data, markField)
	}
	return data, nil
}

// losesDigits reports whether version 2 would round a number in fields.
func losesDigits(fields map[string]any) bool {
	return !bytes.Equal(secret.Encode(secret.ShortenNumbers(fields)), secret.Encode(rounded(fields)))
}

// fieldsOf gives what a push sets.
func fieldsOf(push providers.Push) (map[string]any, error) {
	if err := push.RequireText("encode it with a template and b64enc"); err != nil {
		return nil, err
	}
	if push.Property != "" {
		return map[string]any{push.Property: string(push.Value())}, nil
	}
	if err := secret.CheckStructure(push.Value()); err != nil {
		return nil, providers.Errorf(providers.Invalid, "key %q: %w", push.SecretKey, err)
	}
	var fields secret.DecodedObject
	if json.Unmarshal(push.Value(), &fields) != nil || fields == nil {
		return nil, providers.Errorf(providers.Invalid, "key %q is not a JSON object; set remoteRef.property to push it as one member", push.SecretKey)
	}
	if rounded(fields) == nil {
		return nil, providers.Errorf(providers.Invalid, "key %q holds a number that is too large for Vault; write it as a string", push.SecretKey)
	}
	return fields, nil
}

// rounded gives data as version 2 returns it, with every number a float64, or nil if one overflows.
func rounded(data map[string]any) (floats map[string]any) {
	if json.Unmarshal(secret.Encode(data), &floats) != nil {
		return nil
	}
	return floats
}

func (r *remote) holds(data map[string]any) bool {
	if r.v1 {
		return bytes.Equal(secret.Encode(r.data), secret.Encode(data))
	}
	return r.data != nil && reflect.DeepEqual(rounded(r.data), rounded(data))
}

// write marks the secret before it has a version, so that a crash in between leaves nothing that
// looks foreign.
func (w *writer) write(ctx context.Context, current *remote, data map[string]any) error {
	tags := map[string]string{}
	maps.Copy(tags, current.tags)
	tags[providers.OwnerKey] = providers.OwnerValue
	if current.v1 {
		data[markField] = tags
		return w.post(ctx, current.dataPath(), data)
	}
	if !current.isMarked() {
		if err := w.post(ctx, current.metadataPath(), metadataUpdate{Custom: tags}); err != nil {
			return err
		}
	}
	return w.post(ctx, current.dataPath(), newVersion{Data: data, Options: writeOptions{CheckAndSet: current.version}})
}

type metadataUpdate struct {
	Custom map[string]string `json:"custom_metadata"`
}

// newVersion is the body of a write in version 2.
type newVersion struct {
	Data    secret.DecodedObject `json:"data"`
	Options writeOptions         `json:"options"`
}

type writeOptions struct {
	// CheckAndSet is the version that must still be current, or 0 if there must be none.
	CheckAndSet int `json:"cas"`
}

func (w *writer) post(ctx context.Context, to string, body any) error {
	_, err := w.do(ctx, request{call: "WriteSecretData", method: http.MethodPut, path: to, body: body, opaque: true})
	return err
}

// Exists implements providers.Pusher.
func (w *writer) Exists(ctx context.Context, to providers.Destination) (bool, error) {
	document, err := w.Get(ctx, providers.Ref{Key: to.Key})
	if providers.Is(err, providers.NotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	_, has := document.Fields[to.Property]
	return has || to.Property == "", nil
}

// Delete implements providers.Pusher.
func (w *writer) Delete(ctx context.Context, to providers.Destination) error {
	unlock, err := w.lock(ctx, to.Key)
	if err != nil {
		return err
	}
	defer unlock()
	current, err := w.inspect(ctx, to.Key)
	if err != nil || !current.isOurs() {
		return err
	}
	if to.Property != "" {
		empty, err := w.removeProperty(ctx, current, to.Property)
		if err != nil || !empty {
			return err
		}
	}
	if err := w.destroy(ctx, current.location); err != nil {
		return err
	}
	// A mark that stayed would hand over whatever somebody else puts under this name later.
	stray, found, err := w.strayMark(ctx, to.Key)
	if err != nil || !found {
		return err
	}
	return w.destroy(ctx, stray)
}

func (w *writer) destroy(ctx context.Context, at location) error {
	_, err := w.do(ctx, request{call: "DeleteSecret", method: http.MethodDelete, path: at.metadataPath()})
	return err
}

// removeProperty reports whether nothing is left. In version 2 it removes even the last property,
// since only the check-and-set of that write proves that nobody has added another.
func (w *writer) removeProperty(ctx context.Context, current *remote, property string) (empty bool, err error) {
	if _, has := current.data[property]; !has {
		// An earlier attempt may have removed it, and failed to delete the secret.
		return current.data != nil && len(current.data) == 0, nil
	}
	delete(current.data, property)
	empty = len(current.data) == 0
	if empty && current.v1 {
		return true, nil
	}
	return empty, w.write(ctx, current, current.data)
}

// Locate implements providers.Pusher. A server may have several host names, so they cannot identify
// a secret. In version 2 its creation time in nanoseconds does, and in version 1 its path has to.
func (w *writer) Locate(ctx context.Context, to providers.Destination) (string, error) {
	at, err := w.keys.secret(to.Key)
	if err != nil {
		return "", err
	}
	if at.v1 {
		escaped, err := escapePath(w.namespace + "/" + at.dataPath())
		return "vault:" + escaped, err
	}
	about, err := w.readMetadata(ctx, at)
	if providers.Is(err, providers.NotFound) {
		return "", nil
	}
	return "vault:" + about.Created, err
}
