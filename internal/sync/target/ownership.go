package target

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/secret"
)

// Refusal is the error for a target that may not be written. Phrase is ESO's wording.
type Refusal struct{ Phrase, Cause string }

func (r *Refusal) Error() string { return r.Phrase + ": " + r.Cause }

const phraseCannotOwn = "failed to take ownership of target secret"

// CheckOwnership refuses a live target that belongs to somebody else.
func CheckOwnership(es *api.ExternalSecret, live *Object) error {
	if live == nil {
		return nil
	}
	creation := es.Spec.Target.Creation()
	controller := metav1.GetControllerOfNoCopy(live)
	controlledByOther := controller != nil && !refersTo(controller, es)
	switch {
	case controlledByOther && isExternalSecret(controller) && creation != api.CreateNone:
		return &Refusal{
			Phrase: "target is owned by another ExternalSecret",
			Cause:  fmt.Sprintf("%s belongs to %q; choose another spec.target.name, or let neither of them be its Owner", describe(es), controller.Name),
		}
	case controlledByOther && creation == api.CreateOwner:
		return &Refusal{
			Phrase: phraseCannotOwn,
			Cause: fmt.Sprintf("%s is controlled by %s %q (%s); remove that owner reference, or use creationPolicy Merge",
				describe(es), controller.Kind, controller.Name, controller.APIVersion),
		}
	case isHandMade(es, live) && forbidsAdoption(es):
		return &Refusal{
			Phrase: phraseCannotOwn,
			Cause:  fmt.Sprintf("%s was made by somebody else, and the annotation %s protects it; delete it, or set the annotation to \"true\"", describe(es), api.AnnotationAdopt),
		}
	}
	return nil
}

// isExternalSecret reports whether an owner reference points at an ExternalSecret, of any API version.
func isExternalSecret(ref *metav1.OwnerReference) bool {
	return ref != nil && ref.Kind == api.KindExternalSecret && strings.HasPrefix(ref.APIVersion, api.Group+"/")
}

// refersTo ignores the UID, as ESO does, because a restore from a backup gives the ExternalSecret a new one.
func refersTo(ref *metav1.OwnerReference, es *api.ExternalSecret) bool {
	return isExternalSecret(ref) && ref.Name == es.Name
}

// OwnedByOther reports whether an object, which may be nil, belongs to another ExternalSecret than the named one.
func OwnedByOther(object *Object, name string) bool {
	if object == nil {
		return false
	}
	controller := metav1.GetControllerOfNoCopy(object)
	return isExternalSecret(controller) && controller.Name != name
}

func isOwnedBy(live *Object, es *api.ExternalSecret) bool {
	return refersTo(metav1.GetControllerOfNoCopy(live), es)
}

// isHandMade reports whether a target's content did not come from any ExternalSecret.
func isHandMade(es *api.ExternalSecret, live *Object) bool {
	if isOwnedBy(live, es) || live.WrittenBy(es) || GeneratedStateIn(live.Annotations, es.Name) != nil {
		return false
	}
	if live.Annotations[AnnotationDataHash] == "" {
		return true
	}
	// A hash that does not match may have come along with a copy of some other Secret.
	return !live.HashMatches() && es.Status.Binding.Name != live.Name && !live.hasManager(isExternalSecretManager)
}

// forbidsAdoption takes any value but "true" for "false", so that a misspelling does not cost the data.
func forbidsAdoption(es *api.ExternalSecret) bool {
	value, set := es.Annotations[api.AnnotationAdopt]
	return set && !strings.EqualFold(strings.TrimSpace(value), "true")
}

// WrittenBy reports whether the content came from an ExternalSecret of that name, this one or a predecessor.
func (o *Object) WrittenBy(es *api.ExternalSecret) bool {
	return len(o.managedKeys(es.Name, pathData)) > 0 || len(o.managedKeys(es.Name, pathSpec)) > 0 || o.createdBy(es)
}

func (o *Object) createdBy(es *api.ExternalSecret) bool {
	return secret.HashMatches(o.Labels[LabelCreatedBy], creatorText(es))
}

// CreatedBySelector selects the targets that syncd has made for an ExternalSecret to own.
func CreatedBySelector(es *api.ExternalSecret) string {
	return LabelCreatedBy + "=" + secret.Hash(creatorText(es))
}

// creatorText is what the created-by label is a hash of.
func creatorText(es *api.ExternalSecret) []byte { return []byte(es.Namespace + "/" + es.Name) }

// setOwner gives next the owner reference and the created-by label that the creation policy asks for.
// oldCreator is a value of the label that may stay.
func (r *Request) setOwner(next *Object, oldCreator string) {
	isOurs := func(ref metav1.OwnerReference) bool { return refersTo(&ref, r.ES) }
	position := slices.IndexFunc(next.OwnerReferences, isOurs)
	next.OwnerReferences = slices.DeleteFunc(next.OwnerReferences, isOurs)
	delete(next.Labels, LabelCreatedBy)
	if r.ES.Spec.Target.Creation() != api.CreateOwner {
		return
	}
	// The reference keeps its place, since another order would be a change to write.
	if position < 0 {
		position = len(next.OwnerReferences)
	}
	next.OwnerReferences = slices.Insert(next.OwnerReferences, position, r.Owner)
	next.Labels[LabelCreatedBy] = secret.Rehash(oldCreator, creatorText(r.ES))
}
