package pushsecret

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
)

// The checkpoint is a Secret beside the PushSecret. It holds generated values from before their first
// write until others replace them, so that an edit, a crash or a restore can push the same ones again.
const (
	checkpointType = ownTypePrefix + "staged-push"
	checkpointKey  = "batch"

	phraseCheckpoint = "could not keep the generated values"
)

// checkpointData is the JSON in the checkpoint. This is a stored format.
type checkpointData struct {
	generatedValues
	Sources []checkpointSource `json:"sources"`
	// Raw is left out if there is no template, since Sources has the same.
	Raw map[string][]byte `json:"raw,omitempty"`
}

// checkpointSource is a Source whose values encode as they are, and not as "[redacted]".
type checkpointSource struct {
	Name         string            `json:"name"`
	Type         string            `json:"type,omitempty"`
	Labels       map[string]string `json:"labels,omitempty"`
	Annotations  map[string]string `json:"annotations,omitempty"`
	Data         map[string][]byte `json:"data"`
	Drawn        map[string]string `json:"drawn,omitempty"`
	RenderedFrom string            `json:"renderedFrom,omitempty"`
}

func encodeCheckpoint(values *generatedValues) []byte {
	data := checkpointData{generatedValues: *values}
	if values.Origin.Template != "" {
		data.Raw = values.Raw.Bytes()
	}
	for _, s := range values.Sources {
		data.Sources = append(data.Sources, checkpointSource{
			Name:         s.Name,
			Type:         s.Type,
			Labels:       s.Labels,
			Annotations:  s.Annotations,
			Data:         s.Data.Bytes(),
			Drawn:        s.Drawn,
			RenderedFrom: s.RenderedFrom,
		})
	}
	text, _ := json.Marshal(data) // Plain data always encodes.
	return text
}

// decodeCheckpoint returns nil for one that is damaged.
func decodeCheckpoint(text []byte) *generatedValues {
	var data checkpointData
	if json.Unmarshal(text, &data) != nil || len(data.Sources) == 0 {
		return nil
	}
	values := data.generatedValues
	values.Raw = secret.MapOf(data.Raw)
	for _, s := range data.Sources {
		values.Sources = append(values.Sources, Source{
			Name:         s.Name,
			Type:         s.Type,
			Labels:       s.Labels,
			Annotations:  s.Annotations,
			Data:         secret.MapOf(s.Data),
			Drawn:        s.Drawn,
			RenderedFrom: s.RenderedFrom,
		})
	}
	return &values
}

// checkpointOf is made from the PushSecret's name and not its UID, because a restore from a backup keeps only the name.
func checkpointOf(ps metav1.Object) kube.Key {
	name := "syncd-pushed-" + ps.GetName()
	if len(name) > validation.DNS1123SubdomainMaxLength {
		name = "syncd-pushed-" + secret.Hash([]byte(ps.GetName()))
	}
	return kube.Key{Namespace: ps.GetNamespace(), Name: name}
}

// oldCheckpointOf is where the first release kept the values of a push until it was finished. An upgrade
// during such a push would lose them if that were not read.
func oldCheckpointOf(ps metav1.Object) kube.Key {
	return kube.Key{Namespace: ps.GetNamespace(), Name: "syncd-push-" + string(ps.GetUID())}
}

func (r *Reconciler) newCheckpoint(ps metav1.Object, text []byte) *corev1.Secret {
	key := checkpointOf(ps)
	owner := reconcile.ControllerRef(r.options.PushSecrets, ps)
	owner.BlockOwnerDeletion = nil
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, OwnerReferences: []metav1.OwnerReference{owner}},
		Type:       checkpointType,
		Data:       map[string][]byte{checkpointKey: text},
	}
}

// writeCheckpoint cannot overwrite a user's Secret of the same name, because the type of a Secret is immutable.
func (r *Reconciler) writeCheckpoint(ctx context.Context, seen *observed, values *generatedValues, exists bool) error {
	object := r.newCheckpoint(seen.ps, encodeCheckpoint(values))
	var err error
	// A full quota refuses a create before it finds that the Secret exists.
	if exists {
		err = r.replaceCheckpoint(ctx, seen, object)
	}
	if !exists || apierrors.IsNotFound(err) {
		_, err = r.options.Core.CreateSecret(ctx, object, kube.FieldManager)
	}
	return checkpointError(checkpointOf(seen.ps), err)
}

// replaceCheckpoint fails with a conflict if the PushSecret has been edited or deleted. A deletion may have
// orphaned the checkpoint, and the garbage collector would take it if it got its owner back.
func (r *Reconciler) replaceCheckpoint(ctx context.Context, seen *observed, next *corev1.Secret) error {
	stored, err := r.options.Core.GetSecret(ctx, kube.KeyOf(next))
	if err != nil {
		return err
	}
	outdated, err := r.options.PushSecrets.Outdated(ctx, seen.object)
	if err != nil {
		return err
	}
	if outdated {
		return reconcile.ErrConflict
	}
	next = next.DeepCopy()
	next.ResourceVersion = stored.ResourceVersion
	_, err = r.options.Core.UpdateSecret(ctx, next, kube.FieldManager)
	if apierrors.IsConflict(err) {
		return reconcile.ErrConflict
	}
	return err
}

