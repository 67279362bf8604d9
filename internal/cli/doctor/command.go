// Package doctor is syncd doctor: it authenticates as a store does, and names the first hop that fails.
package doctor

import (
	"cmp"

	"github.com/spf13/cobra"

	"syncd/internal/api"
	"syncd/internal/cli"
)

type options struct {
	kube   cli.KubeFlags
	daemon cli.DaemonFlags
	read   api.RemoteRef
	output *cli.Choice
}

// Command returns syncd doctor.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "doctor [KIND/]STORE",
		Short: "Find the hop at which a store's authentication or read fails",
		Long: `Authenticate as a store does, read through it, and name the first hop that fails, with its fix.

A bare name means the namespace's SecretStore or, if there is none, the ClusterSecretStore.
It writes nothing and shows no value. Run it in the daemon's pod to test the daemon's network,
rights and cloud identity.`,
		Example: `  syncd doctor -n shop aws
  syncd doctor clustersecretstore/vault -n shop --key shop/database
  kubectl exec -n external-secrets deploy/syncd -- /syncd doctor -n shop aws`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: o.kube.CompleteNames(api.KindSecretStore, api.KindClusterSecretStore),
		RunE:              o.run,
	}
	cmd.Flags().StringVar(&o.read.Key, "key", "", "the remote key to read; by default those of an ExternalSecret that uses the store")
	cmd.Flags().StringVar(&o.read.Property, "property", "", "the property of --key to look for")
	o.output = cli.OutputFlag(cmd, cli.Text, cli.JSON)
	o.kube.Register(cmd)
	o.daemon.Register(cmd.Flags())
	return cmd
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	cluster, err := o.kube.Connect(cmd.Context())
	if err != nil {
		return err
	}
	subject, err := o.subjectOf(cmd.Context(), cluster, args[0])
	if err != nil {
		return err
	}
	progress := cli.StartProgress(cmd.ErrOrStderr(), "Signing in", 0)
	found := examine(cmd.Context(), cluster, &o.daemon, subject)
	progress.Stop()
	printErr := found.print(cli.NewPrinter(cmd.OutOrStdout()), o.output.Value)
	if err := cmp.Or(cmd.Context().Err(), printErr); err != nil {
		return err
	}
	if found.FailedHop != "" {
		return cli.ErrFindings
	}
	return nil
}
