package notification

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	gosync "sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/lru"

	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/providers/keyrules"
	"syncd/internal/reconcile"
	"syncd/internal/store"
	"syncd/internal/sync"
)

const (
	maxCachedQueries = 256
	// maxEdited bounds what is remembered for a store that has had no change for long.
	maxEdited = 1024
)

// index knows which ExternalSecrets read which remote secrets. It is made from the specs alone,
// so it also has the objects that have not synced since the daemon started.
//
// It holds only hashes of names. They narrow a change down to a few objects, whose specs then decide.
type index struct {
	objects reconcile.Client
	// queries lets equal finds share a compiled expression.
	queries *lru.Cache

	// mu guards stores, which has only those that changes can be reported for.
	mu     gosync.Mutex
	stores map[store.ID]*indexedStore
}

// indexedStore is one spec of a store, and the objects that read from it.
type indexedStore struct {
	index    *index
	id       store.ID
	provider string
	naming   providers.Naming
	// rules keep a namespace from hearing of a secret that it may not read. A refresh would tell it the name.
	rules *keyrules.Rules
	// namespacesChanged gets a signal after each edit, which may be of the first or the last user in a namespace.
	namespacesChanged chan struct{}

	// edited holds the objects that have changed since users was brought up to date, and is nil if users
	// must be rebuilt. It has a lock of its own, so that the cache's handler never waits while specs are
	// decoded and patterns compiled.
	editedMu gosync.Mutex
	edited   sets.Set[kube.Key]

	mu gosync.Mutex
	// users has, by namespace and object, the names that each reads by key. No namespace in it is empty.
	users map[string]map[string][]nameHash
	// finds has the queries of those users that have any.
	finds map[kube.Key][]*providers.Query
}

// nameHash stands for a name in any case, since some services ignore that.
type nameHash uint64

var hashSeed = maphash.MakeSeed()

func hashName(name string) nameHash {
	return nameHash(maphash.String(hashSeed, strings.ToLower(trimSlashes(name))))
}

func trimSlashes(name string) string { return strings.Trim(name, "/") }

func newIndex(objects reconcile.Client) *index {
	return &index{objects: objects, queries: lru.New(maxCachedQueries), stores: map[store.ID]*indexedStore{}}
}

// setStore takes nil, and returns nil, for a store that is of no interest any more.
func (x *index) setStore(id store.ID, definition *store.Definition, rules *keyrules.Rules) *indexedStore {
	x.mu.Lock()
	defer x.mu.Unlock()
	if definition == nil {
		delete(x.stores, id)
		return nil
	}
	x.stores[id] = &indexedStore{
		index:             x,
		id:                id,
		provider:          definition.Provider.Name,
		naming:            namingOf(definition),
		rules:             rules,
		namespacesChanged: make(chan struct{}, 1),
	}
	return x.stores[id]
}

// storesWhere returns the stores for which a test holds, which must not block.
func (x *index) storesWhere(test func(*indexedStore) bool) (stores []*indexedStore) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range x.stores {
		if test(s) {
			stores = append(stores, s)
		}
	}
	return stores
}

// objectChanged must be called before the object is reconciled, so that no change after its read is missed.
func (x *index) objectChanged(change kube.Change[*kube.Object]) {
	// The users of a store are looked up only once the cache is full.
	sameSpec := change.Old != nil && change.New != nil && change.Old.Spec == change.New.Spec
	if change.Initial || sameSpec {
		return
	}
	for _, s := range x.storesWhere(func(s *indexedStore) bool { return s.mayServe(change.Old) || s.mayServe(change.New) }) {
		s.noteEdit(change.Key)
	}
}

// match returns a notification for each object that a change concerns.
func (x *index) match(change providers.Change) notifications {
	concerned := notifications{}
	for _, s := range x.storesWhere(func(s *indexedStore) bool { return s.provider == change.Provider }) {
		maps.Copy(concerned, s.match(change, ""))
	}
	return concerned
}

