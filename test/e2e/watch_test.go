package e2e

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"syncd/internal/providers/azurekv/azurekvtest"
	"syncd/test/bed"
	"syncd/test/cloud"
)

// together runs subtests that mostly wait all at once, whatever -parallel says.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

func TestWatchedStores(t *testing.T) {
	l := listener{daemon: startDaemon(t)}
	together(t, map[string]func(*testing.T){
		"Secrets Manager": l.watchesSecretsManager, "10,000 secrets": l.listsInPagesOfAHundred,
		"a prefix": l.watchesUnderAPrefix, "Key Vault": l.watchesKeyVault, "Kubernetes": l.watchesKubernetes,
	})
}

func watching(store, interval string) string {
	return fmt.Sprintf("patch: {SecretStore/%s: {metadata: {annotations: {syncd/watch: %s}}}}", store, interval)
}

const deletesTarget = "target: {deletionPolicy: Delete}"

func (l listener) watchesSecretsManager(t *testing.T) {
	tenant := newTenant(t, "sm")
	const finder = "{kind: ExternalSecret, metadata: {name: red}, spec: {secretStoreRef: {name: sm}, dataFrom: [{find: {tags: {team: red}}}]}}"
	l.step(t, tenant, `aws: {secrets: {db: one, gone: one, api: {value: a, tags: {team: red}}}}, apply: [%s, %s, %s],
  expect: {%s, Secret/red: {data: {api: a}}}`, reader("app", "sm", "db", ""), reader("brief", "sm", "gone", deletesTarget), finder, holding("one", "app", "brief"))
	l.step(t, tenant, "aws: {secrets: {db: two}}, %s, expect: {%s}", watching("sm", "5s"), holding("two", "app"))
	l.step(t, tenant, `aws: {secrets: {db: three, gone: null, api: {value: a, tags: {team: blue}}, new: {value: b, tags: {team: red}}}},
  expect: {%s, Secret/brief: null, Secret/red: {data: {new: b}}}`, holding("three", "app"))
	l.step(t, tenant, `aws: {faults: {ListSecrets: AccessDeniedException}},
  expect: {SecretStore/sm: {ready: {status: "True"}, events: "~WatchFailed: .*allow secretsmanager:ListSecrets"}}`)
}

func (l listener) watchesUnderAPrefix(t *testing.T) {
	tenant := newTenant(t, "sm")
	l.step(t, tenant, "patch: {SecretStore/sm: {spec: {provider: {aws: {prefix: shop/}}}}}")
	l.step(t, tenant, "aws: {secrets: {shop/db: one, db: other}}, apply: [%s], expect: {%s}", reader("app", "sm", "db", ""), holding("one", "app"))
	l.step(t, tenant, "aws: {secrets: {shop/db: two}}, %s, expect: {%s}", watching("sm", "5s"), holding("two", "app"))
	l.step(t, tenant, "aws: {secrets: {shop/db: three}}, expect: {%s}", holding("three", "app"))
}

func (l listener) listsInPagesOfAHundred(t *testing.T) {
	tenant := newTenant(t, "sm")
	secrets := map[string]*cloud.Entry{}
	for i := range 10_000 {
		secrets[fmt.Sprint("db-", i)] = &cloud.Entry{Value: "one"}
	}
	tenant.ChangeAWS(cloud.Change{Secrets: secrets})
	l.step(t, tenant, "apply: [%s], expect: {%s}", reader("app", "sm", "db-9999", ""), holding("one", "app"))
	l.step(t, tenant, "aws: {secrets: {db-9999: two}}, %s, within: 60, expect: {%s}, maxCalls: {ListSecrets: 100}", watching("sm", "1h"), holding("two", "app"))
}

func (l listener) watchesKeyVault(t *testing.T) {
	tenant := newTenant(t)
	account := behindProxy(azurekvtest.New())(t, tenant)
	tenant.CreateCredentials(t, account)
	account.Put("db", "one")
	account.Put("gone", "one")
	l.step(t, tenant, "apply: [{kind: SecretStore, metadata: {name: vault}, spec: {provider: %s}}, %s, %s], expect: {%s}",
		asJSON(t, account.Store), reader("app", "vault", "secret/db", ""), reader("brief", "vault", "gone", deletesTarget), holding("one", "app", "brief"))
	account.Put("db", "two")
	l.step(t, tenant, "%s, expect: {%s}", watching("vault", "5s"), holding("two", "app"))
	account.Put("db", "three")
	account.Remove("gone")
	l.step(t, tenant, "expect: {%s, Secret/brief: null}", holding("three", "app"))
}

// allowOwnNamespace makes the store "here", which reaches the tenant's own Secrets with some verbs.
func allowOwnNamespace(t *testing.T, tenant *bed.Tenant, verbs string) {
	authority, err := os.ReadFile(shared.Config.CAFile)
	must(t, err)
	must(t, tenant.Apply(t.Context(),
		`{kind: Role, metadata: {name: reader}, rules: [{apiGroups: [""], resources: [secrets], verbs: [`+verbs+`]}]}`,
		`{kind: RoleBinding, metadata: {name: reader}, roleRef: {kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: reader, namespace: $NS}]}`,
		fmt.Sprintf(`{kind: SecretStore, metadata: {name: here}, spec: {provider: {kubernetes: {server: {url: %q, caBundle: %s}, remoteNamespace: $NS, auth: {serviceAccount: {name: reader}}}}}}`,
			shared.Config.Host, asJSON(t, authority))))
}

func (l listener) watchesKubernetes(t *testing.T) {
	tenant := newTenant(t)
	allowOwnNamespace(t, tenant, "get, list")
	source := func(value string) string {
		return "{kind: Secret, metadata: {name: source}, stringData: {k: " + value + "}}"
	}
	const extracts = "{kind: ExternalSecret, metadata: {name: app}, spec: {secretStoreRef: {name: here}, dataFrom: [{extract: {key: source}}], " + deletesTarget + "}}"
	l.step(t, tenant, "apply: [%s, %s], expect: {%s}", source("one"), extracts, holding("one", "app"))
	l.step(t, tenant, `apply: [%s], %s, expect: {%s, SecretStore/here: {events: "~WatchFailed: .*allow list and watch on secrets"}}`,
		source("two"), watching("here", "1h"), holding("two", "app"))
	allowOwnNamespace(t, tenant, "get, list, watch")
	l.step(t, tenant, "apply: [%s], expect: {%s}", source("three"), holding("three", "app"))
	l.step(t, tenant, "delete: [Secret/source], expect: {Secret/app: null}")
}
