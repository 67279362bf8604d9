package kustomize

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"syncd/internal/cli/manifest"
)

// change is one patch: a strategic merge, or else the operations of a JSON patch.
type change struct {
	target     *target
	merge      *manifest.Document
	operations []*manifest.Document
}

// changesOf splits the documents of a patch's text.
func changesOf(documents []*manifest.Document, t *target) (changes []change) {
	if len(documents) > 0 && gjson.GetBytes(documents[0].JSON, "op").Exists() {
		return []change{{target: t, operations: documents}}
	}
	for _, document := range documents {
		changes = append(changes, change{target: t, merge: document})
	}
	return changes
}

// selector is the target of a change, or else the object that it names itself.
func (c change) selector() *target {
	if c.target != nil || c.merge == nil {
		return c.target
	}
	return &target{Kind: regexp.QuoteMeta(c.merge.Kind), Name: regexp.QuoteMeta(c.merge.Name), Namespace: regexp.QuoteMeta(c.merge.Namespace)}
}

func pointerOf(operation *manifest.Document) []string {
	steps := strings.Split(strings.TrimPrefix(gjson.GetBytes(operation.JSON, "path").Str, "/"), "/")
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}

// isOnData reports whether an operation may need a key of a Secret or ConfigMap.
func isOnData(operation *manifest.Document) bool {
	return pointerOf(operation)[0] == "data" || strings.HasPrefix(gjson.GetBytes(operation.JSON, "from").Str, "/data")
}

// isInline tells the text of a document from a path, where a field takes either.
func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{")
}

// loadChanging is load for what changes other objects. The entry is the text itself if inline holds.
func (l layer) loadChanging(field, entry string, inline bool) []*manifest.Document {
	if !inline {
		documents, whole := l.load(field, entry)
		if !whole {
			l.doubtFrom(field)
		}
		return documents
	}
	set := l.document.Embedded(field, entry)
	for _, err := range set.Errors {
		l.report(Unreadable, field, "this is not applied: "+err.Message)
		l.doubtFrom(field)
	}
	return set.Documents
}

func (l layer) copyMergePatches() (copies []patch) {
	for i, entry := range l.spec.PatchesStrategicMerge {
		documents := l.loadChanging(entryOf("patchesStrategicMerge", i), entry, isInline(entry))
		copies = append(copies, l.copyChanges(documents, patch{})...)
	}
	return copies
}

func (l layer) copyPatches(list string, patches []patch) (copies []patch) {
	for i, p := range patches {
		copies = append(copies, l.copyPatch(entryOf(list, i), p)...)
	}
	return copies
}

func (l layer) copyPatch(field string, p patch) []patch {
	if p.Path != "" {
		return l.copyChanges(l.loadChanging(field+".path", p.Path, false), p)
	}
	return l.copyChanges(l.loadChanging(field+".patch", p.Patch, true), p)
}

func (l layer) copyChanges(documents []*manifest.Document, p patch) (copies []patch) {
	for _, c := range changesOf(documents, p.Target) {
		l.changes = append(l.changes, c)
		l.usesData = l.usesData || slices.ContainsFunc(c.operations, isOnData)
		out := patch{Patch: string(l.textOf(c)), Target: c.target, Options: p.Options}
		if l.isPartial {
			// Its object may have been left out. With a target, a patch may match nothing.
			out.Target = c.selector()
		}
		copies = append(copies, out)
	}
	return copies
}

// textOf gives a patch that also leaves its mark on each object that it changes.
func (p *plan) textOf(c change) []byte {
	if c.merge != nil {
		return marked(c.merge, p.mark(manifest.Origin{Document: c.merge}))
	}
	var operations []json.RawMessage
	var origins []manifest.Origin
	for _, operation := range c.operations {
		operations = append(operations, operation.JSON)
		if gjson.GetBytes(operation.JSON, "value").Exists() {
			origins = append(origins, manifest.Origin{Document: operation, Pointer: pointerOf(operation)})
		}
	}
	return encode(append(operations, fmt.Appendf(nil, `{"op":"add","path":"/%s","value":true}`, p.mark(origins...))))
}

func (l layer) copyReplacements(list string, replacements []replacement) (copies []replacement) {
	for i, r := range replacements {
		if r.Path == "" {
			copies = append(copies, r)
			continue
		}
		for _, document := range l.loadChanging(entryOf(list, i), r.Path, false) {
			var loaded replacement
			_ = json.Unmarshal(document.JSON, &loaded) // only its path has a type that can be wrong
			loaded.Path = ""
			copies = append(copies, loaded)
		}
	}
	l.usesData = l.usesData || len(copies) > 0
	if slices.ContainsFunc(copies, replacement.readsSecret) {
		l.isPartial = true
		l.doubt("a replacement of " + l.file + " fills it from a Secret")
	}
	return copies
}

// readsSecret reports whether a replacement takes a value that is blank in the copy.
func (r replacement) readsSecret() bool {
	source := gjson.ParseBytes(r.Source)
	field := source.Get("fieldPath").Str
	return source.Get("kind").Str == "Secret" && field != "" && !strings.HasPrefix(field, "metadata.")
}

// selfContained are the transformers of Kustomize's own that read no file.
var selfContained = []string{
	"AnnotationsTransformer", "ImageTagTransformer", "LabelTransformer", "NamespaceTransformer",
	"PrefixSuffixTransformer", "PrefixTransformer", "ReplicaCountTransformer", "SuffixTransformer",
}

func (l layer) copyTransformers() (names []string) {
	for i, entry := range l.spec.Transformers {
		field := entryOf("transformers", i)
		if l.kustomizationAt(entry) != nil {
			l.leaveOutTransformer(field)
			continue
		}
		for _, document := range l.loadChanging(field, entry, isInline(entry)) {
			for _, text := range l.copyTransformer(field, document) {
				names = append(names, l.addFile(document.File, func() []byte { return text }))
			}
		}
	}
	return names
}

func (l layer) leaveOutTransformer(field string) {
	l.report(LeftOut, field, "this transformer is not run, so what it changes is not judged")
	l.doubtFrom(field)
}

func (l layer) copyTransformer(field string, document *manifest.Document) (texts [][]byte) {
	// Paths in a transformer start from the kustomization, but its lines are its own.
	inner := *l.kustomization
	inner.document = document
	within := layer{plan: l.plan, kustomization: &inner, copy: l.copy}
	var p patch
	var s spec
	switch kind := document.APIVersion + "/" + document.Kind; {
	case document.APIVersion == "builtin" && slices.Contains(selfContained, document.Kind):
		return [][]byte{document.JSON}
	case kind == "builtin/PatchTransformer" && json.Unmarshal(document.JSON, &p) == nil:
		for i, copied := range within.copyPatch("", p) {
			texts = append(texts, l.transformer(document.Kind, i, copied))
		}
	case kind == "builtin/ReplacementTransformer" && json.Unmarshal(document.JSON, &s) == nil:
		return [][]byte{l.transformer(document.Kind, 0, spec{Replacements: within.copyReplacements("replacements", s.Replacements)})}
	default:
		l.leaveOutTransformer(field)
	}
	return texts
}

// transformer gives the configuration of a built-in transformer, under a name that no other has.
func (l layer) transformer(kind string, i int, fields any) []byte {
	text := encode(fields)
	text, _ = sjson.SetBytes(text, "apiVersion", "builtin")
	text, _ = sjson.SetBytes(text, "kind", kind)
	text, _ = sjson.SetBytes(text, "metadata.name", fmt.Sprintf("copy-%d-%d", len(l.files), i))
	return text
}
