package notification

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/sync"
)

// aRound is a little more than the interval, which counts from the end of a listing.
const aRound = time.Minute + 3*time.Second

func TestListing(t *testing.T) {
	inFixture(t, "10,000 secrets take 100 requests a round", func(f *fixture) {
		for i := range 10_000 {
			f.put(fmt.Sprint("db-", i))
		}
		f.pass(time.Minute)
		for i := range 50 {
			f.read(fmt.Sprint("app-", i), key(fmt.Sprint("db-", i*200)))
		}
		f.watch()
		f.pass(10 * time.Second)
		f.expect("at first", 100)
		f.put("db-9800")
		f.put("db-1")
		f.pass(aRound)
		got := f.expect("after a rotation", 100, "app-49")
		if want := (sync.Notification{Key: "db-9800", Version: "ii"}); got[f.objects.Key("app-49")] != want {
			f.t.Errorf("the notification is %+v, want %+v", got, want)
		}
	})
	inFixture(t, "new, deleted and re-tagged secrets reach those that they concern", func(f *fixture) {
		f.put("db", "team", "red")
		f.put("api")
		f.pass(time.Minute)
		f.read("keyed", key("db"))
		f.read("named", find("name: {regexp: ^api}"))
		f.read("tagged", find("tags: {team: red}"))
		f.read("waiting", key("late"))
		f.read("generated", key("db")+", dataFrom: [{sourceRef: {generatorRef: {kind: Password, name: p}}}]")
		f.objects.Apply("elsewhere", "spec: {secretStoreRef: {name: main-2}, "+key("db")+"}")
		f.stores.Apply("main-2", unwatched)
		f.watch()
		f.expect("at first, for what may have been deleted", 1, "named", "tagged", "waiting")
		for _, step := range []struct {
			name    string
			do      func()
			objects []string
		}{
			{"nothing", func() {}, nil},
			{"a secret that nobody reads", func() { f.put("other", "team", "blue") }, nil},
			{"a new match", func() { f.put("api-2") }, []string{"named"}},
			{"a tag is added", func() { f.put("other", "team", "red") }, []string{"tagged"}},
			{"a tag is removed", func() { f.put("other") }, []string{"tagged"}},
			{"a missing secret arrives", func() { f.put("late") }, []string{"waiting"}},
			{"a secret is deleted", func() { delete(f.secrets, "db") }, []string{"generated", "keyed", "tagged"}},
		} {
			step.do()
			f.pass(aRound)
			f.expect(step.name, 1, step.objects...)
		}
	})
	inFixture(t, "a restart refreshes only what has changed", func(f *fixture) {
		for _, name := range []string{"same", "rotated", "deleted"} {
			f.put(name)
			f.pass(10 * time.Second)
			f.read(name, key(name))
		}
		f.watch()
		f.expect("before", 1)
		f.stop()
		f.expectUp("on stand-by", "none")
		f.Restart()
		f.put("rotated")
		delete(f.secrets, "deleted")
		f.pass(time.Hour / 10)
		f.expect("on stand-by", 0)
		f.start()
		f.expect("after", 1, "deleted", "rotated")
	})
	inFixture(t, "a change between a new object's read and the next listing", func(f *fixture) {
		f.put("db")
		f.put("api")
		f.pass(time.Minute)
		f.read("old", key("db"))
		f.watch()
		f.expect("before", 1)
		f.read("current", key("db"))
		f.read("overtaken", key("api"))
		f.put("api")
		f.pass(aRound)
		f.expect("after", 1, "overtaken")
	})
}

func TestAFailedListing(t *testing.T) {
	inFixture(t, "notifies nobody, backs off and shows on the store", func(f *fixture) {
		for i := range 2 * pageSize {
			f.put(fmt.Sprintf("db-%03d", i))
		}
		f.pass(time.Minute)
		f.read("first", key("db-000"))
		f.read("last", key("db-199"))
		f.watch()
		f.pass(time.Second)
		f.expect("at first", 2)
		f.expectUp("at first", "1")

		f.put("db-000")
		f.failAt = pageSize
		f.failure = providers.Errorf(providers.PermissionDenied, "may not list")
		f.pass(20 * time.Minute)
		f.expect("after 1, 3, 7 and 14 minutes", 4*2)
		f.expectUp("while it fails", "0")
		if events := f.Events(); strings.Count(events, "WatchFailed") != 1 || !strings.Contains(events, "may not list") {
			f.t.Errorf("the events are:\n%s", events)
		}

		f.failure = nil
		f.pass(90 * time.Second)
		f.expect("once it works", 2, "first")
		f.expectUp("once it works", "1")
	})
}

