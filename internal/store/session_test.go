package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
)

func TestWhoseCredentialsAreUsed(t *testing.T) {
	for name, test := range map[string]struct {
		id          ID
		spec        string
		team, other string
	}{
		"a cluster store with a namespace": {clusterStore, specWith("team", ""), "[ann's a v0]", "[ann's a v0]"},
		"a referent cluster store":         {clusterStore, specWith("", ""), "[ann's a v0]", "[bob's a v0]"},
		"a store that reaches out":         {teamStore, specWith("other", ""), "[bad spec]", "[bad spec]"},
		"conditions by name":               {clusterStore, specWith("team", `,"conditions":[{"namespaces":["team"]}]`), "[ann's a v0]", "[denied]"},
		"conditions by label":              {clusterStore, specWith("team", `,"conditions":[{"namespaceSelector":{"matchLabels":{"name":"other"}}}]`), "[denied]", "[ann's a v0]"},
		"an empty condition":               {clusterStore, specWith("team", `,"conditions":[{}]`), "[denied]", "[denied]"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				// With one notOlderThan, the second read would be shared if it could be.
				notOlderThan := time.Now()
				w.spec = test.spec
				w.want(w.read(test.id, "team", notOlderThan, "a"), test.team)
				w.want(w.read(test.id, "other", notOlderThan, "a"), test.other)
			})
		})
	}
}

func TestOnlyChangedCredentialsRetireASession(t *testing.T) {
	inWorld(t, func(w *world) {
		w.spec = specWith("", "")
		notOlderThan := time.Now()
		w.read(clusterStore, "team", notOlderThan, "a")
		w.read(clusterStore, "other", notOlderThan, "a")
		w.change(func() { w.logins["other"] = "eve" })
		w.want(w.MarkStale(kube.Ref{Kind: "Secret", Namespace: "team", Name: "unrelated"}), "[]")
		w.want(len(w.MarkStale(kube.Ref{Kind: "Secret"})), "2")
		changed, err := w.Revalidate(w.Context(), clusterStore)
		w.want(fmt.Sprint(changed, err), "[other] <nil>")
		w.want(w.read(clusterStore, "other", notOlderThan, "a"), "[eve's a v0]")
		w.Forget(clusterStore)
		w.want(w.MarkStale(kube.Ref{Kind: "Secret"}), "[]")
	})
}

func TestASyncThatOutlastsItsStoreLeavesNoSession(t *testing.T) {
	inWorld(t, func(w *world) {
		handle, err := w.Open(w.Context(), teamStore, "team")
		if err != nil {
			w.Fatal(err)
		}
		w.Forget(teamStore)
		if _, err := handle.Start(w.Context(), time.Now(), providers.Ref{Key: "a"}).Wait(w.Context()); err != nil {
			w.Fatal(err)
		}
		time.Sleep(time.Hour)
		w.want(w.MarkStale(kube.Ref{Kind: "Secret"}), "[]")
		w.change(func() { w.want(w.closed, "1") })
	})
}

// vanishingStore has its store deleted just after the first read of it.
type vanishingStore struct {
	*world
	gone bool
}

func (c *vanishingStore) Store(ctx context.Context, id ID) (*Object, error) {
	if c.gone {
		return nil, nil
	}
	c.gone = true
	defer c.Forget(id)
	return c.world.Store(ctx, id)
}

func TestAStoreThatIsDeletedWhileItIsOpenedStaysForgotten(t *testing.T) {
	inWorld(t, func(w *world) {
		w.cluster = &vanishingStore{world: w}
		w.want(w.readNow("a"), "[invalid]")
		w.want(len(w.stores), "0")
	})
}

// forgetfulCluster has its store deleted while a credential is read.
type forgetfulCluster struct{ *world }

func (c forgetfulCluster) Read(ctx context.Context, ref kube.Ref) (*providers.Object, error) {
	c.Forget(teamStore)
	return c.world.Read(ctx, ref)
}

func TestNoSessionIsKeptForAStoreThatGoesWithItsCredentials(t *testing.T) {
	inWorld(t, func(w *world) {
		w.readNow("a")
		w.change(func() { delete(w.logins, "team") })
		w.sessionsOf(teamStore)[0].resolver.cluster = forgetfulCluster{w}
		w.MarkStale(kube.Ref{Kind: "Secret"})
		_, err := w.Revalidate(w.Context(), teamStore)
		w.want(err, "<nil>")
		time.Sleep(time.Hour)
		w.change(func() { w.want(w.closed, "1") })
	})
}

