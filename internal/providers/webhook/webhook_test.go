package webhook

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
	"syncd/internal/secret"
)

const withSecret = "secrets: [{name: auth, secretRef: {name: login}}]"

func specOf(t testing.TB, settings string) *api.Provider {
	t.Helper()
	spec := &api.Provider{}
	if err := yaml.UnmarshalStrict([]byte("webhook: {"+settings+"}"), spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

func labelled() *providertest.Cluster {
	cluster := providertest.WithSecret("login", map[string]string{"token": "hush\n", "user": "ann"})
	cluster.Secrets["login"].Labels = map[string]string{optInLabel: optInValue}
	cluster.Secrets["private"] = providertest.Object(map[string]string{"token": "hush"})
	return cluster
}

func envWithServer(t *testing.T, server http.HandlerFunc) *providers.Env {
	return providertest.NewEnv(labelled(), providertest.Proxy(t, server))
}

func connect(t *testing.T, settings string, env *providers.Env) (*client, error) {
	spec := specOf(t, settings)
	if err := validate(spec.Webhook); err != nil {
		return nil, err
	}
	made, err := Provider().New(t.Context(), spec, env)
	opened, _ := made.(*client)
	return opened, err
}

// read gives the value, or the error's text.
func read(t *testing.T, settings string, ref providers.Ref, env *providers.Env) string {
	c, err := connect(t, settings, env)
	if err != nil {
		return err.Error()
	}
	document, err := c.Get(t.Context(), ref)
	if err != nil {
		return err.Error()
	}
	return string(document.Value)
}

func describe(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	return strings.Join([]string{r.Method, r.URL.RequestURI(), r.Header.Get("X-Key"), string(body)}, "|")
}

func TestTemplates(t *testing.T) {
	env := envWithServer(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, describe(r)) })
	got := read(t, `method: POST, url: "https://s.test/{{ .remoteRef.namespace }}/{{ .remoteRef.key }}?v={{ .remoteRef.version }}",
  headers: {X-Key: "{{ .remoteRef.key }} {{ .auth.token }}"}, body: "{{ .remoteRef.property | upper }}", `+withSecret, providers.Ref{Key: "a/b#c", Version: "1&x", Property: "p&"}, env)
	if want := "POST|/team/a%2Fb%23c?v=1%26x|a/b#c hush|P&"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

const reply = `{"s":"<t>","b":true,"z":null,"f":1.25,"big":9007199254740993,"o":{"y":1.50,"x":"<"},"text":"{\"k\":\"v\"}","none":[],"list":[{"id":1,"v":"one"},{"id":2,"v":"two"}]}`

func TestResults(t *testing.T) {
	env := envWithServer(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	const nothing = "result.jsonPath: selects nothing in the reply"
	for path, want := range map[string]string{
		"": reply, "$.s": "<t>", "$.b": "true", "$.z": "", "$.f": "1.25", "$.big": "9007199254740993", "$.o": `{"x":"\u003c","y":1.5}`,
		"$.list[*].v": "one", "$.list[?(@.id == 2)].v": "two", `$.list[?(@.v == "two")].id`: "2", "$.{{ .remoteRef.property }}": "<t>",
		"$.none": nothing, "$.absent": nothing, "$.s.deeper": nothing, "$.list[9]": nothing, "$.list[-9]": nothing, "$.list[9:1:0]": nothing,
		"$..*..*..*": "1", "$[": `result.jsonPath: is not a JSONPath such as $.data.value or $["some-key"]`,
	} {
		if got := read(t, fmt.Sprintf("url: 'https://s.test', result: {jsonPath: %q}", path), providers.Ref{Property: "s"}, env); got != want {
			t.Errorf("%s gave %s, want %s", path, got, want)
		}
	}
	for path, want := range map[string]string{"$.o": `{"x":"<","y":"1.5"}`, "$.text": `{"k":"v"}`, "$.s": "must select a JSON object"} {
		result, err := Generator().Generate(t.Context(), fmt.Appendf(nil, `{"url":"https://s.test","result":{"jsonPath":%q}}`, path), env)
		failedAsWanted := err != nil && strings.Contains(err.Error(), want)
		gaveWanted := err == nil && string(result.Values.JSON()) == want
		if !failedAsWanted && !gaveWanted {
			t.Errorf("generating from %s gave %v, %v; want %s", path, result, err, want)
		}
	}
}

func TestFiltersCompareEveryDigit(t *testing.T) {
	const reply = `[{"id":9007199254740992,"v":"even"},{"id":9007199254740993,"v":"odd"},{"id":-9007199254740993,"v":"low"},{"id":-1,"v":0.12345678901234567891}]`
	env := envWithServer(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	for id, want := range map[string]string{"9007199254740992": "even", "9007199254740993": "odd", "-9007199254740993": "low", "-1.0": "0.12345678901234567891"} {
		if got := read(t, fmt.Sprintf("url: 'https://s.test', result: {jsonPath: '$[?(@.id==%s)].v'}", id), providers.Ref{}, env); got != want {
			t.Errorf("%s gave %s, want %s", id, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	env := envWithServer(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.Host {
		case "slow.test":
			<-r.Context().Done()
		case "moved.test":
			http.Redirect(w, r, "https://elsewhere.test", http.StatusFound)
		default:
			t.Errorf("a request reached %s", r.Host)
		}
	})
	for settings, want := range map[string]string{
		"url: 'https://s.test', secrets: [{name: a, secretRef: {name: private}}]":                                                      "needs the label external-secrets.io/type=webhook",
		"url: 'https://s.test', secrets: [{name: a, secretRef: {name: login, namespace: other}}]":                                      "Secret other/login",
		"url: 'https://s.test', auth: {ntlm: {usernameSecret: {name: login, key: user}, passwordSecret: {name: private, key: token}}}": "auth.ntlm: Secret team/private needs the label",
		"url: 'file:///no/such/file'":                                              "url: does not give an http",
		`url: 'https://s.test/{{ env "HOME" }}'`:                                   "cannot read the environment",
		"url: 'https://s.test/{{ .auth.token }}/x', " + withSecret:                 "may need trim",
		"url: 'https://s.test/a/{{ .remoteRef.key }}'":                             `may not add ".."`,
		"url: 'https://s.test', headers: {A: '{{ .auth.token }}x'}, " + withSecret: "headers.A: the value holds a line break",
		"url: 'https://s.test', body: '{{ .open'":                                  "body: line 1: syntax error",
		"url: 'https://s.test', timeout: soon":                                     "timeout: ",
		"url: 'https://slow.test', timeout: 20ms":                                  "no answer in time",
		"url: 'https://moved.test'":                                                "only on the same host",
	} {
		if got := read(t, settings, providers.Ref{Key: "../b"}, env); !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Errorf("%s: got %s, want %s", settings, got, want)
		}
	}
}

func TestUsesNamespace(t *testing.T) {
	for text, want := range map[string]bool{
		"/namespace/{{ .remoteRef.key }}{{ $.auth.namespace | b64enc }}": false,
		`{{ if .remoteRef.version }}{{ $v := "x" }}{{ $v }}{{ end }}`:    false,
		"{{ .remoteRef.namespace }}":                                     true,
		"{{ toJson . }}":                                                 true,
		`{{ index $.remoteRef (print "name" "space") }}`:                 true,
		"{{ with .remoteRef }}{{ .namespace }}{{ end }}":                 true,
		"{{ if false }}{{ else }}{{ ($).remoteRef.namespace }}{{ end }}": true,
		`{{ define "t" }}{{ .remoteRef.namespace }}{{ end }}`:            true,
	} {
		if got := usesNamespace(&api.WebhookProvider{Headers: map[string]string{"A": text}}); got != want {
			t.Errorf("%s gave %t", text, got)
		}
	}
}

func TestPushRequests(t *testing.T) {
	var seen []string
	env := envWithServer(t, func(_ http.ResponseWriter, r *http.Request) { seen = append(seen, describe(r)) })
	const settings = `url: "https://s.test/{{ or .remoteRef.remoteKey .remoteRef.key }}", headers: {X-Key: "{{ .auth.user }}"}, ` + withSecret
	plain, _ := connect(t, settings, env)
	shaped, _ := connect(t, settings+`, method: PUT, body: "{{ .remoteRef.secretKey }}={{ .remoteRef.db }}"`, env)
	push := func(key string) providers.Push {
		return providers.Push{Destination: providers.Destination{Key: key}, SecretKey: "pw", Data: secret.Map{"pw": secret.Value("{{ v }}")}}
	}
	_, asked := shaped.Exists(t.Context(), push("db").Destination)
	for _, err := range []error{asked, plain.Push(t.Context(), push("a-b/c")), plain.Push(t.Context(), push("remoteKey")),
		shaped.Push(t.Context(), push("db")), shaped.Delete(t.Context(), push("db").Destination)} {
		if err != nil {
			t.Error(err)
		}
	}
	want := "GET|/db|ann| POST|/a-b%2Fc|ann|{{ v }} POST|/remoteKey|ann|{{ v }} PUT|/db|ann|pw={{ v }} DELETE|/db|ann|"
	if got := strings.Join(seen, " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBinaryValuesArePushedOnlyAlone(t *testing.T) {
	var bodies []string
	env := envWithServer(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies = append(bodies, string(body))
	})
	c, err := connect(t, `url: "https://s.test/{{ .remoteRef.remoteKey }}"`, env)
	providertest.Must(t, err)
	push := providers.Push{Destination: providers.Destination{Key: "db"}, Data: secret.Map{}}
	for _, key := range []string{"a", "b", "c", "d"} {
		push.Data[key] = secret.Value("\xff")
	}

	// An error that named another key each time would rewrite the status at every attempt.
	for range 20 {
		err := c.Push(t.Context(), push)
		if !providers.Is(err, providers.Invalid) || !strings.Contains(err.Error(), `key "a" is not UTF-8`) {
			t.Fatalf("the whole Secret gave %v", err)
		}
	}

	push.SecretKey = "b"
	providertest.Must(t, c.Push(t.Context(), push))
	if len(bodies) != 1 || bodies[0] != "\xff" {
		t.Errorf("the service got %q", bodies)
	}
}

func TestValueIsLookedUpByTheRemoteKey(t *testing.T) {
	var seen string
	env := envWithServer(t, func(_ http.ResponseWriter, r *http.Request) { seen = r.URL.Path })
	c, _ := connect(t, `url: "https://s.test/{{ index .remoteRef .remoteRef.remoteKey }}"`, env)
	if err := c.Push(t.Context(), providertest.PushOf(providers.Destination{Key: "doors/front"}, "amber")); err != nil || seen != "/amber" {
		t.Errorf("the push went to %q, %v", seen, err)
	}
	if err := c.Push(t.Context(), providertest.PushOf(providers.Destination{Key: "remoteKey"}, "amber")); !providers.Is(err, providers.InvalidSpec) {
		t.Errorf("a remote key that is a field gave %v", err)
	}
}

func TestDeleteReachesOnlyWhatWasPushed(t *testing.T) {
	for _, test := range []struct {
		name, settings string
		wantSent       bool
	}{
		{"the key in the path", `url: "https://s.test/all/{{ .remoteRef.remoteKey }}"`, true},
		{"the key in a header", `url: "https://s.test/all", headers: {X-Name: "{{ .remoteRef.remoteKey }}"}`, true},
		{"a fixed URL of this secret", `url: "https://s.test/all/db"`, true},
		{"the key only in the body", `url: "https://s.test/all", body: "{{ .remoteRef.remoteKey }}"`, false},
		{"a URL that is meant for reads", `url: "https://s.test/all/{{ .remoteRef.key }}"`, false},
		{"a part of the secret was pushed", `url: "https://s.test/{{ .remoteRef.remoteKey }}/{{ .remoteRef.secretKey }}"`, false},
	} {
		sent := false
		c, _ := connect(t, test.settings, envWithServer(t, func(http.ResponseWriter, *http.Request) { sent = true }))
		err := c.Delete(t.Context(), providers.Destination{Key: "db"})
		if sent != test.wantSent || providers.Is(err, providers.InvalidSpec) == test.wantSent {
			t.Errorf("%s: sent is %t, and the error %v", test.name, sent, err)
		}
	}
}

func TestCheckConnectsToTheRenderedHost(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
	env := providertest.NewEnv(labelled(), providers.NewTransports(nil, nil))
	c, _ := connect(t, `url: '{{ "`+server.URL+`" }}/{{ .remoteRef.key }}'`, env)
	if checked, err := c.Check(t.Context()); checked != "connected to the host" {
		t.Errorf("got %q, %v", checked, err)
	}
	server.Close()
	if _, err := c.Check(t.Context()); !providers.Is(err, providers.Unavailable) {
		t.Errorf("a closed port gave %v", err)
	}
}

// ntlmServer authenticates a connection, as IIS does, once it has seen the three messages on it.
func ntlmServer(t *testing.T) *httptest.Server {
	challenge := base64.StdEncoding.EncodeToString([]byte("NTLMSSP\x00\x02\x00\x00\x00" + strings.Repeat("\x00", 8) + "\x01\x02\x00\x00" + "12345678" + strings.Repeat("\x00", 16)))
	var steps sync.Map
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		message, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(r.Header.Get("Authorization"), "NTLM "))
		step, _ := steps.Load(r.RemoteAddr)
		// The last message holds the user's name in UTF-16.
		answersChallenge := step == "challenged" && strings.Contains(string(message), "a\x00n\x00n\x00")
		switch {
		case step == "in" || answersChallenge:
			steps.Store(r.RemoteAddr, "in")
			fmt.Fprint(w, r.Proto, describe(r))
		case strings.HasPrefix(string(message), "NTLMSSP\x00\x01"):
			steps.Store(r.RemoteAddr, "challenged")
			w.Header().Set("WWW-Authenticate", "NTLM "+challenge)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			w.Header().Set("WWW-Authenticate", "NTLM")
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestNTLMKeepsTheCAAndLendsNoConnection(t *testing.T) {
	server := ntlmServer(t)
	env := providertest.NewEnv(labelled(), providers.NewTransports(nil, nil))
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	anonymous := fmt.Sprintf("url: %q, caBundle: %s, method: POST, body: sent", server.URL, base64.StdEncoding.EncodeToString(ca))
	for range 2 {
		withNTLM := anonymous + ", auth: {ntlm: {usernameSecret: {name: login, key: user}, passwordSecret: {name: login, key: token}}}"
		if got := read(t, withNTLM, providers.Ref{}, env); got != "HTTP/1.1POST|/||sent" {
			t.Errorf("with NTLM: %s", got)
		}
		if got := read(t, anonymous, providers.Ref{}, env); !strings.Contains(got, "401") {
			t.Errorf("without NTLM: %s", got)
		}
	}
}
