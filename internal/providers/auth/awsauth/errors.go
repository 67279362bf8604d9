package awsauth

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"syncd/internal/providers"
	"syncd/internal/regex"
)

// ErrIncomplete reports a success that lacks what was asked for, as only a wrong endpoint gives.
var ErrIncomplete = providers.Errorf(providers.Unavailable, "the reply is incomplete; check the AWS endpoint settings and the proxy")

// Refusal is an error that a service answered with.
type Refusal struct {
	Action, Code string
	Message      string // safe to show, and may be empty
}

func (r *Refusal) Error() string {
	return strings.TrimSuffix(r.Action+": "+r.Code+": "+r.Message, ": ")
}

// Code gives the code of the Refusal in err's chain, if there is one.
func Code(err error) string {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	}
	return ""
}

// unreachable marks a request that got no answer.
type unreachable struct{ error }

func (u unreachable) Unwrap() error { return u.error }

// Classify turns an error of the SDK into one that has a class and can go into a status.
func Classify(err error) error {
	if err == nil {
		return nil
	}
	if classified, ok := errors.AsType[*providers.Error](err); ok {
		return classified
	}
	action := "credentials request"
	if operation, ok := errors.AsType[*smithy.OperationError](err); ok {
		action = operation.OperationName
	}
	status := statusOf(err)
	if answer, ok := errors.AsType[smithy.APIError](err); ok && isServiceCode(answer.ErrorCode()) {
		return refused(action, answer.ErrorCode(), answer.ErrorMessage(), status)
	}
	if missing, ok := errors.AsType[smithy.InvalidParamsError](err); ok {
		return providers.Errorf(providers.Invalid, "%s: %w", action, errors.Join(missing.Errs()...))
	}
	_, unsent := errors.AsType[*smithyhttp.RequestSendError](err)
	switch {
	case unsent || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled):
		return unreachable{providers.Unreachable(err)}
	case status != 0:
		return notFromAWS(action, status)
	}
	return providers.Errorf(providers.Invalid, "%s could not be sent; check the AWS_ variables and token files of the daemon", action)
}

// statusOf gives the HTTP status behind an error of the SDK, or 0 if there was no reply.
func statusOf(err error) int {
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || reply.Response == nil || reply.Response.Response == nil {
		return 0
	}
	return reply.HTTPStatusCode()
}

// isServiceCode rules out UnknownError, which the SDK fills in when a reply has no code.
func isServiceCode(code string) bool { return errorCode().MatchString(code) && code != "UnknownError" }

// notFromAWS is the error for a failure without a code.
func notFromAWS(action string, status int) error {
	if status == http.StatusTooManyRequests {
		return providers.Errorf(providers.Throttled, "%s: HTTP 429", action)
	}
	return providers.Errorf(providers.Unavailable, "%s: the reply (HTTP %d) is cut short or not from AWS; check the proxy and the AWS endpoint settings", action, status)
}

func refused(action, code, message string, status int) error {
	class, own := meaningOf(code, message, status)
	needsUserAction := class == providers.PermissionDenied || class == providers.Invalid || class == providers.NotFound
	if own == "" && needsUserAction {
		own = Stable(withoutInput(action, code, message))
	}
	return &providers.Error{Class: class, Err: &Refusal{Action: action, Code: code, Message: own}}
}

// meaningOf gives a code's class, and a message of our own if the service's would hold times or credentials.
func meaningOf(code, message string, status int) (providers.Class, string) {
	switch strings.TrimSuffix(code, "Exception") {
	case "ResourceNotFound", "ParameterNotFound":
		return providers.NotFound, ""
	case "InvalidRequest", "InvalidParameter":
		// The second wording is that of emulators.
		if strings.Contains(message, "marked for deletion") || strings.Contains(message, "marked deleted") {
			return providers.NotFound, "the secret is scheduled for deletion"
		}
	case "AccessDenied", "InvalidIdentityToken", "IDPRejectedClaim":
		return providers.PermissionDenied, ""
	case "ExpiredToken":
		return providers.Unauthenticated, "the credentials have expired"
	case "UnrecognizedClient", "InvalidClientTokenId":
		return providers.Unauthenticated, "AWS does not know the access key or session token, or the region is not enabled for the account"
	case "InvalidSignature", "SignatureDoesNotMatch", "IncompleteSignature", "RequestExpired":
		return providers.Unauthenticated, "the secret access key is wrong, or the node's clock is off"
	case "IDPCommunicationError":
		return providers.Unavailable, "AWS could not reach the cluster's OIDC issuer"
	case "TooManyUpdates":
		return providers.Throttled, ""
	}
	// The SDK counts LimitExceededException as throttling, but these services use it for quotas that waiting does not lift.
	_, isThrottleCode := retry.DefaultThrottleErrorCodes[code]
	if (isThrottleCode && code != "LimitExceededException") || status == http.StatusTooManyRequests {
		return providers.Throttled, "too many requests"
	}
	if status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || strings.HasPrefix(code, "Internal") {
		return providers.Unavailable, ""
	}
	return providers.Invalid, ""
}

var (
	errorCode = regex.Lazy(`^[A-Za-z][\w.]{0,63}$`)

	// carriesSecret has the actions whose input holds a value or a token.
	carriesSecret = []string{"CreateSecret", "PutSecretValue", "PutParameter", "PutResourcePolicy", "ImportCertificate", "AssumeRoleWithWebIdentity", "GetSessionToken"}
	// quotesNoInput has the codes whose message is safe to show even for those actions.
	quotesNoInput = []string{"AccessDenied", "InvalidIdentityToken", "InvalidRequest", "InvalidKeyId", "EncryptionFailure", "LimitExceeded"}

	sessionOfRole = regex.Lazy(`(:assumed-role/[^/\s]+)/\S+`)
	volatile      = regex.Lazy(`(?is)\s*(\(Service:|Encoded authorization failure|Request ?ID\b).*|\b(?-i:AKIA|ASIA)\w+`)
)

// withoutInput drops a message that may quote the value or token that was sent.
func withoutInput(action, code, message string) string {
	if !slices.Contains(carriesSecret, action) || slices.Contains(quotesNoInput, strings.TrimSuffix(code, "Exception")) {
		return message
	}
	const lead = "failed to satisfy constraint: "
	if at := strings.LastIndex(message, lead); at >= 0 {
		return "an input " + message[at:]
	}
	return ""
}

// Stable removes what differs from one attempt to the next, and access key IDs.
func Stable(message string) string {
	const longest = 600
	message = sessionOfRole().ReplaceAllString(message, "$1")
	message = volatile().ReplaceAllString(message, "")
	return strings.ToValidUTF8(message[:min(len(message), longest)], "")
}
