package migrate

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const labelsOfFlux = ", labels: {helm.toolkit.fluxcd.io/name: eso, helm.toolkit.fluxcd.io/namespace: flux-system}"

func TestNameOfFluxsRelease(t *testing.T) {
	for spec, want := range map[string]string{
		"{}":                     "with-a-nice-object-name",
		"{storageNamespace: s}":  "with-a-nice-object-name",
		"{targetNamespace: ops}": "ops-with-a-nice-object-name",
		"{targetNamespace: ops, releaseName: eso}": "eso",
		// The hash is that of the example in Flux's documentation.
		"{targetNamespace: a-very-lengthy-target-namespace}": "a-very-lengthy-target-namespace-with-a-n-97af5d7f41f3",
	} {
		f := parse[fluxRelease](t, "{metadata: {name: with-a-nice-object-name}, spec: "+spec+"}")
		if got := f.releaseName(); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestReleaseOfAHelmRelease(t *testing.T) {
	const named, flux = "releaseName: eso, targetNamespace: ops", "HelmRelease flux-system/eso"
	for _, c := range []struct {
		name, spec, labels string
		// storedIn has the namespace of each record of the release ops/eso.
		storedIn        []string
		owners, blocker string
	}{
		{"stored beside the HelmRelease", named, labelsOfFlux, []string{"flux-system"}, flux + " in flux-system", ""},
		{"stored elsewhere", named + ", storageNamespace: records", labelsOfFlux, []string{"records"}, flux + " in records", ""},
		{"adopted, and not yet upgraded", named + ", storageNamespace: ops", "", []string{"ops"}, flux + " in ops", ""},
		{"a copy that Flux does not read", named, labelsOfFlux, []string{"backup", "flux-system"}, flux + " in flux-system", ""},
		{"an old record that helm reads", named, labelsOfFlux, []string{"flux-system", "ops"}, flux + " in flux-system, Helm release ops/eso in ops", "is claimed by"},
		{"storage changed", named + ", storageNamespace: ops", labelsOfFlux, []string{"flux-system"}, flux + " in flux-system", "Flux will uninstall"},
		{"name changed", "targetNamespace: ops", labelsOfFlux, []string{"flux-system"}, flux + " in flux-system", "Flux will uninstall"},
		{"target changed", "releaseName: eso", labelsOfFlux, []string{"flux-system"}, flux + " in flux-system", "Flux will uninstall"},
	} {
		var releases []*release
		for _, namespace := range c.storedIn {
			r := releaseOf(t, "name: external-secrets", fmt.Sprintf(esoDeployment, c.labels))
			r.storage.Namespace = namespace
			releases = append(releases, r)
		}
		attributeToFlux(releases, []fluxRelease{parse[fluxRelease](t, "{metadata: {name: eso, namespace: flux-system}, spec: {"+c.spec+"}}")})
		in := installationOf(t, c.labels, "")
		var owners []string
		for _, r := range slices.DeleteFunc(releases, (*release).isStray) {
			in.owners = append(in.owners, r.owner())
			owners = append(owners, r.owner().String()+" in "+r.storage.Namespace)
		}
		if got := strings.Join(owners, ", "); got != c.owners {
			t.Errorf("%s: got %s, want %s", c.name, got, c.owners)
		}
		wantFinding(t, &report{Findings: in.assess(true).at(stepCompare)}, c.name, c.blocker)
	}
}

func TestPartsAreNamedAfterTheReleaseAndNotItsHelmRelease(t *testing.T) {
	r := releaseOf(t, "name: external-secrets", "{kind: ServiceAccount, metadata: {name: eso-external-secrets}}")
	r.helmRelease = ownerID{Tool: toolHelmRelease, Namespace: "flux-system", Name: "secrets"}
	found := &report{}
	(&installation{workloads: &workloads{}}).assessRelease(found, r.owner())
	wantFinding(t, found, "without a Deployment", "would delete the identity")
}
