package sync

import (
	"context"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/reconcile/reconciletest"
	"syncd/internal/render"
	"syncd/internal/sync/remotetest"
	"syncd/internal/sync/stage"
	"syncd/internal/sync/target"
)

type step = reconciletest.Step

// The calls that most tests expect. The ExternalSecret and its target are both named app.
const (
	read         = "read db"
	getObject    = "get ExternalSecret app"
	getSecret    = "get Secret app"
	createSecret = "create Secret app"
	updateSecret = "update Secret app"
	deleteSecret = "delete Secret app"
	listSecrets  = "list Secrets"
	getGenerator = "get Token dice"
	generate     = "generate"
	writeStatus  = "status ExternalSecret app"
	created      = "event Normal Created"
	updated      = "event Normal Updated"
	deleted      = "event Normal Deleted"
	failure      = "event Warning UpdateFailed"
	attention    = "event Warning NeedsAttention"
)

// Parts of a spec.
const (
	fromStore     = `secretStoreRef: {name: store}, data: [{secretKey: password, remoteRef: {key: db}}]`
	fromFind      = `secretStoreRef: {name: store}, dataFrom: [{find: {name: {regexp: ^late}}}]`
	fromGenerator = `dataFrom: [{sourceRef: {generatorRef: {kind: Token, name: dice}}}]`
)

// fixture is a running Reconciler with a store that holds db=one, and a generator.
type fixture struct {
	*reconciletest.Cluster
	t          *testing.T
	remote     *remotetest.Remote
	objects    *reconciletest.Kind
	reconciler *Reconciler
	board      *stage.Board
	stop       func()
	secrets    *secretCache
}

// scenario is a row of a table test.
type scenario struct {
	name  string
	steps func(f *fixture) []step
}

func play(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t)
				defer func() { f.stop() }()
				f.Play(t, s.steps(f))
			})
		})
	}
}

func newFixture(t *testing.T) *fixture {
	cluster := reconciletest.New(t)
	f := &fixture{Cluster: cluster, t: t, remote: remotetest.NewRemote(cluster), objects: cluster.Kind(api.KindExternalSecret)}
	f.remote.Values["db"] = "one"
	f.Kind(api.KindSecretStore).Apply("store", remotetest.StoreSpec)
	f.Kind(remotetest.GeneratorKind).Apply("dice", `spec: {}`)
	f.start()
	return f
}

func (f *fixture) start() {
	stores, runner := f.remote.Attach()
	f.board = &stage.Board{}
	f.secrets = &secretCache{cluster: f.Cluster}
	f.reconciler = New(f.Manager, Options{
		ExternalSecrets: f.objects,
		Core:            f.Cluster,
		Secrets:         f.secrets,
		Stores:          stores,
		Generators:      runner,
		Renderer:        render.Renderer{Clock: f.Clock},
		LeaseGrace:      2 * time.Minute,
		Stages:          f.board,
	})
	f.stop = f.Run()
}

// restart stops the daemon, makes the changes while it is down, and starts it again.
func (f *fixture) restart(changes ...func()) func() {
	return func() {
		f.stop()
		f.Restart()
		all(changes...)()
		f.start()
	}
}

var all = reconciletest.All

func (f *fixture) apply(yaml string) func() { return func() { f.objects.Apply("app", yaml) } }

func (f *fixture) spec(fields ...string) func() {
	return f.apply("spec: {" + strings.Join(fields, ", ") + "}")
}

func (f *fixture) remove() { f.objects.Delete("app") }

// stallWatch has the cache list the Secrets as they are now, until the next restart.
func (f *fixture) stallWatch() { f.secrets.stalled = new(f.secrets.List("")) }

// rotate sets a remote value. An empty one deletes it.
func (f *fixture) rotate(key, value string) func() {
	return func() {
		f.remote.Values[key] = value
		maps.DeleteFunc(f.remote.Values, func(_, value string) bool { return value == "" })
	}
}

func (f *fixture) setKey(key, value string) func() {
	return func() { f.SetKeys("app", map[string]string{key: value}) }
}

func (f *fixture) failOnce(call string, err error) func() { return func() { f.FailOnce(call, err) } }

// holds checks the whole data of the target, given as pairs of key and value.
func (f *fixture) holds(pairs ...string) func() {
	return func() {
		f.t.Helper()
		want := reconciletest.Pairs(pairs...)
		if got := f.Data("app"); !maps.Equal(got, want) {
			f.t.Errorf("the Secret holds %v, want %v", got, want)
		}
	}
}

func (f *fixture) says(reason, message string) func() {
	return func() { f.objects.WantReady("app", reason, message) }
}

func (f *fixture) dryRun(live *target.Object) (Preview, error) {
	es, _, _ := Decode(f.objects.Get(reconciletest.Key("app")))
	pipeline := f.reconciler.pipeline
	fetcher := *pipeline.Fetcher
	fetcher.Generators = nil
	pipeline.Fetcher = &fetcher
	request := DryRunRequest{ES: es, Live: live, Offline: live == nil, NotOlderThan: f.Clock.Now()}
	if live != nil {
		request.Owner = live.OwnerReferences[0]
	}
	return pipeline.DryRun(context.Background(), request)
}

// secretCache is a target.Cache that is never behind the fake cluster, except in List after stallWatch.
type secretCache struct {
	cluster *reconciletest.Cluster
	stalled *[]*target.Summary
}

func summaryIfManaged(object *corev1.Secret) *target.Summary {
	if object == nil || !target.FromSecret(object).Managed() {
		return nil
	}
	return target.Summarize(target.FromSecret(object))
}

func (c *secretCache) Get(key kube.Key) *target.Summary {
	return summaryIfManaged(c.cluster.Secret(key.Name))
}

func (c *secretCache) List(string) (summaries []*target.Summary) {
	if c.stalled != nil {
		return *c.stalled
	}
	for _, object := range c.cluster.Secrets() {
		if summary := summaryIfManaged(object); summary != nil {
			summaries = append(summaries, summary)
		}
	}
	return summaries
}

func (*secretCache) Wrote(*target.Summary) {}

func (c *secretCache) OnChange(handle func(kube.Change[*target.Summary])) {
	c.cluster.OnSecretChange(func(old, current *corev1.Secret) {
		change := kube.Change[*target.Summary]{Old: summaryIfManaged(old), New: summaryIfManaged(current)}
		switch {
		case change.New != nil:
			change.Key = kube.KeyOf(current)
		case change.Old != nil:
			change.Key = kube.KeyOf(old)
		default:
			return
		}
		handle(change)
	})
}
