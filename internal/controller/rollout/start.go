package rollout

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"syncd/internal/controller/rollout/workload"
	"syncd/internal/reconcile"
	"syncd/internal/sync/target"
)

// start is the restart of one workload. It serves every change that waits for that workload, whether
// or not it is their turn, because the new pods get the data of them all.
type start struct {
	name     string
	entries  []entry
	workload *workload.Workload
}

// entry is a restart in the record of a change.
type entry struct {
	*target.Restart
	change *change
}

func (e entry) poll() *poll { return e.change.pace.pollOf(e.Workload) }

// repeats counts the times that the workload's place has been taken over.
func (s *start) repeats() (most int) {
	for _, e := range s.entries {
		most = max(most, e.Repeats)
	}
	return most
}

func (s *start) keepsPlace() bool {
	holds := slices.ContainsFunc(s.entries, func(e entry) bool { return e.InProgress() })
	return holds && s.repeats() < maxRepeats
}

func (s *start) needsPlace() bool {
	return !s.keepsPlace() && slices.ContainsFunc(s.entries, func(e entry) bool { return e.WasAvailable })
}

// due returns the workloads whose turn it is, and how many places they need.
func (p *pass) due() (starts []*start, places int) {
	waiting := map[string][]entry{}
	for _, c := range p.changes {
		for i, r := range c.Restarts {
			if hasNotBegun(r) {
				waiting[r.Workload] = append(waiting[r.Workload], entry{Restart: &c.Restarts[i], change: c})
			}
		}
	}
	for _, c := range p.changes {
		if c.suspension.Indefinite || !p.reached(c.suspension.Until) {
			continue
		}
		for _, r := range nextInOrder(&c.Rollout, c.sequential) {
			s := &start{name: r.Workload, entries: waiting[r.Workload]}
			if len(s.entries) == 0 || !p.reached(c.pace.pollOf(r.Workload).retryAt()) {
				continue
			}
			delete(waiting, r.Workload)
			starts = append(starts, s)
			if s.needsPlace() {
				places++
			}
		}
	}
	return starts, places
}

// inProgress counts the workloads that hold a place.
func (p *pass) inProgress() int {
	names := sets.New[string]()
	for _, c := range p.changes {
		names.Insert(c.Restarting()...)
	}
	return names.Len()
}

// startDue restarts the workloads whose turn it is, as far as there are places.
func (p *pass) startDue(ctx context.Context) {
	due, wanted := p.due()
	free := p.places.take(p.namespace, p.inProgress(), wanted)
	var starts []*start
	for _, s := range due {
		// A workload that waits for a place is not even read.
		if s.needsPlace() && free == 0 {
			continue
		}
		if !p.prepare(ctx, s) {
			continue
		}
		// The read may have shown that it needs a place after all.
		if s.needsPlace() {
			if free == 0 {
				continue
			}
			free--
		}
		p.announce(s)
		starts = append(starts, s)
	}
	for _, c := range p.changes {
		if slices.ContainsFunc(c.Restarts, func(r target.Restart) bool { return r.State == target.RestartStarting }) {
			p.save(ctx, c)
		}
	}
	for _, s := range starts {
		if !slices.ContainsFunc(s.entries, func(e entry) bool { return e.change.unsaved }) {
			p.restart(ctx, s)
		}
	}
}

// prepare reads the workload, and reports whether it still has to restart.
func (p *pass) prepare(ctx context.Context, s *start) bool {
	w, err := p.read(ctx, s.name)
	for _, e := range s.entries {
		if err != nil {
			p.noteError(ctx, e, err)
		} else {
			*e.Restart = prepared(*e.Restart, e.change.ID, w, p.stamp())
		}
	}
	s.workload = w
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return !hasNotBegun(*e.Restart) })
	return err == nil && len(s.entries) > 0
}

func (p *pass) noteError(ctx context.Context, e entry, err error) {
	if cause := p.failed(ctx, e.poll(), err); cause != "" {
		*e.Restart = unanswered(*e.Restart, cause, p.stamp())
	}
}

// announce notes in the records that a workload which takes a place is about to restart.
func (p *pass) announce(s *start) {
	repeats := 0
	if s.keepsPlace() {
		repeats = s.repeats() + 1
	}
	for _, e := range s.entries {
		if e.WasAvailable {
			*e.Restart = moved(*e.Restart, target.RestartStarting, e.Cause, p.stamp())
			e.Repeats = repeats
		}
	}
}

func (p *pass) restart(ctx context.Context, s *start) {
	w := s.workload
	// The marks that are still on a Secret stay, or the workload would seem to have lost them.
	marks := p.pendingIDs.Intersection(sets.New(w.Marks...))
	for _, e := range s.entries {
		marks.Insert(e.change.ID)
	}
	err := p.workloads.Restart(ctx, p.namespace, w, sets.List(marks), p.manager.Clock.Now())
	delete(p.seen, s.name)
	if err == nil {
		p.series.started(w.Kind)
		p.forgetUngated(s.name)
	}
	for _, e := range s.entries {
		switch {
		case apierrors.IsNotFound(err):
			*e.Restart = prepared(*e.Restart, e.change.ID, nil, p.stamp())
		case err != nil:
			p.noteError(ctx, e, err)
		default:
			p.noteRestart(ctx, e, w)
		}
	}
}

func (p *pass) noteRestart(ctx context.Context, e entry, w *workload.Workload) {
	*e.Restart = begun(*e.Restart, w, p.stamp())
	e.poll().answered(e.State, p.now)
	if !e.Done() {
		p.wakeAt(e.poll().lookAt())
	}
	if e.Cause != "" {
		// That is reported once it is saved.
		return
	}
	p.events.Record(ctx, e.change.externalSecret, startEvents(e, w)...)
	if !e.WasAvailable && w.Pods.Desired > 0 {
		p.addUngated(e)
	}
}

func startEvents(e entry, w *workload.Workload) []reconcile.Event {
	message := fmt.Sprintf("restarting %s, because the data of Secret %q has changed", w.Ref, e.change.secret.Name)
	if e.change.Created {
		message = fmt.Sprintf("restarting %s, because it has pods that are older than Secret %q", w.Ref, e.change.secret.Name)
	}
	switch {
	case w.Pods.Desired == 0:
		message += "; it has no pods, so nothing waits for it"
	case !e.WasAvailable:
		message += "; it was not available before, so nothing waits for it"
	}
	events := []reconcile.Event{reconcile.Normal(reasonStarted, message)}
	if w.Partition > 0 && w.Pods.Desired > 0 {
		kept := fmt.Sprintf("%s has the partition %d, so the pods below that keep the old values", w.Ref, w.Partition)
		events = append(events, reconcile.NeedsAttention(kept)...)
	}
	return events
}

// awaitPlaces gives back the places that are no longer needed, and asks for those that are.
func (p *pass) awaitPlaces(gathering bool) {
	due, wanted := p.due()
	if len(p.errs) > 0 {
		// A place would wake the namespace, and so cut its back-off short.
		wanted = 0
	}
	p.places.ask(p.namespace, p.inProgress(), wanted)
	if !gathering && len(due) > wanted {
		p.wakeAt(p.now)
	}
}
