package sync

import (
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/reconcile/reconciletest"
	"syncd/internal/sync/remotetest"
	"syncd/internal/sync/target"
)

var (
	errDenied  = providers.Errorf(providers.PermissionDenied, "access denied")
	errQuota   = apierrors.NewForbidden(corev1.Resource("secrets"), "app", errors.New("exceeded quota"))
	errNoReply = errors.New("the connection was closed early")
)

// firstSync applies a spec that reads db, with further fields.
func (f *fixture) firstSync(fields ...string) step {
	return step{Name: "first sync", Do: f.spec(append(fields, fromStore)...), Calls: []string{read, createSecret, created, writeStatus}}
}

func TestRefreshes(t *testing.T) {
	play(t, []scenario{
		{"a settled object costs one read for each interval", func(f *fixture) []step {
			return []step{
				f.firstSync(`refreshInterval: 1m`),
				{Name: "half an interval", After: 30 * time.Second, Check: all(f.holds("password", "one"), f.says("SecretSynced", "secret synced"))},
				{Name: "the interval", After: 30 * time.Second, Calls: []string{read}},
				{Name: "refreshTime has grown old", After: 5 * time.Minute, Calls: []string{read, writeStatus}},
				{Name: "a restart", Do: f.restart()},
			}
		}},
		{"a rotation", func(f *fixture) []step {
			return []step{
				f.firstSync(),
				{Name: "rotate", Do: f.rotate("db", "two")},
				{Name: "the interval", After: time.Hour, Calls: []string{read, getSecret, updateSecret, updated, writeStatus}, Check: f.holds("password", "two")},
			}
		}},
		{"an edit refreshes under OnChange, and the clock does not", func(f *fixture) []step {
			return []step{
				f.firstSync(`refreshPolicy: OnChange`),
				{Name: "a day", After: 24 * time.Hour, Do: f.rotate("db", "two")},
				{Name: "annotate", Do: f.apply(`metadata: {annotations: {force-sync: "1"}}`), Calls: []string{read, getSecret, updateSecret, updated, writeStatus}},
			}
		}},
		{"an edit under an interval of 0 is ignored aloud", func(f *fixture) []step {
			return []step{
				f.firstSync(`refreshInterval: 0s`),
				{Name: "edit", Do: f.spec(`target: {deletionPolicy: Merge}`), Calls: []string{attention, writeStatus}},
			}
		}},
		{"an edit of the store", func(f *fixture) []step {
			editStore := func() { f.Kind(api.KindSecretStore).Apply("store", `spec: {refreshInterval: 60}`) }
			return []step{
				f.firstSync(),
				{Name: "edit", Do: all(f.rotate("db", "two"), editStore), Calls: []string{read, getSecret, updateSecret, updated, writeStatus}},
			}
		}},
		{"a template source", func(f *fixture) []step {
			const getSource = "get ConfigMap layout"
			setSource := func(text string) func() { return func() { f.SetConfigMap("layout", map[string]string{"url": text}) } }
			return []step{
				{Name: "source", Do: setSource("a:{{ .password }}")},
				{
					Name:  "first sync",
					Do:    f.spec(fromStore, `target: {template: {templateFrom: [{configMap: {name: layout, items: [{key: url}]}}]}}`),
					Calls: []string{getSource, read, createSecret, created, writeStatus},
				},
				{Name: "touched", Do: setSource("a:{{ .password }}"), Calls: []string{getSource}},
				{Name: "edited", Do: setSource("b:{{ .password }}"), Calls: []string{getSource, read, getSecret, updateSecret, updated, writeStatus}, Check: f.holds("url", "b:one")},
			}
		}},
		{"a change event is followed until the change shows", func(f *fixture) []step {
			notify := func() { f.reconciler.Notify(map[kube.Key]Notification{reconciletest.Key("app"): {Key: "db"}}) }
			return []step{
				f.firstSync(),
				{Name: "the event comes early", Do: notify, Calls: []string{read}},
				{Name: "the change shows", Do: f.rotate("db", "two")},
				{Name: "read again", After: 2 * time.Second, Calls: []string{read, getSecret, updateSecret, updated, writeStatus}},
				{Name: "no more reads", After: 10 * time.Minute},
			}
		}},
		{"a store of another class", func(f *fixture) []step {
			return []step{
				{Name: "class", Do: func() { f.Kind(api.KindSecretStore).Apply("store", `spec: {controller: other}`) }},
				{Name: "apply", Do: f.spec(fromStore), After: time.Hour},
			}
		}},
	})
}

