package lint

import (
	"errors"
	"fmt"
	"slices"

	"syncd/internal/api"
	"syncd/internal/store"
)

// use is a reference to a store or generator.
type use struct {
	field, kind, name string
	pushes            bool
}

// write is the target of an ExternalSecret.
type write struct {
	field, kind, name string
	// writer is the name of the ExternalSecret.
	writer   string
	creation api.CreationPolicy
	// fetched holds the secretKeys, and keys those of the target if they are known.
	fetched, keys []string
	keysKnown     bool
}

func (l *linter) checkAmongOthers(o *object) {
	if o.IsPatch || o.meta.Name == "" {
		return
	}
	here := located{id{o.Kind, o.meta.Namespace, o.Name}, o.unit()}
	if first := l.firsts[here]; first == nil {
		l.firsts[here] = o
	} else if !hasPlaceholder(o.Name) && !o.Templated {
		o.reportDuplicate(first)
	}
	namespaces := l.namespacesOf(o)
	for _, u := range o.uses {
		l.checkUse(o, u, namespaces)
	}
	for _, key := range o.keys {
		l.checkKey(o, key, namespaces)
	}
	for _, push := range o.pushes {
		l.checkPush(o, push, namespaces)
	}
	for _, account := range o.accounts {
		l.checkAccount(o, account)
	}
	if o.writes != nil && !hasPlaceholder(o.writes.name) {
		for _, namespace := range namespaces {
			l.checkWriters(o, namespace)
		}
	}
}

func (o *object) reportDuplicate(first *object) {
	const fix = "rename or remove one of them"
	if o.Kustomization != "" {
		o.fail(ruleDuplicate, "metadata.name", "it is also defined at "+first.place("")+", which Kustomize refuses", fix)
	} else {
		o.warn(ruleDuplicate, "metadata.name", "it is also defined at "+first.place("")+", and one replaces the other", fix)
	}
}

func (l *linter) checkUse(o *object, u use, namespaces []string) {
	if hasPlaceholder(u.name) {
		return
	}
	found := l.resolve(o, u.kind, u.name)
	mayBeWritable := func(s *object) bool { return s.store == nil || s.store.Provider.Writable }
	switch {
	case len(found) == 0 && l.mayResolveLater(o, u.kind, u.name):
	case len(found) == 0:
		o.warn(ruleUnknownReference, u.field, fmt.Sprintf("%s %q is not in these files, so it is not checked", u.kind, u.name), l.whereIs(o, u))
	case u.pushes && !slices.ContainsFunc(found, mayBeWritable):
		o.fail(ruleReadOnlyStore, u.field, fmt.Sprintf("the provider of %s %q is read-only", u.kind, u.name), "push to another store")
	case u.kind == api.KindClusterSecretStore:
		for _, namespace := range namespaces {
			l.checkConditions(o, u, found, namespace)
		}
	}
}

// otherStoreKind returns the kind of store that is not the given one, or "" for a generator.
func otherStoreKind(kind string) string {
	switch kind {
	case api.KindSecretStore:
		return api.KindClusterSecretStore
	case api.KindClusterSecretStore:
		return api.KindSecretStore
	default:
		return ""
	}
}

// whereIs suggests a fix for a reference that matches nothing in the files.
func (l *linter) whereIs(o *object, u use) string {
	for _, renamed := range l.renamed[located{id{kind: u.kind, name: u.name}, o.Kustomization}] {
		if mayBeSame(renamed.meta.Namespace, o.meta.Namespace) {
			return fmt.Sprintf("Kustomize renames it to %s; write that, or list this field under nameReference", renamed.Name)
		}
	}
	other := otherStoreKind(u.kind)
	if len(l.lookUp(other, o.meta.Namespace, u.name)) > 0 {
		return "to use the " + other + " of that name, set kind: " + other
	}
	if elsewhere := l.lookUp(u.kind, "", u.name); len(elsewhere) > 0 {
		return fmt.Sprintf("the one in namespace %q serves no other", elsewhere[0].meta.Namespace)
	}
	return "add its manifest to the paths"
}

var errLabelsUnknown = errors.New("the labels are not known")

// checkConditions fails only if every definition of the store excludes every definition of the namespace.
func (l *linter) checkConditions(o *object, u use, stores []*object, namespace string) {
	known := true
	for _, s := range stores {
		if s.store == nil || len(s.store.Spec.Conditions) == 0 {
			return
		}
		if namespace == "" || hasPlaceholder(namespace) || s.hasPlaceholderWithin("spec.conditions") {
			known = false
			continue
		}
		admitted, err := l.admits(s.store, namespace)
		if admitted {
			return
		}
		if err != nil {
			known = false
		}
	}
	if !known {
		o.warn(ruleStoreConditions, u.field, fmt.Sprintf("%s %q has conditions, and these files do not show whether the namespace meets them", u.kind, u.name),
			"set metadata.namespace, and add the Namespace to the paths")
		return
	}
	const fix = "add the namespace to them, or use another store"
	message := fmt.Sprintf("the conditions of %s %q at %s exclude namespace %q", u.kind, u.name, stores[0].place("spec.conditions"), namespace)
	o.failByStores(stores, "spec.conditions", ruleStoreConditions, u.field, message, fix)
}

func (l *linter) admits(definition *store.Definition, namespace string) (bool, error) {
	for _, set := range l.namespaces[namespace] {
		if admitted, _ := definition.Admits(namespace, func() (map[string]string, error) { return set, nil }); admitted {
			return true, nil
		}
	}
	if len(l.namespaces[namespace]) > 0 {
		return false, nil
	}
	return definition.Admits(namespace, func() (map[string]string, error) { return nil, errLabelsUnknown })
}

// checkWriters is sure of a clash only within a unit, since two units may be two clusters.
func (l *linter) checkWriters(o *object, namespace string) {
	target := id{o.writes.kind, namespace, o.writes.name}
	describe := func(rival *object) string {
		return fmt.Sprintf("%s %q is also written by %s at %s:%d", target.kind, target.name, rival, rival.File, rival.Line)
	}
	const fix = "give each a target of its own, or let one create it as Orphan and the others Merge"
	near := l.rivalOf(o, located{target, o.unit()})
	if near != nil {
		o.fail(ruleTargetConflict, o.writes.field, describe(near)+", and one that has an Owner takes no other", fix)
	}
	if namespace == "" {
		return
	}
	far := l.rivalOf(o, located{id: target})
	// Overlays that give one object different names are different clusters.
	if far != nil && near == nil && far.place("") != o.place("") {
		o.warn(ruleTargetConflict, o.writes.field, describe(far)+", which fails if both go to one cluster", fix)
	}
}

// rivalOf notes a writer of a target, and returns an earlier one that cannot share it.
func (l *linter) rivalOf(o *object, target located) *object {
	owns := o.writes.creation == api.CreateOwner
	earlier := l.writers[target]
	// Keeping the first owner and the first other writer is enough to find a rival for any later one.
	if !slices.ContainsFunc(earlier, func(other *object) bool { return (other.writes.creation == api.CreateOwner) == owns }) {
		l.writers[target] = append(earlier, o)
	}
	for _, other := range earlier {
		if other.writes.writer != o.writes.writer && (owns || other.writes.creation == api.CreateOwner) {
			return other
		}
	}
	return nil
}
