package aws

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/providers"
	"syncd/internal/providers/auth/awsauth"
	"syncd/internal/regex"
	"syncd/internal/secret"
)

// importPending stands in the place of the hash while it is not known which content a certificate has.
const importPending = "pending"

var tagValue = regex.Lazy(`^[\pL\pZ\pN_.:/=+@-]{1,256}$`)

// certificatePlace is the name of a pushed certificate, and that name with its account and region.
type certificatePlace struct{ name, location string }

func (c *certificateManager) placeOf(ctx context.Context, to providers.Destination) (certificatePlace, error) {
	name := c.prefix + to.Key
	account, err := c.session.Account(ctx)
	return certificatePlace{name, "acm:" + c.session.Region() + ":" + account + ":" + name}, err
}

// Locate implements providers.Pusher.
func (c *certificateManager) Locate(ctx context.Context, to providers.Destination) (string, error) {
	at, err := c.placeOf(ctx, to)
	return at.location, err
}

// withNamed calls use with the certificates at a destination, while no other store of the daemon changes them.
func (c *certificateManager) withNamed(ctx context.Context, to providers.Destination, use func(certificatePlace, []namedCertificate) error) error {
	if !tagValue().MatchString(c.prefix + to.Key) {
		return providers.Errorf(providers.InvalidSpec, "remoteKey: it becomes a tag's value, so it may have up to 256 letters, digits, spaces and _.:/=+@-")
	}
	at, err := c.placeOf(ctx, to)
	if err != nil {
		return err
	}
	unlock, err := writes.Lock(ctx, at.location)
	if err != nil {
		return err
	}
	defer unlock()
	certificates, err := c.named(ctx, at)
	if err != nil {
		return err
	}
	return use(at, certificates)
}

// importInput is a certificate as the service takes it.
type importInput struct {
	Certificate      []byte
	PrivateKey       []byte
	CertificateChain []byte           `json:",omitempty"`
	CertificateArn   string           `json:",omitempty"`
	Tags             []certificateTag `json:",omitempty"`
}

// certificatePush is a push that has been checked.
type certificatePush struct {
	input importInput
	hash  string
	// tags are those of the metadata.
	tags tags
}

func parseCertificatePush(push *providers.Push) (*certificatePush, error) {
	if err := push.RefuseProperty("Certificate Manager"); err != nil {
		return nil, err
	}
	settings, err := providers.PushMetadata[struct{ Tags tags }](push.Destination)
	if err != nil {
		return nil, err
	}
	for _, reserved := range []string{providers.OwnerKey, RemoteKeyTag, contentHashTag} {
		if _, set := settings.Tags[reserved]; set {
			return nil, providers.Errorf(providers.InvalidSpec, "metadata.spec.tags: %s marks what was pushed and cannot be set", reserved)
		}
	}
	if push.SecretKey != "" {
		return nil, providers.Errorf(providers.InvalidSpec, "secretKey: Certificate Manager takes a whole TLS Secret; remove it")
	}
	chain := push.Data[corev1.TLSCertKey]
	key := push.Data[corev1.TLSPrivateKeyKey]
	input, err := importOf(secret.Trim(chain), secret.Trim(key))
	return &certificatePush{input: input, hash: fmt.Sprintf("%x", sha256.Sum256(slices.Concat(chain, key))), tags: settings.Tags}, err
}

// importOf parts the first certificate from its chain, and leaves out roots, as ESO does.
func importOf(chain, key secret.Value) (input importInput, err error) {
	if err := providers.CheckKeySize(key); err != nil {
		return input, providers.Errorf(providers.Invalid, "tls.key: %w", err)
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return input, providers.Errorf(providers.Invalid, "the Secret needs certificates in tls.crt, and the key of the first in tls.key, both in PEM and without a passphrase")
	}
	encode := func(der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}) }
	input = importInput{Certificate: encode(pair.Certificate[0]), PrivateKey: key}
	for i, der := range pair.Certificate[1:] {
		issuer, err := x509.ParseCertificate(der)
		if err != nil {
			return input, providers.Errorf(providers.Invalid, "certificate %d in tls.crt is damaged", i+2)
		}
		if !bytes.Equal(issuer.RawIssuer, issuer.RawSubject) {
			input.CertificateChain = append(input.CertificateChain, encode(der)...)
		}
	}
	return input, nil
}

