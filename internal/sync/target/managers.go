package target

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Paths in managedFields, to the maps whose keys syncd writes.
const (
	pathData        = "f:data"
	pathSpec        = "f:spec"
	pathSpecData    = "f:spec.f:data"
	pathLabels      = "f:metadata.f:labels"
	pathAnnotations = "f:metadata.f:annotations"
)

// IsManagerOf reports whether a field manager is that of the ExternalSecret of that name.
func IsManagerOf(manager, name string) bool {
	// ESO before v0.18.1 did not hash long names.
	return manager == FieldManager(name) || manager == managerPrefix+name
}

func isExternalSecretManager(manager string) bool { return strings.HasPrefix(manager, managerPrefix) }

// keysByManager lists the keys of the map at path that each field manager was the last to change.
func (o *Object) keysByManager(path string) map[string][]string {
	keys := map[string][]string{}
	for _, entry := range o.ManagedFields {
		if entry.FieldsV1 == nil {
			continue
		}
		fields, _ := entry.FieldsV1.MarshalJSON()
		for field := range gjson.GetBytes(fields, path).Map() {
			if key, ok := strings.CutPrefix(field, "f:"); ok {
				keys[entry.Manager] = append(keys[entry.Manager], key)
			}
		}
	}
	return keys
}

// managedKeys lists the keys of the map at path that an ExternalSecret's writes have set.
func (o *Object) managedKeys(name, path string) []string {
	var managed []string
	for manager, keys := range o.keysByManager(path) {
		if IsManagerOf(manager, name) {
			managed = append(managed, keys...)
		}
	}
	slices.Sort(managed)
	return managed
}

// managedDataKeys lists the keys of an Output's Data that an ExternalSecret's writes have set.
func (o *Object) managedDataKeys(name string) []string {
	return append(o.managedKeys(name, pathData), o.managedKeys(name, pathSpecData)...)
}

func (o *Object) hasManager(matches func(manager string) bool) bool {
	for _, entry := range o.ManagedFields {
		if matches(entry.Manager) {
			return true
		}
	}
	return false
}

// SignedBy reports whether an ExternalSecret of that name has written this very object. Labels, annotations
// and owners come along with a copy, but field managers do not.
func (o *Object) SignedBy(name string) bool {
	return o.hasManager(func(manager string) bool { return IsManagerOf(manager, name) })
}

// departedWriter names the ExternalSecret that wrote the data and has gone since, if there is exactly one.
func (o *Object) departedWriter(peers []Peer) string {
	var names []string
	for manager := range o.keysByManager(pathData) {
		if _, isPeer := peerOf(peers, manager); isExternalSecretManager(manager) && !isPeer {
			names = append(names, strings.TrimPrefix(manager, managerPrefix))
		}
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// Shared reports whether another ExternalSecret than the one of that name has written to the target.
func (o *Object) Shared(name string) bool {
	if len(o.otherStateKeys(name)) > 0 {
		return true
	}
	return o.hasManager(func(manager string) bool { return isExternalSecretManager(manager) && !IsManagerOf(manager, name) })
}

// Peer is another ExternalSecret that has the same target.
type Peer struct {
	Name string
	// Merges says that it leaves other keys alone, and so expects the same in return.
	Merges bool
}

func peerOf(peers []Peer, manager string) (Peer, bool) {
	for _, peer := range peers {
		if IsManagerOf(manager, peer.Name) {
			return peer, true
		}
	}
	return Peer{}, false
}

// LastSetBy reports whether the ExternalSecret of that name was the last to change a key of the data.
func (o *Object) LastSetBy(name, key string) bool {
	return slices.Contains(o.managedDataKeys(name), key)
}
