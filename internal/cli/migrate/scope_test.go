package migrate

import (
	"strings"
	"testing"

	"syncd/internal/cli"
)

func TestPredictionHasTheScopeOfSyncd(t *testing.T) {
	const (
		es    = "{kind: ExternalSecret, metadata: {name: db, namespace: shop, labels: {team: a}}, spec: {}}"
		store = "{kind: ClusterSecretStore, metadata: {name: all}}"
		blue  = "{kind: SecretStore, metadata: {name: blue, namespace: shop}, spec: {controller: blue}}"
		push  = "{kind: ClusterPushSecret, metadata: {name: out}}"
	)
	for _, c := range []struct{ name, flagsOfESO, values, object, want string }{
		{"as ESO", "--namespace=shop --controller-class=blue", "{}", blue, ""},
		{"as ESO, out of scope", "--namespace=bank", "{}", es, "--namespace=bank"},
		{"narrowed", "", "shard: {namespaces: [web, bank]}", es, "--namespace=bank,web"},
		{"a namespace added", "--namespace=bank", "shard: {namespaces: [shop]}", es, ""},
		{"widened", "--namespace=bank", "scopedNamespace: ''", es, ""},
		{"selected", "", "shard: {selector: 'team in (a,b)'}", es, ""},
		{"not selected", "", "shard: {selector: team=b}", es, "--selector=team=b"},
		{"extraArgs win", "", "{shard: {selector: team=a}, extraArgs: {--selector: team=b}}", es, "--selector=team=b"},
		{"class taken away", "--controller-class=blue", "controllerClass: null", blue, `class is "default"`},
		{"scopedRBAC has one namespace", "", "scopedRBAC: true", es, "--namespace=ops"},
		{"scopedRBAC has no cluster kinds", "", "scopedRBAC: true", store, "--enable-cluster-store-reconciler=false"},
		{"a kind turned on", "--enable-cluster-store-reconciler=false", "processClusterStore: true", store, ""},
		{"a parent goes with its children's kind", "", "processPushSecret: false", push, "--enable-cluster-push-secret-reconciler=false"},
		{"pod identity taken back", "", "podIdentityNamespaces: []", es, ""},
	} {
		d := &daemon{flags: parseFlags(strings.Fields(c.flagsOfESO))}
		r := &record{Controller: controller{Namespace: "ops"}, Values: values{"podIdentityNamespaces": []string{"shop"}}}
		r.Values.takeFlags(d)
		r.Choices.Values = parse[values](t, c.values)
		options, err := checkWith(append(r.flagsOfSyncd(), "--no-fetch")...)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		object := objectOf(t, c.object)
		found := &objects{report: &report{}, all: []cli.Object{object}, classes: map[ref]string{refOf(object): classOf(object)}}
		if err := options.predict(t.Context(), found, []*daemon{d}, nil); err != nil {
			t.Fatal(err)
		}
		wantFinding(t, &report{Findings: found.at(stepCompare)}, c.name, c.want)
	}
}

func TestNamespaceOfKubectlIsNotTheScope(t *testing.T) {
	given := checkCommand().Flags()
	if err := given.Set("namespace", "shop"); err != nil {
		t.Fatal(err)
	}
	d := &daemon{flags: map[string]string{}}
	d.override(given)
	if len(d.namespaces()) > 0 {
		t.Errorf("got %v", d.namespaces())
	}
}

func TestStoppedSyncdHasItsOwnScope(t *testing.T) {
	in := installationOf(t, "", "")
	in.deployments[programSyncd] = []deployment{parse[deployment](t, "spec: {template: {spec: {containers: [{name: syncd, args: [--selector=team=a]}]}}}")}
	if got := in.daemons()[0].flags["selector"]; got != "team=a" {
		t.Errorf("got the selector %q", got)
	}
}
