package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/utils/clock"

	"syncd/internal/budget"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/queue"
	"syncd/internal/secret"
)

// maxAuthBackoff is short, since everything that uses the store waits for the next attempt.
const maxAuthBackoff = time.Minute

// session is a provider's client and all that goes with it. It belongs to one version of a store,
// one version of each of its credentials and, if those are looked up in the consumer's namespace,
// one such namespace. Two sessions share nothing, so a value that was read with one set of
// credentials never reaches the user of another.
type session struct {
	manager  *Manager
	version  *version
	resolver *resolver
	env      *providers.Env
	// retired says that the Manager has dropped the session. Requests under way still finish.
	retired atomic.Bool
	// worked says that the service has accepted the credentials at least once.
	worked atomic.Bool
	// expiry is set once the session is kept only for CleanUp. The Manager's lock guards it.
	expiry clock.Timer

	limits   [requestKinds]limits
	shares   shares
	health   health
	reads    readGroup[providers.Ref, *secret.Document]
	listings readGroup[string, *providers.Listing]
	batch    batch
	pushes   providers.KeyedLock

	// authLock is held while a client is made or checked, so that many syncs which need one at the
	// same moment authenticate once. It is a channel because a wait for it must end with its context.
	authLock chan struct{}

	// mu guards the fields below. It is never held during a call to the provider, so a slow check
	// does not hold up the reads of a client that works.
	mu          sync.Mutex
	client      providers.Client
	passedCheck bool
	// failure is why the last attempt to authenticate failed. Until retryAt, callers get it in place
	// of a new attempt.
	failure error
	retryAt time.Time
	backoff queue.Backoff
	// stale lists the credentials that may have changed since the provider read them.
	stale []kube.Ref
}

// limits hold back one kind of a session's requests.
type limits struct {
	slots slots
	// throttling is for the requests whose provider names no quota.
	throttling adaptiveLimiter
}

func newSession(m *Manager, v *version, namespace string) *session {
	s := &session{
		manager:  m,
		version:  v,
		reads:    readGroup[providers.Ref, *secret.Document]{manager: m},
		listings: readGroup[string, *providers.Listing]{manager: m},
		authLock: make(chan struct{}, 1),
	}
	s.batch.permits = permits{opened: m.Clock.Now(), trustsStatus: !m.sawChange.Load()}
	for kind := range s.limits {
		s.limits[kind].slots.count = slotCount
	}
	s.limits[kindListing].slots.count = listingSlotCount
	s.resolver = &resolver{home: v.id.Namespace, consumer: namespace, watch: s.watchCredential}
	s.env = m.env(providers.Owner{Kind: v.id.Kind, Namespace: v.id.Namespace, Name: v.id.Name}, s.resolver)
	return s
}

// watchCredential records that the session depends on an object.
func (s *session) watchCredential(ref kube.Ref) {
	s.manager.credentials.Add(s, ref)
	// A provider may read a credential while or after the session is retired. The entry that was
	// just added would then keep the session in memory for ever.
	if s.retired.Load() {
		s.manager.credentials.Set(s)
	}
}

// notReady is the failure of a session as a whole, as opposed to that of one read.
type notReady struct {
	noClient bool
	err      error
}

func (e *notReady) Error() string { return e.err.Error() }
func (e *notReady) Unwrap() error { return e.err }

func (s *session) currentClient() providers.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.client
}

// cachedClient returns the client if it may be used as it is, or the last failure while its
// back-off lasts. If it returns neither, it is time to authenticate.
func (s *session) cachedClient(needsCheck bool) (providers.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil && (s.passedCheck || !needsCheck) {
		return s.client, nil
	}
	if s.failure != nil && s.manager.Clock.Now().Before(s.retryAt) {
		return nil, s.failure
	}
	return nil, nil
}

// clientForRead returns a client that has passed the store's check, if the flood gate asks for that.
func (s *session) clientForRead(ctx context.Context) (providers.Client, error) {
	// ESO never checks a store for each namespace, so such a check could refuse what works today.
	needsCheck := s.manager.FloodGate && s.resolver.consumer == ""
	return s.authenticate(ctx, needsCheck)
}

