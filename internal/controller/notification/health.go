package notification

import (
	"context"
	"fmt"
	gosync "sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/clock"

	"syncd/internal/reconcile"
)

// repeatWarning is shorter than the hour for which the API server keeps an event.
const repeatWarning = 30 * time.Minute

// watchHealth shows on a store and in the metrics whether its watch works.
type watchHealth struct {
	clock    clock.PassiveClock
	warn     func(context.Context, reconcile.Event)
	up       prometheus.Gauge
	failures prometheus.Counter

	mu gosync.Mutex
	// failing has the last warning for each session whose watcher fails.
	failing map[string]warning
}

type warning struct {
	message string
	at      time.Time
}

func (h *watchHealth) failed(ctx context.Context, namespace string, err error) {
	if namespace != "" {
		err = fmt.Errorf("for namespace %s: %w", namespace, err)
	}
	current := warning{message: "changes are not being watched, and periodic refreshes go on: " + err.Error(), at: h.clock.Now()}
	h.failures.Inc()
	if h.isNews(namespace, current) {
		h.warn(ctx, reconcile.Warning("WatchFailed", current.message))
	}
}

func (h *watchHealth) isNews(namespace string, current warning) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.up.Set(0)
	last := h.failing[namespace]
	if last.message == current.message && current.at.Sub(last.at) < repeatWarning {
		return false
	}
	h.failing[namespace] = current
	return true
}

// succeeded forgets the failure of a watcher that works again, or has stopped.
func (h *watchHealth) succeeded(namespace string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.failing, namespace)
	if len(h.failing) == 0 {
		h.up.Set(1)
	}
}
