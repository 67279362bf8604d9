package webhook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

// Push implements providers.Pusher. The service alone can tell whether the value is new.
func (c *client) Push(ctx context.Context, push providers.Push) error {
	// A single value is sent as it is, but a whole Secret goes into JSON.
	if push.SecretKey == "" {
		if err := push.RequireText("push it with a secretKey"); err != nil {
			return err
		}
	}
	if err := cmp.Or(push.RefuseProperty("a webhook"), c.checkRemoteKey(push.Key)); err != nil {
		return err
	}
	if err := c.refuseRedirection(ctx, push); err != nil {
		return err
	}
	push.ReportMetadata("a webhook")
	_, err := c.send(ctx, c.pushing(push.Destination, push.SecretKey, push.Value()))
	if providers.Is(err, providers.NotFound) {
		return providers.Errorf(providers.Invalid, "%w; a push fills .remoteRef.remoteKey, not .remoteRef.key", err)
	}
	return err
}

func (c *client) pushing(to providers.Destination, secretKey string, value secret.Value) call {
	write := c.writing("PushSecret", cmp.Or(c.spec.Method, http.MethodPost), to)
	write.defaultBody = value
	write.remoteRef["secretKey"] = secretKey
	if !c.isFieldName(to.Key) {
		write.remoteRef[to.Key] = string(value)
	}
	return write
}

// isFieldName reports whether templates expect a name at .remoteRef.NAME, so that a value must not go there.
func (c *client) isFieldName(name string) bool {
	switch name {
	case "remoteKey", "secretKey":
		return true
	case "namespace":
		return c.namespace != ""
	case "key":
		// A push has no such field, but a URL that also serves reads would take the value for it.
		return strings.Contains(c.spec.URL, ".remoteRef.key")
	}
	return false
}

// checkRemoteKey refuses a push whose templates would look the value up, and find a name in its place.
func (c *client) checkRemoteKey(key string) error {
	if !c.isFieldName(key) {
		return nil
	}
	templates := slices.Collect(maps.Values(templatesOf(c.spec)))
	looksUp := slices.ContainsFunc(templates, func(text string) bool { return strings.Contains(text, "index") })
	if c.spec.Body == "" && !looksUp {
		return nil
	}
	return providers.Errorf(providers.InvalidSpec, "remoteRef.remoteKey: %q is a field of .remoteRef, so no template can get the value; choose another name", key)
}

// placeholder takes the place of the secret key and the value in a URL that is only compared.
const placeholder = "placeholder"

// checkDeletion refuses a DELETE that could reach more than a push wrote, as one to a whole
// collection does. It must go where the push went, and name the secret.
func (c *client) checkDeletion(ctx context.Context, remove call, to providers.Destination) error {
	target, err := c.url(ctx, remove)
	if err != nil {
		return providers.Errorf(providers.InvalidSpec, "a DELETE has only .remoteRef.remoteKey and .remoteRef.namespace: %v", err)
	}
	pushed, err := c.url(ctx, c.pushing(to, placeholder, secret.Value(placeholder)))
	if err != nil {
		return err
	}
	named, err := c.namesSecret(ctx, remove, to)
	if err != nil {
		return err
	}
	if !named || pushed.Path != target.Path {
		return providers.Errorf(providers.InvalidSpec, "url: a DELETE could remove more than was pushed; the url or a header must use .remoteRef.remoteKey, and the path neither the secretKey nor the value")
	}
	return nil
}

// namesSecret reports whether a request's URL or headers depend on the remote key, or its path ends in it.
func (c *client) namesSecret(ctx context.Context, remove call, to providers.Destination) (bool, error) {
	other := c.writing(remove.name, remove.method, providers.Destination{Key: "other" + to.Key})
	target, urlErr := c.url(ctx, remove)
	otherTarget, otherURLErr := c.url(ctx, other)
	header, headerErr := c.header(ctx, remove)
	otherHeader, otherHeaderErr := c.header(ctx, other)
	if err := cmp.Or(urlErr, otherURLErr, headerErr, otherHeaderErr); err != nil {
		return false, err
	}
	dependsOnKey := target.String() != otherTarget.String() || !maps.EqualFunc(header, otherHeader, slices.Equal)
	return dependsOnKey || strings.HasSuffix(target.Path, "/"+to.Key), nil
}

// Exists implements providers.Pusher.
func (c *client) Exists(ctx context.Context, to providers.Destination) (bool, error) {
	if err := to.RefuseProperty("a webhook"); err != nil {
		return false, err
	}
	read := c.reading(providers.Ref{Key: to.Key})
	if slices.Contains([]string{http.MethodPut, http.MethodPatch}, read.method) {
		// These methods would overwrite the secret that is only being asked about.
		read.method = http.MethodGet
		read.bodiless = true
	}
	_, err := c.send(ctx, read)
	if providers.Is(err, providers.NotFound) {
		return false, nil
	}
	return err == nil, err
}

// Delete implements providers.Pusher.
func (c *client) Delete(ctx context.Context, to providers.Destination) error {
	remove := c.writing("DeleteSecret", http.MethodDelete, to)
	remove.bodiless = true
	if err := c.checkDeletion(ctx, remove, to); err != nil {
		return err
	}
	if _, err := c.send(ctx, remove); !providers.Is(err, providers.NotFound) {
		return err
	}
	return nil
}

// Locate implements providers.Pusher. It names what a push would be sent to, without the host,
// which may go by several names, and without the query, which may hold a credential.
func (c *client) Locate(ctx context.Context, to providers.Destination) (string, error) {
	target, err := c.url(ctx, c.pushing(to, placeholder, secret.Value(placeholder)))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("webhook:%x", sha256.Sum256([]byte(target.Path+"\x00"+to.Key))), nil
}
