package lint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/cli/admission"
	"syncd/internal/generators"
	"syncd/internal/store"
	"syncd/internal/validation"
)

// scope is where an ExternalSecret or PushSecret stands in its object, which may be one that fans it out.
type scope struct {
	*object
	specField, metadataField string
	name                     string
	annotations              map[string]string
}

// at turns a path below "spec" into the path of that field in the object.
func (s scope) at(field string) string { return s.specField + strings.TrimPrefix(field, "spec") }

// report adds problems whose fields are named as the daemon names them.
func (s scope) report(rule Rule, problems []validation.Problem) {
	for _, problem := range problems {
		problem.Field = s.at(problem.Field)
		if problem.Advisory {
			s.warn(ruleAdvice, problem.Field, problem.Message, problem.Fix)
		} else {
			s.invalid(rule, problem)
		}
	}
}

func (l *linter) checkKind(o *object) {
	own := scope{object: o, specField: "spec", metadataField: "metadata", name: o.Name, annotations: o.meta.Annotations}
	switch o.Kind {
	case api.KindExternalSecret:
		l.checkExternalSecret(own, specOf[api.ExternalSecretSpec](o))
	case api.KindPushSecret:
		l.checkPushSecret(own, specOf[api.PushSecretSpec](o))
	case api.KindClusterExternalSecret:
		spec := specOf[api.ClusterExternalSecretSpec](o)
		o.checkFanOut(spec.RefreshTime, spec.Namespaces, spec.NamespaceSelectors, spec.NamespaceSelector)
		child := scope{
			object:        o,
			specField:     "spec.externalSecretSpec",
			metadataField: "spec.externalSecretMetadata",
			name:          cmp.Or(spec.ExternalSecretName, o.Name),
			annotations:   spec.ExternalSecretMetadata.Annotations,
		}
		l.checkExternalSecret(child, &spec.ExternalSecretSpec)
		own.checkBrakes(o.Kind, &spec.ExternalSecretSpec)
	case api.KindClusterPushSecret:
		spec := specOf[api.ClusterPushSecretSpec](o)
		o.checkFanOut(spec.RefreshTime, nil, spec.NamespaceSelectors, nil)
		child := scope{object: o, specField: "spec.pushSecretSpec", metadataField: "spec.pushSecretMetadata", annotations: spec.PushSecretMetadata.Annotations}
		l.checkPushSecret(child, &spec.PushSecretSpec)
		own.checkBrakes(o.Kind, nil)
	case api.KindSecretStore, api.KindClusterSecretStore:
		l.checkStore(o)
		l.noteAccounts(o)
	case generators.KindClusterGenerator:
		l.checkClusterGenerator(o)
		l.noteAccounts(o)
	default:
		l.checkGeneratorKind(o, "kind", o.Kind)
		l.noteAccounts(o)
	}
}

func specOf[Spec any](o *object) *Spec {
	spec := new(Spec)
	if err := json.Unmarshal(o.spec, spec); err != nil && len(o.spec) > 0 {
		o.invalid(ruleInvalidSpec, validation.Problemf("spec", "%v", err).WithFix("correct the field"))
	}
	return spec
}

func (l *linter) checkPushSecret(s scope, spec *api.PushSecretSpec) {
	problems := validation.PushSecret(spec)
	for i := range problems {
		// Unlike an ExternalSecret's CRD, a PushSecret's accepts all that the daemon tolerates.
		problems[i].Advisory = problems[i].Tolerated
	}
	s.report(ruleInvalidSpec, problems)
	s.report(ruleTemplate, l.renderer.CheckPush(spec))
	s.checkBrakes(api.KindPushSecret, nil)
	for i, ref := range spec.SecretStoreRefs {
		if ref.Name != "" {
			field := s.at(fmt.Sprintf("spec.secretStoreRefs[%d]", i))
			s.uses = append(s.uses, use{field: field, kind: cmp.Or(ref.Kind, api.KindSecretStore), name: ref.Name, pushes: true})
		}
	}
	s.notePushedKeys(spec)
	s.notePushes(spec)
	l.useGenerator(s, "spec.selector.generatorRef", spec.Selector.GeneratorRef)
}

func (o *object) checkFanOut(refreshTime api.Duration, namespaces []string, selectors []metav1.LabelSelector, single *metav1.LabelSelector) {
	if _, err := refreshTime.Or(0); err != nil {
		o.invalid(ruleInvalidSpec, validation.BadDuration("spec.refreshTime", err))
	}
	o.fanOut = &fanOut{namespaces: namespaces}
	add := func(field string, written *metav1.LabelSelector) {
		if selector, err := metav1.LabelSelectorAsSelector(written); err != nil {
			o.invalid(ruleInvalidSpec, validation.BadSelector(field, err))
		} else {
			o.fanOut.selectors = append(o.fanOut.selectors, selector)
		}
	}
	for i := range selectors {
		add(fmt.Sprintf("spec.namespaceSelectors[%d]", i), &selectors[i])
	}
	if single != nil {
		add("spec.namespaceSelector", single)
	} else if len(namespaces)+len(selectors) == 0 {
		o.warn(ruleAdvice, "spec", "it selects no namespace", "add namespaceSelectors; [{}] selects all")
	}
}

