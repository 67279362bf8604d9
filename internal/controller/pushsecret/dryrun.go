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

// valueChecker is a Pusher that can tell without a request that it would refuse a value, and so also
// where the store is out of reach.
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
		handles:  newHandles(d.Stores, ps.Namespace),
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
	for _, selected := range stores {
		// A store that cannot be opened from here says nothing about the values.
		_, _ = seen.handles.open(ctx, selected.ID)
	}
	return deliveryError(append(planned.Failures, refusalsOf(ctx, seen, planned.Writes)...))
}

// refusalsOf goes through the writes as deliver does.
func refusalsOf(ctx context.Context, seen *observed, planned []Write) (refusals []error) {
	writes := joinWrites(planned, seen.handles)
	conflicts := findSlotConflicts(writes, seen.handles.opened)
	down := outages[store.ID]{}
	for _, write := range writes {
		if err := cmp.Or(write.err(), conflicts.errorFor(write)); err != nil {
			refusals = append(refusals, err)
			continue
		}
		if err := refusalOf(ctx, seen, write, writes, down); err != nil {
			refusals = append(refusals, fmt.Errorf("%s: %w", write, err))
		}
	}
	return refusals
}

// refusalOf asks the key rules, then the provider, and only then the service.
func refusalOf(ctx context.Context, seen *observed, write Write, all []Write, down outages[store.ID]) error {
	handle := seen.handles.opened[write.Store]
	if handle == nil {
		return nil
	}
	err := handle.CheckDestination(ctx, providers.Destination{Key: write.remoteKey(), Metadata: write.metadata()})
	if errors.Is(err, keyrules.ErrRefused) {
		return err
	}
	pusher := pusherOf(ctx, handle)
	if err := checkValues(seen, pusher, write); err != nil {
		return err
	}
	// Only a PushChecker gets a request, since even a read can have an effect, as a Webhook's POST does.
	_, checksRemote := pusher.(providers.PushChecker)
	if !checksRemote || down.errorFor(write.Store, write.remoteKey()) != nil {
		return nil
	}
	err = checkRemote(ctx, seen, handle, write, all)
	down.note(write.Store, write.remoteKey(), err)
	if daemonFailsToo(ctx, handle, err) {
		return err
	}
	return nil
}

// checkValues gives what the provider refuses, whatever the remote secret holds.
func checkValues(seen *observed, pusher providers.Pusher, write Write) error {
	checker, checks := pusher.(valueChecker)
	// Under IfNotExists a value is sent only where there is none yet.
	if !checks || seen.onlyIfNotExists() {
		return nil
	}
	for _, entry := range write.Entries {
		if err := checker.CheckPush(entry.push()); err != nil {
			return err
		}
	}
	return nil
}

// checkRemote reads what the write would read. The store's provider must be a PushChecker.
func checkRemote(ctx context.Context, seen *observed, handle *store.Handle, planned Write, all []Write) error {
	write, err := neededPart(ctx, seen, content{}, planned)
	if err != nil || len(write.Entries) == 0 {
		return err
	}
	if err := checkRivals(ctx, seen, write, all); err != nil {
		return err
	}
	pushes := write.pushes(planned.metadata())
	return handle.Write(ctx, pushes[0].Destination, func(ctx context.Context, pusher providers.Pusher) error {
		return pusher.(providers.PushChecker).CheckPushes(ctx, pushes)
	})
}

// pusherOf gives nil for a store that cannot be used from here. No request may go through the result.
func pusherOf(ctx context.Context, handle *store.Handle) (found providers.Pusher) {
	_ = handle.InspectPusher(ctx, func(pusher providers.Pusher) error {
		found = pusher
		return nil
	})
	return found
}

// daemonFailsToo is false for a failure that may be due to where the dry run takes place.
func daemonFailsToo(ctx context.Context, handle *store.Handle, err error) bool {
	if !providers.Is(err, providers.Invalid) {
		return providers.Is(err, providers.InvalidSpec)
	}
	// Cloud credentials that this machine lacks have that class too, and then the store's own check fails alike.
	_, _, storeErr := handle.Check(ctx)
	return !providers.Is(storeErr, providers.Invalid)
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
