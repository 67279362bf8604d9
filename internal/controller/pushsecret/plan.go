package pushsecret

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"syncd/internal/api"
	"syncd/internal/regex"
	"syncd/internal/render"
	"syncd/internal/secret"
	"syncd/internal/store"
	"syncd/internal/validation"
)

// MaxEntries is the most values that one PushSecret may push, over all its stores. The status lists each.
const MaxEntries = 2000

// Store is a store that spec.secretStoreRefs select.
type Store struct {
	ID     store.ID
	Labels map[string]string
}

// Planned is what a spec asks for.
type Planned struct {
	// Writes has one for each remote secret, store by store.
	Writes []Write
	// Failures are those of dataTo entries that could not be spelt out.
	Failures []error
	Warnings []string
}

// Plan does no I/O. Its error is a mistake that stops the whole push; one that concerns a single remote
// secret is in that entry. Several sources may share a destination if they agree on every key.
func Plan(ctx context.Context, spec *api.PushSecretSpec, stores []Store, sources []Source) (Planned, error) {
	p := &planner{spec: spec, stores: stores}
	return p.plan(ctx, sources)
}

// outline gives the writes, without values, that a spec would ask for if its source had the keys that
// the spec names, and these too. A spec with a mistake asks for none.
func outline(ctx context.Context, spec *api.PushSecretSpec, stores []Store, keys []string) []Write {
	source := Source{Data: secret.Map{}}
	for _, key := range keys {
		source.Data[key] = nil
	}
	p := &planner{spec: spec, stores: stores, outlining: true}
	planned, _ := p.plan(ctx, []Source{source})
	return planned.Writes
}

func (p *planner) plan(ctx context.Context, sources []Source) (planned Planned, err error) {
	if p.warnings, err = validate(p.spec); err != nil {
		return Planned{}, err
	}
	p.entries = map[RemoteRef]Entry{}
	for i := range p.spec.Data {
		p.addData(fmt.Sprintf("spec.data[%d]", i), &p.spec.Data[i], sources)
	}
	for i := range p.spec.DataTo {
		if err := p.addDataTo(ctx, fmt.Sprintf("spec.dataTo[%d]", i), &p.spec.DataTo[i], sources); err != nil {
			planned.Failures = append(planned.Failures, err)
		}
	}
	if p.overflow != "" {
		return Planned{}, fmt.Errorf("%s: more than %d destinations over all stores; split the PushSecret", p.overflow, MaxEntries)
	}
	planned.Writes = p.writes()
	planned.Warnings = p.warnings
	return planned, nil
}

// validate gives the spec's first mistake, or warnings for those that are tolerated.
func validate(spec *api.PushSecretSpec) (warnings []string, err error) {
	return validation.FirstFatal(validation.PushSecret(spec))
}

// planner collects the entries of one plan.
type planner struct {
	spec   *api.PushSecretSpec
	stores []Store
	// outlining says that the source is made up, so an entry counts even if the source lacks its key.
	outlining bool
	// matchingWork is what the dataTo entries so far may have cost.
	matchingWork int

	entries map[RemoteRef]Entry
	// order lists the keys of entries as the spec gives them.
	order    []RemoteRef
	warnings []string
	// overflow is the field that asks for the first destination beyond MaxEntries.
	overflow string
}

func (p *planner) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// writes groups the entries by remote secret.
func (p *planner) writes() []Write {
	var writes []Write
	position := map[RemoteRef]int{}
	for _, ref := range p.order {
		entry := p.entries[ref]
		at := ref.wholeSecret()
		i, known := position[at]
		if !known {
			i = len(writes)
			position[at] = i
			writes = append(writes, Write{Store: ref.Store})
		}
		writes[i].Entries = append(writes[i].Entries, entry)
	}
	slices.SortStableFunc(writes, func(a, b Write) int { return compareStores(a.Store, b.Store) })
	return writes
}

func (p *planner) addData(field string, data *api.PushData, sources []Source) {
	key := data.Match.SecretKey
	var entries []Entry
	for _, source := range sources {
		source.Data = convertKeys(source.Data, data.ConversionStrategy)
		_, hasKey := source.Data[key]
		// An emptied source must not empty the remote secret.
		hasAny := key == "" && len(source.Data) > 0
		if hasKey || hasAny || p.outlining {
			entries = append(entries, Entry{Data: *data, Source: source, Field: field})
		}
	}
	if len(entries) == 0 && len(sources) > 0 {
		err := fmt.Errorf("%s.match.secretKey: the source has no key %q", field, key)
		if key == "" {
			err = fmt.Errorf("%s: the source has no keys", field)
		}
		entries = []Entry{{Data: *data, Field: field, Err: err}}
	}
	for _, entry := range combineSources(entries) {
		p.add(p.stores, entry)
	}
}

