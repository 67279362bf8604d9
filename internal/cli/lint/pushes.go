package lint

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"syncd/internal/api"
	"syncd/internal/providers"
)

// pushed is what one entry of a PushSecret sends to one store.
type pushed struct {
	// entry is the field of the entry, and field that of its remoteKey.
	entry, field string
	store        api.StoreRef
	to           api.PushRemoteRef
	metadata     string
	// source is equal for entries that push the same value, if they are in one namespace.
	source string
	// isCertain is false for dataTo, which pushes nothing unless a key matches.
	isCertain bool
	// isBundle says that it pushes several keys as one secret.
	isBundle bool
	// yields says that it leaves alone what another PushSecret has written.
	yields bool
}

// destination is one remote value.
type destination struct {
	// store has the namespace of the PushSecret, if that may bear on where the store leads.
	store id
	slot  providers.Slot
	// place is the part of the metadata that may name a vault or a namespace.
	place string
	unit  string
}

// pusher is a push from one namespace.
type pusher struct {
	pushed
	by        *object
	namespace string
}

// notePushes leaves out what only a cluster can tell: stores that are chosen by labels, and names that come from keys.
func (s scope) notePushes(spec *api.PushSecretSpec) {
	origin, _ := json.Marshal([]any{spec.Selector, spec.Template}) // they came from JSON
	if spec.Selector.GeneratorRef != nil {
		// A generator makes other values for each PushSecret.
		origin = append(origin, s.Name...)
	}
	note := func(push pushed, ref *api.PushStoreRef) {
		if ref == nil || ref.Name == "" || ref.LabelSelector != nil || push.to.RemoteKey == "" {
			return
		}
		isOpen := hasPlaceholder(ref.Name+ref.Kind+push.to.RemoteKey+push.to.Property) || variable().MatchString(push.metadata)
		if isOpen || s.failedWithin(push.entry) || s.doubtOf(push.entry) != "" || s.doubtOf(s.at("spec.secretStoreRefs")) != "" {
			return
		}
		push.store = api.StoreRef{Kind: ref.StoreKind(), Name: ref.Name}
		push.source += "\n" + string(origin)
		push.yields = spec.UpdatePolicy == api.PushIfNotExists
		s.pushes = append(s.pushes, push)
	}
	for i, data := range spec.Data {
		entry := s.at(fmt.Sprintf("spec.data[%d]", i))
		push := pushed{
			entry: entry, field: entry + ".match.remoteRef.remoteKey", to: data.Match.RemoteRef,
			metadata: data.MetadataText(), source: data.Match.SecretKey, isCertain: true, isBundle: data.Match.SecretKey == "",
		}
		for j := range spec.SecretStoreRefs {
			note(push, &spec.SecretStoreRefs[j])
		}
	}
	for i, dataTo := range spec.DataTo {
		entry := s.at(fmt.Sprintf("spec.dataTo[%d]", i))
		data := api.PushData{Metadata: dataTo.Metadata}
		push := pushed{
			entry: entry, field: entry + ".remoteKey", to: api.PushRemoteRef{RemoteKey: dataTo.RemoteKey},
			metadata: data.MetadataText(), isBundle: true,
		}
		if dataTo.Match != nil && dataTo.Match.Regexp != "" {
			push.source = "keys that match " + dataTo.Match.Regexp
		}
		note(push, dataTo.StoreRef)
	}
}

// checkPush reports at most one rival of a push, and prefers one that is surely applied with it.
func (l *linter) checkPush(o *object, push pushed, namespaces []string) {
	if o.doubtOf("metadata.namespace") != "" {
		return
	}
	stores := l.resolve(o, push.store.Kind, push.store.Name)
	// Some providers add the keys of a bundle to those that the secret has.
	mayMerge := func(s *object) bool { return s.store == nil || s.store.Provider.KeepsProperties }
	isWhole := push.isBundle && push.to.Property == ""
	if isWhole && (len(stores) == 0 || slices.ContainsFunc(stores, mayMerge)) {
		return
	}
	for _, namespace := range namespaces {
		own := pusher{pushed: push, by: o, namespace: namespace}
		anywhere := destinationOf(own, stores)
		here := anywhere
		here.unit = o.unit()
		if rival, found := l.rivalOfPush(own, here); found {
			own.report(rival)
			return
		}
		if namespace == "" || hasPlaceholder(namespace) {
			continue
		}
		// One name in two units, or one file in two builds, is most likely one object for each cluster.
		rival, found := l.rivalOfPush(own, anywhere)
		if found && rival.by.Name != o.Name && rival.by.place("") != o.place("") {
			own.report(rival)
			return
		}
	}
}

