package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"syncd/test/bed"
)

// lintPath runs syncd lint, which finds Kustomize as the user's would.
func lintPath(t *testing.T, args ...string) result {
	t.Helper()
	return runAlone(t, os.Environ(), "", append([]string{"lint"}, args...)...)
}

func TestLintGivesTheVerdictsOfRepositories(t *testing.T) {
	passes, err := filepath.Glob("testdata/lint/passes/*")
	if err != nil || len(passes) == 0 {
		t.Fatalf("found %v: %v", passes, err)
	}
	for _, repository := range passes {
		lintPath(t, repository).want(t, 0, " 0 errors")
	}
	lintPath(t, "testdata/lint/fails/knowledge_base").want(t, 1, "db.yaml:14: error")
	for name, want := range map[string][]string{
		"misspelt-account": {"db.yaml:14: warning", "[service-account]", "write reader"},
		"misspelt-role":    {"db.yaml:7: warning", "[role-annotation]"},
		"missing-key":      {"db.yaml:44: warning", "[missing-key]"},
	} {
		lintPath(t, "--strict", "testdata/lint/fails/"+name).want(t, 1, want...)
	}
}

const (
	lintedSecret = `apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: db}
spec:
  refreshInterval: 1h
  secretStoreRef: {name: s}
  data:
  - secretKey: a
    remoteRef: {key: k}
`
	lintedStore = `apiVersion: external-secrets.io/v1
kind: SecretStore
metadata: {name: s}
spec:
  provider:
    kubernetes: {auth: {serviceAccount: {name: reader}}}
`
	lintedPatch = "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata: {name: db}\nspec:\n  refreshInterval: 1d\n"
	overlay     = "resources: [../base]\n"
	fluxOfBase  = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: app}\nspec:\n  path: ./base\n"
)

// repository writes a sound base with the given files over it, and gives the folder.
func repository(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	base := map[string]string{"base/kustomization.yaml": "resources: [db.yaml, store.yaml]", "base/db.yaml": lintedSecret, "base/store.yaml": lintedStore}
	for _, layer := range []map[string]string{base, files} {
		for name, text := range layer {
			path := filepath.Join(root, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
				t.Fatal(err)
			}
		}
	}
	return root
}

