package awsauth

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

// JSONService speaks AWS's JSON 1.1 protocol. Calling it by hand spares every user the size of its SDK package.
type JSONService struct {
	// Label is the provider label of the request counter.
	Label string
	// Name starts its host names, and is the service in a signature.
	Name string
	// Target comes before an action in the header X-Amz-Target.
	Target string
	// ID is its name in the endpoint variables, such as ACM.
	ID string
}

// CallJSON is Call for a JSONService. It decodes the reply into output, unless that is nil.
func (s *Session) CallJSON(ctx context.Context, service JSONService, action string, input, output any) error {
	return s.call(ctx, service.Label, action, func() error {
		request, err := s.signedRequest(ctx, service, action, input)
		if err != nil {
			return err
		}
		response, err := s.Config.HTTPClient.Do(request) //nolint:bodyclose // ReadBody closes it
		if err != nil {
			return providers.Unreachable(err)
		}
		body, err := rest.ReadBody(ctx, response, rest.MaxReply)
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return jsonFailure(action, response.StatusCode, body)
		}
		if err := rest.AdmitJSON(ctx, body); err != nil {
			return err
		}
		if output != nil && json.Unmarshal(body, output) != nil {
			return ErrIncomplete
		}
		return nil
	})
}

func (s *Session) signedRequest(ctx context.Context, service JSONService, action string, input any) (*http.Request, error) {
	credentials, err := s.Credentials(ctx)
	if err != nil {
		return nil, err
	}
	address, err := s.endpoint(ctx, service)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", service.Target+"."+action)
	digest := fmt.Sprintf("%x", sha256.Sum256(body))
	return request, v4.NewSigner().SignHTTP(ctx, credentials, request, digest, service.Name, s.Region(), s.env.Clock.Now())
}

// Region is the session's region as ARNs and signatures name it.
func (s *Session) Region() string { return strings.TrimSuffix(s.Config.Region, "-fips") }

// endpoint takes the partition's domain and the FIPS and dual-stack forms from the SDK's rules for STS,
// whose host names differ from the service's only in their first word.
func (s *Session) endpoint(ctx context.Context, service JSONService) (string, error) {
	given := cmp.Or(os.Getenv("AWS_"+service.ID+"_ENDPOINT"), os.Getenv("AWS_ENDPOINT_URL_"+service.ID), aws.ToString(s.Config.BaseEndpoint))
	if given != "" {
		return given, nil
	}
	options := sts.NewFromConfig(s.Config).Options()
	isFIPSRegion := s.Region() != s.Config.Region
	resolved, err := options.EndpointResolverV2.ResolveEndpoint(ctx, sts.EndpointParameters{
		Region:       new(s.Region()),
		UseFIPS:      new(isFIPSRegion || options.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
		UseDualStack: new(options.EndpointOptions.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled),
	})
	if err != nil {
		return "", providers.Errorf(providers.Invalid, "region: %w", err)
	}
	return "https://" + service.Name + strings.TrimPrefix(resolved.URI.Host, "sts") + "/", nil
}

func jsonFailure(action string, status int, body []byte) error {
	var failure struct {
		Type    string `json:"__type"`
		Message string
	}
	_ = json.Unmarshal(body, &failure) // a body that is not JSON has no code
	code := failure.Type[strings.LastIndex(failure.Type, "#")+1:]
	if !errorCode().MatchString(code) {
		return notFromAWS(action, status)
	}
	return refused(action, code, failure.Message, status)
}
