package grafanatoken

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	testingclock "k8s.io/utils/clock/testing"

	"syncd/internal/generators/generatortest"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
)

const (
	address = `"url": "https://` + generatortest.GrafanaHost + `/"`
	byToken = `"auth": {"token": {"name": "credentials", "key": "password"}}`
	viewer  = `"serviceAccount": {"name": "Reports", "role": "Viewer"}`
)

func spec(fields ...string) []byte { return []byte("{" + strings.Join(fields, ",") + "}") }

type fixture struct {
	*testing.T
	server *generatortest.Grafana
	env    *providers.Env
}

func newFixture(t *testing.T) fixture {
	server := generatortest.NewGrafana(t)
	return fixture{t, server, generatortest.Env(t, server, server.Cluster)}
}

func (f fixture) generate(fields ...string) *providers.Generated {
	f.Helper()
	made, err := Generator().Generate(f.Context(), spec(fields...), f.env)
	providertest.Must(f, err)
	return made
}

func (f fixture) revoke(lease string) error {
	return Generator().Revoke(f.Context(), spec(address, byToken, viewer), f.env, lease)
}

func TestOneAccountGetsEveryToken(t *testing.T) {
	f := newFixture(t)
	now := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	f.env.Clock = testingclock.NewFakePassiveClock(now)
	lasting := f.generate(address, byToken, viewer)
	brief := f.generate(address,
		`"auth": {"basic": {"username": "admin", "password": {"name": "credentials", "key": "password"}}}`,
		`"serviceAccount": {"name": "Reports", "role": "Viewer", "secondsToLive": 600}`)

	for _, made := range []*providers.Generated{lasting, brief} {
		token := string(made.Values["token"])
		if len(made.Values) != 2 || string(made.Values["login"]) != "sa-1-reports" || !f.server.Works(token) {
			t.Errorf("the values are %s", string(made.Values.JSON()))
		}
		if strings.Contains(made.Lease, token) || made.Warnings != nil {
			t.Errorf("the lease is %s, with the warnings %q", made.Lease, made.Warnings)
		}
	}
	if !lasting.Expires.IsZero() || !brief.Expires.Equal(now.Add(10*time.Minute)) || f.server.Tokens()[1].SecondsToLive != 600 {
		t.Errorf("the tokens %v expire at %v and %v", f.server.Tokens(), lasting.Expires, brief.Expires)
	}
}

func TestAnExistingAccountIsFoundOnALaterPageAndKeepsItsRole(t *testing.T) {
	f := newFixture(t)
	var accounts []generatortest.GrafanaAccount
	for i := range pageSize + 5 {
		accounts = append(accounts, generatortest.GrafanaAccount{Name: fmt.Sprint("Reports-", i), Role: "Viewer"})
	}
	f.server.Reset(append(accounts, generatortest.GrafanaAccount{Name: "Reports", Role: "Admin"})...)
	made := f.generate(address, byToken, viewer)
	if got := f.server.Tokens()[0].Account; got != len(accounts)+1 {
		t.Errorf("the token is of the account %d", got)
	}
	if len(made.Warnings) != 1 || !strings.Contains(made.Warnings[0], `the role "Admin"`) {
		t.Errorf("the warnings are %q", made.Warnings)
	}
}

func TestErrors(t *testing.T) {
	f := newFixture(t)
	f.server.Reset(generatortest.GrafanaAccount{Name: "Retired", Role: "Viewer", Disabled: true})
	account := func(fields string) []byte { return spec(address, byToken, `"serviceAccount": {`+fields+`}`) }
	for want, spec := range map[string][]byte{
		"spec.url: must be a URL":           spec(`"url": "grafana"`, byToken, viewer),
		"spec.url: must not have a user":    spec(`"url": "https://a:hush@`+generatortest.GrafanaHost+`"`, byToken, viewer),
		"check spec.url":                    spec(`"url": "https://`+generatortest.GrafanaHost+`/login"`, byToken, viewer),
		"spec.auth: needs token or basic":   spec(address, viewer),
		"spec.auth.token: Secret":           spec(address, `"auth": {"token": {"name": "absent", "key": "k"}}`, viewer),
		"spec.auth is wrong":                spec(address, `"auth": {"token": {"name": "credentials", "key": "id"}}`, viewer),
		"spec.serviceAccount.name":          account(`"role": "Viewer"`),
		"spec.serviceAccount.secondsToLive": account(`"name": "a", "role": "Viewer", "secondsToLive": 10000000000`),
		"its role":                          account(`"name": "a", "role": "Reader"`),
		"ErrAlreadyExists":                  account(`"name": "retired", "role": "Viewer"`),
		"is disabled":                       account(`"name": "Retired", "role": "Viewer"`),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Generator().Generate(t.Context(), spec, f.env)
			generatortest.WantError(t, err, want, f.server.Credentials...)
		})
	}
	if tokens := f.server.Tokens(); len(tokens) > 0 {
		t.Errorf("the failures left %v", tokens)
	}
}

