package notification

import (
	"encoding/json"
	"errors"
	"slices"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/regex"
	"syncd/internal/store"
	"syncd/internal/sync/fetch"
)

// maxIndexedPatterns bounds what one object's compiled patterns hold, and add to the time of each event.
const maxIndexedPatterns regex.Allowance = 1000

// reads is what one ExternalSecret asks of one store.
type reads struct {
	keys  []string
	finds []*api.Find
}

func (s *indexedStore) readsOf(object *kube.Object) (all reads) {
	var spec api.ExternalSecretSpec
	if !s.mayServe(object) || json.Unmarshal(object.Spec.JSON(), &spec) != nil {
		return reads{}
	}
	widenLargeFinds(&spec)
	isHere := func(source *api.SourceRef) bool { return store.IDOf(spec.StoreFor(source), object.Namespace) == s.id }
	for i := range spec.Data {
		if isHere(spec.Data[i].SourceRef) {
			all.keys = append(all.keys, spec.Data[i].RemoteRef.Key)
		}
	}
	for i := range spec.DataFrom {
		from := &spec.DataFrom[i]
		if !isHere(from.SourceRef) {
			continue
		}
		if extract := from.Extracted(); extract != nil {
			all.keys = append(all.keys, extract.Key)
		} else if from.Find != nil {
			all.finds = append(all.finds, from.Find)
		}
	}
	all.keys = slices.DeleteFunc(all.keys, func(key string) bool {
		_, refusal := s.rules.Read(object.Namespace, providers.Ref{Key: key})
		return refusal != nil
	})
	return all
}

// readersOf tells which namespaces may read a secret that a query selects.
func (s *indexedStore) readersOf(query *providers.Query, change providers.Change) func(namespace string) bool {
	ref := providers.Ref{Key: change.Name, Listed: true}
	if locator, ok := s.naming.(providers.ChangeLocator); ok {
		ref = locator.RefOf(*query, change)
	}
	return s.rules.Readers(ref)
}

// widenLargeFinds lets a find whose pattern is too large to keep match every name. It is then refreshed
// for changes that do not concern it, and misses none.
func widenLargeFinds(spec *api.ExternalSecretSpec) {
	allowance := maxIndexedPatterns
	for _, from := range spec.DataFrom {
		if from.Find == nil || from.Find.Name == nil {
			continue
		}
		if err := allowance.Admit(from.Find.Name.Regexp); errors.Is(err, regex.ErrTooLargeTogether) {
			from.Find.Name.Regexp = ""
		}
	}
}

// queriesOf leaves out the finds that cannot work.
func (x *index) queriesOf(finds []*api.Find) (queries []*providers.Query) {
	for _, find := range finds {
		text, _ := json.Marshal(find) // It was JSON before, so this cannot fail.
		if known, ok := x.queries.Get(string(text)); ok {
			queries = append(queries, known.(*providers.Query))
			continue
		}
		if query, err := fetch.QueryOf(find); err == nil {
			x.queries.Add(string(text), &query)
			queries = append(queries, &query)
		}
	}
	return queries
}

func namingOf(definition *store.Definition) providers.Naming {
	if definition.Provider.Naming == nil {
		return literalNaming{}
	}
	return definition.Provider.Naming(&definition.Spec.Provider)
}

// literalNaming is for a provider that has no Naming. What a find's name and path mean differs
// between providers, so any find may be concerned.
type literalNaming struct{}

func (literalNaming) Names(key string) []string                    { return []string{key} }
func (literalNaming) Reads(string, providers.Change) bool          { return true }
func (literalNaming) Finds(providers.Query, providers.Change) bool { return true }
