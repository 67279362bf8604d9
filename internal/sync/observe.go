package sync

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/store"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/stage"
	"syncd/internal/sync/target"
	"syncd/internal/validation"
)

// observed is what a reconcile knows before it acts. The steps after observe only read it.
type observed struct {
	policy.Observed
	// notOlderThan is when the cause of this reconcile arose. Reads that started earlier will not do.
	notOlderThan time.Time
	// owner is the reference that makes the ExternalSecret its target's controller.
	owner metav1.OwnerReference
	// warnings are about the spec and the annotations.
	warnings []string
	// place is nil unless the object is in a stage.
	place *stage.Place

	targets *targets
	// liveRead says that the target has been read, so that a nil Live means that there is none.
	liveRead bool
	template Template
	// generators has an element for each dataFrom entry, which is nil unless that names a generator.
	generators []*generators.Loaded
	// inherited are the leases of ESO's credentials that new values replace. Only inheritLeases sets them.
	inherited []generators.Lease
	// formerSpec is the spec of the last sync, or nil if that is not known.
	formerSpec *api.ExternalSecretSpec
	// peers lists the other ExternalSecrets that write to a live target.
	peers func(live *target.Object) []target.Peer

	// memory is changed only by observe, and by the functions in report.go, gates.go and loops.go.
	memory *memory
}

// observe gathers what the decision depends on. It looks at the caches first, and makes requests only
// if those show that work may be due. What it returns is never nil.
func (r *Reconciler) observe(ctx context.Context, req request) (*observed, error) {
	seen, specErr := r.observeObject(req)
	es := seen.ES

	stores := storesOf(es)
	stamp := stampToCheck(es, seen.memory)
	r.indexDependencies(es, stamp)
	if !r.serves(ctx, es, stores) {
		return seen, store.ErrOtherClass
	}
	if specErr != nil {
		return seen, invalidSpec(specErr)
	}

	var err error
	if seen.targets, err = r.targetsFor(ctx, es.Spec.Target.Manifest); err != nil {
		return seen, &stepError{phrase: "invalid generic target", err: err}
	}
	seen.setTarget(seen.targets.cache.Get(targetRef(es).Key()))
	if seen.Target != nil && seen.Target.Hash != "" {
		seen.memory.seenHash = seen.Target.Hash
	}

	// A target that somebody else has made has no managed label yet, so the cache cannot show it.
	if seen.LastOutcome() == target.Missing {
		if err := seen.readLive(ctx); err != nil {
			return seen, err
		}
	}
	seen.DependencyChanged = r.options.Stores.ChangedSince(ctx, stamp)
	decision := policy.Decide(&seen.Observed)
	if decision.Action == policy.Wait {
		return seen, nil
	}
	return seen, r.observeLive(ctx, seen, decision)
}

// observeObject fills in what follows from the object and the memory of it. The error is for a spec
// or an annotation that does not parse.
func (r *Reconciler) observeObject(req request) (*observed, error) {
	es, warnings, err := Decode(req.Object)
	schedule, problems := policy.ScheduleOf(&es.Spec)
	warnings = append(warnings, validation.Messages(problems)...)
	rotation, ignored, annotationErr := rotationOf(es)
	warnings = append(warnings, ignored...)
	version := reconcile.SyncedVersion(es, es.Status.SyncedResourceVersion)

	remembered := req.State
	remembered.last.At = req.LastSuccess(es.Status.RefreshTime)
	// An object that syncs once ignores force-sync, and must not act on it at a later change of policy.
	if remembered.last.Forces == nil || schedule.Once() || version == es.Status.SyncedResourceVersion {
		remembered.last.Forces = forcesOf(es)
	}
	remembered.pending = remembered.pending.merge(r.takeFromInbox(req.Key))

	seen := &observed{
		Observed: policy.Observed{
			// The clock is read after the inbox, so that whatever was in there is due.
			Now:        r.now(),
			ES:         es,
			Version:    version,
			Schedule:   schedule,
			Rotation:   rotation,
			Triggers:   req.Triggers,
			Failing:    req.Failed || es.Status.Conditions.Ready().Status == metav1.ConditionFalse,
			BackingOff: req.BackingOff,
			Last:       remembered.last,
		},
		notOlderThan: req.NotOlderThan,
		owner:        reconcile.ControllerRef(r.options.ExternalSecrets, es),
		warnings:     warnings,
		place:        stage.PlaceOf(es),
		peers:        func(live *target.Object) []target.Peer { return r.peersOf(es, live) },
		memory:       remembered,
	}
	seen.Notified = remembered.pending.isDue(seen.Now)
	// A change event may have come since the request, and no earlier read can show that change.
	if seen.Notified && remembered.pending.due.After(seen.notOlderThan) {
		seen.notOlderThan = remembered.pending.due
	}
	return seen, cmp.Or(err, annotationErr)
}

