package pushsecret

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/providers"
	"syncd/internal/providers/keyrules"
	"syncd/internal/reconcile"
	"syncd/internal/render"
	"syncd/internal/store"
	"syncd/internal/sync"
)

// DryRun finds out whether a PushSecret's values could be pushed, and writes nothing.
type DryRun struct {
	Core       reconcile.CoreClient
	Stores     *store.Manager
	Generators *generators.Runner
	Renderer   render.Renderer
}

// valueChecker is a Pusher that can tell without a request that it would refuse a value.
type valueChecker interface {
	CheckPush(providers.Push) error
}

// Check reads the source, renders and plans as a push to stores does, and gives the first failure.
// It gives nil if there are no values to try, as when the source is missing.
func (d DryRun) Check(ctx context.Context, ps *api.PushSecret, stores []Store) error {
	if _, err := validate(&ps.Spec); err != nil {
		return err
	}
	sources, err := d.sources(ctx, ps)
	if err != nil || len(sources) == 0 {
		return stepFailed(phraseSource, err)
	}
	seen := &observed{
		ps:       ps,
		stores:   storeSelection{all: stores},
		template: sync.ReadTemplate(ctx, d.Core, d.Renderer, ps.Spec.Template, ps.Namespace),
	}
	if seen.template.Err != nil {
		return stepFailed(phraseTemplate, fmt.Errorf("spec.template.%w", seen.template.Err))
	}
	r := &Reconciler{options: Options{Renderer: d.Renderer}}
	rendered, _, err := r.render(ctx, seen, sources)
	if err != nil {
		return err
	}
	planned, err := Plan(ctx, &ps.Spec, stores, rendered)
	if err != nil {
		return err
	}
	failures := planned.Failures
	conflicts := findSlotConflicts(planned.Writes, d.open(ctx, ps.Namespace, stores))
	for _, write := range planned.Writes {
		err := cmp.Or(write.err(), conflicts.errorFor(write))
		if err == nil {
			err = d.checkKeyRules(ctx, ps.Namespace, write)
		}
		// Under IfNotExists a value is sent only where there is none yet.
		if err == nil && !seen.onlyIfNotExists() {
			err = d.checkValues(ctx, ps.Namespace, write)
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	return deliveryError(failures)
}

// open leaves out the stores that cannot be used from here.
func (d DryRun) open(ctx context.Context, namespace string, stores []Store) map[store.ID]*store.Handle {
	opened := map[store.ID]*store.Handle{}
	for _, selected := range stores {
		if handle, err := d.Stores.Open(ctx, selected.ID, namespace); err == nil {
			opened[selected.ID] = handle
		}
	}
	return opened
}

// sources runs a generator only if that has no effect anywhere.
func (d DryRun) sources(ctx context.Context, ps *api.PushSecret) ([]Source, error) {
	ref := ps.Spec.Selector.GeneratorRef
	if ref == nil {
		found, err := readSources(ctx, d.Core, ps)
		return found.secrets, err
	}
	generator, err := d.Generators.Load(ctx, *ref, ps.Namespace)
	if err != nil || !generator.Local() {
		return nil, err
	}
	made, _, err := generator.Generate(ctx)
	if err != nil {
		return nil, err
	}
	return []Source{{Name: ref.Name, Data: made.Values}}, nil
}

// checkKeyRules gives nil for any failure but a refusal.
func (d DryRun) checkKeyRules(ctx context.Context, namespace string, write Write) error {
	handle, err := d.Stores.Open(ctx, write.Store, namespace)
	if err == nil {
		err = handle.CheckDestination(ctx, providers.Destination{Key: write.remoteKey(), Metadata: write.metadata()})
	}
	if errors.Is(err, keyrules.ErrRefused) {
		return fmt.Errorf("%s: %w", write, err)
	}
	return nil
}

// checkValues gives nil for a store that cannot be used from here, which says nothing about the values.
func (d DryRun) checkValues(ctx context.Context, namespace string, write Write) (refusal error) {
	handle, err := d.Stores.Open(ctx, write.Store, namespace)
	if err != nil {
		return nil // The store's failure is no fault of the values.
	}
	_ = handle.InspectPusher(ctx, func(pusher providers.Pusher) error {
		checker, ok := pusher.(valueChecker)
		if !ok {
			return nil
		}
		for _, entry := range write.Entries {
			if err := checker.CheckPush(entry.push()); err != nil {
				refusal = fmt.Errorf("%s: %w", write, err)
				break
			}
		}
		return nil
	})
	return refusal
}
