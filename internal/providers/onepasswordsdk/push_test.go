package onepasswordsdk_test

import (
	"fmt"
	"net/http"
	"testing"

	op "github.com/1password/onepassword-sdk-go"

	"syncd/internal/providers"
	"syncd/internal/providers/onepasswordsdk/onepasswordsdktest"
	"syncd/internal/providers/providertest"
	"syncd/internal/secret"
)

// describe gives an item's tags and fields, or "gone".
func (s *subject) describe(title string) (text string) {
	s.with(func(v *onepasswordsdktest.Vault) {
		item := v.Titled(title)
		if item == nil {
			text = "gone"
			return
		}
		text = fmt.Sprint(item.Tags)
		for _, f := range item.Fields {
			text += fmt.Sprintf(" %s=%s(%s)", f.Title, f.Value, f.FieldType)
		}
	})
	return text
}

func TestPushes(t *testing.T) {
	data := secret.Map{"user": secret.Value("new"), "host": secret.Value("h")}
	for _, c := range []struct{ name, secretKey, property, metadata, want string }{
		{"the default field", "user", "", "", "[old] user=old(Text) other=kept(Concealed) password=new(Concealed)"},
		{"a field keeps its type", "user", "user", "", "[old] user=new(Text) other=kept(Concealed)"},
		{"metadata", "user", "user", `{"tags":["b","a"],"fieldType":"email"}`, "[b a] user=new(Email) other=kept(Concealed)"},
		{"an unknown type", "user", "user", `{"fieldType":"other"}`, "[old] user=new(Concealed) other=kept(Concealed)"},
		{"a whole Secret", "", "", "", "[old] user=new(Text) other=kept(Concealed) host=h(Concealed)"},
		{"a whole Secret with a property", "", "user", "", "[old] user=new(Text) other=kept(Concealed) host=h(Concealed)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := open(t)
			user := op.ItemField{ID: "password", Title: "user", Value: "old", FieldType: op.ItemFieldTypeText}
			s.add(op.Item{Title: "db", Tags: []string{"old"}, Fields: []op.ItemField{user, field("other", "kept")}})
			to := providers.Destination{Key: "db", Property: c.property, Metadata: providertest.Metadata(c.metadata)}
			for _, calls := range []string{"list get put", "get"} {
				s.Must(s.Pusher().Push(t.Context(), providers.Push{Destination: to, SecretKey: c.secretKey, Data: data}))
				s.wantCalls(calls)
			}
			if got := s.describe("db"); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAWholeSecretReplacesTheFieldsOfAnItemThatAPushCreated(t *testing.T) {
	s := open(t)
	for _, step := range []struct{ key, metadata, want string }{
		{"user", "", "[managed-by:external-secrets] user=x(Concealed)"},
		{"host", `{"tags":["a"]}`, "[a managed-by:external-secrets] host=x(Concealed)"},
		{"port", `{"tags":[]}`, "[managed-by:external-secrets] port=x(Concealed)"},
	} {
		to := providers.Destination{Key: "db", Metadata: providertest.Metadata(step.metadata)}
		s.Must(s.Pusher().Push(t.Context(), providers.Push{Destination: to, Data: secret.Map{step.key: secret.Value("x")}}))
		if got := s.describe("db"); got != step.want {
			t.Errorf("got %s, want %s", got, step.want)
		}
	}
}

func TestDeletes(t *testing.T) {
	ours := []string{"managed-by:external-secrets"}
	for _, c := range []struct {
		name, property string
		item           op.Item
		want           string
	}{
		{"the last field", "password", op.Item{Tags: ours}, "gone"},
		{"the last field of a hand-made item", "password", op.Item{}, "[]"},
		{"no property", "", op.Item{}, "[] password=x(Concealed)"},
		{"another field", "other", op.Item{}, "[] password=x(Concealed)"},
		{"an item with notes", "password", op.Item{Tags: ours, Notes: "kept"}, "[managed-by:external-secrets]"},
		{"an item with a section", "password", op.Item{Tags: ours, Sections: []op.ItemSection{{ID: "s"}}}, "[managed-by:external-secrets]"},
		{"a document", "password", op.Item{Tags: ours, Document: &op.FileAttributes{}}, "[managed-by:external-secrets]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := open(t)
			c.item.Title = "db"
			c.item.Fields = []op.ItemField{field("password", "x")}
			s.add(c.item)
			s.Must(s.Delete(providers.Destination{Key: "db", Property: c.property}))
			if got := s.describe("db"); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestFailedPushes(t *testing.T) {
	s := open(t)
	to := providers.Destination{Key: "db"}
	s.Put("db", "hush")
	s.WantError(s.Push(to, "hush\xff"), providers.Invalid, "not UTF-8")
	s.refuse("put", http.StatusConflict)
	s.WantError(s.Push(to, "hush"), providers.Unavailable, "at the same time")
	s.refuse("put", http.StatusForbidden)
	s.WantError(s.Push(to, "hush"), providers.PermissionDenied, "PutItem")
}

func TestTwoValuesForTheDefaultFieldFail(t *testing.T) {
	s := open(t)
	unnamed := providertest.PushOf(providers.Destination{Key: "db"}, "hush1")
	named := providertest.PushOf(providers.Destination{Key: "db", Property: "password"}, "hush2")
	s.WantError(s.PushProperties(unnamed, named), providers.Invalid, `different values for the field "password"`)
	s.wantCalls("")
}
