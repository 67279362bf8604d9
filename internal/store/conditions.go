package store

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"syncd/internal/api"
	"syncd/internal/regex"
	"syncd/internal/validation"
)

func (d *Definition) parseConditions(kind string) error {
	if kind != api.KindClusterSecretStore {
		if len(d.Spec.Conditions) > 0 {
			d.warn(validation.Problemf("spec.conditions", "has no effect on a SecretStore, which serves its own namespace only"))
		}
		d.Spec.Conditions = nil
	}
	patterns := regex.MaxTotal
	for i, condition := range d.Spec.Conditions {
		if err := d.parseCondition(fmt.Sprintf("spec.conditions[%d]", i), condition, &patterns); err != nil {
			return err
		}
	}
	return nil
}

func (d *Definition) parseCondition(field string, condition api.NamespaceCondition, patterns *regex.Allowance) error {
	d.namespaces = append(d.namespaces, condition.Namespaces...)
	if condition.NamespaceSelector != nil {
		selector, err := metav1.LabelSelectorAsSelector(condition.NamespaceSelector)
		if err != nil {
			return validation.BadSelector(field+".namespaceSelector", err)
		}
		d.selectors = append(d.selectors, selector)
		if len(condition.Namespaces) > 0 || len(condition.NamespaceRegexes) > 0 {
			d.warn(validation.Problemf(field, "a namespace needs to match only one of its fields, not all"))
		}
	}
	for i, text := range condition.NamespaceRegexes {
		patternField := fmt.Sprintf("%s.namespaceRegexes[%d]", field, i)
		if err := patterns.Admit(text); err != nil {
			return validation.BadRegexp(patternField, err)
		}
		pattern, err := compileNamespacePattern(text)
		if err != nil {
			return validation.BadRegexp(patternField, err)
		}
		d.patterns = append(d.patterns, pattern)
	}
	return nil
}

// compileNamespacePattern makes a pattern without anchors match whole names, so that one for "prod"
// does not admit "nonprod". A pattern with an anchor means what it says.
func compileNamespacePattern(text string) (*regexp.Regexp, error) {
	parsed, err := regex.Parse(text)
	if err != nil {
		return nil, err
	}
	if hasAnchor(parsed.Tree) {
		return regex.Compile(text)
	}
	return regex.Compile("^(?:" + parsed.Tree.String() + ")$")
}

// hasAnchor goes by the parsed pattern, since the ^ in [^a] is no anchor.
func hasAnchor(pattern *syntax.Regexp) bool {
	switch pattern.Op {
	case syntax.OpBeginText, syntax.OpEndText, syntax.OpBeginLine, syntax.OpEndLine:
		return true
	default:
		return slices.ContainsFunc(pattern.Sub, hasAnchor)
	}
}

// Admits reports whether the store serves a namespace. It asks for the labels only if they decide.
func (d *Definition) Admits(namespace string, labelsOf func() (map[string]string, error)) (bool, error) {
	if len(d.Spec.Conditions) == 0 || slices.Contains(d.namespaces, namespace) {
		return true, nil
	}
	if slices.ContainsFunc(d.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(namespace) }) {
		return true, nil
	}
	if len(d.selectors) == 0 {
		return false, nil
	}
	set, err := labelsOf()
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(d.selectors, func(selector labels.Selector) bool { return selector.Matches(labels.Set(set)) }), nil
}
