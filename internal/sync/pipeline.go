package sync

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"syncd/internal/api"
	"syncd/internal/render"
	"syncd/internal/secret"
	"syncd/internal/sync/fetch"
	"syncd/internal/sync/target"
	"syncd/internal/validation"
)

// Pipeline holds the steps that lead from a spec to new content. They write nothing to the cluster,
// so the commands that preview a sync run the very same ones: see DryRun.
type Pipeline struct {
	Sources  SourceReader
	Fetcher  *fetch.Fetcher
	Renderer render.Renderer
	// Adopt lets Owner and Orphan replace other people's data, unless an ExternalSecret forbids it.
	Adopt bool
}

// ReadTemplate reads the sources of an ExternalSecret's template.
func (p *Pipeline) ReadTemplate(ctx context.Context, es *api.ExternalSecret) Template {
	return ReadTemplate(ctx, p.Sources, p.Renderer, es.Spec.Target.Template, es.Namespace)
}

// fetch reads the stores, and runs the generators whose values are not kept. Even beside an error, the content says what was read.
func (p *Pipeline) fetch(ctx context.Context, seen *observed, kept fetch.Kept) (content, error) {
	es := seen.ES
	var wanted content
	// The cluster may have ESO's CRDs without its webhook, so that nothing has checked the spec.
	for _, problem := range validation.ExternalSecret(&es.Spec) {
		if !problem.Tolerated {
			return wanted, invalidSpec(problem)
		}
		wanted.warnings = append(wanted.warnings, problem.Error())
	}
	// No credential should be made for a template that cannot be rendered.
	if es.Spec.Generates() && seen.template.Err != nil {
		return wanted, cannotUpdate(seen.template.Err)
	}

	fetched, err := p.Fetcher.Fetch(ctx, es, seen.notOlderThan, kept)
	wanted.fetched = fetched
	if err != nil {
		return wanted, cannotFetch(err)
	}
	if seen.template.Err != nil && hasOutput(es, fetched.Values) {
		return wanted, cannotUpdate(seen.template.Err)
	}
	sources := seen.template.Digest()
	wanted.inputs = secret.DigestOf(fetched.Values, sources[:], []byte(seen.Version))
	wanted.warnings = append(wanted.warnings, fetched.Warnings...)
	wanted.syncedAt = seen.notOlderThan
	if seen.Unrepeatable() {
		wanted.syncedAt = seen.Now
	}
	return wanted, nil
}

// hasOutput reports whether there is anything to render. Without values, deletionPolicy Merge still
// writes. So does Retain if it has only data entries, since those must then all be optional.
func hasOutput(es *api.ExternalSecret, values secret.Map) bool {
	if len(values) > 0 {
		return true
	}
	switch es.Spec.Target.Deletion() {
	case api.DeletionMerge:
		return true
	case api.DeletionRetain:
		return len(es.Spec.Data) > 0 && len(es.Spec.DataFrom) == 0
	}
	return false
}

// render adds the output to fetched content.
func (p *Pipeline) render(ctx context.Context, seen *observed, wanted content) (content, error) {
	es, values := seen.ES, wanted.fetched.Values
	if !hasOutput(es, values) {
		return wanted, nil
	}
	var err error
	if es.Spec.Target.Manifest != nil {
		if wanted.output, err = p.Renderer.Manifest(ctx, es, values, seen.template.Sources); err != nil {
			return wanted, &stepError{phrase: "could not apply template to manifest", err: err}
		}
	} else if wanted.output, err = p.Renderer.Secret(ctx, es, values, seen.template.Sources); err != nil {
		return wanted, cannotUpdate(err)
	}

	// Output at other paths of a generic target cannot be picked out of it again, so it cannot be kept.
	traits := seen.template.Traits
	onlySalted := traits.Salted && !traits.Clock && !traits.Random && !es.Spec.Generates()
	if onlySalted && len(wanted.output.Fields) == 0 {
		wanted.saltedFrom = new(saltedInputs(seen, values))
	}
	return wanted, nil
}

// saltedInputs stands for all that salted output is made from. Stored state derives from it, so it
// must not change.
func saltedInputs(seen *observed, values secret.Map) secret.Digest {
	template, _ := json.Marshal(withListDefaults(*seen.ES.Spec.Target.Template)) // Plain data always encodes.
	sources := seen.template.Digest()
	return secret.DigestOf(values, sources[:], template)
}

// withListDefaults spells out the defaults in a template's lists, which come and go with the CRDs.
func withListDefaults(template api.Template) api.Template {
	spelt := func(ref *api.TemplateRef) *api.TemplateRef {
		if ref == nil {
			return nil
		}
		items := slices.Clone(ref.Items)
		for i := range items {
			items[i].TemplateAs = cmp.Or(items[i].TemplateAs, "Values")
		}
		return &api.TemplateRef{Name: ref.Name, Items: items}
	}
	template.TemplateFrom = slices.Clone(template.TemplateFrom)
	for i := range template.TemplateFrom {
		from := &template.TemplateFrom[i]
		from.Target = cmp.Or(from.Target, "Data")
		from.ConfigMap = spelt(from.ConfigMap)
		from.Secret = spelt(from.Secret)
	}
	return template
}

// plan says what must be done to a live target, or to none, for it to hold the content. revise may be nil.
func (p *Pipeline) plan(seen *observed, wanted content, live *target.Object, revise *target.Revise) (target.Plan, error) {
	request := target.Request{
		ES:           seen.ES,
		Owner:        seen.owner,
		Live:         live,
		Output:       wanted.output,
		KeepContent:  wanted.keepData,
		KeepMetadata: wanted.keepMetadata,
		Generated:    wanted.generated,
		Peers:        seen.peers(live),
		Adopt:        p.Adopt,
		Rollout:      wanted.rollout,
		LastHash:     seen.memory.seenHash,
		Change:       changeOf(wanted),
		Revise:       revise,
		Now:          seen.Now,
	}
	// A Secret that was deleted has lost its rollout record, and with it the proof that its stage has failed.
	if live == nil && seen.place != nil && seen.place.Soak.Duration > 0 {
		request.LastHash = ""
	}
	if live == nil && wanted.rollout != nil {
		request.LastRollout = target.RolloutOf(seen.targets.lastAnnotations(targetRef(seen.ES).Key()), seen.ES.Name)
	}
	if seen.formerSpec != nil {
		request.FormerCreation = seen.formerSpec.Target.Creation()
	}
	if previous := seen.Previous; previous != nil && previous.Object == live && !previous.FromPeer {
		request.Supersedes = previous.StateKey
	}
	if wanted.saltedFrom != nil {
		request = keepSalted(request, *wanted.saltedFrom)
	}
	planned, err := target.NewPlan(request)
	if err != nil {
		return target.Plan{}, cannotUpdate(err)
	}
	return planned, nil
}

// keepSalted keeps output such as a bcrypt hash, which differs at every rendering, for as long as what
// it was made from stays the same.
func keepSalted(request target.Request, inputs secret.Digest) target.Request {
	if request.Live != nil {
		stored := target.GeneratedStateIn(request.Live.Annotations, request.ES.Name)
		data, intact := stored.DataIn(request.Live)
		if intact && stored.Inputs == target.StretchInputs(inputs, data) {
			output := *request.Output
			output.Data = data
			request.Output = &output
			request.KeepMetadata = true
			request.Generated = stored
			return request
		}
	}
	request.Generated = &target.GeneratedState{Inputs: target.StretchInputs(inputs, request.Output.Data)}
	request.Generated.SetData(request.Output.Data)
	return request
}
