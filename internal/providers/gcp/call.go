package gcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"syncd/internal/providers"
	"syncd/internal/providers/auth/googleauth"
	"syncd/internal/providers/rest"
)

// operation is a method of the service.
type operation struct {
	name string
	role string // the narrowest predefined role that allows it
	// onSecret says that NOT_FOUND is about a secret, not about the project or the location.
	onSecret bool
	class    requestClass
}

// requestClass is one of a project's quotas.
type requestClass struct {
	name      string
	perMinute int
}

var (
	accesses = requestClass{"access", 90000}
	reads    = requestClass{"read", 600}
	writes   = requestClass{"write", 600}
)

var (
	accessVersion = operation{"AccessSecretVersion", "secretAccessor", true, accesses}
	listVersions  = operation{"ListSecretVersions", "viewer", true, reads}
	addVersion    = operation{"AddSecretVersion", "secretVersionAdder", false, writes}
	listSecrets   = operation{"ListSecrets", "viewer", false, reads}
	getSecret     = operation{"GetSecret", "viewer", true, reads}
	createSecret  = operation{"CreateSecret", "admin", false, writes}
	updateSecret  = operation{"UpdateSecret", "admin", false, writes}
	deleteSecret  = operation{"DeleteSecret", "admin", true, writes}
)

// notEnabledError is the refusal to read a version that is disabled or destroyed.
type notEnabledError struct{ error }

func isNotEnabled(err error) bool { return errors.As(err, new(notEnabledError)) }

// call authenticates, makes one request within its quota, and decodes the reply into out.
// The request's path starts with the name of a resource.
func (c *client) call(ctx context.Context, op operation, request rest.Request, out any) error {
	token, err := c.identity.Token(ctx)
	if err != nil {
		return err
	}
	parent, err := c.parent.Get(ctx)
	if err != nil {
		return err
	}
	request.Call = op.name
	request.Path = "/v1/" + request.Path
	request.Header = http.Header{"Authorization": {token.Bearer()}}
	request.Quota = providers.Quota{
		Service: googleauth.Service, Account: parent, Class: op.class.name,
		Requests: op.class.perMinute, Per: time.Minute, Adjustable: true, Claimed: true,
	}
	service := *c.service
	service.Explain = func(reply *rest.Reply) (providers.Class, string) { return op.refused(reply).Class, "" }
	reply, err := service.Do(ctx, request, out)
	if rest.StatusOf(err) != 0 && reply != nil {
		return op.refused(reply)
	}
	return err
}

// pageSize keeps a listing to few requests, of which a project may make only 600 a minute.
const pageSize = 1000

// list visits every page of a collection, each fetched with a live token.
func (c *client) list(ctx context.Context, op operation, collection, filter string, visit func(page) error) error {
	query := url.Values{"pageSize": {strconv.Itoa(pageSize)}}
	if filter != "" {
		query.Set("filter", filter)
	}
	for {
		var current page
		if err := c.call(ctx, op, rest.Request{Path: collection, Query: query}, &current); err != nil {
			return err
		}
		if err := visit(current); err != nil {
			return err
		}
		if current.NextPageToken == "" {
			return nil
		}
		query.Set("pageToken", current.NextPageToken)
	}
}

// refused classifies and describes a reply that is no success.
func (op operation) refused(reply *rest.Reply) *providers.Error {
	failure := googleauth.ReadFailure(reply.Body)
	class := providers.ClassOfStatus(reply.Status)
	err := fmt.Errorf("%s: %s: %.400s", op.name, failure.Status, failure.Message)
	switch failure.Status {
	case "":
		err = fmt.Errorf("%s: %d %s, not from Secret Manager; check the location and the proxy", op.name, reply.Status, http.StatusText(reply.Status))
	case "NOT_FOUND":
		if op.onSecret && !strings.HasPrefix(failure.Message, "Project") {
			class = providers.NotFound
		}
	case "PERMISSION_DENIED":
		err = fmt.Errorf("%w (it takes roles/secretmanager.%s)", err, op.role)
	case "ALREADY_EXISTS", "ABORTED":
		class = providers.Unavailable // another writer was first
	case "FAILED_PRECONDITION":
		if strings.Contains(failure.Message, "DISABLED state") || strings.Contains(failure.Message, "DESTROYED state") {
			err = notEnabledError{err}
		}
	}
	return &providers.Error{Class: class, Err: err, RetryAfter: rest.RetryAfter(reply.Header)}
}
