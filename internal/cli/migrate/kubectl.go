package migrate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"syncd/internal/kube"
)

// The actions of this file are printed for kubectl, and performed through the API.

// noticeTime is how long the API servers of a cluster give each other to notice a changed CRD.
const noticeTime = 5 * time.Second

const restartedAt = "kubectl.kubernetes.io/restartedAt"

func (m *migration) patchCRD(ctx context.Context, kind types.PatchType, patch []byte, path ...string) error {
	request := m.cluster.Core.Patch(kind).AbsPath(append([]string{crdsPath}, path...)...).Body(patch)
	if err := kube.Do(ctx, request, nil); err != nil {
		return fmt.Errorf("patching the CRD %s: %w", path[0], err)
	}
	return nil
}

// mergeIntoCRDs gives no action if there are no names.
func (m *migration) mergeIntoCRDs(names []string, patch string) []action {
	if len(names) == 0 {
		return nil
	}
	return []action{{
		Command: m.command(slices.Concat([]string{"kubectl", "patch", "crd", "--type=merge", "--patch", patch}, names)...),
		perform: func(ctx context.Context) error {
			for _, name := range names {
				if err := m.patchCRD(ctx, types.MergePatchType, []byte(patch), name); err != nil {
					return err
				}
			}
			return nil
		},
	}}
}

// helmMarks gives the patch after which a release may take an object.
func helmMarks(namespace, name string) string {
	return fmt.Sprintf(`{"metadata":{"labels":{"app.kubernetes.io/managed-by":"Helm"},"annotations":{%q:%q,%q:%q}}}`,
		helmRelease, name, helmReleaseNamespace, namespace)
}

func storageOf(versions []crdVersion) string {
	// The API server admits no CRD without one.
	return versions[slices.IndexFunc(versions, func(v crdVersion) bool { return v.Storage })].Name
}

func (m *migration) storeAs(c *crd, version string) action {
	var operations []kube.Operation
	for i, v := range c.Spec.Versions {
		operations = append(operations, kube.Set(fmt.Sprintf("/spec/versions/%d/storage", i), v.Name == version))
	}
	patch, _ := json.Marshal(operations) // They hold only booleans.
	name := c.Name
	return action{
		Command: m.command("kubectl", "patch", "crd", "--type=json", "--patch", string(patch), name),
		perform: func(ctx context.Context) error { return m.patchCRD(ctx, types.JSONPatchType, patch, name) },
	}
}

func letServersNotice() action {
	return action{
		Command: fmt.Sprint("sleep ", noticeTime.Seconds()),
		perform: func(ctx context.Context) error { return sleep(ctx, noticeTime) },
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// rewriteAs takes the storage version of some CRDs. It writes each of their objects back as it is, which
// stores it in that version, and then has the CRDs say that no other version is stored.
func (m *migration) rewriteAs(storage map[string]string) []action {
	if len(storage) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(storage))
	actions := []action{{
		Command: m.command("kubectl", "get", strings.Join(names, ","), "--all-namespaces", "--output=json") + " | " + m.command("kubectl", "replace", "--filename=-"),
		perform: func(ctx context.Context) error {
			for _, name := range names {
				if err := m.rewriteObjects(ctx, m.in.crdNamed(name), storage[name]); err != nil {
					return fmt.Errorf("rewriting the objects of %s: %w", name, err)
				}
			}
			return nil
		},
	}}
	for _, name := range names {
		patch := fmt.Sprintf(`{"status":{"storedVersions":[%q]}}`, storage[name])
		actions = append(actions, action{
			Command: m.command("kubectl", "patch", "crd", "--subresource=status", "--type=merge", "--patch", patch, name),
			perform: func(ctx context.Context) error {
				return m.patchCRD(ctx, types.MergePatchType, []byte(patch), name, "status")
			},
		})
	}
	return actions
}

func (m *migration) rewriteObjects(ctx context.Context, c *crd, version string) error {
	plural, _, _ := strings.Cut(c.Name, ".")
	resource := m.cluster.Resource(schema.GroupVersion{Group: c.Spec.Group, Version: version}, c.Spec.Names.Kind, plural, c.Spec.Scope == "Namespaced")
	return resource.Each(ctx, "", func(object *kube.Object) error {
		return kube.IgnoreNotFound(resource.MergePatch(ctx, kube.KeyOf(object), struct{}{}))
	})
}

// replaceCRDs puts ESO's CRDs back, with the marks of their owner.
func (m *migration) replaceCRDs() action {
	return action{
		Command: m.command("kubectl", "replace", fileFlag("--filename", m.dir.path(esoCRDsFile))),
		perform: func(ctx context.Context) error {
			saved, err := load[savedCRDs](m.dir, esoCRDsFile)
			if err != nil {
				return err
			}
			if saved == nil {
				return fmt.Errorf("%s is missing, and ESO's CRDs cannot be put back without it", m.dir.path(esoCRDsFile))
			}
			for _, c := range saved.Items {
				patch, _ := json.Marshal([]kube.Operation{ // It came from JSON.
					kube.Set("/metadata/labels", c.Metadata.Labels), kube.Set("/metadata/annotations", c.Metadata.Annotations), kube.Set("/spec", c.Spec),
				})
				if err := m.patchCRD(ctx, types.JSONPatchType, patch, c.Metadata.Name); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// restartSyncd has the daemon report on every object. Otherwise a status would get its observedGeneration
// only at the object's next reconcile, which may never come.
func (m *migration) restartSyncd() action {
	name := cmp.Or(m.valuesOfSyncd().get("nameOverride").Str, programSyncd)
	return action{
		Command: m.command("kubectl", "rollout", "restart", "deployment", "--namespace="+m.Controller.Namespace, "--selector="+nameLabel+"="+name),
		perform: func(ctx context.Context) error {
			patch := fmt.Appendf(nil, `{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}`, restartedAt, time.Now().Format(time.RFC3339))
			for _, d := range m.in.wanted(programSyncd) {
				request := m.cluster.Core.Patch(types.MergePatchType).AbsPath("/apis/apps/v1/namespaces", d.Namespace, "deployments", d.Name)
				if err := kube.Do(ctx, request.Body(patch), nil); err != nil {
					return fmt.Errorf("restarting the %s: %w", d.ref(), err)
				}
			}
			return nil
		},
	}
}

func (m *migration) deleteWebhook(name string) action {
	return action{
		Command: m.command("kubectl", "delete", "validatingwebhookconfiguration", "--ignore-not-found", name),
		perform: func(ctx context.Context) error {
			return kube.IgnoreNotFound(kube.Do(ctx, m.cluster.Core.Delete().AbsPath(webhooksPath, name), nil))
		},
	}
}
