package providertest

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
)

// Run holds a provider to the contract.
func Run(t *testing.T, provider providers.Provider, backend Backend) {
	open := opener(t, provider, backend)
	probe := open(t)
	probe.Put("probe", "x")
	_, batches := probe.Client().(providers.Batcher)
	_, finds := probe.Client().(providers.Finder)
	_, pushes := probe.Client().(providers.Pusher)
	_, pushesProperties := probe.Client().(providers.PropertyPusher)
	_, checksPushes := probe.Client().(providers.PushChecker)
	if pushes != provider.Writable {
		t.Errorf("Writable is %t, but that the client is a Pusher is %t", provider.Writable, pushes)
	}
	for _, check := range []struct {
		name    string
		applies bool
		run     func(*Subject)
	}{
		{"reads the current value", true, readsCurrentValue},
		{"gives no value in place of metadata", true, givesNoValueAsMetadata},
		{"keeps accounts apart", true, func(s *Subject) { keepsAccountsApart(s, open(s.T)) }},
		{"tells a missing secret", probe.Remove != nil, tellsMissingSecret},
		{"classifies faults", probe.Fail != nil, classifiesFaults},
		{"reuses its login", probe.Logins != nil, reusesLogin},
		{"survives an expired login", probe.Expire != nil, survivesExpiry},
		{"batches as it reads", batches, batchesAsItReads},
		{"finds on every page", finds, findsOnEveryPage},
		{"sends each page through the core", finds, sendsPagesThroughTheCore},
		{"finds nothing that the query excludes", finds, findsNothingExcluded},
		{"tells which secret a match is", finds, identifiesMatches},
		{"tells that two spellings are one secret", probe.Spellings != nil, identifiesSpellings},
		{"gives no forbidden secret under any spelling", true, readsNothingForbidden},
		{"finds no forbidden secret", finds, findsNothingForbidden},
		{"pushes to no forbidden secret under any spelling", pushes, pushesNothingForbidden},
		{"pushes and deletes", pushes, pushesAndDeletes},
		{"checks a push without writing", checksPushes, checksWithoutWriting},
		{"pushes several properties in one write", pushesProperties, pushesPropertiesTogether},
		{"refuses a property that it cannot set", pushes && !pushesProperties && provider.SlotOf == nil, refusesProperty},
		{"ignores a property", provider.SlotOf != nil, ignoresProperty},
		{"applies or reports metadata", pushes, reportsMetadata},
		{"deletes nothing that it did not push", pushes && !probe.DeletesBlindly, keepsForeignSecrets},
		{"loses no property to another store", pushesProperties, keepsConcurrentProperties},
		{"spares what it did not push", pushes && !probe.NoOwnershipMark, sparesForeignSecrets},
	} {
		if check.applies {
			t.Run(check.name, func(t *testing.T) { check.run(open(t)) })
		}
	}
}

// opener gives a function that opens a new account at the backend.
func opener(t *testing.T, provider providers.Provider, backend Backend) func(*testing.T) *Subject {
	transports := providers.NewTransports(nil, nil)
	switch backend := backend.(type) {
	case FakeServer:
		transports = Proxy(t, backend)
	case Routed:
		transports = backend.Transports()
	}
	return func(t *testing.T) *Subject { return newSubject(t, provider, backend, transports) }
}

func (s *Subject) refOf(remote api.RemoteRef) providers.Ref {
	ref := providers.Ref{Key: remote.Key, Version: remote.Version}
	if s.provider.ReadsProperty {
		ref.Property = remote.Property
	}
	return ref
}

func (s *Subject) readWith(client providers.Client, remote api.RemoteRef) (string, error) {
	document, err := s.getWith(client, s.refOf(remote))
	if err != nil {
		return "", err
	}
	value, err := document.Property(remote.Property)
	return string(value), err
}

func (s *Subject) read(remote api.RemoteRef) (string, error) { return s.readWith(s.Client(), remote) }

func (s *Subject) wantRemote(remote api.RemoteRef, want string) {
	s.Helper()
	s.WantValueAt(s.refOf(remote), remote.Property, s.Expected(want))
}

