package lint

import (
	"fmt"
	"strings"
	"testing"
)

// pushing is a PushSecret of the Secret that has its own name, to the cluster store "all".
func pushing(namespace, name, spec string) string {
	const common = "secretStoreRefs: [{name: all, kind: ClusterSecretStore}], selector: {secret: {name: %s}}, %s"
	text := document("PushSecret", fmt.Sprintf("name: %s, namespace: %s", name, namespace), fmt.Sprintf(common, name, spec))
	return strings.Replace(text, "/v1", "/v1alpha1", 1)
}

func entry(secretKey, remoteRef string) string {
	return fmt.Sprintf("{match: {secretKey: '%s', remoteRef: {%s}}}", secretKey, remoteRef)
}

func TestPushesToOneDestination(t *testing.T) {
	const (
		aws        = "aws: {service: SecretsManager, region: eu-west-1}"
		referent   = "aws: {service: SecretsManager, region: eu-west-1, auth: {jwt: {serviceAccountRef: {name: a}}}}"
		github     = "github: {appID: 1, installationID: 1, organization: o, auth: {privateKey: {name: a, key: b, namespace: c}}}"
		kubernetes = "kubernetes: {auth: {serviceAccount: {name: a, namespace: b}}}"
		akeyless   = "akeyless: {akeylessGWApiURL: 'https://a', authSecretRef: {kubernetesAuth: {accessID: a, k8sConfName: b, serviceAccountRef: {name: a, namespace: b}}}}"
	)
	data := func(entries ...string) string { return "data: [" + strings.Join(entries, ", ") + "]" }
	toK := data(entry("x", "remoteKey: k"))
	first := pushing("shop", "a", toK)
	sameSource := func(spec string) string {
		return strings.Replace(pushing("shop", "b", spec), "secret: {name: b}", "secret: {name: a}", 1)
	}
	into := func(namespace string) string {
		return "data: [{match: {secretKey: x, remoteRef: {remoteKey: k, property: p}}, " +
			"metadata: {apiVersion: kubernetes.external-secrets.io/v1alpha1, kind: PushSecretMetadata, spec: {remoteNamespace: " + namespace + "}}}]"
	}
	whole := data(entry("", "remoteKey: k"))
	fanOut := strings.Replace(document("ClusterPushSecret", "name: c", "namespaceSelectors: [{}], pushSecretSpec: "+
		"{secretStoreRefs: [{name: all, kind: ClusterSecretStore}], selector: {secret: {name: a}}, "+toK+"}"), "/v1", "/v1alpha1", 1) +
		"---\n{apiVersion: v1, kind: Namespace, metadata: {name: one}}\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: two}}\n"
	for name, test := range map[string]struct{ provider, text, want string }{
		"two sources":          {aws, first + pushing("shop", "b", toK), "10: warning|also written by PushSecret shop/a at a.yaml:5, from another source|[push-conflict]"},
		"one source":           {aws, first + sameSource(toK), ""},
		"another key of it":    {aws, first + sameSource(data(entry("y", "remoteKey: k"))), "warning|from another source"},
		"another template":     {aws, first + sameSource(toK+", template: {data: {x: a}}"), "warning|from another source"},
		"another remote key":   {aws, first + pushing("shop", "b", data(entry("x", "remoteKey: K"))), ""},
		"two properties":       {aws, pushing("shop", "a", data(entry("x", "remoteKey: k, property: a"), entry("y", "remoteKey: k, property: b"))), ""},
		"only if absent":       {aws, first + pushing("shop", "b", toK+", updatePolicy: IfNotExists"), ""},
		"seeded first":         {aws, pushing("shop", "b", toK+", updatePolicy: IfNotExists") + first, ""},
		"two namespaces":       {aws, first + pushing("blog", "a", toK), "warning|PushSecret shop/a"},
		"an account for each":  {referent, first + pushing("blog", "a", toK), ""},
		"fanned out":           {aws, fanOut, `warning|both of the namespaces "one" and "two"`},
		"said once":            {aws, pushing("shop", "a", data(entry("x", "remoteKey: k"), entry("y", "remoteKey: k"))), "error|[invalid-spec]"},
		"a bundle":             {aws, pushing("shop", "a", toK+", dataTo: [{storeRef: {name: all, kind: ClusterSecretStore}, remoteKey: k}]"), "warning|spec.dataTo[0].remoteKey|by spec.data[0]"},
		"a property ignored":   {github, pushing("shop", "a", data(entry("x", "remoteKey: k, property: a"), entry("y", "remoteKey: K, property: b"))), "error|by spec.data[0]|does not tell"},
		"one key, spelt twice": {github, pushing("shop", "a", data(entry("x", "remoteKey: k"), entry("x", "remoteKey: K"))), ""},
		"spelt otherwise":      {github, first + sameSource(data(entry("x", "remoteKey: K"))), "warning|does not tell"},
		"two places":           {kubernetes, pushing("shop", "a", into("one")) + pushing("shop", "b", into("two")), ""},
		"one place":            {kubernetes, pushing("shop", "a", into("one")) + pushing("shop", "b", into("one")), "warning|[push-conflict]"},
		"whole secrets":        {aws, pushing("shop", "a", whole) + pushing("shop", "b", whole), "warning|[push-conflict]"},
		"merged secrets":       {akeyless, pushing("shop", "a", whole) + pushing("shop", "b", whole), ""},
		"filled in later":      {aws, strings.ReplaceAll(first+pushing("shop", "b", toK), "remoteKey: k", "remoteKey: $APP"), "warning|[placeholder]"},
	} {
		store := document("ClusterSecretStore", "name: all", "provider: {"+test.provider+"}")
		expect(t, name, lint(t, map[string]string{"a.yaml": test.text, "b.yaml": store}), test.want)
	}

	store := document("ClusterSecretStore", "name: all", "provider: {"+aws+"}")
	expect(t, "one for each cluster", lint(t, map[string]string{"a/x.yaml": first, "b/x.yaml": pushing("shop", "a", whole), "s.yaml": store}), "")
	expect(t, "rivals apart", lint(t, map[string]string{"a/x.yaml": first, "b/x.yaml": pushing("shop", "b", toK), "s.yaml": store}), "warning|if both go to one cluster")
}
