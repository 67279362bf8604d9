package fanout

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/queue"
	"syncd/internal/sync/stage"
	"syncd/internal/sync/target"
	"syncd/internal/validation"
)

// After a start, a promotion waits this long for the waiting children to say what they wait for.
const (
	promotionPatience = 30 * time.Second
	promotionPoll     = time.Second
)

func (c *controller) indexStagedTarget(t *template) {
	if c.byStagedTarget == nil {
		return
	}
	if t.stages == nil {
		c.byStagedTarget.Set(kube.KeyOf(t.parent))
		return
	}
	c.byStagedTarget.Set(kube.KeyOf(t.parent), kube.Ref{Name: targetNameOf(t.child)})
}

func (c *controller) secretChanged(change kube.Change[*target.Summary]) {
	if change.Initial {
		return
	}
	for _, parent := range c.byStagedTarget.Dependants(kube.Ref{Name: change.Key.Name}) {
		c.enqueueChildren(parent.Name, queue.Normal, change.Key.Namespace)
	}
}

// withStage adds to the outcome of a namespace how things stand there for its stage.
func (c *controller) withStage(t *template, name string, current outcome) outcome {
	if t.stages == nil {
		return current
	}
	// The child may have been written since the reconcile observed it.
	seen := c.observe(t, name)
	if !t.selects(seen.namespace) {
		return current
	}
	var child *kube.Object
	var secret *target.Summary
	if c.kind.controls(t.parent.Name, seen.child) {
		child = seen.child
	} else if len(seen.renamedChildren) > 0 {
		child = seen.renamedChildren[0]
	}
	if child != nil {
		secret = c.secretOf(child)
	}
	current.member = stage.MemberOf(t.stages.NumberOf(seen.namespace.Labels), child, secret)
	if current.member.Failure != "" {
		current.failure = fmt.Sprintf("%s is halted: %s", t.stages.Name(current.member.Stage), current.member.Failure)
	}
	return current
}

func (c *controller) secretOf(child *kube.Object) *target.Summary {
	return c.secrets.Get(kube.Key{Namespace: child.Namespace, Name: targetNameOf(child)})
}

// isUnproven reports whether a child's workloads have yet to run on its values. A successor would not know that.
func (c *controller) isUnproven(t *template, child *kube.Object) bool {
	if t.stages == nil {
		return false
	}
	secret := c.secretOf(child)
	return secret != nil && target.RolloutOf(secret.Annotations, child.Name) != nil
}

// checkShard refuses stages if another daemon would sync the children, since that cannot see this one's board.
func (c *controller) checkShard(t *template) error {
	shard, _ := labels.Parse(c.scope.Selector) // The daemon has checked its flag.
	if t.stages == nil || shard.Matches(labels.Set(t.child.Labels)) {
		return nil
	}
	return validation.Problemf("spec.externalSecretMetadata.labels", "do not match this daemon's --selector, and stages need one daemon for the parent and its children")
}

// advanceStages puts on the board what each stage may get, and wakes the children that this concerns.
func (c *controller) advanceStages(ctx context.Context, t *template, outcomes map[string]outcome, now time.Time) (stage.Progress, error) {
	if t.stages == nil || t.invalid != nil {
		return stage.Progress{}, nil
	}
	members := c.membersOf(t, outcomes)
	promotion, requested := stage.PromotionOf(t.parent.Annotations)
	progress := stage.Assess(t.stages, members, promotion.Values, now)

	former, admitted := c.board.Post(t.parent.UID, progress.Gates)
	for _, namespace := range append(admitted, stage.Lagging(members, former, progress.Gates)...) {
		c.board.Wake(kube.Key{Namespace: namespace, Name: t.child.Name})
	}
	c.exportHalted(t, members)
	if !requested {
		return progress, c.expirePromotion(ctx, t, promotion, progress)
	}

	values, complete := c.waitingValues(t, members, progress)
	if !complete && now.Before(t.parent.Seen.Add(promotionPatience)) {
		progress.RecheckAt = queue.Earliest(progress.RecheckAt, now.Add(promotionPoll))
		return progress, nil
	}
	// The values get through only once they are recorded, so that after a restart the promotion covers the same ones.
	promotion = stage.Promotion{Request: t.parent.Annotations[api.AnnotationPromote], Values: values}
	return progress, c.recordPromotion(ctx, t, promotion)
}

