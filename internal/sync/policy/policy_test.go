package policy

import (
	"math/rand/v2"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/queue"
	"syncd/internal/secret"
	"syncd/internal/sync/target"
)

var now = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// with changes one thing about an object that synced a minute ago.
type with func(*Observed)

func observe(changes ...with) *Observed {
	synced := now.Add(-time.Minute)
	o := &Observed{Now: now, ES: &api.ExternalSecret{}, Version: "1-a", Last: LastSync{At: synced}, Target: &target.Summary{Intact: true}}
	o.ES.ObjectMeta = metav1.ObjectMeta{Name: "app", UID: "uid", Generation: 1}
	o.ES.Status = api.ExternalSecretStatus{SyncedResourceVersion: "1-a", RefreshTime: metav1.NewTime(synced), Binding: api.Binding{Name: "app"}}
	for _, change := range changes {
		change(o)
	}
	if o.Target != nil && o.ES.Spec.Target.Creation() == api.CreateOwner {
		owned(o)
	}
	o.Schedule, _ = ScheduleOf(&o.ES.Spec)
	return o
}

// The spec.
func onChange(o *Observed)    { o.ES.Spec.RefreshPolicy = api.RefreshOnChange }
func createdOnce(o *Observed) { o.ES.Spec.RefreshPolicy = api.RefreshCreatedOnce }
func noInterval(o *Observed)  { o.ES.Spec.RefreshInterval = "0s" }
func orphan(o *Observed)      { o.ES.Spec.Target.CreationPolicy = api.CreateOrphan }
func merge(o *Observed)       { o.ES.Spec.Target.CreationPolicy = api.CreateMerge }
func none(o *Observed)        { o.ES.Spec.Target.CreationPolicy = api.CreateNone }
func immutable(o *Observed)   { o.ES.Spec.Target.Immutable = true }

func closedWindow(o *Observed) {
	o.ES.Spec.SyncWindows = &api.SyncWindows{Kind: api.WindowsAllow, Windows: []api.SyncWindow{{Schedule: "CRON_TZ=UTC 0 0 * * *", Duration: "1h"}}}
}

func withSource(o *Observed) {
	o.ES.Spec.Target.Template = &api.Template{TemplateFrom: []api.TemplateFrom{{ConfigMap: &api.TemplateRef{Name: "layout"}}}}
}

// generatedByESO leaves no state on the target.
func generatedByESO(o *Observed) {
	o.ES.Spec.DataFrom = []api.DataFrom{{SourceRef: &api.SourceRef{GeneratorRef: &api.GeneratorRef{}}}}
}

var values = secret.Map{"password": secret.Value("one")}

func withState(o *Observed) {
	o.Generated = &target.GeneratedState{UID: "uid", Generation: 1, Version: "1-a", Spec: "spec", State: generators.State{At: o.Last.At}}
	o.Generated.SetData(values)
	o.Spec = "spec"
}

func generator(o *Observed) {
	generatedByESO(o)
	withState(o)
}

// onRecord is for a generator beside a store, whose values syncd has made.
func onRecord(o *Observed) {
	o.ES.Spec.SecretStoreRef.Name = "store"
	o.Generated.Entries = []target.GeneratedEntry{{Generator: "Password/p"}}
}

func random(o *Observed) {
	withState(o)
	liveIntact(o)
	o.Template = &Template{Random: true, MayBeRandom: true}
	o.Generated.Drawn = map[string]string{"password": "hash"}
}

// What has happened.
func isNew(o *Observed)       { o.ES.Status = api.ExternalSecretStatus{} }
func labelEdited(o *Observed) { o.Version = "1-b" }
func drifted(o *Observed)     { o.Target = &target.Summary{} }
func targetGone(o *Observed)  { o.Target = nil }
func failing(o *Observed)     { o.Failing = true }
func event(o *Observed)       { o.Notified = true }

func specEdited(o *Observed) {
	o.ES.Generation = 2
	o.Version = "2-a"
}

func forceSync(o *Observed) {
	o.ES.Annotations = map[string]string{"force-sync": "1"}
	labelEdited(o)
}

func inBackoff(o *Observed) {
	o.Failing = true
	o.BackingOff = true
}

func foundNothing(o *Observed) {
	o.Last.Retained = true
	o.ES.Status.Binding.Name = ""
	o.Target = nil
}

func hadNoTarget(o *Observed) {
	o.ES.Status.Conditions = api.Conditions{{Type: api.ConditionReady, Reason: api.ReasonSecretMissing}}
	o.Target = nil
}

func liveIntact(o *Observed) {
	o.Live = &target.Object{Data: values}
	o.Previous = &target.Previous{Object: o.Live, State: o.Generated, Data: values, Intact: true}
}

