package sync

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/reconcile/reconciletest"
	"syncd/internal/sync/remotetest"
	"syncd/internal/sync/stage"
	"syncd/internal/sync/target"
)

const suspendedEvent = "event Normal Suspended"

var rewrite = []string{read, getSecret, updateSecret, updated, writeStatus}

// annotate sets an annotation or, for the value null, removes it.
func (f *fixture) annotate(key, value string) func() {
	if value != "null" {
		value = fmt.Sprintf("%q", value)
	}
	return f.apply(fmt.Sprintf("metadata: {annotations: {%s: %s}}", key, value))
}

// annotatedSync is a first sync of an object that has an annotation from the start.
func (f *fixture) annotatedSync(key, value string, fields ...string) step {
	first := f.firstSync(fields...)
	first.Do = f.annotatedSpec(key, value, append(fields, fromStore)...)
	return first
}

// annotatedSpec is one edit. A second would race with the reconcile that the first has started.
func (f *fixture) annotatedSpec(key, value string, fields ...string) func() {
	return f.apply(fmt.Sprintf("{metadata: {annotations: {%s: %q}}, spec: {%s}}", key, value, strings.Join(fields, ", ")))
}

func (f *fixture) recorded(text string) func() {
	return func() {
		f.t.Helper()
		if !strings.Contains(f.Events(), text) {
			f.t.Errorf("the events lack %q:\n%s", text, f.Events())
		}
	}
}

func TestChecks(t *testing.T) {
	const twoKeys = `secretStoreRef: {name: store}, dataFrom: [{extract: {key: db}}]`
	play(t, []scenario{
		{"content that fails is not written, and is retried", func(f *fixture) []step {
			return []step{
				{Name: "remote", Do: f.rotate("db", "1")},
				f.annotatedSync(api.AnnotationCheck, "json:password"),
				{Name: "rotate", Do: f.rotate("db", "{")},
				{
					Name: "the interval", After: time.Hour, Calls: []string{read, getSecret, writeStatus, failure},
					Check: all(f.holds("password", "1"), f.says("CheckFailed", `the key "password" is not valid JSON`)),
				},
				{Name: "mend", Do: f.rotate("db", "2")},
				{Name: "the retry", After: 2 * time.Second, Calls: rewrite, Check: f.recorded("secret updated (refresh): changed password")},
			}
		}},
		{"a mistyped rule fails the object", func(f *fixture) []step {
			first := f.annotatedSync(api.AnnotationCheck, "nonempty")
			first.Calls = []string{writeStatus, failure}
			first.Check = f.says("SecretSyncedError", `"nonempty" is not understood`)
			return []step{first}
		}},
	})
	inFixture(t, "keeps-keys gives way to an edit of the spec, and protects no hand edit", func(t *testing.T, f *fixture) {
		f.do(f.rotate("db", `{"a":"1","b":"2"}`), f.annotatedSpec(api.AnnotationCheck, "keeps-keys", twoKeys))
		f.do(func() { f.SetKeys("app", map[string]string{"a": "edited", "c": "added"}) }, f.holds("a", "1", "b", "2"))
		f.do(f.rotate("db", `{"a":"3"}`), f.annotate("force-sync", "1"), f.holds("a", "1", "b", "2"), f.says("CheckFailed", `the key "b" would go`))
		f.do(f.spec(`refreshInterval: 2h`), f.holds("a", "3"))
	})
}

