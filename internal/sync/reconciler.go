// Package sync keeps the target of each ExternalSecret in step with its stores and generators.
// Start reading at Reconcile; docs/architecture.md walks through it.
package sync

import (
	"context"
	"log/slog"
	"time"

	"syncd/internal/reconcile"
	"syncd/internal/store"
	"syncd/internal/sync/policy"
)

// request is the input of one reconcile.
type request = reconcile.Request[memory]

// Reconcile brings one ExternalSecret up to date.
func (r *Reconciler) Reconcile(ctx context.Context, req request) (reconcile.Result, error) {
	if req.Object.DeletionTimestamp != nil {
		return r.finalize(ctx, req.Object)
	}

	seen, err := r.observe(ctx, req)
	if err != nil {
		return r.failed(ctx, seen, content{}, outcome{}, err)
	}

	decision := policy.Decide(&seen.Observed)
	slog.Debug("reconciling", "kind", "ExternalSecret", "namespace", req.Key.Namespace, "name", req.Key.Name, "action", decision.Action, "reason", decision.Reason)
	if decision.Reason == policy.Suspended {
		if err := r.release(ctx, seen); err != nil {
			return r.failed(ctx, seen, content{}, outcome{}, err)
		}
		return r.suspended(seen), nil
	}
	if decision.Action == policy.Wait {
		return r.waiting(seen), nil
	}

	if pause := r.holdUnrepeatable(seen, decision); pause != nil {
		return r.paused(seen, pause), nil
	}
	if err := r.confirmObject(ctx, seen, req.Object); err != nil {
		return r.failed(ctx, seen, content{}, outcome{}, err)
	}

	if decision.Reason == policy.IntervalElapsed || decision.Reason == policy.RetryDue {
		ctx = store.Routine(ctx)
	}
	wanted, err := r.content(ctx, seen, decision)
	if waitsOutThrottling(seen, decision, err) {
		return r.retrying(seen), err
	}
	if err != nil {
		return r.failed(ctx, seen, wanted, outcome{}, err)
	}
	if pause := r.holdFetched(seen, decision, wanted); pause != nil {
		return r.paused(seen, pause), nil
	}
	wanted.cause = causeOf(decision)

	done, err := r.apply(ctx, seen, wanted)
	r.noteWrite(seen, decision, wanted, done)
	if err != nil {
		return r.failed(ctx, seen, wanted, done, err)
	}
	if done.stoppedBy != "" {
		return r.stopped(ctx, seen, req.Object, wanted, done)
	}
	return r.succeeded(seen, decision, wanted, done), nil
}

func (r *Reconciler) now() time.Time { return r.manager.Clock.Now() }
