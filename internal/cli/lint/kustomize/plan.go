package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"syncd/internal/cli/manifest"
)

// maxLayers bounds the kustomizations of one build, counting each as often as it is included.
const maxLayers = 2000

// markPrefix begins the top-level field that says which piece has gone into an object. Unlike an
// annotation, such a field survives a patch that replaces the metadata, and no selector sees it.
const markPrefix = "syncd-origin-"

// plan is the copy of a kustomization and of all that it includes.
type plan struct {
	tree *tree
	root *kustomization
	// files gives the text of each file of the copy, by its path. Most plans are never built.
	files map[string]func() []byte
	// names turns the folders and files of the copy into the user's, as pairs.
	names []string
	// pieces holds what each mark stands for.
	pieces [][]manifest.Origin
	// including holds the kustomizations that are being copied, outermost first.
	including []*kustomization
	// folders holds those of all its kustomizations, each as often as it is included.
	folders []string

	resources []*manifest.Document
	changes   []change
	// resourceFiles are the files of the copy that hold the resources.
	resourceFiles []string
	// transforms says that the build is more than a list of its resources.
	transforms bool
	// isPartial says that something was left out, so that Kustomize may fail for that reason alone.
	isPartial bool
	// lacksData says that a Secret or ConfigMap is without its data, and usesData that the build may need some.
	lacksData, usesData bool
	problems            []Problem
	doubts              []Doubt

	isBuilt bool
	built   []*manifest.Document
}

func newPlan(t *tree, root *kustomization) *plan {
	p := &plan{tree: t, root: root, files: map[string]func() []byte{}}
	p.copyKustomization(root)
	return p
}

func (p *plan) holds(wanted func(*manifest.Document) bool) bool {
	patchesIt := func(c change) bool { return c.merge != nil && wanted(c.merge) }
	return slices.ContainsFunc(p.resources, wanted) || slices.ContainsFunc(p.changes, patchesIt)
}

// doubt notes that any object of the build may yet change. One reason is enough.
func (p *plan) doubt(unless string) {
	if len(p.doubts) == 0 {
		p.doubts = []Doubt{{Unless: unless}}
	}
}

func (p *plan) mark(origins ...manifest.Origin) string {
	p.pieces = append(p.pieces, origins)
	return fmt.Sprintf("%s%d", markPrefix, len(p.pieces)-1)
}

// layer is one kustomization within a plan.
type layer struct {
	*plan
	*kustomization
	// copy is its folder in the copy.
	copy string
}

func folderOf(layer int) string { return fmt.Sprintf("syncd-layer-%d-", layer) }

// copyKustomization returns the folder of the copy.
func (p *plan) copyKustomization(k *kustomization) string {
	l := layer{plan: p, kustomization: k, copy: folderOf(len(p.folders))}
	k.isPlanned = true
	p.folders = append(p.folders, k.folder)
	p.names = append(p.names, l.copy, k.file)
	p.including = append(p.including, k)
	if k.unreadable != nil {
		p.isPartial = true
		p.problems = append(p.problems, *k.unreadable)
		p.doubt(k.file + " changes it")
	}
	l.checkFields()
	p.usesData = p.usesData || len(k.spec.Vars) > 0

	// The order is Kustomize's, so that a later piece has a higher mark.
	out := spec{settings: k.spec.settings}
	out.Resources = slices.Concat(l.copyResources("resources", k.spec.Resources), l.copyResources("bases", k.spec.Bases))
	l.leaveOutGenerators()
	out.ConfigMapGenerator = l.copyConfigMapGenerators()
	out.SecretGenerator = l.copySecretGenerators()
	out.Components = l.copyComponents()
	out.Patches = slices.Concat(l.copyMergePatches(), l.copyPatches("patches", k.spec.Patches))
	out.PatchesJSON6902 = l.copyPatches("patchesJson6902", k.spec.PatchesJSON6902)
	out.Replacements = l.copyReplacements("replacements", k.spec.Replacements)
	out.Transformers = l.copyTransformers()
	out.Configurations = l.copyConfigurations("configurations", k.spec.Configurations)
	out.CRDs = l.copyConfigurations("crds", k.spec.CRDs)
	if k.spec.OpenAPI.Path != "" {
		for _, name := range l.copyConfigurations("openapi", []string{k.spec.OpenAPI.Path}) {
			out.OpenAPI.Path = name
		}
	}

	onlyLists := spec{settings: settings{Kind: out.Kind}, Resources: out.Resources, Components: out.Components}
	p.transforms = p.transforms || !reflect.DeepEqual(out, onlyLists)
	p.files[l.copy+"/"+fileNames[0]] = func() []byte {
		// Kustomize refuses a file that says nothing, as one does whose resources are all remote.
		text, _ := sjson.SetBytes(encode(out), "metadata.name", "copy")
		return text
	}
	p.including = p.including[:len(p.including)-1]
	return l.copy
}

// addFile adds a file to the layer's folder, and returns its name.
func (l layer) addFile(userName string, text func() []byte) string {
	name := fmt.Sprintf("syncd-file-%d-", len(l.files))
	l.files[l.copy+"/"+name] = text
	l.names = append(l.names, name, userName)
	return name
}

