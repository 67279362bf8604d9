package aws

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	sm "github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"syncd/internal/providers"
	"syncd/internal/providers/auth/awsauth"
	"syncd/internal/secret"
)

const (
	largestSecret    = 65536
	defaultSecretKey = "alias/aws/secretsmanager"
	firstVersionID   = "00000000-0000-0000-0000-000000000001"
	// noVersion stands for a secret that has no value yet.
	noVersion = "none"
)

// Push implements providers.Pusher.
func (c *secretsManager) Push(ctx context.Context, push providers.Push) error {
	return c.PushProperties(ctx, []providers.Push{push})
}

// PushProperties implements providers.PropertyPusher.
func (c *secretsManager) PushProperties(ctx context.Context, pushes []providers.Push) error {
	if len(pushes) == 0 {
		return nil
	}
	settings, err := c.settingsOf(ctx, pushes)
	if err != nil {
		return err
	}
	name := c.prefix + pushes[0].Key
	described, err := c.describeForPush(ctx, name, settings)
	if providers.Is(err, providers.NotFound) {
		return c.create(ctx, name, pushes, settings)
	}
	if err != nil {
		return err
	}
	if described.DeletedDate != nil {
		if _, err := awsauth.Call(ctx, c.session, serviceSM, c.api.RestoreSecret, &sm.RestoreSecretInput{SecretId: described.ARN}); err != nil {
			return fmt.Errorf("the secret is scheduled for deletion and could not be restored: %w", err)
		}
	}
	// The value is written first, so that a missing permission to tag cannot hold up a rotation.
	if err := c.update(ctx, *described.ARN, pushes, settings); err != nil {
		return err
	}
	settings.reportFixed(&pushes[0], described)
	return c.applySettings(ctx, described, settings)
}

// CheckPushes implements providers.PushChecker.
func (c *secretsManager) CheckPushes(ctx context.Context, pushes []providers.Push) error {
	settings, err := c.settingsOf(ctx, pushes)
	if err != nil {
		return err
	}
	described, err := c.describeForPush(ctx, c.prefix+pushes[0].Key, settings)
	if providers.Is(err, providers.NotFound) {
		_, err := pushedValue(nil, pushes)
		return err
	}
	// A secret that is scheduled for deletion cannot be read until a push has restored it.
	if err != nil || described.DeletedDate != nil {
		return err
	}
	current, err := c.current(ctx, *described.ARN)
	if err != nil {
		return err
	}
	if _, err := pushedValue(current.value, pushes); err != nil {
		return err
	}
	return settings.checkReplicas(described.ReplicationStatus)
}

// describeForPush fails for a secret that a push with these settings must not change.
func (c *secretsManager) describeForPush(ctx context.Context, name string, settings *secretSettings) (*sm.DescribeSecretOutput, error) {
	described, err := c.describe(ctx, name)
	if err != nil {
		return nil, err
	}
	if !secretTags(described.Tags).owned() {
		return nil, errNotOwned
	}
	return described, settings.checkKey(described)
}

// pushedValue is what the secret is to hold, given what it holds now.
func pushedValue(current secret.Value, pushes []providers.Push) (secret.Value, error) {
	value, err := providers.ApplyPushes(current, pushes)
	if err != nil {
		return nil, err
	}
	if len(value) == 0 || len(value) > largestSecret {
		return nil, providers.Errorf(providers.Invalid, "the value has %d bytes, and Secrets Manager takes from 1 to %d", len(value), largestSecret)
	}
	return value, nil
}

func payload(value secret.Value, asText bool) (text *string, binary []byte) {
	if asText {
		return new(string(value)), nil
	}
	return nil, value
}

func (c *secretsManager) create(ctx context.Context, name string, pushes []providers.Push, settings *secretSettings) error {
	value, err := pushedValue(nil, pushes)
	if err != nil {
		return err
	}
	input := &sm.CreateSecretInput{
		Name:               &name,
		ClientRequestToken: new(firstVersionID),
		Description:        new(cmp.Or(settings.Description, defaultDescription)),
		KmsKeyId:           new(cmp.Or(settings.KMSKeyID, defaultSecretKey)),
		Tags:               secretTagList(settings.Tags.withOwner()),
		AddReplicaRegions:  settings.replicas(settings.ReplicationLocations),
	}
	input.SecretString, input.SecretBinary = payload(value, settings.asText())
	created, err := awsauth.Call(ctx, c.session, serviceSM, c.api.CreateSecret, input)
	if err != nil {
		return err
	}
	writes.Replaced(aws.ToString(created.ARN), noVersion, c.env.Clock.Now())
	if settings.ResourcePolicy != nil {
		if err := c.putPolicy(ctx, created.ARN, settings); err != nil {
			return err
		}
	}
	return settings.checkReplicas(created.ReplicationStatus)
}

