package generators

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/secret"
)

// ownerKeyLabel is on each GeneratorState, and holds a hash of the Consumer that ESO made it for.
const ownerKeyLabel = "generators.external-secrets.io/owner-key"

// PushSecretSlot is the Slot of every PushSecret.
const PushSecretSlot = "__pushsecret"

// GeneratorStates lists the objects in which ESO has recorded the credentials that it made.
type GeneratorStates interface {
	Each(ctx context.Context, namespace string, visit func(*kube.Object) error) error
}

// Consumer is the place in which an object refers to a generator.
type Consumer struct {
	Kind, Name string
	// Slot is the index in an ExternalSecret's dataFrom, or PushSecretSlot.
	Slot string
}

// InheritedLeases finds the credentials that ESO made with this generator for a consumer, and that syncd
// has not yet retired. The caller retires them with the values that it replaces.
func (l *Loaded) InheritedLeases(ctx context.Context, consumer Consumer, recorded State) (leases []Lease, warnings []string, err error) {
	if l.generator.LeaseOfESO == nil || l.runner.ESOStates == nil {
		return nil, nil, nil
	}
	// When syncd made the recorded values, it retired all that ESO had made until then. Newer
	// credentials exist only if ESO has been in charge again.
	var retiredUntil time.Time
	if slices.ContainsFunc(recorded.Leases, l.issued) {
		retiredUntil = recorded.At
	}
	ownerKey := []byte(strings.Join([]string{consumer.Kind, l.namespace, consumer.Name, consumer.Slot}, "-"))
	err = l.runner.ESOStates.Each(ctx, l.namespace, func(state *kube.Object) error {
		sameConsumer := secret.HashMatches(state.Labels[ownerKeyLabel], ownerKey)
		isRetired := state.CreationTimestamp.Time.Before(retiredUntil)
		if !sameConsumer || isRetired {
			return nil
		}
		id := l.generator.LeaseOfESO([]byte(state.Spec.Get("resource.spec").Raw), []byte(state.Spec.Get("state").Raw))
		if id == "" {
			warnings = append(warnings, fmt.Sprintf("GeneratorState %q names no token that this generator can revoke; once this object has new values, revoke ESO's token by hand", state.Name))
			return nil
		}
		leases = append(leases, l.lease(id))
		return nil
	})
	// A cluster that never had ESO lacks the kind, and RBAC that is written by hand may leave it out. A denial
	// does not say whether there are any, and once syncd has a lease of its own, it no longer looks for older ones.
	if apierrors.IsForbidden(err) && retiredUntil.IsZero() {
		warnings = append(warnings, "syncd may not list GeneratorStates; allow list on generatorstates. "+
			"If this object gets new values without that, revoke by hand any token that ESO made for it")
	}
	if err == nil || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return leases, warnings, nil
	}
	return nil, nil, providers.Errorf(providers.Unavailable, "listing the GeneratorStates that ESO left: %w", err)
}

func (l *Loaded) lease(id string) Lease { return Lease{Kind: l.owner.Kind, Name: l.owner.Name, ID: id} }

func (l *Loaded) issued(lease Lease) bool { return lease == l.lease(lease.ID) }
