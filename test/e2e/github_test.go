package e2e

import (
	"fmt"
	"testing"

	"syncd/internal/providers"
	"syncd/internal/providers/github/githubtest"
)

func TestPushToGitHub(t *testing.T) {
	d := startDaemon(t, "--loglevel=debug")
	tenant := newTenant(t)
	account := behindProxy(githubtest.New())(t, tenant)
	tenant.CreateCredentials(t, account)
	forced := 0
	push := func(value, ready, wantStored string, wantWrites int) {
		t.Helper()
		forced++
		d.play(t, tenant, fmt.Sprintf(`
- apply:
  - {kind: Secret, metadata: {name: source}, stringData: {token: %[1]s}}
  - kind: PushSecret
    metadata: {name: ci, annotations: {force-sync: "%[2]d"}}
    spec:
      refreshInterval: 1s
      deletionPolicy: Delete
      secretStoreRefs: [{name: github}]
      selector: {secret: {name: source}}
      data: [{match: {secretKey: token, remoteRef: {remoteKey: DEPLOY_TOKEN}}}]
  expect: {PushSecret/ci: {ready: {status: "%[3]s"}}}
  hold: 2
  hidden: [%[1]s]`, value, forced, ready))
		if stored, writes := account.Stored("DEPLOY_TOKEN"), account.Versions("DEPLOY_TOKEN"); stored != wantStored || writes != wantWrites {
			t.Fatalf("GitHub has %q after %d writes, want %q after %d", stored, writes, wantStored, wantWrites)
		}
	}
	d.play(t, tenant, fmt.Sprintf(`
- apply: [{kind: SecretStore, metadata: {name: github}, spec: {provider: %s}}]
  expect: {SecretStore/github: {ready: {status: "True"}, status: {capabilities: WriteOnly}}}`, asJSON(t, account.Store)))

	push("hush-first", "True", "hush-first", 1)
	restore := account.Fail(providers.PermissionDenied)
	push("hush-second", "False", "hush-first", 1)
	restore()
	push("hush-second", "True", "hush-second", 2)

	d.play(t, tenant, "- {delete: [PushSecret/ci], expect: {PushSecret/ci: null}}")
	if account.Versions("DEPLOY_TOKEN") != 0 {
		t.Error("the secret has outlived its PushSecret")
	}
}
