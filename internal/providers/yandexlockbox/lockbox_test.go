package yandexlockbox_test

import (
	"net/http"
	"strings"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
	"syncd/internal/providers/yandexlockbox"
	"syncd/internal/providers/yandexlockbox/yandexlockboxtest"
)

const payload = "/lockbox/v1/secrets/db/payload"

func open(t *testing.T) (*providertest.Subject, *providertest.VaultTenant) {
	server := yandexlockboxtest.New()
	s := providertest.NewSubject(t, yandexlockbox.Provider(), server)
	s.AlwaysReconnect = true
	return s, server.Newest()
}

func TestContract(t *testing.T) {
	providertest.Run(t, yandexlockbox.Provider(), yandexlockboxtest.New())
}

// fetchingByName has stores whose keys are names.
type fetchingByName struct{ *yandexlockboxtest.Server }

func (s fetchingByName) NewAccount(t testing.TB) *providertest.Account {
	account := s.Server.NewAccount(t)
	account.Store.YandexLockbox.Fetching = &api.YandexFetching{ByName: &api.YandexByName{FolderID: s.Newest().ID}}
	account.Lookalikes = func(_, _ string) []string { return []string{"e6q942hj2r5n0f1m8a7c"} }
	return account
}

func TestKeyRulesByName(t *testing.T) {
	providertest.RunKeyRules(t, yandexlockbox.Provider(), fetchingByName{yandexlockboxtest.New()})
}

func TestEntries(t *testing.T) {
	s, _ := open(t)
	s.Answer(payload, http.StatusOK, `{"versionId":"v","entries":[{"key":"t.x","textValue":"<a>"},{"key":"b","binaryValue":"AP8="},{"key":"e","textValue":""}]}`)
	ref := providers.Ref{Key: "db"}
	s.WantValueAt(ref, "b", "\x00\xff")
	s.WantExtract(ref, "ignored", map[string]string{"t.x": "<a>", "b": "\x00\xff", "e": ""})
	s.WantValueAt(ref, "", `{"b":"AP8=","e":"","t.x":"\u003ca\u003e"}`)
}

func TestLatestIsTheCurrentVersion(t *testing.T) {
	s, _ := open(t)
	s.Put("db", "one")
	s.WantValueAt(providers.Ref{Key: "db", Version: "latest"}, "value", "one")
}

func TestByNameAndVersion(t *testing.T) {
	s, tenant := open(t)
	s.Put("a&b", "one")
	s.Put("a&b", "two")
	first := providers.Ref{Key: "a&b", Version: "1"}
	s.WantValueAt(first, "value", "one")
	byName := &api.YandexByName{FolderID: tenant.ID}
	s.Store.YandexLockbox.Fetching = &api.YandexFetching{ByName: byName}
	s.WantValueAt(first, "value", "one")
	s.WantValue("a&b", "", `{"value":"two"}`)
	s.WantReadError("gone", providers.NotFound, "does not exist")
	byName.FolderID = "mistyped"
	s.WantReadError("a&b", providers.Invalid, "folderID")
}

func TestOddRepliesRemoveNothing(t *testing.T) {
	s, _ := open(t)
	s.Answer(payload, http.StatusOK, `{}`)
	s.WantReadError("db", providers.Unavailable, "no version")
	s.Answer(payload, http.StatusNotFound, `{"code":5,"message":"Not Found"}`)
	s.WantReadError("db", providers.Invalid, "404")
	s.Answer(payload, http.StatusBadRequest, `{"code":9,"message":"hush"}`)
	s.WantReadError("db", providers.Invalid, "are active")
}

func TestAuthorizedKey(t *testing.T) {
	s, _ := open(t)
	key := s.Credential("key")
	s.SetCredential("key", "\ufeff"+strings.NewReplacer("service_account_id", "serviceAccountId", "private_key", "privateKey").Replace(key)+"\r\n")
	s.WantWorking()
	s.SetCredential("key", strings.Replace(key, `"key-`, `"gone-`, 1))
	s.WantReadError("db", providers.PermissionDenied, "the authorized key still exists")
	s.SetCredential("key", "hush")
	s.WantReadError("db", providers.Invalid, "auth.authorizedKeySecretRef: it is not the JSON")
	s.SetCredential("key", `{"id":"a","service_account_id":"b","private_key":"hush"}`)
	s.WantReadError("db", providers.Invalid, "private_key: it is not an RSA")
}

func TestOtherInstallation(t *testing.T) {
	s, _ := open(t)
	s.Store.YandexLockbox.APIEndpoint = "api.private.test:443"
	s.Answer("/endpoints", http.StatusOK, `{"endpoints":[{"id":"iam","address":"iam.private.test:443"}]}`)
	s.WantReadError("db", providers.Invalid, "lockbox-payload")
	s.Answer("/endpoints", http.StatusOK, `{"endpoints":[{"id":"iam","address":"iam.private.test:443"},{"id":"lockbox-payload","address":"payload.lockbox.private.test:8443"}]}`)
	s.WantWorking()
	if len(s.Requests("payload.lockbox.private.test:8443/")) != 1 || len(s.Requests("yandex.net")) != 0 {
		t.Errorf("it sent %q", s.Requests(""))
	}
	s.Store.YandexLockbox.APIEndpoint = "https://api.private.test"
	s.WantRefusal("apiEndpoint: must be a host and port")
}

func TestCAProvider(t *testing.T) {
	s, _ := open(t)
	s.Store.YandexLockbox.CAProvider = &api.YandexCAProvider{Certificate: providertest.CredentialRef("key")}
	s.WantReadError("db", providers.Invalid, "caProvider.certSecretRef: the CA bundle holds no PEM")
}

func TestNodeAccount(t *testing.T) {
	s, _ := open(t)
	s.Store.YandexLockbox.Auth = api.YandexAuth{}
	s.WantWorking()
	s.Store.YandexLockbox.APIEndpoint = "api.other.test:443"
	s.WantRefusal("apiEndpoint is not one of the cloud's own endpoints")
	s.Store.YandexLockbox.APIEndpoint = ""
	s.Env.Policy.PodIdentity = providers.ScopeNone
	s.WantRefusal("--allow-pod-identity")
}
