// Package rest is what providers and generators share to call a service without an SDK:
// an HTTP client, checks of URLs, and the handling of keys and tokens.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"syncd/internal/providers"
)

// Client calls one service.
type Client struct {
	HTTP    *http.Client
	BaseURL string
	// Service is the provider label of the request counter.
	Service string
	Observe func(service, call string, err error)
	// Explain, if set, reads a failed reply. It returns the class, and a detail for the message that
	// is free of values, credentials and request IDs. The default is ClassOfStatus and no detail.
	Explain func(reply *Reply) (providers.Class, string)
}

// New returns a client on the shared transport for the TLS settings.
func New(env *providers.Env, service, baseURL string, settings providers.TLS) (*Client, error) {
	client, err := env.HTTPClient(settings)
	return &Client{HTTP: client, BaseURL: strings.TrimRight(baseURL, "/"), Service: service, Observe: env.Observe}, err
}

// NewMetadata returns a client of the node's metadata server, if the policy allows the pod's identity.
// The URL must not come from the spec.
func NewMetadata(env *providers.Env, service, baseURL string) (*Client, error) {
	client, err := env.MetadataClient()
	return &Client{HTTP: client, BaseURL: strings.TrimRight(baseURL, "/"), Service: service, Observe: env.Observe}, err
}

// Request is one call. At most one of JSON, Form and Body is set.
type Request struct {
	Call   string // the operation's name, for errors and metrics
	Method string // GET by default, POST with a body
	Path   string // follows BaseURL, already escaped
	Query  url.Values
	Header http.Header
	// MaxReply, if set, is a lower limit for requests that one call sends side by side.
	MaxReply int
	// Quota is the one that the request counts towards, if that is known.
	Quota providers.Quota

	JSON any
	Form url.Values
	Body []byte
}

// Reply is what the service answered.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// StatusError is a reply that was not a success.
type StatusError struct {
	Status int
	text   string
}

func (e *StatusError) Error() string { return e.text }

// StatusOf gives the HTTP status behind err, or 0.
func StatusOf(err error) int {
	if failed, ok := errors.AsType[*StatusError](err); ok {
		return failed.Status
	}
	return 0
}

// Do sends a request and decodes a successful JSON reply into out, unless that is nil.
// A caller that decodes the reply itself calls AdmitJSON first.
// Any other status gives a classified error, beside the reply.
func (c *Client) Do(ctx context.Context, request Request, out any) (reply *Reply, err error) {
	err = providers.Send(ctx, request.Quota, func() (err error) {
		reply, err = c.send(ctx, request)
		if err == nil {
			err = c.decode(ctx, request.Call, reply, out)
		}
		c.Observe(c.Service, request.Call, err)
		return err
	})
	return reply, err
}

func (c *Client) decode(ctx context.Context, call string, reply *Reply, out any) error {
	if reply.Status/100 != 2 {
		return c.failure(call, reply)
	}
	if out == nil {
		return nil
	}
	if err := AdmitJSON(ctx, reply.Body); err != nil {
		return fmt.Errorf("%s: %w", call, err)
	}
	// The decoder's own error can quote the reply.
	if json.Unmarshal(reply.Body, out) != nil {
		return providers.Errorf(providers.Unavailable, "%s: the reply is not the JSON that was expected; check the URL", call)
	}
	return nil
}

func (c *Client) send(ctx context.Context, request Request) (*Reply, error) {
	built, err := c.build(ctx, request)
	if err != nil {
		return nil, err
	}
	response, err := c.HTTP.Do(built) //nolint:bodyclose // ReadBody closes it
	if err != nil {
		return nil, providers.Unreachable(err)
	}
	body, err := ReadBody(ctx, response, cmp.Or(request.MaxReply, MaxReply))
	if providers.Is(err, providers.Invalid) {
		return nil, fmt.Errorf("%s: %w", request.Call, err)
	}
	if err != nil {
		return nil, err
	}
	return &Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}

func (c *Client) build(ctx context.Context, request Request) (built *http.Request, err error) {
	body := request.Body
	header := http.Header{}
	switch {
	case request.JSON != nil:
		header.Set("Content-Type", "application/json")
		if body, err = json.Marshal(request.JSON); err != nil {
			return nil, providers.Errorf(providers.Invalid, "%s: the request cannot be encoded as JSON", request.Call)
		}
	case request.Form != nil:
		header.Set("Content-Type", "application/x-www-form-urlencoded")
		body = []byte(request.Form.Encode())
	}
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	target := c.BaseURL + request.Path
	if len(request.Query) > 0 {
		target += "?" + request.Query.Encode()
	}
	built, err = http.NewRequestWithContext(ctx, cmp.Or(request.Method, method), target, bytes.NewReader(body))
	if err != nil || built.URL.Host == "" {
		return nil, providers.Errorf(providers.Invalid, "%s: the URL or method is not valid; a URL starts with https://", request.Call)
	}
	maps.Copy(header, request.Header)
	built.Header = header
	return built, nil
}

func (c *Client) failure(call string, reply *Reply) error {
	class := providers.ClassOfStatus(reply.Status)
	var detail string
	if c.Explain != nil {
		class, detail = c.Explain(reply)
	}
	text := fmt.Sprintf("%s: %d %s", call, reply.Status, http.StatusText(reply.Status))
	if detail != "" {
		text += fmt.Sprintf(": %.300s", detail)
	}
	return &providers.Error{Class: class, Err: &StatusError{reply.Status, text}, RetryAfter: RetryAfter(reply.Header)}
}

// RetryAfter is the pause that a reply asks for in seconds, or zero.
func RetryAfter(header http.Header) time.Duration {
	seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32)
	if err != nil {
		return 0
	}
	return time.Duration(seconds) * time.Second
}
