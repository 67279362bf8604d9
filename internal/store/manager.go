// Package store leads from a store and a consumer's namespace to an authenticated client,
// and shares, batches and rate-limits what is read through it.
package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
)

// Cluster is the Kubernetes API, as far as stores need it. Its errors are classified.
type Cluster interface {
	// Store returns a store, or nil if there is none.
	Store(ctx context.Context, id ID) (*Object, error)
	NamespaceLabels(ctx context.Context, name string) (map[string]string, error)
	// Read fetches a Secret, ConfigMap or ServiceAccount live.
	Read(ctx context.Context, ref kube.Ref) (*providers.Object, error)
	Token(ctx context.Context, account kube.Ref, audiences []string, lifetime time.Duration) (secret.Value, error)
}

// Object is a store as the cluster has it.
type Object struct {
	UID        types.UID
	Generation int64
	Spec       json.RawMessage
	// Annotations hold the key rules.
	Annotations map[string]string
}

// Options configure a Manager.
type Options struct {
	Providers  providers.Registry
	Policy     providers.Policy
	Transports *providers.Transports
	Clock      clock.WithDelayedExecution
	// Self is the user name of the daemon's ServiceAccount, if it runs as one.
	Self string
	// Class is the controller class that is served, beside stores without one.
	Class string
	// Timeout bounds each call to a provider, and each page of a listing.
	Timeout time.Duration
	// Batch turns batch reads on.
	Batch bool
	// FloodGate holds reads back until a store has passed its check once.
	FloodGate bool
	Observer  Observer
}

// Observer counts requests, and reads that needed none.
type Observer interface {
	ProviderCall(service, call string, err error)
	ReadsSaved(how string, reads int)
}

// Unobserved is an Observer that counts nothing.
type Unobserved struct{}

// ProviderCall implements Observer.
func (Unobserved) ProviderCall(string, string, error) {}

// ReadsSaved implements Observer.
func (Unobserved) ReadsSaved(string, int) {}

var (
	// ErrOtherClass marks a store or generator that another daemon serves.
	ErrOtherClass = errors.New("belongs to another controller class")
	// ErrMissing is in the chain of the error for a store that does not exist.
	ErrMissing = errors.New("does not exist")
	// ErrNotAdmitted is in the chain of the error for a namespace that a store does not serve.
	ErrNotAdmitted = errors.New("is denied by spec.condition")
)

// Manager holds the clients of all stores.
type Manager struct {
	Options
	cluster Cluster
	// credentials indexes the sessions by the Kubernetes objects that they have read.
	credentials reconcile.Index[*session]
	// retained counts the bytes of finished reads that are kept for sharing.
	retained atomic.Int64
	// sawChange says that a store or a session has been dropped since the daemon started.
	sawChange atomic.Bool
	// deletions counts the calls of Forget.
	deletions atomic.Uint64
	paces     paces

	// mu guards stores and the sessions of each version, so that syncs which open a store at the same
	// moment get the same session. It is never held during I/O. A session's lock may be taken
	// while it is held, but not the other way round.
	mu     sync.Mutex
	stores map[ID]*version
}

// version is one spec of one store, and the sessions that it has given rise to.
type version struct {
	*Definition
	id      ID
	uid     types.UID
	spec    json.RawMessage
	invalid error // why the spec cannot be used, or nil

	// The Manager's lock guards these. At first there is one session for all consumers, under the
	// empty name. It knows no consumer's namespace, so it cannot lend one's credentials to another.
	// If its provider asks for that namespace, perNamespace is set and each gets its own session.
	perNamespace bool
	sessions     map[string]*session
	// lastSessions are those that are kept for CleanUp, by the same names.
	lastSessions map[string]*session
	// generation is the newest that is known to have this spec.
	generation int64
	lastRules  parsedRules
}

// NewManager returns a Manager without any client yet.
func NewManager(cluster Cluster, options Options) *Manager {
	return &Manager{Options: options, cluster: cluster, stores: map[ID]*version{}}
}

// version returns the current version of a store, and its key rules. A new version retires the sessions of the old.
func (m *Manager) version(ctx context.Context, id ID) (*version, parsedRules, error) {
	deletions := m.deletions.Load()
	object, err := m.cluster.Store(ctx, id)
	if err != nil {
		return nil, parsedRules{}, err
	}
	if object == nil {
		return nil, parsedRules{}, providers.Errorf(providers.Invalid, "%s %w", describe(id), ErrMissing)
	}
	m.mu.Lock()
	// A store that was deleted since the read would stay in memory for ever, so it is read again.
	if m.deletions.Load() != deletions {
		m.mu.Unlock()
		return m.version(ctx, id)
	}
	defer m.mu.Unlock()
	v := m.stores[id]
	// A caller that read the store just before an edit must not bring the older generation back.
	// Deleting a store raises its generation too, and its sessions are then needed for the clean-up.
	upToDate := v != nil && v.uid == object.UID && (v.generation >= object.Generation || bytes.Equal(v.spec, object.Spec))
	if !upToDate {
		m.forget(id)
		v = &version{id: id, uid: object.UID, spec: object.Spec, sessions: map[string]*session{}, lastSessions: map[string]*session{}}
		v.Definition, v.invalid = Parse(id.Kind, object.Spec, m.Providers)
		m.stores[id] = v
	}
	v.generation = max(v.generation, object.Generation)
	if !m.ServesClass(v.Spec.Controller) {
		return nil, parsedRules{}, fmt.Errorf("%s %w", describe(id), ErrOtherClass)
	}
	return v, v.rulesOf(object), nil
}

