// Package lint is syncd lint: it finds the mistakes in manifests without a cluster.
package lint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"syncd/internal/api"
	"syncd/internal/cli/admission"
	"syncd/internal/cli/lint/kustomize"
	"syncd/internal/cli/manifest"
	allgenerators "syncd/internal/generators/all"
	"syncd/internal/kube"
	"syncd/internal/providers"
	allproviders "syncd/internal/providers/all"
	"syncd/internal/render"
)

// linter is one run. It looks at each object alone, and then at each beside the others.
type linter struct {
	renderer   render.Renderer
	providers  providers.Registry
	generators providers.Generators
	index
}

// check lints a set of manifests, apart from the files that are excluded.
func check(ctx context.Context, set *manifest.Set, renderer render.Renderer, isExcluded func(file string) bool) (checked int, _ []Finding, _ error) {
	sources, problems, err := kustomize.Build(ctx, set, kustomize.Interest{Judged: isOurs, Consulted: bearsOn(set.Documents)})
	if err != nil {
		return 0, nil, err
	}
	l := &linter{renderer: renderer, providers: allproviders.Providers(), generators: allgenerators.Generators(), index: newIndex()}
	var ours, others []*object
	for _, source := range sources {
		if isOurs(source.Document) {
			ours = append(ours, l.checkAlone(source))
		} else if o := l.addOther(source); o != nil {
			others = append(others, o)
		}
	}
	for _, o := range ours {
		l.checkAmongOthers(o)
		if !isExcluded(o.File) {
			checked++
		}
	}
	for _, o := range others {
		for _, n := range needsOf(o.Document) {
			l.checkNeed(o, n)
		}
	}
	ignores, findings := readIgnores(set.Directives)
	findings = slices.Concat(findings, unreadable(set), unbuilt(problems))
	for _, o := range slices.Concat(ours, others) {
		findings = append(findings, o.findings...)
	}
	return checked, slices.DeleteFunc(findings, func(f Finding) bool { return isExcluded(f.File) || ignores.covers(f) }), nil
}

// isOurs reports whether a document is of syncd's kinds, or meant to be.
func isOurs(document *manifest.Document) bool {
	group := document.Group()
	// A chart's values may have an apiVersion or a kind too, and so do Kustomize's lists of fields.
	hasMetadata := gjson.GetBytes(document.JSON, "metadata").Exists()
	if admission.Serves(group) || isKES(document) {
		return document.Kind != "" || hasMetadata
	}
	isObject := slices.Contains(mainKinds, document.Kind) && hasMetadata
	return isObject && (group == "" || admission.Closest(group, []string{api.Group}) != "")
}

func isKES(document *manifest.Document) bool {
	return document.Group() == "kubernetes-client.io" && document.Kind == api.KindExternalSecret
}

// bearsOn gives a test for the accounts, namespaces and workloads that syncd's objects may be about.
// It spares the builds of a repository's other kustomizations, which are most.
func bearsOn(documents []*manifest.Document) func(*manifest.Document) bool {
	mentioned := map[string]bool{}
	selectsNamespaces := false
	for _, document := range documents {
		if isOurs(document) {
			visit("", gjson.ParseBytes(document.JSON), func(field string, value gjson.Result) {
				mentioned[value.Str] = true
				selectsNamespaces = selectsNamespaces || strings.Contains(field, ".namespaceSelector")
			})
		}
	}
	return func(document *manifest.Document) bool {
		if isCore(document, kube.KindNamespace) {
			return selectsNamespaces
		}
		if isCore(document, kube.KindServiceAccount) {
			return mentioned[document.Name]
		}
		return slices.ContainsFunc(needsOf(document), func(n need) bool { return mentioned[n.secret] })
	}
}

// unreadable reports what does not parse, in the files that hold syncd's kinds.
func unreadable(set *manifest.Set) (findings []Finding) {
	// What is piped in is meant for lint, even if a failing program has put something else there.
	holdsOurs := map[string]bool{manifest.Stdin: len(set.Documents) == 0}
	for _, document := range set.Documents {
		holdsOurs[document.File] = holdsOurs[document.File] || isOurs(document)
	}
	for _, err := range set.Errors {
		if err.Unrelated && (err.Templated || !holdsOurs[err.File]) {
			continue
		}
		finding := Finding{Place: Place{File: err.File, Line: err.Line}, Severity: Error, Rule: ruleSyntax, Message: err.Message}
		if err.Templated {
			finding.Severity = Warning
			finding.Rule = ruleUnrendered
			finding.Message = "this is a template, and is not checked"
			finding.Fix = "lint what it gives, as in: helm template CHART | syncd lint -"
		}
		findings = append(findings, finding)
	}
	return findings
}

