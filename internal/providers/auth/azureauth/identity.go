// Package azureauth authenticates to Microsoft Entra, for Key Vault and the container registry.
package azureauth

import (
	"context"
	"crypto"
	"crypto/x509"
	"fmt"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"k8s.io/client-go/util/cert"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/regex"
	"syncd/internal/secret"
)

// The annotations by which a ServiceAccount names its application.
const (
	ClientIDAnnotation = "azure.workload.identity/client-id"
	TenantIDAnnotation = "azure.workload.identity/tenant-id"
)

// TenantVariable holds the tenant of a pod with a workload identity.
const TenantVariable = "AZURE_TENANT_ID"

const kindManaged = "managed identity"

// Identity is a principal that Entra issues tokens to.
type Identity struct {
	// OfPod says that it is the daemon's own, so the operator decides where its tokens may go.
	OfPod bool

	kind       string
	credential func(ctx context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error)
}

// Application is a client ID within a tenant.
type Application struct{ Tenant, Client string }

var tenantName = regex.Lazy(`^[0-9A-Za-z][-.0-9A-Za-z]*$`)

// check refuses a tenant that would not be safe as a part of a URL's path.
func (a Application) check() error {
	if !tenantName().MatchString(a.Tenant) {
		return providers.Errorf(providers.Invalid, "tenantId: needs the tenant's ID or domain name")
	}
	return nil
}

// WithSecret authenticates with a client secret.
func (a Application) WithSecret(password secret.Value) (*Identity, error) {
	return &Identity{kind: "service principal", credential: func(_ context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
		return azidentity.NewClientSecretCredential(a.Tenant, a.Client, string(password),
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	}}, a.check()
}

// WithCertificate authenticates with a certificate and its key.
func (a Application) WithCertificate(ctx context.Context, file secret.Value) (*Identity, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	key, chain, err := parseCertificate(ctx, file)
	if err != nil {
		return nil, err
	}
	credential := func(_ context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
		return azidentity.NewClientCertificateCredential(a.Tenant, a.Client, chain, key,
			&azidentity.ClientCertificateCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	}
	// The SDK checks that there is a certificate for the key when it makes a credential, which sends nothing.
	if _, err := credential(ctx, azcore.ClientOptions{}); err != nil {
		return nil, errBadCertificate()
	}
	return &Identity{kind: "service principal", credential: credential}, nil
}

// parseCertificate reads PEM or PKCS#12. The SDK's own parser cannot open the archives that OpenSSL 3 writes.
func parseCertificate(ctx context.Context, file secret.Value) (crypto.PrivateKey, []*x509.Certificate, error) {
	chain, err := cert.ParseCertsPEM(secret.Trim(file))
	if err != nil {
		return rest.OpenArchive(ctx, file)
	}
	key, err := rest.RSAKey(file)
	if err != nil {
		return nil, nil, errBadCertificate()
	}
	return key, chain, nil
}

func errBadCertificate() error {
	return providers.Errorf(providers.Invalid, "the client certificate is not a certificate with its RSA key, in PEM or PKCS#12 and without a password")
}

// WithAccount authenticates with tokens of a ServiceAccount that the application trusts.
func (a Application) WithAccount(env *providers.Env, account api.ServiceAccountSelector) (*Identity, error) {
	if a.Client == "" {
		return nil, providers.Errorf(providers.Invalid, "serviceAccountRef: ServiceAccount %q needs the annotation %s", account.Name, ClientIDAnnotation)
	}
	return a.withAssertion(func(ctx context.Context) (secret.Value, error) {
		token, err := env.Token(ctx, account, append([]string{"api://AzureADTokenExchange"}, account.Audiences...), 0)
		if err != nil {
			return nil, fmt.Errorf("serviceAccountRef: %w", err)
		}
		return token, nil
	})
}

func (a Application) withAssertion(assertion func(context.Context) (secret.Value, error)) (*Identity, error) {
	return &Identity{kind: "workload identity", credential: func(ctx context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
		// The token is fetched before the SDK runs, because the SDK turns a callback's error into plain text.
		token, err := assertion(ctx)
		if err != nil {
			return nil, err
		}
		providers.Trace(ctx, providers.Hop{Name: "get a ServiceAccount token", Detail: providers.DescribeToken(token)})
		return azidentity.NewClientAssertionCredential(a.Tenant, a.Client, func(context.Context) (string, error) { return string(token), nil },
			&azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	}}, a.check()
}

// PodWorkload is the workload identity that AKS's webhook gave the daemon's pod.
func PodWorkload(env *providers.Env) (*Identity, error) {
	if err := env.AllowPodIdentity(); err != nil {
		return nil, err
	}
	application := Application{Tenant: os.Getenv(TenantVariable), Client: os.Getenv("AZURE_CLIENT_ID")}
	file := os.Getenv("AZURE_FEDERATED_TOKEN_FILE")
	if application.Tenant == "" || application.Client == "" || file == "" {
		return nil, providers.Errorf(providers.Invalid, "the daemon's pod lacks AZURE_CLIENT_ID, AZURE_TENANT_ID or AZURE_FEDERATED_TOKEN_FILE; "+
			"set a serviceAccountRef, or label the pod azure.workload.identity/use=true")
	}
	identity, err := application.withAssertion(func(context.Context) (secret.Value, error) { return rest.TokenFile(env, file, file) })
	identity.OfPod = true
	return identity, err
}

// Managed is a managed identity of the daemon's node. id is a client ID, a resource ID, or empty for the only one.
func Managed(env *providers.Env, id string) (*Identity, error) {
	var selected azidentity.ManagedIDKind
	if strings.Contains(id, "/") {
		selected = azidentity.ResourceID(id)
	} else if id != "" {
		selected = azidentity.ClientID(id)
	}
	return managed(env, selected)
}

// ManagedObject is Managed for an identity that is named by its object ID.
func ManagedObject(env *providers.Env, objectID string) (*Identity, error) {
	return managed(env, azidentity.ObjectID(objectID))
}

func managed(env *providers.Env, selected azidentity.ManagedIDKind) (*Identity, error) {
	return &Identity{OfPod: true, kind: kindManaged, credential: func(_ context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
		return azidentity.NewManagedIdentityCredential(&azidentity.ManagedIdentityCredentialOptions{ClientOptions: options, ID: selected})
	}}, env.AllowPodIdentity()
}