// destinationOf takes destinations for one only as far as every definition of the store does.
func destinationOf(push pusher, stores []*object) destination {
	to := destination{
		store: id{push.store.Kind, push.namespace, push.store.Name},
		slot:  providers.Slot{Secret: push.to.RemoteKey, Field: push.to.Property},
		place: push.metadata,
	}
	isUnclear := func(s *object) bool { return s.store == nil || s.store.Provider.Name != stores[0].store.Provider.Name }
	if len(stores) == 0 || slices.ContainsFunc(stores, isUnclear) {
		return to
	}
	provider := stores[0].store.Provider
	if provider.SlotOf != nil {
		to.slot = provider.SlotOf(push.to.RemoteKey)
	}
	to.place = gjson.Get(push.metadata, provider.PlaceInMetadata).String()
	if push.store.Kind == api.KindClusterSecretStore && !slices.ContainsFunc(stores, (*object).mayDependOnNamespace) {
		to.store.namespace = anyNamespace
	}
	return to
}

// mayDependOnNamespace reports whether a store refers to something in the namespace of its user,
// and so may lead each namespace to another account.
func (o *object) mayDependOnNamespace() (found bool) {
	visit("spec", gjson.GetBytes(o.spec, "provider"), func(_ string, value gjson.Result) {
		found = found || (value.Get("name").Exists() && value.Get("namespace").Str == "")
	})
	return found
}

// rivalOfPush notes the first push to a destination, and returns that if a later one cannot share with it.
func (l *linter) rivalOfPush(push pusher, to destination) (first pusher, isRival bool) {
	first, taken := l.pushers[to]
	if !taken || (first.yields && first.by != push.by) {
		l.pushers[to] = push
		return first, false
	}
	if first.by == push.by && first.namespace == push.namespace {
		return first, first.source != push.source
	}
	isDuplicate := first.by.Name == push.by.Name && first.namespace == push.namespace
	// The daemon lets two PushSecrets share a value only if they write its destination alike.
	agree := first.source == push.source && first.namespace == push.namespace && first.to == push.to
	return first, !isDuplicate && !agree && !push.yields
}

// report is an error only within one PushSecret. Two of them may have sources that hold the same value.
func (p pusher) report(rival pusher) {
	const fix = "give each a remote secret of its own, or remove one of them"
	what := fmt.Sprintf("%q in %s %q", p.to.RemoteKey, p.store.Kind, p.store.Name)
	why := ""
	if p.to != rival.to {
		why = "; this provider does not tell the two destinations apart"
	}
	switch {
	case p.by != rival.by:
		message := fmt.Sprintf("%s is also written by %s at %s", what, rival.by, rival.by.place(rival.field))
		if why == "" {
			message += ", from another source"
		}
		if p.by.unit() != rival.by.unit() {
			message += ", if both go to one cluster"
		}
		p.by.warn(rulePushConflict, p.field, message+why, fix)
	case p.namespace != rival.namespace:
		message := fmt.Sprintf("%s is written from both of the namespaces %q and %q", what, rival.namespace, p.namespace)
		p.by.warn(rulePushConflict, p.field, message, "select one namespace, or use a SecretStore that leads each to a place of its own")
	case p.isCertain:
		p.by.fail(rulePushConflict, p.field, fmt.Sprintf("%s is also written by %s, from another key%s", what, rival.entry, why), fix)
	default:
		p.by.warn(rulePushConflict, p.field, fmt.Sprintf("%s is also written by %s, from other keys%s", what, rival.entry, why), fix)
	}
}
