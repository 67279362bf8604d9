package convert

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"syncd/internal/api"
)

// versioned are the kinds that have a v1. The others have only v1alpha1.
var versioned = []string{api.KindExternalSecret, api.KindClusterExternalSecret, api.KindSecretStore, api.KindClusterSecretStore}

// convertESO edits the tree and not a typed object, so that it adds no default and drops no provider that syncd lacks.
func convertESO(s *source) {
	tree := treeOf(s.JSON)
	admitted := admit(tree)
	if admitted.UnknownKind {
		problem := admitted.Refusals[0]
		s.refuse(problem.Field, "%s; %s", problem.Message, problem.Fix)
		return
	}
	// Other faults are carried over as they are, which loses nothing: they may be placeholders such as ${APP}.
	for _, problem := range admitted.Refusals {
		s.noteAt(problem.Field, "is kept, but as it stands the API server would refuse it: %s", problem.Message)
	}
	switch s.Kind {
	case api.KindExternalSecret:
		s.updateSpec("spec", mapAt(tree, "spec"))
	case api.KindClusterExternalSecret:
		s.updateSpec("spec.externalSecretSpec", mapAt(tree, "spec", "externalSecretSpec"))
	case api.KindSecretStore, api.KindClusterSecretStore:
		account := mapAt(tree, "spec", "provider", "kubernetes", "auth", "serviceAccount")
		if account["name"] == nil {
			maps.Copy(account, mapAt(account, "serviceAccount"))
		}
		delete(account, "serviceAccount")
	}
	if slices.Contains(versioned, s.Kind) {
		tree["apiVersion"] = currentVersion
	}
	s.objects = append(s.objects, toYAML(tree))
}

// mapAt gives the map at a path, or nil. It is no copy, so editing it edits the tree.
func mapAt(tree map[string]any, path ...string) map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(tree, path...)
	found, _ := value.(map[string]any)
	return found
}

func (s *source) updateSpec(field string, spec map[string]any) {
	template := mapAt(spec, "target", "template")
	if template != nil && template["engineVersion"] == nil && s.Version() == "v1alpha1" {
		template["engineVersion"] = api.EngineV1
	}
	if template["engineVersion"] == api.EngineV1 {
		s.noteAt(field+".target.template", "keeps template engine v1, which syncd has and ESO from 0.16 on lacks")
	}
	entries, _ := spec["dataFrom"].([]any)
	for i, entry := range entries {
		if entry, _ := entry.(map[string]any); entry["key"] != nil {
			s.nestExtract(fmt.Sprintf("%s.dataFrom[%d]", field, i), entry)
		}
	}
}

// nestExtract moves v1alpha1's flat entry below extract.
func (s *source) nestExtract(field string, entry map[string]any) {
	if entry["extract"] != nil {
		s.refuse(field+".key", "has no effect beside extract; remove one of them")
		return
	}
	if entry["conversionStrategy"] == string(api.ConvertUnicode) {
		s.noteAt(field+".conversionStrategy", "is left out, as it has had no effect here since ESO 0.5; under extract it would rename keys")
	}
	delete(entry, "conversionStrategy")
	extract := map[string]any{}
	for _, name := range []string{"key", "version", "property"} {
		if entry[name] != nil {
			extract[name] = entry[name]
		}
		delete(entry, name)
	}
	entry["extract"] = extract
}
