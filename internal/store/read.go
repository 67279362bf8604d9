package store

import (
	"context"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

// MaxValueSize is the most bytes of one remote secret.
const MaxValueSize = 2 << 20

// read is a secret to be read, and where its result goes.
type read struct {
	origin
	ref    providers.Ref
	shared *sharedRead[*secret.Document]
	// syncedBefore says that an object's status shows that the store has read the secret.
	syncedBefore bool
}

// readSingle reads one secret with a request of its own. Those who wait for it get the error too.
func (s *session) readSingle(ctx context.Context, r read) error {
	var document *secret.Document
	single := &request{
		origin: r.origin,
		kind:   kindRead,
		joined: func() <-chan struct{} { return s.reads.joinedByOthers(r.shared) },
		send: func(ctx context.Context, client providers.Client) (err error) {
			document, err = client.Get(ctx, r.ref)
			return err
		},
	}
	last, _ := s.health.setbackOf(r.ref)
	if last.slow || last.unanswered != nil {
		single.kind = kindTroubledRead
		single.unanswered = last.unanswered
	}
	s.reads.begin(r.shared)
	err := s.do(ctx, single)
	if single.sent {
		s.health.recordRead(r.ref, single.took, err)
	}
	_, needsPermit := s.currentClient().(providers.UncheckedBatcher)
	if needsPermit && !transient(err) {
		s.batch.recordPermit(r.ref, err == nil, s.manager.Clock.Now())
	}
	s.finishRead(r, document, err)
	return err
}

// finishRead hands the outcome of a read to those who wait for it. A value that is too large becomes an error.
func (s *session) finishRead(r read, document *secret.Document, err error) {
	if err != nil {
		s.reads.finish(r.ref, r.shared, nil, 0, err)
		return
	}
	size := document.Size()
	if size > MaxValueSize {
		tooLarge := providers.Errorf(providers.Invalid, "the value has %d bytes, and the limit is %d", size, MaxValueSize)
		s.reads.finish(r.ref, r.shared, nil, 0, tooLarge)
		return
	}
	s.reads.finish(r.ref, r.shared, document, document.Footprint(), nil)
}
