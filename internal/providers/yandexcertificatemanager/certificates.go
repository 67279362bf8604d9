// Package yandexcertificatemanager reads the certificates of Yandex Certificate Manager, with their keys.
package yandexcertificatemanager

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/auth/yandexauth"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

const certificatesPath = "/certificate-manager/v1/certificates"

// Provider describes the backend.
func Provider() providers.Provider {
	return providers.Provider{
		Name:      "yandexcertificatemanager",
		New:       newClient,
		Validate:  func(spec *api.Provider) error { return yandexauth.Validate(spec.YandexCertificateManager) },
		KeyNames:  func(spec *api.Provider) providers.KeyNames { return yandexauth.KeyNames(spec.YandexCertificateManager) },
		Canonical: canonical,
	}
}

// canonical lets all entries for a certificate share a read, so that no renewal can come between its chain and its key.
func canonical(_ *api.Provider, ref providers.Ref) providers.Ref {
	if ref.WantsLatest() {
		ref.Version = ""
	}
	return ref
}

type client struct{ *yandexauth.Client }

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	service := yandexauth.Service{Label: "Yandex/CertificateManager", ID: "certificate-manager-data", Host: "data.certificate-manager", Explain: advice.Explain}
	cloud, err := yandexauth.New(ctx, service, provider.YandexCertificateManager, env)
	if err != nil {
		return nil, err
	}
	return &client{cloud}, nil
}

var advice = yandexauth.Advice{
	Missing:    "the certificate or version does not exist",
	Inactive:   "check that the certificate has been issued",
	Denied:     "the service account needs certificate-manager.certificates.downloader",
	BadRequest: "a key is a certificate's ID or, with fetching.byName, its name, and a version is a version's ID",
}

// Get implements providers.Client.
func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if strings.Trim(ref.Key, ".") == "" {
		return nil, providers.Errorf(providers.InvalidSpec, "a key is a certificate's ID or, with fetching.byName, its name")
	}
	var content struct {
		VersionID, PrivateKey string
		CertificateChain      []string
	}
	request := c.requestFor(ref)
	if err := c.Do(ctx, request, &content); err != nil {
		return nil, err
	}
	if len(content.CertificateChain) == 0 || content.PrivateKey == "" {
		return nil, rest.MissingField(request.Call, "chain or key")
	}
	chain := lines(content.CertificateChain...)
	key := lines(content.PrivateKey)
	both := slices.Concat(chain, key)
	return &secret.Document{
		Value:   both,
		Version: content.VersionID,
		Fields:  secret.Map{"chain": chain, "privateKey": key, "chainAndPrivateKey": both},
		// As under ESO, extract leaves the white space as the service sent it.
		Members:                secret.Map{"chain": secret.Value(strings.Join(content.CertificateChain, "\n")), "privateKey": secret.Value(content.PrivateKey)},
		Lookup:                 secret.FieldsOnly,
		ExtractIgnoresProperty: true,
	}, nil
}

func (c *client) requestFor(ref providers.Ref) rest.Request {
	query := url.Values{}
	// The service would look for a version with the ID "latest", and its absence would pass for the certificate's.
	if !ref.WantsLatest() {
		query.Set("versionId", ref.Version)
	}
	if c.Folder == "" {
		return rest.Request{Call: "GetCertificateContent", Path: certificatesPath + "/" + url.PathEscape(ref.Key) + ":getContent", Query: query}
	}
	query.Set("folderAndName.folderId", c.Folder)
	query.Set("folderAndName.certificateName", ref.Key)
	return rest.Request{Call: "GetExCertificateContent", Path: certificatesPath + ":getEx", Query: query}
}

// lines ends each PEM block with exactly one line break.
func lines(blocks ...string) (text secret.Value) {
	for _, block := range blocks {
		text = append(text, strings.TrimSpace(block)+"\n"...)
	}
	return text
}
