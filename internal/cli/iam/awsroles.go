package iam

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"syncd/internal/api"
	"syncd/internal/kube"
	"syncd/internal/providers/auth/awsauth"
	awsprovider "syncd/internal/providers/aws"
	"syncd/internal/regex"
)

// awsOptions are what the manifests cannot tell about AWS.
type awsOptions struct {
	// Account holds the roles that no annotation names.
	Account string
	// Region is the cluster's, and so that of stores which name none.
	Region string
	// Issuers are the OIDC issuers of the clusters.
	Issuers []string
	// DaemonRole is the ARN of the daemon's own role. It gets that through EKS Pod Identity if
	// PodIdentity is set, and otherwise through IRSA.
	DaemonRole  string
	PodIdentity bool
	// KeyOwner is the ARN of the user whose access keys the stores hold.
	KeyOwner string
	// KMSKeys are the ARNs of customer keys that encrypt the secrets.
	KMSKeys []string
	Batch   bool
	// OwnRoles gives each ServiceAccount a role, even where annotations name one for several.
	OwnRoles bool
}

// awsRole is an IAM role or, if it has no Trust, the user behind some access keys.
type awsRole struct {
	// ID is unique, and fit for the name of a Kubernetes object. That of a ServiceAccount's role is NAMESPACE.NAME.
	ID      string `json:"id"`
	ARN     string `json:"arn"`
	Account string `json:"-"`
	Path    string `json:"-"`
	Name    string `json:"name"`
	// ServiceAccounts act as the role, through IRSA unless PodIdentity is set.
	ServiceAccounts []serviceAccount `json:"serviceAccounts,omitempty"`
	PodIdentity     bool             `json:"podIdentity,omitempty"`
	// After holds the IDs of roles that the trust names, and that so must be made first.
	After []string        `json:"-"`
	Trust *policyDocument `json:"trustPolicy,omitempty"`
	// Policy is inline. Managed policies take its place where it would be too large, or the format has none.
	Policy  *policyDocument   `json:"policy,omitempty"`
	Managed []*policyDocument `json:"managedPolicies,omitempty"`

	// invented says that neither the manifests nor the flags name the role, so it is unlikely to exist.
	invented      bool
	order         int
	trust, policy policy
}

// serviceAccount is one of Kubernetes, and the audience of its tokens.
type serviceAccount struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Audience  string `json:"audience"`
}

// What an ARN must look like. The groups are the account, the path and the name.
var (
	roleARN = regex.Lazy(`^arn:[a-z-]+:iam::(\d{12}|ACCOUNT_ID):role(/(?:[\w+=,.@-]+/)*)([\w+=,.@-]{1,64})$`)
	userARN = regex.Lazy(`^arn:[a-z-]+:iam::(\d{12}|ACCOUNT_ID):user(/(?:[\w+=,.@-]+/)*)([\w+=,.@-]{1,64})$`)

	notInID = regex.Lazy(`[^a-z0-9]+`)
)

type awsPlan struct {
	*inventory
	roles map[string]*awsRole // by ARN
}

// awsRoles gives the roles that the manifests need, in the order of their IDs.
func (m *inventory) awsRoles(where placement) []*awsRole {
	p := awsPlan{m, map[string]*awsRole{}}
	for _, n := range m.needs {
		if n.aws == nil {
			continue
		}
		if role := p.assumeAll(n, p.first(n)); role != nil {
			p.grant(n, role)
		}
	}
	roles := slices.AppendSeq([]*awsRole{}, maps.Values(p.roles))
	slices.SortFunc(roles, func(a, b *awsRole) int { return cmp.Compare(a.ID, b.ID) })
	for _, role := range roles {
		role.Trust = role.trust.document()
		m.checkTrust(role)
		m.place(role, where)
		if len(role.ServiceAccounts) > 1 {
			m.notef("several ServiceAccounts share role %s, so each can read the others' secrets", role.ARN)
		}
	}
	m.checkNames(roles)
	return roles
}

