package conjur_test

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/conjur"
	"syncd/internal/providers/conjur/conjurtest"
	"syncd/internal/providers/providertest"
)

func TestContract(t *testing.T) { providertest.Run(t, conjur.Provider(), conjurtest.New()) }

func open(t *testing.T) (*providertest.Subject, *conjurtest.Server) {
	server := conjurtest.New()
	return providertest.NewSubject(t, conjur.Provider(), server), server
}

func authenticator(server *conjurtest.Server, host string) api.ConjurAuthenticator {
	return api.ConjurAuthenticator{Account: server.Newest().ID, ServiceID: conjurtest.ServiceID, HostID: host}
}

func TestWrongAPIKey(t *testing.T) {
	s, _ := open(t)
	s.SetCredential(providertest.PasswordKey, "hush")
	s.WantError(s.Connect(), providers.PermissionDenied, "the API key")
}

func TestJWT(t *testing.T) {
	s, server := open(t)
	s.Cluster.ServiceAccounts = map[string]*providers.Object{"reader": {}}
	reader := &api.ServiceAccountSelector{Name: "reader", Audiences: []string{conjurtest.Audience}}
	s.SetCredential("token", providertest.MintedToken("reader", conjurtest.Audience)+"\n")
	for _, auth := range []*api.ConjurJWTAuth{
		{ConjurAuthenticator: authenticator(server, ""), ServiceAccountRef: reader},
		{ConjurAuthenticator: authenticator(server, ""), ServiceAccountRef: &api.ServiceAccountSelector{Name: "reader"}},
		{ConjurAuthenticator: authenticator(server, conjurtest.Login), ServiceAccountRef: reader, SecretRef: &api.SecretKeySelector{Name: "unused"}},
		{ConjurAuthenticator: authenticator(server, ""), SecretRef: &api.SecretKeySelector{Name: providertest.CredentialsName}},
	} {
		s.Store.Conjur.Auth = api.ConjurAuth{JWT: auth}
		s.WantWorking()
	}
	s.Store.Conjur.Auth.JWT.ServiceAccountRef = &api.ServiceAccountSelector{Name: "reader", Audiences: []string{"other"}}
	s.WantError(s.Connect(), providers.PermissionDenied, "audience")
}

func TestClientCertificateAndCABundle(t *testing.T) {
	s, server := open(t)
	front := httptest.NewUnstartedServer(server)
	front.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	front.StartTLS()
	defer front.Close()
	s.Env.Transports = providers.NewTransports(nil, nil)
	s.Store.Conjur.URL = front.URL
	s.Store.Conjur.CABundle = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}))
	use := func(pair *providertest.KeyPair, host string) {
		s.Store.Conjur.Auth = api.ConjurAuth{Cert: &api.ConjurCertAuth{
			ConjurAuthenticator: authenticator(server, host),
			ClientCertRef:       s.SetCredential("tls.crt", pair.CertificatePEM("apps")),
			ClientKeyRef:        s.SetCredential("tls.key", pair.KeyPEM()),
		}}
	}
	for _, host := range []string{"", conjurtest.Login, strings.TrimPrefix(conjurtest.Login, "host/")} {
		use(server.Newest().KeyPair, host)
		s.WantWorking()
	}
	use(providertest.NewKeyPair(t), "")
	s.WantError(s.Connect(), providers.PermissionDenied, "trust the certificate")
}

func TestIncompleteAuthIsRefused(t *testing.T) {
	for field, auth := range map[string]api.ConjurAuth{
		"auth: set apikey":            {},
		"auth.apikey":                 {APIKey: &api.ConjurAPIKeyAuth{Account: "a"}},
		"auth.jwt: needs a serviceAc": {JWT: &api.ConjurJWTAuth{}},
		"auth.jwt: needs an account":  {JWT: &api.ConjurJWTAuth{SecretRef: &api.SecretKeySelector{Name: "t"}}},
		"auth.cert":                   {Cert: &api.ConjurCertAuth{}},
	} {
		s, _ := open(t)
		s.Store.Conjur.Auth = auth
		s.WantRefusal(field)
	}
}

func TestTokenIsRenewedByItsOwnLife(t *testing.T) {
	s, _ := open(t)
	clock := clocktesting.NewFakeClock(time.Now().Add(-24 * time.Hour))
	s.Env.Clock = clock
	for _, step := range []struct {
		after  time.Duration
		logins int
	}{{0, 1}, {providertest.TokenLife / 2, 1}, {providertest.TokenLife / 2, 2}} {
		clock.Step(step.after)
		s.WantWorking()
		if got := s.Logins(); got != step.logins {
			t.Fatalf("%d logins, want %d", got, step.logins)
		}
	}
}

