package convert

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
)

// Limits are the settings by which KES kept namespaces apart.
type Limits struct {
	// Watched is empty if KES served every namespace.
	Watched []string
	// RoleAnnotation and KeyAnnotation name the annotations of a Namespace that hold its limits.
	RoleAnnotation, KeyAnnotation string
	// Enforce refuses a Namespace that lacks them.
	Enforce bool
	// DropKeyLimits accepts that the limits on the names of keys are not carried over.
	DropKeyLimits bool
}

// checkLimits refuses what KES refused, as the new store would grant it.
func (k *kes) checkLimits() {
	if watched := k.Limits.Watched; len(watched) > 0 && !slices.Contains(watched, k.namespace) {
		k.refuse("metadata.namespace", "%q is not among --watched-namespaces, so KES did not sync this object", k.namespace)
	}
	if k.namespaces[k.namespace] == nil {
		if k.Limits.Enforce {
			k.refuse("metadata.namespace", "the Namespace %q, whose annotations hold its limits, is not in the input; add it", k.namespace)
		}
		k.note("not every Namespace is in the input, so the limits in their annotations are not checked; add what `kubectl get namespaces -o yaml` prints")
		return
	}
	if role := cmp.Or(k.spec.RoleARN, k.spec.VaultRole); role != "" {
		name := "roleArn"
		if k.spec.RoleARN == "" {
			name = "vaultRole"
		}
		k.checkPermitted(k.field(name), role, k.Limits.RoleAnnotation)
	}
	if k.limit(k.Limits.KeyAnnotation).Exists() && !k.Limits.DropKeyLimits {
		k.refuse("metadata.namespace", "the Namespace's annotation %s has no translation, as a store's key rules take no regular expression; "+
			"pass --drop-key-limits, then set syncd/allow-keys on the stores in the result, or limit their cloud role", k.Limits.KeyAnnotation)
	}
}

func (k *kes) checkKeyLimit(field, key string) {
	if k.namespaces[k.namespace] != nil {
		k.checkPermitted(field, key, k.Limits.KeyAnnotation)
	}
}

func (k *kes) limit(annotation string) gjson.Result {
	return gjson.GetBytes(k.namespaces[k.namespace].JSON, "metadata.annotations."+gjson.Escape(annotation))
}

func (k *kes) checkPermitted(field, value, annotation string) {
	limit := k.limit(annotation)
	permitted, err := regexp.MatchString(limit.Str, value)
	switch {
	case !limit.Exists() && k.Limits.Enforce:
		k.refuse(field, "KES refused it, as the Namespace lacks the annotation %s", annotation)
	case err != nil:
		k.refuse(field, "cannot be checked against the Namespace's annotation %s: %v", annotation, err)
	case !permitted:
		k.refuse(field, "KES refused it, as it does not match the Namespace's annotation %s", annotation)
	}
}
