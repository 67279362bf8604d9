package secret

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
)

// ErrNoProperty reports a property that the remote secret does not have.
var ErrNoProperty = errors.New("no such property")

// ErrCannotNarrow reports a property that names a part of a secret which its provider gives only whole.
var ErrCannotNarrow = errors.New("this entry would get the whole secret, not that part; remove the property, and pick the part in a template")

// Document is one version of a remote secret, with the rules by which its provider's users
// expect `property` and `extract` to take it apart. Most providers set only Value.
type Document struct {
	// Value is what an entry without a property gets.
	Value Value
	// Version tells this version from others, if the service says. It is never secret.
	Version string
	// ID is the same however the key was spelt, for a service that has several spellings.
	ID string
	// Fields are properties that are answered by exact name, before Lookup is tried.
	Fields Map
	// Members, if not nil, are what extract gives without a property, in place of Value's top-level fields.
	Members Map
	// Extra are keys that every extract gives too, unless the secret has a field of that name.
	Extra Map
	// ValueWarning is a Warning event for a data entry that gets all of Value, and ExtractWarning for an extract.
	ValueWarning, ExtractWarning string
	// Lookup says how a property that is not among Fields is found.
	Lookup Lookup

	NeedsProperty          bool // a data entry must name a property
	NeedsValidJSON         bool // a path is not tried on a Value that is only partly JSON
	ExtractIgnoresProperty bool // unless it names one of Members, which is an error
	MissIsNotFound         bool // a missing property counts as a missing secret

	// Picker, if set, answers Property and Extract in place of the rules above.
	Picker Picker
}

// Picker takes apart a secret whose rules a Document's fields cannot express.
type Picker interface {
	Property(name string) (Value, error)
	Extract(property string) (Map, error)
}

// Lookup is a way to find a property.
type Lookup int

// The lookups. A path is a gjson path into Value, and a literal is that path with its dots escaped.
// Before either is tried, a property that is the exact name of a top-level field gives that field.
const (
	LiteralThenPath Lookup = iota
	PathThenLiteral
	PathOnly
	FieldsOnly
	FieldThenPath  // up to the first dot a name in Fields, then a path into that field
	IgnoreProperty // every property gives Value
	WholeValue     // likewise, but one that names a part of a JSON object is an error
)

// Size is the number of secret bytes that the document holds.
func (d *Document) Size() int { return max(len(d.Value), d.Fields.Size(), d.Members.Size()) }

// Footprint is Size with the memory of the keys.
func (d *Document) Footprint() int {
	return max(len(d.Value), d.Fields.Footprint(), d.Members.Footprint())
}

// Property gives the part of the document that a data entry asks for.
func (d *Document) Property(name string) (Value, error) {
	if d.Picker != nil {
		return d.Picker.Property(name)
	}
	if name == "" && d.NeedsProperty {
		return nil, errors.New("this type of secret needs a property")
	}
	if name == "" || d.Lookup == IgnoreProperty {
		return d.Value, nil
	}
	if d.Lookup == WholeValue {
		return Whole(d.Value, name)
	}
	if value, ok := d.Fields[name]; ok {
		return value, nil
	}
	value, ok, err := d.lookUp(name)
	if err != nil {
		return nil, fmt.Errorf("property %.100q: %w", name, err)
	}
	if ok {
		return value, nil
	}
	if d.Fields == nil && !isJSON(d.Value) {
		return nil, fmt.Errorf("%w %q: the value is not JSON", ErrNoProperty, name)
	}
	return nil, fmt.Errorf("%w %q", ErrNoProperty, name)
}

// Whole gives a value that its provider does not take apart. Manifests often carry a property that
// means nothing there, so only one that would select a part of the value is refused.
func Whole(value Value, property string) (Value, error) {
	isObject := bytes.HasPrefix(Trim(value), []byte("{"))
	if property == "" || !isObject || !isJSON(value) {
		return value, nil
	}
	if _, selects, err := LiteralThenPath.find(value, property); selects || err != nil {
		return nil, fmt.Errorf("property %.100q: %w", property, ErrCannotNarrow)
	}
	return value, nil
}

func (d *Document) lookUp(name string) (value Value, ok bool, err error) {
	if d.NeedsValidJSON && !isJSON(d.Value) {
		return nil, false, nil
	}
	switch d.Lookup {
	case FieldsOnly:
		return nil, false, nil
	case FieldThenPath:
		field, path, _ := strings.Cut(name, ".")
		if d.Fields[field] == nil {
			return nil, false, nil
		}
		return PathOnly.find(d.Fields[field], path)
	default:
		return d.Lookup.find(d.Value, name)
	}
}

func (l Lookup) find(value Value, name string) (found Value, ok bool, err error) {
	if found, ok := atField(value, name); ok {
		return found, true, nil
	}
	literal := strings.ReplaceAll(name, ".", `\.`)
	switch l {
	case PathOnly:
		return atPath(value, name)
	case PathThenLiteral:
		return atEitherPath(value, name, literal)
	default:
		return atEitherPath(value, literal, name)
	}
}

func atEitherPath(value Value, first, second string) (found Value, ok bool, err error) {
	found, ok, err = atPath(value, first)
	if ok || err != nil || first == second {
		return found, ok, err
	}
	return atPath(value, second)
}

// Extract gives the keys that a dataFrom entry gets from the document. The Map may be shared.
func (d *Document) Extract(property string) (Map, error) {
	fields, err := d.extractOwn(property)
	if err != nil || len(d.Extra) == 0 {
		return fields, err
	}
	all := maps.Clone(d.Extra)
	maps.Copy(all, fields)
	return all, nil
}

// extractOwn is Extract without the Extra keys.
func (d *Document) extractOwn(property string) (Map, error) {
	if d.Picker != nil {
		return d.Picker.Extract(property)
	}
	if d.ExtractIgnoresProperty {
		if _, isMember := d.Members[property]; isMember && property != "" {
			return nil, fmt.Errorf("property %.100q: %w", property, ErrCannotNarrow)
		}
		property = ""
	}
	if property == "" && d.Members != nil {
		return d.Members, nil
	}
	object, err := d.Property(property)
	if err != nil {
		return nil, err
	}
	return Split(object)
}
