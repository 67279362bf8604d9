package azurekv

import (
	"bytes"
	"cmp"
	"context"
	"unicode/utf8"

	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azsecrets"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

const maxSecretBytes = 25 << 10

type secrets struct {
	sdk *azsecrets.Client
	observer
}

func (s secrets) get(ctx context.Context, name, version string) (*object, error) {
	reply, err := s.sdk.GetSecret(ctx, name, version, nil)
	if err = s.done("GetSecret", err); err != nil {
		return nil, err
	}
	if reply.Value == nil {
		return nil, rest.MissingField("GetSecret", "value")
	}
	dates := cmp.Or(reply.Attributes, &azsecrets.SecretAttributes{})
	return &object{
		properties: properties{tags: reply.Tags, contentType: reply.ContentType, expires: dates.Expires},
		value:      secret.Value(*reply.Value),
		version:    lastSegment(reply.ID),
		created:    dates.Created,
		updated:    dates.Updated,
		notBefore:  dates.NotBefore,
	}, nil
}

func (s secrets) prepare(_ context.Context, value secret.Value) (*upload, error) {
	if len(value) > maxSecretBytes {
		return nil, providers.Errorf(providers.Invalid, "the value exceeds Key Vault's limit of %d KiB", maxSecretBytes>>10)
	}
	if !utf8.Valid(value) {
		return nil, providers.Errorf(providers.Invalid, "the value is not UTF-8 text, which is all that a Key Vault secret holds; encode it with b64enc in a template")
	}
	return &upload{
		hasContentType: true,
		hasExpiry:      true,
		heldBy:         func(found *object) bool { return bytes.Equal(found.value, value) },
		write: func(ctx context.Context, name string, with properties) error {
			_, err := s.sdk.SetSecret(ctx, name, azsecrets.SetSecretParameters{Value: new(string(value)), Tags: with.tags,
				ContentType: with.contentType, SecretAttributes: &azsecrets.SecretAttributes{Expires: with.expires}}, nil)
			return s.done("SetSecret", err)
		},
	}, nil
}

func (s secrets) update(ctx context.Context, name, version string, to properties) error {
	_, err := s.sdk.UpdateSecretProperties(ctx, name, version, azsecrets.UpdateSecretPropertiesParameters{Tags: to.tags,
		ContentType: to.contentType, SecretAttributes: &azsecrets.SecretAttributes{Expires: to.expires}}, nil)
	return s.done("UpdateSecret", err)
}

func (s secrets) remove(ctx context.Context, name string) error {
	_, err := s.sdk.DeleteSecret(ctx, name, nil)
	return s.done("DeleteSecret", err)
}

func (s secrets) getDeleted(ctx context.Context, name string) (properties, error) {
	reply, err := s.sdk.GetDeletedSecret(ctx, name, nil)
	return properties{tags: reply.Tags}, s.done("GetDeletedSecret", err)
}

func (s secrets) recoverDeleted(ctx context.Context, name string) error {
	_, err := s.sdk.RecoverDeletedSecret(ctx, name, nil)
	return s.done("RecoverDeletedSecret", err)
}
