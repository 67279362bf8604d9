package target

import (
	"cmp"
	"maps"
	"slices"

	"syncd/internal/api"
	"syncd/internal/secret"
)

// Previous is what an earlier sync has left in a target, and so what this one could keep.
type Previous struct {
	// Object holds the values. After a rename it is the former target.
	Object *Object
	// State is nil if ESO wrote the values, or if they can simply be fetched again.
	State *GeneratedState
	// StateKey is the annotation that State is in. It may be that of an ExternalSecret of another name.
	StateKey string
	// FromPeer says that this other ExternalSecret still exists, and still writes there.
	FromPeer bool
	// Writer is the name of the ExternalSecret whose field manager is looked for.
	Writer string

	// Data are the keys that the sync wrote, as they are now.
	Data secret.Map
	// Intact says that those still hold what was written, and Damaged that some do not. Without a
	// State it may be impossible to tell, and then neither is set.
	Intact, Damaged bool
}

// Search says whose values FindPrevious is to look for.
type Search struct {
	ES *api.ExternalSecret
	// Writer is the name under which they were written: that of ES, or of the one that it replaces.
	Writer string
	// Spec is a hash of the parts of its spec that decide the content.
	Spec string
	// Keys are those that the last sync must have written, or nil if its spec does not tell.
	Keys  []string
	Peers []Peer
	// Renamed says that ES may stand for one of another name, which has gone.
	Renamed bool
}

// FindPrevious returns nil if the object, which may be nil, holds nothing from an earlier sync.
func FindPrevious(object *Object, search Search) *Previous {
	if object == nil {
		return nil
	}
	if search.Renamed && !object.SignedBy(search.Writer) {
		search.Writer = cmp.Or(object.departedWriter(search.Peers), search.Writer)
	}
	previous := &Previous{Object: object, Writer: search.Writer}
	previous.StateKey, previous.FromPeer = chooseState(object, search)
	if previous.State = decodeState(object.Annotations[previous.StateKey]); previous.State != nil {
		previous.judgeByState(Merges(search.ES))
		return previous
	}
	if !previous.judgeByManagers(search) {
		return nil
	}
	return previous
}

// chooseState prefers the writer's own state. Failing that, one that an ExternalSecret of another name
// has left will do: this is its successor, or shares the same content with it.
func chooseState(object *Object, search Search) (key string, fromPeer bool) {
	ownKey := StateKey(search.Writer)
	own := decodeState(object.Annotations[ownKey])
	if _, intact := own.DataIn(object); intact {
		return ownKey, false
	}
	for _, other := range object.otherStateKeys(search.Writer) {
		state := decodeState(object.Annotations[other])
		if state == nil || state.UID == "" {
			continue
		}
		isPeers := slices.ContainsFunc(search.Peers, func(peer Peer) bool { return StateKey(peer.Name) == other })
		sameSpec := state.Spec == search.Spec
		if own != nil {
			// A twin has replaced the values that the two share.
			if _, intact := state.DataIn(object); intact && sameSpec {
				return other, isPeers
			}
			continue
		}
		// Among those that merge, only the same spec or a rename shows that the values are meant to be the same.
		replacesAll := !Merges(search.ES) && !state.Merged
		if sameSpec || replacesAll || (search.Renamed && !isPeers) {
			return other, isPeers
		}
	}
	return ownKey, false
}

func (p *Previous) judgeByState(merges bool) {
	var sameHash bool
	p.Data, sameHash = p.State.DataIn(p.Object)
	// A data-hash that matches shows that a controller wrote the content, as ESO may have since. But
	// another ExternalSecret that merges into the target makes it match whatever has become of these keys.
	rewritten := p.Object.HashMatches() && (!merges || containsAll(p.Object.managedDataKeys(p.Writer), p.State.Keys))
	p.Intact = sameHash || rewritten
	p.Damaged = !p.Intact
}

// judgeByManagers is for content without a state, as ESO leaves it. It reports false if nothing in the
// object is the writer's.
func (p *Previous) judgeByManagers(search Search) bool {
	object, merges := p.Object, Merges(search.ES)
	managed := object.managedDataKeys(p.Writer)
	hashMatches := object.HashMatches()
	// A restore from a backup may drop the field managers.
	restored := object.Annotations[AnnotationDataHash] != "" && !object.hasManager(isExternalSecretManager)
	ownsAll := !merges && (restored || isOwnedBy(object, search.ES) || search.ES.Spec.Target.Creation() == api.CreateOrphan)
	switch {
	case hashMatches && ownsAll:
		// All of it is the writer's, and untouched.
		p.Data = object.Values()
		p.Intact = true
	case len(managed) > 0:
		// Whoever edits or removes a key takes it from the writer's field manager.
		p.Data = object.pick(managed)
		onlyAddedTo := secret.HashMatches(object.Annotations[AnnotationDataHash], secret.HashInput(p.Data))
		looksComplete := hashMatches
		if search.Keys != nil {
			looksComplete = containsAll(managed, search.Keys)
		}
		p.Intact = onlyAddedTo || looksComplete
		p.Damaged = !p.Intact && !hashMatches && search.Keys != nil
	case restored || (hashMatches && !merges):
		// Only the spec can tell which keys are the writer's, and only the hash that none was edited.
		p.Data = object.Values()
		if search.Keys != nil {
			p.Data = object.pick(search.Keys)
			complete := len(p.Data) == len(search.Keys)
			p.Intact = complete && hashMatches
			p.Damaged = !complete && !hashMatches
		}
	case len(object.managedKeys(p.Writer, pathSpec)) > 0:
		// The output is at paths of a generic target, from which it cannot be picked.
		p.Intact = hashMatches
		p.Damaged = !hashMatches
	default:
		return false
	}
	return true
}

// Metadata returns the labels and annotations that the sync has set.
func (p *Previous) Metadata() (labels, annotations map[string]string) {
	pick := func(all map[string]string, path string) map[string]string {
		managed := p.Object.managedKeys(p.Writer, path)
		picked := maps.Clone(all)
		maps.DeleteFunc(picked, func(key, _ string) bool { return !slices.Contains(managed, key) })
		return picked
	}
	return pick(p.Object.Labels, pathLabels), pick(p.Object.Annotations, pathAnnotations)
}

func containsAll(all, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(key string) bool { return !slices.Contains(all, key) })
}
