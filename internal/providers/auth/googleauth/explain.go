package googleauth

import (
	"encoding/json"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/regex"
)

var (
	// Google ends some messages with an identifier, or a link that holds one, made for the request.
	requestSpecific = regex.Lazy(`(?s)\s*(Remediate access with|vpcServiceControlsUniqueIdentifier).*`)
	unixTime        = regex.Lazy(`\b[12]\d{9}\b`)
	// A JWT or an access token.
	tokenLike = regex.Lazy(`\beyJ[\w.=-]+|\bya29\.[\w.-]+`)
)

// Failure is the body of an error from a Google API.
type Failure struct {
	Status  string // the gRPC code's name, such as NOT_FOUND
	Message string
}

// ReadFailure decodes an error's body, which gives the zero Failure unless Google wrote it.
// The Message is fit for a status.
func ReadFailure(body []byte) Failure {
	var reply struct{ Error Failure }
	_ = json.Unmarshal(body, &reply)
	reply.Error.Message = tidy(reply.Error.Message)
	return reply.Error
}

// Explain is the rest.Client.Explain for Google's APIs and token endpoints.
func Explain(reply *rest.Reply) (providers.Class, string) {
	class := providers.ClassOfStatus(reply.Status)
	var oauth struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	if json.Unmarshal(reply.Body, &oauth) != nil || oauth.Code == "" {
		return class, ReadFailure(reply.Body).Message
	}
	switch oauth.Code {
	case "invalid_grant", "unauthorized_client", "access_denied":
		class = providers.PermissionDenied
	case "quota_exceeded":
		class = providers.Throttled
	}
	description := unixTime().ReplaceAllString(tidy(oauth.Description), "...")
	return class, strings.TrimSuffix(oauth.Code+": "+description, ": ")
}

func tidy(message string) string {
	return tokenLike().ReplaceAllString(requestSpecific().ReplaceAllString(message, ""), "...")
}
