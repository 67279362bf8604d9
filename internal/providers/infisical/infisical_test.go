package infisical_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/infisical"
	"syncd/internal/providers/infisical/infisicaltest"
	"syncd/internal/providers/providertest"
	"syncd/internal/secret"
)

func TestContract(t *testing.T) { providertest.Run(t, infisical.Provider(), infisicaltest.New()) }

func open(t *testing.T) (*providertest.Subject, *infisicaltest.Environment) {
	server := infisicaltest.New()
	s := providertest.NewSubject(t, infisical.Provider(), server)
	environment := server.Newest().Data
	environment.Secrets = map[string]string{"/A": "root", "/REF": "${A}", "/app/A": "app", "/app/JSON": `{"a":{"b":1}}`, "/app/db/B": "deep"}
	environment.Imported = map[string]string{"A": "overridden", "C": "imported"}
	return s, environment
}

func TestKeys(t *testing.T) {
	s, environment := open(t)
	s.Store.Infisical.HostAPI = "https://eu.infisical.com/"
	s.Store.Infisical.SecretsScope.SecretsPath = "/app/"
	for key, want := range map[string]string{"A": "app", "db/B": "deep", "/A": "root", "/app/db/B": "deep", "/REF": "root", "/C": "imported"} {
		s.WantValue(key, "", want)
	}
	s.WantValue("JSON", "a.b", "1")
	s.WantReadError("A?x", providers.NotFound, "")
	s.WantReadError("/typo/A", providers.Invalid, "folder or the environment")
	s.WantReadError("/app/", providers.InvalidSpec, "use find")

	environment.Hidden = "/app/JSON"
	s.WantReadError("JSON", providers.PermissionDenied, "not read its value")
	s.WantFindError(providers.Query{}, providers.PermissionDenied, `"JSON"`)
	sent := s.RequestsDuring(func() {
		s.WantMap(s.Batch("A", "JSON", "/A", "/REF", "/C", "db/B", "/typo/A", "/typo/B"), map[string]string{"A": "app", "/A": "root", "/REF": "root"})
	})
	if len(sent) != 3 {
		t.Errorf("a batch over three folders with several keys sent %q", sent)
	}
}

func TestFind(t *testing.T) {
	s, _ := open(t)
	s.WantFound(providers.Query{}, map[string]string{"A": "root", "REF": "root", "C": "imported"})
	s.WantFindError(providers.Query{Path: "/app"}, providers.InvalidSpec, "recursive")
	s.Store.Infisical.SecretsScope.Recursive = true
	s.Store.Infisical.SecretsScope.ExpandSecretReferences = new(false)
	s.Must(s.Connect())
	s.WantFound(providers.Query{Path: "/app", Name: regexp.MustCompile("^.$")}, map[string]string{"A": "app", "B": "deep"})
	s.WantFound(providers.Query{Path: "/ap"}, map[string]string{})
	s.WantFound(providers.Query{Name: regexp.MustCompile("REF")}, map[string]string{"REF": "${A}"})
	s.WantFindError(providers.Query{Name: regexp.MustCompile("A|REF")}, providers.Invalid, `several folders hold ["A"]`)
}

func TestAnImportThatIsDeniedIsNotEmpty(t *testing.T) {
	s, environment := open(t)
	environment.ImportDenied = true
	s.WantReadError("C", providers.PermissionDenied, `the import of "/" from the environment "shared"`)
	s.WantFindError(providers.Query{}, providers.PermissionDenied, "the import of")
	s.WantValue("A", "", "root")
	s.WantReadError("app/C", providers.NotFound, "")
	s.WantFound(providers.Query{Path: "/"}, map[string]string{"A": "root", "REF": "root"})

	environment.ImportDenied = false
	clear(environment.Imported)
	s.WantReadError("C", providers.NotFound, "")
	s.WantFound(providers.Query{}, map[string]string{"A": "root", "REF": "root"})
}

func TestPush(t *testing.T) {
	s, environment := open(t)
	for range 2 {
		s.Must(s.Push(providers.Destination{Key: "C"}, "line\n"))
		s.Must(s.Push(providers.Destination{Key: "REF"}, "${A}"))
		s.Must(s.Push(providers.Destination{Key: "app/JSON", Property: "c"}, "x"))
	}
	for name, want := range map[string]int{"C": 1, "REF": 0, "app/JSON": 1} {
		if got := s.Versions(name); got != want {
			t.Errorf("%s was written %d times; want %d", name, got, want)
		}
	}
	s.WantValue("app/JSON", "", `{"a":{"b":1},"c":"x"}`)
	s.Must(s.Delete(providers.Destination{Key: "app/JSON", Property: "a"}))
	s.WantValue("app/JSON", "", `{"c":"x"}`)
	s.Must(s.Delete(providers.Destination{Key: "app/JSON", Property: "c"}))
	s.WantValue("app/JSON", "", `{}`)
	s.WantError(s.Push(providers.Destination{Key: "C"}, " hush "), providers.Invalid, "white space")
	s.Must(s.Delete(providers.Destination{Key: "/gone/A"}))

	s.Must(s.Pusher().Push(t.Context(), providers.Push{Destination: providers.Destination{Key: "ALL"}, Data: secret.Map{"a": []byte("1")}}))
	s.WantValue("ALL", "", `{"a":"1"}`)
	s.WantError(s.Push(providers.Destination{Key: "A", Property: "p"}, "x"), providers.Invalid, "not a JSON object")
	s.WantError(s.Push(providers.Destination{Key: "/gone/A"}, "x"), providers.Invalid, "folder")
	environment.NeedsApproval = true
	s.WantError(s.Push(providers.Destination{Key: "A"}, "x"), providers.InvalidSpec, "approval")
}