func TestFaultsKeepTheirClass(t *testing.T) {
	f := newFixture(t)
	for _, class := range []providers.Class{providers.PermissionDenied, providers.Throttled, providers.Unavailable} {
		restore := f.server.Fail(class)
		made, err := Generator().Generate(t.Context(), spec(address, byToken, viewer), f.env)
		restore()
		if made != nil || !providers.Is(err, class) {
			t.Errorf("%v gave %v", class, err)
		}
	}
}

func TestAReplyOfAnotherServiceGivesNoValues(t *testing.T) {
	f := newFixture(t)
	other := providertest.Handler(func(*providertest.Request) providertest.Reply { return providertest.OK(providertest.JSON{"id": 1}) })
	_, err := Generator().Generate(t.Context(), spec(address, byToken, viewer), generatortest.Env(t, other, f.server.Cluster))
	generatortest.WantError(t, err, "the reply has no token")
}

func TestRevoke(t *testing.T) {
	f := newFixture(t)
	old, current := f.generate(address, byToken, viewer), f.generate(address, byToken, viewer)
	if stored := `{"url":"https://grafana.example.com","account":1,"token":1,"name":"` + f.server.Tokens()[0].Name + `"}`; old.Lease != stored {
		t.Errorf("the lease is %s, and earlier versions have stored %s", old.Lease, stored)
	}

	restore := f.server.Fail(providers.PermissionDenied)
	generatortest.WantError(t, f.revoke(old.Lease), "needs the role Admin")
	restore()
	providertest.Must(t, f.revoke(old.Lease))
	providertest.Must(t, f.revoke(old.Lease))

	if f.server.Works(string(old.Values["token"])) || !f.server.Works(string(current.Values["token"])) {
		t.Errorf("%v are left", f.server.Tokens())
	}
	generatortest.WantError(t, f.revoke("{"), "the recorded lease is damaged")
}

func TestRevokeSendsNothingAfterAChangeOfServer(t *testing.T) {
	f := newFixture(t)
	made := f.generate(address, byToken, viewer)
	env := generatortest.Env(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was called", r.Host) }), f.server.Cluster)
	err := Generator().Revoke(t.Context(), spec(`"url": "https://new.example.com"`, byToken, viewer), env, made.Lease)
	generatortest.WantError(t, err, "token 1 of service account 1 is at https://"+generatortest.GrafanaHost)
}

func TestAProxyWithoutARouteRevokesNothing(t *testing.T) {
	f := newFixture(t)
	made := f.generate(address, byToken, viewer)
	env := generatortest.Env(t, http.NotFoundHandler(), f.server.Cluster)
	err := Generator().Revoke(t.Context(), spec(address, byToken, viewer), env, made.Lease)
	generatortest.WantError(t, err, "check spec.url")
}

const esoState = `{"serviceAccount": {"id": 1, "login": "sa-1-reports", "tokenID": 1}}`

func TestRevokeSparesATokenThatHasTheSameID(t *testing.T) {
	f := newFixture(t)
	old := f.generate(address, byToken, viewer)
	f.server.Reset()
	current := f.generate(address, byToken, viewer)
	for _, lease := range []string{old.Lease, leaseOfESO(spec(address), []byte(esoState))} {
		providertest.Must(t, f.revoke(lease))
		if !f.server.Works(string(current.Values["token"])) {
			t.Fatalf("%s has revoked the token of %s", lease, current.Lease)
		}
	}
}

func TestLeaseOfESO(t *testing.T) {
	f := newFixture(t)
	token := f.server.AddToken(1)
	providertest.Must(t, f.revoke(leaseOfESO(spec(address), []byte(esoState))))
	if f.server.Works(token.Key) {
		t.Error("the token still works")
	}
	for _, unusable := range [][2]string{{address, `{"tokenID": 1}`}, {address, ""}, {`"url": "https://a:hush@example.com"`, esoState}} {
		if lease := leaseOfESO(spec(unusable[0]), []byte(unusable[1])); lease != "" {
			t.Errorf("%s gave %s", unusable, lease)
		}
	}
}
