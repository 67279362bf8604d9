package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"syncd/internal/providers"
	"syncd/internal/queue"
)

// pageRetries is how often a throttled page is repeated.
const pageRetries = 4

type routineKey struct{}

// Routine marks the requests that are made in ctx as ones that nobody waits for, such as those of a
// periodic refresh. They let others go first, and never set off a bulk sync.
func Routine(ctx context.Context) context.Context { return context.WithValue(ctx, routineKey{}, true) }

func isRoutine(ctx context.Context) bool { return ctx.Value(routineKey{}) != nil }

// call is one run of a provider's code. It paces the requests that the provider sends, and keeps its
// deadline, which stands still while a request waits for its turn.
type call struct {
	manager *Manager
	shares  *shares
	timeout time.Duration
	routine bool
	// paged gives each request the whole timeout.
	paged bool
	// once says that the call has effects, and so is not repeated for lack of memory.
	once bool

	// gotAnswer says that a request has succeeded, and slowedPace that one was throttled under a known quota.
	gotAnswer, slowedPace atomic.Bool
	// took is how long the call ran, without its waits.
	took time.Duration

	// mu guards the fields below, since a provider may send from several goroutines.
	mu       sync.Mutex
	timer    *time.Timer
	deadline time.Time
	waits    int           // how many requests are waiting
	left     time.Duration // of the timeout, while any is
}

// call runs a provider's code on behalf of no session.
func (m *Manager) call(ctx context.Context, run func(context.Context) error) error {
	return m.newCall(&shares{}).run(ctx, run)
}

// call runs a provider's code outside the session's limits, but within its quotas.
func (s *session) call(ctx context.Context, run func(context.Context) error) error {
	return s.manager.newCall(&s.shares).run(ctx, run)
}

func (m *Manager) newCall(shares *shares) *call {
	return &call{manager: m, shares: shares, timeout: m.Timeout}
}

// run calls a provider's code under the deadline, and turns a panic in it into an error.
func (c *call) run(ctx context.Context, run func(context.Context) error) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c.deadline = time.Now().Add(c.timeout)
	c.timer = time.AfterFunc(c.timeout, func() { cancel(context.DeadlineExceeded) })
	defer c.stop()
	defer func() {
		if value := recover(); value != nil {
			err = providerPanicked(value)
		}
	}()
	withinBudget := providers.WithinBudget
	if c.once {
		withinBudget = providers.OnceWithinBudget
	}
	err = withinBudget(ctx, func(ctx context.Context) error {
		return run(providers.WithPacer(movingDeadline{ctx}, c))
	})
	if !providers.Is(err, providers.Unavailable) || ctx.Err() == nil {
		return err
	}
	if c.paged {
		return &timedOut{fmt.Errorf("%w (the limit is %s for each page)", err, c.timeout)}
	}
	return &timedOut{fmt.Errorf("%w (the limit is %s)", err, c.timeout)}
}

func providerPanicked(value any) error {
	return providers.Errorf(providers.Invalid, "a bug in syncd's provider: %s", queue.PanicCause(value))
}

func (c *call) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer.Stop()
	c.took = c.timeout - time.Until(c.deadline)
}

// movingDeadline makes the end of a call's timer look like an ordinary deadline to the clients of services.
type movingDeadline struct{ context.Context }

func (c movingDeadline) Err() error {
	err := c.Context.Err()
	if err != nil && errors.Is(context.Cause(c.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}

// timedOut is the error of a call that used up its deadline. Such a call is not retried within the sync.
type timedOut struct{ error }

func (e *timedOut) Unwrap() error { return e.error }

// Send implements providers.Pacer.
func (c *call) Send(ctx context.Context, quota providers.Quota, request func() error) error {
	for retry := 0; ; retry++ {
		err := c.sendOnce(ctx, quota, request)
		if err == nil {
			c.gotAnswer.Store(true)
		}
		// A long listing that started over whenever a page was throttled might never end.
		midListing := c.paged && c.gotAnswer.Load()
		if !midListing || !providers.Is(err, providers.Throttled) || retry == pageRetries {
			return err
		}
		c.suspend()
		slept := sleep(ctx, c.manager.Clock, max(firstPause<<retry, retryAfter(err)))
		c.resume()
		if !slept {
			return err
		}
	}
}

func (c *call) sendOnce(ctx context.Context, quota providers.Quota, request func() error) error {
	if c.paged {
		c.renewDeadline()
	}
	if quota.Requests == 0 {
		return request()
	}
	share := c.shares.of(c.manager, quota)
	if place := share.enter(c.routine); place != nil {
		c.suspend()
		c.shares.waiting.Add(1)
		err := share.await(ctx, place, c.routine)
		c.shares.waiting.Add(-1)
		c.resume()
		if err != nil {
			c.slowedPace.Store(true)
			return err
		}
	}
	started := c.manager.Clock.Now()
	err := request()
	// A request that counts towards two quotas may have been given up while it waited for the second.
	if errors.Is(err, errQuotaUsedUp) || errors.Is(err, errThrottled) {
		return err
	}
	share.record(started, err)
	switch {
	case providers.Is(err, providers.Throttled):
		c.slowedPace.Store(true)
	case err == nil && share.private:
		c.shares.prove(c.manager, quota)
	}
	return err
}

// suspend stops the deadline's clock until resume.
func (c *call) suspend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waits++
	if c.waits == 1 {
		c.timer.Stop()
		c.left = time.Until(c.deadline)
	}
}

func (c *call) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waits--
	c.startClock()
}

// Extend implements providers.Extender.
func (c *call) Extend(timeout time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	more := min(timeout, maxRequestTime) - c.timeout
	if more <= 0 {
		return
	}
	if c.waits == 0 {
		c.left = time.Until(c.deadline)
	}
	c.timeout += more
	c.left += more
	c.startClock()
}

func (c *call) renewDeadline() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.left = c.timeout
	c.startClock()
}

// startClock runs down what is left of the timeout, unless a request is waiting. The caller holds mu.
func (c *call) startClock() {
	if c.waits == 0 {
		c.deadline = time.Now().Add(c.left)
		c.timer.Reset(c.left)
	}
}
