package secretserver_test

import (
	"errors"
	"maps"
	"net/http"
	"strconv"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
	"syncd/internal/providers/secretserver"
	"syncd/internal/providers/secretserver/secretservertest"
	"syncd/internal/secret"
)

const file = secretservertest.FileSlug

func TestContract(t *testing.T) { providertest.Run(t, secretserver.Provider(), secretservertest.New()) }

func open(t *testing.T) (*providertest.Subject, *secretservertest.Vault) {
	server := secretservertest.New()
	s := providertest.NewSubject(t, secretserver.Provider(), server)
	return s, server.Newest().Data
}

func TestPassword(t *testing.T) {
	s, vault := open(t)
	vault.Domain = "corp"
	s.WantError(s.Connect(), providers.PermissionDenied, "domain")
	s.Store.SecretServer.Domain = "corp"
	s.WantWorking()
	s.Store.SecretServer.ServerURL = "https://secretserver.test"
	s.WantError(s.Connect(), providers.Unavailable, "ends in /SecretServer")
	s.Store.SecretServer.Password = nil
	s.WantRefusal("both username and password")
}

func TestToken(t *testing.T) {
	s, _ := open(t)
	s.Store.SecretServer.Token = &api.ValueOrRef{Value: s.Credential(providertest.PasswordKey)}
	s.WantWorking()
	if s.Logins() != 0 {
		t.Error("the password was used beside a token")
	}
	s.Store.SecretServer.Token.Value = "hush"
	s.WantError(s.Connect(), providers.PermissionDenied, "token is wrong")
}

func TestPlatform(t *testing.T) {
	s, _ := open(t)
	s.Store.SecretServer.ServerURL = secretservertest.PlatformURL
	s.WantWorking()
	s.Answer("/vaultbroker/api/vaults", http.StatusOK, `{"vaults":[{"isDefault":true,"isActive":true,"connection":{"url":"http://secretserver.test/SecretServer"}}]}`)
	s.WantError(s.Connect(), providers.Invalid, "https://")
}

func TestAFailingHealthCheckIsReported(t *testing.T) {
	s, _ := open(t)
	s.Answer("/SecretServer/api/v1/healthcheck", http.StatusBadGateway, "hush")
	s.WantError(s.Connect(), providers.Unavailable, "502")
}

func TestKeys(t *testing.T) {
	s, vault := open(t)
	for folder := 1; folder <= 120; folder++ {
		vault.Add(folder, "db", map[string]string{"data": strconv.Itoa(folder)})
	}
	vault.Add(1, "DB", map[string]string{"data": "capitals"})
	vault.Add(1, "2024", map[string]string{"data": "digits"})
	for key, want := range map[string]string{"101": "2", "/Folder3/db": "3", "folderId:120/db": "120", "DB": "capitals", "2024": "digits"} {
		s.WantValue(key, "data", want)
	}
	s.WantReadError("db", providers.Invalid, "120 secrets have this name")
	for _, key := range []string{"9", "/Folder3/none", "folderId:999/db", "none"} {
		s.WantReadError(key, providers.PermissionDenied, "does not say which")
	}
	for _, key := range []string{"", "folderId:x/db", "folderId:1", "/Folder3/"} {
		s.WantReadError(key, providers.InvalidSpec, "folderId:NUMBER/NAME")
	}
	_, err := s.Get(providers.Ref{Key: "101", Version: "1"})
	s.WantError(err, providers.InvalidSpec, "version")
}

func TestOnlyADeactivatedSecretIsNotFound(t *testing.T) {
	s, vault := open(t)
	vault.ShowsDeactivated = true
	vault.Add(1, "db", map[string]string{"data": "hush"}).Deactivated = true
	s.WantReadError("100", providers.NotFound, "deactivated")
	s.Answer(providertest.AnyPath, http.StatusOK, `{}`)
	s.WantReadError("100", providers.Unavailable, "no secret")
	s.WantReadError("db", providers.Unavailable, "no records")
}

func TestPropertiesAndExtract(t *testing.T) {
	s, vault := open(t)
	vault.Add(1, "json", map[string]string{"data": `{"user":"inner","db":{"port":5432}}`, "user": "outer", "password": "pw", file: "\xff\x00"})
	vault.Add(1, "plain", map[string]string{"data": "null", "other": `{"k":"v"}`})
	for property, want := range map[string]string{"user": "inner", "USER": "outer", "db.port": "5432", "password": "pw", file: "\xff\x00"} {
		s.WantValue("json", property, want)
	}
	document := s.WantExtract(providers.Ref{Key: "json"}, "", map[string]string{"user": "inner", "db": `{"port":5432}`})
	if _, err := document.Property("absent"); !errors.Is(err, secret.ErrNoProperty) || !document.MissIsNotFound {
		t.Errorf("a missing property gave %v", err)
	}
	plain := providers.Ref{Key: "plain"}
	s.WantExtract(plain, "other", map[string]string{"k": "v"})
	s.WantExtract(plain, "data", map[string]string{"data": "null"})
	s.WantExtract(plain, "", map[string]string{"data": "null", "other": `{"k":"v"}`, "user": "", file: "", "password": "", "first": "", "a": "", "b": "", "c": "", "d": ""})
}

