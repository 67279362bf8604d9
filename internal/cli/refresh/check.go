package refresh

import (
	"context"
	"errors"
	"fmt"
	"time"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/providers"
	"syncd/internal/sync"
	"syncd/internal/sync/policy"
	"syncd/internal/validation"
)

// check refuses a refresh that would do nothing, or more than was asked for.
func (o *options) check(ctx context.Context, object cli.Object) error {
	if err := checkObeys(object); err != nil {
		return err
	}
	return o.checkValues(ctx, object)
}

func checkActive(object cli.Object) error {
	if object.DeletionTimestamp != nil {
		return errors.New("it is being deleted")
	}
	if suspension, _ := validation.SuspensionOf(object.Annotations); suspension.Holds(time.Now()) {
		return fmt.Errorf("it is %s", suspension)
	}
	return nil
}

// checkObeys fails for an ExternalSecret or PushSecret that would ignore the request.
func checkObeys(object cli.Object) error {
	if err := checkActive(object); err != nil || object.Kind != api.KindExternalSecret {
		return err
	}
	es, err := cli.ExternalSecretOf(object.Object)
	const useOnChange = "so it ignores force-sync; refreshPolicy OnChange syncs on request and never polls"
	switch {
	case err != nil || !es.Status.Conditions.Ready().IsTrue():
		return err
	case es.Spec.RefreshPolicy == api.RefreshCreatedOnce:
		return errors.New("its refreshPolicy is CreatedOnce, " + useOnChange)
	case policy.SyncsOnce(&es.Spec):
		return errors.New("its refreshInterval is 0, " + useOnChange)
	case es.Spec.Target.Immutable && es.Status.Binding.Name != "":
		return errors.New("its Secret is immutable and keeps its data; delete the Secret to have it written anew")
	}
	return nil
}

// checkValues fails if the request would replace values that cannot be made again.
func (o *options) checkValues(ctx context.Context, object cli.Object) error {
	// An object that was never synced may still have values, as after a restore. So it counts as new
	// only if the user has named it.
	isNew := object.Named && object.SyncStatus().SyncedResourceVersion == ""
	if o.rotate || isNew {
		return nil
	}
	generates, written, err := sourcesOf(object)
	if err != nil {
		return err
	}
	if generates {
		return errors.New("that would replace its generated values, and the present ones would be lost; add --rotate to go ahead")
	}
	template := sync.ReadTemplate(ctx, o.cluster.Client, o.renderer, written, object.Namespace)
	if template.Traits.Random {
		return errors.New("its template would give new random values, and the present ones would be lost; add --rotate to go ahead")
	}
	// A template source that is missing now may draw random values when it is back, and the annotation
	// is still there then. Only for an object that the user has named is it left to the daemon to report.
	leftToDaemon := object.Named && providers.Is(template.Err, providers.Invalid)
	if template.Err != nil && !leftToDaemon {
		return fmt.Errorf("its template may give new random values, and cannot be read (%w); add --rotate to go ahead", template.Err)
	}
	return nil
}

func sourcesOf(object cli.Object) (generates bool, _ *api.Template, _ error) {
	if object.Kind == api.KindPushSecret {
		var spec api.PushSecretSpec
		_, err := kube.DecodeSpec(object.Spec.JSON(), &spec)
		return spec.Selector.GeneratorRef != nil, spec.Template, err
	}
	es, err := cli.ExternalSecretOf(object.Object)
	return es.Spec.Generates(), es.Spec.Target.Template, err
}