func unbuilt(problems []kustomize.Problem) (findings []Finding) {
	for _, problem := range problems {
		finding := Finding{Place: Place{File: problem.File, Line: problem.Line}, Rule: ruleKustomize, Message: problem.Message}
		switch problem.Trouble {
		case kustomize.Refused:
			finding.Severity = Error
		case kustomize.Unreadable:
			finding.Severity = Warning
		case kustomize.Repeated:
			finding.Severity = Warning
			finding.Rule = ruleRepeatedKey
			finding.Fix = "join the two"
		case kustomize.LeftOut:
			finding.Severity = Note
			finding.Rule = ruleNotJudged
			finding.Fix = "to judge all of it, pipe your own build into syncd lint -"
		}
		findings = append(findings, finding)
	}
	return findings
}

// checkAlone checks an object of syncd's without regard to the others.
func (l *linter) checkAlone(source kustomize.Object) *object {
	o := newObject(source)
	if o.UnlistedBy != "" {
		o.add(Note, ruleUnlistedFile, "", "no kustomization names this file, so Kustomize does not apply it", "list it in "+o.UnlistedBy+", or remove it")
	}
	switch {
	case gjson.GetBytes(o.JSON, "sops.mac").Exists():
		o.add(Note, ruleNotJudged, "sops", "what SOPS has encrypted is not judged", "pipe the output of sops decrypt into syncd lint -")
		o.meta.Namespace = o.Namespace
		l.register(o)
	case isKES(o.Document):
		o.warn(ruleUnsupported, "apiVersion", "syncd does not serve the objects of Kubernetes External Secrets", "translate it with syncd convert")
	case o.IsPatch && !admission.Serves(o.Group()):
		// Its target says what it patches, so it needs no apiVersion.
	case !admission.Serves(o.Group()):
		o.fail(ruleSchema, "apiVersion", fmt.Sprintf("%q is not a version of %s", o.APIVersion, api.Group), "write "+api.Group+"/"+newestVersion(o.Kind))
	case o.Kind == "GeneratorState":
		o.warn(ruleUnsupported, "kind", "syncd has no such kind, since it records leases on the Secret", "leave it out")
	default:
		l.checkObject(o)
	}
	return o
}

var mainKinds = []string{
	api.KindExternalSecret, api.KindClusterExternalSecret, api.KindSecretStore, api.KindClusterSecretStore, api.KindPushSecret, api.KindClusterPushSecret,
}

func newestVersion(kind string) string {
	if kind == api.KindPushSecret || kind == api.KindClusterPushSecret {
		return "v1alpha1"
	}
	return "v1"
}

func (l *linter) checkObject(o *object) {
	o.reportRepeatedKeys(o.Document, false)
	for i, origin := range o.Origins {
		// The first is the resource, and the others are patches.
		o.reportRepeatedKeys(origin.Document, i == 0)
	}
	admitted := admission.Admit(o.Document)
	o.meta = admitted.Meta
	o.spec = admitted.Spec
	o.findPlaceholders()
	for _, refusal := range admitted.Refusals {
		if !refusal.Rule {
			o.refused(refusal)
		}
	}
	if !admitted.UnknownKind && !o.IsPatch {
		l.checkKind(o)
		l.register(o)
	}
	// The daemon's checks explain most of the CEL rules better, so a rule is reported only where they found nothing.
	for _, refusal := range admitted.Refusals {
		if refusal.Rule && !o.failedWithin(refusal.Field) {
			o.refused(refusal)
		}
	}
}

func (o *object) reportRepeatedKeys(in *manifest.Document, isRefused bool) {
	severity, consequence := Warning, "so its earlier value is lost"
	if isRefused {
		severity, consequence = Error, "which Kustomize refuses"
	}
	for _, key := range in.Repeated {
		o.findings = append(o.findings, Finding{
			Place: Place{File: in.File, Line: key.Line, Object: o.String()}, Severity: severity, Rule: ruleRepeatedKey,
			Message: fmt.Sprintf("the key %q is repeated, %s", key.Name, consequence), Fix: "remove one of them",
		})
	}
}