func liveEdited(o *Observed) {
	o.Live = &target.Object{Data: secret.Map{"password": secret.Value("mine")}}
	o.Previous = &target.Previous{Object: o.Live, State: o.Generated, Data: o.Live.Data, Damaged: true}
}

func theirsOnly(o *Observed)    { o.Live = &target.Object{Data: secret.Map{"theirs": secret.Value("x")}} }
func contentEdited(o *Observed) { o.Spec = "other" }
func rescheduled(o *Observed)   { o.ScheduleEdited = true }
func credential(o *Observed)    { o.IssuesCredentials = true }
func newUID(o *Observed)        { o.ES.UID = "new" }
func owned(o *Observed)         { o.Target.Controller = o.ES.UID }
func marked(o *Observed)        { o.Target.DeployMarksBy = []string{target.FieldManager("app")} }

func later(by time.Duration) with { return func(o *Observed) { o.Now = o.Now.Add(by) } }

func triggered(triggers queue.Triggers) with { return func(o *Observed) { o.Triggers = triggers } }

func expiring(o *Observed) { o.Generated.Expires = now.Add(time.Second) }

func leaseToRevoke(o *Observed) { o.Generated.Retired = generators.Retire([]generators.Lease{{}}, now) }

func TestDecide(t *testing.T) {
	hour, nearlyAnHour := later(time.Hour), later(55*time.Minute)
	storeEdited, sourceTouched := triggered(TriggerStore), triggered(TriggerReference)
	for _, test := range []struct {
		name    string
		changes []with
		action  Action
		reason  Reason
	}{
		{"settled", nil, Wait, UpToDate},
		{"new", []with{isNew}, Refresh, FirstSync},
		{"new, in a closed window", []with{isNew, closedWindow}, Refresh, FirstSync},

		{"due", []with{hour}, Refresh, IntervalElapsed},
		{"nearly due", []with{nearlyAnHour}, Refresh, IntervalElapsed},
		{"due under OnChange", []with{hour, onChange}, Wait, UpToDate},
		{"due under CreatedOnce", []with{hour, createdOnce}, Wait, UpToDate},
		{"due in a closed window", []with{hour, closedWindow}, Wait, UpToDate},
		{"due under CreatedOnce, having found nothing", []with{hour, createdOnce, foundNothing}, Refresh, IntervalElapsed},
		{"an Orphan that found nothing before a restart", []with{hour, onChange, orphan, foundNothing, func(o *Observed) { o.Last.Retained = false }}, Refresh, IntervalElapsed},
		{"an Orphan whose Secret was deleted", []with{hour, onChange, orphan, targetGone}, Wait, UpToDate},
		{"no interval, having found nothing", []with{hour, noInterval, foundNothing}, Wait, UpToDate},

		{"spec edited", []with{specEdited}, Refresh, Edited},
		{"label edited under OnChange", []with{labelEdited, onChange}, Refresh, Edited},
		{"edited in a closed window", []with{specEdited, closedWindow}, Refresh, Edited},
		{"edited under CreatedOnce", []with{specEdited, createdOnce}, Wait, UpToDate},
		{"edited without an interval", []with{specEdited, noInterval}, Wait, UpToDate},
		{"edited under CreatedOnce, having found nothing", []with{specEdited, createdOnce, foundNothing}, Refresh, Edited},

		{"target edited under CreatedOnce", []with{drifted, createdOnce}, Refresh, ValuesLost},
		{"target deleted", []with{targetGone}, Refresh, ValuesLost},
		{"target edited under Orphan", []with{drifted, orphan}, Wait, UpToDate},
		{"a deploy mark on a merged target", []with{merge, marked}, Keep, DeployMarksCopied},
		{"a deploy mark on an owned target", []with{marked}, Wait, UpToDate},
		{"still nothing to merge into", []with{merge, hadNoTarget}, Wait, UpToDate},
		{"something to merge into", []with{merge, hadNoTarget, theirsOnly}, Refresh, TargetAppeared},
		{"a merged target that another has repaired", []with{merge, triggered(TriggerDrift), func(o *Observed) { o.Target.Hash = "theirs" }}, Refresh, ValuesLost},

		{"backing off", []with{inBackoff, drifted}, Wait, BackingOff},
		{"a retry", []with{failing}, Refresh, RetryDue},
		{"a retry under OnChange", []with{failing, onChange}, Refresh, RetryDue},
		{"a retry under CreatedOnce, with nothing left to repair", []with{failing, createdOnce}, Keep, Recovered},
		{"a retry in a closed window", []with{failing, closedWindow}, Wait, UpToDate},
		{"a retry in a closed window, after an edit of the store", []with{failing, closedWindow, storeEdited}, Refresh, RetryDue},

		{"store edited", []with{storeEdited}, Refresh, StoreChanged},
		{"stamp outdated", []with{func(o *Observed) { o.DependencyChanged = true }}, Refresh, DependencyChanged},
		{"store edited under OnChange", []with{storeEdited, onChange}, Wait, UpToDate},
		{"store edited in a closed window", []with{storeEdited, closedWindow}, Wait, UpToDate},
		{"store recovered", []with{triggered(TriggerStoreRecovered)}, Wait, UpToDate},
		{"a source touched, and not read yet", []with{withSource, sourceTouched}, Refresh, TemplateSourceChanged},
		{"a source touched, but the same", []with{withSource, sourceTouched, func(o *Observed) { o.Template = &Template{} }}, Wait, UpToDate},
		{"something touched, and no sources", []with{sourceTouched}, Wait, UpToDate},

		{"a change event", []with{event}, Refresh, Notified},
		{"a change event under OnChange", []with{event, onChange}, Wait, UpToDate},
		{"a change event without an interval", []with{event, noInterval}, Wait, UpToDate},
		{"a change event, having found nothing", []with{event, onChange, foundNothing}, Refresh, Notified},
		{"a change event in a closed window", []with{event, closedWindow}, Wait, UpToDate},
		{"a change event while backing off", []with{event, inBackoff}, Refresh, Notified},
		{"a change event while backing off in a closed window", []with{event, inBackoff, closedWindow}, Wait, BackingOff},
		{"a change event while a first sync backs off", []with{event, inBackoff, isNew, createdOnce}, Refresh, FirstSync},

		{"generated: due", []with{generator, hour}, Regenerate, IntervalElapsed},
		{"generated: nearly due", []with{generator, nearlyAnHour}, Wait, UpToDate},
		{"generated: template edited", []with{generator, specEdited, liveIntact, contentEdited}, Refresh, Edited},
		{"generated: interval edited", []with{generator, specEdited, liveIntact}, Keep, ContentUnchanged},
		{"generated: overdue under a new schedule", []with{generator, specEdited, liveIntact, hour, rescheduled}, Keep, ContentUnchanged},
		{"generated: a credential overdue under a new schedule", []with{generator, specEdited, liveIntact, hour, rescheduled, credential}, Regenerate, IntervalElapsed},
		{"generated: restored", []with{generator, isNew, liveIntact, newUID}, Keep, ContentUnchanged},
		{"generated: restored when due", []with{generator, isNew, liveIntact, newUID, hour}, Regenerate, IntervalElapsed},
		{"generated: restored with a force-sync of old", []with{generator, forceSync, isNew, liveIntact, newUID}, Keep, ContentUnchanged},
		{"generated: no longer owned under CreatedOnce", []with{generator, createdOnce, specEdited, orphan, owned}, Keep, OwnerChanged},
		{"generated: the target to merge into has come, and the write failed", []with{generatedByESO, merge, failing, targetGone, theirsOnly}, Refresh, ValuesLost},
		{"generated: label edited", []with{generator, labelEdited}, Keep, StatusBehind},
		{"generated: label edited under CreatedOnce", []with{generator, labelEdited, createdOnce}, Wait, UpToDate},
		{"generated: forced", []with{generator, forceSync}, Regenerate, Forced},
		{"generated: forced under CreatedOnce", []with{generator, forceSync, createdOnce}, Keep, StatusBehind},
		{"generated by ESO: forced", []with{generatedByESO, forceSync, liveIntact}, Regenerate, Forced},
		{"generated by ESO: forced before", []with{generatedByESO, forceSync, liveIntact, func(o *Observed) { o.Live.Annotations = o.ES.Annotations }}, Keep, StatusBehind},
		{"generated: about to expire", []with{generator, expiring}, Refresh, ValuesExpiring},
		{"generated: about to expire under CreatedOnce", []with{generator, expiring, createdOnce}, Wait, UpToDate},
		{"generated: about to expire, but the policy is now None", []with{generator, expiring, none}, Wait, UpToDate},
		{"generated: the renewal gave nothing to write", []with{generator, expiring, func(o *Observed) { o.Last.At = now }}, Wait, UpToDate},
		{"generated: a lease to revoke", []with{generator, leaseToRevoke, createdOnce}, Keep, LeaseDue},
		{"generated by ESO: store edited", []with{generatedByESO, storeEdited}, Wait, UpToDate},
		{"generated by ESO: a change event", []with{generatedByESO, event}, Wait, UpToDate},
		{"generated by ESO and taken over: a change event", []with{generator, event, func(o *Observed) { o.Generated.Version = "" }}, Wait, UpToDate},
		{"generated and on record: store edited", []with{generator, onRecord, storeEdited, liveIntact}, Refresh, StoreChanged},
		{"generated and on record: a change event", []with{generator, onRecord, event, liveIntact}, Refresh, Notified},
		{"generated and on record: a change event, but edited under Orphan", []with{generator, onRecord, orphan, event, liveEdited}, Wait, UpToDate},
		{"generated and on record: a retry", []with{generator, onRecord, failing, liveIntact}, Refresh, RetryDue},
		{"generated: a retry", []with{generator, failing}, Keep, Recovered},
		{"generated: a crash before the status", []with{generator, isNew}, Keep, StatusBehind},
		{"generated: a foreign key", []with{generator, drifted, liveIntact}, Keep, TargetDrifted},
		{"generated: their own key edited", []with{generator, drifted, liveEdited}, Refresh, ValuesLost},
		{"generated: due, but immutable", []with{generator, hour, immutable, liveIntact}, Keep, TargetImmutable},
		{"generated: restored under CreatedOnce", []with{generator, isNew, createdOnce, liveIntact, newUID}, Keep, ContentUnchanged},

		{"random: due", []with{random, hour}, Regenerate, IntervalElapsed},
		{"random: label edited", []with{random, labelEdited}, Refresh, Edited},
		{"random: a crash before the status", []with{random, isNew}, Keep, StatusBehind},
		{"random: a foreign key", []with{random, drifted}, Keep, TargetDrifted},
		{"random: their own key edited", []with{random, drifted, liveEdited}, Refresh, ValuesLost},
		{"random: store edited", []with{random, storeEdited}, Refresh, StoreChanged},
		{"random: store edited, and the template is hidden", []with{random, storeEdited, func(o *Observed) { o.Template.Random = false }}, Wait, UpToDate},
		{"random: store edited, and the template lost its random call while the daemon was down", []with{random, storeEdited, func(o *Observed) { o.Template = &Template{} }}, Wait, UpToDate},
		{"random: store edited, and the drawing is not on record", []with{random, storeEdited, func(o *Observed) { o.Generated.Drawn = nil }}, Wait, UpToDate},
		{"random: store edited, beside a salted hash", []with{random, storeEdited, func(o *Observed) { o.Template.Salted = true }}, Wait, UpToDate},
		{"random: a retry, after the template has lost its random call", []with{random, failing, func(o *Observed) { o.Template = &Template{} }}, Keep, Recovered},
		{"random: a change event", []with{random, event}, Refresh, Notified},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := Decide(observe(test.changes...)); got.Action != test.action || got.Reason != test.reason {
				t.Errorf("got %s because %s, want %s because %s", got.Action, got.Reason, test.action, test.reason)
			}
		})
	}
}

