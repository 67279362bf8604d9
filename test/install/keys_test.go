package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"syncd/test/cluster"
)

func TestSlipsAreRefusedWithAFix(t *testing.T) {
	for values, want := range map[string]string{
		`allowPodIdentiy: none`:                         "allowPodIdentiy is not a value of this chart; did you mean allowPodIdentity?",
		`{createOperator: false, allowPodIdentiy: all}`: "did you mean allowPodIdentity?",
		`allow_pod_identity: none`:                      "did you mean allowPodIdentity?",
		`allowPodIdentities: none`:                      "did you mean allowPodIdentity?",
		`allowPodIdentityMode: none`:                    "did you mean allowPodIdentity?",
		`installCrds: false`:                            "did you mean installCRDs?",
		`image: {tga: a}`:                               "did you mean image.tag?",
		`securityContext: {enable: false}`:              "did you mean securityContext.enabled?",
		`rbac: {allowPodIdentity: none}`:                "rbac.allowPodIdentity is not a value of this chart; it belongs at the top level",
		`syncd: {allowPodIdentity: none}`:               "syncd is not a value of this chart; the allowPodIdentity in it belongs at the top level",
		`global: {allowPodIdentity: none}`:              "global.allowPodIdentity is not a value of this chart; it belongs at the top level",
		`global: {compatibility: {opnshift: {}}}`:       "did you mean global.compatibility.openshift?",
		`rollouts.enabled: true`:                        "indent it below rollouts",
		`rollouts: {parallel: 3}`:                       "rollouts.parallel is not a value of this chart; the keys here are concurrency, enabled",

		// Dropping this key would grant more than was asked for.
		`genericTargets: {resources: [{apiGroup: a, resources: [b], verbs: [get], resourceNames: [c]}]}`: "genericTargets.resources[0].resourceNames is not a value",
	} {
		if _, err := offline(t).try(values, "helm", helmArgs("template", "--set=installCRDs=false")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", values, err, want)
		}
	}
}

// schema is the part of a JSON schema that lists keys.
type schema struct {
	Properties           map[string]schema
	AdditionalProperties any
}

func TestEveryKeyIsSuggested(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(chart, "values.schema.json"))
	check(t, err)
	root := parse[schema](t, string(text))[0]
	delete(root.Properties, "global") // other charts share it

	values := cluster.Object{}
	var want []string
	var misspell func(parent string, s schema)
	misspell = func(parent string, s schema) {
		if s.AdditionalProperties == false {
			t.Errorf(`%s has "additionalProperties": false, whose error suggests nothing: write "x-otherKeys": "refused"`, parent)
		}
		for key, child := range s.Properties {
			path := parent + key
			check(t, unstructured.SetNestedField(values, "a", strings.Split(path+"q", ".")...))
			want = append(want, "\n"+path+"q is not a value of this chart; did you mean "+path+"?")
			misspell(path+".", child)
		}
	}
	misspell("", root)

	_, err = offline(t).try(toJSON(t, values), "helm", helmArgs("template", "--set=installCRDs=false")...)
	if err == nil {
		t.Fatal("the chart renders")
	}
	wantTexts(t, err.Error(), want...)
}

func TestKeysOfOthersPass(t *testing.T) {
	const values = `
bitwarden-sdk-server: {nameOverride: a}
certController: {replicaCont: 1}
concurrent: 1
crds: {createSecretStore: true, unsafeServeV1Beta1: true, conversion: {enabled: true}}
global: {imagePullSecret: a, repositry: b, compatibility: {omitEmptySeLinuxOptions: true}}
image: {flavour: ubi}
podLabels: {enable: a}
podSecurityContext: {fsGroup: 2000}
prometheus: {enabled: true}
vault: {enableTokenCache: true}
webhook: {port: 9443}
`
	notes := renderDeployment(t, values).Annotations["syncd/chart-notes"]
	wantTexts(t, notes, "removed: bitwarden-sdk-server.nameOverride, certController, concurrent, crds.conversion, crds.createSecretStore, crds.unsafeServeV1Beta1, image.flavour, prometheus, vault, webhook.")
}