func TestAPushedPropertyIsAPath(t *testing.T) {
	s, environment := open(t)
	nested := providers.Destination{Key: "app/JSON", Property: "a.c"}
	s.Must(s.Push(nested, "x"))
	s.Must(s.Push(providers.Destination{Key: "app/JSON", Property: `tls\.crt`}, "y"))
	s.WantValue("app/JSON", "", `{"a":{"b":1,"c":"x"},"tls.crt":"y"}`)
	if exists, err := s.Pusher().Exists(t.Context(), nested); !exists || err != nil {
		t.Errorf("Exists gave %t, %v", exists, err)
	}
	s.Must(s.Delete(nested))
	s.WantValue("app/JSON", "", `{"a":{"b":1},"tls.crt":"y"}`)
	if !environment.SkipsEncoding {
		t.Error("skipMultilineEncoding was not set")
	}
}

func TestPushToAnOlderInstance(t *testing.T) {
	s, _ := open(t)
	s.Answer("/api/v1/projects/slug/web", http.StatusNotFound, `{"message":"Route not found"}`)
	s.Must(s.Push(providers.Destination{Key: "NEW"}, "x"))
	s.WantValue("NEW", "", "x")
}

func TestKubernetesAuth(t *testing.T) {
	s, environment := open(t)
	environment.Organization = "sub"
	s.Store.Infisical.SecretsScope.OrganizationSlug = "sub"
	auth := &api.InfisicalKubernetesAuth{
		IdentityID: providertest.CredentialRef(providertest.IDKey),
		TokenPath:  s.SetCredential("path", s.File(s.Credential(providertest.PasswordKey))),
	}
	s.Store.Infisical.Auth = api.InfisicalAuth{Kubernetes: auth}
	s.WantError(s.Connect(), providers.InvalidSpec, "--allow-pod-credentials")
	s.Env.Policy.PodCredentials = providers.ScopeAll
	s.Must(s.Connect())
	s.WantValue("A", "", "root")

	auth.TokenPath = providertest.CredentialRef(providertest.PasswordKey)
	if err := s.Connect(); err == nil || strings.Contains(err.Error(), s.Credentials[0]) {
		t.Errorf("a token in place of its path gave %v", err)
	}
}

func TestTokenAuth(t *testing.T) {
	s, _ := open(t)
	s.Store.Infisical.Auth = api.InfisicalAuth{Token: &api.InfisicalTokenAuth{AccessToken: providertest.CredentialRef(providertest.PasswordKey)}}
	s.WantValue("A", "", "root")
	if sent := s.RequestsDuring(func() { s.Client().(providers.Closer).Close(t.Context()) }); len(sent) > 0 {
		t.Error("a stored token was revoked")
	}
	s.SetCredential(providertest.PasswordKey, "wrong")
	s.WantError(s.Connect(), providers.PermissionDenied, "access token")
}

func TestCloseEndsTheSession(t *testing.T) {
	s, _ := open(t)
	s.Must(s.Connect())
	s.Client().(providers.Closer).Close(t.Context())
	s.WantReadError("A", providers.Unauthenticated, "session")
}

func TestBadStores(t *testing.T) {
	s, _ := open(t)
	s.Store.Infisical.SecretsScope.ProjectSlug = "typo"
	s.WantReadError("A", providers.Invalid, "projectSlug")
	s.SetCredential(providertest.PasswordKey, "wrong")
	s.WantError(s.Connect(), providers.PermissionDenied, "universal-auth")
	s.Store.Infisical.Auth = api.InfisicalAuth{}
	s.WantError(s.Connect(), providers.InvalidSpec, "auth: names no way")
}

func TestOtherServiceIsNoEmptyFolder(t *testing.T) {
	s := providertest.NewSubject(t, infisical.Provider(), infisicaltest.New())
	s.Answer(providertest.AnyPath, http.StatusOK, `{}`)
	s.WantReadError("A", providers.Unavailable, "hostAPI")
	s.WantFindError(providers.Query{}, providers.Unavailable, "hostAPI")
}

func TestPushDoesNotBuildOnAStaleRead(t *testing.T) {
	s, _ := open(t)
	before := fmt.Sprintf(`{"secret":{"id":%q,"secretKey":"DB","secretValue":"{}","version":1}}`, rand.Text())
	s.Answer("/api/v3/secrets/raw/DB", http.StatusOK, before)
	s.Must(s.Push(providers.Destination{Key: "DB", Property: "a"}, "1"))
	s.WantError(s.Push(providers.Destination{Key: "DB", Property: "b"}, "2"), providers.Unavailable, "last write")
}

func TestAVersionIsRefused(t *testing.T) {
	s, _ := open(t)
	key := s.Put("PINNED", "one").Key
	s.WantValueAt(providers.Ref{Key: key, Version: "latest"}, "", "one")
	pinned := providers.Ref{Key: key, Version: "1"}
	_, err := s.Get(pinned)
	s.WantError(err, providers.InvalidSpec, "version")
	if s.Client().(providers.Batcher).Batchable(pinned) {
		t.Error("a batch would give the current value for a version")
	}
}

func TestNoReferenceIsPushedUnderKeyRules(t *testing.T) {
	s, _ := open(t)
	push := providertest.PushOf(providers.Destination{Key: "OWN"}, "${prod.other.hush}")
	s.WantError(s.Pusher().Push(providers.WithKeyRules(t.Context()), push), providers.Invalid, "allow-push-keys")
	s.WantReadError("OWN", providers.NotFound, "")
	s.Must(s.Pusher().Push(t.Context(), push))
}
