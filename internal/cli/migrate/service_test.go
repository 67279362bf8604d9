package migrate

import (
	"encoding/json"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/cli"
	"syncd/internal/kube"
)

func objectOf(t *testing.T, text string) cli.Object {
	t.Helper()
	parsed := parse[struct {
		Kind         string
		Metadata     metav1.ObjectMeta
		Spec, Status json.RawMessage
	}](t, text)
	return cli.Object{Kind: parsed.Kind, Object: &kube.Object{ObjectMeta: parsed.Metadata, Spec: kube.TextOf(parsed.Spec), Status: kube.TextOf(parsed.Status)}}
}

func TestObjectsThatNobodyServes(t *testing.T) {
	const es = "{kind: ExternalSecret, metadata: {name: db, namespace: shop, labels: {shard: a}}, spec: "
	const onStore = es + "{secretStoreRef: {kind: ClusterSecretStore, name: blue}, data: [{secretKey: k, remoteRef: {key: k}}]}}"
	for _, c := range []struct{ flags, object, want string }{
		{"--controller-class=blue", onStore, ""},
		{"", onStore, `uses the ClusterSecretStore blue, and spec.controller is "blue"`},
		{"--controller-class=blue --enable-cluster-store-reconciler=false", onStore, "--enable-cluster-store-reconciler=false"},
		{"--namespace=bank,shop --selector=shard=a", es + "{}}", ""},
		{"--namespace=bank", es + "{}}", "--namespace=bank"},
		{"--selector=shard=b", es + "{}}", "--selector=shard=b"},
		{"", es + "{dataFrom: [{sourceRef: {generatorRef: {kind: Fake, name: blue}}}]}}", "uses the Fake shop/blue"},
		{"", es + "{target: {manifest: {apiVersion: v1, kind: ConfigMap}}}}", "genericTargets.enabled"},
		{"--unsafe-allow-generic-targets", es + "{target: {manifest: {apiVersion: v1, kind: ConfigMap}}}}", ""},
		{"--enable-push-secret-reconciler=false", "{kind: PushSecret, metadata: {name: out, namespace: shop}}", "--enable-push-secret-reconciler=false"},
	} {
		found := &objects{report: &report{}, all: []cli.Object{objectOf(t, c.object)}, classes: map[ref]string{
			{Kind: "ClusterSecretStore", Name: "blue"}:      "blue",
			{Kind: "Fake", Namespace: "shop", Name: "blue"}: "blue",
		}}
		found.assessCoverage(stepCompare, []*daemon{{flags: parseFlags(strings.Fields(c.flags))}})
		wantFinding(t, found.report, c.flags+" "+c.object, c.want)
	}
}

func TestStatusAfterTheSwitch(t *testing.T) {
	const before, after = "2030-01-01T00:00:00Z", "2030-01-03T00:00:00Z"
	d := &daemon{deployment: parse[deployment](t, "metadata: {creationTimestamp: '2030-01-02T00:00:00Z'}")}
	const suspended = "syncd/suspend: 'true'"
	for _, c := range []struct {
		name, created, annotations, condition string
		handedOver                            bool
		want                                  string
	}{
		{"ready", before, "", "status: 'True', observedGeneration: 2", true, ""},
		{"never seen", before, "", "", true, blocker},
		{"edit not seen", before, "", "status: 'True', observedGeneration: 1", true, blocker},
		{"no outcome yet", before, "", "status: Unknown, observedGeneration: 2", true, blocker},
		{"ready on ESO's CRDs", before, "", "status: 'True'", false, ""},
		{"ready as ESO left it", before, "", "status: 'True'", true, todo},
		{"broken as ESO left it", before, "", "status: 'False', lastTransitionTime: '" + before + "'", true, todo},
		{"suspended as ESO left it", before, suspended, "status: 'True'", true, note},
		{"broken by the switch", before, "", "status: 'False', lastTransitionTime: '" + after + "'", false, blocker},
		{"broken under both", before, "", "status: 'False', observedGeneration: 2, lastTransitionTime: '" + before + "'", true, note},
		{"new and broken", after, "", "status: 'False', lastTransitionTime: '" + after + "'", false, note},
	} {
		found := &objects{report: &report{}}
		metadata := "{generation: 2, creationTimestamp: '" + c.created + "', annotations: {" + c.annotations + "}}"
		object := objectOf(t, "{kind: PushSecret, metadata: "+metadata+", status: {conditions: [{type: Ready, "+c.condition+"}]}}")
		found.assessStatus(d, object, c.handedOver, d.CreationTimestamp.Time)
		got := ""
		for _, f := range found.Findings {
			got += f.Level
		}
		if got != c.want {
			t.Errorf("%s: got %v, want %q", c.name, found.Findings, c.want)
		}
	}
}

func TestStatusThatESOLeftIsNotComplete(t *testing.T) {
	in := installationOf(t, "", ", labels: {app.kubernetes.io/part-of: syncd}")
	for condition, want := range map[string]bool{"status: 'True'": false, "status: 'True', observedGeneration: 1": true} {
		object := objectOf(t, "{kind: SecretStore, metadata: {generation: 1}, status: {conditions: [{type: Ready, "+condition+"}]}}")
		found := &objects{report: &report{}, all: []cli.Object{object}}
		if err := found.assessService(t.Context(), in); err != nil {
			t.Fatal(err)
		}
		found.conclude()
		var text strings.Builder
		found.print(cli.NewPrinter(&text))
		if strings.Contains(text.String(), "The migration is complete") != want {
			t.Errorf("%s: got %s", condition, &text)
		}
	}
}

func TestFanOutThatWouldTurnUnhealthy(t *testing.T) {
	for _, c := range []struct{ parent, child, want string }{
		{"True", "True", ""},
		{"True", "False", "would turn unhealthy"},
		{"False", "False", ""},
	} {
		status := func(ready string) string { return ", status: {conditions: [{type: Ready, status: '" + ready + "'}]}}" }
		found := &objects{report: &report{}, all: []cli.Object{
			objectOf(t, "{kind: ClusterExternalSecret, metadata: {name: all, uid: a}"+status(c.parent)),
			objectOf(t, "{kind: ExternalSecret, metadata: {name: all, ownerReferences: [{kind: ClusterExternalSecret, uid: a, controller: true}]}"+status(c.child)),
		}}
		found.assessFanOuts()
		wantFinding(t, found.report, c.parent+" "+c.child, c.want)
	}
}
