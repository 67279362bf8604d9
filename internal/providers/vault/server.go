package vault

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

const indexHeader = "X-Vault-Index"

// server sends requests to one Vault.
type server struct {
	rest   *rest.Client
	header http.Header
	// index is the storage state after the last write, which a replica must have reached to answer.
	index        atomic.Pointer[string]
	replaysIndex bool
}

// request is one call of the API.
type request struct {
	call      string // for errors and metrics
	method    string
	path      string // after /v1/, not escaped
	query     url.Values
	body      any
	namespace string
	token     secret.Value
	// hidden are credentials in the body, which the reply may quote.
	hidden []secret.Value
	// opaque says that the body holds values, of which the reply may quote any part.
	opaque bool
	// maxReply is zero for the usual limit.
	maxReply int
}

// response is the envelope of every reply.
type response struct {
	LeaseID       string          `json:"lease_id"`
	LeaseDuration int64           `json:"lease_duration"`
	Data          json.RawMessage `json:"data"`
	Auth          *issuedToken    `json:"auth"`

	body []byte
}

type issuedToken struct {
	ClientToken   string `json:"client_token"`
	Accessor      string `json:"accessor"`
	LeaseDuration int64  `json:"lease_duration"`
	Renewable     bool   `json:"renewable"`
	Orphan        bool   `json:"orphan"`
	NumUses       int64  `json:"num_uses"`
}

func newServer(ctx context.Context, service string, spec *api.VaultProvider, env *providers.Env) (*server, error) {
	settings, err := tlsSettings(ctx, spec, env)
	if err != nil {
		return nil, err
	}
	client, err := rest.New(env, service, strings.TrimSpace(spec.Server), settings)
	if err != nil {
		return nil, err
	}
	client.HTTP.CheckRedirect = followOnce
	header := http.Header{"X-Vault-Request": {"true"}} // Vault Proxy can be set to demand it
	for name, value := range spec.Headers {
		header.Set(name, value)
	}
	if spec.ReadYourWrites && spec.ForwardInconsistent {
		header.Set("X-Vault-Inconsistent", "forward-active-node")
	}
	return &server{rest: client, header: header, replaysIndex: spec.ReadYourWrites || spec.ForwardInconsistent}, nil
}

// followOnce follows one redirect, which is how a standby node points to the active one. That
// reveals nothing new, since the node that chooses the target has already seen the request.
func followOnce(next *http.Request, via []*http.Request) (err error) {
	first := via[0]
	downgrade := first.URL.Scheme == "https" && next.URL.Scheme != "https"
	followed := []int{http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect}
	if len(via) > 1 || downgrade || !slices.Contains(followed, next.Response.StatusCode) {
		return http.ErrUseLastResponse
	}
	if next.Method == first.Method {
		return nil
	}
	// After a 301 or 302, Go has made a write into a GET, whose success would pass for that of the write.
	next.Method = first.Method
	next.ContentLength = first.ContentLength
	next.Header["Content-Type"] = first.Header["Content-Type"]
	next.GetBody = first.GetBody
	next.Body, err = first.GetBody()
	return err
}

func tlsSettings(ctx context.Context, spec *api.VaultProvider, env *providers.Env) (providers.TLS, error) {
	ca, err := env.CA(ctx, spec.CABundle, spec.CAProvider)
	if err != nil {
		return providers.TLS{}, err
	}
	field, certRef, keyRef := clientCertificateRefs(spec)
	if certRef == nil {
		return providers.TLS{CA: ca}, nil
	}
	cert, err := env.SecretKey(ctx, withKey(*certRef, "tls.crt"))
	if err != nil {
		return providers.TLS{}, inField(field, err)
	}
	key, err := env.SecretKey(ctx, withKey(*keyRef, "tls.key"))
	if err != nil {
		return providers.TLS{}, inField(field, err)
	}
	return providers.TLS{CA: ca, Cert: cert, Key: key}, nil
}

// clientCertificateRefs gives the field that names the client certificate, and its references, which may be nil.
func clientCertificateRefs(spec *api.VaultProvider) (field string, cert, key *api.SecretKeySelector) {
	if methodOf(spec.Auth) == "cert" && spec.Auth.Cert.ClientCert.Name != "" {
		return "auth.cert", &spec.Auth.Cert.ClientCert, &spec.Auth.Cert.SecretRef
	}
	return "tls", spec.TLS.CertSecretRef, spec.TLS.KeySecretRef
}

func withKey(ref api.SecretKeySelector, fallback string) api.SecretKeySelector {
	ref.Key = cmp.Or(ref.Key, fallback)
	return ref
}

func inField(field string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", field, err)
}

// send makes a request. The response is never nil: with NotFound it may describe a deleted version.
func (s *server) send(ctx context.Context, r request) (*response, error) {
	answer := &response{}
	path, err := escapePath(r.path)
	if err != nil {
		return answer, err
	}
	client := *s.rest
	client.Explain = r.explain
	reply, err := client.Do(ctx, rest.Request{Call: r.call, Method: r.method, Path: "/v1" + path, Query: r.query, Header: s.headerFor(r), JSON: r.body, MaxReply: r.maxReply}, nil)
	if reply == nil {
		return answer, err
	}
	if index := reply.Header.Get(indexHeader); s.replaysIndex && index != "" {
		s.index.Store(&index)
	}
	if err := rest.AdmitJSON(ctx, reply.Body); err != nil {
		return answer, fmt.Errorf("%s: %w", r.call, err)
	}
	answer.body = reply.Body
	// A failure is decoded too, since that of a deleted version holds its metadata.
	isMalformed := len(reply.Body) > 0 && json.Unmarshal(reply.Body, answer) != nil
	if isMalformed && err == nil {
		err = errNotVault(r.call)
	}
	return answer, err
}

func (s *server) headerFor(r request) http.Header {
	header := s.header.Clone()
	if r.namespace != "" {
		header.Set("X-Vault-Namespace", r.namespace)
	}
	if r.token != nil {
		header.Set("X-Vault-Token", string(r.token))
	}
	if index := s.index.Load(); index != nil {
		header.Set(indexHeader, *index)
	}
	return header
}

func errNotVault(call string) error {
	return providers.Errorf(providers.Invalid, "%s: the reply is not what Vault sends; check server, path and version", call)
}