func TestSuspension(t *testing.T) {
	inFixture(t, "the Secret is let go when the policy says so", func(t *testing.T, f *fixture) {
		f.do(f.firstSync().Do, f.annotate(api.AnnotationSuspend, "true"), f.setKey("password", "emergency"))
		for range 20 {
			f.FailOnce(updateSecret, errQuota)
		}
		f.do(f.spec(`target: {creationPolicy: Orphan}`), f.says("SecretSyncedError", ""))
		for range 20 {
			f.do(f.anHourLater)
		}
		f.do(f.holds("password", "emergency"))
		if owners := f.Secret("app").OwnerReferences; len(owners) > 0 {
			t.Errorf("the Secret still has the owners %v", owners)
		}
		f.do(f.annotate(api.AnnotationSuspend, "null"), f.says("SecretSynced", ""))
	})
	play(t, []scenario{
		{"nothing is read, written or repaired, and resuming catches up", func(f *fixture) []step {
			return []step{
				f.firstSync(`refreshInterval: 24h`),
				{Name: "suspend", Do: f.annotate(api.AnnotationSuspend, "true"), Calls: []string{suspendedEvent, writeStatus}, Check: f.says("Suspended", "until it is resumed")},
				{Name: "a hand edit", Do: all(f.rotate("db", "two"), f.setKey("password", "emergency")), After: 48 * time.Hour, Check: f.holds("password", "emergency")},
				{Name: "a restart", Do: f.restart(), Calls: []string{suspendedEvent}},
				{Name: "resume", Do: f.annotate(api.AnnotationSuspend, "null"), Calls: []string{getSecret, read, updateSecret, updated, attention, writeStatus}, Check: f.holds("password", "two")},
			}
		}},
		{"resuming catches up under OnChange too", func(f *fixture) []step {
			return []step{
				f.firstSync(`refreshPolicy: OnChange`),
				{Name: "suspend", Do: all(f.rotate("db", "two"), f.annotate(api.AnnotationSuspend, "true")), Calls: []string{suspendedEvent, writeStatus}},
				{Name: "resume", Do: f.annotate(api.AnnotationSuspend, "null"), Calls: rewrite, Check: all(f.holds("password", "two"), f.recorded("(resume)"))},
			}
		}},
		{"an end time passes while the daemon is down", func(f *fixture) []step {
			end := f.Clock.Now().Add(time.Minute).Format(time.RFC3339)
			return []step{
				f.firstSync(),
				{Name: "suspend", Do: all(f.rotate("db", "two"), f.annotate(api.AnnotationSuspend, end)), Calls: []string{suspendedEvent, writeStatus}},
				{Name: "restart", Do: f.restart(func() { f.Clock.Step(time.Minute) }), Calls: rewrite, Check: all(f.says("SecretSynced", ""), f.recorded("(resume)"))},
			}
		}},
		{"an end time passes", func(f *fixture) []step {
			end := f.Clock.Now().Add(time.Minute).Format(time.RFC3339)
			return []step{
				f.firstSync(),
				{Name: "suspend", Do: all(f.rotate("db", "two"), f.annotate(api.AnnotationSuspend, end)), Calls: []string{suspendedEvent, writeStatus}},
				{Name: "the end", After: time.Minute, Calls: rewrite},
			}
		}},
		{"a suspension that comes during the read", func(f *fixture) []step {
			interfere := func() { f.Before(getSecret, f.annotate(api.AnnotationSuspend, "true")) }
			return []step{
				f.firstSync(),
				{Name: "rotate", Do: all(f.rotate("db", "two"), interfere)},
				{Name: "the interval", After: time.Hour, Calls: []string{read, getSecret, suspendedEvent, writeStatus}, Check: f.holds("password", "one")},
			}
		}},
	})
	inFixture(t, "no annotation replaces a generated value", func(t *testing.T, f *fixture) {
		f.do(f.spec(fromGenerator))
		unchanged := f.holds("password", f.Data("app")["password"])
		for key, value := range map[string]string{api.AnnotationSuspend: "true", api.AnnotationCheck: "not-empty", api.AnnotationHistory: "3", api.AnnotationRollback: "7"} {
			f.do(f.annotate(key, value), unchanged, f.annotate(key, "mistyped"), unchanged, f.annotate(key, "null"), unchanged, f.says("SecretSynced", ""))
		}
	})
}

