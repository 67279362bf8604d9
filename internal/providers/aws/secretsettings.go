package aws

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sm "github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/auth/awsauth"
	"syncd/internal/secret"
)

// secretSettings is the metadata of a push to Secrets Manager.
type secretSettings struct {
	SecretPushFormat     string          `json:"secretPushFormat"`
	Tags                 tags            `json:"tags"`
	Description          string          `json:"description"`
	KMSKeyID             string          `json:"kmsKeyId"`
	ReplicationLocations []string        `json:"replicationLocations"`
	ResourcePolicy       *resourcePolicy `json:"resourcePolicy"`
}

type resourcePolicy struct {
	BlockPublicPolicy *bool `json:"blockPublicPolicy"`
	PolicySourceRef   struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
		Key  string `json:"key"`
	} `json:"policySourceRef"`

	text secret.Value
}

func (s *secretSettings) asText() bool { return s.SecretPushFormat == "string" }

// settingsOf reads the metadata that the pushes share, and finds what is wrong with them before anything is written.
func (c *secretsManager) settingsOf(ctx context.Context, pushes []providers.Push) (*secretSettings, error) {
	settings, err := providers.PushMetadata[secretSettings](pushes[0].Destination)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"", "binary", "string"}, settings.SecretPushFormat) {
		return nil, providers.Errorf(providers.InvalidSpec, "metadata.spec.secretPushFormat: %q is not binary or string", settings.SecretPushFormat)
	}
	if err := settings.Tags.validateForPush(); err != nil {
		return nil, err
	}
	for _, push := range pushes {
		if !settings.asText() && !push.InJSON() {
			continue
		}
		if err := push.RequireText("push it alone, in the binary format and with no property"); err != nil {
			return nil, err
		}
	}
	if policy := settings.ResourcePolicy; policy != nil {
		if err := policy.load(ctx, c.env); err != nil {
			return nil, fmt.Errorf("metadata.spec.resourcePolicy.policySourceRef: %w", err)
		}
	}
	return &settings, nil
}

func (p *resourcePolicy) load(ctx context.Context, env *providers.Env) (err error) {
	from := p.PolicySourceRef
	switch {
	case from.Name == "" || from.Key == "":
		return providers.Errorf(providers.InvalidSpec, "needs a kind, a name and a key")
	case from.Kind == "ConfigMap":
		p.text, err = env.ConfigMapKey(ctx, "", from.Name, from.Key)
	case from.Kind == "Secret":
		p.text, err = env.SecretKey(ctx, api.SecretKeySelector{Name: from.Name, Key: from.Key})
	default:
		return providers.Errorf(providers.InvalidSpec, "the kind %q is not ConfigMap or Secret", from.Kind)
	}
	if err == nil && !json.Valid(p.text) {
		return providers.Errorf(providers.Invalid, "the policy is not JSON")
	}
	return err
}

// reportFixed warns of a description that differs from the secret's, since only its creation applies one.
func (s *secretSettings) reportFixed(push *providers.Push, described *sm.DescribeSecretOutput) {
	if s.Description != "" && s.Description != aws.ToString(described.Description) {
		push.Warnf("metadata.spec.description applies only to a new secret; change this one's in Secrets Manager")
	}
}

// checkKey refuses to write a value under another KMS key than the one that was asked for.
func (s *secretSettings) checkKey(described *sm.DescribeSecretOutput) error {
	// The service names no key if it is the default one. Either side may have the ARN for an ID or an alias.
	key := cmp.Or(aws.ToString(described.KmsKeyId), defaultSecretKey)
	if s.KMSKeyID == "" || strings.HasSuffix(key, s.KMSKeyID) || strings.HasSuffix(s.KMSKeyID, key) {
		return nil
	}
	return providers.Errorf(providers.Invalid, "metadata.spec.kmsKeyId: the secret has the key %s; name that one, or change it in Secrets Manager", key)
}

// applySettings changes only what the metadata mentions.
func (c *secretsManager) applySettings(ctx context.Context, described *sm.DescribeSecretOutput, settings *secretSettings) error {
	if len(settings.Tags) > 0 {
		if err := c.retag(ctx, described.ARN, secretTags(described.Tags), settings.Tags.withOwner()); err != nil {
			return err
		}
	}
	if settings.ResourcePolicy != nil {
		if err := c.updatePolicy(ctx, described.ARN, settings); err != nil {
			return err
		}
	}
	if len(settings.ReplicationLocations) > 0 {
		return c.replicate(ctx, described, settings)
	}
	return nil
}

