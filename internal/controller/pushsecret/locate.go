package pushsecret

import (
	"context"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/store"
)

// target is a destination, and the opened store that leads to it.
type target struct {
	handle *store.Handle
	ref    RemoteRef
	// obsolete says that it is about to be deleted, which may use credentials that have just gone.
	obsolete bool
}

func (t target) call(ctx context.Context, operation func(context.Context, providers.Pusher) error) error {
	if t.obsolete {
		return t.handle.CleanUp(ctx, t.ref.destination(), operation)
	}
	return t.handle.Write(ctx, t.ref.destination(), operation)
}

// location is a remote secret, whichever store reaches it.
type location struct {
	// name is empty if the secret does not exist.
	name string
	// divisible says that one property can be deleted without the others.
	divisible bool
}

// shares reports whether a change to one property of the secret may change the other.
func (l location) shares(a, b string) bool { return !l.divisible || overlap(a, b) }

// locator asks the providers where destinations lead, once for each remote secret.
type locator struct {
	known map[target]location
	down  outages[*store.Handle]
}

func newLocator() *locator {
	return &locator{known: map[target]location{}, down: outages[*store.Handle]{}}
}

func (l *locator) locate(ctx context.Context, to target) (location, error) {
	at := target{handle: to.handle, ref: to.ref.wholeSecret()}
	if known, ok := l.known[at]; ok {
		return known, nil
	}
	if err := l.down.errorFor(to.handle, to.ref.RemoteKey); err != nil {
		return location{}, err
	}
	var found location
	err := to.call(ctx, func(ctx context.Context, pusher providers.Pusher) (err error) {
		_, found.divisible = pusher.(providers.PropertyPusher)
		found.name, err = pusher.Locate(ctx, to.ref.destination())
		return err
	})
	if err == nil {
		l.known[at] = found
	}
	l.down.note(to.handle, to.ref.RemoteKey, err)
	return found, err
}

// sameSecret reports whether two destinations lie in one remote secret that exists, and returns that.
func (l *locator) sameSecret(ctx context.Context, a, b target) (at location, same bool, err error) {
	if !sameProvider(a.handle, b.handle) {
		return at, false, nil
	}
	at, err = l.locate(ctx, a)
	if err != nil || at.name == "" {
		return at, false, err
	}
	other, err := l.locate(ctx, b)
	return at, err == nil && other.name == at.name, err
}

// stillNeeded reports whether deleting an old entry could take away a value that one of the writes
// stands for, as when an entry has moved to another store for the same account. If a wanted entry is
// that very value it is returned as inherited, since IfNotExists would not have counted it as pushed.
func (l *locator) stillNeeded(ctx context.Context, old target, writes []Write, stores *handles) (needed bool, inherited inventory, err error) {
	for _, write := range writes {
		wanted := stores.targetOf(write.refOf(write.Entries[0]))
		if !sameProvider(wanted.handle, old.handle) {
			continue
		}
		was, err := l.locate(ctx, old)
		// A secret that cannot be found needs no deletion. It may also have just been written, and not show yet.
		if err != nil || was.name == "" {
			return true, nil, err
		}
		is, err := l.locate(ctx, wanted)
		if err != nil {
			return true, nil, err
		}
		notShowingYet := is.name == "" && write.Store == old.ref.Store && wanted.ref.RemoteKey == old.ref.RemoteKey
		if is.name != was.name && !notShowingYet {
			continue
		}
		for _, entry := range write.Entries {
			ref := write.refOf(entry)
			if !was.divisible || ref.Property == old.ref.Property {
				return true, inventory{ref: entry.Data}, nil
			}
			if overlap(ref.Property, old.ref.Property) {
				return true, nil, nil
			}
		}
	}
	return false, nil, nil
}

func sameProvider(a, b *store.Handle) bool {
	return a.Definition().Provider.Name == b.Definition().Provider.Name
}

// overlap reports whether one property is, or may lie inside, the other. The empty one is the whole secret.
func overlap(a, b string) bool {
	return a == "" || b == "" || strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+".")
}

func isTransient(err error) bool {
	return providers.Is(err, providers.Unavailable) || providers.Is(err, providers.Throttled)
}
