package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/controller/rollout/workload"
	"syncd/internal/sync/target"
)

// The functions in this file say what state a restart is in, without I/O. A nil workload does not exist.

const (
	// deadlineMargin lets a Deployment's own controller be the first to say that its deadline has passed.
	deadlineMargin = 10 * time.Second
	// progressPeriod keeps a large workload from having the record written for each of its pods.
	progressPeriod = time.Minute
)

// isAvailable reports whether enough pods are available for a restart to say something about the new data.
func isAvailable(w *workload.Workload) bool {
	return w.Pods.Desired > 0 && 2*w.Pods.Available >= w.Pods.Desired
}

// hasEnoughPods reports whether no more pods are down than before the change.
func hasEnoughPods(w *workload.Workload, down int) bool {
	return w.Pods.Available >= max(w.Pods.Desired-down, 1)
}

// isComplete reports whether the pods have been replaced, and are available.
func isComplete(w *workload.Workload, down int) bool {
	if w.Partition > 0 {
		// The counts do not say whether the pod that is down is a new one.
		down = 0
	}
	replaced := w.Pods.Updated >= max(w.Pods.Desired-w.Partition, 1) && w.Pods.Total-w.Pods.Updated <= w.Partition
	return w.Observed && w.Pods.Desired > 0 && replaced && hasEnoughPods(w, down)
}

// progressOf rises with each pod that is replaced, and with each new one that is certainly available.
func progressOf(w *workload.Workload) int {
	if !w.Observed {
		return 0
	}
	old := w.Pods.Total - w.Pods.Updated
	return w.Pods.Updated + max(w.Pods.Available-old, 0)
}

// whyPodsStay says why a restart replaces no pod. It is empty if it does.
func whyPodsStay(w *workload.Workload) string {
	switch {
	case w.Paused:
		return fmt.Sprintf("%s is paused, so its pods keep the old values until it is resumed", w.Ref)
	case w.OnDelete:
		return fmt.Sprintf("%s has the update strategy OnDelete, so its pods keep the old values until they are deleted", w.Ref)
	case w.Pods.Desired > 0 && w.Partition >= w.Pods.Desired:
		return fmt.Sprintf("%s has the partition %d, so all its pods keep the old values until that is lowered", w.Ref, w.Partition)
	}
	return ""
}

// whyHalted says why a restart that is not complete will not go on. It is empty if it may.
func whyHalted(w *workload.Workload) string {
	switch {
	case w.Pods.Desired == 0:
		return fmt.Sprintf("%s was scaled to zero before its restart had ended", w.Ref)
	case w.Observed && w.GivenUp != "":
		return fmt.Sprintf("%s %s", w.Ref, w.GivenUp)
	}
	return whyPodsStay(w)
}

func strippedCause(w *workload.Workload) string {
	who := "something"
	if w.Owner != "" {
		who = "something, probably its owner " + w.Owner + ","
	}
	return fmt.Sprintf("%s has had its restart undone: %s has removed the annotation syncd/restarted-for, so its pods may keep the old values", w.Ref, who)
}

func moved(r target.Restart, state target.RestartState, cause string, now time.Time) target.Restart {
	if r.State != state {
		r.Since = now
		r.Progress = 0
	}
	r.State = state
	r.Cause = cause
	return r
}

// prepared updates a restart that has not begun.
func prepared(r target.Restart, id string, w *workload.Workload, now time.Time) target.Restart {
	if w == nil {
		return moved(r, target.RestartUngated, r.Workload+" is not restarted, because it does not exist", now)
	}
	// One that has stopped being available since the change still counts, for the change may be why.
	switch {
	case w.Pods.Desired == 0:
		r.WasAvailable = false
	case !r.WasAvailable && isAvailable(w):
		r.WasAvailable = true
		r.Down = max(w.Pods.Desired-w.Pods.Available, 0)
	}
	if slices.Contains(w.Marks, id) {
		return begun(r, w, now)
	}
	return r
}

// begun updates a restart whose workload has got its mark.
func begun(r target.Restart, w *workload.Workload, now time.Time) target.Restart {
	cause := whyPodsStay(w)
	switch {
	case !r.WasAvailable:
		return moved(r, target.RestartUngated, cause, now)
	case cause != "":
		return moved(r, target.RestartFailed, cause, now)
	}
	return moved(r, target.RestartRunning, "", now)
}

