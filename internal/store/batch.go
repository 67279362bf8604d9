package store

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

const (
	// linger is how long a read waits for others to fill its batch.
	linger = 10 * time.Millisecond
	// deniedBatchPause is how long batches stay off for a role that lacks the batch action.
	// It is long because denied calls raise audit alarms.
	deniedBatchPause = 6 * time.Hour
)

// batch collects a session's reads. A batch is only a short cut: unless it is throttled, whatever it does
// not answer with a value is settled by a single read. So it never fails a neighbour or decides that a key is gone.
type batch struct {
	// mu guards the fields below. A batch is sent when it is full or when its timer fires, and both
	// can happen at once. Whichever gets the lock first takes the reads, so none is sent twice.
	mu          sync.Mutex
	waiting     []read
	timer       clock.Timer
	pausedUntil time.Time
	permits     permits
}

// launch gets a read under way, in a batch if it can. It does not block.
func (s *session) launch(ctx context.Context, client providers.Client, r read) {
	b := &s.batch
	b.mu.Lock()
	defer b.mu.Unlock()
	batcher, ok := client.(providers.Batcher)
	if !ok || !s.mayBatch(batcher, r) {
		go func() { _ = s.readSingle(ctx, r) }()
		return
	}
	b.waiting = append(b.waiting, r)
	if len(b.waiting) >= batcher.BatchSize() {
		s.flush(ctx)
		return
	}
	if b.timer == nil {
		b.timer = s.manager.Clock.AfterFunc(linger, func() {
			go func() {
				b.mu.Lock()
				defer b.mu.Unlock()
				s.flush(ctx)
			}()
		})
	}
}

// mayBatch reports whether a secret may be read in a batch now. The caller holds the batch's lock.
func (s *session) mayBatch(batcher providers.Batcher, r read) bool {
	if !s.manager.Batch || !batcher.Batchable(r.ref) {
		return false
	}
	now := s.manager.Clock.Now()
	_, hadSetback := s.health.setbackOf(r.ref)
	if hadSetback || now.Before(s.batch.pausedUntil) {
		return false
	}
	_, needsPermit := batcher.(providers.UncheckedBatcher)
	return !needsPermit || s.batch.permits.take(r, now)
}

// flush sends the reads that are waiting. The caller holds the batch's lock.
func (s *session) flush(ctx context.Context) {
	b := &s.batch
	if b.timer != nil {
		b.timer.Stop()
		b.timer = nil
	}
	reads := b.waiting
	b.waiting = nil
	switch {
	case len(reads) == 1:
		go func() { _ = s.readSingle(ctx, reads[0]) }()
	case len(reads) > 1:
		go s.readBatch(ctx, reads)
	}
}

func (b *batch) recordPermit(ref providers.Ref, allowed bool, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.permits.record(ref, allowed, now)
}

// readBatch reads secrets with one request, and then singly those that it did not answer.
func (s *session) readBatch(ctx context.Context, reads []read) {
	unanswered, batchErr := s.sendBatch(ctx, reads)
	answered := len(reads) - len(unanswered)
	s.manager.Observer.ReadsSaved("batched", max(answered-1, 0))

	// Single reads would multiply the requests to a service that has asked for fewer.
	if providers.Is(batchErr, providers.Throttled) {
		for _, r := range unanswered {
			s.finishRead(r, nil, batchErr)
		}
		return
	}

	anySuspect := s.readEach(ctx, unanswered)
	// If no secret is denied on its own, it was the batch action itself.
	if providers.Is(batchErr, providers.PermissionDenied) && !anySuspect {
		s.pauseBatches()
	}
}

// sendBatch finishes the reads that the batch gives a value for, and returns the others.
// It retries only if it is throttled. After any other failure, the single reads that follow are the retry.
func (s *session) sendBatch(ctx context.Context, reads []read) (unanswered []read, err error) {
	refs := make([]providers.Ref, len(reads))
	for i, r := range reads {
		refs[i] = r.ref
		s.reads.begin(r.shared)
	}
	var documents map[providers.Ref]*secret.Document
	together := &request{
		origin:               commonOrigin(reads),
		kind:                 kindRead,
		onlyThrottledRetries: true,
		send: func(ctx context.Context, client providers.Client) (err error) {
			documents, err = client.(providers.Batcher).GetBatch(ctx, refs)
			return err
		},
	}
	// One slow key holds up its whole batch, which must not cost other namespaces the whole timeout.
	if together.namespace == severalNamespaces {
		together.timeout = s.health.patience()
	}
	if err := s.do(ctx, together); err != nil {
		return reads, err
	}
	s.health.recordAnswer(together.took)
	for _, r := range reads {
		if document := documents[r.ref]; document != nil {
			s.finishRead(r, document, nil)
		} else {
			unanswered = append(unanswered, r)
		}
	}
	return unanswered, nil
}

// commonOrigin says for whom a batch is sent. It is routine only if all of its reads are.
func commonOrigin(reads []read) origin {
	common := reads[0].origin
	for _, r := range reads[1:] {
		common.routine = common.routine && r.routine
		if r.namespace != common.namespace {
			common.namespace = severalNamespaces
		}
	}
	return common
}

// readEach reads the secrets singly and in parallel, and reports whether any is, or may be, denied.
func (s *session) readEach(ctx context.Context, reads []read) (anySuspect bool) {
	errs := make([]error, len(reads))
	var reading sync.WaitGroup
	for i, r := range reads {
		reading.Go(func() { errs[i] = s.readSingle(ctx, r) })
	}
	reading.Wait()
	mayBeDenied := func(err error) bool { return providers.Is(err, providers.PermissionDenied) || transient(err) }
	return slices.ContainsFunc(errs, mayBeDenied)
}

func (s *session) pauseBatches() {
	s.batch.mu.Lock()
	defer s.batch.mu.Unlock()
	now := s.manager.Clock.Now()
	if now.Before(s.batch.pausedUntil) {
		return // Another batch was denied at the same time.
	}
	s.batch.pausedUntil = now.Add(deniedBatchPause)
	slog.Info("batch reads are denied, so secrets are read one by one; allowing the batch action would save requests", "store", s.version.id.String())
}
