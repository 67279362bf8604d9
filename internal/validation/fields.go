package validation

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/regex"
)

// BadDuration is the problem of a field that does not parse as a duration.
func BadDuration(field string, cause error) Problem {
	return Problem{Field: field, Message: cause.Error(), Fix: "write a number and its unit, and days as hours"}
}

// BadSelector is the problem of a field that does not parse as a label selector.
func BadSelector(field string, cause error) Problem {
	return Problem{Field: field, Message: cause.Error(), Fix: "correct the selector"}
}

// BadRegexp is the problem of a field that selects names and does not compile.
func BadRegexp(field string, cause error) Problem {
	if errors.Is(cause, regex.ErrTooLarge) || errors.Is(cause, regex.ErrTooLargeTogether) {
		return Problem{Field: field, Message: cause.Error(), Fix: "write + or * for a large count, or select by a prefix"}
	}
	return Problem{Field: field, Message: fmt.Sprintf("%.300s", cause), Fix: "write it in RE2 syntax, where anything is .* and not *"}
}

func (p *problems) checkDuration(field string, duration api.Duration) {
	if _, err := duration.Or(0); err != nil {
		*p = append(*p, BadDuration(field, err))
	}
}

func (p *problems) checkLabelSelector(field string, selector *metav1.LabelSelector) {
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		*p = append(*p, BadSelector(field, err))
	}
}

func (p *problems) checkRegexp(field, pattern string, allowance *regex.Allowance) {
	if err := allowance.Admit(pattern); err != nil {
		*p = append(*p, BadRegexp(field, err))
	}
}
