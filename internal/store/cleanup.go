package store

import (
	"context"
	"errors"
	"time"

	"syncd/internal/providers"
	"syncd/internal/providers/keyrules"
)

// lastSessionLife is how long a session outlives its credentials. A namespace or a release is deleted
// in any order, so the credentials may go before the PushSecrets that need them to clean up.
const lastSessionLife = 10 * time.Minute

// ErrNoCredentials is in the chain of an error from CleanUp if an object that the store needs in
// order to authenticate does not exist, and no earlier session can do the work.
var ErrNoCredentials = errors.New("the store's credentials do not exist")

// CleanUp is Write for the deletion of what was pushed, and must be used for nothing else. If the
// store's credentials have just been deleted, it uses the last session that worked.
func (h *Handle) CleanUp(ctx context.Context, to providers.Destination, operation func(context.Context, providers.Pusher) error) error {
	missing := false
	err := h.withSession(func(s *session) error {
		err := h.write(ctx, s, to, operation)
		if errors.Is(err, keyrules.ErrRefused) {
			return err
		}
		missing = err != nil && s.resolver.missing.Load()
		last := h.manager.lastSession(s)
		if !missing || last == nil {
			return err
		}
		lastErr := h.write(ctx, last, to, operation)
		if lastErr == nil || transient(lastErr) {
			missing = false
			return lastErr
		}
		return err
	})
	if missing {
		return noCredentials{err}
	}
	return err
}

// noCredentials keeps the message of an error, which names the missing object.
type noCredentials struct{ error }

func (e noCredentials) Unwrap() []error { return []error{e.error, ErrNoCredentials} }

// lastSession returns the session that was kept in place of s, or nil.
func (m *Manager) lastSession(s *session) *session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return s.version.lastSessions[s.resolver.consumer]
}

// retireOutdated retires a session whose credentials have changed. If they have gone, it keeps the
// session for CleanUp, and closes its client only after that.
func (m *Manager) retireOutdated(s *session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// The store or the namespace may have gone while the credentials were being read.
	if s.retired.Load() {
		return
	}
	mayHavePushed := s.version.Provider.Writable && s.worked.Load()
	if !mayHavePushed || !s.resolver.missing.Load() {
		m.retire(s)
		return
	}
	m.detach(s)
	m.dropLastSession(s.version, s.resolver.consumer)
	s.version.lastSessions[s.resolver.consumer] = s
	s.expiry = m.Clock.AfterFunc(lastSessionLife, func() { go m.expire(s) })
}

func (m *Manager) expire(s *session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// The session may have been dropped or replaced just as its timer fired.
	if s.version.lastSessions[s.resolver.consumer] == s {
		m.dropLastSession(s.version, s.resolver.consumer)
	}
}

// dropLastSession closes the session that is kept for CleanUp, if there is one. The caller holds mu.
func (m *Manager) dropLastSession(v *version, consumer string) {
	s := v.lastSessions[consumer]
	if s == nil {
		return
	}
	delete(v.lastSessions, consumer)
	// The timer would otherwise keep the session and its credentials in memory.
	s.expiry.Stop()
	m.closeLater(s.currentClient())
}
