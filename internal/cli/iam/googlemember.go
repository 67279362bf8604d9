package iam

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers/auth/googleauth"
)

// member gives who makes the calls, and lets it be impersonated. It is empty if that cannot be told.
func (p googlePlan) member(n need) string {
	auth := n.google.Auth
	switch federation := auth.WorkloadIdentityFederation; {
	case auth.SecretRef != nil:
		return p.givenMember(n)
	case auth.WorkloadIdentity != nil:
		if account, ok := p.accountOf(n, auth.WorkloadIdentity.ServiceAccountRef); ok {
			return p.onGKE(n, account)
		}
		return ""
	case federation == nil:
		return p.onGKE(n, p.Daemon)
	case federation.ServiceAccountRef != nil:
		return p.federated(n, federation)
	case federation.GCPServiceAccountEmail != "":
		return p.actAs(n, federation.GCPServiceAccountEmail, p.givenMember(n), "serviceAccount:"+federation.GCPServiceAccountEmail)
	}
	return p.givenMember(n)
}

func (p googlePlan) givenMember(n need) string {
	if p.Member == "" {
		p.gapf("%s: its credentials do not show whose they are; pass --member", n.id)
	}
	return p.Member
}

func (p googlePlan) onGKE(n need, account kube.Key) string {
	project := p.clusterProject(n)
	if project == "" {
		candidates := p.likelyProjects()
		if len(candidates) > 1 {
			p.gapf("%s: the cluster is in one project, and the stores suggest %s; pass it as --project", n.id, strings.Join(candidates, " and "))
			return ""
		}
		project = candidates[0]
		p.notef("the cluster is taken to be in project %s; if it is not, pass --project", project)
	}
	if !googleProject().MatchString(project) {
		p.gapf("%s: %q is not a project's ID", n.id, project)
		return ""
	}
	pool := project + ".svc.id.goog"
	direct := fmt.Sprintf("principal://iam.googleapis.com/projects/%s/locations/global/workloadIdentityPools/%s/subject/ns/%s/sa/%s", numberOf(project), pool, account.Namespace, account.Name)
	return p.actAs(n, p.emailOf(account), fmt.Sprintf("serviceAccount:%s[%s/%s]", pool, account.Namespace, account.Name), direct)
}

// likelyProjects gives those that stores name as the cluster's, or else those that the cluster's identities read from.
func (p googlePlan) likelyProjects() []string {
	stated := map[string]bool{}
	read := map[string]bool{}
	for _, n := range p.needs {
		if n.google == nil {
			continue
		}
		auth := n.google.Auth
		usesGKE := auth.SecretRef == nil && (auth.WorkloadIdentity != nil || auth.WorkloadIdentityFederation == nil)
		if project := p.clusterProject(n); project != "" {
			stated[project] = true
		} else if usesGKE && n.google.ProjectID != "" {
			read[n.google.ProjectID] = true
		}
	}
	if len(stated) > 0 {
		return slices.Sorted(maps.Keys(stated))
	}
	return slices.Sorted(maps.Keys(read))
}

func (p googlePlan) emailOf(account kube.Key) string {
	email := strings.TrimSpace(p.annotation(account, googleauth.AccountAnnotation))
	if email == "" {
		p.notef("ServiceAccount %s has no annotation %s in these manifests, so it is granted the roles itself", account, googleauth.AccountAnnotation)
	}
	return email
}

func (p googlePlan) federated(n need, spec *api.GCPFederation) string {
	account, ok := p.accountOf(n, *spec.ServiceAccountRef)
	pool := googleProvider().FindStringSubmatch(spec.Audience)
	if pool == nil {
		p.gapf("%s: the audience %q is not the name of a pool's provider", n.id, spec.Audience)
	}
	if !ok || pool == nil {
		return ""
	}
	principal := "principal:" + pool[1] + "/subject/system:serviceaccount:" + account.Namespace + ":" + account.Name
	email := spec.GCPServiceAccountEmail
	if email == "" {
		email = p.emailOf(account)
	}
	return p.actAs(n, email, principal, principal)
}

// actAs lets caller impersonate a service account and returns that, or returns direct if there is none.
func (p googlePlan) actAs(n need, email, caller, direct string) string {
	if email == "" {
		return direct
	}
	if !googleAccount().MatchString(email) {
		p.gapf("%s: %q is not the address of a Google service account", n.id, email)
		return ""
	}
	if caller != "" {
		p.bindings[binding{ServiceAccount: email, Role: "roles/iam.workloadIdentityUser", Member: caller}] = true
	}
	return "serviceAccount:" + email
}
