package sync

import (
	"fmt"
	"os"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"syncd/internal/api"
	"syncd/internal/reconcile/reconciletest"
	"syncd/internal/sync/history"
	"syncd/internal/sync/remotetest"
)

const listHistory = "list Secrets"

func historySecret(verb string, number int) string {
	return verb + " Secret " + history.SecretName("app", number)
}

// keeps checks the history, given as "NUMBER=PASSWORD".
func (f *fixture) keeps(want ...string) func() {
	return func() {
		f.t.Helper()
		entries, err := history.List(f.t.Context(), f.Cluster, reconciletest.Namespace, "app")
		f.TakeCalls()
		var got []string
		for _, entry := range entries {
			got = append(got, fmt.Sprintf("%d=%s", entry.Number, []byte(entry.Data["password"])))
		}
		if err != nil || !slices.Equal(got, want) {
			f.t.Errorf("the history is %q (%v), want %q", got, err, want)
		}
	}
}

// refresh sets the remote value, and lets the interval pass.
func (f *fixture) refresh(value string) func() {
	return all(f.rotate("db", value), f.anHourLater)
}

func TestHistory(t *testing.T) {
	start := func(f *fixture) step {
		first := f.annotatedSync(api.AnnotationHistory, "1")
		first.Calls = []string{read, listHistory, createSecret, created, writeStatus}
		return first
	}
	play(t, []scenario{
		{"a content is kept before it is replaced, and the oldest goes afterwards", func(f *fixture) []step {
			return []step{
				start(f),
				{Name: "no change", Do: f.refresh("one"), Calls: []string{read, writeStatus}},
				{Name: "a change", Do: f.refresh("two"), Calls: []string{read, listHistory, getSecret, historySecret("create", 1), updateSecret, updated, writeStatus}},
				{
					Name: "another", Do: f.refresh("three"), Check: f.keeps("2=two"),
					Calls: []string{read, listHistory, getSecret, historySecret("create", 2), updateSecret, historySecret("delete", 1), updated, writeStatus},
				},
			}
		}},
		{"what cannot be kept is not replaced", func(f *fixture) []step {
			return []step{
				start(f),
				{
					Name: "a full quota", Do: all(f.failOnce(historySecret("create", 1), errQuota), f.refresh("two")), Check: f.holds("password", "one"),
					Calls: []string{read, listHistory, getSecret, historySecret("create", 1), writeStatus, failure},
				},
			}
		}},
	})
	inFixture(t, "an interrupted write records nothing twice", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "3").Do, all(f.failOnce(updateSecret, errNoReply), f.refresh("two")), f.restart())
		f.do(f.holds("password", "two"), f.keeps("1=one"))
	})
	inFixture(t, "turning it off deletes it, even if edits are ignored", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "3").Do, f.refresh("two"), f.spec(`refreshPolicy: CreatedOnce`), f.keeps("1=one"))
		f.do(f.annotate(api.AnnotationHistory, "null"), f.keeps())
	})
	inFixture(t, "a deletion is kept too", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "3", `target: {deletionPolicy: Delete}`).Do, f.refresh(""), f.holds(), f.keeps("1=one"))
		f.do(f.annotate(api.AnnotationRollback, "1"), f.refresh(""), f.holds("password", "one"), f.refresh("two"), f.holds("password", "two"))
	})
	inFixture(t, "so is what goes with a rename", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "3").Do, all(f.rotate("db", "two"), f.spec(`target: {name: other}`)), f.holds(), f.keeps("1=one"))
	})
	for _, last := range []string{"app", "third"} {
		inFixture(t, "and with one that the status never recorded, followed by one to "+last, func(_ *testing.T, f *fixture) {
			f.do(f.annotatedSync(api.AnnotationHistory, "3").Do, all(f.rotate("db", "two"), f.renameUnrecorded("second")))
			f.do(f.restart(f.rotate("db", "three"), f.rename(last)), f.passwordIn(last, "three"), f.keeps("1=one", "2=two"))
		})
	}
	inFixture(t, "an old leftover takes the place of no entry", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "3").Do, f.rotate("db", "two"), f.spec(`target: {name: new, creationPolicy: Orphan}`))
		f.do(f.rotate("db", "three"), f.spec(`target: {creationPolicy: Owner}`), f.keeps("1=two"))
		f.do(f.restart(f.spec(`refreshInterval: 2h`), f.spec(`refreshInterval: 3h`)), f.holds(), f.keeps("1=two"))
	})
	inFixture(t, "nor the number of the target", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "3").Do, f.restart(f.rotate("db", "two"), f.spec(`target: {name: new, creationPolicy: Orphan}`)))
		f.do(f.spec(`target: {creationPolicy: Owner}`), f.restart(f.spec(`refreshInterval: 2h`), f.spec(`refreshInterval: 1h`)), f.leaves("new"), f.keeps())
	})
	inFixture(t, "undoing an unfinished rename pushes out no entry", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "2").Do, f.refresh("two"), f.restart(f.failOnce(deleteSecret, errNoReply), f.rename("second")))
		f.do(f.restart(f.rename("app")), f.holds("password", "two"), f.keeps("1=one", "2=two"))
	})
	inFixture(t, "a rename that keeps failing records nothing twice", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "3").Do, f.restart(f.failOnce(deleteSecret, errNoReply), f.rotate("db", "two"), f.rename("second")))
		refuse := f.failOnce("create Secret third", errQuota)
		f.do(f.restart(refuse, refuse, f.rotate("db", "three"), f.rename("third")), f.anHourLater, f.anHourLater)
		f.do(f.passwordIn("third", "three"), f.keeps("1=one", "2=two"))
	})
	inFixture(t, "nor does a write that keeps failing on a target without a revision", func(_ *testing.T, f *fixture) {
		refuse := f.failOnce(updateSecret, errQuota)
		f.do(f.spec(fromStore), f.restart(refuse, refuse, refuse, f.rotate("db", "two"), f.annotate(api.AnnotationHistory, "3")))
		f.do(f.anHourLater, f.anHourLater, f.keeps("1=one"), f.anHourLater, f.holds("password", "two"), f.keeps("1=one"))
	})
}

