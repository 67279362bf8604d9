package webhook

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/secret"
)

// client is a hook that serves a store.
type client struct {
	*hook
	namespace string // the consumer's, if a template can use it
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (_ providers.Client, err error) {
	var namespace string
	if usesNamespace(provider.Webhook) {
		if namespace, err = env.Consumer(); err != nil {
			return nil, err
		}
	}
	hook, err := newHook(ctx, provider.Webhook, env)
	if err != nil {
		return nil, err
	}
	return &client{hook, namespace}, nil
}

func (c *client) reading(ref providers.Ref) call {
	return call{name: "GetSecret", method: cmp.Or(c.spec.Method, http.MethodGet),
		remoteRef: map[string]string{"key": ref.Key, "version": ref.Version, "property": ref.Property, "namespace": c.namespace}}
}

func (c *client) writing(name, method string, to providers.Destination) call {
	return call{name: name, method: method, remoteRef: map[string]string{"remoteKey": to.Key, "namespace": c.namespace}}
}

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	value, err := c.fetch(ctx, c.reading(ref))
	if err != nil {
		return nil, err
	}
	return documentOf(ctx, value)
}

// Check implements providers.Client. It only connects, since any request might have an effect.
func (c *client) Check(ctx context.Context) (string, error) {
	const unconnected = "read the referenced Secrets"
	// Rendering the URL for two different keys shows whether the host depends on the key.
	one, err := c.url(ctx, c.reading(providers.Ref{Key: "a", Version: "a", Property: "a"}))
	other, otherErr := c.url(ctx, c.reading(providers.Ref{Key: "b", Version: "b", Property: "b"}))
	if err != nil || otherErr != nil || one.Host != other.Host {
		if !hasActions(c.spec.URL) {
			return "", err
		}
		return unconnected, nil // it takes a real key to know the host
	}
	if c.transport.Proxy != nil {
		proxy, err := c.transport.Proxy((&http.Request{URL: one}).WithContext(ctx))
		if err != nil {
			return "", providers.Unreachable(err)
		}
		if proxy != nil {
			return unconnected, nil
		}
	}
	conn, err := c.transport.DialContext(ctx, "tcp", net.JoinHostPort(one.Hostname(), cmp.Or(one.Port(), one.Scheme)))
	if err != nil {
		return "", providers.Unreachable(&url.Error{URL: one.String(), Err: err})
	}
	return "connected to the host", conn.Close()
}
