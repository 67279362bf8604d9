package iam

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"syncd/internal/cli"
	"syncd/internal/cli/manifest"
	allproviders "syncd/internal/providers/all"
)

const (
	formatTerraform  = "terraform"
	formatEksctl     = "eksctl"
	formatCrossplane = "crossplane"
	formatGcloud     = "gcloud"
)

// command holds the flags.
type command struct {
	options
	daemon, cluster, crossplaneNamespace string
	format                               *cli.Choice
}

// Command returns syncd iam.
func Command() *cobra.Command {
	var o command
	cmd := &cobra.Command{
		Use:   "iam PATH...",
		Short: "Print the least AWS or Google permissions and trust that manifests need",
		Long: `Print the least permissions and trust that these manifests need, without a cluster or a cloud.

Give it the stores and ServiceAccounts as well as what uses them. The formats for AWS are json,
terraform, eksctl and crossplane; those for Google are terraform and gcloud. What could not be
granted, and what the cloud would refuse, is listed on standard error and makes the exit status 1.`,
		Example:           "  syncd iam apps/shop --oidc-issuer \"$ISSUER\" --format terraform\n  kustomize build . | syncd iam - --format gcloud",
		Args:              cli.NeedPaths,
		ValidArgsFunction: cli.CompletePaths,
		RunE:              o.run,
	}
	o.format = cli.NewChoice(cmd, "format", "o", "the format of the output", cli.JSON, formatTerraform, formatEksctl, formatCrossplane, formatGcloud)
	flags := cmd.Flags()
	flags.StringVarP(&o.Namespace, "namespace", "n", "default", "the namespace of objects that name none")
	flags.StringVar(&o.daemon, "daemon-service-account", "external-secrets/syncd", "the daemon's NAMESPACE/NAME, for stores without auth")
	flags.BoolVar(&o.Wide, "allow-wide", false, "grant every secret to a find or push that cannot be narrowed to a prefix")
	flags.StringArrayVar(&o.Prefixes, "grant-prefix", nil, "grant this whole prefix in place of the names that start with it; may be repeated")
	flags.StringVar(&o.Region, "region", "", "AWS: the region of the cluster, and of stores that name none")
	flags.StringVar(&o.Account, "account", "", "AWS: the account of roles that no annotation names")
	flags.StringArrayVar(&o.Issuers, "oidc-issuer", nil, "AWS: the URL of the cluster's OIDC issuer; may be repeated for several clusters")
	flags.StringVar(&o.DaemonRole, "daemon-role", "", "AWS: the ARN of the daemon's own role")
	flags.BoolVar(&o.PodIdentity, "pod-identity", false, "AWS: the daemon has its role through EKS Pod Identity, not IRSA")
	flags.StringVar(&o.KeyOwner, "key-owner", "", "AWS: the ARN of the user whose access keys the stores hold")
	flags.StringArrayVar(&o.KMSKeys, "kms-key", nil, "AWS: the ARN of a customer key that encrypts the secrets; may be repeated")
	flags.BoolVar(&o.Batch, "enable-batch-reads", true, "AWS: allow the batch actions, as the daemon's flag of this name needs")
	flags.StringVar(&o.cluster, "cluster", "", "eksctl: the cluster's name")
	flags.StringVar(&o.crossplaneNamespace, "crossplane-namespace", "", "crossplane: print the namespaced kinds of Crossplane 2, in this namespace")
	flags.StringVar(&o.Project, "project", "", "Google: the ID of the cluster's project")
	flags.StringVar(&o.Member, "member", "", "Google: who authenticates with a key file or credConfig, such as serviceAccount:EMAIL")
	return cmd
}

