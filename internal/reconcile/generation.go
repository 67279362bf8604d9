package reconcile

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

// crdRecheck is how long an answer about a CRD is used. A migration replaces the CRDs under a running daemon.
const crdRecheck = time.Minute

// generationField knows whether a kind's CRD keeps status.observedGeneration.
//
// A status that ESO wrote has none, and until it gets one a deploy tool takes its Ready for the verdict
// on any later edit. But ESO's own CRDs drop the field, so on those it must not be a cause to write.
type generationField struct {
	// reads lets the reconciles that need an answer share one request, and stop waiting at their own deadlines.
	reads singleflight.Group
	last  atomic.Pointer[crdAnswer]
}

type crdAnswer struct {
	kept      bool
	recheckAt time.Time
}

// isKept is false if the CRD cannot be read. The field then comes with the next write that is due anyway.
func (f *generationField) isKept(ctx context.Context, objects Client, now time.Time) bool {
	if last := f.last.Load(); last != nil && now.Before(last.recheckAt) {
		return last.kept
	}
	answered := f.reads.DoChan("", func() (any, error) {
		kept, err := objects.KeepsObservedGeneration(context.WithoutCancel(ctx))
		if err != nil {
			slog.Debug("cannot tell whether statuses keep their generation", "error", err)
		}
		f.last.Store(&crdAnswer{kept: kept, recheckAt: now.Add(crdRecheck)})
		return nil, nil
	})
	select {
	case <-answered:
		return f.last.Load().kept
	case <-ctx.Done():
		return false
	}
}
