package manifest

import (
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
)

const mergeTag = "!!merge"

// Document is one object of a file. The items of a List are Documents of their own.
type Document struct {
	File string
	Line int
	// Each of these is empty if the object lacks it.
	APIVersion, Kind, Namespace, Name string
	// JSON is the object as kubectl would send it.
	JSON json.RawMessage
	// Templated says that the file holds Helm's actions, so that its strings may not be final.
	Templated bool
	// Repeated lists the keys that occur again in their map. The last value counts.
	Repeated []Key
	// Origins are what a built document was made from, in the order in which they were applied.
	Origins []Origin

	source *source
	path   string // within source, for an item of a list
}

// Key is a key of a map, and where it stands.
type Key struct {
	Name string
	Line int
}

func (d *Document) String() string {
	if d.Namespace == "" || d.Name == "" {
		return strings.TrimSpace(d.Kind + " " + d.Name)
	}
	return d.Kind + " " + d.Namespace + "/" + d.Name
}

// Group is the API group, which is empty for the core kinds.
func (d *Document) Group() string {
	return d.APIVersion[:max(strings.LastIndexByte(d.APIVersion, '/'), 0)]
}

// Version is the API version without the group.
func (d *Document) Version() string { return d.APIVersion[strings.LastIndexByte(d.APIVersion, '/')+1:] }

// Spec is the object's spec, or empty.
func (d *Document) Spec() json.RawMessage { return []byte(gjson.GetBytes(d.JSON, "spec").Raw) }

// Decode reads the object into out as the API server would, minding case. It applies no defaults,
// and returns the paths of the fields that out lacks.
func (d *Document) Decode(out any) (unknown []string, err error) {
	strict, err := kjson.UnmarshalStrict(d.JSON, out, kjson.DisallowUnknownFields)
	for _, problem := range strict {
		if field, ok := problem.(kjson.FieldError); ok { //nolint:errorlint // they are never wrapped
			unknown = append(unknown, field.FieldPath())
		}
	}
	return unknown, err
}

// LineOf gives the line of a field such as spec.data[0].secretKey or data["tls.crt"], or else that
// of its nearest parent.
func (d *Document) LineOf(field string) int {
	_, line := locate(d.node(), field)
	return d.source.lineInFile(line)
}

func (d *Document) node() *yaml.Node {
	d.source.built.Do(func() { d.source.tree, _ = d.source.parse() }) // it has parsed before
	node, _ := locate(d.source.tree, d.path)
	return node
}

// JSONOfYAML12 is the object as Kustomize reads it, to which "no" and "on" are text.
func (d *Document) JSONOfYAML12() json.RawMessage {
	var value any
	if d.source.isJSON || d.node().Decode(&value) != nil {
		return d.JSON
	}
	text, err := json.Marshal(value)
	if err != nil {
		// Only kubectl's reading has a meaning for a key that is a number.
		return d.JSON
	}
	return text
}

// Errorf makes an error that starts with the file, the line of field, and the object.
func (d *Document) Errorf(field, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s: %w", d.File, d.LineOf(field), d, fmt.Errorf(format, args...))
}

// locate follows a path as far as it leads.
func locate(node *yaml.Node, path string) (_ *yaml.Node, line int) {
	line = node.Line
	for {
		at, next, rest := step(resolve(node), strings.TrimPrefix(path, "."))
		if next == nil {
			return node, line
		}
		node = next
		line = at.Line
		path = rest
	}
}

// step finds the child that a path begins with. Keys may hold dots, so the longest one wins.
func step(node *yaml.Node, path string) (at, child *yaml.Node, rest string) {
	if node.Kind == yaml.SequenceNode {
		digits, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i], rest
		}
	}
	for key, value := range pairs(node) {
		name := resolve(key).Value
		for _, spelling := range []string{name, "[" + name + "]", "[" + strconv.Quote(name) + "]"} {
			after, ok := strings.CutPrefix(path, spelling)
			endsAtKey := after == "" || strings.ContainsAny(after[:1], ".[: ")
			longest := child == nil || len(after) <= len(rest)
			if ok && endsAtKey && longest {
				at = key
				child = value
				rest = after
			}
		}
	}
	return at, child, rest
}

// pairs yields a map's keys and values in order, with those of the maps that it merges.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i < len(node.Content); i += 2 {
			key, value := node.Content[i], node.Content[i+1]
			if key.Tag != mergeTag {
				if !yield(key, value) {
					return
				}
				continue
			}
			merged := []*yaml.Node{value}
			if value.Kind == yaml.SequenceNode {
				merged = value.Content
			}
			for _, other := range merged {
				for key, value := range pairs(resolve(other)) {
					if !yield(key, value) {
						return
					}
				}
			}
		}
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
