package vendors

import (
	"errors"
	"net/http"
	"slices"
	"testing"

	secretapi "github.com/scaleway/scaleway-sdk-go/api/secret/v1beta1"
	"github.com/scaleway/scaleway-sdk-go/scw"

	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
	"syncd/internal/providers/scaleway"
	"syncd/internal/providers/scaleway/scalewaytest"
)

func TestScalewayClientAgreesWithTheFake(t *testing.T) {
	server := scalewaytest.New()
	s := providertest.NewSubject(t, scaleway.Provider(), server)
	store := s.Store.Scaleway
	connection, err := scw.NewClient(
		scw.WithHTTPClient(&http.Client{Transport: s.Env.Transports.Default()}),
		scw.WithAuth(store.AccessKey.Value, server.Newest().Password),
		scw.WithDefaultRegion(scalewaytest.Region),
		scw.WithDefaultProjectID(store.ProjectID),
	)
	s.Must(err)
	client := secretapi.NewAPI(connection)

	// What the vendor's client writes, syncd reads.
	created, err := client.CreateSecret(&secretapi.CreateSecretRequest{Name: "db", Path: new("/prod"), Tags: []string{"shop"}})
	s.Must(err)
	_, err = client.CreateSecretVersion(&secretapi.CreateSecretVersionRequest{SecretID: created.ID, Data: []byte("\xffone")})
	s.Must(err)
	for _, key := range []string{"id:" + created.ID, "name:db", "path:/prod/db"} {
		s.WantValue(key, "", "\xffone")
	}
	s.WantListed(providers.Query{Path: "/prod", Tags: map[string]string{"shop": ""}}, "db")

	// And the other way round.
	s.Must(s.Push(providers.Destination{Key: "path:/prod/db"}, "two"))
	version, err := client.AccessSecretVersionByPath(&secretapi.AccessSecretVersionByPathRequest{SecretPath: "/prod", SecretName: "db", Revision: "latest_enabled"})
	if err != nil || string(version.Data) != "two" || version.Revision != 2 || version.SecretID != created.ID {
		t.Errorf("the pushed version is %+v, %v", version, err)
	}
	byID, err := client.AccessSecretVersion(&secretapi.AccessSecretVersionRequest{SecretID: created.ID, Revision: "2"})
	if err != nil || string(byID.Data) != "two" {
		t.Errorf("by its ID, the pushed version is %+v, %v", byID, err)
	}
	described, err := client.GetSecret(&secretapi.GetSecretRequest{SecretID: created.ID})
	if err != nil || described.Name != "db" || described.VersionCount != 2 {
		t.Errorf("the secret is %+v, %v", described, err)
	}
	enabled, err := client.ListSecretVersions(&secretapi.ListSecretVersionsRequest{SecretID: created.ID, Status: []secretapi.SecretVersionStatus{secretapi.SecretVersionStatusEnabled}})
	if err != nil || enabled.TotalCount != 1 {
		t.Errorf("the enabled versions are %+v, %v", enabled, err)
	}
	s.Must(s.Push(providers.Destination{Key: "name:new"}, "x"))
	listed, err := client.ListSecrets(&secretapi.ListSecretsRequest{ProjectID: &store.ProjectID, Page: new(int32(2)), PageSize: new(uint32(1))})
	s.Must(err)
	if got := listed.Secrets[0]; listed.TotalCount != 2 || got.Name != "new" || got.Path != "/" || got.VersionCount != 1 || !slices.Contains(got.Tags, "managed-by=external-secrets") {
		t.Errorf("the second page of %d has %+v", listed.TotalCount, got)
	}

	s.Must(client.DeleteSecret(&secretapi.DeleteSecretRequest{SecretID: created.ID}))
	s.WantReadError("id:"+created.ID, providers.NotFound, "")
	_, err = client.AccessSecretVersion(&secretapi.AccessSecretVersionRequest{SecretID: store.ProjectID, Revision: "latest"})
	if missing, ok := errors.AsType[*scw.ResourceNotFoundError](err); !ok || missing.Resource != "secret" {
		t.Errorf("a missing secret gave %v", err)
	}
	defer s.Fail(providers.PermissionDenied)()
	_, err = client.GetSecret(&secretapi.GetSecretRequest{SecretID: created.ID})
	if denied, _ := errors.AsType[*scw.PermissionsDeniedError](err); denied == nil {
		t.Errorf("a denial gave %v", err)
	}
}