// noteTakeover says what applying the output does to a role that may exist already.
func (m *inventory) noteTakeover(role *awsRole, effect string) {
	if role.Trust != nil && !role.invented {
		m.notef("if %s exists, %s", role.ARN, effect)
	}
}

// needsAWS reports whether anything uses AWS.
func (m *inventory) needsAWS() bool {
	return slices.ContainsFunc(m.needs, func(n need) bool { return n.aws != nil })
}

func (p awsPlan) iamPrefix(n need) string {
	return "arn:" + awsauth.PartitionOf(cmp.Or(n.aws.Region, p.Region)) + ":iam::" + p.given(p.Account, "ACCOUNT_ID", "--account") + ":"
}

// fit shortens a name to a limit. A hash of the whole name keeps shortened names distinct.
func fit(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s-%.4x", strings.TrimRight(text[:limit-9], ".-"), sha256.Sum256([]byte(text)))
}

// numbered names one of an identity's managed policies. The first has no number, so that it keeps its name
// when a second is added. The hash keeps the others apart from the policy of a ServiceAccount named like app-2.
func numbered(text string, index int) string {
	if index == 0 {
		return text
	}
	return fmt.Sprintf("%s-%d-%.2x", text, index+1, sha256.Sum256([]byte(text)))
}

// role finds or adds a role. It returns nil for what is not an ARN, which might hold a wildcard.
func (p awsPlan) role(n need, form *regexp.Regexp, arn, id string) *awsRole {
	parts := form.FindStringSubmatch(arn)
	if parts == nil {
		p.gapf("%s: %q is not the ARN of an IAM role", n.id, arn)
		return nil
	}
	if p.roles[arn] == nil {
		if id == "" {
			readable := strings.Trim(notInID().ReplaceAllString("syncd-"+strings.ToLower(parts[3]), "-"), "-")
			id = fmt.Sprintf("%s-%.4x", readable, sha256.Sum256([]byte(arn)))
		}
		p.roles[arn] = &awsRole{ID: fit(id, 120), ARN: arn, Account: parts[1], Path: parts[2], Name: parts[3], order: len(p.roles), trust: policy{}, policy: policy{}}
	}
	return p.roles[arn]
}

// first returns the identity that a store starts from, before it assumes any role. It is nil if that is not known.
func (p awsPlan) first(n need) *awsRole {
	switch auth := n.aws.Auth; {
	case auth.JWT != nil && auth.JWT.ServiceAccountRef != nil:
		if account, ok := p.accountOf(n, *auth.JWT.ServiceAccountRef); ok {
			return p.roleOf(n, account)
		}
		return nil
	case auth.SecretRef != nil && p.KeyOwner == "":
		return p.role(n, userARN(), p.iamPrefix(n)+"user/"+p.given("", "KEY_OWNER", "--key-owner"), "")
	case auth.SecretRef != nil:
		return p.role(n, userARN(), p.KeyOwner, "")
	}
	return p.roleOf(n, p.Daemon)
}

// roleOf gives a ServiceAccount's role, which trusts it.
func (p awsPlan) roleOf(n need, account kube.Key) *awsRole {
	audience := cmp.Or(p.annotation(account, awsauth.AudienceAnnotation), awsauth.DefaultAudience)
	who := serviceAccount{Namespace: account.Namespace, Name: account.Name, Audience: audience}
	id := account.Namespace + "." + account.Name
	arn, invented := p.arnOf(n, account, id)
	role := p.role(n, roleARN(), arn, id)
	if role == nil {
		return nil
	}
	role.invented = invented
	if !slices.Contains(role.ServiceAccounts, who) {
		role.ServiceAccounts = append(role.ServiceAccounts, who)
	}
	if p.PodIdentity && n.aws.Auth.JWT == nil {
		role.PodIdentity = true
		principal := map[string]string{"Service": "pods.eks.amazonaws.com"}
		tags := map[string]string{
			"aws:RequestTag/kubernetes-namespace":       who.Namespace,
			"aws:RequestTag/kubernetes-service-account": who.Name,
		}
		role.trust.add(statement{Principal: principal, Condition: equals(tags)}, "sts:AssumeRole", "sts:TagSession")
		return role
	}
	issuers := p.Issuers
	if len(issuers) == 0 {
		issuers = []string{p.given("", "OIDC_ISSUER", "--oidc-issuer")}
	}
	home, _, _ := strings.Cut(role.ARN, ":role/")
	for _, url := range issuers {
		issuer := strings.TrimSuffix(strings.TrimPrefix(url, "https://"), "/")
		principal := map[string]string{"Federated": home + ":oidc-provider/" + issuer}
		claims := map[string]string{
			issuer + ":sub": "system:serviceaccount:" + who.Namespace + ":" + who.Name,
			issuer + ":aud": who.Audience,
		}
		role.trust.add(statement{Principal: principal, Condition: equals(claims)}, "sts:AssumeRoleWithWebIdentity")
	}
	return role
}

