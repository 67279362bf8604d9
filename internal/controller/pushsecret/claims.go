package pushsecret

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/providers/keyrules"
	"syncd/internal/store"
)

// maxDoubt is how long a deletion waits for the store of another PushSecret that may push the same secret.
const maxDoubt = time.Minute

// errInDoubt names neither the other PushSecret nor its error, since they may be another tenant's.
var errInDoubt = providers.Errorf(providers.Invalid, "another PushSecret may push it too, and that one's store fails; the deletion waits for up to a minute")

// errMayBeClaimed says that a deletion is given up, since the doubt cannot be settled.
var errMayBeClaimed = errors.New("another PushSecret may push it too, and that one's store fails or is missing")

// claim is a destination of another PushSecret.
type claim struct {
	owner kube.Key
	ref   RemoteRef
	// pushed says that the other has pushed it or, under IfNotExists, found it there.
	pushed bool
	// guessedKey is set if the claim holds only as long as the other's source has this key.
	guessedKey string
}

// claims finds out, for one removal, what other PushSecrets still push.
type claims struct {
	reconciler *Reconciler
	seen       *observed
	locator    *locator
	// uncached are the PushSecrets of all shards, or nil if the cache has them all.
	uncached []*kube.Object
	// decoded holds the claims of each version of an object.
	decoded map[string][]claim
	// owners are the PushSecrets that have claims.
	owners map[kube.Key]*api.PushSecret
	// sources holds those of their sources that have been read.
	sources map[kube.Key]sources
	// handles are by namespace, since a store may authenticate differently for each.
	handles map[string]*handles
	// rules holds the key rules of the stores that claims have named.
	rules map[store.ID]*keyrules.Rules
}

// cachedClaims knows only the PushSecrets of this shard.
func (r *Reconciler) cachedClaims(seen *observed) *claims {
	return &claims{
		reconciler: r,
		seen:       seen,
		locator:    newLocator(),
		decoded:    map[string][]claim{},
		owners:     map[kube.Key]*api.PushSecret{},
		sources:    map[kube.Key]sources{},
		handles:    map[string]*handles{seen.ps.Namespace: seen.handles},
		rules:      map[store.ID]*keyrules.Rules{},
	}
}

func (r *Reconciler) newClaims(ctx context.Context, seen *observed) (*claims, error) {
	c := r.cachedClaims(seen)
	if r.scope.Selector == "" {
		return c, nil
	}
	namespaces := r.scope.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	for _, namespace := range namespaces {
		objects, err := r.pushSecretsIn(ctx, namespace)
		if err != nil {
			return nil, err
		}
		c.uncached = append(c.uncached, objects...)
	}
	return c, nil
}

