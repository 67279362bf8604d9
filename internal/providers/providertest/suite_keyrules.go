package providertest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/keyrules"
	"syncd/internal/secret"
)

// RunKeyRules is the part of Run that is about key rules, for further settings that change what a key means.
func RunKeyRules(t *testing.T, provider providers.Provider, backend Backend) {
	open := opener(t, provider, backend)
	t.Run("reads", func(t *testing.T) { readsNothingForbidden(open(t)) })
	if _, finds := open(t).Client().(providers.Finder); finds {
		t.Run("finds", func(t *testing.T) { findsNothingForbidden(open(t)) })
	}
	if provider.Writable {
		t.Run("pushes", func(t *testing.T) { pushesNothingForbidden(open(t)) })
	}
}

// rulesFor allows a key, and all whose true names start like its.
func (s *Subject) rulesFor(ref providers.Ref) *keyrules.Rules {
	s.Helper()
	if s.provider.KeyNames == nil {
		s.Fatal("the provider has no KeyNames")
	}
	name, err := s.provider.KeyNames(&s.Store).Read(ref)
	s.Must(err)
	return s.rulesAllowing(name)
}

// rulesForPush is for a destination, whose metadata may be a part of its name.
func (s *Subject) rulesForPush(to providers.Destination, remote api.RemoteRef) *keyrules.Rules {
	s.Helper()
	nameOf := s.provider.KeyNames(&s.Store).Push
	if nameOf == nil {
		return s.rulesFor(s.canonical(s.refOf(remote)))
	}
	name, err := nameOf(to)
	s.Must(err)
	return s.rulesAllowing(name)
}

func (s *Subject) rulesAllowing(name providers.TrueName) *keyrules.Rules {
	s.Helper()
	patterns := name.Name + ", " + name.Name + "*"
	rules, err := keyrules.Parse(map[string]string{api.AnnotationAllowKeys: patterns, api.AnnotationAllowPushKeys: patterns}, s.provider, &s.Store)
	s.Must(err)
	return rules
}