type editedStore struct{ *world }

func (editedStore) Store(context.Context, ID) (*Object, error) {
	return &Object{UID: "1", Generation: 2, Spec: []byte(specWith("other", ""))}, nil
}

func TestASessionIsKeptForCleanUpOnlyWhileThatCanUseIt(t *testing.T) {
	for name, end := range map[string]func(w *world){
		"its time is up":       func(*world) { time.Sleep(lastSessionLife) },
		"its store is deleted": func(w *world) { w.Forget(clusterStore) },
		"its store is edited": func(w *world) {
			w.cluster = editedStore{w}
			w.Serves(w.Context(), clusterStore)
		},
		"its namespace goes": func(w *world) { w.ForgetNamespace("team") },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.spec = specWith("", "")
				w.read(clusterStore, "team", time.Now(), "a")
				w.change(func() { delete(w.logins, "team") })
				w.MarkStale(kube.Ref{Kind: "Secret", Namespace: "team", Name: "login"})
				changed, err := w.Revalidate(w.Context(), clusterStore)
				w.want(fmt.Sprint(changed, err), "[team] <nil>")
				closedAfter := func(wait time.Duration, want string) {
					time.Sleep(wait)
					w.change(func() { w.want(w.closed, want) })
				}
				closedAfter(time.Minute, "0")
				end(w)
				closedAfter(time.Minute, "1")
				closedAfter(time.Hour, "1")
			})
		})
	}
}

func TestAuthenticationBacksOff(t *testing.T) {
	for name, test := range map[string]struct {
		class        providers.Class
		call, result string
	}{
		"refused":                   {providers.PermissionDenied, "check", "[denied]"},
		"answered with a not-found": {providers.NotFound, "check", "[invalid]"},
		"rejected when it is used":  {providers.Unauthenticated, "get", "[rejected]"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.failWith(test.class, test.call)
				for range 100 {
					w.want(w.readNow("a"), test.result)
					time.Sleep(100 * time.Millisecond)
				}
				if checks := w.count("check")[0]; checks < 3 || checks > 8 {
					t.Errorf("100 syncs authenticated %d times", checks)
				}
				w.failWith(test.class)
				time.Sleep(maxAuthBackoff)
				w.want(w.readNow("a"), "[ann's a v0]")
			})
		})
	}
}

func TestALaterFailedCheckStopsNoRead(t *testing.T) {
	inWorld(t, func(w *world) {
		w.readNow("a")
		w.failWith(providers.Unavailable, "check")
		verdict, _ := w.Check(w.Context(), teamStore)
		w.want(verdict.Err, "injected")
		w.want(w.readNow("a"), "[ann's a v0]")
	})
}

func TestOtherClassesAreLeftAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.spec = specWith("", `,"controller":"elsewhere"`)
		if _, err := w.Check(w.Context(), teamStore); !errors.Is(err, ErrOtherClass) || w.Serves(w.Context(), teamStore) {
			t.Errorf("checking gave %v", err)
		}
	})
}

func TestParse(t *testing.T) {
	registry := providers.NewRegistry(providers.Provider{Name: "fake"})
	for more, want := range map[string]string{
		`"refreshInterval":300`:                         "5m0s []",
		`"refreshInterval":"90s"`:                       "1m30s []",
		`"refreshInterval":"1d"`:                        `spec.refreshInterval: "1d" is not a duration`,
		`"refreshInterval":-1`:                          "spec.refreshInterval: must not be negative",
		`"conditions":[{"namespaceRegexes":["("]}]`:     "spec.conditions[0].namespaceRegexes[0]: error parsing",
		`"conditions":[{"namespaceRegexes":["prod"]}]`:  "0s []",
		`"conditions":[{"namespaceRegexes":["^a-.*"]}]`: "0s []",
		`"later":true`:                                  `unknown field "later"`,
		`"provider":{"aws":{}}`:                         "needs exactly one provider, and has 2",
	} {
		definition, err := Parse(api.KindClusterSecretStore, []byte(`{"provider":{"fake":{}},`+more+`}`), registry)
		if got := fmt.Sprint(definition.CheckInterval, definition.Warnings, err); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", more, got, want)
		}
	}
	if _, err := Parse(api.KindSecretStore, []byte(`{"provider":{"chef":{}}}`), registry); !errors.Is(err, ErrUnsupported) {
		t.Errorf("an unknown provider gave %v", err)
	}
}
