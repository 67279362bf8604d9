package akeyless_test

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"testing"

	"syncd/internal/providers"
	"syncd/internal/providers/akeyless"
	"syncd/internal/providers/akeyless/akeylesstest"
	"syncd/internal/providers/providertest"
	"syncd/internal/secret"
)

func TestContract(t *testing.T) { providertest.Run(t, akeyless.Provider(), akeylesstest.New()) }

func open(t *testing.T) (*providertest.Subject, *akeylesstest.Vault) {
	server := akeylesstest.New()
	s := providertest.NewSubject(t, akeyless.Provider(), server)
	vault := server.Newest().Data
	return s, vault
}

func TestTypes(t *testing.T) {
	s, vault := open(t)
	// Each item replaces the one before, so the type that the client remembers for the name is outdated.
	for _, test := range []struct{ itemType, stored, want string }{
		{akeylesstest.Static, `{"b": 1}`, `{"b": 1}`},
		{"DYNAMIC_SECRET", `{"user": "<u>", "id": 9007199254740993}`, `{"id":9007199254740993,"user":"\u003cu\u003e"}`},
		{"ROTATED_SECRET", `{"value": {"payload": "text", "target_value": {}}}`, `text`},
		{"ROTATED_SECRET", `{"value": {"target_value": {"b": 1, "a": 2}}}`, `{"a":2,"b":1}`},
		{"ROTATED_SECRET", `{"value": {"target_value": "42 is how this text starts"}}`, `42 is how this text starts`},
		{"ROTATED_SECRET", `{"value": {"username": "u", "password": "p"}}`, `{"password":"p","username":"u"}`},
		{"ROTATED_SECRET", `{"username": "u", "password": "p"}`, `{"password":"p","username":"u"}`},
		{"CERTIFICATE", `{"private_key_pem": "k\n", "certificate_pem": "c", "other": 1}`, `{"certificate_pem":"c","private_key_pem":"k\n"}`},
	} {
		vault.Items["/item"] = &akeylesstest.Item{Type: test.itemType, Versions: []string{test.stored}}
		s.WantValue("/item", "", test.want)
	}
	vault.Items["/item"].Type = "AES256GCM"
	s.WantReadError("/item", providers.Invalid, "AES256GCM")
	s.Put("empty", "")
	s.WantReadError("/empty", providers.Invalid, "empty")
	if _, err := s.Read("/empty", ""); !errors.Is(err, providers.ErrEmptyValue) {
		t.Errorf("a find would not skip an empty secret: %v", err)
	}
	vault.Items["/item"] = &akeylesstest.Item{Type: "ROTATED_SECRET", Versions: []string{"{}"}}
	s.WantReadError("/item", providers.Unavailable, "the reply is empty")
}

func TestVersionsAndCache(t *testing.T) {
	s, vault := open(t)
	s.Put("db", "one")
	s.Put("db", "two")
	for version, want := range map[string]string{"1": "one", "0": "two", "latest": "two"} {
		s.WantValueAt(providers.Ref{Key: "db", Version: version}, "", want)
	}
	_, err := s.Get(providers.Ref{Key: "db", Version: "v1"})
	s.WantError(err, providers.InvalidSpec, "version")
	vault.Items["/db"].Cached = "stale"
	s.WantValue("db", "", "stale")
	s.Store.Akeyless.IgnoreCache = true
	s.Must(s.Connect())
	s.WantValue("db", "", "two")
}

func TestRefreshTakesOneRequest(t *testing.T) {
	s, vault := open(t)
	s.Put("a", "1")
	s.Put("b", "2")
	vault.Items["/lease"] = &akeylesstest.Item{Type: "DYNAMIC_SECRET", Versions: []string{"{}"}}
	batch := func() { s.WantMap(s.Batch("a", "b", "lease"), map[string]string{"a": "1", "b": "2"}) }
	batch()
	if sent := s.RequestsDuring(batch); len(sent) != 1 {
		t.Errorf("a batch sent %q", sent)
	}
	if sent := s.RequestsDuring(func() { s.WantValue("a", "", "1") }); len(sent) != 1 {
		t.Errorf("a read sent %q", sent)
	}
	s.Remove("b")
	s.WantMap(s.Batch("a", "b"), nil)
	s.WantReadError("b", providers.NotFound, "no such item")
	s.WantMap(s.Batch("a", "b"), map[string]string{"a": "1"})
}

