package uses

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/cli/remotekey"
	"syncd/internal/controller/rollout/workload"
	"syncd/internal/kube"
)

// user is an ExternalSecret or PushSecret that uses the key.
type user struct {
	Kind      string       `json:"kind"`
	Namespace string       `json:"namespace"`
	Name      string       `json:"name"`
	Use       string       `json:"use"`
	Secrets   []*secretUse `json:"secrets"`
	// Obstacle says why the object itself may still pass on the old value, or is empty.
	Obstacle string `json:"obstacle,omitempty"`

	object cli.Object
	use    remotekey.Use
	// es is nil for a PushSecret.
	es *api.ExternalSecret
}

// secretUse is the target of an ExternalSecret, or a source of a PushSecret.
type secretUse struct {
	Name string `json:"name"`
	// ChangedAt is zero if the Secret does not exist.
	ChangedAt time.Time `json:"changedAt,omitzero"`
	Workloads []string  `json:"workloads,omitempty"`
	OldPods   []string  `json:"oldPods,omitempty"`

	replaced bool
}

// survey reads the objects, then their Secrets, and then the pods. In another order, a sync between two
// reads could make an old pod look current. Beside an error it returns what it could see.
func survey(ctx context.Context, cluster *cli.Cluster, finder *remotekey.Finder) ([]*user, error) {
	users, unseen := findUsers(ctx, cluster, finder)
	byNamespace := map[string][]*user{}
	for _, u := range users {
		byNamespace[u.Namespace] = append(byNamespace[u.Namespace], u)
	}
	failures := cli.Map(slices.Sorted(maps.Keys(byNamespace)), func(namespace string) error {
		var secrets []*secretUse
		var unseen error
		for _, u := range byNamespace[namespace] {
			unseen = cmp.Or(unseen, u.readSecrets(ctx, cluster))
			secrets = append(secrets, u.Secrets...)
		}
		return cmp.Or(unseen, addWorkloads(ctx, cluster, namespace, secrets), addPods(ctx, cluster, namespace, secrets))
	})
	return users, cmp.Or(unseen, cmp.Or(failures...))
}

func findUsers(ctx context.Context, cluster *cli.Cluster, finder *remotekey.Finder) (users []*user, unseen error) {
	for _, kind := range []string{api.KindExternalSecret, api.KindPushSecret} {
		if kind == api.KindPushSecret && cluster.Kinds[kind] == nil {
			continue
		}
		objects, err := cluster.List(ctx, kind, cluster.Namespace)
		unseen = cmp.Or(unseen, err)
		for _, listed := range objects {
			object := cli.Object{Kind: kind, Object: listed}
			use, err := finder.UseBy(ctx, object)
			unseen = cmp.Or(unseen, err)
			if use.How == "" {
				continue
			}
			u := &user{Kind: kind, Namespace: object.Namespace, Name: object.Name, Use: use.String(), Secrets: []*secretUse{}, object: object, use: use}
			if kind == api.KindExternalSecret {
				u.es, _ = cli.ExternalSecretOf(listed) // The finder has decoded it.
			}
			users = append(users, u)
		}
	}
	return users, unseen
}

func (u *user) readSecrets(ctx context.Context, cluster *cli.Cluster) error {
	if u.es != nil {
		if u.es.Spec.Target.Manifest != nil || u.es.Spec.Target.Creation() == api.CreateNone {
			return nil
		}
		return u.readSecret(ctx, cluster, u.es.TargetName())
	}
	var spec api.PushSecretSpec
	_, _ = kube.DecodeSpec(u.object.Spec.JSON(), &spec) // The finder has decoded it.
	source := spec.Selector.Secret
	switch {
	case source == nil:
		return nil
	case source.Name != "" || source.Selector == nil:
		return u.readSecret(ctx, cluster, source.Name)
	}
	selector, err := metav1.LabelSelectorAsSelector(source.Selector)
	if err != nil {
		return fmt.Errorf("%s: spec.selector.secret.selector: %w", u.object, err)
	}
	return cluster.EachSecretMetadata(ctx, u.Namespace, selector.String(), func(stored *metav1.ObjectMeta) {
		u.Secrets = append(u.Secrets, secretUseOf(stored))
	})
}

func (u *user) readSecret(ctx context.Context, cluster *cli.Cluster, name string) error {
	stored, err := cluster.SecretMetadata(ctx, kube.Key{Namespace: u.Namespace, Name: name})
	if err != nil {
		stored = &metav1.ObjectMeta{Name: name}
	}
	u.Secrets = append(u.Secrets, secretUseOf(stored))
	return kube.IgnoreNotFound(err)
}

// secretUseOf takes the later of the two times, since a restore from a backup brings the annotation along.
func secretUseOf(stored *metav1.ObjectMeta) *secretUse {
	s := &secretUse{Name: stored.Name, ChangedAt: stored.CreationTimestamp.UTC()}
	if changed, err := time.Parse(time.RFC3339, stored.Annotations[api.AnnotationChangedAt]); err == nil && !changed.Before(s.ChangedAt) {
		s.ChangedAt = changed
		s.replaced = true
	}
	return s
}

func addWorkloads(ctx context.Context, cluster *cli.Cluster, namespace string, secrets []*secretUse) error {
	workloads, err := workload.NewClient(cluster.Client).List(ctx, namespace)
	for _, w := range workloads {
		for _, s := range secrets {
			if w.Uses(s.Name) && !w.TemplateOnly {
				s.Workloads = append(s.Workloads, w.String())
			}
		}
	}
	return err
}

// addPods looks at every pod, so that those of Jobs, and of a workload's former template, count too.
func addPods(ctx context.Context, cluster *cli.Cluster, namespace string, secrets []*secretUse) error {
	err := cluster.Resource(corev1.SchemeGroupVersion, "Pod", "pods", true).Each(ctx, namespace, func(object *kube.Object) error {
		pod := corev1.Pod{ObjectMeta: object.ObjectMeta}
		if err := errors.Join(json.Unmarshal(object.Spec.JSON(), &pod.Spec), json.Unmarshal(object.Status.JSON(), &pod.Status)); err != nil {
			return err
		}
		for _, s := range secrets {
			if mayHoldOldValue(&pod, s.Name, lastChange{at: s.ChangedAt, replaced: s.replaced}) {
				s.OldPods = append(s.OldPods, pod.Name)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("listing pods: %w", err)
	}
	return nil
}
