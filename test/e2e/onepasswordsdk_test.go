package e2e

import (
	"context"
	"fmt"
	"testing"
	"time"

	"k8s.io/utils/clock"

	"syncd/internal/api"
	controllers "syncd/internal/daemon"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/providers/onepasswordsdk"
	"syncd/internal/providers/onepasswordsdk/onepasswordsdktest"
	"syncd/internal/store"
)

// The token does not parse, so the real SDK answers without a request.
func TestTheDaemonRunsTheReal1PasswordSDK(t *testing.T) {
	d := startDaemon(t, "--loglevel=debug")
	d.play(t, newTenant(t), `
- apply:
  - {kind: Secret, metadata: {name: onepassword}, stringData: {token: hush-no-token}}
  - kind: SecretStore
    metadata: {name: remote}
    spec: {provider: {onepasswordSDK: {vault: Production, auth: {serviceAccountSecretRef: {name: onepassword, key: token}}}}}
  within: 120
  expect: {SecretStore/remote: {ready: {status: "False", message: ~token is malformed}}}
  hidden: [hush-no-token]`)
}

// The binary has no way to replace the SDK. So the daemon's code runs inside this test, under a class
// that the binary leaves alone, and its worker is this test's binary with the fake SDK.
func TestSyncThroughThe1PasswordWorker(t *testing.T) {
	const class = "in-process"
	d := startDaemon(t)
	tenant := newTenant(t)
	account := onepasswordsdktest.New(t).NewAccount(t)
	tenant.CreateCredentials(t, account)
	runInProcess(t, tenant.Namespace, class, onepasswordsdk.Provider())

	account.Put("db", "first")
	d.play(t, tenant, fmt.Sprintf(`
- apply:
  - {kind: SecretStore, metadata: {name: remote}, spec: {controller: %s, provider: %s}}
  - kind: ExternalSecret
    metadata: {name: db}
    spec:
      refreshInterval: 1s
      secretStoreRef: {name: remote}
      target: {deletionPolicy: Delete}
      data: [{secretKey: password, remoteRef: {key: db/db}}]
      dataFrom: [{extract: {key: db}}]
  expect: {Secret/db: {data: {password: first, db: first}}}`, class, asJSON(t, account.Store)))

	account.Expire()
	account.Put("db", "rotated")
	d.play(t, tenant, "- expect: {Secret/db: {data: {password: rotated, db: rotated}}}")

	account.Fail(providers.Unavailable)
	d.play(t, tenant, `
- expect: {ExternalSecret/db: {ready: {status: "False", message: ~cannot reach 1Password}}, Secret/db: {data: {password: rotated, db: rotated}}}`)
}

// runInProcess runs the daemon's controllers for one namespace until the test ends.
func runInProcess(t *testing.T, namespace, class string, provider providers.Provider) {
	config := controllers.Config{
		Kube:  shared.Config,
		Scope: kube.Scope{Namespaces: []string{namespace}},
		Stores: store.Options{
			Providers: providers.NewRegistry(provider), Class: class, Clock: clock.RealClock{},
			Timeout: 30 * time.Second, Batch: true, FloodGate: true, Transports: providers.NewTransports(nil, nil),
		},
		StoreConcurrency: 1, RolloutConcurrency: 1, StoreInterval: time.Minute,
		Off: map[string]bool{api.KindClusterSecretStore: true, api.KindClusterExternalSecret: true, api.KindClusterPushSecret: true},
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- controllers.Run(ctx, config) }()
	t.Cleanup(func() {
		stop()
		must(t, <-ended)
	})
}