func TestARetryThatWaitsForItsWindowLetsNoValueExpire(t *testing.T) {
	o := observe(generator, onRecord, failing, closedWindow)
	entry := &o.Generated.Entries[0]
	entry.At = o.Generated.At
	entry.Expires = now.Add(10 * time.Minute)
	if got := Decide(o); got.Action != Wait {
		t.Fatalf("got %v, want it to wait", got)
	}
	if at, _ := Next(o); at.IsZero() || !at.Before(entry.Expires) {
		t.Errorf("it is woken at %s, and its values expire at %s", at, entry.Expires)
	}
}

// An object that waits must be woken in time, and must not be woken only to wait again.
func TestNextIsWhenWorkBecomesDue(t *testing.T) {
	options := []with{onChange, createdOnce, noInterval, orphan, none, immutable, closedWindow, foundNothing, later(30 * time.Minute)}
	inTenMinutes := func(o *Observed) { o.Generated.Expires = now.Add(10 * time.Minute) }
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		var changes []with
		for _, option := range options {
			if random.IntN(4) == 0 {
				changes = append(changes, option)
			}
		}
		if random.IntN(2) == 0 {
			changes = append(changes, generator, inTenMinutes)
		}
		o := observe(changes...)
		if Decide(o).Action != Wait {
			continue
		}
		at, tolerance := Next(o)
		if at.IsZero() {
			o.Now = o.Now.Add(1000 * time.Hour)
			if got := Decide(o); got.Action != Wait {
				t.Fatalf("sample %d is never woken, but comes to need %v", i, got)
			}
			continue
		}
		o.Now = at.Add(-tolerance - time.Second)
		if got := Decide(o); got.Action != Wait {
			t.Fatalf("sample %d needs %v before it is woken", i, got)
		}
		o.Now = at
		if Decide(o).Action == Wait {
			t.Fatalf("sample %d is woken at %s for nothing", i, at)
		}
	}
}
