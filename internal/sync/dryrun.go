package sync

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/generators"
	"syncd/internal/render"
	"syncd/internal/secret"
	"syncd/internal/sync/fetch"
	"syncd/internal/sync/policy"
	"syncd/internal/sync/target"
	"syncd/internal/validation"
)

// DryRunRequest describes one sync to preview.
type DryRunRequest struct {
	ES *api.ExternalSecret
	// Owner is the reference that makes ES its target's controller.
	Owner metav1.OwnerReference
	// Live is the target as it is, or nil.
	Live *target.Object
	// Peers are the other ExternalSecrets that have the same target.
	Peers []target.Peer
	// Offline says that there is no cluster, and so neither a target to merge into nor an owner to
	// point at. The plan then creates a target that stands alone, if there is any output.
	Offline bool
	// NotOlderThan lets dry runs with the same time share their reads.
	NotOlderThan time.Time
	// Generators, if set, makes sample values on which rewrites and templates are tried.
	Generators *generators.Runner
}

// Preview is what a refresh would do.
type Preview struct {
	// NeedsGenerator says that there is no plan, because the content depends on a generator.
	NeedsGenerator bool
	Plan           target.Plan
	// Again is the plan from a second rendering on another day. A key in which the two differ, such
	// as a date or a random value, changes at every sync.
	Again target.Plan
	// Fetched is what the stores gave, by which a rollback and a stage judge the plan.
	Fetched secret.Map
	// Random says that the template draws random values.
	Random bool
	// Notes are what the sync would put into events. They are set beside an error too.
	Notes []string
}

// DryRun fetches, renders and plans as a refresh does, and writes nothing. Its Fetcher may have only
// Generators that give samples. Without any, generated keys are taken to stay as they are.
func (p *Pipeline) DryRun(ctx context.Context, request DryRunRequest) (Preview, error) {
	preview, err := p.dryRun(ctx, request)
	// ESO's phrases are for those who match on a status, and say nothing that the cause does not.
	if step, ok := errors.AsType[*stepError](err); ok {
		return preview, step.err
	}
	return preview, err
}

func (p *Pipeline) dryRun(ctx context.Context, request DryRunRequest) (Preview, error) {
	es := request.ES
	seen := &observed{
		Observed:     policy.Observed{Now: request.NotOlderThan, ES: es, Live: request.Live},
		notOlderThan: request.NotOlderThan,
		owner:        request.Owner,
		template:     p.ReadTemplate(ctx, es),
		peers:        func(*target.Object) []target.Peer { return request.Peers },
		memory:       &memory{},
	}
	if syncedGeneration(es) == es.Generation {
		seen.formerSpec = &es.Spec
	}
	var err error
	if seen.Rotation, seen.warnings, err = rotationOf(es); err != nil {
		return Preview{}, err
	}
	fetched, err := p.fetch(ctx, seen, nil)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Notes: slices.Concat(seen.warnings, fetched.warnings, fetched.fetched.Missing)}
	preview.Fetched = fetched.fetched.Values
	preview.Random = seen.template.Traits.Random

	if err := p.trySamples(ctx, seen, request.Generators); err != nil {
		return preview, err
	}
	shaped := es.Spec.Target.Template != nil || es.Spec.Target.Manifest != nil
	lacksGenerated := es.Spec.Generates() && p.Fetcher.Generators == nil
	if lacksGenerated && (shaped || len(fetched.fetched.Values) == 0) {
		preview.NeedsGenerator = true
		return preview, target.CheckOwnership(es, request.Live)
	}

	if preview.Plan, err = p.renderAndPlan(ctx, seen, fetched, request.Offline); err != nil {
		return preview, err
	}
	preview.Notes = append(preview.Notes, preview.Plan.Warnings...)
	if err := checkPreview(seen, preview.Plan, request); err != nil {
		return preview, err
	}
	preview.Again = preview.Plan
	if !request.Offline && seen.template.Traits != (render.Traits{}) {
		later := *p
		later.Renderer.Clock = anotherDay{}
		preview.Again, err = later.renderAndPlan(ctx, seen, fetched, request.Offline)
	}
	return preview, err
}

// checkPreview applies the rules of syncd/check, except those that may be about a key that a preview lacks:
// a generated one, or one of the target that is merged into.
func checkPreview(seen *observed, planned target.Plan, request DryRunRequest) error {
	if request.Live == nil && (seen.ES.Spec.Generates() || (request.Offline && target.Merges(seen.ES))) {
		seen.Rotation.Rules = slices.DeleteFunc(seen.Rotation.Rules, func(rule validation.Rule) bool { return rule.Name != validation.RuleNotEmpty })
	}
	return checkPlan(seen, planned, request.Live)
}

// trySamples renders with newly generated values, and throws the output away. It does nothing unless
// all the generators can be read, and running them has no effect anywhere.
func (p *Pipeline) trySamples(ctx context.Context, seen *observed, runner *generators.Runner) error {
	if runner == nil || !seen.ES.Spec.Generates() {
		return nil
	}
	sampling := *p
	sampling.Fetcher = &fetch.Fetcher{Stores: p.Fetcher.Stores, Generators: runner}
	loaded, err := sampling.Fetcher.LoadGenerators(ctx, seen.ES)
	callsOut := slices.ContainsFunc(loaded, func(generator *generators.Loaded) bool { return generator != nil && !generator.Local() })
	if err != nil || callsOut {
		return nil // A generator may come with the manifests, and not be in the cluster yet.
	}
	samples, err := sampling.fetch(ctx, seen, nil)
	if err != nil {
		return err
	}
	_, err = sampling.render(ctx, seen, samples)
	return err
}

func (p *Pipeline) renderAndPlan(ctx context.Context, seen *observed, fetched content, offline bool) (target.Plan, error) {
	wanted, err := p.render(ctx, seen, fetched)
	if err != nil {
		return target.Plan{}, err
	}
	if offline {
		return planOffline(*seen.ES, wanted.output)
	}
	// The keys that no entry has given are taken to be the generator's.
	if seen.ES.Spec.Generates() && seen.Live != nil {
		for key, value := range seen.Live.Data {
			if _, given := wanted.output.Data[key]; !given {
				wanted.output.Data[key] = value
			}
		}
	}
	planned, err := p.plan(seen, wanted, seen.Live, nil)
	if wanted.output != nil {
		planned.Warnings = append(planned.Warnings, wanted.output.Warnings...)
	}
	return planned, err
}

func planOffline(es api.ExternalSecret, output *render.Output) (target.Plan, error) {
	if output == nil {
		return target.Plan{}, nil
	}
	es.Spec.Target.CreationPolicy = api.CreateOrphan
	planned, err := target.NewPlan(target.Request{ES: &es, Output: output})
	planned.Warnings = append(planned.Warnings, output.Warnings...)
	return planned, err
}

// anotherDay is a clock on which every field of a date differs from now.
type anotherDay struct{}

func (anotherDay) Now() time.Time {
	return time.Now().AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second)
}

func (c anotherDay) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