// arnOf gives the role that a ServiceAccount has, or else the one that it should be given.
func (p awsPlan) arnOf(n need, account kube.Key, id string) (arn string, invented bool) {
	arn = strings.TrimSpace(p.annotation(account, awsauth.RoleAnnotation))
	if account == p.Daemon {
		arn = cmp.Or(p.DaemonRole, arn)
	}
	switch taken := p.roles[arn]; {
	case arn == "":
		arn = p.iamPrefix(n) + "role/" + fit(id, 64)
	case p.OwnRoles && taken != nil && taken.ID != fit(id, 120):
		arn = strings.TrimSuffix(arn, taken.Name) + fit(id, 64)
	default:
		return arn, false
	}
	if !p.PodIdentity || n.aws.Auth.JWT != nil {
		p.notef("annotate ServiceAccount %s with %s=%s", account, awsauth.RoleAnnotation, arn)
	}
	return arn, true
}

// assumeAll follows the chain of roles, and returns its last.
func (p awsPlan) assumeAll(n need, caller *awsRole) *awsRole {
	// The tags of Pod Identity are transitive, so every later role has to take them.
	tagged := p.PodIdentity && n.aws.Auth == api.AWSAuth{}
	for _, arn := range n.aws.AdditionalRoles {
		caller = p.assume(n, caller, arn, "", nil, tagged)
	}
	tags := awsprovider.SessionTags(n.aws, n.id.Kind, n.id.Name, n.namespace)
	lacksTagValue := slices.ContainsFunc(tags, func(tag api.AWSTag) bool { return tag.Value == "" })
	if n.operation == authenticate && n.namespace == "" && lacksTagValue {
		// A store whose session tags name the namespace authenticates only on behalf of one.
		return nil
	}
	return p.assume(n, caller, n.aws.Role, n.aws.ExternalID, tags, tagged || len(tags) > 0)
}

func (p awsPlan) assume(n need, caller *awsRole, arn, externalID string, tags []api.AWSTag, tagged bool) *awsRole {
	if caller == nil || arn == "" {
		return caller
	}
	role := p.role(n, roleARN(), arn, "")
	if role == nil {
		return nil
	}
	// Only an earlier role is waited for, so that roles which assume each other form no cycle.
	isEarlierRole := caller.order < role.order && len(caller.trust) > 0
	if isEarlierRole && !slices.Contains(role.After, caller.ID) {
		role.After = append(role.After, caller.ID)
	}
	pinned := map[string]string{}
	allow := func(action string) {
		caller.policy.allow(arn, action)
		role.trust.add(statement{Principal: map[string]string{"AWS": caller.ARN}, Condition: equals(pinned)}, action)
	}
	for _, tag := range tags {
		if tag.Value != "" {
			pinned["aws:RequestTag/"+tag.Key] = tag.Value
		}
	}
	if tagged {
		allow("sts:TagSession")
	}
	// The external ID is a key of AssumeRole alone.
	if externalID != "" {
		pinned["sts:ExternalId"] = externalID
	}
	allow("sts:AssumeRole")
	return role
}
