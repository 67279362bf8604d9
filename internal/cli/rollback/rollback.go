// Package rollback is syncd history and syncd rollback: they show the contents that an ExternalSecret
// has replaced, and bring one back.
package rollback

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/sync/target"
)

// refusalAfter is how long a new failure must last to count as the answer. A shorter one may be that of a
// sync which was under way when the request came.
const refusalAfter = 3 * time.Second

type options struct {
	selection cli.Selection
	to        int
	timeout   time.Duration
	output    *cli.Choice

	cluster *cli.Cluster
}

// request is the rollback of one ExternalSecret. It is over once its outcome has a result.
type request struct {
	past
	revision int
	outcome  cli.Outcome
}

// Command returns syncd rollback.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "rollback [KIND/]NAME...",
		Short: "Bring back a content that an ExternalSecret has replaced",
		Long: `Have the daemon restore a content from the history, and restart the workloads. It stays until the
remote values change again, or syncd resume. For a ClusterExternalSecret, each child that holds the
newest values goes back to what it had before.`,
		Example: "  syncd rollback -n shop database\n  syncd rollback -n shop database --to 4\n  syncd rollback ces/registry",
		RunE:    o.rollBack,
	}
	cmd.Flags().IntVar(&o.to, "to", 0, "the revision, as syncd history shows it; by default the last one that was synced and not rejected")
	cmd.Flags().DurationVar(&o.timeout, "timeout", time.Minute, "how long to wait for the daemon")
	o.output = cli.OutputFlag(cmd, cli.Text, cli.JSON)
	o.selection.Register(cmd, kinds...)
	return cmd
}

func (o *options) rollBack(cmd *cobra.Command, names []string) (err error) {
	ctx := cmd.Context()
	if cmd.Flags().Changed("to") && o.to < 1 {
		return errors.New("--to must be the number of a revision, as syncd history shows it")
	}
	var objects []cli.Object
	if o.cluster, objects, err = o.selection.Choose(ctx, names); err != nil {
		return err
	}
	isOne := len(objects) == 1 && objects[0].ChildKind() == ""
	if o.to != 0 && !isOne {
		return errors.New("--to takes one ExternalSecret, since each numbers its own revisions")
	}

	// All are planned before any is asked for, so that one which is selected twice does not go back twice.
	byObject := cli.Map(objects, func(object cli.Object) []request { return o.plan(ctx, object) })
	requests := slices.Concat(byObject...)
	if isOne && requests[0].outcome.Amiss() {
		return fmt.Errorf("%s is not rolled back: %s", objects[0], requests[0].outcome.Message)
	}
	requests = cli.Map(requests, func(r request) request { return o.ask(ctx, r) })

	progress := cli.StartProgress(cmd.ErrOrStderr(), "Waiting for the daemon", len(requests))
	deadline := time.Now().Add(o.timeout)
	outcomes := cli.Map(requests, func(r request) cli.Outcome {
		defer progress.Step()
		if r.outcome.Result != "" {
			return r.outcome
		}
		return o.await(ctx, r, deadline)
	})
	progress.Stop()
	return cli.NewPrinter(cmd.OutOrStdout()).Outcomes(o.output.Value, "", outcomes)
}

func (o *options) plan(ctx context.Context, object cli.Object) (requests []request) {
	pasts := readPasts(ctx, o.cluster, object)
	newest := newestValues(pasts)
	for _, p := range pasts {
		r := request{past: p}
		var err error
		if why := p.sparedBy(newest); why != "" && object.ChildKind() != "" {
			r.outcome = p.object.Outcome(cli.Skipped, why)
		} else if r.revision, err = p.revisionFor(o.to); err != nil {
			r.outcome = p.object.Outcome(cli.Failed, err.Error())
		}
		requests = append(requests, r)
	}
	return requests
}

func (o *options) ask(ctx context.Context, r request) request {
	if r.outcome.Result != "" {
		return r
	}
	if _, err := o.cluster.Annotate(ctx, r.object, map[string]string{api.AnnotationRollback: strconv.Itoa(r.revision)}); err != nil {
		r.outcome = r.object.Outcome(cli.Failed, err.Error())
	}
	return r
}

func (o *options) await(ctx context.Context, r request, deadline time.Time) cli.Outcome {
	var outcome cli.Outcome
	var failingSince time.Time
	was := r.object.Ready()
	done, err := cli.Poll(ctx, deadline, func() (bool, error) {
		// The Secret is read last, since the daemon writes it before the status.
		current, err := o.cluster.Reread(ctx, r.object)
		if err != nil {
			return false, err
		}
		restored, err := o.isRestored(ctx, r)
		ready := current.Ready()
		failsAnew := ready.Status != "" && !ready.IsTrue() && ready.Message != was.Message
		switch {
		case err != nil:
			return false, err
		case restored:
			outcome = r.object.Outcome("rolled back", fmt.Sprintf("Secret %s holds the content of revision %d", r.es.TargetName(), r.revision))
		case current.Annotations[api.AnnotationRollback] != strconv.Itoa(r.revision):
			outcome = r.object.Outcome(cli.Failed, "the rollback has already ended, because the remote values have changed again or somebody has resumed it")
		case !failsAnew:
			failingSince = time.Time{}
		case failingSince.IsZero():
			failingSince = time.Now()
		case time.Since(failingSince) > refusalAfter:
			outcome = r.object.Outcome(cli.Failed, ready.Message+"; "+o.withdraw(ctx, r))
		}
		return outcome.Result != "", nil
	})
	switch {
	case err != nil:
		return r.object.Outcome(cli.Failed, "the rollback is asked for, but cannot be followed: "+err.Error())
	case done:
		return outcome
	}
	hint := cli.NoDaemon
	if !was.IsTrue() && was.Message != "" {
		hint = "it was failing before: " + was.Message
	}
	return r.object.Outcome(cli.TimedOut, fmt.Sprintf("revision %d is not restored after %s, and stays asked for; %s", r.revision, o.timeout, hint))
}

func (o *options) isRestored(ctx context.Context, r request) (bool, error) {
	stored, err := o.cluster.SecretMetadata(ctx, r.secretKey())
	if err != nil {
		return false, kube.IgnoreNotFound(err)
	}
	revision := cmp.Or(target.RevisionIn(stored.Annotations, r.es.Name), &target.Revision{})
	return revision.Restores == r.revision, nil
}

// withdraw puts the annotation back as it was, because a request that is refused would stop all syncs.
func (o *options) withdraw(ctx context.Context, r request) string {
	before := map[string]string{api.AnnotationRollback: r.object.Annotations[api.AnnotationRollback]}
	if _, err := o.cluster.Annotate(ctx, r.object, before); err != nil {
		return "withdraw the request with syncd resume"
	}
	return "the request is withdrawn"
}
