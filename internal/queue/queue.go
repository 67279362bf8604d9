package queue

import (
	"context"
	"sync"
	"time"

	"k8s.io/utils/clock"
)

// Options configure a Queue.
type Options struct {
	// PerPartition is the most reconciles of one partition that run at once.
	// A reserve of a quarter more is for high priority, and for namespaces beside a slow one.
	PerPartition int
	Clock        clock.WithDelayedExecution
	// Observer, if set, is told of every reconcile.
	Observer Observer
}

// Observer measures a queue. Its methods are called with the queue's lock held, and must not block.
type Observer interface {
	Added()
	Started(waited time.Duration)
	Finished(took time.Duration, result Result)
}

// Queue runs reconciles. It holds names only; a reconcile reads its object when it runs.
//
// There is no pool of workers and no scheduling goroutine. Whatever changes the state (a request,
// a timer, the end of a reconcile) calls dispatch, which starts a goroutine for each reconcile
// that has become possible.
type Queue struct {
	Options
	handle Handler
	epoch  time.Time
	// workers counts the goroutines of the running reconciles.
	workers sync.WaitGroup

	// mu guards the fields below, and every entry, tenant, namespace and partition. With one lock for all of them, a
	// request cannot be lost between the end of a reconcile and the choice of what comes next.
	// It is never held while the Handler runs. Unexported methods expect it to be held, except for
	// reconcile.
	mu         sync.Mutex
	ctx        context.Context // nil until Run is called
	entries    map[Key]*entry
	partitions map[string]*partition
	namespaces map[string]*namespace
	// readyPartitions lists, for each class, the partitions that could start reconciles.
	// They are served round-robin.
	readyPartitions [classes][]*partition
	// runs are the reconciles under way, which usage counts.
	runs map[*run]struct{}
	usage
	// watching says that watchForSlow has set its timer.
	watching bool
}

// New returns a queue that collects requests at once, and works on them when Run is called.
func New(handle Handler, options Options) *Queue {
	return &Queue{
		Options:    options,
		handle:     handle,
		epoch:      options.Clock.Now(),
		entries:    map[Key]*entry{},
		partitions: map[string]*partition{},
		namespaces: map[string]*namespace{},
		runs:       map[*run]struct{}{},
	}
}

// Run works until ctx ends, and then waits for the reconciles under way.
func (q *Queue) Run(ctx context.Context) {
	q.mu.Lock()
	q.ctx = ctx
	q.dispatch()
	q.mu.Unlock()

	<-ctx.Done()

	q.mu.Lock()
	for _, p := range q.partitions {
		p.schedule = nil
		q.resetTimer(p)
	}
	q.entries = map[Key]*entry{}
	q.mu.Unlock()
	q.workers.Wait()
}

// Add asks for a reconcile of an object, and says which partition the object is in.
func (q *Queue) Add(key Key, partitionName string, priority Priority, triggers Triggers) {
	q.mu.Lock()
	defer q.mu.Unlock()
	e := q.entries[key]
	if e == nil {
		e = &entry{key: key, heapIndex: notScheduled}
		q.entries[key] = e
	}
	e.removed = false
	if e.tenant == nil || e.tenant.partition.name != partitionName {
		q.move(e, partitionName)
	}
	q.request(e, priority, triggers, q.Clock.Now())
	q.dispatch()
}

// Enqueue asks for a reconcile of each of the objects, and ignores those that have not been added.
// They all get the same NotOlderThan, so they can share reads.
func (q *Queue) Enqueue(priority Priority, triggers Triggers, keys ...Key) {
	if len(keys) == 0 {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	now := q.Clock.Now()
	for _, key := range keys {
		if e := q.entries[key]; e != nil && !e.removed {
			q.request(e, priority, triggers, now)
		}
	}
	q.dispatch()
}

// KeysIn lists the objects of the partitions whose names match. It calls matches with the lock held.
func (q *Queue) KeysIn(matches func(partition string) bool) []Key {
	q.mu.Lock()
	defer q.mu.Unlock()
	wanted := map[*partition]bool{}
	for name, p := range q.partitions {
		if matches(name) {
			wanted[p] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	var keys []Key
	for key, e := range q.entries {
		if wanted[e.tenant.partition] {
			keys = append(keys, key)
		}
	}
	return keys
}

// Remove forgets an object that has gone.
func (q *Queue) Remove(key Key) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := q.entries[key]; e != nil {
		q.remove(e)
	}
}

// remove deletes an entry or, if it is running, leaves that to finish.
func (q *Queue) remove(e *entry) {
	if e.running {
		e.removed = true
		e.requested = false
		e.triggers = 0
		return
	}
	e.withdraw()
	q.leave(e)
	delete(q.entries, e.key)
}

// move puts an entry into a partition. The entry loses its place in the old one, so the caller
// must request it again.
func (q *Queue) move(e *entry, partitionName string) {
	// It joins first, so that what its namespace has running stays counted.
	joined := q.join(partitionName, e.key.Namespace)
	if e.tenant != nil {
		if !e.running {
			e.withdraw()
			e.requested = false
		}
		q.leave(e)
	}
	e.tenant = joined
}

// request merges one more request into an entry's next reconcile. The triggers add up,
// and the higher priority wins.
func (q *Queue) request(e *entry, priority Priority, triggers Triggers, now time.Time) {
	e.triggers |= triggers
	e.notOlderThan = q.instantOf(now, now)
	keepsItsPlace := e.requested && e.priority <= e.tenant.namespace.grant(priority)
	if keepsItsPlace {
		return
	}
	if !e.running {
		e.withdraw()
	}
	if !e.requested {
		e.waitingSince = q.instantOf(now, now)
		if q.Observer != nil {
			q.Observer.Added()
		}
	}
	e.requested = true
	e.priority = priority
	if !e.running {
		q.addToWaiting(e)
	}
}

func (q *Queue) addToWaiting(e *entry) {
	e.tenant.startWaiting(e)
	q.markReady(e.tenant.partition)
}

// finish arranges what follows an entry's reconcile. A removal or a request that arrived while it
// ran is newer than its result, and so comes first.
func (q *Queue) finish(e *entry, result Result, now time.Time) {
	e.running = false
	if q.ctx.Err() != nil {
		return
	}
	switch {
	case e.removed:
		q.remove(e)
	case e.requested:
		// The reconcile that has just ended may have used a read that started after the request.
		// The next one must not go back to an older read.
		e.notOlderThan = q.instantOf(now, now)
		q.addToWaiting(e)
	case result.Forget:
		q.remove(e)
	case !result.RequeueAt.IsZero():
		q.requeueAt(e, result.RequeueAt, result.Tolerance, now)
	}
}
