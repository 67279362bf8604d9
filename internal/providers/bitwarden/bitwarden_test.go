package bitwarden_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/bitwarden"
	"syncd/internal/providers/bitwarden/bitwardentest"
	"syncd/internal/providers/keyrules"
	"syncd/internal/providers/providertest"
	"syncd/internal/secret"
)

const otherProject = "0b5571f7-21e6-42b7-91c5-3f5ac9793a46"

func TestContract(t *testing.T) { providertest.Run(t, bitwarden.Provider(), bitwardentest.New()) }

func open(t *testing.T) (*providertest.Subject, *bitwardentest.Organization) {
	server := bitwardentest.New()
	s := providertest.NewSubject(t, bitwarden.Provider(), server)
	return s, server.Newest().Data
}

func TestNamesAreThoseOfTheProject(t *testing.T) {
	s, o := open(t)
	elsewhere := o.Add(otherProject, "db", "hush-elsewhere")
	s.WantReadError("db", providers.NotFound, "no secret of this name")
	s.WantValue(elsewhere.ID, "", "hush-elsewhere")

	s.Put("db", "hush")
	s.WantValue("db", "ignored", "hush")
	s.WantMap(s.Batch("db", elsewhere.ID, o.Named("db").ID, "absent"), map[string]string{"db": "hush", elsewhere.ID: "hush-elsewhere", o.Named("db").ID: "hush"})

	o.Add(o.Project, "db", "hush-twin")
	s.Must(s.Connect())
	s.WantReadError("db", providers.Invalid, "2 secrets of the project have this name")
	s.WantMap(s.Batch("db"), nil)
}

func TestOneListingServesManyReads(t *testing.T) {
	s, _ := open(t)
	s.Put("a", "1")
	s.Put("b", "2")
	s.WantValue("a", "", "1")
	sent := s.RequestsDuring(func() {
		s.Put("b", "3")
		s.WantValue("b", "", "3")
		s.WantMap(s.Batch("a", "b"), map[string]string{"a": "1", "b": "3"})
	})
	if len(sent) != 2 {
		t.Errorf("a read and a batch took %q", sent)
	}
}

func TestAnOldListingMisleadsNoRead(t *testing.T) {
	s, o := open(t)
	s.Put("db", "first")
	s.WantValue("db", "", "first")

	s.Remove("db")
	s.Put("db", "made again")
	s.WantMap(s.Batch("db"), map[string]string{"db": "made again"})

	o.Named("db").Name = "old-db"
	s.Put("db", "took the name")
	s.WantMap(s.Batch("db"), nil)
	s.WantValue("db", "", "took the name")
}

func TestLostAccessIsNoMissingSecret(t *testing.T) {
	s, o := open(t)
	s.WantWorking()
	id := o.Named("db").ID
	o.Revoked = o.Project
	s.WantReadError("db", providers.PermissionDenied, "no secret at all in the project")
	s.WantReadError(id, providers.PermissionDenied, "not found or not allowed")
	s.WantFindError(providers.Query{}, providers.PermissionDenied, "no secret at all")

	o.Add(otherProject, "still visible", "hush")
	s.WantReadError("db", providers.PermissionDenied, "no secret at all in the project")
	s.Must(s.Connect())
	s.WantFindError(providers.Query{}, providers.PermissionDenied, "no secret at all in the project")
	s.WantError(s.Delete(providers.Destination{Key: "db"}), providers.PermissionDenied, "no secret at all in the project")
}

func TestAFindNoticesThatAnotherProjectHasGone(t *testing.T) {
	s, o := open(t)
	here := o.Add(o.Project, "shop-api", "here")
	there := o.Add(otherProject, "shop-db", "hush")
	shop := providers.Query{Name: regexp.MustCompile("^shop")}
	s.WantFound(shop, map[string]string{here.ID: "here", there.ID: "hush"})

	o.Revoked = otherProject
	s.WantFindError(shop, providers.PermissionDenied, otherProject)
	s.WantFound(providers.Query{Name: regexp.MustCompile("api")}, map[string]string{here.ID: "here"})

	// Any other secret of the project shows that the match was deleted.
	o.Revoked = ""
	o.Secrets = o.Secrets[:len(o.Secrets)-1]
	o.Add(otherProject, "unrelated", "hush")
	s.WantFound(shop, map[string]string{here.ID: "here"})
}

