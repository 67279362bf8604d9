package providertest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"syncd/internal/api"
	"syncd/internal/providers"
)

func batchesAsItReads(s *Subject) {
	batcher := s.Client().(providers.Batcher)
	var refs []providers.Ref
	for i := range batcher.BatchSize() {
		refs = append(refs, s.refOf(s.Put(fmt.Sprint("key", i), fmt.Sprint(marker, i))))
	}
	want := len(refs)
	if s.Remove != nil {
		s.Remove("key0")
		want--
	}
	documents, err := batcher.GetBatch(s.Context(), refs)
	if err != nil || len(documents) != want {
		s.Fatalf("the batch gave %d documents, %v; want %d", len(documents), err, want)
	}
	for ref, batched := range documents {
		single, err := s.Client().Get(s.Context(), ref)
		if err != nil || !batcher.Batchable(ref) || string(single.Value) != string(batched.Value) {
			s.Errorf("%s differs between a batch and a single read (%v)", ref.Key, err)
		}
	}
}

func findsOnEveryPage(s *Subject) {
	count := cmp.Or(s.FindAmong, 3)
	s.Put("unwanted", "no")
	for i := range count {
		s.Put(fmt.Sprintf("match%04d", i), fmt.Sprintf("value%04d", i))
	}
	name := regexp.MustCompile(`(?i)match(\d{4})`)
	listing, err := s.List(providers.Query{Name: name})
	s.Must(err)
	if len(listing.Matches) != count {
		s.Fatalf("found %d secrets, want %d", len(listing.Matches), count)
	}
	for _, match := range []providers.Match{listing.Matches[0], listing.Matches[count-1]} {
		value, err := s.valueOf(match)
		s.Must(err)
		number := name.FindStringSubmatch(s.nameOf(match))
		if number == nil || !strings.Contains(string(value), "value"+number[1]) {
			s.Errorf("%s holds %q", match.Name, string(value))
		}
	}
}

func (s *Subject) destination(name string) (providers.Destination, api.RemoteRef) {
	if s.PushTo != nil {
		return s.PushTo(name)
	}
	return providers.Destination{Key: name}, api.RemoteRef{Key: name}
}

func pushesAndDeletes(s *Subject) {
	s.Put("other", marker)
	pusher := s.Pusher()
	to, remote := s.destination("pushed")
	wantExists := func(want bool) {
		s.Helper()
		if got, err := pusher.Exists(s.Context(), to); err != nil || got != want {
			s.Fatalf("Exists gave %t, %v; want %t", got, err, want)
		}
	}
	wantExists(false)
	for _, value := range []string{"one", "one", "<two>&", "<two>&"} {
		s.Must(s.Push(to, value))
		if got, err := s.readPushed(to, remote); err != nil || got != value {
			s.Errorf("the service holds %q, %v; want %q", got, err, value)
		}
	}
	wantExists(true)
	if s.Versions != nil && s.Versions("pushed") != 2 {
		s.Errorf("two values made %d versions", s.Versions("pushed"))
	}
	if location, err := pusher.Locate(s.Context(), to); err != nil || location == "" {
		s.Errorf("Locate gave %q, %v", location, err)
	}
	for range 2 {
		s.Must(pusher.Delete(s.Context(), to))
	}
	wantExists(s.NoDelete)
}

func checksWithoutWriting(s *Subject) {
	to, remote := s.destination("pushed")
	check := func(value string) {
		s.Helper()
		s.Must(s.Client().(providers.PushChecker).CheckPushes(s.Context(), []providers.Push{s.pushOf(to, value)}))
	}
	check("one")
	if exists, err := s.Pusher().Exists(s.Context(), to); err != nil || exists {
		s.Fatalf("after a check, Exists gave %t, %v", exists, err)
	}
	s.Must(s.Push(to, "one"))
	check("two")
	if got, err := s.readPushed(to, remote); err != nil || got != "one" {
		s.Errorf("after a check, the service holds %q, %v", got, err)
	}
}

