package pushsecret

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/providers"
	"syncd/internal/sync/remotetest"
)

const first, second = "generated-1", "generated-2"

func (f *fixture) force(value string) func() {
	return f.apply(`metadata: {annotations: {force-sync: "` + value + `"}}`)
}

// restore puts a PushSecret with another UID in the place of out, while the daemon is down.
func (f *fixture) restore(withStatus bool) func() {
	return f.restart(func() {
		old := f.objects.Get(f.objects.Key("out"))
		status := json.RawMessage("null")
		if withStatus {
			status = old.Status.JSON()
		}
		f.apply(`metadata: {finalizers: null}`)()
		f.remove()
		f.apply(fmt.Sprintf(`{"spec": %s, "status": %s}`, old.Spec, status))()
	})
}

// withoutCopy leaves what ESO would have: a status without a record, and no checkpoint.
func (f *fixture) withoutCopy() func() {
	return f.restart(func() { f.RemoveSecret(checkpoint) }, f.apply(`status: {conditions: [{type: Ready, status: "True", reason: Synced}]}`))
}

func (f *fixture) ownsCheckpoint() {
	if !metav1.IsControlledBy(f.Secret(checkpoint), f.objects.Get(f.objects.Key("out"))) {
		f.t.Error("the checkpoint has another owner")
	}
}