// expirePromotion ends a promotion once the first stage has moved on, so that values which come back must be proven.
func (c *controller) expirePromotion(ctx context.Context, t *template, promotion stage.Promotion, progress stage.Progress) error {
	if len(promotion.Values) == 0 || progress.Newest == "" || slices.Contains(promotion.Values, progress.Newest) {
		return nil
	}
	return c.recordPromotion(ctx, t, stage.Promotion{Request: promotion.Request})
}

func (c *controller) recordPromotion(ctx context.Context, t *template, promotion stage.Promotion) error {
	parent := c.parents.Get(kube.KeyOf(t.parent))
	if parent == nil || kube.Edited(t.parent, parent) {
		return nil
	}
	return c.parents.SetAnnotation(ctx, parent, api.AnnotationPromoted, promotion.Encode())
}

// membersOf includes the namespaces that another daemon serves. This one cannot see their Secrets, so they prove nothing.
func (c *controller) membersOf(t *template, outcomes map[string]outcome) map[string]stage.Member {
	members := map[string]stage.Member{}
	for namespace, o := range outcomes {
		if o.member.Stage != 0 {
			members[namespace] = o.member
		}
	}
	for _, namespace := range c.namespaces.List(metav1.NamespaceAll) {
		if !c.scope.Covers(namespace.Name) && t.selects(namespace) {
			members[namespace.Name] = stage.Member{Stage: t.stages.NumberOf(namespace.Labels), Unproven: "is served by another daemon"}
		}
	}
	return members
}

// waitingValues lists what a promotion lets through, and says whether each waiting child has told its part.
func (c *controller) waitingValues(t *template, members map[string]stage.Member, progress stage.Progress) (values []string, complete bool) {
	if progress.Newest != "" {
		values = append(values, progress.Newest)
	}
	complete = true
	for namespace, member := range members {
		if !member.Waiting {
			continue
		}
		if fingerprint, known := c.board.Refused(t.parent.UID, namespace); known {
			values = append(values, fingerprint)
		} else {
			complete = false
		}
	}
	slices.Sort(values)
	return slices.Compact(values), complete
}

func (c *controller) exportHalted(t *template, members map[string]stage.Member) {
	halted := make([]float64, t.stages.Count())
	for _, member := range members {
		if member.Failure != "" {
			halted[member.Stage-1] = 1
		}
	}
	for i, value := range halted {
		c.manager.Metrics.StageHalted.WithLabelValues(t.parent.Name, strconv.Itoa(i+1)).Set(value)
	}
}

// closeGates holds back new values after an edit of a parent, until all its namespaces have been looked at again.
func (c *controller) closeGates(old, current *template) {
	if old.stages == nil {
		return
	}
	if current.stages == nil || current.parent.UID != old.parent.UID {
		c.dropStages(old)
		return
	}
	c.board.Post(old.parent.UID, nil)
	if current.stages.Count() != old.stages.Count() {
		c.manager.Metrics.StageHalted.DeletePartialMatch(prometheus.Labels{"name": old.parent.Name})
	}
}

func (c *controller) dropStages(t *template) {
	if t.stages != nil {
		c.board.Remove(t.parent.UID)
		c.manager.Metrics.StageHalted.DeletePartialMatch(prometheus.Labels{"name": t.parent.Name})
	}
}

// emptyStages warns of a selector that matches nothing, since the next stage then goes first.
func emptyStages(t *template, outcomes map[string]outcome) []string {
	if t.stages == nil || len(outcomes) == 0 {
		return nil
	}
	inUse := make([]bool, t.stages.Count()+1)
	for _, o := range outcomes {
		inUse[o.member.Stage] = true
	}
	var warnings []string
	for number := 1; number < t.stages.Count(); number++ {
		if !inUse[number] {
			warnings = append(warnings, t.stages.Name(number)+" has no namespace, so it tries no value for the stages after it")
		}
	}
	return warnings
}
