package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"syncd/internal/cli/admission"
)

// The fields that Kustomize 5 knows. It ignores their case.
var (
	kustomizationFields = []string{
		"apiVersion", "bases", "buildMetadata", "commonAnnotations", "commonLabels", "components", "configMapGenerator",
		"configurations", "crds", "generatorOptions", "generators", "helmChartInflationGenerator", "helmCharts", "helmGlobals",
		"imageTags", "images", "kind", "labels", "metadata", "namePrefix", "nameSuffix", "namespace", "openapi", "patches",
		"patchesJson6902", "patchesStrategicMerge", "replacements", "replicas", "resources", "secretGenerator", "sortOptions",
		"transformers", "validators", "vars",
	}
	patchFields  = []string{"options", "patch", "path", "target"}
	targetFields = []string{"annotationSelector", "group", "kind", "labelSelector", "name", "namespace", "version"}
)

// checkFields reports the mistakes in a kustomization that its copy no longer has.
func (l layer) checkFields() {
	if l.unreadable != nil || l.document == nil {
		return
	}
	for _, key := range l.document.Repeated {
		message := fmt.Sprintf("the key %q is repeated, so its earlier value is lost", key.Name)
		l.problems = append(l.problems, Problem{Trouble: Repeated, File: l.document.File, Line: key.Line, Message: message})
	}
	l.checkKeys("", kustomizationFields)
	for i := range l.spec.Patches {
		l.checkKeys(entryOf("patches", i)+".", patchFields)
		l.checkKeys(entryOf("patches", i)+".target.", targetFields)
	}
}

func (l layer) checkKeys(prefix string, known []string) {
	for _, key := range valueAt(l.document, prefix+"@keys").Array() {
		isIt := func(name string) bool { return strings.EqualFold(name, key.Str) }
		if key.Str == "" || slices.ContainsFunc(known, isIt) {
			continue
		}
		field := prefix + key.Str
		if near := admission.Closest(key.Str, known); near != "" {
			l.report(Refused, field, fmt.Sprintf("Kustomize has no field %.80q; write %s", key.Str, near))
			l.doubtFrom(field)
		} else {
			// It may be a field of a later version.
			l.report(Unreadable, field, fmt.Sprintf("Kustomize 5 has no field %.80q", key.Str))
		}
	}
}
