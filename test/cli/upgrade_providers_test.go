package cli

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"syncd/internal/providers/doppler/dopplertest"
	"syncd/internal/providers/ibm/ibmtest"
	"syncd/internal/providers/infisical/infisicaltest"
	"syncd/internal/providers/providertest"
	"syncd/internal/providers/yandexlockbox/yandexlockboxtest"
	"syncd/test/bed"
	"syncd/test/cluster"
)

// stricterProviders are the reads that a provider used to answer, and now refuses.
// Each open makes the store "remote" in the tenant's namespace.
var stricterProviders = []struct {
	name, entries string
	open          func(*testing.T, *bed.Tenant)
	// words must be in the finding: the cause, and the remedy.
	words []string
}{
	{
		name: "fetch", entries: "data: [{secretKey: v, remoteRef: {key: DB, metadataPolicy: Fetch}}]",
		open:  func(t *testing.T, tenant *bed.Tenant) { openFake(t, tenant, dopplertest.New()).Put("DB", "hush") },
		words: []string{"cannot fetch metadata", "remove it to get the value"},
	},
	{
		name: "ibm-fetch", entries: "data: [{secretKey: v, remoteRef: {key: default/arbitrary/db, metadataPolicy: Fetch}}]",
		open:  openIBM,
		words: []string{"metadataPolicy", "remove it to get the value"},
	},
	{
		name: "ibm-property", entries: "data: [{secretKey: v, remoteRef: {key: default/arbitrary/db, property: user}}]",
		open:  openIBM,
		words: []string{"would get the whole secret", "remove the property"},
	},
	{
		name: "yandex-property", entries: "dataFrom: [{extract: {key: db, property: value}}]",
		open:  func(t *testing.T, tenant *bed.Tenant) { openFake(t, tenant, yandexlockboxtest.New()).Put("db", "hush") },
		words: []string{"would get the whole secret", "remove the property"},
	},
	{
		name: "infisical-import", entries: "dataFrom: [{find: {name: {regexp: .*}}}]",
		open:  openDeniedImport,
		words: []string{"the import of", "needs a project role"},
	},
	{
		name: "google-audience", entries: "data: [{secretKey: v, remoteRef: {key: db}}]",
		open:  openPoolWithOtherAudiences,
		words: []string{"workload identity pool", "serviceAccountRef.audiences"},
	},
}

func openFake(t *testing.T, tenant *bed.Tenant, server providertest.FakeServer) *providertest.Account {
	t.Helper()
	tenant.Bed.MountFake(t, server)
	account := server.NewAccount(t)
	tenant.CreateCredentials(t, account)
	store, err := json.Marshal(cluster.Object{"kind": "SecretStore", "metadata": cluster.Object{"name": "remote"}, "spec": cluster.Object{"provider": account.Store}})
	must(t, err)
	must(t, tenant.Apply(t.Context(), string(store)))
	return account
}

// ibm serves two cases, since the proxy has one handler for a host.
var ibm = ibmtest.New()

func openIBM(t *testing.T, tenant *bed.Tenant) { openFake(t, tenant, ibm).Put("db", `{"user":"hush"}`) }

func openDeniedImport(t *testing.T, tenant *bed.Tenant) {
	server := infisicaltest.New()
	openFake(t, tenant, server).Put("OWN", "hush")
	server.Lock()
	defer server.Unlock()
	server.Newest().Data.Imported = map[string]string{"SHARED": "hush"}
	server.Newest().Data.ImportDenied = true
}

// openPoolWithOtherAudiences has a pool whose provider does not accept its own name as an audience.
func openPoolWithOtherAudiences(t *testing.T, tenant *bed.Tenant) {
	tenant.Bed.Mount(t, "sts.googleapis.com", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error":"invalid_grant","error_description":"The audience in ID Token does not match the expected audience."}`)
	}))
	must(t, tenant.Apply(t.Context(), `{kind: SecretStore, metadata: {name: remote}, spec: {provider: {gcpsm: {projectID: $NS, auth: {workloadIdentityFederation: {
  audience: "//iam.googleapis.com/projects/424242424242/locations/global/workloadIdentityPools/clusters/providers/main", serviceAccountRef: {name: reader}}}}}}}`))
}

func TestDiffNamesWhatAStricterProviderStops(t *testing.T) {
	b := bed.New(t, bed.Options{})
	tenants := map[string]*bed.Tenant{}
	before := map[string]cluster.Object{}
	for _, c := range stricterProviders {
		tenant := b.NewTenant()
		must(t, tenant.SetUp(t.Context()))
		c.open(t, tenant)
		changedDefault{name: c.name, spec: "secretStoreRef: {name: remote}, " + c.entries, old: map[string]string{"v": "old"}}.apply(t, tenant)
		tenants[c.name] = tenant
		before[c.name] = secretOf(t, tenant, c.name)
	}

	result := runAlone(t, b.Env, "", "diff", "-A", "-o", "json").want(t, 1)
	result.without(t, "hush")
	var report struct {
		Items []struct{ Name, Action, Error string }
	}
	must(t, json.Unmarshal([]byte(result.Stdout), &report))
	failures := map[string]string{}
	for _, item := range report.Items {
		if item.Action == "failed" {
			failures[item.Name] = item.Error
		}
	}
	for _, c := range stricterProviders {
		for _, words := range c.words {
			if !strings.Contains(failures[c.name], words) {
				t.Errorf("%s: %q is not in the failure %q", c.name, words, failures[c.name])
			}
		}
	}

	daemon, err := b.Launch()
	must(t, err)
	must(t, daemon.AwaitReady(t.Context()))
	for name, tenant := range tenants {
		failing := cluster.Object{"ready": cluster.Object{"status": "False"}}
		must(t, tenant.Await(t.Context(), 30*time.Second, cluster.Object{"ExternalSecret/" + name: failing}))
		if changed := cmp.Diff(before[name], secretOf(t, tenant, name)); changed != "" {
			t.Errorf("the Secret %s was written:\n%s", name, changed)
		}
	}
}
