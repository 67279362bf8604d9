package refresh

import (
	"context"
	"fmt"
	"time"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/reconcile"
)

func (o *options) await(ctx context.Context, r request, before cli.Object, deadline time.Time) cli.Outcome {
	var result, message string
	done, err := cli.Poll(ctx, deadline, func() (bool, error) {
		current, err := o.cluster.Reread(ctx, before)
		// A child gets the annotation a moment after its parent. A later request does as well as this one.
		text := current.Annotations[r.annotation]
		hasRequest := text == r.text || text != before.Annotations[r.annotation]
		if err == nil && hasRequest {
			result, message = judge(before, current)
		}
		return result != "", err
	})
	// The daemon does not write the same condition twice, so its new attempt cannot be seen.
	was := before.Ready()
	unchanged := fmt.Sprintf("after %s it still reports: %s", o.timeout, was.Message)
	switch {
	case err != nil:
		return before.Outcome(cli.Failed, err.Error())
	case done:
		return before.Outcome(result, message)
	case was.Status != "" && !was.IsTrue():
		return before.Outcome(cli.Failed, unchanged)
	case holdsBack(was):
		return before.Outcome(cli.Held, unchanged)
	}
	return before.Outcome(cli.TimedOut, fmt.Sprintf("no sync within %s; %s", o.timeout, cli.NoDaemon))
}

func holdsBack(ready api.Condition) bool {
	return ready.Reason == api.ReasonStageWaiting || ready.Reason == api.ReasonRolledBack
}

// judge gives no result while the status may still be that of an earlier sync.
func judge(before, current cli.Object) (result, message string) {
	earlier := before.SyncStatus()
	status := current.SyncStatus()
	was := earlier.Conditions.Ready()
	now := status.Conditions.Ready()
	if holdsBack(now) {
		if now.Reason == was.Reason {
			return "", ""
		}
		return cli.Held, now.Message
	}
	synced := status.SyncedResourceVersion
	upToDate := synced == reconcile.SyncedVersion(current, synced)
	syncedSince := synced != earlier.SyncedResourceVersion || status.RefreshTime.After(earlier.RefreshTime.Time)
	if now.IsTrue() && upToDate && syncedSince {
		return "succeeded", now.Message
	}
	failing := now.Status != "" && !now.IsTrue()
	if failing && (now.Status != was.Status || now.Message != was.Message) {
		return cli.Failed, now.Message
	}
	return "", ""
}
