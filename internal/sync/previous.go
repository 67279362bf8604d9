package sync

import (
	"cmp"
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/sync/target"
)

// noteFormerSpec keeps the spec that was last synced when an edit replaces it. For values that ESO
// wrote, nothing else tells what the edit has changed.
func (r *Reconciler) noteFormerSpec(old, current *kube.Object) {
	if old != nil && old.UID == current.UID && old.Generation != current.Generation && looksSynced(old) {
		r.formerSpecs.Store(kube.KeyOf(old), old)
	}
}

// formerSpec returns the spec of the last sync, or nil if that is not known.
func (r *Reconciler) formerSpec(es *api.ExternalSecret) *api.ExternalSecretSpec {
	synced := syncedGeneration(es)
	if synced == es.Generation {
		return &es.Spec
	}
	noted, ok := r.formerSpecs.Load(kube.KeyOf(es))
	if !ok {
		return nil
	}
	former, _, err := Decode(noted.(*kube.Object))
	if err != nil || former.UID != es.UID || former.Generation != synced {
		return nil
	}
	return &former.Spec
}

// findPrevious looks for what the last sync wrote. Values that cannot be made again are also looked for
// under the target's former names.
func (r *Reconciler) findPrevious(ctx context.Context, seen *observed) (*target.Previous, error) {
	es := seen.ES
	search := target.Search{ES: es, Writer: es.Name, Spec: seen.Spec, Peers: seen.peers(seen.Live), Renamed: newChildOf(es) != nil}
	if seen.formerSpec != nil {
		search.Keys = keysWrittenBy(seen.formerSpec)
	} else if isNew(es) {
		// A restored object most likely has the spec that it had.
		search.Keys = keysWrittenBy(&es.Spec)
	}
	newest := target.FindPrevious(seen.Live, search)
	if !seen.Unrepeatable() {
		return newest, nil
	}
	formers, err := r.formerTargets(ctx, seen)
	if err != nil {
		return nil, cannotGet(es, err)
	}
	for _, former := range formers {
		object, err := seen.targets.client.Get(ctx, kube.Key{Namespace: es.Namespace, Name: former.name})
		if err != nil {
			return nil, cannotGet(es, err)
		}
		// Whatever another ExternalSecret has made under that name since is none of this one's business.
		if target.OwnedByOther(object, former.writer) {
			continue
		}
		search.Writer = former.writer
		search.Renamed = false
		if moved := target.FindPrevious(object, search); moved != nil && isNewer(moved, newest) {
			newest = moved
		}
	}
	return newest, nil
}

// isNewer reports whether the values in a former target should replace those found so far. Even the
// current target's may date from an earlier time under that name.
func isNewer(moved, found *target.Previous) bool {
	if found == nil {
		return true
	}
	if moved.State == nil {
		return false
	}
	if found.State == nil {
		return true
	}
	// Of two that were given the same values, one may have been edited since.
	if moved.State.Hash != "" && moved.State.Hash == found.State.Hash && moved.Intact != found.Intact {
		return moved.Intact
	}
	if moved.State.UID == found.State.UID {
		return moved.State.LastGeneration() > found.State.LastGeneration()
	}
	return moved.State.At.After(found.State.At)
}

func isNew(es *api.ExternalSecret) bool { return es.Status.SyncedResourceVersion == "" }

// newChildOf returns the ClusterExternalSecret that has made an object which has never synced, or nil.
func newChildOf(es *api.ExternalSecret) *metav1.OwnerReference {
	if !isNew(es) {
		return nil
	}
	return api.ParentOf(es)
}

type formerTarget struct {
	name string
	// writer is the ExternalSecret that wrote it.
	writer string
}

// formerTargets lists the names that the target had before a rename which has not been synced yet.
func (r *Reconciler) formerTargets(ctx context.Context, seen *observed) ([]formerTarget, error) {
	es := seen.ES
	names := []string{es.Status.Binding.Name}
	if seen.formerSpec != nil {
		names = append(names, cmp.Or(seen.formerSpec.Target.Name, es.Name))
	} else if es.Spec.Target.Manifest != nil {
		// The status does not name a generic target.
		for _, summary := range seen.targets.cache.List(es.Namespace) {
			if state := target.GeneratedStateIn(summary.Annotations, es.Name); state != nil && state.UID == es.UID {
				names = append(names, summary.Name)
			}
		}
	}
	unrecorded, err := r.unrecordedTargets(ctx, seen)
	if err != nil {
		return nil, err
	}
	var formers []formerTarget
	for _, name := range append(names, unrecorded...) {
		if former := (formerTarget{name: name, writer: es.Name}); !slices.Contains(formers, former) {
			formers = append(formers, former)
		}
	}
	// When a ClusterExternalSecret renames its child, the old one stays until the new one is Ready.
	if parent := newChildOf(es); parent != nil {
		for _, other := range r.options.ExternalSecrets.List(es.Namespace) {
			if otherParent := metav1.GetControllerOfNoCopy(other); otherParent != nil && otherParent.UID == parent.UID && other.Name != es.Name {
				formers = append(formers, formerTarget{name: targetNameOf(other), writer: other.Name})
			}
		}
	}
	formers = slices.DeleteFunc(formers, func(former formerTarget) bool { return former.name == "" || former.name == es.TargetName() })
	return formers, nil
}

func targetNameOf(object *kube.Object) string {
	return cmp.Or(object.Spec.Get("target.name").Str, object.Name)
}

// keysWrittenBy lists the keys that a spec always writes, or is nil if that shows only in a sync.
func keysWrittenBy(spec *api.ExternalSecretSpec) []string {
	template := spec.Target.Template
	if template != nil && len(template.TemplateFrom) > 0 {
		return nil
	}
	var keys []string
	if template != nil {
		keys = slices.Collect(maps.Keys(template.Data))
	}
	if len(keys) > 0 && template.MergePolicy != api.TemplateMerge {
		return keys
	}
	if len(spec.DataFrom) > 0 {
		return nil
	}
	for _, data := range spec.Data {
		keys = append(keys, data.SecretKey)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// peersOf lists the other ExternalSecrets that have the same target. It looks only if the target shows
// that another one has written to it, which is rare.
func (r *Reconciler) peersOf(es *api.ExternalSecret, live *target.Object) []target.Peer {
	if live == nil || !live.Shared(es.Name) {
		return nil
	}
	var candidates []*api.ExternalSecret
	for _, object := range r.options.ExternalSecrets.List(es.Namespace) {
		if targetNameOf(object) == es.TargetName() {
			other, _, _ := Decode(object) // One that does not decode writes nothing.
			candidates = append(candidates, other)
		}
	}
	return PeersAmong(candidates, es)
}

// PeersAmong picks the other ExternalSecrets that have the same target as es.
func PeersAmong(all []*api.ExternalSecret, es *api.ExternalSecret) []target.Peer {
	var peers []target.Peer
	for _, other := range all {
		if other.Name != es.Name && other.DeletionTimestamp == nil && targetRef(other) == targetRef(es) {
			peers = append(peers, target.Peer{Name: other.Name, Merges: target.Merges(other)})
		}
	}
	return peers
}
