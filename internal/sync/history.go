package sync

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
	"syncd/internal/sync/history"
	"syncd/internal/sync/target"
)

// past is the history of an ExternalSecret during one apply. It is nil if there is none, and none is wanted.
//
// A content is recorded before the write that replaces it, and old ones are deleted afterwards. So a crash
// leaves at most one entry too many, or one for a content that is still live, which the next attempt replaces.
type past struct {
	reconciler *Reconciler
	seen       *observed
	entries    history.Entries
}

func (r *Reconciler) readHistory(ctx context.Context, seen *observed) (*past, error) {
	hadHistory := seen.Revision != nil && seen.Revision.History > 0
	if seen.HistoryLimit() == 0 && !hadHistory {
		return nil, nil
	}
	entries, err := history.List(ctx, r.options.Core, seen.ES.Namespace, seen.ES.Name)
	if err != nil {
		return nil, cannotUpdate(err)
	}
	p := &past{reconciler: r, seen: seen, entries: entries}
	if seen.HistoryLimit() == 0 {
		// After the write, nothing would say that there is a history to delete.
		return nil, p.prune(ctx)
	}
	return p, p.recordFormerTargets(ctx)
}

// recordFormerTargets keeps the content of the Secret that the status names, if a rename is about to delete
// it, and of those that have followed it without the status knowing.
func (p *past) recordFormerTargets(ctx context.Context) error {
	es := p.seen.ES
	// A target that exists has a number of its own, which that of an unrecorded one could collide with.
	mayBeUnrecorded := p.seen.Target == nil && p.seen.Live == nil && mayHaveMoved(p.seen)
	if !ownsSecret(es) || (!es.TargetRenamed() && !mayBeUnrecorded) {
		return nil
	}
	formers, err := p.reconciler.leftBehind(ctx, es)
	if err != nil {
		return cannotGet(es, err)
	}
	numberOf := func(former *target.Object) int {
		if revision := target.RevisionIn(former.Annotations, es.Name); revision != nil {
			return revision.Number
		}
		return 0
	}
	slices.SortFunc(formers, func(a, b *target.Object) int { return cmp.Compare(numberOf(a), numberOf(b)) })
	for _, former := range formers {
		isBound := former.Name == es.Status.Binding.Name
		isUnrecorded := mayBeUnrecorded && numberOf(former) > p.entries.LastNumber()
		if (!isBound && !isUnrecorded) || p.entries.Holds(numberOf(former), former.Data) {
			continue
		}
		if err := p.record(ctx, former.Data, former); err != nil {
			return err
		}
	}
	return nil
}

// reviseOf says how the target's revision is to be kept up to date, or is nil if it needs none.
func reviseOf(seen *observed, wanted content, live *target.Object, past *past) *target.Revise {
	if past == nil && seen.place == nil {
		return nil
	}
	next := target.Revision{At: seen.Now.UTC(), Restores: seen.Rotation.RollbackTo}
	if past != nil {
		next.History = seen.HistoryLimit()
		_, next.Number = past.numbers(live)
	}
	revise := &target.Revise{Next: next, Staged: seen.place != nil}
	if wanted.fetched != nil {
		revise.Source = func() target.Source {
			return target.SourceOf(wanted.fetched.Values, saltOf(seen.ES), seen.ES.Generation)
		}
	}
	return revise
}

func (p *past) numbers(live *target.Object) (current, next int) {
	if live == nil {
		return p.entries.Numbers(nil, false)
	}
	return p.entries.Numbers(target.RevisionIn(live.Annotations, p.seen.ES.Name), true)
}

// record stores the part of a live target that is about to be replaced.
func (p *past) record(ctx context.Context, replaced secret.Map, live *target.Object) error {
	if p == nil || len(replaced) == 0 || p.seen.Rotation.History == 0 {
		return nil
	}
	// Content without a number of its own would get another one at each attempt.
	numbered := p.entries.LeadsTo(target.RevisionIn(live.Annotations, p.seen.ES.Name))
	if !numbered && p.entries.Holds(p.entries.LastNumber(), replaced) {
		return nil
	}
	entry, err := p.entryFor(ctx, replaced, live)
	if err != nil {
		return err
	}
	core := p.reconciler.options.Core
	put := core.CreateSecret
	if p.entries.Find(entry.Number) != nil {
		put = core.UpdateSecret
	}
	stored := entry.Secret(p.seen.ES.Namespace, p.seen.owner)
	if _, err := put(ctx, stored, kube.FieldManager); err != nil {
		values := append(slices.Collect(maps.Values(entry.Hidden)), secret.MapOf(stored.Data))
		return cannotUpdate(fmt.Errorf("keeping the replaced content in the Secret %q, as %s asks: %w", stored.Name, api.AnnotationHistory, target.Redact(err, values...)))
	}
	p.entries = slices.DeleteFunc(p.entries, func(other *history.Entry) bool { return other.Number == entry.Number })
	p.entries = append(p.entries, entry)
	return nil
}

