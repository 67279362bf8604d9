package vault

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"syncd/internal/secret"
)

// revokeDelay is how long a replaced token is left to the requests that use it. None takes longer.
const revokeDelay = 2 * time.Minute

// token is the outcome of a login.
type token struct {
	value    secret.Value
	accessor string // empty for a batch token, which can be neither renewed nor revoked
	ttl      int64  // in seconds, as first granted
	// maxUses is how many requests it may serve, or 0 for any number, and uses how many have asked to.
	maxUses int64
	uses    atomic.Int64

	// Once the token is in an issuedTokens, that one's lock guards the rest.
	renewable bool
	expires   time.Time // zero for never
	replaced  time.Time // zero while it is the current one
	// leased says that it has made a lease or a child token, which Vault ends along with it.
	// The last of those ends at leasesEnd, or never if that is zero.
	leased    bool
	leasesEnd time.Time
}

// usableOf keeps back the last of a role's token_num_uses, which revokes the token and its leases.
func usableOf(granted int64) int64 {
	if granted > 1 {
		return granted - 1
	}
	return granted
}

// spend takes one of the token's uses, and reports whether there was one.
func (t *token) spend() bool { return t.maxUses == 0 || t.uses.Add(1) <= t.maxUses }

func hasPassed(end, now time.Time) bool { return !end.IsZero() && !now.Before(end) }

func (t *token) holdsLeases(now time.Time) bool { return t.leased && !hasPassed(t.leasesEnd, now) }

// needsRenewal reports whether the token is half spent, and would end before its leases.
func (t *token) needsRenewal(now time.Time) bool {
	if !t.renewable || t.expires.IsZero() || !t.holdsLeases(now) {
		return false
	}
	halfSpent := t.expires.Sub(now) < seconds(t.ttl)/2
	return halfSpent && !hasPassed(t.leasesEnd, t.expires)
}

// issuedTokens are the tokens of one session's logins, the current one last.
type issuedTokens struct {
	mu     sync.Mutex
	tokens []*token
}

// add makes next the current token.
func (i *issuedTokens) add(next *token, now time.Time) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, old := range i.tokens {
		if old.replaced.IsZero() {
			old.replaced = now
		}
	}
	i.tokens = append(i.tokens, next)
}

func (i *issuedTokens) noteLease(holder *token, end time.Time) {
	i.mu.Lock()
	defer i.mu.Unlock()
	endsLast := end.IsZero() || hasPassed(holder.leasesEnd, end)
	if !holder.leased || endsLast {
		holder.leasesEnd = end
	}
	holder.leased = true
}

// takeUnleased removes the tokens that hold no lease, and returns them.
func (i *issuedTokens) takeUnleased(now time.Time) []*token {
	return i.take(now, func(t *token) bool { return !t.holdsLeases(now) })
}

// takeUnused removes the replaced tokens that no request and no lease needs, and returns them.
func (i *issuedTokens) takeUnused(now time.Time) []*token {
	return i.take(now, func(t *token) bool {
		requestsHaveEnded := hasPassed(t.replaced, now.Add(-revokeDelay))
		return requestsHaveEnded && !t.holdsLeases(now)
	})
}

// take also forgets the tokens that have expired.
func (i *issuedTokens) take(now time.Time, wanted func(*token) bool) (taken []*token) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.tokens = slices.DeleteFunc(i.tokens, func(t *token) bool {
		if hasPassed(t.expires, now) {
			return true
		}
		if !wanted(t) {
			return false
		}
		taken = append(taken, t)
		return true
	})
	return taken
}

// startRenewals returns the tokens to renew. No other caller gets them until finishRenewal.
func (i *issuedTokens) startRenewals(now time.Time) (due []*token) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, t := range i.tokens {
		if t.replaced.IsZero() || !t.needsRenewal(now) {
			continue
		}
		t.renewable = false
		if t.spend() {
			due = append(due, t)
		}
	}
	return due
}

// finishRenewal takes the reply to a renewal that was asked for at now.
func (i *issuedTokens) finishRenewal(t *token, now time.Time, reply *response, err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if err != nil || reply.Auth == nil {
		t.renewable = isTransient(err)
		return
	}
	t.expires = after(now, reply.Auth.LeaseDuration)
	// Near its maximum TTL a token gets only what is left, and would be renewed ever more often.
	t.renewable = reply.Auth.LeaseDuration > t.ttl/2
}

// tendReplaced revokes the replaced tokens, which would otherwise pile up at the server. It renews
// those that hold leases instead, and uses them for nothing else.
func (s *session) tendReplaced(ctx context.Context) {
	now := s.clock.Now()
	for _, unused := range s.issued.takeUnused(now) {
		s.revokeSelf(ctx, unused)
	}
	for _, holder := range s.issued.startRenewals(now) {
		reply, err := s.server.send(ctx, s.aboutSelf("RenewSelf", http.MethodPost, "renew-self", holder))
		s.issued.finishRenewal(holder, now, reply, err)
	}
}

// revokeSelf reports no failure, since the token then expires by itself.
func (s *session) revokeSelf(ctx context.Context, own *token) {
	if own.accessor != "" {
		_, _ = s.server.send(ctx, s.aboutSelf("RevokeSelf", http.MethodPost, "revoke-self", own))
	}
}
