package secretserver

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/utils/clock"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

// session is a token, and the Secret Server that takes it.
type session struct {
	serverURL string
	token     secret.Value
}

// newSessions returns a function that gives a live session.
func newSessions(ctx context.Context, spec *api.SecretServerProvider, env *providers.Env, service *rest.Client) (func(context.Context) (session, error), error) {
	if spec.Token != nil {
		token, err := rest.ReadValueOrRef(ctx, env, "token", *spec.Token)
		return func(context.Context) (session, error) { return session{service.BaseURL, token}, nil }, err
	}
	username, usernameErr := rest.ReadValueOrRef(ctx, env, "username", *spec.Username)
	password, passwordErr := rest.ReadValueOrRef(ctx, env, "password", *spec.Password)
	user := &user{name: username, password: password, domain: spec.Domain, service: service, clock: env.Clock}
	return providers.NewCredential(env.Clock, user.authenticate).Get, cmp.Or(usernameErr, passwordErr)
}

// user authenticates with a password.
type user struct {
	name, password secret.Value
	domain         string
	service        *rest.Client
	clock          clock.PassiveClock
}

// authenticate first asks which product is at the URL, since the spec does not say.
func (u *user) authenticate(ctx context.Context) (session, time.Time, error) {
	isServer, serverErr := u.isHealthy(ctx, "/api/v1/healthcheck")
	if isServer {
		return u.authenticateAtServer(ctx)
	}
	isPlatform, platformErr := u.isHealthy(ctx, "/health")
	if isPlatform {
		return u.authenticateAtPlatform(ctx)
	}
	neither := providers.Errorf(providers.Unavailable, "serverURL is neither a healthy Secret Server nor a healthy Delinea Platform; on premises it usually ends in /SecretServer")
	return session{}, time.Time{}, cmp.Or(serverErr, platformErr, neither)
}

// isHealthy takes a refusal for a no, since each product refuses the other's path. Its errors are temporary ones.
func (u *user) isHealthy(ctx context.Context, path string) (bool, error) {
	reply, err := u.service.Do(ctx, rest.Request{Call: "HealthCheck", Path: path}, nil)
	if rest.StatusOf(err)/100 == 4 && !providers.Is(err, providers.Throttled) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	saysSo := strings.EqualFold(string(secret.Trim(reply.Body)), "Healthy")
	return saysSo || gjson.GetBytes(reply.Body, "healthy").Bool() || gjson.GetBytes(reply.Body, "Healthy").Bool(), nil
}

func (u *user) authenticateAtServer(ctx context.Context) (session, time.Time, error) {
	form := url.Values{"grant_type": {"password"}, "username": {string(u.name)}, "password": {string(u.password)}}
	if u.domain != "" {
		form.Set("domain", u.domain)
	}
	token, expires, err := u.grant(ctx, "/oauth2/token", form, "check username, password and domain, and that web services are enabled")
	providers.Trace(ctx, providers.Hop{Name: "authenticate to Secret Server", Err: err})
	return session{u.service.BaseURL, token}, expires, err
}

func (u *user) authenticateAtPlatform(ctx context.Context) (session, time.Time, error) {
	form := url.Values{"grant_type": {"client_credentials"}, "scope": {"xpmheadless"}, "client_id": {string(u.name)}, "client_secret": {string(u.password)}}
	token, expires, err := u.grant(ctx, "/identity/api/oauth2/token/xpmplatform", form, "username and password must be those of a service user of the Platform")
	providers.Trace(ctx, providers.Hop{Name: "authenticate to the Delinea Platform", Err: err})
	if err != nil {
		return session{}, time.Time{}, err
	}
	serverURL, err := u.defaultVault(ctx, token)
	return session{serverURL, token}, expires, err
}

func (u *user) grant(ctx context.Context, path string, form url.Values, advice string) (secret.Value, time.Time, error) {
	login := *u.service
	login.Explain = rest.ExplainLogin(advice)
	var granted struct {
		Token   string `json:"access_token"`
		Seconds int    `json:"expires_in"`
	}
	asked := u.clock.Now()
	request := rest.Request{Call: "Authenticate", Path: path, Form: form}
	if _, err := login.Do(ctx, request, &granted); err != nil {
		return nil, time.Time{}, err
	}
	if granted.Token == "" || granted.Seconds <= 0 {
		return nil, time.Time{}, rest.MissingField(request.Call, "token")
	}
	return secret.Value(granted.Token), asked.Add(time.Duration(granted.Seconds) * time.Second), nil
}

// defaultVault asks the Platform where its Secret Server is.
func (u *user) defaultVault(ctx context.Context, token secret.Value) (string, error) {
	var reply struct {
		Vaults []struct {
			IsDefault, IsActive bool
			Connection          struct{ URL string }
		}
	}
	request := rest.Request{Call: "ListVaults", Path: "/vaultbroker/api/vaults", Header: rest.Bearer(token)}
	if _, err := u.service.Do(ctx, request, &reply); err != nil {
		return "", err
	}
	for _, vault := range reply.Vaults {
		if vault.IsDefault && vault.IsActive && strings.HasPrefix(vault.Connection.URL, "https://") {
			return strings.TrimRight(vault.Connection.URL, "/"), nil
		}
	}
	return "", providers.Errorf(providers.Invalid, "the Platform has no active default Secret Server with an https:// URL")
}
