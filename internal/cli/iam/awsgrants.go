package iam

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers/auth/awsauth"
	"syncd/internal/regex"
)

var (
	// The groups are the start of an ARN, which has no room for a wildcard, and the name.
	secretARN    = regex.Lazy(`(?s)^(arn:[a-z-]+:secretsmanager:[a-z0-9-]+:\d{12}:secret:)(.*)$`)
	parameterARN = regex.Lazy(`(?s)^(arn:[a-z-]+:ssm:[a-z0-9-]+:\d{12}:parameter/)(.*)$`)

	wholeARN = regex.Lazy(`-[A-Za-z0-9]{6}$`)
	selector = regex.Lazy(`:[\w.-]+$`)
	awsName  = regex.Lazy(`^[\w/+=.@!-]*$`)
)

// keyARN is what the ARN of a KMS key looks like.
var keyARN = regex.Lazy(`^arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key/[\w-]+$`)

var regionName = regex.Lazy(`^[a-z]{2,4}(-[a-z]+){1,3}-[0-9]{1,2}$`)

func regionOfKey(arn string) string { return strings.Split(arn, ":")[3] }

// awsGrant adds what one need takes to the policy of the role that makes its calls.
type awsGrant struct {
	awsPlan
	need
	role            *awsRole
	service, region string
	condition       condition
}

// pushSettings is the part of a push's metadata, for either service, that takes further rights.
type pushSettings struct {
	Tags                 map[string]string
	Description          string
	KMSKeyID             string
	ReplicationLocations []string
	ResourcePolicy, Tier json.RawMessage
}

func (s pushSettings) namesCustomerKey() bool {
	return s.KMSKeyID != "" && !strings.HasPrefix(s.KMSKeyID, "alias/aws/")
}

func (p awsPlan) grant(n need, role *awsRole) {
	g := awsGrant{awsPlan: p, need: n, role: role, service: "secretsmanager"}
	// The suffix chooses an endpoint, and is no part of an ARN.
	g.region = cmp.Or(strings.TrimSuffix(n.aws.Region, "-fips"), p.Region)
	if n.aws.Service == api.AWSParameterStore {
		g.service = "ssm"
	}
	if n.aws.Service == api.AWSCertificateManager {
		g.certificates()
		return
	}
	names := prefixed(n.aws.Prefix, n.names)
	switch n.operation {
	case readValue:
		g.read(names)
	case readMetadata:
		g.allow(names, g.either("DescribeSecret", "ListTagsForResource"))
	case find:
		g.find()
	case watch:
		role.policy.allow("*", "secretsmanager:ListSecrets")
	case push:
		g.push(g.narrow(n, names))
	case registryLogin:
		role.policy.allow("*", "ecr:GetAuthorizationToken")
		p.notef("%s: the login has the rights of %s; add those to pull from your repositories", n.id, role.ARN)
	case publicRegistryLogin:
		role.policy.allow("*", "ecr-public:GetAuthorizationToken", "sts:GetServiceBearerToken")
	case authenticate:
		// Authenticating takes only the trust, which the role has by now.
	}
}

// either picks what applies to the service of the grant: Secrets Manager or Parameter Store.
func (g awsGrant) either(forSecrets, forParameters string) string {
	if g.service == "ssm" {
		return forParameters
	}
	return forSecrets
}

func (g awsGrant) allow(names []name, actions ...string) {
	for _, n := range names {
		for _, resource := range g.resources(n) {
			for _, action := range actions {
				g.role.policy.add(statement{Resource: []string{resource}, Condition: g.condition}, g.service+":"+action)
			}
		}
	}
}