func TestTargets(t *testing.T) {
	play(t, []scenario{
		{"a hand edit and a deletion are repaired", func(f *fixture) []step {
			return []step{
				f.firstSync(`refreshPolicy: CreatedOnce`),
				{Name: "edit", Do: f.setKey("password", "mine"), Calls: []string{getSecret, read, updateSecret, updated, attention, writeStatus}, Check: f.holds("password", "one")},
				{Name: "delete", Do: func() { f.RemoveSecret("app") }, Calls: []string{read, createSecret, created, writeStatus}},
			}
		}},
		{"Orphan repairs nothing before its interval", func(f *fixture) []step {
			return []step{
				f.firstSync(`target: {creationPolicy: Orphan}`),
				{Name: "edit", Do: f.setKey("password", "mine")},
				{Name: "the interval", After: time.Hour, Calls: []string{read, getSecret, updateSecret, updated, attention, writeStatus}},
			}
		}},
		{"Merge waits for its target", func(f *fixture) []step {
			return []step{
				{Name: "apply", Do: f.spec(fromStore, `target: {creationPolicy: Merge}`), Calls: []string{read, getSecret, writeStatus}, Check: f.says("SecretMissing", "")},
				{
					Name:  "it appears",
					Do:    f.setKey("theirs", "x"),
					Calls: []string{getSecret, read, updateSecret, updated, writeStatus},
					Check: f.holds("theirs", "x", "password", "one"),
				},
			}
		}},
		{"any refusal of a blind create leads to a read and a new plan", func(f *fixture) []step {
			return []step{
				{Name: "a Secret, and a full quota", Do: all(f.setKey("theirs", "x"), f.failOnce(createSecret, errQuota))},
				{
					Name:  "apply",
					Do:    f.spec(fromStore, `target: {creationPolicy: CreateOrMerge}`),
					Calls: []string{read, createSecret, getSecret, updateSecret, updated, writeStatus},
					Check: f.holds("theirs", "x", "password", "one"),
				},
			}
		}},
		{"a create that is refused again is reported", func(f *fixture) []step {
			return []step{{
				Name:  "apply",
				Do:    all(f.failOnce(createSecret, errQuota), f.failOnce(createSecret, errQuota), f.spec(fromStore)),
				Calls: []string{read, createSecret, getSecret, createSecret, writeStatus, failure},
				Check: f.says("SecretSyncedError", "could not update secret: "+errQuota.Error()),
			}}
		}},
		{"a write that loses a race is planned again", func(f *fixture) []step {
			addLabel := func() { f.EditSecret("app", func(s *corev1.Secret) { s.Labels["theirs"] = "x" }) }
			return []step{
				f.firstSync(),
				{Name: "rotate", Do: all(f.rotate("db", "two"), func() { f.Before(updateSecret, addLabel) })},
				{Name: "the interval", After: time.Hour, Calls: []string{read, getSecret, updateSecret, getSecret, updateSecret, updated, writeStatus}},
			}
		}},
		{"what a webhook alters is not fought over", func(f *fixture) []step {
			inject := func() { f.Admit = func(s *corev1.Secret) { s.Data["injected"] = []byte("x") } }
			return []step{
				{Name: "apply", Do: all(inject, f.spec(fromStore)), Calls: []string{read, createSecret, updateSecret, created, writeStatus}},
				{Name: "a restart", Do: f.restart()},
				{Name: "the interval", After: time.Hour, Calls: []string{read, getSecret, writeStatus}},
			}
		}},
		{"the old Secret goes after a rename", func(f *fixture) []step {
			return []step{
				f.firstSync(),
				{Name: "rename", Do: f.spec(`target: {name: new}`), Calls: []string{read, "create Secret new", listSecrets, deleteSecret, created, deleted, writeStatus}},
			}
		}},
		{"the old Secret goes after a crash during a rename, even if the object syncs once", func(f *fixture) []step {
			const once = `refreshPolicy: CreatedOnce`
			return []step{
				{Name: "apply", Do: f.spec(fromStore, once), Calls: []string{read, createSecret, created, writeStatus}},
				{
					Name:  "rename",
					Do:    all(f.failOnce(deleteSecret, errNoReply), f.failOnce(writeStatus, errNoReply), f.spec(`target: {name: new}`)),
					Calls: []string{read, "create Secret new", listSecrets, deleteSecret, created, writeStatus},
				},
				{Name: "a restart", Do: f.restart(), Calls: []string{"get Secret new", listSecrets, deleteSecret, deleted, writeStatus}},
			}
		}},
		{"another ExternalSecret's Secret is left alone", func(f *fixture) []step {
			return []step{
				{
					Name:  "the other",
					Do:    func() { f.objects.Apply("other", `spec: {target: {name: app}, `+fromStore+`}`) },
					Calls: []string{read, createSecret, created, "status ExternalSecret other"},
				},
				{Name: "apply", Do: f.spec(fromStore), Calls: []string{read, getSecret, writeStatus, failure}, Check: f.says("SecretSyncedError", `belongs to "other"`)},
			}
		}},
		{"deletionPolicy Delete", func(f *fixture) []step {
			return []step{
				f.firstSync(`target: {deletionPolicy: Delete}`),
				{Name: "the remote secret goes", Do: f.rotate("db", "")},
				{
					Name:  "the interval",
					After: time.Hour,
					Calls: []string{read, getSecret, deleteSecret, deleted, "event Normal MissingProviderSecret", writeStatus},
					Check: f.says("SecretDeleted", ""),
				},
				{Name: "a restart", Do: f.restart()},
			}
		}},
		{"an Orphan that has found nothing keeps looking, also after a restart", func(f *fixture) []step {
			return []step{
				{
					Name:  "apply",
					Do:    f.spec(fromFind, `refreshPolicy: OnChange, refreshInterval: 1m, target: {creationPolicy: Orphan}`),
					Calls: []string{"find", writeStatus},
					Check: f.says("SecretSynced", "retained"),
				},
				{Name: "a restart", Do: f.restart(f.rotate("latecomer", "here"))},
				{Name: "the interval", After: time.Minute, Calls: []string{"find", createSecret, created, writeStatus}, Check: f.holds("latecomer", "here")},
				{Name: "and no more", After: time.Hour},
			}
		}},
		{"a change of data leaves a rollout on the Secret", func(f *fixture) []step {
			recorded := func(wantCreated bool) func() {
				return func() {
					if record := target.RolloutOf(f.Secret("app").Annotations, "app"); record == nil || record.Created != wantCreated {
						f.t.Errorf("the Secret has the rollout %+v", record)
					}
				}
			}
			return []step{
				{Name: "apply", Do: f.apply(`{metadata: {annotations: {syncd/rollout: auto}}, spec: {` + fromStore + `}}`), Calls: []string{read, createSecret, created, writeStatus}},
				{Name: "rotate", Do: f.rotate("db", "two"), Check: recorded(true)},
				{Name: "the interval", After: time.Hour, Calls: []string{read, getSecret, updateSecret, updated, writeStatus}, Check: recorded(false)},
			}
		}},
	})
}

