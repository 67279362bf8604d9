package vault

import (
	"encoding/json"
	"net/http"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/regex"
	"syncd/internal/secret"
)

// notVersioned is what a version 2 mount says of a path in which neither data nor metadata follows it.
const notVersioned = "Invalid path for a versioned K/V"

// knownFailures are the causes that are safe to show whatever was sent, most specific first.
var knownFailures = []struct {
	phrase string
	class  providers.Class
	words  string
}{
	{"invalid token", providers.Unauthenticated, "the token has expired, was revoked or never existed"},
	{"permission denied", providers.PermissionDenied, "permission denied"},
	{"check-and-set parameter did not match", providers.Unavailable, "someone else wrote the secret at the same time"},
	{"no handler for route", providers.Invalid, "nothing is mounted at that path; check path and namespace"},
	{notVersioned, providers.Invalid, "the mount is key-value version 2; set version: v2"},
	{"Vault is sealed", providers.Unavailable, "the server is sealed"},
	{"Upgrading from non-versioned", providers.Unavailable, "the mount is being prepared"},
	{"required index state not present", providers.Unavailable, "this replica has not caught up"},
	{"rate limit quota exceeded", providers.Throttled, "a rate limit quota is exceeded"},
}

// explain classifies a failed reply.
func (r request) explain(reply *rest.Reply) (providers.Class, string) {
	var failure struct {
		Errors, Warnings []string
		Data             *struct{ Metadata *struct{} }
	}
	class := providers.ClassOfStatus(reply.Status)
	if json.Unmarshal(reply.Body, &failure) != nil {
		return class, "the reply is not from Vault; check server"
	}
	// Only these two replies mean that a secret is gone. Any other 404 comes from a missing mount or a proxy.
	absent := failure.Errors != nil && len(failure.Errors) == 0
	deleted := failure.Data != nil && failure.Data.Metadata != nil
	if reply.Status == http.StatusNotFound && (absent || deleted) {
		return providers.NotFound, ""
	}
	words := strings.Join(append(failure.Errors, failure.Warnings...), "; ")
	asksVersion2 := strings.Contains(r.path, "/data/") || strings.Contains(r.path, "/metadata/")
	if asksVersion2 && strings.Contains(words, notVersioned) {
		return providers.Invalid, "path goes on below the mount; set it to the mount alone, and put the rest in front of each key"
	}
	for _, known := range knownFailures {
		if strings.Contains(words, known.phrase) {
			return known.class, known.words
		}
	}
	// A 5xx reply quotes the error of a database, directory or decoder, which can hold values.
	if r.opaque || reply.Status >= http.StatusInternalServerError {
		return class, "see the server's log for the cause"
	}
	return class, r.tidy(words)
}

// noise is list markup, and what differs between attempts: request IDs, times and ports.
var noise = regex.Lazy(`\d+ errors? occurred:|\t\* |</?\w+[^<>]*>|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}` +
	`|\d{4}-?\d\d-?\d\d[T ][\d:.]+Z?|:\d+->`)

func (r request) tidy(words string) string {
	for _, hidden := range append([]secret.Value{r.token}, r.hidden...) {
		if len(hidden) > 0 {
			words = strings.ReplaceAll(words, string(hidden), "[redacted]")
		}
	}
	return strings.Join(strings.Fields(noise().ReplaceAllString(words, " ")), " ")
}

// isTransient reports whether the same request may succeed later.
func isTransient(err error) bool {
	return providers.Is(err, providers.Unavailable) || providers.Is(err, providers.Throttled)
}
