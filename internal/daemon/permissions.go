package daemon

import (
	"context"
	"fmt"
	"path"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"syncd/internal/api"
)

// essentialPermissions are those that every sync needs, and that no watch proves.
var essentialPermissions = []authorizationv1.ResourceAttributes{
	{Verb: "get", Resource: "secrets"},
	{Verb: "create", Resource: "secrets"},
	{Verb: "update", Resource: "secrets"},
	{Verb: "patch", Group: api.Group, Resource: "externalsecrets", Subresource: "status"},
}

// checkPermissions finds out whether a refusal came from the daemon's RBAC. Most come from one
// namespace's quota or admission policy, and concern only its objects.
func (d *daemon) checkPermissions(ctx context.Context) error {
	if !d.sawForbidden.Swap(false) {
		return nil
	}
	for _, permission := range essentialPermissions {
		if err := d.checkPermission(ctx, permission); err != nil {
			d.sawForbidden.Store(true)
			return err
		}
	}
	return nil
}

// checkPermission fails unless the daemon has a permission in at least one of the namespaces that it serves.
func (d *daemon) checkPermission(ctx context.Context, permission authorizationv1.ResourceAttributes) error {
	namespaces := d.Scope.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	for _, namespace := range namespaces {
		permission.Namespace = namespace
		if allowed, err := d.client.Allowed(ctx, permission); allowed || err != nil {
			return err
		}
	}
	resource := schema.GroupResource{Group: permission.Group, Resource: path.Join(permission.Resource, permission.Subresource)}
	return apierrors.NewForbidden(resource, "", fmt.Errorf("the daemon's RBAC lacks the verb %q", permission.Verb))
}
