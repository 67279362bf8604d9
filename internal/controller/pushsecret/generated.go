package pushsecret

import (
	"context"
	"slices"
	"time"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
)

// maxLeases bounds the leases that pile up while one store keeps failing. An older one is left to expire,
// and not revoked, since that store may still hold its value.
const maxLeases = 32

// generatedValues is one set of values that cannot be made again: a generator's, or a random template's.
//
// The checkpoint holds it, so this is a stored format: add fields, and never change the meaning of one.
type generatedValues struct {
	// Generation is that of the spec for which the values were made.
	Generation int64 `json:"generation"`
	generators.State
	// Superseded are the leases of earlier values that reached only some of the stores, or that ESO made.
	Superseded []generators.Lease `json:"superseded,omitempty"`

	Origin origin `json:"origin,omitzero"`

	// Sources are the values, with the template applied, and Raw is what the generator gave. The
	// checkpoint encodes them itself.
	Sources []Source   `json:"-"`
	Raw     secret.Map `json:"-"`
}

// generatorOutput gives the generator's values as they were before any template.
func (v *generatedValues) generatorOutput() secret.Map {
	if v.Origin.Template == "" {
		return v.Sources[0].Data
	}
	return v.Raw
}

// canRenderAgain is false for the checkpoint of an earlier version, which holds only a template's output.
func (v *generatedValues) canRenderAgain() bool {
	return v.Origin.Template == "" || v.Sources[0].RenderedFrom != ""
}

// keptValues returns the checkpoint, or nil if there is none of the generator that the spec names.
func (seen *observed) keptValues() *generatedValues {
	if seen.checkpoint == nil || seen.checkpoint.Origin.Generator != seen.origin.Generator {
		return nil
	}
	return seen.checkpoint
}

// generatedContent plans the writes when new values are due. IfNotExists leaves the old ones where they
// are, so it uses new ones only if no destination has any, or if they are forced and some destination has none.
func (r *Reconciler) generatedContent(ctx context.Context, seen *observed, why reason) (content, error) {
	if !seen.onlyIfNotExists() {
		return r.freshContent(ctx, seen)
	}
	kept := seen.keptValues()
	if kept != nil && why != reasonForced {
		wanted, err := r.keptContent(ctx, seen, kept)
		wanted.refreshes = true
		filled, _ := survey(ctx, seen, wanted.writes)
		if filled || err != nil {
			return wanted, err
		}
	}

	wanted, err := r.freshContent(ctx, seen)
	if err != nil {
		return wanted, err
	}
	filled, empty := survey(ctx, seen, wanted.writes)
	if !filled || (empty && why == reasonForced) {
		return wanted, nil
	}
	discarded := wanted.generated.Leases
	if kept != nil {
		wanted, err = r.keptContent(ctx, seen, kept)
	} else {
		wanted = withoutValues(ctx, seen, wanted)
	}
	wanted.fresh = false
	wanted.refreshes = true
	wanted.discarded = discarded
	return wanted, err
}

// survey reports whether any destination of generated or random values has a value, and whether any has none.
func survey(ctx context.Context, seen *observed, writes []Write) (filled, empty bool) {
	for _, write := range writes {
		for _, entry := range write.Entries {
			if !seen.isUnrepeatable(entry) {
				continue
			}
			ref := write.refOf(entry)
			exists, err := seen.handles.exists(ctx, ref)
			if err != nil {
				// The write loop reports the error. What was pushed there is taken to be there still.
				_, exists = seen.pushed[ref]
			}
			filled = filled || exists
			empty = empty || (!exists && err == nil)
		}
	}
	return filled, empty
}

