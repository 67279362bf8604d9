// Package providers is the contract between syncd and a secret manager.
//
// A provider authenticates, fetches and classifies its errors. Looking up properties, extracting,
// retrying, pacing, deadlines and sharing reads are the core's work, so a provider turns off
// its SDK's retries. It keeps no value after it has returned it, unless each read is billed or rationed.
package providers

import (
	"bytes"
	"context"
	"regexp"

	"syncd/internal/api"
	"syncd/internal/regex"
	"syncd/internal/secret"
)

// Provider describes one backend.
type Provider struct {
	// Name is its field of spec.provider.
	Name string
	// New makes a client for a store whose spec has passed Validate. It may read credentials through
	// env but calls no service, and ctx ends when it returns. The client is kept until the store or
	// something read through env changes, or the service rejects it.
	New func(ctx context.Context, spec *api.Provider, env *Env) (Client, error)
	// Validate, if set, finds mistakes in the spec without any I/O. The error is, or wraps, a
	// validation.Problem whose Field is the path below the provider's name.
	Validate func(spec *api.Provider) error
	// Naming, if set, says how change events spell the keys of a store whose spec has passed Validate.
	// Without it they spell them as ExternalSecrets do, and may concern any find.
	Naming func(spec *api.Provider) Naming
	// CanWatch is set if its clients can be Watchers, and says why those of a valid spec are not.
	CanWatch func(spec *api.Provider) error
	// Canonical, if set, gives one Ref for all that mean the same to the service, so that they share a read.
	// Where only a reply tells that two keys mean one secret, Document.ID does that.
	Canonical func(spec *api.Provider, ref Ref) Ref
	// KeyNames tells key rules what the keys of a valid spec reach. Without it a store with rules is invalid.
	KeyNames func(spec *api.Provider) KeyNames
	// Writable says that its clients are Pushers.
	Writable bool
	// WriteOnly says that the service gives no value back, so that Get always fails.
	WriteOnly bool
	// PushesMetadata says that a push also writes the type, labels and annotations of its source.
	PushesMetadata bool
	// PlaceInMetadata is the path of the field, if any, with which a push's metadata chooses where the secret is.
	PlaceInMetadata string
	// KeepsProperties says that a push without a property leaves the properties that the secret has.
	KeepsProperties bool
	// DefaultProperty, if set, is the only property that a push of one key without a property sets.
	DefaultProperty string
	// SlotOf is set if a push ignores its property, and says which value a remoteKey sets. The core
	// keeps destinations that are written differently from overwriting each other there.
	SlotOf func(remoteKey string) Slot
	// ReadsProperty says that the service itself needs to see the property: see Ref.Property.
	ReadsProperty bool
	// ReadsMetadata says that its clients answer Ref.Metadata. Any other is never asked for it.
	ReadsMetadata bool
	// DailyQuota says that the service allows so few requests a day that the usual retries of a failing
	// object could use them up.
	DailyQuota bool
	// CountsAttempts says that retrySettings.maxRetries includes the first attempt.
	CountsAttempts bool
}

// RefuseMetadata fails if ref asks for metadata and the provider would give the value in its place.
func (p Provider) RefuseMetadata(ref Ref) error {
	if !ref.Metadata || p.ReadsMetadata {
		return nil
	}
	return Errorf(InvalidSpec, "metadataPolicy: the %s provider cannot fetch metadata; remove it to get the value", p.Name)
}

// Client is one identity at one service. It is used by many goroutines at once.
// It may also be a Batcher, a Finder, a Watcher, a Pusher or a Closer.
type Client interface {
	// Check authenticates, unless it holds a live credential, and says in a few fixed words what that
	// proved, such as "obtained credentials". It reads no secret.
	Check(ctx context.Context) (checked string, err error)
	// Get reads one version of one secret. The error is NotFound only if the service said that
	// the secret is absent. The core adds the key and the store to any error.
	Get(ctx context.Context, ref Ref) (*secret.Document, error)
}

