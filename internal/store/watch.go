package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/validation"
)

const (
	// MinWatchInterval is the least that the watch annotation may say.
	MinWatchInterval = 5 * time.Second

	// maxVersionPages ends a listing that a server makes up. It is enough for the largest account.
	maxVersionPages = 5000
	// versionPageGap is the least time from one page to the next.
	versionPageGap = 20 * time.Millisecond
)

// WatchInterval reads a store's watch annotation. It is zero without one. The error is a validation.Problem.
func (d *Definition) WatchInterval(annotations map[string]string) (time.Duration, error) {
	const field = "metadata.annotations[" + api.AnnotationWatch + "]"
	text, set := annotations[api.AnnotationWatch]
	if !set {
		return 0, nil
	}
	unsupported := fmt.Errorf("the %s provider cannot be watched", d.Provider.Name)
	if d.Provider.CanWatch != nil {
		unsupported = d.Provider.CanWatch(&d.Spec.Provider)
	}
	if unsupported != nil {
		return 0, validation.Problemf(field, "%v", unsupported).WithFix("remove the annotation, and use change events or a shorter refreshInterval")
	}
	interval, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || interval < MinWatchInterval {
		return 0, validation.Problemf(field, "%.40q is not a duration of at least %s", text, MinWatchInterval).WithFix("write one such as 1m")
	}
	return interval, nil
}

// PerNamespace reports whether the store has turned out to authenticate for each namespace, so that what
// one Handle lists says nothing of another's.
func (h *Handle) PerNamespace() bool {
	h.manager.mu.Lock()
	defer h.manager.mu.Unlock()
	return h.version.perNamespace
}

// HasSessionOf reports whether the Handle would use the session that an earlier one has used.
func (h *Handle) HasSessionOf(earlier *Handle) bool {
	return h.session() == earlier.firstSession.Load()
}

// ListVersions calls visit for every secret of the store, and returns the position from which to
// Follow, if the store can. After an error, what visit has seen is incomplete.
func (h *Handle) ListVersions(ctx context.Context, keysOnly bool, visit func(*providers.ListedVersion)) (position string, err error) {
	wanted := providers.VersionRequest{KeysOnly: keysOnly}
	for range maxVersionPages {
		started := h.manager.Clock.Now()
		page, err := h.versionPage(ctx, wanted)
		if err != nil {
			return "", err
		}
		for i := range page.Secrets {
			visit(&page.Secrets[i])
		}
		position = cmp.Or(position, page.Position)
		if page.Next == "" {
			return position, nil
		}
		if page.Next == wanted.Page {
			return "", h.wrap(providers.Errorf(providers.Unavailable, "the listing repeats a page"))
		}
		wanted.Page = page.Next
		if !sleep(ctx, h.manager.Clock, versionPageGap-h.manager.Clock.Since(started)) {
			return "", ctx.Err()
		}
	}
	return "", h.wrap(providers.Errorf(providers.Invalid, "the listing has more than %d pages", maxVersionPages))
}

// versionPage gives each page a deadline and retries of its own.
func (h *Handle) versionPage(ctx context.Context, wanted providers.VersionRequest) (page *providers.VersionPage, err error) {
	err = h.withSession(func(s *session) error {
		return s.do(ctx, &request{origin: h.originOf(ctx), kind: kindListing, send: func(ctx context.Context, client providers.Client) (err error) {
			watcher, ok := client.(providers.Watcher)
			if !ok {
				return errCannotWatch
			}
			page, err = watcher.ListVersions(ctx, wanted)
			return err
		}})
	})
	return page, err
}

var errCannotWatch = errors.New("it cannot be watched")

// Follow reports the secrets that change after a position, as providers.Follower describes. It takes none
// of the session's slots, which are for requests that end soon.
func (h *Handle) Follow(ctx context.Context, position string, changed func(name string)) (reached string, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = providerPanicked(value)
		}
	}()
	reached = position
	err = h.withSession(func(s *session) error {
		client, err := s.clientForRead(ctx)
		if err != nil {
			return err
		}
		follower, ok := client.(providers.Follower)
		if !ok {
			return errCannotWatch
		}
		reached, err = follower.Follow(ctx, position, changed)
		if providers.Is(err, providers.Unauthenticated) {
			s.credentialRejected(client)
		}
		return err
	})
	return reached, err
}