func (o *command) checkFlags() error {
	var failures []error
	required := func(flag, value string, form *regexp.Regexp, want string) {
		if !form.MatchString(value) {
			failures = append(failures, fmt.Errorf("%s: %q is not %s", flag, value, want))
		}
	}
	optional := func(flag, value string, form *regexp.Regexp, want string) {
		if value != "" {
			required(flag, value, form, want)
		}
	}

	namespace := regexp.MustCompile(`^[a-z0-9-]+$`)
	required("--namespace", o.Namespace, namespace, "a namespace")
	required("--daemon-service-account", o.daemon, regexp.MustCompile(`^[a-z0-9-]+/[a-z0-9.-]+$`), "NAMESPACE/NAME")
	optional("--account", o.Account, regexp.MustCompile(`^\d{12}$`), "twelve digits")
	optional("--region", o.Region, regionName(), "the name of a region")
	optional("--crossplane-namespace", o.crossplaneNamespace, namespace, "a namespace")
	optional("--daemon-role", o.DaemonRole, roleARN(), "the ARN of a role")
	optional("--key-owner", o.KeyOwner, userARN(), "the ARN of a user")
	optional("--member", o.Member, regexp.MustCompile(`^(serviceAccount|principal|principalSet):[^\s<>]+$`), "a serviceAccount:, principal: or principalSet:")
	for _, key := range o.KMSKeys {
		required("--kms-key", key, keyARN(), "the ARN of a key")
	}
	for _, issuer := range o.Issuers {
		required("--oidc-issuer", issuer, regexp.MustCompile(`^(https://)?[\w.-]+(/[\w./-]*)?$`), "an https URL")
	}
	for _, prefix := range o.Prefixes {
		required("--grant-prefix", prefix, regexp.MustCompile(`^/?[\w+=.@!-][\w/+=.@!-]*$`), "the start of a name, without a wildcard")
	}
	return errors.Join(failures...)
}

func (o *command) run(cmd *cobra.Command, paths []string) error {
	if err := o.checkFlags(); err != nil {
		return err
	}
	o.Daemon.Namespace, o.Daemon.Name, _ = strings.Cut(o.daemon, "/")
	o.Providers = allproviders.Providers()
	o.OwnRoles = o.format.Value == formatEksctl || o.format.Value == formatCrossplane
	set, err := manifest.Read(paths, cmd.InOrStdin())
	if err != nil {
		return err
	}
	// A role would be made up in place of the one that a broken ServiceAccount names.
	for _, unread := range set.Errors {
		unread.Unrelated = unread.Unrelated && !unread.MayBeCore
	}
	manifests, err := readInventory(set.Documents, o.options)
	if err := errors.Join(set.Err(), err); err != nil {
		return err
	}
	for _, unread := range set.Errors {
		manifests.notef("skipped %v", unread)
	}
	err = o.write(cli.NewPrinter(cmd.OutOrStdout()), manifests)
	for _, note := range slices.Sorted(maps.Keys(manifests.Notes)) {
		cmd.PrintErrln("note:", cli.Line(note))
	}
	for _, gap := range slices.Sorted(maps.Keys(manifests.Gaps)) {
		cmd.PrintErrln("not granted:", cli.Line(gap))
		err = cmp.Or(err, cli.ErrFindings)
	}
	for _, fault := range slices.Sorted(maps.Keys(manifests.Faults)) {
		cmd.PrintErrln("would be refused:", cli.Line(fault))
		err = cmp.Or(err, cli.ErrFindings)
	}
	return err
}

func (o *command) write(out *cli.Printer, m *inventory) error {
	format := o.format.Value
	forAWS := format != formatGcloud
	forGoogle := format == formatGcloud || format == formatTerraform
	aws := m.needsAWS()
	google := m.needsGoogle()
	switch {
	case !aws && !google:
		return errors.New("the manifests hold no store or generator of AWS or Google")
	case !aws && !forGoogle:
		return errors.New("the manifests use only Google, whose formats are terraform and gcloud; pass --format")
	case !google && !forAWS:
		return errors.New("the manifests use only AWS, whose formats are json, terraform, eksctl and crossplane")
	case (aws && !forAWS) || (google && !forGoogle):
		m.notef("the manifests use both AWS and Google, and %s covers only one; terraform covers both", format)
	}
	switch format {
	case formatTerraform:
		writeAWSTerraform(out, m)
		writeGoogleTerraform(out, m.googleBindings())
	case formatGcloud:
		writeGcloud(out, m.googleBindings())
	case formatEksctl:
		return o.writeEksctl(out, m)
	case formatCrossplane:
		return o.writeCrossplane(out, m)
	default:
		return out.JSON(map[string][]*awsRole{"roles": m.awsRoles(inlineIfItFits)})
	}
	return nil
}

// spansAccounts reports whether one set of credentials cannot make all the roles.
func spansAccounts(roles []*awsRole) bool {
	return slices.ContainsFunc(roles, func(role *awsRole) bool { return role.Account != roles[0].Account })
}
