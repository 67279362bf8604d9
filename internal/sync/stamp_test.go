package sync

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/reconcile/reconciletest"
)

func TestChangesThatARestartHasHidden(t *testing.T) {
	const (
		getLogin  = "get Secret login"
		getSource = "get ConfigMap layout"
		templated = `target: {template: {templateFrom: [{configMap: {name: layout, items: [{key: url}]}}]}}`
	)
	rewrite := []string{read, getSecret, updateSecret, updated, writeStatus}
	editStore := func(f *fixture) func() {
		return func() { f.Kind(api.KindSecretStore).Apply("store", `spec: {refreshInterval: 60}`) }
	}
	setLogin := func(f *fixture, token string) func() {
		return func() {
			f.remote.Credential = "login"
			f.SetKeys("login", map[string]string{"token": token})
		}
	}
	setSource := func(f *fixture, text string) func() {
		return func() { f.SetConfigMap("layout", map[string]string{"url": text}) }
	}
	play(t, []scenario{
		{"a store", func(f *fixture) []step {
			return []step{
				f.firstSync(),
				{Name: "edit", Do: f.restart(f.rotate("db", "two"), editStore(f)), Calls: rewrite, Check: f.holds("password", "two")},
				{Name: "restart again", Do: f.restart()},
			}
		}},
		{"an edit that changes no value is stamped all the same", func(f *fixture) []step {
			return []step{
				f.firstSync(),
				{Name: "edit", Do: editStore(f), Calls: []string{read, writeStatus}},
				{Name: "restart", Do: f.restart()},
			}
		}},
		{"a credential", func(f *fixture) []step {
			return []step{
				{Name: "first sync", Do: all(setLogin(f, "a"), f.spec(fromStore)), Calls: []string{getLogin, read, createSecret, created, writeStatus}},
				{Name: "unchanged", Do: f.restart(), Calls: []string{getLogin}},
				{Name: "changed", Do: f.restart(f.rotate("db", "two"), setLogin(f, "b")), Calls: append([]string{getLogin, getLogin}, rewrite...)},
			}
		}},
		{"a credential that no session has read since the restart", func(f *fixture) []step {
			return []step{
				{Name: "first sync", Do: all(setLogin(f, "a"), f.spec(fromStore)), Calls: []string{getLogin, read, createSecret, created, writeStatus}},
				{Name: "restart", Do: f.restart(), Calls: []string{getLogin}},
				{Name: "changed", Do: all(f.rotate("db", "two"), setLogin(f, "b")), Calls: append([]string{getLogin, getLogin}, rewrite...)},
			}
		}},
		{"a template source", func(f *fixture) []step {
			return []step{
				{Name: "first sync", Do: all(setSource(f, "a:{{ .password }}"), f.spec(fromStore, templated)), Calls: []string{getSource, read, createSecret, created, writeStatus}},
				{Name: "unchanged", Do: f.restart(), Calls: []string{getSource}},
				{Name: "changed", Do: f.restart(setSource(f, "b:{{ .password }}")), Calls: append([]string{getSource, getSource}, rewrite...), Check: f.holds("url", "b:one")},
			}
		}},
		{"OnChange follows no store", func(f *fixture) []step {
			return []step{f.firstSync(`refreshPolicy: OnChange`), {Name: "edit", Do: f.restart(f.rotate("db", "two"), editStore(f))}}
		}},
		{"random values stay", func(f *fixture) []step {
			return []step{
				{Name: "first sync", Do: f.spec(fromStore, `target: {template: {data: {key: "{{ randAlpha 8 }}"}}}`), Calls: []string{getSecret, read, createSecret, created, writeStatus}},
				{Name: "edit", Do: f.restart(editStore(f)), Calls: []string{getSecret, getObject, read, writeStatus}},
			}
		}},
	})
}