// wantStableError is WantError for an attempt that must fail twice with the same text.
func (s *Subject) wantStableError(class providers.Class, attempt func() error) {
	s.Helper()
	first := attempt()
	s.WantError(first, class, "")
	if second := attempt(); second == nil || second.Error() != first.Error() {
		s.Errorf("the error is not stable: %q, then %v", first, second)
	}
}

func (s *Subject) wantStableReadError(class providers.Class, remote api.RemoteRef) {
	s.Helper()
	s.wantStableError(class, func() error {
		_, err := s.read(remote)
		return err
	})
}

func readsCurrentValue(s *Subject) {
	for _, value := range []string{marker, ` {"a": "<é>&", "n": 1.50}` + "\nsecond line"} {
		s.wantRemote(s.Put("db", value), value)
	}
	if checked, err := s.Client().Check(s.Context()); err != nil || checked == "" {
		s.Errorf("Check gave %q, %v", checked, err)
	}
}

func givesNoValueAsMetadata(s *Subject) {
	remote := s.Put("db", marker)
	ref := s.refOf(remote)
	ref.Metadata = true
	ref = s.canonical(ref)
	if !s.provider.ReadsMetadata {
		s.WantError(s.provider.RefuseMetadata(ref), providers.InvalidSpec, "metadataPolicy")
		return
	}
	document, err := s.Client().Get(s.Context(), ref)
	// Some stores of a provider have no metadata, such as Vault's version 1.
	if err != nil {
		s.WantError(err, providers.ClassOf(err), "metadata")
		return
	}
	for _, property := range []string{"", remote.Property} {
		if value, err := document.Property(property); err == nil && strings.Contains(string(value), s.Expected(marker)) {
			s.Errorf("the property %q of the metadata holds the value", property)
		}
	}
}

func keepsAccountsApart(ours, theirs *Subject) {
	var readers sync.WaitGroup
	subjects := []*Subject{ours, theirs}
	remotes := []api.RemoteRef{ours.Put("db", "tenant0"), theirs.Put("db", "tenant1")}
	for i, s := range subjects {
		client := s.Client()
		want := s.Expected(fmt.Sprint("tenant", i))
		for range 4 {
			readers.Go(func() {
				for range 5 {
					if got, err := s.readWith(client, remotes[i]); err != nil || got != want {
						s.Errorf("read %q, %v; want %q", got, err, want)
					}
				}
			})
		}
	}
	readers.Wait()
}

func tellsMissingSecret(s *Subject) {
	s.Put("other", marker)
	remote := s.Put("db", marker)
	s.Remove("db")
	want := providers.NotFound
	if s.MissingClass != nil {
		want = *s.MissingClass
	}
	s.wantStableReadError(want, remote)
}

func classifiesFaults(s *Subject) {
	remote := s.Put("db", marker)
	s.wantRemote(remote, marker)
	for _, class := range []providers.Class{providers.PermissionDenied, providers.Throttled, providers.Unavailable} {
		restore := s.Fail(class)
		s.wantStableReadError(class, remote)
		if finder, ok := s.Client().(providers.Finder); ok {
			s.wantStableError(class, func() error {
				_, err := finder.Find(s.Context(), providers.Query{Name: regexp.MustCompile("")})
				return err
			})
		}
		restore()
		s.wantRemote(remote, marker)
	}
}

func reusesLogin(s *Subject) {
	remote := s.Put("db", marker)
	s.wantRemote(remote, marker)
	before := s.Logins()
	for range 5 {
		s.wantRemote(remote, marker)
	}
	if after := s.Logins(); after != before {
		s.Errorf("five reads took %d more logins", after-before)
	}
}

func survivesExpiry(s *Subject) {
	remote := s.Put("db", marker)
	s.wantRemote(remote, marker)
	s.Expire()
	if _, err := s.read(remote); err != nil {
		s.WantError(err, providers.Unauthenticated, "")
		s.client = nil
	}
	s.wantRemote(remote, marker)
}
