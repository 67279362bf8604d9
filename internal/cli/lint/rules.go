package lint

import (
	"fmt"
	"slices"

	"syncd/internal/cli/admission"
)

// Rule names a kind of finding. Users write these in comments and flags, so a name never changes.
type Rule string

// docs/lint.md says what each rule finds.
const (
	ruleSyntax           Rule = "syntax"
	ruleSchema           Rule = "schema"
	ruleInvalidSpec      Rule = "invalid-spec"
	ruleTemplate         Rule = "template"
	ruleTemplateKey      Rule = "template-key"
	ruleAnnotation       Rule = "annotation"
	ruleTargetConflict   Rule = "target-conflict"
	rulePushConflict     Rule = "push-conflict"
	ruleStoreConditions  Rule = "store-conditions"
	ruleKeyRules         Rule = "key-rules"
	ruleReadOnlyStore    Rule = "read-only-store"
	ruleKustomize        Rule = "kustomize"
	ruleUnknownReference Rule = "unknown-reference"
	ruleServiceAccount   Rule = "service-account"
	ruleRoleAnnotation   Rule = "role-annotation"
	ruleMissingKey       Rule = "missing-key"
	rulePlaceholder      Rule = "placeholder"
	ruleUnrendered       Rule = "unrendered"
	ruleUnsupported      Rule = "unsupported"
	ruleAdvice           Rule = "advice"
	ruleRepeatedKey      Rule = "repeated-key"
	ruleDuplicate        Rule = "duplicate"
	ruleRepeatedOrder    Rule = "repeated-order"
	ruleIgnoreComment    Rule = "ignore-comment"
	ruleEmptyInput       Rule = "empty-input"
	ruleUnlistedFile     Rule = "unlisted-file"
	ruleNotJudged        Rule = "not-judged"
)

func ruleNames() (names []string) {
	for _, rule := range []Rule{
		ruleSyntax, ruleSchema, ruleInvalidSpec, ruleTemplate, ruleTemplateKey, ruleAnnotation, ruleTargetConflict, rulePushConflict,
		ruleStoreConditions, ruleKeyRules, ruleReadOnlyStore, ruleKustomize, ruleUnknownReference, ruleServiceAccount,
		ruleRoleAnnotation, ruleMissingKey, rulePlaceholder, ruleUnrendered, ruleUnsupported, ruleAdvice, ruleRepeatedKey,
		ruleDuplicate, ruleRepeatedOrder, ruleIgnoreComment, ruleEmptyInput, ruleUnlistedFile, ruleNotJudged,
	} {
		names = append(names, string(rule))
	}
	return names
}

// checkRuleName refuses a name that no rule has.
func checkRuleName(name string) error {
	if slices.Contains(ruleNames(), name) {
		return nil
	}
	if near := admission.Closest(name, ruleNames()); near != "" {
		return fmt.Errorf("there is no rule %.80q, but there is %s", name, near)
	}
	return fmt.Errorf("there is no rule %.80q", name)
}
