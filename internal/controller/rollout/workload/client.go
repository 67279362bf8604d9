package workload

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"syncd/internal/kube"
)

// annotationRestartedFor holds the marks. It is set by the write that restarts a workload, so that
// write is also the proof that it has been made.
const annotationRestartedFor = "syncd/restarted-for"

// API is a part of *kube.Resource.
type API interface {
	Get(ctx context.Context, key kube.Key) (*kube.Object, error)
	Each(ctx context.Context, namespace string, visit func(*kube.Object) error) error
	MergePatch(ctx context.Context, key kube.Key, patch any) error
}

// Client reads and restarts workloads.
type Client struct {
	APIs map[Kind]API
	// Discover is that of *kube.Client.
	Discover func(ctx context.Context, group string, versions ...string) (map[string]*kube.Resource, error)
}

// NewClient returns a client for all Kinds.
func NewClient(client *kube.Client) *Client {
	c := &Client{APIs: map[Kind]API{}, Discover: client.Discover}
	for _, k := range Kinds {
		c.APIs[k] = client.Resource(schema.GroupVersion{Group: k.Group, Version: k.version}, k.Name, k.Plural, true)
	}
	return c
}

// RequestError is a request that has failed.
type RequestError struct {
	// What is a phrase such as "could not read Deployment/web".
	What string
	Err  error
}

func (e *RequestError) Error() string { return e.What + ": " + e.Err.Error() }

func (e *RequestError) Unwrap() error { return e.Err }

// Get reads a workload. It returns nil if there is none.
func (c *Client) Get(ctx context.Context, namespace string, ref Ref) (*Workload, error) {
	var w *Workload
	object, err := c.APIs[ref.Kind].Get(ctx, kube.Key{Namespace: namespace, Name: ref.Name})
	if err == nil {
		w, err = Decode(ref.Kind, object)
	}
	if err != nil && !c.meansNone(ctx, ref.Kind, err) {
		return nil, &RequestError{What: "could not read " + ref.String(), Err: err}
	}
	return w, nil
}

// List reads the workloads of one namespace, by kind and then by name. An Argo Rollout gets the Secrets
// of the Deployment that its workloadRef names. If a kind cannot be read, List returns the first such
// error beside the workloads of the others.
func (c *Client) List(ctx context.Context, namespace string) (all []*Workload, firstErr error) {
	for _, kind := range Kinds {
		err := c.APIs[kind].Each(ctx, namespace, func(object *kube.Object) error {
			w, err := Decode(kind, object)
			if err == nil {
				all = append(all, w)
			}
			return err
		})
		if err != nil && firstErr == nil && !c.meansNone(ctx, kind, err) {
			firstErr = &RequestError{What: "could not list " + kind.Plural, Err: err}
		}
	}
	resolveTemplates(all)
	return all, firstErr
}

// meansNone recognises a missing object, and a cluster without Argo Rollouts. The API server checks
// permissions before it looks for the kind, so a refusal may mean that too.
func (c *Client) meansNone(ctx context.Context, kind Kind, err error) bool {
	if kind != ArgoRollout || !apierrors.IsForbidden(err) {
		return apierrors.IsNotFound(err)
	}
	served, err := c.Discover(ctx, kind.Group, kind.version)
	return err == nil && served[kind.Name] == nil
}

func resolveTemplates(all []*Workload) {
	for _, w := range all {
		if w.TemplateFrom == "" {
			continue
		}
		i := slices.IndexFunc(all, func(other *Workload) bool { return other.Ref == Ref{Kind: Deployment, Name: w.TemplateFrom} })
		if i < 0 {
			continue
		}
		lender := all[i]
		lender.TemplateOnly = lender.Pods.Total == 0
		w.Secrets = lender.Secrets
	}
}

// patch is a merge patch of a workload, or of its pod template.
type patch struct {
	Metadata struct {
		Annotations     map[string]string `json:"annotations,omitempty"`
		ResourceVersion string            `json:"resourceVersion,omitempty"`
	} `json:"metadata,omitzero"`
	Spec struct {
		Template  *patch    `json:"template,omitempty"`
		RestartAt time.Time `json:"restartAt,omitzero"`
	} `json:"spec,omitzero"`
}

// Restart replaces a workload's marks, and has its pods replaced, in one write. That is refused if the
// workload has changed since it was read, for another daemon may have added a mark.
func (c *Client) Restart(ctx context.Context, namespace string, w *Workload, marks []string, now time.Time) error {
	var marked, whole patch
	marked.Metadata.Annotations = map[string]string{annotationRestartedFor: strings.Join(marks, ",")}
	if w.Kind == ArgoRollout {
		// A new template would start a canary or blue-green update. The time is rounded up, because
		// Argo replaces only the pods that were created before it.
		whole = marked
		whole.Spec.RestartAt = now.UTC().Truncate(time.Second).Add(time.Second)
	} else {
		whole.Spec.Template = &marked
	}
	whole.Metadata.ResourceVersion = w.ResourceVersion
	if err := c.APIs[w.Kind].MergePatch(ctx, kube.Key{Namespace: namespace, Name: w.Name}, whole); err != nil {
		return &RequestError{What: "could not restart " + w.String(), Err: err}
	}
	return nil
}
