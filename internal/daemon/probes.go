package daemon

import (
	"errors"
	"fmt"
	"net/http"
)

// live fails only for what a restart would mend.
func (d *daemon) live() error {
	for _, controller := range d.metrics.Controllers() {
		if controller.Queue.Load().Stuck() {
			return fmt.Errorf("the loop of %s is stuck", controller.Kind)
		}
	}
	return nil
}

// ready fails while the daemon cannot do its work. A replica on stand-by is ready if it can read the Lease.
func (d *daemon) ready() error { return errors.Join(d.health.Failures()...) }

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n"))
	}
}
