// Package awsauth authenticates to AWS and classifies the errors of its services.
package awsauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/regex"
	"syncd/internal/validation"
)

// Options say who to authenticate as.
type Options struct {
	// Region defaults to the daemon's own.
	Region string
	// Auth gives the first credentials. If it is empty they are the pod's, where the policy allows.
	Auth api.AWSAuth
	// Roles are assumed in order. One without an ARN is skipped.
	Roles []Role
	// SessionName names the session of Auth.JWT. It defaults to ESO's, which trust policies may demand.
	SessionName string
}

// Role is one AssumeRole call.
type Role struct {
	ARN, ExternalID   string
	Tags              []api.AWSTag
	TransitiveTagKeys []string
}

// regionName is strict because the region becomes part of a host name, and customers control some
// hosts below amazonaws.com: the region "s3" would lead to a bucket.
var regionName = regex.Lazy(`^[a-z]{2,4}(-[a-z]+){1,3}-[0-9]{1,2}(-fips)?$`)

// Validate finds mistakes without any I/O. The error is a validation.Problem.
func (o *Options) Validate() error {
	if o.Region != "" && !regionName().MatchString(o.Region) {
		return validation.Problemf("region", "%q is not the name of an AWS region, such as eu-west-1", o.Region)
	}
	jwt, keys := o.Auth.JWT, o.Auth.SecretRef
	switch {
	case jwt != nil && (jwt.ServiceAccountRef == nil || jwt.ServiceAccountRef.Name == ""):
		return validation.Problemf("auth.jwt.serviceAccountRef", "name a ServiceAccount, or leave jwt out")
	case jwt == nil && keys != nil:
		for _, part := range keyParts(keys, new(aws.Credentials)) {
			if part.from.Name == "" || part.from.Key == "" {
				return validation.Problemf(part.field, "needs a name and a key")
			}
		}
	}
	return nil
}

// Session is one identity in one region.
type Session struct {
	// Config makes service clients that sign as the identity and never retry. A client must not be
	// shared between sessions: its signer remembers signing keys by access key ID alone.
	Config aws.Config

	env    *providers.Env
	source *source
	// claimedAccount is that of the role which a session without credentials asks for.
	claimedAccount string
	learnedAccount atomic.Pointer[string]
}

// New reads what the options refer to and calls no service: authenticating waits for the first use.
func New(ctx context.Context, env *providers.Env, options Options) (*Session, error) {
	if err := options.Validate(); err != nil {
		return nil, providers.Errorf(providers.InvalidSpec, "%w", err)
	}
	process, err := processOf(ctx, env)
	if err != nil {
		return nil, err
	}
	unsigned := &Session{Config: process.config, env: env}
	if unsigned.Config.HTTPClient, err = env.HTTPClient(process.trust); err != nil {
		return nil, failed(ctx, "the daemon's AWS settings", "correct AWS_CA_BUNDLE in the daemon's environment", err)
	}
	unsigned.Config.Region = cmp.Or(options.Region, process.config.Region)
	if unsigned.Config.Region == "" {
		return nil, providers.Errorf(providers.InvalidSpec, "region: is empty, and the daemon has no AWS_REGION")
	}
	var first *source
	auth := options.Auth
	switch {
	case auth.JWT != nil:
		first, err = unsigned.serviceAccount(ctx, *auth.JWT.ServiceAccountRef, cmp.Or(options.SessionName, webSessionName))
	case auth.SecretRef != nil:
		first, err = staticKeys(ctx, env, auth.SecretRef)
	default:
		first, err = process.podIdentity(ctx, env, unsigned.Config.Region)
	}
	if err != nil {
		return nil, err
	}
	session := unsigned.as(first)
	for _, role := range options.Roles {
		if role.ARN != "" {
			session = session.as(session.assume(role))
		}
	}
	return session, nil
}

func (s *Session) as(source *source) *Session {
	signed := &Session{Config: s.Config, env: s.env, source: source}
	signed.Config.Credentials = source
	return signed
}

// Credentials obtains credentials, unless live credentials are held. Its errors are classified.
func (s *Session) Credentials(ctx context.Context) (aws.Credentials, error) {
	return s.source.Retrieve(ctx)
}

// Check obtains credentials, for a provider's Check. When tracing, it also asks STS who the caller is.
func (s *Session) Check(ctx context.Context) error {
	if _, err := s.Credentials(ctx); err != nil || !providers.Tracing(ctx) {
		return err
	}
	const (
		name = "caller identity"
		fix  = "check that the access key is active, that its secret belongs to it, and that the region is enabled for the account"
	)
	caller, err := Call(ctx, s, ServiceSTS, s.STS().GetCallerIdentity, &sts.GetCallerIdentityInput{})
	if err != nil {
		return failed(ctx, name, fix, err)
	}
	providers.Trace(ctx, providers.Hop{Name: name, Detail: aws.ToString(caller.Arn)})
	return nil
}

// STS returns a new client of the region's STS.
func (s *Session) STS() *sts.Client {
	return sts.NewFromConfig(s.Config, func(o *sts.Options) {
		Override(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "AWS_STS_ENDPOINT")
	})
}

// failed reports a hop that went wrong and returns its error.
func failed(ctx context.Context, name, fix string, err error) error {
	if _, unanswered := errors.AsType[unreachable](err); unanswered {
		fix = "let the daemon reach that host: check its network policy, HTTPS_PROXY and NO_PROXY, and for a private CA set AWS_CA_BUNDLE or SSL_CERT_FILE"
	}
	providers.Trace(ctx, providers.Hop{Name: name, Err: err, Fix: fix})
	return fmt.Errorf("%s: %w", name, err)
}
