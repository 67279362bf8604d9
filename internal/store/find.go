package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"syncd/internal/providers"
	"syncd/internal/regex"
	"syncd/internal/secret"
)

const (
	// MaxFindSize is the most bytes that the values of one find may have together.
	MaxFindSize = 4 << 20
	// findStep is how many matches are read before their size is looked at.
	findStep = 40
	// maxMatchingTime is for trying the pattern on all names of one listing.
	maxMatchingTime = 5 * time.Second
)

// Found is the result of a find.
type Found struct {
	Values        secret.Map
	ConvertsNames bool
}

// Read is a read under way: a Pending, or a caller's wrapper around one.
type Read interface {
	Wait(ctx context.Context) (*secret.Document, error)
}

// Find lists secrets and gets their values through start, so that the caller can keep track of its
// reads. It gives all of them or fails.
func (h *Handle) Find(ctx context.Context, notOlderThan time.Time, query providers.Query, start func(providers.Match) Read) (*Found, error) {
	var listing *providers.Listing
	err := h.withSession(func(s *session) (err error) {
		listing, err = h.list(ctx, s, notOlderThan, query)
		return err
	})
	if err != nil {
		return nil, err
	}
	found := &Found{Values: secret.Map{}, ConvertsNames: listing.ConvertsNames}
	for matches := range slices.Chunk(listing.Matches, findStep) {
		if err := found.read(ctx, matches, start); err != nil {
			return nil, err
		}
		if found.Values.Size() > MaxFindSize {
			return nil, providers.Errorf(providers.Invalid, "%s: the matches have more than %d bytes; narrow the name, path or tags", describe(h.version.id), MaxFindSize)
		}
	}
	return found, nil
}

func (f *Found) read(ctx context.Context, matches []providers.Match, start func(providers.Match) Read) error {
	pending := make([]Read, len(matches))
	for i, match := range matches {
		pending[i] = start(match)
	}
	for i, match := range matches {
		document, err := pending[i].Wait(ctx)
		if providers.Is(err, providers.NotFound) {
			continue // It was deleted after the listing.
		}
		if errors.Is(err, providers.ErrEmptyValue) {
			continue
		}
		if err != nil {
			return fmt.Errorf("match %q: %w", match.Name, err)
		}
		f.Values[match.Name] = document.Value
	}
	return nil
}

// list runs a query, or joins a run of the same query that is fresh enough. Functions cannot be compared,
// so scope identifies the query's Filter.
func (s *session) list(ctx context.Context, from origin, notOlderThan time.Time, query providers.Query, scope string) (*providers.Listing, error) {
	key := fmt.Sprintf("%q %q %t %q %t", scope, query.Path, query.EmptyPath, query.Tags, query.Tags == nil)
	if query.Name != nil {
		key += " " + query.Name.String()
	}
	shared := s.listings.join(key, from.namespace, notOlderThan, func(shared *sharedRead[*providers.Listing]) {
		go func() {
			s.listings.begin(shared)
			// The request must outlive this sync, since others can join it.
			listing, err := s.sendQuery(context.WithoutCancel(ctx), from, shared, query)
			s.listings.finish(key, shared, listing, sizeOf(listing), err)
		}()
	})
	return shared.wait(ctx)
}

func (s *session) sendQuery(ctx context.Context, from origin, shared *sharedRead[*providers.Listing], query providers.Query) (listing *providers.Listing, err error) {
	joined := func() <-chan struct{} { return s.listings.joinedByOthers(shared) }
	err = s.do(ctx, &request{origin: from, kind: kindListing, joined: joined, send: func(ctx context.Context, client providers.Client) (err error) {
		finder, ok := client.(providers.Finder)
		if !ok {
			return providers.Errorf(providers.InvalidSpec, "the %s provider cannot find; name the secrets in data or extract", s.version.Provider.Name)
		}
		query.Timer = regex.NewTimer(ctx, s.manager.Clock, maxMatchingTime)
		listing, err = finder.Find(ctx, query)
		if stopped := query.Timer.Err(); stopped != nil {
			listing = nil
			return matchingFailure(stopped)
		}
		return err
	}})
	return listing, err
}

func matchingFailure(err error) error {
	if errors.Is(err, regex.ErrTooSlow) {
		return providers.Errorf(providers.Invalid, "find.name.regexp: matching the names takes more than %s; simplify it, or narrow the path", maxMatchingTime)
	}
	return providers.Errorf(providers.Unavailable, "find.name.regexp: %w", err)
}

func sizeOf(listing *providers.Listing) (size int) {
	if listing != nil {
		for _, match := range listing.Matches {
			size += len(match.Name) + len(match.Value)
		}
	}
	return size
}