func (l layer) report(trouble Trouble, field, message string) {
	l.isPartial = true
	l.problems = append(l.problems, Problem{Trouble: trouble, File: l.document.File, Line: l.document.LineOf(field), Message: message})
}

// leaveOut reports an entry that cannot be followed. It does not quote a URL, which may hold a token.
func (l layer) leaveOut(field, entry string, err error) {
	if errors.Is(err, errRemote) {
		l.report(LeftOut, field, "what is remote is not fetched, and so not judged")
	} else {
		l.report(Unreadable, field, fmt.Sprintf("%.200q is not judged: %s", entry, causeOf(err)))
	}
}

// doubtFrom is for an entry that has been left out, and might have changed the other objects.
func (l layer) doubtFrom(field string) {
	l.doubt(fmt.Sprintf("what %s:%d names changes it", l.document.File, l.document.LineOf(field)))
}

// load gives the documents of the file that an entry names, and whether that is all of it.
func (l layer) load(field, entry string) (documents []*manifest.Document, whole bool) {
	var c *content
	at, err := l.resolve(entry)
	if err == nil {
		c, err = l.tree.read(at)
	}
	if err != nil {
		l.leaveOut(field, entry, err)
		return nil, false
	}
	l.tree.markNamed(at.path)
	l.isPartial = l.isPartial || len(c.errors) > 0
	return c.documents, len(c.errors) == 0
}

// include copies the kustomization that an entry names. It returns no path if that cannot be done.
func (l layer) include(field string, k *kustomization) (path []string) {
	switch {
	case slices.Contains(l.including, k):
		l.report(Refused, field, "this kustomization includes itself")
	case len(l.folders) >= maxLayers:
		l.report(Unreadable, field, fmt.Sprintf("this is not judged: the build has more than %d kustomizations", maxLayers))
	default:
		return []string{"../" + l.copyKustomization(k)}
	}
	return nil
}

func (l layer) kustomizationAt(entry string) *kustomization {
	at, err := l.resolve(entry)
	if err != nil {
		return nil
	}
	return l.tree.kustomizationIn(at)
}

func entryOf(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

func (l layer) copyResources(list string, entries []string) (paths []string) {
	for i, entry := range entries {
		if k := l.kustomizationAt(entry); k != nil {
			if k.spec.Kind == kindComponent {
				l.report(Refused, entryOf(list, i), "Kustomize takes a Component only under components; move it there")
			}
			paths = append(paths, l.include(entryOf(list, i), k)...)
		} else if documents, _ := l.load(entryOf(list, i), entry); len(documents) > 0 {
			paths = append(paths, l.copyDocuments(documents))
		}
	}
	return paths
}

func (l layer) copyDocuments(documents []*manifest.Document) string {
	var kept []*manifest.Document
	var marks []string
	for _, document := range documents {
		if document.Kind == "" || document.Name == "" {
			// Kustomize would fail on it, and so hide what is wrong with the others.
			l.isPartial = true
			continue
		}
		isDropped := bytes.Contains(document.JSON, []byte("config.kubernetes.io/local-config"))
		l.transforms = l.transforms || isDropped
		kept = append(kept, document)
		marks = append(marks, l.mark(manifest.Origin{Document: document}))
	}
	l.resources = append(l.resources, kept...)
	name := l.addFile(documents[0].File, func() (text []byte) {
		for i, document := range kept {
			text = fmt.Appendf(text, "---\n%s\n", marked(document, marks[i]))
		}
		return text
	})
	l.resourceFiles = append(l.resourceFiles, l.copy+"/"+name)
	return name
}

// marked gives the text of a document for the copy. The values of a Secret stay out of it.
func marked(document *manifest.Document, mark string) []byte {
	text, _ := sjson.SetBytes(document.JSONOfYAML12(), mark, true)
	if document.Kind != "Secret" {
		return text
	}
	for _, field := range []string{"data", "stringData"} {
		blank := map[string]string{}
		for key := range gjson.GetBytes(text, field).Map() {
			blank[key] = ""
		}
		text, _ = sjson.SetBytes(text, field, blank)
	}
	return text
}

func (l layer) copyComponents() (paths []string) {
	for i, entry := range l.spec.Components {
		field := entryOf("components", i)
		if k := l.kustomizationAt(entry); k != nil {
			if k.spec.Kind != kindComponent && k.document != nil && k.unreadable == nil {
				l.report(Refused, field, "Kustomize takes only a Component here; set that kind in it, or move it to resources")
			}
			paths = append(paths, l.include(field, k)...)
			continue
		}
		_, err := l.resolve(entry)
		if err == nil {
			err = errors.New("it is no folder with a kustomization")
		}
		l.leaveOut(field, entry, err)
		l.doubtFrom(field)
	}
	return paths
}

// copyConfigurations is for the files that tell Kustomize about kinds and their fields.
func (l layer) copyConfigurations(list string, entries []string) (names []string) {
	for i, entry := range entries {
		documents, _ := l.load(entryOf(list, i), entry)
		if len(documents) > 0 {
			names = append(names, l.addFile(documents[0].File, func() []byte { return documents[0].JSON }))
		}
	}
	return names
}
