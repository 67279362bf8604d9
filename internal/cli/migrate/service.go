package migrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/validation"
)

const leasePoll = 250 * time.Millisecond

// assessService finds whatever shows that syncd, which has taken over, is not serving every object.
func (o *objects) assessService(ctx context.Context, in *installation) error {
	daemons := in.daemons()
	for _, d := range daemons {
		// A daemon that is not ready has a finding already, and its Lease is not worth the wait.
		if !d.ready() {
			continue
		}
		if err := o.assessLease(ctx, d); err != nil {
			return err
		}
	}
	handedOver := len(in.crdNames((*crd).awaitsHandOver)) == 0
	for _, object := range o.assessCoverage(stepInstall, daemons) {
		i := slices.IndexFunc(daemons, func(d *daemon) bool { return o.whyNotServed(d, object) == "" })
		o.assessStatus(daemons[i], object, handedOver, time.Now())
	}
	return nil
}

// assessLease waits for a renewal. The time in the Lease would prove less: clocks differ, and a
// daemon that has just lost its rights still has a recent one.
func (o *objects) assessLease(ctx context.Context, d *daemon) error {
	if !d.enabled("enable-leader-election", false) {
		o.add(stepInstall, todo, d.ref().String(), "holds no Lease, so nothing shows that it is at work; set leaderElect")
		return nil
	}
	key := kube.Key{Namespace: d.Namespace, Name: cmp.Or(d.flags["leader-election-id"], "external-secrets-controller")}
	leases := o.cluster.Resource(coordinationv1.SchemeGroupVersion, "Lease", "leases", true)
	var first coordinationv1.Lease
	if err := kube.DoJSON(ctx, leases.Request("GET", key), &first); kube.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading the Lease %s: %w", key, err)
	}
	duration := time.Duration(ptr.Deref(first.Spec.LeaseDurationSeconds, 0)) * time.Second
	err := wait.PollUntilContextTimeout(ctx, leasePoll, duration, false, func(ctx context.Context) (bool, error) {
		var lease coordinationv1.Lease
		err := kube.DoJSON(ctx, leases.Request("GET", key), &lease)
		held := ptr.Deref(lease.Spec.HolderIdentity, "") != ""
		return err == nil && held && !lease.Spec.RenewTime.Equal(first.Spec.RenewTime), nil
	})
	if err != nil {
		o.add(stepInstall, blocker, d.ref().String(), "does not renew the Lease %s, so nothing syncs; its log says why, such as Unauthorized", key)
	}
	return nil
}

// assessStatus tells syncd's status from one that ESO has left by its observedGeneration. ESO's CRDs drop
// that, so the two look alike until the CRDs have been handed over.
func (o *objects) assessStatus(d *daemon, object cli.Object, handedOver bool, now time.Time) {
	checksStores := d.enabled("enable-secret-store-reconciler", true)
	hasStatus := slices.Contains(cli.SyncingKinds, object.Kind) || object.Kind == api.KindClusterSecretStore || (object.Kind == api.KindSecretStore && checksStores)
	if !hasStatus || object.DeletionTimestamp != nil {
		return
	}
	ready := object.Ready()
	leftByESO := handedOver && ready.ObservedGeneration == 0
	suspension, _ := validation.SuspensionOf(object.Annotations) // The daemon reports one that it cannot read.
	installed := &d.CreationTimestamp
	failsSinceTheSwitch := !installed.Before(&object.CreationTimestamp) && !ready.LastTransitionTime.Before(installed)
	switch {
	case ready.Status == "" || reconcile.IsStale(ready.ObservedGeneration, object.Generation):
		o.add(stepInstall, blocker, object.String(), "syncd has not reported on it")
	case !ready.IsTrue() && !isFailing(object):
		o.add(stepInstall, blocker, object.String(), "has no outcome yet: %s", ready.Message)
	case leftByESO && suspension.Holds(now):
		o.add(stepHandOver, note, object.String(), "is suspended, so nothing shows that syncd will serve it")
	case leftByESO:
		o.add(stepHandOver, todo, object.String(), "has a status from before syncd's CRDs, so nothing shows that syncd serves it; "+
			"restart the %s, which then reports on every object", d.ref())
	case !isFailing(object):
	case failsSinceTheSwitch:
		o.add(stepInstall, blocker, object.String(), "has begun to fail under syncd: %s", ready.Message)
	default:
		o.add(stepInstall, note, object.String(), "is failing, but not because of the switch: %s", ready.Message)
	}
}
