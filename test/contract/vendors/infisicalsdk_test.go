package vendors

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"

	sdk "github.com/infisical/go-sdk"

	"syncd/internal/providers"
	"syncd/internal/providers/infisical"
	"syncd/internal/providers/infisical/infisicaltest"
	"syncd/internal/providers/providertest"
)

// infisicalClient is the vendor's client of the fake. It has not logged in.
func infisicalClient(t *testing.T, fake *infisicaltest.Server) sdk.InfisicalClientInterface {
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	return sdk.NewInfisicalClient(t.Context(), sdk.Config{SiteUrl: server.URL, AutoTokenRefresh: new(false), SilentMode: true})
}

func wantInfisicalStatus(t *testing.T, err error, status int) {
	t.Helper()
	refusal, ok := errors.AsType[*sdk.APIError](err)
	if !ok || refusal.StatusCode != status || refusal.ErrorMessage == "" || refusal.ReqId == "" {
		t.Errorf("got %v, want the status %d with a message and a request ID", err, status)
	}
}

// The client's Azure and Google logins are left out, since they call fixed addresses of those clouds.
func TestInfisicalClientLogsInToTheFake(t *testing.T) {
	fake := infisicaltest.New()
	fake.NewAccount(t)
	tenant := fake.Newest()
	tenant.Data.Organization = "sub"
	providertest.IsolateAWS(t)
	t.Setenv("AWS_ACCESS_KEY_ID", tenant.ID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", tenant.Password)
	t.Setenv("AWS_REGION", "eu-north-1")
	client := infisicalClient(t, fake)
	auth := client.Auth().WithOrganizationSlug("sub")
	oracle := sdk.OciAuthLoginOptions{
		IdentityID: tenant.ID, UserID: tenant.ID, PrivateKey: tenant.KeyPEM(), TenancyID: "tenancy", Fingerprint: "print", Region: "eu-frankfurt-1",
	}
	root := sdk.ListSecretsOptions{ProjectSlug: "web", Environment: "prod"}

	type session = sdk.MachineIdentityCredential
	for method, logIn := range map[string]func() (session, error){
		"universal":  func() (session, error) { return auth.UniversalAuthLogin(tenant.ID, tenant.Password) },
		"kubernetes": func() (session, error) { return auth.KubernetesRawServiceAccountTokenLogin(tenant.ID, tenant.Password) },
		"jwt":        func() (session, error) { return auth.JwtAuthLogin(tenant.ID, tenant.Password) },
		"ldap":       func() (session, error) { return auth.LdapAuthLogin(tenant.ID, tenant.ID, tenant.Password) },
		"aws":        func() (session, error) { return auth.AwsIamAuthLogin(tenant.ID) },
		"oci":        func() (session, error) { return auth.OciAuthLogin(oracle) },
	} {
		t.Run(method, func(t *testing.T) {
			got, err := logIn()
			providertest.Must(t, err)
			if got.ExpiresIn == 0 {
				t.Error("the session has no lifetime")
			}
			_, err = client.Secrets().ListSecrets(root)
			providertest.Must(t, err)

			providertest.Must(t, auth.RevokeAccessToken())
			auth.SetAccessToken(got.AccessToken)
			_, err = client.Secrets().ListSecrets(root)
			wantInfisicalStatus(t, err, http.StatusForbidden)
		})
	}
	_, err := auth.UniversalAuthLogin(tenant.ID, "wrong")
	wantInfisicalStatus(t, err, http.StatusUnauthorized)
}

func TestInfisicalClientAgreesWithTheProvider(t *testing.T) {
	fake := infisicaltest.New()
	s := providertest.NewSubject(t, infisical.Provider(), fake)
	s.Store.Infisical.SecretsScope.Recursive = true
	tenant := fake.Newest()
	tenant.Data.Secrets["/app/URL"] = "${DB}"
	tenant.Data.Imported = map[string]string{"CA": "imported", "DB": "shadowed"}
	client := infisicalClient(t, fake)
	client.Auth().SetAccessToken(tenant.Password)
	secrets := client.Secrets()

	created, err := secrets.Create(sdk.CreateSecretOptions{ProjectID: infisicaltest.ProjectID, Environment: "prod", SecretPath: "/", SecretKey: "DB", SecretValue: "one"})
	s.Must(err)
	updated, err := secrets.Update(sdk.UpdateSecretOptions{ProjectID: infisicaltest.ProjectID, Environment: "prod", SecretPath: "/", SecretKey: "DB", NewSecretValue: "two"})
	s.Must(err)
	if updated.ID != created.ID || updated.Version != created.Version+1 {
		t.Errorf("created %+v, and updated it to %+v", created, updated)
	}

	want := map[string]string{"DB": "two", "URL": "two", "CA": "imported"}
	s.WantFound(providers.Query{}, want)
	listing, err := secrets.ListSecrets(sdk.ListSecretsOptions{ProjectSlug: "web", Environment: "prod", Recursive: true, IncludeImports: true, ExpandSecretReferences: true})
	s.Must(err)
	listed := map[string]string{}
	for _, one := range listing.Secrets {
		listed[one.SecretKey] = one.SecretValue
	}
	if !maps.Equal(listed, want) {
		t.Errorf("the client lists %v, want %v", listed, want)
	}

	s.Must(s.Push(providers.Destination{Key: "/app/TOKEN"}, "pushed"))
	token := sdk.RetrieveSecretOptions{ProjectSlug: "web", Environment: "prod", SecretPath: "/app", SecretKey: "TOKEN"}
	pushed, err := secrets.Retrieve(token)
	s.Must(err)
	if pushed.SecretValue != "pushed" || pushed.SecretComment != "managed-by=external-secrets" {
		t.Errorf("the client reads %+v", pushed)
	}

	_, err = secrets.Delete(sdk.DeleteSecretOptions{ProjectID: infisicaltest.ProjectID, Environment: "prod", SecretPath: "/app", SecretKey: "TOKEN"})
	s.Must(err)
	_, err = secrets.Retrieve(token)
	wantInfisicalStatus(t, err, http.StatusNotFound)
	s.WantReadError("/app/TOKEN", providers.NotFound, "no such secret")
}
