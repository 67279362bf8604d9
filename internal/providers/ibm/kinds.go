package ibm

import (
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// kind is how one secret type is taken apart.
type kind struct {
	name string
	// value is the reply's field that a data entry gets. Without one, the entry names a field.
	value string
	// extractKey is the key under which extract gives value. Without one, extract gives the fields of value.
	extractKey string
	// required and optional are the fields that extract gives of a type without a value.
	required, optional []string
}

var kinds = []kind{
	{name: "arbitrary", value: "payload", extractKey: "arbitrary"},
	{name: "username_password", required: []string{"username", "password"}},
	{name: "iam_credentials", value: "api_key", extractKey: "apikey"},
	{name: "service_credentials", value: "credentials", extractKey: "credentials"},
	{name: "imported_cert", required: []string{"certificate"}, optional: []string{"intermediate", "private_key"}},
	{name: "public_cert", required: []string{"certificate", "intermediate", "private_key"}},
	{name: "private_cert", required: []string{"certificate", "private_key"}},
	{name: "kv", value: "data"},
	{name: "custom_credentials", value: "credentials_content"},
}

// parseKey reads ID, TYPE/ID or GROUP/TYPE/NAME.
func parseKey(key string) (rest.Request, kind, error) {
	parts := strings.Split(key, "/")
	if len(parts) == 1 {
		parts = []string{"arbitrary", key}
	}
	name := parts[len(parts)-1]
	byID := uuid.Validate(name) == nil
	blank := slices.ContainsFunc(parts, func(part string) bool { return strings.Trim(part, ".") == "" })
	nameWithoutGroup := len(parts) == 2 && !byID
	if len(parts) > 3 || blank || nameWithoutGroup {
		return rest.Request{}, kind{}, providers.Errorf(providers.InvalidSpec, "a key is ID, TYPE/ID or, for a name, GROUP/TYPE/NAME")
	}
	kind, err := kindNamed(parts[len(parts)-2])
	if byID {
		return rest.Request{Call: "GetSecret", Path: "/api/v2/secrets/" + url.PathEscape(name)}, kind, err
	}
	path := "/api/v2/secret_groups/" + url.PathEscape(parts[0]) + "/secret_types/" + kind.name + "/secrets/" + url.PathEscape(name)
	return rest.Request{Call: "GetSecretByNameType", Path: path}, kind, err
}

func kindNamed(name string) (kind, error) {
	var names []string
	for _, kind := range kinds {
		if kind.name == name {
			return kind, nil
		}
		names = append(names, kind.name)
	}
	return kind{}, providers.Errorf(providers.InvalidSpec, "the type %q is not one of %s", name, strings.Join(names, ", "))
}

// fields is a secret as the service gives it. It is decoded generically, since the bytes that
// users get are those of Go's encodings of the decoded values.
type fields map[string]any

// UnmarshalJSON implements json.Unmarshaler. Numbers keep their digits, and print without an exponent.
func (f *fields) UnmarshalJSON(text []byte) error {
	var object secret.DecodedObject
	if err := json.Unmarshal(text, &object); err != nil {
		return err
	}
	*f = secret.ReplaceNumbers(map[string]any(object), secret.Digits).(map[string]any)
	return nil
}

func (f fields) document(kind kind, withMetadata bool) (*secret.Document, error) {
	for _, name := range append([]string{kind.value}, kind.required...) {
		if name != "" && f[name] == nil {
			actual, _ := f["secret_type"].(string)
			return nil, providers.Errorf(providers.Invalid, "the secret has no %s: the key asks for the type %s, and it is %s",
				name, kind.name, rest.DescribeCode(actual, "correct the type, or check that the secret is active"))
		}
	}
	document := &secret.Document{}
	switch {
	case kind.value == "":
		*document = secret.Document{Fields: secret.Map{}, Members: secret.Map{},
			Lookup: secret.FieldsOnly, NeedsProperty: true, ExtractIgnoresProperty: true}
		for _, name := range slices.Concat(kind.optional, slices.Collect(maps.Keys(f))) {
			document.Fields[name] = f.text(name)
		}
		for _, name := range slices.Concat(kind.required, kind.optional) {
			document.Members[name] = f.text(name)
		}
	case kind.extractKey != "":
		*document = secret.Document{Value: f.text(kind.value), Lookup: secret.WholeValue, ExtractIgnoresProperty: true}
		document.Members = secret.Map{kind.extractKey: f.text(kind.value)}
	default:
		document.Value = f.text(kind.value)
	}
	if !withMetadata {
		return document, nil
	}
	// A data entry for any other type names one of the reply's fields, and so gets what it asks for.
	if kind.value != "" {
		document.Picker = extractOnly{*document}
	}
	document.Extra = secret.Map{}
	for name := range f {
		document.Extra[name] = f.text(name)
	}
	return document, nil
}

// extractOnly is a secret.Picker that refuses a data entry, which would get the value in place of metadata.
type extractOnly struct{ plain secret.Document }

// Property implements secret.Picker.
func (extractOnly) Property(string) (secret.Value, error) {
	return nil, errors.New("metadataPolicy: only dataFrom.extract gives the metadata of this type of secret; remove it to get the value")
}

// Extract implements secret.Picker.
func (e extractOnly) Extract(property string) (secret.Map, error) { return e.plain.Extract(property) }

// text gives a string as it is, an absent field as nothing, and the rest as JSON.
func (f fields) text(name string) secret.Value {
	if f[name] == nil {
		return secret.Value{}
	}
	if text, ok := f[name].(string); ok {
		return secret.Value(text)
	}
	encoded, _ := json.Marshal(f[name]) // it came from JSON
	return encoded
}
