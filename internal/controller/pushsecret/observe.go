package pushsecret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/kube"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
	"syncd/internal/store"
	"syncd/internal/sync"
	"syncd/internal/validation"
)

// observed is what a reconcile knows before it acts. The steps after the observation only read it.
type observed struct {
	now    time.Time
	object *kube.Object
	ps     *api.PushSecret
	// specErr is the spec's first mistake, and warnings are about its lesser ones.
	specErr    error
	warnings   []string
	suspension validation.Suspension
	// version is the status.syncedResourceVersion that a success would record.
	version string
	// force is the generators.ForceOf the annotations.
	force string
	// origin is that of the spec, and pushedOrigin that of the spec which was last synced.
	origin, pushedOrigin origin
	// interval is zero if the clock causes no pushes.
	interval time.Duration

	triggers queue.Triggers
	// failing says that the last attempt failed. retryLater says that its back-off is still running.
	failing, retryLater bool
	lastSuccess         time.Time

	// record is what the status holds, and pushed is what the PushSecret has written.
	record record
	pushed inventory

	stores storeSelection
	// foreignPushed are those of the stores in pushed that another daemon serves.
	foreignPushed []store.ID
	handles       *handles

	sources  sources
	template sync.Template
	// generator is nil if there is none, or if generatorErr says why it could not be loaded. That
	// matters only once new values are needed.
	generator    *generators.Loaded
	generatorErr error
	// checkpoint holds the newest generated values, or is nil if there is no copy of them.
	checkpoint *generatedValues

	// memory is changed only by the observation, by the checkpoint's functions, and by the endings.
	memory *memory
}

// observeObject fills in what follows from the caches.
func (r *Reconciler) observeObject(ctx context.Context, req request, status api.PushSecretStatus) *observed {
	ps := &api.PushSecret{ObjectMeta: req.Object.ObjectMeta, Status: status}
	warnings, specErr := kube.DecodeSpec(req.Object.Spec.JSON(), &ps.Spec)
	if specErr == nil {
		_, specErr = validate(&ps.Spec)
	}
	suspension, problems := validation.SuspensionOf(ps.Annotations)
	// Whoever has mistyped the annotation does not mean the remote secrets to be deleted.
	if len(problems) > 0 && ps.DeletionTimestamp != nil {
		suspension.Indefinite = true
	}
	ignored, annotationErr := validation.FirstFatal(append(problems, validation.Misplaced(api.KindPushSecret, ps.Annotations)...))
	seen := &observed{
		suspension:  suspension,
		now:         req.Now,
		object:      req.Object,
		ps:          ps,
		specErr:     cmp.Or(specErr, annotationErr),
		warnings:    append(warnings, ignored...),
		version:     reconcile.SyncedVersion(ps, ps.Status.SyncedResourceVersion),
		force:       generators.ForceOf(ps.Annotations),
		origin:      originOf(&ps.Spec),
		interval:    reconcile.IntervalOf(ps.Spec.RefreshInterval),
		triggers:    req.Triggers,
		failing:     req.Failed || ps.Status.Conditions.Ready().Status == metav1.ConditionFalse,
		retryLater:  req.BackingOff,
		lastSuccess: req.LastSuccess(ps.Status.RefreshTime),
		pushed:      inventoryOf(ps),
		handles:     newHandles(r.options.Stores.Manager, ps.Namespace),
		memory:      req.State,
	}

	var recorded bool
	seen.record, recorded = recordIn(ps.Status.Conditions)
	if !recorded {
		if seen.memory.firstForce == nil {
			seen.memory.firstForce = new(generators.State{}.WithForces(ps.Annotations))
		}
		seen.record.State = *seen.memory.firstForce
	}

	maps.Copy(seen.pushed, seen.memory.unlisted)
	if specErr == nil && !specEdited(ps) {
		seen.memory.origin = new(seen.origin)
	}
	// Where nothing tells what an edit has changed, it is taken to have left the origin alone.
	seen.pushedOrigin = *cmp.Or(seen.memory.origin, seen.record.Origin, &seen.origin)

	// Triggers are lost in a restart, so until the first push of this daemon the stamp stands in for them.
	var stamp string
	if seen.memory.succeededVersions == "" {
		stamp = seen.record.Dependencies
	}
	r.indexReferences(ps, seen.pushed, stamp)
	if r.options.Stores.ChangedSince(ctx, stamp) {
		seen.triggers |= triggerStore
	}
	candidates := r.candidateStores(ps)
	r.byStore.Set(req.Key, slices.Concat(candidates, seen.pushed.stores())...)
	seen.stores = r.selectStores(ctx, candidates)
	seen.foreignPushed = slices.DeleteFunc(seen.pushed.stores(), func(id store.ID) bool { return r.serves(ctx, id) })
	if seen.stores.foreign {
		seen.warnings = append(seen.warnings, "spec.secretStoreRefs: some of the stores are served by another daemon, which shares this status; give each class a PushSecret of its own")
	}
	return seen
}

// observeInputs reads what a push would be made from.
func (r *Reconciler) observeInputs(ctx context.Context, seen *observed) (err error) {
	ps := seen.ps
	if seen.specErr != nil {
		return reconcile.Terminal(seen.specErr)
	}
	if len(seen.stores.usable) == 0 {
		return nil
	}
	if seen.sources, err = readSources(ctx, r.options.Core, ps); err != nil {
		return stepFailed(phraseSource, err)
	}
	if seen.sources.missing != nil {
		return nil
	}
	seen.template = sync.ReadTemplate(ctx, r.options.Core, r.options.Renderer, ps.Spec.Template, ps.Namespace)
	if seen.template.Err != nil {
		return stepFailed(phraseTemplate, fmt.Errorf("spec.template.%w", seen.template.Err))
	}
	if !seen.unrepeatable() {
		return nil
	}
	if ref := ps.Spec.Selector.GeneratorRef; ref != nil {
		seen.generator, seen.generatorErr = r.options.Generators.Load(ctx, *ref, ps.Namespace)
		if errors.Is(seen.generatorErr, store.ErrOtherClass) {
			return seen.generatorErr
		}
	}
	seen.checkpoint, err = r.loadCheckpoint(ctx, seen)
	return err
}

// versions stands for the versions of all that was read. Unlike a digest of the values, it is safe to
// store. It is part of the record, so how it is computed must not change.
func (seen *observed) versions() string {
	all := slices.Concat(seen.sources.versions, seen.template.Versions, seen.stores.versions)
	return secret.Hash([]byte(strings.Join(all, " ")))[:16]
}

func (seen *observed) deletes() bool { return seen.ps.Spec.DeletionPolicy == api.PushDelete }

func (seen *observed) onlyIfNotExists() bool { return seen.ps.Spec.UpdatePolicy == api.PushIfNotExists }

// unrepeatable reports whether a second push would have other values than the first.
func (seen *observed) unrepeatable() bool {
	return seen.ps.Spec.Selector.GeneratorRef != nil || seen.template.Traits.Random
}

// specEdited also holds before the first push.
func specEdited(ps *api.PushSecret) bool {
	return reconcile.GenerationOf(ps.Status.SyncedResourceVersion) != ps.Generation
}

// unwanted returns what was pushed to this daemon's stores, and is not among the writes.
func (seen *observed) unwanted(writes []Write) []RemoteRef {
	wanted := refsOf(writes)
	return slices.DeleteFunc(seen.pushed.refs(), func(ref RemoteRef) bool {
		return wanted[ref] || slices.Contains(seen.foreignPushed, ref.Store)
	})
}