func TestALeaseOutlastsTheRestarts(t *testing.T) {
	inFixture(t, "revoked once they have succeeded", func(t *testing.T, f *fixture) {
		f.Kind(remotetest.GeneratorKind).Apply("dice", `spec: {ttl: 24h}`)
		revoked := func() bool { return slices.Contains(f.TakeCalls(), "revoke lease-1") }
		f.do(f.annotatedSpec(api.AnnotationRollout, "auto", fromGenerator), f.apply(forceSync))
		f.do(func() { f.Clock.Step(10 * time.Minute) }, f.annotate("note", "a reconcile that keeps the values"))
		if revoked() {
			t.Fatal("the lease is revoked while workloads restart")
		}
		f.do(func() {
			f.EditSecret("app", func(s *corev1.Secret) {
				for annotation, record := range target.RolloutsIn(maps.Clone(s.Annotations)) {
					record.Failure = "Deployment/web has failed"
					s.Annotations[annotation] = record.Encode()
				}
			})
		}, f.annotate("note", "another"))
		if revoked() {
			t.Fatal("the lease is revoked although the old pods still run")
		}
		f.do(func() {
			f.EditSecret("app", func(s *corev1.Secret) {
				for annotation := range target.RolloutsIn(s.Annotations) {
					delete(s.Annotations, annotation)
				}
			})
		})
		if !revoked() {
			t.Error("the lease is not revoked after the restarts")
		}
	})
}

func TestStageGate(t *testing.T) {
	const parentUID = "parent-uid"
	child := fmt.Sprintf(`{metadata: {annotations: {%s: '{"number":2}'}, ownerReferences: [{apiVersion: external-secrets.io/v1, kind: ClusterExternalSecret, name: all, uid: %s, controller: true}]}, spec: {%s}}`,
		api.AnnotationStage, parentUID, fromStore)
	turnedAway := []string{read, getSecret}
	start := func(f *fixture) []step {
		return []step{
			{Name: "a first Secret comes at once", Do: f.apply(child), Calls: []string{read, createSecret, created, writeStatus}},
			{Name: "rotate", Do: f.rotate("db", "two")},
			{Name: "the interval", After: time.Hour, Calls: append(turnedAway, writeStatus), Check: all(f.holds("password", "one"), f.says("StageWaiting", "before stage 2"))},
		}
	}
	admitWaiting := func(f *fixture) func() {
		return func() {
			fingerprint, _ := f.board.Refused(parentUID, reconciletest.Namespace)
			f.board.Post(parentUID, []stage.Gate{{Open: true}, {Values: []string{fingerprint}}})
			f.board.Wake(kube.Key{Namespace: reconciletest.Namespace, Name: "app"})
		}
	}
	play(t, []scenario{
		{"only the board opens it", func(f *fixture) []step {
			return append(start(f),
				step{Name: "a restart", Do: f.restart(), Calls: turnedAway},
				step{Name: "a forced sync", Do: f.annotate("force-sync", "1"), Calls: turnedAway},
				step{Name: "the next interval", After: time.Hour, Calls: turnedAway},
				step{Name: "proven", Do: admitWaiting(f), Calls: rewrite, Check: all(f.holds("password", "two"), f.says("SecretSynced", ""))},
			)
		}},
		{"the values change before it opens", func(f *fixture) []step {
			return append(start(f), step{Name: "proven", Do: all(f.rotate("db", "three"), admitWaiting(f)), Calls: turnedAway, Check: f.holds("password", "one")})
		}},
		{"the values change back", func(f *fixture) []step {
			return append(start(f),
				step{Name: "rotate", Do: f.rotate("db", "one")},
				step{Name: "the interval", After: time.Hour, Calls: []string{read, writeStatus}, Check: f.says("SecretSynced", "")},
			)
		}},
		{"a deletion waits too", func(f *fixture) []step {
			steps := slices.Insert(start(f), 1, step{Name: "policy", Do: f.spec(`target: {deletionPolicy: Delete}`), Calls: []string{read, getSecret, writeStatus}})
			steps[2].Do = f.rotate("db", "")
			return steps
		}},
	})
}
