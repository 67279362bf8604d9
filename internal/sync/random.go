package sync

import (
	"maps"
	"slices"
	"strings"
	"time"

	"syncd/internal/api"
	"syncd/internal/render"
	"syncd/internal/secret"
	"syncd/internal/sync/fetch"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/target"
)

// keepDrawn puts back into the output of a Refresh each random value that no edit has outdated. It returns
// a hash for each random key, by which the next sync can tell.
func keepDrawn(seen *observed, decision policy.Decision, wanted content, kept keptEntries) map[string]string {
	output := wanted.output
	if len(output.Drawn) == 0 {
		return nil
	}
	spec := contentSpec(&seen.ES.Spec)
	// A refresh that waited for its stage may have been unasked too.
	keepsAll := decision.Unasked() || (decision.Reason == policy.StageOpened && seen.ValuesOnRecord())
	hashes := map[string]string{}
	for key, recipe := range output.Drawn {
		// Its template source may have changed. The old hash stays, so that the next edit still sees that.
		if earlier, hash := recordedDrawing(seen.Previous, key); hash != "" && keepsAll {
			setDrawn(output, key, earlier)
			hashes[key] = hash
			continue
		}
		sources := sourcesOf(recipe, spec, wanted.fetched, kept, seen.Now)
		if decision.Action == policy.Refresh {
			if earlier, ok := earlierDrawing(seen, key, recipe, sources); ok {
				setDrawn(output, key, earlier)
			}
		}
		value, _ := drawnIn(output, key)
		hashes[key] = drawingHash(value, recipe, sources)
	}
	return hashes
}

// drawsOtherKeys reports whether new output, which may be nil, has other random keys than the target. One that
// goes would be lost, and one that comes may belong to the same drawing as a key that stays.
func drawsOtherKeys(previous *target.Previous, output *render.Output) bool {
	if previous == nil || previous.State == nil || len(previous.State.Drawn) == 0 {
		return false
	}
	if output == nil {
		return true
	}
	return !slices.Equal(slices.Sorted(maps.Keys(previous.State.Drawn)), slices.Sorted(maps.Keys(output.Drawn)))
}

// drawnIn returns the value that a key of Output.Drawn stands for.
func drawnIn(output *render.Output, key string) (secret.Value, bool) {
	if metadata, name := metadataFor(output, key); name != "" {
		text, ok := metadata[name]
		return secret.Value(text), ok
	}
	value, ok := output.Data[key]
	return value, ok
}

func setDrawn(output *render.Output, key string, value secret.Value) {
	if metadata, name := metadataFor(output, key); name != "" {
		metadata[name] = string(value)
		return
	}
	output.Data[key] = value
}

// metadataFor gives no name for a key of the data.
func metadataFor(output *render.Output, key string) (metadata map[string]string, name string) {
	if name, ok := strings.CutPrefix(key, render.DrawnLabel); ok {
		return output.Labels, name
	}
	if name, ok := strings.CutPrefix(key, render.DrawnAnnotation); ok {
		return output.Annotations, name
	}
	return nil, ""
}

// source is the entry from which a template gets a key. It stands for the key in place of its value, so
// that a rotation in the store causes no new drawing before the interval is up.
type source struct {
	Store    api.StoreRef  `json:"store,omitzero"`
	Data     *api.Data     `json:"data,omitempty"`
	DataFrom *api.DataFrom `json:"dataFrom,omitempty"`
	// GeneratedAt tells one run of a generator from the next.
	GeneratedAt time.Time `json:"generatedAt,omitzero"`
}

// sourcesOf finds the source of each key that a template reads.
func sourcesOf(recipe render.Recipe, spec *api.ExternalSecretSpec, fetched *fetch.Result, kept keptEntries, now time.Time) map[string]source {
	keys := recipe.Inputs.Keys
	if recipe.Inputs.All {
		keys = slices.Collect(maps.Keys(fetched.Values))
	}
	sources := map[string]source{}
	for _, key := range keys {
		if data := dataEntry(spec, key); data != nil {
			sources[key] = source{Store: spec.StoreFor(data.SourceRef), Data: data}
			continue
		}
		i := fetched.DataFromIndex(key)
		if i < 0 {
			continue
		}
		from := &spec.DataFrom[i]
		if from.Generator() == nil {
			sources[key] = source{Store: spec.StoreFor(from.SourceRef), DataFrom: from}
		} else if entry, ok := kept[i]; ok {
			sources[key] = source{GeneratedAt: entry.At.UTC()}
		} else {
			sources[key] = source{GeneratedAt: now.UTC()}
		}
	}
	return sources
}

// dataEntry returns the data entry that gives a key, or nil.
func dataEntry(spec *api.ExternalSecretSpec, key string) *api.Data {
	for i := range slices.Backward(spec.Data) {
		if spec.Data[i].SecretKey == key {
			return &spec.Data[i]
		}
	}
	return nil
}

// drawingHash is stored on the target. It covers the value, so it shows an edit of that, and tells
// nothing of a template in a Secret to those who cannot read the value.
func drawingHash(value secret.Value, recipe render.Recipe, sources map[string]source) string {
	digest := secret.DigestOf(nil, value, recipe.Text, []byte(shortHash(sources)))
	return secret.Hash(digest[:])[:16]
}

// drawnBefore is drawnIn for the output of the last sync.
func drawnBefore(previous *target.Previous, key string) (secret.Value, bool) {
	return drawnIn(&render.Output{Data: previous.Data, Labels: previous.Object.Labels, Annotations: previous.Object.Annotations}, key)
}

// recordedDrawing returns the value that the target has for a key. The hash is empty unless that was drawn.
func recordedDrawing(previous *target.Previous, key string) (_ secret.Value, hash string) {
	if previous == nil || previous.State == nil {
		return nil, ""
	}
	value, ok := drawnBefore(previous, key)
	if !ok {
		return nil, ""
	}
	return value, previous.State.Drawn[key]
}

// earlierDrawing returns the value that the target has for a key, if the same recipe drew it.
func earlierDrawing(seen *observed, key string, recipe render.Recipe, sources map[string]source) (secret.Value, bool) {
	previous := seen.Previous
	if previous == nil {
		return nil, false
	}
	value, ok := drawnBefore(previous, key)
	if !ok {
		return nil, false
	}
	if state := previous.State; state != nil && (state.Drawn != nil || state.UID == "") {
		return value, state.Drawn[key] == drawingHash(value, recipe, sources)
	}
	// Without such a hash, as after ESO, only the spec of that time can show an edit. If that is not known
	// the value stays: force-sync can still replace it, but nothing could bring it back.
	return value, untouched(previous, key) && sameRecipe(contentSpec(seen.formerOrCurrentSpec()), contentSpec(&seen.ES.Spec), key, sources)
}

// untouched reports whether a key is not known to have been edited.
func untouched(previous *target.Previous, key string) bool {
	return !previous.Damaged || previous.Object.LastSetBy(previous.Writer, key)
}

func sameRecipe(former, current *api.ExternalSecretSpec, key string, sources map[string]source) bool {
	was, is := former.Target.Template, current.Target.Template
	if was == nil || was.Data[key] != is.Data[key] {
		return false
	}
	if _, inline := is.Data[key]; !inline && shortHash(was.TemplateFrom) != shortHash(is.TemplateFrom) {
		return false
	}
	for input, from := range sources {
		if from.Data != nil && shortHash(from.Data) != shortHash(dataEntry(former, input)) {
			return false
		}
	}
	return true
}