// resources gives the patterns that match the ARNs of these secrets, and of no others.
func (g awsGrant) resources(n name) []string {
	form := secretARN
	text := n.text
	if g.service == "ssm" {
		form = parameterARN
		text = selector().ReplaceAllString(strings.Trim(text, " "), "")
	}
	var start string
	parts := form().FindStringSubmatch(text)
	if parts != nil {
		start = parts[1]
		text = parts[2]
	} else {
		region := g.given(g.region, "REGION", "--region")
		start = fmt.Sprintf("arn:%s:%s:%s:%s:%s", awsauth.PartitionOf(region), g.service, region, g.role.Account, g.either("secret:", "parameter/"))
		n = g.inARN(name{text, n.open})
		text = n.text
	}
	if !awsName().MatchString(text) {
		g.notef("%s: AWS allows no name like %q; the policy has it as plain text, which matches nothing", g.origin, text)
	}
	switch arn := start + inResource.Replace(text); {
	case n.open:
		// Without the suffix, the prefix "db-" would match the ARN of the secret "db".
		return []string{arn + g.either("*-??????", "*")}
	case g.service == "ssm", parts != nil && wholeARN().MatchString(text):
		return []string{arn}
	case parts != nil:
		return []string{arn, arn + "-??????"}
	default:
		return []string{arn + "-??????"}
	}
}

// inARN widens a plain name as the flags ask, and spells it as the end of an ARN.
func (g awsGrant) inARN(n name) name {
	if g.service != "ssm" {
		return n.widened(g.Prefixes)
	}
	// A parameter's ARN leaves out the leading slash.
	n.text = strings.TrimPrefix(n.text, "/")
	for _, prefix := range g.Prefixes {
		n = n.widened([]string{strings.TrimPrefix(prefix, "/")})
	}
	return n
}

func (g awsGrant) read(names []name) {
	if len(names) == 0 {
		return
	}
	g.allow(names, g.either("GetSecretValue", "GetParameter"))
	g.useKeys(g.KMSKeys, "kms:Decrypt")
	if g.Batch && g.service == "ssm" {
		g.allow(names, "GetParameters")
	} else if g.Batch {
		// It gives only what GetSecretValue would, and takes no narrower resource.
		g.role.policy.allow("*", "secretsmanager:BatchGetSecretValue")
	}
	for _, n := range names {
		// Parameter Store reads such a name from Secrets Manager, with the caller's rights.
		text, isReference := strings.CutPrefix(n.text, "/aws/reference/secretsmanager/")
		if isReference && g.service == "ssm" && !n.open {
			behind := g
			behind.service = "secretsmanager"
			behind.allow([]name{{text: selector().ReplaceAllString(text, "")}}, "GetSecretValue")
		}
	}
}

// useKeys allows the use of KMS keys through the service only.
func (g awsGrant) useKeys(keys []string, actions ...string) {
	for _, key := range keys {
		via := equals(map[string]string{"kms:ViaService": g.service + "." + regionOfKey(key) + ".amazonaws.com"})
		g.role.policy.add(statement{Resource: []string{key}, Condition: via}, actions...)
	}
}

func (g awsGrant) find() {
	names := foundNames(g.query)
	query := g.query
	switch prefix := g.aws.Prefix; {
	case g.service == "ssm" && query.Path != "":
		below := name{strings.TrimSuffix(query.Path, "/") + "/", true}
		// GetParametersByPath gives every value below the path, so it suits only a find that wants them all.
		names = within(below.text, names)
		byNameAlone := query.Name != nil && len(query.Tags) == 0
		if byNameAlone && slices.Contains(names, below) && !below.isEverything() {
			g.allow([]name{{text: strings.TrimSuffix(query.Path, "/")}, below}, "GetParametersByPath")
			g.read([]name{below})
			return
		}
	case g.service == "ssm":
	// Without a path, only the name narrows a find in Parameter Store.
	case query.Name == nil || query.Path != "":
		names = within(query.Path, names)
	case strings.HasPrefix(prefix, "arn:"):
		names = prefixed(prefix, names)
	default:
		names = within(prefix, names)
	}
	g.role.policy.allow("*", g.either("secretsmanager:ListSecrets", "ssm:DescribeParameters"))
	if len(query.Tags) == 0 {
		g.read(g.narrow(g.need, names))
		return
	}
	tags := map[string]string{}
	for key, value := range query.Tags {
		tags["aws:ResourceTag/"+key] = value
	}
	g.condition = equals(tags)
	g.notef("%s: is granted the secrets with exactly its tags, so whoever can tag a secret can add it", g.origin)
	g.read(names)
}