// advanced updates a restart of the rollout by what its workload shows now.
func advanced(r target.Restart, rollout *target.Rollout, w *workload.Workload, now time.Time) target.Restart {
	switch r.State {
	case target.RestartStarting:
		// The write may or may not have been made. If not, it needs a place anew.
		return prepared(moved(r, target.RestartWaiting, r.Cause, now), rollout.ID, w, now)
	case target.RestartFinishing:
		return finishing(r, w, now)
	case target.RestartRunning, target.RestartFailed:
		return running(r, rollout, w, now)
	case target.RestartSucceeded, target.RestartUnavailable:
		return soaking(r, w, now)
	}
	return r
}

// finishing gives up the place of an earlier content's restart once that has ended, however it has.
func finishing(r target.Restart, w *workload.Workload, now time.Time) target.Restart {
	if w == nil || isComplete(w, r.Down) || whyHalted(w) != "" {
		return moved(r, target.RestartWaiting, "", now)
	}
	r, stalled := progressed(r, w, now)
	if stalled {
		return moved(r, target.RestartWaiting, "", now)
	}
	return r
}

func running(r target.Restart, rollout *target.Rollout, w *workload.Workload, now time.Time) target.Restart {
	// A failure stands even if the workload is deleted, since that says nothing about the data.
	if w == nil && r.State == target.RestartFailed {
		return r
	}
	if w == nil {
		state := target.RestartUngated
		if rollout.Soak > 0 {
			state = target.RestartFailed
		}
		return moved(r, state, r.Workload+" was deleted before its restart had ended", now)
	}
	// A workload that has been made again since the change needs no mark, because all its pods are new.
	if !slices.Contains(w.Marks, rollout.ID) && !w.Created.After(rollout.At) {
		return moved(r, target.RestartFailed, strippedCause(w), now)
	}
	if isComplete(w, r.Down) {
		return moved(r, target.RestartSucceeded, "", now)
	}
	cause := whyHalted(w)
	if r.State == target.RestartFailed {
		return moved(r, target.RestartFailed, cmp.Or(cause, r.Cause), now)
	}
	r, stalled := progressed(r, w, now)
	if stalled && cause == "" {
		cause = fmt.Sprintf("%s has made no progress for %s", w.Ref, w.ProgressDeadline)
	}
	if cause != "" {
		return moved(r, target.RestartFailed, cause, now)
	}
	return r
}

// progressed starts the deadline again if the workload has come further than ever before.
func progressed(r target.Restart, w *workload.Workload, now time.Time) (_ target.Restart, stalled bool) {
	idle := now.Sub(r.Since)
	progress := progressOf(w)
	if progress > r.Progress && idle >= min(progressPeriod, w.ProgressDeadline) {
		r.Progress = progress
		r.Since = now
		return r, false
	}
	return r, idle > w.ProgressDeadline+deadlineMargin
}

func soaking(r target.Restart, w *workload.Workload, now time.Time) target.Restart {
	// These two are how people stop a workload that misbehaves.
	if w == nil {
		return moved(r, target.RestartUnavailable, r.Workload+" was deleted during its soak", now)
	}
	if w.Pods.Desired == 0 {
		return moved(r, target.RestartUnavailable, r.Workload+" was scaled to zero during its soak", now)
	}
	// The condition allows for the pods that the workload's own strategy may take down.
	withinStrategy := w.Availability.Status == metav1.ConditionTrue && w.Pods.Available > 0
	if withinStrategy || hasEnoughPods(w, r.Down) {
		return moved(r, target.RestartSucceeded, "", now)
	}
	return moved(r, target.RestartUnavailable, r.Workload+" has stopped being available after its restart", now)
}

// unanswered updates a restart whose workload cannot be read or written.
func unanswered(r target.Restart, cause string, now time.Time) target.Restart {
	switch r.State {
	case target.RestartWaiting, target.RestartFinishing, target.RestartStarting:
		return moved(r, target.RestartWaiting, cause, now)
	case target.RestartRunning:
		return moved(r, target.RestartFailed, cause, now)
	case target.RestartSucceeded:
		return moved(r, target.RestartUnavailable, cause, now)
	}
	return r
}
