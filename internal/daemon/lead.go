package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"syncd/internal/kube"
)

const (
	discoveryRetry = 2 * time.Second
	// checkPeriod is how often the leader looks for new CRDs, and so proves that it reaches the API server.
	checkPeriod   = 10 * time.Second
	logoutTimeout = 3 * time.Second
)

// The activities that the leader reports to its health.
const (
	starting    = "starting"
	discovering = "looking for the CRDs"
	authorizing = "checking the permissions"
)

// lead runs the controllers until leaderCtx ends, and starts them anew when CRDs come or go.
func (d *daemon) lead(leaderCtx context.Context) {
	defer d.health.Report(starting, nil)
	d.health.Report(starting, kube.ErrStarting)
	var logged string
	wait.UntilWithContext(leaderCtx, func(ctx context.Context) {
		served, err := d.discover(ctx)
		if err != nil {
			d.health.Report(starting, err)
			if err.Error() != logged && ctx.Err() == nil {
				logged = err.Error()
				slog.Error("cannot start yet", "error", err)
			}
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { d.runControllers(ctx, served) })
		d.checkUntilChanged(ctx, served)
		cancel()
		running.Wait()
	}, discoveryRetry)
}

// checkUntilChanged returns when ctx ends, or the cluster serves other kinds.
func (d *daemon) checkUntilChanged(ctx context.Context, served kinds) {
	defer d.health.Report(discovering, nil)
	defer d.health.Report(authorizing, nil)
	_ = wait.PollUntilContextCancel(ctx, checkPeriod, false, func(ctx context.Context) (bool, error) {
		current, err := d.discover(ctx)
		d.health.Report(discovering, err)
		if err != nil {
			return false, nil // The next check may succeed.
		}
		d.health.Report(authorizing, d.checkPermissions(ctx))
		return !current.equal(served), nil
	})
}

func (d *daemon) runControllers(ctx context.Context, served kinds) {
	d.health.Report(starting, fmt.Errorf("%w, because the caches are filling", kube.ErrStarting))
	manager, stores := d.newControllers(served)
	manager.Run(ctx, func() {
		d.health.Report(starting, nil)
		slog.Info("syncing", "kinds", slices.Sorted(maps.Keys(served)))
	})

	logoutCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTimeout)
	defer cancel()
	stores.Close(logoutCtx)
}
