package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/akeyless/akeylesstest"
	"syncd/internal/providers/alibaba/alibabatest"
	"syncd/internal/providers/aws/acmtest"
	"syncd/internal/providers/azurekv/azurekvtest"
	"syncd/internal/providers/bitwarden/bitwardentest"
	"syncd/internal/providers/conjur/conjurtest"
	"syncd/internal/providers/doppler/dopplertest"
	"syncd/internal/providers/gitlab/gitlabtest"
	"syncd/internal/providers/ibm/ibmtest"
	"syncd/internal/providers/infisical/infisicaltest"
	"syncd/internal/providers/keepersecurity/keepersecuritytest"
	"syncd/internal/providers/onepassword/onepasswordtest"
	"syncd/internal/providers/oracle/oracletest"
	"syncd/internal/providers/providertest"
	"syncd/internal/providers/scaleway/scalewaytest"
	"syncd/internal/providers/secretserver/secretservertest"
	"syncd/internal/providers/yandexlockbox/yandexlockboxtest"
	"syncd/test/bed"
	"syncd/test/cluster"
)

// opener makes the remote account of a tenant.
type opener func(*testing.T, *bed.Tenant) *providertest.Account

func TestEachProviderSyncs(t *testing.T) {
	d := startDaemon(t, "--loglevel=debug")
	// The subtests mostly wait, so they all run at once, whatever -parallel says.
	var running sync.WaitGroup
	defer running.Wait()
	for name, test := range map[string]struct {
		open         opener
		capabilities string
	}{
		"akeyless":                 {behindProxy(akeylesstest.New()), "ReadWrite"},
		"alibaba":                  {behindProxy(alibabatest.New()), "ReadOnly"},
		"aws certificates":         {behindProxy(acmtest.New()), "ReadWrite"},
		"azurekv":                  {behindProxy(azurekvtest.New()), "ReadWrite"},
		"bitwarden":                {behindProxy(bitwardentest.New()), "ReadWrite"},
		"conjur":                   {behindProxy(conjurtest.New()), "ReadOnly"},
		"crd":                      {openCRD, "ReadOnly"},
		"doppler":                  {behindProxy(dopplertest.New()), "ReadWrite"},
		"gitlab":                   {behindProxy(gitlabtest.New()), "ReadOnly"},
		"ibm":                      {behindProxy(ibmtest.New()), "ReadOnly"},
		"infisical":                {behindProxy(infisicaltest.New()), "ReadWrite"},
		"keepersecurity":           {behindProxy(keepersecuritytest.New()), "ReadWrite"},
		"kubernetes":               {openKubernetes, "ReadWrite"},
		"onepassword":              {behindProxy(onepasswordtest.New()), "ReadWrite"},
		"oracle":                   {behindProxy(oracletest.New()), "ReadWrite"},
		"scaleway":                 {behindProxy(scalewaytest.New()), "ReadWrite"},
		"secretserver":             {behindProxy(secretservertest.New()), "ReadWrite"},
		"webhook":                  {openWebhook, "ReadWrite"},
		"yandexcertificatemanager": {behindProxy(yandexlockboxtest.NewCertificates()), "ReadOnly"},
		"yandexlockbox":            {behindProxy(yandexlockboxtest.New()), "ReadOnly"},
	} {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				tenant := newTenant(t)
				d.syncThrough(t, tenant, test.open(t, tenant), test.capabilities)
			})
		})
	}
}

func (d *daemon) syncThrough(t *testing.T, tenant *bed.Tenant, account *providertest.Account, capabilities string) {
	const marker = "hush-5e1f"
	tenant.CreateCredentials(t, account)
	hidden := asJSON(t, append([]string{marker}, account.Credentials...))
	stored := func(value string) string { return asJSON(t, account.Expected(marker+value)) }
	// Forcing a sync spares the wait for a back-off.
	forced := 0
	expect := func(value, ready string) {
		t.Helper()
		forced++
		d.play(t, tenant, fmt.Sprintf(`
- patch: {ExternalSecret/db: {metadata: {annotations: {force-sync: "%d"}}}}
  within: 40
  expect: {ExternalSecret/db: {ready: %s}}
- expect: {Secret/db: {data: {password: %s}}}
  hidden: %s`, forced, ready, stored(value), hidden))
	}
	const synced = `{status: "True", reason: SecretSynced}`
	d.play(t, tenant, fmt.Sprintf(`
- apply:
  - {kind: SecretStore, metadata: {name: remote}, spec: {provider: %s}}
  - kind: ExternalSecret
    metadata: {name: db}
    spec: {refreshInterval: 2s, secretStoreRef: {name: remote}, target: {deletionPolicy: Delete}, data: [{secretKey: password, remoteRef: %s}]}
  expect:
    Secret/db: {data: {password: %s}}
    SecretStore/remote: {ready: {status: "True"}, status: {capabilities: %s}}`,
		asJSON(t, account.Store), asJSON(t, account.Put("db", marker+"first")), stored("first"), capabilities))

	account.Put("db", marker+"rotated")
	d.play(t, tenant, "- expect: {Secret/db: {data: {password: "+stored("rotated")+"}}}")

	if account.Expire != nil {
		account.Expire()
	}
	account.Put("db", marker+"kept")
	d.play(t, tenant, "- expect: {Secret/db: {data: {password: "+stored("kept")+"}}}")

	before, err := tenant.View(t.Context(), "Secret/db")
	must(t, err)
	for _, class := range []providers.Class{providers.PermissionDenied, providers.Unavailable, providers.Throttled} {
		restore := account.Fail(class)
		expect("kept", `{status: "False", reason: SecretSyncedError}`)
		restore()
		expect("kept", synced)
	}
	d.play(t, tenant, fmt.Sprintf("- expect: {Secret/db: {metadata: {uid: %s}}}", before["metadata"].(cluster.Object)["uid"]))

	account.Remove("db")
	if account.MissingClass != nil {
		// The service does not tell that from a denial, so the target stays.
		expect("kept", `{status: "False", reason: SecretSyncedError}`)
		return
	}
	// A secret that is really gone deletes the target, which shows that the policy was in force during the faults.
	d.play(t, tenant, `- expect: {Secret/db: null, ExternalSecret/db: {ready: {reason: SecretDeleted}}}`)
}

