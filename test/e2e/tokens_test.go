package e2e

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"syncd/internal/generators/generatortest"
	"syncd/internal/providers/providertest"
	"syncd/test/bed"
	"syncd/test/process"
)

// generateInto has the ExternalSecret app use a generator of that name, and waits for its first sync.
func (d *daemon) generateInto(t *testing.T, tenant *bed.Tenant, kind, spec string) {
	t.Helper()
	d.play(t, tenant, fmt.Sprintf(`
- apply:
  - {kind: %[1]s, metadata: {name: app}, spec: %[2]s}
  - {kind: ExternalSecret, metadata: {name: app}, spec: {dataFrom: [{sourceRef: {generatorRef: {kind: %[1]s, name: app}}}]}}
  expect: {ExternalSecret/app: {ready: {status: "True"}}}
`, kind, spec))
}

func TestTokenGenerators(t *testing.T) {
	d := startDaemon(t, "--generator-gc-grace-period=1s")
	const credential = "{name: " + providertest.CredentialsName + ", key: " + providertest.PasswordKey + "}"

	t.Run("Grafana", func(t *testing.T) {
		server := generatortest.NewGrafana(t)
		shared.MountFake(t, server)
		spec := "{url: 'https://" + generatortest.GrafanaHost + "', auth: {token: " + credential + "}, serviceAccount: {name: app, role: Viewer}}"
		d.replaceToken(t, "Grafana", spec, server.Account, server.Works)
	})
	t.Run("GitlabDeployToken", func(t *testing.T) {
		server := generatortest.NewGitLab(t)
		shared.MountFake(t, server)
		spec := "{projectID: " + generatortest.GitLabProject + ", name: pull, scopes: [read_registry], auth: {token: {secretRef: " + credential + "}}}"
		d.replaceToken(t, "GitlabDeployToken", spec, server.Account, server.Works)
	})

	for _, c := range []struct{ kind, fields, user string }{
		{"QuayAccessToken", "robotAccount: " + generatortest.QuayRobot, generatortest.QuayRobot},
		{"CloudsmithAccessToken", "orgSlug: " + generatortest.CloudsmithOrg + ", serviceSlug: " + generatortest.CloudsmithService, "token"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			tenant := newTenant(t)
			server := generatortest.NewRegistries(t, func(token string) bool {
				subject, err := shared.Cloud.Subject(token, "registry")
				return err == nil && subject == tenant.Namespace+":puller"
			})
			shared.MountFake(t, server)
			must(t, tenant.Apply(t.Context(), "{kind: ServiceAccount, metadata: {name: puller}}"))
			d.generateInto(t, tenant, c.kind, "{"+c.fields+", serviceAccountRef: {name: puller, audiences: [registry]}}")
			if user := server.UserOf(secretValue(t, tenant, "app", "auth")); user != c.user {
				t.Errorf("auth is a login of %q", user)
			}
		})
	}
}

// replaceToken syncs a lasting token, forces a new one, and waits until only that works.
func (d *daemon) replaceToken(t *testing.T, kind, spec string, account *providertest.Account, works func(token string) bool) {
	tenant := newTenant(t)
	tenant.CreateCredentials(t, account)
	d.generateInto(t, tenant, kind, spec)
	first := secretValue(t, tenant, "app", "token")
	if !works(first) {
		t.Fatal("the first token does not work")
	}
	d.play(t, tenant, `
- patch: {ExternalSecret/app: {metadata: {annotations: {force-sync: "1"}}}}
  expect: {Secret/app: {metadata: {annotations: {force-sync: "1"}}}}
  hidden: `+asJSON(t, append([]string{first}, account.Credentials...)))
	must(t, process.Eventually(t.Context(), 15*time.Second, func() error {
		if works(first) {
			return errors.New("the replaced token still works")
		}
		return nil
	}))
	if !works(secretValue(t, tenant, "app", "token")) {
		t.Error("the token in use does not work")
	}
}
