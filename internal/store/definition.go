package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	kjson "sigs.k8s.io/json"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/validation"
)

// ID names a store of either kind.
type ID = kube.Ref

// IDOf names the store that ref means to an object in namespace.
func IDOf(ref api.StoreRef, namespace string) ID {
	if ref.Kind == api.KindClusterSecretStore {
		namespace = ""
	}
	return ID{Kind: cmp.Or(ref.Kind, api.KindSecretStore), Namespace: namespace, Name: ref.Name}
}

func describe(id ID) string { return fmt.Sprintf("%s %q", id.Kind, id.Name) }

// ErrUnsupported is in the chain of the error for a provider that syncd lacks.
var ErrUnsupported = errors.New("not supported by syncd")

// Definition is a store's spec, decoded and checked.
type Definition struct {
	Spec     api.StoreSpec
	Provider providers.Provider
	// CheckInterval is zero if the spec leaves it to the daemon.
	CheckInterval time.Duration
	// Warnings are about things that work, but probably not as meant.
	Warnings []validation.Problem

	retry      retryPolicy
	namespaces []string
	selectors  []labels.Selector
	patterns   []*regexp.Regexp
}

// Parse reads a store's spec without any I/O. The error is a validation.Problem. The Definition
// is never nil, and holds what could be read.
func Parse(kind string, spec json.RawMessage, registry providers.Registry) (*Definition, error) {
	d := &Definition{}
	unknown, err := kjson.UnmarshalStrict(spec, &d.Spec, kjson.DisallowUnknownFields)
	if err != nil {
		return d, validation.Problemf("spec", "%v", err)
	}
	if err := cmp.Or(d.parseProvider(spec, registry), d.parseCheckInterval(), d.parseConditions(kind)); err != nil {
		return d, err
	}
	d.parseRetrySettings()
	for _, field := range unknown {
		d.warn(validation.Problemf("spec", "%v, which syncd ignores", field))
	}
	return d, nil
}

func (d *Definition) warn(problem validation.Problem) {
	problem.Advisory = true
	d.Warnings = append(d.Warnings, problem)
}

func (d *Definition) parseProvider(spec json.RawMessage, registry providers.Registry) error {
	// The typed spec has no field for a provider that syncd lacks, so the names come from the JSON.
	var raw struct{ Provider map[string]json.RawMessage }
	_ = json.Unmarshal(spec, &raw) // it has just been decoded
	maps.DeleteFunc(raw.Provider, func(_ string, value json.RawMessage) bool { return bytes.Equal(value, []byte("null")) })
	names := slices.Sorted(maps.Keys(raw.Provider))
	if len(names) != 1 {
		return validation.Problemf("spec.provider", "needs exactly one provider, and has %d", len(names))
	}
	name := names[0]
	provider, ok := registry[name]
	if !ok {
		supported := strings.Join(slices.Sorted(maps.Keys(registry)), ", ")
		return validation.Problem{
			Field:   "spec.provider",
			Message: fmt.Sprintf("%q is %v, which has %s", name, ErrUnsupported, supported),
			Cause:   ErrUnsupported,
		}
	}
	d.Provider = provider
	if provider.Validate == nil {
		return nil
	}
	err := provider.Validate(&d.Spec.Provider)
	if err == nil {
		return nil
	}
	field := "spec.provider." + name
	if problem, ok := errors.AsType[validation.Problem](err); ok {
		return problem.Under(field)
	}
	return validation.Problemf(field, "%v", err)
}

// parseCheckInterval reads spec.refreshInterval, which is a number of seconds or a duration.
func (d *Definition) parseCheckInterval() error {
	const field = "spec.refreshInterval"
	written := d.Spec.RefreshInterval
	if written == nil {
		return nil
	}
	d.CheckInterval = time.Duration(written.IntValue()) * time.Second
	if written.Type == intstr.String && d.CheckInterval == 0 {
		interval, err := api.Duration(written.StrVal).Or(0)
		if err != nil {
			return validation.BadDuration(field, err)
		}
		d.CheckInterval = interval
	}
	if d.CheckInterval < 0 {
		return validation.Problemf(field, "must not be negative")
	}
	return nil
}

func (d *Definition) parseRetrySettings() {
	d.retry = retryPolicy{retries: defaultRetries}
	settings := d.Spec.RetrySettings
	if settings == nil {
		return
	}
	if settings.MaxRetries != nil {
		d.retry.retries = int(*settings.MaxRetries)
		if d.Provider.CountsAttempts {
			d.retry.retries--
		}
	}
	pause, err := settings.RetryInterval.Or(0)
	if err != nil {
		// ESO reads the field for a few providers only, so stores with a bad value are in use.
		d.warn(validation.Problemf("spec.retrySettings.retryInterval", "%v", err).WithFix("the default is used"))
		return
	}
	d.retry.pause = pause
}