func TestGeneratedValues(t *testing.T) {
	look := []string{getGenerator, getCheckpoint}
	replacement := []string{getGenerator, getCheckpoint, generate, getCheckpoint, getObject, updateCheckpoint, push, synced, writeStatus}
	firstCalls := []string{getGenerator, getCheckpoint, getOldCheckpoint, generate, createCheckpoint}
	firstPush := func(f *fixture) step {
		return step{Name: "first push", Do: f.spec(toStore, fromGenerator, password), Calls: slices.Concat(firstCalls, []string{push, synced, writeStatus})}
	}
	withLeases := func(f *fixture) step {
		return step{Name: "values that last ten minutes", Do: func() { f.Kind(remotetest.GeneratorKind).Apply("dice", `spec: {ttl: 10m}`) }}
	}
	revocation := slices.Concat(look, []string{getGenerator, "revoke lease-1", writeStatus})
	play(t, []scenario{
		{"are replaced when due or forced, and not otherwise", func(f *fixture) []step {
			return []step{
				firstPush(f),
				{Name: "a restart", Do: f.restart(), Calls: look},
				{Name: "a label", Do: f.apply(`metadata: {labels: {team: red}}`), Calls: append(look, writeStatus), Check: f.holds("db", first)},
				{Name: "the interval", After: time.Hour, Calls: replacement},
				{Name: "force-sync", Do: f.force("1"), Calls: replacement, Check: f.holds("db", "generated-3")},
				{Name: "a second annotation", Do: f.apply(`metadata: {annotations: {syncd/force-sync: "1"}}`), Calls: replacement},
				{Name: "one is removed", Do: f.apply(`metadata: {annotations: {force-sync: null}}`), Calls: append(look, writeStatus)},
			}
		}},
		{"are finished from the checkpoint after a crash", func(f *fixture) []step {
			return []step{
				{Name: "no status", Do: f.failOnce(writeStatus, errNoReply)},
				firstPush(f),
				{Name: "a restart", Do: f.restart(), Calls: append(look, push, synced, writeStatus), Check: f.holds("db", first)},
			}
		}},
		{"are renewed before they expire, and the old lease is revoked after its grace", func(f *fixture) []step {
			return []step{
				withLeases(f),
				firstPush(f),
				{Name: "an edit", Do: f.spec(`refreshInterval: 2h`), Calls: append(look, push, synced, writeStatus)},
				{Name: "eight minutes", After: 8 * time.Minute, Calls: replacement},
				{Name: "the grace", After: 2 * time.Minute, Calls: revocation},
			}
		}},
		{"are pushed before the stores' values end, if an outage is over by then", func(f *fixture) []step {
			deny := step{Name: "deny", Do: f.failOnce(push, providers.Errorf(providers.PermissionDenied, "denied"))}
			deniedReplacement := []string{getGenerator, getCheckpoint, generate, getCheckpoint, getObject, updateCheckpoint, push, writeStatus, errored}
			steps := []step{withLeases(f), firstPush(f), deny, {Name: "eight minutes", After: 8 * time.Minute, Calls: deniedReplacement}}
			for _, seconds := range []int{2, 3, 5, 10, 20, 40} {
				steps = append(steps, deny, step{Name: "a retry", After: time.Duration(seconds) * time.Second, Calls: append(look, push)})
			}
			return append(steps, step{Name: "halfway to the end", After: 20 * time.Second, Calls: append(look, push, synced, writeStatus)})
		}},
		{"are not owned again by an object that is being deleted without them", func(f *fixture) []step {
			orphan := func() { f.EditSecret(checkpoint, func(s *corev1.Secret) { s.OwnerReferences = nil }) }
			return []step{
				firstPush(f),
				{
					Name:  "the deletion comes during a reconcile",
					Do:    all(func() { f.Before(getGenerator, all(f.remove, orphan)) }, f.spec(`refreshInterval: 2h`)),
					Calls: []string{getGenerator, getCheckpoint, getCheckpoint, getObject},
				},
			}
		}},
		{"never leave if the checkpoint is refused", func(f *fixture) []step {
			quota := apierrors.NewForbidden(corev1.Resource("secrets"), checkpoint, errors.New("exceeded quota"))
			return []step{
				withLeases(f),
				{
					Name:  "apply",
					Do:    all(f.failOnce(createCheckpoint, quota), f.spec(toStore, fromGenerator, password)),
					Calls: slices.Concat(firstCalls, []string{getGenerator, "revoke lease-1", writeStatus, errored}),
					Check: all(f.holds(), f.says("Errored", "check the namespace's quota")),
				},
			}
		}},
		{"are not quoted from a webhook that denies the checkpoint with a server error", func(f *fixture) []step {
			denial := apierrors.NewInternalError(errors.New("admission webhook denied the request: " + first))
			hidesValue := func() {
				if message := f.objects.Ready("out").Message; strings.Contains(message, first) {
					f.t.Errorf("the status holds the value: %s", message)
				}
			}
			return []step{
				withLeases(f),
				{
					Name: "apply",
					Do:   all(f.failOnce(createCheckpoint, denial), f.spec(toStore, fromGenerator, password)),
					// The checkpoint may have been written, so the lease stays.
					Calls: slices.Concat(firstCalls, []string{writeStatus, errored}),
					Check: all(f.holds(), hidesValue, f.says("Errored", "500 InternalError")),
				},
			}
		}},
		{"that are outdated before they have arrived are superseded", func(f *fixture) []step {
			return []step{
				withLeases(f),
				{Name: "apply", Do: all(f.failOnce(push, errDenied), f.spec(toStore, fromGenerator, password)), Calls: slices.Concat(firstCalls, []string{push, writeStatus, errored})},
				{Name: "force-sync", Do: f.force("1"), Calls: replacement},
				{Name: "the grace", After: 2 * time.Minute, Calls: revocation},
			}
		}},
		{"lose their lease with the PushSecret", func(f *fixture) []step {
			return []step{
				withLeases(f),
				{
					Name:  "apply",
					Do:    f.spec(toStore, fromGenerator, password, deletes),
					Calls: slices.Concat([]string{setFinalizers}, firstCalls, []string{push, synced, writeStatus}, look),
				},
				{Name: "delete", Do: f.remove, Calls: []string{getCRD, "delete db", getCheckpoint, deleteCheckpoint, getGenerator, "revoke lease-1", setFinalizers}},
			}
		}},
	})
}

