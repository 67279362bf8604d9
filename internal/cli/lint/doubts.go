package lint

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// doubtOf says why a field may yet be changed by a patch that lint has not applied, or is empty.
func (o *object) doubtOf(field string) string {
	field = dotted(field)
	for _, doubt := range o.Doubts {
		if doubt.Field == "" || within(field, doubt.Field) || within(doubt.Field, field) {
			return doubt.Unless
		}
	}
	return ""
}

const deployToolPatches = "Argo CD or Flux patches the store"

// isUnbuiltGitOps reports whether an object is meant for a tool that runs Kustomize, while no
// kustomization in the paths has built it. Its overlays may be elsewhere.
func (o *object) isUnbuiltGitOps() bool {
	for name := range o.meta.Annotations {
		if strings.HasPrefix(name, "argocd.argoproj.io/") || strings.HasPrefix(name, "kustomize.toolkit.fluxcd.io/") {
			return o.Kustomization == "" && !o.isRendered()
		}
	}
	return false
}

// hasBlankWithin reports whether a field holds "", which is how people leave room for an overlay.
func (o *object) hasBlankWithin(parent string) (found bool) {
	visit("spec", gjson.ParseBytes(o.spec), func(field string, value gjson.Result) {
		found = found || (value.Raw == `""` && within(dotted(field), dotted(parent)))
	})
	return found
}

// failByStores reports that every definition of a store turns an object away, by the given fields.
func (o *object) failByStores(stores []*object, by string, rule Rule, field, message, fix string) {
	for _, s := range stores {
		unless := cmp.Or(s.doubtOf(by), o.doubtOf("metadata.namespace"))
		if unless == "" && s.isUnbuiltGitOps() && s.File != o.File {
			unless = deployToolPatches
		}
		if unless != "" {
			o.warn(rule, field, message+", unless "+unless, fix)
			return
		}
	}
	o.fail(rule, field, message, fix)
}
