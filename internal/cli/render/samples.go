package render

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/cli/manifest"
	"syncd/internal/generators"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/secret"
	"syncd/internal/store"
	"syncd/internal/sync/fetch"
)

// sampleKind is the one kind of generator there is while rendering.
const sampleKind = "generator"

// samples are made-up remote secrets by key. They stand in for every store and generator.
type samples secret.Map

func readSamples(path string, stdin io.Reader) (samples, error) {
	set, err := manifest.Read([]string{path}, stdin)
	switch {
	case err != nil:
		return nil, err
	case len(set.Errors) > 0:
		return nil, set.Errors[0]
	case len(set.Documents) == 0:
		return nil, fmt.Errorf("%s: there are no values; write a map from each remote key to its value", path)
	}
	all := samples{}
	for _, document := range set.Documents {
		for key, value := range gjson.ParseBytes(document.JSON).ForEach {
			switch value.Type {
			case gjson.String:
				all[key.Str] = secret.Value(value.Str)
			case gjson.JSON:
				all[key.Str] = compact(value)
			default:
				return nil, fmt.Errorf("%s:%d: the value of %q is not text; put it in quotes, since YAML changes values such as 0123 and no",
					document.File, document.LineOf(key.Str), key.Str)
			}
		}
	}
	return all, nil
}

// compact undoes the escapes for HTML that the conversion from YAML adds.
func compact(value gjson.Result) secret.Value {
	return secret.Value(strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(value.Raw))
}

// fetcher returns the daemon's Fetcher on top of the samples.
func (s samples) fetcher() *fetch.Fetcher {
	provider := providers.Provider{
		Name: "fake", ReadsMetadata: true,
		New: func(context.Context, *api.Provider, *providers.Env) (providers.Client, error) { return s, nil },
	}
	fetcher, _ := cli.OpenStores(offline{}, store.Options{Providers: providers.NewRegistry(provider), Timeout: time.Minute})
	fetcher.Generators = &generators.Runner{
		Registry: providers.NewGenerators(providers.Generator{Kind: sampleKind, Generate: providers.TypedGenerator(s.generate)}),
		Specs:    offline{}, Stores: fetcher.Stores,
	}
	return fetcher
}

// redirectGenerators makes each generator's output the sample KIND/NAME.
func redirectGenerators(es *api.ExternalSecret) {
	for i := range es.Spec.DataFrom {
		if ref := es.Spec.DataFrom[i].Generator(); ref != nil {
			ref.Name = ref.Kind + "/" + ref.Name
			ref.Kind = sampleKind
		}
	}
}

func (s samples) generate(ctx context.Context, key *string, _ *providers.Env) (*providers.Generated, error) {
	document, err := s.Get(ctx, providers.Ref{Key: *key})
	if err != nil {
		return nil, err
	}
	values, err := document.Extract("")
	return &providers.Generated{Values: values}, err
}

func (samples) Check(context.Context) (string, error) { return "holds sample values", nil }

func (s samples) Get(_ context.Context, ref providers.Ref) (*secret.Document, error) {
	key := ref.Key
	if ref.Metadata {
		key += "@metadata"
	} else if versioned := key + "@" + ref.Version; s[versioned] != nil {
		key = versioned
	}
	value, ok := s[key]
	if !ok {
		return nil, providers.Errorf(providers.NotFound, "the sample values have no %q", key)
	}
	return &secret.Document{Value: value}, nil
}

func (s samples) Find(_ context.Context, query providers.Query) (*providers.Listing, error) {
	listing := &providers.Listing{}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		base, _, versioned := strings.Cut(key, "@")
		isVersionOfAnother := versioned && s[base] != nil
		nameMatches := query.Name == nil || query.Name.MatchString(key)
		if isVersionOfAnother || !nameMatches || !strings.HasPrefix(key, query.Path) {
			continue
		}
		if err := listing.Add(providers.Match{Name: key, Value: s[key], Ref: providers.Ref{Key: key}}); err != nil {
			return nil, err
		}
	}
	return listing, nil
}

// offline is a cluster in which every store and generator exists, and nothing else.
type offline struct{}

var errOffline = errors.New("render reads no cluster")

func (offline) Store(context.Context, store.ID) (*store.Object, error) {
	return &store.Object{Spec: []byte(`{"provider":{"fake":{}}}`)}, nil
}

func (offline) GeneratorSpec(_ context.Context, ref kube.Ref, _ string) (json.RawMessage, error) {
	return json.Marshal(ref.Name)
}

func (offline) NamespaceLabels(context.Context, string) (map[string]string, error) {
	return nil, errOffline
}

func (offline) Read(context.Context, kube.Ref) (*providers.Object, error) { return nil, errOffline }

func (offline) Token(context.Context, kube.Ref, []string, time.Duration) (secret.Value, error) {
	return nil, errOffline
}
