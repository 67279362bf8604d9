package conjur

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/utils/clock"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
	"syncd/internal/validation"
)

const (
	// defaultTokenLife is how long a token lasts that does not say.
	defaultTokenLife = 8 * time.Minute
	// serviceAccountTokenLife is the shortest for which Kubernetes mints a token.
	serviceAccountTokenLife = 10 * time.Minute
)

func validateAuth(auth api.ConjurAuth) error {
	switch {
	case auth.APIKey != nil:
		if auth.APIKey.Account == "" || auth.APIKey.UserRef.Name == "" || auth.APIKey.APIKeyRef.Name == "" {
			return validation.Problemf("auth.apikey", "needs an account, a userRef and an apiKeyRef")
		}
		return nil
	case auth.JWT != nil:
		if auth.JWT.ServiceAccountRef == nil && auth.JWT.SecretRef == nil {
			return validation.Problemf("auth.jwt", "needs a serviceAccountRef or a secretRef")
		}
		return validateAuthenticator("auth.jwt", auth.JWT.ConjurAuthenticator)
	case auth.Cert != nil:
		if auth.Cert.ClientCertRef.Name == "" || auth.Cert.ClientKeyRef.Name == "" {
			return validation.Problemf("auth.cert", "needs a clientCertRef and a clientKeyRef")
		}
		return validateAuthenticator("auth.cert", auth.Cert.ConjurAuthenticator)
	}
	return validation.Problemf("auth", "set apikey, jwt or cert")
}

func validateAuthenticator(field string, authenticator api.ConjurAuthenticator) error {
	if authenticator.Account == "" || authenticator.ServiceID == "" {
		return validation.Problemf(field, "needs an account and a serviceID")
	}
	return nil
}

func accountOf(auth api.ConjurAuth) account {
	switch {
	case auth.APIKey != nil:
		return account(auth.APIKey.Account)
	case auth.JWT != nil:
		return account(auth.JWT.Account)
	case auth.Cert != nil:
		return account(auth.Cert.Account)
	}
	return ""
}

// login is one way to get a token.
type login struct {
	path string
	// advice is what to check if Conjur refuses, since it tells the reason only to its own log.
	advice string

	// One of these proves the identity.
	apiKey      secret.Value
	jwt         func(context.Context) (secret.Value, error)
	certificate providers.TLS
}

func newLogin(ctx context.Context, auth api.ConjurAuth, env *providers.Env) (*login, error) {
	switch {
	case auth.APIKey != nil:
		return apiKeyLogin(ctx, auth.APIKey, env)
	case auth.JWT != nil:
		return jwtLogin(auth.JWT, env), nil
	default:
		return certLogin(ctx, auth.Cert, env)
	}
}

func apiKeyLogin(ctx context.Context, auth *api.ConjurAPIKeyAuth, env *providers.Env) (*login, error) {
	user, err := env.SecretText(ctx, auth.UserRef)
	if err != nil {
		return nil, fmt.Errorf("auth.apikey.userRef: %w", err)
	}
	key, err := env.SecretText(ctx, auth.APIKeyRef)
	if err != nil {
		return nil, fmt.Errorf("auth.apikey.apiKeyRef: %w", err)
	}
	return &login{
		path:   "/authn/" + rest.Segment(auth.Account) + "/" + rest.Segment(string(user)) + "/authenticate",
		advice: "check the account, the login (a host's starts with host/) and the API key",
		apiKey: key,
	}, nil
}

func jwtLogin(auth *api.ConjurJWTAuth, env *providers.Env) *login {
	return &login{
		path:   authenticatorPath("authn-jwt", auth.ConjurAuthenticator),
		advice: "the authenticator must be enabled, admit the host, and trust the token's issuer, audience and claims",
		jwt:    func(ctx context.Context) (secret.Value, error) { return readJWT(ctx, auth, env) },
	}
}

// defaultAudience keeps Conjur from getting a token that the API server accepts. An authenticator
// takes any audience unless its policy names one.
const defaultAudience = "conjur"

