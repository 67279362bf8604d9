package pushsecret

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"syncd/internal/generators"
	"syncd/internal/render"
	"syncd/internal/secret"
)

// content is what the stores should hold.
type content struct {
	writes []Write
	// failures are those of stores and entries that give no write. They hold up no other.
	failures []error
	warnings []string
	// keep holds the destinations that are written only if they are missing.
	keep map[RemoteRef]bool

	// digest stands for the values of source Secrets, and changed says that they are not those of the
	// last push. unneeded says that the push was for such a change alone, and there is none.
	digest   secret.Digest
	changed  bool
	unneeded bool

	// generated is set for values that cannot be made twice. fresh says that they have just been made,
	// and unsaved that the checkpoint does not hold them as they are.
	generated      *generatedValues
	fresh, unsaved bool
	// refreshes says that this push counts as a refresh, even if it has no fresh values.
	refreshes bool
	// discarded are the leases of values that were made and are not used.
	discarded []generators.Lease

	// lost holds the destinations whose values cannot be had, and current those of them that need none.
	lost    map[RemoteRef]bool
	current inventory
}

// content plans the writes. Beside an error it still holds any values that were generated.
func (r *Reconciler) content(ctx context.Context, seen *observed, d decision) (wanted content, err error) {
	// No values should be generated for a push that cannot start.
	closed := seen.handles.openAll(ctx, seen.stores.usable)
	if len(closed) == len(seen.stores.usable) {
		return content{}, closed[0]
	}
	switch d.action {
	case actionKeepValues:
		wanted, err = r.sameValuesContent(ctx, seen)
	case actionGenerate:
		wanted, err = r.generatedContent(ctx, seen, d.reason)
	default:
		wanted, err = r.secretContent(ctx, seen, d.reason)
	}
	wanted.failures = slices.Concat(closed, wanted.failures)
	wanted.unneeded = wanted.unneeded && len(wanted.failures) == 0
	return wanted, err
}

// secretContent is for values that can be had again.
func (r *Reconciler) secretContent(ctx context.Context, seen *observed, why reason) (content, error) {
	wanted, err := r.renderAndPlan(ctx, seen, seen.sources.secrets)
	if err != nil {
		return wanted, err
	}
	wanted.digest = digestOf(seen, wanted.writes)
	wanted.changed = wanted.digest != seen.memory.pushedContent
	restarted := seen.memory.pushedVersions == ""
	if restarted && unchangedSinceRecorded(seen) {
		wanted.changed = false
	}
	wanted.unneeded = why == reasonSourceChanged && !wanted.changed

	traits := seen.template.Traits
	differsOnlyBySalt := traits.Salted && !traits.Clock
	if differsOnlyBySalt && !seen.onlyIfNotExists() && !wanted.unneeded {
		wanted.keep, err = r.saltedToKeep(ctx, seen, wanted)
	}
	return wanted, err
}

// unchangedSinceRecorded tells from the status whether the last push was made from the same inputs.
func unchangedSinceRecorded(seen *observed) bool {
	if specEdited(seen.ps) || seen.record.Force != seen.force {
		return false
	}
	pushedByESO := seen.record.Inputs == ""
	if pushedByESO {
		return seen.sources.lastWritten.Before(seen.ps.Status.RefreshTime.Time)
	}
	return seen.record.Inputs == seen.versions()
}

// digestOf stands for all that decides what the stores end up with. A key that is not pushed is no
// part of it, so a change to such a key causes no request. Nor is the generation, which rises when defaults come or go.
func digestOf(seen *observed, writes []Write) secret.Digest {
	parts := [][]byte{fmt.Append(nil, seen.origin.Template, seen.onlyIfNotExists(), seen.force, seen.stores.versions)}
	add := func(digest secret.Digest) { parts = append(parts, digest[:]) }

	// Output that differs at every rendering is represented by what it is made from.
	stable := !seen.template.Traits.Salted && !seen.template.Traits.Clock
	if !stable {
		for _, source := range seen.sources.secrets {
			add(secret.DigestOf(source.Data))
		}
		add(seen.template.Digest())
	}
	for _, write := range writes {
		handle := seen.handles.opened[write.Store]
		pushesMetadata := handle != nil && handle.Definition().Provider.PushesMetadata
		for _, entry := range write.Entries {
			conversion := cmp.Or(entry.Data.ConversionStrategy, "None")
			parts = append(parts, fmt.Appendf(nil, "%v %q %s %v", write.refOf(entry), entry.Data.Match.SecretKey, conversion, entry.Err))
			if stable {
				add(entry.digest())
			}
			if stable && pushesMetadata {
				parts = append(parts, fmt.Append(nil, entry.Source.Type, entry.Source.Labels, entry.Source.Annotations))
			}
		}
	}
	return secret.DigestOf(nil, parts...)
}

