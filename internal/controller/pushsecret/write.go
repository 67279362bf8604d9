package pushsecret

import (
	"encoding/json"
	"fmt"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/secret"
	"syncd/internal/store"
)

// Source is a Secret, or one run of a generator, with the template applied.
type Source struct {
	Name, Type          string
	Labels, Annotations map[string]string
	Data                secret.Map
	// Drawn says, for each key that the template drew at random, what it was made from.
	Drawn map[string]string
	// RenderedFrom is a hash of the template and its input. It is set only for values that a checkpoint keeps.
	RenderedFrom string
}

// Write is all that goes to one remote secret in one store. Its entries have the same remote key,
// and those that have metadata have the same.
type Write struct {
	Store   store.ID
	Entries []Entry
}

// Entry is one value of a Write.
type Entry struct {
	// Data is what the status records. An entry from dataTo is spelt as one of data.
	Data api.PushData
	// Source holds what Data may push: its keys are converted and, for a bundle, filtered.
	Source Source
	// Field is the part of the spec that asks for the entry.
	Field string
	// Err says why the entry has no value. Nothing of its Write is sent then.
	Err error
}

func (w Write) refOf(entry Entry) RemoteRef {
	return refTo(w.Store, entry.Data)
}

func (w Write) remoteKey() string { return w.Entries[0].Data.Match.RemoteRef.RemoteKey }

// metadata is nil if no entry has any.
func (w Write) metadata() json.RawMessage {
	for _, entry := range w.Entries {
		if metadata := w.refOf(entry).destination().Metadata; metadata != nil {
			return metadata
		}
	}
	return nil
}

// err is that of the first entry that has one.
func (w Write) err() error {
	for _, entry := range w.Entries {
		if entry.Err != nil {
			return entry.Err
		}
	}
	return nil
}

// pushes gives a Push for each entry. The metadata is passed in, because the entry that had it may have been dropped.
func (w Write) pushes(metadata json.RawMessage) []providers.Push {
	pushes := make([]providers.Push, len(w.Entries))
	for i, entry := range w.Entries {
		pushes[i] = entry.push()
		pushes[i].Metadata = metadata
	}
	return pushes
}

func refsOf(writes []Write) map[RemoteRef]bool {
	refs := map[RemoteRef]bool{}
	for _, write := range writes {
		for _, entry := range write.Entries {
			refs[write.refOf(entry)] = true
		}
	}
	return refs
}

// String names the write in an error.
func (w Write) String() string {
	first := w.Entries[0]
	if len(w.Entries) == 1 {
		return fmt.Sprintf("%s to %q", first.Field, nameOf(first.Data.Match.RemoteRef))
	}
	return fmt.Sprintf("%s and %d more to %q", first.Field, len(w.Entries)-1, w.remoteKey())
}

func (e Entry) push() providers.Push {
	return providers.Push{
		Destination: refTo(store.ID{}, e.Data).destination(),
		SecretKey:   e.Data.Match.SecretKey,
		Data:        e.Source.Data,
		Type:        e.Source.Type,
		Labels:      e.Source.Labels,
		Annotations: e.Source.Annotations,
	}
}

// digest stands for the key and the value.
func (e Entry) digest() secret.Digest {
	key := e.Data.Match.SecretKey
	if key == "" {
		return secret.DigestOf(e.Source.Data)
	}
	// The third part keeps one key from having the digest of a whole Secret with only that key.
	return secret.DigestOf(nil, []byte(key), e.Source.Data[key], nil)
}

func (e Entry) pushesKey(key string) bool {
	if e.Data.Match.SecretKey != "" {
		return e.Data.Match.SecretKey == key
	}
	_, has := e.Source.Data[key]
	return has
}
