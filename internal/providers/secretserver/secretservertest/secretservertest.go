// Package secretservertest is a fake Secret Server, and a fake Delinea Platform before it. The vendor's
// client drives both in test/contract/vendors.
package secretservertest

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
)

// Where the two products are.
const (
	URL         = "https://secretserver.test/SecretServer"
	PlatformURL = "https://platform.delinea.test"
)

// Server is the fake server. A tenant's ID is its user's name.
type Server struct{ *providertest.Server[Vault] }

// New returns a fake server for URL and PlatformURL.
func New() *Server {
	s := &Server{providertest.NewServer[Vault](providertest.Dialect{
		Hosts:  []string{"secretserver.test", "platform.delinea.test"},
		Token:  (*providertest.Request).BearerToken,
		Refuse: refuse,
	})}
	const server, platform = "secretserver.test/SecretServer", "platform.delinea.test"
	s.Handle("GET "+server+"/api/v1/healthcheck", answer(providertest.JSON{"healthy": true}))
	s.Handle("POST "+server+"/oauth2/token", s.grant("password", "username", "password"))
	s.Handle("GET "+platform+"/health", answer([]byte("Healthy")))
	s.Handle("POST "+platform+"/identity/api/oauth2/token/xpmplatform", s.grant("client_credentials", "client_id", "client_secret"))
	s.Route("GET "+platform+"/vaultbroker/api/vaults", vaults)

	const secrets = server + "/api/v1/secrets"
	s.Route("GET "+server+"/api/v1/secret-templates/"+strconv.Itoa(TemplateID), template)
	s.Route("GET "+server+"/api/v1/users/current", currentUser)
	s.Route("GET "+secrets, (*Vault).search)
	s.Route("POST "+secrets, (*Vault).create)
	s.Route("POST "+secrets+"/{$}", (*Vault).create)
	s.routeSecret("GET "+secrets+"/{id}", (*Secret).get)
	s.routeSecret("GET "+secrets+"/{id}/audits", (*Secret).audits)
	s.routeSecret("PUT "+secrets+"/{id}", (*Secret).update)
	s.routeSecret("DELETE "+secrets+"/{id}", (*Secret).deactivate)
	s.routeSecret("GET "+secrets+"/{id}/fields/"+FileSlug, (*Secret).download)
	s.routeSecret("PUT "+secrets+"/{id}/fields/"+FileSlug, (*Secret).upload)
	s.routeSecret("PATCH "+secrets+"/{id}/general", (*Secret).removeFile)
	return s
}

func answer(body any) providertest.Handler {
	return func(*providertest.Request) providertest.Reply { return providertest.OK(body) }
}

func refuse(status int) providertest.Reply {
	if status == http.StatusUnauthorized {
		return providertest.Reply{Status: http.StatusForbidden, Body: providertest.JSON{"message": "Authentication failed or expired token."}}
	}
	return providertest.Reply{Status: status, Body: providertest.JSON{"message": http.StatusText(status)}}
}

func badRequest(code string) providertest.Reply {
	return providertest.Reply{Status: http.StatusBadRequest, Body: providertest.JSON{"errorCode": code, "message": "The request is invalid."}}
}

func (s *Server) grant(kind, userField, passwordField string) providertest.Handler {
	return func(r *providertest.Request) providertest.Reply {
		tenant := s.ByID(r.PostFormValue(userField))
		isKnown := tenant != nil && tenant.Password == r.PostFormValue(passwordField) && tenant.Data.Domain == r.PostFormValue("domain")
		hasScope := kind == "password" || r.PostFormValue("scope") == "xpmheadless"
		if !isKnown || !hasScope || r.PostFormValue("grant_type") != kind {
			return providertest.Reply{Status: http.StatusBadRequest, Body: providertest.JSON{"error": "Login failed."}}
		}
		return providertest.OK(providertest.JSON{"access_token": s.Login(tenant), "token_type": "bearer", "expires_in": providertest.TokenLife.Seconds()})
	}
}

func vaults(*Vault, *providertest.Request) providertest.Reply {
	return providertest.OK(providertest.JSON{"vaults": []providertest.JSON{
		{"vaultId": "old", "isDefault": false, "isActive": true, "connection": providertest.JSON{"url": "https://secretserver.test/Old"}},
		{"vaultId": "main", "isDefault": true, "isActive": true, "connection": providertest.JSON{"url": URL + "/"}},
	}})
}

// routeSecret gives a missing secret the answer that a forbidden one gets.
func (s *Server) routeSecret(pattern string, handle func(*Secret, *providertest.Request) providertest.Reply) {
	s.Route(pattern, func(vault *Vault, r *providertest.Request) providertest.Reply {
		for _, one := range vault.Secrets {
			hasID := r.PathValue("id") == strconv.Itoa(one.ID)
			hasPath := r.PathValue("id") == "0" && strings.EqualFold(r.Param("secretPath"), one.Path())
			isVisible := !one.Deactivated || (vault.ShowsDeactivated && hasID)
			if (hasID || hasPath) && isVisible {
				return handle(one, r)
			}
		}
		return badRequest("API_AccessDenied")
	})
}

// NewAccount implements providertest.Backend. Its secrets are in the folder FolderID.
func (s *Server) NewAccount(t testing.TB) *providertest.Account {
	vault := &Vault{}
	_, account := s.AddTenant(t, vault)
	account.Store.SecretServer = &api.SecretServerProvider{
		ServerURL: URL,
		Username:  &api.ValueOrRef{SecretRef: new(providertest.CredentialRef(providertest.IDKey))},
		Password:  &api.ValueOrRef{SecretRef: new(providertest.CredentialRef(providertest.PasswordKey))},
	}
	account.MissingClass = new(providers.PermissionDenied)
	account.NoOwnershipMark = true
	account.DeletesBlindly = true

	with := func(name string, use func(*Secret)) {
		s.Lock()
		defer s.Unlock()
		found := vault.Named(name)
		if found == nil {
			found = vault.Add(FolderID, name, map[string]string{})
		}
		use(found)
	}
	account.Put = func(name, value string) api.RemoteRef {
		with(name, func(found *Secret) { found.Values["data"] = value })
		return api.RemoteRef{Key: name, Property: "data"}
	}
	account.Remove = func(name string) { with(name, func(found *Secret) { found.Deactivated = true }) }
	account.Versions = func(name string) (count int) {
		with(name, func(found *Secret) { count = found.Writes })
		return count
	}
	account.PushTo = func(name string) (providers.Destination, api.RemoteRef) {
		metadata := providertest.Metadata(`{"folderId":` + strconv.Itoa(FolderID) + `,"secretTemplateId":` + strconv.Itoa(TemplateID) + `}`)
		return providers.Destination{Key: name, Metadata: metadata}, api.RemoteRef{Key: name, Property: "data"}
	}
	account.Spellings = func(name string) (refs []providers.Ref) {
		with(name, func(found *Secret) {
			for _, key := range []string{strings.ToUpper(name), strconv.Itoa(found.ID), found.Path(), "folderId:" + strconv.Itoa(FolderID) + "/" + name} {
				refs = append(refs, providers.Ref{Key: key})
			}
		})
		return refs
	}
	return account
}
