package sync

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"syncd/internal/api"
	"syncd/internal/sync/history"
	"syncd/internal/sync/remotetest"
)

const listStates = "list GeneratorState"

// takeOverFromESO leaves values without a record, and a GeneratorState for each lease of the first entry.
func (f *fixture) takeOverFromESO(spec string, leases ...string) {
	f.do(f.spec(spec))
	for _, lease := range leases {
		f.remote.LeaveState(api.KindExternalSecret, "app", "0", lease)
	}
	f.remote.LeaveState(api.KindExternalSecret, "other", "0", "of-another-object")
	f.Kind(remotetest.GeneratorKind).Apply("dice", `spec: {ttl: 100h}`)
	f.do(f.asESOLeftIt())
}

// wantRevoked lets time pass, and checks which leases have been revoked since the last check.
func (f *fixture) wantRevoked(after time.Duration, want ...string) {
	f.t.Helper()
	f.do(func() { f.Clock.Step(after) })
	var revoked []string
	for _, call := range f.TakeCalls() {
		if lease, ok := strings.CutPrefix(call, "revoke "); ok {
			revoked = append(revoked, lease)
		}
	}
	slices.Sort(revoked)
	if !slices.Equal(revoked, want) {
		f.t.Errorf("%q are revoked, want %q", revoked, want)
	}
}

func TestCredentialsThatESOMade(t *testing.T) {
	inFixture(t, "are revoked once, after their replacement and its grace", func(_ *testing.T, f *fixture) {
		f.takeOverFromESO(fromGenerator, "eso-1", "eso-2")
		f.wantRevoked(30 * time.Minute)
		f.do(f.apply(forceSync), f.restart(), f.holds("password", "generated-2"))
		f.wantRevoked(time.Minute)
		f.wantRevoked(time.Minute, "eso-1", "eso-2")
		f.wantRevoked(time.Hour)
		f.wantRevoked(2*time.Minute, "lease-2")
	})
	inFixture(t, "stay while their values are kept", func(_ *testing.T, f *fixture) {
		f.takeOverFromESO(fromGenerator, "eso-1")
		f.do(f.spec(entries(`{sourceRef: {generatorRef: {kind: Token, name: dice}}}`, generatorEntry("coin", "second"))))
		f.do(f.holds("password", "generated-1", "second", "generated-2"))
		f.wantRevoked(10 * time.Minute)
		f.do(f.apply(forceSync))
		f.wantRevoked(2*time.Minute, "eso-1")
	})
	inFixture(t, "stay if the new values are not written", func(_ *testing.T, f *fixture) {
		f.takeOverFromESO(fromGenerator, "eso-1")
		f.do(f.spec(`target: {immutable: true}`), f.apply(forceSync), f.holds("password", "generated-1"))
		f.wantRevoked(10 * time.Minute)
	})
	inFixture(t, "are not forgotten when the listing fails", func(_ *testing.T, f *fixture) {
		f.takeOverFromESO(fromGenerator, "eso-1")
		f.do(f.failOnce(listStates, errors.New("the API server is down")), f.apply(forceSync), f.holds("password", "generated-1"))
		f.wantRevoked(2 * time.Second)
		f.wantRevoked(2*time.Minute, "eso-1")
	})
	inFixture(t, "are reported, until they are replaced, by a daemon that may not list them", func(t *testing.T, f *fixture) {
		denied := apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))
		f.takeOverFromESO(fromGenerator, "eso-1")
		f.TakeCalls()
		f.do(f.failOnce(listStates, denied), f.apply(forceSync), f.holds("password", "generated-2"))
		if calls := f.TakeCalls(); !slices.Contains(calls, attention) {
			t.Errorf("there is no warning among %q", calls)
		}
		f.do(f.failOnce(listStates, denied), f.apply(`metadata: {annotations: {force-sync: again}}`), f.holds("password", "generated-3"))
		if calls := f.TakeCalls(); slices.Contains(calls, attention) {
			t.Errorf("there is another warning among %q", calls)
		}
	})
	inFixture(t, "are reported if their state cannot be read", func(t *testing.T, f *fixture) {
		f.takeOverFromESO(fromGenerator, "")
		f.TakeCalls()
		f.do(f.apply(forceSync), f.holds("password", "generated-2"))
		if calls := f.TakeCalls(); !slices.Contains(calls, attention) {
			t.Errorf("there is no warning among %q", calls)
		}
	})
	inFixture(t, "cannot be rolled back to", func(t *testing.T, f *fixture) {
		f.do(f.apply(`metadata: {annotations: {syncd/history: "2"}}`))
		f.takeOverFromESO(fromGenerator, "eso-1")
		f.do(f.apply(forceSync))
		kept, err := history.List(t.Context(), f.Cluster, f.objects.Key("app").Namespace, "app")
		if err != nil || len(kept) != 1 {
			t.Fatalf("the history is %v: %v", kept, err)
		}
		if _, err := kept.Restorable(kept[0].Number); err == nil {
			t.Error("a rollback would bring the revoked credential back")
		}
	})
}
