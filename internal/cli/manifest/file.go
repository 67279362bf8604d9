package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"syncd/internal/regex"
)

var (
	// helmAction finds what only Helm's templates say. An ExternalSecret's own templates have the same braces.
	helmAction = regex.Lazy(`{{([^}]*[ ($-])?(\.(Values|Release|Chart|Capabilities|Files)\b|(include|tpl) )`)
	// lineOfTemplate finds a line that is an action or a variable as a whole, or an action that escapes another.
	lineOfTemplate = regex.Lazy("(?m)^\\s*({[{%]|\\$\\{?\\w+}?\\s*$)|{{[^}]*[\"`]{{")
	// nameOfTemplate finds an object that is named by an action, which none of syncd's own templates can be.
	nameOfTemplate = regex.Lazy(`(?m)^metadata:.*\n(?:[ #].*\n)*? +name(?:space)?: +{{`)
	topLevelKey    = regex.Lazy(`(?m)^\w+:`)
	topLevelItems  = regex.Lazy(`(?m)^items:`)
	bracedVariable = regex.Lazy(`\$\{([A-Za-z_]\w*)[^}\n]*}`)
	topLevelKind   = regex.Lazy(`(?m)^kind:[ \t"']*(\w+)`)
	ourKind        = regex.Lazy(`^(Cluster)?(ExternalSecret|SecretStore|PushSecret)$`)
	ourVersion     = regex.Lazy(`apiVersion\W+(generators\.)?(external-secrets|kubernetes-client)\.io/`)
	ourTopVersion  = regex.Lazy(`(?m)^apiVersion\W+(generators\.)?(external-secrets|kubernetes-client)\.io/`)
	coreKinds      = regex.Lazy(`kind["']?\s*:[\s\x{a0}]*["']?(ServiceAccount|Namespace)\b`)
	yamlError      = regex.Lazy(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	quotedValue    = regex.Lazy("(?s) `.*`")
)

// suspects are causes of a syntax error that the parser does not name, and that an editor may not show.
var suspects = []struct {
	pattern func() *regexp.Regexp
	name    string
}{
	{regex.Lazy(`(?m)^<{7} `), "the marker of a merge conflict"},
	{regex.Lazy(`(?m)^ *\t`), "a tab in its indentation, where YAML needs spaces"},
	{regex.Lazy(`\x{a0}`), "a no-break space"},
	{regex.Lazy(`\r[^\n]`), "a carriage return without a line feed; save the file with LF or CRLF"},
	{regex.Lazy("(?m)^```"), "a Markdown fence"},
}

// file adds the documents of one file to a Set.
type file struct {
	set         *Set
	name        string
	helm        bool
	aliasBudget int
}

func (f *file) add(source *source) {
	tree, err := source.parse()
	if err != nil && f.set.AllowVariables {
		// In {region: ${REGION}} the braces are gone by the time that anything parses it.
		source.text = bracedVariable().ReplaceAllFunc(source.text, withoutBraces)
		tree, err = source.parse()
	}
	if err == nil && tree != nil {
		err = f.addTree(source, tree)
	}
	if err != nil {
		f.set.Errors = append(f.set.Errors, f.readError(source, err))
	}
}

// withoutBraces turns ${name:=default} into $NAME.
func withoutBraces(variable []byte) []byte {
	return bytes.ToUpper(bracedVariable().ReplaceAll(variable, []byte("$$$1")))
}

func (f *file) addTree(source *source, tree *yaml.Node) error {
	s := &survey{aliasBudget: f.aliasBudget, anchors: map[*yaml.Node]extent{}}
	if _, err := s.measure(tree, 0); err != nil {
		return err
	}
	if err := checkOneObject(tree); err != nil {
		return err
	}
	f.aliasBudget = s.aliasBudget
	text, err := source.toJSON()
	if err != nil {
		return err
	}
	first := len(f.set.Documents)
	f.addValue(source, tree, "", gjson.ParseBytes(text))
	// Each repeated key belongs to the last document that begins above it.
	documents := f.set.Documents[first:]
	if len(documents) == 0 {
		return nil
	}
	for _, key := range s.repeated {
		line := source.lineInFile(key.Line)
		for len(documents) > 1 && documents[1].Line <= line {
			documents = documents[1:]
		}
		documents[0].Repeated = append(documents[0].Repeated, Key{Name: key.Value, Line: line})
	}
	return nil
}

// addValue adds an object, or the items of a list. Anything else is no manifest.
func (f *file) addValue(source *source, tree *yaml.Node, path string, value gjson.Result) {
	kind, items := value.Get("kind").Str, value.Get("items")
	switch {
	case value.IsArray():
		f.addItems(source, tree, path, value)
	case strings.HasSuffix(kind, "List") && items.IsArray():
		f.addItems(source, tree, path+".items", items)
	case value.IsObject():
		_, line := locate(tree, path)
		f.set.Documents = append(f.set.Documents, &Document{
			File: f.name, Line: source.lineInFile(line), Templated: f.helm, JSON: []byte(value.Raw), source: source, path: path,
			APIVersion: value.Get("apiVersion").Str, Kind: kind,
			Name: value.Get("metadata.name").Str, Namespace: value.Get("metadata.namespace").Str,
		})
	}
}

func (f *file) addItems(source *source, tree *yaml.Node, path string, items gjson.Result) {
	for i, item := range items.Array() {
		f.addValue(source, tree, fmt.Sprintf("%s[%d]", path, i), item)
	}
}

func (f *file) readError(source *source, err error) *ReadError {
	parts := yamlError().FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	message := "not valid YAML or JSON: " + quotedValue().ReplaceAllString(parts[2], "")
	for _, suspect := range suspects {
		if at := suspect.pattern().FindIndex(source.text); at != nil {
			message += fmt.Sprintf("; line %d has %s", source.lineInFile(1+bytes.Count(source.text[:at[0]], []byte("\n"))), suspect.name)
			break
		}
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		line = refused.line
		message = refused.message
	}
	failure := &ReadError{File: f.name, Line: source.lineInFile(cmp.Or(line, 1)), Message: message, Unrelated: !looksOurs(source.text)}
	failure.MayBeCore = coreKinds().Match(source.text)
	failure.Templated = f.helm || lineOfTemplate().Match(source.text) || nameOfTemplate().Match(source.text)
	if failure.Templated {
		failure.Message = "this is a template, not yet YAML; render it first, as in: helm template CHART | syncd COMMAND -"
	}
	return failure
}

// looksOurs reports whether a text that does not parse is meant as an object of syncd's kinds. One that
// only refers to such an object, as a Role or a chart's values do, is not.
func looksOurs(text []byte) bool {
	// To YAML a carriage return ends a line too, and to the patterns it does not.
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	for _, kind := range topLevelKind().FindAllSubmatch(text, -1) {
		if ourKind().Match(kind[1]) {
			return true
		}
	}
	isOneMap := topLevelKey().Match(text) && !topLevelItems().Match(text)
	if isOneMap {
		return ourTopVersion().Match(text)
	}
	return ourVersion().Match(text)
}
