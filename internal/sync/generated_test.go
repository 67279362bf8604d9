package sync

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/sync/remotetest"
)

var (
	// firstGeneration loads the generator twice: to see whose it is, and to run it.
	firstGeneration = []string{getGenerator, getSecret, getGenerator, generate, createSecret, created, writeStatus}
	regeneration    = []string{getGenerator, getSecret, getObject, getGenerator, generate, updateSecret, updated, writeStatus}
)

func (f *fixture) firstGeneration(fields ...string) step {
	return step{Name: "first sync", Do: f.spec(append(fields, fromGenerator)...), Calls: firstGeneration, Check: f.holds("password", "generated-1")}
}

func (f *fixture) withLeases() step {
	return step{Name: "values that last ten minutes", Do: func() { f.Kind(remotetest.GeneratorKind).Apply("dice", `spec: {ttl: 10m}`) }}
}

func TestGeneratedValues(t *testing.T) {
	play(t, []scenario{
		{"are replaced when due or forced, and not otherwise", func(f *fixture) []step {
			return []step{
				f.firstGeneration(),
				{Name: "a restart", After: 55 * time.Minute, Do: f.restart()},
				{Name: "a label", Do: f.apply(`metadata: {labels: {team: red}}`), Calls: []string{getGenerator, getSecret, getObject, updateSecret, updated, writeStatus}, Check: f.holds("password", "generated-1")},
				{Name: "the interval", After: 5 * time.Minute, Calls: regeneration},
				{Name: "force-sync", Do: f.apply(`metadata: {annotations: {force-sync: "1"}}`), Calls: regeneration, Check: f.holds("password", "generated-3")},
			}
		}},
		{"survive a crash before the status", func(f *fixture) []step {
			return []step{
				{Name: "no status", Do: f.failOnce(writeStatus, errNoReply)},
				f.firstGeneration(),
				{Name: "a restart", Do: f.restart(), Calls: []string{getGenerator, getSecret, getObject, writeStatus}, Check: f.holds("password", "generated-1")},
			}
		}},
		{"survive a foreign key, but not an edit of their own", func(f *fixture) []step {
			return []step{
				f.firstGeneration(),
				{Name: "a foreign key", Do: f.setKey("theirs", "x"), Calls: []string{getGenerator, getSecret, getObject, updateSecret, updated, attention}, Check: f.holds("password", "generated-1")},
				{
					Name:  "their own",
					Do:    f.setKey("password", "mine"),
					Calls: []string{getGenerator, getSecret, getObject, getGenerator, generate, updateSecret, updated, attention, attention, writeStatus},
					Check: f.holds("password", "generated-2"),
				},
			}
		}},
		{"are not made again for an object whose deletion has taken the target", func(f *fixture) []step {
			return []step{
				f.firstGeneration(),
				{
					Name:  "the cache shows the loss of the target first",
					Do:    all(func() { f.Before(getSecret, f.remove) }, func() { f.RemoveSecret("app") }),
					Calls: []string{getGenerator, getSecret, getObject},
				},
			}
		}},
		{"are not owned again by an object that is being deleted without them", func(f *fixture) []step {
			orphan := func() { f.EditSecret("app", func(s *corev1.Secret) { s.OwnerReferences = nil }) }
			return []step{
				f.firstGeneration(),
				{
					Name:  "the deletion comes during a reconcile",
					Do:    all(func() { f.Before(getGenerator, all(f.remove, orphan)) }, f.apply(`metadata: {labels: {team: red}}`)),
					Calls: []string{getGenerator, getSecret, getObject},
					Check: f.holds("password", "generated-1"),
				},
			}
		}},
		{"are not written back over a target that has changed since the decision", func(f *fixture) []step {
			addLabel := func() { f.EditSecret("app", func(s *corev1.Secret) { s.Labels["theirs"] = "x" }) }
			return []step{
				f.firstGeneration(),
				{
					Name:  "a label, and a race",
					Do:    all(func() { f.Before(updateSecret, addLabel) }, f.apply(`metadata: {labels: {team: red}}`)),
					Calls: []string{getGenerator, getSecret, getObject, updateSecret, getGenerator, getSecret, getObject, updateSecret, updated, writeStatus},
					Check: f.holds("password", "generated-1"),
				},
			}
		}},
		{"survive a restore under CreatedOnce", func(f *fixture) []step {
			const once = `refreshPolicy: CreatedOnce`
			return []step{
				f.firstGeneration(once),
				{Name: "restore", Do: f.restart(f.remove, f.spec(once, fromGenerator)), Calls: []string{getGenerator, getSecret, getObject, updateSecret, updated, writeStatus}, Check: f.holds("password", "generated-1")},
			}
		}},
		{"are renewed before they expire, and the old lease is revoked after its grace", func(f *fixture) []step {
			return []step{
				f.withLeases(),
				f.firstGeneration(),
				{Name: "seven minutes", After: 7 * time.Minute},
				{Name: "eight minutes", After: time.Minute, Calls: regeneration},
				{Name: "the grace", After: 2 * time.Minute, Calls: []string{getGenerator, getSecret, getObject, getGenerator, "revoke lease-1", updateSecret, updated}},
			}
		}},
		{"that went with a deleted target are revoked once they are replaced", func(f *fixture) []step {
			return []step{
				f.withLeases(),
				f.firstGeneration(),
				{
					Name:  "delete",
					Do:    func() { f.RemoveSecret("app") },
					Calls: []string{getGenerator, getSecret, getObject, getGenerator, generate, createSecret, created, attention, writeStatus},
				},
				{Name: "the grace", After: 2 * time.Minute, Calls: []string{getGenerator, getSecret, getObject, getGenerator, "revoke lease-1", updateSecret, updated}},
			}
		}},
		{"that could not be written are revoked at once", func(f *fixture) []step {
			return []step{
				f.withLeases(),
				{
					Name:  "apply",
					Do:    all(f.failOnce(createSecret, errQuota), f.spec(fromGenerator)),
					Calls: []string{getGenerator, getSecret, getGenerator, generate, createSecret, getGenerator, "revoke lease-1", writeStatus, failure},
				},
			}
		}},
		{"that may have been written are not revoked", func(f *fixture) []step {
			return []step{
				f.withLeases(),
				{
					Name:  "apply",
					Do:    all(f.failOnce(createSecret, errNoReply), f.spec(fromGenerator)),
					Calls: []string{getGenerator, getSecret, getGenerator, generate, createSecret, writeStatus, failure},
				},
			}
		}},
		{"are not made for an immutable Secret", func(f *fixture) []step {
			return []step{
				f.firstGeneration(`target: {immutable: true}`),
				{Name: "the interval", After: time.Hour, Calls: []string{getGenerator, getSecret, getObject, writeStatus}},
				{Name: "no loop", After: time.Minute},
			}
		}},
	})
}

