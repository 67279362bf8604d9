package convert

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"syncd/internal/api"
	allproviders "syncd/internal/providers/all"
	"syncd/internal/store"
)

// addStore gives each namespace a ClusterSecretStore of its own for each backend setting, named after
// its content. So no namespace gains a role that it did not use, and files can be converted one by one.
func (k *kes) addStore() {
	spec := api.StoreSpec{Controller: k.spec.ControllerID, Provider: k.backend.provider(k)}
	if k.spec.ControllerID != "" {
		k.note("the stores for controllerId %q are served only by a release with that controllerClass", k.spec.ControllerID)
	}
	settings, _ := json.Marshal(spec) // an API type
	digest := sha256.Sum256(settings)
	ref := api.StoreRef{Kind: api.KindSecretStore, Name: fmt.Sprintf("kes-%s-%x", k.backend.name, digest[:4])}
	if k.namespace != "" {
		ref.Kind = api.KindClusterSecretStore
		ref.Name = k.namespace + "-" + ref.Name
		spec.Conditions = []api.NamespaceCondition{{Namespaces: []string{k.namespace}}}
	} else if cloud := k.backend.cloud; k.Credentials[cloud] != "" || k.ServiceAccounts[cloud] != "" {
		k.refuse("metadata.namespace", "is needed for a store with shared credentials; add it, or pass --namespace")
	}
	k.out.SecretStoreRef = ref
	if k.refused || k.stores[ref.Name] != nil {
		return
	}
	text, _ := json.Marshal(spec)
	if _, err := store.Parse(ref.Kind, text, allproviders.Providers()); err != nil {
		k.refuse(k.field("backendType"), "syncd would refuse its store: %v", err)
		return
	}
	tree := treeOf(api.SecretStore{TypeMeta: metav1.TypeMeta{APIVersion: currentVersion, Kind: ref.Kind}, ObjectMeta: metav1.ObjectMeta{Name: ref.Name}, Spec: spec})
	for _, problem := range admit(tree).Refusals {
		k.refuse(k.field("backendType"), "the API server would refuse its store: %v", problem)
	}
	k.stores[ref.Name] = toYAML(tree)
}

func checkReferences(flag string, references map[string]string) error {
	for _, cloud := range slices.Sorted(maps.Keys(references)) {
		namespace, name, _ := strings.Cut(references[cloud], "/")
		wellFormed := len(validation.IsDNS1123Label(namespace)) == 0 && len(validation.IsDNS1123Subdomain(name)) == 0
		if !wellFormed || !slices.Contains(clouds, cloud) {
			return fmt.Errorf("%s takes CLOUD=NAMESPACE/NAME, where CLOUD is one of %s", flag, strings.Join(clouds, ", "))
		}
	}
	return nil
}

func (o *options) checkIdentities() error {
	if o.Credentials[cloudVault] != "" {
		return fmt.Errorf("--credentials: KES authenticated to %s as a ServiceAccount; use --service-account", cloudVault)
	}
	for _, cloud := range clouds {
		if o.ServiceAccounts[cloud] == "" {
			continue
		}
		switch {
		case o.Credentials[cloud] != "":
			return fmt.Errorf("%s has both --credentials and --service-account; choose one", cloud)
		case cloud == cloudIBM || cloud == cloudAkeyless || cloud == cloudAlibaba:
			return fmt.Errorf("--service-account: KES authenticated to %s with keys; use --credentials", cloud)
		}
	}
	return nil
}

// credential refers to a key of the backend's --credentials, or is nil without that flag.
func (k *kes) credential(key string) *api.SecretKeySelector {
	namespace, name, ok := strings.Cut(k.Credentials[k.backend.cloud], "/")
	if !ok {
		return nil
	}
	return &api.SecretKeySelector{Namespace: namespace, Name: name, Key: key}
}

// serviceAccount refers to the backend's --service-account, or is nil without that flag.
func (k *kes) serviceAccount() *api.ServiceAccountSelector {
	namespace, name, ok := strings.Cut(k.ServiceAccounts[k.backend.cloud], "/")
	if !ok {
		return nil
	}
	return &api.ServiceAccountSelector{Namespace: namespace, Name: name}
}

// need refuses the object if KES took a setting from its environment, and no flag has given it.
func (k *kes) need(value, flag string) string {
	if value == "" {
		k.refuseWithout(flag)
	}
	return value
}

func (k *kes) refuseWithout(flag string) {
	k.refuse(k.field("backendType"), "%s needs %s", k.spec.BackendType, flag)
}

func (k *kes) needCredentials() bool {
	return k.need(k.Credentials[k.backend.cloud], "--credentials "+k.backend.cloud+"=NAMESPACE/NAME") != ""
}

func (k *kes) notePodIdentity() {
	k.note("the %s stores use the daemon's own identity, which needs the access that KES had; or pass --credentials or --service-account", k.backend.cloud)
	if k.namespace == "" {
		k.note("a SecretStore may use the daemon's identity only in the chart's podIdentityNamespaces; or pass --namespace")
	}
}
