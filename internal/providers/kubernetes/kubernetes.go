// Package kubernetes reads and writes the Secrets of a namespace, in this cluster or another,
// and reads objects of any other kind.
// It acts only with the credentials that the store names, never with the daemon's.
package kubernetes

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/validation"
)

// userAgent is also the field manager of pushes, which tells what they may delete. So it must not change.
const userAgent = "syncd"

// Provider is spec.provider.kubernetes.
func Provider() providers.Provider {
	return providers.Provider{
		Name: "kubernetes", Validate: validate, KeyNames: keyNames, New: newClient,
		Naming: namingOf, CanWatch: canWatch, Writable: true, PushesMetadata: true, PlaceInMetadata: "spec.remoteNamespace", ReadsMetadata: true,
	}
}

func validate(provider *api.Provider) error {
	return validateConnection(provider.Kubernetes)
}

func validateConnection(spec *api.KubernetesProvider) error {
	switch auth := spec.Auth; {
	case spec.AuthRef != nil:
		return nil
	case auth == nil || *auth == api.KubernetesAuth{}:
		return validation.Problemf("auth", "needs one of serviceAccount, token and cert, or else authRef; the daemon's own token is never used")
	case auth.ServiceAccount != nil && auth.ServiceAccount.Selector().Name == "":
		return validation.Problemf("auth.serviceAccount", "needs a name")
	}
	if _, ok := serverURL(cmp.Or(spec.Server.URL, ownCluster)); !ok {
		return validation.Problemf("server.url", "must be a host or a URL such as https://api.example.com:6443")
	}
	return nil
}

// client is one identity at one API server.
type client struct {
	*connection
	namespace    string
	clusterStore bool
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	spec := provider.Kubernetes
	conn, err := connectionFor(ctx, spec, env)
	if err != nil {
		return nil, err
	}
	return &client{
		connection:   conn,
		namespace:    cmp.Or(spec.RemoteNamespace, metav1.NamespaceDefault),
		clusterStore: env.Owner.Namespace == "",
	}, nil
}

func namespacePath(namespace string) string { return "/api/v1/namespaces/" + url.PathEscape(namespace) }

func secretsPath(namespace string) string { return namespacePath(namespace) + "/secrets" }

func secretPath(namespace, name string) (string, error) {
	if slices.Contains([]string{"", ".", ".."}, name) || strings.ContainsAny(name, "/%") {
		return "", providers.Errorf(providers.Invalid, "the key must be the bare name of a Secret; the store's remoteNamespace says where it is")
	}
	return secretsPath(namespace) + "/" + url.PathEscape(name), nil
}

// explain reads the Status of a failed request. Validation and admission may quote what was
// written, so of their messages it keeps only the fields.
func explain(reply *rest.Reply) (providers.Class, string) {
	var status metav1.Status
	class := providers.ClassOfStatus(reply.Status)
	if json.Unmarshal(reply.Body, &status) != nil || status.Kind != "Status" {
		return class, "the reply is not from a Kubernetes API server; check the URL"
	}
	details := cmp.Or(status.Details, &metav1.StatusDetails{})
	switch {
	case reply.Status == http.StatusNotFound && details.Kind == "secrets":
		return providers.NotFound, ""
	case reply.Status == http.StatusNotFound && details.Kind == "namespaces":
		return class, "the namespace " + details.Name + " does not exist"
	case reply.Status == http.StatusConflict:
		return providers.Unavailable, "someone else changed the Secret at the same time"
	case reply.Status == http.StatusGone:
		return providers.Unavailable, "the listing took too long"
	case reply.Status == http.StatusForbidden && strings.Contains(status.Message, ` is forbidden: User "`):
		return class, status.Message
	}
	var causes []string
	for _, cause := range details.Causes {
		causes = append(causes, cause.Field+" ("+string(cause.Type)+")")
	}
	slices.Sort(causes)
	return class, strings.Join(causes, ", ")
}
