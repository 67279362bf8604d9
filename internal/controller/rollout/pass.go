package rollout

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"syncd/internal/controller/rollout/workload"
	"syncd/internal/queue"
)

const (
	// patience is how long requests may go unanswered before that is a failure of the restart.
	patience = time.Minute
	// maxCause keeps the record of maxRestarts refusals within the limit on a Secret's annotations.
	maxCause = 450
)

// pass is one reconcile of a namespace.
type pass struct {
	*controller
	namespace string
	now       time.Time
	memory    *memory
	// changes are those that this daemon serves.
	changes []*change
	// pendingIDs has the IDs of other daemons' changes too.
	pendingIDs sets.Set[string]

	// seen has the workloads that this pass has read. Nil stands for one that does not exist.
	seen    map[string]*workload.Workload
	listing *listing

	// next is when the next pass is due, or zero.
	next time.Time
	errs []error
}

type listing struct {
	workloads []*workload.Workload
	err       error
}

func (p *pass) wakeAt(at time.Time) { p.next = queue.Earliest(p.next, at) }

// stamp is the present time as the record stores it.
func (p *pass) stamp() time.Time { return p.now.UTC().Truncate(time.Second) }

// read returns the workload of that Kind/name, or nil if there is none or it is being deleted.
func (p *pass) read(ctx context.Context, name string) (*workload.Workload, error) {
	if w, ok := p.seen[name]; ok {
		return w, nil
	}
	ref, err := workload.ParseRef(name)
	if err != nil {
		return nil, nil // Only a hand edit of the record gives such a name, and no workload has it.
	}
	w, err := p.workloads.Get(ctx, p.namespace, ref)
	if err != nil {
		return nil, err
	}
	p.see(name, w)
	return p.seen[name], nil
}

func (p *pass) see(name string, w *workload.Workload) {
	if p.seen == nil {
		p.seen = map[string]*workload.Workload{}
	}
	if w != nil && w.Deleting {
		w = nil
	}
	p.seen[name] = w
}

// list returns the namespace's workloads, as far as they can be read.
func (p *pass) list(ctx context.Context) ([]*workload.Workload, error) {
	if p.listing == nil {
		p.listing = &listing{}
		p.listing.workloads, p.listing.err = p.workloads.List(ctx, p.namespace)
		for _, w := range p.listing.workloads {
			p.see(w.String(), w)
		}
	}
	return p.listing.workloads, p.listing.err
}

// failed notes that a poll's request has failed. It returns the cause if that is a failure of the
// restart, and nothing while a retry may yet hide it.
func (p *pass) failed(ctx context.Context, poll *poll, err error) (cause string) {
	p.retryLater(poll)
	if ctx.Err() != nil {
		// A request that was cut short says nothing about the workload.
		return ""
	}
	if !isRefusal(err) && p.now.Sub(poll.failingSince) < patience {
		slog.Warn("will try again", "kind", "Rollout", "namespace", p.namespace, "error", err)
		return ""
	}
	cause = err.Error()
	if request, ok := errors.AsType[*workload.RequestError](err); ok && apierrors.IsForbidden(err) {
		cause = fmt.Sprintf("%s (%s): %v", request.What, permissionAdvice, request.Err)
	}
	return fmt.Sprintf("%.*s", maxCause, cause)
}

// isRefusal reports whether the API server has certainly not carried out a request, and would say the same again.
func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}
