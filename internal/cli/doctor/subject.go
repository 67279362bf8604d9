package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/store"
)

// maxReads keeps a large ExternalSecret from burying the hops.
const maxReads = 20

// subject is what is examined: a store, as one namespace uses it.
type subject struct {
	id        store.ID
	object    *kube.Object // nil if there is no such store
	namespace string
	reads     []read
	// whyNoRead explains the lack of reads.
	whyNoRead string
}

// read is one entry, as the spec of an ExternalSecret that has no other.
type read struct {
	what, user string
	spec       api.ExternalSecretSpec
}

func (o *options) subjectOf(ctx context.Context, cluster *cli.Cluster, arg string) (*subject, error) {
	if o.read.Key == "" && o.read.Property != "" {
		return nil, errors.New("--property needs --key")
	}
	s := &subject{namespace: cluster.Namespace, whyNoRead: "no ExternalSecret reads from this store here"}
	if err := s.findStore(ctx, cluster, arg); err != nil || s.object == nil {
		return s, err
	}
	// Without -n, a cluster store is best seen from a namespace that really uses it.
	within := cmp.Or(s.id.Namespace, o.kube.Namespace)
	objects, err := cluster.List(ctx, api.KindExternalSecret, within)
	if err != nil {
		s.whyNoRead = err.Error()
	}
	if user := userOf(s.id, objects); user != nil {
		s.namespace = user.Namespace
		s.reads = readsOf(s.id, user)
	}
	if o.read.Key != "" {
		s.reads = []read{keyRead(o.read)}
	}
	return s, nil
}

func (s *subject) findStore(ctx context.Context, cluster *cli.Cluster, arg string) error {
	kinds, name, err := parseStore(arg)
	if err != nil {
		return err
	}
	s.id = store.IDOf(api.StoreRef{Kind: kinds[0], Name: name}, s.namespace)
	for _, kind := range kinds {
		resource, err := cluster.Kind(kind)
		if err != nil {
			return err
		}
		id := store.IDOf(api.StoreRef{Kind: kind, Name: name}, s.namespace)
		object, err := resource.Get(ctx, kube.Key{Namespace: id.Namespace, Name: name})
		if err == nil {
			s.id = id
			s.object = object
			return nil
		}
		if kube.IgnoreNotFound(err) != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
	}
	return nil
}

// parseStore reads NAME or KIND/NAME, and gives the kinds to look among, in order.
func parseStore(arg string) (kinds []string, name string, err error) {
	kinds = []string{api.KindSecretStore, api.KindClusterSecretStore}
	kind, name, err := cli.ParseName(arg, kinds)
	if err != nil || name == "" {
		return nil, "", fmt.Errorf("%q is not NAME, secretstore/NAME or clustersecretstore/NAME; give the namespace with -n", arg)
	}
	if kind != "" {
		kinds = []string{kind}
	}
	return kinds, name, nil
}

// userOf picks an ExternalSecret that reads from the store: one that is failing, if there is any.
func userOf(id store.ID, objects []*kube.Object) (user *api.ExternalSecret) {
	for _, object := range objects {
		es, err := cli.ExternalSecretOf(object)
		if err != nil || len(readsOf(id, es)) == 0 {
			continue
		}
		if !es.Status.Conditions.Ready().IsTrue() {
			return es
		}
		user = cmp.Or(user, es)
	}
	return user
}

func readsOf(id store.ID, es *api.ExternalSecret) (reads []read) {
	add := func(source *api.SourceRef, r read) {
		if store.IDOf(es.Spec.StoreFor(source), es.Namespace) == id && len(reads) < maxReads {
			r.user = "ExternalSecret " + es.Name
			reads = append(reads, r)
		}
	}
	for _, entry := range es.Spec.Data {
		add(entry.SourceRef, keyRead(entry.RemoteRef))
	}
	for i, entry := range es.Spec.DataFrom {
		spec := api.ExternalSecretSpec{DataFrom: []api.DataFrom{entry}}
		if extract := entry.Extracted(); extract != nil {
			add(entry.SourceRef, read{what: fmt.Sprintf("extract %q", extract.Key), spec: spec})
		} else if entry.Find != nil {
			add(entry.SourceRef, read{what: fmt.Sprintf("find of spec.dataFrom[%d]", i), spec: spec})
		}
	}
	return reads
}

func keyRead(ref api.RemoteRef) read {
	what := fmt.Sprintf("read %q", ref.Key)
	if ref.Property != "" {
		what += fmt.Sprintf(", property %q", ref.Property)
	}
	return read{what: what, user: "--key", spec: api.ExternalSecretSpec{Data: []api.Data{{SecretKey: "value", RemoteRef: ref}}}}
}
