package generators

import (
	"slices"
	"strings"
	"time"

	"syncd/internal/secret"
)

// State describes one set of generated values. An ExternalSecret keeps it on its target, and a
// PushSecret in its status. It holds no value.
//
// This is a stored format: add fields, and never change the meaning of one.
type State struct {
	// Force is the ForceOf the object's annotations when the values were made.
	Force string `json:"force,omitempty"`
	// Forces has a hash for each of those annotations, if there were several. With Force alone,
	// removing one of them would look like a new value.
	Forces []string `json:"forces,omitempty"`
	// At is when the values were made.
	At time.Time `json:"at,omitzero"`
	// Expires is when the first of them stops working, or zero.
	Expires time.Time `json:"expires,omitzero"`
	// Leases are those of the values, and Retired those of earlier values that are still to be revoked.
	Leases  []Lease        `json:"leases,omitempty"`
	Retired []RetiredLease `json:"retired,omitempty"`
}

// forceSuffix ends the name of each annotation that asks for new values.
const forceSuffix = "force-sync"

const (
	// Values are renewed when a fifth of their life is left, or maxRenewalMargin if that is less.
	maxRenewalMargin = time.Hour
	// minLife keeps values that are born expired from being renewed in a loop.
	minLife = 3 * time.Second
)

// RenewAt is when to replace the values, so that new ones reach their users in time. It is zero if
// they do not expire.
func (s State) RenewAt() time.Time {
	if s.Expires.IsZero() {
		return time.Time{}
	}
	life := s.Expires.Sub(s.At)
	margin := min(life/5, maxRenewalMargin)
	return s.At.Add(max(life-margin, minLife))
}

// RetryBy is the latest time at which to retry a failed renewal. It is halfway to the values' end, so that
// an outage which is over before then does not let them expire. It is zero if they have no end ahead.
func (s State) RetryBy(now time.Time) time.Time {
	if !s.Expires.After(now) {
		return time.Time{}
	}
	return now.Add(s.Expires.Sub(now) / 2)
}

// RevokeAt is when the first retired lease is to be revoked, or zero if there is none.
func (s State) RevokeAt() time.Time {
	if len(s.Retired) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(s.Retired, func(a, b RetiredLease) int { return a.RevokeAt.Compare(b.RevokeAt) }).RevokeAt
}

// Forced reports whether a force-sync annotation has a value that the state has not seen. To remove
// an annotation forces nothing.
func (s State) Forced(annotations map[string]string) bool {
	if len(s.Forces) == 0 {
		force := ForceOf(annotations)
		return force != "" && force != s.Force
	}
	return slices.ContainsFunc(eachForce(annotations), func(force string) bool { return !slices.Contains(s.Forces, force) })
}

// WithForces returns the state as having seen the force-sync annotations.
func (s State) WithForces(annotations map[string]string) State {
	s.Force = ForceOf(annotations)
	s.Forces = nil
	if each := eachForce(annotations); len(each) > 1 {
		s.Forces = each
	}
	return s
}

func eachForce(annotations map[string]string) []string {
	var forces []string
	for key, value := range annotations {
		if strings.HasSuffix(key, forceSuffix) {
			forces = append(forces, ForceOf(map[string]string{key: value}))
		}
	}
	slices.Sort(forces)
	return forces
}

// ReplacedBy returns next, with the leases of s retired until revokeAt.
func (s State) ReplacedBy(next State, revokeAt time.Time) State {
	next.Retired = slices.Concat(s.Retired, next.Retired, Retire(s.Leases, revokeAt))
	return next
}

// ForceOf hashes the annotations whose name ends in force-sync. Without any it is empty.
func ForceOf(annotations map[string]string) string {
	forces := secret.Map{}
	for key, value := range annotations {
		if strings.HasSuffix(key, forceSuffix) {
			forces[key] = secret.Value(value)
		}
	}
	if len(forces) == 0 {
		return ""
	}
	return secret.DataHash(forces)[:16]
}
