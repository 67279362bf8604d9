package kustomize

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"syncd/internal/cli/manifest"
)

// pendingPatch is a patch that a deploy tool lays over a build. The files do not say over which,
// since its path starts from a repository that need not be this one.
type pendingPatch struct {
	kind, name *regexp.Regexp
	doubts     []Doubt
}

// pending gives the patches of a plan, such as that of a component which Flux or Argo CD includes.
func (p *plan) pending() []pendingPatch { return pendingOf(p.changes, p.root.file) }

func pendingOf(changes []change, file string) (pending []pendingPatch) {
	for _, c := range changes {
		selector := c.selector()
		if selector == nil {
			continue
		}
		patch := pendingPatch{kind: anchored(selector.Kind), name: anchored(selector.Name)}
		if patch.kind == nil || patch.name == nil {
			continue
		}
		for _, field := range c.fields() {
			patch.doubts = append(patch.doubts, Doubt{Field: field, Unless: fmt.Sprintf("a patch of %s changes it", file)})
		}
		pending = append(pending, patch)
	}
	return pending
}

// anchored compiles a part of a target, or gives nil. One that is empty matches all.
func anchored(pattern string) *regexp.Regexp {
	if pattern != "" {
		pattern = "^(?:" + pattern + ")$"
	}
	compiled, _ := regexp.Compile(pattern)
	return compiled
}

func (p pendingPatch) doubtsOf(document *manifest.Document) []Doubt {
	if p.kind.MatchString(document.Kind) && p.name.MatchString(document.Name) {
		return p.doubts
	}
	return nil
}

// writes reports whether the patch sets a field of a document, or something that holds the field.
func (p pendingPatch) writes(document *manifest.Document, field string) bool {
	return slices.ContainsFunc(p.doubtsOf(document), func(d Doubt) bool { return strings.HasPrefix(field+".", d.Field+".") })
}

// fields lists what a change writes.
func (c change) fields() (fields []string) {
	for _, operation := range c.operations {
		fields = append(fields, strings.TrimSuffix(strings.Join(pointerOf(operation), "."), ".-"))
	}
	if c.merge == nil {
		return fields
	}
	identity := []string{"apiVersion", "kind", "metadata.name", "metadata.namespace"}
	var visit func(field string, value gjson.Result)
	visit = func(field string, value gjson.Result) {
		if !value.IsObject() {
			fields = append(fields, field)
			return
		}
		for key, child := range value.ForEach {
			visit(strings.TrimPrefix(field+"."+key.Str, "."), child)
		}
	}
	visit("", gjson.ParseBytes(c.merge.JSON))
	return slices.DeleteFunc(fields, func(field string) bool { return slices.Contains(identity, field) })
}
