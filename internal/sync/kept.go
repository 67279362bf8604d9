package sync

import (
	"context"
	"maps"

	"syncd/internal/api"
	"syncd/internal/render"
	"syncd/internal/sync/target"
)

// keptContent is the values of the last sync, with whatever else can be brought up to date without new
// ones. It also revokes the leases whose time has come; one that fails is noted for another attempt.
func (r *Reconciler) keptContent(ctx context.Context, seen *observed) (content, error) {
	es, previous := seen.ES, seen.Previous
	if previous == nil && seen.Live == nil {
		return content{unchanged: true}, nil
	}
	kept := content{output: &render.Output{}, keepData: true, keepMetadata: true, generated: seen.Generated, rollout: r.newRollout(seen)}
	if previous != nil {
		kept.output = r.keptOutput(es, previous)
		inPlace := previous.Object == seen.Live
		kept.keepData = inPlace && !mayWriteBack(es, previous)
		kept.keepMetadata = inPlace && (seen.Schedule.Once() || !seen.Unrepeatable())
	}
	if !seen.Unrepeatable() {
		return kept, nil
	}

	if previous != nil {
		var err error
		if kept.hidden, err = r.readHiddenValues(ctx, seen); err != nil {
			return content{}, err
		}
		kept.generated = r.keptState(ctx, seen)
	}
	if madeAt := seen.valuesMadeAt(); madeAt.After(seen.Last.At) {
		kept.syncedAt = madeAt
	}
	// An immutable target's values count as new, or else their replacement would stay due for ever.
	if es.Spec.Target.Immutable {
		kept.syncedAt = seen.Now
	}
	return kept, nil
}

// mayWriteBack reports whether the values of the last sync may be written as the whole output, which
// under Owner removes what others have added. Under Orphan that waits for the next refresh.
func mayWriteBack(es *api.ExternalSecret, previous *target.Previous) bool {
	complete := previous.Intact && len(previous.Data) > 0
	return complete && es.Spec.Target.Creation() != api.CreateOrphan && !es.Spec.Target.Immutable
}

// keptState makes the values this object's own, whoever has made them.
func (r *Reconciler) keptState(ctx context.Context, seen *observed) *target.GeneratedState {
	es, previous := seen.ES, seen.Previous
	if previous.State == nil && !previous.Intact {
		return nil
	}
	var state target.GeneratedState
	if previous.State != nil {
		state = *previous.State
	} else if len(previous.Data) > 0 {
		state.SetData(previous.Data)
	}
	inherited := state.UID != es.UID
	state.UID = es.UID
	state.At = seen.valuesMadeAt()
	// An object that syncs once has not applied its edits, and must do so if it is ever told to follow them.
	if !seen.Schedule.Once() || inherited {
		state.Generation = es.Generation
		state.Placed = 0
	} else if previous.Object != seen.Live || es.TargetRenamed() {
		state.Placed = es.Generation
	}
	if state.Spec == "" && !seen.Schedule.Once() {
		state.Spec = seen.Spec
	}
	if !es.Spec.Generates() && (state.Version == "" || !seen.Schedule.Once()) {
		state.Version = seen.Version
	}
	state.State = state.WithForces(es.Annotations)
	if previous.FromPeer {
		// The peer revokes its own leases.
		state.Retired = nil
	}
	if !seen.Restarting {
		state.Retired = r.revokeDue(ctx, seen, state.Retired)
	}
	return &state
}

// keptOutput is what a render would give, as far as that can be had without the fetched values.
func (r *Reconciler) keptOutput(es *api.ExternalSecret, previous *target.Previous) *render.Output {
	output := &render.Output{Data: previous.Data, Labels: es.Labels, Annotations: es.Annotations}
	template := es.Spec.Target.Template
	if template == nil {
		return output
	}
	output.Finalizers = template.Metadata.Finalizers
	if es.Spec.Target.Manifest == nil {
		output.Type = template.Type
	}
	// Only the target itself shows what metadata has come from templateFrom.
	fillsMetadata := target.FillsMetadata(template)
	writtenLabels, writtenAnnotations := previous.Metadata()
	keep := func(templates, live, written map[string]string) map[string]string {
		result := map[string]string{}
		if fillsMetadata {
			maps.Copy(result, written)
		}
		for key, text := range templates {
			if r.options.Renderer.IsStatic(text) {
				result[key] = text
			} else if value, ok := live[key]; ok {
				result[key] = value
			}
		}
		return result
	}
	output.Labels = keep(template.Metadata.Labels, previous.Object.Labels, writtenLabels)
	output.Annotations = keep(template.Metadata.Annotations, previous.Object.Annotations, writtenAnnotations)
	return output
}
