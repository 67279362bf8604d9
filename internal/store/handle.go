package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/providers/keyrules"
	"syncd/internal/secret"
)

// Handle is a store in use by one namespace, for one sync. Its errors name the store.
type Handle struct {
	manager      *Manager
	version      *version
	rules        parsedRules
	namespace    string
	firstSession atomic.Pointer[session]
}

// Definition is the store's spec.
func (h *Handle) Definition() *Definition { return h.version.Definition }

// IsLocalSecret reports whether a Secret that the store has listed is in the daemon's own cluster.
func (h *Handle) IsLocalSecret(ctx context.Context, listed providers.ObjectIdentity) (bool, error) {
	local, err := h.manager.cluster.Read(ctx, kube.Ref{Kind: kube.KindSecret, Namespace: listed.Namespace, Name: listed.Name})
	if errors.Is(err, kube.ErrMissing) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return local.UID == listed.UID, nil
}

// withSession calls use with the session that serves the Handle's namespace. Only an attempt shows
// that a store needs a session for each namespace, so use may be called a second time.
func (h *Handle) withSession(use func(*session) error) error {
	s := h.session()
	err := use(s)
	if h.manager.splitIfNeeded(s) {
		err = use(h.session())
	}
	return h.wrap(err)
}

func (h *Handle) session() *session {
	s := h.manager.session(h.version, h.namespace)
	h.noteUse(s)
	return s
}

// wrap puts the store's name before an error.
func (h *Handle) wrap(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*notReady](err); ok {
		return fmt.Errorf("%s is not ready: %w", describe(h.version.id), failure)
	}
	return fmt.Errorf("%s: %w", describe(h.version.id), err)
}

// Pending is a read under way. It is for use by one goroutine.
type Pending struct {
	handle       *Handle
	ref          providers.Ref
	notOlderThan time.Time
	syncedBefore bool
	terms        keyrules.Terms

	// session is nil if the read was refused before it began.
	session *session
	shared  *sharedRead[*secret.Document]
	// err is why the read could not start.
	err error
}

// Start begins a read, or joins one that started at notOlderThan or later. Reads that are started
// before any is waited for can go out in one batch.
func (h *Handle) Start(ctx context.Context, notOlderThan time.Time, ref providers.Ref) *Pending {
	return h.begin(ctx, &Pending{handle: h, ref: ref, notOlderThan: notOlderThan})
}

// StartAgain is Start for a secret that an object's status shows to have been read from this store.
// After a restart that spares the single read which some services need before a batch.
func (h *Handle) StartAgain(ctx context.Context, notOlderThan time.Time, ref providers.Ref) *Pending {
	return h.begin(ctx, &Pending{handle: h, ref: ref, notOlderThan: notOlderThan, syncedBefore: true})
}

func (h *Handle) begin(ctx context.Context, p *Pending) *Pending {
	p.err = h.version.Provider.RefuseMetadata(p.ref)
	if p.err != nil {
		return p
	}
	p.terms, p.err = h.rules.Read(h.namespace, p.ref)
	if p.err != nil {
		return p
	}
	_ = h.withSession(func(s *session) error {
		p.start(ctx, s)
		return nil
	})
	return p
}

func (p *Pending) start(ctx context.Context, s *session) {
	client, err := s.clientForRead(ctx)
	if err == nil {
		err = s.checkHome(ctx, client, p.terms)
	}
	p.session = s
	p.err = err
	if err != nil {
		return
	}
	p.shared = s.reads.join(p.ref, p.handle.namespace, p.notOlderThan, func(shared *sharedRead[*secret.Document]) {
		// The read must outlive this sync, since others can join it.
		s.launch(context.WithoutCancel(ctx), client, read{origin: p.handle.originOf(ctx), ref: p.ref, shared: shared, syncedBefore: p.syncedBefore})
	})
}

// Wait returns the result, which is shared and must not be changed.
// Waiting again gives the same version.
func (p *Pending) Wait(ctx context.Context) (*secret.Document, error) {
	for {
		document, err := p.result(ctx)
		// A provider may ask for the consumer's namespace as late as during the read.
		if p.session == nil || !p.handle.manager.splitIfNeeded(p.session) {
			return document, p.handle.wrap(err)
		}
		p.start(ctx, p.handle.session())
	}
}

func (p *Pending) result(ctx context.Context) (*secret.Document, error) {
	if p.err != nil {
		return nil, p.err
	}
	document, err := p.shared.wait(ctx)
	return checkID(p.terms, document, err)
}
