package secretservertest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"syncd/internal/providers/providertest"
)

// The one template, the slug of its field for a file, and the folder that an account uses.
const (
	TemplateID = 6001
	FileSlug   = "key-file"
	FolderID   = 7
)

// UserName is what the audit calls the user of every account.
const UserName = "syncd"

// filePlaceholder is the value that a secret shows for an attachment.
const filePlaceholder = "*** Not Valid For Display ***"

// slugs are those of the template's fields, most of which the contract suite pushes to.
// A field's name is its slug in capitals, and its ID its position from 1.
func slugs() []string {
	return []string{"data", "user", FileSlug, "password", "other", "first", "a", "b", "c", "d"}
}

// Vault is what one user sees.
type Vault struct {
	Secrets []*Secret
	// Domain is the user's.
	Domain string
	// ShowsDeactivated says that a deactivated secret can still be read by its ID, as behind the Platform.
	ShowsDeactivated bool
}

// Secret is a secret of the one template.
type Secret struct {
	ID, Folder int
	Name       string
	Values     map[string]string // by slug
	// Creator is the user whom the audit names. Without one, the audit may not be seen.
	Creator string
	// Required is the slug of a field that may not be empty.
	Required    string
	Deactivated bool
	// OutOfSyncReason stands for the members that the vendor's client does not know. An update without it clears it.
	OutOfSyncReason string
	Writes          int
}

// Add makes a secret.
func (v *Vault) Add(folder int, name string, values map[string]string) *Secret {
	added := &Secret{ID: 100 + len(v.Secrets), Folder: folder, Name: name, Values: values, Creator: "admin", Writes: 1}
	v.Secrets = append(v.Secrets, added)
	return added
}

// Named gives the first active secret of a name, or nil.
func (v *Vault) Named(name string) *Secret {
	at := slices.IndexFunc(v.Secrets, func(one *Secret) bool { return one.Name == name && !one.Deactivated })
	if at < 0 {
		return nil
	}
	return v.Secrets[at]
}

// Path is the secret's. A folder's name is made of its ID.
func (s *Secret) Path() string { return fmt.Sprintf("/Folder%d/%s", s.Folder, s.Name) }

func template(*Vault, *providertest.Request) providertest.Reply {
	var fields []providertest.JSON
	for i, slug := range slugs() {
		fields = append(fields, providertest.JSON{"secretTemplateFieldId": i + 1, "fieldSlugName": slug, "name": strings.ToUpper(slug), "isFile": slug == FileSlug})
	}
	return providertest.OK(providertest.JSON{"id": TemplateID, "name": "Application", "fields": fields})
}

func (v *Vault) search(r *providertest.Request) providertest.Reply {
	if r.Param("paging.filter.searchField") != "Name" || r.Param("paging.filter.isExactMatch") != "true" {
		return badRequest("API_InvalidFilter")
	}
	records := []providertest.JSON{}
	for _, one := range v.Secrets {
		if !one.Deactivated && strings.EqualFold(one.Name, r.Param("paging.filter.searchText")) {
			records = append(records, providertest.JSON{"id": one.ID, "name": one.Name, "folderId": one.Folder, "active": true})
		}
	}
	skip, _ := strconv.Atoi(r.Param("paging.skip"))
	take, _ := strconv.Atoi(r.Param("paging.take"))
	return providertest.OK(providertest.JSON{"records": records[min(skip, len(records)):min(skip+take, len(records))]})
}

// written is the body of a create or an update. Like the server, the decoder ignores the case of names.
type written struct {
	ID, FolderID, SiteID, SecretTemplateID int
	Name, OutOfSyncReason                  string
	Items                                  []struct {
		FieldID   int
		ItemValue string
	}
}

// parseWritten returns false for a body that the server would refuse.
func parseWritten(r *providertest.Request) (body written, values map[string]string, ok bool) {
	if json.Unmarshal(r.Body, &body) != nil || body.Items == nil || body.SiteID == 0 || body.SecretTemplateID != TemplateID {
		return body, nil, false
	}
	values = map[string]string{}
	for _, field := range body.Items {
		if field.FieldID < 1 || field.FieldID > len(slugs()) || slugs()[field.FieldID-1] == FileSlug {
			return body, nil, false
		}
		values[slugs()[field.FieldID-1]] = field.ItemValue
	}
	return body, values, true
}