func TestALeaseThatIsGivenUpIsReported(t *testing.T) {
	tell(t, []story{{"while a store keeps failing", func(f *fixture) []event {
		reported := func(want bool) func() {
			return func() {
				if got := strings.Contains(f.Events(), "the oldest will not be revoked"); got != want {
					f.t.Errorf("reported: %t, want %t", got, want)
				}
			}
		}
		events := []event{
			{name: "leases", do: func() { f.Kind(remotetest.GeneratorKind).Apply("dice", `spec: {ttl: 10m}`) }},
			{name: "apply", do: all(f.failOnce(push, errDenied), f.spec(toStore, fromGenerator, password))},
		}
		for i := range maxLeases + 1 {
			events = append(events, event{name: "force-sync", do: all(f.failOnce(push, errDenied), f.force(strconv.Itoa(i))), check: reported(i == maxLeases)})
		}
		return events
	}}})
}

func TestGeneratedValuesSurvive(t *testing.T) {
	const wrapped = `template: {data: {password: '<{{ .password }}>'}}`
	start := func(f *fixture, fields ...string) event {
		return event{name: "apply", do: f.spec(append(fields, toStore, fromGenerator, password)...)}
	}
	twoEntries := entries("password>db", "password>copy")
	tell(t, []story{
		{"every edit but that of the generator", func(f *fixture) []event {
			return []event{
				start(f),
				{name: "policies", do: f.spec(deletes, `refreshInterval: 2h`), check: f.holds("db", first)},
				{name: "a template", do: f.restart(f.spec(wrapped)), check: f.holds("db", "<"+first+">")},
				{name: "no template, and an entry", do: f.restart(f.spec(`template: null`, twoEntries)), check: f.holds("db", first, "copy", first)},
				{name: "a second generator", do: func() { f.Kind(remotetest.GeneratorKind).Apply("coin", `spec: {}`) }},
				{name: "use it", do: f.spec(`selector: {generatorRef: {name: coin}}`), check: f.holds("db", second, "copy", second)},
			}
		}},
		{"a restore", func(f *fixture) []event {
			return []event{
				start(f),
				{name: "an edit", do: f.spec(deletes)},
				{name: "with the status", after: 20 * time.Minute, do: f.restore(true), check: all(f.holds("db", first), f.ownsCheckpoint)},
				{name: "without", after: 20 * time.Minute, do: f.restore(false), check: all(f.holds("db", first), f.ownsCheckpoint, f.says("Synced", ""))},
				{name: "the first hour ends", after: 20 * time.Minute, check: f.holds("db", second)},
			}
		}},
		{"and reach a store that a selector begins to match", func(f *fixture) []event {
			return []event{
				{name: "apply", do: f.spec(`secretStoreRefs: [{labelSelector: {}}]`, fromGenerator, password)},
				{name: "a new store", do: all(func() { clear(f.remote.Values) }, f.addStore("twin")), check: f.holds("db", first)},
			}
		}},
		{"refreshes under IfNotExists, until no destination has them", func(f *fixture) []event {
			return []event{
				start(f, ifNotExists),
				{name: "the interval", after: time.Hour},
				{name: "an entry", do: f.restart(f.spec(twoEntries)), check: f.holds("db", first, "copy", first)},
				{name: "one is lost", do: func() { delete(f.remote.Values, "db") }},
				{name: "the interval", after: time.Hour, check: f.holds("db", first, "copy", first)},
				{name: "force-sync", do: f.force("1"), check: all(f.holds("db", first, "copy", first), f.says("Synced", ""))},
				{name: "Replace", do: f.restart(f.spec(`updatePolicy: Replace`)), check: f.holds("db", first, "copy", first)},
				{name: "all are lost", do: all(func() { clear(f.remote.Values) }, f.apply(`spec: {`+ifNotExists+`}`)), check: f.holds("db", first, "copy", first)},
				{name: "again", do: func() { clear(f.remote.Values) }},
				{name: "the interval", after: time.Hour, check: f.holds("db", "generated-3", "copy", "generated-3")},
			}
		}},
		{"without a copy, where only an edit that needs them fails", func(f *fixture) []event {
			lost := f.says("Errored", "force-sync")
			return []event{
				start(f),
				{name: "as ESO left it", do: all(f.addStore("twin"), f.withoutCopy())},
				{name: "policies", do: f.spec(deletes, `refreshInterval: 2h`, `template: {engineVersion: v2}`), check: all(f.holds("db", first), f.says("Synced", ""))},
				{name: "an equivalent store", do: f.spec(toTwin), check: all(f.holds("db", first), f.says("Synced", ""))},
				{name: "a template", do: f.restart(f.spec(wrapped)), check: all(f.holds("db", first), lost)},
				{name: "undone", do: f.spec(`template: null`), check: f.says("Synced", "")},
				{name: "an entry", do: f.spec(twoEntries), check: all(f.holds("db", first), lost)},
				{name: "force-sync", do: f.force("1"), check: all(f.holds("db", second, "copy", second), f.says("Synced", ""))},
			}
		}},
		{"where IfNotExists finds somebody else's", func(f *fixture) []event {
			return []event{
				{name: "theirs", do: func() { f.remote.Values["db"] = "x" }},
				{name: "apply", do: f.spec(toStore, fromGenerator, ifNotExists, twoEntries), check: all(f.holds("db", "x"), f.says("Errored", "force-sync"))},
				{name: "force-sync", do: f.force("1"), check: all(f.holds("db", "x", "copy", second), f.says("Synced", ""))},
			}
		}},
		{"but a copy does not undo what ESO has pushed since", func(f *fixture) []event {
			byESO := all(func() { f.remote.Values["db"] = "eso" }, f.apply(`status: {refreshTime: "2030-01-01T12:10:00Z"}`))
			return []event{
				start(f),
				{name: "a spell under ESO", after: 20 * time.Minute, do: f.restart(byESO)},
				{name: "an edit", do: f.spec(deletes), check: all(f.holds("db", "eso"), f.says("Synced", ""))},
			}
		}},
		{"in a checkpoint with the old name", func(f *fixture) []event {
			old := func(s *corev1.Secret) {
				s.Type = checkpointType
				s.Data[checkpointKey] = []byte(`{"generation":1,"at":"2030-01-01T12:00:00Z","sources":[{"name":"dice","data":{"password":"b2xk"}}]}`)
			}
			return []event{
				{name: "it is there", do: func() { f.EditSecret(oldCheckpoint, old) }},
				start(f),
				{name: "a template", do: f.spec(wrapped), check: all(f.holds("db", "<old>"), f.lacks(oldCheckpoint))},
			}
		}},
		{"until the source is a Secret", func(f *fixture) []event {
			return []event{
				start(f),
				{name: "a Secret", do: f.spec(`selector: {generatorRef: null, secret: {name: src}}`), check: all(f.holds("db", "one"), f.lacks(checkpoint))},
				{name: "back", do: f.restart(f.spec(`selector: {generatorRef: {kind: Token, name: dice}, secret: null}`)), check: f.holds("db", second)},
			}
		}},
	})
}

