package sync

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/sync/target"
)

const phraseOrphans = "could not delete orphaned secrets"

// removeFormerTargets deletes the Secrets that the ExternalSecret owns under other names, now that the
// new one is there.
func (r *Reconciler) removeFormerTargets(ctx context.Context, seen *observed, done target.Plan) (removed int, err error) {
	es := seen.ES
	targetExists := done.Object != nil && done.Action != target.Delete
	if !ownsSecret(es) || !targetExists || !mayHaveMoved(seen) {
		return 0, nil
	}
	formers, err := r.leftBehind(ctx, es)
	if err != nil {
		return 0, &stepError{phrase: phraseOrphans, err: err}
	}
	for _, former := range formers {
		if err := r.secrets.client.Delete(ctx, former); err != nil {
			return removed, &stepError{phrase: phraseOrphans, err: fmt.Errorf("%q: %w", former.Name, err)}
		}
		removed++
	}
	return removed, nil
}

func ownsSecret(es *api.ExternalSecret) bool {
	return es.Spec.Target.Creation() == api.CreateOwner && es.Spec.Target.Manifest == nil
}

func syncedGeneration(es *api.ExternalSecret) int64 {
	return reconcile.GenerationOf(es.Status.SyncedResourceVersion)
}

// skippedSpec reports whether another spec lies between the one that the status has recorded and the current one.
func skippedSpec(es *api.ExternalSecret) bool { return es.Generation > syncedGeneration(es)+1 }

// mayHaveMoved reports whether an earlier spec may have left a Secret of another name. The status cannot
// always tell, since it is written after the Secret.
func mayHaveMoved(seen *observed) bool {
	es := seen.ES
	if es.TargetRenamed() || skippedSpec(es) {
		return true
	}
	// A spec that was recorded while it had nothing to write may have written since. That sync may have
	// failed after the write, or lost the status that would have named the first target.
	edited := !isNew(es) && es.Generation > syncedGeneration(es)
	return edited && (seen.Failing || es.Status.Binding.Name == "")
}

// unrecordedTargets names the owned Secrets that have got generated or random values since the spec which
// the status has recorded. They may be the only ones that have those, so this must look at least whenever
// removeFormerTargets does.
func (r *Reconciler) unrecordedTargets(ctx context.Context, seen *observed) ([]string, error) {
	es := seen.ES
	if es.Spec.Target.Manifest != nil || !mayHaveMoved(seen) {
		return nil, nil
	}
	formers, err := r.leftBehind(ctx, es)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, former := range formers {
		if state := target.GeneratedStateIn(former.Annotations, es.Name); state != nil && state.LastGeneration() >= syncedGeneration(es) {
			names = append(names, former.Name)
		}
	}
	return names, nil
}

// leftBehind returns the owned Secrets that were the target under an earlier spec. The cache will not do:
// it may lack a Secret or its new owner, and once the status is written, nothing looks for them again.
func (r *Reconciler) leftBehind(ctx context.Context, es *api.ExternalSecret) ([]*target.Object, error) {
	labelled, err := r.options.Core.ListSecrets(ctx, es.Namespace, metav1.ListOptions{LabelSelector: target.CreatedBySelector(es)})
	if err != nil {
		return nil, err
	}
	bound := es.Status.Binding.Name
	var found []*target.Object
	for i := range labelled.Items {
		// A user's copy has the label and the owner too.
		if object := target.FromSecret(&labelled.Items[i]); object.Name == bound || object.SignedBy(es.Name) {
			found = append(found, object)
		}
	}
	// The selector misses a Secret to which an old ESO has given an MD5 label, or none.
	if es.TargetRenamed() && !slices.ContainsFunc(found, func(object *target.Object) bool { return object.Name == bound }) {
		object, err := r.secrets.client.Get(ctx, kube.Key{Namespace: es.Namespace, Name: bound})
		if err != nil {
			return nil, err
		}
		if object != nil {
			found = append(found, object)
		}
	}
	found = slices.DeleteFunc(found, func(object *target.Object) bool {
		return object.Name == es.TargetName() || !metav1.IsControlledBy(object, es)
	})
	return found, nil
}