// Ref is one read. Equal Refs of one Client share a request.
type Ref struct {
	Key      string // as the user wrote it; a store's prefix is the provider's to add
	Version  string
	Metadata bool   // metadataPolicy: Fetch
	Property string // empty unless the provider has ReadsProperty
	Listed   bool   // Key came from the provider's own Match, so it is complete
}

// WantsLatest reports whether the Ref asks for the current version.
func (r Ref) WantsLatest() bool { return r.Version == "" || r.Version == "latest" }

// RefuseVersion fails if the Ref pins a version. The subject is what cannot be read by version.
func (r Ref) RefuseVersion(subject string) error {
	if r.WantsLatest() {
		return nil
	}
	return Errorf(InvalidSpec, "version: %s cannot be read by version; remove it to get the current value", subject)
}

// Batcher reads several secrets in one request.
type Batcher interface {
	// BatchSize is the most Refs in one request.
	BatchSize() int
	// Batchable reports whether ref can be part of a batch.
	Batchable(ref Ref) bool
	// GetBatch returns exactly what Get would for each ref that it is sure of, and leaves out the
	// rest, which the core settles with Get. It fails only if the request as a whole does.
	GetBatch(ctx context.Context, refs []Ref) (map[Ref]*secret.Document, error)
}

// UncheckedBatcher is a Batcher whose batches can give what the identity may not Get, because the
// service has a separate permission for them. The core batches only what Get has lately given.
type UncheckedBatcher interface {
	Batcher
	// BatchesSkipReadPermission only marks the type.
	BatchesSkipReadPermission()
}

// Finder lists secrets for dataFrom.find.
type Finder interface {
	// Find goes through every page, or fails: a partial listing would remove keys. Each match
	// satisfies the name, the path and every tag. A part that the service has nothing for is InvalidSpec.
	// Each request goes through Send, which gives it a deadline of its own.
	Find(ctx context.Context, query Query) (*Listing, error)
}

// Query is a dataFrom.find.
type Query struct {
	Name *regexp.Regexp // nil if there is none
	Path string
	// EmptyPath says that the path is written, but empty.
	EmptyPath bool
	Tags      map[string]string // nil unless they are written
	// Timer, if set, limits the time of MatchesName. Whoever sets it drops the listing if it has an error.
	Timer *regex.Timer
	// Filter is set if the listing is only for namespaces that key rules limit in one way.
	Filter KeyFilter
}

// KeyFilter is the key rules of one namespace.
type KeyFilter interface {
	// Allows reports whether a secret may be read.
	Allows(ref Ref) bool
	// AllowsBelow reports whether any secret in a folder, at any depth, may be.
	AllowsBelow(folder Ref) bool
}

// Allows reports whether a secret may be listed. A Finder asks before it does anything for one secret
// that can fail, so that an error names none that is forbidden.
func (q Query) Allows(ref Ref) bool { return q.Filter == nil || q.Filter.Allows(ref) }

// AllowsBelow reports whether a folder is worth listing.
func (q Query) AllowsBelow(folder Ref) bool { return q.Filter == nil || q.Filter.AllowsBelow(folder) }

// NewListing returns an empty Listing, which neither takes nor counts what the query's Filter refuses.
func (q Query) NewListing() *Listing { return &Listing{filter: q.Filter} }

// MatchesName reports whether the query's name, if it has one, matches name.
func (q Query) MatchesName(name string) bool { return q.Name == nil || q.Timer.Match(q.Name, name) }

// MatchesTags reports whether a secret has each of the query's tags, with exactly its value.
func (q Query) MatchesTags(has map[string]string) bool {
	for key, want := range q.Tags {
		if got, ok := has[key]; !ok || got != want {
			return false
		}
	}
	return true
}

