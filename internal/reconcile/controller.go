package reconcile

import (
	"context"
	"sync"

	"syncd/internal/kube"
	"syncd/internal/metrics"
	"syncd/internal/queue"
)

// Options describe one controller. S is the type of its state for each object.
type Options[S any] struct {
	// Name labels the metrics. A controller without one exports none.
	Name      string
	Reconcile Func[S]

	// Objects is the kind that is reconciled. If it is nil, keys mean whatever the reconciler wants,
	// the remaining options do not apply, and a key is forgotten once it needs no further work.
	Objects Client
	// OnChange hears of every change to the objects, and calls Add for those that need a reconcile.
	// An object that has gone is already forgotten by then.
	OnChange func(kube.Change[*kube.Object])
	// Component is shown as the source of the events.
	Component string
	// ExportObjects turns on the series for each object.
	ExportObjects bool
	// Describe, if set, adds to those series what only the reconciler knows. It is called at each scrape.
	Describe func(*kube.Object, *metrics.Object)
}

// Controller runs one reconciler.
type Controller[S any] struct {
	options Options[S]
	manager *Manager
	queue   *queue.Queue
	events  EventRecorder
	indexes []*Index[kube.Key]

	generationField generationField

	mu      sync.Mutex
	entries map[kube.Key]*entry[S]
}

// NewController adds a controller to the manager.
func NewController[S any](manager *Manager, options Options[S]) *Controller[S] {
	c := &Controller[S]{options: options, manager: manager, entries: map[kube.Key]*entry[S]{}}
	queueOptions := queue.Options{PerPartition: manager.Concurrency, Clock: manager.Clock}
	if options.Name != "" {
		queueOptions.Observer = manager.Metrics.Observer(options.Name)
	}
	c.queue = queue.New(c.Process, queueOptions)
	if options.Objects != nil {
		c.events = manager.EventRecorder(options.Objects.GroupVersionKind(), options.Component)
		options.Objects.OnChange(c.objectChanged)
	}
	manager.AddLoop(c.run)
	return c
}

func (c *Controller[S]) run(ctx context.Context) {
	if c.options.Name != "" {
		tracked := metrics.Controller{Kind: c.options.Name, Queue: c.queue}
		if c.options.ExportObjects {
			tracked.Objects = c.ObjectMetrics
		}
		stop := c.manager.Metrics.Track(tracked)
		defer stop()
	}
	c.queue.Run(ctx)
}

// objectChanged forgets an object that has gone, before the reconciler's own handler hears of that.
func (c *Controller[S]) objectChanged(change kube.Change[*kube.Object]) {
	if change.New == nil {
		c.queue.Remove(change.Key)
		c.forget(change.Key)
	}
	c.options.OnChange(change)
}

// Add asks for a reconcile, and says which partition of the queue the key is in. Keys that depend
// on the same server belong in one partition, so that a slow server holds up no others.
func (c *Controller[S]) Add(key kube.Key, partition string, priority queue.Priority, triggers queue.Triggers) {
	c.queue.Add(key, partition, priority, triggers)
}

// Enqueue asks for a reconcile of those of the keys that have been added, and ignores the others.
func (c *Controller[S]) Enqueue(priority queue.Priority, triggers queue.Triggers, keys ...kube.Key) {
	c.queue.Enqueue(priority, triggers, keys...)
}

// KeysIn lists the keys of the partitions whose names match.
func (c *Controller[S]) KeysIn(matches func(partition string) bool) []kube.Key {
	return c.queue.KeysIn(matches)
}

// NewIndex returns an index of dependencies, from which the controller removes an object that has gone.
// Call it before the manager runs.
func (c *Controller[S]) NewIndex() *Index[kube.Key] {
	index := &Index[kube.Key]{}
	c.indexes = append(c.indexes, index)
	return index
}

// Process runs one reconcile, and reports its outcome. The queue calls it, and so may a test.
func (c *Controller[S]) Process(ctx context.Context, queued queue.Request) queue.Result {
	if c.options.Objects == nil {
		result := c.reconcile(ctx, queued, nil)
		result.Forget = result.RequeueAt.IsZero()
		if result.Forget {
			c.forget(queued.Key)
		}
		return result
	}
	var result queue.Result
	if object := c.options.Objects.Get(queued.Key); object != nil {
		result = c.reconcile(ctx, queued, object)
	}
	// If the object went during the reconcile, that has put it back into the entries and indexes.
	if c.options.Objects.Get(queued.Key) == nil {
		c.forget(queued.Key)
	}
	return result
}

func (c *Controller[S]) reconcile(ctx context.Context, queued queue.Request, object *kube.Object) queue.Result {
	ctx, release := c.manager.budget.Open(ctx, queued.Key.Namespace)
	defer release()
	e := c.entryOf(queued.Key, object)
	request := e.request(queued, object, c.manager.Clock.Now())
	result, err := c.options.Reconcile(ctx, request)
	return c.finish(ctx, e, request, result, err)
}

func (c *Controller[S]) entryOf(key kube.Key, object *kube.Object) *entry[S] {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e != nil && (object == nil || object.UID == e.uid) {
		return e
	}
	e = &entry[S]{}
	if object != nil {
		e.uid = object.UID
	}
	c.entries[key] = e
	return e
}

func (c *Controller[S]) forget(key kube.Key) {
	for _, index := range c.indexes {
		index.Set(key)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.entries, key)
}