// freshContent runs the generator, or a random template, and plans the writes.
func (r *Reconciler) freshContent(ctx context.Context, seen *observed) (content, error) {
	if seen.generatorErr != nil {
		return content{}, stepFailed(phraseSource, seen.generatorErr)
	}
	values := &generatedValues{
		Generation: seen.ps.Generation,
		State:      generators.State{At: seen.now.UTC()}.WithForces(seen.ps.Annotations),
		Origin:     seen.origin,
		Sources:    seen.sources.secrets,
	}
	if unfinished := seen.checkpoint; unfinished != nil && !unfinished.At.Equal(seen.record.At) {
		values.Superseded = newestLeases(unfinished.Superseded, unfinished.Leases)
		if len(unfinished.Superseded)+len(unfinished.Leases) > maxLeases {
			const warning = "too many generated credentials have failed to reach every store, so the oldest will not be revoked; mend the store, and revoke it at its service"
			r.events.Record(ctx, seen.ps, reconcile.NeedsAttention(warning)...)
		}
	}
	var warnings []string
	if seen.generator != nil {
		// Under IfNotExists nothing is replaced, so ESO's token stays in use.
		if !seen.onlyIfNotExists() {
			if err := r.inheritLeases(ctx, seen, values); err != nil {
				return content{}, stepFailed(phraseSource, err)
			}
		}
		made, leases, err := seen.generator.Generate(ctx)
		if err != nil {
			return content{}, stepFailed(phraseSource, err)
		}
		for _, warning := range made.Warnings {
			warnings = append(warnings, "spec.selector.generatorRef: "+warning)
		}
		values.Expires = made.Expires.UTC()
		values.Leases = leases
		values.Raw = made.Values
		values.Sources = []Source{{Name: seen.ps.Spec.Selector.GeneratorRef.Name, Data: made.Values}}
	}

	rendered, renderWarnings, err := r.render(ctx, seen, values.Sources)
	if err != nil {
		return content{generated: values, fresh: true}, err
	}
	values.Sources = rendered
	wanted, err := planWrites(ctx, seen, rendered)
	wanted.generated = values
	wanted.fresh = true
	wanted.unsaved = true
	wanted.warnings = slices.Concat(warnings, renderWarnings, wanted.warnings)
	return wanted, err
}

// inheritLeases has new values supersede the credentials that ESO has made for this PushSecret.
func (r *Reconciler) inheritLeases(ctx context.Context, seen *observed, values *generatedValues) error {
	consumer := generators.Consumer{Kind: api.KindPushSecret, Name: seen.ps.Name, Slot: generators.PushSecretSlot}
	leases, warnings, err := seen.generator.InheritedLeases(ctx, consumer, seen.record.State)
	r.events.Record(ctx, seen.ps, reconcile.NeedsAttention(warnings...)...)
	for _, lease := range leases {
		if !slices.Contains(values.Superseded, lease) {
			values.Superseded = append(values.Superseded, lease)
		}
	}
	return err
}

func newestLeases(older, newer []generators.Lease) []generators.Lease {
	all := slices.Concat(older, newer)
	return all[max(0, len(all)-maxLeases):]
}

// replacedBy returns the state once values have taken the place of the recorded ones in every store.
// The replaced leases are revoked at revokeAt, unless keepOld says that their values are still in use.
func replacedBy(recorded generators.State, values *generatedValues, keepOld bool, revokeAt time.Time) generators.State {
	// Values that are pushed again have replaced the earlier ones already.
	if values.At.Equal(recorded.At) {
		return recorded
	}
	recorded.Leases = slices.Concat(recorded.Leases, values.Superseded)
	next := values.State
	if keepOld {
		next.Leases = newestLeases(recorded.Leases, next.Leases)
		recorded.Leases = nil
	}
	return recorded.ReplacedBy(next, revokeAt)
}

// withAllRetired returns the state with every lease due for revocation.
func withAllRetired(state generators.State, now time.Time) generators.State {
	leases := slices.Clone(state.Leases)
	for _, retired := range state.Retired {
		leases = append(leases, retired.Lease)
	}
	state.Leases = nil
	state.Retired = generators.Retire(leases, now)
	return state
}

// revokeDue returns the leases whose time has not come, and those that must be retried.
func (r *Reconciler) revokeDue(ctx context.Context, seen *observed, retired []generators.RetiredLease) []generators.RetiredLease {
	left, warnings := r.options.Generators.RevokeDue(ctx, retired, seen.ps.Namespace, seen.now)
	r.events.Record(ctx, seen.ps, reconcile.NeedsAttention(warnings...)...)
	return left
}

// revokeAll ends every lease. The checkpoint goes first, so that no later PushSecret of this name adopts revoked values.
func (r *Reconciler) revokeAll(ctx context.Context, seen *observed, state generators.State) error {
	if len(state.Leases) > 0 {
		if err := r.deleteAnyCheckpoint(ctx, seen); err != nil {
			return err
		}
	}
	r.revokeDue(ctx, seen, withAllRetired(state, seen.now).Retired)
	return nil
}