func pushesPropertiesTogether(s *Subject) {
	if s.Versions == nil {
		s.Fatal("the account of a PropertyPusher must count versions")
	}
	to, remote := s.destination("pushed")
	held := map[string]string{}
	for _, step := range []struct {
		name         string
		properties   map[string]string
		wantVersions int
	}{
		{"a new secret", map[string]string{"other": "kept", "user": "one"}, 1},
		{"one changed and one new", map[string]string{"user": "two", "password": "<two>&"}, 2},
		{"nothing changed", map[string]string{"user": "two", "password": "<two>&"}, 2},
		{"only the first changed", map[string]string{"password": "three", "user": "two"}, 3},
		{"both changed", map[string]string{"user": "four", "password": "four"}, 4},
	} {
		var pushes []providers.Push
		for _, property := range slices.Sorted(maps.Keys(step.properties)) {
			to.Property = property
			pushes = append(pushes, PushOf(to, step.properties[property]))
		}
		s.Must(s.PushProperties(pushes...))
		if got := s.Versions("pushed"); got != step.wantVersions {
			s.Fatalf("%s: there are %d versions, want %d", step.name, got, step.wantVersions)
		}
		maps.Copy(held, step.properties)
		for property, value := range held {
			remote.Property = property
			s.wantRemote(remote, value)
		}
	}
	for property, want := range map[string]bool{"user": true, "absent": false} {
		to.Property = property
		if got, err := s.Pusher().Exists(s.Context(), to); err != nil || got != want {
			s.Errorf("Exists of the property %s gave %t, %v; want %t", property, got, err, want)
		}
	}
}

func sparesForeignSecrets(s *Subject) {
	remote := s.Put("theirs", marker)
	to, _ := s.destination("theirs")
	if err := s.Push(to, marker+"-ours"); err == nil || strings.Contains(err.Error(), marker) {
		s.Errorf("pushing over a foreign secret gave %v", err)
	}
	// Some providers refuse and some do nothing; either way the value stays.
	_ = s.Delete(to)
	s.wantRemote(remote, marker)
}

func keepsForeignSecrets(s *Subject) {
	remote := s.Put("theirs", marker)
	to, _ := s.destination("theirs")
	for _, property := range []string{to.Property, ""} {
		s.Must(s.Delete(providers.Destination{Key: to.Key, Property: property}))
		s.wantRemote(remote, marker)
	}
}

func refusesProperty(s *Subject) {
	to, _ := s.destination("pushed")
	to.Property = "user"
	s.WantError(s.Push(to, marker), providers.InvalidSpec, "remoteRef.property")
	_, err := s.Pusher().Exists(s.Context(), to)
	s.WantError(err, providers.InvalidSpec, "remoteRef.property")
}

func ignoresProperty(s *Subject) {
	to, remote := s.destination("pushed")
	to.Property = "user"
	s.Must(s.Push(to, marker))
	s.wantRemote(remote, marker)
	if exists, err := s.Pusher().Exists(s.Context(), to); err != nil || !exists {
		s.Errorf("Exists gave %t, %v", exists, err)
	}
}

func reportsMetadata(s *Subject) {
	to, _ := s.destination("pushed")
	to.Metadata = Metadata(`{"noProviderHasThis":true}`)
	push := PushOf(to, marker)
	var report string
	push.Warn = func(message string) { report = message }
	if err := s.Pusher().Push(s.Context(), push); err != nil {
		report = err.Error()
	}
	if !strings.Contains(report, "metadata") {
		s.Errorf("unknown metadata was reported as %q", report)
	}
}

func keepsConcurrentProperties(s *Subject) {
	to, remote := s.destination("pushed")
	to.Property = "first"
	s.Must(s.Push(to, "first"))
	properties := []string{"a", "b", "c", "d"}
	var pushers []providers.Pusher
	for range properties {
		s.Must(s.Connect())
		pushers = append(pushers, s.Pusher())
	}
	errs := make([]error, len(properties))
	var pushing sync.WaitGroup
	for i, property := range properties {
		push := PushOf(providers.Destination{Key: to.Key, Property: property}, property)
		pushing.Go(func() { errs[i] = pushers[i].Push(s.Context(), push) })
	}
	pushing.Wait()
	for i, property := range properties {
		// A push that loses a compare-and-swap says so, and the core retries it.
		if !providers.Is(errs[i], providers.Unavailable) {
			s.Must(errs[i])
			remote.Property = property
			s.wantRemote(remote, property)
		}
	}
}
