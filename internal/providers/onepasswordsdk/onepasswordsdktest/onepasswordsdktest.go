// Package onepasswordsdktest fakes the 1Password SDK behind its own interfaces, since its exchange with
// the service is encrypted. The fake runs in a real worker, and keeps its data in a Server of the test.
package onepasswordsdktest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	op "github.com/1password/onepassword-sdk-go"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
)

// What every tenant has.
const (
	VaultTitle    = "Production"
	EnvironmentID = "environment"
)

// Vault is a tenant's data.
type Vault struct {
	ID    string
	Items []*op.Item
	// Contents are those of files, by their IDs.
	Contents  map[string]string
	Variables []op.EnvironmentVariable
	// Refusals gives the status with which a call fails, by its name.
	Refusals map[string]int
	// Unreadable is an item for which a request for many reports an error.
	Unreadable string

	// Calls names the requests so far, without sign-ins.
	Calls []string
	// Process is the ID of the worker that made the last one, and StartedWith its environment and arguments.
	Process, StartedWith string
}

// Server is what the fake SDK calls in place of 1Password.
type Server struct {
	*providertest.Server[Vault]
	address string
}

// New serves on loopback until the test ends.
func New(t testing.TB) *Server {
	s := &Server{Server: providertest.NewServer[Vault](providertest.Dialect{Token: (*providertest.Request).BearerToken, Refuse: refusal})}
	s.Route("POST /signin", func(_ *Vault, r *providertest.Request) providertest.Reply {
		return providertest.OK(s.Login(s.ByPassword(r.BearerToken())))
	})
	for name, handle := range map[string]func(*Vault, arguments) providertest.Reply{
		"vaults": (*Vault).vaults, "list": (*Vault).list, "get": (*Vault).get, "resolve": (*Vault).resolveAll, "file": (*Vault).file,
		"variables": (*Vault).variables, "create": (*Vault).create, "put": (*Vault).put, "delete": (*Vault).delete,
	} {
		s.route(name, handle)
	}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.address = listener.URL
	return s
}

func (s *Server) route(name string, handle func(*Vault, arguments) providertest.Reply) {
	s.Route("POST /"+name, func(v *Vault, r *providertest.Request) providertest.Reply {
		v.Calls = append(v.Calls, name)
		v.Process = r.Header.Get("Process")
		v.StartedWith = r.Header.Get("Started-With")
		var with arguments
		switch {
		case json.Unmarshal(r.Body, &with) != nil:
			return refusal(http.StatusBadRequest)
		case v.Refusals[name] != 0:
			return refusal(v.Refusals[name])
		case with.Vault != "" && with.Vault != v.ID:
			return refusal(http.StatusNotFound)
		}
		return handle(v, with)
	})
}

func refusal(status int) providertest.Reply { return providertest.Reply{Status: status} }

func newID() string { return strings.ToLower(rand.Text()) }

// NewAccount implements providertest.Backend. A secret is an item with one field, both of its name.
func (s *Server) NewAccount(t testing.TB) *providertest.Account {
	v := &Vault{ID: newID(), Contents: map[string]string{}, Refusals: map[string]int{}}
	// Only a vault that shows some item can show that another is missing.
	v.Add("neighbour")
	tenant, account := s.AddTenant(t, v)
	token := account.SetCredential("token", tenant.Password+"@"+s.address+"\n")
	account.Store.OnePasswordSDK = &api.OnePasswordSDKProvider{Vault: VaultTitle, Auth: api.OnePasswordSDKAuth{ServiceAccountToken: token}}
	account.Put = func(name, value string) api.RemoteRef {
		s.Lock()
		defer s.Unlock()
		item := v.Titled(name)
		if item == nil {
			item = v.Add(name)
		}
		item.Fields = []op.ItemField{Field(name, value)}
		item.Version++
		return api.RemoteRef{Key: name, Property: name}
	}
	account.Remove = func(name string) {
		s.Lock()
		defer s.Unlock()
		v.delete(arguments{ID: v.Titled(name).ID})
	}
	account.Tag = func(name string, tags map[string]string) {
		s.Lock()
		defer s.Unlock()
		v.Titled(name).Tags = providertest.TagWords(tags)
	}
	account.SpellTags = providertest.TagsAsWords
	account.Versions = func(name string) int { return int(s.copyOf(v, name).Version) }
	account.Spellings = func(name string) []providers.Ref { return []providers.Ref{{Key: s.copyOf(v, name).ID, Property: name}} }
	account.PushTo = func(name string) (providers.Destination, api.RemoteRef) {
		return providers.Destination{Key: name, Property: name}, api.RemoteRef{Key: name, Property: name}
	}
	account.FindAmong = 60
	account.NoOwnershipMark = true
	account.DeletesBlindly = true
	return account
}

func (s *Server) copyOf(v *Vault, title string) op.Item {
	s.Lock()
	defer s.Unlock()
	return *v.Titled(title)
}

// Field makes a concealed field.
func Field(title, value string) op.ItemField {
	return op.ItemField{ID: newID(), Title: title, FieldType: op.ItemFieldTypeConcealed, Value: value}
}

// Add makes an item, even if its title is taken.
func (v *Vault) Add(title string, fields ...op.ItemField) *op.Item {
	item := &op.Item{ID: newID(), VaultID: v.ID, Title: title, Category: op.ItemCategoryLogin, Fields: fields, Version: 1}
	v.Items = append(v.Items, item)
	return item
}

// Upload makes a file for an item to refer to.
func (v *Vault) Upload(name, content string) op.FileAttributes {
	id := newID()
	v.Contents[id] = content
	return op.FileAttributes{ID: id, Name: name, Size: uint32(len(content))}
}

// Titled gives the first item with that title, or nil.
func (v *Vault) Titled(title string) *op.Item {
	return v.first(func(item *op.Item) bool { return item.Title == title })
}

func (v *Vault) byID(id string) *op.Item {
	return v.first(func(item *op.Item) bool { return item.ID == id })
}

func (v *Vault) first(wanted func(*op.Item) bool) *op.Item {
	if i := slices.IndexFunc(v.Items, wanted); i >= 0 {
		return v.Items[i]
	}
	return nil
}