// mayServe spares most objects of other stores from being decoded.
func (s *indexedStore) mayServe(object *kube.Object) bool {
	if object == nil || (s.id.Namespace != "" && s.id.Namespace != object.Namespace) {
		return false
	}
	return object.Spec.Contains(s.id.Name)
}

// lock takes mu, and brings the users up to date.
func (s *indexedStore) lock() {
	s.mu.Lock()
	s.editedMu.Lock()
	edited := s.edited
	s.edited = sets.New[kube.Key]()
	s.editedMu.Unlock()

	for key := range edited {
		s.remove(key)
		s.add(s.index.objects.Get(key))
	}
	if edited != nil {
		return
	}
	s.users = map[string]map[string][]nameHash{}
	s.finds = map[kube.Key][]*providers.Query{}
	for _, object := range s.index.objects.List(s.id.Namespace) {
		s.add(object)
	}
}

func (s *indexedStore) noteEdit(key kube.Key) {
	s.editedMu.Lock()
	defer s.editedMu.Unlock()
	if s.edited == nil || s.edited.Len() == maxEdited {
		s.edited = nil
	} else {
		s.edited.Insert(key)
	}
	signal(s.namespacesChanged)
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (s *indexedStore) add(object *kube.Object) {
	reads := s.readsOf(object)
	var names []nameHash
	for _, key := range reads.keys {
		for _, name := range s.naming.Names(key) {
			names = append(names, hashName(name))
		}
	}
	queries := s.index.queriesOf(reads.finds)
	if len(names) == 0 && len(queries) == 0 {
		return
	}
	key := kube.KeyOf(object)
	slices.Sort(names)
	if s.users[key.Namespace] == nil {
		s.users[key.Namespace] = map[string][]nameHash{}
	}
	s.users[key.Namespace][key.Name] = slices.Compact(names)
	if len(queries) > 0 {
		s.finds[key] = queries
	}
}

func (s *indexedStore) remove(key kube.Key) {
	delete(s.finds, key)
	delete(s.users[key.Namespace], key.Name)
	if len(s.users[key.Namespace]) == 0 {
		delete(s.users, key.Namespace)
	}
}

func (s *indexedStore) usingNamespaces() []string {
	s.lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.users))
}

// user is an object that reads from a store.
type user struct {
	key     kube.Key
	names   []nameHash
	queries []*providers.Query
}

// usersIn returns those of a namespace or, for the empty name, of all. If a name is given, it leaves
// out those that neither have that name nor a find.
func (s *indexedStore) usersIn(namespace string, name *nameHash) (users []user) {
	s.lock()
	defer s.mu.Unlock()
	for usersNamespace, byObject := range s.users {
		if namespace != "" && usersNamespace != namespace {
			continue
		}
		for object, names := range byObject {
			key := kube.Key{Namespace: usersNamespace, Name: object}
			if name == nil || slices.Contains(names, *name) || s.finds[key] != nil {
				users = append(users, user{key: key, names: names, queries: s.finds[key]})
			}
		}
	}
	return users
}

// match returns a notification for each user that a change concerns, in a namespace or, for the empty name, in all.
func (s *indexedStore) match(change providers.Change, namespace string) notifications {
	concerned := notifications{}
	hash := hashName(change.Name)
	isChanged := func(name string) bool { return trimSlashes(name) == trimSlashes(change.Name) }
	for _, u := range s.usersIn(namespace, &hash) {
		finds := func(query *providers.Query) bool {
			return s.naming.Finds(*query, change) && s.readersOf(query, change)(u.key.Namespace)
		}
		if slices.ContainsFunc(u.queries, finds) {
			concerned[u.key] = sync.Notification{Key: change.Name, Version: change.Version}
		}
		if !slices.Contains(u.names, hash) {
			continue
		}
		for _, key := range s.readsOf(s.index.objects.Get(u.key)).keys {
			if slices.ContainsFunc(s.naming.Names(key), isChanged) && s.naming.Reads(key, change) {
				concerned[u.key] = sync.Notification{Key: key, Version: change.Version}
			}
		}
	}
	return concerned
}
