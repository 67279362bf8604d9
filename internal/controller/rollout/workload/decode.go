package workload

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"syncd/internal/api"
	"syncd/internal/kube"
)

const (
	// defaultDeadline is that of a Deployment. StatefulSets and DaemonSets have none of their own, and get it too.
	defaultDeadline = 10 * time.Minute
	// maxDeadline keeps a workload's own settings from making a stalled restart last for ever.
	maxDeadline = time.Hour
)

// spec has the fields of all four kinds, whose Go types would make the binary larger.
type spec struct {
	Replicas                *int                   `json:"replicas"`
	Template                corev1.PodTemplateSpec `json:"template"`
	Paused                  bool                   `json:"paused"`
	MinReadySeconds         int32                  `json:"minReadySeconds"`
	ProgressDeadlineSeconds int32                  `json:"progressDeadlineSeconds"`
	UpdateStrategy          struct {
		Type          string `json:"type"`
		RollingUpdate struct {
			Partition int `json:"partition"`
		} `json:"rollingUpdate"`
	} `json:"updateStrategy"`

	// These are an Argo Rollout's.
	RestartAt   metav1.Time `json:"restartAt"`
	WorkloadRef struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
	} `json:"workloadRef"`
}

type status struct {
	// ObservedGeneration is a string in an Argo Rollout.
	ObservedGeneration intstr.IntOrString `json:"observedGeneration"`
	Replicas           int                `json:"replicas"`
	UpdatedReplicas    int                `json:"updatedReplicas"`
	ReadyReplicas      int                `json:"readyReplicas"`
	AvailableReplicas  int                `json:"availableReplicas"`
	Conditions         []Condition        `json:"conditions"`

	// These are a DaemonSet's.
	DesiredNumberScheduled int `json:"desiredNumberScheduled"`
	CurrentNumberScheduled int `json:"currentNumberScheduled"`
	UpdatedNumberScheduled int `json:"updatedNumberScheduled"`
	NumberReady            int `json:"numberReady"`
	NumberAvailable        int `json:"numberAvailable"`

	// These are an Argo Rollout's.
	RestartedAt metav1.Time `json:"restartedAt"`
	Phase       string      `json:"phase"`
}

// Decode reads an object of that kind.
func Decode(kind Kind, object *kube.Object) (*Workload, error) {
	var spec spec
	var status status
	if err := errors.Join(decodeText(object.Spec, &spec), decodeText(object.Status, &status)); err != nil {
		return nil, err
	}
	w := &Workload{
		Ref:              Ref{Kind: kind, Name: object.Name},
		ResourceVersion:  object.ResourceVersion,
		Created:          object.CreationTimestamp.Time,
		Deleting:         object.DeletionTimestamp != nil,
		Secrets:          secretsOf(&spec.Template.Spec),
		Marks:            api.SplitList(spec.Template.Annotations[annotationRestartedFor]),
		Paused:           spec.Paused,
		OnDelete:         spec.UpdateStrategy.Type == "OnDelete",
		Partition:        spec.UpdateStrategy.RollingUpdate.Partition,
		ProgressDeadline: spec.deadline(),
		Observed:         int64(status.ObservedGeneration.IntValue()) >= object.Generation,
		Availability:     status.condition("Available"),
		Pods: Pods{
			Desired:   ptr.Deref(spec.Replicas, 1),
			Total:     status.Replicas,
			Updated:   status.UpdatedReplicas,
			Ready:     status.ReadyReplicas,
			Available: status.AvailableReplicas,
		},
	}
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		w.Owner = owner.Kind + "/" + owner.Name
	}
	switch kind {
	case Deployment:
		if status.condition("Progressing").Reason == "ProgressDeadlineExceeded" {
			w.GivenUp = "has exceeded its progress deadline"
		}
	case DaemonSet:
		w.Pods = Pods{
			Desired:   status.DesiredNumberScheduled,
			Total:     status.CurrentNumberScheduled,
			Updated:   status.UpdatedNumberScheduled,
			Ready:     status.NumberReady,
			Available: status.NumberAvailable,
		}
	case ArgoRollout:
		w.adjustForArgo(object, &spec, &status)
	}
	return w, nil
}

// adjustForArgo allows for a restart that evicts the pods and leaves their template alone.
func (w *Workload) adjustForArgo(object *kube.Object, spec *spec, status *status) {
	if spec.WorkloadRef.Kind == Deployment.Name {
		w.TemplateFrom = spec.WorkloadRef.Name
	}
	// A pause holds up an update, and not a restart.
	w.Paused = false
	// The status shows no progress until the last pod has been evicted, so each pod gets the whole deadline.
	pods := min(max(w.Pods.Desired, 1), int(maxDeadline/w.ProgressDeadline)+1)
	w.ProgressDeadline = min(w.ProgressDeadline*time.Duration(pods), maxDeadline)
	if status.Phase == "Degraded" {
		w.GivenUp = "is degraded"
	}

	w.Marks = nil
	if !spec.RestartAt.IsZero() {
		w.Marks = api.SplitList(object.Annotations[annotationRestartedFor])
	}
	w.Pods.Updated = 0
	if !status.RestartedAt.Before(&spec.RestartAt) {
		w.Observed = true
		w.Pods.Updated = w.Pods.Total
	}
}

func decodeText(text kube.Text, out any) error {
	if len(text.JSON()) == 0 {
		return nil
	}
	return json.Unmarshal(text.JSON(), out)
}

func (s *spec) deadline() time.Duration {
	own := time.Duration(max(s.ProgressDeadlineSeconds, 0)) * time.Second
	minReady := time.Duration(max(s.MinReadySeconds, 0)) * time.Second
	return min(cmp.Or(own, defaultDeadline)+minReady, maxDeadline)
}

func (s *status) condition(conditionType string) Condition {
	i := slices.IndexFunc(s.Conditions, func(c Condition) bool { return c.Type == conditionType })
	if i < 0 {
		return Condition{}
	}
	return s.Conditions[i]
}