func secretTagList(all tags) (list []types.Tag) {
	all.each(func(key, value *string) { list = append(list, types.Tag{Key: key, Value: value}) })
	return list
}

func (c *secretsManager) retag(ctx context.Context, arn *string, has, wanted tags) error {
	if extra := has.keysBeyond(wanted); len(extra) > 0 {
		input := &sm.UntagResourceInput{SecretId: arn, TagKeys: extra}
		if _, err := awsauth.Call(ctx, c.session, serviceSM, c.api.UntagResource, input); err != nil {
			return err
		}
	}
	missing := wanted.missingFrom(has)
	if len(missing) == 0 {
		return nil
	}
	input := &sm.TagResourceInput{SecretId: arn, Tags: secretTagList(missing)}
	_, err := awsauth.Call(ctx, c.session, serviceSM, c.api.TagResource, input)
	return err
}

func (c *secretsManager) updatePolicy(ctx context.Context, arn *string, settings *secretSettings) error {
	held, err := awsauth.Call(ctx, c.session, serviceSM, c.api.GetResourcePolicy, &sm.GetResourcePolicyInput{SecretId: arn})
	if err != nil || sameJSON(aws.ToString(held.ResourcePolicy), string(settings.ResourcePolicy.text)) {
		return err
	}
	return c.putPolicy(ctx, arn, settings)
}

func (c *secretsManager) putPolicy(ctx context.Context, arn *string, settings *secretSettings) error {
	policy := settings.ResourcePolicy
	_, err := awsauth.Call(ctx, c.session, serviceSM, c.api.PutResourcePolicy, &sm.PutResourcePolicyInput{
		SecretId:          arn,
		ResourcePolicy:    new(string(policy.text)),
		BlockPublicPolicy: new(policy.BlockPublicPolicy == nil || *policy.BlockPublicPolicy),
	})
	return err
}

func (s *secretSettings) replicas(regions []string) (list []types.ReplicaRegionType) {
	for _, region := range regions {
		list = append(list, types.ReplicaRegionType{Region: &region, KmsKeyId: optional(s.KMSKeyID)})
	}
	return list
}

func replicaRegions(described *sm.DescribeSecretOutput) (regions []string) {
	for _, replica := range described.ReplicationStatus {
		regions = append(regions, aws.ToString(replica.Region))
	}
	return regions
}

func (c *secretsManager) replicate(ctx context.Context, described *sm.DescribeSecretOutput, settings *secretSettings) error {
	has := replicaRegions(described)
	wanted := settings.ReplicationLocations
	replicas := described.ReplicationStatus
	if missing := without(wanted, has); len(missing) > 0 {
		input := &sm.ReplicateSecretToRegionsInput{SecretId: described.ARN, AddReplicaRegions: settings.replicas(missing)}
		added, err := awsauth.Call(ctx, c.session, serviceSM, c.api.ReplicateSecretToRegions, input)
		if err != nil {
			return err
		}
		replicas = slices.Concat(replicas, added.ReplicationStatus)
	}
	if err := c.removeReplicas(ctx, described.ARN, without(has, wanted)); err != nil {
		return err
	}
	return settings.checkReplicas(replicas)
}

// checkReplicas fails for a wanted replica that has failed, which the service reports in no other way.
func (s *secretSettings) checkReplicas(replicas []types.ReplicationStatusType) error {
	for _, replica := range replicas {
		region := aws.ToString(replica.Region)
		if replica.Status == types.StatusTypeFailed && slices.Contains(s.ReplicationLocations, region) {
			cause := strings.TrimSuffix(awsauth.Stable(aws.ToString(replica.StatusMessage)), ".")
			return providers.Errorf(providers.Invalid, "metadata.spec.replicationLocations: the replica in %s has failed: %s; "+
				"that does not hold up the value, but mend it, and retry the replication in Secrets Manager", region, cause)
		}
	}
	return nil
}

func (c *secretsManager) removeReplicas(ctx context.Context, arn *string, regions []string) (err error) {
	if len(regions) > 0 {
		_, err = awsauth.Call(ctx, c.session, serviceSM, c.api.RemoveRegionsFromReplication, &sm.RemoveRegionsFromReplicationInput{SecretId: arn, RemoveReplicaRegions: regions})
	}
	return err
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(one string) bool { return slices.Contains(unwanted, one) })
}
