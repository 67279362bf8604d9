package api

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ExternalSecret names values in a secret manager and the Secret to keep them in.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=es,categories=external-secrets
// +kubebuilder:printcolumn:name="StoreType",type=string,JSONPath=`.spec.secretStoreRef.kind`
// +kubebuilder:printcolumn:name="Store",type=string,JSONPath=`.spec.secretStoreRef.name`
// +kubebuilder:printcolumn:name="Refresh Interval",type=string,JSONPath=`.spec.refreshInterval`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Last Sync",type=date,JSONPath=`.status.refreshTime`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:selectablefield:JSONPath=`.spec.secretStoreRef.name`
// +kubebuilder:selectablefield:JSONPath=`.spec.secretStoreRef.kind`
// +kubebuilder:selectablefield:JSONPath=`.spec.target.name`
// +kubebuilder:selectablefield:JSONPath=`.spec.refreshInterval`
type ExternalSecret struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	Spec ExternalSecretSpec `json:"spec,omitzero"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status ExternalSecretStatus `json:"status,omitzero"`
}

// TargetName is the name of the object that the ExternalSecret writes.
func (e *ExternalSecret) TargetName() string { return cmp.Or(e.Spec.Target.Name, e.Name) }

// TargetRenamed reports whether the status names another Secret than the spec does.
func (e *ExternalSecret) TargetRenamed() bool {
	bound := e.Status.Binding.Name
	return bound != "" && bound != e.TargetName()
}

// ExternalSecretSpec says what to fetch, how often, and where to put it.
// ---
// The rule on repeated keys is quadratic and runs at every status write, so it leaves long lists to
// the daemon. It compares with `in`, as the API server prices == by the longest possible key.
// +kubebuilder:validation:XValidation:rule=`has(self.data) && size(self.data) > 0 || has(self.dataFrom) && size(self.dataFrom) > 0`,message="data or dataFrom must have an entry"
// +kubebuilder:validation:XValidation:rule=`!has(self.data) || size(self.data) < 2 || size(self.data) > 128 || self.target.deletionPolicy != 'Retain' || self.data.all(a, self.data.exists_one(b, a.secretKey in [b.secretKey]))`,message="each secretKey may occur only once under deletionPolicy Retain",fieldPath=".data"
type ExternalSecretSpec struct {
	// The store for entries that name none of their own.
	SecretStoreRef StoreRef `json:"secretStoreRef,omitzero"`
	// The object to write.
	// +kubebuilder:default={creationPolicy: Owner, deletionPolicy: Retain}
	Target Target `json:"target,omitzero"`
	// When to fetch again: Periodic (the default) at each interval and edit, OnChange at edits only, CreatedOnce never.
	RefreshPolicy RefreshPolicy `json:"refreshPolicy,omitempty"`
	// Time between periodic refreshes. With 0 the values are fetched once and edits are ignored.
	// +kubebuilder:default="1h0m0s"
	RefreshInterval Duration `json:"refreshInterval,omitempty"`
	// Times at which periodic refreshes may, or may not, happen.
	SyncWindows *SyncWindows `json:"syncWindows,omitempty"`
	// Single values, each under a key of its own. They override keys from dataFrom.
	// +kubebuilder:validation:MaxItems=512
	Data []Data `json:"data,omitempty"`
	// Sources of several keys at once. Later entries override earlier ones.
	// +kubebuilder:validation:MaxItems=512
	DataFrom []DataFrom `json:"dataFrom,omitempty"`
}

// RefreshPolicy says what causes a new fetch.
// +kubebuilder:validation:Enum=CreatedOnce;Periodic;OnChange
type RefreshPolicy string

// The refresh policies.
const (
	RefreshPeriodic    RefreshPolicy = "Periodic"
	RefreshOnChange    RefreshPolicy = "OnChange"
	RefreshCreatedOnce RefreshPolicy = "CreatedOnce"
)

// SyncWindows limits periodic refreshes to, or bars them from, recurring times.
type SyncWindows struct {
	// With allow a refresh needs an open window; with deny it needs all of them closed.
	// +required
	// +kubebuilder:validation:Enum=allow;deny
	Kind string `json:"kind"`
	// The recurring times.
	// +required
	// +kubebuilder:validation:MinItems=1
	Windows []SyncWindow `json:"windows"`
}

// The kinds of SyncWindows.
const (
	WindowsAllow = "allow"
	WindowsDeny  = "deny"
)

// SyncWindow is one recurring stretch of time.
type SyncWindow struct {
	// When it opens: five cron fields or a descriptor such as @daily, in the daemon's time zone.
	// +required
	// +kubebuilder:validation:Pattern=`^(@(hourly|daily|midnight|weekly|monthly|yearly|annually|every .+)|\S+( +\S+){4})$`
	Schedule string `json:"schedule"`
	// How long it stays open.
	// +required
	Duration Duration `json:"duration"`
}

// StoreRef names a store.
type StoreRef struct {
	// Name of the store.
	Name ObjectName `json:"name,omitempty"`
	// SecretStore (the default) or ClusterSecretStore.
	// +kubebuilder:validation:Enum=SecretStore;ClusterSecretStore
	Kind string `json:"kind,omitempty"`
}

// Target describes the object that holds the values.
// +kubebuilder:validation:XValidation:rule=`self.deletionPolicy != 'Delete' || self.creationPolicy in ['Owner', 'Orphan']`,message="deletionPolicy Delete would remove a Secret that creationPolicy Merge, CreateOrMerge or None does not own",fieldPath=".deletionPolicy"
// +kubebuilder:validation:XValidation:rule=`self.deletionPolicy != 'Merge' || self.creationPolicy != 'None'`,message="deletionPolicy Merge has no keys to remove under creationPolicy None",fieldPath=".deletionPolicy"
// +kubebuilder:validation:XValidation:rule=`!has(self.template) || !has(self.template.type) || self.template.type != 'bootstrap.kubernetes.io/token'`,message="a template may not make a bootstrap token",fieldPath=".template.type"
// +kubebuilder:validation:XValidation:rule=`!has(self.template) || !has(self.template.type) || self.template.type != 'kubernetes.io/service-account-token' || !(has(self.template.metadata) && has(self.template.metadata.annotations) && 'kubernetes.io/service-account.name' in self.template.metadata.annotations || has(self.template.templateFrom) && self.template.templateFrom.exists(t, has(t.target) && t.target.lowerAscii() == 'annotations'))`,message="a template of type kubernetes.io/service-account-token may not name a ServiceAccount or take annotations from templateFrom",fieldPath=".template.type"
// +kubebuilder:validation:XValidation:rule=`!has(self.template) || !has(self.template.templateFrom) || has(self.manifest) && (self.manifest.apiVersion != 'v1' || self.manifest.kind != 'Secret') || self.template.templateFrom.all(t, !has(t.target) || size(t.target) == 0 || t.target.lowerAscii() in ['data', 'labels', 'annotations'])`,message="for a Secret, target must be Data, Labels or Annotations",fieldPath=".template.templateFrom"
type Target struct {
	// Its name. Defaults to the ExternalSecret's.
	Name ObjectName `json:"name,omitempty"`
	// Owner creates and owns it, Orphan creates it without an owner, Merge adds keys to an existing one, CreateOrMerge does either, None writes nothing.
	// +kubebuilder:default=Owner
	CreationPolicy CreationPolicy `json:"creationPolicy,omitempty"`
	// What a vanished remote secret does. Retain fails the sync and keeps the data. Merge drops its keys. Delete drops them too, and removes the Secret with the last.
	// +kubebuilder:default=Retain
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
	// Shapes the object from the fetched values.
	Template *Template `json:"template,omitempty"`
	// Writes another kind than a Secret. Needs --unsafe-allow-generic-targets.
	Manifest *Manifest `json:"manifest,omitempty"`
	// Writes the data once and marks the Secret immutable.
	Immutable bool `json:"immutable,omitempty"`
}

// CreationPolicy says who makes and owns the target.
// +kubebuilder:validation:Enum=Owner;Orphan;Merge;None;CreateOrMerge
type CreationPolicy string

// The creation policies.
const (
	CreateOwner   CreationPolicy = "Owner"
	CreateOrphan  CreationPolicy = "Orphan"
	CreateMerge   CreationPolicy = "Merge"
	CreateNone    CreationPolicy = "None"
	CreateOrMerge CreationPolicy = "CreateOrMerge"
)

// DeletionPolicy says what a vanished remote secret does to the target.
// +kubebuilder:validation:Enum=Delete;Merge;Retain
type DeletionPolicy string

// The deletion policies.
const (
	DeletionRetain DeletionPolicy = "Retain"
	DeletionDelete DeletionPolicy = "Delete"
	DeletionMerge  DeletionPolicy = "Merge"
)

// Creation is the creation policy, with its default.
func (t *Target) Creation() CreationPolicy { return cmp.Or(t.CreationPolicy, CreateOwner) }

// Deletion is the deletion policy, with its default.
func (t *Target) Deletion() DeletionPolicy { return cmp.Or(t.DeletionPolicy, DeletionRetain) }

// Manifest names the kind of a target that is not a Secret.
type Manifest struct {
	// Group and version, such as v1 or example.com/v1.
	// +required
	// +kubebuilder:validation:MinLength=1
	APIVersion string `json:"apiVersion"`
	// The kind, such as ConfigMap.
	// +required
	// +kubebuilder:validation:MinLength=1
	Kind string `json:"kind"`
}

// ExternalSecretStatus reports on the last sync.
type ExternalSecretStatus struct {
	// When values were fetched. Refreshes that change nothing record this at most every five minutes.
	// +nullable
	RefreshTime metav1.Time `json:"refreshTime,omitzero"`
	// The generation, and a hash of the labels and annotations, that last synced.
	SyncedResourceVersion string `json:"syncedResourceVersion,omitempty"`
	// A hash of the versions of the stores, credentials and template sources that the last refresh used, and their names.
	SyncedDependencies string `json:"syncedDependencies,omitempty"`
	// The generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The outcome of the last attempt.
	Conditions Conditions `json:"conditions,omitempty"`
	// The Secret that was written, for servicebinding.io.
	Binding Binding `json:"binding,omitzero"`
}

// Binding names a Secret in the same namespace.
// +structType=atomic
type Binding struct {
	// Name of the Secret.
	Name string `json:"name,omitempty"`
}

// Observed returns the conditions, and the generation that they describe.
func (s *ExternalSecretStatus) Observed() (Conditions, int64) {
	return s.Conditions, s.ObservedGeneration
}

// SetObserved sets what Observed returns.
func (s *ExternalSecretStatus) SetObserved(conditions Conditions, generation int64) {
	s.Conditions = conditions
	s.ObservedGeneration = generation
}

// The reasons of an ExternalSecret's Ready condition. Those that start with Resource are for a target
// of another kind than Secret.
const (
	ReasonSecretSynced        = "SecretSynced"
	ReasonSecretDeleted       = "SecretDeleted"
	ReasonSecretMissing       = "SecretMissing"
	ReasonSecretSyncedError   = "SecretSyncedError"
	ReasonResourceSynced      = "ResourceSynced"
	ReasonResourceDeleted     = "ResourceDeleted"
	ReasonResourceMissing     = "ResourceMissing"
	ReasonResourceSyncedError = "ResourceSyncedError"
)
