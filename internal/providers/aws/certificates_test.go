package aws_test

import (
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"maps"
	"math/big"
	"net/http"
	"strings"
	"testing"
	"time"

	testingclock "k8s.io/utils/clock/testing"

	"syncd/internal/providers"
	"syncd/internal/providers/aws"
	"syncd/internal/providers/aws/acmtest"
	"syncd/internal/providers/providertest"
	"syncd/internal/secret"
)

var web = providers.Destination{Key: "web"}

func openACM(t *testing.T) (*providertest.Subject, *acmtest.Account) {
	providertest.IsolateAWS(t)
	server := acmtest.New()
	s := providertest.NewSubject(t, aws.Provider(), server)
	return s, server.Newest().Data
}

func TestCertificateContract(t *testing.T) {
	providertest.IsolateAWS(t)
	providertest.Run(t, aws.Provider(), acmtest.New())
}

func TestExportsOnlyWhatHasChanged(t *testing.T) {
	s, account := openACM(t)
	for _, step := range []struct {
		value   string
		exports int
	}{{"first", 1}, {"first", 1}, {"renewed", 2}, {"renewed", 2}} {
		s.WantValue(s.Put("web", step.value).Key, "", s.ReadsAs(step.value))
		if got := account.Calls["ExportCertificate"]; got != step.exports {
			t.Errorf("after reading %s there are %d exports, want %d", step.value, got, step.exports)
		}
	}
	account.Refuses = func(action string) bool { return action == "ExportCertificate" }
	s.Must(s.Connect())
	s.WantReadError(account.ARN("web"), providers.PermissionDenied, "ExportCertificate")
}

func TestCertificateKeys(t *testing.T) {
	s, account := openACM(t)
	arn := s.Put("web", "one").Key
	s.WantReadError(strings.Replace(arn, account.Number, "999999999999", 1), providers.Invalid, "another account")
	s.WantReadError(strings.Replace(arn, acmtest.Region, "us-east-1", 1), providers.Invalid, "is in us-east-1")
	s.WantReadError("web", providers.InvalidSpec, "must be the ARN")
	_, err := s.Get(providers.Ref{Key: arn, Version: "1"})
	s.WantError(err, providers.InvalidSpec, "version")
	s.WantValueAt(providers.Ref{Key: arn, Metadata: true}, "", `{"external-secrets-remote-key":"web"}`)
	s.Store.AWS.Prefix = account.ARN("")
	s.WantValue("web", "", s.ReadsAs("one"))
	s.WantValue(arn, "", s.ReadsAs("one"))

	s.Must(s.Push(providers.Destination{Key: "own"}, "hush"))
	s.WantReadError(account.Named(account.ARN("own"))[0], providers.Invalid, "requested as exportable")
	s.Answer(providertest.AnyPath, http.StatusOK, `{}`)
	s.WantReadError(arn, providers.Unavailable, "incomplete")
	s.WantError(s.Push(web, "hush"), providers.Unavailable, "incomplete")
	s.Answer(providertest.AnyPath, http.StatusNotFound, `hush`)
	s.WantReadError(arn, providers.Unavailable, "not from AWS")
}

func TestCertificateEndpoints(t *testing.T) {
	for _, c := range []struct{ region, variable, value, host string }{
		{region: "eu-west-1", host: "acm.eu-west-1.amazonaws.com"},
		{region: "cn-north-1", host: "acm.cn-north-1.amazonaws.com.cn"},
		{region: "us-east-1-fips", host: "acm-fips.us-east-1.amazonaws.com"},
		{"us-gov-west-1", "AWS_USE_FIPS_ENDPOINT", "true", "acm.us-gov-west-1.amazonaws.com"},
		{"eu-west-1", "AWS_USE_DUALSTACK_ENDPOINT", "true", "acm.eu-west-1.api.aws"},
		{"eu-west-1", "AWS_ACM_ENDPOINT", "https://own.test", "own.test"},
		{"eu-west-1", "AWS_ENDPOINT_URL_ACM", "https://own.test", "own.test"},
		{"eu-west-1", "AWS_ENDPOINT_URL", "https://own.test", "own.test"},
	} {
		t.Run(c.region+c.variable, func(t *testing.T) {
			s, _ := openACM(t)
			if c.variable != "" {
				t.Setenv(c.variable, c.value)
			}
			s.Store.AWS.Region = c.region
			s.WantReadError("arn:aws:acm:"+strings.TrimSuffix(c.region, "-fips")+":111111111111:certificate/a", providers.Unauthenticated, "")
			if len(s.Requests("POST "+c.host+"/")) != 1 {
				t.Errorf("it sent %q, want a request to %s", s.Requests(""), c.host)
			}
		})
	}
}

func TestLaggingSearchMakesNoCopy(t *testing.T) {
	s, account := openACM(t)
	s.AlwaysReconnect = true
	account.Lagging = true
	for _, value := range []string{"one", "one", "two"} {
		s.Must(s.Push(web, value))
	}
	if len(account.Certificates) != 1 || s.Stored("web") != "two" {
		t.Errorf("there are %d certificates, and the first holds %s", len(account.Certificates), s.Stored("web"))
	}
}

