package providers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"syncd/internal/secret"
)

// The tag or label that marks a remote secret as pushed from Kubernetes.
const (
	OwnerKey   = "managed-by"
	OwnerValue = "external-secrets"
)

// Pusher writes secrets. The core never has two writes to one Key of one client under way.
type Pusher interface {
	// Push makes the destination hold the value. It adds no version if it already does, and
	// refuses a remote secret that lacks the provider's ownership mark. It applies the metadata, or
	// warns of what it leaves out.
	Push(ctx context.Context, push Push) error
	// Exists reports whether the destination holds a value, for updatePolicy IfNotExists.
	Exists(ctx context.Context, to Destination) (bool, error)
	// Delete removes the destination: with a Property only that, and the secret with its last one.
	// It does nothing to a secret that is gone, and removes at most what a push put there.
	Delete(ctx context.Context, to Destination) error
	// Locate names the remote secret behind to.Key in a way that is equal for any two stores that
	// reach the same secret, so that moving between them deletes nothing. When in doubt it errs
	// towards equal. Its answer for a secret that does not exist may be empty.
	Locate(ctx context.Context, to Destination) (string, error)
}

// PropertyPusher is a Pusher that can set or delete a property and leave the others. Any other
// Pusher refuses to push a Property, unless its Provider has SlotOf. It may still be asked to
// delete one, and then deletes the whole secret, so the core deletes nothing there beside a wanted value.
type PropertyPusher interface {
	Pusher
	// PushProperties does what a Push of each would, in order, but in one write, so that no reader
	// sees some of the new values beside some of the old. All of them have the same Key and Metadata.
	PushProperties(ctx context.Context, pushes []Push) error
}

// PushChecker is a Pusher that can tell a dry run what it would refuse.
type PushChecker interface {
	// CheckPushes gives the error that the pushes would get for their values or for the remote secret
	// as it is. It may read, and writes nothing. There is at least one, and all have the same Key and Metadata.
	CheckPushes(ctx context.Context, pushes []Push) error
}

// Destination is a remote secret, or one property of it.
type Destination struct {
	Key      string
	Property string
	Metadata json.RawMessage // the entry's provider-specific metadata, or nil
}

// Slot is a place for one value: a remote secret, or one of its fields.
type Slot struct{ Secret, Field string }

// Push is one value on its way to a Destination.
type Push struct {
	Destination
	// SecretKey is the key of Data to push. If it is empty, all of Data is pushed.
	SecretKey string
	Data      secret.Map

	// Of the source Secret.
	Type                string
	Labels, Annotations map[string]string

	// Warn, if set, is called for anything that works but is probably a mistake. The message becomes a Warning event.
	Warn func(message string)
}

// Warnf passes a warning to Warn, if that is set.
func (p *Push) Warnf(format string, args ...any) {
	if p.Warn != nil {
		p.Warn(fmt.Sprintf(format, args...))
	}
}

// HasPropertyIn reports whether value, which is what the remote secret holds, has the destination's property.
func (d Destination) HasPropertyIn(value secret.Value) (bool, error) {
	has, err := secret.HasProperty(value, d.Property)
	if err != nil {
		return false, &Error{Class: Invalid, Err: err}
	}
	return has, nil
}

// RefuseProperty fails for a push of a property, at a service that would replace the whole value with it.
func (d Destination) RefuseProperty(service string) error {
	if d.Property == "" {
		return nil
	}
	return Errorf(InvalidSpec, "remoteRef.property: %s cannot set a part of a value; remove it, and give each value its own remoteKey or build the JSON in a template", service)
}

// ReportMetadata warns of metadata, at a service that takes none. That is no error, because an
// entry's metadata goes to all of a PushSecret's stores.
func (p *Push) ReportMetadata(service string) {
	if len(p.Metadata) > 0 {
		p.Warnf("metadata has no effect on a push to %s", service)
	}
}

// Value is the one selected value, or all of them as a JSON object of strings.
func (p *Push) Value() secret.Value {
	if p.SecretKey == "" {
		return p.Data.JSON()
	}
	return p.Data[p.SecretKey]
}

// InJSON reports whether the values end up as strings in a JSON document, as they do when all
// keys are pushed together or a property is set.
func (p *Push) InJSON() bool { return p.SecretKey == "" || p.Property != "" }

// ApplyPushes gives the value that a remote secret holds after the pushes, for a service that
// stores one value and whose properties are paths into JSON.
func ApplyPushes(current secret.Value, pushes []Push) (secret.Value, error) {
	for _, push := range pushes {
		if push.Property == "" {
			current = push.Value()
			continue
		}
		edited, err := secret.SetProperty(current, push.Property, push.Value())
		if err != nil {
			return nil, &Error{Class: Invalid, Err: err}
		}
		current = edited
	}
	return current, nil
}

// ParseObject reads a remote value whose properties are the top-level fields of a JSON object.
func ParseObject(current secret.Value) (secret.Object, error) {
	object, err := secret.ParseObject(current)
	return object, WithClass(Invalid, err)
}

// SetFields gives such a value with the fields set to strings. If it holds them already, it keeps its bytes.
func SetFields(current secret.Value, fields secret.Map) (secret.Value, error) {
	object, err := ParseObject(current)
	if err != nil {
		return nil, err
	}
	changed, err := object.Merge(fields)
	if err != nil {
		return nil, WithClass(Invalid, err)
	}
	if !changed {
		return current, nil
	}
	return object.Value(), nil
}

// RequireText refuses a push whose bytes a JSON string would silently replace.
func (p *Push) RequireText(advice string) error {
	for _, key := range slices.Sorted(maps.Keys(p.Data)) {
		isPushed := p.SecretKey == "" || p.SecretKey == key
		if isPushed && !utf8.Valid(p.Data[key]) {
			return Errorf(Invalid, "key %q is not UTF-8 text and would be damaged; %s", key, advice)
		}
	}
	return nil
}

// Text is Value for a service that stores only text.
func (p *Push) Text() (secret.Value, error) {
	if err := p.RequireText("the service stores only text, so encode it with b64enc in a template"); err != nil {
		return nil, err
	}
	return p.Value(), nil
}

// PushMetadata decodes the spec of a PushSecretMetadata envelope. Without one it gives the zero Spec.
func PushMetadata[Spec any](to Destination) (Spec, error) {
	var envelope struct {
		APIVersion, Kind string
		Spec             Spec
	}
	if len(to.Metadata) == 0 {
		return envelope.Spec, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(to.Metadata))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&envelope); err != nil {
		return envelope.Spec, Errorf(InvalidSpec, "metadata: %w", err)
	}
	const (
		apiVersion = "kubernetes.external-secrets.io/v1alpha1"
		kind       = "PushSecretMetadata"
	)
	if envelope.APIVersion != apiVersion || envelope.Kind != kind {
		return envelope.Spec, Errorf(InvalidSpec, "metadata: needs apiVersion %s and kind %s", apiVersion, kind)
	}
	return envelope.Spec, nil
}
