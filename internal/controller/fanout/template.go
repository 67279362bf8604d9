package fanout

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/sync/stage"
	"syncd/internal/validation"
)

const (
	defaultRefresh = time.Hour
	// minRefresh can be long, because changes arrive through watches and do not wait for a refresh.
	minRefresh = 10 * time.Second
)

// template is what one version of a parent asks for. It is never changed.
type template struct {
	parent *kube.Object
	// child lacks only a namespace and an owner.
	child     *kube.Object
	selectors []labels.Selector
	names     sets.Set[string]
	// refresh is zero if there are no routine checks.
	refresh    time.Duration
	suspension validation.Suspension
	// stages is nil if all namespaces get new values at once.
	stages   *validation.Stages
	warnings []string
	// invalid, if set, stops all work: a selector that cannot be read must not pass for one that selects nothing.
	invalid error
}

// selection is the part of a spec that both kinds spell alike.
type selection struct {
	NamespaceSelectors []metav1.LabelSelector `json:"namespaceSelectors"`
	NamespaceSelector  *metav1.LabelSelector  `json:"namespaceSelector"`
	Namespaces         []string               `json:"namespaces"`
	RefreshTime        api.Duration           `json:"refreshTime"`
}

func (k *Kind) templateOf(parent *kube.Object) *template {
	t := &template{parent: parent, child: k.childOf(parent)}
	var spec selection
	if err := json.Unmarshal(parent.Spec.JSON(), &spec); err != nil {
		t.invalid = fmt.Errorf("spec: %w", err)
		return t
	}
	if t.child.Spec.IsZero() {
		t.invalid = fmt.Errorf("spec.%sSpec is missing", k.field)
	}
	k.readAnnotations(t)
	t.names = sets.New(spec.Namespaces...)
	for i := range spec.NamespaceSelectors {
		t.addSelector(fmt.Sprintf("spec.namespaceSelectors[%d]", i), &spec.NamespaceSelectors[i])
	}
	if spec.NamespaceSelector != nil {
		t.addSelector("spec.namespaceSelector", spec.NamespaceSelector)
	}
	if t.invalid == nil && len(t.names)+len(t.selectors) == 0 {
		t.warnings = append(t.warnings, "no namespace is selected; set spec.namespaceSelectors, where {} selects all")
	}
	refresh, err := spec.RefreshTime.Or(defaultRefresh)
	if err != nil {
		refresh = defaultRefresh
		t.warnings = append(t.warnings, fmt.Sprintf("spec.refreshTime: %v, so 1h is used", err))
	}
	if refresh > 0 {
		t.refresh = max(refresh, minRefresh)
	}
	return t
}

// childOf keeps the spec as text, so that fields which syncd does not know are passed on.
func (k *Kind) childOf(parent *kube.Object) *kube.Object {
	field := func(suffix string) gjson.Result { return parent.Spec.Get(k.field + suffix) }
	var metadata api.ChildMetadata
	_ = json.Unmarshal([]byte(field("Metadata").Raw), &metadata) // It is absent, or the API server has checked it.
	child := &kube.Object{
		ObjectMeta: metav1.ObjectMeta{
			Name:        cmp.Or(field("Name").Str, parent.Name),
			Labels:      metadata.Labels,
			Annotations: metadata.Annotations,
		},
		Spec: kube.TextOf([]byte(field("Spec").Raw)),
	}
	for _, key := range k.mirrored {
		delete(child.Annotations, key)
		if value, ok := parent.Annotations[key]; ok {
			metav1.SetMetaDataAnnotation(&child.ObjectMeta, key, value)
		}
	}
	// People set syncd/suspend on single children. So one in the template is passed on under the same
	// annotation as the parent's own.
	suspend := longerSuspension(parent.Annotations[api.AnnotationSuspend], child.Annotations[api.AnnotationSuspend])
	for _, key := range append([]string{api.AnnotationParentSuspend, api.AnnotationStage}, byHand...) {
		delete(child.Annotations, key)
	}
	if suspend != "" {
		metav1.SetMetaDataAnnotation(&child.ObjectMeta, api.AnnotationParentSuspend, suspend)
	}
	return child
}

