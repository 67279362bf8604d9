package azurekv

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/hmac"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"

	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azkeys"
	"github.com/go-jose/go-jose/v4"
	"k8s.io/client-go/util/keyutil"
	"k8s.io/utils/ptr"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// checkTag holds a check value of a symmetric key, of which the vault shows no other part.
const checkTag = "syncd-key-check"

type keys struct {
	sdk *azkeys.Client
	observer
	// sorted gives a JWK's fields in alphabetical order, as ESO's newer client does.
	sorted bool
}

// publicJWK has the fields in the order of ESO's older client.
type publicJWK struct {
	ID         *azkeys.ID             `json:"kid,omitempty"`
	Type       *azkeys.KeyType        `json:"kty,omitempty"`
	Operations []*azkeys.KeyOperation `json:"key_ops,omitzero"`
	N          string                 `json:"n,omitempty"`
	E          string                 `json:"e,omitempty"`
	Curve      *azkeys.CurveName      `json:"crv,omitempty"`
	X          string                 `json:"x,omitempty"`
	Y          string                 `json:"y,omitempty"`
}

func (k keys) get(ctx context.Context, name, version string) (*object, error) {
	reply, err := k.sdk.GetKey(ctx, name, version, nil)
	if err = k.done("GetKey", err); err != nil {
		return nil, err
	}
	if reply.Key == nil {
		return nil, rest.MissingField("GetKey", "key")
	}
	value, err := k.encode(reply.Key)
	dates := cmp.Or(reply.Attributes, &azkeys.KeyAttributes{})
	return &object{
		properties: properties{tags: reply.Tags, expires: dates.Expires},
		value:      value,
		version:    lastSegment(reply.Key.KID),
		created:    dates.Created,
		updated:    dates.Updated,
		notBefore:  dates.NotBefore,
	}, err
}

func (k keys) encode(key *azkeys.JSONWebKey) ([]byte, error) {
	if k.sorted {
		return json.Marshal(key)
	}
	text := base64.RawURLEncoding.EncodeToString
	return json.Marshal(publicJWK{key.KID, key.Kty, key.KeyOps, text(key.N), text(key.E), key.Crv, text(key.X), text(key.Y)})
}

func (k keys) prepare(_ context.Context, value secret.Value) (*upload, error) {
	key, err := parseKey(value)
	if err != nil {
		return nil, err
	}
	prepared := &upload{
		hasExpiry: true,
		heldBy:    func(found *object) bool { return samePublicKey(found.value, key) },
		write: func(ctx context.Context, name string, with properties) error {
			_, err := k.sdk.ImportKey(ctx, name, azkeys.ImportKeyParameters{Key: key, Tags: with.tags, KeyAttributes: &azkeys.KeyAttributes{Expires: with.expires}}, nil)
			return k.done("ImportKey", err)
		},
	}
	if key.K != nil {
		mac := hmac.New(sha256.New, key.K)
		mac.Write([]byte(checkTag))
		check := new(hex.EncodeToString(mac.Sum(nil)[:8]))
		prepared.tags = map[string]*string{checkTag: check}
		prepared.heldBy = func(found *object) bool { return ptr.Equal(found.tags[checkTag], check) }
	}
	return prepared, nil
}

func parseKey(value secret.Value) (*azkeys.JSONWebKey, error) {
	if len(value) > 0 && !bytes.Contains(value, []byte("-----BEGIN ")) {
		return &azkeys.JSONWebKey{Kty: new(azkeys.KeyTypeOct), K: value}, nil
	}
	if err := providers.CheckKeySize(value); err != nil {
		return nil, err
	}
	private, _ := keyutil.ParsePrivateKeyPEM(secret.Trim(value)) // any failure gives nil
	switch private.(type) {
	case *rsa.PrivateKey, *ecdsa.PrivateKey:
		var key azkeys.JSONWebKey
		encoded, err := jose.JSONWebKey{Key: private}.MarshalJSON()
		if err == nil && json.Unmarshal(encoded, &key) == nil {
			return &key, nil
		}
	}
	return nil, providers.Errorf(providers.Invalid, "the value is not an RSA or EC private key in PEM without a passphrase, nor the bytes of a symmetric key")
}

func samePublicKey(jwk secret.Value, want *azkeys.JSONWebKey) bool {
	var got azkeys.JSONWebKey
	if json.Unmarshal(jwk, &got) != nil {
		return false
	}
	// The vault may pad a number with zeros.
	same := func(a, b []byte) bool { return bytes.Equal(bytes.TrimLeft(a, "\x00"), bytes.TrimLeft(b, "\x00")) }
	return same(got.N, want.N) && same(got.E, want.E) && same(got.X, want.X) && same(got.Y, want.Y)
}

func (k keys) update(ctx context.Context, name, version string, to properties) error {
	_, err := k.sdk.UpdateKey(ctx, name, version, azkeys.UpdateKeyParameters{Tags: to.tags, KeyAttributes: &azkeys.KeyAttributes{Expires: to.expires}}, nil)
	return k.done("UpdateKey", err)
}

func (k keys) remove(ctx context.Context, name string) error {
	_, err := k.sdk.DeleteKey(ctx, name, nil)
	return k.done("DeleteKey", err)
}

func (k keys) getDeleted(ctx context.Context, name string) (properties, error) {
	reply, err := k.sdk.GetDeletedKey(ctx, name, nil)
	return properties{tags: reply.Tags}, k.done("GetDeletedKey", err)
}

func (k keys) recoverDeleted(ctx context.Context, name string) error {
	_, err := k.sdk.RecoverDeletedKey(ctx, name, nil)
	return k.done("RecoverDeletedKey", err)
}
