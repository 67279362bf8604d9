package store

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"syncd/internal/providers"
)

func TestAReadIsSharedOnlyIfItIsFreshEnough(t *testing.T) {
	inWorld(t, func(w *world) {
		notOlderThan := time.Now()
		w.want(w.read(teamStore, "team", notOlderThan, "a"), "[ann's a v0]")
		w.change(func() { w.version++ })
		w.want(w.read(teamStore, "team", notOlderThan, "a"), "[ann's a v0]")
		w.want(w.readNow("a"), "[ann's a v1]")
		w.want(w.count("get"), "[2]")
		time.Sleep(2 * keepFor)
		w.want(w.retained.Load(), "0")
	})
}

func TestMetadataIsNotAskedOfAProviderThatWouldGiveTheValue(t *testing.T) {
	inWorld(t, func(w *world) {
		handle, err := w.Open(w.Context(), teamStore, "team")
		if err != nil {
			t.Fatal(err)
		}
		_, err = handle.Start(w.Context(), time.Now(), providers.Ref{Key: "a", Metadata: true}).Wait(w.Context())
		if !providers.Is(err, providers.InvalidSpec) || !strings.Contains(err.Error(), "metadataPolicy: the gitlab provider") {
			t.Errorf("the read gave %v", err)
		}
		w.want(w.count("get"), "[0]")
	})
}

func TestNoReadIsOlderThanItsTrigger(t *testing.T) {
	inWorld(t, func(w *world) {
		random := rand.New(rand.NewPCG(1, 2))
		var readers sync.WaitGroup
		for version := range 1000 {
			w.change(func() { w.version = version })
			time.Sleep(time.Duration(1+random.IntN(9)) * time.Millisecond)
			key := fmt.Sprint("k", random.IntN(3))
			notOlderThan := time.Now()
			readers.Go(func() {
				var got int
				if _, err := fmt.Sscanf(w.read(teamStore, "team", notOlderThan, key)[0], "ann's "+key+" v%d", &got); err != nil || got < version {
					t.Errorf("a sync triggered at version %d read %d (%v)", version, got, err)
				}
			})
			time.Sleep(time.Nanosecond)
		}
		readers.Wait()
		if calls := w.count("")[0]; calls > 60 {
			t.Errorf("a stream of 1000 syncs on three keys made %d requests", calls)
		}
	})
}

func TestBatches(t *testing.T) {
	for name, test := range map[string]struct {
		class    providers.Class
		failing  []string
		results  string
		calls    string // batches and single reads
		nextTime string
	}{
		"all answered":             {results: "[ann's a v0 ann's b v0 ann's c v0]", calls: "[1 0]", nextTime: "[1 0]"},
		"a missing key":            {providers.NotFound, []string{"get b"}, "[ann's a v0 not found ann's c v0]", "[1 1]", "[1 1]"},
		"a denied name":            {providers.PermissionDenied, []string{"get b"}, "[ann's a v0 denied ann's c v0]", "[1 3]", "[1 1]"},
		"a denied batch action":    {providers.PermissionDenied, []string{"batch"}, "[ann's a v0 ann's b v0 ann's c v0]", "[1 3]", "[0 3]"},
		"a batch says not found":   {providers.NotFound, []string{"batch"}, "[ann's a v0 ann's b v0 ann's c v0]", "[1 3]", "[1 3]"},
		"only batches throttled":   {providers.Throttled, []string{"batch"}, "[throttled throttled throttled]", "[3 0]", "[3 0]"},
		"everything throttled":     {providers.Throttled, []string{"batch", "get"}, "[throttled throttled throttled]", "[3 0]", "[3 0]"},
		"one key fails the server": {providers.Unavailable, []string{"get b"}, "[ann's a v0 unavailable ann's c v0]", "[1 3]", "[1 3]"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.failWith(test.class, test.failing...)
				w.want(w.readNow("a", "b", "c"), test.results)
				w.want(w.count("batch", "get"), test.calls)
				time.Sleep(time.Minute)
				w.want(w.readNow("a", "b", "c"), test.results)
				w.want(w.count("batch", "get"), test.nextTime)
			})
		})
	}
}

func TestBatchesFillAndCanBeSwitchedOff(t *testing.T) {
	inWorld(t, func(w *world) {
		var keys []string
		for i := range 45 {
			keys = append(keys, fmt.Sprint(i))
		}
		w.readNow(keys...)
		w.want(w.count("batch", "get"), "[3 0]")
		w.Batch = false
		w.readNow(keys...)
		w.want(w.count("batch", "get"), "[0 45]")
	})
}

func TestThrottlingLowersTheRateUntilItEnds(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Batch = false
		load := func() int {
			var readers sync.WaitGroup
			for i := range 1000 {
				readers.Go(func() { w.readNow(fmt.Sprint(i)) })
				time.Sleep(30 * time.Millisecond)
			}
			calls := w.count("get")[0]
			readers.Wait()
			w.count()
			return calls
		}
		w.want(load(), "1000")
		w.failWith(providers.Throttled, "get")
		if calls := load(); calls > 150 {
			t.Errorf("a throttling service got %d requests for 1000 reads", calls)
		}
		w.failWith(providers.Throttled)
		load()
		w.want(load(), "1000")
	})
}

func TestRetrySettings(t *testing.T) {
	for _, test := range []struct{ name, settings, wantRequests string }{
		{"two retries by default", "", "[3]"},
		{"no retry", `,"retrySettings":{"maxRetries":0}`, "[1]"},
		{"five retries at an interval", `,"retrySettings":{"maxRetries":5,"retryInterval":"1s"}`, "[6]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.spec = specWith("", test.settings)
				w.failWith(providers.Unavailable, "get")
				w.want(w.readNow("a"), "[unavailable]")
				w.want(w.count("get"), test.wantRequests)
			})
		})
	}
}

func TestFindGivesAllOrNothing(t *testing.T) {
	for _, test := range []struct {
		names string
		class providers.Class
		want  string
	}{
		{"a b c", providers.NotFound, "2 keys"},
		{"a b c", providers.PermissionDenied, `match "b": SecretStore "store": injected`},
		{"a bigxx", providers.NotFound, "the value has 2097153 bytes, and the limit is 2097152"},
		{"big1 big2 big3 big4", providers.NotFound, "the matches have more than 4194304 bytes"},
	} {
		inWorld(t, func(w *world) {
			w.change(func() {
				w.fail = func(call string) error {
					if call == "get b" {
						return providers.Errorf(test.class, "injected")
					}
					return nil
				}
			})
			handle, _ := w.Open(t.Context(), teamStore, "team")
			found, err := handle.Find(w.Context(), time.Now(), providers.Query{Path: test.names}, func(match providers.Match) Read {
				return handle.Start(w.Context(), time.Now(), match.Ref)
			})
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprint(len(found.Values), " keys")
			}
			if !strings.Contains(got, test.want) {
				w.Errorf("finding %s gave %s, want %s", test.names, got, test.want)
			}
		})
	}
}
