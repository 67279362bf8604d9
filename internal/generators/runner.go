// Package generators runs the kinds that make values instead of reading them, and keeps track of what they made.
package generators

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/reconcile"
	"syncd/internal/store"
)

// KindClusterGenerator is the cluster-scoped kind that wraps the spec of any other.
const KindClusterGenerator = "ClusterGenerator"

// Specs reads generator objects.
type Specs interface {
	GeneratorSpec(ctx context.Context, ref kube.Ref, plural string) (json.RawMessage, error)
}

// Runner looks generators up and runs them. Its errors name the generator.
type Runner struct {
	Registry providers.Generators
	Specs    Specs
	Stores   *store.Manager
	// ESOStates is nil where nothing is revoked.
	ESOStates GeneratorStates
}

// Loaded is a generator object, ready to run for one namespace.
type Loaded struct {
	runner    *Runner
	generator providers.Generator
	owner     providers.Owner
	namespace string
	spec      json.RawMessage
}

// Load reads a generator for a consumer in namespace. The error is store.ErrOtherClass if another daemon serves it.
func (r *Runner) Load(ctx context.Context, ref api.GeneratorRef, namespace string) (*Loaded, error) {
	l := &Loaded{runner: r, namespace: namespace, owner: providers.Owner{Kind: ref.Kind, Name: ref.Name}}
	load := l.loadNamespaced
	if ref.Kind == KindClusterGenerator {
		load = l.loadWrapped
	}
	err := load(ctx)
	if errors.Is(err, kube.ErrMissing) {
		return nil, reconcile.MissingDependency(err)
	}
	if err != nil {
		return nil, err
	}
	if !r.Stores.ServesClass(gjson.GetBytes(l.spec, "controller").Str) {
		return nil, l.named(store.ErrOtherClass)
	}
	return l, nil
}

func (l *Loaded) loadNamespaced(ctx context.Context) (err error) {
	if l.generator, err = l.runner.kind(l.owner.Kind); err != nil {
		return err
	}
	l.owner.Namespace = l.namespace
	ref := kube.Ref{Kind: l.owner.Kind, Namespace: l.namespace, Name: l.owner.Name}
	l.spec, err = l.runner.Specs.GeneratorSpec(ctx, ref, l.generator.Resource)
	return err
}

func (r *Runner) kind(kind string) (providers.Generator, error) {
	generator, ok := r.Registry[kind]
	if !ok {
		return generator, providers.Errorf(providers.Invalid, "the generator kind %q is %w, which has %s",
			kind, store.ErrUnsupported, strings.Join(slices.Sorted(maps.Keys(r.Registry)), ", "))
	}
	return generator, nil
}

func (l *Loaded) loadWrapped(ctx context.Context) error {
	raw, err := l.runner.Specs.GeneratorSpec(ctx, kube.Ref{Kind: l.owner.Kind, Name: l.owner.Name}, "clustergenerators")
	if err != nil {
		return err
	}
	wrapper, err := providers.DecodeGeneratorSpec[struct {
		Kind      string                     `json:"kind"`
		Generator map[string]json.RawMessage `json:"generator"`
	}](raw)
	if err != nil {
		return l.named(err)
	}
	if l.generator, err = l.runner.kind(wrapper.Kind); err != nil {
		return l.named(err)
	}
	l.spec = wrapper.Generator[l.generator.ClusterField]
	if l.spec == nil {
		return l.named(providers.Errorf(providers.Invalid, "spec.kind is %s, but spec.generator has no %s", wrapper.Kind, l.generator.ClusterField))
	}
	return nil
}

// named adds the generator's name to an error, and makes its class Invalid. That class is retried,
// which matters since generators are not watched, and it never removes a key.
func (l *Loaded) named(err error) error {
	if err == nil {
		return nil
	}
	return providers.Errorf(providers.Invalid, "%s %q: %w", l.owner.Kind, l.owner.Name, err)
}

// Local reports whether running the generator has no effect anywhere.
func (l *Loaded) Local() bool { return l.generator.Local }

// Check says whether the daemon would refuse to run the generator, and does not run it.
func (l *Loaded) Check(ctx context.Context) error {
	if l.generator.Check == nil {
		return nil
	}
	_, err := l.runner.Stores.RunConfined(ctx, l.owner, l.namespace, func(ctx context.Context, env *providers.Env) error {
		return l.generator.Check(ctx, l.spec, env)
	})
	return l.named(err)
}

// Generate makes new values, and returns their leases.
func (l *Loaded) Generate(ctx context.Context) (result *providers.Generated, leases []Lease, err error) {
	warnings, err := l.runner.Stores.RunConfined(ctx, l.owner, l.namespace, func(limited context.Context, env *providers.Env) (err error) {
		// The deadline is for services. A large key may take longer, or wait longer for its turn.
		if l.generator.Local {
			limited = ctx
		}
		result, err = l.generator.Generate(limited, l.spec, env)
		return err
	})
	if err != nil {
		return nil, nil, l.named(err)
	}
	if result.Lease != "" {
		leases = []Lease{l.lease(result.Lease)}
	}
	result.Warnings = append(result.Warnings, warnings...)
	return result, leases, nil
}