func (l *linter) checkStore(o *object) {
	// Providers rely on the schema for the fields that they require.
	if len(o.absent) > 0 {
		return
	}
	definition, err := store.Parse(o.Kind, o.spec, l.providers)
	if errors.Is(err, store.ErrUnsupported) {
		l.unknownProvider(o)
		return
	}
	if problem, ok := errors.AsType[validation.Problem](err); ok {
		o.invalidStore(problem)
		return
	}
	o.store = definition
	o.checkStoreAnnotations()
	o.checkWatch(definition)
	o.checkKeyRules(definition)
	for _, warning := range definition.Warnings {
		o.warn(ruleAdvice, warning.Field, warning.Message, warning.Fix)
	}
}

var storeAnnotations = []string{api.AnnotationAllowKeys, api.AnnotationAllowPushKeys, api.AnnotationWatch}

func (o *object) checkStoreAnnotations() {
	for _, name := range slices.Sorted(maps.Keys(o.meta.Annotations)) {
		near := admission.Closest(name, storeAnnotations)
		looksOwn := near != "" || strings.HasPrefix(name, "syncd/")
		if looksOwn && !slices.Contains(storeAnnotations, name) {
			o.warn(ruleAnnotation, "metadata.annotations["+name+"]", "a store has no such annotation", "write "+cmp.Or(near, "one of "+strings.Join(storeAnnotations, ", ")))
		}
	}
}

func (o *object) checkWatch(definition *store.Definition) {
	if hasPlaceholder(o.meta.Annotations[api.AnnotationWatch]) {
		return
	}
	_, err := definition.WatchInterval(o.meta.Annotations)
	if problem, ok := errors.AsType[validation.Problem](err); ok {
		o.invalid(ruleAnnotation, problem)
	}
}

func (o *object) invalidStore(problem validation.Problem) {
	if o.failedWithin(problem.Field) || o.hasPlaceholderWithin(problem.Field) {
		return
	}
	problem.Fix = cmp.Or(problem.Fix, "correct the field")
	if o.isUnbuiltGitOps() && o.hasBlankWithin(problem.Field) {
		o.warn(ruleInvalidSpec, problem.Field, problem.Message+", unless "+deployToolPatches, problem.Fix)
		return
	}
	o.invalid(ruleInvalidSpec, problem)
}

func (l *linter) unknownProvider(o *object) {
	name := gjson.GetBytes(o.spec, "provider|@keys|0").Str
	known := slices.Sorted(maps.Keys(l.providers))
	if near := admission.Closest(name, known); near != "" {
		o.fail(ruleSchema, "spec.provider."+name, "there is no such provider", "write "+near)
	} else {
		o.warn(ruleUnsupported, "spec.provider."+name, "syncd does not have this provider, so the store will not be ready", "use one of "+strings.Join(known, ", "))
	}
}

func (l *linter) checkClusterGenerator(o *object) {
	kind := gjson.GetBytes(o.spec, "kind").Str
	if o.failed["spec.kind"] || !l.checkGeneratorKind(o, "spec.kind", kind) {
		return
	}
	field := l.generators[kind].ClusterField
	if !gjson.GetBytes(o.spec, "generator."+field).Exists() {
		o.invalid(ruleInvalidSpec, validation.Problemf("spec.generator", "has no %s, which the kind %s needs", field, kind).WithFix("add it, or correct spec.kind"))
	}
}

// checkGeneratorKind reports whether syncd runs that kind.
func (l *linter) checkGeneratorKind(o *object, field, kind string) bool {
	_, ok := l.generators[kind]
	if !ok && len(o.absent) == 0 && !hasPlaceholder(kind) {
		o.warn(ruleUnsupported, field, fmt.Sprintf("syncd does not run the generator %s", kind), "use one of "+strings.Join(slices.Sorted(maps.Keys(l.generators)), ", "))
	}
	return ok
}

func (l *linter) useGenerator(s scope, field string, ref *api.GeneratorRef) {
	field = s.at(field)
	if ref == nil || s.failedWithin(field) {
		return
	}
	if ref.Kind == generators.KindClusterGenerator || l.checkGeneratorKind(s.object, field+".kind", ref.Kind) {
		s.uses = append(s.uses, use{field: field, kind: ref.Kind, name: ref.Name})
	}
}
