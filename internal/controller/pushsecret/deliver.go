package pushsecret

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"syncd/internal/providers"
	"syncd/internal/store"
)

// delivery is what has reached the stores.
type delivery struct {
	pushed   inventory
	warnings []string
}

// deliver is the only write loop. A write that fails does not hold up the others, and the error is that
// of the first. beforeFirst must succeed before any value leaves.
func (r *Reconciler) deliver(ctx context.Context, seen *observed, wanted content, beforeFirst func() error) (delivery, error) {
	sent := delivery{pushed: inventory{}}
	prepare := sync.OnceValue(beforeFirst)
	down := outages[store.ID]{}
	failures := slices.Clone(wanted.failures)
	writes := joinWrites(wanted.writes, seen.handles)
	conflicts := findSlotConflicts(writes, seen.handles.opened)
	shared := r.newSharedSecrets(seen)
	for _, planned := range writes {
		// The failures already say why a store could not be opened.
		handle := seen.handles.opened[planned.Store]
		if handle == nil || down.errorFor(planned.Store, planned.remoteKey()) != nil {
			continue
		}
		if err := cmp.Or(planned.err(), conflicts.errorFor(planned)); err != nil {
			failures = append(failures, err)
			continue
		}
		write, err := neededPart(ctx, seen, wanted, planned)
		if err == nil && len(write.Entries) > 0 {
			err = checkRivals(ctx, seen, write, writes)
		}
		if err == nil {
			err = shared.check(ctx, handle, write)
		}
		if err == nil && len(write.Entries) > 0 {
			if err := prepare(); err != nil {
				return sent, err
			}
			var one delivery
			one, err = send(ctx, handle, write, planned.metadata())
			maps.Copy(sent.pushed, one.pushed)
			sent.warnings = append(sent.warnings, one.warnings...)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", planned, err))
		}
		down.note(planned.Store, planned.remoteKey(), err)
	}
	return sent, deliveryError(failures)
}

func deliveryError(failures []error) error {
	if len(failures) == 0 {
		return nil
	}
	err := failures[0]
	if len(failures) > 1 {
		err = fmt.Errorf("%w (and %d more)", err, len(failures)-1)
	}
	notThrottled := func(err error) bool { return !providers.Is(err, providers.Throttled) }
	if !slices.ContainsFunc(failures, notThrottled) {
		return stepFailed(phrasePush, err)
	}
	// The class Invalid is retried. That is right even for what only an edit can mend, since the other
	// destinations still need their refreshes.
	return providers.Errorf(providers.Invalid, "%s: %w", phrasePush, err)
}

// neededPart drops the entries that must not replace a value, and whose destination has one.
func neededPart(ctx context.Context, seen *observed, wanted content, write Write) (Write, error) {
	needed := Write{Store: write.Store}
	for _, entry := range write.Entries {
		ref := write.refOf(entry)
		_, hasValue := wanted.current[ref]
		if seen.onlyIfNotExists() || wanted.keep[ref] {
			var err error
			if hasValue, err = seen.handles.exists(ctx, ref); err != nil {
				return Write{}, err
			}
		}
		if hasValue {
			continue
		}
		if wanted.lost[ref] {
			return Write{}, providers.WithClass(providers.Invalid, errValuesLost)
		}
		needed.Entries = append(needed.Entries, entry)
	}
	return needed, nil
}

// checkRivals looks at the writes that differ from this one only in their metadata, and so may or may
// not go to the same remote secret. If one does, it must not fail, or undo this one.
func checkRivals(ctx context.Context, seen *observed, write Write, all []Write) error {
	own := write.refOf(write.Entries[0])
	for _, other := range all {
		rival := other.refOf(other.Entries[0])
		if rival.Store != own.Store || rival.RemoteKey != own.RemoteKey || rival.Metadata == own.Metadata {
			continue
		}
		conflict := cmp.Or(other.err(), conflictBetween(write, other))
		if conflict == nil {
			continue
		}
		// The locator is new each time, because an earlier write may have made the secret.
		_, same, err := newLocator().sameSecret(ctx, seen.handles.targetOf(own), seen.handles.targetOf(rival))
		if err != nil {
			return err
		}
		if same {
			return providers.WithClass(providers.Invalid, conflict)
		}
	}
	return nil
}

// conflictBetween returns an error if two writes have different values for one property.
func conflictBetween(write, other Write) error {
	for _, entry := range write.Entries {
		for _, rival := range other.Entries {
			if entry.Data.Match.RemoteRef == rival.Data.Match.RemoteRef && entry.digest() != rival.digest() {
				return sameDestination(entry, rival)
			}
		}
	}
	return nil
}

// send carries out one write: in one request if the provider can set several properties together, and
// otherwise entry by entry.
func send(ctx context.Context, handle *store.Handle, write Write, metadata json.RawMessage) (delivery, error) {
	sent := delivery{pushed: inventory{}}
	pushes := write.pushes(metadata)
	for i, entry := range write.Entries {
		pushes[i].Warn = func(message string) { sent.warnings = append(sent.warnings, entry.Field+": "+message) }
	}
	// Each call of Write has a deadline and retries of its own, so it must make only one request.
	for next := 0; next < len(pushes); {
		count := 1
		err := handle.Write(ctx, pushes[next].Destination, func(ctx context.Context, pusher providers.Pusher) error {
			if together, ok := pusher.(providers.PropertyPusher); ok {
				count = len(pushes) - next
				return together.PushProperties(ctx, pushes[next:])
			}
			return pusher.Push(ctx, pushes[next])
		})
		if err != nil {
			return sent, err
		}
		for _, entry := range write.Entries[next : next+count] {
			sent.pushed[write.refOf(entry)] = entry.Data
		}
		next += count
	}
	return sent, nil
}