func TestFailures(t *testing.T) {
	play(t, []scenario{
		{"a failed read leaves the Secret, backs off, and is reported once", func(f *fixture) []step {
			return []step{
				f.firstSync(),
				{Name: "deny", Do: all(f.failOnce(read, errDenied), f.failOnce(read, errDenied))},
				{
					Name:  "the interval",
					After: time.Hour,
					Calls: []string{read, writeStatus, failure},
					Check: all(f.holds("password", "one"), f.says("SecretSyncedError", `spec.data[0] (key "db"): SecretStore "store": access denied`)),
				},
				{Name: "first retry", After: time.Second, Calls: []string{read}},
				{Name: "too early", After: time.Second},
				{Name: "second retry", After: time.Second, Calls: []string{read, getSecret, writeStatus}, Check: f.says("SecretSynced", "")},
			}
		}},
		{"a mistake in the spec waits for an edit", func(f *fixture) []step {
			return []step{
				{Name: "apply", Do: f.spec(fromStore, `refreshInterval: 1d`), Calls: []string{writeStatus, failure}, Check: f.says("SecretSyncedError", "spec.refreshInterval")},
				{Name: "a day", After: 24 * time.Hour},
				{Name: "mend", Do: f.spec(`refreshInterval: 24h`), Calls: []string{read, createSecret, listSecrets, created, writeStatus}},
			}
		}},
		{"a spec that does not decode", func(f *fixture) []step {
			return []step{{Name: "apply", Do: f.spec(`data: 7`), Calls: []string{writeStatus, failure}, Check: f.says("SecretSyncedError", "spec: ")}}
		}},
		{"a generic target without the flag", func(f *fixture) []step {
			return []step{
				{
					Name:  "apply",
					Do:    f.spec(fromStore, `target: {manifest: {apiVersion: v1, kind: ConfigMap}}`),
					Calls: []string{writeStatus, failure},
					Check: f.says("SecretSyncedError", "--unsafe-allow-generic-targets"),
				},
				{Name: "a day", After: 24 * time.Hour},
			}
		}},
		{"a store that comes a moment late causes no failure", func(f *fixture) []step {
			return []step{
				{Name: "apply", Do: f.spec(strings.Replace(fromStore, "name: store", "name: late", 1))},
				{Name: "the store", Do: func() { f.Kind(api.KindSecretStore).Apply("late", remotetest.StoreSpec) }, Calls: []string{read, createSecret, created, writeStatus}},
			}
		}},
		{"a status that may not have been stored is written again", func(f *fixture) []step {
			return []step{
				{Name: "apply", Do: all(f.failOnce(writeStatus, errNoReply), f.spec(fromStore)), Calls: []string{read, createSecret, created, writeStatus}},
				{Name: "retry", After: time.Second, Calls: []string{read, getSecret, writeStatus}, Check: f.says("SecretSynced", "")},
			}
		}},
		{"a refused write quotes no value", func(f *fixture) []step {
			refusal := apierrors.NewForbidden(corev1.Resource("secrets"), "app", errors.New("the policy dislikes hunter2"))
			return []step{
				f.firstSync(),
				{Name: "rotate", Do: all(f.rotate("db", "hunter2"), f.failOnce(updateSecret, refusal))},
				{Name: "the interval", After: time.Hour, Calls: []string{read, getSecret, updateSecret, writeStatus, failure}, Check: f.says("SecretSyncedError", "dislikes [redacted]")},
			}
		}},
	})
}