func TestTemplatesThatDifferAtEachRendering(t *testing.T) {
	// kept notes the Secret's value when it is first called, and later checks whether that has stayed.
	kept := func(f *fixture) func(want bool) func() {
		var first string
		return func(want bool) func() {
			return func() {
				value := f.Data("app")["value"]
				if first == "" {
					first = value
				}
				if value == "" || (value == first) != want {
					f.t.Errorf("the value was %q and is %q; want it kept: %t", first, value, want)
				}
			}
		}
	}
	template := func(action string) string {
		return strings.Replace(`target: {template: {data: {value: '{{ ACTION }}'}}}`, "ACTION", action, 1)
	}
	play(t, []scenario{
		{"random values change only at the interval", func(f *fixture) []step {
			same := kept(f)
			return []step{
				{Name: "apply", Do: f.spec(fromStore, template("randAlphaNum 20")), Calls: []string{getSecret, read, createSecret, created, writeStatus}, Check: same(true)},
				{Name: "an edit of the store", Do: func() { f.Kind("SecretStore").Apply("store", `spec: {refreshInterval: 60}`) }, Calls: []string{getSecret, getObject, read, writeStatus}},
				{Name: "a foreign key", Do: f.setKey("theirs", "x"), Calls: []string{getSecret, getObject, updateSecret, updated, attention}, Check: same(true)},
				{Name: "the interval", After: time.Hour, Calls: []string{getSecret, getObject, read, updateSecret, updated, writeStatus}, Check: same(false)},
			}
		}},
		{"a salted hash changes only with its input", func(f *fixture) []step {
			same := kept(f)
			return []step{
				{Name: "apply", Do: f.spec(fromStore, template("bcrypt .password")), Calls: []string{read, createSecret, created, writeStatus}, Check: same(true)},
				{Name: "a restart", Do: f.restart()},
				{Name: "the interval", After: time.Hour, Calls: []string{read, getSecret, writeStatus}, Check: same(true)},
				{Name: "rotate", Do: f.rotate("db", "two")},
				{Name: "the next", After: time.Hour, Calls: []string{read, getSecret, updateSecret, updated, writeStatus}, Check: same(false)},
			}
		}},
	})
}

func TestASaltedHashOutlivesTheDefaultsInItsTemplate(t *testing.T) {
	inFixture(t, "they are dropped", func(_ *testing.T, f *fixture) {
		f.SetConfigMap("layout", map[string]string{"hash": "{{ bcrypt .password }}"})
		f.do(f.spec(fromStore, `target: {template: {templateFrom: [{target: Data, configMap: {name: layout, items: [{key: hash, templateAs: Values}]}}]}}`))
		unchanged := f.holds("hash", f.Data("app")["hash"])
		f.do(f.spec(`target: {template: {templateFrom: [{configMap: {name: layout, items: [{key: hash}]}}]}}`), unchanged, f.says("SecretSynced", ""))
	})
}
