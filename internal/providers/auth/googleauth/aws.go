package googleauth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/regex"
	"syncd/internal/secret"
)

const (
	typeAWS           = "urn:ietf:params:aws:token-type:aws4_request"
	callerIdentityURL = "https://sts.{region}.amazonaws.com?Action=GetCallerIdentity&Version=2011-06-15"
)

var instanceMetadataURL = regex.Lazy(`^(http://(169\.254\.169\.254|\[fd00:ec2::254\])/latest/.*)?$`)

// awsSigner is an AWS identity in a region.
type awsSigner struct {
	keys   aws.Credentials
	region string
}

// awsKeysIn reads keys by the lower-case names of their environment variables.
func awsKeysIn(lookUp func(name string) string) aws.Credentials {
	return aws.Credentials{
		AccessKeyID:     strings.TrimSpace(lookUp("aws_access_key_id")),
		SecretAccessKey: strings.TrimSpace(lookUp("aws_secret_access_key")),
		SessionToken:    strings.TrimSpace(lookUp("aws_session_token")),
	}
}

func (s session) awsKeys(ctx context.Context, spec *api.GCPAWSCredentials, audience string) (subjectSource, error) {
	ref := spec.AWSCredentialsSecretRef
	hop := providers.Hop{Name: "AWS keys in Secret " + ref.Name, Fix: "create the Secret with aws_access_key_id and aws_secret_access_key"}
	keys, err := s.awsKeysInSecret(ctx, ref)
	if err != nil {
		hop.Err = fmt.Errorf("awsSecurityCredentials: %w", err)
	}
	source := func(ctx context.Context) (secret.Value, error) {
		return s.proveToGoogle(ctx, awsSigner{keys: keys, region: spec.Region}, callerIdentityURL, audience)
	}
	return source, report(ctx, hop)
}

func (s session) awsKeysInSecret(ctx context.Context, ref api.GCPAWSSecret) (aws.Credentials, error) {
	object, err := s.env.Secret(ctx, ref.Namespace, ref.Name)
	if err != nil {
		return aws.Credentials{}, err
	}
	keys := awsKeysIn(func(name string) string { return string(object.Data[name]) })
	if !keys.HasKeys() {
		return keys, providers.Errorf(providers.Invalid, "Secret %q needs the keys aws_access_key_id and aws_secret_access_key", ref.Name)
	}
	return keys, nil
}

// awsNode proves the AWS identity of the pod's environment, or else of its node.
func (s session) awsNode(from credentialSource, audience string) (subjectSource, error) {
	if err := s.env.AllowPodIdentity(); err != nil {
		return nil, err
	}
	for _, address := range []string{from.URL, from.RegionURL, from.SessionTokenURL} {
		if !instanceMetadataURL().MatchString(address) {
			return nil, providers.Errorf(providers.Invalid, "an AWS source may name only the instance metadata service")
		}
	}
	return func(ctx context.Context) (secret.Value, error) {
		signer, err := nodeSigner(ctx)
		hop := providers.Hop{Name: "the pod's AWS identity", Err: err, Fix: "raise the instance's metadata hop limit to 2, or use serviceAccountRef"}
		if err := report(ctx, hop); err != nil {
			return nil, err
		}
		return s.proveToGoogle(ctx, signer, cmp.Or(from.VerificationURL, callerIdentityURL), audience)
	}, nil
}

func nodeSigner(ctx context.Context) (signer awsSigner, err error) {
	signer.keys = awsKeysIn(func(name string) string { return os.Getenv(strings.ToUpper(name)) })
	signer.region = cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	node := imds.New(imds.Options{HTTPClient: nodeClient, Retryer: aws.NopRetryer{}})
	if !signer.keys.HasKeys() {
		role := ec2rolecreds.New(func(o *ec2rolecreds.Options) { o.Client = node })
		if signer.keys, err = role.Retrieve(ctx); err != nil {
			return signer, providers.Errorf(providers.Unavailable, "neither AWS_ACCESS_KEY_ID nor the instance metadata service gives AWS keys")
		}
	}
	if signer.region == "" {
		reply, err := node.GetRegion(ctx, nil)
		if err != nil {
			return signer, providers.Errorf(providers.Unavailable, "neither AWS_REGION nor the instance metadata service gives a region")
		}
		signer.region = reply.Region
	}
	return signer, nil
}

// proveToGoogle signs a GetCallerIdentity request, which Google sends to AWS to learn who signed it.
func (s session) proveToGoogle(ctx context.Context, signer awsSigner, address, audience string) (secret.Value, error) {
	address = strings.ReplaceAll(address, "{region}", signer.region)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, nil)
	if err != nil {
		return nil, providers.Errorf(providers.Invalid, "the AWS region or regional_cred_verification_url does not make a valid URL")
	}
	request.Header.Set("Host", request.URL.Host)
	// Signing the pool's name keeps the request from being replayed at another pool.
	request.Header.Set("X-Goog-Cloud-Target-Resource", audience)
	emptyBody := fmt.Sprintf("%x", sha256.Sum256(nil))
	if err := v4.NewSigner().SignHTTP(ctx, signer.keys, request, emptyBody, "sts", signer.region, s.env.Clock.Now()); err != nil {
		return nil, providers.Errorf(providers.Invalid, "cannot sign with the AWS keys")
	}
	type header struct {
		Key   string `json:"key"`
		Value string `json:"value"`
	}
	proof := struct {
		URL     string   `json:"url"`
		Method  string   `json:"method"`
		Headers []header `json:"headers"`
	}{URL: address, Method: request.Method}
	for _, name := range slices.Sorted(maps.Keys(request.Header)) {
		proof.Headers = append(proof.Headers, header{name, request.Header.Get(name)})
	}
	encoded, err := json.Marshal(proof)
	return secret.Value(url.QueryEscape(string(encoded))), err
}
