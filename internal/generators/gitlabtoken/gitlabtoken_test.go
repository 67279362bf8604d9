package gitlabtoken

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	testingclock "k8s.io/utils/clock/testing"

	"syncd/internal/generators/generatortest"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
)

const (
	inProject = `"projectID": "` + generatortest.GitLabProject + `"`
	inGroup   = `"groupID": "` + generatortest.GitLabGroup + `"`
)

// spec completes the fields, which win over the usual ones.
func spec(fields string) []byte {
	return []byte(`{"name": "pull", "scopes": ["read_registry"], "auth": {"token": {"secretRef": {"name": "credentials", "key": "password"}}}, ` + fields + `}`)
}

func setUp(t *testing.T) (*generatortest.GitLab, *providers.Env) {
	server := generatortest.NewGitLab(t)
	env := generatortest.Env(t, server, server.Cluster)
	env.Clock = testingclock.NewFakePassiveClock(time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC))
	return server, env
}

func TestGenerate(t *testing.T) {
	const project, madeUp = "projects/" + generatortest.GitLabProject, "gitlab+deploy-token-1"
	for _, c := range []struct{ name, fields, owner, username, expires, warning string }{
		{name: "a project by its path", fields: inProject, owner: project, username: madeUp},
		{name: "a group, with a user name", fields: inGroup + `, "username": "ci", "url": "https://gitlab.com/api/v4/"`, owner: "groups/7", username: "ci"},
		{name: "an expiry", fields: inProject + `, "expiresAt": "2031-01-01T00:00:00Z"`, owner: project, username: madeUp, expires: "2031-01-01T00:00:00Z"},
		{
			name: "an expiry that is near", fields: inProject + `, "expiresAt": "2030-01-01T01:00:00Z"`,
			owner: project, username: madeUp, expires: "2030-01-01T01:00:00Z", warning: "less than a day away",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			server, env := setUp(t)
			made, err := Generator().Generate(t.Context(), spec(c.fields), env)
			providertest.Must(t, err)
			want := generatortest.DeployToken{
				ID: 1, Owner: c.owner, Name: "pull", Scopes: []string{"read_registry"},
				Username: c.username, Token: string(made.Values["token"]), ExpiresAt: c.expires,
			}
			if diff := cmp.Diff([]generatortest.DeployToken{want}, server.Tokens()); diff != "" {
				t.Error(diff)
			}
			expires, _ := time.Parse(time.RFC3339, c.expires)
			if len(made.Values) != 2 || string(made.Values["username"]) != c.username || !made.Expires.Equal(expires) {
				t.Errorf("got %s until %v", string(made.Values.JSON()), made.Expires)
			}
			warnings := strings.Join(made.Warnings, "")
			if (warnings == "") != (c.warning == "") || !strings.Contains(warnings, c.warning) {
				t.Errorf("the warnings are %q", made.Warnings)
			}
		})
	}
}

func TestErrors(t *testing.T) {
	server, env := setUp(t)
	for want, fields := range map[string]string{
		"either projectID or groupID":    inProject + "," + inGroup,
		"spec.url: must not have a user": inProject + `, "url": "https://a:hush@gitlab.com"`,
		"spec.expiresAt: must be a time": inProject + `, "expiresAt": "2031-01-01"`,
		"spec.expiresAt: has passed":     inProject + `, "expiresAt": "2030-01-01T00:00:00Z"`,
		"spec.auth.token.secretRef":      inProject + `, "auth": {"token": {"secretRef": {"name": "absent"}}}`,
		"the access token is wrong":      inProject + `, "auth": {"token": {"secretRef": {"key": "id"}}}`,
		"does not exist at this url":     `"projectID": "../groups/7"`,
		"offers all of scopes":           inProject + `, "scopes": []`,
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Generator().Generate(t.Context(), spec(fields), env)
			generatortest.WantError(t, err, want, server.Credentials...)
		})
	}
	if tokens := server.Tokens(); len(tokens) > 0 {
		t.Errorf("the failures left %v", tokens)
	}
}

func TestFaultsKeepTheirClass(t *testing.T) {
	server, env := setUp(t)
	for _, class := range []providers.Class{providers.PermissionDenied, providers.Throttled, providers.Unavailable} {
		restore := server.Fail(class)
		made, err := Generator().Generate(t.Context(), spec(inProject), env)
		restore()
		if made != nil || !providers.Is(err, class) {
			t.Errorf("%v gave %v", class, err)
		}
	}
}

func TestRevoke(t *testing.T) {
	server, env := setUp(t)
	generate := func(fields string) *providers.Generated {
		made, err := Generator().Generate(t.Context(), spec(fields), env)
		providertest.Must(t, err)
		return made
	}
	generate(inProject)
	byESO := leaseOfESO(spec(inProject), []byte(`{"tokenID": 1}`))
	old, current := generate(inProject), generate(inGroup)
	if stored := `{"url":"https://gitlab.com","project":"acme/web.app","token":2}`; old.Lease != stored {
		t.Errorf("the lease is %s, and earlier versions have stored %s", old.Lease, stored)
	}
	// The spec has moved from the project to the group.
	revoke := func(lease string) error { return Generator().Revoke(t.Context(), spec(inGroup), env, lease) }

	err := Generator().Revoke(t.Context(), spec(inProject+`, "url": "https://git.example.com"`), env, old.Lease)
	generatortest.WantError(t, err, "deploy token 2 of acme/web.app is at https://gitlab.com")
	hidden := `{"url":"https://gitlab.com","project":"acme/hidden","token":9}`
	generatortest.WantError(t, revoke(hidden), "deploy token 9 of acme/hidden may still work")
	restore := server.Fail(providers.PermissionDenied)
	generatortest.WantError(t, revoke(old.Lease), "needs the scope api")
	restore()
	if tokens := server.Tokens(); len(tokens) != 3 {
		t.Fatalf("the failures left %v", tokens)
	}

	for _, lease := range []string{byESO, old.Lease, old.Lease} {
		providertest.Must(t, revoke(lease))
	}
	if tokens := server.Tokens(); len(tokens) != 1 || !server.Works(string(current.Values["token"])) {
		t.Errorf("%v are left", tokens)
	}
}

func TestAStateOfAnotherShapeGivesNoLease(t *testing.T) {
	for _, state := range []string{"", "{}", `{"serviceAccount": {"id": 1, "tokenID": 1}}`} {
		if lease := leaseOfESO(spec(inProject), []byte(state)); lease != "" {
			t.Errorf("%s gave %s", state, lease)
		}
	}
}
