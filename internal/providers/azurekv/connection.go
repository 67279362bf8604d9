package azurekv

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"syncd/internal/providers"
	"syncd/internal/providers/auth/azureauth"
	"syncd/internal/secret"
)

const service = "Azure/KeyVault"

// connection is the SDK's transport. It presents the token itself: the SDK would first spend a
// request on a challenge, let the server choose the audience, and panic on a malformed one.
type connection struct {
	vault *url.URL
	token *providers.Credential[secret.Value]
	send  func(*http.Request) (*http.Response, error)
}

func (c *connection) Do(request *http.Request) (*http.Response, error) {
	token, err := c.token.Get(request.Context())
	if err != nil {
		return nil, err
	}
	// The server chooses the link to a next page, and must not be able to send the token to another host.
	request.URL.Scheme = c.vault.Scheme
	request.URL.Host = c.vault.Host
	request.Host = ""
	request.Header.Set("Authorization", "Bearer "+string(token))
	return c.sendInTurn(request)
}

// sendInTurn sends a request within the vault's quota. A reply of any status is left to the SDK.
func (c *connection) sendInTurn(request *http.Request) (response *http.Response, err error) {
	err = providers.Send(request.Context(), c.quotaOf(request), func() (err error) {
		response, err = c.send(request) //nolint:bodyclose // send has read and closed it
		if err != nil || response.StatusCode < http.StatusBadRequest {
			return err
		}
		return azureauth.Failure(request.Method, response, providers.ClassOfStatus(response.StatusCode), "")
	})
	if response != nil {
		return response, nil
	}
	return nil, err
}

// quotaOf tells the requests that make a new version, by SetSecret or an import, from all others.
func (c *connection) quotaOf(request *http.Request) providers.Quota {
	quota := providers.Quota{Service: service, Account: strings.ToLower(c.vault.Host), Class: "other", Requests: 4000, Per: 10 * time.Second, Claimed: true}
	if request.Method == http.MethodPut || request.Method == http.MethodPost {
		quota.Class = "create"
		quota.Requests = 300
	}
	return quota
}
