package target

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"syncd/internal/api"
)

// maxNamedKeys is the most keys that a message lists.
const maxNamedKeys = 10

// checkTakeover refuses to let Owner or Orphan remove or change what others had in a target before.
func (r *Request) checkTakeover(next *Object) error {
	lost := r.foreignLosses(next)
	if len(lost) == 0 {
		return nil
	}
	return &Refusal{
		Phrase: phraseCannotOwn,
		Cause: fmt.Sprintf(`%s holds data of somebody else's that would be lost (%s); use creationPolicy Merge to keep it, or set the annotation %s: "true" to replace it`,
			describe(r.ES), listKeys(lost), api.AnnotationAdopt),
	}
}

// mayAdopt lets the annotation overrule the daemon's flag.
func (r *Request) mayAdopt() bool {
	if _, set := r.ES.Annotations[api.AnnotationAdopt]; set {
		return !forbidsAdoption(r.ES)
	}
	return r.Adopt
}

// foreignLosses lists what others had in the target before this ExternalSecret took all of it over, and
// next lacks. Keys that they add afterwards are not among them: the creation policy says that those go.
func (r *Request) foreignLosses(next *Object) []string {
	if r.Live == nil || Merges(r.ES) || isOwnedBy(r.Live, r.ES) || r.mayAdopt() {
		return nil
	}
	return slices.DeleteFunc(lostKeys(r.Live, next), func(key string) bool {
		_, stays := next.Value(key)
		return !r.isForeign(key, !stays)
	})
}

// isForeign goes from the surest evidence to the weakest. A field manager does not change when a write
// leaves a value as it is, so after an adoption or a restore it can name an outsider for a key of ours.
// Where that may be so, only a key that is removed counts: one that is changed is in the output.
func (r *Request) isForeign(key string, removed bool) bool {
	live := r.Live
	own := GeneratedStateIn(live.Annotations, r.ES.Name)
	staysOrphan := r.FormerCreation == api.CreateOrphan && r.ES.Spec.Target.Creation() == api.CreateOrphan
	switch {
	case isHandMade(r.ES, live):
		return true
	case own != nil && own.Merged:
		return !slices.Contains(own.Keys, key)
	case live.createdBy(r.ES):
		return false
	case own == nil && r.otherStateSays(func(state *GeneratedState) bool { return state.UID != "" && slices.Contains(state.Keys, key) }):
		// Another ExternalSecret has generated it.
		return true
	case !live.hasManager(isExternalSecretManager):
		// A restore has dropped the field managers. The data-hash says that all was synced, unless it was shared.
		shared := merges(r.FormerCreation) || r.otherStateSays(func(state *GeneratedState) bool { return state.Merged })
		return removed && shared && !staysOrphan
	case live.SignedBy(r.ES.Name) || r.ES.Status.Binding.Name == live.Name:
		return removed && !staysOrphan && r.setByOutsider(key)
	}
	return r.setByOutsider(key)
}

// otherStateSays asks the states of other ExternalSecrets, except a predecessor's that is taken over.
func (r *Request) otherStateSays(says func(*GeneratedState) bool) bool {
	return slices.ContainsFunc(r.Live.otherStateKeys(r.ES.Name), func(key string) bool {
		state := decodeState(r.Live.Annotations[key])
		return key != r.Supersedes && state != nil && says(state)
	})
}

// setByOutsider holds unless a key was last set by an ExternalSecret that lays no claim to it beside others.
func (r *Request) setByOutsider(key string) bool {
	manager := r.Live.managerOf(key)
	peer, _ := peerOf(r.Peers, manager)
	return !isExternalSecretManager(manager) || peer.Merges
}

// overridden words a warning for each other writer whose keys a write removes or changes.
func (r *Request) overridden(next *Object) []string {
	live := r.Live
	if live == nil || isHandMade(r.ES, live) {
		return nil
	}
	// A manager may also date from before the last sync, as after a restore.
	editedSince := !live.HashMatches()
	byWriter := map[string][]string{}
	for _, key := range lostKeys(live, next) {
		manager := live.managerOf(key)
		if peer, ok := peerOf(r.Peers, manager); ok {
			writer := fmt.Sprintf("the ExternalSecret %q", peer.Name)
			byWriter[writer] = append(byWriter[writer], key)
		} else if editedSince && manager != "" && !isExternalSecretManager(manager) {
			writer := fmt.Sprintf("%.100q", manager)
			byWriter[writer] = append(byWriter[writer], key)
		}
	}
	var warnings []string
	for _, writer := range slices.Sorted(maps.Keys(byWriter)) {
		warnings = append(warnings, fmt.Sprintf("what %s wrote to %s has been undone (%s); if both must write there, give them different keys, and use creationPolicy Merge",
			writer, describe(r.ES), listKeys(byWriter[writer])))
	}
	return warnings
}

// managerOf names who last changed one of the keys that lostKeys gives, or nobody.
func (o *Object) managerOf(key string) string {
	path := pathData
	if field, inner, nested := strings.Cut(key, "/"); nested {
		path, key = "f:"+field, inner
	}
	byManager := o.keysByManager(path)
	for _, manager := range slices.Sorted(maps.Keys(byManager)) {
		if slices.Contains(byManager[manager], key) {
			return manager
		}
	}
	return ""
}

// lostKeys lists the keys of before that next lacks, or has with another value. What a generic target
// has outside data is named field/key.
func lostKeys(before, next *Object) []string {
	var lost []string
	for key, value := range before.Data {
		if kept, ok := next.Data[key]; !ok || string(kept) != string(value) {
			lost = append(lost, key)
		}
	}
	for field, content := range before.Body {
		values, isMap := content.(map[string]any)
		if !isMap && !reflect.DeepEqual(content, next.Body[field]) {
			lost = append(lost, field+"/")
		}
		kept, _ := next.Body[field].(map[string]any)
		for key, value := range values {
			if !reflect.DeepEqual(value, kept[key]) {
				lost = append(lost, strings.TrimPrefix(field+"/"+key, "data/"))
			}
		}
	}
	slices.Sort(lost)
	return lost
}

func listKeys(keys []string) string { return NamesOf(keys).String() }