func (f *fixture) lacks(name string) func() {
	return func() {
		if f.Secret(name) != nil {
			f.t.Errorf("the Secret %s is still there", name)
		}
	}
}

func TestRenamedChildTakesOver(t *testing.T) {
	const child = `ownerReferences: [{apiVersion: external-secrets.io/v1alpha1, kind: ` + api.KindClusterPushSecret + `, name: all, uid: u, controller: true}]`
	rename := func(withCopy bool) func(f *fixture) []event {
		return func(f *fixture) []event {
			events := []event{{name: "apply", do: f.other("out", child, toStore, fromGenerator, deletes, entries("password>db", "password>dropped"))}}
			if !withCopy {
				events = append(events, event{name: "as ESO left it", do: f.withoutCopy()})
			}
			return append(events,
				event{name: "the new child", do: f.other("next", child, toStore, fromGenerator, deletes, password), check: f.holds("db", first)},
				event{name: "the old one goes", do: f.remove, check: all(f.isGone, f.holds("db", first))},
				event{name: "the interval", after: time.Hour, check: f.holds("db", second)},
				event{name: "the new one goes", do: func() { f.objects.Delete("next") }, check: f.holds()},
			)
		}
	}
	tell(t, []story{{"the values", rename(true)}, {"what was pushed, if there is no copy of the values", rename(false)}})
}