func TestDeletingTheLastSecretCanBeRepeated(t *testing.T) {
	s, o := open(t)
	for range 2 {
		s.Must(s.Delete(providers.Destination{Key: "neighbour"}))
	}
	if len(o.Secrets) > 0 {
		t.Error("the secret is still there")
	}
}

func TestFailuresOfTheBridge(t *testing.T) {
	const upstream = "API error: Received error message from server: "
	for _, c := range []struct {
		status int
		body   string
		class  providers.Class
		text   string
	}{
		{400, upstream + `[429 Too Many Requests] {"message":"Slow down! hush"}`, providers.Throttled, "fewer requests"},
		{500, "Slow down! Too many requests. Try again in 1s.", providers.Throttled, "fewer requests"},
		{400, upstream + `[400 Bad Request] {"error":"invalid_client"}`, providers.PermissionDenied, "wrong, expired or revoked"},
		{400, upstream + "[404 Not Found] <html>hush</html>", providers.PermissionDenied, "apiURL"},
		{400, upstream + "[502 Bad Gateway] hush", providers.Unavailable, "Bitwarden answered 502"},
		{400, "Access token is not in a valid format: hush", providers.PermissionDenied, "not the access token"},
		{400, "error sending request for url (https://hush)", providers.Unavailable, "cannot reach Bitwarden"},
		{404, "404 page not found", providers.Invalid, "bitwardenServerSDKURL"},
		{200, `{}`, providers.Unavailable, "the reply has no data"},
		{200, `{"data":[{"id":"1","key":"db"}],"hush"`, providers.Unavailable, "not the JSON"},
	} {
		t.Run(c.body, func(t *testing.T) {
			s, _ := open(t)
			s.Answer(providertest.AnyPath, c.status, c.body)
			s.WantReadError("db", c.class, c.text)
		})
	}
}

func TestAPartialReplyFails(t *testing.T) {
	s, _ := open(t)
	s.Put("db", "hush")
	s.Answer("/rest/api/1/secrets-by-ids", http.StatusOK, `{"data":[]}`)
	s.WantReadError("db", providers.Unavailable, "the reply has no secret")
	s.WantFindError(providers.Query{}, providers.Unavailable, "the reply has no secret")
}

func TestTheBridgeIsToldWhereBitwardenIs(t *testing.T) {
	s, _ := open(t)
	s.Store.Bitwarden.APIURL = "https://api.bitwarden.test/"
	s.Store.Bitwarden.IdentityURL = "https://identity.bitwarden.test"
	headers := make(chan http.Header, 1)
	s.Handle(providertest.AnyPath, func(w http.ResponseWriter, r *http.Request) {
		headers <- r.Header
		providertest.OK(providertest.JSON{"data": []string{}}).Write(w)
	})
	s.Must(s.Connect())
	got := <-headers
	if got.Get("Warden-Api-Url") != "https://api.bitwarden.test" || got.Get("Warden-Identity-Url") != "https://identity.bitwarden.test" {
		t.Errorf("got %v", got)
	}
}

func TestAWrongOrganizationStopsNoReadByID(t *testing.T) {
	s, o := open(t)
	s.Put("db", "hush")
	s.Store.Bitwarden.OrganizationID = otherProject
	s.WantError(s.Connect(), providers.Inconclusive, "organizationID")
	s.WantValue(o.Named("db").ID, "", "hush")
}