func (p *planner) addDataTo(ctx context.Context, field string, dataTo *api.PushDataTo, sources []Source) error {
	stores := slices.DeleteFunc(slices.Clone(p.stores), func(s Store) bool { return !selects(dataTo.StoreRef, s) })
	if len(stores) == 0 {
		return fmt.Errorf("%s.storeRef: matches none of the stores that spec.secretStoreRefs select", field)
	}
	pattern, err := p.patternFor(dataTo, sources)
	if err != nil {
		return fmt.Errorf("%s.match.regexp: %w", field, err)
	}
	matched := false
	var entries []Entry
	for _, source := range sources {
		source.Data = maps.Clone(convertKeys(source.Data, dataTo.ConversionStrategy))
		if err := keepMatching(ctx, source.Data, pattern); err != nil {
			return fmt.Errorf("%s.match.regexp: %w", field, err)
		}
		matched = matched || len(source.Data) > 0
		matches, err := p.matchesOf(ctx, field, dataTo, source.Data)
		if err != nil {
			return err
		}
		for _, match := range matches {
			data := api.PushData{Match: match, Metadata: dataTo.Metadata, ConversionStrategy: dataTo.ConversionStrategy}
			entries = append(entries, Entry{Data: data, Source: source, Field: field})
		}
	}
	for _, entry := range combineSources(entries) {
		p.add(stores, entry)
	}
	if !matched && len(sources) > 0 {
		p.warn("%s: no key of the source matches, so it pushes nothing", field)
	}
	return nil
}

// matchesOf spells out a dataTo entry for the keys that it matched.
func (p *planner) matchesOf(ctx context.Context, field string, entry *api.PushDataTo, data secret.Map) (matches []api.PushMatch, err error) {
	if len(data) == 0 && !p.outlining {
		return nil, nil
	}
	if entry.RemoteKey != "" {
		return []api.PushMatch{{RemoteRef: api.PushRemoteRef{RemoteKey: entry.RemoteKey}}}, nil
	}
	// Each key is given itself as its value, which tells after the rewrite which key it was.
	keys := secret.Map{}
	taken := p.keysOfData()
	for key := range data {
		if !taken[reverseUnicode(key)] {
			keys[key] = secret.Value(key)
		}
	}
	renamed, err := render.Rewrite(ctx, keys, entry.Steps())
	if err != nil {
		return nil, fmt.Errorf("%s.%w", field, err)
	}
	if key, unnamed := renamed.Values[""]; unnamed {
		return nil, fmt.Errorf("%s.rewrite: leaves the key %q without a name", field, string(key))
	}
	if len(renamed.Values) < len(keys) {
		return nil, fmt.Errorf("%s.rewrite: gives several keys the same name; each needs a remote secret of its own", field)
	}
	for _, warning := range renamed.Warnings {
		p.warn("%s.%s", field, warning)
	}
	for _, name := range slices.Sorted(maps.Keys(renamed.Values)) {
		matches = append(matches, api.PushMatch{SecretKey: string(renamed.Values[name]), RemoteRef: api.PushRemoteRef{RemoteKey: name}})
	}
	return matches, nil
}

// keysOfData gives the keys that data entries push, in the spelling that is the same under both conversions.
func (p *planner) keysOfData() map[string]bool {
	keys := map[string]bool{}
	for _, entry := range p.spec.Data {
		keys[reverseUnicode(entry.Match.SecretKey)] = true
	}
	return keys
}

func (p *planner) add(stores []Store, entry Entry) {
	// ESO's CRD gives the status this default, so without it the inventory would never read back the same.
	entry.Data.ConversionStrategy = cmp.Or(entry.Data.ConversionStrategy, "None")
	for _, s := range stores {
		ref := refTo(s.ID, entry.Data)
		earlier, taken := p.entries[ref]
		next := entry
		switch {
		case !taken && len(p.entries) == MaxEntries:
			p.overflow = cmp.Or(p.overflow, entry.Field)
			return
		case !taken:
			p.order = append(p.order, ref)
		case earlier.Err != nil:
			continue
		case entry.Err == nil && earlier.digest() != entry.digest() && !p.outlining:
			next.Err = sameDestination(entry, earlier)
		}
		p.entries[ref] = next
	}
}

func sameDestination(entry, other Entry) error {
	return fmt.Errorf("%s: %q is also the destination of %s; give each its own remoteKey or property", entry.Field, nameOf(entry.Data.Match.RemoteRef), other.Field)
}

// selects reports whether a reference means a store. A selector that does not parse means none.
func selects(ref *api.PushStoreRef, s Store) bool {
	if ref.StoreKind() != s.ID.Kind {
		return false
	}
	if ref.LabelSelector == nil {
		return ref.Name == s.ID.Name
	}
	selector, err := metav1.LabelSelectorAsSelector(ref.LabelSelector)
	return err == nil && selector.Matches(labels.Set(s.Labels))
}

var escapedRune = regex.Lazy(`_U[0-9a-fA-F]{4,6}_`)

func reverseUnicode(key string) string {
	return escapedRune().ReplaceAllStringFunc(key, func(escape string) string {
		code, _ := strconv.ParseInt(escape[2:len(escape)-1], 16, 32) // The pattern admits nothing else.
		return string(rune(code))
	})
}

// convertKeys may return data itself, so the caller must not change the result.
func convertKeys(data secret.Map, conversion api.PushConversion) secret.Map {
	if conversion != api.PushReverseUnicode {
		return data
	}
	converted := make(secret.Map, len(data))
	for _, key := range slices.Sorted(maps.Keys(data)) {
		converted[reverseUnicode(key)] = data[key]
	}
	return converted
}