// longerSuspension picks one of two texts of syncd/suspend. One that is not understood stops the children too.
func longerSuspension(a, b string) string {
	if a == "" || b == "" {
		return cmp.Or(a, b)
	}
	first, firstProblems := validation.SuspensionOf(map[string]string{api.AnnotationSuspend: a})
	second, secondProblems := validation.SuspensionOf(map[string]string{api.AnnotationSuspend: b})
	switch {
	case first.Indefinite || len(firstProblems) > 0:
		return a
	case second.Indefinite || len(secondProblems) > 0 || second.Until.After(first.Until):
		return b
	}
	return a
}

func (k *Kind) readAnnotations(t *template) {
	annotations := t.parent.Annotations
	var problems []validation.Problem
	t.suspension, problems = validation.SuspensionOf(annotations)
	problems = append(problems, validation.Misplaced(k.Parent, annotations)...)
	if t.parent.Spec.Get(k.field + "Metadata.annotations." + api.AnnotationRollback).Exists() {
		t.warnings = append(t.warnings, fmt.Sprintf("spec.%sMetadata: %s is not passed on, since each child numbers its revisions; use syncd rollback", k.field, api.AnnotationRollback))
	}
	if k.Parent == api.KindClusterExternalSecret {
		var spec api.ExternalSecretSpec
		_, _ = kube.DecodeSpec(t.child.Spec.JSON(), &spec) // Each child reports a spec that does not decode.
		var stageProblems []validation.Problem
		t.stages, stageProblems = validation.StagesOf(annotations, &spec)
		problems = append(problems, stageProblems...)
	}
	warnings, err := validation.FirstFatal(problems)
	t.warnings = append(t.warnings, warnings...)
	t.invalid = cmp.Or(t.invalid, err)
}

// suspensionEnd is zero unless the parent is suspended for a limited time.
func (t *template) suspensionEnd(now time.Time) time.Time {
	if !t.suspension.Holds(now) {
		return time.Time{}
	}
	return t.suspension.Until
}

// byHand are the annotations that a person or a command sets on one child. The parent leaves them there.
var byHand = []string{api.AnnotationSuspend, api.AnnotationRollback, api.AnnotationChildForceSync, api.AnnotationReadRequest}

// annotationsIn gives those that the child in a namespace should have.
func (t *template) annotationsIn(seen observed) map[string]string {
	annotations := t.child.Annotations
	if t.stages != nil {
		place := stage.Place{Number: t.stages.NumberOf(seen.namespace.Labels)}
		if place.Number < t.stages.Count() {
			place.Soak.Duration = t.stages.Soak
		}
		annotations = kube.WithAnnotation(annotations, api.AnnotationStage, place.Encode())
	}
	if seen.child == nil {
		return annotations
	}
	for _, key := range byHand {
		if seen.child.Annotations[key] != "" {
			annotations = kube.WithAnnotation(annotations, key, seen.child.Annotations[key])
		}
	}
	return annotations
}

func (t *template) addSelector(field string, written *metav1.LabelSelector) {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		t.invalid = cmp.Or(t.invalid, fmt.Errorf("%s: %w", field, err))
		return
	}
	t.selectors = append(t.selectors, selector)
}

func (t *template) selects(namespace *kube.Object) bool {
	if !active(namespace) {
		return false
	}
	return t.names.Has(namespace.Name) ||
		slices.ContainsFunc(t.selectors, func(s labels.Selector) bool { return s.Matches(labels.Set(namespace.Labels)) })
}

// active reports whether an object exists and is not being deleted.
func active(object *kube.Object) bool { return object != nil && object.DeletionTimestamp == nil }
