package sync

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/sync/target"
)

const phraseOrphans = "could not delete orphaned secrets"

// removeFormerTargets deletes the Secrets that the ExternalSecret owns under other names, now that the
// new one is there.
func (r *Reconciler) removeFormerTargets(ctx context.Context, seen *observed, done target.Plan) (removed int, err error) {
	es := seen.ES
	ownsSecret := es.Spec.Target.Creation() == api.CreateOwner && es.Spec.Target.Manifest == nil
	targetExists := done.Object != nil && done.Action != target.Delete
	bound := es.Status.Binding.Name
	renamed := bound != "" && bound != es.TargetName()
	// A failed sync may have written a name that the status never got to record.
	mayHaveMoved := renamed || seen.Failing
	if !ownsSecret || !targetExists || !mayHaveMoved {
		return 0, nil
	}
	candidates := r.secrets.cache.List(es.Namespace)
	if renamed {
		if candidates, err = r.withUncached(ctx, es, candidates); err != nil {
			return 0, &stepError{phrase: phraseOrphans, err: err}
		}
	}
	for _, former := range candidates {
		if former.Controller != es.UID || former.Name == es.TargetName() {
			continue
		}
		if err := r.secrets.client.Delete(ctx, former.GetObjectMeta()); err != nil {
			return removed, &stepError{phrase: phraseOrphans, err: fmt.Errorf("%q: %w", former.Name, err)}
		}
		removed++
	}
	return removed, nil
}

// withUncached adds the object's Secrets that the watch has yet to bring. Once the status has the new
// name, nothing would look for them again.
func (r *Reconciler) withUncached(ctx context.Context, es *api.ExternalSecret, cached []*target.Summary) ([]*target.Summary, error) {
	live, err := r.options.Core.ListSecrets(ctx, es.Namespace, metav1.ListOptions{LabelSelector: target.CreatedBySelector(es)})
	if err != nil {
		return nil, err
	}
	for i := range live.Items {
		summary := target.Summarize(target.FromSecret(&live.Items[i]))
		if !slices.ContainsFunc(cached, func(other *target.Summary) bool { return other.UID == summary.UID }) {
			cached = append(cached, summary)
		}
	}
	return cached, nil
}