// checkpointError leaves out the API server's message, since an admission webhook may quote the object,
// and may deny it with any status code.
func checkpointError(key kube.Key, err error) error {
	answer, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered {
		return stepFailed(phraseCheckpoint, err)
	}
	status := answer.ErrStatus
	if status.Code < http.StatusInternalServerError {
		err = &refusal{name: key.Name, reason: status.Reason}
	} else {
		err = fmt.Errorf("the API server failed on the Secret %s (%d %s); check its log and its admission webhooks", key.Name, status.Code, status.Reason)
	}
	return stepFailed(phraseCheckpoint, err)
}

// refusal is a write of the checkpoint that has certainly not happened.
type refusal struct {
	name   string
	reason metav1.StatusReason
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the API server refused the Secret %s (%s); check the namespace's quota and admission policies, that no other Secret has the name, and that the values have less than 700 KiB", r.name, r.reason)
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*refusal](err)
	return ok || errors.Is(err, reconcile.ErrConflict)
}

// getCheckpoint returns nil if there is no such Secret, or if it is a user's.
func (r *Reconciler) getCheckpoint(ctx context.Context, key kube.Key) (*corev1.Secret, error) {
	object, err := r.options.Core.GetSecret(ctx, key)
	if err != nil || object.Type != checkpointType {
		return nil, stepFailed(phraseCheckpoint, kube.IgnoreNotFound(err))
	}
	return object, nil
}

// findCheckpoint returns the PushSecret's checkpoint under either of its names, or nil.
func (r *Reconciler) findCheckpoint(ctx context.Context, seen *observed) (*corev1.Secret, error) {
	object, err := r.getCheckpoint(ctx, checkpointOf(seen.ps))
	if object != nil || err != nil || seen.memory.noOldCheckpoint {
		return object, err
	}
	object, err = r.getCheckpoint(ctx, oldCheckpointOf(seen.ps))
	seen.memory.noOldCheckpoint = object == nil && err == nil
	return object, err
}

// loadCheckpoint returns the newest generated values, or nil if there is no copy of them. It deletes a
// checkpoint that is of no use, and adopts one that has been restored or has the old name.
func (r *Reconciler) loadCheckpoint(ctx context.Context, seen *observed) (*generatedValues, error) {
	object, err := r.findCheckpoint(ctx, seen)
	if object == nil {
		return nil, err
	}
	values := decodeCheckpoint(object.Data[checkpointKey])
	if values == nil || seen.pushedSince(values) {
		return nil, r.deleteCheckpoint(ctx, object)
	}
	if kube.KeyOf(object) == checkpointOf(seen.ps) {
		if metav1.IsControlledBy(object, seen.ps) {
			return values, nil
		}
		return values, r.writeCheckpoint(ctx, seen, values, true)
	}

	values.Origin = seen.origin
	err = r.writeCheckpoint(ctx, seen, values, false)
	if isRefusal(err) {
		// The push can be finished from where the values are.
		return values, nil
	}
	if err != nil {
		return nil, err
	}
	return values, r.deleteCheckpoint(ctx, object)
}

// pushedSince reports whether other values have been pushed after these, as during a spell under ESO.
func (seen *observed) pushedSince(values *generatedValues) bool {
	refreshed := seen.ps.Status.RefreshTime.Time
	if reconcile.InFuture(refreshed, seen.now) {
		return false
	}
	return refreshed.Unix() > values.At.Unix() && refreshed.Unix() != seen.record.Checked.Unix()
}

func (r *Reconciler) deleteCheckpoint(ctx context.Context, object *corev1.Secret) error {
	return stepFailed(phraseCheckpoint, r.options.Core.DeleteSecret(ctx, kube.KeyOf(object), nil))
}

// deleteUnusedCheckpoint removes the checkpoint of an object that no longer pushes generated values.
// It must come after the status that records the success.
func (r *Reconciler) deleteUnusedCheckpoint(ctx context.Context, seen *observed) error {
	// A checkpoint is left from values that were pushed, or from a push or a removal that failed.
	mayHaveHadOne := seen.ps.Generation > 1 || seen.ps.Spec.Template != nil
	mayHaveOne := !seen.record.At.IsZero() || (seen.failing && mayHaveHadOne)
	if seen.unrepeatable() || !mayHaveOne {
		return nil
	}
	return r.deleteAnyCheckpoint(ctx, seen)
}

func (r *Reconciler) deleteAnyCheckpoint(ctx context.Context, seen *observed) error {
	object, err := r.findCheckpoint(ctx, seen)
	if object == nil {
		return err
	}
	return r.deleteCheckpoint(ctx, object)
}
