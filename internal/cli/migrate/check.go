package migrate

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/render"
)

type checkOptions struct {
	kube   cli.KubeFlags
	output *cli.Choice

	flags                       *pflag.FlagSet
	daemon                      cli.DaemonFlags
	adopt, noFetch, keepRelease bool
}

func checkCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Say whether this cluster can leave ESO, and which step is next",
		Long: `Say whether this cluster can leave External Secrets Operator (ESO) now, which step of the migration
is next, and what would block going back. It changes nothing, and prints no secret value.

Until syncd has taken over, it authenticates to every store and fetches for real, as syncd diff does.
The controller class, the scope and the delimiters are those of the Deployment, unless flags say
otherwise. Give it the other flags that the daemon will have.

The exit status is 1 if there is a blocker.`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	o.register(cmd.Flags())
	o.output = cli.OutputFlag(cmd, cli.Text, cli.JSON)
	registerCluster(cmd, &o.kube)
	return cmd
}

func registerCluster(cmd *cobra.Command, flags *cli.KubeFlags) {
	flags.Register(cmd)
	flags.AllNamespaces = true
	// CRDs serve the whole cluster, so a verdict on one namespace would mislead.
	_ = cmd.Flags().MarkDeprecated("namespace", "since a migration concerns every namespace")
}

func (o *checkOptions) register(flags *pflag.FlagSet) {
	o.flags = flags
	flags.BoolVar(&o.noFetch, "no-fetch", false, "call no secret manager, and so compare no Secret")
	flags.BoolVar(&o.keepRelease, "keep-release", false, "ESO's release or Application stays installed, so what else it holds is no blocker")
	flags.Bool(flagGenericTargets, false, "let spec.target.manifest write other kinds than Secrets")
	o.daemon.Register(flags)
	registerScope(flags)
	cli.AdoptFlag(flags, &o.adopt)
	cli.TemplateFlags(flags, &render.Renderer{})
}

// checkWith gives the options of syncd migrate check with these arguments.
func checkWith(args ...string) (*checkOptions, error) {
	o := &checkOptions{}
	o.register(pflag.NewFlagSet("check", pflag.ContinueOnError))
	return o, o.flags.Parse(args)
}

func (o *checkOptions) run(cmd *cobra.Command, _ []string) error {
	cluster, err := o.kube.Connect(cmd.Context())
	if err != nil {
		return err
	}
	installed, err := readInstallation(cmd.Context(), cluster)
	if err != nil {
		return err
	}
	progress := cli.StartProgress(cmd.ErrOrStderr(), "Checking", 0)
	r, err := o.check(cmd.Context(), cluster, installed, progress)
	progress.Stop()
	if err != nil {
		return err
	}
	out := cli.NewPrinter(cmd.OutOrStdout())
	if o.output.Value == cli.JSON {
		err = out.JSON(r)
	} else {
		r.print(out)
	}
	if err == nil && !r.Ready {
		return cli.ErrFindings
	}
	return err
}

func (o *checkOptions) check(ctx context.Context, cluster *cli.Cluster, installed *installation, progress *cli.Progress) (*report, error) {
	r := installed.assess(o.keepRelease)
	found := &objects{report: r, cluster: cluster, level: blocker}
	if installed.switched() {
		// Once syncd has taken over, each object's own status says whether it is served.
		found.level = note
	}
	err := found.read(ctx)
	if err != nil {
		return nil, err
	}
	if installed.switched() {
		err = found.assessService(ctx, installed)
	} else {
		err = o.predict(ctx, found, installed.daemons(), progress)
	}
	if err != nil {
		return nil, err
	}
	r.conclude()
	return r, ctx.Err()
}

// predict finds what would stop or change once these daemons are syncd.
func (o *checkOptions) predict(ctx context.Context, found *objects, daemons []*daemon, progress *cli.Progress) error {
	for _, d := range daemons {
		d.override(o.flags)
	}
	found.assessCoverage(stepCompare, daemons)
	found.assessFanOuts()
	if o.noFetch {
		found.add(stepCompare, note, "--no-fetch", "no store was tried, and no Secret was compared")
		return nil
	}
	user, err := whoAmI(ctx, found.cluster)
	if err != nil {
		return err
	}
	var lenders []string
	for _, d := range daemons {
		if found.compare(ctx, d, o, progress) {
			lenders = append(lenders, "the "+d.account().String())
		}
	}
	found.ComparedAs = fmt.Sprintf("the Kubernetes user %q, with each store's own credentials", user)
	if len(lenders) > 0 {
		found.ComparedAs += "; stores without any used the cloud identity of this process, and will use that of " + strings.Join(lenders, " or ")
	}
	return nil
}

func whoAmI(ctx context.Context, cluster *cli.Cluster) (string, error) {
	var review authenticationv1.SelfSubjectReview
	request := cluster.Core.Post().AbsPath("/apis/authentication.k8s.io/v1/selfsubjectreviews")
	if err := kube.DoJSON(ctx, kube.WithJSON(request, runtime.ContentTypeJSON, review), &review); err != nil {
		return "", fmt.Errorf("asking the API server who you are: %w", err)
	}
	return review.Status.UserInfo.Username, nil
}
