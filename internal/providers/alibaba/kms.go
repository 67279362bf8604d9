// Package alibaba reads secrets of Alibaba Cloud KMS.
package alibaba

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/utils/clock"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/regex"
	"syncd/internal/secret"
	"syncd/internal/validation"
)

const service = "Alibaba/KMS"

// The region becomes part of a host name. Customers own some names under aliyuncs.com, such as the
// buckets below oss-cn-hangzhou, so the first word must be a country's or continent's code.
var regionID = regex.Lazy(`^([a-z]{2}|rus)(-[a-z0-9]+)+$`)

// Provider describes the backend.
func Provider() providers.Provider {
	return providers.Provider{Name: "alibaba", New: newClient, Validate: validate, KeyNames: keyNames}
}

func validate(provider *api.Provider) error {
	spec := provider.Alibaba
	rrsa := spec.Auth.RRSA
	switch {
	case !regionID().MatchString(spec.RegionID):
		return validation.Problemf("regionID", "%q is not a region such as cn-hangzhou", spec.RegionID)
	case rrsa == nil && spec.Auth.SecretRef == nil:
		return validation.Problemf("auth", "needs rrsa or secretRef")
	case rrsa != nil && !isComplete(rrsa):
		return validation.Problemf("auth.rrsa", "needs oidcProviderArn, oidcTokenFilePath, roleArn and sessionName")
	}
	return nil
}

func isComplete(rrsa *api.AlibabaRRSA) bool {
	return rrsa.OIDCProviderARN != "" && rrsa.OIDCTokenFilePath != "" && rrsa.RoleARN != "" && rrsa.SessionName != ""
}

type client struct {
	kms   *rest.Client
	key   *providers.Credential[accessKey]
	clock clock.PassiveClock
}

func newClient(ctx context.Context, provider *api.Provider, env *providers.Env) (providers.Client, error) {
	key, err := newKey(ctx, provider.Alibaba.Auth, env)
	if err != nil {
		return nil, err
	}
	kms, err := rest.New(env, service, "https://kms."+provider.Alibaba.RegionID+".aliyuncs.com", providers.TLS{})
	if err != nil {
		return nil, err
	}
	kms.Explain = explain
	return &client{kms: kms, key: key, clock: env.Clock}, nil
}

func (c *client) Check(ctx context.Context) (string, error) {
	_, err := c.key.Get(ctx)
	return "obtained credentials", err
}

func (c *client) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	key, err := c.key.Get(ctx)
	if err != nil {
		return nil, err
	}
	const call = "GetSecretValue"
	query := action(call, "2016-01-20", c.clock.Now())
	query.Set("SecretName", ref.Key)
	if ref.Version != "" {
		query.Set("VersionId", ref.Version)
	}
	key.sign(query, rand.Text())
	var reply struct {
		SecretData *string
		VersionID  string
	}
	if _, err := c.kms.Do(ctx, rest.Request{Call: call, Path: "/?" + canonical(query)}, &reply); err != nil {
		return nil, err
	}
	if reply.SecretData == nil {
		return nil, rest.MissingField(call, "SecretData")
	}
	return &secret.Document{Value: secret.Value(*reply.SecretData), Version: reply.VersionID, Lookup: secret.PathOnly}, nil
}

// explain goes by the code and not the status: an unknown AccessKey is a 404 too, and throttling can be a 400.
func explain(reply *rest.Reply) (providers.Class, string) {
	code := gjson.GetBytes(reply.Body, "Code").String()
	class, advice := classify(code, reply.Status)
	return class, rest.DescribeCode(code, advice)
}

func classify(code string, status int) (class providers.Class, advice string) {
	class = providers.ClassOfStatus(status)
	family, _, _ := strings.Cut(code, ".")
	switch {
	case code == "Forbidden.ResourceNotFound":
		return providers.NotFound, "the secret or version does not exist"
	case code == "Rejected.ResourceInDeleteWindow":
		return providers.NotFound, "the secret is scheduled for deletion"
	case strings.Contains(code, "Throttling"):
		return providers.Throttled, ""
	case family == "InvalidSecurityToken":
		return providers.Unauthenticated, ""
	case family == "InvalidAccessKeyId", family == "IncompleteSignature", family == "SignatureDoesNotMatch":
		return providers.PermissionDenied, "check the AccessKey ID and secret"
	case family == "IllegalTimestamp", family == "InvalidTimeStamp":
		return class, "check the node's clock"
	case class == providers.PermissionDenied:
		return class, "the identity needs kms:GetSecretValue on the secret, and kms:Decrypt on its key"
	}
	return class, ""
}
