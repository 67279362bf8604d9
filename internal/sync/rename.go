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
	ownsSecret := es.Spec.Target.Creation() == api.CreateOwner && es.Spec.Target.Manifest == nil
	targetExists := done.Object != nil && done.Action != target.Delete
	mayHaveMoved := isRenamed(es) || hasUnrecordedSpec(es)
	if !ownsSecret || !targetExists || !mayHaveMoved {
		return 0, nil
	}
	formers, err := r.ownedElsewhere(ctx, es)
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

func isRenamed(es *api.ExternalSecret) bool {
	bound := es.Status.Binding.Name
	return bound != "" && bound != es.TargetName()
}

// hasUnrecordedSpec reports whether another spec lies between the one that the status has recorded and the
// current one. Its sync may have written a target under a name that nothing remembers.
func hasUnrecordedSpec(es *api.ExternalSecret) bool {
	return es.Generation > reconcile.GenerationOf(es.Status.SyncedResourceVersion)+1
}

// ownedElsewhere returns the Secrets that the ExternalSecret owns under other names. The cache will not do:
// it may lack a Secret or its new owner, and once the status is written, nothing looks for them again.
func (r *Reconciler) ownedElsewhere(ctx context.Context, es *api.ExternalSecret) ([]*target.Object, error) {
	labelled, err := r.options.Core.ListSecrets(ctx, es.Namespace, metav1.ListOptions{LabelSelector: target.CreatedBySelector(es)})
	if err != nil {
		return nil, err
	}
	var found []*target.Object
	for i := range labelled.Items {
		found = append(found, target.FromSecret(&labelled.Items[i]))
	}
	// What an old ESO has written has another hash in the label, or no label.
	bound := es.Status.Binding.Name
	if isRenamed(es) && !slices.ContainsFunc(found, func(object *target.Object) bool { return object.Name == bound }) {
		object, err := r.secrets.client.Get(ctx, kube.Key{Namespace: es.Namespace, Name: bound})
		if err != nil {
			return nil, err
		}
		if object != nil {
			found = append(found, object)
		}
	}
	return slices.DeleteFunc(found, func(object *target.Object) bool {
		return object.Name == es.TargetName() || !metav1.IsControlledBy(object, es)
	}), nil
}
