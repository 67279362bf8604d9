package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
)

// ErrNeedsConsumer never reaches a user: it makes the Manager start over for one namespace.
var ErrNeedsConsumer = errors.New("the store's references resolve in each consumer's namespace")

// resolver is the only code that reads credentials and mints tokens for a provider.
type resolver struct {
	cluster Cluster
	// home, if set, is the only namespace that may be read.
	home string
	// consumer is the namespace being served, or empty while a cluster store's client serves all.
	consumer string
	// askedForConsumer says that the provider needed a consumer when there was none.
	askedForConsumer atomic.Bool
	// missing says that an object was found not to exist, and the service has accepted no request since.
	missing atomic.Bool
	// ownAccount is the user name of the daemon's ServiceAccount, and limitOwnAccount says which of
	// its tokens the owner may not have.
	ownAccount      string
	limitOwnAccount func(ctx context.Context, account kube.Ref, audiences []string) error
	// onRedirect, if set, makes a reference to another namespace resolve in home instead of failing.
	// It is told of each such reference.
	onRedirect func(asked kube.Ref)
	// watch, if set, is told of each object before it is read, so that no change after the read is missed.
	watch func(kube.Ref)

	// mu guards the maps below. A provider may read credentials from several goroutines while Revalidate compares them.
	mu sync.Mutex
	// seen has the digest of each object as the provider first got it.
	seen map[kube.Ref]digest
	// versions has the latest version of each that is known to have that digest.
	versions reconcile.Dependencies
}

// digest stands for an object's content. That of an object that could not be read is zero.
type digest [sha256.Size]byte

func digestOf(object *providers.Object) (sum digest) {
	if object == nil {
		return sum
	}
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q", object.Labels)
	// Only a ServiceAccount, which has no data, says anything to a provider in its annotations.
	if len(object.Data) == 0 {
		_, _ = fmt.Fprintf(hash, "%q", object.Annotations)
	}
	for _, key := range slices.Sorted(maps.Keys(object.Data)) {
		_, _ = fmt.Fprintf(hash, "%q%q", key, []byte(object.Data[key]))
	}
	return digest(hash.Sum(nil))
}

func versionOf(object *providers.Object) string {
	if object == nil {
		return ""
	}
	return object.Version
}

func (r *resolver) Consumer() (string, error) {
	if namespace := cmp.Or(r.home, r.consumer); namespace != "" {
		return namespace, nil
	}
	r.askedForConsumer.Store(true)
	return "", &providers.Error{Class: providers.InvalidSpec, Err: ErrNeedsConsumer}
}

// locate decides which object a reference means, and refuses one that is out of the owner's reach.
func (r *resolver) locate(kind, namespace, name string) (kube.Ref, error) {
	ref := kube.Ref{Kind: kind, Namespace: namespace, Name: name}
	if namespace == "" {
		consumer, err := r.Consumer()
		ref.Namespace = consumer
		return ref, err
	}
	if r.home == "" || namespace == r.home {
		return ref, nil
	}
	if r.onRedirect == nil {
		return ref, providers.Errorf(providers.InvalidSpec, "%s %s/%s is out of reach: only a ClusterSecretStore may refer to another namespace", kind, namespace, name)
	}
	r.onRedirect(ref)
	ref.Namespace = r.home
	return ref, nil
}

func (r *resolver) read(ctx context.Context, kind, namespace, name string) (*providers.Object, error) {
	ref, err := r.locate(kind, namespace, name)
	if err != nil {
		return nil, err
	}
	if r.watch != nil {
		r.watch(ref)
	}
	object, err := r.cluster.Read(ctx, ref)
	r.noteMissing(err)
	r.mu.Lock()
	defer r.mu.Unlock()
	// The first reading counts, since the client may still hold something that came from it.
	if r.seen[ref] == (digest{}) {
		r.seen[ref] = digestOf(object)
		r.versions[ref] = versionOf(object)
	}
	return object, err
}

func (r *resolver) noteMissing(err error) {
	if errors.Is(err, kube.ErrMissing) {
		r.missing.Store(true)
	}
}