func TestHostedServiceGetsItsPath(t *testing.T) {
	for address, want := range map[string]string{
		"https://acme.secretsmgr.cyberark.cloud/":     "POST acme.secretsmgr.cyberark.cloud/api/authn/",
		"https://acme.secretsmgr.cyberark.cloud/api/": "POST acme.secretsmgr.cyberark.cloud/api/authn/",
		"https://acme-secretsmanager.cyberark.cloud":  "POST acme-secretsmanager.cyberark.cloud/api/authn/",
		"https://conjur.test":                         "POST conjur.test/authn/",
	} {
		s, _ := open(t)
		s.Answer(providertest.AnyPath, http.StatusOK, `{}`)
		s.Store.Conjur.URL = address
		s.WantError(s.Connect(), providers.Unavailable, "no token")
		if len(s.Requests(want)) != 1 {
			t.Errorf("%s: sent %q", address, s.Requests(""))
		}
	}
}

func TestKeysAndVersions(t *testing.T) {
	s, _ := open(t)
	for _, id := range []string{"apps/my db/pass.word", "other:variable:db", "a+b&c?d#e%f"} {
		s.Put(id, id)
		s.WantValue(id, "", id)
		s.WantMap(s.Batch(id), map[string]string{id: id})
	}
	s.Put("db", `{"user":{"name":"old"},"port":5432}`)
	s.Put("db", "new")
	first := providers.Ref{Key: "db", Version: "1"}
	s.WantValueAt(first, "user.name", "old")
	s.WantExtract(first, "", map[string]string{"user": `{"name":"old"}`, "port": "5432"})
	_, err := s.Get(providers.Ref{Key: "db", Version: "3"})
	s.WantError(err, providers.PermissionDenied, "version does not exist")
	_, err = s.Get(providers.Ref{Key: "db", Version: "previous"})
	s.WantError(err, providers.InvalidSpec, "not a number")
}

func TestOnlyAVisibleEmptyVariableIsNotFound(t *testing.T) {
	s, server := open(t)
	variables := server.Newest().Data
	variables.Secrets["declared"] = &providertest.Secret{}
	variables.Write("listed", "hush").State = conjurtest.NotExecutable
	s.WantReadError("declared", providers.NotFound, "no value yet")
	s.WantReadError("hidden", providers.PermissionDenied, "does not say which")
	s.WantReadError("listed", providers.PermissionDenied, "execute")
	s.Answer(providertest.AnyPath, http.StatusNotFound, "<html>hush</html>")
	s.WantReadError("declared", providers.Invalid, "check url")
}

func TestBatches(t *testing.T) {
	s, server := open(t)
	s.Put("binary", "\xff\x00")
	s.Put("text", "dGV4dA==")
	want := map[string]string{"binary": "\xff\x00", "text": "dGV4dA==", "variable:text": "dGV4dA=="}
	s.WantMap(s.Batch("binary", "gone", "text", "variable:text", "lost"), want)
	s.WantMap(s.Batch("gone"), nil)

	batcher := s.Client().(providers.Batcher)
	for _, ref := range []providers.Ref{{Key: "a,b"}, {Key: strings.Repeat("/", 80)}, {Key: "text", Version: "1"}} {
		if batcher.Batchable(ref) {
			t.Errorf("%+v is batchable", ref)
		}
	}

	s.Answer("/secrets", http.StatusOK, fmt.Sprintf(`{"%s:variable:text":"dGV4dA=="}`, server.Newest().ID))
	s.WantMap(s.Batch("text"), nil)
}

func TestFind(t *testing.T) {
	s, server := open(t)
	server.Newest().Data.Secrets["apps/declared"] = &providertest.Secret{}
	for _, id := range []string{"apps/db", "apps/web/key", "apps2/db", "variable:db"} {
		s.Put(id, id)
	}
	s.WantListed(providers.Query{Path: "/apps/"}, "apps/db", "apps/web/key")
	s.WantFound(providers.Query{Name: regexp.MustCompile("^variable")}, map[string]string{"variable:db": "variable:db"})
	s.Answer("/resources/"+server.Newest().ID, http.StatusOK, "null")
	s.WantFindError(providers.Query{}, providers.Unavailable, "no list")
}

func TestADeletionBetweenPagesFailsTheFind(t *testing.T) {
	s, server := open(t)
	for i := range 150 {
		s.Put(fmt.Sprintf("key%03d", i), "hush")
	}
	s.Handle("/resources/"+server.Newest().ID, func(w http.ResponseWriter, r *http.Request) {
		server.ServeHTTP(w, r)
		s.Remove("key000")
	})
	s.WantFindError(providers.Query{}, providers.Unavailable, "changed")
}

func TestARoleThatSeesNothingFindsNoEmptyList(t *testing.T) {
	s := providertest.NewSubject(t, conjur.Provider(), conjurtest.New())
	s.Must(s.Connect())
	s.Answer(providertest.AnyPath, http.StatusOK, `[]`)
	s.WantFindError(providers.Query{}, providers.PermissionDenied, "no variable at all")
}
