package iam

import (
	"fmt"
	"slices"
	"strings"
)

// The limits of one allow policy.
const (
	maxOperators  = 12 // in a condition
	maxConditions = 20 // for one role and member
	maxPrincipals = 1500
)

// secretName is a name among the global secrets, or those of a location.
type secretName struct {
	location string
	name
}

// tests gives the CEL comparisons that, joined by ||, match these secrets and their versions.
func (s secretName) tests(on binding) []string {
	resource := "projects/" + numberOf(on.Project)
	if s.location != "" {
		resource += "/locations/" + s.location
	}
	resource += "/secrets/" + s.text
	if s.open {
		return []string{fmt.Sprintf("resource.name.startsWith(%q)", resource)}
	}
	versions := fmt.Sprintf("resource.name.startsWith(%q)", resource+"/")
	if on.Role == roleAccessor {
		return []string{versions}
	}
	return []string{fmt.Sprintf("resource.name == %q", resource), versions}
}

// bindUnderConditions gives each of a few names a binding of its own, which stays as it is when others
// are added. More of them share conditions. The change comes at half of the limit, to leave room for
// the earlier bindings that a script does not remove.
func (p googlePlan) bindUnderConditions(on binding, names []secretName) {
	slices.SortFunc(names, func(a, b secretName) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	shares := len(names) > maxConditions/2
	var conditions [][]string
	for _, secret := range names {
		tests := secret.tests(on)
		last := len(conditions) - 1
		if shares && last >= 0 && len(conditions[last])+len(tests)-1 <= maxOperators {
			conditions[last] = append(conditions[last], tests...)
		} else {
			conditions = append(conditions, tests)
		}
	}
	if len(conditions) > maxConditions {
		p.faultf("%s needs %d conditional bindings of %s in project %s, and Google allows %d; %s", on.Member, len(conditions), on.Role, on.Project, maxConditions, shrinkFix)
	}
	if shares {
		p.notef("the conditions of %s in project %s change with the names; remove those of an earlier output, since Google allows %d for a role and member", on.Role, on.Project, maxConditions)
	}
	for _, tests := range conditions {
		on.Condition = strings.Join(tests, " || ")
		p.bindings[on] = true
	}
}

// checkPolicySizes counts the bindings on each resource, each of which has one principal.
func (p googlePlan) checkPolicySizes() {
	counts := map[string]int{}
	for b := range p.bindings {
		switch {
		case b.ServiceAccount != "":
			counts[b.ServiceAccount]++
		case b.Secret != "":
			counts["secret "+strings.TrimSuffix(b.Project+"/"+b.Location, "/")+"/"+b.Secret]++
		default:
			counts["project "+b.Project]++
		}
	}
	for resource, count := range counts {
		if count > maxPrincipals {
			p.faultf("%s needs %d bindings, and Google allows %d; let fewer identities use it, or pass --grant-prefix", resource, count, maxPrincipals)
		}
	}
}