// outdated reads an object again, and reports whether it is not what the provider got.
func (r *resolver) outdated(ctx context.Context, ref kube.Ref) (bool, error) {
	object, err := r.cluster.Read(ctx, ref)
	if providers.Is(err, providers.Unavailable) {
		return false, err
	}
	r.noteMissing(err)
	r.mu.Lock()
	defer r.mu.Unlock()
	had, ok := r.seen[ref]
	// Without a digest the provider's read is still under way, and may get either version.
	if !ok || had != digestOf(object) {
		return true, nil
	}
	r.versions[ref] = versionOf(object)
	return false, nil
}

func (r *resolver) objects() []kube.Ref {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.seen))
}

func (r *resolver) Secret(ctx context.Context, namespace, name string) (*providers.Object, error) {
	return r.read(ctx, kube.KindSecret, namespace, name)
}

func (r *resolver) ConfigMap(ctx context.Context, namespace, name string) (*providers.Object, error) {
	return r.read(ctx, kube.KindConfigMap, namespace, name)
}

func (r *resolver) ServiceAccount(ctx context.Context, ref api.ServiceAccountSelector) (*providers.Object, error) {
	return r.read(ctx, kube.KindServiceAccount, ref.Namespace, ref.Name)
}

func (r *resolver) Token(ctx context.Context, selector api.ServiceAccountSelector, audiences []string, lifetime time.Duration) (secret.Value, error) {
	ref, err := r.locate(kube.KindServiceAccount, selector.Namespace, selector.Name)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	known := r.seen[ref] != (digest{})
	r.mu.Unlock()
	// Reading it makes it a dependency, so that an account that appears late is noticed.
	if !known {
		if _, err := r.ServiceAccount(ctx, selector); err != nil {
			return nil, err
		}
	}
	if r.ownAccount == "system:serviceaccount:"+ref.Namespace+":"+ref.Name {
		if err := r.limitOwnAccount(ctx, ref, audiences); err != nil {
			return nil, err
		}
	}
	return r.cluster.Token(ctx, ref, audiences, lifetime)
}

// shortestTokenLife is the least that the API server grants.
const shortestTokenLife = 10 * time.Minute

// refuseAPIAudiences keeps a spec from getting the daemon's access to every Secret by naming its
// ServiceAccount. The API server tells which audiences it accepts by putting them into a token
// that asks for none; that token goes nowhere.
func (r *resolver) refuseAPIAudiences(ctx context.Context, account kube.Ref, audiences []string) error {
	if len(audiences) > 0 {
		sample, err := r.cluster.Token(ctx, account, nil, shortestTokenLife)
		if err != nil {
			return err
		}
		claims, ok := providers.ClaimsOf(sample)
		acceptedByAPI := func(audience string) bool { return slices.Contains(claims.Audiences, audience) }
		if ok && !slices.ContainsFunc(audiences, acceptedByAPI) {
			return nil
		}
	}
	return providers.Errorf(providers.InvalidSpec, "%s is the daemon's own, and the API server would accept this token, which a namespaced store or generator %w have (see --allow-pod-credentials); name another ServiceAccount, or only audiences of other services", account, providers.ErrNotAllowed)
}

// env completes a resolver, and returns the Env through which a provider uses it.
func (m *Manager) env(owner providers.Owner, r *resolver) *providers.Env {
	r.cluster = m.cluster
	r.seen = map[kube.Ref]digest{}
	r.versions = reconcile.Dependencies{}
	env := &providers.Env{
		Resolver:   r,
		Owner:      owner,
		Policy:     m.Policy,
		Transports: m.Transports,
		Clock:      m.Clock,
		Observe:    m.Observer.ProviderCall,
	}
	if owner.Namespace == "" || m.Policy.LendsCredentials(owner) {
		return env
	}
	r.ownAccount = m.Self
	r.limitOwnAccount = func(ctx context.Context, account kube.Ref, audiences []string) error {
		// The clouds trade a token of this ServiceAccount for the pod's identity.
		if !m.Policy.LendsIdentity(owner) {
			return fmt.Errorf("%s is the daemon's own: %w", account, env.AllowPodIdentity())
		}
		return r.refuseAPIAudiences(ctx, account, audiences)
	}
	return env
}
