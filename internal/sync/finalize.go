package sync

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/reconcile"
	"syncd/internal/sync/target"
)

// esoFinalizer is on every ExternalSecret that ESO has seen. syncd adds none, and leaves owned targets
// to the garbage collector.
const esoFinalizer = "externalsecrets.external-secrets.io/externalsecret-cleanup"

// finalize removes ESO's finalizer from an ExternalSecret that is being deleted.
func (r *Reconciler) finalize(ctx context.Context, object *kube.Object) (reconcile.Result, error) {
	var result reconcile.Result
	if !slices.Contains(object.Finalizers, esoFinalizer) {
		return result, nil
	}
	uninstalling, err := r.options.ExternalSecrets.Uninstalling(ctx)
	if err != nil {
		return result, err
	}
	// Whoever removes an operator does not mean to lose the Secrets.
	if uninstalling {
		// Even a spec that does not decode may name its target.
		es, _, _ := Decode(object)
		if result.Events, err = r.detachTargets(ctx, es); err != nil {
			return result, err
		}
	}
	return result, reconcile.SetFinalizer(ctx, r.options.ExternalSecrets, object, esoFinalizer, false)
}

// detachTargets saves the target from the garbage collector, and also the one before a rename.
func (r *Reconciler) detachTargets(ctx context.Context, es *api.ExternalSecret) ([]reconcile.Event, error) {
	client := r.secrets.client
	if manifest := es.Spec.Target.Manifest; manifest != nil {
		var err error
		client, err = target.DiscoverGeneric(ctx, r.options.GenericClient, *manifest)
		// A kind that does not exist has no objects to save.
		if providers.Is(err, providers.Invalid) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
	}
	names := []string{es.TargetName()}
	if es.TargetRenamed() {
		names = append(names, es.Status.Binding.Name)
	}
	isOurs := func(ref metav1.OwnerReference) bool { return ref.UID == es.UID }
	var events []reconcile.Event
	for _, name := range names {
		live, err := client.Get(ctx, kube.Key{Namespace: es.Namespace, Name: name})
		if err != nil {
			return events, err
		}
		if live == nil || !slices.ContainsFunc(live.OwnerReferences, isOurs) {
			continue
		}
		live.OwnerReferences = slices.DeleteFunc(live.OwnerReferences, isOurs)
		if _, err := client.Put(ctx, live, target.FieldManager(es.Name)); err != nil {
			return events, target.Redact(err, live.Data)
		}
		events = append(events, reconcile.NeedsAttention("the ExternalSecret CRD is being deleted, so "+name+" has been detached and stays")...)
	}
	return events, nil
}
