// Package workload reads and restarts Deployments, StatefulSets, DaemonSets and Argo Rollouts, and
// gives them all one shape. It caches nothing.
package workload

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Workload is what matters of a workload of any kind.
type Workload struct {
	Ref
	ResourceVersion string
	Created         time.Time
	Deleting        bool
	// Owner is the Kind/name of the object that controls it, or empty.
	Owner string
	// Secrets are the names of those that its pods read.
	Secrets []string
	// TemplateFrom is the name of the Deployment whose pod template an Argo Rollout runs, or empty.
	TemplateFrom string
	// TemplateOnly marks a Deployment that has no pods, and only lends its template to an Argo
	// Rollout. Client.List sets it.
	TemplateOnly bool

	// Marks are the IDs of the changes that it was last restarted for.
	Marks []string
	// Paused and OnDelete say that a new template replaces no pod.
	Paused, OnDelete bool
	// Partition is how many pods of a StatefulSet keep their template.
	Partition int
	// ProgressDeadline is how long a restart may go without progress.
	ProgressDeadline time.Duration

	// Observed says that its controller has seen the present spec, so that what follows is about that.
	Observed bool
	Pods     Pods
	// GivenUp says why its controller regards the restart as failed, as in "is degraded". It is empty otherwise.
	GivenUp string
	// Availability is the condition Available. It is the zero value for kinds that have none.
	Availability Condition
}

// Pods counts a workload's pods.
type Pods struct {
	Desired, Total int
	// Updated are those that the last restart has replaced.
	Updated          int
	Ready, Available int
}

// Condition is a condition in a workload's status.
type Condition struct {
	Type   string                 `json:"type"`
	Status metav1.ConditionStatus `json:"status"`
	Reason string                 `json:"reason"`
	Since  metav1.Time            `json:"lastTransitionTime"`
}
