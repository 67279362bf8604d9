package notification

import (
	"fmt"
	"runtime"
	"testing"

	"sigs.k8s.io/yaml"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/providers/aws"
	"syncd/internal/providers/azurekv"
	"syncd/internal/providers/fake"
	"syncd/internal/providers/gcp"
	"syncd/internal/providers/vault"
	"syncd/internal/reconcile/reconciletest"
	"syncd/internal/store"
)

var (
	registry = providers.NewRegistry(aws.Provider(), azurekv.Provider(), gcp.Provider(), vault.Provider(), fake.Provider())
	app      = kube.Key{Namespace: "shop", Name: "app"}
	appStore = store.ID{Kind: api.KindSecretStore, Namespace: "shop", Name: "main"}
)

const (
	secretARN    = "arn:aws:secretsmanager:eu-west-1:111122223333:secret:"
	parameterARN = "arn:aws:ssm:eu-west-1:111122223333:parameter"
	sm           = "aws: {service: SecretsManager, region: eu-west-1}"
	ps           = "aws: {service: ParameterStore, region: eu-west-1}"
	azure        = "azurekv: {vaultUrl: 'https://shop.vault.azure.net', authType: ManagedIdentity}"
	kv           = "vault: {server: 'https://vault.test', path: kv, auth: {tokenSecretRef: {name: t, key: t}}}"
	anyMount     = "vault: {server: 'https://vault.test', auth: {tokenSecretRef: {name: t, key: t}}}"
	fakeStore    = "fake: {data: []}"
)

