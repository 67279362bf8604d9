package reconcile

import (
	"time"

	"syncd/internal/api"
	"syncd/internal/queue"
)

const (
	defaultInterval = time.Hour
	// minInterval keeps an interval such as 1ms from becoming a busy loop.
	minInterval = 500 * time.Millisecond
	// minBackoffLimit keeps an object with a short interval from retrying a failure at that pace.
	minBackoffLimit = 16 * time.Second
	// maxClockSkew is how far the clocks of two replicas may differ.
	maxClockSkew = time.Minute

	// RefreshTimePeriod is how often a refresh that changes nothing is recorded in status.refreshTime.
	RefreshTimePeriod = 5 * time.Minute
)

// IntervalOf reads a spec.refreshInterval, where zero turns periodic refreshes off. One that does not
// parse gives the default; validation reports it.
func IntervalOf(refreshInterval api.Duration) time.Duration {
	interval, err := refreshInterval.Or(defaultInterval)
	if err != nil {
		return defaultInterval
	}
	if interval <= 0 {
		return 0
	}
	return max(interval, minInterval)
}

// MaxBackoffFor keeps a failing object from waiting much longer than a healthy one would.
func MaxBackoffFor(interval time.Duration) time.Duration {
	if interval == 0 {
		return queue.MaxBackoff
	}
	return min(max(interval, minBackoffLimit), queue.MaxBackoff)
}

// SparingBackoffFor takes the place of MaxBackoffFor where requests count against a daily quota.
// Whatever has failed, a retry repeats all of an object's requests.
func SparingBackoffFor(interval time.Duration) time.Duration {
	if interval == 0 {
		return time.Hour
	}
	return min(max(interval, minBackoffLimit), time.Hour)
}

// BackoffUntil lowers a back-off limit so that the retry comes by a deadline, unless that is zero.
func BackoffUntil(deadline, now time.Time, limit time.Duration) time.Duration {
	if deadline.IsZero() {
		return limit
	}
	return min(limit, max(deadline.Sub(now), time.Second))
}

// RefreshTimeDue reports whether a sync at syncedAt is worth a write of the status for its time alone.
func RefreshTimeDue(recorded, syncedAt time.Time) bool {
	return syncedAt.Sub(recorded).Abs() >= RefreshTimePeriod
}

// InFuture reports whether a stored time comes from a clock that was wrong. To believe it would put
// off every refresh.
func InFuture(stored, now time.Time) bool { return stored.After(now.Add(maxClockSkew)) }

// Reached reports whether a time is set, and has come.
func Reached(at, now time.Time) bool { return !at.IsZero() && !now.Before(at) }