func TestESOsFinalizer(t *testing.T) {
	const (
		withFinalizer = `metadata: {finalizers: [` + esoFinalizer + `]}`
		getCRD        = "get CRD ExternalSecret"
		release       = "finalizers ExternalSecret app"
	)
	play(t, []scenario{
		{"is released", func(f *fixture) []step {
			return []step{
				f.firstSync(),
				{Name: "ESO's finalizer", Do: f.apply(withFinalizer)},
				{Name: "delete", Do: f.remove, Calls: []string{getCRD, release}},
			}
		}},
		{"stays while the CRD cannot be read", func(f *fixture) []step {
			return []step{
				f.firstSync(),
				{Name: "ESO's finalizer", Do: f.apply(withFinalizer)},
				{Name: "delete", Do: all(f.failOnce(getCRD, errNoReply), f.remove), Calls: []string{getCRD}},
				{Name: "retry", After: time.Second, Calls: []string{getCRD, release}},
			}
		}},
		{"goes after the owner reference if the CRD is being deleted", func(f *fixture) []step {
			detached := func() {
				if owners := f.Secret("app").OwnerReferences; len(owners) != 0 {
					f.t.Errorf("the Secret is still owned by %v", owners)
				}
			}
			return []step{
				f.firstSync(),
				{Name: "ESO's finalizer", Do: f.apply(withFinalizer)},
				{Name: "uninstall", Do: all(func() { f.objects.CRDDeleted = true }, f.remove), Calls: []string{getCRD, getSecret, updateSecret, release, attention}, Check: detached},
			}
		}},
	})
}

func TestDryRunWritesNothing(t *testing.T) {
	play(t, []scenario{{"a rotation beside a date", func(f *fixture) []step {
		preview := func() {
			got, err := f.dryRun(target.FromSecret(f.Secret("app")))
			if err != nil || got.Plan.Action != target.Update || string(got.Plan.Object.Data["password"]) != "two" {
				f.t.Fatalf("got %+v, %v", got, err)
			}
			if string(got.Plan.Object.Data["day"]) == string(got.Again.Object.Data["day"]) {
				f.t.Error("the second plan has the same date")
			}
		}
		offline := func() {
			if got, err := f.dryRun(nil); err != nil || got.Plan.Action != target.Create || len(got.Plan.Object.OwnerReferences) != 0 {
				f.t.Errorf("got %+v, %v", got, err)
			}
		}
		return []step{
			f.firstSync(`target: {template: {mergePolicy: Merge, data: {day: '{{ now | date "2006-01-02" }}'}}}`),
			{Name: "preview", After: time.Minute, Do: all(f.rotate("db", "two"), preview), Calls: []string{read}},
			{Name: "without a cluster", After: time.Minute, Do: offline, Calls: []string{read}},
		}
	}}})
}