func behindProxy(server providertest.FakeServer) opener {
	return func(t *testing.T, _ *bed.Tenant) *providertest.Account {
		shared.MountFake(t, server)
		return server.NewAccount(t)
	}
}

// mountFaulty serves a host, and returns an Account.Fail for it.
// A refusal quotes the request's credential, as a careless service might.
func mountFaulty(t *testing.T, host string, handler http.HandlerFunc) func(providers.Class) func() {
	var fault atomic.Int32
	shared.Mount(t, host, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := fault.Load(); status != 0 {
			http.Error(w, r.Header.Get("Authorization"), int(status))
			return
		}
		handler(w, r)
	}))
	return func(class providers.Class) func() {
		fault.Store(int32(providertest.StatusOf(class)))
		return func() { fault.Store(0) }
	}
}

func openWebhook(t *testing.T, _ *bed.Tenant) *providertest.Account {
	const token = "webhook-token-91d2"
	var values sync.Map
	account := &providertest.Account{
		Cluster: providertest.WithSecret("auth", map[string]string{"token": token}), Credentials: []string{token},
		Put: func(name, value string) api.RemoteRef {
			values.Store(name, value)
			return api.RemoteRef{Key: name}
		},
		Remove: func(name string) { values.Delete(name) },
	}
	account.Cluster.Secrets["auth"].Labels = map[string]string{"external-secrets.io/type": "webhook"}
	account.Store = providerOf(t, `webhook: {url: "https://shelf.test/{{ .remoteRef.key }}", headers: {Authorization: "Bearer {{ .auth.token }}"},
  secrets: [{name: auth, secretRef: {name: auth}}]}`)
	account.Fail = mountFaulty(t, "shelf.test", func(w http.ResponseWriter, r *http.Request) {
		value, found := values.Load(r.URL.Path[1:])
		switch {
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case !found:
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = io.WriteString(w, value.(string))
		}
	})
	return account
}

func openKubernetes(t *testing.T, tenant *bed.Tenant) *providertest.Account {
	account := openCluster(t, tenant, "cluster.test", "Secret", "stringData", "value")
	account.Store = providerOf(t, tenant.Expand(`kubernetes: {server: {url: "https://cluster.test"}, remoteNamespace: $NS, auth: {serviceAccount: {name: reader}}}`))
	return account
}

func openCRD(t *testing.T, tenant *bed.Tenant) *providertest.Account {
	account := openCluster(t, tenant, "objects.test", "ConfigMap", "data", "data.value")
	account.Store = providerOf(t, `crd: {server: {url: "https://objects.test"}, auth: {serviceAccount: {name: reader}},
  resource: {group: "", version: v1, kind: ConfigMap}, whitelist: {rules: [{name: ^remote-, properties: [^data]}]}}`)
	return account
}

// openCluster reads one kind from the bed's own API server, through a front that can fail.
func openCluster(t *testing.T, tenant *bed.Tenant, host, kind, field, property string) *providertest.Account {
	must(t, tenant.Apply(t.Context(),
		`{kind: Role, metadata: {name: reader}, rules: [{apiGroups: [""], resources: [secrets, configmaps], verbs: [get]}]}`,
		`{kind: RoleBinding, metadata: {name: reader}, roleRef: {kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: reader, namespace: $NS}]}`))
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(shared.Config))
	must(t, err)
	server, err := url.Parse(shared.Config.Host)
	must(t, err)
	front := &httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(server) }}
	var latest, expired atomic.Value // tokens
	return &providertest.Account{
		Cluster: &providertest.Cluster{}, Credentials: []string{"eyJhbGci"}, // how every token begins
		Put: func(name, value string) api.RemoteRef {
			must(t, tenant.Apply(t.Context(), fmt.Sprintf("{kind: %s, metadata: {name: remote-%s}, %s: {value: %s}}", kind, name, field, value)))
			return api.RemoteRef{Key: "remote-" + name, Property: property}
		},
		Remove: func(name string) {
			must(t, step{Delete: []string{kind + "/remote-" + name}}.delete(t.Context(), tenant))
		},
		Expire: func() { expired.Store(latest.Load()) },
		Fail: mountFaulty(t, host, func(w http.ResponseWriter, r *http.Request) {
			token := r.Header.Get("Authorization")
			latest.Store(token)
			if token == expired.Load() {
				r.Header.Set("Authorization", "Bearer expired")
			}
			front.ServeHTTP(w, r)
		}),
	}
}

func providerOf(t *testing.T, text string) (provider api.Provider) {
	must(t, yaml.UnmarshalStrict([]byte(text), &provider))
	return provider
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
