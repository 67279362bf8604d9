package registrytoken

import (
	"net/http"
	"strconv"
	"testing"

	"syncd/internal/generators/generatortest"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
)

const (
	robot   = `"robotAccount": "` + generatortest.QuayRobot + `"`
	service = `"orgSlug": "` + generatortest.CloudsmithOrg + `", "serviceSlug": "` + generatortest.CloudsmithService + `"`
)

// spec completes the fields, which win over the usual ones.
func spec(fields string) []byte {
	return []byte(`{"serviceAccountRef": {"name": "puller", "audiences": ["registry"]}, ` + fields + `}`)
}

func setUp(t *testing.T) (*generatortest.Registries, *providertest.Cluster) {
	server := generatortest.NewRegistries(t, func(token string) bool { return token == providertest.MintedToken("puller", "registry") })
	return server, &providertest.Cluster{ServiceAccounts: map[string]*providers.Object{"puller": {}}}
}

func TestGenerate(t *testing.T) {
	server, cluster := setUp(t)
	for _, c := range []struct {
		generator                    providers.Generator
		fields, host, user, registry string
	}{
		{Quay(), robot, "quay.io", generatortest.QuayRobot, "quay.io"},
		{Quay(), robot + `, "url": "https://quay.example.com:8443/"`, "quay.example.com:8443", generatortest.QuayRobot, "quay.example.com:8443"},
		{Cloudsmith(), service, "api.cloudsmith.io", "token", ""},
		{Cloudsmith(), service + `, "apiUrl": "https://api.example.com/"`, "api.example.com", "token", ""},
	} {
		t.Run(c.host, func(t *testing.T) {
			made, err := c.generator.Generate(t.Context(), spec(c.fields), generatortest.Env(t, onlyAt(c.host, server), cluster))
			providertest.Must(t, err)
			if user := server.UserOf(string(made.Values["auth"])); user != c.user {
				t.Errorf("auth is a login of %q", user)
			}
			if made.Expires.IsZero() || string(made.Values["expiry"]) != strconv.FormatInt(made.Expires.Unix(), 10) {
				t.Errorf("expiry is %s, and the core is told %v", string(made.Values["expiry"]), made.Expires)
			}
			if registry := string(made.Values["registry"]); registry != c.registry {
				t.Errorf("registry is %q", registry)
			}
		})
	}
}

func TestTheDefaultAudienceIsTheVendors(t *testing.T) {
	_, cluster := setUp(t)
	for _, c := range []struct {
		generator        providers.Generator
		fields, audience string
	}{
		{Quay(), robot + `, "url": "quay.example.com"`, "quay.io"},
		{Cloudsmith(), service, "https://api.cloudsmith.io"},
	} {
		t.Run(c.generator.Kind, func(t *testing.T) {
			server := generatortest.NewRegistries(t, func(token string) bool { return token == providertest.MintedToken("puller", c.audience) })
			withoutAudiences := []byte(`{"serviceAccountRef": {"name": "puller"}, ` + c.fields + `}`)
			_, err := c.generator.Generate(t.Context(), withoutAudiences, generatortest.Env(t, server, cluster))
			providertest.Must(t, err)
		})
	}
}

func onlyAt(host string, server http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != host {
			http.NotFound(w, r)
			return
		}
		server.ServeHTTP(w, r)
	})
}

func TestErrors(t *testing.T) {
	server, cluster := setUp(t)
	env := generatortest.Env(t, server, cluster)
	for _, c := range []struct {
		generator    providers.Generator
		fields, want string
	}{
		{Quay(), robot + `, "url": "http://quay.io"`, "spec.url: must be a host"},
		{Quay(), robot + `, "url": "a:hush@quay.io"`, "spec.url: must be a host"},
		{Quay(), `"robotAccount": ""`, "spec.robotAccount"},
		{Quay(), `"robotAccount": "acme+other"`, "the robot's federation"},
		{Quay(), robot + `, "serviceAccountRef": {"name": "absent"}`, "spec.serviceAccountRef: ServiceAccount"},
		{Cloudsmith(), service + `, "apiUrl": "api.cloudsmith.io"`, "spec.apiUrl"},
		{Cloudsmith(), `"orgSlug": "acme"`, "orgSlug and serviceSlug must be set"},
		{Cloudsmith(), service + `, "orgSlug": "other"`, "check orgSlug"},
		{Cloudsmith(), service + `, "serviceAccountRef": {"audiences": ["other"]}`, "issuer and claims"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := c.generator.Generate(t.Context(), spec(c.fields), env)
			generatortest.WantError(t, err, c.want, "token-of-")
		})
	}

	defer server.Fail(providers.Throttled)()
	if _, err := Quay().Generate(t.Context(), spec(robot), env); !providers.Is(err, providers.Throttled) {
		t.Errorf("a throttled exchange with Quay gave %v", err)
	}
	if _, err := Cloudsmith().Generate(t.Context(), spec(service), env); !providers.Is(err, providers.Throttled) {
		t.Errorf("a throttled exchange with Cloudsmith gave %v", err)
	}
}

func TestATokenWithoutAnExpiryIsRefused(t *testing.T) {
	_, cluster := setUp(t)
	other := providertest.Handler(func(*providertest.Request) providertest.Reply {
		return providertest.OK(providertest.JSON{"token": "hush"})
	})
	_, err := Cloudsmith().Generate(t.Context(), spec(service), generatortest.Env(t, other, cluster))
	generatortest.WantError(t, err, "no token with an expiry")
}
