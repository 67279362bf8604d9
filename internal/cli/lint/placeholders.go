package lint

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"syncd/internal/regex"
)

var (
	// variable is what Flux and envsubst replace. With a second $ it is an escape.
	variable = regex.Lazy(`(?:^|[^$])(\$\{[A-Za-z_][^}]*\}|\$[A-Za-z_]\w*)`)
	// marker is what other tools replace, or what someone has forgotten to.
	marker = regex.Lazy(`<[A-Z][A-Z0-9_]+>|<[a-z]+(?:-[a-z]+)+>|<path:[^>]+>|\$\([A-Z][A-Z0-9_]*\)|{{.*?}}`)
	// variableInAction is the only place in a template where a variable bears on the checks.
	variableInAction = regex.Lazy(`{{[^}]*?(\$\{[A-Za-z_][^}]*\}|\$[A-Z][A-Z0-9_]+\b)`)
	action           = regex.Lazy(`{{.*?}}`)
	// usualName is how people name the variables of an environment.
	usualName = regex.Lazy(`^\$[A-Z_][A-Z0-9_]*$`)
	// ownSyntax are the fields in which syncd itself gives a meaning to braces.
	ownSyntax = regex.Lazy(`\.template(\.(data|metadata|templateFrom\.\d+\.literal)\b|$)|\.regexp\.target$|\.(url|body|headers|jsonPath)\b|\.fake\.data\.|^metadata\.annotations`)
	// checkedAsText are those of them whose text outside the actions has rules too.
	checkedAsText = regex.Lazy(`\.url$`)
)

// isCertain reports whether text is surely a placeholder, and does not only look like one.
func (o *object) isCertain(text string) bool {
	isAction := o.Templated && strings.HasPrefix(text, "{{")
	return isAction || strings.HasPrefix(text, "${") || usualName().MatchString(text)
}

func (o *object) warnOfPlaceholder(field, text string) {
	if !o.warnedOfPlaceholder {
		o.warnedOfPlaceholder = true
		o.warn(rulePlaceholder, field, fmt.Sprintf("%.80s is filled in later, so what depends on it is not checked", text), "lint the manifest as it is applied")
	}
}

// findPlaceholders notes the text that is not final.
func (o *object) findPlaceholders() {
	visit("", gjson.ParseBytes(o.JSON), func(field string, value gjson.Result) {
		if text := o.placeholderIn(field, value.Str); text != "" {
			o.placeholders[dotted(field)] = text
			if o.isCertain(text) {
				o.warnOfPlaceholder(field, text)
			}
		}
	})
}

func (o *object) placeholderIn(field, text string) string {
	// A $ in a Fake's values is as likely a part of a password, which no message may quote.
	isValue := strings.Contains(field, ".fakeSpec.") || (o.Kind == "Fake" && strings.HasPrefix(field, "spec."))
	if isValue || !hasPlaceholder(text) {
		return ""
	}
	pattern := variable
	other := marker().FindString(text)
	if ownSyntax().MatchString(dotted(field)) {
		pattern = variableInAction
		if !o.Templated || !strings.HasPrefix(other, "{{") {
			other = ""
		}
	}
	if found := pattern().FindStringSubmatch(text); found != nil {
		// A template may declare variables of its own, under any name.
		mayBeDeclared := !strings.HasPrefix(found[1], "${") && strings.Contains(text, ":=")
		if !mayBeDeclared {
			return found[1]
		}
	}
	if checkedAsText().MatchString(dotted(field)) {
		if found := variable().FindStringSubmatch(action().ReplaceAllString(text, "")); found != nil {
			return found[1]
		}
	}
	return other
}

// placeholderBehind returns the placeholder that a finding is about, if it is about one.
func (o *object) placeholderBehind(field, message string) string {
	if text := o.placeholders[dotted(field)]; text != "" {
		return text
	}
	if found := variable().FindStringSubmatch(message); found != nil && !ownSyntax().MatchString(dotted(field)) {
		return found[1]
	}
	first := ""
	for _, text := range o.placeholders {
		if strings.Contains(message, text) && (first == "" || text < first) {
			first = text
		}
	}
	return first
}

// hasPlaceholder reports whether a name is still to be substituted.
func hasPlaceholder(name string) bool { return strings.ContainsAny(name, "$<{") }

func (o *object) hasPlaceholderWithin(field string) bool {
	for at, text := range o.placeholders {
		if within(at, dotted(field)) && o.isCertain(text) {
			return true
		}
	}
	return false
}

// mayBecome reports whether a name can turn into the wanted one, going by the text around its placeholders.
func mayBecome(name, wanted string) bool {
	first := strings.IndexAny(name, "$<{")
	if first < 0 {
		return name == wanted
	}
	suffix := ""
	if last := strings.LastIndexAny(name, "}>)"); last > strings.LastIndexByte(name, '$') {
		suffix = name[last+1:]
	}
	return strings.HasPrefix(wanted, name[:first]) && strings.HasSuffix(wanted, suffix)
}
