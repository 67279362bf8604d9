package doctor

import (
	"context"
	"time"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/providers"
	"syncd/internal/store"
)

// followFor is long enough for a server to refuse a stream.
const followFor = 2 * time.Second

// watch does once what the watch annotation has the daemon do, if the store has it and all else works.
func (e *examination) watch(ctx context.Context, handle *store.Handle) {
	interval, err := handle.Definition().WatchInterval(e.object.Annotations)
	if e.FailedHop != "" || (err == nil && interval == 0) {
		return
	}
	if err != nil {
		e.fail("watch", err, "correct or remove the annotation "+api.AnnotationWatch)
		return
	}
	listed := 0
	position, err := handle.ListVersions(ctx, false, func(*providers.ListedVersion) { listed++ })
	if err == nil && position != "" {
		err = follow(ctx, handle, position)
	}
	e.settle(providers.Hop{Name: "watch", Detail: "listed " + cli.Count(listed, "secret"), Err: err, Fix: fixOf(err, readFixes)})
}

// follow fails only if the stream does so before its time is up.
func follow(ctx context.Context, handle *store.Handle, position string) error {
	ctx, cancel := context.WithTimeout(ctx, followFor)
	defer cancel()
	_, err := handle.Follow(ctx, position, func(string) {})
	if ctx.Err() != nil {
		return nil
	}
	return err
}