// Push implements providers.Pusher. It renews every copy, since any of them may be the one in use.
func (c *certificateManager) Push(ctx context.Context, push providers.Push) error {
	parsed, err := parseCertificatePush(&push)
	if err != nil {
		return err
	}
	return c.withNamed(ctx, push.Destination, func(at certificatePlace, certificates []namedCertificate) error {
		wanted := parsed.tags.withOwner()
		wanted[RemoteKeyTag] = at.name
		wanted[contentHashTag] = parsed.hash
		if len(certificates) == 0 {
			return c.create(ctx, at, parsed.input, wanted)
		}
		certificates = slices.DeleteFunc(certificates, func(one namedCertificate) bool { return !one.tags.owned() })
		if len(certificates) == 0 {
			return errNotOwned
		}
		for _, certificate := range certificates {
			if err := c.update(ctx, certificate, parsed, wanted); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *certificateManager) create(ctx context.Context, at certificatePlace, input importInput, wanted tags) error {
	input.Tags = certificateTagList(wanted)
	arn, err := c.importCertificate(ctx, input)
	if err == nil {
		unindexed.Store(at.location, newImport{arn: arn, at: c.env.Clock.Now()})
	}
	return err
}

func (c *certificateManager) update(ctx context.Context, certificate namedCertificate, push *certificatePush, wanted tags) error {
	const add, remove = "AddTagsToCertificate", "RemoveTagsFromCertificate"
	missing := wanted.missingFrom(certificate.tags)
	if certificate.tags[contentHashTag] != push.hash {
		// Were the old hash to outlast the import, going back to the old content would look like no change.
		if err := c.changeTags(ctx, add, certificate.arn, tags{contentHashTag: importPending}.missingFrom(certificate.tags)); err != nil {
			return err
		}
		input := push.input
		input.CertificateArn = certificate.arn
		if _, err := c.importCertificate(ctx, input); err != nil {
			return err
		}
		// Emulators drop the tags of a certificate that is imported again.
		missing = wanted
	}
	if err := c.changeTags(ctx, add, certificate.arn, missing); err != nil {
		return err
	}
	if len(push.tags) == 0 {
		return nil
	}
	extra := tags{}
	for _, key := range certificate.tags.keysBeyond(wanted) {
		extra[key] = certificate.tags[key]
	}
	return c.changeTags(ctx, remove, certificate.arn, extra)
}

func (c *certificateManager) importCertificate(ctx context.Context, input importInput) (arn string, err error) {
	var reply struct{ CertificateArn string }
	err = c.session.CallJSON(ctx, acm, "ImportCertificate", input, &reply)
	switch {
	case awsauth.Code(err) == "ValidationException":
		return "", fmt.Errorf("%w; the certificate must be valid now and have its chain, and a renewed one must keep the type, size and usages of its key", err)
	case err == nil && reply.CertificateArn == "":
		return "", awsauth.ErrIncomplete
	}
	return reply.CertificateArn, err
}

// Exists implements providers.Pusher.
func (c *certificateManager) Exists(ctx context.Context, to providers.Destination) (exists bool, err error) {
	if err := to.RefuseProperty("Certificate Manager"); err != nil {
		return false, err
	}
	err = c.withNamed(ctx, to, func(_ certificatePlace, certificates []namedCertificate) error {
		exists = len(certificates) > 0
		return nil
	})
	return exists, err
}

// Delete implements providers.Pusher.
func (c *certificateManager) Delete(ctx context.Context, to providers.Destination) error {
	return c.withNamed(ctx, to, func(at certificatePlace, certificates []namedCertificate) error {
		for _, certificate := range certificates {
			if !certificate.tags.owned() {
				continue
			}
			err := c.session.CallJSON(ctx, acm, "DeleteCertificate", certificateInput{CertificateArn: certificate.arn}, nil)
			if ignoreNotFound(err) != nil {
				return err
			}
		}
		unindexed.Delete(at.location)
		return nil
	})
}