// secretVersion is what a write builds on.
type secretVersion struct {
	arn, id string
	value   secret.Value // nil if the secret has no version
	isText  bool
}

// current reads the secret. A caller that goes on to write holds its lock in writes.
func (c *secretsManager) current(ctx context.Context, arn string) (secretVersion, error) {
	current := secretVersion{arn: arn, id: noVersion}
	reply, err := c.value(ctx, arn, "")
	if ignoreNotFound(err) != nil {
		return current, err
	}
	if err == nil {
		current.id = aws.ToString(reply.VersionId)
		current.value = secretDocument(nil, reply.SecretString, reply.SecretBinary, nil).Value
		current.isText = reply.SecretString != nil
	}
	return current, writes.Check(arn, current.id, c.env.Clock.Now())
}

func (c *secretsManager) update(ctx context.Context, arn string, pushes []providers.Push, settings *secretSettings) error {
	unlock, err := writes.Lock(ctx, arn)
	if err != nil {
		return err
	}
	defer unlock()
	current, err := c.current(ctx, arn)
	if err != nil {
		return err
	}
	value, err := pushedValue(current.value, pushes)
	if err != nil {
		return err
	}
	hasFormat := settings.SecretPushFormat == "" || settings.asText() == current.isText
	if hasFormat && bytes.Equal(value, current.value) {
		return nil
	}
	return c.replace(ctx, current, value, settings.asText())
}

func (c *secretsManager) replace(ctx context.Context, current secretVersion, value secret.Value, asText bool) error {
	input := &sm.PutSecretValueInput{SecretId: &current.arn}
	input.SecretString, input.SecretBinary = payload(value, asText)
	if _, err := awsauth.Call(ctx, c.session, serviceSM, c.api.PutSecretValue, input); err != nil {
		return err
	}
	writes.Replaced(current.arn, current.id, c.env.Clock.Now())
	return nil
}

// Exists implements providers.Pusher.
func (c *secretsManager) Exists(ctx context.Context, to providers.Destination) (bool, error) {
	reply, err := c.value(ctx, c.prefix+to.Key, "")
	if err != nil || to.Property == "" {
		return found(err)
	}
	return to.HasPropertyIn(secretDocument(nil, reply.SecretString, reply.SecretBinary, nil).Value)
}

// Locate implements providers.Pusher.
func (c *secretsManager) Locate(ctx context.Context, to providers.Destination) (string, error) {
	described, err := c.describe(ctx, c.prefix+to.Key)
	if err != nil {
		return "", ignoreNotFound(err)
	}
	return *described.ARN, nil
}

// Delete implements providers.Pusher.
func (c *secretsManager) Delete(ctx context.Context, to providers.Destination) error {
	described, err := c.describe(ctx, c.prefix+to.Key)
	if err != nil {
		return ignoreNotFound(err)
	}
	if described.DeletedDate != nil || !secretTags(described.Tags).owned() {
		return nil
	}
	unlock, err := writes.Lock(ctx, *described.ARN)
	if err != nil {
		return err
	}
	defer unlock()
	if to.Property != "" {
		if empty, err := c.removeProperty(ctx, *described.ARN, to.Property); err != nil || !empty {
			return err
		}
	}
	return c.deleteWhole(ctx, described)
}

// removeProperty reports whether nothing is left. It removes even the last property before the
// secret is deleted: a later push restores the secret, and would bring that property back with it.
func (c *secretsManager) removeProperty(ctx context.Context, arn, property string) (empty bool, err error) {
	const nothing = "{}"
	current, err := c.current(ctx, arn)
	if err != nil {
		return false, err
	}
	rest, held := secret.RemoveProperty(current.value, property)
	switch {
	case !held:
		return string(current.value) == nothing, nil // an earlier attempt removed it, but failed to delete the secret
	case rest != nil:
		return false, c.replace(ctx, current, rest, current.isText)
	case c.deletion != nil && c.deletion.ForceDeleteWithoutRecovery:
		return true, nil
	}
	return true, c.replace(ctx, current, secret.Value(nothing), current.isText)
}

func (c *secretsManager) deleteWhole(ctx context.Context, described *sm.DescribeSecretOutput) error {
	// The service refuses to delete a secret that has replicas.
	if err := c.removeReplicas(ctx, described.ARN, replicaRegions(described)); err != nil {
		return err
	}
	input := &sm.DeleteSecretInput{SecretId: described.ARN}
	if c.deletion != nil && c.deletion.ForceDeleteWithoutRecovery {
		input.ForceDeleteWithoutRecovery = new(true)
	} else if c.deletion != nil && c.deletion.RecoveryWindowInDays != 0 {
		input.RecoveryWindowInDays = aws.Int64(c.deletion.RecoveryWindowInDays)
	}
	_, err := awsauth.Call(ctx, c.session, serviceSM, c.api.DeleteSecret, input)
	return ignoreNotFound(err)
}
