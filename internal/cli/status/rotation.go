package status

import (
	"context"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/kube"
	"syncd/internal/sync/stage"
	"syncd/internal/sync/target"
	"syncd/internal/validation"
)

// The states of an object that a rotation has not finished with.
const (
	suspended     = "Suspended"
	rolledBack    = "RolledBack"
	waiting       = "Waiting"
	restarting    = "Restarting"
	restartFailed = "RestartFailed"
)

// stageItem counts the children in one stage of a ClusterExternalSecret by their states.
type stageItem struct {
	Name   string         `json:"name"`
	Counts map[string]int `json:"counts"`
}

// noteHeld sets the state of an object that a suspension, a rollback or a stage holds back.
func (it *item) noteHeld(object *kube.Object, condition api.Condition, now time.Time) {
	isStore := it.Kind == api.KindSecretStore || it.Kind == api.KindClusterSecretStore
	hasStages := it.Kind == api.KindClusterExternalSecret && object.Annotations[api.AnnotationStages] != ""
	suspension, _ := validation.SuspensionOf(object.Annotations)
	switch {
	case suspension.Holds(now) && !isStore:
		why := suspension.String()
		if it.State == failing {
			why += "; it last reported: " + it.Why
		} else if condition.Reason == api.ReasonRolledBack {
			why += "; " + condition.Message
		}
		it.set(suspended, why, time.Time{})
	case it.State == failing || it.State == pending:
		// That state says more than a rollback or a stage would.
	case condition.Reason == api.ReasonRolledBack:
		it.set(rolledBack, condition.Message, time.Time{})
	case condition.Reason == api.ReasonStageWaiting:
		it.set(waiting, condition.Message, time.Time{})
	case hasStages && condition.Message != "":
		// The message of a parent that is Ready says which stage waits.
		it.set(waiting, condition.Message, time.Time{})
	}
}

func (it *item) set(state, why string, since time.Time) {
	it.State = state
	it.Why = why
	it.Since = since
}

// noteRollout adds the restarts to what is known of an ExternalSecret.
func (it *item) noteRollout(rollout target.Rollout) {
	state, why := restarting, "its workloads are about to restart"
	switch {
	case rollout.Failure != "":
		state, why = restartFailed, rollout.Failure
	case rollout.Succeeded() && rollout.SoakEnds.IsZero():
		return
	case rollout.Succeeded():
		why = "its workloads have restarted, and soak until " + rollout.SoakEnds.UTC().Format(time.RFC3339)
	case len(rollout.Restarting())+len(rollout.Waiting()) > 0:
		var parts []string
		if names := rollout.Restarting(); len(names) > 0 {
			parts = append(parts, "restarting "+strings.Join(names, ", "))
		}
		if names := rollout.Waiting(); len(names) > 0 {
			parts = append(parts, "still to restart "+strings.Join(names, ", "))
		}
		why = strings.Join(parts, "; ")
	}
	if it.State == ready {
		it.set(state, why, rollout.At)
	} else {
		it.Why += "; " + why
	}
}

// addRollouts reads the records of restarts, which are on the Secrets, if any object asks for restarts.
func addRollouts(ctx context.Context, cluster *cli.Cluster, items []item) error {
	restarts := map[kube.Key]*item{}
	for i, it := range items {
		if _, set := it.object.Annotations[api.AnnotationRollout]; set && it.Kind == api.KindExternalSecret {
			restarts[kube.KeyOf(it.object)] = &items[i]
		}
	}
	if len(restarts) == 0 {
		return nil
	}
	return cluster.EachSecretMetadata(ctx, cluster.Namespace, target.LabelManaged+"=true", func(secret *metav1.ObjectMeta) {
		for _, rollout := range target.RolloutsIn(secret.Annotations) {
			if it := restarts[kube.Key{Namespace: secret.Namespace, Name: rollout.ExternalSecret}]; it != nil {
				it.noteRollout(rollout)
			}
		}
	})
}

// addStages gives each ClusterExternalSecret that has stages the states of its children.
func addStages(items []item) {
	parents := map[string]*item{}
	for i, it := range items {
		if it.Kind != api.KindClusterExternalSecret {
			continue
		}
		stages, _ := validation.StagesOf(it.object.Annotations, &api.ExternalSecretSpec{})
		for number := 1; stages != nil && number <= stages.Count(); number++ {
			items[i].Stages = append(items[i].Stages, stageItem{Name: stages.Name(number), Counts: map[string]int{}})
		}
		parents[it.Name] = &items[i]
	}
	for _, it := range items {
		place := stage.PlaceOf(it.object)
		if place == nil {
			continue
		}
		parent := parents[api.ParentOf(it.object).Name]
		if parent != nil && place.Number >= 1 && place.Number <= len(parent.Stages) {
			parent.Stages[place.Number-1].Counts[it.State]++
		}
	}
}