// narrow is inventory.narrow, and also treats an ARN prefix that ends at the account as every secret.
func (g awsGrant) narrow(n need, names []name) []name {
	for _, one := range names {
		parts := secretARN().FindStringSubmatch(one.text)
		wholeAccount := one.open && parts != nil && parts[2] == ""
		if wholeAccount && g.inventory.narrow(n, everything) == nil {
			return nil
		}
	}
	return g.inventory.narrow(n, names)
}

func (g awsGrant) pushSettings() pushSettings {
	var envelope struct{ Spec pushSettings }
	if g.metadata != nil {
		if err := json.Unmarshal(g.metadata.Raw, &envelope); err != nil {
			g.gapf("%s: metadata: %v", g.origin, err)
		}
	}
	return envelope.Spec
}

func (g awsGrant) push(names []name) {
	settings := g.pushSettings()
	keys := g.KMSKeys
	if keyARN().MatchString(settings.KMSKeyID) {
		keys = []string{settings.KMSKeyID}
	} else if settings.namesCustomerKey() && len(keys) == 0 {
		g.gapf("%s: a policy cannot name the KMS key %q; pass its ARN as --kms-key", g.origin, settings.KMSKeyID)
	}
	g.useKeys(keys, "kms:Decrypt", "kms:GenerateDataKey")
	if g.service == "ssm" {
		g.useKeys(keys, "kms:Encrypt")
		g.pushParameters(names, settings)
	} else {
		g.pushSecrets(names, settings)
	}
}

func (g awsGrant) pushParameters(names []name, settings pushSettings) {
	g.allow(names, "GetParameter", "PutParameter", "ListTagsForResource", "AddTagsToResource", "RemoveTagsFromResource")
	if g.deletes {
		g.allow(names, "DeleteParameter")
	}
	if settings.Description != "" || settings.KMSKeyID != "" || settings.Tier != nil {
		g.role.policy.allow("*", "ssm:DescribeParameters")
	}
}

func (g awsGrant) pushSecrets(names []name, settings pushSettings) {
	actions := []string{"DescribeSecret", "GetSecretValue", "CreateSecret", "PutSecretValue", "TagResource"}
	if len(settings.Tags) > 0 {
		actions = append(actions, "UntagResource")
	}
	if settings.ResourcePolicy != nil {
		actions = append(actions, "GetResourcePolicy", "PutResourcePolicy")
	}
	if len(settings.ReplicationLocations) > 0 {
		actions = append(actions, "ReplicateSecretToRegions", "RemoveRegionsFromReplication")
	}
	if g.deletes {
		actions = append(actions, "DeleteSecret", "RestoreSecret")
	}
	g.allow(names, actions...)
	for _, region := range settings.ReplicationLocations {
		if !regionName().MatchString(region) {
			g.gapf("%s: replicationLocations: %q is not the name of a region", g.origin, region)
			continue
		}
		replica := g
		replica.region = region
		replica.allow(names, actions...)
		if settings.namesCustomerKey() {
			replica.encryptReplica(settings.KMSKeyID)
		}
	}
}

// encryptReplica allows the use of the replica's key, which is one of its own region.
func (g awsGrant) encryptReplica(keyID string) {
	keys := slices.DeleteFunc(slices.Clone(g.KMSKeys), func(key string) bool { return regionOfKey(key) != g.region })
	if len(keys) == 0 {
		g.gapf("%s: the replica in %s needs the KMS key %q of that region; pass its ARN there as --kms-key", g.origin, g.region, keyID)
	}
	g.useKeys(keys, "kms:Decrypt", "kms:Encrypt", "kms:GenerateDataKey")
}
