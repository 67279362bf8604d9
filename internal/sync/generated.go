package sync

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/queue"
	"syncd/internal/secret"
	"syncd/internal/sync/fetch"
	"syncd/internal/sync/target"
)

// errUnrecoverable says that new content needs generated values which are in use, but not at hand.
var errUnrecoverable = errors.New("the values that its generator gave cannot be recovered from the target, and are needed to render it again")

// keptEntry is the earlier values of one generator entry.
type keptEntry struct {
	target.GeneratedEntry
	values secret.Map
}

// keptEntries are those whose generator need not run, by their index in spec.dataFrom.
type keptEntries map[int]keptEntry

func (k keptEntries) values() fetch.Kept {
	kept := fetch.Kept{}
	for i, entry := range k {
		kept[i] = entry.values
	}
	return kept
}

// generatorEntries describes the generator entries of a spec, by their index in spec.dataFrom.
func generatorEntries(spec *api.ExternalSecretSpec) map[int]target.GeneratedEntry {
	entries := map[int]target.GeneratedEntry{}
	for i, from := range contentSpec(spec).DataFrom {
		ref := from.Generator()
		if ref == nil {
			continue
		}
		entry := target.GeneratedEntry{Generator: ref.Kind + "/" + ref.Name}
		if len(from.Rewrite) > 0 {
			entry.Rewrite = shortHash(from.Rewrite)
		}
		entries[i] = entry
	}
	return entries
}

// matchEntries pairs each current entry with the earlier one that it continues, if there is one.
// Entries may have been added, removed and reordered, and several may name one generator. So those
// whose rewrites are the same are paired first, and the rest in order.
func matchEntries(current, earlier map[int]target.GeneratedEntry) map[int]int {
	matches := map[int]int{}
	unmatched := slices.Sorted(maps.Keys(earlier))
	for _, needsSameRewrite := range []bool{true, false} {
		for _, i := range slices.Sorted(maps.Keys(current)) {
			at := slices.IndexFunc(unmatched, func(j int) bool {
				return earlier[j].Generator == current[i].Generator && (!needsSameRewrite || earlier[j].Rewrite == current[i].Rewrite)
			})
			if _, matched := matches[i]; !matched && at >= 0 {
				matches[i] = unmatched[at]
				unmatched = slices.Delete(unmatched, at, at+1)
			}
		}
	}
	return matches
}

// recoverEntries finds the values that a Refresh must keep. An entry is left out, so that its generator
// runs, only if it is new, names another generator, is about to expire, or has lost its values.
func (r *Reconciler) recoverEntries(ctx context.Context, seen *observed) (kept keptEntries, lost bool, err error) {
	previous := seen.Previous
	if !seen.ES.Spec.Generates() || previous == nil {
		return nil, false, nil
	}
	earlier, recoverValues, err := r.earlierEntries(ctx, seen)
	if err != nil {
		return nil, false, err
	}
	kept = keptEntries{}
	matches := matchEntries(generatorEntries(&seen.ES.Spec), earlier)
	for _, i := range slices.Sorted(maps.Keys(matches)) {
		entry := earlier[matches[i]]
		if seen.Expiring(entry) {
			continue
		}
		values, err := recoverValues(i, matches[i])
		switch {
		case errors.Is(err, errUnrecoverable) && previous.Damaged && !r.mayStillHold(seen, entry):
			lost = true
		case err != nil:
			return nil, false, cannotFetch(fmt.Errorf("spec.dataFrom[%d]: %w", i, err))
		case values != nil:
			kept[i] = keptEntry{GeneratedEntry: entry, values: values}
		}
	}
	return kept, lost, nil
}

// mayStillHold reports whether an entry's values may be in use in a templated key that nobody has edited.
// They are then not lost, whatever has become of the other keys.
func (r *Reconciler) mayStillHold(seen *observed, entry target.GeneratedEntry) bool {
	spec, previous := seen.formerOrCurrentSpec(), seen.Previous
	if entry.Keys != nil || !shapesData(spec.Target.Template) {
		return false
	}
	mayBeGenerated := func(input string) bool { return dataEntry(spec, input) == nil }
	for key := range previous.Data {
		text, inline := spec.Target.Template.Data[key]
		inputs := r.options.Renderer.InputsOf(text)
		readsGenerator := !inline || inputs.All || slices.ContainsFunc(inputs.Keys, mayBeGenerated)
		if readsGenerator && previous.Object.LastSetBy(previous.Writer, key) {
			return true
		}
	}
	return false
}

