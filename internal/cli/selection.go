package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"syncd/internal/api"
	"syncd/internal/kube"
)

// SyncingKinds are the kinds that write something, and so can be suspended or refreshed.
var SyncingKinds = []string{api.KindExternalSecret, api.KindPushSecret, api.KindClusterExternalSecret, api.KindClusterPushSecret}

var shortNames = map[string]string{
	api.KindExternalSecret: "es", api.KindClusterExternalSecret: "ces",
	api.KindPushSecret: "ps", api.KindClusterPushSecret: "cps",
	api.KindSecretStore: "ss", api.KindClusterSecretStore: "css",
}

// ParseKind finds which of the kinds is meant by a spelling that kubectl takes.
func ParseKind(text string, kinds []string) (string, error) {
	spelt := strings.TrimSuffix(strings.ToLower(text), "."+api.Group)
	for _, kind := range kinds {
		if lower := strings.ToLower(kind); spelt == lower || spelt == lower+"s" || spelt == shortNames[kind] {
			return kind, nil
		}
	}
	return "", fmt.Errorf("%q is not a kind that this command takes; it takes %s", text, strings.Join(kinds, ", "))
}

// ParseName reads NAME or KIND/NAME. The kind of the former is empty.
func ParseName(text string, kinds []string) (kind, name string, err error) {
	written, name, hasKind := strings.Cut(text, "/")
	if !hasKind {
		return "", text, nil
	}
	kind, err = ParseKind(written, kinds)
	return kind, name, err
}

// Selection is how a command is told which objects to act on.
type Selection struct {
	KubeFlags
	// Kinds are those that the command takes. The first is meant unless the user says otherwise.
	Kinds []string
	// NoGuessing keeps a name without a kind from meaning any but the first.
	NoGuessing bool
	// All is --all. A command with a filter of its own sets it too.
	All bool

	selector   string
	sweptKinds []string
}

// Register adds the KubeFlags, -A, -l, --all and --kind, and completes names.
func (s *Selection) Register(cmd *cobra.Command, kinds ...string) {
	s.Kinds = kinds
	s.RegisterWithAll(cmd)
	cmd.Flags().StringVarP(&s.selector, "selector", "l", "", "take the objects that match this label selector")
	cmd.Flags().BoolVar(&s.All, "all", false, "take every object of the namespace")
	if len(kinds) > 1 {
		cmd.Flags().StringSliceVar(&s.sweptKinds, "kind", nil, "the kinds to take when no name is given; by default "+kinds[0])
	}
	cmd.ValidArgsFunction = s.CompleteNames(kinds[0])
}

// Choose connects, and reads the selected objects. There is at least one, and none comes twice.
func (s *Selection) Choose(ctx context.Context, names []string) (*Cluster, []Object, error) {
	sweeps := s.All || s.selector != ""
	switch {
	case len(names) > 0 && (sweeps || len(s.sweptKinds) > 0):
		return nil, nil, errors.New("give either names, as NAME or KIND/NAME, or the flags that select objects")
	case len(names) == 0 && !sweeps && !s.AllNamespaces:
		return nil, nil, errors.New("name an object, or select some with -l, --all or -A")
	}
	cluster, err := s.Connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	var chosen []Object
	if len(names) == 0 {
		chosen, err = s.sweep(ctx, cluster)
	} else {
		chosen, err = s.findAll(ctx, cluster, names)
	}
	return cluster, Distinct(chosen), err
}

func (s *Selection) sweep(ctx context.Context, cluster *Cluster) (chosen []Object, _ error) {
	selector, err := labels.Parse(s.selector)
	if err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	kinds := s.sweptKinds
	if len(kinds) == 0 {
		kinds = s.Kinds[:1]
	}
	for _, written := range kinds {
		kind, err := ParseKind(written, s.Kinds)
		if err != nil {
			return nil, fmt.Errorf("--kind: %w", err)
		}
		matching, err := cluster.ListWhere(ctx, kind, cluster.Namespace, func(o *kube.Object) bool { return selector.Matches(labels.Set(o.Labels)) })
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, matching...)
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no %s is selected in %s", strings.Join(kinds, " or "), cluster.Scope())
	}
	return chosen, nil
}

func (s *Selection) findAll(ctx context.Context, cluster *Cluster, names []string) (chosen []Object, _ error) {
	for _, text := range names {
		kind, name, err := ParseName(text, s.Kinds)
		if err != nil {
			return nil, err
		}
		meant := cmp.Or(kind, s.Kinds[0])
		found, err := find(ctx, cluster, meant, name)
		if err == nil && len(found) == 0 && kind == "" && !s.NoGuessing {
			found, err = s.guess(ctx, cluster, name)
		}
		if err != nil {
			return nil, err
		}
		if len(found) == 0 && !cluster.Kinds[meant].Namespaced {
			return nil, fmt.Errorf("there is no %s %q", meant, name)
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("there is no %s %q in %s", meant, name, cluster.Scope())
		}
		chosen = append(chosen, found...)
	}
	return chosen, nil
}

// guess looks for a name among the other kinds.
func (s *Selection) guess(ctx context.Context, cluster *Cluster, name string) (found []Object, _ error) {
	for _, kind := range s.Kinds[1:] {
		if cluster.Kinds[kind] == nil {
			continue
		}
		others, err := find(ctx, cluster, kind, name)
		switch {
		case err != nil && !apierrors.IsForbidden(err):
			return nil, err
		case len(others) == 0:
			continue
		case len(found) > 0:
			return nil, fmt.Errorf("both a %s and a %s are named %q; write KIND/NAME", found[0].Kind, kind, name)
		}
		found = others
	}
	// With a mistyped namespace, the name of one child must not select its parent, and so every child.
	if len(found) > 0 && found[0].Namespace == "" && s.Namespace != "" {
		kind := found[0].Kind
		return nil, fmt.Errorf("there is no %s %q in %s; for the %s of that name, write %s/%s", s.Kinds[0], name, cluster.Scope(), kind, shortNames[kind], name)
	}
	return found, nil
}

// find gives the object of that name, if there is one, or under -A those of every namespace.
func find(ctx context.Context, cluster *Cluster, kind, name string) ([]Object, error) {
	resource, err := cluster.Kind(kind)
	if err != nil || name == "" {
		return nil, err
	}
	if resource.Namespaced && cluster.Namespace == "" {
		return cluster.ListWhere(ctx, kind, "", func(o *kube.Object) bool { return o.Name == name })
	}
	object, err := resource.Get(ctx, kube.Key{Namespace: cluster.Namespace, Name: name})
	if err != nil {
		return nil, kube.IgnoreNotFound(err)
	}
	return []Object{{Kind: kind, Object: object, Named: true}}, nil
}

// Distinct keeps the first of the objects that come more than once.
func Distinct(objects []Object) []Object {
	seen := map[string]bool{}
	return slices.DeleteFunc(objects, func(o Object) bool {
		repeated := seen[o.String()]
		seen[o.String()] = true
		return repeated
	})
}
