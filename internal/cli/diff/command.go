// Package diff is syncd diff: it lists the keys that a sync would change now.
package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/store"
)

type options struct {
	Comparer
	kube   cli.KubeFlags
	daemon cli.DaemonFlags
	paths  []string
	output *cli.Choice
}

// Command returns syncd diff.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "diff [NAME... | -f PATH]",
		Short: "List the keys that a sync would change",
		Long: `Fetch for real, write nothing, and list the keys that would change. Only generators that call
no service are run, to try templates on sample values.

It compares the ExternalSecrets of the namespace, those that are named, or those in manifests.
Stores and template sources in the manifests take the place of the cluster's.

Without names or manifests it also names the stores, generators and PushSecrets that the daemon
would refuse. Before an upgrade, run the new version's with -A.`,
		Example:           "  syncd diff -A\n  syncd diff -n shop database\n  syncd diff -f apps/shop",
		ValidArgsFunction: o.kube.CompleteNames(api.KindExternalSecret),
		RunE:              o.run,
	}
	cmd.Flags().StringArrayVarP(&o.paths, "filename", "f", nil, "a file or folder of manifests, or - for standard input")
	cmd.Flags().BoolVar(&o.ShowValues, "show-values", false, "print the old and new values")
	o.output = cli.OutputFlag(cmd, cli.Text, cli.JSON)
	o.kube.RegisterWithAll(cmd)
	o.daemon.Register(cmd.Flags())
	cli.AdoptFlag(cmd.Flags(), &o.Adopt)
	cli.TemplateFlags(cmd.Flags(), &o.Renderer)
	return cmd
}

// isPath lets -f be left out where an argument cannot well be meant as a name.
func isPath(arg string) bool {
	namesFolder := strings.HasPrefix(arg, ".") || strings.Contains(arg, "/")
	namesManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(arg))
	return arg == "-" || namesFolder || namesManifest
}

func (o *options) run(cmd *cobra.Command, args []string) (err error) {
	if o.Cluster, err = o.kube.Connect(cmd.Context()); err != nil {
		return err
	}
	all, err := o.choose(cmd, args)
	if err != nil {
		return err
	}
	fetcher, logOut := cli.OpenStores(overlay{o.Cluster, o.Files}, o.daemon.StoreOptions(cmd.Context(), o.Cluster, http.ProxyFromEnvironment))
	defer logOut()
	o.Fetcher = fetcher
	progress := cli.StartProgress(cmd.ErrOrStderr(), "Fetching", len(all))
	results := o.Compare(cmd.Context(), all, progress)
	var stopped []Stopped
	var unchecked error
	if len(args)+len(o.paths) == 0 {
		stopped, unchecked = o.stopped(cmd.Context())
	}
	progress.Stop()
	findings := o.report(cli.NewPrinter(cmd.OutOrStdout()), results, stopped)
	// A report that is incomplete must not pass for a clean one, and is printed all the same.
	return cmp.Or(cmd.Context().Err(), unchecked, findings)
}

func (o *options) stopped(ctx context.Context) ([]Stopped, error) {
	stores, storesErr := o.StoppedStores(ctx, o.Cluster.Namespace)
	generators, generatorsErr := o.StoppedGenerators(ctx, o.Cluster.Namespace)
	pushes, pushesErr := o.StoppedPushSecrets(ctx, o.Cluster.Namespace)
	return slices.Concat(stores, generators, pushes), cmp.Or(storesErr, generatorsErr, pushesErr)
}

func (o *options) choose(cmd *cobra.Command, args []string) (_ []*api.ExternalSecret, err error) {
	var names []string
	for _, arg := range args {
		if isPath(arg) {
			o.paths = append(o.paths, arg)
		} else {
			names = append(names, arg)
		}
	}
	switch {
	case len(names) > 0 && len(o.paths) > 0:
		return nil, errors.New("give either names or manifests; a folder needs its own -f")
	case o.kube.AllNamespaces && len(names)+len(o.paths) > 0:
		return nil, errors.New("-A goes with neither names nor manifests")
	case len(o.paths) == 0:
		return o.fromCluster(cmd.Context(), names)
	}
	if o.Files, err = cli.ReadFiles(o.paths, cmd.InOrStdin(), o.Cluster.Namespace); err != nil {
		return nil, err
	}
	for _, ces := range o.Files.ClusterExternalSecrets {
		cmd.PrintErrf("ClusterExternalSecret %s is not compared; once it is applied, its ExternalSecrets can be.\n", ces.Name)
	}
	if len(o.Files.ExternalSecrets) == 0 {
		return nil, errors.New("the manifests hold no ExternalSecret")
	}
	return o.Files.ExternalSecrets, nil
}

func (o *options) fromCluster(ctx context.Context, names []string) (all []*api.ExternalSecret, err error) {
	var objects []*kube.Object
	if len(names) == 0 {
		if objects, err = o.Cluster.List(ctx, api.KindExternalSecret, o.Cluster.Namespace); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		object, err := o.Cluster.Find(ctx, api.KindExternalSecret, name)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	for _, object := range objects {
		es, err := cli.ExternalSecretOf(object)
		if err != nil {
			return nil, fmt.Errorf("ExternalSecret %s: %w", kube.KeyOf(object), err)
		}
		all = append(all, es)
	}
	return all, nil
}

// overlay prefers the stores of the manifests to the cluster's.
type overlay struct {
	*cli.Cluster
	files *cli.Files
}

func (o overlay) Store(ctx context.Context, id store.ID) (*store.Object, error) {
	if o.files != nil && o.files.Stores[id] != nil {
		return o.files.Stores[id], nil
	}
	return o.Cluster.Store(ctx, id)
}
