package ibm_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/ibm"
	"syncd/internal/providers/ibm/ibmtest"
	"syncd/internal/providers/providertest"
)

const (
	id   = "0b5571f7-21e6-42b7-91c5-3f5ac9793a46"
	byID = "/api/v2/secrets/" + id
)

type texts = map[string]string

func open(t *testing.T) (*providertest.Subject, *providertest.VaultTenant) {
	server := ibmtest.New()
	s := providertest.NewSubject(t, ibm.Provider(), server)
	s.AlwaysReconnect = true
	return s, server.Newest()
}

func TestContract(t *testing.T) { providertest.Run(t, ibm.Provider(), ibmtest.New()) }

func TestSecretTypes(t *testing.T) {
	for _, c := range []struct {
		prefix, reply, property, value string
		extracted                      texts
	}{
		{"", `{"payload":"p"}`, "ignored", "p", texts{"arbitrary": "p"}},
		{"arbitrary/", `{"payload":""}`, "", "", texts{"arbitrary": ""}},
		{"group/username_password/", `{"username":"u","password":"p","name":"n"}`, "name", "n", texts{"username": "u", "password": "p"}},
		{"iam_credentials/", `{"api_key":"k"}`, "", "k", texts{"apikey": "k"}},
		{"service_credentials/", `{"credentials":{"b":{"c":1},"a":"x"}}`, "", `{"a":"x","b":{"c":1}}`, texts{"credentials": `{"a":"x","b":{"c":1}}`}},
		{"imported_cert/", `{"certificate":"c"}`, "private_key", "", texts{"certificate": "c", "intermediate": "", "private_key": ""}},
		{"public_cert/", `{"certificate":"c","intermediate":"i","private_key":"k"}`, "intermediate", "i", texts{"certificate": "c", "intermediate": "i", "private_key": "k"}},
		{"private_cert/", `{"certificate":"c","private_key":"k","issuing_ca":"ca"}`, "issuing_ca", "ca", texts{"certificate": "c", "private_key": "k"}},
		{"kv/", `{"data":{"a.b":"flat","a":{"b":2}}}`, "a.b", "flat", texts{"a.b": "flat", "a": `{"b":2}`}},
		{"custom_credentials/", `{"credentials_content":{"z":true, "a":"<"}}`, "", `{"a":"\u003c","z":true}`, texts{"a": "<", "z": "true"}},
	} {
		t.Run(c.prefix, func(t *testing.T) {
			s, _ := open(t)
			s.Answer(byID, http.StatusOK, c.reply)
			ref := providers.Ref{Key: c.prefix + id}
			s.WantValueAt(ref, c.property, c.value)
			s.WantExtract(ref, "", c.extracted)
		})
	}
}

func TestFetchAddsFieldsToExtractOnly(t *testing.T) {
	s, _ := open(t)
	s.Answer(byID, http.StatusOK, `{"name":"n","versions_total":2,"data":{"db":{"name":"own"}}}`)
	ref := providers.Ref{Key: "kv/" + id, Metadata: true}
	document, err := s.Client().Get(t.Context(), ref)
	s.Must(err)
	if _, err := document.Property("db.name"); err == nil || !strings.Contains(err.Error(), "metadataPolicy") {
		t.Errorf("a data entry gave %v", err)
	}
	s.WantExtract(ref, "db", texts{"name": "own", "versions_total": "2", "data": `{"db":{"name":"own"}}`})
}

func TestBadKeys(t *testing.T) {
	s, _ := open(t)
	for _, key := range []string{"", "name", "kv/name", "a/b/kv/name", "../kv/name", "default/kv/"} {
		s.WantReadError(key, providers.InvalidSpec, "GROUP/TYPE/NAME")
	}
	s.WantReadError("kvv/"+id, providers.InvalidSpec, `"kvv" is not one of arbitrary,`)
	s.Answer(byID, http.StatusOK, `{"secret_type":"kv","data":{"a":"hush"}}`)
	s.WantReadError(id, providers.Invalid, "asks for the type arbitrary, and it is kv")
	s.WantValueAt(providers.Ref{Key: s.Put("a b?c#", "odd").Key}, "", "odd")
}

