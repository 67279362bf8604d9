// Package infisicaltest is a fake server for Infisical's secrets API, written from its reference.
package infisicaltest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
)

// Every account has this project and environment.
const (
	projectSlug = "web"
	ProjectID   = "7e2f1a4c"
	environment = "prod"
	// importedEnvironment is the one whose root folder the root folder imports.
	importedEnvironment = "shared"
)

// Environment is the secrets of one environment.
type Environment struct {
	// Secrets are by full path, such as /app/NAME. A folder exists while there is one in or below it.
	Secrets map[string]string
	// Imported are the secrets that the root folder imports, by name.
	Imported map[string]string
	// ImportDenied says that the identity has no right to the source of Imported.
	ImportDenied bool
	// Hidden is the path of a secret whose value the identity may not read.
	Hidden string
	// AzureResource is the audience that an Azure login must have, if that is not the default.
	AzureResource string
	// Organization is the slug that a login must name.
	Organization  string
	NeedsApproval bool
	// SkipsEncoding is the skipMultilineEncoding of the last write.
	SkipsEncoding bool

	id       string
	writes   map[string]int
	comments map[string]string
}

// Server is the fake server.
type Server struct {
	*providertest.Server[Environment]
}

// New returns a fake server for Infisical Cloud. A tenant's ID is that of its identity. Its password
// serves as its client secret, its Kubernetes token and its access token.
func New() *Server {
	s := &Server{providertest.NewServer[Environment](providertest.Dialect{Hosts: []string{"infisical.com"}, Token: (*providertest.Request).BearerToken, Refuse: refuse})}
	s.Handle("POST /api/v1/auth/universal-auth/login", s.login("clientId", "clientSecret"))
	s.Handle("POST /api/v1/auth/kubernetes-auth/login", s.login("identityId", "jwt"))
	s.addLogins()
	s.Handle("POST /api/v1/auth/token/revoke", func(r *providertest.Request) providertest.Reply {
		s.Logout(r.Field("accessToken").Str)
		return providertest.OK(providertest.JSON{"message": "Successfully revoked access token"})
	})
	for _, route := range []string{"GET /api/v1/projects/slug/", "GET /api/v2/workspace/"} {
		s.Route(route+projectSlug, func(*Environment, *providertest.Request) providertest.Reply {
			return providertest.OK(providertest.JSON{"id": ProjectID, "slug": projectSlug})
		})
	}
	s.Route("GET /api/v3/secrets/raw", (*Environment).read)
	s.Route("GET /api/v3/secrets/raw/{name}", (*Environment).read)
	s.Route("/api/v3/secrets/raw/{name}", (*Environment).write)
	return s
}

// NewAccount implements providertest.Backend.
func (s *Server) NewAccount(t testing.TB) *providertest.Account {
	e := &Environment{Secrets: map[string]string{}, id: rand.Text(), writes: map[string]int{}, comments: map[string]string{}}
	_, account := s.AddTenant(t, e)
	auth := &api.InfisicalUniversalAuth{
		ClientID:     providertest.CredentialRef(providertest.IDKey),
		ClientSecret: providertest.CredentialRef(providertest.PasswordKey),
	}
	account.Store.Infisical = &api.InfisicalProvider{
		Auth:         api.InfisicalAuth{Universal: auth},
		SecretsScope: api.InfisicalScope{ProjectSlug: projectSlug, EnvironmentSlug: environment},
	}
	account.NoOwnershipMark = true
	account.Spellings = func(name string) []providers.Ref { return []providers.Ref{{Key: "/" + name}} }
	account.Put = func(name, value string) api.RemoteRef {
		s.Lock()
		defer s.Unlock()
		e.Secrets["/"+name] = value
		e.writes["/"+name]++
		return api.RemoteRef{Key: name}
	}
	account.Remove = func(name string) {
		s.Lock()
		defer s.Unlock()
		delete(e.Secrets, "/"+name)
	}
	account.Versions = func(name string) int {
		s.Lock()
		defer s.Unlock()
		return e.writes["/"+name]
	}
	return account
}

func failure(status int, name, message string) providertest.Reply {
	return providertest.Reply{Status: status, Body: providertest.JSON{"reqId": "req-" + rand.Text(), "statusCode": status, "error": name, "message": message}}
}

func refuse(status int) providertest.Reply {
	if status == http.StatusUnauthorized {
		return failure(http.StatusForbidden, "TokenError", "Your token has expired. Please re-authenticate.")
	}
	return failure(status, http.StatusText(status), http.StatusText(status))
}

func missing(format string, args ...any) providertest.Reply {
	return failure(http.StatusNotFound, "NotFound", fmt.Sprintf(format, args...)+" not found")
}

