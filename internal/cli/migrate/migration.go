package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"syncd/internal/cli"
)

const defaultFolder = "syncd-migration"

type direction string

const (
	toSyncd direction = "to syncd"
	toESO   direction = "to ESO"
)

// migration is what plan, run, rollback and verify share.
type migration struct {
	kube        cli.KubeFlags
	dir         folder
	direction   direction
	given       choiceFlags
	noFetch     bool
	newSnapshot bool
	timeout     time.Duration

	out    *cli.Printer
	stderr io.Writer
	lock   *os.File
	// helmMajor is 0 unless a step calls helm.
	helmMajor int

	*record
	cluster *cli.Cluster
	in      *installation
	// unfinished is the step that an earlier run has begun and not verified, if any.
	unfinished *journal
}

func (m *migration) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(&m.dir), "dir", defaultFolder, "the folder for syncd's values, the snapshot, and what going back needs")
	registerCluster(cmd, &m.kube)
}

func (m *migration) registerPlanning(cmd *cobra.Command) {
	m.given.register(cmd.Flags())
	cmd.Flags().BoolVar(&m.noFetch, "no-fetch", false, "do not compare the Secrets with what syncd would write, as when the stores cannot be reached from here")
}

func (m *migration) registerVerifying(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&m.timeout, "timeout", 5*time.Minute, "how long to wait for a step to take effect")
	cmd.Flags().BoolVar(&m.newSnapshot, "new-snapshot", false, "accept the Secrets as they are now, as after a rotation")
}

func directionOf(rollback bool) direction {
	if rollback {
		return toESO
	}
	return toSyncd
}

// open locks the folder, and reads it and the cluster. The record is nil if there is none yet. Call close afterwards.
func (m *migration) open(cmd *cobra.Command) (err error) {
	m.out = cli.NewPrinter(cmd.OutOrStdout())
	m.stderr = cmd.ErrOrStderr()
	m.lock, err = m.dir.lock(func() {
		cmd.PrintErrf("Waiting for another syncd migrate, or a helm that it has started, to let go of %s.\n", m.dir)
	})
	if err != nil {
		return err
	}
	if m.record, err = load[record](m.dir, recordFile); err != nil {
		return err
	}
	if m.unfinished, err = load[journal](m.dir, journalFile); err != nil {
		return err
	}
	if err := m.pinContext(); err != nil {
		return err
	}
	return m.observe(cmd.Context())
}

// pinContext keeps a later kubectl config use-context from sending helm, or a printed command, to another cluster.
func (m *migration) pinContext() error {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = m.kube.Kubeconfig
	config, err := rules.Load()
	if err != nil {
		return err
	}
	m.kube.Context = cmp.Or(m.kube.Context, config.CurrentContext)
	return nil
}

func (m *migration) close() { _ = m.lock.Close() }

// observe connects anew, because a step may have changed which versions the cluster serves.
func (m *migration) observe(ctx context.Context) error {
	cluster, err := m.kube.Connect(ctx)
	if err != nil {
		return err
	}
	in, err := readInstallation(ctx, cluster)
	if err != nil {
		return err
	}
	m.cluster = cluster
	m.in = in
	if m.record != nil && m.Cluster != m.in.mainCRD().UID {
		return fmt.Errorf("the folder %s is about another cluster than %s; choose another --dir or --context", m.dir, m.cluster.Config.Host)
	}
	return nil
}

// prepare brings the record up to date while ESO is still as it was, and writes syncd's values.
func (m *migration) prepare(ctx context.Context) error {
	var earlier choices
	if m.record != nil {
		earlier = m.Choices
	}
	hasESO := len(m.in.deployments[programESO]) > 0 && len(m.in.crdNames((*crd).isSyncds)) == 0
	untouched := len(m.in.wanted(programESO)) > 0 && len(m.in.deployments[programSyncd]) == 0 && m.unfinished == nil
	recordNow := m.direction == toSyncd && hasESO && (m.record == nil || untouched)
	if m.record == nil && !recordNow {
		return m.errNoRecord()
	}
	chosen, err := m.given.over(earlier)
	if err != nil {
		return err
	}
	if recordNow {
		progress := cli.StartProgress(m.stderr, "Reading ESO", 0)
		m.record, err = m.recordESO(ctx)
		progress.Stop()
		if err != nil {
			return err
		}
	}
	m.Choices = chosen
	if m.fromGit() {
		err = m.writeManifestOfSyncd()
	} else {
		m.Choices.Chart = absolute(m.Choices.Chart)
		m.helmMajor, err = helmVersion(ctx)
	}
	if err != nil {
		return err
	}
	const comment = "syncd migrate writes this file anew each time. Give it your own values with --values."
	return errors.Join(m.dir.writeYAML(syncdValuesFile, comment, m.valuesOfSyncd()), m.dir.writeJSON(recordFile, m.record))
}

func (m *migration) errNoRecord() error {
	return fmt.Errorf("the folder %s holds no record of ESO, and one can only be made by syncd migrate plan or run, while ESO has "+
		"its Deployment and its CRDs; name the folder that they wrote with --dir", m.dir)
}

// steps gives the steps as the cluster was last observed.
func (m *migration) steps() []step {
	if m.direction == toESO {
		return m.backward()
	}
	return m.forward()
}

// due reports whether a step's actions are still to be carried out.
func (m *migration) due(s *step) bool {
	return len(s.left) > 0 || (m.unfinished != nil && *m.unfinished == journal{Direction: m.direction, Step: s.Number})
}

// assess is syncd migrate check under the values that syncd will have.
func (m *migration) assess(ctx context.Context, moreFlags ...string) (*report, error) {
	options, err := checkWith(append(m.checkFlags(), moreFlags...)...)
	if err != nil {
		return nil, fmt.Errorf("syncd's values give a flag that the daemon would refuse: %w", err)
	}
	progress := cli.StartProgress(m.stderr, "Checking", 0)
	defer progress.Stop()
	return options.check(ctx, m.cluster, m.in, progress)
}

func (m *migration) checkFlags() []string {
	flags := append(m.flagsOfSyncd(), "--keep-release")
	if m.noFetch {
		flags = append(flags, "--no-fetch")
	}
	return flags
}

// survey gives what no step mends, and whose identity the Secrets were compared with.
func (m *migration) survey(ctx context.Context) (findings []finding, comparedAs string, _ error) {
	if m.direction == toESO {
		r, err := m.assess(ctx, "--no-fetch")
		if err != nil {
			return nil, "", err
		}
		return r.GoingBack, "", nil
	}
	r, err := m.assess(ctx)
	if err != nil {
		return nil, "", err
	}
	for _, f := range r.Findings {
		if f.Step == stepCompare || f.Level == note {
			findings = append(findings, f)
		}
	}
	return findings, r.ComparedAs, nil
}

// snapshot gives the one that is in use, or else takes a new one. It saves none.
func (m *migration) snapshot(ctx context.Context) (*snapshot, error) {
	s, err := load[snapshot](m.dir, snapshotFile)
	if err != nil {
		return nil, err
	}
	if s != nil && s.InUse && s.Direction == m.direction && !m.newSnapshot {
		return s, nil
	}
	return m.takeSnapshot(ctx)
}