// pushSecretsIn lists the PushSecrets of all shards.
func (r *Reconciler) pushSecretsIn(ctx context.Context, namespace string) ([]*kube.Object, error) {
	if r.scope.Selector == "" {
		return r.options.PushSecrets.List(namespace), nil
	}
	var objects []*kube.Object
	err := r.options.AllPushSecrets.Each(ctx, namespace, func(object *kube.Object) error {
		objects = append(objects, object)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("listing the PushSecrets of other shards: %w", err)
	}
	return objects, nil
}

// near returns the claims that may lead to the same remote secret as ref, as the cache is now. It does no I/O.
func (c *claims) near(ctx context.Context, ref RemoteRef) []claim {
	var found []claim
	for _, other := range slices.Concat(c.reconciler.options.PushSecrets.List(metav1.NamespaceAll), c.uncached) {
		if !c.counts(other) {
			continue
		}
		for _, candidate := range c.claimsOf(ctx, other) {
			if mayBeSameKey(candidate.ref.RemoteKey, ref.RemoteKey) && !c.isRefused(candidate) {
				found = append(found, candidate)
			}
		}
	}
	return found
}

// isRefused reports whether the key rules of its store deny a claim, whichever daemon serves that store.
func (c *claims) isRefused(candidate claim) bool {
	id := candidate.ref.Store
	rules, known := c.rules[id]
	if !known {
		rules = c.rulesOf(id)
		c.rules[id] = rules
	}
	_, err := rules.Push(candidate.owner.Namespace, candidate.ref.destination())
	return errors.Is(err, keyrules.ErrRefused)
}

// rulesOf gives nil for a store that is missing or invalid, whose claims stay in doubt.
func (c *claims) rulesOf(id store.ID) *keyrules.Rules {
	stores := c.reconciler.options.Stores
	object := stores.Object(id)
	if object == nil || keyrules.Source(object.Annotations) == "" {
		return nil
	}
	definition, err := store.Parse(id.Kind, object.Spec.JSON(), stores.Providers)
	if err != nil {
		return nil
	}
	rules, _ := definition.KeyRules(object.Annotations)
	return rules
}

// counts reports whether another PushSecret's claims can keep a value from being deleted or replaced.
func (c *claims) counts(other *kube.Object) bool {
	own := c.seen.object
	if other.UID == own.UID || other.DeletionTimestamp != nil {
		return false
	}
	// The child that this one has taken over from is about to go.
	return own.DeletionTimestamp != nil || !areSiblings(own, other)
}

// mayBeSameKey allows for a store that adds a prefix, and for a service that ignores case or outer slashes.
func mayBeSameKey(a, b string) bool {
	a = strings.ToLower(strings.Trim(a, "/"))
	b = strings.ToLower(strings.Trim(b, "/"))
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

func (c *claims) claimsOf(ctx context.Context, other *kube.Object) []claim {
	version := kube.VersionOf(other)
	if known, ok := c.decoded[version]; ok {
		return known
	}
	ps := &api.PushSecret{ObjectMeta: other.ObjectMeta, Status: kube.StatusOf[api.PushSecretStatus](other)}
	owner := kube.KeyOf(other)
	c.owners[owner] = ps
	listed := listedIn(ps)
	var found []claim
	for _, ref := range listed.refs() {
		found = append(found, claim{owner: owner, ref: ref, pushed: true})
	}
	// A spec that does not decode pushes nothing, and nor does one that has cleaned up after its source.
	_, err := kube.DecodeSpec(other.Spec.JSON(), &ps.Spec)
	if err == nil && ps.Status.Conditions.Ready().Reason != conditionSourceDeleted {
		found = append(found, c.unlistedClaims(ctx, ps, listed)...)
	}
	c.decoded[version] = found
	return found
}

// unlistedClaims returns what the spec asks for, and the status does not list.
func (c *claims) unlistedClaims(ctx context.Context, other *api.PushSecret, listed inventory) []claim {
	skips := other.Spec.UpdatePolicy == api.PushIfNotExists
	// No status names the keys of a dataTo entry that has yet to be pushed, or that IfNotExists has skipped.
	var guesses []string
	if skips || specEdited(other) {
		guesses = c.seen.pushed.secretKeys()
		for _, ref := range c.seen.pushed.refs() {
			guesses = append(guesses, ref.RemoteKey)
		}
	}
	certain := refsOf(c.outlineOf(ctx, other, nil))
	var found []claim
	for _, write := range c.outlineOf(ctx, other, guesses) {
		for _, entry := range write.Entries {
			ref := write.refOf(entry)
			if _, isListed := listed[ref]; isListed {
				continue
			}
			unlisted := claim{owner: kube.KeyOf(other), ref: ref, pushed: skips && other.Status.SyncedResourceVersion != ""}
			if !certain[ref] {
				unlisted.guessedKey = entry.Data.Match.SecretKey
			}
			found = append(found, unlisted)
		}
	}
	return found
}

// holds checks a claim that rests on a guess against the source of the other PushSecret.
func (c *claims) holds(ctx context.Context, candidate claim) (bool, error) {
	other := c.owners[candidate.owner]
	if candidate.guessedKey == "" || other.Spec.Selector.Secret == nil || other.Spec.Template != nil {
		return true, nil
	}
	read, known := c.sources[candidate.owner]
	if !known {
		var err error
		if read, err = readSources(ctx, c.reconciler.options.Core, other); err != nil {
			return false, err
		}
		c.sources[candidate.owner] = read
	}
	if read.missing != nil {
		return candidate.pushed || other.Namespace == c.seen.ps.Namespace, nil
	}
	return slices.ContainsFunc(read.secrets, func(source Source) bool {
		converted := convertKeys(source.Data, api.PushReverseUnicode)
		_, has := converted[reverseUnicode(candidate.guessedKey)]
		return has
	}), nil
}

func (c *claims) outlineOf(ctx context.Context, other *api.PushSecret, keys []string) []Write {
	var stores []Store
	for _, id := range c.reconciler.candidateStores(other) {
		if object := c.reconciler.options.Stores.Object(id); object != nil && object.DeletionTimestamp == nil {
			stores = append(stores, Store{ID: id, Labels: object.Labels})
		}
	}
	return outline(ctx, &other.Spec, stores, keys)
}

// anyReaches reports whether deleting old would take away a value that one of the claims stands for.
// Where that cannot be known, the error is errInDoubt while waiting may help, and then errMayBeClaimed.
func (c *claims) anyReaches(ctx context.Context, candidates []claim, old target) (bool, error) {
	var doubts []error
	for _, candidate := range candidates {
		holds, err := c.holds(ctx, candidate)
		if err != nil {
			doubts = append(doubts, providers.WithClass(providers.Unavailable, err))
		}
		if !holds {
			continue
		}
		if c.sameInOtherClass(ctx, candidate.ref, old.ref) {
			return true, nil
		}
		if !c.mayHaveProviderOf(ctx, candidate.ref.Store, old.ref.Store) {
			continue
		}
		was, err := c.locator.locate(ctx, old)
		if err != nil || was.name == "" {
			return false, err
		}
		if !was.shares(candidate.ref.Property, old.ref.Property) {
			continue
		}
		is, err := c.locate(ctx, candidate)
		if err == nil && is.name == was.name {
			return true, nil
		}
		if errors.Is(err, keyrules.ErrRefused) {
			continue
		}
		// A store that has never worked for the other PushSecret gives it no claim.
		if (err != nil && candidate.pushed) || isTransient(err) {
			doubts = append(doubts, err)
		}
	}
	if len(doubts) == 0 {
		return false, nil
	}
	if slices.ContainsFunc(doubts, isTransient) && !c.seen.waitedOutDoubt() {
		return false, errInDoubt
	}
	return false, errMayBeClaimed
}

// mayHaveProviderOf reports whether their store may have the same provider as ours. A store that is
// missing may, and one of another class is left to sameInOtherClass.
func (c *claims) mayHaveProviderOf(ctx context.Context, theirs, ours store.ID) bool {
	stores := c.reconciler.options.Stores
	if stores.Object(theirs) == nil {
		return true
	}
	if !stores.Serves(ctx, theirs) {
		return false
	}
	return c.providerOf(theirs).Get("@keys").Raw == c.providerOf(ours).Get("@keys").Raw
}

func (c *claims) providerOf(id store.ID) gjson.Result {
	if object := c.reconciler.options.Stores.Object(id); object != nil {
		return object.Spec.Get("provider")
	}
	return gjson.Result{}
}

func (seen *observed) waitedOutDoubt() bool {
	since := seen.memory.inDoubtSince
	return !since.IsZero() && seen.now.Sub(since) >= maxDoubt
}

func (c *claims) locate(ctx context.Context, of claim) (location, error) {
	namespace := of.owner.Namespace
	if c.handles[namespace] == nil {
		c.handles[namespace] = newHandles(c.reconciler.options.Stores.Manager, namespace)
	}
	handle, err := c.handles[namespace].open(ctx, of.ref.Store)
	if err != nil {
		return location{}, err
	}
	return c.locator.locate(ctx, target{handle: handle, ref: of.ref})
}

// sameInOtherClass compares with a store that another daemon serves. This one must not authenticate as
// that store, so it can only compare the specs.
func (c *claims) sameInOtherClass(ctx context.Context, theirs, ours RemoteRef) bool {
	stores := c.reconciler.options.Stores
	sameValue := theirs.RemoteKey == ours.RemoteKey && overlap(theirs.Property, ours.Property)
	if stores.Serves(ctx, theirs.Store) || !sameValue {
		return false
	}
	return c.providerOf(theirs.Store).Raw == c.providerOf(ours.Store).Raw
}
