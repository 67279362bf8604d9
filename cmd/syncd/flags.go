package main

import (
	"time"

	"github.com/spf13/pflag"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/daemon"
	"syncd/internal/kube"
)

// daemonFlags is the daemon's Config as far as flags set it directly, and the flags that need more work.
type daemonFlags struct {
	daemon.Config
	events eventFlags

	kubeconfig             string
	qps                    float32
	burst                  int
	elect                  bool
	election               kube.Election
	loops                  map[string]*bool
	logLevel, timeEncoding string
}

func (f *daemonFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	f.registerScope(flags)
	f.registerSyncing(flags)
	f.events.register(flags)
	f.registerCluster(flags)
	f.registerServers(flags)
	registerIgnored(flags)
}

func (f *daemonFlags) registerScope(flags *pflag.FlagSet) {
	flags.StringSliceVar(&f.Scope.Namespaces, "namespace", nil, "serve only these namespaces")
	flags.StringVar(&f.Scope.Selector, "selector", "", "serve only the ExternalSecrets, PushSecrets and their cluster kinds whose labels match")
	f.loops = map[string]*bool{
		api.KindSecretStore:           flags.Bool("enable-secret-store-reconciler", true, "check SecretStores and write their status"),
		api.KindClusterSecretStore:    flags.Bool("enable-cluster-store-reconciler", true, "serve ClusterSecretStores and what uses them"),
		api.KindClusterExternalSecret: flags.Bool("enable-cluster-external-secret-reconciler", true, "serve ClusterExternalSecrets"),
		api.KindPushSecret:            flags.Bool("enable-push-secret-reconciler", true, "serve PushSecrets"),
		api.KindClusterPushSecret:     flags.Bool("enable-cluster-push-secret-reconciler", true, "serve ClusterPushSecrets"),
	}
	flags.BoolVar(&f.GenericTargets, "unsafe-allow-generic-targets", false, "let spec.target.manifest write other kinds than Secrets")
}

func (f *daemonFlags) registerSyncing(flags *pflag.FlagSet) {
	flags.IntVar(&f.StoreConcurrency, "store-concurrency", 64, "the most objects of one store that sync at once")
	cli.StoreFlags(flags, &f.Stores)
	flags.BoolVar(&f.Stores.FloodGate, "enable-flood-gate", true, "read from a store only once it has passed its check")
	flags.DurationVar(&f.StoreInterval, "store-requeue-interval", 5*time.Minute, "time between checks of a store that states none")
	flags.DurationVar(&f.LeaseGrace, "generator-gc-grace-period", 2*time.Minute, "how long a replaced generated credential stays valid")
	flags.IntVar(&f.RolloutConcurrency, "rollout-concurrency", 10, "the most restarts of workloads that are in progress at once")
	cli.AdoptFlag(flags, &f.Adopt)
	cli.TemplateFlags(flags, &f.Renderer)
}

func (f *daemonFlags) registerCluster(flags *pflag.FlagSet) {
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig file, when not running in a pod")
	flags.Float32Var(&f.qps, "client-qps", 0, "the most requests a second to the API server; 0 leaves that to the server's own fairness")
	flags.IntVar(&f.burst, "client-burst", 100, "how far --client-qps may be exceeded in a burst")
	flags.BoolVar(&f.elect, "enable-leader-election", false, "work only while holding a Lease, so that replicas can stand by")
	flags.StringVar(&f.election.Lease.Name, "leader-election-id", "external-secrets-controller", "the name of the Lease, in the pod's namespace")
	flags.DurationVar(&f.election.LeaseDuration, "leader-election-lease-duration", 15*time.Second, "how long others wait for a silent leader")
	flags.DurationVar(&f.election.RenewDeadline, "leader-election-renew-deadline", 10*time.Second, "how long the leader tries to renew before it stops")
	flags.DurationVar(&f.election.RetryPeriod, "leader-election-retry-period", 2*time.Second, "time between attempts to win or renew")
}

func (f *daemonFlags) registerServers(flags *pflag.FlagSet) {
	s := &f.Servers
	flags.StringVar(&s.Probes, "live-addr", cli.DefaultProbesAddr, "where /healthz and /readyz are served")
	flags.StringVar(&s.Metrics, "metrics-addr", cli.DefaultMetricsAddr, "where /metrics is served; 0 for nowhere")
	flags.BoolVar(&s.MetricsSecure, "metrics-secure", false, "serve the metrics over HTTPS")
	flags.BoolVar(&s.MetricsAuth, "metrics-auth", false, "serve the metrics only to tokens that may get /metrics")
	flags.StringVar(&s.CertDir, "metrics-cert-dir", "", "the folder with the metrics' certificate; without one it is self-signed")
	flags.StringVar(&s.CertName, "metrics-cert-name", "tls.crt", "the certificate's file in that folder")
	flags.StringVar(&s.KeyName, "metrics-key-name", "tls.key", "the key's file in that folder")
	flags.BoolVar(&s.HTTP2, "enable-http2", false, "offer HTTP/2 for the metrics")
	flags.BoolVar(&f.ExtendedLabels, "enable-extended-metric-labels", false, "repeat each object's app.kubernetes.io labels in its series")
	flags.StringVar(&s.Pprof, "pprof-addr", "", "where /debug/pprof/ is served, without authentication; off by default")
	flags.StringVar(&f.logLevel, "loglevel", "info", "debug, info, warn or error")
	flags.StringVar(&f.timeEncoding, "zap-time-encoding", "epoch", "the form of a log line's time: epoch, millis, nano, iso8601, rfc3339 or rfc3339nano")
}
