package sync

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/kube"
	"syncd/internal/metrics"
	"syncd/internal/queue"
	"syncd/internal/reconcile"
	"syncd/internal/render"
	"syncd/internal/store"
	"syncd/internal/store/storecontroller"
	"syncd/internal/sync/fetch"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/stage"
	"syncd/internal/sync/target"
)

// component is ESO's name for the source of these events.
const component = "external-secrets"

// Options configure a Reconciler.
type Options struct {
	ExternalSecrets reconcile.Client
	Core            reconcile.CoreClient
	// Secrets caches the summaries of the managed Secrets.
	Secrets    target.Cache
	Stores     *storecontroller.Stores
	Generators *generators.Runner
	Renderer   render.Renderer
	// GenericClient reaches targets of other kinds than Secret, and AllowGenericTargets lets it write them.
	GenericClient       *kube.Client
	AllowGenericTargets bool
	// Adopt lets Owner and Orphan replace other people's data, unless an ExternalSecret forbids it.
	Adopt bool
	// LeaseGrace is how long a replaced credential stays valid, for its users to pick up the new one.
	LeaseGrace time.Duration
	// Stages says which values the children of ClusterExternalSecrets may write.
	Stages *stage.Board
}

// Reconciler is the controller of the ExternalSecrets.
type Reconciler struct {
	options    Options
	manager    *reconcile.Manager
	controller *reconcile.Controller[memory]
	events     reconcile.EventRecorder
	pipeline   Pipeline

	secrets *targets
	// generic maps each api.Manifest that is in use to its *targets.
	generic sync.Map

	// These find the ExternalSecrets that use a template source or a stamped credential, or write a target.
	bySource, byTarget *reconcile.Index[kube.Key]
	// byAwaitedTarget finds those that must hear of every change to their target, even while it is
	// intact or not managed: they merge into it, or have failed to write it.
	byAwaitedTarget *reconcile.Index[kube.Key]

	// formerSpecs maps the key of an object whose edit has not been synced to the *kube.Object before it.
	formerSpecs sync.Map

	// beforeReconcile, if set, hears of each change to an object before that is queued.
	beforeReconcile func(kube.Change[*kube.Object])
	// inbox holds the change events that no reconcile has taken yet.
	inboxLock sync.Mutex
	inbox     map[kube.Key]*pendingChanges
}

// New adds the controller to the manager.
func New(manager *reconcile.Manager, options Options) *Reconciler {
	r := &Reconciler{
		options: options,
		manager: manager,
		events:  manager.EventRecorder(options.ExternalSecrets.GroupVersionKind(), component),
		pipeline: Pipeline{
			Sources:  options.Core,
			Fetcher:  &fetch.Fetcher{Stores: options.Stores.Manager, Generators: options.Generators},
			Renderer: options.Renderer,
			Adopt:    options.Adopt,
		},
	}
	r.controller = reconcile.NewController(manager, reconcile.Options[memory]{
		Name:          api.KindExternalSecret,
		Reconcile:     r.Reconcile,
		Objects:       options.ExternalSecrets,
		OnChange:      r.objectChanged,
		Component:     component,
		ExportObjects: true,
		Describe:      r.describe,
	})
	r.bySource = r.controller.NewIndex()
	r.byTarget = r.controller.NewIndex()
	r.byAwaitedTarget = r.controller.NewIndex()

	r.secrets = r.watchTargets(kube.KindSecret, target.Secrets{Core: options.Core}, options.Secrets)
	options.Stores.Subscribe(r.storeChanged)
	manager.References.Subscribe(r.referenceChanged)
	options.Stages.Wake = func(children ...kube.Key) { r.controller.Enqueue(queue.Normal, policy.TriggerStage, children...) }
	return r
}

