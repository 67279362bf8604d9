package iam

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// policyDocument is a policy of AWS IAM.
type policyDocument struct {
	Version   string
	Statement []statement
}

// statement allows some actions. Its strings are in IAM's syntax, with users' text escaped.
type statement struct {
	Effect    string
	Principal map[string]string `json:",omitempty"`
	Action    []string
	Resource  []string  `json:",omitempty"`
	Condition condition `json:",omitzero"`
}

// condition holds the request's keys that must have exactly these values.
type condition struct {
	StringEquals map[string]string
}

// Without these escapes IAM would read wildcards and variables. A condition has only the latter.
var (
	inResource  = strings.NewReplacer("*", "${*}", "?", "${?}", "$", "${$}")
	inCondition = strings.NewReplacer("$", "${$}")
)

func equals(values map[string]string) (c condition) {
	if len(values) > 0 {
		c.StringEquals = map[string]string{}
	}
	for key, value := range values {
		c.StringEquals[key] = inCondition.Replace(value)
	}
	return c
}

// policy collects statements that have at most one resource each. The key is the statement without
// its actions, so that the actions on one resource end up in one statement.
type policy map[string]*statement

func (p policy) add(s statement, actions ...string) {
	key := keyOf(s)
	if p[key] == nil {
		p[key] = &s
	}
	all := slices.Concat(p[key].Action, actions)
	slices.Sort(all)
	p[key].Action = slices.Compact(all)
}

func (p policy) allow(resource string, actions ...string) {
	p.add(statement{Resource: []string{resource}}, actions...)
}

// document joins the statements that differ only in their resource. It is nil if there are none.
func (p policy) document() *policyDocument {
	if len(p) == 0 {
		return nil
	}
	document := &policyDocument{Version: "2012-10-17"}
	position := map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(p)) {
		s := *p[key]
		resources := s.Resource
		s.Effect = "Allow"
		s.Resource = nil
		at, known := position[keyOf(s)]
		if !known {
			at = len(document.Statement)
			position[keyOf(s)] = at
			document.Statement = append(document.Statement, s)
		}
		document.Statement[at].Resource = append(document.Statement[at].Resource, resources...)
	}
	return document
}

// split spreads the statements over documents of up to size characters, in their order.
func (p policy) split(size int) (documents []*policyDocument) {
	part := policy{}
	for _, key := range slices.Sorted(maps.Keys(p)) {
		part[key] = p[key]
		if len(part) > 1 && part.document().Size() > size {
			delete(part, key)
			documents = append(documents, part.document())
			part = policy{key: p[key]}
		}
	}
	return append(documents, part.document())
}

func keyOf(s statement) string {
	text, _ := json.Marshal(s) // strings always encode
	return string(text)
}

// Size is the length that IAM's quotas count, which leaves out the layout.
func (d *policyDocument) Size() int {
	text, _ := json.Marshal(d)
	return len(text)
}
