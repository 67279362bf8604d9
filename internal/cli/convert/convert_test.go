package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"syncd/internal/api"
	"syncd/internal/cli/manifest"
	"syncd/internal/render"
	"syncd/internal/secret"
)

const (
	kesHead = "apiVersion: kubernetes-client.io/v1\nkind: ExternalSecret\nmetadata: {name: app, namespace: shop, labels: {own: label}}\nspec:\n  "
	onAWS   = kesHead + "backendType: secretsManager\n  "
	onSSM   = kesHead + "backendType: systemManager\n  "
	onVault = kesHead + "backendType: vault\n  "
	onIBM   = kesHead + "backendType: ibmcloudSecretsManager\n  "
	oneKey  = "data: [{key: plain, name: p}]\n  "
)

func testOptions() options {
	return options{
		PollInterval: 10 * time.Second, AWSRegion: "eu-west-1", AzureDNSSuffix: "vault.azure.net", VaultAddr: "https://vault.example.com", VaultRole: "kes",
		VaultMountPoint: "k8s", IBMEndpoint: "https://ibm.example.com", AkeylessEndpoint: "https://akeyless.example.com", AlibabaRegion: "cn-hangzhou",
		Credentials: map[string]string{"ibm": "kes/keys", "akeyless": "kes/keys", "alibaba": "kes/keys"},
		Limits:      Limits{RoleAnnotation: "example.com/roles", KeyAnnotation: "example.com/keys"},
	}
}

