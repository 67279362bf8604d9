package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/secret"
	"syncd/internal/sync"
	"syncd/internal/sync/history"
	"syncd/internal/sync/stage"
	"syncd/internal/sync/target"
	"syncd/internal/validation"
)

// holdBack turns a change that the daemon would not make now into a note.
func (c *Comparer) holdBack(ctx context.Context, result Result, es *api.ExternalSecret, live *target.Object, preview sync.Preview) Result {
	if result.Action == Unchanged {
		return result
	}
	why, err := c.heldBy(ctx, es, live, preview)
	if err != nil {
		return Result{Namespace: result.Namespace, Name: result.Name, Target: result.Target, Action: Failed, Error: err.Error()}
	}
	if why == "" {
		return result
	}
	var keys []string
	for _, change := range result.Changes {
		if change.Part == "data" {
			keys = append(keys, change.Key)
		}
	}
	if len(keys) > 0 {
		why += "; that holds back " + strings.Join(keys, ", ")
	}
	result.Action = Held
	result.Notes = append(result.Notes, why)
	result.Changes = nil
	result.Remedies = nil
	return result
}

// heldBy says what would keep a plan from being carried out, or is empty.
func (c *Comparer) heldBy(ctx context.Context, es *api.ExternalSecret, live *target.Object, preview sync.Preview) (string, error) {
	meta, err := c.metadataOnceApplied(ctx, es)
	if err != nil {
		return "", err
	}
	rotation, _ := validation.RotationOf(meta.Annotations, &es.Spec)
	if rotation.Suspension.Holds(time.Now()) {
		return "it is " + rotation.Suspension.String(), nil
	}
	var current *target.Revision
	if live != nil {
		current = target.RevisionIn(live.Annotations, es.Name)
	}
	if rotation.RollbackTo != 0 {
		entries, err := history.List(ctx, c.Cluster.Client, es.Namespace, es.Name)
		if err != nil {
			return "", err
		}
		isRestored := current != nil && current.Restores == rotation.RollbackTo
		isPinned := es.Spec.Generates() || preview.Random
		mayEnd := isRestored && !isPinned
		ends := mayEnd && entries.Judge(current, sourceLike(current, preview, meta), preview.Plan.Own) == history.Changed
		if !ends {
			return fmt.Sprintf("it is rolled back to revision %d", rotation.RollbackTo), nil
		}
	}
	place := stage.PlaceOf(meta)
	if place == nil || place.Number == 1 || len(preview.Plan.Replaced) == 0 {
		return "", nil
	}
	wasSynced := current != nil && current.Restores == 0
	if wasSynced && sourceLike(current, preview, meta).Values == current.Values {
		return "", nil
	}
	return fmt.Sprintf("it is in stage %d, which gets new values once the stages before it have run on them", place.Number), nil
}

// sourceLike describes what a preview has fetched with the salt of a revision, so that the two can be compared.
func sourceLike(revision *target.Revision, preview sync.Preview, meta *metav1.ObjectMeta) target.Source {
	return target.SourceOf(preview.Fetched, secret.SaltOf(revision.Values), meta.Generation)
}

// metadataOnceApplied gives the metadata that an object has or, if it is from a manifest, would have.
// An apply leaves the annotations of a suspension, a rollback or a stage on the cluster's object.
func (c *Comparer) metadataOnceApplied(ctx context.Context, es *api.ExternalSecret) (*metav1.ObjectMeta, error) {
	if c.Files == nil {
		return &es.ObjectMeta, nil
	}
	stored, err := c.Cluster.Kinds[api.KindExternalSecret].Get(ctx, kube.KeyOf(es))
	if err != nil {
		return &es.ObjectMeta, kube.IgnoreNotFound(err)
	}
	meta := stored.ObjectMeta
	surviving := []string{api.AnnotationSuspend, api.AnnotationParentSuspend, api.AnnotationRollback, api.AnnotationStage}
	meta.Annotations = map[string]string{}
	for key, text := range stored.Annotations {
		if slices.Contains(surviving, key) {
			meta.Annotations[key] = text
		}
	}
	maps.Copy(meta.Annotations, es.Annotations)
	// The manifest may be an edit.
	meta.Generation++
	return &meta, nil
}
