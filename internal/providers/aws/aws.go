// Package aws is the provider for AWS Secrets Manager, Parameter Store and Certificate Manager.
package aws

import (
	"context"
	"maps"
	"slices"
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/auth/awsauth"
	"syncd/internal/validation"
)

// Provider describes spec.provider.aws.
func Provider() providers.Provider {
	return providers.Provider{
		Name: "aws", New: newClient, Validate: validate, KeyNames: keyNames,
		Naming: namingOf, CanWatch: canWatch, Canonical: canonical, CountsAttempts: true, Writable: true, ReadsMetadata: true,
	}
}

// The session tags that sessionTagsPolicy Simple and Custom set.
const (
	namespaceTag = "esoNamespace"
	storeNameTag = "esoStoreName"
	storeKindTag = "esoStoreKind"
)

func validate(provider *api.Provider) error {
	spec := provider.AWS
	if !slices.Contains([]string{api.AWSSecretsManager, api.AWSParameterStore, api.AWSCertificateManager}, spec.Service) {
		return validation.Problemf("service", "%q is not supported", spec.Service).WithFix("use SecretsManager, ParameterStore or CertificateManager")
	}
	if !slices.Contains([]string{"", "None", "Simple", "Custom"}, spec.SessionTagsPolicy) {
		return validation.Problemf("sessionTagsPolicy", "%q is not None, Simple or Custom", spec.SessionTagsPolicy)
	}
	for _, reserved := range []string{namespaceTag, storeNameTag, storeKindTag} {
		if _, set := spec.CustomSessionTags[reserved]; set {
			return validation.Problemf("customSessionTags", "the key %s is reserved", reserved)
		}
	}
	if deletion := spec.SecretsManager; deletion != nil && deletion.RecoveryWindowInDays != 0 {
		if days := deletion.RecoveryWindowInDays; days < 7 || days > 30 {
			return validation.Problemf("secretsManager.recoveryWindowInDays", "%d is not from 7 to 30", days)
		}
		if deletion.ForceDeleteWithoutRecovery {
			return validation.Problemf("secretsManager", "set either recoveryWindowInDays or forceDeleteWithoutRecovery")
		}
	}
	return (&awsauth.Options{Region: spec.Region, Auth: spec.Auth}).Validate()
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	spec := provider.AWS
	tags, err := sessionTags(spec, env)
	if err != nil {
		return nil, err
	}
	options := awsauth.Options{Region: spec.Region, Auth: spec.Auth}
	for _, role := range spec.AdditionalRoles {
		options.Roles = append(options.Roles, awsauth.Role{ARN: role})
	}
	options.Roles = append(options.Roles, awsauth.Role{ARN: spec.Role, ExternalID: spec.ExternalID, Tags: tags, TransitiveTagKeys: spec.TransitiveTagKeys})
	session, err := awsauth.New(ctx, env, options)
	if err != nil {
		return nil, err
	}
	common := store{session: session, env: env, prefix: spec.Prefix}
	switch spec.Service {
	case api.AWSParameterStore:
		return newParameterStore(common), nil
	case api.AWSCertificateManager:
		return newCertificateManager(common), nil
	}
	return newSecretsManager(common, spec.SecretsManager), nil
}

// tagsNamespace reports whether the session's tags name the consumer's namespace.
func tagsNamespace(spec *api.AWSProvider) bool {
	return spec.Role != "" && spec.SessionTagsPolicy != "" && spec.SessionTagsPolicy != "None"
}

func sessionTags(spec *api.AWSProvider, env *providers.Env) ([]api.AWSTag, error) {
	if !tagsNamespace(spec) {
		return spec.SessionTags, nil
	}
	namespace, err := env.Consumer()
	if err != nil {
		return nil, err
	}
	return SessionTags(spec, env.Owner.Kind, env.Owner.Name, namespace), nil
}

// SessionTags gives the tags that a store sends when it assumes spec.role for a namespace.
func SessionTags(spec *api.AWSProvider, storeKind, storeName, namespace string) []api.AWSTag {
	if !tagsNamespace(spec) {
		return spec.SessionTags
	}
	tags := []api.AWSTag{{Key: namespaceTag, Value: namespace}, {Key: storeNameTag, Value: storeName}, {Key: storeKindTag, Value: storeKind}}
	for _, key := range slices.Sorted(maps.Keys(spec.CustomSessionTags)) {
		if value := spec.CustomSessionTags[key]; spec.SessionTagsPolicy == "Custom" && value != "" {
			tags = append(tags, api.AWSTag{Key: key, Value: value})
		}
	}
	return tags
}

// store is what the clients of all services have in common.
type store struct {
	session *awsauth.Session
	env     *providers.Env
	prefix  string
}

// Check implements providers.Client.
func (s *store) Check(ctx context.Context) (string, error) {
	return "obtained credentials", s.session.Check(ctx)
}

// refTo is the inverse of keyOf. For a name within the prefix it gives the Ref that a data entry
// would have, so that a find and an entry share one read and see the same version.
func (s *store) refTo(name string) providers.Ref {
	key, within := strings.CutPrefix(name, s.prefix)
	return providers.Ref{Key: key, Listed: !within}
}

func (s *store) keyOf(ref providers.Ref) string {
	if ref.Listed {
		return ref.Key
	}
	return s.prefix + ref.Key
}
