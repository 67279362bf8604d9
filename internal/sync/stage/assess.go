package stage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"syncd/internal/queue"
	"syncd/internal/validation"
)

// Progress is how far a rotation has come.
type Progress struct {
	// Gates has one for each stage.
	Gates []Gate
	// Waiting says which stage waits and for what, or is empty.
	Waiting string
	// Newest is the fingerprint that the first stage with namespaces got last, or empty.
	Newest string
	// RecheckAt is when a soak ends, or zero.
	RecheckAt time.Time
}

// verdict is what one stage has shown.
type verdict struct {
	// values is the newest fingerprint in the stage.
	values string
	// unproven says why those are not proven, or is empty if they are.
	unproven string
	soakEnds time.Time
}

// Assess works out what each stage may get. Members are by namespace.
func Assess(stages *validation.Stages, members map[string]Member, promoted []string, now time.Time) Progress {
	byStage := make([][]string, stages.Count()+1)
	for _, namespace := range slices.Sorted(maps.Keys(members)) {
		number := members[namespace].Stage
		byStage[number] = append(byStage[number], namespace)
	}

	var progress Progress
	before := proof{empty: true}
	for number := 1; number <= stages.Count(); number++ {
		progress.Gates = append(progress.Gates, before.gate(promoted))
		namespaces := byStage[number]
		waits := slices.ContainsFunc(namespaces, func(namespace string) bool { return members[namespace].Waiting })
		if waits && !before.empty && progress.Waiting == "" {
			progress.Waiting = stages.Name(number) + " waits: " + cmp.Or(before.obstacle, "it has read values that the stages before it have not run on")
		}
		if len(namespaces) == 0 || before.obstacle != "" {
			continue
		}

		shown := judge(namespaces, members, stages.Soak, now)
		if before.empty {
			progress.Newest = shown.values
		} else if shown.values != before.values {
			shown = verdict{unproven: "it does not have the values of the stages before it"}
		}
		before = proof{values: shown.values}
		if shown.unproven != "" {
			before = proof{obstacle: "in " + stages.Name(number) + ", " + shown.unproven}
		}
		if number < stages.Count() {
			progress.RecheckAt = queue.Earliest(progress.RecheckAt, shown.soakEnds)
		}
	}
	return progress
}

// proof is what the first stages have shown together. Exactly one field is set.
type proof struct {
	// empty says that none of them has a namespace.
	empty bool
	// values is the fingerprint on which all have run.
	values string
	// obstacle says why there is no such fingerprint.
	obstacle string
}

// gate is that of the stage after them.
func (p proof) gate(promoted []string) Gate {
	gate := Gate{Open: p.empty, Values: promoted}
	if p.values != "" {
		gate.Values = append(slices.Clip(promoted), p.values)
	}
	return gate
}

// judge says whether all namespaces of a stage have run on the same values for long enough.
func judge(namespaces []string, members map[string]Member, soak time.Duration, now time.Time) verdict {
	var newest Member
	for _, namespace := range namespaces {
		if member := members[namespace]; member.Values != "" && (newest.Values == "" || member.Since.After(newest.Since)) {
			newest = member
		}
	}

	// A namespace that is new need not soak, or a steady stream of them would hold the stage up for ever.
	var lastChange, firstCreation time.Time
	for _, namespace := range namespaces {
		member := members[namespace]
		switch {
		case member.Unproven != "":
			return verdict{values: newest.Values, unproven: fmt.Sprintf("namespace %s %s", namespace, member.Unproven)}
		case member.New && member.Values == "":
		case member.Values == "" || member.Values != newest.Values:
			return verdict{values: newest.Values, unproven: fmt.Sprintf("namespace %s does not have the newest values", namespace)}
		case member.New:
			firstCreation = queue.Earliest(firstCreation, member.Since)
		case member.Since.After(lastChange):
			lastChange = member.Since
		}
	}
	since := lastChange
	if since.IsZero() {
		since = firstCreation
	}
	if since.IsZero() {
		return verdict{unproven: "no namespace has a Secret yet"}
	}
	if ends := since.Add(soak); now.Before(ends) {
		return verdict{values: newest.Values, unproven: "the values soak until " + ends.UTC().Format(time.RFC3339), soakEnds: ends}
	}
	return verdict{values: newest.Values}
}

// Lagging lists the namespaces for which gates admit something that the former ones did not, and which
// do not have it yet.
func Lagging(members map[string]Member, former, gates []Gate) []string {
	opened := make([]Gate, len(gates))
	for i, gate := range gates {
		var before Gate
		if i < len(former) {
			before = former[i]
		}
		opened[i].Open = gate.Open && !before.Open
		opened[i].Values = slices.DeleteFunc(slices.Clone(gate.Values), before.Admits)
	}
	var namespaces []string
	for namespace, member := range members {
		news := opened[member.Stage-1]
		lacks := len(news.Values) > 0 && !slices.Contains(news.Values, member.Values)
		mayPassNow := member.Waiting && (news.Open || len(news.Values) > 0)
		if member.Stage > 1 && (lacks || mayPassNow) {
			namespaces = append(namespaces, namespace)
		}
	}
	return namespaces
}