func TestLintJudgesWhatKustomizeBuilds(t *testing.T) {
	type files = map[string]string
	daily := strings.Replace(lintedSecret, "1h", "1d", 1)
	hourly := strings.Replace(lintedPatch, "1d", "2h", 1)
	patched := overlay + "patches: [{path: p.yaml}]\n"
	for name, test := range map[string]struct {
		files  files
		status int
		want   string
	}{
		"a mistake of a base, once": {files{
			"base/db.yaml": daily, "a/kustomization.yaml": overlay + "namespace: a", "b/Kustomization": overlay + "namespace: b",
		}, 1, "base/db.yaml:5: error|as built by: |Checked 4 objects: 1 error, 0 warnings"},
		"mended by one overlay only": {files{
			"base/db.yaml": daily, "a/kustomization.yaml": overlay + "patches: [{path: p.yaml}]", "a/p.yaml": strings.Replace(lintedPatch, "1d", "2h", 1),
			"b/kustomization.yaml": overlay,
		}, 1, "b/kustomization.yaml\n|1 error"},
		"a patch in a file": {files{
			"a/kustomization.yaml": overlay + "namespace: a\npatchesStrategicMerge: [p.yaml]", "a/p.yaml": "# slower\n" + lintedPatch,
		}, 1, "a/p.yaml:6: error: ExternalSecret a/db|1 error"},
		"an inline operation": {files{"a/kustomization.yaml": overlay + `patches:
- target: {kind: ExternalSecret}
  patch: |-
    - {op: replace, path: /metadata, value: {name: db}}
    - op: add
      path: /spec/data/-
      value:
        secretKey: b
        remoteRef: {key: k, propery: p}
`}, 1, "a/kustomization.yaml:10: error|propery|1 error"},
		"a component": {files{
			"a/kustomization.yaml": overlay + "components: [../c]", "c/kustomization.yaml": "kind: Component\npatches: [{path: p.yaml}]", "c/p.yaml": lintedPatch,
		}, 1, "c/p.yaml:5: error|1 error"},
		"a component for Flux": {files{
			"base/db.yaml": daily, "c/kustomization.yaml": "kind: Component\npatches: [{path: p.yaml}]", "c/p.yaml": strings.Replace(lintedPatch, "1d", "2h", 1),
		}, 0, "unless a patch of|1 warning"},
		"a replacement": {files{
			"base/db.yaml": daily, "a/settings.env": "EVERY=2h\n",
			"a/kustomization.yaml": overlay + "configMapGenerator: [{name: c, envs: [settings.env]}]\nsecretGenerator: [{name: x, envs: [absent]}]\nreplacements: [{path: r.yaml}]",
			"a/r.yaml":             "{source: {kind: ConfigMap, name: c, fieldPath: data.EVERY}, targets: [{select: {kind: ExternalSecret}, fieldPaths: [spec.refreshInterval]}]}",
		}, 0, "0 errors, 0 warnings"},
		"a built-in transformer": {files{
			"a/kustomization.yaml": overlay + "transformers: [t.yaml]", "a/p.yaml": lintedPatch,
			"a/t.yaml": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: p.yaml}\n---\n" +
				"{apiVersion: builtin, kind: NamespaceTransformer, metadata: {name: n, namespace: shop}, fieldSpecs: [{path: metadata/namespace, create: true}]}",
		}, 1, "a/p.yaml:5: error: ExternalSecret shop/db"},
		"a renamed account": {files{
			"a/kustomization.yaml": "resources: [../base, account.yaml]\nnamePrefix: prod-", "a/account.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}",
		}, 0, "base/store.yaml:6: warning|renames it to prod-reader"},
		"a patched workload": {files{
			"a/kustomization.yaml": "resources: [../base, web.yaml]\npatches: [{path: p.yaml}]",
			"a/web.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {spec: {containers: [{name: web, env: [\n" +
				"  {name: A, valueFrom: {secretKeyRef: {name: db, key: x}}}]}]}}}",
			"a/p.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web, env: [{name: B, value: b}]}]}}}}",
		}, 0, "a/web.yaml:5: warning|env[1]|[missing-key]"},
		"a deleted object": {files{
			"base/db.yaml": daily, "a/kustomization.yaml": overlay + "patches: [{path: p.yaml}]", "a/p.yaml": lintedPatch + "$patch: delete",
		}, 0, "0 errors"},
		"a patch that matches nothing": {files{
			"a/kustomization.yaml": overlay + "patches: [{path: p.yaml}]", "a/p.yaml": strings.Replace(lintedPatch, "db", "bd", 1),
		}, 1, "a/kustomization.yaml:1: error: Kustomize cannot build this|bd"},
		"a cycle": {files{
			"a/kustomization.yaml": overlay, "base/kustomization.yaml": "resources: [db.yaml, store.yaml, .]",
		}, 1, "includes itself"},
		"a file that is not there": {files{
			"base/db.yaml": daily, "a/kustomization.yaml": "namespace: a\nresources:\n- ../base\n- made-later.yaml",
		}, 1, `a/kustomization.yaml:4: warning: "made-later.yaml" is not judged|base/db.yaml:5: error`},
		"a file that none names": {files{"base/old.yaml": strings.Replace(lintedPatch, "db", "old", 1)}, 0, "no kustomization names it"},
		"a broken kustomization": {files{"base/kustomization.yaml": "resources: db.yaml"}, 0, "resources has the wrong type"},
		"a broken overlay":       {files{"a/kustomization.yaml": overlay + "patches:\n\t- path: p.yaml"}, 0, "a/kustomization.yaml:3: warning|has a tab"},
		"the broken files of others": {files{
			"a/kustomization.yaml": "namespace: a\nresources: [../base, web.yaml]", "a/web.yaml": "kind: Deployment\n\t[", "b/kustomization.yaml": "resources: [absent]",
		}, 0, "0 errors, 0 warnings"},
		"a cycle of two":   {files{"a/kustomization.yaml": overlay, "base/kustomization.yaml": "resources: [db.yaml, store.yaml, ../a]"}, 1, "includes itself"},
		"a misspelt field": {files{"a/kustomization.yaml": overlay + "patchs: []"}, 1, `a/kustomization.yaml:2: error: Kustomize has no field "patchs"; write patches`},
		"a misspelt target": {files{
			"a/kustomization.yaml": overlay + "patches:\n- path: p.yaml\n  target: {naame: db}", "a/p.yaml": hourly,
		}, 1, "a/kustomization.yaml:4: error|write name"},
		"a field in another case": {files{"a/kustomization.yaml": overlay + "nameSpace: a\nsortOptions: {order: fifo}"}, 0, "0 errors, 0 warnings"},
		"a repeated list":         {files{"a/kustomization.yaml": overlay + overlay}, 0, "a/kustomization.yaml:2: warning|[repeated-key]"},
		"a repeated key":          {files{"base/db.yaml": lintedSecret + "  refreshInterval: 2h"}, 1, "base/db.yaml:10: error|which Kustomize refuses"},
		"a component as a resource": {files{
			"a/kustomization.yaml": "resources: [../base, ../c]", "c/kustomization.yaml": "kind: Component",
		}, 1, "only under components"},
		"a base as a component": {files{"a/kustomization.yaml": "components: [../base]"}, 1, "takes only a Component here"},
		"a misspelt file name": {files{
			"a/kustomization.yaml": "resources: [secrets.yaml]", "a/secret.yaml": lintedSecret,
		}, 0, `"secrets.yaml" is not judged|a/secret.yaml:1: note|[unlisted-file]`},
		"a patch that was taken out": {files{"a/kustomization.yaml": overlay, "a/more/p.yaml": hourly}, 0, "a/more/p.yaml:4: warning|the file is unused"},
		"a secretGenerator excuses no patch": {files{
			"a/kustomization.yaml": patched + "secretGenerator: [{name: x, literals: [a=b]}]", "a/p.yaml": strings.Replace(hourly, "db", "bd", 1),
		}, 1, "Kustomize cannot build this"},
		"a patch of a generated Secret": {files{"a/kustomization.yaml": overlay + "secretGenerator: [{name: x, literals: [a=b]}]\n" +
			"patches: [{target: {kind: Secret}, patch: '[{op: remove, path: /data/a}]'}]"}, 0, "0 errors, 0 warnings"},
		"a replacement from a Secret": {files{
			"a/s.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: x}, stringData: {k: s}}",
			"a/kustomization.yaml": "resources: [../base, s.yaml]\nreplacements: [{source: {kind: Secret, name: x, fieldPath: stringData.k}, " +
				"targets: [{select: {kind: ExternalSecret}, fieldPaths: [spec.data.0.secretKey]}]}]",
		}, 0, "fills it from a Secret"},
		"a renamed store": {files{"a/kustomization.yaml": overlay + "namePrefix: prod-"}, 0, "base/db.yaml:6: warning|renames it to prod-s"},
		"a base that Flux applies too": {files{
			"base/db.yaml": daily, "a/kustomization.yaml": patched, "a/p.yaml": hourly, "clusters/one/app.yaml": fluxOfBase,
		}, 1, "base/db.yaml:5: error"},
		"a base that Argo CD applies too": {files{
			"base/db.yaml": daily, "a/kustomization.yaml": patched, "a/p.yaml": hourly,
			"app.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {sources: [{path: base}]}}",
		}, 1, "base/db.yaml:5: error"},
		"a path that is patched": {files{
			"base/db.yaml": daily, "a/kustomization.yaml": patched, "a/p.yaml": hourly, "flux/app.yaml": fluxOfBase,
			"flux/kustomization.yaml": "resources: [app.yaml]\npatches: [{target: {kind: Kustomization}, patch: '[{op: replace, path: /spec/path, value: a}]'}]",
		}, 0, "0 errors, 0 warnings"},
		"a component for Flux and an overlay": {files{
			"base/db.yaml": daily, "a/kustomization.yaml": overlay + "components: [../c]", "app.yaml": fluxOfBase + "  components: [../c]",
			"c/kustomization.yaml": "kind: Component\npatches: [{path: p.yaml}]", "c/p.yaml": hourly,
		}, 0, "unless a patch of"},
		"a slip in a patch of Flux": {files{
			"app.yaml": fluxOfBase + "  patches:\n  - patch: |\n      " + strings.ReplaceAll(hourly+"  targte: {}", "\n", "\n      "),
		}, 1, "app.yaml:13: error|write target"},
		"a namespace that Flux sets": {files{
			"base/db.yaml": strings.NewReplacer("{name: db}", "{name: db, namespace: default}", "{name: s}", "{name: all, kind: ClusterSecretStore}").Replace(lintedSecret),
			"all.yaml":     "{apiVersion: external-secrets.io/v1, kind: ClusterSecretStore, metadata: {name: all}, spec: {conditions: [{namespaces: [shop]}], provider: {fake: {data: []}}}}",
			"app.yaml":     fluxOfBase + "  targetNamespace: shop",
		}, 0, `moves it to namespace "shop"`},
		"the templates of a chart": {files{
			"chart/Chart.yaml": "name: c", "chart/templates/db.yaml": strings.Replace(lintedSecret, "1h", `{{ template "every" . }}`, 1),
		}, 0, "[unrendered]|0 errors, 1 warning"},
		"a chart of Flux's kinds": {files{"chart/templates/kustomization.yaml": "{{- range .Values.apps }}\n" + fluxOfBase + "{{- end }}"}, 0, "0 errors, 0 warnings"},
		"yes is text": {files{
			"base/db.yaml": strings.Replace(lintedSecret, "key: k", "key: yes", 1), "a/kustomization.yaml": overlay + "namespace: a",
		}, 0, "0 errors, 0 warnings"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lintPath(t, repository(t, test.files)).want(t, test.status, strings.Split(test.want, "|")...).without(t, "syncd-layer", "syncd-file")
		})
	}
}

