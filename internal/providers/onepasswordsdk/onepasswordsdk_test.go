package onepasswordsdk_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	op "github.com/1password/onepassword-sdk-go"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/onepasswordsdk"
	"syncd/internal/providers/onepasswordsdk/onepasswordsdktest"
	"syncd/internal/providers/providertest"
	"syncd/internal/secret"
)

func TestMain(m *testing.M) {
	onepasswordsdktest.ServeIfWorker()
	os.Exit(m.Run())
}

var (
	// shared gives all tests one worker, as the daemon does its stores.
	shared = onepasswordsdk.Provider()
	field  = onepasswordsdktest.Field
)

// steppedClock moves on a little at each look, and otherwise only when a test says so.
type steppedClock struct{ elapsed atomic.Int64 }

func (c *steppedClock) Now() time.Time                  { return time.Unix(1e9, c.elapsed.Add(1)) }
func (c *steppedClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c *steppedClock) step(by time.Duration)           { c.elapsed.Add(int64(by)) }

func providerWith(clock *steppedClock) providers.Provider {
	provider := shared
	provider.New = func(ctx context.Context, spec *api.Provider, env *providers.Env) (providers.Client, error) {
		env.Clock = clock
		return shared.New(ctx, spec, env)
	}
	return provider
}

// patientBackend sits out the pause that follows each fault.
type patientBackend struct {
	server *onepasswordsdktest.Server
	clock  *steppedClock
}

func (b patientBackend) NewAccount(t testing.TB) *providertest.Account {
	account := b.server.NewAccount(t)
	fail := account.Fail
	account.Fail = func(class providers.Class) func() {
		restore := fail(class)
		return func() {
			restore()
			b.clock.step(time.Hour)
		}
	}
	return account
}

func TestContract(t *testing.T) {
	clock := &steppedClock{}
	providertest.Run(t, providerWith(clock), patientBackend{onepasswordsdktest.New(t), clock})
}

// subject is a store that has passed its check.
type subject struct {
	*providertest.Subject
	server *onepasswordsdktest.Server
	clock  *steppedClock
}

func open(t *testing.T, edits ...func(*api.OnePasswordSDKProvider)) *subject {
	s := &subject{server: onepasswordsdktest.New(t), clock: &steppedClock{}}
	s.Subject = providertest.NewSubject(t, providerWith(s.clock), s.server)
	for _, edit := range edits {
		edit(s.Store.OnePasswordSDK)
	}
	s.Must(s.Connect())
	s.wantCalls("vaults")
	return s
}

// with gives access to the vault, under the lock of its server.
func (s *subject) with(use func(*onepasswordsdktest.Vault)) {
	s.server.Lock()
	defer s.server.Unlock()
	use(s.server.Newest().Data)
}

func (s *subject) add(item op.Item) (id string) {
	s.with(func(v *onepasswordsdktest.Vault) {
		added := v.Add(item.Title)
		item.ID, item.VaultID = added.ID, added.VaultID
		*added = item
	})
	return item.ID
}

func (s *subject) upload(name, content string) (file op.FileAttributes) {
	s.with(func(v *onepasswordsdktest.Vault) { file = v.Upload(name, content) })
	return file
}

func (s *subject) refuse(call string, status int) {
	s.with(func(v *onepasswordsdktest.Vault) { v.Refusals[call] = status })
}

// takeCalls gives the requests since it was last called.
func (s *subject) takeCalls() (calls []string) {
	s.with(func(v *onepasswordsdktest.Vault) { calls, v.Calls = v.Calls, nil })
	return calls
}

func (s *subject) wantCalls(want string) {
	s.Helper()
	if got := strings.Join(s.takeCalls(), " "); got != want {
		s.Errorf("the requests were %q, want %q", got, want)
	}
}

func (s *subject) wantExtract(key, property string, want map[string]string) {
	s.Helper()
	s.WantExtract(providers.Ref{Key: key, Property: property}, property, want)
}

func TestAPropertyWithinAReferenceFails(t *testing.T) {
	s := open(t)
	s.add(op.Item{Title: "db", Fields: []op.ItemField{field("config", `{"user":"a","password":"hush"}`)}})
	if _, err := s.Read("db/config", "user"); !errors.Is(err, secret.ErrCannotNarrow) {
		t.Errorf("the read gave %v", err)
	}
}

func TestReferences(t *testing.T) {
	s := open(t)
	id := s.add(op.Item{Title: "Shop DB", Fields: []op.ItemField{field("password", "hush")}})
	for _, key := range []string{"Shop DB/password", "shop db/admin/PASSWORD", id + "/password?attribute=value"} {
		s.WantValue(key, "ignored", "hush")
		s.wantCalls("resolve")
	}
	s.WantReadError("gone/password", providers.NotFound, "no item")
	s.WantReadError("Shop DB/gone", providers.Invalid, "no such field")
	s.takeCalls()
	for _, key := range []string{"x/../password", "x/%2e%2e/password", "/Shop DB/password", "a/b/c/d"} {
		s.WantReadError(key, providers.Invalid, "ITEM/FIELD")
		s.wantCalls("list")
	}
	_, err := s.Get(providers.Ref{Key: "Shop DB/password", Version: "1"})
	s.WantError(err, providers.InvalidSpec, "version")
}

