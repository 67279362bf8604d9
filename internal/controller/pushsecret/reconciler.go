// Package pushsecret writes Secrets and generated values to secret managers, as PushSecrets ask.
// It has the same steps as package sync. Start reading at Reconcile.
package pushsecret

import (
	"context"
	"log/slog"

	"syncd/internal/api"
	"syncd/internal/reconcile"
	"syncd/internal/store"
)

// Finalizer is on a PushSecret while its deletionPolicy is Delete.
const Finalizer = "pushsecret.externalsecrets.io/finalizer"

// request is the input of one reconcile.
type request = reconcile.Request[memory]

// Reconcile brings the destinations of one PushSecret up to date.
func (r *Reconciler) Reconcile(ctx context.Context, req request) (reconcile.Result, error) {
	status, err := r.takeOver(ctx, req.Object)
	if err != nil {
		// A status would tell the parent that the old child can go.
		return reconcile.Result{Notices: reconcile.NeedsAttention(err.Error())}, err
	}
	seen := r.observeObject(ctx, req, status)
	if seen.suspension.Holds(seen.now) && seen.stores.served() {
		return r.suspended(ctx, seen)
	}
	if req.Object.DeletionTimestamp != nil {
		return r.finalize(ctx, seen)
	}
	if !seen.stores.served() {
		return reconcile.Result{}, reconcile.ErrNotServed
	}
	pause, err := req.State.finalizerBrake.SetFinalizer(ctx, r.manager, r.options.PushSecrets, req.Object, Finalizer, seen.deletes())
	if err != nil {
		return reconcile.Result{}, err
	}
	if pause != nil {
		return r.paused(seen, pause), nil
	}

	if err := r.observeInputs(ctx, seen); err != nil {
		return r.failed(seen, seen.nothingDone(), err)
	}

	decision := decide(seen)
	slog.Debug("reconciling", "kind", api.KindPushSecret, "namespace", req.Key.Namespace, "name", req.Key.Name, "action", decision.action, "reason", decision.reason)

	if decision.reason == reasonIntervalElapsed || decision.reason == reasonRetryDue {
		ctx = store.Routine(ctx)
	}
	done, err := r.act(ctx, seen, decision)
	if done.pause != nil {
		return r.paused(seen, done.pause), nil
	}
	done.record.Retired = r.revokeDue(ctx, seen, done.record.Retired)
	switch {
	case waitsOutThrottling(seen, decision, err):
		result, err := r.failed(seen, done, err)
		result.Ready = nil
		return result, err
	case err != nil:
		return r.failed(seen, done, err)
	case done.skipped:
		return r.waiting(seen, done), nil
	}
	return r.succeeded(seen, done), nil
}

// act carries out a decision.
func (r *Reconciler) act(ctx context.Context, seen *observed, d decision) (outcome, error) {
	switch d.action {
	case actionPush, actionGenerate, actionKeepValues:
		wanted, err := r.content(ctx, seen, d)
		if err != nil {
			return seen.nothingDone().discarding(wanted, seen.now), err
		}
		if d.action == actionPush {
			return r.applyUnlessLooping(ctx, seen, d.reason, wanted)
		}
		return r.apply(ctx, seen, wanted)
	case actionCleanUp:
		return r.cleanUpAfterSource(ctx, seen)
	case actionReportMissing:
		return seen.awaitingSource(seen.nothingDone())
	case actionUpdateStatus:
		done := seen.nothingDone()
		done.record.State = done.record.WithForces(seen.ps.Annotations)
		done.absent = seen.carriedAbsences()
		return done, nil
	}
	return seen.skipping(d.reason), nil
}
