package worker

import (
	"errors"
	"slices"
	"strings"

	op "github.com/1password/onepassword-sdk-go"
)

// Failure is why an operation failed. The SDK's own text may quote its input, so it never leaves the worker.
type Failure string

// The failures.
const (
	RateLimited Failure = "rate limited"
	BadToken    Failure = "bad token"
	Denied      Failure = "denied"
	Missing     Failure = "missing"
	Conflict    Failure = "conflict"
	BadInput    Failure = "bad input"
	Incomplete  Failure = "incomplete"
	TooLarge    Failure = "too large"

	// After these the worker is replaced.
	Unreachable Failure = "unreachable"
	Unknown     Failure = "unknown"
	Hung        Failure = "hung"
	Ended       Failure = "ended"
)

func (f Failure) spoilsWorker() bool {
	return f == Unreachable || f == Unknown || f == Hung || f == Ended
}

var errIncomplete = errors.New("the SDK answered for only a part of the request")

// failureOf goes by the SDK's messages, since only its rate limit has a type.
func failureOf(err error) Failure {
	if err == nil {
		return ""
	}
	text := err.Error()
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	_, isRateLimit := errors.AsType[*op.RateLimitExceededError](err)
	switch {
	case errors.Is(err, errIncomplete):
		return Incomplete
	// A network error is a panic, which leaves the SDK's memory in disorder.
	case says("recovered by wazero"):
		return Unreachable
	case says("wasm error", "wasm stack trace"):
		return Unknown
	case isRateLimit, says("rate limit exceeded"):
		return RateLimited
	case says("service account token", "please create another token", "not authenticated", "session expired"):
		return BadToken
	case says("right permissions"):
		return Denied
	case says("a conflict occurred", "IncorrectItemVersion"):
		return Conflict
	case says("couldn't be found", "resource not found", "not in an active state"):
		return Missing
	case says("bad input", "invalid user input"):
		return BadInput
	}
	return Unknown
}
