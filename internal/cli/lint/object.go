package lint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/cli/admission"
	"syncd/internal/cli/lint/kustomize"
	"syncd/internal/cli/manifest"
	"syncd/internal/providers/keyrules"
	"syncd/internal/store"
	"syncd/internal/validation"
)

// object is a document of one of syncd's kinds or one that bears on them, and what has been found in it.
type object struct {
	kustomize.Object
	meta metav1.ObjectMeta
	spec json.RawMessage

	// These are for the checks that compare it with other objects.
	store    *store.Definition
	rules    *keyrules.Rules
	uses     []use
	keys     []keyUse
	accounts []accountUse
	pushes   []pushed
	writes   *write
	fanOut   *fanOut

	findings []Finding
	counts   map[Severity]int
	// warnedOfPlaceholder keeps that warning to one for each object.
	warnedOfPlaceholder bool

	// The fields in the following are in dotted form.

	// failed holds the fields that have an error.
	failed map[string]bool
	// absent holds the fields that are missing from spec, because they were not given or had the wrong type.
	absent []string
	// placeholders holds the text that is still to be substituted, by field.
	placeholders map[string]string
}

func newObject(source kustomize.Object) *object {
	return &object{Object: source, counts: map[Severity]int{}, failed: map[string]bool{}, placeholders: map[string]string{}}
}

// isRendered reports whether the object comes from a pipe, and so is as it will be applied.
func (o *object) isRendered() bool { return o.File == manifest.Stdin }

// unit names what is surely applied together with the object: its build, or else its folder.
func (o *object) unit() string { return cmp.Or(o.Kustomization, filepath.Dir(o.File)) }

// nearest keeps the definitions in an object's own unit, if there are any.
func nearest(o *object, definitions []*object) []*object {
	beside := slices.DeleteFunc(slices.Clone(definitions), func(other *object) bool { return other.unit() != o.unit() })
	if len(beside) > 0 {
		return beside
	}
	return definitions
}

// place gives FILE:LINE of a field, for a message about another object.
func (o *object) place(field string) string {
	file, line := o.PlaceOf(field)
	return fmt.Sprintf("%s:%d", file, line)
}

var brackets = strings.NewReplacer("[", ".", "]", "")

// dotted gives one spelling to data[0][key] and data.0.key.
func dotted(field string) string { return brackets.Replace(field) }

func within(field, parent string) bool {
	return field == parent || strings.HasPrefix(field, parent+".")
}

// maxFindings bounds the errors, and the warnings, of one object, and with them the time that it takes.
const maxFindings = 100

func (o *object) full() bool { return o.counts[Error] > maxFindings }

func (o *object) add(severity Severity, rule Rule, field, message, fix string) {
	o.counts[severity]++
	switch {
	case o.counts[severity] > maxFindings+1:
		return
	case o.counts[severity] > maxFindings:
		message = fmt.Sprintf("there are more than %d %ss in this object", maxFindings, severity)
		fix = "mend these first"
	}
	place := Place{Object: o.String(), Field: field, Kustomization: o.Kustomization}
	place.File, place.Line = o.PlaceOf(field)
	o.findings = append(o.findings, Finding{Place: place, Severity: severity, Rule: rule, Message: message, Fix: fix})
}

func (o *object) warn(rule Rule, field, message, fix string) {
	o.add(Warning, rule, field, message, fix)
}

// fail reports an error, unless substitution or a patch may mend it.
func (o *object) fail(rule Rule, field, message, fix string) {
	if o.full() {
		return
	}
	o.failed[dotted(field)] = true
	text := o.placeholderBehind(field, message)
	unless := o.doubtOf(field)
	switch {
	case text == "" && unless == "":
		o.add(Error, rule, field, message, fix)
	case text == "":
		o.warn(rule, field, message+", unless "+unless, fix)
	case o.isCertain(text):
		o.warnOfPlaceholder(field, text)
	default:
		o.warn(rule, field, fmt.Sprintf("%s, unless %s is replaced before it is applied", message, text), fix)
	}
}

// refused reports what the API server would refuse.
func (o *object) refused(refusal admission.Refusal) {
	if refusal.Absent {
		o.absent = append(o.absent, dotted(refusal.Field))
	}
	// A patch is only a part of an object, and has directives such as $patch.
	// With a target, its kind and name mean nothing.
	isIdentity := slices.Contains([]string{"apiVersion", "kind", "metadata.name"}, refusal.Field)
	fineInPatch := refusal.Absent || refusal.Rule || strings.Contains(refusal.Field, "$") || isIdentity
	if o.IsPatch && fineInPatch {
		return
	}
	if refusal.Unknown && !hasPlaceholder(refusal.Field) {
		o.add(Error, ruleSchema, refusal.Field, refusal.Message, refusal.Fix)
		return
	}
	o.fail(ruleSchema, refusal.Field, refusal.Message, refusal.Fix)
}

// invalid reports what the daemon would refuse, unless that only follows from an earlier finding.
func (o *object) invalid(rule Rule, problem validation.Problem) {
	field := dotted(problem.Field)
	if o.full() || o.failed[field] {
		return
	}
	overlaps := func(absent string) bool { return within(field, absent) || within(absent, field) }
	if !slices.ContainsFunc(o.absent, overlaps) {
		o.fail(rule, problem.Field, problem.Message, problem.Fix)
	}
}

func (o *object) failedWithin(field string) bool {
	field = dotted(field)
	for failed := range o.failed {
		if within(failed, field) {
			return true
		}
	}
	return false
}

// visit calls do for a value and for all that it holds.
func visit(field string, value gjson.Result, do func(field string, value gjson.Result)) {
	do(field, value)
	for key, child := range value.ForEach {
		if value.IsArray() {
			visit(fmt.Sprintf("%s[%d]", field, key.Int()), child, do)
		} else if value.IsObject() {
			visit(strings.TrimPrefix(field+"."+key.Str, "."), child, do)
		}
	}
}