// RefusePath fails if the query has a path. The subject is what has none, such as "Key Vault secrets".
func (q Query) RefusePath(subject string) error {
	if q.Path == "" {
		return nil
	}
	return Errorf(InvalidSpec, "find.path: %s have no paths; remove it, and select with find.name", subject)
}

// RefuseTags fails if the query has tags. The subject is what cannot be selected by them.
func (q Query) RefuseTags(subject string) error {
	if len(q.Tags) == 0 {
		return nil
	}
	return Errorf(InvalidSpec, "find.tags: %s cannot be selected by tags; remove them, and select with find.name", subject)
}

// RefuseTagValues fails if one of the query's tags has a value. The subject is a tag that can have none, such as "a Scaleway tag".
func (q Query) RefuseTagValues(subject string) error {
	for _, value := range q.Tags {
		if value != "" && value != "true" {
			return Errorf(InvalidSpec, `find.tags: %s goes in the key and has no value; write "" or "true"`, subject)
		}
	}
	return nil
}

// MaxMatches is the most secrets that one find may select.
const MaxMatches = 5000

// maxListing is the most bytes of the names and values in one Listing.
const maxListing = 8 << 20

// Listing is what a find selected.
type Listing struct {
	Matches []Match
	// ConvertsNames says that conversionStrategy applies to the names before any rewrite.
	ConvertsNames bool

	size   int
	filter KeyFilter
}

// Match is one selected secret.
type Match struct {
	Name string // becomes the key
	// Value is set if the listing came with it. If it is nil the core reads Ref,
	// and skips a secret that has gone in the meantime.
	Value secret.Value
	// Ref is what a data entry for the secret would read, if that gives exactly Value.
	Ref Ref
	// Key is that of the secret which Value is from. Key rules need it if there is no Ref.
	Key string
	// ID and Version are those of the Document that Value is from. With neither an ID nor a Ref,
	// the core has to read twice to keep a find and an entry on one version.
	ID, Version string
	// Object is set if the secret is a Kubernetes Secret.
	Object *ObjectIdentity
}

// ObjectIdentity tells a Kubernetes object from those of the same name in other clusters.
type ObjectIdentity struct{ Namespace, Name, UID string }

// Source is what key rules judge the match by. Its Key is empty if the provider cannot tell.
func (m Match) Source() Ref {
	if m.Ref.Key != "" {
		return m.Ref
	}
	return Ref{Key: m.Key, Listed: true}
}

// Document is what came with the listing.
func (m Match) Document() *secret.Document {
	return &secret.Document{Value: m.Value, ID: m.ID, Version: m.Version}
}

// SameVersion reports whether two reads of one secret saw it in the same state.
// The values decide where the service gave no version.
func SameVersion(a, b *secret.Document) bool {
	if a.Version != "" && b.Version != "" {
		return a.Version == b.Version
	}
	return bytes.Equal(a.Value, b.Value)
}

// Add appends a match, and fails once there are too many, so that paging stops early.
func (l *Listing) Add(match Match) error {
	if source := match.Source(); l.filter != nil && source.Key != "" && !l.filter.Allows(source) {
		return nil
	}
	if len(l.Matches) == MaxMatches {
		return Errorf(Invalid, "more than %d secrets match; narrow the name, path or tags", MaxMatches)
	}
	l.size += len(match.Name) + len(match.Value)
	if l.size > maxListing {
		return Errorf(Invalid, "the secrets that match hold more than %d MiB; narrow the name, path or tags", maxListing>>20)
	}
	l.Matches = append(l.Matches, match)
	return nil
}

// Closer logs out when the core is done with the client.
type Closer interface {
	Close(ctx context.Context)
}

// Registry is the providers that a binary has, by name.
type Registry map[string]Provider

// NewRegistry indexes providers by name.
func NewRegistry(all ...Provider) Registry {
	registry := make(Registry, len(all))
	for _, provider := range all {
		registry[provider.Name] = provider
	}
	return registry
}