func TestLintFollowsAKustomizationOutOfItsPaths(t *testing.T) {
	root := repository(t, map[string]string{"base/db.yaml": lintedSecret + "  x: 1", "a/kustomization.yaml": overlay})
	lintPath(t, filepath.Join(root, "a")).want(t, 1, filepath.Join(root, "base", "db.yaml")+":10: error")
	lintPath(t, "--exclude", "base", root).want(t, 0, "0 errors")
}

func TestLintFollowsLinks(t *testing.T) {
	root := repository(t, map[string]string{
		"a/kustomization.yaml": overlay + "patches: [{path: p.yaml}]", "a/p.yaml": strings.Replace(lintedPatch, "1d", "2h", 1), "b/p.yaml": lintedPatch,
	})
	here := filepath.Join(t.TempDir(), "a link [to] $it")
	for link, target := range map[string]string{filepath.Join(root, "b", "kustomization.yaml"): "../a/kustomization.yaml", here: filepath.Join(root, "a")} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	lintPath(t, root).want(t, 1, "b/p.yaml:5: error", "Checked 4 objects: 1 error, 0 warnings")

	binary, err := bed.Binary()
	if err != nil {
		t.Fatal(err)
	}
	// With Dir, PWD names the link, as it does after cd in a shell.
	cmd := exec.CommandContext(t.Context(), binary, "lint", "../b")
	cmd.Dir = here
	if output, err := cmd.CombinedOutput(); !strings.Contains(string(output), "Checked 2 objects: 1 error, 0 warnings") {
		t.Errorf("got %v, and from a linked folder:\n%s", err, output)
	}
}

func TestLintFetchesAndRunsNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	fill := strings.NewReplacer("URL", server.URL).Replace
	root := repository(t, map[string]string{
		"base/db.yaml": lintedSecret + "  x: 1",
		"a/kustomization.yaml": fill(`resources: [../base, URL/a.yaml, "URL/org/repo//base?ref=v1"]
components: [URL/org/repo//component]
helmCharts: [{name: a, repo: URL}]
generators: [plugin.yaml]
transformers: [plugin.yaml, t.yaml]
validators: [plugin.yaml]
patches: [{path: URL/p.yaml}, {path: remote.yaml}]
replacements: [{path: URL/r.yaml}]
configMapGenerator: [{name: c, files: [URL/f], envs: [URL/e]}]
configurations: [URL/c.yaml]
openapi: {path: URL/o.json}`),
		"a/remote.yaml": "{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: remote}, spec: {refreshInterval: 2h}}",
		"a/t.yaml":      fill("{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: URL/t.yaml}"),
		"a/plugin.yaml": "{apiVersion: a/v1, kind: Plugin, metadata: {name: p, annotations: {config.kubernetes.io/function: 'exec: {path: ./plugin}'}}}",
		"a/plugin":      "#!/bin/sh\ntouch \"$0.ran\"",
	})
	lintPath(t, root).want(t, 1, "note: what is remote is not fetched", "Helm charts are not inflated", "plugins are not run", "1 error, 0 warnings").
		without(t, server.URL, "cannot build")
	if _, err := os.Stat(filepath.Join(root, "a", "plugin.ran")); err == nil {
		t.Error("the plugin has run")
	}
}

func TestLintNeedsKustomizeOnlyForWhatItChanges(t *testing.T) {
	folder := t.TempDir()
	env := []string{"PATH=" + folder}
	others := repository(t, map[string]string{"b/kustomization.yaml": "namespace: b\nresources: [c.yaml]", "b/c.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}"})
	runAlone(t, env, "", "lint", "--strict", others).want(t, 0)

	root := repository(t, map[string]string{"a/kustomization.yaml": overlay + "patches: [{path: p.yaml}]", "a/p.yaml": lintedPatch})
	runAlone(t, env, "", "lint", root).want(t, 2, "neither kustomize nor kubectl is on PATH")

	kubectl, err := exec.LookPath("kubectl")
	if err == nil {
		err = os.Symlink(kubectl, filepath.Join(folder, "kubectl"))
	}
	if err != nil {
		t.Fatal(err)
	}
	runAlone(t, env, "", "lint", root).want(t, 1, "a/p.yaml:5: error")
}