func (s *Server) login(idField, keyField string) providertest.Handler {
	return func(r *providertest.Request) providertest.Reply {
		tenant := s.ByPassword(r.Field(keyField).Str)
		if tenant == nil || r.Field(idField).Str != tenant.ID || r.Field("organizationSlug").Str != tenant.Data.Organization {
			return failure(http.StatusUnauthorized, "UnauthorizedError", "Invalid credentials")
		}
		return s.session(tenant)
	}
}

// below gives the sorted paths of the secrets in a folder and its subfolders, and whether it exists.
func (e *Environment) below(folder string) ([]string, bool) {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(e.Secrets)), func(at string) bool {
		return !strings.HasPrefix(at, strings.TrimSuffix(folder, "/")+"/")
	})
	return paths, folder == "/" || len(paths) > 0
}

// entry resolves references of the form ${NAME} to secrets of the root folder.
func (e *Environment) entry(at string, r *providertest.Request) providertest.JSON {
	value := e.Secrets[at]
	hidden := at == e.Hidden || r.Param("viewSecretValue") == "false"
	if name, ok := strings.CutPrefix(value, "${"); ok && r.Param("expandSecretReferences") == "true" {
		value = e.Secrets["/"+strings.TrimSuffix(name, "}")]
	}
	if hidden {
		value = "<hidden-by-infisical>"
	}
	return providertest.JSON{"id": e.id + at, "secretComment": e.comments[at], "secretKey": path.Base(at), "secretPath": path.Dir(at), "secretValue": value, "secretValueHidden": hidden, "version": 1 + e.writes[at]}
}

func (e *Environment) read(r *providertest.Request) providertest.Reply {
	folder := cmp.Or(r.Param("secretPath"), "/")
	paths, exists := e.below(folder)
	if r.Param("workspaceSlug") != projectSlug {
		return missing("Project with slug '%s'", r.Param("workspaceSlug"))
	}
	if r.Param("environment") == importedEnvironment {
		return e.readImported(r.PathValue("name"))
	}
	if !exists || r.Param("environment") != environment {
		return missing("Folder with path '%s' in environment with slug '%s'", folder, r.Param("environment"))
	}
	own := []providertest.JSON{}
	var imported []providertest.JSON
	for _, at := range paths {
		if path.Dir(at) == folder || r.Param("recursive") == "true" {
			own = append(own, e.entry(at, r))
		}
	}
	imports := []providertest.JSON{}
	if e.Imported != nil && folder == "/" && r.Param("include_imports") == "true" {
		imported = e.visibleImported()
		imports = append(imports, providertest.JSON{"environment": importedEnvironment, "secretPath": "/", "secrets": imported})
	}
	if r.PathValue("name") == "" {
		return providertest.OK(providertest.JSON{"secrets": own, "imports": imports})
	}
	for _, entry := range slices.Concat(own, imported) {
		if entry["secretKey"] == r.PathValue("name") {
			return providertest.OK(providertest.JSON{"secret": entry})
		}
	}
	return missing("Secret with name '%s'", r.PathValue("name"))
}

func (e *Environment) visibleImported() []providertest.JSON {
	visible := []providertest.JSON{}
	if e.ImportDenied {
		return visible
	}
	for name, value := range e.Imported {
		visible = append(visible, providertest.JSON{"id": e.id + name, "secretKey": name, "secretValue": value})
	}
	return visible
}

// readImported looks at the permission before the secret, as Infisical does.
func (e *Environment) readImported(name string) providertest.Reply {
	if e.ImportDenied {
		return refuse(http.StatusForbidden)
	}
	if _, exists := e.Imported[name]; !exists {
		return missing("Secret with name '%s'", name)
	}
	return providertest.OK(providertest.JSON{"secret": providertest.JSON{"secretKey": name, "secretValueHidden": true}})
}

func (e *Environment) write(r *providertest.Request) providertest.Reply {
	at := path.Join(r.Field("secretPath").Str, r.PathValue("name"))
	value := r.Field("secretValue").Str
	_, folderExists := e.below(path.Dir(at))
	_, exists := e.Secrets[at]
	creates := r.Method == http.MethodPost
	switch {
	case r.Field("workspaceId").Str != ProjectID, creates && exists, !creates && !exists:
		return refuse(http.StatusBadRequest)
	case !folderExists || r.Field("environment").Str != environment:
		return missing("Folder with path '%s'", path.Dir(at))
	case e.NeedsApproval:
		return providertest.OK(providertest.JSON{"approval": providertest.JSON{"status": "open"}})
	case r.Method == http.MethodDelete:
		delete(e.Secrets, at)
	case strings.HasSuffix(value, "\n"):
		e.Secrets[at] = strings.TrimSpace(value) + "\n"
	default:
		e.Secrets[at] = strings.TrimSpace(value)
	}
	if creates {
		e.comments[at] = r.Field("secretComment").Str
	}
	e.SkipsEncoding = r.Field("skipMultilineEncoding").Bool()
	e.writes[at]++
	return providertest.OK(providertest.JSON{"secret": e.entry(at, r)})
}
