package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"syncd/internal/kube"
	"syncd/internal/reconcile"
	"syncd/internal/sync/target"
)

const (
	reasonStarted   = "RolloutStarted"
	reasonSucceeded = "RolloutSucceeded"
	reasonFailed    = "RolloutFailed"
)

// save writes the record of a change if it differs, unless a later change has replaced it. Only then are
// the differences reported, so that neither a retry nor another leader repeats an event.
func (p *pass) save(ctx context.Context, c *change) {
	if c.unsaved {
		return
	}
	if c.PlannedFor != "" {
		c.Failure = ""
	}
	c.Failure = cmp.Or(c.Failure, firstFailure(c.Restarts), c.malformedEntry())
	text := c.Encode()
	if c.finished {
		text = ""
	}
	if text != c.storedText {
		c.unsaved = !p.write(ctx, c, text)
	}
	// The ExternalSecret may have gone or lost its annotation during the pass, and must then get no new series.
	_, annotated := annotationOf(p.externalSecrets.Get(c.key()))
	if c.unsaved || !annotated || c.externalSecret == nil {
		return
	}
	p.reportChange(ctx, c)
	p.series.set(c.key(), shownRestarts(&c.Rollout))
	c.remember(text)
}

// malformedEntry is a failure until the annotation is mended, since it may stand for a workload that has not restarted.
func (c *change) malformedEntry() string {
	if c.PlannedFor == "" || c.Created || len(c.problems) == 0 {
		return ""
	}
	return fmt.Sprintf("%.*s", maxCause, c.problems[0].Error())
}

func (p *pass) write(ctx context.Context, c *change, text string) (written bool) {
	key := kube.Key{Namespace: p.namespace, Name: c.secret.Name}
	stored, err := p.core.ReplaceSecretAnnotation(ctx, key, c.annotation, c.storedText, text)
	if err == nil {
		p.secrets.Wrote(target.Summarize(target.FromSecret(stored)))
		return true
	}
	if apierrors.IsNotFound(err) {
		return false
	}
	if refused, ok := errors.AsType[*apierrors.StatusError](err); ok {
		// The message is left out, because an admission webhook may quote the Secret.
		err = fmt.Errorf("updating the rollout on Secret %q: %d %s", key.Name, refused.ErrStatus.Code, refused.ErrStatus.Reason)
		// This is the answer to a patch whose test of the old record has failed.
		if apierrors.IsInvalid(refused) {
			err = fmt.Errorf("%w; perhaps %w", err, reconcile.ErrConflict)
		}
	}
	p.errs = append(p.errs, err)
	return false
}

// reportChange records the events for what the record says now, and did not before.
func (p *pass) reportChange(ctx context.Context, c *change) {
	// The failure of a restart gets its event below.
	ofARestart := slices.ContainsFunc(c.Restarts, func(r target.Restart) bool { return r.Cause == c.Failure })
	if c.Failure != "" && c.Failure != c.stored.Failure && !ofARestart {
		p.events.Record(ctx, c.externalSecret, reconcile.Warning(reasonFailed, c.Failure))
	}
	before := map[string]target.Restart{}
	for _, r := range c.stored.Restarts {
		before[r.Workload] = r
	}
	for _, r := range c.Restarts {
		p.report(ctx, c.externalSecret, before[r.Workload], r)
	}
}

// report records the event for a step of one restart, if that has one.
func (p *pass) report(ctx context.Context, externalSecret *kube.Object, before, after target.Restart) {
	switch {
	case after.Cause != "" && after.Cause != before.Cause:
		p.events.Record(ctx, externalSecret, reconcile.Warning(reasonFailed, after.Cause))
		p.series.ended(after.Workload, resultFailed)
	case after.State == target.RestartSucceeded && before.State == target.RestartUnavailable:
		p.events.Record(ctx, externalSecret, reconcile.Normal(reasonSucceeded, after.Workload+" is available again"))
	case after.State == target.RestartSucceeded && before.State != target.RestartSucceeded:
		p.events.Record(ctx, externalSecret, reconcile.Normal(reasonSucceeded, after.Workload+" has restarted, and is available"))
		p.series.ended(after.Workload, resultSucceeded)
	}
}
