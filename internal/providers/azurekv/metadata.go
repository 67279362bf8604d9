package azurekv

import (
	"encoding/json"
	"time"

	"k8s.io/utils/ptr"

	"syncd/internal/secret"
)

// These lie above what Key Vault accepts. A character takes up to four bytes.
const (
	maxTags     = 50
	maxTagName  = 4 * 512
	maxTagValue = 4 * 256
)

func (o *object) metadata(name string, withAttributes bool) *secret.Document {
	tags := map[string]string{}
	for tag, value := range o.tags {
		tags[tag] = ptr.Deref(value, "")
	}
	dates := map[string]*time.Time{"expires": o.expires, "created": o.created, "updated": o.updated, "notBefore": o.notBefore}
	for attribute, at := range dates {
		if withAttributes && at != nil {
			tags["attribute."+attribute] = at.UTC().Format(time.RFC3339)
		}
	}
	document := &secret.Document{Version: o.version, Fields: secret.Map{}, Members: secret.Map{}, Lookup: secret.FieldThenPath}
	document.Value, _ = json.Marshal(tags) // strings always encode
	for tag, value := range tags {
		document.Fields[tag] = secret.Value(value)
		var fields map[string]string
		// Each field's key repeats the tag, which only the service's own limits keep small.
		plausible := len(tags) <= maxTags && len(tag) <= maxTagName && len(value) <= maxTagValue
		if !plausible || json.Unmarshal([]byte(value), &fields) != nil || fields == nil {
			document.Members[name+"_"+tag] = secret.Value(value)
			continue
		}
		for field, text := range fields {
			document.Members[name+"_"+tag+"_"+field] = secret.Value(text)
		}
	}
	return document
}