// recoverFunc gives the values that an earlier entry had, for the current entry that continues it.
// Both are given by index. It returns nil for an entry that turns out never to have run.
type recoverFunc func(current, earlier int) (secret.Map, error)

// earlierEntries describes the generator entries of the last sync.
func (r *Reconciler) earlierEntries(ctx context.Context, seen *observed) (map[int]target.GeneratedEntry, recoverFunc, error) {
	state := seen.Previous.State
	if state == nil || state.LacksEntries() {
		entries, recoverValues := unrecordedEntries(ctx, seen)
		return entries, recoverValues, nil
	}
	hidden, err := r.readHiddenValues(ctx, seen)
	if err != nil {
		return nil, nil, err
	}
	entries := maps.Collect(slices.All(state.Entries))
	return entries, func(_, earlier int) (secret.Map, error) {
		return recordedValues(seen.Previous, entries[earlier], hidden)
	}, nil
}

// recordedValues picks an entry's values out of the target, or out of the Secret beside it.
func recordedValues(previous *target.Previous, entry target.GeneratedEntry, hidden hiddenValues) (secret.Map, error) {
	if entry.ID != "" {
		// If ESO has written the target since, it holds other values than these.
		_, asRecorded := previous.State.DataIn(previous.Object)
		if hidden[entry.ID] == nil || (previous.Intact && !asRecorded && len(previous.State.Keys) > 0) {
			return nil, errUnrecoverable
		}
		return hidden[entry.ID], nil
	}
	values := secret.Map{}
	for name, key := range entry.Keys {
		value, ok := previous.Object.Value(key)
		if !ok {
			return nil, errUnrecoverable
		}
		values[name] = value
	}
	if !previous.Intact && secret.DataHash(values) != entry.Hash {
		return nil, errUnrecoverable
	}
	return values, nil
}

// newGeneratedState describes new content that cannot be made twice, and returns the values that the
// output does not show. The leases of values that have not been kept are retired until revokeAt.
func newGeneratedState(seen *observed, wanted content, kept keptEntries, madeAt, revokeAt time.Time) (*target.GeneratedState, hiddenValues) {
	es := seen.ES
	state := &target.GeneratedState{UID: es.UID, Generation: es.Generation, Spec: seen.Spec, State: generators.State{At: madeAt.UTC()}}
	if !es.Spec.Generates() {
		state.Version = seen.Version
	}
	// Output at other paths of a generic target cannot be picked out of it again.
	if len(wanted.output.Fields) == 0 {
		state.SetData(wanted.output.Data)
	}

	hidden := hiddenValues{}
	entries := generatorEntries(&es.Spec)
	for _, i := range slices.Sorted(maps.Keys(entries)) {
		entry, values := entries[i], kept[i].values
		if made, ran := wanted.fetched.Generated[i]; ran {
			entry.At = seen.Now.UTC()
			entry.Expires = made.Expires.UTC()
			entry.Leases = made.Leases
			values = made.Values
		} else {
			entry.At = kept[i].At
			entry.Expires = kept[i].Expires
			entry.Leases = kept[i].Leases
		}
		if entry.Keys = keysHolding(values, wanted.output.Data); entry.Keys != nil {
			entry.Hash = secret.DataHash(values)
		} else {
			entry.ID = hidden.add(kept[i].ID, values)
		}
		state.Entries = append(state.Entries, entry)
		state.Leases = append(state.Leases, entry.Leases...)
		state.Expires = queue.Earliest(state.Expires, entry.Expires)
	}

	state.Retired = generators.Retire(seen.inherited, revokeAt)
	if earlier := replacedState(seen); earlier != nil {
		replaced := *earlier
		replaced.Leases = slices.DeleteFunc(slices.Clone(replaced.Leases), func(lease generators.Lease) bool { return slices.Contains(state.Leases, lease) })
		state.State = replaced.ReplacedBy(state.State, revokeAt)
	}
	state.State = state.WithForces(es.Annotations)
	return state, hidden
}

// keysHolding finds each value unchanged in data, and gives its key there. It is nil if one is not there.
func keysHolding(values, data secret.Map) map[string]string {
	keyOf := map[string]string{}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(data))) {
		keyOf[string(data[key])] = key
	}
	keys := map[string]string{}
	for name, value := range values {
		key, ok := keyOf[string(value)]
		if !ok {
			return nil
		}
		keys[name] = key
	}
	return keys
}