// rotationOf parses the annotations that put brakes on an ExternalSecret.
func rotationOf(es *api.ExternalSecret) (_ validation.Rotation, warnings []string, _ error) {
	rotation, problems := validation.RotationOf(es.Annotations, &es.Spec)
	warnings, err := validation.FirstFatal(problems)
	return rotation, warnings, err
}

// neverForced is shared by the many objects that have no force-sync annotation.
var neverForced = &generators.State{}

func forcesOf(es *api.ExternalSecret) *generators.State {
	if forces := neverForced.WithForces(es.Annotations); forces.Force != "" {
		return &forces
	}
	return neverForced
}

// Decode reads an ExternalSecret, with a warning for each field that syncd does not know. Beside an
// error it returns as much as could be read.
func Decode(object *kube.Object) (es *api.ExternalSecret, warnings []string, err error) {
	es = &api.ExternalSecret{ObjectMeta: object.ObjectMeta, Status: kube.StatusOf[api.ExternalSecretStatus](object)}
	warnings, err = kube.DecodeSpec(object.Spec.JSON(), &es.Spec)
	return es, warnings, err
}

func storesOf(es *api.ExternalSecret) []store.ID {
	var ids []store.ID
	for _, ref := range es.Spec.Stores() {
		ids = append(ids, store.IDOf(ref, es.Namespace))
	}
	return ids
}

// serves reports whether all of an ExternalSecret's stores are this daemon's.
func (r *Reconciler) serves(ctx context.Context, es *api.ExternalSecret, stores []store.ID) bool {
	clusterStoresOff := r.options.Stores.Kind(api.KindClusterSecretStore) == nil
	if clusterStoresOff && es.Spec.SecretStoreRef.Kind == api.KindClusterSecretStore {
		return false
	}
	for _, id := range stores {
		if !r.options.Stores.Serves(ctx, id) {
			return false
		}
	}
	return true
}

// observeLive reads the template's sources. It also reads the target if its values may have to be kept,
// since a cache that is behind must not cost them. fromCaches is the decision without any of this.
func (r *Reconciler) observeLive(ctx context.Context, seen *observed, fromCaches policy.Decision) (err error) {
	es := seen.ES
	seen.formerSpec = r.formerSpec(es)
	seen.template = r.pipeline.ReadTemplate(ctx, es)
	seen.Template = seen.template.comparedWith(seen.memory.rendered)
	onlyDrifted := fromCaches.Reason == policy.ValuesLost && seen.Target != nil
	readsNoStore := fromCaches.Action == policy.Keep || fromCaches.Action == policy.Rollback
	if !seen.Unrepeatable() && !onlyDrifted && !readsNoStore {
		return nil
	}

	// This also finds a generator that is missing, or belongs to another daemon.
	if seen.generators, err = r.pipeline.Fetcher.LoadGenerators(ctx, es); err != nil {
		return cannotFetch(err)
	}
	seen.IssuesCredentials = slices.ContainsFunc(seen.generators, func(g *generators.Loaded) bool { return g != nil && !g.Local() })
	if err := seen.readLive(ctx); err != nil {
		return err
	}
	// No credential should be made for a target that may not be written.
	if es.Spec.Generates() {
		if err := target.CheckOwnership(es, seen.Live); err != nil {
			return err
		}
	}

	if seen.Unrepeatable() {
		seen.Spec = contentHash(&es.Spec, r.options.Renderer)
		if seen.formerSpec != nil {
			seen.FormerSpec = contentHash(seen.formerSpec, r.options.Renderer)
			seen.ScheduleEdited = seen.formerSpec.RefreshPolicy != es.Spec.RefreshPolicy || seen.formerSpec.RefreshInterval != es.Spec.RefreshInterval
		}
	}
	seen.Previous, err = r.findPrevious(ctx, seen)
	if seen.Previous != nil {
		seen.Generated = seen.Previous.State
	}
	return err
}