func asJSON(t testing.TB, format string, args ...any) []byte {
	t.Helper()
	text, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// testIndex is an index over the objects of a fake cluster.
type testIndex struct {
	*index
	kind *reconciletest.Kind
}

func newTestIndex(t testing.TB) testIndex {
	kind := reconciletest.New(t).Kind(api.KindExternalSecret)
	x := testIndex{index: newIndex(kind), kind: kind}
	kind.OnChange(x.objectChanged)
	return x
}

func (x testIndex) putStore(t testing.TB, provider string) {
	t.Helper()
	definition, err := store.Parse(appStore.Kind, asJSON(t, "provider: {%s}", provider), registry)
	if err != nil {
		t.Fatal(err)
	}
	x.setStore(appStore, definition, nil)
}

func (x testIndex) putObject(entries string) {
	x.kind.Apply(app.Name, "spec: {data: null, dataFrom: null}")
	x.kind.Apply(app.Name, "spec: {secretStoreRef: {name: main}, "+entries+"}")
}

func key(name string) string {
	return fmt.Sprintf("data: [{secretKey: k, remoteRef: {key: %q}}]", name)
}
func find(query string) string { return "dataFrom: [{find: {" + query + "}}]" }

func secretChange(name string) providers.Change {
	return providers.Change{Provider: "aws", Service: "SecretsManager", Account: "111122223333", Region: "eu-west-1", Name: name, ID: secretARN + name + "-Qx7LmZ"}
}

func TestWhatAChangeConcerns(t *testing.T) {
	const (
		prefixed = "aws: {service: SecretsManager, region: eu-west-1, prefix: shop/}"
		google   = "gcpsm: {projectID: shop}"
	)
	db := secretChange("shop/db")
	parameter := func(name string) providers.Change {
		return providers.Change{Provider: "aws", Service: "ParameterStore", Region: "eu-west-1", Name: name}
	}
	inGoogle := func(project, location string) providers.Change {
		return providers.Change{Provider: "gcpsm", Account: project, Region: location, Name: "db"}
	}
	inVault := func(name string) providers.Change { return providers.Change{Provider: "vault", Name: name} }
	for _, test := range []struct {
		store, entries string
		change         providers.Change
		want           bool
	}{
		{sm, key("shop/db"), db, true},
		{sm, "dataFrom: [{extract: {key: shop/db}}]", db, true},
		{sm, key("shop/db2"), db, false},
		{sm, key("/shop/db"), db, false},
		{sm, key(secretARN + "shop/db-Qx7LmZ"), db, true},
		{sm, key(secretARN + "shop/db-Qx7LmZ"), providers.Change{Provider: "aws", Name: "shop/db"}, true},
		{sm, key(secretARN + "shop/db"), db, true},
		{sm, key(secretARN + "shop/db-master"), db, false},
		{sm, key(secretARN + "shop/db-master"), secretChange("shop/db-master"), true},
		{sm, key("arn:aws:secretsmanager:eu-west-1:999999999999:secret:shop/db"), db, false},
		{"aws: {service: SecretsManager, region: us-east-1}", key("shop/db"), db, false},
		{prefixed, key("db"), db, true},
		{prefixed, key("shop/db"), db, false},
		{"aws: {service: SecretsManager, region: eu-west-1, prefix: '" + secretARN + "'}", key("shop/db"), db, true},
		{sm, "data: [{secretKey: k, remoteRef: {key: shop/db}, sourceRef: {storeRef: {name: other}}}]", db, false},
		{sm, key("shop/db") + ", dataFrom: [{sourceRef: {generatorRef: {kind: Password, name: p}}}]", db, true},
		{sm, find("name: {regexp: db$}"), db, true},
		{sm, find("name: {regexp: ^db}"), db, false},
		{sm, find("name: {regexp: '('}"), db, false},
		{sm, find("name: {regexp: 'too-large-to-keep-x{1000}'}"), db, true},
		{sm, find("tags: {a: b}, path: shop"), db, true},
		{sm, find("tags: {a: b}, path: blog"), db, false},
		{prefixed, find("name: {regexp: db}"), secretChange("blog/db"), false},

		{ps, key("shop/db"), db, false},
		{ps, key("/aws/reference/secretsmanager/shop/db"), db, true},
		{ps, key("/db"), parameter("db"), true},
		{ps, key("db:live"), parameter("/db"), true},
		{ps, key(parameterARN + "/shop/db:3"), parameter("/shop/db"), true},
		{ps, find("path: /shop, name: {regexp: .*}"), parameter("/shop/a/db"), true},
		{ps, find("path: /shop, name: {regexp: .*}"), parameter("/shopping/db"), false},
		{ps, find("name: {regexp: ^db}"), parameter("/db"), true},
		{sm, find("name: {regexp: .*}"), parameter("/db"), false},

		{google, key("db"), inGoogle("555", ""), true},
		{google, key("db"), inGoogle("blog", ""), false},
		{"gcpsm: {projectID: '556'}", key("db"), inGoogle("555", ""), false},
		{google, key("db"), inGoogle("shop", "europe-west4"), false},
		{"gcpsm: {projectID: shop, location: europe-west4}", key("db"), inGoogle("shop", "europe-west4"), true},
		{google, find("path: d, tags: {a: b}"), inGoogle("555", ""), true},
		{google, find("name: {regexp: api}"), inGoogle("555", ""), false},
		{google, key("db"), secretChange("db"), false},

		{kv, key("shop/db"), inVault("kv/data/shop/db"), true},
		{kv, key("kv/data/shop/db"), inVault("shop/db"), true},
		{kv, key("shop/db"), inVault("other/shop/db"), false},
		{anyMount, key("kv/shop/db"), inVault("kv/data/shop/db"), true},
		{kv, find("path: shop, name: {regexp: ^shop/db$}"), inVault("kv/shop/db"), true},
		{kv, find("name: {regexp: ^db$}"), inVault("db"), true},
		{kv, find("path: blog, name: {regexp: db}"), inVault("kv/shop/db"), false},
		{anyMount, find("path: kv/shop, name: {regexp: ^kv/shop/db$}"), inVault("kv/data/shop/db"), true},
		{anyMount, find("path: kv, name: {regexp: ^kv/db$}"), inVault("kv/db"), true},

		{azure, key("cert/db"), providers.Change{Provider: "azurekv", Name: "db"}, true},
		{azure, key("cert/db"), providers.Change{Provider: "azurekv", Name: "cert/db"}, true},
		{azure, find("name: {regexp: ^db}"), providers.Change{Provider: "azurekv", Name: "secret/db"}, true},
		{azure, find("name: {regexp: ^db}"), providers.Change{Provider: "azurekv", Name: "api"}, false},

		{fakeStore, key("db"), providers.Change{Provider: "fake", Name: "db"}, true},
		{fakeStore, key("db"), providers.Change{Provider: "fake", Name: "api"}, false},
	} {
		x := newTestIndex(t)
		x.putStore(t, test.store)
		x.putObject(test.entries)
		if _, got := x.match(test.change)[app]; got != test.want {
			t.Errorf("store {%s}, %s, change %+v: matched is %t", test.store, test.entries, test.change, got)
		}
	}
}

func TestIndexFollowsEdits(t *testing.T) {
	x := newTestIndex(t)
	expect := func(when, name, wantKey string) {
		t.Helper()
		if got := x.match(secretChange(name))[app].Key; got != wantKey {
			t.Errorf("%s, %s gives the key %q, want %q", when, name, got, wantKey)
		}
	}
	x.putObject(key("db") + ", " + find("name: {regexp: ^found}"))
	expect("before the store", "db", "")
	x.putStore(t, sm)
	expect("with the store", "db", "db")
	expect("with the store", "found", "found")
	x.putStore(t, "aws: {service: SecretsManager, region: eu-west-1, prefix: shop/}")
	expect("under a prefix", "db", "")
	expect("under a prefix", "shop/db", "db")
	x.putObject(key("api"))
	expect("after an edit", "shop/db", "")
	expect("after an edit", "shop/api", "api")
	x.kind.Delete(app.Name)
	expect("without the object", "shop/api", "")
	if s := x.stores[appStore]; len(s.users)+len(s.finds) != 0 {
		t.Errorf("entries outlive their objects: %v %v", s.users, s.finds)
	}
	x.putObject(key("api"))
	x.setStore(appStore, nil, nil)
	expect("without the store", "shop/api", "")
}

// BenchmarkIndex reports the memory that the index holds for 10,000 objects, and the time of one event.
func BenchmarkIndex(b *testing.B) {
	x := newTestIndex(b)
	for i := range 10_000 {
		x.kind.Apply(fmt.Sprint("app-", i), "spec: {secretStoreRef: {name: main}, "+key(fmt.Sprint("shop/db-", i))+"}")
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	before := heap()
	x.putStore(b, sm)
	for b.Loop() {
		if concerned := x.match(secretChange("shop/db-7")); len(concerned) != 1 {
			b.Fatalf("the change concerns %v", concerned)
		}
	}
	b.ReportMetric(heap()-before, "MiB")
	runtime.KeepAlive(x)
}
