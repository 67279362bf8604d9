package vault

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/auth/awsauth"
	"syncd/internal/providers/auth/googleauth"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
)

const globalSTSRegion = "us-east-1"

func iamLogin(ctx context.Context, auth *api.VaultIAMAuth, env *providers.Env) (*login, error) {
	options := awsauth.Options{Region: cmp.Or(auth.Region, globalSTSRegion), Roles: []awsauth.Role{{ARN: auth.Role, ExternalID: auth.ExternalID}}}
	switch {
	case auth.JWT != nil && auth.JWT.ServiceAccountRef != nil:
		options.Auth.JWT = auth.JWT
	case auth.SecretRef != nil:
		options.Auth.SecretRef = auth.SecretRef
	default:
		// The server can replay the signed request to any other Vault that trusts the pod.
		if err := env.AllowPodCredentials(); err != nil {
			return nil, err
		}
	}
	identity, err := awsauth.New(ctx, env, options)
	if err != nil {
		return nil, err
	}
	return &login{
		path:   loginPath(auth.Path, "aws"),
		fix:    "check the mount, the role's bound_iam_principal_arn, vaultAwsIamServerID, and that Vault's sts_region is region",
		public: map[string]string{"role": auth.VaultRole, "iam_http_request_method": http.MethodPost},
		prove: func(ctx context.Context) (secret.Map, error) {
			return callerProof(ctx, identity, auth.VaultAWSIAMServerID)
		},
	}, nil
}

// callerProof gives a signed request, which Vault sends to STS to learn who signed it.
func callerProof(ctx context.Context, identity *awsauth.Session, serverID string) (secret.Map, error) {
	address := stsURL(identity.Config.Region)
	extra := http.Header{}
	if serverID != "" {
		extra.Set("X-Vault-AWS-IAM-Server-ID", serverID)
	}
	signed, err := identity.SignCallerIdentity(ctx, address, extra)
	if err != nil {
		return nil, err
	}
	headers, err := json.Marshal(signed)
	if err != nil {
		return nil, err
	}
	encode := func(text []byte) secret.Value { return base64.StdEncoding.AppendEncode(nil, text) }
	return secret.Map{
		"iam_request_url":     encode([]byte(address)),
		"iam_request_body":    encode([]byte(awsauth.CallerIdentityBody)),
		"iam_request_headers": encode(headers),
	}, nil
}

func stsURL(region string) string {
	switch {
	case region == globalSTSRegion: // where Vault sends it unless told otherwise
		return "https://sts.amazonaws.com/"
	case strings.HasPrefix(region, "cn-"):
		return "https://sts." + region + ".amazonaws.com.cn/"
	}
	return "https://sts." + region + ".amazonaws.com/"
}

func gcpLogin(ctx context.Context, auth *api.VaultGCPAuth, env *providers.Env) (*login, error) {
	source, err := googleToken(ctx, auth, env)
	if err != nil {
		return nil, err
	}
	return roleLogin(loginPath(auth.Path, "gcp"), auth.Role, "check the mount, and the role's type and bound service accounts", source), nil
}

func googleToken(ctx context.Context, auth *api.VaultGCPAuth, env *providers.Env) (tokenSource, error) {
	if auth.SecretRef != nil || auth.WorkloadIdentity != nil {
		return googleSignedToken(ctx, auth, env)
	}
	if err := cmp.Or(env.AllowPodCredentials(), env.AllowPodIdentity()); err != nil {
		return nil, err
	}
	return func(ctx context.Context) (secret.Value, error) {
		return googleauth.PodIDToken(ctx, env, "http://vault/"+auth.Role)
	}, nil
}

// googleClaims are what Vault's gcp method asks of a service account's token.
type googleClaims struct {
	Audience string `json:"aud"`
	Expires  int64  `json:"exp"`
	Subject  string `json:"sub"`
}

// googleSignedToken has the configured service account sign a token about itself.
func googleSignedToken(ctx context.Context, auth *api.VaultGCPAuth, env *providers.Env) (tokenSource, error) {
	from := api.GCPAuth{SecretRef: auth.SecretRef}
	if auth.WorkloadIdentity != nil {
		cluster := *auth.WorkloadIdentity
		cluster.ClusterProjectID = cmp.Or(cluster.ClusterProjectID, auth.ProjectID)
		cluster.ClusterLocation = cmp.Or(cluster.ClusterLocation, auth.Location)
		from.WorkloadIdentity = &cluster
	}
	identity, err := googleauth.New(ctx, from, env)
	if err != nil {
		return nil, err
	}
	iam, err := rest.New(env, googleauth.Service, "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/", providers.TLS{})
	if err != nil {
		return nil, err
	}
	iam.Explain = googleauth.Explain
	return func(ctx context.Context) (secret.Value, error) {
		email, err := identity.Email()
		if err != nil {
			return nil, err
		}
		access, err := identity.Token(ctx)
		if err != nil {
			return nil, err
		}
		claims, err := json.Marshal(googleClaims{Audience: "vault/" + auth.Role, Expires: env.Clock.Now().Add(mintedTokenLife).Unix(), Subject: email})
		if err != nil {
			return nil, err
		}
		var reply struct{ SignedJWT string }
		_, err = iam.Do(ctx, rest.Request{
			Call:   "SignJwt",
			Path:   url.PathEscape(email) + ":signJwt",
			Header: rest.Bearer(access.Value),
			JSON:   map[string]string{"payload": string(claims)},
		}, &reply)
		if providers.Is(err, providers.PermissionDenied) {
			err = fmt.Errorf("%w; grant %s roles/iam.serviceAccountTokenCreator on itself", err, email)
		}
		return secret.Value(reply.SignedJWT), err
	}, nil
}