// confirmObject fails if values that cannot be made again are at stake, and the cached ExternalSecret is
// out of date. A target that went with its deleted owner would pass for lost, and one that was orphaned
// would be owned again and then collected. It must run after the target has been read.
func (r *Reconciler) confirmObject(ctx context.Context, seen *observed, object *kube.Object) error {
	hasHadValues := seen.Previous != nil || seen.ES.Status.SyncedResourceVersion != ""
	if !seen.Unrepeatable() || !hasHadValues {
		return nil
	}
	outdated, err := r.options.ExternalSecrets.Outdated(ctx, object)
	if outdated {
		err = reconcile.ErrConflict
	}
	if err != nil {
		return &stepError{phrase: "could not confirm that the ExternalSecret is unchanged", err: err}
	}
	return nil
}

func (seen *observed) formerOrCurrentSpec() *api.ExternalSecretSpec {
	return cmp.Or(seen.formerSpec, &seen.ES.Spec)
}

func (seen *observed) fromPeer() bool { return seen.Previous != nil && seen.Previous.FromPeer }

// valuesMadeAt is when the generated or random values that the target has were made. Where that is
// not known, they count as new.
func (seen *observed) valuesMadeAt() time.Time {
	if seen.RestartsInterval() {
		return seen.Now.UTC()
	}
	if state := seen.Generated; state != nil && !state.At.IsZero() {
		return state.At
	}
	if seen.Previous != nil && !seen.Last.At.IsZero() {
		return seen.Last.At.UTC()
	}
	return seen.Now.UTC()
}

// readLive reads the target once, and lets it take the place of the cached summary.
func (seen *observed) readLive(ctx context.Context) error {
	if seen.liveRead {
		return nil
	}
	live, err := seen.getTarget(ctx)
	if err != nil {
		return err
	}
	seen.Live = live
	seen.liveRead = true
	seen.setTarget(nil)
	if live == nil {
		return nil
	}
	if live.Managed() {
		seen.Target = target.Summarize(live)
	}
	seen.readState(live.Annotations)
	return nil
}

func (seen *observed) setTarget(summary *target.Summary) {
	seen.Target = summary
	seen.readState(nil)
	if summary != nil {
		seen.readState(summary.Annotations)
	}
}

// maxRetiredLeases keeps a restart that never succeeds from filling the target's annotations with leases.
const maxRetiredLeases = 100

// readState decodes what the annotations of the target say of this object.
func (seen *observed) readState(annotations map[string]string) {
	seen.Generated = target.GeneratedStateIn(annotations, seen.ES.Name)
	seen.Revision = target.RevisionIn(annotations, seen.ES.Name)
	rollout := target.RolloutOf(annotations, seen.ES.Name)
	tooManyLeases := seen.Generated != nil && len(seen.Generated.Retired) > maxRetiredLeases
	// After a failed restart, the pods that still serve are those with the replaced credentials.
	seen.Restarting = rollout != nil && !rollout.Succeeded() && !tooManyLeases
}

// getTarget returns the target as the API server has it now, or nil.
func (seen *observed) getTarget(ctx context.Context) (*target.Object, error) {
	live, err := seen.targets.client.Get(ctx, targetRef(seen.ES).Key())
	if err != nil {
		return nil, cannotGet(seen.ES, err)
	}
	return live, nil
}
