package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"syncd/internal/cli/manifest"
	"syncd/internal/regex"
)

var fileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// kustomization is a file of one of those names.
type kustomization struct {
	// file is its name in messages, and folder the real path of where it is.
	file, folder string
	document     *manifest.Document
	spec         spec
	unreadable   *Problem
	// isTemplate says that it is unreadable because it is yet to be rendered.
	isTemplate bool
	// isPlanned says that it is a part of some plan.
	isPlanned bool
}

// content is what a file holds.
type content struct {
	documents []*manifest.Document
	errors    []*manifest.ReadError
}

// tree reads the user's files, each once. Its maps go by real paths, unless they say otherwise.
type tree struct {
	set *manifest.Set
	// realPaths goes by the names in the set.
	realPaths      map[string]string
	contents       map[string]*content
	kustomizations map[string]*kustomization
	// named holds the files that are or belong to a kustomization.
	named, namedFolders map[string]bool
}

func newTree(set *manifest.Set) *tree {
	t := &tree{
		set: set, realPaths: map[string]string{manifest.Stdin: ""}, contents: map[string]*content{},
		kustomizations: map[string]*kustomization{}, named: map[string]bool{}, namedFolders: map[string]bool{},
	}
	contentOf := func(name string) *content {
		if _, known := t.realPaths[name]; !known {
			t.realPaths[name], _ = manifest.RealPath(name) // it has just been read
		}
		path := t.realPaths[name]
		if t.contents[path] == nil {
			t.contents[path] = &content{}
		}
		return t.contents[path]
	}
	for _, document := range set.Documents {
		c := contentOf(document.File)
		c.documents = append(c.documents, document)
	}
	for _, err := range set.Errors {
		c := contentOf(err.File)
		c.errors = append(c.errors, err)
	}
	return t
}

// all gives the kustomizations of the set in the order of their names. The roots are those that none includes.
func (t *tree) all() (roots, others []*kustomization) {
	var found []*kustomization
	included := map[*kustomization]bool{}
	for _, name := range slices.Sorted(slices.Values(t.set.Files)) {
		if !slices.Contains(fileNames, filepath.Base(name)) {
			continue
		}
		folder, _ := manifest.RealPath(filepath.Dir(name)) // a file in it has just been read
		k := t.kustomizationIn(location{filepath.Dir(name), folder})
		if k == nil || slices.Contains(found, k) {
			continue
		}
		found = append(found, k)
		for _, entry := range slices.Concat(k.spec.Resources, k.spec.Bases, k.spec.Components) {
			if at, err := k.resolve(entry); err == nil {
				included[t.kustomizationIn(at)] = true
			}
		}
	}
	for _, k := range found {
		if included[k] {
			others = append(others, k)
		} else {
			roots = append(roots, k)
		}
	}
	return roots, others
}

// location is a file or folder, by its name in messages and by its real path.
type location struct{ name, path string }

var (
	remote    = regex.Lazy(`://|^git::|^[\w-]+@[\w.-]+[:/]|^[\w-]+(\.[\w-]+)+[:/].*/|\?(ref|version)=`)
	errRemote = errors.New("it is remote")
)

// resolve finds what an entry of a kustomization names.
func (k *kustomization) resolve(entry string) (location, error) {
	at := location{filepath.Join(filepath.Dir(k.file), entry), filepath.Join(k.folder, entry)}
	if filepath.IsAbs(entry) {
		at = location{entry, entry}
	}
	var err error
	at.path, err = filepath.EvalSymlinks(at.path)
	if err != nil && remote().MatchString(entry) {
		return at, errRemote
	}
	return at, err
}

// kustomizationIn returns nil for a file, and for a folder that has none.
func (t *tree) kustomizationIn(folder location) *kustomization {
	if k, known := t.kustomizations[folder.path]; known {
		return k
	}
	t.kustomizations[folder.path] = nil
	for _, name := range fileNames {
		path, err := filepath.EvalSymlinks(filepath.Join(folder.path, name))
		if err != nil {
			continue
		}
		k := &kustomization{file: filepath.Join(folder.name, name), folder: folder.path}
		c, err := t.read(location{k.file, path})
		// Flux has a kind of the same name, whose files are often called the same.
		if err == nil && slices.ContainsFunc(c.documents, isOfFlux) {
			continue
		}
		t.markNamed(path)
		k.parse(c, err)
		t.kustomizations[folder.path] = k
		break
	}
	return t.kustomizations[folder.path]
}

func (k *kustomization) parse(c *content, err error) {
	refuse := func(line int, cause string) {
		k.spec = spec{}
		k.unreadable = &Problem{Trouble: Unreadable, File: k.file, Line: line, Message: "this kustomization cannot be read: " + cause}
	}
	switch {
	case err != nil:
		refuse(1, causeOf(err))
	case len(c.errors) > 0:
		k.isTemplate = c.errors[0].Templated
		refuse(c.errors[0].Line, c.errors[0].Message)
	case len(c.documents) > 0:
		k.document = c.documents[0]
		err := json.Unmarshal(k.document.JSON, &k.spec)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			refuse(k.document.LineOf(wrong.Field), fmt.Sprintf("%s has the wrong type", wrong.Field))
		}
	}
}

// causeOf leaves out the real path, which differs from one checkout to the next.
func causeOf(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}

var errNoFile = errors.New("it is neither a file nor a folder with a kustomization")

func (t *tree) read(at location) (*content, error) {
	if c := t.contents[at.path]; c != nil {
		return c, nil
	}
	// Opening a pipe or a device might never end.
	if info, err := os.Stat(at.path); err != nil || !info.Mode().IsRegular() {
		return nil, errNoFile
	}
	file, err := os.Open(at.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	documents, errs := len(t.set.Documents), len(t.set.Errors)
	if err := t.set.Add(at.name, file); err != nil {
		return nil, err
	}
	t.realPaths[at.name] = at.path
	t.contents[at.path] = &content{slices.Clone(t.set.Documents[documents:]), slices.Clone(t.set.Errors[errs:])}
	return t.contents[at.path], nil
}

func (t *tree) markNamed(path string) {
	t.named[path] = true
	t.namedFolders[filepath.Dir(path)] = true
}

// folderOf gives the real folder of a document's file, or "" for standard input.
func (t *tree) folderOf(document *manifest.Document) string {
	if path := t.realPaths[document.File]; path != "" {
		return filepath.Dir(path)
	}
	return ""
}

// isWithin reports whether a folder is the given parent, or lies below it.
func isWithin(folder, parent string) bool {
	rest, ok := strings.CutPrefix(folder, parent)
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