func TestPushKeepsAllElse(t *testing.T) {
	s, vault := open(t)
	stored := vault.Add(1, "db", map[string]string{"user": "theirs", file: "their file"})
	stored.OutOfSyncReason = "kept"
	s.Must(s.Push(providers.Destination{Key: stored.Path(), Property: "PASSWORD"}, "ours"))
	s.WantValue("db", "password", "ours")
	s.Must(s.Delete(providers.Destination{Key: "100", Property: "password"}))
	maps.DeleteFunc(stored.Values, func(_, value string) bool { return value == "" })
	if !maps.Equal(stored.Values, map[string]string{"user": "theirs", file: "their file"}) || stored.OutOfSyncReason != "kept" || stored.Deactivated {
		t.Errorf("the secret is now %+v", stored)
	}
}

func TestPushOfAFile(t *testing.T) {
	s, vault := open(t)
	to, _ := s.PushTo("db")
	to.Property = file
	for _, content := range []string{"one", "two", "two"} {
		s.Must(s.Push(to, content))
		s.WantValue("db", file, content)
	}
	stored := vault.Named("db")
	if stored.Writes != 3 {
		t.Errorf("a creation and two contents took %d writes", stored.Writes)
	}
	s.Put("db", "more")
	s.Must(s.Delete(to))
	s.WantValue("db", file, "")
}

func TestWherePushesGo(t *testing.T) {
	s, vault := open(t)
	namesake := vault.Add(1, "db", map[string]string{"data": "theirs"})
	to, _ := s.PushTo("db")
	for _, key := range []string{"db", "folderId:9/db", "/Elsewhere/db"} {
		to.Key = key
		s.Must(s.Push(to, key))
	}
	s.WantValue("folderId:7/db", "data", "/Elsewhere/db")
	s.WantValue("folderId:9/db", "data", "folderId:9/db")
	if len(vault.Secrets) != 3 || namesake.Writes != 1 {
		t.Errorf("there are %d secrets, and the namesake was written %d times", len(vault.Secrets), namesake.Writes)
	}
	s.WantError(s.Push(providers.Destination{Key: "db"}, "hush"), providers.Invalid, "3 secrets have this name")
	s.WantError(s.Delete(providers.Destination{Key: "db"}), providers.Invalid, "3 secrets have this name")
}

func TestRefusedPushes(t *testing.T) {
	s, vault := open(t)
	s.WantError(s.Push(providers.Destination{Key: "new"}, "hush"), providers.Invalid, "secretTemplateId")
	to, _ := s.PushTo("new")
	s.WantError(s.Push(to, "hush\xff"), providers.Invalid, "UTF-8")
	to.Property = "absent"
	s.WantError(s.Push(to, "hush"), providers.Invalid, `no field with the slug or name "absent"`)
	if len(vault.Secrets) != 0 {
		t.Error("a refused push made a secret")
	}
}

func TestARequiredFieldGoesOnlyWithItsSecret(t *testing.T) {
	s, vault := open(t)
	stored := vault.Add(1, "db", map[string]string{"user": "hush", "password": "hush"})
	stored.Required = "password"
	stored.Creator = secretservertest.UserName
	password := providers.Destination{Key: "db", Property: "password"}
	s.WantError(s.Delete(password), providers.Invalid, "deletionPolicy: None")
	s.Must(s.Delete(providers.Destination{Key: "db", Property: "user"}))
	s.Must(s.Delete(password))
	if !stored.Deactivated {
		t.Error("the secret outlived its last value")
	}
}

func TestOnlyASecretThatTheUserCreatedIsDeactivated(t *testing.T) {
	for _, c := range []struct {
		name, creator   string
		wantDeactivated bool
	}{
		{"the store's user", secretservertest.UserName, true},
		{"somebody else", "admin", false},
		{"a hidden audit", "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, vault := open(t)
			stored := vault.Add(1, "db", map[string]string{"password": "hush"})
			stored.Creator = c.creator
			s.Must(s.Delete(providers.Destination{Key: "db", Property: "password"}))
			isEmptied := stored.Values["password"] == ""
			if stored.Deactivated != c.wantDeactivated || isEmptied == c.wantDeactivated {
				t.Errorf("the secret is now %+v", stored)
			}
		})
	}
}

func TestTwoValuesForOneFieldFail(t *testing.T) {
	s, vault := open(t)
	stored := vault.Add(1, "db", map[string]string{"password": "kept"})
	bySlug := providertest.PushOf(providers.Destination{Key: "db", Property: "password"}, "hush1")
	byName := providertest.PushOf(providers.Destination{Key: "db", Property: "PASSWORD"}, "hush2")
	s.WantError(s.PushProperties(bySlug, byName), providers.Invalid, `different values for the field "password"`)
	if got := stored.Values["password"]; got != "kept" {
		t.Errorf("the field holds %q", got)
	}
}