func TestExtract(t *testing.T) {
	s := open(t)
	attached := []op.ItemFile{{Attributes: s.upload("ca.crt", "attached")}}
	s.add(op.Item{Title: "shop/db", Fields: []op.ItemField{field("user", "a"), field("password", "b"), field("", "untitled")}, Files: attached})
	s.add(op.Item{Title: "bundle", Category: op.ItemCategoryDocument, Fields: []op.ItemField{field("note", "n")}, Files: attached, Document: new(s.upload("own", "x"))})
	s.add(op.Item{Title: "plain", Category: op.ItemCategoryDocument, Document: new(s.upload("config", "own"))})

	s.wantExtract("shop/db", "", map[string]string{"user": "a", "password": "b"})
	s.wantCalls("resolve list get")
	s.wantExtract("shop/db", "user", map[string]string{"user": "a"})
	s.wantExtract("shop/db", "absent", nil)
	s.wantExtract("shop/db", "file/", map[string]string{"ca.crt": "attached"})
	s.wantExtract("bundle", "", map[string]string{"ca.crt": "attached"})
	s.wantExtract("bundle", "field/note", map[string]string{"note": "n"})
	s.wantExtract("plain", "", map[string]string{"config": "own"})
}

func TestWhatIsAmbiguousOrTooLargeFails(t *testing.T) {
	s := open(t)
	s.add(op.Item{Title: "twin", Fields: []op.ItemField{field("user", "hush")}})
	s.add(op.Item{Title: "twin", Fields: []op.ItemField{field("user", "hush")}})
	s.add(op.Item{Title: "double", Fields: []op.ItemField{field("a", "hush1"), field("a", "hush2")}})
	s.add(op.Item{Title: "large", Category: op.ItemCategoryDocument, Document: &op.FileAttributes{Name: "dump", Size: 3 << 20}})
	s.WantReadError("twin", providers.Invalid, "2 items of the vault have this title")
	s.WantReadError("double", providers.Invalid, `several fields or files named "a"`)
	s.WantReadError("large", providers.Invalid, "exceed the limit of 2 MiB")
	s.WantFindError(providers.Query{Path: "twin"}, providers.Invalid, `both have "user"`)
	s.WantFindError(providers.Query{Tags: map[string]string{"env": "prod"}}, providers.InvalidSpec, "find.tags")
}

func TestAPartialReadIsNoMissingItem(t *testing.T) {
	s := open(t)
	id := s.add(op.Item{Title: "db", Fields: []op.ItemField{field("password", "hush")}})
	s.with(func(v *onepasswordsdktest.Vault) { v.Unreadable = id })
	s.WantReadError("db", providers.Unavailable, "only a part")
	s.clock.step(time.Hour)
	s.WantFindError(providers.Query{}, providers.Unavailable, "only a part")

	s.clock.step(time.Hour)
	s.with(func(v *onepasswordsdktest.Vault) { v.Items = nil })
	s.WantReadError("db", providers.Invalid, "no item at all")
	s.WantReadError("db/password", providers.Invalid, "no item at all")
	s.WantFindError(providers.Query{}, providers.Invalid, "no item at all")
}

func TestAnOldListingMisleadsNoRead(t *testing.T) {
	s := open(t)
	s.Put("db", "first")
	s.wantExtract("db", "", map[string]string{"db": "first"})
	s.with(func(v *onepasswordsdktest.Vault) { v.Titled("db").Title = "old db" })
	s.Put("db", "second")
	s.wantExtract("db", "", map[string]string{"db": "second"})
}

func TestEnvironment(t *testing.T) {
	s := open(t, func(spec *api.OnePasswordSDKProvider) {
		spec.Vault = ""
		spec.Environment = onepasswordsdktest.EnvironmentID
	})
	s.with(func(v *onepasswordsdktest.Vault) {
		v.Variables = []op.EnvironmentVariable{{Name: "USER", Value: "a"}, {Name: "PASSWORD", Value: "b"}}
	})
	s.WantMap(s.Batch("USER", "PASSWORD"), map[string]string{"USER": "a", "PASSWORD": "b"})
	s.wantCalls("variables")
	document := s.WantValue("USER", "", "a")
	s.wantExtract("ignored", "", map[string]string{"USER": "a", "PASSWORD": "b"})
	s.wantExtract("ignored", "USER", map[string]string{"USER": "a"})
	if _, err := s.Read("ABSENT", ""); !errors.Is(err, secret.ErrNoProperty) || !document.MissIsNotFound {
		t.Errorf("a missing variable gave %v", err)
	}
	s.WantFound(providers.Query{Name: regexp.MustCompile("^P")}, map[string]string{"PASSWORD": "b"})
	s.WantFindError(providers.Query{Path: "a"}, providers.InvalidSpec, "find.path")
	s.WantError(s.Push(providers.Destination{Key: "USER"}, "hush"), providers.InvalidSpec, "read-only")
	s.refuse("variables", http.StatusNotFound)
	s.WantReadError("USER", providers.Invalid, "hidden from the service account")
}

func TestBadStores(t *testing.T) {
	s := open(t)
	spec := s.Store.OnePasswordSDK
	spec.Vault = "Staging"
	s.WantError(s.Connect(), providers.Invalid, "sees no vault")
	s.SetCredential("token", "hush")
	s.WantError(s.Connect(), providers.PermissionDenied, "token is malformed")
	spec.Cache = &api.OnePasswordCache{TTL: "5 minutes"}
	s.WantRefusal("cache.ttl")
	spec.Environment = "both"
	s.WantRefusal("either vault or environment")
}