func TestTheAnnotation(t *testing.T) {
	inFixture(t, "comes and goes", func(f *fixture) {
		f.stores.Apply("main", unwatched)
		f.read("app", key("db"))
		f.pass(aRound)
		f.expect("without it", 0)
		f.watch()
		f.expect("with it", 1, "app")
		f.stores.Apply("main", "metadata: {annotations: {syncd/watch: null}}")
		f.pass(aRound)
		f.expect("after it", 0)
		f.expectUp("after it", "none")
		if f.Clock.Waiters() > 0 {
			f.t.Errorf("%d timers are left", f.Clock.Waiters())
		}
	})
	inFixture(t, "lists only while the store has users", func(f *fixture) {
		f.watch()
		f.pass(10 * time.Second)
		f.expect("unused", 0)
		f.read("app", key("db"))
		f.pass(time.Second)
		f.expect("used", 1, "app")
		f.objects.Delete("app")
		f.pass(2 * aRound)
		f.expect("unused again", 0)
	})
	for _, test := range []struct{ value, provider, want string }{
		{"soon", fakeStore, `"soon" is not a duration of at least 5s`},
		{"1s", fakeStore, `"1s" is not a duration of at least 5s`},
		{"true", fakeStore, "write one such as 1m"},
		{"", fakeStore, "is not a duration"},
		{"-1m", fakeStore, "is not a duration"},
		{"1m", ps, "only the service SecretsManager can be watched"},
		{"1m", "gcpsm: {projectID: shop}", "the gcpsm provider cannot be watched"},
	} {
		inFixture(t, "refuses "+test.value, func(f *fixture) {
			f.read("app", key("db"))
			f.stores.Apply("main", fmt.Sprintf("{metadata: {annotations: {syncd/watch: %q}}, spec: {provider: {%s}}}", test.value, test.provider))
			f.pass(time.Second)
			f.expect(test.value, 0)
			f.expectUp(test.value, "0")
			if events := f.Events(); !strings.Contains(events, "metadata.annotations[syncd/watch]: ") || !strings.Contains(events, test.want) {
				f.t.Errorf("the events are:\n%s", events)
			}
		})
	}
}

func TestClusterStores(t *testing.T) {
	arrange := func(f *fixture) {
		for _, namespace := range []string{"red", "blue", "barred"} {
			f.objects.Apply(namespace, "{metadata: {namespace: "+namespace+", name: app}, spec: {secretStoreRef: {kind: ClusterSecretStore, name: all}, "+key("db")+"}}")
		}
		stores := f.Kind(api.KindClusterSecretStore)
		stores.Apply("all", strings.Replace(everyOne, "spec: {", "spec: {conditions: [{namespaces: [red, blue]}], ", 1))
		f.pass(time.Second)
	}
	inFixture(t, "with one identity list once", func(f *fixture) {
		f.put("db")
		f.pass(time.Minute)
		arrange(f)
		f.expect("at first", 1)
	})
	inFixture(t, "that authenticate for each namespace list for each", func(f *fixture) {
		f.perNamespace = true
		f.put("red:db")
		f.put("blue:db")
		f.pass(time.Minute)
		arrange(f)
		// The first listing may be what shows that the store has a session for each namespace.
		f.expect("at first", min(max(f.requests, 2), 3))
		f.put("red:db")
		f.pass(aRound)
		f.expect("after a change for one", 2, "red/app")
	})
}

func TestFollowing(t *testing.T) {
	arrange := func(f *fixture) {
		f.stream = make(chan streamItem)
		f.put("db")
		f.put("api")
		f.pass(time.Minute)
		f.read("app", key("db"))
		f.read("other", key("api"))
		f.watch()
		f.expect("at first", 1)
	}
	inFixture(t, "resumes, and lists again only once its place is lost", func(f *fixture) {
		arrange(f)
		f.stream <- streamItem{name: "db"}
		f.expect("after a change", 0, "app")
		f.pass(5 * time.Minute)
		f.stream <- streamItem{}
		f.expect("after the end of a stream", 0)
		f.put("api")
		f.stream <- streamItem{err: providers.ErrPositionLost}
		f.expect("after a gap", 1, "other")
		if want := []string{"listed", "after db", "listed"}; !slices.Equal(f.positions, want) {
			f.t.Errorf("it followed from %q, want %q", f.positions, want)
		}
	})
	inFixture(t, "backs off from a server that ends every stream at once", func(f *fixture) {
		arrange(f)
		close(f.stream)
		f.pass(5 * time.Minute)
		if len(f.positions) > 11 {
			f.t.Errorf("%d streams in five minutes", len(f.positions))
		}
	})
	inFixture(t, "reads a flood at its own pace", func(f *fixture) {
		arrange(f)
		taken := 0
		for start := f.Clock.Now(); f.Clock.Since(start) < 10*time.Second; synctest.Wait() {
			select {
			case f.stream <- streamItem{name: "db"}:
				taken++
			default:
				f.Clock.Step(20 * time.Millisecond)
			}
		}
		if most := changeBurst + 10*changesPerSecond + 1; taken > most {
			f.t.Errorf("it took %d events in 10 s, want at most %d", taken, most)
		}
	})
}
