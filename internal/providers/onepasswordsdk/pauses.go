package onepasswordsdk

import (
	"errors"
	"maps"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"syncd/internal/providers"
)

// backoff is the range of a pause, which doubles with each failure in a row.
type backoff struct{ shortest, longest time.Duration }

// topic is what a pause applies to, or what an entry of the cache holds.
type topic struct{ kind, key, detail string }

// pauses keeps failures, and gives them in place of new requests. The core retries within seconds,
// which would use up a day's quota.
type pauses struct {
	clock clock.PassiveClock

	mu      sync.Mutex
	byTopic map[topic]pause
}

type pause struct {
	err    error
	until  time.Time
	length time.Duration
}

// pausedError is a failure that has begun a pause.
type pausedError struct{ error }

func (e pausedError) Error() string {
	return e.error.Error() + " (syncd waits up to an hour before it asks again; an edit of the store's spec ends the wait)"
}

func (e pausedError) Unwrap() error { return e.error }

func newPauses(clock clock.PassiveClock) *pauses {
	return &pauses{clock: clock, byTopic: map[topic]pause{}}
}

// guard runs an attempt unless its topic is paused, and records the outcome.
func (p *pauses) guard(of topic, attempt func() error) error {
	if err := p.check(of); err != nil {
		return err
	}
	return p.record(of, attempt())
}

// record pauses a topic after a failure that asking again at once would not mend, and returns the error to report.
func (p *pauses) record(of topic, err error) error {
	if err == nil {
		p.end(of)
		return nil
	}
	_, hasOwnPause := errors.AsType[pausedError](err)
	if hasOwnPause || providers.Is(err, providers.Unavailable) {
		return err
	}
	return p.start(of, err, backoff{2 * time.Minute, time.Hour})
}

// check gives the last failure of a topic while its pause lasts.
func (p *pauses) check(of topic) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := p.byTopic[of]; p.clock.Now().Before(last.until) {
		return last.err
	}
	return nil
}

func (p *pauses) start(of topic, err error, within backoff) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.clock.Now()
	// What nobody has retried for so long is no longer in use.
	maps.DeleteFunc(p.byTopic, func(_ topic, old pause) bool { return now.Sub(old.until) > 24*time.Hour })
	length := min(max(2*p.byTopic[of].length, within.shortest), within.longest)
	p.byTopic[of] = pause{err: pausedError{err}, until: now.Add(length), length: length}
	return pausedError{err}
}

func (p *pauses) end(of topic) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.byTopic, of)
}

// endKind ends the pauses of all topics of one kind.
func (p *pauses) endKind(kind string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.byTopic, func(of topic, _ pause) bool { return of.kind == kind })
}
