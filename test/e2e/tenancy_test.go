package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"syncd/test/bed"
	"syncd/test/cloud"
)

// countRequests is a fake of a server that a tenant runs, as Vault or as a cluster. It counts what reaches it.
func countRequests(t *testing.T, host string) *atomic.Int32 {
	var requests atomic.Int32
	shared.Mount(t, host, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, `{"auth": {"client_token": "t", "lease_duration": 3600}, "status": {"allowed": true}, "data": {"type": "service", "ttl": 3600}}`)
	}))
	return &requests
}

func TestAKubeconfigDoesNothingInsideTheDaemon(t *testing.T) {
	d := startDaemon(t, "--allow-pod-credentials=all")
	tenant := newTenant(t)
	requests := countRequests(t, "tenant.test")
	ran := filepath.Join(t.TempDir(), "ran")
	file := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(file, []byte("hush-file"), 0o600))
	for field, user := range map[string]string{
		"exec":       fmt.Sprintf("{apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: /bin/sh, args: [-c, ': > %s']}", ran),
		"tokenFile":  file,
		"client-key": file,
	} {
		kubeconfig := fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
clusters: [{name: c, cluster: {server: "https://tenant.test"}}], users: [{name: u, user: {%s: %s}}]}`, field, user)
		d.play(t, tenant, fmt.Sprintf(`
- apply:
  - {kind: Secret, metadata: {name: kubeconfig}, stringData: {config: %q}}
  - {kind: SecretStore, metadata: {name: remote}, spec: {provider: {kubernetes: {authRef: {name: kubeconfig, key: config}}}}}
  expect: {SecretStore/remote: {ready: {status: "False", message: ~%s is refused}}}
  hidden: [hush-file]`, kubeconfig, field))
	}
	if _, err := os.Stat(ran); err == nil || requests.Load() > 0 {
		t.Errorf("the program ran (%t), or the server got %d requests", err == nil, requests.Load())
	}
}

// homeTenant is a tenant in the daemon's own namespace. Its objects are deleted when the test ends.
func homeTenant(t *testing.T, objects ...string) *bed.Tenant {
	tenant := shared.NewTenant()
	tenant.Namespace = bed.HomeNamespace
	t.Cleanup(func() {
		retire(tenant)
		_ = step{Delete: objects}.delete(context.Background(), tenant)
	})
	return tenant
}

const vaultAsTheDaemon = `{server: "https://tenant.test", auth: {kubernetes: {mountPath: k, role: r, serviceAccountRef: {name: syncd, namespace: $NS, audiences: [%s]}}}}`

func TestTheDaemonsServiceAccountGivesATenantNoAPIToken(t *testing.T) {
	d := startDaemon(t)
	tenant := homeTenant(t, "SecretStore/default", "SecretStore/named", "SecretStore/cluster", "VaultDynamicSecret/lease")
	requests := countRequests(t, "tenant.test")
	d.play(t, tenant, fmt.Sprintf(`
- apply:
  - {kind: SecretStore, metadata: {name: default}, spec: {provider: {vault: %[1]s}}}
  - {kind: SecretStore, metadata: {name: named}, spec: {provider: {vault: %[2]s}}}
  - {kind: SecretStore, metadata: {name: cluster}, spec: {provider: {kubernetes: {server: {url: "https://tenant.test"}, auth: {serviceAccount: {name: syncd}}}}}}
  - {kind: VaultDynamicSecret, metadata: {name: lease}, spec: {path: creds, provider: %[1]s}}
  - kind: ExternalSecret
    metadata: {name: lease}
    spec: {dataFrom: [{sourceRef: {generatorRef: {kind: VaultDynamicSecret, name: lease}}}]}
  expect:
    SecretStore/default: &refused {ready: {status: "False", message: "~is the daemon's own.*--allow-pod-credentials"}}
    SecretStore/named: *refused
    SecretStore/cluster: *refused
    ExternalSecret/lease: *refused`, fmt.Sprintf(vaultAsTheDaemon, ""), fmt.Sprintf(vaultAsTheDaemon, `vault, "https://issuer.example"`)))
	if requests.Load() > 0 {
		t.Errorf("the tenant's server got %d requests", requests.Load())
	}
}

func TestTheDaemonsServiceAccountStillAuthenticatesElsewhere(t *testing.T) {
	d := startDaemon(t)
	tenant := homeTenant(t, "SecretStore/irsa", "SecretStore/google", "ClusterSecretStore/as-the-daemon")
	countRequests(t, "tenant.test")
	trusted := cloud.Role{Trusts: []string{bed.HomeNamespace + ":" + bed.ServiceAccount}}
	tenant.ChangeAWS(cloud.Change{Roles: map[string]cloud.Role{"shared": trusted}})
	d.play(t, tenant, fmt.Sprintf(`
- patch: {ServiceAccount/syncd: {metadata: {annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::$ACCOUNT:role/shared"}}}}
- apply:
  - {kind: SecretStore, metadata: {name: irsa}, spec: {provider: {aws: {service: SecretsManager, region: eu-west-1, auth: {jwt: {serviceAccountRef: {name: syncd}}}}}}}
  - kind: SecretStore
    metadata: {name: google}
    spec: {provider: {gcpsm: {projectID: $NS, auth: {workloadIdentity: {clusterLocation: europe-west1, clusterName: main, clusterProjectID: $NS, serviceAccountRef: {name: syncd}}}}}}
  - {kind: ClusterSecretStore, metadata: {name: as-the-daemon}, spec: {provider: {vault: %s}}}
  expect:
    SecretStore/irsa: &valid {ready: {status: "True", reason: Valid}}
    SecretStore/google: *valid
    ClusterSecretStore/as-the-daemon: *valid
- patch: {ServiceAccount/syncd: {metadata: {annotations: {eks.amazonaws.com/role-arn: null}}}}`, fmt.Sprintf(vaultAsTheDaemon, "")))
}

func TestTheOperatorMayLendTheDaemonsServiceAccount(t *testing.T) {
	d := startDaemon(t, "--allow-pod-credentials=all")
	countRequests(t, "tenant.test")
	d.play(t, homeTenant(t, "SecretStore/lent"), fmt.Sprintf(`
- apply: [{kind: SecretStore, metadata: {name: lent}, spec: {provider: {vault: %s}}}]
  expect: {SecretStore/lent: {ready: {status: "True", reason: Valid}}}`, fmt.Sprintf(vaultAsTheDaemon, "")))
}

func TestTheDaemonsServiceAccountIsNoWayAroundNone(t *testing.T) {
	d := startDaemon(t, "--allow-pod-identity=none")
	requests := countRequests(t, "tenant.test")
	d.play(t, homeTenant(t, "SecretStore/around"), fmt.Sprintf(`
- apply: [{kind: SecretStore, metadata: {name: around}, spec: {provider: {vault: %s}}}]
  expect: {SecretStore/around: {ready: {status: "False", message: "~is the daemon's own.*--allow-pod-identity=none"}}}`, fmt.Sprintf(vaultAsTheDaemon, "sts.amazonaws.com")))
	if requests.Load() > 0 {
		t.Errorf("the tenant's server got %d requests", requests.Load())
	}
}
