package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/controller/rollout/workload"
	"syncd/internal/sync/target"
)

const (
	// clockMargin covers the difference between the daemon's clock and the API server's.
	clockMargin = time.Minute
	// latePlan is more than an urgent plan takes while the daemon runs.
	latePlan = 10 * time.Second
	// maxRestarts keeps the record within the limit on a Secret's annotations.
	maxRestarts = 400
)

// candidate is a workload that the annotation selects. workload is nil if it does not exist.
type candidate struct {
	name     string
	workload *workload.Workload
}

// isUrgent reports whether to plan without waiting for more changes. Pods that have waited for a new
// Secret are about to become ready, and could then not be told from those that ran without it.
// In a stage, a mounted file could break a workload before it is known to have been available.
// A Secret that is not intact is in the middle of its sync's two writes.
func (c *change) isUrgent() bool { return (c.Created || c.Soak > 0) && c.secret.Intact }

// plan lists the workloads of a change, once, and again if the annotation is edited.
func (p *pass) plan(ctx context.Context, c *change) {
	if c.finished || c.PlannedFor == c.targets.hash {
		return
	}
	if c.pace.triedFor == c.targets.hash && !p.reached(c.pace.planning.retryAt()) {
		return
	}
	c.pace.triedFor = c.targets.hash
	c.PlannedFor = ""
	found, err := p.candidates(ctx, c)
	restarts := p.plannedRestarts(&c.Rollout, found, err == nil)
	if max(len(restarts), len(c.targets.named)) > maxRestarts {
		c.Failure = fmt.Sprintf("no workload is restarted, because syncd/rollout selects more than the limit of %d", maxRestarts)
		c.Restarts = nil
		p.retryLater(&c.pace.planning)
		return
	}
	c.Restarts = restarts
	if err != nil {
		c.Failure = cmp.Or(p.failed(ctx, &c.pace.planning, err), c.Failure)
		return
	}
	c.pace.planning = poll{}
	c.PlannedFor = c.targets.hash
}

// candidates reads the workloads that the annotation selects, in its order. It returns those that it
// could read beside the first error.
func (p *pass) candidates(ctx context.Context, c *change) (found []candidate, firstErr error) {
	if len(c.targets.named) > maxRestarts {
		return nil, nil
	}
	var users []candidate
	if c.targets.auto {
		var all []*workload.Workload
		all, firstErr = p.list(ctx)
		for _, w := range all {
			runsOnSecret := w.Uses(c.secret.Name) && !w.TemplateOnly && !w.Deleting
			if runsOnSecret && !slices.Contains(c.targets.named, w.Ref) {
				users = append(users, candidate{name: w.String(), workload: w})
			}
		}
	}
	read := func(refs []workload.Ref) (named []candidate) {
		for _, ref := range refs {
			w, err := p.read(ctx, ref.String())
			firstErr = cmp.Or(firstErr, err)
			if err == nil {
				named = append(named, candidate{name: ref.String(), workload: w})
			}
		}
		return named
	}
	before := read(c.targets.named[:c.targets.autoAt])
	after := read(c.targets.named[c.targets.autoAt:])
	return slices.Concat(before, users, after), firstErr
}

// plannedRestarts gives each candidate that needs one a restart, and keeps what the record already knows
// of it. Unless the candidates are complete, it keeps the record's other restarts too.
func (p *pass) plannedRestarts(rollout *target.Rollout, found []candidate, complete bool) []target.Restart {
	known := map[string]target.Restart{}
	for _, r := range rollout.Restarts {
		known[r.Workload] = r
	}
	var restarts []target.Restart
	for _, c := range found {
		r, isKnown := known[c.name]
		delete(known, c.name)
		if !isKnown && !needsRestart(rollout, c.workload) {
			continue
		}
		if !isKnown {
			r = p.newRestart(rollout, c)
		}
		if hasNotBegun(r) {
			r = prepared(r, rollout.ID, c.workload, p.stamp())
		}
		restarts = append(restarts, r)
	}
	for _, r := range rollout.Restarts {
		if _, left := known[r.Workload]; left && !complete {
			restarts = append(restarts, r)
		}
	}
	return restarts
}

// newRestart starts the record of a restart. Another change's record may show that the workload was
// available before, even if it is not now.
func (p *pass) newRestart(rollout *target.Rollout, c candidate) target.Restart {
	r := target.Restart{Workload: c.name, State: target.RestartWaiting}
	for _, other := range p.changes {
		i := slices.IndexFunc(other.Restarts, func(r target.Restart) bool { return r.Workload == c.name })
		if i >= 0 && other.Restarts[i].WasAvailable && !other.Restarts[i].Done() {
			r.WasAvailable = true
			r.Down = other.Restarts[i].Down
			return r
		}
	}
	r.WasAvailable = c.workload != nil && mayHaveBrokenSince(rollout, c.workload, p.now)
	return r
}

// mayHaveBrokenSince reports whether the change may be why a workload is not available.
func mayHaveBrokenSince(rollout *target.Rollout, w *workload.Workload, now time.Time) bool {
	if rollout.Created || isAvailable(w) {
		return false
	}
	// The deleted Secret may have had these very values, and the record of this workload's failure.
	if rollout.Remade && rollout.Soak > 0 {
		return true
	}
	if condition := w.Availability; condition.Status != "" {
		neverAvailable := condition.Since.Sub(w.Created) < deadlineMargin
		return condition.Status == metav1.ConditionFalse && !neverAvailable && !condition.Since.Time.Before(rollout.At)
	}
	// Nothing says since when it is down. If the plan is late, as after a crash, it is safer to halt the
	// stage than to pass a bad value on.
	return rollout.Soak > 0 && now.Sub(rollout.At) > latePlan
}

// needsRestart reports whether a workload may have pods from before the change. It is true of one that
// does not exist, so that this is reported, unless the Secret is new and the workload may be yet to come.
func needsRestart(rollout *target.Rollout, w *workload.Workload) bool {
	switch {
	case w == nil:
		return !rollout.Created
	case !rollout.Created:
		return !w.Created.After(rollout.At.Add(clockMargin))
	}
	// The times matter only if the plan is late, as after a crash.
	availableLater := w.Availability.Status == metav1.ConditionTrue && w.Availability.Since.After(rollout.At)
	return w.Pods.Ready > 0 && !w.Created.After(rollout.At) && !availableLater
}
