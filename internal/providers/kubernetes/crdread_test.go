package kubernetes

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
)

// openExtension reads from an extension API server that answers every request for its Widgets with all of them.
func openExtension(t *testing.T) providers.Client {
	transports := providertest.Proxy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/apis/example.test/v1" {
			fmt.Fprint(w, `{"resources":[{"name":"widgets","kind":"Widget"}]}`)
			return
		}
		fmt.Fprint(w, `{"kind":"WidgetList","items":[
			{"metadata":{"name":"ours","labels":{"team":"shop"}}},
			{"metadata":{"name":"theirs","labels":{"team":"bank"}}},
			{"metadata":{"name":"unlabelled"}}]}`)
	}))
	var spec api.Provider
	providertest.Must(t, yaml.UnmarshalStrict([]byte(`crd:
  server: {url: api.test}
  auth: {token: {bearerToken: {name: login, key: token}}}
  resource: {group: example.test, version: v1, kind: Widget}`), &spec))
	env := providertest.NewEnv(providertest.WithSecret("login", map[string]string{"token": "hush"}), transports)
	client, err := newObjectReader(t.Context(), &spec, env)
	providertest.Must(t, err)
	return client
}

func TestFindAppliesTagsThatTheServerIgnores(t *testing.T) {
	listing, err := openExtension(t).(providers.Finder).Find(t.Context(), providers.Query{Tags: map[string]string{"team": "shop"}})
	providertest.Must(t, err)
	if len(listing.Matches) != 1 || listing.Matches[0].Name != "ours" {
		t.Errorf("found %+v", listing.Matches)
	}
}

func TestVeryLongKeyIsRefused(t *testing.T) {
	_, err := openExtension(t).Get(t.Context(), providers.Ref{Key: strings.Repeat("a", maxObjectKey+1)})
	if !providers.Is(err, providers.InvalidSpec) || !strings.Contains(err.Error(), "exceeds the limit") {
		t.Errorf("got %v", err)
	}
}
