package azurekv

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/auth/azureauth"
	"syncd/internal/validation"
)

func authType(spec *api.AzureKVProvider) string {
	return cmp.Or(spec.AuthType, api.AzureServicePrincipal)
}

func validateAuth(spec *api.AzureKVProvider) error {
	refs := spec.AuthSecretRef
	switch {
	case authType(spec) != api.AzureServicePrincipal:
		return nil
	case refs == nil || refs.ClientID == nil:
		return validation.Problemf("authSecretRef.clientId", "is required, unless authType is WorkloadIdentity or ManagedIdentity")
	case (refs.ClientSecret == nil) == (refs.ClientCertificate == nil):
		return validation.Problemf("authSecretRef", "needs exactly one of clientSecret and clientCertificate")
	case spec.TenantID == "" && refs.TenantID == nil:
		return validation.Problemf("tenantId", "is required for a service principal")
	}
	return nil
}

func identityOf(ctx context.Context, spec *api.AzureKVProvider, env *providers.Env) (*azureauth.Identity, error) {
	switch {
	case authType(spec) == api.AzureServicePrincipal:
		return servicePrincipal(ctx, spec, env)
	case authType(spec) == api.AzureManagedIdentity:
		return azureauth.Managed(env, spec.IdentityID)
	case spec.ServiceAccountRef == nil:
		return azureauth.PodWorkload(env)
	}
	return workload(ctx, spec, env)
}

// idFrom gives an ID that is already known, or else reads it from a field of authSecretRef, if that is set.
func idFrom(ctx context.Context, env *providers.Env, known, field string, ref *api.SecretKeySelector) (string, error) {
	if known != "" || ref == nil {
		return known, nil
	}
	id, err := env.SecretText(ctx, *ref)
	if err != nil {
		return "", fmt.Errorf("authSecretRef.%s: %w", field, err)
	}
	return string(id), nil
}

// application completes what is known of an application from authSecretRef.
func application(ctx context.Context, spec *api.AzureKVProvider, env *providers.Env, known azureauth.Application) (azureauth.Application, error) {
	refs := cmp.Or(spec.AuthSecretRef, &api.AzureKVAuth{})
	tenant, tenantErr := idFrom(ctx, env, known.Tenant, "tenantId", refs.TenantID)
	client, clientErr := idFrom(ctx, env, known.Client, "clientId", refs.ClientID)
	return azureauth.Application{Tenant: tenant, Client: client}, cmp.Or(tenantErr, clientErr)
}

func servicePrincipal(ctx context.Context, spec *api.AzureKVProvider, env *providers.Env) (*azureauth.Identity, error) {
	app, err := application(ctx, spec, env, azureauth.Application{Tenant: spec.TenantID})
	if err != nil {
		return nil, err
	}
	if ref := spec.AuthSecretRef.ClientCertificate; ref != nil {
		file, err := env.SecretKey(ctx, *ref)
		if err != nil {
			return nil, fmt.Errorf("authSecretRef.clientCertificate: %w", err)
		}
		return app.WithCertificate(ctx, file)
	}
	password, err := env.SecretText(ctx, *spec.AuthSecretRef.ClientSecret)
	if err != nil {
		return nil, fmt.Errorf("authSecretRef.clientSecret: %w", err)
	}
	return app.WithSecret(password)
}

func workload(ctx context.Context, spec *api.AzureKVProvider, env *providers.Env) (*azureauth.Identity, error) {
	account, err := env.ServiceAccount(ctx, *spec.ServiceAccountRef)
	if err != nil {
		return nil, fmt.Errorf("serviceAccountRef: %w", err)
	}
	annotated := azureauth.Application{Tenant: account.Annotations[azureauth.TenantIDAnnotation], Client: account.Annotations[azureauth.ClientIDAnnotation]}
	var known azureauth.Application
	if spec.UseAzureSDK {
		// With useAzureSDK, ESO prefers these to authSecretRef and does not mind if the two differ.
		known = azureauth.Application{Tenant: cmp.Or(spec.TenantID, annotated.Tenant), Client: annotated.Client}
	}
	app, err := application(ctx, spec, env, known)
	if err != nil {
		return nil, err
	}
	app.Tenant = cmp.Or(app.Tenant, spec.TenantID, annotated.Tenant, os.Getenv(azureauth.TenantVariable))
	app.Client = cmp.Or(app.Client, annotated.Client)
	tenantDiffers := annotated.Tenant != "" && annotated.Tenant != app.Tenant
	clientDiffers := annotated.Client != "" && annotated.Client != app.Client
	if !spec.UseAzureSDK && (tenantDiffers || clientDiffers) {
		return nil, providers.Errorf(providers.Invalid, "the store and the annotations of ServiceAccount %q name different tenants or client IDs; remove one", account.Name)
	}
	return app.WithAccount(env, *spec.ServiceAccountRef)
}
