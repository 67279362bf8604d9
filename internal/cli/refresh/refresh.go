// Package refresh is syncd refresh: it makes the daemon sync objects now.
package refresh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/cli/remotekey"
	"syncd/internal/render"
)

const (
	forceSync = "force-sync"
	// mirroredForceSync is the annotation that a ClusterExternalSecret passes on to its children.
	mirroredForceSync = "external-secrets.io/force-sync"
	requested         = "requested"
)

type options struct {
	selection    cli.Selection
	key          string
	wait, rotate bool
	timeout      time.Duration
	renderer     render.Renderer
	output       *cli.Choice

	cluster *cli.Cluster
}

// request is the refresh of one selected object.
type request struct {
	object cli.Object
	// syncers are the objects that will sync: the object itself, or its children.
	syncers []cli.Object
	// refusal says why nothing is to be asked for, and err why asking has failed.
	refusal, err error
	// annotation and text are what each syncer will show once the request has reached it.
	annotation, text string
}

// Command returns syncd refresh.
func Command() *cobra.Command {
	o := options{selection: cli.Selection{NoGuessing: true}}
	cmd := &cobra.Command{
		Use:   "refresh [KIND/]NAME...",
		Short: "Sync ExternalSecrets or PushSecrets now",
		Long:  "Set the annotation force-sync, on which the daemon syncs anew, whatever the interval and windows say.",
		Example: "  syncd refresh -n shop database --wait\n  syncd refresh ces/registry\n" +
			"  syncd refresh -A --key shop/db --wait",
		RunE: o.run,
	}
	cmd.Flags().StringVar(&o.key, "key", "", "take the objects that use this remote key, as syncd uses finds them")
	cmd.Flags().BoolVar(&o.wait, "wait", false, "wait for the outcome")
	cmd.Flags().DurationVar(&o.timeout, "timeout", time.Minute, "how long to wait")
	cmd.Flags().BoolVar(&o.rotate, "rotate", false, "go ahead although generated or random values will be replaced, in every selected object")
	o.output = cli.OutputFlag(cmd, cli.Text, cli.JSON)
	o.selection.Register(cmd, cli.SyncingKinds...)
	cli.TemplateFlags(cmd.Flags(), &o.renderer)
	return cmd
}

func (o *options) run(cmd *cobra.Command, names []string) error {
	ctx := cmd.Context()
	if cmd.Flags().Changed("key") && o.key == "" {
		return errors.New("--key is empty")
	}
	objects, err := o.choose(ctx, names)
	if err != nil {
		return err
	}
	requests := cli.Map(objects, func(object cli.Object) request { return o.plan(ctx, object) })
	for _, r := range requests {
		if r.refusal != nil && r.object.Named {
			return fmt.Errorf("%s %q is not refreshed: %w", r.object.Kind, r.object.Name, r.refusal)
		}
	}
	requests = cli.Map(requests, func(r request) request { return o.force(ctx, r) })
	isOne := len(names) == 1 && objects[0].Named && objects[0].ChildKind() == ""
	if isOne && requests[0].err != nil {
		return requests[0].err
	}

	progress := cli.StartProgress(cmd.ErrOrStderr(), "Waiting for the daemon", 0)
	deadline := time.Now().Add(o.timeout)
	byRequest := cli.Map(requests, func(r request) []cli.Outcome { return o.outcomesOf(ctx, r, deadline) })
	outcomes := slices.Concat(byRequest...)
	progress.Stop()
	if ctx.Err() != nil {
		return ctx.Err()
	}

	out := cli.NewPrinter(cmd.OutOrStdout())
	if isOne && o.output.Value == cli.JSON {
		return errors.Join(out.JSON(outcomes[0]), cli.Findings(outcomes))
	}
	return out.Outcomes(o.output.Value, "refresh ", outcomes)
}

func (o *options) choose(ctx context.Context, names []string) (objects []cli.Object, err error) {
	o.selection.All = o.selection.All || o.key != ""
	o.cluster, objects, err = o.selection.Choose(ctx, names)
	if err != nil || o.key == "" {
		return objects, err
	}
	finder := remotekey.NewFinder(o.cluster, o.key)
	var users []cli.Object
	for _, object := range objects {
		if object.ChildKind() != "" {
			return nil, errors.New("--key takes ExternalSecrets and PushSecrets, the children of the cluster kinds among them")
		}
		use, err := finder.UseBy(ctx, object)
		if err != nil {
			return nil, err
		}
		if use.How != "" {
			users = append(users, object)
		}
	}
	if len(users) == 0 {
		return nil, fmt.Errorf("nothing that is selected in %s uses the key %q", o.cluster.Scope(), o.key)
	}
	return users, nil
}

// plan refuses a parent if any child would lose generated or random values, since all of them get the annotation.
func (o *options) plan(ctx context.Context, object cli.Object) request {
	r := request{object: object, syncers: []cli.Object{object}, refusal: checkActive(object)}
	switch {
	case r.refusal != nil:
	case object.ChildKind() == "":
		r.refusal = o.check(ctx, object)
	default:
		r.syncers, r.err = o.cluster.Children(ctx, object)
		for i, err := range cli.Map(r.syncers, func(child cli.Object) error { return o.checkValues(ctx, child) }) {
			if err != nil && r.refusal == nil {
				r.refusal = fmt.Errorf("in namespace %s, %w", r.syncers[i].Namespace, err)
			}
		}
	}
	return r
}

func (o *options) force(ctx context.Context, r request) request {
	if r.refusal != nil || r.err != nil {
		return r
	}
	r.text = time.Now().UTC().Format(time.RFC3339Nano)
	r.annotation = forceSync
	switch {
	case r.object.Kind == api.KindClusterPushSecret:
		// Unlike a ClusterExternalSecret, it passes on no annotation of its own.
		_, r.err = o.cluster.AnnotateChildren(ctx, r.object, r.annotation, r.text)
		return r
	case r.object.Kind == api.KindClusterExternalSecret:
		r.annotation = mirroredForceSync
	case r.object.ParentRef() != nil:
		r.annotation = api.AnnotationChildForceSync
	}
	var stored cli.Object
	stored, r.err = o.cluster.Annotate(ctx, r.object, map[string]string{r.annotation: r.text})
	if r.object.ChildKind() == "" {
		r.syncers = []cli.Object{stored}
	}
	return r
}

func (o *options) outcomesOf(ctx context.Context, r request, deadline time.Time) []cli.Outcome {
	switch {
	case r.refusal != nil:
		return []cli.Outcome{r.object.Outcome(cli.Skipped, r.refusal.Error())}
	case r.err != nil:
		return []cli.Outcome{r.object.Outcome(cli.Failed, r.err.Error())}
	case !o.wait || len(r.syncers) == 0:
		return []cli.Outcome{r.object.Outcome(requested, "")}
	}
	return cli.Map(r.syncers, func(syncer cli.Object) cli.Outcome {
		if err := checkObeys(syncer); err != nil {
			return syncer.Outcome(cli.Held, err.Error())
		}
		return o.await(ctx, r, syncer, deadline)
	})
}
