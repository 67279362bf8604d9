package bed

import (
	"encoding/json"
	"net/http"
	"testing"

	"syncd/internal/providers/providertest"
	"syncd/test/cluster"
)

// Mount serves a host behind the proxy until the test ends.
func (b *Bed) Mount(t testing.TB, host string, handler http.Handler) {
	b.Cloud.Handle(host, handler)
	t.Cleanup(func() { b.Cloud.Handle(host, nil) })
}

// Fake is a fake server, of a provider or a generator, that answers for its vendor's host names.
type Fake interface {
	http.Handler
	Hosts() []string
}

// MountFake serves all the hosts of a fake server until the test ends.
func (b *Bed) MountFake(t testing.TB, server Fake) {
	for _, host := range server.Hosts() {
		b.Mount(t, host, server)
	}
}

// CreateCredentials makes the Secrets that an account's store authenticates with.
func (t *Tenant) CreateCredentials(test testing.TB, account *providertest.Account) {
	test.Helper()
	for name, object := range account.Cluster.Secrets {
		metadata := cluster.Object{"name": name, "labels": object.Labels}
		manifest, err := json.Marshal(cluster.Object{"kind": "Secret", "metadata": metadata, "data": object.Data.Bytes()})
		if err != nil {
			test.Fatal(err)
		}
		if err := t.Apply(test.Context(), string(manifest)); err != nil {
			test.Fatal(err)
		}
	}
}
