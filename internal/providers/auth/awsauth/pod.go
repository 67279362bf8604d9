package awsauth

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/smithy-go"
	"k8s.io/utils/clock"

	"syncd/internal/providers"
	"syncd/internal/regex"
)

const (
	podHop = "the daemon's own AWS identity"
	podFix = "annotate the daemon's ServiceAccount with " + RoleAnnotation + " or give it an EKS Pod Identity association, and restart its pod; or give the store an auth of its own"

	agentFix = "check the Pod Identity association of the daemon's ServiceAccount, that its role allows sts:AssumeRole and sts:TagSession to pods.eks.amazonaws.com, " +
		"and that the node's role allows eks-auth:AssumeRoleForPodIdentity"

	// Keys from a file carry no expiry, but the file can be replaced.
	rereadKeysAfter = 15 * time.Minute
)

// podIdentity returns the credentials of the SDK's default chain, which all stores share.
func (p *process) podIdentity(ctx context.Context, env *providers.Env, storeRegion string) (*source, error) {
	if err := env.AllowPodIdentity(); err != nil {
		return nil, failed(ctx, podHop, "set auth.jwt or auth.secretRef, or allow it as the error says", err)
	}
	region := cmp.Or(p.config.Region, storeRegion)
	// Other partitions have other operators, who must not be handed the pod's token.
	role, err := arn.Parse(os.Getenv("AWS_ROLE_ARN"))
	inOtherPartition := err == nil && role.Partition != PartitionOf(region)
	storeChoseRegion := p.config.Region == ""
	if storeChoseRegion && inOtherPartition {
		return nil, failed(ctx, podHop, "correct the region, or set AWS_REGION for the daemon",
			providers.Errorf(providers.InvalidSpec, "region %s is outside the partition %s of the daemon's role", region, role.Partition))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pod[region] == nil || providers.Tracing(ctx) {
		chain := defaultChain{region: region, transport: env.Transports.Default(), clock: env.Clock}
		p.pod[region] = newSource(env.Clock, "", chain.authenticate)
	}
	return p.pod[region], nil
}

// PartitionOf gives the partition, as ARNs name it, that a region belongs to.
func PartitionOf(region string) string {
	area, rest, _ := strings.Cut(strings.TrimPrefix(region, "fips-"), "-")
	kind, _, _ := strings.Cut(rest, "-")
	switch {
	case area == "cn" || area == "eusc":
		return "aws-" + area
	case kind == "gov":
		return "aws-us-gov"
	case strings.HasPrefix(kind, "iso"):
		return strings.TrimSuffix("aws-iso-"+kind[len("iso"):], "-")
	}
	return "aws"
}

type defaultChain struct {
	region    string
	transport *http.Transport
	clock     clock.PassiveClock
}

// authenticate loads the chain anew each time, so that the SDK's own cache and back-off play no part.
func (c defaultChain) authenticate(ctx context.Context) (aws.Credentials, error) {
	traceWebIdentity(ctx)
	var credentials aws.Credentials
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(c.region), config.WithHTTPClient(c.client()), config.WithRetryer(noRetries),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			o.RoleSessionName = cmp.Or(o.RoleSessionName, roleSessionName)
		}))
	if err != nil {
		return credentials, failed(ctx, podHop, podFix, providers.Errorf(providers.Invalid, "%w", err))
	}
	if credentials, err = loaded.Credentials.Retrieve(ctx); err != nil {
		return credentials, podFailure(ctx, loaded.Credentials, err)
	}
	if !credentials.CanExpire {
		credentials.Expires = c.clock.Now().Add(rereadKeysAfter)
	}
	providers.Trace(ctx, providers.Hop{Name: podHop, Detail: "credentials from " + credentials.Source})
	return credentials, nil
}

// client copies the shared transport's proxy and roots. It must have the SDK's own type, or the
// SDK would neither apply AWS_CA_BUNDLE nor keep its short timeouts for the metadata service.
func (c defaultChain) client() *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.Proxy = c.transport.Proxy
		t.OnProxyConnectResponse = c.transport.OnProxyConnectResponse
		t.DisableKeepAlives = true
		if roots := c.transport.TLSClientConfig.RootCAs; roots != nil {
			t.TLSClientConfig.RootCAs = roots.Clone()
		}
	})
}

func podFailure(ctx context.Context, from aws.CredentialsProvider, err error) error {
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return failed(ctx, podHop, podFix, providers.Errorf(providers.Invalid, "%w", unreadable))
	}
	if aws.IsCredentialsProvider(from, (*ec2rolecreds.Provider)(nil)) {
		return failed(ctx, podHop, podFix, providers.Errorf(providers.Invalid, "the pod has neither IRSA nor EKS Pod Identity, and the node's metadata service gave no credentials; set one up, or set auth"))
	}
	if refusal, ok := errors.AsType[agentRefusal](err); ok && aws.IsCredentialsProvider(from, (*endpointcreds.Provider)(nil)) {
		return failed(ctx, podHop, agentFix, classifyAgent(refusal))
	}
	err = Classify(err)
	fix := podFix
	if Code(err) != "" && aws.IsCredentialsProvider(from, (*stscreds.WebIdentityRoleProvider)(nil)) {
		fix = webIdentityFix(err, "the token's subject")
	}
	return failed(ctx, podHop, fix, err)
}

// agentRefusal is the reply of the EKS Pod Identity agent, for which the SDK exports no type.
type agentRefusal interface {
	smithy.APIError
	HTTPStatusCode() int
}

var webToken = regex.Lazy(`\beyJ[\w.-]+`)

// classifyAgent goes by the HTTP status, since the agent refuses in plain text and so without a code.
func classifyAgent(refusal agentRefusal) error {
	words := strings.Join(strings.Fields(refusal.ErrorCode()+" "+refusal.ErrorMessage()), " ")
	words = Stable(webToken().ReplaceAllString(words, "[token]"))
	status := refusal.HTTPStatusCode()
	return providers.Errorf(providers.ClassOfStatus(status), "the Pod Identity agent answered %d %s: %s", status, http.StatusText(status), words)
}

func traceWebIdentity(ctx context.Context) {
	path := os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE")
	if path == "" || !providers.Tracing(ctx) {
		return
	}
	const name = "the daemon's token"
	token, err := os.ReadFile(path) //nolint:gosec // the operator's own setting
	if err != nil {
		providers.Trace(ctx, providers.Hop{Name: name, Err: err, Fix: "mount the projected token at AWS_WEB_IDENTITY_TOKEN_FILE, readable by the daemon's user"})
		return
	}
	providers.Trace(ctx, providers.Hop{Name: name, Detail: providers.DescribeToken(token) + ", for role " + os.Getenv("AWS_ROLE_ARN")})
}
