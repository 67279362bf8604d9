// Package status is syncd status: it says what is failing or stale, why, and since when.
package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
)

type options struct {
	kube   cli.KubeFlags
	all    bool
	output *cli.Choice
}

// Command returns syncd status.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:               "status [[KIND/]NAME...]",
		Short:             "Say what is failing, stale, held back or restarting, and why",
		Example:           "  syncd status -A\n  syncd status -n shop database",
		ValidArgsFunction: o.kube.CompleteNames(api.KindExternalSecret, api.KindSecretStore, api.KindPushSecret),
		RunE:              o.run,
	}
	cmd.Flags().BoolVar(&o.all, "all", false, "list what is ready too")
	o.output = cli.OutputFlag(cmd, cli.Text, cli.JSON)
	o.kube.RegisterWithAll(cmd)
	return cmd
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	names, err := o.parseNames(args)
	if err != nil {
		return err
	}
	cluster, err := o.kube.Connect(cmd.Context())
	if err != nil {
		return err
	}
	progress := cli.StartProgress(cmd.ErrOrStderr(), "Listing", 0)
	items, unread, err := survey(cmd.Context(), cluster)
	progress.Stop()
	if err != nil {
		return err
	}
	for _, kind := range unread {
		missing := "they"
		if kind == kube.KindSecret {
			missing = "restarts"
		}
		cmd.PrintErrf("You may not list %ss, so %s are left out.\n", kind, missing)
	}
	for i, name := range names {
		if !slices.ContainsFunc(items, name.matches) {
			return fmt.Errorf("nothing is named %q in %s", args[i], cmp.Or(cluster.Namespace, "any namespace"))
		}
	}
	if len(names) > 0 {
		o.all = true
		items = slices.DeleteFunc(items, func(it item) bool {
			return !slices.ContainsFunc(names, func(n name) bool { return n.matches(it) })
		})
	}
	return o.report(cli.NewPrinter(cmd.OutOrStdout()), items)
}

// name is an argument. Without a kind it is for any.
type name struct{ kind, name string }

func (n name) matches(it item) bool { return it.Name == n.name && (n.kind == "" || n.kind == it.Kind) }

// parseNames turns on -A if all are of cluster kinds, whose children are in every namespace.
func (o *options) parseNames(args []string) (names []name, _ error) {
	for _, arg := range args {
		kind, text, err := cli.ParseName(arg, kinds)
		if err != nil {
			return nil, err
		}
		names = append(names, name{kind: kind, name: text})
	}
	isNamespaced := func(n name) bool { return !strings.HasPrefix(n.kind, "Cluster") }
	if len(names) > 0 && !slices.ContainsFunc(names, isNamespaced) {
		o.kube.AllNamespaces = true
	}
	return names, nil
}