func read(t *testing.T, text string) *manifest.Set {
	t.Helper()
	set := &manifest.Set{}
	if err := set.Add("in.yaml", strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	return set
}

func convertText(t *testing.T, text string, options options) *conversion {
	t.Helper()
	result, err := convertAll(read(t, text), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// converted gives the output's documents, read as a user's file would be.
func converted(t *testing.T, text string, options options) []*manifest.Document {
	t.Helper()
	result := convertText(t, text, options)
	set := read(t, string(result.Manifests))
	if len(result.Refusals) > 0 || len(set.Errors) > 0 || set.Documents[0].Templated {
		t.Fatalf("%s\ngave %v, %v\n%s", text, result.Refusals, set.Errors, result.Manifests)
	}
	return set.Documents
}

var remote = secret.Map{
	"plain":         secret.Value("<a&b>"),
	"json":          secret.Value(`{"s": "x y", "n": 7, "t": true, "o": { "l": [ 1, {"k": "v"} ] }, "a.b": "literal", "a": {"b": "nested", "c.d": "e"}, "w*": "star", "wx": "x", ".rc": "dot", "b64": "AP8=", "empty": ""}`),
	"first":         secret.Value(`{"a": "1", "b": "1", "c": "1", "list": [ 1, 2 ], "empty": ""}`),
	"second":        secret.Value(`{"b": "2", "c": "2"}`),
	"kv/data/app":   secret.Value(`{"n":1000000,"url":"a\u0026b"}`),
	"arbitrary/id":  secret.Value("text"),
	"/app/one":      secret.Value("1"),
	"/app/deep/two": secret.Value("2"),
	"/apple/three":  secret.Value("3"),
}

// secretOf takes the converted object through the daemon's rendering.
func secretOf(t *testing.T, text string) *render.Output {
	t.Helper()
	var es api.ExternalSecret
	_, failure := converted(t, text, testOptions())[1].Decode(&es)
	values := secret.Map{}
	for _, from := range es.Spec.DataFrom {
		var entry render.Entry
		var err error
		if from.Find != nil {
			found := maps.Clone(remote)
			maps.DeleteFunc(found, func(name string, _ secret.Value) bool {
				return !regexp.MustCompile(from.Find.Name.Regexp).MatchString(name)
			})
			entry, err = render.Found(t.Context(), found, false, &from)
		} else {
			entry, err = render.Extracted(t.Context(), &secret.Document{Value: remote[from.Extract.Key]}, &from)
		}
		maps.Copy(values, entry.Values)
		failure = errors.Join(failure, err)
	}
	for _, data := range es.Spec.Data {
		value, _, err := render.Data(t.Context(), &secret.Document{Value: remote[data.RemoteRef.Key]}, &data.RemoteRef)
		values[data.SecretKey] = value
		failure = errors.Join(failure, err)
	}
	out, err := render.Renderer{}.Secret(t.Context(), &es, values, nil)
	if err := errors.Join(failure, err); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestSameBytesAsKES(t *testing.T) {
	type data = map[string]string
	property := func(path string) string {
		return onAWS + fmt.Sprintf("data: [{key: json, name: p, property: %q}]", path)
	}
	for text, want := range map[string]data{
		onAWS + oneKey:                  {"p": "<a&b>"},
		property("s"):                   {"p": "x y"},
		property("n"):                   {"p": "7"},
		property("t"):                   {"p": "true"},
		property("empty"):               {"p": ""},
		property("o"):                   {"p": `{"l":[1,{"k":"v"}]}`},
		property("o.l[1].k"):            {"p": "v"},
		property("o.l.0"):               {"p": "1"},
		property("a.b"):                 {"p": "literal"},
		property(`a["c.d"]`):            {"p": "e"},
		property("['a.b']"):             {"p": "literal"},
		property("w*"):                  {"p": "star"},
		property(".rc"):                 {"p": "dot"},
		onSSM + "data: [{path: /app/}]": {"one": "1"},
		onSSM + "data: [{path: /app, recursive: true}]":                                             {"one": "1", "two": "2"},
		onVault + "data: [{key: kv/data/app, name: p}]":                                             {"p": `{"n":1000000,"url":"a&b"}`},
		onIBM + "data: [{key: id, secretType: arbitrary, name: p}]":                                 {"p": `{"payload":"text"}`},
		onAWS + "data: [{key: json, name: p, property: b64, isBinary: true}]":                       {"p": "\x00\xff"},
		onAWS + "properties: [{key: first, name: p}, {key: plain, name: p}]":                        {"p": "<a&b>"},
		onAWS + oneKey + "template: {stringData: {p: '[<%= data.p %>]'}}":                           {"p": "[<a&b>]"},
		onAWS + oneKey + "template: {data: {p: eA==, q: e3sgLnAgfX0=, r: AP8=}}":                    {"p": "<a&b>", "q": "{{ .p }}", "r": "\x00\xff"},
		onAWS + oneKey + "template: {data: {q: eA==}, stringData: {q: z}}":                          {"p": "<a&b>", "q": "z"},
		onAWS + oneKey + `template: {stringData: {q: '{<%- data["p"] %>}${data.p}<%= data.no %>'}}`: {"p": "<a&b>", "q": "{&lt;a&amp;b&gt;}<a&b>"},
		onAWS + "data: [{key: plain, name: c}]\n  dataFromWithOptions: [{key: second}]\n  dataFrom: [first]\n  template: {data: {a: eA==, empty: eA==, z: AP8=}}": {
			"a": "1", "b": "2", "c": "<a&b>", "list": "[1,2]", "empty": "", "z": "\x00\xff",
		},
	} {
		out := secretOf(t, text)
		got := data{}
		for key, value := range out.Data {
			got[key] = string(value)
		}
		if !maps.Equal(got, want) || len(out.Labels) > 0 || out.Type != "Opaque" {
			t.Errorf("%s\ngot %q of type %s with labels %v, want %q", text, got, out.Type, out.Labels, want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	pieces := []string{"{", "{{", "}}", "}", "-", " ", "\n", "\t", "\r", `"`, "'", "`", ".p", "/*", "\\", "#", ": ", "no", "1:2", "é", "\u2028", "---", "<<", "~", "<%= data.p %>"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var text string
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		quoted, _ := json.Marshal(text)
		out := secretOf(t, fmt.Sprintf("%stemplate: {stringData: {q: %s}, metadata: {annotations: {q: %[2]s}}}", onAWS+oneKey, quoted))
		if want := strings.ReplaceAll(text, "<%= data.p %>", "<a&b>"); string(out.Data["q"]) != want || out.Annotations["q"] != want {
			t.Errorf("%q gave %q and %q", text, string(out.Data["q"]), out.Annotations["q"])
		}
	}
}

func TestRefusalsNameFileLineAndField(t *testing.T) {
	const limited = "\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {example.com/"
	for text, want := range map[string]string{
		kesHead + "backendType: other\n  " + oneKey:                              "5 spec.backendType",
		kesHead + "backendType: azureKeyVault\n  keyVaultName: a/b\n  " + oneKey: "6 spec.keyVaultName",
		onAWS:                                                       "4 spec.data",
		onAWS + oneKey + "rolearn: x":                               "7 spec.rolearn",
		onAWS + "data: [{key: 12, name: p}]":                        "6 spec.data[0].key",
		onAWS + "data: [{key: k, name: a/b}]":                       "6 spec.data[0].name",
		onAWS + "data: [{name: p}]":                                 "6 spec.data[0].key",
		onAWS + "data: [{path: /app}]":                              "6 spec.data[0].path",
		onAWS + "dataFrom: [{key: k}]":                              "6 spec.dataFrom[0]",
		onSSM + "data: [{path: /a, key: k}]":                        "6 spec.data[0].path",
		onVault + "dataFrom: [kv/app]":                              "6 spec.dataFrom[0]",
		onIBM + oneKey:                                              "6 spec.data[0].secretType",
		onAWS + oneKey + "template: {data: {q: plain text}}":        `7 spec.template.data["q"]`,
		onAWS + oneKey + "template: {type: '<%= data.p %>'}":        "7 spec.template.type",
		onAWS + oneKey + "template: {metadata: {namespace: other}}": "7 spec.template.metadata.namespace",
		onAWS + oneKey + "template: {metadata: {labels: {a: 1}}}":   `7 spec.template.metadata.labels["a"]`,
		onAWS + oneKey + "template:\n    stringData:\n      a.b: <%= JSON.parse(data.p).x %>":                `9 spec.template.stringData["a.b"]`,
		onAWS + oneKey + "template: {stringData: {q: '<% data.p %>'}}":                                       `7 spec.template.stringData["q"]`,
		onAWS + oneKey + "template: {stringData: {q: '${HOME}'}}":                                            `7 spec.template.stringData["q"]`,
		onAWS + oneKey + "roleArn: arn:aws:iam::123456789012:role/admin" + limited + "roles: role/shop}}}":   "7 spec.roleArn",
		onAWS + oneKey + limited + "keys: plain}}}":                                                          "3 metadata.namespace",
		onAWS + oneKey + limited + "keys: shop/}}}":                                                          "6 spec.data[0].key",
		onAWS + oneKey + "\n---\n" + onSSM + oneKey:                                                          "11 metadata.name",
		"{apiVersion: external-secrets.io/v2, kind: ExternalSecret, metadata: {name: app, namespace: shop}}": "1 apiVersion",
	} {
		line, field, _ := strings.Cut(want, " ")
		want = "in.yaml:" + line + ": ExternalSecret shop/app: " + field + ": "
		if result := convertText(t, text, testOptions()); len(result.Manifests) > 0 || !strings.Contains(fmt.Sprint(result.Refusals), want) {
			t.Errorf("%s\ngot %v, want %s", text, result.Refusals, want)
		}
	}
}

func wantSpec(t *testing.T, document *manifest.Document, want string) {
	t.Helper()
	var got, wanted any
	if err := errors.Join(json.Unmarshal(document.Spec(), &got), yaml.Unmarshal([]byte(want), &wanted)); err != nil || !reflect.DeepEqual(got, wanted) {
		t.Errorf("got %s, want %s (%v)", document.Spec(), want, err)
	}
}

func TestStores(t *testing.T) {
	options := testOptions()
	options.AWSIntermediateRole = "arn:aws:iam::123456789012:role/hub"
	options.VaultNamespace = "team"
	options.AzureEnvironment = "AzureChinaCloud"
	options.Credentials["azure"] = "kes/keys"
	options.ServiceAccounts = map[string]string{"vault": "kes/kes", "gcp": "kes/kes"}
	key := func(name string) string { return "{namespace: kes, name: keys, key: " + name + "}" }
	const account = "serviceAccountRef: {namespace: kes, name: kes}"
	for spec, provider := range map[string]string{
		"systemManager\n  region: us-east-1\n  roleArn: arn:aws:iam::123456789012:role/app": "aws: {service: ParameterStore, region: us-east-1, " +
			"role: 'arn:aws:iam::123456789012:role/app', additionalRoles: ['arn:aws:iam::123456789012:role/hub']}",
		"secretManager":                       "aws: {service: SecretsManager, region: eu-west-1}",
		"gcpSecretsManager\n  projectId: app": "gcpsm: {projectID: app, auth: {workloadIdentity: {" + account + "}}}",
		"vault\n  kvVersion: 1\n  vaultRole: app": "vault: {server: 'https://vault.example.com', namespace: team, version: v1, " +
			"auth: {kubernetes: {mountPath: k8s, role: app, " + account + "}}}",
		"azureKeyVault\n  keyVaultName: app": "azurekv: {vaultUrl: 'https://app.vault.azure.net', environmentType: ChinaCloud, authSecretRef: {clientId: " +
			key("AZURE_CLIENT_ID") + ", tenantId: " + key("AZURE_TENANT_ID") + ", clientSecret: " + key("AZURE_CLIENT_SECRET") + "}}",
		"akeyless": "akeyless: {akeylessGWApiURL: 'https://akeyless.example.com', authSecretRef: {secretRef: {accessID: " + key("AKEYLESS_ACCESS_ID") +
			", accessType: " + key("AKEYLESS_ACCESS_TYPE") + ", accessTypeParam: " + key("AKEYLESS_ACCESS_TYPE_PARAM") + "}}}",
		"alicloudSecretsManager": "alibaba: {regionID: cn-hangzhou, auth: {secretRef: {accessKeyIDSecretRef: " + key("ALICLOUD_ACCESS_KEY_ID") +
			", accessKeySecretSecretRef: " + key("ALICLOUD_ACCESS_KEY_SECRET") + "}}}",
	} {
		documents := converted(t, kesHead+oneKey+"controllerId: blue\n  backendType: "+spec, options)
		wantSpec(t, documents[0], "{controller: blue, conditions: [{namespaces: [shop]}], provider: {"+provider+"}}")
	}
}

func TestVersionsAndPolling(t *testing.T) {
	options := testOptions()
	options.PollInterval = 0
	text := strings.Replace(onAWS, ", namespace: shop", "", 1) +
		"type: kubernetes.io/tls\n  data: [{key: k, name: a, versionStage: OLD}, {key: k, name: b, versionStage: OLD, versionId: id}]"
	documents := converted(t, text, options)
	wantSpec(t, documents[1], "{refreshPolicy: OnChange, secretStoreRef: {kind: SecretStore, name: "+documents[0].Name+"}, target: {template: {type: kubernetes.io/tls}}, "+
		"data: [{secretKey: a, remoteRef: {key: k, version: OLD}}, {secretKey: b, remoteRef: {key: k, version: uuid/id}}]}")
}

func TestStoresAreSharedWithinANamespaceOnly(t *testing.T) {
	one := onAWS + oneKey
	text := strings.Join([]string{one, one, strings.Replace(one, "app", "web", 1), strings.Replace(one, "shop", "bank", 1)}, "\n---\n")
	documents := converted(t, text, testOptions())
	if alone := converted(t, one, testOptions()); len(documents) != 5 || !slices.Equal(documents[1].JSON, alone[0].JSON) {
		t.Errorf("want two stores, of which shop's is the same as when converted alone; got %v", documents)
	}
}

func TestLimitsFromFlags(t *testing.T) {
	const namespace = "\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {keys: ^plain$}}}"
	for _, c := range []struct {
		limits  Limits
		refusal string
	}{
		{Limits{Watched: []string{"bank"}}, "--watched-namespaces"},
		{Limits{Enforce: true, KeyAnnotation: "absent"}, "lacks the annotation absent"},
		{Limits{KeyAnnotation: "keys"}, "set syncd/allow-keys on the stores"},
		{Limits{Watched: []string{"shop"}, Enforce: true, KeyAnnotation: "keys", DropKeyLimits: true}, "[]"},
	} {
		options := testOptions()
		options.Limits = c.limits
		if got := fmt.Sprint(convertText(t, onAWS+oneKey+namespace, options).Refusals); !strings.Contains(got, c.refusal) {
			t.Errorf("%+v: got %s, want %s", c.limits, got, c.refusal)
		}
	}
}

func TestWhatIsLeftOutIsNoted(t *testing.T) {
	result := convertText(t, onAWS+"projectId: p\n  data: [{key: k, name: p, version: 2}]\n---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: hidden}}", testOptions())
	for _, want := range []string{"in.yaml:6: ExternalSecret shop/app: spec.projectId", "spec.data[0].version", "in.yaml:9: Secret s is left out"} {
		if notes := strings.Join(result.Notes, "\n"); !strings.Contains(notes, want) || strings.Contains(notes+string(result.Manifests), "hidden") {
			t.Errorf("want %q and no value in:\n%s\n%s", want, notes, result.Manifests)
		}
	}
}

func TestOldESOVersions(t *testing.T) {
	const template = "secretStoreRef: {name: s}, target: {template: {data: {a: b}"
	for _, c := range []struct{ version, kind, spec, wantVersion, want string }{
		{"v1alpha1", "ExternalSecret", template + "}}, dataFrom: [{key: k, property: p, conversionStrategy: Default}]", "v1", template + ", engineVersion: v1}}, dataFrom: [{extract: {key: k, property: p}}]"},
		{"v1beta1", "ExternalSecret", template + "}}, dataFrom: [{extract: {key: k}}]", "v1", template + "}}, dataFrom: [{extract: {key: k}}]"},
		{"v1beta1", "ExternalSecret", "target: {name: '${APP}'}", "v1", "target: {name: '${APP}'}"},
		{"v1alpha1", "SecretStore", "provider: {kubernetes: {auth: {serviceAccount: {serviceAccount: {name: a}}}}}", "v1", "provider: {kubernetes: {auth: {serviceAccount: {name: a}}}}"},
		{"v1beta1", "ClusterSecretStore", "refreshInterval: 3600000, provider: {senhasegura: {url: u}}", "v1", "refreshInterval: 3600000, provider: {senhasegura: {url: u}}"},
		{"v1alpha1", "PushSecret", "secretStoreRefs: [{name: s}], selector: {secret: {name: s}}", "v1alpha1", "secretStoreRefs: [{name: s}], selector: {secret: {name: s}}"},
	} {
		text := fmt.Sprintf("{apiVersion: external-secrets.io/%s, kind: %s, metadata: {name: a, uid: gone}, spec: {%s}, status: {}}", c.version, c.kind, c.spec)
		document := converted(t, text, testOptions())[0]
		wantSpec(t, document, "{"+c.want+"}")
		if document.Version() != c.wantVersion || strings.Contains(string(document.JSON), "gone") {
			t.Errorf("%s\ngave %s", text, document.JSON)
		}
	}
}
