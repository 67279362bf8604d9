package aws

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"syncd/internal/providers"
	"syncd/internal/providers/auth/awsauth"
	"syncd/internal/secret"
)

func (c *parameterStore) nameOf(to providers.Destination) string {
	return c.parameterIDOf(providers.Ref{Key: to.Key})
}

// parameterWrite is a push that has passed its checks.
type parameterWrite struct {
	settings *parameterSettings
	value    secret.Value
	current  *types.Parameter // nil if the parameter is new
}

func (c *parameterStore) prepare(ctx context.Context, push *providers.Push) (write parameterWrite, err error) {
	if err := push.RefuseProperty("Parameter Store"); err != nil {
		return write, err
	}
	if write.settings, err = parameterSettingsOf(push); err != nil {
		return write, err
	}
	if write.value, err = write.settings.valueOf(push); err != nil {
		return write, err
	}
	write.current, err = c.parameter(ctx, c.nameOf(push.Destination), true)
	if ignoreNotFound(err) != nil {
		return write, err
	}
	return write, write.settings.checkKey(write.current)
}

// Push implements providers.Pusher.
func (c *parameterStore) Push(ctx context.Context, push providers.Push) error {
	write, err := c.prepare(ctx, &push)
	if err != nil {
		return err
	}
	write.settings.reportUnused(&push)
	if write.current != nil {
		return c.update(ctx, &push, write.value, write.current, write.settings)
	}
	input := write.settings.input(c.nameOf(push.Destination), write.value, "")
	input.Tags = parameterTagList(write.settings.Tags.withOwner())
	// Without Overwrite, this fails if the parameter exists after all.
	return c.put(ctx, input)
}

// CheckPushes implements providers.PushChecker.
func (c *parameterStore) CheckPushes(ctx context.Context, pushes []providers.Push) error {
	for _, push := range pushes {
		write, err := c.prepare(ctx, &push)
		if err == nil && write.current != nil {
			_, err = c.tagsIfOwned(ctx, c.nameOf(push.Destination))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *parameterStore) tagsIfOwned(ctx context.Context, name string) (tags, error) {
	has, err := c.tagsOf(ctx, name)
	if err == nil && !has.owned() {
		return nil, errNotOwned
	}
	return has, err
}

func (c *parameterStore) put(ctx context.Context, input *ssm.PutParameterInput) error {
	_, err := awsauth.Call(ctx, c.session, servicePS, c.api.PutParameter, input)
	if awsauth.Code(err) == "ValidationException" {
		// The service's own words are withheld, since they can quote the value.
		return fmt.Errorf("%w; check the name, that the value holds no {{ }}, and that above 4096 bytes metadata.spec.tier.type is Advanced", err)
	}
	return err
}

func (c *parameterStore) update(ctx context.Context, push *providers.Push, value secret.Value, current *types.Parameter, settings *parameterSettings) error {
	name := c.nameOf(push.Destination)
	has, err := c.tagsIfOwned(ctx, name)
	if err != nil {
		return err
	}
	version := versionOf(current)
	if err := writes.Check(aws.ToString(current.ARN), version, c.env.Clock.Now()); err != nil {
		return err
	}
	input := settings.input(name, value, current.Type)
	stale := *input.Value != *current.Value || input.Type != current.Type
	if !stale {
		stale, err = c.settingsChanged(ctx, current, settings)
		switch {
		case providers.Is(err, providers.Throttled):
			push.Warnf("DescribeParameters is throttled, so a change of the description, key or tier waits for the next push")
		case err != nil:
			return err
		}
	}
	if stale {
		input.Overwrite = new(true)
		if err := c.put(ctx, input); err != nil {
			return err
		}
		writes.Replaced(aws.ToString(current.ARN), version, c.env.Clock.Now())
	}
	if len(settings.Tags) == 0 {
		return nil
	}
	return c.retag(ctx, name, has, settings.Tags.withOwner())
}

// versionOf includes the time, because the numbers start over when a parameter is deleted and created again.
func versionOf(parameter *types.Parameter) string {
	return fmt.Sprintf("%d at %d", parameter.Version, aws.ToTime(parameter.LastModifiedDate).UnixMilli())
}

// settingsChanged calls DescribeParameters, which roles written for ESO may not allow. For them,
// a new description, key or tier takes effect with the next value.
func (c *parameterStore) settingsChanged(ctx context.Context, current *types.Parameter, settings *parameterSettings) (changed bool, err error) {
	const (
		call = "DescribeParameters"
		// The call has a tiny quota, and a push whose value is in place should not wait long for it.
		patience = 10 * time.Second
	)
	if !settings.needsDescription() || c.denied.has(call) {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	filters := []types.ParameterStringFilter{parameterFilter("Name", "Equals", aws.ToString(current.Name))}
	err = c.eachDescription(ctx, filters, func(has *types.ParameterMetadata) error {
		// A description of an older version, or one without a tier, says nothing about the current settings.
		isCurrent := has.Version == current.Version && has.Tier != ""
		if isCurrent && settings.differFrom(has) {
			changed = true
		}
		return nil
	})
	if providers.Is(err, providers.PermissionDenied) {
		c.denied.remember(call)
		return false, nil
	}
	// A request that has waited long for its turn has too little time left.
	if providers.Is(err, providers.Unavailable) && ctx.Err() != nil {
		return false, providers.WithClass(providers.Throttled, err)
	}
	return changed, err
}

func parameterTagList(all tags) (list []types.Tag) {
	all.each(func(key, value *string) { list = append(list, types.Tag{Key: key, Value: value}) })
	return list
}

func (c *parameterStore) retag(ctx context.Context, name string, has, wanted tags) error {
	const kind = types.ResourceTypeForTaggingParameter
	if extra := has.keysBeyond(wanted); len(extra) > 0 {
		input := &ssm.RemoveTagsFromResourceInput{ResourceType: kind, ResourceId: &name, TagKeys: extra}
		if _, err := awsauth.Call(ctx, c.session, servicePS, c.api.RemoveTagsFromResource, input); err != nil {
			return err
		}
	}
	missing := wanted.missingFrom(has)
	if len(missing) == 0 {
		return nil
	}
	input := &ssm.AddTagsToResourceInput{ResourceType: kind, ResourceId: &name, Tags: parameterTagList(missing)}
	_, err := awsauth.Call(ctx, c.session, servicePS, c.api.AddTagsToResource, input)
	return err
}

// Exists implements providers.Pusher.
func (c *parameterStore) Exists(ctx context.Context, to providers.Destination) (bool, error) {
	if err := to.RefuseProperty("Parameter Store"); err != nil {
		return false, err
	}
	_, err := c.parameter(ctx, c.nameOf(to), false)
	return found(err)
}

// Locate implements providers.Pusher.
func (c *parameterStore) Locate(ctx context.Context, to providers.Destination) (string, error) {
	parameter, err := c.parameter(ctx, c.nameOf(to), false)
	if err != nil {
		return "", ignoreNotFound(err)
	}
	return aws.ToString(parameter.ARN), nil
}

// Delete implements providers.Pusher. A parameter has no properties, so it goes as a whole.
func (c *parameterStore) Delete(ctx context.Context, to providers.Destination) error {
	if exists, err := c.Exists(ctx, providers.Destination{Key: to.Key}); !exists {
		return err
	}
	name := c.nameOf(to)
	has, err := c.tagsOf(ctx, name)
	if err != nil || !has.owned() {
		return err
	}
	_, err = awsauth.Call(ctx, c.session, servicePS, c.api.DeleteParameter, &ssm.DeleteParameterInput{Name: &name})
	return ignoreNotFound(err)
}
