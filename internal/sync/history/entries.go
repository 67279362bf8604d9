package history

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"syncd/internal/secret"
	"syncd/internal/sync/target"
)

// Entries is a history, oldest first. Its methods do no I/O.
type Entries []*Entry

// Find returns the entry of a revision, or nil.
func (h Entries) Find(number int) *Entry {
	for _, entry := range h {
		if entry.Number == number {
			return entry
		}
	}
	return nil
}

// LastNumber is that of the newest entry, or zero.
func (h Entries) LastNumber() int {
	if len(h) == 0 {
		return 0
	}
	return h[len(h)-1].Number
}

// LeadsTo reports whether a target's revision continues the history. One that does not is older than
// the history, or has been restored from a backup.
func (h Entries) LeadsTo(revision *target.Revision) bool {
	return revision != nil && revision.Number != 0 && revision.Number >= h.LastNumber()
}

// Holds reports whether the entry of a revision has this data.
func (h Entries) Holds(number int, data secret.Map) bool {
	entry := h.Find(number)
	return entry != nil && contains(data, entry.Data, nil)
}

// Numbers gives the number of the content that a target holds, and that of the next. current is the
// target's revision, or nil.
func (h Entries) Numbers(current *target.Revision, targetExists bool) (live, next int) {
	last := h.LastNumber()
	switch {
	case !targetExists:
		return 0, last + 1
	case !h.LeadsTo(current):
		return last + 1, last + 2
	}
	return current.Number, current.Number + 1
}

// Surplus lists the entries to delete so that keep remain. Hand edits go first, so that they push out no
// synced content. The newest synced entry stays if any does, and so do those that a rollback has restored and rejected.
func (h Entries) Surplus(keep, restored int) Entries {
	if len(h) <= keep {
		return nil
	}
	var rejected *Entry
	if restored != 0 {
		rejected = h.Rejected(restored)
	}
	var edited, synced Entries
	for i, entry := range h {
		isNewest := i == len(h)-1 && keep > 0 && !entry.Edited
		switch {
		case entry.Number == restored || entry == rejected || isNewest:
		case entry.Edited:
			edited = append(edited, entry)
		default:
			synced = append(synced, entry)
		}
	}
	candidates := slices.Concat(edited, synced)
	return candidates[:min(len(candidates), len(h)-keep)]
}

// Previous is the entry to which a rollback goes if none is named: the newest synced content that differs
// from the current one, and has not been rejected. It is nil if there is none.
func (h Entries) Previous(current *target.Revision, data secret.Map) *Entry {
	restored := 0
	if current != nil {
		restored = current.Restores
	}
	// Whatever lies between a rollback and the revision that it restored has been rejected.
	for _, entry := range slices.Backward(h) {
		if restored != 0 && entry.Number > restored {
			continue
		}
		if entry.Restores != 0 {
			restored = entry.Restores
		}
		if !entry.Edited && !contains(data, entry.Data, current) {
			return entry
		}
	}
	return nil
}

// contains reports whether a target's data is that of an entry. Keys that the entry lacks may be somebody
// else's, unless the current revision has added them.
func contains(data, entry secret.Map, current *target.Revision) bool {
	for key, value := range entry {
		if !sameAt(key, data, secret.Map{key: value}) {
			return false
		}
	}
	if current == nil {
		return len(data) == len(entry)
	}
	return !slices.ContainsFunc(current.Added.First, func(key string) bool { return !sameAt(key, data, entry) })
}

// Restorable returns the entry of a revision, or says why a rollback cannot bring it back.
func (h Entries) Restorable(number int) (*Entry, error) {
	entry := h.Find(number)
	if entry == nil {
		return nil, fmt.Errorf("revision %d is not in the history", number)
	}
	if state := entry.Generated; state != nil && (len(state.Leases) > 0 || !state.Expires.IsZero()) {
		return nil, errors.New("it holds credentials that a generator has issued for a limited time, and which are revoked or expire once they are replaced")
	}
	return entry, nil
}

// Rejected is the newest synced content that a rollback to a revision has taken out, or nil.
func (h Entries) Rejected(restored int) *Entry {
	for _, entry := range slices.Backward(h) {
		if entry.Number > restored && entry.Restores == 0 && !entry.Edited {
			return entry
		}
	}
	return nil
}

// Verdict says what a refresh means for a rollback.
type Verdict int

// The verdicts.
const (
	// Unchanged is for what the rollback has taken out.
	Unchanged Verdict = iota
	// Unknown is for values that cannot be compared with those. They stay out, and take their place.
	Unknown
	// Changed ends the rollback.
	Changed
)

// Judge compares a refresh with what a rollback has rejected. current is the target's revision, which has
// restored an earlier one, and source must have the salt of its fingerprint.
func (h Entries) Judge(current *target.Revision, source target.Source, output secret.Map) Verdict {
	rejected := h.Rejected(current.Restores)
	// An edit that fetches one more key makes the values differ, although nothing has changed remotely.
	otherKeys := source.Generation != current.Generation && source.Names != current.Names
	switch {
	case source.Values == current.Values:
		return Unchanged
	case current.Values == "" || otherKeys:
		return Unknown
	case rejected != nil && maps.EqualFunc(output, rejected.Data, func(a, b secret.Value) bool { return bytes.Equal(a, b) }):
		return Unchanged
	}
	return Changed
}

// sameAt holds if both have the same value for a key, or neither has the key.
func sameAt(key string, a, b secret.Map) bool {
	first, inFirst := a[key]
	second, inSecond := b[key]
	return inFirst == inSecond && bytes.Equal(first, second)
}
