package rollback

import (
	"errors"
	"fmt"

	"syncd/internal/secret"
	"syncd/internal/sync/stage"
)

// revisionFor picks the revision to restore. wanted is zero if the user has named none.
func (p past) revisionFor(wanted int) (int, error) {
	if p.err != nil {
		return 0, p.err
	}
	if err := p.noHistory(); err != nil {
		return 0, err
	}
	if len(p.entries) == 0 {
		return 0, errors.New("its history is empty, since no content has been replaced while one was kept")
	}
	if wanted == 0 {
		var data secret.Map
		if p.live != nil {
			data = p.live.Values()
		}
		previous := p.entries.Previous(p.current, data)
		if previous == nil {
			return 0, errors.New("its history has no earlier content that was synced and not rejected; see syncd history, and name a revision with --to")
		}
		wanted = previous.Number
	}
	if live, _ := p.entries.Numbers(p.current, p.live != nil); wanted == live {
		return 0, fmt.Errorf("revision %d is the present one; to keep it, use syncd suspend", wanted)
	}
	if _, err := p.entries.Restorable(wanted); err != nil {
		return 0, fmt.Errorf("revision %d cannot be restored: %w; see syncd history", wanted, err)
	}
	return wanted, nil
}

// newestValues is the fingerprint that a parent's children got last. The first stage decides, since an edit
// of the spec can give a later one a new revision of old values. A child that is rolled back has the
// fingerprint of what it rejects, so a second rollback leaves alone the stages that never got those values.
func newestValues(children []past) string {
	var newest *past
	for i, child := range children {
		if child.current == nil {
			continue
		}
		switch {
		case newest == nil || child.stage() < newest.stage():
			newest = &children[i]
		case child.stage() == newest.stage() && child.current.At.After(newest.current.At):
			newest = &children[i]
		}
	}
	if newest == nil {
		return ""
	}
	return newest.current.Values
}

func (p past) stage() int {
	if place := stage.PlaceOf(p.es); place != nil {
		return place.Number
	}
	return 0
}

// sparedBy says why the rollback of its parent leaves a child alone, or is empty.
func (p past) sparedBy(newest string) string {
	switch {
	case p.err != nil || p.current == nil:
		return ""
	case p.current.Restores != 0:
		return fmt.Sprintf("it is already rolled back to revision %d", p.current.Restores)
	// Generated values differ in each child, and are the newest that it has.
	case p.current.Values != newest && !p.es.Spec.Generates():
		return "it does not hold the newest values"
	}
	return ""
}
