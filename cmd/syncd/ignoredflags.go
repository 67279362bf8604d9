package main

import (
	"log/slog"

	"github.com/spf13/pflag"
)

const (
	noValuesCached = "syncd caches no values, and reads what it needs live"
	loginsReused   = "syncd always reuses logins"
	noSuchProvider = "syncd does not have that provider"
)

// whyIgnored is the annotation of a flag that says why it has no effect.
const whyIgnored = "ignored"

// registerIgnored takes ESO's flags that mean nothing here.
func registerIgnored(flags *pflag.FlagSet) {
	for _, ignored := range []struct {
		name     string
		isSwitch bool
		why      string
	}{
		{"concurrent", false, "each store has workers of its own; see --store-concurrency"},
		{"enable-secrets-caching", true, noValuesCached},
		{"enable-configmaps-caching", true, noValuesCached},
		{"enable-managed-secrets-caching", true, noValuesCached},
		{"enable-secret-api-read-on-cache-mismatch", true, noValuesCached},
		{"doppler-etag-cache-size", false, noValuesCached},
		{"enable-generator-state", true, "leases are recorded on the Secret, not in GeneratorStates"},
		{"enable-vault-token-cache", true, loginsReused},
		{"vault-token-cache-size", false, loginsReused},
		{"experimental-enable-vault-token-cache", true, loginsReused},
		{"experimental-vault-token-cache-size", false, loginsReused},
		{"experimental-enable-aws-session-cache", true, loginsReused},
		{"experimental-enable-doppler-oidc-cache", true, loginsReused},
		{"experimental-doppler-oidc-cache-size", false, loginsReused},
		{"mysterybox-tokens-cache-size", false, noSuchProvider},
		{"mysterybox-connections-cache-size", false, noSuchProvider},
	} {
		if ignored.isSwitch {
			flags.Bool(ignored.name, false, "")
		} else {
			flags.Int(ignored.name, 0, "")
		}
		flag := flags.Lookup(ignored.name)
		flag.Hidden = true
		flag.Annotations = map[string][]string{whyIgnored: {ignored.why}}
	}
}

func noteIgnoredFlags(flags *pflag.FlagSet) {
	flags.Visit(func(flag *pflag.Flag) {
		for _, why := range flag.Annotations[whyIgnored] {
			slog.Info("this flag has no effect", "flag", "--"+flag.Name, "why", why)
		}
	})
}
