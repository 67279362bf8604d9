package sync

import (
	"fmt"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/target"
)

// mayMakeValues reports whether carrying out a decision may give new generated or random values.
func mayMakeValues(seen *observed, decision policy.Decision) bool {
	return seen.Unrepeatable() && !decision.Unasked()
}

// holdUnrepeatable asks the brake before any value is generated or drawn.
func (r *Reconciler) holdUnrepeatable(seen *observed, decision policy.Decision) *reconcile.Pause {
	if !mayMakeValues(seen, decision) {
		return nil
	}
	return seen.memory.brake.Hold(r.manager, writeOf(seen, decision, content{}))
}

// holdFetched asks the brake once the values are known, since new ones from elsewhere end a pause.
func (r *Reconciler) holdFetched(seen *observed, decision policy.Decision, wanted content) *reconcile.Pause {
	if mayMakeValues(seen, decision) || wanted.unchanged {
		return nil
	}
	return seen.memory.brake.Hold(r.manager, writeOf(seen, decision, wanted))
}

// noteWrite tells the brake what a reconcile has written. Most objects are written once, and need none.
func (r *Reconciler) noteWrite(seen *observed, decision policy.Decision, wanted content, done outcome) {
	if done.Action == target.Nothing || decision.Reason == policy.FirstSync {
		return
	}
	var stored secret.Map
	if done.HasOutput {
		stored = done.Object.Values()
	}
	seen.memory.brake.Wrote(r.manager, writeOf(seen, decision, wanted), stored)
}

func writeOf(seen *observed, decision policy.Decision, wanted content) reconcile.Write {
	es := seen.ES
	write := reconcile.Write{
		By:      kube.Ref{Kind: api.KindExternalSecret, Namespace: es.Namespace, Name: es.Name},
		Version: seen.Version,
		Cause:   reconcile.InputChanged,
		Subject: "a secret or a template that it reads",
	}
	// New generated and random values differ by design, and are not written for a change of any input.
	if wanted.fetched != nil && !mayMakeValues(seen, decision) {
		write.Inputs = append(seen.template.Values(), wanted.fetched.Values)
	}
	switch decision.Reason {
	case policy.IntervalElapsed, policy.ValuesExpiring, policy.LeaseDue:
		write.Cause = reconcile.Scheduled
	case policy.ValuesLost, policy.TargetDrifted, policy.ContentUnchanged:
		write.Subject = fmt.Sprintf("%s %q", target.Kind(es), es.TargetName())
		// Others may edit their own keys of a shared target as often as they like.
		othersKeys := decision.Reason != policy.ValuesLost && target.Merges(es) && seen.Live != nil
		if othersKeys {
			write.Inputs = []secret.Map{seen.Live.Values()}
		} else {
			write.Cause = reconcile.Repair
		}
	}
	return write
}

// paused ends a reconcile whose write has to wait. Change events stay pending, since none has been written.
func (r *Reconciler) paused(seen *observed, pause *reconcile.Pause) reconcile.Result {
	result := pause.Postpone(newResult(seen), r.now())
	if pause.Loop != nil {
		result.Status = statusOf(seen.ES)
		result.Ready = reconcile.NotReady(r.reason(seen.ES, api.ReasonSecretSyncedError, api.ReasonResourceSyncedError), "UpdateFailed", cannotUpdate(pause.Loop))
	}
	return result
}

// acceptAltered keeps a target that an admission webhook changes anew at every write from passing for
// drifted, for as long as nobody else touches it. No repair could succeed.
func acceptAltered(seen *observed, done outcome) []reconcile.Event {
	if done.Action != target.Create && done.Action != target.Update {
		return nil
	}
	last := &seen.memory.last
	known := last.AlteredVersion != ""
	last.AlteredVersion = ""
	if !done.HasOutput || done.Object.Intact() {
		return nil
	}
	last.AlteredVersion = done.Object.ResourceVersion
	if known {
		return nil
	}
	return reconcile.NeedsAttention(fmt.Sprintf("an admission webhook changes %s %q at every write, so it does not hold what was written; exempt it from that webhook",
		target.Kind(seen.ES), seen.ES.TargetName()))
}