func TestRandomTemplates(t *testing.T) {
	const template = `template: {data: {pin: '{{ randAlphaNum 20 }}', login: '{{ .password }}:{{ randAlphaNum 20 }}'}}`
	both := entries("pin>pin", "login>login")
	var pin, login string
	start := func(f *fixture) event {
		return event{name: "apply", do: f.spec(toStore, fromSecret, template, both), check: func() {
			pin = f.remote.Values["pin"]
			login = f.remote.Values["login"]
		}}
	}
	// The values are read only when the check runs.
	same := func(f *fixture, more ...string) func() {
		return func() { f.holds(append(more, "pin", pin, "login", login)...)() }
	}
	tell(t, []story{
		{"keep what they drew unless their own text changes", func(f *fixture) []event {
			onlyLoginChanged := func() {
				if f.remote.Values["pin"] != pin || !strings.HasPrefix(f.remote.Values["login"], "two/") {
					f.t.Errorf("the secret manager holds %v", f.remote.Values)
				}
			}
			return []event{
				start(f),
				{name: "another key", do: f.spec(`template: {data: {note: fixed}}`), check: same(f)},
				{name: "a restore", do: f.restore(false), check: same(f)},
				{name: "an input", do: f.setKey("password", "two"), check: same(f)},
				{name: "an interval", do: f.spec(`refreshInterval: 2h`), check: same(f)},
				{name: "the text", do: f.spec(`template: {data: {login: '{{ .password }}/{{ randAlphaNum 20 }}'}}`), check: onlyLoginChanged},
			}
		}},
		{"without a copy still push the keys that are not random", func(f *fixture) []event {
			return []event{
				start(f),
				{name: "as ESO left it", do: f.withoutCopy()},
				{name: "a plain entry", do: f.spec(entries("pin>pin", "login>login", "password>db")), check: all(same(f, "db", "one"), f.says("Synced", ""))},
				{name: "a random one", do: f.spec(entries("pin>pin", "login>login", "pin>copy")), check: all(same(f, "db", "one"), f.says("Errored", "force-sync"))},
			}
		}},
	})
}

func TestACredentialThatESOMadeIsRevokedOnceItIsReplaced(t *testing.T) {
	const listStates = "list GeneratorState"
	look := []string{getGenerator, getCheckpoint}
	leftByESO := func(f *fixture) func() {
		return f.restart(func() { f.remote.LeaveState(api.KindPushSecret, "out", generators.PushSecretSlot, "eso-1") })
	}
	play(t, []scenario{{"after the grace", func(f *fixture) []step {
		return []step{
			{Name: "ESO's record", Do: leftByESO(f)},
			{
				Name: "new values", Do: f.spec(toStore, fromGenerator, password),
				Calls: slices.Concat(look, []string{getOldCheckpoint, listStates, generate, createCheckpoint, push, synced, writeStatus}),
			},
			{Name: "a minute", After: time.Minute},
			{Name: "two minutes", After: time.Minute, Calls: slices.Concat(look, []string{getGenerator, "revoke eso-1", writeStatus})},
		}
	}}, {"or reported by a daemon that may not look for it", func(f *fixture) []step {
		deny := f.failOnce(listStates, apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no")))
		return []step{
			{Name: "ESO's record", Do: leftByESO(f)},
			{
				Name: "new values", Do: all(deny, f.spec(toStore, fromGenerator, password)),
				Calls: slices.Concat(look, []string{getOldCheckpoint, listStates, attention, generate, createCheckpoint, push, synced, writeStatus}),
			},
			{Name: "two minutes", After: 2 * time.Minute},
		}
	}}})
}
