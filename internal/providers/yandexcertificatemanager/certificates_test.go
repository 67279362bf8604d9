package yandexcertificatemanager_test

import (
	"net/http"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
	"syncd/internal/providers/yandexcertificatemanager"
	"syncd/internal/providers/yandexlockbox/yandexlockboxtest"
)

const content = "/certificate-manager/v1/certificates/web:getContent"

func open(t *testing.T) (*providertest.Subject, *providertest.VaultTenant) {
	server := yandexlockboxtest.NewCertificates()
	s := providertest.NewSubject(t, yandexcertificatemanager.Provider(), server)
	return s, server.Newest()
}

func TestContract(t *testing.T) {
	providertest.Run(t, yandexcertificatemanager.Provider(), yandexlockboxtest.NewCertificates())
}

func TestProperties(t *testing.T) {
	s, _ := open(t)
	s.Answer(content, http.StatusOK, `{"certificateChain":[" leaf\n\n","issuer"],"privateKey":"key \n"}`)
	for property, want := range map[string]string{
		"":                   "leaf\nissuer\nkey\n",
		"chainAndPrivateKey": "leaf\nissuer\nkey\n",
		"chain":              "leaf\nissuer\n",
		"privateKey":         "key\n",
	} {
		s.WantValue("web", property, want)
	}
	s.WantExtract(providers.Ref{Key: "web"}, "ignored", map[string]string{"chain": " leaf\n\n\nissuer", "privateKey": "key \n"})
	if value, err := s.Read("web", "certificate"); err == nil {
		t.Errorf("an unknown property gave %q", value)
	}
}

func TestByNameAndVersion(t *testing.T) {
	s, tenant := open(t)
	s.Put("a&b", "one")
	s.Put("a&b", "two")
	first := providers.Ref{Key: "a&b", Version: "1"}
	s.WantValueAt(first, "", s.ReadsAs("one"))
	byName := &api.YandexByName{FolderID: tenant.ID}
	s.Store.YandexCertificateManager.Fetching = &api.YandexFetching{ByName: byName}
	s.WantValueAt(first, "", s.ReadsAs("one"))
	s.WantValue("a&b", "", s.ReadsAs("two"))
	s.WantReadError("gone", providers.NotFound, "does not exist")
	byName.FolderID = "mistyped"
	s.WantReadError("a&b", providers.Invalid, "folderID")
}

func TestSpellingsOfTheCurrentVersionShareARead(t *testing.T) {
	s, _ := open(t)
	s.Put("web", "one")
	ref := providers.Ref{Key: "web", Version: "latest"}
	s.WantValueAt(ref, "", s.ReadsAs("one"))
	if got := yandexcertificatemanager.Provider().Canonical(&s.Store, ref); got != (providers.Ref{Key: "web"}) {
		t.Errorf("%+v is read as %+v", ref, got)
	}
}

func TestMainInstallation(t *testing.T) {
	s, _ := open(t)
	s.Store.YandexCertificateManager.APIEndpoint = ""
	s.WantWorking()
	if len(s.Requests("GET data.certificate-manager.api.cloud.yandex.net/")) != 1 {
		t.Errorf("it sent %q", s.Requests(""))
	}
}

func TestOddRepliesRemoveNothing(t *testing.T) {
	s, _ := open(t)
	s.Answer(content, http.StatusOK, `{"certificateChain":["hush"]}`)
	s.WantReadError("web", providers.Unavailable, "no chain or key")
	s.Answer(content, http.StatusNotFound, `{"code":5,"message":"Not Found"}`)
	s.WantReadError("web", providers.Invalid, "404")
	s.Answer(content, http.StatusBadRequest, `{"code":9,"message":"hush"}`)
	s.WantReadError("web", providers.Invalid, "has been issued")
}