func TestFetchedKeysBesideValuesThatCannotBeMadeTwice(t *testing.T) {
	const mixed = `secretStoreRef: {name: store}, data: [{secretKey: user, remoteRef: {key: db}}], ` + fromGenerator
	looks := []string{getGenerator, getSecret, getObject}
	then := func(calls ...string) []string { return slices.Concat(looks, calls) }
	catchUp := then(read, getGenerator, updateSecret, updated, writeStatus)
	editStore := func(f *fixture) func() {
		return func() { f.Kind(api.KindSecretStore).Apply("store", `spec: {refreshInterval: 60}`) }
	}
	firstSync := func(f *fixture, fields ...string) step {
		return step{
			Name:  "first sync",
			Do:    f.spec(append(fields, mixed)...),
			Calls: []string{getGenerator, getSecret, read, getGenerator, generate, createSecret, created, writeStatus},
		}
	}
	notify := func(f *fixture) func() {
		return func() {
			f.reconciler.Notify(map[kube.Key]Notification{reconciletest.Key("app"): {Key: "db", Settled: true}})
		}
	}
	deny := func(f *fixture) func() {
		return f.failOnce(read, providers.Errorf(providers.PermissionDenied, "denied"))
	}
	// The token is due at eight minutes and ends at ten. After these retries the back-off would pass both.
	longOutage := func(f *fixture) []step {
		steps := []step{f.withLeases(), firstSync(f), {Name: "event", Do: all(deny(f), notify(f)), Calls: then(read, writeStatus, failure)}}
		for _, seconds := range []int{2, 3, 5, 10, 20, 40, 80, 160} {
			steps = append(steps, step{Name: "deny", Do: deny(f)}, step{Name: "a retry", After: time.Duration(seconds) * time.Second, Calls: then(read)})
		}
		return steps
	}
	renewal := then(read, getGenerator, generate, updateSecret, updated, writeStatus)
	play(t, []scenario{
		{"follow the store, also across a restart", func(f *fixture) []step {
			return []step{
				firstSync(f),
				{Name: "edit", Do: f.restart(f.rotate("db", "two"), editStore(f)), Calls: catchUp, Check: f.holds("user", "two", "password", "generated-1")},
				{Name: "restart again", Do: f.restart()},
			}
		}},
		{"follow a change event, which does not put off the next generation", func(f *fixture) []step {
			return []step{
				firstSync(f),
				{Name: "event", After: 50 * time.Minute, Do: all(f.rotate("db", "two"), notify(f)), Calls: then(read, getGenerator, updateSecret, updated), Check: f.holds("user", "two", "password", "generated-1")},
				{Name: "the interval", After: 10 * time.Minute, Calls: then(read, getGenerator, generate, updateSecret, updated, writeStatus), Check: f.holds("user", "two", "password", "generated-2")},
			}
		}},
		{"are read again after a failure", func(f *fixture) []step {
			down := f.failOnce(read, providers.Errorf(providers.Unavailable, "down"))
			return []step{
				firstSync(f),
				{Name: "edit", Do: all(down, f.rotate("db", "two"), editStore(f)), Calls: then(read, writeStatus, failure)},
				{Name: "the retry", After: 2 * time.Second, Calls: catchUp, Check: f.holds("user", "two", "password", "generated-1")},
			}
		}},
		{"follow a change event whose first write has met a conflict", func(f *fixture) []step {
			addLabel := func() { f.EditSecret("app", func(s *corev1.Secret) { s.Labels["theirs"] = "x" }) }
			attempt := then(read, getGenerator, updateSecret)
			return []step{
				firstSync(f),
				{
					Name:  "event",
					Do:    all(func() { f.Before(updateSecret, addLabel) }, f.rotate("db", "two"), notify(f)),
					Calls: slices.Concat(attempt, attempt, []string{updated}),
					Check: f.holds("user", "two", "password", "generated-1"),
				},
			}
		}},
		{"follow a change event that comes together with an edit of the interval", func(f *fixture) []step {
			return []step{
				firstSync(f),
				{
					Name:  "one release",
					Do:    all(f.rotate("db", "two"), f.spec(`refreshInterval: 2h`), notify(f)),
					Calls: slices.Concat(then(updateSecret, updated, writeStatus), then(read, getGenerator, updateSecret, updated)),
					Check: f.holds("user", "two", "password", "generated-1"),
				},
			}
		}},
		{"do not put off a renewal while they cannot be read", func(f *fixture) []step {
			return append(longOutage(f), step{Name: "eight minutes", After: 161 * time.Second, Calls: renewal})
		}},
		{"do not let a token expire if they can be read again before its end", func(f *fixture) []step {
			return append(longOutage(f),
				step{Name: "deny", Do: deny(f)},
				step{Name: "eight minutes", After: 161 * time.Second, Calls: then(read)},
				step{Name: "deny", Do: deny(f)},
				step{Name: "halfway to the end", After: time.Minute, Calls: then(read)},
				step{Name: "halfway again", After: 30 * time.Second, Calls: renewal},
			)
		}},
		{"have throttling waited out only until a token must be renewed", func(f *fixture) []step {
			throttle := step{Name: "throttle", Do: f.failOnce(read, providers.Errorf(providers.Throttled, "slow down"))}
			steps := []step{f.withLeases(), firstSync(f, `refreshInterval: 5m`), throttle, {Name: "the interval", After: 5 * time.Minute, Calls: then(read)}}
			for _, seconds := range []int{2, 3, 5, 10, 20, 40, 80} {
				steps = append(steps, throttle, step{Name: "a retry", After: time.Duration(seconds) * time.Second, Calls: then(read)})
			}
			return append(steps,
				throttle,
				step{Name: "halfway to the end", After: 70 * time.Second, Calls: then(read, writeStatus, failure)},
				step{Name: "halfway again", After: 35 * time.Second, Calls: renewal},
			)
		}},
		{"wait for the interval if a template source gains a random key", func(f *fixture) []step {
			const templated = `target: {template: {templateFrom: [{configMap: {name: layout, items: [{key: keys, templateAs: KeysAndValues}]}}]}}`
			setSource := func(text string) func() {
				return func() {
					f.SetConfigMap("layout", map[string]string{"keys": "{{ $p := randAlpha 8 }}pin: {{ $p }}" + text})
				}
			}
			return []step{
				{Name: "first sync", Do: all(setSource(""), f.spec(fromStore, templated)), Calls: []string{"get ConfigMap layout", getSecret, read, createSecret, created, writeStatus}},
				{Name: "edit", Do: setSource("\nurl: db/{{ $p }}"), Calls: []string{"get ConfigMap layout", getSecret, getObject, read}},
			}
		}},
		{"do not take a random value with them when they go", func(f *fixture) []step {
			const deletes = `target: {deletionPolicy: Delete, template: {mergePolicy: Merge, data: {pin: "{{ randAlpha 8 }}"}}}`
			return []step{
				{Name: "first sync", Do: f.spec(fromStore, deletes), Calls: []string{getSecret, read, createSecret, created, writeStatus}},
				{Name: "event", Do: all(f.rotate("db", ""), notify(f)), Calls: []string{getSecret, getObject, read}},
			}
		}},
		{"wait for the interval beside a salted hash", func(f *fixture) []step {
			const salted = `target: {template: {mergePolicy: Merge, data: {hash: "{{ .password | bcrypt }}"}}}`
			return []step{firstSync(f, salted), {Name: "event", Do: notify(f), Calls: []string{getGenerator, getSecret}}}
		}},
		{"wait for the interval if a generated value has been edited under Orphan", func(f *fixture) []step {
			return []step{
				firstSync(f, `target: {creationPolicy: Orphan}`),
				{Name: "their own key", Do: f.setKey("password", "mine")},
				{Name: "edit", Do: all(f.rotate("db", "two"), editStore(f)), Calls: []string{getGenerator, getSecret}, Check: f.holds("user", "one", "password", "mine")},
			}
		}},
		{"follow a template source, whose random keys stay", func(f *fixture) []step {
			const templated = `target: {template: {templateFrom: [{configMap: {name: layout, items: [{key: url}, {key: pin}]}}]}}`
			setSource := func(url, pin string) func() {
				return func() { f.SetConfigMap("layout", map[string]string{"url": url, "pin": pin}) }
			}
			var drawn string
			return []step{
				{
					Name:  "first sync",
					Do:    all(setSource("a:{{ .password }}", "{{ randAlpha 8 }}"), f.spec(fromStore, templated)),
					Calls: []string{"get ConfigMap layout", getSecret, read, createSecret, created, writeStatus},
					Check: func() { drawn = f.Data("app")["pin"] },
				},
				{
					Name:  "edit",
					Do:    setSource("b:{{ .password }}", "{{ randAlpha 9 }}"),
					Calls: []string{"get ConfigMap layout", getSecret, getObject, read, updateSecret, updated, writeStatus},
					Check: func() { f.holds("url", "b:one", "pin", drawn)() },
				},
			}
		}},
	})
}

