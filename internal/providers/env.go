package providers

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/utils/clock"

	"syncd/internal/api"
	"syncd/internal/secret"
)

// Env is everything outside itself that a provider or generator may use. It is bound to one store and,
// where that matters, one consumer namespace.
type Env struct {
	Resolver
	Owner      Owner
	Policy     Policy
	Transports *Transports
	Clock      clock.PassiveClock
	// Observe counts one request to a service, under ESO's metric labels,
	// such as "AWS/SecretsManager" and "GetSecretValue".
	Observe func(service, call string, err error)

	// tenantURLs says that the owner is cluster-scoped, but lets its consumers choose the host.
	tenantURLs bool
}

// Owner is the store or generator whose spec is being used.
type Owner struct {
	Kind, Name string
	Namespace  string // empty if it is cluster-scoped
}

// SecretID makes a Document.ID of a name that is unique only within this store.
func (o Owner) SecretID(name string) string { return o.Kind + "/" + o.Name + "/" + name }

// Resolver reads the Kubernetes objects that a spec refers to. It decides which namespace a
// reference means and refuses those that the owner may not use. Its errors are classified and
// name the object; wrap them with %w and the field.
type Resolver interface {
	// Secret reads a whole Secret.
	Secret(ctx context.Context, namespace, name string) (*Object, error)
	// ConfigMap reads a ConfigMap's data.
	ConfigMap(ctx context.Context, namespace, name string) (*Object, error)
	// ServiceAccount reads a ServiceAccount's metadata.
	ServiceAccount(ctx context.Context, ref api.ServiceAccountSelector) (*Object, error)
	// Token mints a token with exactly these audiences; it does not add ref.Audiences.
	// A lifetime of 0 leaves the choice to the API server.
	Token(ctx context.Context, ref api.ServiceAccountSelector, audiences []string, lifetime time.Duration) (secret.Value, error)
	// Consumer is the namespace of the object being served. Asking makes the core keep one client
	// for each namespace, so ask only if the answer is used, and return an error as it is.
	Consumer() (string, error)
}

// Object is what a provider sees of a Kubernetes object.
type Object struct {
	Namespace, Name     string
	UID                 string
	Labels, Annotations map[string]string
	Data                secret.Map
	// Version changes with every write to the object, and tells nothing of its content.
	Version string
}

// SecretKey reads one key of a Secret, untrimmed.
func (e *Env) SecretKey(ctx context.Context, ref api.SecretKeySelector) (secret.Value, error) {
	object, err := e.Secret(ctx, ref.Namespace, ref.Name)
	return valueIn("Secret", object, ref.Key, err)
}

// SecretText reads a token, ID or key that cannot begin or end with white space, and so forgives
// the line ending or byte-order mark that `echo` or an editor leaves.
func (e *Env) SecretText(ctx context.Context, ref api.SecretKeySelector) (secret.Value, error) {
	value, err := e.SecretKey(ctx, ref)
	if err != nil {
		return nil, err
	}
	value = secret.Trim(value)
	if len(value) == 0 {
		return nil, Errorf(Invalid, "key %q of Secret %q is empty", ref.Key, ref.Name)
	}
	return value, nil
}

// ConfigMapKey reads one key of a ConfigMap.
func (e *Env) ConfigMapKey(ctx context.Context, namespace, name, key string) (secret.Value, error) {
	object, err := e.ConfigMap(ctx, namespace, name)
	return valueIn("ConfigMap", object, key, err)
}

func valueIn(kind string, object *Object, key string, err error) (secret.Value, error) {
	if err != nil {
		return nil, err
	}
	value, ok := object.Data[key]
	if !ok {
		return nil, Errorf(Invalid, "%s %s/%s has no key %q", kind, object.Namespace, object.Name, key)
	}
	return value, nil
}

// CA gives the PEM certificates of the usual caBundle and caProvider fields, or nil if neither is set.
func (e *Env) CA(ctx context.Context, bundle []byte, from *api.CAProvider) (pem []byte, err error) {
	switch {
	case len(bundle) > 0:
		pem = bundle
	case from == nil:
		return nil, nil
	case from.Type == "Secret":
		pem, err = e.SecretKey(ctx, api.SecretKeySelector{Namespace: from.Namespace, Name: from.Name, Key: from.Key})
	default:
		pem, err = e.ConfigMapKey(ctx, from.Namespace, from.Name, from.Key)
	}
	if err != nil {
		return nil, fmt.Errorf("caProvider: %w", err)
	}
	// Manifests written for ESO may hold the PEM in base64 once more.
	if decoded, err := base64.StdEncoding.DecodeString(string(pem)); err == nil {
		return decoded, nil
	}
	return pem, nil
}

// Guarded reports whether the hosts that the owner calls are a tenant's choice. Its clients then
// reach no link-local or cloud metadata address, and none of the daemon's own ports.
func (e *Env) Guarded() bool { return e.Owner.Namespace != "" || e.tenantURLs }

// WithGuard returns a Guarded copy, for a host that comes from a consumer's namespace.
func (e *Env) WithGuard() *Env {
	guarded := *e
	guarded.tenantURLs = true
	return &guarded
}

// HTTPClient returns a client on the shared transport for settings. It follows no redirect to
// another host, which would take credentials in headers or the body along.
func (e *Env) HTTPClient(settings TLS) (*http.Client, error) {
	transport, err := e.Transports.shared(settings, e.Guarded())
	if err != nil {
		return nil, err
	}
	return &http.Client{Transport: transport, CheckRedirect: stayOnHost}, nil
}

// MetadataClient returns a client that may reach the node's metadata server, if the owner may use
// the pod's identity. It must not be given a URL that the owner's spec names.
func (e *Env) MetadataClient() (*http.Client, error) {
	if err := e.AllowPodIdentity(); err != nil {
		return nil, err
	}
	return &http.Client{Transport: e.Transports.Default(), CheckRedirect: stayOnHost}, nil
}

// Proxy is the Proxy of a transport that goes through a proxy which the spec names.
func (e *Env) Proxy(address *url.URL) ProxyFunc {
	if !e.Guarded() {
		return http.ProxyURL(address)
	}
	return e.Transports.guard.checking(http.ProxyURL(address))
}

// CheckURL says whether the guard would refuse a URL, and connects to nothing. A URL that does not
// parse or resolve passes.
func (e *Env) CheckURL(ctx context.Context, text string) error {
	target, err := url.Parse(strings.TrimSpace(text))
	if err != nil || !e.Guarded() {
		return nil // The provider says what is wrong with it.
	}
	return e.Transports.guard.predict(ctx, target)
}

const maxRedirects = 5

func stayOnHost(next *http.Request, via []*http.Request) error {
	first := via[0].URL
	sameOrigin := next.URL.Host == first.Host && next.URL.Scheme == first.Scheme
	if !sameOrigin || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}