func TestExtract(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        map[string]string
		wantError   string
	}{
		{name: "JSON", value: `{"user": "a", "port": 5432, "on": true, "none": null, "list": ["a", "b"]}`, want: map[string]string{"user": "a", "port": "5432", "on": "true", "none": "<nil>", "list": "[a b]"}},
		{name: "YAML from an editor", value: "\uFEFFuser: a\r\nnested:\r\n  b: 1\r\n  a: x\r\n", want: map[string]string{"user": "a", "nested": "a: x\nb: 1"}},
		{name: "numbers", value: "{long: 123456789012345678901234567890, fine: 0.12345678901234567890123, short: 1.50}", want: map[string]string{"long": "123456789012345678901234567890", "fine": "0.12345678901234567890123", "short": "1.5"}},
		{name: "an alias", value: "{a: &x one, b: *x}", want: map[string]string{"a": "one", "b": "one"}},
		{name: "plain text", value: "hush", wantError: "not a YAML or JSON map"},
		{name: "broken", value: "a: [hush", wantError: "not a YAML or JSON map"},
		{name: "a repeated key", value: "{hush: 1, hush: 2}", wantError: "a key is repeated"},
		{name: "an alias in its own anchor", value: "a: &x [*x]", wantError: "exceeds the limits"},
		{name: "many aliases", value: "a: &x " + strings.Repeat("hush", 1000) + "\nb: [" + strings.Repeat("*x,", 1000) + "]", wantError: "exceeds the limits"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, _ := open(t)
			ref := providers.Ref{Key: s.Put("db", c.value).Key}
			if c.wantError == "" {
				s.WantExtract(ref, "", c.want)
				return
			}
			document, err := s.Get(ref)
			s.Must(err)
			_, err = document.Extract("")
			s.WantError(providers.WithClass(providers.Invalid, err), providers.Invalid, c.wantError)
		})
	}
}

func TestFindSpansProjectsAndGivesIDs(t *testing.T) {
	s, o := open(t)
	here := o.Add(o.Project, "shop-db", "here")
	there := o.Add(otherProject, "shop-db", "there")
	query := providers.Query{Name: regexp.MustCompile("^shop")}
	s.WantFound(query, map[string]string{here.ID: "here", there.ID: "there"})

	rules, err := keyrules.Parse(map[string]string{api.AnnotationAllowKeys: "shop-*"}, bitwarden.Provider(), &s.Store)
	s.Must(err)
	query.Filter = rules.Filter(providertest.Namespace)
	s.WantFound(query, map[string]string{here.ID: "here"})
}

func TestPushUpdatesTheNoteInPlace(t *testing.T) {
	s, o := open(t)
	for _, step := range []struct {
		metadata, wantNote string
		wantWrites         int
	}{
		{`{"note":"one"}`, "one", 1},
		{`{"note":"two"}`, "two", 2},
		{``, "two", 2},
		{`{"note":""}`, "", 3},
	} {
		s.Must(s.Push(providers.Destination{Key: "db", Metadata: json.RawMessage(step.metadata)}, "hush"))
		if got := o.Named("db"); got.Note != step.wantNote || got.Writes != step.wantWrites {
			t.Errorf("%s gave %+v", step.metadata, got)
		}
	}
	s.WantError(s.Push(providers.Destination{Key: "db", Metadata: json.RawMessage(`{"note":1}`)}, "hush"), providers.InvalidSpec, "metadata.note")
}

func TestWritesWithoutAccessFail(t *testing.T) {
	s, o := open(t)
	s.Put("db", "hush")
	o.ReadOnly = true
	s.WantError(s.Push(providers.Destination{Key: "db"}, "hush-new"), providers.PermissionDenied, "UpdateSecret")
	s.WantError(s.Delete(providers.Destination{Key: "db"}), providers.PermissionDenied, "write access")
}

func TestBadSpecs(t *testing.T) {
	for field, spoil := range map[string]func(*api.BitwardenProvider){
		"bitwardenServerSDKURL": func(spec *api.BitwardenProvider) { spec.BridgeURL = "" },
		"apiURL":                func(spec *api.BitwardenProvider) { spec.APIURL = "api.bitwarden.test" },
		"organizationID":        func(spec *api.BitwardenProvider) { spec.OrganizationID = "shop" },
		"projectID":             func(spec *api.BitwardenProvider) { spec.ProjectID = "" },
	} {
		t.Run(field, func(t *testing.T) {
			s, _ := open(t)
			spoil(s.Store.Bitwarden)
			s.WantRefusal(field)
		})
	}
}

func TestAPropertyThatNamesAPartFails(t *testing.T) {
	s, _ := open(t)
	s.Put("db", `{"user":"a","admin":{"password":"hush"}}`)
	document := s.WantExtract(providers.Ref{Key: "db"}, "ignored", map[string]string{"user": "a", "admin": "password: hush"})
	if _, err := document.Property("user"); !errors.Is(err, secret.ErrCannotNarrow) {
		t.Errorf("a data entry gave %v", err)
	}
	if _, err := document.Extract("admin"); !errors.Is(err, secret.ErrCannotNarrow) {
		t.Errorf("an extract gave %v", err)
	}
}