func TestThrottling(t *testing.T) {
	throttle := func(f *fixture, times int) func() {
		return func() {
			for range times {
				f.FailOnce(read, providers.Errorf(providers.Throttled, "too many requests"))
			}
		}
	}
	play(t, []scenario{
		{"a routine refresh waits for one interval before it reports", func(f *fixture) []step {
			return []step{
				f.firstSync(`refreshInterval: 1m`),
				{Name: "throttle", Do: throttle(f, 3)},
				{Name: "the interval", After: time.Minute, Calls: []string{read}},
				{Name: "a retry", After: 50 * time.Second, Calls: []string{read}, Check: f.says("SecretSynced", "")},
				{Name: "too long", After: 10 * time.Second, Calls: []string{read, writeStatus, failure}, Check: f.says("SecretSyncedError", "too many requests")},
				{Name: "it ends", After: 10 * time.Second, Calls: []string{read, getSecret, writeStatus}},
				{Name: "throttle again", Do: throttle(f, 1)},
				{Name: "the wait starts anew", After: time.Minute, Calls: []string{read}},
			}
		}},
		{"an edit reports at once", func(f *fixture) []step {
			return []step{
				f.firstSync(),
				{Name: "edit", Do: all(throttle(f, 1), f.spec(`refreshInterval: 2h`)), Calls: []string{read, writeStatus, failure}},
			}
		}},
	})
}