func (p *past) entryFor(ctx context.Context, data secret.Map, live *target.Object) (*history.Entry, error) {
	name := p.seen.ES.Name
	entry := &history.Entry{ReplacedAt: p.seen.Now.UTC(), Data: data, Edited: live.Managed() && !live.HashMatches()}
	if revision := target.RevisionIn(live.Annotations, name); revision != nil {
		entry.Revision = *revision
	}
	entry.Number, _ = p.numbers(live)

	state := target.GeneratedStateIn(live.Annotations, name)
	// The leases keep a rollback from bringing back a credential of ESO's, which is about to be revoked.
	if len(p.seen.inherited) > 0 {
		state = cmp.Or(state, &target.GeneratedState{UID: p.seen.ES.UID})
		state.Leases = append(state.Leases, p.seen.inherited...)
	}
	if state == nil {
		return entry, nil
	}
	// Others may have edited their own keys.
	if state.Merged {
		_, intact := state.DataIn(live)
		entry.Edited = !intact
	}
	if state.UID == "" && state.Inputs == "" {
		return entry, nil
	}
	// These hashes are unsalted, and follow from the data.
	state.Hash = ""
	for i := range state.Entries {
		state.Entries[i].Hash = ""
	}
	entry.Generated = state
	var err error
	entry.Hidden, err = p.reconciler.readHiddenValues(ctx, p.seen)
	return entry, err
}

// prune deletes the entries that are too many.
func (p *past) prune(ctx context.Context) error {
	if p == nil {
		return nil
	}
	es, rotation := p.seen.ES, p.seen.Rotation
	for _, entry := range p.entries.Surplus(rotation.History, rotation.RollbackTo) {
		key := kube.Key{Namespace: es.Namespace, Name: history.SecretName(es.Name, entry.Number)}
		if err := p.reconciler.options.Core.DeleteSecret(ctx, key, nil); err != nil {
			return cannotUpdate(fmt.Errorf("deleting the Secret %q of the history: %w", key.Name, err))
		}
	}
	return nil
}

// restoredContent is the content of the revision that a rollback asks for.
func (r *Reconciler) restoredContent(ctx context.Context, seen *observed) (content, error) {
	es, number := seen.ES, seen.Rotation.RollbackTo
	entries, err := history.List(ctx, r.options.Core, es.Namespace, es.Name)
	if err != nil {
		return content{}, cannotUpdate(err)
	}
	entry, err := entries.Restorable(number)
	if err != nil {
		cause := fmt.Errorf("%w; see syncd history, or end the rollback with syncd resume", err)
		return content{}, &stepError{phrase: fmt.Sprintf("could not roll back to revision %d", number), err: reconcile.Terminal(cause)}
	}
	former := &target.Previous{Object: seen.Live, Writer: es.Name, Data: entry.Data}
	if former.Object == nil {
		former.Object = &target.Object{}
	}
	return content{
		output:       r.keptOutput(es, former),
		keepMetadata: seen.Live != nil,
		generated:    r.restoredState(seen, entry),
		hidden:       entry.Hidden,
		rollout:      r.newRollout(seen),
		restores:     number,
	}, nil
}

// restoredState gives the restored values a whole interval, and retires the leases of those that they replace.
func (r *Reconciler) restoredState(seen *observed, entry *history.Entry) *target.GeneratedState {
	if entry.Generated == nil {
		return nil
	}
	if _, intact := seen.Generated.DataIn(seen.Live); intact && seen.Revision != nil && seen.Revision.Restores == entry.Number {
		return seen.Generated
	}
	state := *entry.Generated
	state.SetData(entry.Data)
	for i, generated := range state.Entries {
		values := secret.Map{}
		for name, key := range generated.Keys {
			values[name] = entry.Data[key]
		}
		if generated.Keys != nil {
			state.Entries[i].Hash = secret.DataHash(values)
		}
	}
	if state.UID == "" {
		return &state
	}
	state.UID = seen.ES.UID
	state.Placed = seen.ES.Generation
	state.At = seen.Now.UTC()
	state.Retired = nil
	if seen.Generated != nil {
		state.State = seen.Generated.ReplacedBy(state.State, seen.Now.Add(r.options.LeaseGrace))
	}
	state.State = state.WithForces(seen.ES.Annotations)
	return &state
}

// rolledBack is the Ready condition while a rollback lasts.
func rolledBack(seen *observed) reconcile.Ready {
	until := "the remote values change, or syncd resume"
	if seen.Unrepeatable() {
		until = "syncd resume"
	}
	message := fmt.Sprintf("rolled back to revision %d, which stays until %s", seen.Rotation.RollbackTo, until)
	return reconcile.Ready{Status: true, Reason: api.ReasonRolledBack, Message: message}
}
