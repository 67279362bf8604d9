package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/utils/clock"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/secret"
)

const latency = 20 * time.Millisecond

// world is a cluster and a service, on the fake time of a synctest bubble. Its one provider takes the
// place of gitlab, and authenticates with the Secret "login", whose value is part of everything it reads.
type world struct {
	*testing.T
	*Manager

	mu          sync.Mutex
	spec        string
	logins      map[string]string // by namespace
	version     int
	annotations map[string]string
	// fail answers a call, such as "get a", "batch" or "check".
	fail  func(call string) error
	calls []string
	// closed counts the clients that have been closed.
	closed int
}

var (
	clusterStore = ID{Kind: api.KindClusterSecretStore, Name: "store"}
	teamStore    = ID{Kind: api.KindSecretStore, Namespace: "team", Name: "store"}
)

func specWith(loginNamespace, more string) string {
	return fmt.Sprintf(`{"provider":{"gitlab":{"auth":{"SecretRef":{"accessToken":{"name":"login","key":"who","namespace":%q}}}}}%s}`, loginNamespace, more)
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, spec: specWith("team", ""), logins: map[string]string{"team": "ann", "other": "bob"}, fail: func(string) error { return nil }}
		w.Manager = NewManager(w, Options{
			Providers: providers.NewRegistry(providers.Provider{Name: "gitlab", New: w.newClient, Writable: true, KeyNames: providers.KeysAreNames}),
			Clock:     clock.RealClock{}, Class: "default", Timeout: 30 * time.Second, Batch: true, FloodGate: true, Observer: Unobserved{},
		})
		test(w)
		time.Sleep(time.Hour)
		if kept := w.retained.Load(); kept != 0 {
			t.Errorf("%d bytes are still kept", kept)
		}
	})
}

func (w *world) Store(context.Context, ID) (*Object, error) {
	return &Object{UID: "1", Generation: 1, Spec: []byte(w.spec), Annotations: w.annotations}, nil
}

func (*world) NamespaceLabels(_ context.Context, name string) (map[string]string, error) {
	return map[string]string{"name": name}, nil
}

func (w *world) Read(_ context.Context, ref kube.Ref) (*providers.Object, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	who, exists := w.logins[ref.Namespace]
	if !exists {
		return nil, providers.Errorf(providers.Invalid, "%s %w", ref.Name, kube.ErrMissing)
	}
	return &providers.Object{Data: secret.Map{"who": secret.Value(who)}}, nil
}

func (*world) Token(context.Context, kube.Ref, []string, time.Duration) (secret.Value, error) {
	return secret.Value("token"), nil
}

func (w *world) change(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) failWith(class providers.Class, prefixes ...string) {
	w.change(func() {
		w.fail = func(call string) error {
			for _, prefix := range prefixes {
				if strings.HasPrefix(call, prefix) {
					return providers.Errorf(class, "injected")
				}
			}
			return nil
		}
	})
}

func (w *world) answer(call string) (int, error) {
	w.mu.Lock()
	w.calls = append(w.calls, call)
	version := w.version
	err := w.fail(call)
	w.mu.Unlock()
	time.Sleep(latency)
	return version, err
}

// count says how many calls since the last count began with each of the prefixes.
func (w *world) count(prefixes ...string) []int {
	w.mu.Lock()
	defer w.mu.Unlock()
	counts := make([]int, len(prefixes))
	for i, prefix := range prefixes {
		for _, call := range w.calls {
			if strings.HasPrefix(call, prefix) {
				counts[i]++
			}
		}
	}
	w.calls = nil
	return counts
}

type testClient struct {
	*world
	who string
}

func (w *world) newClient(ctx context.Context, spec *api.Provider, env *providers.Env) (providers.Client, error) {
	who, err := env.SecretKey(ctx, spec.GitLab.Auth.SecretRef.AccessToken)
	return testClient{w, string(who)}, err
}

func (c testClient) Check(context.Context) (string, error) {
	_, err := c.answer("check")
	return "authenticated", err
}

func (c testClient) document(key string, version int) *secret.Document {
	if size, ok := strings.CutPrefix(key, "big"); ok {
		return &secret.Document{Value: make(secret.Value, len(size)*MaxValueSize/2+1)}
	}
	return &secret.Document{Value: fmt.Appendf(nil, "%s's %s v%d", c.who, key, version)}
}

func (c testClient) Get(_ context.Context, ref providers.Ref) (*secret.Document, error) {
	version, err := c.answer("get " + ref.Key)
	return c.document(ref.Key, version), err
}

func (c testClient) Close(context.Context) { c.change(func() { c.closed++ }) }

func (testClient) BatchSize() int               { return 20 }
func (testClient) Batchable(providers.Ref) bool { return true }

// GetBatch fails as a whole for a denied name, and leaves out any other that fails.
func (c testClient) GetBatch(_ context.Context, refs []providers.Ref) (map[providers.Ref]*secret.Document, error) {
	version, err := c.answer("batch")
	c.mu.Lock()
	defer c.mu.Unlock()
	documents := map[providers.Ref]*secret.Document{}
	for _, ref := range refs {
		switch readErr := c.fail("get " + ref.Key); {
		case readErr == nil:
			documents[ref] = c.document(ref.Key, version)
		case providers.Is(readErr, providers.PermissionDenied):
			err = cmp.Or(err, readErr)
		}
	}
	return documents, err
}

// Find matches the words of the query's path.
func (c testClient) Find(_ context.Context, query providers.Query) (*providers.Listing, error) {
	listing := query.NewListing()
	for name := range strings.FieldsSeq(query.Path) {
		if !query.MatchesName(name) {
			continue
		}
		if err := listing.Add(providers.Match{Name: name, Ref: providers.Ref{Key: name}}); err != nil {
			return nil, err
		}
	}
	_, err := c.answer("find")
	return listing, err
}

// read gives, for each key, the value or the class of the error.
func (w *world) read(id ID, namespace string, notOlderThan time.Time, keys ...string) (results []string) {
	handle, err := w.Open(w.Context(), id, namespace)
	if err != nil {
		return []string{providers.ClassOf(err).String()}
	}
	var pending []*Pending
	for _, key := range keys {
		pending = append(pending, handle.Start(w.Context(), notOlderThan, providers.Ref{Key: key}))
	}
	for _, one := range pending {
		if document, err := one.Wait(w.Context()); err != nil {
			results = append(results, providers.ClassOf(err).String())
		} else {
			results = append(results, string(document.Value))
		}
	}
	return results
}

func (w *world) readNow(keys ...string) []string {
	return w.read(teamStore, "team", time.Now(), keys...)
}

func (w *world) want(got any, want string) {
	w.Helper()
	if text := fmt.Sprint(got); text != want {
		w.Errorf("got %s, want %s", text, want)
	}
}