// describe adds to an object's metrics.
func (r *Reconciler) describe(object *kube.Object, series *metrics.Object) {
	switch reason := object.Status.Get(`conditions.#(type=="Ready").reason`).Str; reason {
	case api.ReasonRolledBack, api.ReasonStageWaiting, api.ReasonCheckFailed:
		series.HeldBy = reason
	}
	secret := r.options.Secrets.Get(kube.Key{Namespace: object.Namespace, Name: targetNameOf(object)})
	if secret != nil && secret.NotAfter != 0 && !object.Spec.Get("target.manifest").Exists() {
		series.CertificateExpiry = time.Unix(secret.NotAfter, 0)
	}
}

func (r *Reconciler) objectChanged(change kube.Change[*kube.Object]) {
	if r.beforeReconcile != nil {
		r.beforeReconcile(change)
	}
	object := change.New
	switch {
	case object == nil:
		r.takeFromInbox(change.Key)
		r.formerSpecs.Delete(change.Key)
	case change.Initial && looksSynced(object):
		r.controller.Add(change.Key, partitionOf(object), queue.Low, 0)
	case change.Initial:
		r.controller.Add(change.Key, partitionOf(object), queue.Normal, 0)
	case change.Old == nil || kube.Edited(change.Old, object):
		r.noteFormerSpec(change.Old, object)
		r.controller.Add(change.Key, partitionOf(object), queue.High, policy.TriggerEdit)
	case looksSynced(object):
		r.formerSpecs.Delete(change.Key)
	}
}

// looksSynced reports whether the status records a sync of the current generation.
func looksSynced(object *kube.Object) bool {
	version := object.Status.Get("syncedResourceVersion").Str
	return reconcile.GenerationOf(version) == object.Generation
}

// partitionOf names every store and generator that an object reads, so that one which hangs holds up
// only its own users. It runs for every object at start-up, and so does not decode the spec.
func partitionOf(object *kube.Object) string {
	refs := []gjson.Result{object.Spec.Get("secretStoreRef")}
	if object.Spec.Contains(`"sourceRef"`) {
		for _, path := range []string{"data.#.sourceRef.storeRef", "dataFrom.#.sourceRef.storeRef", "dataFrom.#.sourceRef.generatorRef"} {
			refs = append(refs, object.Spec.Get(path).Array()...)
		}
	}
	var names []string
	for _, ref := range refs {
		id := store.IDOf(api.StoreRef{Kind: ref.Get("kind").Str, Name: ref.Get("name").Str}, object.Namespace)
		if name := id.String(); ref.Exists() && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

func (r *Reconciler) storeChanged(change storecontroller.Change) {
	trigger := policy.TriggerStoreRecovered
	if change.Values {
		trigger = policy.TriggerStore
	}
	// The queue knows each object's stores already, and an index of them would take a tenth more memory.
	name := change.Store.String()
	users := r.controller.KeysIn(func(partition string) bool { return slices.Contains(strings.Split(partition, ","), name) })
	r.controller.Enqueue(queue.Normal, trigger, change.Concerns(users)...)
}

func (r *Reconciler) referenceChanged(ref kube.Ref) {
	keys := append(r.bySource.Dependants(ref), r.byAwaitedTarget.Dependants(ref)...)
	r.controller.Enqueue(queue.Normal, policy.TriggerReference, keys...)
}

// indexDependencies comes before anything is read, so that no change is missed.
func (r *Reconciler) indexDependencies(es *api.ExternalSecret, stamp string) {
	key := kube.KeyOf(es)
	r.bySource.Set(key, append(SourceRefs(es.Spec.Target.Template, es.Namespace), storecontroller.ToWatchFor(stamp)...)...)
	// Most targets have their ExternalSecret's name. targetChanged finds those without an index.
	if es.TargetName() == es.Name {
		r.byTarget.Set(key)
	} else {
		r.byTarget.Set(key, targetRef(es))
	}
	if es.Spec.Target.Creation() == api.CreateMerge {
		r.byAwaitedTarget.Set(key, targetRef(es))
	}
}
