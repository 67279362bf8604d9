package bitwarden

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"

	"syncd/internal/secret"
)

// The limits lie above what fits in a Bitwarden secret. Nodes and bytes count with aliases written out.
const (
	maxYAMLText  = 128 << 10
	maxYAMLNodes = 10_000
	maxYAMLBytes = 1 << 20
	maxYAMLDepth = 64
)

// The parser's own errors quote the value.
var (
	errNoMap        = errors.New("the value is not a YAML or JSON map")
	errRepeatedKey  = errors.New("the value has a map in which a key is repeated")
	errYAMLTooLarge = errors.New("the value exceeds the limits for YAML: 128 KiB, 10,000 keys and values, and 64 levels")
)

// yamlValue is a secret.Picker that selects nothing by a property, and takes a value apart as YAML.
type yamlValue secret.Value

// Property implements secret.Picker.
func (v yamlValue) Property(name string) (secret.Value, error) {
	return secret.Whole(secret.Value(v), name)
}

// Extract implements secret.Picker.
func (v yamlValue) Extract(property string) (secret.Map, error) {
	if len(v) > maxYAMLText {
		return nil, errYAMLTooLarge
	}
	var root yaml.Node
	if yaml.Unmarshal(secret.WithoutBOM(secret.Value(v)), &root) != nil {
		return nil, errNoMap
	}
	if err := new(survey).visit(&root, 0); err != nil {
		return nil, err
	}
	var members map[string]any
	if root.Decode(&members) != nil {
		return nil, errNoMap
	}
	if _, isMember := members[property]; isMember && property != "" {
		return nil, fmt.Errorf("property %.100q: %w", property, secret.ErrCannotNarrow)
	}
	values := secret.Map{}
	for key, member := range members {
		values[key] = textOf(member)
	}
	return values, nil
}

// textOf gives a map as YAML and all else in Go's print form, as ESO does.
func textOf(member any) secret.Value {
	if nested, ok := member.(map[string]any); ok {
		text, _ := yaml.Marshal(nested) // what was decoded can be encoded
		return bytes.TrimSpace(text)
	}
	return fmt.Append(nil, member)
}

// survey prepares a document for decoding, whose cost it bounds.
type survey struct{ nodes, bytes int }

func (s *survey) visit(node *yaml.Node, depth int) error {
	s.nodes++
	s.bytes += len(node.Value)
	if s.nodes > maxYAMLNodes || s.bytes > maxYAMLBytes || depth > maxYAMLDepth {
		return errYAMLTooLarge
	}
	switch node.Kind {
	case yaml.AliasNode:
		return s.visit(node.Alias, depth+1)
	case yaml.ScalarNode:
		keepDigits(node)
	case yaml.MappingNode:
		// The decoder would make an error for every pair of equal keys.
		if repeatsKey(node) {
			return errRepeatedKey
		}
	}
	for _, child := range node.Content {
		if err := s.visit(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func repeatsKey(mapping *yaml.Node) bool {
	seen := map[string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i].Value
		if seen[key] {
			return true
		}
		seen[key] = true
	}
	return false
}

// keepDigits turns a number into text if it would be rounded, or printed with an exponent that it did not have.
func keepDigits(scalar *yaml.Node) {
	if scalar.ShortTag() != "!!float" {
		return
	}
	float, err := strconv.ParseFloat(scalar.Value, 64)
	if err != nil {
		return
	}
	if digits := string(secret.Digits(json.Number(scalar.Value))); digits != fmt.Sprint(float) {
		scalar.SetString(digits)
	}
}
