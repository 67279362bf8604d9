package sync

import (
	"cmp"
	"context"
	"fmt"

	"syncd/internal/api"
	"syncd/internal/budget"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/render"
	"syncd/internal/secret"
	"syncd/internal/sync/policy"
)

// maxSourceBytes is the most data that the sources of one template may have together.
const maxSourceBytes = 8 << 20

// SourceReader reads the ConfigMaps and Secrets that hold parts of templates.
type SourceReader interface {
	Read(ctx context.Context, ref kube.Ref) (*providers.Object, error)
}

// Template is the result of reading a template's sources.
type Template struct {
	Sources render.Sources
	Traits  render.Traits
	// Err is set if a source could not be read. That fails a sync only once it has something to render.
	Err error
	// Versions name the versions of the sources.
	Versions []string
}

// SourceRefs names the objects that a template in namespace takes parts from.
func SourceRefs(template *api.Template, namespace string) []kube.Ref {
	var refs []kube.Ref
	for _, source := range render.SourcesOf(template) {
		refs = append(refs, kube.Ref{Kind: source.Kind, Namespace: namespace, Name: source.Name})
	}
	return refs
}

// ReadTemplate reads the sources of a template, which may be nil, up to the first that fails.
func ReadTemplate(ctx context.Context, reader SourceReader, renderer render.Renderer, template *api.Template, namespace string) Template {
	if template == nil {
		return Template{}
	}
	read, err := budget.Run(ctx, func(ctx context.Context) (read Template, err error) {
		read = readSources(ctx, reader, SourceRefs(template, namespace))
		read.Traits, err = renderer.TraitsOf(ctx, template, read.Sources)
		return read, err
	})
	read.Err = cmp.Or(read.Err, err)
	return read
}

func readSources(ctx context.Context, reader SourceReader, refs []kube.Ref) Template {
	read := Template{Sources: render.Sources{}}
	size := 0
	for _, ref := range refs {
		object, err := reader.Read(ctx, ref)
		if err == nil {
			size += object.Data.Size()
			err = budget.Hold(ctx, object.Data.Size())
		}
		if err == nil && size > maxSourceBytes {
			err = fmt.Errorf("the sources up to %s %q exceed the limit of %d MiB", ref.Kind, ref.Name, maxSourceBytes>>20)
		}
		if err != nil {
			read.Err = fmt.Errorf("templateFrom: %w", err)
			break
		}
		read.Sources[render.Source{Kind: ref.Kind, Name: ref.Name}] = object.Data
		read.Versions = append(read.Versions, object.Version)
	}
	return read
}

// Digest stands for the content of the sources. Stored state derives from it, so it must not change.
func (t Template) Digest() secret.Digest {
	all := secret.Map{}
	for source, data := range t.Sources {
		for key, value := range data {
			all[source.Kind+"/"+source.Name+"/"+key] = value
		}
	}
	return secret.DigestOf(all)
}

// Values lists the data of the sources.
func (t Template) Values() (values []secret.Map) {
	for _, data := range t.Sources {
		values = append(values, data)
	}
	return values
}

// comparedWith gives what the decision needs to know of the template. last may be nil.
func (t Template) comparedWith(last *rendering) *policy.Template {
	// A source that is missing or broken hides its calls. To fail on it would lead to a retry, which
	// could replace the random values as soon as the source is back.
	hidesRandom := t.Err != nil
	if last != nil {
		hidesRandom = last.traits.Random
	}
	return &policy.Template{
		Random:         t.Traits.Random,
		MayBeRandom:    t.Traits.Random || hidesRandom,
		Salted:         t.Traits.Salted,
		SourcesChanged: t.Err != nil || last == nil || t.Digest() != last.sources,
	}
}