// ServesClass reports whether objects of a controller class are this daemon's.
func (m *Manager) ServesClass(class string) bool { return class == "" || class == m.Class }

// Serves reports whether a store is this daemon's. One that does not exist is every daemon's.
func (m *Manager) Serves(ctx context.Context, id ID) bool {
	_, _, err := m.version(ctx, id)
	return !errors.Is(err, ErrOtherClass)
}

// Open returns a store for use by one namespace. It checks the store's conditions, and authenticates
// only when the Handle is used.
func (m *Manager) Open(ctx context.Context, id ID, namespace string) (*Handle, error) {
	v, rules, err := m.version(ctx, id)
	if err != nil {
		return nil, err
	}
	if invalid := cmp.Or(v.invalid, rules.invalid); invalid != nil {
		return nil, providers.Errorf(providers.InvalidSpec, "%s is not ready: %w", describe(id), invalid)
	}
	admitted, err := v.Admits(namespace, func() (map[string]string, error) { return m.cluster.NamespaceLabels(ctx, namespace) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", describe(id), err)
	}
	if !admitted {
		return nil, providers.Errorf(providers.PermissionDenied, "%s: namespace %q %w", describe(id), namespace, ErrNotAdmitted)
	}
	return &Handle{manager: m, version: v, rules: rules, namespace: namespace}, nil
}

// session returns the session that serves a namespace, and makes it if there is none.
func (m *Manager) session(v *version, namespace string) *session {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !v.perNamespace {
		namespace = ""
	}
	if s := v.sessions[namespace]; s != nil {
		return s
	}
	s := newSession(m, v, namespace)
	v.sessions[namespace] = s
	// A sync may have opened the store before it was edited or deleted. Nothing else would retire a
	// session of that version, so its credentials would stay in memory and its token would not be revoked.
	if m.stores[v.id] != v {
		m.Clock.AfterFunc(maxRequestTime, func() { go m.retireLate(s) })
	}
	return s
}

func (m *Manager) retireLate(s *session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.retire(s)
}

// splitIfNeeded switches a store to a session for each namespace if s, the session for all, has
// been asked for the consumer's namespace. It reports true if the caller must start over.
func (m *Manager) splitIfNeeded(s *session) bool {
	if !s.resolver.askedForConsumer.Load() {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s.version.perNamespace = true
	return true
}

// Forget drops the clients of a store that has gone.
func (m *Manager) Forget(id ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.deletions.Add(1)
	m.forget(id)
}

// forget retires every session of a store. The caller holds mu.
func (m *Manager) forget(id ID) {
	if v := m.stores[id]; v != nil {
		for _, s := range v.sessions {
			m.retire(s)
		}
		for consumer := range v.lastSessions {
			m.dropLastSession(v, consumer)
		}
		delete(m.stores, id)
		m.sawChange.Store(true)
	}
}

// ForgetNamespace drops the clients of a namespace that has gone.
func (m *Manager) ForgetNamespace(namespace string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, v := range m.stores {
		if s := v.sessions[namespace]; s != nil {
			m.retire(s)
		}
		if s := v.sessions[""]; s != nil {
			s.health.forget(namespace)
		}
		m.dropLastSession(v, namespace)
	}
}

// retire drops a session, so that the next use of the store makes a new one. The caller holds mu.
func (m *Manager) retire(s *session) {
	m.detach(s)
	m.closeLater(s.currentClient())
}

// detach is retire without closing the client. The caller holds mu.
func (m *Manager) detach(s *session) {
	// The session may have been retired and replaced already.
	if s.version.sessions[s.resolver.consumer] == s {
		delete(s.version.sessions, s.resolver.consumer)
	}
	s.retired.Store(true)
	m.sawChange.Store(true)
	m.credentials.Set(s)
}

// closeLater closes a client, which revokes its token, once the calls that may still use it have ended.
func (m *Manager) closeLater(client providers.Client) {
	if closer, ok := client.(providers.Closer); ok {
		m.Clock.AfterFunc(m.Timeout, func() { go m.close(context.Background(), closer) })
	}
}

func (m *Manager) close(ctx context.Context, closer providers.Closer) {
	_ = m.call(ctx, func(ctx context.Context) error {
		closer.Close(ctx)
		return nil
	})
}

// Close closes every client, as far as ctx allows.
func (m *Manager) Close(ctx context.Context) {
	var closing sync.WaitGroup
	m.mu.Lock()
	for _, v := range m.stores {
		sessions := slices.Collect(maps.Values(v.sessions))
		sessions = slices.AppendSeq(sessions, maps.Values(v.lastSessions))
		for _, s := range sessions {
			if closer, ok := s.currentClient().(providers.Closer); ok {
				closing.Go(func() { m.close(ctx, closer) })
			}
		}
	}
	clear(m.stores)
	m.mu.Unlock()
	closing.Wait()
}
