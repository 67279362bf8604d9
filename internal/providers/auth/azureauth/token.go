package azureauth

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/tidwall/gjson"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

const metadataHost = "169.254.169.254"

// Options makes an SDK client send everything through transport, with no retries.
func Options(transport policy.Transporter) azcore.ClientOptions {
	return azcore.ClientOptions{Transport: transport, Retry: policy.RetryOptions{MaxRetries: -1}}
}

// Send makes a request for the SDK and reads the reply, up to a limit that the SDK lacks.
// runtime.Payload then gives the body. Errors are classified.
func Send(client *http.Client, request *http.Request) (*http.Response, error) {
	response, err := client.Do(request) //nolint:gosec // the callers have checked the host
	if err != nil {
		return nil, providers.Unreachable(err)
	}
	body, err := rest.ReadBody(request.Context(), response, rest.MaxReply)
	if err != nil {
		return nil, err
	}
	if err := rest.AdmitJSON(request.Context(), body); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// Token authenticates at an authority, and gives a token for the audience and when it expires.
// It caches nothing; callers do that with a providers.Credential.
func (i *Identity) Token(ctx context.Context, env *providers.Env, authority, audience string) (secret.Value, time.Time, error) {
	token, err := i.token(ctx, env, authority, audience)
	env.Observe("Azure/Entra", "GetToken", err)
	providers.Trace(ctx, providers.Hop{Name: "authenticate to Entra as a " + i.kind, Err: err})
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("authenticating as a %s: %w", i.kind, err)
	}
	return secret.Value(token.Token), env.Clock.Now().Add(time.Until(token.ExpiresOn)), nil
}

func (i *Identity) token(ctx context.Context, env *providers.Env, authority, audience string) (token azcore.AccessToken, err error) {
	attempt := &attempt{}
	if attempt.client, err = i.client(env); err != nil {
		return token, err
	}
	options := Options(attempt)
	options.Cloud = azcloud.Configuration{ActiveDirectoryAuthorityHost: authority}
	credential, err := i.credential(ctx, options)
	if err != nil {
		return token, err
	}
	if token, err = credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{audience + "/.default"}}); err != nil {
		return token, cmp.Or(attempt.failure, rest.MissingField("GetToken", "token"))
	}
	return token, nil
}

func (i *Identity) client(env *providers.Env) (*http.Client, error) {
	// A managed identity asks only the metadata service, whatever authority the spec names.
	if i.kind == kindManaged {
		return env.MetadataClient()
	}
	return env.HTTPClient(providers.TLS{})
}

// attempt is the transport of one request for a token. It notes how the last request failed, because the SDK's
// errors drop the cause and quote whole replies.
type attempt struct {
	client  *http.Client
	failure error
}

func (a *attempt) Do(request *http.Request) (*http.Response, error) {
	// Azure's other SDKs let this variable move the metadata service; the one for Go does not.
	moved, err := url.Parse(os.Getenv("AZURE_POD_IDENTITY_AUTHORITY_HOST"))
	isMoved := err == nil && moved.Host != ""
	if isMoved && request.URL.Host == metadataHost {
		request.URL.Scheme = moved.Scheme
		request.URL.Host = moved.Host
		request.Host = ""
	}
	response, err := Send(a.client, request)
	a.failure = err
	if err == nil && response.StatusCode != http.StatusOK {
		a.failure = explain(response)
	}
	return response, err
}

func explain(response *http.Response) error {
	body, _ := runtime.Payload(response) // Send has read it
	class := rest.ClassOfLogin(response.StatusCode)
	code := gjson.GetBytes(body, "error").String()
	var advice string
	if number := gjson.GetBytes(body, "error_codes.0").Int(); number != 0 {
		code = fmt.Sprint("AADSTS", number)
		advice = adviceOn(number)
	} else if response.Request.Header.Get("Metadata") != "" && class == providers.PermissionDenied {
		advice = "check that the node has the identity, and set identityId if it has several"
	}
	return Failure("GetToken", response, class, rest.DescribeCode(code, advice))
}

// Failure is the error for a reply that was not a success.
func Failure(call string, response *http.Response, class providers.Class, words string) error {
	text := fmt.Sprintf("%s: %d %s: %s", call, response.StatusCode, http.StatusText(response.StatusCode), words)
	return &providers.Error{Class: class, Err: errors.New(strings.TrimSuffix(text, ": ")), RetryAfter: rest.RetryAfter(response.Header)}
}

func adviceOn(code int64) string {
	switch code {
	case 7000215:
		return "the client secret is wrong; use its value, not its ID"
	case 7000222:
		return "the client secret has expired"
	case 700027:
		return "the certificate is not registered with the application"
	case 700016:
		return "the tenant has no application with this client ID"
	case 90002, 900023:
		return "the tenant does not exist in this cloud; check tenantId and environmentType"
	case 70021, 70025, 700211, 700212, 700213:
		return "the application has no federated credential for this cluster's issuer, this ServiceAccount and this audience"
	}
	return ""
}
