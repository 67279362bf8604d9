// Package kustomize gives the objects of some files as Kustomize would build them.
//
// Kustomize never sees the user's files. It builds a copy in which this package has chosen every path
// and field, so it has nothing to fetch or run. Each piece of the copy bears a mark, by which a built
// object is traced to the lines that it came from.
package kustomize

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"syncd/internal/cli/manifest"
)

// Object is a document as it would be applied, as far as that can be known.
type Object struct {
	*manifest.Document
	// Kustomization is the file of the kustomization that built it. It is empty for an object as it was written.
	Kustomization string
	// IsPatch says that it is laid over an object that is not at hand, and need not be whole.
	IsPatch bool
	Doubts  []Doubt
	// UnlistedBy is the kustomization in its folder, if neither that nor another names its file.
	UnlistedBy string
}

// Doubt is a reason for which an object may yet change before it is applied.
type Doubt struct {
	// Field is a path with a dot before each key and index. It is empty for the whole object.
	Field string
	// Unless completes the sentence "this is wrong, unless".
	Unless string
}

// Trouble is a kind of Problem.
type Trouble int

// The troubles.
const (
	// LeftOut is what cannot be built offline.
	LeftOut Trouble = iota
	// Unreadable is a file that a kustomization needs, and that may yet be made.
	Unreadable
	// Refused is a build that fails although nothing was left out.
	Refused
	// Repeated is a key that a kustomization has twice.
	Repeated
)

// Problem is something that stood in the way of a build.
type Problem struct {
	Trouble Trouble
	File    string
	Line    int
	Message string
}

// Interest says which kustomizations are worth a build.
type Interest struct {
	// Judged holds for the documents that the caller is about. Only their builds report problems.
	Judged func(*manifest.Document) bool
	// Consulted holds for those that bear on them.
	Consulted func(*manifest.Document) bool
}

// Build builds the kustomizations of a set that are applied, and gives their objects together with
// those that no kustomization names. It adds to the set the files that it had to read.
func Build(ctx context.Context, set *manifest.Set, interest Interest) ([]Object, []Problem, error) {
	t := newTree(set)
	plans, deployments := planAll(t)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range plans {
		isWanted := p.holds(interest.Judged) || p.holds(interest.Consulted)
		if isWanted && p.root.spec.Kind != kindComponent {
			group.Go(func() error { return p.build(ctx) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	return collect(t, plans, deployments), problemsOf(t, plans, interest.Judged), nil
}

// planAll plans the kustomizations that no other includes, and those that a deploy tool applies directly.
func planAll(t *tree) (plans []*plan, deployments []deployment) {
	roots, others := t.all()
	for _, root := range roots {
		plans = append(plans, newPlan(t, root))
	}
	deployments = t.deployments(plans)
	for _, k := range others {
		isDeployed := slices.ContainsFunc(deployments, func(d deployment) bool { return d.applies(k) })
		// One that is included, and yet in no plan, is in a cycle or below one.
		if isDeployed || !k.isPlanned {
			plans = append(plans, newPlan(t, k))
		}
	}
	return plans, deployments
}

// problemsOf gives the problems of the plans that have a judged document, or may have been meant to.
func problemsOf(t *tree, plans []*plan, isJudged func(*manifest.Document) bool) (problems []Problem) {
	judgedFolders := map[string]bool{}
	for _, document := range t.set.Documents {
		if isJudged(document) {
			judgedFolders[t.folderOf(document)] = true
		}
	}
	for _, p := range plans {
		// A kustomization that cannot be read might have named any file.
		mayNameAny := p.root.unreadable != nil && !p.root.isTemplate && len(judgedFolders) > 0
		isBeside := slices.ContainsFunc(p.folders, func(folder string) bool { return judgedFolders[folder] })
		if mayNameAny || isBeside || p.holds(isJudged) {
			problems = append(problems, p.problems...)
		}
	}
	return problems
}

// collect gives each document once as it was written, unless it has gone into a build.
func collect(t *tree, plans []*plan, deployments []deployment) (objects []Object) {
	settled := map[*manifest.Document]bool{}
	add := func(object Object) {
		if !settled[object.Document] {
			settled[object.Document] = true
			objects = append(objects, object)
		}
	}
	for _, p := range plans {
		if !p.isBuilt {
			continue
		}
		for _, document := range p.resources {
			settled[document] = true
		}
		for _, document := range p.built {
			doubts := slices.Concat(p.doubts, doubtsOfNamespace(deployments, p.root.folder, document))
			add(Object{Document: document, Kustomization: p.root.file, Doubts: doubts})
			for _, origin := range document.Origins {
				settled[origin.Document] = true
			}
		}
	}
	var pending []pendingPatch
	var changes []change
	for _, d := range deployments {
		pending = append(pending, pendingOf(d.changes, d.file)...)
		changes = append(changes, d.changes...)
	}
	for _, p := range plans {
		if p.root.spec.Kind == kindComponent {
			pending = append(pending, p.pending()...)
		} else if !p.isBuilt && p.transforms {
			p.doubt("the kustomization " + p.root.file + " changes it")
		}
		for _, document := range p.resources {
			add(Object{Document: document, Doubts: slices.Clone(p.doubts)})
		}
		changes = append(changes, p.changes...)
	}
	for _, c := range changes {
		if c.merge != nil {
			add(Object{Document: c.merge, IsPatch: true})
		}
	}
	for _, document := range t.set.Documents {
		if !settled[document] {
			object := t.asWritten(document, plans)
			object.Doubts = append(object.Doubts, doubtsOfNamespace(deployments, t.folderOf(document), document)...)
			add(object)
		}
	}
	for i := range objects {
		for _, patch := range pending {
			objects[i].Doubts = append(objects[i].Doubts, patch.doubtsOf(objects[i].Document)...)
		}
	}
	return objects
}

// asWritten is for a document that is in no build. If it lies among the files of a kustomization, or below
// one that has an object of its name, it may be a patch that has been taken out.
func (t *tree) asWritten(document *manifest.Document, plans []*plan) Object {
	object := Object{Document: document}
	folder := t.folderOf(document)
	if folder == "" || document.Kind == "" || t.named[t.realPaths[document.File]] {
		return object
	}
	isNamesake := func(other *manifest.Document) bool { return other.Kind == document.Kind && other.Name == document.Name }
	mayPatch := func(p *plan) bool {
		return isWithin(folder, p.root.folder) && slices.ContainsFunc(p.resources, isNamesake)
	}
	if t.namedFolders[folder] || slices.ContainsFunc(plans, mayPatch) {
		object.Doubts = []Doubt{{Unless: "the file is unused: no kustomization names it"}}
	}
	if k := t.kustomizations[folder]; k != nil && k.unreadable == nil {
		object.UnlistedBy = k.file
	}
	return object
}