func TestOtherNotFoundsAreNotMissingSecrets(t *testing.T) {
	s, _ := open(t)
	s.Answer(byID, http.StatusNotFound, "<html>hush</html>")
	s.WantReadError(id, providers.Invalid, "check serviceUrl")
	s.Store.IBM.ServiceURL += "/api/v1"
	s.WantReadError("default/arbitrary/db", providers.Invalid, "check serviceUrl")
}

func TestAPIKey(t *testing.T) {
	s, tenant := open(t)
	s.SetCredential("password", tenant.Password+"\r\n")
	s.Store.IBM.Auth.SecretRef.IAMEndpoint = "https://private.iam.cloud.ibm.com/identity/token"
	s.WantWorking()
	s.SetCredential("password", "hush")
	s.WantReadError(id, providers.PermissionDenied, "BXNIM0415E: check the API key")
}

func TestTokenIsRenewedBeforeItExpires(t *testing.T) {
	s, _ := open(t)
	clock := clocktesting.NewFakeClock(time.Now())
	s.Env.Clock = clock
	client := s.Client()
	start := clock.Now()
	for _, step := range []struct {
		after      time.Duration
		wantLogins int
	}{
		{0, 1},
		{29 * time.Minute, 1},
		{58 * time.Minute, 2},
	} {
		clock.SetTime(start.Add(step.after))
		_, err := client.Check(t.Context())
		if err != nil || s.Logins() != step.wantLogins {
			t.Errorf("after %s: %d logins, %v", step.after, s.Logins(), err)
		}
	}
}

func TestContainerAuth(t *testing.T) {
	s, tenant := open(t)
	spec := s.Store.IBM
	auth := &api.IBMContainerAuth{Profile: tenant.ID, TokenLocation: s.File(tenant.Password + "\n")}
	spec.Auth = api.IBMAuth{ContainerAuth: auth}
	s.WantRefusal("tokenLocation: this SecretStore may not use the daemon's own token or files")

	auth.IAMEndpoint = "https://iam.other.test"
	s.WantRefusal("iamEndpoint is not one of the cloud's own endpoints")
	auth.IAMEndpoint = ""
	own := spec.ServiceURL
	spec.ServiceURL = "https://app.other.test"
	s.WantRefusal("serviceUrl is not one of the cloud's own endpoints")

	spec.ServiceURL = own
	s.Env.Policy.PodCredentials = providers.ScopeAll
	s.WantWorking()
	s.Env.Policy.PodIdentity = providers.ScopeCluster
	s.WantRefusal("--allow-pod-identity")
}

func TestStandardTokenFilesNeedNoFurtherRight(t *testing.T) {
	s, tenant := open(t)
	for _, file := range []string{"/var/run/secrets/tokens/vault-token", "/var/run/secrets/tokens/sa-token"} {
		s.Store.IBM.Auth = api.IBMAuth{ContainerAuth: &api.IBMContainerAuth{Profile: tenant.ID, TokenLocation: file}}
		s.WantError(s.Connect(), providers.Invalid, "has no token: open "+file)
	}
}

func TestValidate(t *testing.T) {
	for want, spoil := range map[string]func(*api.IBMProvider){
		"serviceUrl: must be a URL":   func(p *api.IBMProvider) { p.ServiceURL = "" },
		"auth: needs exactly one":     func(p *api.IBMProvider) { p.Auth.SecretRef = nil },
		"needs a name and a key":      func(p *api.IBMProvider) { p.Auth.SecretRef.APIKey.Key = "" },
		"auth.secretRef.iamEndpoint:": func(p *api.IBMProvider) { p.Auth.SecretRef.IAMEndpoint = "iam.test" },
	} {
		s, _ := open(t)
		spoil(s.Store.IBM)
		s.WantRefusal(want)
	}
}

func TestAVersionIsRefused(t *testing.T) {
	s, _ := open(t)
	key := s.Put("PINNED", "one").Key
	s.WantValueAt(providers.Ref{Key: key, Version: "latest"}, "", "one")
	pinned := providers.Ref{Key: key, Version: "1"}
	_, err := s.Get(pinned)
	s.WantError(err, providers.InvalidSpec, "version")
}