// clientForWrite skips the flood gate, because credentials that may only write can fail the store's check.
func (s *session) clientForWrite(ctx context.Context) (providers.Client, error) {
	return s.authenticate(ctx, false)
}

// authenticate returns the client, and makes and checks it first if need be. However many callers
// ask, a session that fails tries only once for each step of its back-off.
func (s *session) authenticate(ctx context.Context, needsCheck bool) (providers.Client, error) {
	if client, err := s.cachedClient(needsCheck); client != nil || err != nil {
		return client, err
	}
	if err := s.lockAuth(ctx); err != nil {
		return nil, err
	}
	defer s.unlockAuth()
	// Another caller may have succeeded or failed while this one waited for the lock.
	if client, err := s.cachedClient(needsCheck); client != nil || err != nil {
		return client, err
	}
	client, err := s.ensureClient(ctx)
	if err != nil || !needsCheck {
		return client, err
	}
	_, err = s.check(ctx, client)
	if providers.Is(err, providers.Inconclusive) {
		return client, nil
	}
	return client, err
}

func (s *session) lockAuth(ctx context.Context) error {
	select {
	case s.authLock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return providers.Errorf(providers.Unavailable, "the authentication did not finish in time")
	}
}

func (s *session) unlockAuth() { <-s.authLock }

// ensureClient makes the client unless there is one. The caller holds authLock.
func (s *session) ensureClient(ctx context.Context) (providers.Client, error) {
	client := s.currentClient()
	if client != nil {
		return client, nil
	}
	err := s.call(ctx, func(ctx context.Context) (err error) {
		client, err = s.version.Provider.New(ctx, &s.version.Spec.Provider, s.env)
		return err
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		return nil, s.recordFailure(ctx, &notReady{noClient: true, err: err})
	}
	s.client = client
	s.passedCheck = false
	return client, nil
}

// check runs the provider's check. Once a client has passed, a later failure shows in the store's
// status but stops no read. The caller holds authLock.
func (s *session) check(ctx context.Context, client providers.Client) (checked string, err error) {
	err = s.call(ctx, func(ctx context.Context) (err error) {
		checked, err = client.Check(ctx)
		return err
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && !providers.Is(err, providers.Inconclusive) {
		if providers.Is(err, providers.Unauthenticated) {
			s.dropClient(client)
		}
		return "", s.recordFailure(ctx, &notReady{err: err})
	}
	s.worked.Store(true)
	s.passedCheck = true
	s.failure = nil
	return checked, err
}

// recordFailure keeps err for the next step of the back-off, and returns it. The caller holds mu.
func (s *session) recordFailure(ctx context.Context, err *notReady) error {
	// NotFound may remove keys from a Secret, so a role or a login path that does not exist must not
	// pass for a secret that is gone.
	if providers.Is(err.err, providers.NotFound) {
		err.err = &providers.Error{Class: providers.Invalid, Err: err.err}
	}
	// A sync that gives way, or gets no turn in its namespace, has learnt nothing about the store.
	if errors.Is(ctx.Err(), context.Canceled) || errors.Is(err, budget.ErrNoTurn) {
		return err
	}
	s.failure = err
	s.retryAt = s.manager.Clock.Now().Add(s.backoff.Next(maxAuthBackoff))
	return err
}

// dropClient discards a client, unless another has replaced it already. The caller holds mu.
func (s *session) dropClient(client providers.Client) {
	if s.client == client {
		s.client = nil
		s.manager.closeLater(client)
	}
}

// credentialRejected drops a client that the service no longer accepts, and reports whether the
// request is worth a retry with a new one. When a token expires, many requests fail together, and
// only the first of them drops the client.
func (s *session) credentialRejected(client providers.Client) (retry bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != client {
		return true
	}
	// Without the back-off, a service that issues tokens and then refuses them would get a new
	// authentication for every read.
	now := s.manager.Clock.Now()
	if now.Before(s.retryAt) {
		return false
	}
	s.dropClient(client)
	s.failure = nil
	s.retryAt = now.Add(s.backoff.Next(maxAuthBackoff))
	return true
}

// credentialAccepted ends the back-off, since the service has answered a request.
func (s *session) credentialAccepted() {
	s.worked.Store(true)
	s.resolver.missing.Store(false)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backoff.Reset()
	s.retryAt = time.Time{}
}
