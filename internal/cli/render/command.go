// Package render is syncd render: it prints the Secret that a manifest would give from sample values.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/render"
	"syncd/internal/sync"
	"syncd/internal/sync/fetch"
	"syncd/internal/sync/target"
)

type options struct {
	values, namespace string
	showValues        bool
	renderer          render.Renderer
	output            *cli.Choice

	files   *cli.Files
	fetcher *fetch.Fetcher
}

// Command returns syncd render.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "render PATH... --values FILE",
		Short: "Print the Secret that a manifest would give from sample values",
		Long: `Print the Secret that each ExternalSecret would give, without a cluster or a secret manager.

The values file maps each remote key to its text, or to a map that stands for a JSON secret.
KEY@VERSION is one version, KEY@metadata the metadata, and KIND/NAME a generator's output.`,
		Example:           "  syncd render database.yaml --values sample.yaml --show-values",
		Args:              cli.NeedPaths,
		ValidArgsFunction: cli.CompletePaths,
		RunE:              o.run,
	}
	cmd.Flags().StringVar(&o.values, "values", "", "the YAML or JSON file of sample values, or - for standard input")
	cmd.Flags().StringVarP(&o.namespace, "namespace", "n", "", "the namespace of objects that name none")
	cmd.Flags().BoolVar(&o.showValues, "show-values", false, "print the values, and not only their sizes")
	o.output = cli.OutputFlag(cmd, "yaml", cli.JSON)
	cli.TemplateFlags(cmd.Flags(), &o.renderer)
	_ = cmd.MarkFlagRequired("values")
	return cmd
}

func (o *options) run(cmd *cobra.Command, paths []string) error {
	if o.values == "-" && slices.Contains(paths, "-") {
		return errors.New("standard input cannot hold both the manifests and the values")
	}
	values, err := readSamples(o.values, cmd.InOrStdin())
	if err != nil {
		return err
	}
	if o.files, err = cli.ReadFiles(paths, cmd.InOrStdin(), o.namespace); err != nil {
		return err
	}
	all := o.files.ExternalSecrets
	for _, ces := range o.files.ClusterExternalSecrets {
		child := &ces.Spec.ExternalSecretMetadata
		meta := metav1.ObjectMeta{
			Namespace:   o.namespace,
			Name:        cmp.Or(ces.Spec.ExternalSecretName, ces.Name),
			Labels:      child.Labels,
			Annotations: child.Annotations,
		}
		all = append(all, &api.ExternalSecret{ObjectMeta: meta, Spec: ces.Spec.ExternalSecretSpec})
	}
	if len(all) == 0 {
		return errors.New("the manifests hold no ExternalSecret")
	}
	o.fetcher = values.fetcher()
	return o.renderAll(cmd, all)
}

func (o *options) renderAll(cmd *cobra.Command, all []*api.ExternalSecret) (findings error) {
	items := []map[string]any{}
	started := time.Now()
	for _, es := range all {
		object, notes, err := o.render(cmd.Context(), es, started)
		if findsByTags(es) {
			notes = append(notes, "sample values have no tags, so find.tags lets all of them pass")
		}
		for _, note := range notes {
			cmd.PrintErrf("ExternalSecret %s: warning: %s\n", es.Name, cli.Line(note))
		}
		if err != nil {
			findings = cli.ErrFindings
			cmd.PrintErrf("ExternalSecret %s: error: %s\n", es.Name, cli.Line(err.Error()))
		} else if object != nil {
			items = append(items, view(es, object, o.showValues))
		}
	}
	return cmp.Or(o.print(cli.NewPrinter(cmd.OutOrStdout()), items), findings)
}

func findsByTags(es *api.ExternalSecret) bool {
	return slices.ContainsFunc(es.Spec.DataFrom, func(from api.DataFrom) bool { return from.Find != nil && len(from.Find.Tags) > 0 })
}

// render returns no object if a sync would write none.
func (o *options) render(ctx context.Context, es *api.ExternalSecret, started time.Time) (_ *target.Object, notes []string, _ error) {
	redirectGenerators(es)
	creation := es.Spec.Target.Creation()
	pipeline := sync.Pipeline{Sources: fileSources{o.files}, Fetcher: o.fetcher, Renderer: o.renderer}
	preview, err := pipeline.DryRun(ctx, sync.DryRunRequest{ES: es, NotOlderThan: started, Offline: true})
	switch {
	case err != nil:
		return nil, preview.Notes, err
	case preview.Plan.Object == nil:
		return nil, append(preview.Notes, "nothing was fetched, so nothing would be written"), nil
	case creation == api.CreateMerge || creation == api.CreateNone:
		return preview.Plan.Object, append(preview.Notes, fmt.Sprintf("under creationPolicy %s this is not created", creation)), nil
	}
	return preview.Plan.Object, preview.Notes, nil
}

// fileSources reads template sources from the manifests.
type fileSources struct{ files *cli.Files }

func (f fileSources) Read(_ context.Context, ref kube.Ref) (*providers.Object, error) {
	object, err := f.files.Source(ref)
	if err == nil && object == nil {
		return nil, fmt.Errorf("it needs the %s %q of its namespace; add its manifest to the paths", ref.Kind, ref.Name)
	}
	return object, err
}

func (o *options) print(out *cli.Printer, items []map[string]any) error {
	switch {
	case o.output.Value == cli.JSON && len(items) == 1:
		return out.JSON(items[0])
	case o.output.Value == cli.JSON:
		return out.JSON(map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
	}
	for _, item := range items {
		text, err := yaml.Marshal(item)
		if err != nil {
			return err
		}
		out.Printf("---\n%s", text)
	}
	return nil
}
