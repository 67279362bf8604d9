package vendors

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/infisical/go-sdk/packages/models"

	"syncd/internal/providers"
	"syncd/internal/providers/infisical"
	"syncd/internal/providers/infisical/infisicaltest"
	"syncd/internal/providers/providertest"
)

// infisicalCalls gives the fields of each call of Infisical's SDK, by method and path, and whether each is
// required. It reads the SDK's source, because its Azure and Google logins cannot run without those clouds.
func infisicalCalls(t *testing.T) map[string]map[string]bool {
	root, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/infisical/go-sdk").Output()
	providertest.Must(t, err)
	var source []byte
	for _, part := range []string{"auth", "secrets"} {
		files, err := filepath.Glob(filepath.Join(string(bytes.TrimSpace(root)), "packages", "api", part, "*.go"))
		providertest.Must(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			providertest.Must(t, err)
			source = append(source, text...)
		}
	}
	calls := map[string]map[string]bool{}
	call := regexp.MustCompile(`(?s)func Call[^\n]*request (\w+)\).*?(Get|Post|Patch|Delete)\((?:fmt\.Sprintf\()?"(/v[^"]+)"`)
	for _, found := range call.FindAllStringSubmatch(string(source), -1) {
		fields := map[string]bool{}
		request := regexp.MustCompile(`(?s)type ` + found[1] + ` struct \{.*?\n\}`).Find(source)
		for _, tag := range regexp.MustCompile(`json:"(\w+)(,omitempty)?"`).FindAllStringSubmatch(string(request), -1) {
			fields[tag[1]] = tag[2] == ""
		}
		calls[strings.ToUpper(found[2])+" /api"+found[3]] = fields
	}
	return calls
}

// fieldsSent gives the names in a request's query and JSON body.
func fieldsSent(t *testing.T, r *http.Request) []string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	var fields map[string]json.RawMessage
	if len(body) > 0 && json.Unmarshal(body, &fields) != nil {
		t.Errorf("the body of %s is not a JSON object", r.URL.Path)
	}
	return slices.AppendSeq(slices.Collect(maps.Keys(r.URL.Query())), maps.Keys(fields))
}

func TestInfisicalSDKSendsWhatTheProviderDoes(t *testing.T) {
	calls := infisicalCalls(t)
	fake := infisicaltest.New()
	s := providertest.NewSubject(t, infisical.Provider(), fake)
	s.Env.Policy.PodCredentials = providers.ScopeAll
	fake.Newest().Data.Organization = "sub"
	s.Store.Infisical.SecretsScope.OrganizationSlug = "sub"
	used := map[string]bool{}
	s.Handle(providertest.AnyPath, func(w http.ResponseWriter, r *http.Request) {
		defer fake.ServeHTTP(w, r)
		// The SDK has no call for projects.
		if !strings.HasPrefix(r.URL.Path, "/api/") || strings.Contains(r.URL.Path, "/slug/") {
			return
		}
		route := r.Method + " " + strings.Replace(r.URL.Path, "/raw/DB", "/raw/%s", 1)
		used[route] = true
		sent := fieldsSent(t, r)
		for _, field := range sent {
			// The API has this parameter, with which a check reads no value, and the SDK does not use it.
			if _, known := calls[route][field]; !known && field != "viewSecretValue" {
				t.Errorf("the SDK has no %s in %s", field, route)
			}
		}
		for field, required := range calls[route] {
			if required && r.Method != http.MethodGet && !slices.Contains(sent, field) {
				t.Errorf("%s lacks %s", route, field)
			}
		}
	})
	for _, auth := range infisicaltest.Methods(s, fake.Newest()) {
		s.Store.Infisical.Auth = auth
		s.Must(s.Connect())
	}
	to := providers.Destination{Key: "DB"}
	s.Must(s.Push(to, "one"))
	s.Must(s.Push(to, "two"))
	s.WantFound(providers.Query{}, map[string]string{"DB": "two"})
	s.Must(s.Delete(to))
	s.Client().(providers.Closer).Close(t.Context())
	if want := 8 + 1 + 5; len(used) != want {
		t.Errorf("it used %q, want the eight logins, the logout, and five calls on secrets", slices.Sorted(maps.Keys(used)))
	}
}

func TestInfisicalSDKReadsTheFake(t *testing.T) {
	fake := infisicaltest.New()
	fake.NewAccount(t).Put("DB", "own")
	tenant := fake.Newest()
	tenant.Data.Imported = map[string]string{"CA": "imported"}
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/v3/secrets/raw?workspaceSlug=web&environment=prod&include_imports=true", nil)
	request.Header.Set("Authorization", "Bearer "+tenant.Password)
	reply := httptest.NewRecorder()
	fake.ServeHTTP(reply, request)

	var listing struct {
		Secrets []struct {
			models.Secret
			SecretValueHidden bool // The API has it, and the SDK ignores it.
		}
		Imports []models.SecretImport
	}
	decoder := json.NewDecoder(reply.Body)
	decoder.DisallowUnknownFields()
	providertest.Must(t, decoder.Decode(&listing))
	own := listing.Secrets[0]
	if own.ID == "" || own.Version == 0 || own.SecretPath+own.SecretKey != "/DB" || own.SecretValue != "own" || listing.Imports[0].Secrets[0].SecretValue != "imported" {
		t.Errorf("got %+v", listing)
	}
}
