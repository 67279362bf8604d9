// Package uses is syncd uses: it follows a remote key to the pods, and says when its old value may be revoked.
package uses

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"syncd/internal/cli"
	"syncd/internal/cli/remotekey"
)

type options struct {
	kube    cli.KubeFlags
	wait    bool
	timeout time.Duration
	since   string
	output  *cli.Choice
}

// Command returns syncd uses.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "uses KEY",
		Short: "List what uses a remote key, and the pods that may hold its old value",
		Long: `List the ExternalSecrets and PushSecrets that use a remote key, their Secrets, the workloads behind
those, and the pods that started before the last change. Without -n it looks in every namespace.

KEY is a secret's name, its ARN or resource name, or a key as a spec writes it.

With --wait, run it once the new value is in the secret manager. It has each ExternalSecret read the
key again, and exits with 0 when all have, none is held back, and no old pod is left.`,
		Example: "  syncd uses shop/db\n  syncd uses shop/db --wait && ./revoke-old-password",
		Args:    cobra.ExactArgs(1),
		RunE:    o.run,
	}
	cmd.Flags().BoolVar(&o.wait, "wait", false, "wait until the old value may be revoked")
	cmd.Flags().DurationVar(&o.timeout, "timeout", 10*time.Minute, "how long to wait")
	cmd.Flags().StringVar(&o.since, "since", "", "with --wait, the time from which the secret manager has had the new value, such as 2030-01-31T18:00:00Z; by default now")
	o.output = cli.OutputFlag(cmd, cli.Text, cli.JSON)
	o.kube.RegisterWithAll(cmd)
	cmd.Flag("namespace").Usage = "look in this namespace only"
	return cmd
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	key := args[0]
	if strings.Trim(key, "/ ") == "" {
		return errors.New("the key is empty")
	}
	since, err := o.rotatedAt(time.Now())
	if err != nil {
		return err
	}
	// An answer for the context's namespace alone would pass for one about the cluster.
	o.kube.AllNamespaces = o.kube.AllNamespaces || o.kube.Namespace == ""
	cluster, err := o.kube.Connect(ctx)
	if err != nil {
		return err
	}

	finder := remotekey.NewFinder(cluster, key)
	found := report{Key: key}
	progress := cli.StartProgress(cmd.ErrOrStderr(), "Following the key", 0)
	var unseen error
	if o.wait {
		proofs := &reads{cluster: cluster, since: since, sinceIsStart: o.since == "", objects: map[types.UID]*reader{}}
		found.Items, unseen = o.await(ctx, finder, proofs)
		found.Revocable = new(unseen == nil && isClear(found.Items))
	} else {
		found.Items, unseen = survey(ctx, cluster, finder)
		for _, u := range found.Items {
			u.Obstacle = u.held(time.Now())
		}
	}
	progress.Stop()
	found.Complete = unseen == nil

	if err := o.print(cli.NewPrinter(cmd.OutOrStdout()), found, cluster.Scope()); err != nil {
		return err
	}
	switch {
	case unseen != nil:
		return fmt.Errorf("the answer is incomplete: %w", unseen)
	case o.wait && !*found.Revocable:
		return cli.ErrFindings
	}
	return nil
}

func (o *options) rotatedAt(now time.Time) (time.Time, error) {
	if o.since == "" {
		return now, nil
	}
	since, err := time.Parse(time.RFC3339, o.since)
	switch {
	case !o.wait:
		return since, errors.New("--since goes with --wait")
	case err != nil:
		return since, fmt.Errorf("--since: %q is not a time such as 2030-01-31T18:00:00Z", o.since)
	case since.After(now):
		return since, fmt.Errorf("--since: %s is still to come", o.since)
	}
	return since, nil
}

// await returns the last survey. It does not wait for a key that nothing uses, which is probably mistyped.
func (o *options) await(ctx context.Context, finder *remotekey.Finder, proofs *reads) (users []*user, err error) {
	_, err = cli.Poll(ctx, time.Now().Add(o.timeout), func() (_ bool, err error) {
		users, err = survey(ctx, proofs.cluster, finder)
		now := time.Now()
		for _, u := range users {
			u.Obstacle = proofs.obstacle(u, now)
		}
		if err == nil {
			proofs.ask(ctx, users, now)
		}
		return len(users) == 0 || isClear(users), err
	})
	return users, err
}

func isClear(users []*user) bool {
	hasOldPods := func(s *secretUse) bool { return len(s.OldPods) > 0 }
	blocks := func(u *user) bool { return u.Obstacle != "" || slices.ContainsFunc(u.Secrets, hasOldPods) }
	return len(users) > 0 && !slices.ContainsFunc(users, blocks)
}
