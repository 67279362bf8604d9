package migrate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fakeHelm puts a helm on the PATH whose dry runs give this manifest. It returns the file that holds its arguments.
func fakeHelm(t *testing.T, version string, manifests ...string) string {
	t.Helper()
	dir := t.TempDir()
	manifest, err := json.Marshal(strings.Join(manifests, "\n---\n"))
	if err != nil {
		t.Fatal(err)
	}
	reply := fmt.Sprintf(`{"chart": {"metadata": {"name": "external-secrets", "version": %q}}, "manifest": %s}`, version, manifest)
	calls := filepath.Join(dir, "calls")
	script := "#!/bin/sh\necho \"$@\" >> " + shell(calls) + "\n" + shell("printf", "%s", reply)
	if err := os.WriteFile(filepath.Join(dir, "helm"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	return calls
}

func TestPlanRehearsesWhatItPrints(t *testing.T) {
	deployment := fmt.Sprintf(esoDeployment, "")
	for _, c := range []struct {
		name        string
		direction   direction
		uninstalled bool
		version     string
		next        []string
		args, want  string
	}{
		{"back", toESO, false, "2.8.0", []string{ownStore}, "--set createOperator=true --take-ownership", ""},
		{"back, losing a store", toESO, false, "2.8.0", nil, "--reuse-values", "would delete the ClusterSecretStore aws"},
		{"back to an uninstalled release", toESO, true, "2.8.0", nil, esoValuesFile, ""},
		{"back with another chart", toESO, true, "2.9.0", nil, esoValuesFile, "is external-secrets 2.9.0"},
		{"forward, losing a store", toSyncd, false, "2.8.0", nil, "--reuse-values", "would delete the ClusterSecretStore aws"},
		{"forward to a chart without syncd", toSyncd, false, "2.8.0", []string{ownStore}, syncdValuesFile, "gives no Deployment of syncd"},
	} {
		t.Run(c.name, func(t *testing.T) {
			calls := fakeHelm(t, c.version, c.next...)
			m := migrationOf(installationOf(t, "", "", releaseOf(t, "name: external-secrets", deployment, ownStore).owner()))
			m.direction = c.direction
			if c.uninstalled {
				m.in.owners = nil
			}
			err := m.rehearsePrinted(t.Context())
			if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			args, err := os.ReadFile(calls)
			if err != nil || !strings.Contains(string(args), c.args) || !strings.Contains(string(args), "--dry-run=server") {
				t.Errorf("helm was called with %q, want a dry run with %q: %v", args, c.args, err)
			}
		})
	}
}
