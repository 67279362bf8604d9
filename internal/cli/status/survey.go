package status

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
)

// kinds are in the order of the output. Stores come first, because they are the cause of what follows.
var kinds = []string{
	api.KindClusterSecretStore, api.KindSecretStore, api.KindClusterExternalSecret, api.KindExternalSecret, api.KindClusterPushSecret, api.KindPushSecret,
}

// survey assesses every object. For one namespace it leaves out the cluster-scoped objects, except
// for the stores that its ExternalSecrets use. unread holds the kinds that the caller may not list.
func survey(ctx context.Context, cluster *cli.Cluster) (items []item, unread []string, err error) {
	externalSecrets, err := cluster.List(ctx, api.KindExternalSecret, cluster.Namespace)
	if err != nil {
		return nil, nil, err
	}
	list := func(kind string) ([]*kube.Object, error) {
		if kind == api.KindExternalSecret {
			return externalSecrets, nil
		}
		return cluster.List(ctx, kind, cluster.Namespace)
	}
	used := clusterStoresOf(externalSecrets)
	for _, kind := range kinds {
		resource := cluster.Kinds[kind]
		if resource == nil {
			continue
		}
		outside := !resource.Namespaced && cluster.Namespace != ""
		inUse := kind == api.KindClusterSecretStore && len(used) > 0
		if outside && !inUse {
			continue
		}
		objects, err := list(kind)
		if apierrors.IsForbidden(err) {
			unread = append(unread, kind)
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		for _, object := range objects {
			if !outside || used[object.Name] {
				items = append(items, assess(kind, object, time.Now()))
			}
		}
	}
	err = addRollouts(ctx, cluster, items)
	if apierrors.IsForbidden(err) {
		unread = append(unread, kube.KindSecret)
	} else if err != nil {
		return nil, nil, err
	}
	addStages(items)
	return items, unread, nil
}

func clusterStoresOf(externalSecrets []*kube.Object) map[string]bool {
	used := map[string]bool{}
	for _, object := range externalSecrets {
		es, _ := cli.ExternalSecretOf(object) // its status says so if it does not decode
		for _, ref := range es.Spec.Stores() {
			if ref.Kind == api.KindClusterSecretStore {
				used[ref.Name] = true
			}
		}
	}
	return used
}
