package iam

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"syncd/internal/api"
	"syncd/internal/regex"
)

// googleOptions are what the manifests cannot tell about Google Cloud.
type googleOptions struct {
	// Project is the cluster's.
	Project string
	// Member is who authenticates with a key file or a credential configuration.
	Member string
}

// binding gives a member a role on a service account, a secret, or else the project.
// Its strings hold no user's text that is not a valid name.
type binding struct {
	ServiceAccount            string
	Project, Location, Secret string
	// Role is a predefined role, or a key of customRoles.
	Role string
	// Member and Condition may hold a projectNumber.
	Member, Condition string
}

// projectNumber matches what stands for a project's number, which only Google can tell. Its group is the project's ID.
var projectNumber = regex.Lazy(`<number of ([^>]+)>`)

func numberOf(project string) string { return "<number of " + project + ">" }

// customRoles holds the permissions of the roles that stand in where the predefined ones allow too much.
var customRoles = map[string][]string{
	roleList:   {"secretmanager.secrets.list"},
	roleCreate: {"secretmanager.secrets.create"},
	roleDelete: {"secretmanager.secrets.delete"},
	rolePush:   {"secretmanager.secrets.get", "secretmanager.secrets.update", "secretmanager.versions.access", "secretmanager.versions.add", "secretmanager.versions.list"},
}

const (
	roleList     = "syncdList"
	roleCreate   = "syncdCreate"
	roleDelete   = "syncdDelete"
	rolePush     = "syncdPush"
	roleAccessor = "roles/secretmanager.secretAccessor"
	roleViewer   = "roles/secretmanager.viewer"
)

var (
	googleProject  = regex.Lazy(`^[a-z0-9][\w.:-]*$`)
	googleSecret   = regex.Lazy(`^[\w-]{0,255}$`)
	googleAccount  = regex.Lazy(`^\w[\w.+-]*@[a-z0-9.-]+\.gserviceaccount\.com$`)
	googleProvider = regex.Lazy(`^(//iam\.googleapis\.com/projects/\d+/locations/global/workloadIdentityPools/[\w.-]+)/providers/[\w-]+$`)
)

type googlePlan struct {
	*inventory
	bindings map[binding]bool
	// named holds, for a binding on a project, the names that its conditions are to admit.
	named map[binding]map[secretName]bool
}

// needsGoogle reports whether anything uses Google Cloud.
func (m *inventory) needsGoogle() bool {
	return slices.ContainsFunc(m.needs, func(n need) bool { return n.google != nil })
}

// googleBindings gives the bindings that the manifests need, in a fixed order.
func (m *inventory) googleBindings() []binding {
	p := googlePlan{m, map[binding]bool{}, map[binding]map[secretName]bool{}}
	for _, n := range m.needs {
		if n.google == nil {
			continue
		}
		project := cmp.Or(n.google.ProjectID, p.clusterProject(n))
		if !googleProject().MatchString(project) {
			m.gapf("%s: %q is not a project's ID; set projectID, or pass the cluster's as --project", n.id, project)
		} else if member := p.member(n); member != "" {
			p.grant(n, binding{Project: project, Member: member})
		}
	}
	for on, names := range p.named {
		p.bindUnderConditions(on, slices.Collect(maps.Keys(names)))
	}
	p.checkPolicySizes()
	return slices.SortedFunc(maps.Keys(p.bindings), func(a, b binding) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

func (p googlePlan) clusterProject(n need) string {
	if gke := n.google.Auth.WorkloadIdentity; gke != nil && gke.ClusterProjectID != "" {
		return gke.ClusterProjectID
	}
	return p.Project
}

func (p googlePlan) grant(n need, on binding) {
	names := n.names
	roles := []string{roleAccessor}
	if n.google.SecretVersionSelectionPolicy == api.GCPLatestOrFetch {
		roles = append(roles, roleViewer)
	}
	switch n.operation {
	case readMetadata:
		roles = []string{roleViewer}
	case find:
		names = within(n.query.Path, foundNames(n.query))
		p.bindings[binding{Project: on.Project, Member: on.Member, Role: roleList}] = true
	case push:
		// A secret has no name until it is made, so no condition can narrow this.
		p.bindings[binding{Project: on.Project, Member: on.Member, Role: roleCreate}] = true
		roles = []string{rolePush}
		if n.deletes {
			roles = append(roles, roleDelete)
		}
	case registryLogin:
		p.notef("%s: the login has all the rights of its identity; add roles/artifactregistry.reader on your repositories", n.id)
	default:
		// Reading a value needs only the roles above, and authenticating names no secret.
	}
	for _, secret := range p.narrow(n, names) {
		if !googleSecret().MatchString(secret.text) || secret == (name{}) {
			p.gapf("%s: Google allows no secret ID like %q", n.origin, secret.text)
			continue
		}
		for _, role := range roles {
			on.Role = role
			p.bindTo(n, on, secret.widened(p.Prefixes))
		}
	}
}

// bindTo binds on the secret itself where that always exists. Such a binding goes with its secret, after which
// a read is denied and not "not found". So all else is bound on the project, under a condition.
func (p googlePlan) bindTo(n need, on binding, secret name) {
	reads := n.operation == readValue || n.operation == readMetadata
	if reads && !secret.open && !n.actsOnAbsence {
		on.Location = n.google.Location
		on.Secret = secret.text
		p.bindings[on] = true
		return
	}
	if p.named[on] == nil {
		p.named[on] = map[secretName]bool{}
	}
	p.named[on][secretName{n.google.Location, secret}] = true
}

// nameOf names a binding after its content, so that adding one renames no other.
func nameOf(b binding) string {
	return fmt.Sprintf("syncd_%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", b)))
}

// customRole is one of customRoles in one project.
type customRole struct{ project, id string }

// prerequisites gives the projects whose number the bindings need, and the custom roles.
func prerequisites(bindings []binding) (projects []string, roles []customRole) {
	for _, b := range bindings {
		for _, match := range projectNumber().FindAllStringSubmatch(b.Member+b.Condition, -1) {
			projects = append(projects, match[1])
		}
		if role := (customRole{b.Project, b.Role}); customRoles[b.Role] != nil && !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(projects))), roles
}

// withNumbers puts an expression in the place of each project's number.
func withNumbers(quoted string, expression func(project string) string) string {
	return projectNumber().ReplaceAllStringFunc(quoted, func(match string) string {
		return expression(projectNumber().FindStringSubmatch(match)[1])
	})
}
