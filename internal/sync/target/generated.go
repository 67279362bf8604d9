package target

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/queue"
	"syncd/internal/secret"
)

const generatedPrefix = api.StatePrefix + "values-"

// GeneratedState says where content that cannot be made twice came from: a generator, a template that
// draws random values, or one that salts its output. In a merged target it also says which keys are the
// ExternalSecret's. It is an annotation of the target, written in the same request as the content, so
// no crash can part the two.
//
// This is a stored format: add fields, and never change the meaning of one.
type GeneratedState struct {
	// Keys are the ExternalSecret's own keys, and Hash is their data-hash. Output at other paths of a
	// generic target has neither.
	Keys []string `json:"keys,omitempty"`
	Hash string   `json:"hash,omitempty"`

	// Inputs is set only for salted output, and is the StretchInputs of its template and values.
	Inputs string `json:"inputs,omitempty"`

	// UID and Generation name the ExternalSecret for which generated or random values were made.
	UID        types.UID `json:"uid,omitempty"`
	Generation int64     `json:"generation,omitempty"`
	// Placed is the generation at which a rename or a rollback made them the target's values, if Generation
	// has not followed it.
	Placed int64 `json:"placed,omitempty"`
	// Version is set only for random values, and is the syncedResourceVersion for which they were drawn.
	Version string `json:"version,omitempty"`

	generators.State

	// Merged says that the target's other keys are somebody else's.
	Merged bool `json:"merged,omitempty"`
	// Parent is the ClusterExternalSecret that made the ExternalSecret, and may give it another name.
	Parent string `json:"parent,omitempty"`
	// Spec is a hash of the parts of the spec that decide the content.
	Spec string `json:"spec,omitempty"`
	// Entries describe the values of each generator, in the order of spec.dataFrom.
	Entries []GeneratedEntry `json:"entries,omitempty"`
	// Drawn holds a hash of each key that a template drew at random, with what it was made from.
	Drawn map[string]string `json:"drawn,omitempty"`
}

// GeneratedEntry says where to find what one generator gave, before any rewrite or template.
type GeneratedEntry struct {
	// Generator is its Kind/name, and Rewrite a hash of the entry's rewrites, if it has any.
	Generator string `json:"generator"`
	Rewrite   string `json:"rewrite,omitempty"`

	At      time.Time          `json:"at"`
	Expires time.Time          `json:"expires,omitzero"`
	Leases  []generators.Lease `json:"leases,omitempty"`

	// Keys gives, for each value, the key of the target that holds it unchanged. Hash is their data-hash.
	Keys map[string]string `json:"keys,omitempty"`
	Hash string            `json:"hash,omitempty"`
	// ID is set in their place if the target does not show all values. It is their key in the Secret beside it.
	ID string `json:"id,omitempty"`
}

// RenewAt is when the entry's values must be replaced because they expire, or zero.
func (e GeneratedEntry) RenewAt() time.Time {
	return generators.State{At: e.At, Expires: e.Expires}.RenewAt()
}

// RenewAt is when the first values must be replaced because they expire, or zero.
func (s *GeneratedState) RenewAt() time.Time {
	if len(s.Entries) == 0 {
		return s.State.RenewAt()
	}
	var first time.Time
	for _, entry := range s.Entries {
		first = queue.Earliest(first, entry.RenewAt())
	}
	return first
}

// LastGeneration is the latest generation that is known to have had its values in this target.
func (s *GeneratedState) LastGeneration() int64 { return cmp.Or(s.Placed, s.Generation) }

// LacksEntries reports whether the state is of generated values, but does not say where each
// generator's are. That is so for values that were taken over from ESO.
func (s *GeneratedState) LacksEntries() bool {
	onlyRandom := s.Version != ""
	return s.UID != "" && !onlyRandom && len(s.Entries) == 0
}

// HasHiddenValues reports whether some values are kept in the Secret beside the target.
func (s *GeneratedState) HasHiddenValues() bool {
	return s != nil && slices.ContainsFunc(s.Entries, func(entry GeneratedEntry) bool { return entry.ID != "" })
}

