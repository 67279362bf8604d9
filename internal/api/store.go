package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// SecretStore says how one namespace reaches a secret manager.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=ss,categories=external-secrets
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Capabilities",type=string,JSONPath=`.status.capabilities`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type SecretStore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	Spec StoreSpec `json:"spec,omitzero"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status StoreStatus `json:"status,omitzero"`
}

// ClusterSecretStore says how many namespaces reach a secret manager.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,shortName=css,categories=external-secrets
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Capabilities",type=string,JSONPath=`.status.capabilities`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type ClusterSecretStore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	Spec StoreSpec `json:"spec,omitzero"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status StoreStatus `json:"status,omitzero"`
}

// StoreSpec configures a store of either kind.
type StoreSpec struct {
	// Only the daemon with this --controller-class serves the store. If empty, every daemon does.
	Controller string `json:"controller,omitempty"`
	// The secret manager and how to authenticate to it.
	// +required
	Provider Provider `json:"provider"`
	// How a failed request is retried within one sync.
	RetrySettings *RetrySettings `json:"retrySettings,omitempty"`
	// Time between checks of the authentication, in seconds or as a duration.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string || self >= 0`,message="must not be negative"
	// +kubebuilder:validation:Pattern=`^([0-9]+|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$`
	// +kubebuilder:validation:XIntOrString
	RefreshInterval *intstr.IntOrString `json:"refreshInterval,omitempty"`
	// The namespaces that may use a ClusterSecretStore. One match is enough; without any, all may.
	// +kubebuilder:validation:MaxItems=128
	Conditions []NamespaceCondition `json:"conditions,omitempty"`
}

// RetrySettings tunes the retries of a failed request.
type RetrySettings struct {
	// The most retries; for aws and oracle, the most attempts. 0 means no retry.
	MaxRetries *int32 `json:"maxRetries,omitempty"`
	// The pause between attempts.
	RetryInterval Duration `json:"retryInterval,omitempty"`
}

// NamespaceCondition admits the namespaces that any of its fields match.
type NamespaceCondition struct {
	// Admits by labels.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	// Admits by exact name.
	Namespaces []NamespaceName `json:"namespaces,omitempty"`
	// Admits by RE2 expressions. One without an anchor must match the whole name.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=1024
	// +kubebuilder:validation:items:XValidation:rule=`''.matches(self) in [true, false]`,message="must be an RE2 expression"
	NamespaceRegexes []string `json:"namespaceRegexes,omitempty"`
}

// StoreStatus reports on the last check of a store.
type StoreStatus struct {
	// The outcome of the check.
	Conditions Conditions `json:"conditions,omitempty"`
	// ReadOnly, WriteOnly or ReadWrite.
	Capabilities string `json:"capabilities,omitempty"`
	// The generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// Observed returns the conditions, and the generation that they describe.
func (s *StoreStatus) Observed() (Conditions, int64) { return s.Conditions, s.ObservedGeneration }

// SetObserved sets what Observed returns.
func (s *StoreStatus) SetObserved(conditions Conditions, generation int64) {
	s.Conditions = conditions
	s.ObservedGeneration = generation
}
