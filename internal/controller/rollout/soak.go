package rollout

import (
	"context"
	"slices"
	"time"

	"syncd/internal/queue"
	"syncd/internal/sync/target"
)

// looksPerSoak is how often each workload is read during a soak, the last time at its end.
const looksPerSoak = 5

// soak finishes a change whose restarts have succeeded, once its workloads have stayed available for long enough.
func (p *pass) soak(ctx context.Context, c *change) {
	if c.finished {
		return
	}
	// After an edit of the annotation, the list is not to be trusted until it has been made anew.
	succeeded := c.AllDone() && c.PlannedFor == c.targets.hash && c.malformedEntry() == ""
	if succeeded && !c.needsSoak() {
		c.finished = true
		return
	}
	if succeeded {
		if c.pace.soakFrom.IsZero() {
			c.pace.soakFrom = p.now
		}
		c.finished = p.lookDuringSoak(ctx, c)
	}
	if !succeeded || !c.AllDone() {
		c.pace.soakFrom = time.Time{}
		c.SoakEnds = time.Time{}
		return
	}
	c.SoakEnds = c.soakEnd().UTC().Truncate(time.Second)
}

// needsSoak is false for a new Secret that no running workload had used. Otherwise each new namespace
// would hold its stage up for another soak.
func (c *change) needsSoak() bool {
	ranBefore := slices.ContainsFunc(c.Restarts, func(r target.Restart) bool { return r.WasAvailable })
	return c.Soak > 0 && (ranBefore || !c.Created)
}

func (c *change) soakEnd() time.Time { return c.pace.soakFrom.Add(c.Soak) }

// lookDuringSoak reads the workloads that are due, and reports whether all have been seen available at the end.
func (p *pass) lookDuringSoak(ctx context.Context, c *change) (over bool) {
	var soaking []entry
	for i := range c.Restarts {
		if c.Restarts[i].State == target.RestartSucceeded {
			soaking = append(soaking, entry{Restart: &c.Restarts[i], change: c})
		}
	}
	for _, e := range soaking {
		if p.now.Before(soakLookAt(e)) {
			continue
		}
		p.look(ctx, e)
		// The condition tells of an outage that began and ended between two looks.
		if w := p.seen[e.Workload]; w != nil && w.Availability.Since.After(c.pace.soakFrom) {
			c.pace.soakFrom = queue.Earliest(w.Availability.Since.Time, p.now)
		}
	}

	over = p.reached(c.soakEnd())
	for _, e := range soaking {
		poll := e.poll()
		switch {
		case e.State != target.RestartSucceeded:
			over = false
			p.wakeAt(poll.lookAt())
		case poll.last.Before(c.soakEnd()) || !poll.failingSince.IsZero():
			over = false
			p.wakeAt(soakLookAt(e))
		}
	}
	return over
}

func soakLookAt(e entry) time.Time {
	poll := e.poll()
	if !poll.failingSince.IsZero() {
		return poll.retryAt()
	}
	next := poll.last.Add(max(e.change.Soak/looksPerSoak, minInterval))
	if poll.last.Before(e.change.soakEnd()) {
		return queue.Earliest(next, e.change.soakEnd())
	}
	return next
}
