package webhook

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/render/engine"
	"syncd/internal/secret"
)

// call is one request, before its templates are filled in.
type call struct {
	name, method string
	remoteRef    map[string]string // nil for a generator
	defaultBody  secret.Value      // sent if the spec has no body
	bodiless     bool
}

func hasActions(text string) bool { return strings.Contains(text, "{{") }

// hostHasActions reports whether a URL's template has an action before its path begins.
func hostHasActions(text string) bool {
	fixed, _, templated := strings.Cut(text, "{{")
	_, afterScheme, _ := strings.Cut(fixed, "://")
	return templated && !strings.ContainsAny(afterScheme, "/?#")
}

func (h *hook) render(ctx context.Context, field, text string, remoteRef map[string]string) (string, error) {
	if !hasActions(text) {
		return text, nil
	}
	data := make(map[string]map[string]string, len(h.secrets)+1)
	for name, values := range h.secrets {
		data[name] = make(map[string]string, len(values))
		for key, value := range values {
			data[name][key] = string(value)
		}
	}
	if remoteRef != nil {
		data["remoteRef"] = remoteRef
	}
	rendered, err := engine.Lenient(ctx, field, text, data)
	if err != nil {
		return "", providers.Errorf(providers.Invalid, "%w", err)
	}
	return rendered, nil
}

func (h *hook) url(ctx context.Context, c call) (*url.URL, error) {
	escaped := maps.Clone(c.remoteRef)
	for name, text := range c.remoteRef {
		escaped[name] = url.QueryEscape(text)
		// A push's value is looked up by the remote key, which the template sees escaped.
		escaped[url.QueryEscape(name)] = escaped[name]
	}
	text, err := h.render(ctx, "url", h.spec.URL, escaped)
	if err != nil {
		return nil, err
	}
	target, err := url.Parse(strings.TrimSpace(text))
	isHTTP := err == nil && (target.Scheme == "https" || target.Scheme == "http")
	if !isHTTP || target.Host == "" {
		// The parser's own error quotes the URL, which may hold a credential.
		return nil, providers.Errorf(providers.Invalid, "url: does not give an http:// or https:// URL; a value in it may need trim or urlquery")
	}
	// Escaping leaves dots alone, and some servers decode slashes before they resolve them.
	goesUp := slices.Contains(strings.Split(target.Path, "/"), "..")
	if goesUp && !strings.Contains(h.spec.URL, "/..") {
		return nil, providers.Errorf(providers.Invalid, `url: a key may not add ".." to the path`)
	}
	return target, nil
}

func (h *hook) header(ctx context.Context, c call) (http.Header, error) {
	header := http.Header{}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(h.spec.Headers)) {
		value, err := h.render(ctx, "headers."+name, h.spec.Headers[name], c.remoteRef)
		if err != nil {
			return nil, err
		}
		size += len(value)
		if size > maxHeaderBytes {
			return nil, providers.Errorf(providers.Invalid, "headers.%s: the headers up to this one exceed the limit of %d MiB", name, maxHeaderBytes>>20)
		}
		value = strings.TrimSpace(value)
		if !httpguts.ValidHeaderFieldValue(value) {
			return nil, providers.Errorf(providers.Invalid, "headers.%s: the value holds a line break or another control character", name)
		}
		header.Add(name, value)
	}
	if h.env.Guarded() {
		header.Set(providers.GuardHeader, "1")
	}
	return header, nil
}

func (h *hook) body(ctx context.Context, c call) ([]byte, error) {
	if h.spec.Body == "" || c.bodiless {
		return c.defaultBody, nil
	}
	text, err := h.render(ctx, "body", h.spec.Body, c.remoteRef)
	return []byte(text), err
}

// send makes the request and returns the body of a successful reply.
func (h *hook) send(ctx context.Context, c call) (secret.Value, error) {
	target, err := h.url(ctx, c)
	if err != nil {
		return nil, err
	}
	request := rest.Request{Call: c.name, Method: c.method, Path: target.String()}
	if request.Header, err = h.header(ctx, c); err != nil {
		return nil, err
	}
	if request.Body, err = h.body(ctx, c); err != nil {
		return nil, err
	}
	if h.timeout > 0 {
		providers.ExtendDeadline(ctx, h.timeout)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, h.timeout)
		defer cancel()
	}
	service := rest.Client{HTTP: h.http, Service: "Webhook", Observe: h.env.Observe, Explain: explain}
	reply, err := service.Do(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}

// explain quotes nothing of the reply, which could hold anything.
func explain(reply *rest.Reply) (providers.Class, string) {
	switch {
	case reply.Status == http.StatusNotFound:
		return providers.NotFound, ""
	case reply.Status == http.StatusUnauthorized:
		return providers.PermissionDenied, "" // the credentials are fixed, so authenticating again cannot help
	case reply.Header.Get("Location") != "" && reply.Status/100 == 3:
		return providers.Invalid, "a redirect is followed only on the same host and scheme; put its target in url"
	}
	return providers.ClassOfStatus(reply.Status), ""
}