func (v *Vault) create(r *providertest.Request) providertest.Reply {
	body, values, ok := parseWritten(r)
	if !ok {
		return badRequest("API_InvalidModel")
	}
	created := v.Add(body.FolderID, body.Name, values)
	created.Creator = UserName
	return created.get(r)
}

func (s *Secret) update(r *providertest.Request) providertest.Reply {
	body, values, ok := parseWritten(r)
	lacksRequired := s.Required != "" && values[s.Required] == ""
	if !ok || body.ID != s.ID || lacksRequired {
		return badRequest("API_InvalidModel")
	}
	maps.Copy(s.Values, values)
	s.Name = body.Name
	s.Folder = body.FolderID
	s.OutOfSyncReason = body.OutOfSyncReason
	s.Writes++
	return s.get(r)
}

func (s *Secret) get(*providertest.Request) providertest.Reply {
	var items []providertest.JSON
	for i, slug := range slugs() {
		field := providertest.JSON{
			"itemId": s.ID*100 + i, "fieldId": i + 1, "slug": slug, "fieldName": strings.ToUpper(slug), "fieldDescription": "The <" + slug + ">.",
			"itemValue": s.Values[slug], "fileAttachmentId": nil, "filename": nil, "isFile": slug == FileSlug, "isNotes": false, "isPassword": slug == "password",
		}
		if slug == FileSlug && s.Values[slug] != "" {
			maps.Copy(field, providertest.JSON{"itemValue": filePlaceholder, "fileAttachmentId": s.Writes, "filename": "key.pem"})
		}
		items = append(items, field)
	}
	return providertest.OK(providertest.JSON{
		"id": s.ID, "name": s.Name, "folderId": s.Folder, "siteId": 1, "secretTemplateId": TemplateID, "active": !s.Deactivated,
		"secretPolicyId": -1, "launcherConnectAsSecretId": -1, "checkOutIntervalMinutes": -1, "enableInheritPermissions": true,
		"outOfSyncReason": s.OutOfSyncReason, "items": items,
	})
}

// audits gives the creation only to a request for the oldest entries, as for a secret that is often read.
func (s *Secret) audits(r *providertest.Request) providertest.Reply {
	if s.Creator == "" {
		return badRequest("API_AccessDenied")
	}
	records := []providertest.JSON{{"action": "VIEW", "username": UserName}}
	if r.Param("sortBy[0].name") == "DateRecorded" && r.Param("sortBy[0].direction") == "asc" {
		records = append(records, providertest.JSON{"action": "CREATE", "username": s.Creator})
	}
	return providertest.OK(providertest.JSON{"records": records})
}

func currentUser(*Vault, *providertest.Request) providertest.Reply {
	return providertest.OK(providertest.JSON{"userName": UserName})
}

func (s *Secret) deactivate(*providertest.Request) providertest.Reply {
	s.Deactivated = true
	return providertest.OK(providertest.JSON{"id": s.ID, "objectType": "Secret"})
}

func (s *Secret) download(*providertest.Request) providertest.Reply {
	return providertest.OK([]byte(s.Values[FileSlug]))
}

func (s *Secret) upload(r *providertest.Request) providertest.Reply {
	file, _, err := r.FormFile("file")
	if err != nil {
		return providertest.Reply{Status: http.StatusUnsupportedMediaType}
	}
	content, _ := io.ReadAll(file)
	s.Values[FileSlug] = string(content)
	s.Writes++
	return providertest.OK(filePlaceholder)
}

func (s *Secret) removeFile(r *providertest.Request) providertest.Reply {
	if !strings.EqualFold(string(r.Body), `{"data":{"secretFields":[{"slug":"`+FileSlug+`","dirty":true,"value":null}]}}`) {
		return badRequest("API_InvalidModel")
	}
	delete(s.Values, FileSlug)
	s.Writes++
	return providertest.OK(providertest.JSON{"id": s.ID})
}