func TestCertificateDeletedBeforeTheSearchShowedIt(t *testing.T) {
	s, account := openACM(t)
	clock := testingclock.NewFakePassiveClock(time.Now())
	s.Env.Clock = clock
	s.Must(s.Push(web, "one"))
	clear(account.Certificates)
	// A certificate that is gone has no tags, so a policy with a condition on them allows nothing.
	account.Refuses = func(action string) bool { return action == "ListTagsForCertificate" }
	s.WantError(s.Push(web, "two"), providers.PermissionDenied, "ListTagsForCertificate")
	clock.SetTime(clock.Now().Add(2 * time.Hour))
	s.Must(s.Push(web, "two"))
	if got := s.Stored("web"); got != "two" {
		t.Errorf("the certificate holds %q", got)
	}
}

func TestEveryCopyIsRenewedAndDeleted(t *testing.T) {
	s, account := openACM(t)
	s.Must(s.Push(web, "one"))
	inUse := &acmtest.Certificate{Tags: maps.Clone(account.Certificates[account.Named("web")[0]].Tags), InUse: true}
	account.Certificates[account.ARN("copy")] = inUse
	s.Must(s.Push(web, "two"))
	for arn, certificate := range account.Certificates {
		if got := acmtest.ValueOf(certificate.PEM); got != "two" {
			t.Errorf("%s holds %q", arn, got)
		}
	}
	s.WantError(s.Delete(web), providers.Invalid, "is in use")
	inUse.InUse = false
	s.Must(s.Delete(web))
	if len(account.Certificates) != 0 {
		t.Errorf("%d certificates are left", len(account.Certificates))
	}
}

func TestGoingBackAfterAHalfFinishedPush(t *testing.T) {
	s, account := openACM(t)
	s.Must(s.Push(web, "one"))
	account.Refuses = func(action string) bool {
		return action == "AddTagsToCertificate" && account.Calls["ImportCertificate"] == 2
	}
	s.WantError(s.Push(web, "two"), providers.PermissionDenied, "AddTagsToCertificate")
	account.Refuses = nil
	s.Must(s.Push(web, "one"))
	if got := s.Stored("web"); got != "one" {
		t.Errorf("the certificate holds %q", got)
	}
}

func TestCertificateTags(t *testing.T) {
	s, account := openACM(t)
	for _, step := range []struct {
		metadata string
		want     map[string]string
	}{
		{`{"tags":{"team":"shop","env":"dev"}}`, map[string]string{"team": "shop", "env": "dev"}},
		{`{"tags":{"team":"bank"}}`, map[string]string{"team": "bank"}},
		{"", map[string]string{"team": "bank"}},
	} {
		s.Must(s.Push(providers.Destination{Key: "web", Metadata: providertest.Metadata(step.metadata)}, "one"))
		got := maps.Clone(account.Certificates[account.Named("web")[0]].Tags)
		maps.DeleteFunc(got, func(key, value string) bool { return strings.Contains(key+value, "external-secrets") })
		if !maps.Equal(got, step.want) || s.Versions("web") != 1 {
			t.Errorf("%s left the tags %v after %d imports", step.metadata, got, s.Versions("web"))
		}
	}
	reserved := providers.Destination{Key: "web", Metadata: providertest.Metadata(`{"tags":{"external-secrets-remote-key":"other"}}`)}
	s.WantError(s.Push(reserved, "one"), providers.InvalidSpec, "cannot be set")
}

func TestWhatIsImported(t *testing.T) {
	s, account := openACM(t)
	push := func(chain, key string) error {
		return s.Pusher().Push(t.Context(), providers.Push{Destination: web, Data: secret.Map{"tls.crt": []byte(chain), "tls.key": []byte(key)}})
	}
	keys := providertest.NewKeyPair(t)
	named := func(name string) *x509.Certificate {
		return &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}}
	}
	der, err := x509.CreateCertificate(rand.Reader, named("intermediate"), named("root"), &keys.Key.PublicKey, keys.Key)
	s.Must(err)
	intermediate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	leaf := keys.CertificatePEM("hush")
	s.Must(push("\ufeff"+strings.ReplaceAll(leaf+intermediate+keys.CertificatePEM("root"), "\n", "\r\n"), keys.KeyPEM()))
	if got := account.Certificates[account.Named("web")[0]]; got.PEM != leaf || got.Chain != intermediate {
		t.Errorf("it imported %s with the chain %s", got.PEM, got.Chain)
	}

	s.WantError(push(leaf, providertest.NewKeyPair(t).KeyPEM()), providers.Invalid, "the key of the first")
	s.WantError(push("", ""), providers.Invalid, "tls.crt")
	s.WantError(s.Pusher().Push(t.Context(), providertest.PushOf(web, "hush")), providers.InvalidSpec, "secretKey")
	s.WantError(s.Push(providers.Destination{Key: "*.example.com"}, "hush"), providers.InvalidSpec, "remoteKey")
	s.Answer(providertest.AnyPath, http.StatusBadRequest, `{"__type":"ThrottlingException"}`)
	s.WantError(s.Push(web, "hush"), providers.Throttled, "GetResources")
}
