package cli

import (
	"context"
	"net/http"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/utils/clock"

	"syncd/internal/providers"
	allproviders "syncd/internal/providers/all"
	"syncd/internal/render"
	"syncd/internal/store"
	"syncd/internal/sync/fetch"
)

const logoutTimeout = 3 * time.Second

// StoreFlags adds the flags that decide what a store may do. The daemon has the same ones, and a
// command agrees with it only if both are given the same values.
func StoreFlags(flags *pflag.FlagSet, options *store.Options) {
	options.Policy = providers.Policy{PodIdentity: providers.ScopeCluster, PodCredentials: providers.ScopeNone}
	flags.StringVar(&options.Class, "controller-class", "default", "serve the stores with this spec.controller, beside those without one")
	flags.Var(&options.Policy.PodIdentity, "allow-pod-identity", "which stores and generators may use the pod's own cloud identity; cluster includes the daemon's namespace, and the one it serves if it serves only one")
	flags.Var(&options.Policy.PodIdentityNamespaces, "pod-identity-namespaces", "further namespaces, by name or glob, that --allow-pod-identity=cluster includes")
	flags.Var(&options.Policy.PodCredentials, "allow-pod-credentials", "which stores and generators may read the pod's files, or send its token to a host they name")
	flags.DurationVar(&options.Timeout, "provider-timeout", 30*time.Second, "the deadline of each call to a secret manager")
	flags.BoolVar(&options.Batch, "enable-batch-reads", true, "read several secrets in one request where the service can")
}

// AdoptFlag adds the flag that lets ExternalSecrets replace hand-made Secrets, which the daemon has too.
func AdoptFlag(flags *pflag.FlagSet, adopt *bool) {
	flags.BoolVar(adopt, "adopt-existing-secrets", false, "let Owner and Orphan replace what somebody else has put into their target, as ESO does")
}

// TemplateFlags adds the flags for the delimiters of templates, which the daemon has too.
func TemplateFlags(flags *pflag.FlagSet, renderer *render.Renderer) {
	flags.StringVar(&renderer.LeftDelimiter, "template-left-delimiter", "{{", "what opens an action in a template")
	flags.StringVar(&renderer.RightDelimiter, "template-right-delimiter", "}}", "what closes an action in a template")
}

// OpenStores returns a Fetcher that really reads, and runs no generator. Its Stores is the Manager.
// The options come from DaemonFlags; Providers and Transports, if nil, are the daemon's.
// Call logOut when done.
func OpenStores(cluster store.Cluster, options store.Options) (fetcher *fetch.Fetcher, logOut func()) {
	options.Clock = clock.RealClock{}
	options.Observer = store.Unobserved{}
	if options.Providers == nil {
		options.Providers = allproviders.Providers()
	}
	if options.Transports == nil {
		options.Transports = providers.NewTransports(http.ProxyFromEnvironment, nil)
	}
	manager := store.NewManager(cluster, options)
	return &fetch.Fetcher{Stores: manager}, func() {
		ctx, cancel := context.WithTimeout(context.Background(), logoutTimeout)
		defer cancel()
		manager.Close(ctx)
	}
}
