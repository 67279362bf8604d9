package lint

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"

	"syncd/internal/cli/lint/kustomize"
	"syncd/internal/cli/manifest"
	"syncd/internal/kube"
	"syncd/internal/providers/keyrules"
)

// index is what the files say as a whole. They may describe several clusters, so that one name
// can have several definitions.
type index struct {
	// objects holds the definitions of each name, both under its namespace and under anyNamespace.
	objects map[id][]*object
	// variants holds the specs that are in objects already, so that equal definitions count once.
	variants   map[variant]bool
	namespaces map[string][]labels.Set
	// built holds the definitions in each build, without their namespaces.
	built map[located][]*object
	// renamed holds those of them that the build renames, under the names that they were written with.
	renamed  map[located][]*object
	accounts []*object
	// usedAccounts holds the names that a store, a generator or a pod refers to.
	usedAccounts map[string]bool
	// firsts holds the first definition of each object in a unit.
	firsts map[located]*object
	// writers holds the first writers of each target, in each unit and in all.
	writers map[located][]*object
	// writersByName holds all writers of a target, whatever their namespace.
	writersByName map[id][]*object
	// pushers holds the first push to each remote value, in each unit and in all.
	pushers map[destination]pusher
	// namedLater holds the definitions whose name or namespace is filled in later, by kind.
	namedLater map[string][]*object
}

type id struct{ kind, namespace, name string }

type variant struct {
	id
	spec, rules string
}

type located struct {
	id
	unit string
}

const anyNamespace = "*"

func newIndex() index {
	return index{
		objects: map[id][]*object{}, variants: map[variant]bool{}, built: map[located][]*object{}, namespaces: map[string][]labels.Set{},
		firsts: map[located]*object{}, writers: map[located][]*object{}, writersByName: map[id][]*object{}, usedAccounts: map[string]bool{},
		pushers: map[destination]pusher{}, namedLater: map[string][]*object{}, renamed: map[located][]*object{},
	}
}

// addOther notes an object of another kind, and returns it if it may get findings.
func (x *index) addOther(source kustomize.Object) *object {
	_, pod := podOf(source.Document)
	switch {
	case source.IsPatch:
	case isCore(source.Document, kube.KindNamespace):
		// Labels that are in doubt would exclude a namespace wrongly.
		if newObject(source).doubtOf("metadata.labels") == "" {
			x.addNamespace(source.Document)
		}
	case isCore(source.Document, kube.KindServiceAccount) && source.Name != "":
		account := newObject(source)
		x.accounts = append(x.accounts, account)
		return account
	case pod.Exists():
		x.usedAccounts[pod.Get("serviceAccountName").Str] = true
		return newObject(source)
	}
	return nil
}

func isCore(document *manifest.Document, kind string) bool {
	return document.APIVersion == "v1" && document.Kind == kind
}

func (x *index) addNamespace(document *manifest.Document) {
	set := labels.Set{"kubernetes.io/metadata.name": document.Name}
	for key, value := range gjson.GetBytes(document.JSON, "metadata.labels").Map() {
		set[key] = value.String()
	}
	known := x.namespaces[document.Name]
	if !slices.ContainsFunc(known, func(other labels.Set) bool { return maps.Equal(set, other) }) {
		x.namespaces[document.Name] = append(known, set)
	}
}

func (x *index) register(o *object) {
	if o.writes != nil {
		target := id{kind: o.writes.kind, name: o.writes.name}
		x.writersByName[target] = append(x.writersByName[target], o)
		return
	}
	if hasPlaceholder(o.Name + o.meta.Namespace) {
		x.namedLater[o.Kind] = append(x.namedLater[o.Kind], o)
	}
	if o.Kustomization != "" {
		here := located{id{kind: o.Kind, name: o.Name}, o.Kustomization}
		x.built[here] = append(x.built[here], o)
		if written := o.Origins[0].Name; written != o.Name {
			here.name = written
			x.renamed[here] = append(x.renamed[here], o)
		}
	}
	for _, namespace := range []string{o.meta.Namespace, anyNamespace} {
		key := variant{id: id{o.Kind, namespace, o.Name}, spec: string(o.spec), rules: keyrules.Source(o.meta.Annotations)}
		if !x.variants[key] {
			x.variants[key] = true
			x.objects[key.id] = append(x.objects[key.id], o)
		}
	}
}

// resolve finds what a reference of an object may mean. A definition in its own build rules out the others.
func (x *index) resolve(o *object, kind, name string) []*object {
	for _, own := range x.built[located{id{kind: kind, name: name}, o.Kustomization}] {
		if own.meta.Namespace == "" || own.meta.Namespace == o.meta.Namespace {
			return []*object{own}
		}
	}
	return x.lookUp(kind, o.meta.Namespace, name)
}

// lookUp finds what a name may mean in a namespace. An object without one may end up in any.
func (x *index) lookUp(kind, namespace, name string) []*object {
	if namespace == "" {
		namespace = anyNamespace
	}
	if found := x.objects[id{kind, namespace, name}]; len(found) > 0 {
		return found
	}
	return x.objects[id{kind, "", name}]
}

// mayResolveLater reports whether a reference that matches nothing may do so once all is filled in.
func (x *index) mayResolveLater(o *object, kind, name string) bool {
	if hasPlaceholder(o.meta.Namespace) && len(x.lookUp(kind, "", name)) > 0 {
		return true
	}
	return slices.ContainsFunc(x.namedLater[kind], func(other *object) bool {
		// A name that is all placeholder would excuse every reference in the repository.
		if mayBecome(other.Name, "") && other.unit() != o.unit() {
			return false
		}
		return mayBecome(other.Name, name) && mayBeSame(other.meta.Namespace, o.meta.Namespace)
	})
}

// fanOut is the choice of namespaces of a ClusterExternalSecret or ClusterPushSecret.
type fanOut struct {
	namespaces []string
	selectors  []labels.Selector
}

// namespacesOf gives the namespaces that an object is known to act in.
func (x *index) namespacesOf(o *object) []string {
	if o.fanOut == nil {
		return []string{o.meta.Namespace}
	}
	names := slices.Clone(o.fanOut.namespaces)
	for _, selector := range o.fanOut.selectors {
		for name, definitions := range x.namespaces {
			if !slices.ContainsFunc(definitions, func(set labels.Set) bool { return !selector.Matches(set) }) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