func TestRollback(t *testing.T) {
	rolledBack := func(f *fixture, fields ...string) {
		f.do(f.annotatedSync(api.AnnotationHistory, "1", fields...).Do, f.refresh("bad"), f.annotate(api.AnnotationRollback, "1"))
	}
	stays := func(f *fixture) func() { return all(f.holds("password", "one"), f.says("RolledBack", "revision 1")) }

	inFixture(t, "the rejected content stays out until the remote value changes", func(t *testing.T, f *fixture) {
		rolledBack(f)
		for _, event := range []func(){
			f.refresh("bad"), f.restart(), f.annotate("force-sync", "1"), f.setKey("password", "by hand"),
			func() { f.RemoveSecret("app") }, f.refresh("bad"), f.spec(`target: {template: {data: {password: 'db://{{ .password }}'}}}`),
		} {
			f.do(event, stays(f))
		}
		f.do(f.refresh("mended"), f.holds("password", "db://mended"), f.says("SecretSynced", ""))
		if annotations := f.objects.Get(reconciletest.Key("app")).Annotations; annotations[api.AnnotationRollback] != "" {
			t.Errorf("the annotations are still %v", annotations)
		}
	})
	inFixture(t, "an edit that fetches more does not end it", func(_ *testing.T, f *fixture) {
		rolledBack(f)
		f.do(f.rotate("port", "5432"), f.spec(`data: [{secretKey: password, remoteRef: {key: db}}, {secretKey: port, remoteRef: {key: port}}]`), stays(f))
		f.do(f.restart(), f.refresh("bad"), stays(f), f.refresh("mended"), f.holds("password", "mended", "port", "5432"))
	})
	inFixture(t, "the Secret is let go when the policy says so", func(t *testing.T, f *fixture) {
		rolledBack(f)
		f.do(f.spec(`target: {creationPolicy: Orphan}`), stays(f))
		if owners := f.Secret("app").OwnerReferences; len(owners) > 0 {
			t.Errorf("the Secret still has the owners %v", owners)
		}
	})
	inFixture(t, "resuming ends it", func(_ *testing.T, f *fixture) {
		rolledBack(f)
		f.do(f.annotate(api.AnnotationRollback, "null"), f.holds("password", "bad"), f.says("SecretSynced", ""))
	})
	inFixture(t, "it needs no store, and works once during a suspension", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "1").Do, f.refresh("bad"), f.refresh(""), f.annotate(api.AnnotationSuspend, "true"))
		f.do(f.annotate(api.AnnotationRollback, "1"), f.holds("password", "one"))
		f.do(f.setKey("password", "by hand"), f.restart(), f.holds("password", "by hand"))
	})
	inFixture(t, "other people's keys stay", func(_ *testing.T, f *fixture) {
		f.do(f.setKey("theirs", "old"), f.annotatedSync(api.AnnotationHistory, "1", `target: {creationPolicy: Merge}`).Do, f.refresh("bad"), f.setKey("theirs", "new"))
		entries, _ := history.List(f.t.Context(), f.Cluster, reconciletest.Namespace, "app")
		f.do(f.annotate(api.AnnotationRollback, fmt.Sprint(entries[0].Number)), f.refresh("bad"), f.holds("password", "one", "theirs", "new"))
	})
	inFixture(t, "a revision that is not there changes nothing", func(_ *testing.T, f *fixture) {
		f.do(f.annotatedSync(api.AnnotationHistory, "1").Do, f.annotate(api.AnnotationRollback, "7"), f.refresh("two"))
		f.do(f.holds("password", "one"), f.says("SecretSyncedError", "revision 7 is not in the history"))
	})
	inFixture(t, "generated values come back, and stay after resuming", func(t *testing.T, f *fixture) {
		f.do(f.annotatedSpec(api.AnnotationHistory, "1", fromGenerator, inURL, `refreshInterval: 24h`))
		first := f.Data("app")["url"]
		f.do(f.apply(forceSync))
		if f.Data("app")["url"] == first {
			t.Fatal("no new value was generated")
		}
		f.do(f.annotate(api.AnnotationRollback, "1"), f.holds("url", first), f.refresh("one"), f.holds("url", first))
		f.do(f.annotate(api.AnnotationRollback, "null"), f.spec(inOtherURL), f.holds("url", "db://generated-1@new"))
	})
	inFixture(t, "credentials with a lease are refused", func(_ *testing.T, f *fixture) {
		f.Kind(remotetest.GeneratorKind).Apply("dice", `spec: {ttl: 24h}`)
		f.do(f.annotatedSpec(api.AnnotationHistory, "1", fromGenerator), f.apply(forceSync), f.annotate(api.AnnotationRollback, "1"))
		f.do(f.holds("password", "generated-2"), f.says("SecretSyncedError", "issued for a limited time"))
	})
}

// A fingerprint that is no longer understood would either let the rejected value in or keep the next one out.
func TestStoredRollbackIsUnderstood(t *testing.T) {
	text, err := os.ReadFile("testdata/rolled-back-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var stored []*corev1.Secret
	if err := yaml.UnmarshalStrict(text, &stored); err != nil {
		t.Fatal(err)
	}
	for remote, want := range map[string]string{"bad": "one", "mended": "mended"} {
		inFixture(t, "the remote value is "+remote, func(_ *testing.T, f *fixture) {
			load := func() {
				for _, secret := range stored {
					f.EditSecret(secret.Name, secret.DeepCopyInto)
				}
			}
			annotations := `metadata: {uid: uid-7, annotations: {syncd/history: "2", syncd/rollback: "1", syncd/rollout: auto}}`
			f.do(f.restart(load, f.keeps("1=one", "2=bad"), f.apply(annotations), f.firstSync().Do, f.rotate("db", remote)))
			f.do(f.refresh(remote), f.holds("password", want))
		})
	}
}
