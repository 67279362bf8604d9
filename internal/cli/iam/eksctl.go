package iam

import (
	"syncd/internal/cli"
	"syncd/internal/providers/auth/awsauth"
)

type eksctlIAM struct {
	WithOIDC        bool                `json:"withOIDC,omitempty"`
	ServiceAccounts []eksctlAccount     `json:"serviceAccounts,omitempty"`
	Associations    []eksctlAssociation `json:"podIdentityAssociations,omitempty"`
}

type eksctlAccount struct {
	Metadata metadata        `json:"metadata"`
	RoleName string          `json:"roleName"`
	RoleOnly bool            `json:"roleOnly"`
	Policy   *policyDocument `json:"attachPolicy"`
}

type eksctlAssociation struct {
	Namespace string          `json:"namespace"`
	Name      string          `json:"serviceAccountName"`
	RoleName  string          `json:"roleName"`
	Policy    *policyDocument `json:"permissionPolicy"`
}

func eksctlCanMake(role *awsRole) bool {
	if len(role.ServiceAccounts) != 1 || len(role.Trust.Statement) != 1 {
		return false
	}
	return role.Path == "/" && role.ServiceAccounts[0].Audience == awsauth.DefaultAudience
}

// writeEksctl leaves the trust to eksctl, which pins the subject and the usual audience by itself.
func (o *command) writeEksctl(out *cli.Printer, m *inventory) error {
	if len(m.Issuers) > 1 {
		m.gapf("eksctl makes roles that trust only its own cluster; for several issuers use another format")
	}
	// The trust policies are not printed, so a missing --oidc-issuer must not be reported.
	m.Issuers = []string{"unused"}
	var config eksctlIAM
	for _, role := range m.awsRoles(inlineOnly) {
		if !eksctlCanMake(role) {
			m.gapf("eksctl cannot make %s: it makes only a ServiceAccount's role, with no path and the usual audience; use another format", role.ARN)
			continue
		}
		m.noteTakeover(role, "eksctl cannot make it; delete it first, or use the format json and update it")
		switch account := role.ServiceAccounts[0]; {
		case role.Policy == nil:
			m.notef("%s is left out: nothing uses it, and eksctl makes no role without a policy", role.ARN)
		case role.PodIdentity:
			config.Associations = append(config.Associations, eksctlAssociation{
				Namespace: account.Namespace, Name: account.Name, RoleName: role.Name, Policy: role.Policy,
			})
		default:
			config.WithOIDC = true
			config.ServiceAccounts = append(config.ServiceAccounts, eksctlAccount{
				Metadata: metadata{Name: account.Name, Namespace: account.Namespace}, RoleName: role.Name, RoleOnly: true, Policy: role.Policy,
			})
		}
	}
	cluster := metadata{Name: m.given(o.cluster, "CLUSTER_NAME", "--cluster"), Region: m.given(o.Region, "CLUSTER_REGION", "--region")}
	return writeObjects(out, object{APIVersion: "eksctl.io/v1alpha5", Kind: "ClusterConfig", Metadata: cluster, IAM: &config})
}
