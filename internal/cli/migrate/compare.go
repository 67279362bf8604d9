package migrate

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/cli/diff"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/store"
	"syncd/internal/sync/policy"
)

const storesAtOnce = 16

// compare tries every store, makes a dry run of every ExternalSecret, and checks what else a daemon might refuse.
// It reports whether a store has used the cloud identity of this process.
func (o *objects) compare(ctx context.Context, d *daemon, options *checkOptions, progress *cli.Progress) bool {
	var borrowed atomic.Bool
	storeOptions := options.daemon.StoreOptions(ctx, o.cluster, http.ProxyFromEnvironment)
	storeOptions.Class = d.class()
	// A daemon lends its identity to the namespace that it serves only if it serves no other.
	if options.flags.Changed(flagServed) {
		storeOptions.Policy.Home = providers.HomeOf(cmp.Or(d.flags["daemon-namespace"], d.Namespace), d.namespaces())
	}
	storeOptions.Policy.OnLend = func() { borrowed.Store(true) }
	fetcher, logOut := cli.OpenStores(o.cluster, storeOptions)
	defer logOut()
	o.tryStores(ctx, d, fetcher.Stores)

	served := slices.DeleteFunc(slices.Clone(o.externalSecrets), func(es *api.ExternalSecret) bool { return o.whyNotSynced(d, es) != "" })
	comparer := diff.Comparer{Cluster: o.cluster, Fetcher: fetcher, Renderer: d.renderer(), Adopt: options.adopt}
	for i, result := range comparer.Compare(ctx, served, progress) {
		o.assessResult(served[i], &result)
	}
	o.addStopped(comparer.StoppedGenerators(ctx, ""))
	o.addStopped(comparer.StoppedPushSecrets(ctx, ""))
	return borrowed.Load()
}

// assessFanOuts finds the parents that ESO calls ready although a child is failing, which syncd does not.
func (o *objects) assessFanOuts() {
	failing := map[types.UID][]string{}
	for _, child := range o.all {
		if parent := child.ParentRef(); parent != nil && isFailing(child) {
			failing[parent.UID] = append(failing[parent.UID], kube.KeyOf(child).String())
		}
	}
	for _, parent := range o.all {
		if children := failing[parent.UID]; len(children) > 0 && !isFailing(parent) {
			o.add(stepCompare, blocker, parent.String(), "would turn unhealthy, and hold up a deploy tool that waits for it; "+
				"mend its failing %s, or stop selecting that namespace", some(parent.ChildKind(), children))
		}
	}
}

func isFailing(object cli.Object) bool { return object.Ready().Status == metav1.ConditionFalse }

func (o *objects) addStopped(stopped []diff.Stopped, unchecked error) {
	for _, object := range stopped {
		subject := subjectOf(object.Kind, kube.Key{Namespace: object.Namespace, Name: object.Name})
		isFailingAlready := slices.ContainsFunc(o.all, func(live cli.Object) bool {
			return live.Kind == object.Kind && live.Namespace == object.Namespace && live.Name == object.Name && isFailing(live)
		})
		if isFailingAlready {
			o.add(stepCompare, note, subject, "it is failing under ESO too, and the dry run fails: %s", withRemedies(object.Error, object.Remedy))
			continue
		}
		o.add(stepCompare, blocker, subject, "would stop: %s", withRemedies(object.Error, object.Remedy))
	}
	if unchecked != nil {
		o.add(stepCompare, blocker, "generators and PushSecrets", "cannot all be checked: %v", unchecked)
	}
}

func withRemedies(problem string, remedies ...string) string {
	return strings.TrimSuffix(problem+"; "+strings.Join(remedies, "; "), "; ")
}

// tryStores also covers the stores that only PushSecrets use.
func (o *objects) tryStores(ctx context.Context, d *daemon, manager *store.Manager) {
	served := slices.DeleteFunc(slices.Clone(o.stores), func(s cli.Object) bool { return o.whyNotServed(d, s) != "" })
	failures := make([]error, len(served))
	var group errgroup.Group
	group.SetLimit(storesAtOnce)
	for i, s := range served {
		group.Go(func() error {
			verdict, err := manager.Check(ctx, store.ID{Kind: s.Kind, Namespace: s.Namespace, Name: s.Name})
			failures[i] = errors.Join(err, verdict.Err)
			return nil
		})
	}
	_ = group.Wait()
	for i, err := range failures {
		subject := served[i].String()
		switch {
		case err == nil:
		case providers.Is(err, providers.InvalidSpec), errors.Is(err, providers.ErrNotAllowed):
			o.add(stepCompare, blocker, subject, "%v", err) // such as the want of --allow-pod-credentials
		case isFailing(served[i]):
			o.add(stepCompare, note, subject, "it is failing under ESO too, and fails its check from here: %v", err)
		default:
			o.add(stepCompare, blocker, subject, "fails its check from here: %v", err)
		}
	}
}

func (o *objects) assessResult(es *api.ExternalSecret, result *diff.Result) {
	subject := subjectOf(api.KindExternalSecret, kube.KeyOf(es))
	level, excuse := blocker, ""
	switch {
	case es.Status.Conditions.Ready().Status == "False":
		level, excuse = note, "it is failing under ESO too, and "
	case result.Action == diff.Update && policy.SyncsOnce(&es.Spec):
		level, excuse = note, "it syncs only once, or else "
	}
	switch result.Action {
	case diff.Unchanged:
	case diff.Skipped:
		o.add(stepCompare, note, subject, "is not compared, as its content comes from a generator")
	case diff.Held:
		o.add(stepCompare, note, subject, "syncd would not write it for now: %s", strings.Join(result.Notes, "; "))
	case diff.Failed:
		o.add(stepCompare, level, subject, "%sthe dry run fails: %s", excuse, withRemedies(result.Error, result.Remedies...))
	default:
		keys := make([]string, len(result.Changes))
		for i, change := range result.Changes {
			keys[i] = change.Part + "." + change.Key + " " + change.Change
		}
		o.add(stepCompare, level, subject, "%ssyncd would %s %s: %s", excuse, result.Action, result.Target, withRemedies(strings.Join(keys, ", "), result.Remedies...))
	}
}
