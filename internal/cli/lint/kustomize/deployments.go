package kustomize

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"syncd/internal/cli/manifest"
)

// deployment is what a Flux Kustomization, or one source of an Argo CD Application, applies.
type deployment struct {
	file string
	// folder and components are real paths. They are empty for what is not in this repository.
	folder     string
	components []string
	// namespace, if set, replaces that of every object.
	namespace string
	changes   []change
}

// sourceFields says where a deploy tool's object keeps the parts of one deployment.
type sourceFields struct{ path, namespace, components, patches string }

func isOfFlux(document *manifest.Document) bool {
	return document.Group() == "kustomize.toolkit.fluxcd.io"
}

func sourcesOf(document *manifest.Document) (sources []sourceFields) {
	if isOfFlux(document) {
		return []sourceFields{{"spec.path", "spec.targetNamespace", "spec.components", "spec.patches"}}
	}
	if document.Group() != "argoproj.io" {
		return nil
	}
	add := func(source string) {
		if valueAt(document, source).Exists() {
			options := source + ".kustomize"
			sources = append(sources, sourceFields{source + ".path", options + ".namespace", options + ".components", options + ".patches"})
		}
	}
	for _, spec := range []string{"spec", "spec.template.spec"} {
		add(spec + ".source")
		for i := range valueAt(document, spec+".sources").Array() {
			add(entryOf(spec+".sources", i))
		}
	}
	return sources
}

var brackets = strings.NewReplacer("[", ".", "]", "")

func valueAt(document *manifest.Document, field string) gjson.Result {
	return gjson.GetBytes(document.JSON, brackets.Replace(field))
}

// deployments reads the deploy tools' objects as they are written. It follows no path that a plan may patch.
func (t *tree) deployments(plans []*plan) (deployments []deployment) {
	var patches []pendingPatch
	for _, p := range plans {
		patches = append(patches, p.pending()...)
	}
	for _, document := range t.set.Documents {
		for _, source := range sourcesOf(document) {
			d := deployment{file: document.File, namespace: valueAt(document, source.namespace).Str, changes: changesAt(document, source.patches)}
			movesIt := func(patch pendingPatch) bool { return patch.writes(document, brackets.Replace(source.path)) }
			if !slices.ContainsFunc(patches, movesIt) {
				d.folder = findAbove(t.folderOf(document), valueAt(document, source.path).Str)
			}
			for _, entry := range valueAt(document, source.components).Array() {
				if d.folder != "" {
					component, _ := filepath.EvalSymlinks(filepath.Join(d.folder, entry.Str)) // it may be absent
					d.components = append(d.components, component)
				}
			}
			deployments = append(deployments, d)
		}
	}
	return deployments
}

func changesAt(document *manifest.Document, list string) (changes []change) {
	var patches []patch
	_ = json.Unmarshal([]byte(valueAt(document, list).Raw), &patches) // most have none
	for i, p := range patches {
		changes = append(changes, changesOf(document.Embedded(entryOf(list, i)+".patch", p.Patch).Documents, p.Target)...)
	}
	return changes
}

// findAbove finds a path that starts from the root of the repository in which a folder lies, or gives "".
func findAbove(folder, path string) string {
	// Every repository has a root, so that path does not tell which one is meant.
	if folder == "" || filepath.Clean(path) == "." {
		return ""
	}
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if found, err := filepath.EvalSymlinks(filepath.Join(folder, path)); err == nil {
			return found
		}
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			break
		}
	}
	return ""
}

func (d deployment) applies(k *kustomization) bool {
	return k.folder == d.folder || slices.Contains(d.components, k.folder)
}

// doubtsOfNamespace is for an object that is built in a folder, or lies there.
func doubtsOfNamespace(deployments []deployment, folder string, document *manifest.Document) []Doubt {
	for _, d := range deployments {
		moves := d.namespace != "" && d.namespace != document.Namespace
		if moves && d.folder != "" && isWithin(folder, d.folder) {
			return []Doubt{{Field: "metadata.namespace", Unless: fmt.Sprintf("%s moves it to namespace %q", d.file, d.namespace)}}
		}
	}
	return nil
}
