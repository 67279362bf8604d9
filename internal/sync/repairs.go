package sync

import (
	"fmt"
	"time"

	"syncd/internal/api"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/target"
)

// So many repairs, each within fightWindow of the one before, are no longer somebody's slip.
const (
	fightRepairs = 3
	fightWindow  = 15 * time.Minute
)

// repairs counts the writes in a row that have undone somebody else's.
type repairs struct {
	// last is in minutes since 1970, because every object carries it.
	last, streak int32
}

// count notes a reconcile, and reports whether it is the one that makes a series of repairs a fight.
// Field managers cannot show that: they do not record who has removed a key, or the whole target.
func (r *repairs) count(decision policy.Decision, done outcome, now time.Time) (isFight bool) {
	isRepair := decision.Reason == policy.ValuesLost || decision.Reason == policy.TargetDrifted
	if !isRepair || !done.ContentChanged {
		return false
	}
	minute := int32(now.Unix() / 60)
	if time.Duration(minute-r.last)*time.Minute > fightWindow {
		r.streak = 0
	}
	r.last = minute
	r.streak++
	return r.streak == fightRepairs
}

func fightWarning(es *api.ExternalSecret) string {
	return fmt.Sprintf("another writer keeps changing %s %q, and the two undo each other; stop it, or give each its own keys and use creationPolicy Merge",
		target.Kind(es), es.TargetName())
}