func TestDenialIsNoDeadSession(t *testing.T) {
	s, vault := open(t)
	vault.Items["/db"] = &akeylesstest.Item{Denied: true}
	s.WantReadError("db", providers.PermissionDenied, "roles")
	s.Expire()
	s.WantReadError("db", providers.Unauthenticated, "session")
}

func TestFind(t *testing.T) {
	s, vault := open(t)
	for name, tags := range map[string][]string{"/app/a": {"x", "y"}, "/app/sub/b": {"y"}, "/app/c": nil, "/apple": {"x"}, "/other/app/d": {"x"}} {
		vault.Items[name] = &akeylesstest.Item{Type: akeylesstest.Static, Tags: tags, Versions: []string{"v"}}
	}
	s.WantFound(providers.Query{Path: "app", Tags: map[string]string{"1": "x", "2": "y"}}, map[string]string{"/app/a": "v"})
	s.WantFound(providers.Query{Name: regexp.MustCompile("/[cd]$"), Tags: map[string]string{"1": "x"}}, map[string]string{"/other/app/d": "v"})
	s.WantFindError(providers.Query{Tags: map[string]string{"x": ""}}, providers.InvalidSpec, "must not be empty")
}

func TestPush(t *testing.T) {
	s, vault := open(t)
	whole := providers.Destination{Key: "db"}
	s.Must(s.Pusher().Push(t.Context(), providers.Push{Destination: whole, SecretKey: "a", Data: secret.Map{"a": []byte("1"), "b": []byte("2")}}))
	s.WantValue("db", "", `{"a":"1"}`)
	s.Must(s.Pusher().Push(t.Context(), providers.Push{Destination: whole, Data: secret.Map{"b": []byte("2")}}))
	vault.Items["/db"].Cached = `{"stale":""}`
	s.Must(s.Push(providers.Destination{Key: "db", Property: "c.d"}, "3"))
	s.Must(s.Delete(providers.Destination{Key: "db", Property: "a"}))
	vault.Items["/db"].Cached = ""
	s.WantValue("db", "", `{"b":"2","c.d":"3"}`)
	s.WantError(s.Push(whole, "\xff"), providers.Invalid, "UTF-8")
	s.Must(s.Delete(whole))
	s.WantReadError("db", providers.NotFound, "")
}

func TestGatewayAddress(t *testing.T) {
	for address, want := range map[string][]string{
		"https://api.akeyless.io/":    {"POST api.akeyless.io/auth"},
		"https://gateway.test/v2":     {"POST gateway.test/v2/auth"},
		"https://gateway.test/api":    {"POST gateway.test/api", "POST gateway.test/api/auth"},
		"https://gateway.test/portal": {"POST gateway.test/portal", "POST gateway.test/v2/auth"},
	} {
		s, _ := open(t)
		s.Answer("/api", http.StatusBadRequest, `{"error":"unknown command"}`)
		s.Store.Akeyless.GatewayURL = address
		s.Must(s.Connect())
		if sent := s.Requests(""); !slices.Equal(sent, want) {
			t.Errorf("%s led to %q; want %q", address, sent, want)
		}
	}
}

func TestOtherServiceIsNoLogin(t *testing.T) {
	s := providertest.NewSubject(t, akeyless.Provider(), akeylesstest.New())
	s.Answer(providertest.AnyPath, http.StatusOK, `{}`)
	s.WantError(s.Connect(), providers.Unavailable, "no token")
}

func TestProxysNotFoundIsNoMissingItem(t *testing.T) {
	s, _ := open(t)
	s.Must(s.Connect())
	s.Handle(providertest.AnyPath, http.NotFound)
	s.WantReadError("db", providers.Invalid, "akeylessGWApiURL")
}