func readJWT(ctx context.Context, auth *api.ConjurJWTAuth, env *providers.Env) (secret.Value, error) {
	if ref := auth.ServiceAccountRef; ref != nil {
		audiences := ref.Audiences
		if len(audiences) == 0 {
			audiences = []string{defaultAudience}
		}
		token, err := env.Token(ctx, *ref, audiences, serviceAccountTokenLife)
		if err != nil {
			return nil, fmt.Errorf("auth.jwt.serviceAccountRef: %w", err)
		}
		return token, nil
	}
	ref := *auth.SecretRef
	ref.Key = cmp.Or(ref.Key, "token")
	token, err := env.SecretText(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("auth.jwt.secretRef: %w", err)
	}
	return token, nil
}

func certLogin(ctx context.Context, auth *api.ConjurCertAuth, env *providers.Env) (*login, error) {
	certificate, err := env.SecretText(ctx, auth.ClientCertRef)
	if err != nil {
		return nil, fmt.Errorf("auth.cert.clientCertRef: %w", err)
	}
	key, err := env.SecretText(ctx, auth.ClientKeyRef)
	if err != nil {
		return nil, fmt.Errorf("auth.cert.clientKeyRef: %w", err)
	}
	authenticator := auth.ConjurAuthenticator
	// The vendor's library adds the kind for this authenticator only, so manifests may lack it.
	if authenticator.HostID != "" {
		authenticator.HostID = "host/" + strings.TrimPrefix(authenticator.HostID, "host/")
	}
	return &login{
		path:        authenticatorPath("authn-cert", authenticator),
		advice:      "the authenticator must be enabled, admit the host, and trust the certificate",
		certificate: providers.TLS{Cert: certificate, Key: key},
	}, nil
}

func authenticatorPath(kind string, authenticator api.ConjurAuthenticator) string {
	path := "/" + kind + "/" + rest.Segment(authenticator.ServiceID) + "/" + rest.Segment(authenticator.Account)
	if authenticator.HostID != "" {
		path += "/" + rest.Segment(authenticator.HostID)
	}
	return path + "/authenticate"
}

// credential keeps a token of the service, in base64.
func (l *login) credential(service *rest.Client, clock clock.PassiveClock) *providers.Credential[secret.Value] {
	authenticator := *service
	authenticator.Explain = rest.ExplainLogin(l.advice)
	return providers.NewCredential(clock, func(ctx context.Context) (secret.Value, time.Time, error) {
		asked := clock.Now()
		token, err := l.authenticate(ctx, &authenticator)
		providers.Trace(ctx, providers.Hop{Name: "authenticate to Conjur", Err: err})
		if err != nil {
			return nil, time.Time{}, err
		}
		return base64.StdEncoding.AppendEncode(nil, token), asked.Add(lifeOf(token)), nil
	})
}

func (l *login) authenticate(ctx context.Context, service *rest.Client) (secret.Value, error) {
	request := rest.Request{Call: "Authenticate", Method: http.MethodPost, Path: l.path}
	switch {
	case l.apiKey != nil:
		request.Header = http.Header{"Content-Type": {"text/plain"}}
		request.Body = l.apiKey
	case l.jwt != nil:
		jwt, err := l.jwt(ctx)
		if err != nil {
			return nil, err
		}
		request.Form = url.Values{"jwt": {string(jwt)}}
	}
	var token struct{ Signature string }
	reply, err := service.Do(ctx, request, &token)
	if err != nil {
		return nil, err
	}
	if token.Signature == "" || len(reply.Body) > providers.MaxToken {
		return nil, rest.MissingField(request.Call, "token")
	}
	return reply.Body, nil
}

// lifeOf takes the difference of the token's two times, so that the server's clock does not matter.
func lifeOf(token secret.Value) time.Duration {
	claims, _ := base64.URLEncoding.DecodeString(gjson.GetBytes(token, "payload").Str) // without claims the default applies
	issued := gjson.GetBytes(claims, "iat").Int()
	expires := gjson.GetBytes(claims, "exp").Int()
	if issued == 0 || expires <= issued {
		return defaultTokenLife
	}
	return time.Duration(expires-issued) * time.Second
}