// saltedToKeep finds the destinations whose value, such as a bcrypt hash, differs at every rendering,
// and which have already got one that was made from the same content.
func (r *Reconciler) saltedToKeep(ctx context.Context, seen *observed, wanted content) (map[RemoteRef]bool, error) {
	again, err := r.renderAndPlan(ctx, seen, seen.sources.secrets)
	if err != nil {
		return nil, err
	}
	second := digestsByRef(again.writes)
	keep := map[RemoteRef]bool{}
	for ref, first := range digestsByRef(wanted.writes) {
		other, planned := second[ref]
		salted := planned && other != first
		// A push that failed halfway has reached some of the destinations.
		delivered := seen.memory.saltedFrom == wanted.digest && seen.memory.salted[ref]
		keep[ref] = salted && (delivered || !wanted.changed)
	}
	return keep, nil
}

func digestsByRef(writes []Write) map[RemoteRef]secret.Digest {
	digests := map[RemoteRef]secret.Digest{}
	for _, write := range writes {
		for _, entry := range write.Entries {
			digests[write.refOf(entry)] = entry.digest()
		}
	}
	return digests
}

func (r *Reconciler) renderAndPlan(ctx context.Context, seen *observed, sources []Source) (content, error) {
	rendered, warnings, err := r.render(ctx, seen, sources)
	if err != nil {
		return content{}, err
	}
	wanted, err := planWrites(ctx, seen, rendered)
	wanted.warnings = append(warnings, wanted.warnings...)
	return wanted, err
}

// render lays the template's output over copies of the sources.
func (r *Reconciler) render(ctx context.Context, seen *observed, sources []Source) (rendered []Source, warnings []string, err error) {
	template := seen.ps.Spec.Template
	if template == nil {
		return sources, nil, nil
	}
	for _, source := range sources {
		output, err := r.options.Renderer.Push(ctx, template, source.Data, seen.template.Sources)
		if err != nil {
			return nil, nil, stepFailed(phraseTemplate, fmt.Errorf("%s: %w", source.Name, err))
		}
		warnings = append(warnings, output.Warnings...)
		result := Source{
			Name:        source.Name,
			Type:        output.Type,
			Data:        output.Data,
			Labels:      overlay(source.Labels, output.Labels),
			Annotations: overlay(source.Annotations, output.Annotations),
		}
		if seen.unrepeatable() {
			result.Drawn = hashRecipes(output, source.Data)
			result.RenderedFrom = hashOf(source.Data, fmt.Append(nil, seen.origin.Template, seen.template.Digest()))
		}
		rendered = append(rendered, result)
	}
	return rendered, warnings, nil
}

// hashRecipes stands for each template that drew a value, and for the inputs that it may read.
func hashRecipes(output *render.Output, source secret.Map) map[string]string {
	hashes := map[string]string{}
	for key, recipe := range output.Drawn {
		if _, isData := output.Data[key]; !isData {
			continue
		}
		inputs := maps.Clone(source)
		if !recipe.Inputs.All {
			maps.DeleteFunc(inputs, func(name string, _ secret.Value) bool { return !slices.Contains(recipe.Inputs.Keys, name) })
		}
		hashes[key] = hashOf(inputs, recipe.Text)
	}
	return hashes
}

// hashOf derives from values, so it may be stored only in a Secret.
func hashOf(values secret.Map, text []byte) string {
	return secret.Hash(slices.Concat([]byte(secret.DataHash(values)), text))
}

func overlay(below, above map[string]string) map[string]string {
	both := make(map[string]string, len(below)+len(above))
	maps.Copy(both, below)
	maps.Copy(both, above)
	return both
}

// planWrites gives the writes to this daemon's stores.
func planWrites(ctx context.Context, seen *observed, rendered []Source) (content, error) {
	planned, err := Plan(ctx, &seen.ps.Spec, seen.stores.all, rendered)
	if err != nil {
		return content{}, stepFailed(phrasePush, err)
	}
	return content{writes: seen.stores.ownWrites(planned.Writes), failures: planned.Failures, warnings: planned.Warnings}, nil
}
