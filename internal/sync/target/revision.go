package target

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"syncd/internal/api"
	"syncd/internal/secret"
)

const revisionPrefix = api.StatePrefix + "revision-"

// Revision describes the content of a target. It is an annotation, written in the same request as that
// content, and only for an ExternalSecret that keeps a history or is in a stage.
//
// This is a stored format: add fields, and never change the meaning of one.
type Revision struct {
	// Number counts up with each new content. It is zero without a history.
	Number int       `json:"number,omitempty"`
	At     time.Time `json:"at"`
	Change
	// Source is what it was made from. A rollback keeps that of the content which it rejects.
	Source
	// First says that it has replaced no content that a sync had written.
	First bool `json:"first,omitempty"`
	// Restores is the earlier revision that a rollback has brought back, while that rollback lasts.
	Restores int `json:"restores,omitempty"`
	// History is how many replaced contents may have been kept.
	History int `json:"history,omitempty"`
}

// Source stands for what a sync has fetched.
type Source struct {
	// Values is their secret.Fingerprint, and Names a hash of their keys.
	Values string `json:"values,omitempty"`
	Names  string `json:"names,omitempty"`
	// Generation is that of the spec which fetched them.
	Generation int64 `json:"generation,omitempty"`
}

// SourceOf is slow, because of the fingerprint.
func SourceOf(values secret.Map, salt string, generation int64) Source {
	names := strings.Join(slices.Sorted(maps.Keys(values)), "\n")
	return Source{Values: secret.Fingerprint(values, salt), Names: secret.Hash([]byte(names))[:16], Generation: generation}
}

// RevisionIn returns an ExternalSecret's revision among a target's annotations, or nil.
func RevisionIn(annotations map[string]string, externalSecret string) *Revision {
	if len(annotations) == 0 {
		return nil
	}
	var revision Revision
	if text := annotations[stateKey(revisionPrefix, externalSecret)]; text == "" || json.Unmarshal([]byte(text), &revision) != nil {
		return nil
	}
	return &revision
}

// Revise is what a plan needs to keep the Revision up to date.
type Revise struct {
	// Next is the revision that new content gets. The plan fills in its Change and its Source.
	Next Revision
	// Source is called only if it is needed. It is nil if nothing was fetched.
	Source func() Source
	// Staged says that the Source must be current even while the content stays the same.
	Staged bool
}

// storeRevision sets the annotation of the planned object, or removes it.
func (r *Request) storeRevision(plan Plan, before *Object) {
	key := stateKey(revisionPrefix, r.ES.Name)
	if r.Revise == nil {
		delete(plan.Object.Annotations, key)
		return
	}
	next := r.Revise.Next
	fetched := r.Revise.Source != nil && plan.HasOutput
	stored := RevisionIn(before.Annotations, r.ES.Name)

	revision := next
	if stored == nil || plan.ContentChanged {
		revision.Change = plan.Change
		revision.First = stored == nil && (r.Live == nil || !plan.ContentChanged)
	} else {
		revision = *stored
		revision.History = next.History
		if stored.Number == 0 || next.Number == 0 {
			revision.Number = next.Number
		}
		revision.Restores = next.Restores
	}
	if stored != nil {
		revision.Source = stored.Source
	}
	if fetched && (plan.ContentChanged || r.Revise.Staged) {
		// New values must soak even if somebody has put them into the Secret by hand before.
		if source := r.Revise.Source(); source.Values != revision.Values {
			revision.Source = source
			revision.At = next.At
		}
	}
	plan.Object.Annotations[key] = revision.encode()
}

func (r Revision) encode() string {
	text, _ := json.Marshal(r) // Plain data always encodes.
	return string(text)
}

// PlanRevision changes nothing of a live target but its revision.
func PlanRevision(es *api.ExternalSecret, live *Object, revision Revision) Plan {
	next := live.clone()
	next.Annotations[stateKey(revisionPrefix, es.Name)] = revision.encode()
	return Plan{Action: Update, Object: next}
}

// stampChange notes when pods that are running came to have old data, for syncd uses.
func (r *Request) stampChange(plan Plan) {
	replaced := r.Live != nil && !plan.Object.IsGeneric() && plan.ContentChanged
	if replaced && !r.Now.IsZero() && r.isNewToPods(plan) {
		plan.Object.Annotations[api.AnnotationChangedAt] = r.Now.UTC().Format(time.RFC3339)
	}
}

// ownData is the part of the live target's data that is the ExternalSecret's to replace.
func (r *Request) ownData() secret.Map {
	if Merges(r.ES) {
		keys := r.mergedKeys(pathData)
		if own := GeneratedStateIn(r.Live.Annotations, r.ES.Name); own != nil {
			keys = append(keys, own.Keys...)
		}
		// A value of somebody else's is replaced too, if the output has its key.
		if r.Output != nil {
			for key := range r.Output.Data {
				keys = append(keys, key)
			}
		}
		return r.Live.pick(keys)
	}
	data := r.Live.Values()
	for _, key := range r.keysOfMergingPeers() {
		delete(data, key)
	}
	return data
}