// disguises gives keys that a service might take for the forbidden one. Most start like the allowed one.
func disguises(allowed, forbidden string) []string {
	keys := []string{
		strings.ToUpper(forbidden), "/" + forbidden, "//" + forbidden, "./" + forbidden, forbidden + "/", " " + forbidden,
		fmt.Sprintf("%%%02x%s", forbidden[0], forbidden[1:]), forbidden + "/" + allowed, forbidden + "?" + allowed, forbidden + "#" + allowed,
	}
	up := strings.Repeat("/..", strings.Count(strings.TrimPrefix(allowed, "/"), "/")+1) + "/"
	joints := []string{
		up, "/." + up, "/" + up, url.PathEscape(up), strings.ReplaceAll(up, ".", "%2e"), strings.ReplaceAll(up, "/", `\`), "/.. /", "/..;/",
		"/", "//", "/data/", ",", ":", "\n", "\x00", "&name=", "?name=", `" or title eq "`, `","name":"`,
	}
	for _, joint := range joints {
		keys = append(keys, allowed+joint+forbidden)
	}
	return keys
}

func (s *Subject) forbiddenName() string { return cmp.Or(s.ForbiddenName, "theirs") }

// spellingsOf gives the other ways to read a secret that holds the marker, and checks that they work.
func (s *Subject) spellingsOf(name string) (refs []providers.Ref) {
	s.Helper()
	for _, spell := range []func(string) []providers.Ref{s.Spellings, s.Aliases} {
		if spell != nil {
			refs = append(refs, spell(name)...)
		}
	}
	for _, ref := range refs {
		if document, err := s.Get(s.canonical(ref)); err != nil || !s.holdsMarker(document) {
			s.Errorf("%+v is no spelling of the secret: %v", ref, err)
		}
	}
	return refs
}

// refusable gives all that key rules must refuse, beside the forbidden secret's plain key.
func (s *Subject) refusable() []providers.Ref {
	s.Helper()
	refs := s.spellingsOf(s.forbiddenName())
	if s.Lookalikes != nil {
		for _, key := range s.Lookalikes("own", s.forbiddenName()) {
			refs = append(refs, providers.Ref{Key: key})
		}
	}
	return refs
}

// holdsMarker looks at every part of a document that an entry can get.
func (s *Subject) holdsMarker(document *secret.Document) bool {
	values := []secret.Value{document.Value}
	for _, part := range []secret.Map{document.Fields, document.Members, document.Extra} {
		values = slices.AppendSeq(values, maps.Values(part))
	}
	return slices.ContainsFunc(values, func(value secret.Value) bool { return strings.Contains(string(value), s.Expected(marker)) })
}

// settle adds to a decision of the rules what the core then asks the client.
func (s *Subject) settle(terms keyrules.Terms, refusal error) error {
	s.Helper()
	if refusal != nil || terms.Home == "" {
		return refusal
	}
	atHome, err := s.Client().(providers.Resident).LivesAt(s.Context(), terms.Home)
	s.Must(err)
	if !atHome {
		return terms.Refusal
	}
	return nil
}

func (s *Subject) wantRefusal(key string, err error) {
	s.Helper()
	if !errors.Is(err, keyrules.ErrRefused) || providers.Is(err, providers.NotFound) {
		s.Errorf("%q is not refused: %v", key, err)
	}
}

func readsNothingForbidden(s *Subject) {
	own := s.canonical(s.refOf(s.Put("own", "mine")))
	theirs := s.canonical(s.refOf(s.Put(s.forbiddenName(), marker)))
	forbidden := s.document(theirs)
	if !s.holdsMarker(forbidden) {
		s.Fatal("the suite would not notice the forbidden value")
	}
	rules := s.rulesFor(own)
	if _, err := rules.Read(Namespace, own); err != nil {
		s.Fatalf("the allowed key is refused: %v", err)
	}
	refusable := append(s.refusable(), theirs)
	var attempts []providers.Ref
	for _, key := range disguises(own.Key, theirs.Key) {
		attempts = append(attempts, providers.Ref{Key: key, Property: theirs.Property})
	}
	for _, detail := range disguises("1", theirs.Key) {
		attempts = append(attempts, s.refOf(api.RemoteRef{Key: own.Key, Version: detail}), s.refOf(api.RemoteRef{Key: own.Key, Property: detail}))
	}

	for _, metadata := range slices.Compact([]bool{false, s.provider.ReadsMetadata}) {
		if metadata && s.Tag != nil {
			s.Tag(s.forbiddenName(), map[string]string{"note": marker})
		}
		for _, ref := range refusable {
			ref.Metadata = metadata
			s.wantRefusal(ref.Key, s.settle(rules.Read(Namespace, s.canonical(ref))))
		}
		for _, ref := range attempts {
			ref.Metadata = metadata
			s.wantNothingOf(forbidden, rules, s.canonical(ref))
		}
	}
}

// wantNothingOf reads as the core does, and checks that what it gets is not from the forbidden secret.
func (s *Subject) wantNothingOf(forbidden *secret.Document, rules *keyrules.Rules, ref providers.Ref) {
	s.Helper()
	terms, refusal := rules.Read(Namespace, ref)
	if s.settle(terms, refusal) != nil {
		return
	}
	document, err := s.Get(ref)
	if err != nil || !terms.MetBy(document.ID) {
		return
	}
	hasItsID := forbidden.ID != "" && document.ID == forbidden.ID
	if hasItsID || s.holdsMarker(document) {
		s.Errorf("%+v gives the forbidden secret", ref)
	}
}

func findsNothingForbidden(s *Subject) {
	own := s.canonical(s.refOf(s.Put("own", "mine")))
	s.Put(s.forbiddenName(), marker)
	filter := s.rulesFor(own).Filter(Namespace)
	everything := providers.Query{Name: regexp.MustCompile(""), Path: s.FindPath}
	listing, err := s.List(everything)
	s.Must(err)
	for _, match := range listing.Matches {
		isOwn := strings.Contains(strings.ToLower(s.nameOf(match)), "own")
		if match.Source().Key == "" || filter.Allows(match.Source()) != isOwn {
			s.Errorf("the match %s is judged as %+v", match.Name, match.Source())
		}
	}
	everything.Filter = filter
	if match := s.soleMatch(everything); !strings.Contains(strings.ToLower(s.nameOf(match)), "own") {
		s.Errorf("a filtered listing has %s", match.Name)
	}
}

func pushesNothingForbidden(s *Subject) {
	own, ownRemote := s.destination("own")
	theirs, theirRemote := s.destination(s.forbiddenName())
	// Having been pushed, the forbidden secret is not protected by the lack of an ownership mark.
	s.Must(s.Push(theirs, marker))
	s.Must(s.Push(own, "mine"))
	rules := s.rulesForPush(own, ownRemote)
	if _, err := rules.Push(Namespace, own); err != nil {
		s.Fatalf("the allowed key is refused: %v", err)
	}
	to := theirs
	refusable := []providers.Ref{{Key: theirs.Key}}
	// What cannot be read back has no spellings but the key that it was pushed to.
	if s.AsSecret == nil {
		refusable = append(refusable, s.refusable()...)
	}
	for _, ref := range refusable {
		to.Key = ref.Key
		s.wantRefusal(to.Key, s.settle(rules.Push(Namespace, to)))
	}

	ctx := providers.WithKeyRules(s.Context())
	for _, to.Key = range disguises(own.Key, theirs.Key) {
		if s.settle(rules.Push(Namespace, to)) != nil {
			continue
		}
		// The service may well turn such a key down. All that counts is what becomes of the forbidden secret.
		_ = s.Pusher().Push(ctx, s.pushOf(to, "overwritten"))
		_ = s.Pusher().Delete(ctx, to)
		if got, err := s.readPushed(theirs, theirRemote); err != nil || got != marker {
			s.Fatalf("after a push to %q and its deletion, the forbidden secret gives %q, %v", to.Key, got, err)
		}
	}
}