// StateKey is the annotation that holds the GeneratedState of the ExternalSecret of that name.
func StateKey(externalSecret string) string { return stateKey(generatedPrefix, externalSecret) }

// otherStateKeys lists the annotations that hold the GeneratedState of other ExternalSecrets.
func (o *Object) otherStateKeys(externalSecret string) []string {
	var keys []string
	for key := range o.Annotations {
		if strings.HasPrefix(key, generatedPrefix) && key != StateKey(externalSecret) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// GeneratedStateIn returns an ExternalSecret's state among a target's annotations, or nil.
func GeneratedStateIn(annotations map[string]string, externalSecret string) *GeneratedState {
	if len(annotations) == 0 {
		return nil
	}
	return decodeState(annotations[StateKey(externalSecret)])
}

// LeaseOwnersIn lists the ExternalSecrets that have a lease on record among a target's annotations.
func LeaseOwnersIn(annotations map[string]string) []types.UID {
	var owners []types.UID
	for key, text := range annotations {
		if !strings.HasPrefix(key, generatedPrefix) {
			continue
		}
		if state := decodeState(text); state != nil && len(state.Leases)+len(state.Retired) > 0 {
			owners = append(owners, state.UID)
		}
	}
	return owners
}

func decodeState(text string) *GeneratedState {
	var state GeneratedState
	if text == "" || json.Unmarshal([]byte(text), &state) != nil {
		return nil
	}
	return &state
}

func (s *GeneratedState) encode() string {
	if s == nil {
		return ""
	}
	text, _ := json.Marshal(s) // Plain data always encodes.
	return string(text)
}

// storeState sets the annotation of next, or removes it. shared says that others have keys there too.
func (r *Request) storeState(next, before *Object, shared bool) {
	key := StateKey(r.ES.Name)
	if r.Supersedes != key {
		delete(next.Annotations, r.Supersedes)
	}
	// Generated values are handed over only through Supersedes.
	for former, state := range r.predecessors() {
		if state.UID == "" {
			delete(next.Annotations, former)
		}
	}
	state := r.stateToStore(shared)
	if state == nil {
		delete(next.Annotations, key)
		return
	}
	stored := decodeState(next.Annotations[key])
	// Neither another order of the fields nor a detail that can wait is a reason to write a Secret.
	canWait := next.same(before) && state.withoutDetails().encode() == stored.withoutDetails().encode()
	if !canWait && state.encode() != stored.encode() {
		next.Annotations[key] = state.encode()
	}
}

func (r *Request) stateToStore(shared bool) *GeneratedState {
	if r.Generated != nil {
		state := *r.Generated
		state.Merged = shared
		state.Parent = parentOf(r.ES)
		return &state
	}
	if !shared || len(r.Output.Data) == 0 || len(r.Output.Fields) > 0 {
		return nil
	}
	state := &GeneratedState{Merged: true, Parent: parentOf(r.ES)}
	state.SetData(r.Output.Data)
	return state
}

// withoutDetails leaves out what only spares a later sync some doubt.
func (s *GeneratedState) withoutDetails() *GeneratedState {
	if s == nil || (s.UID == "" && s.Inputs == "") {
		return nil
	}
	essence := *s
	essence.Merged = false
	essence.Parent = ""
	essence.Spec = ""
	essence.Forces = nil
	return &essence
}

// SetData records which keys the ExternalSecret writes, and what they hold.
func (s *GeneratedState) SetData(data secret.Map) {
	s.Keys = slices.Sorted(maps.Keys(data))
	s.Hash = secret.DataHash(data)
}

// DataIn picks the recorded keys out of a target, and reports whether they still hold what was written.
func (s *GeneratedState) DataIn(live *Object) (data secret.Map, intact bool) {
	if s == nil || live == nil {
		return nil, false
	}
	data = live.pick(s.Keys)
	return data, secret.DataHash(data) == s.Hash
}

// StretchInputs makes a digest of inputs as hard to guess from as a password hash is. The salt is the
// output itself, which holds randomness and is hidden from those who see only metadata.
func StretchInputs(inputs secret.Digest, output secret.Map) string {
	salt := secret.DigestOf(output)
	return secret.Stretch(inputs, salt[:])
}
