package manifest

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// nodeSize is what a value costs beside its text, so that a flood of empty ones counts too.
const nodeSize = 16

// survey checks a tree against the limits without expanding any alias.
type survey struct {
	// aliasBudget is how many bytes aliases may still add.
	aliasBudget int
	anchors     map[*yaml.Node]extent
	repeated    []*yaml.Node
}

// extent is the size of a value with its aliases expanded.
type extent struct{ bytes, depth int }

// refusal is an error at a line of one document.
type refusal struct {
	line    int
	message string
}

func (r *refusal) Error() string { return r.message }

func (s *survey) measure(node *yaml.Node, depth int) (size extent, err error) {
	size.bytes = nodeSize + len(node.Value)
	if node.Kind == yaml.AliasNode {
		if size, err = s.alias(node); err != nil {
			return size, err
		}
	}
	if depth+size.depth > MaxDepth {
		return size, &refusal{node.Line, fmt.Sprintf("maps and lists nest more than %d deep", MaxDepth)}
	}
	if err := s.checkKeys(node); err != nil {
		return size, err
	}
	for _, child := range node.Content {
		inner, err := s.measure(child, depth+1)
		if err != nil {
			return size, err
		}
		size.bytes += inner.bytes
		size.depth = max(size.depth, inner.depth+1)
	}
	if node.Anchor != "" {
		s.anchors[node] = size
	}
	return size, nil
}

func (s *survey) alias(node *yaml.Node) (extent, error) {
	size, complete := s.anchors[node.Alias]
	if !complete {
		return size, &refusal{node.Line, "an alias is inside its own anchor"}
	}
	s.aliasBudget -= size.bytes
	if s.aliasBudget < 0 {
		return size, &refusal{node.Line, fmt.Sprintf("aliases add more than %d MiB to the file", MaxAliasSize>>20)}
	}
	return size, nil
}

func (s *survey) checkKeys(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := resolve(node.Content[i])
		switch {
		case key.Kind == yaml.MappingNode:
			return &refusal{key.Line, "a value that begins with {{ must be in quotes"}
		case key.Kind != yaml.ScalarNode || key.Tag == "!!null":
			return &refusal{key.Line, "a key must be text; put it in quotes"}
		case key.Style == 0 && strings.HasPrefix(key.Value, "\u00a0"):
			return &refusal{key.Line, "this line is indented with no-break spaces, as text from a web page often is; replace them with spaces"}
		case seen[key.Value] && key.Tag != mergeTag:
			s.repeated = append(s.repeated, node.Content[i])
		}
		seen[key.Value] = true
	}
	return nil
}

// checkOneObject refuses two objects that have run together, since the first would silently be lost.
func checkOneObject(tree *yaml.Node) error {
	if tree.Kind != yaml.MappingNode {
		return nil
	}
	lines := map[string][]int{}
	for i := 0; i < len(tree.Content); i += 2 {
		key := tree.Content[i]
		lines[key.Value] = append(lines[key.Value], key.Line)
	}
	versions, kinds := lines["apiVersion"], lines["kind"]
	if len(versions) > 1 && len(kinds) > 1 {
		return &refusal{min(versions[1], kinds[1]), "a second object begins here, and would replace the first; put a line with --- above it"}
	}
	return nil
}
