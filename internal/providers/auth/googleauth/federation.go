package googleauth

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
	"syncd/internal/secret"
	"syncd/internal/validation"
)

const stsURL = "https://sts.googleapis.com/v1/token"

// subjectSource gives the subject token, which proves an identity to a pool.
type subjectSource func(context.Context) (secret.Value, error)

// pool is a provider of a workload identity pool.
type pool struct {
	audience, subjectType, tokenURL string
	userProject                     string // of a workforce pool
	advice                          string // for a refusal, if syncd has chosen the token's audience
}

func validateFederation(spec *api.GCPFederation) error {
	sources := []bool{spec.CredConfig != nil, spec.ServiceAccountRef != nil, spec.AWSSecurityCredentials != nil}
	given := slices.DeleteFunc(sources, func(isSet bool) bool { return !isSet })
	if len(given) != 1 {
		return validation.Problemf("workloadIdentityFederation", "needs exactly one of serviceAccountRef, credConfig and awsSecurityCredentials")
	}
	if spec.Audience == "" && spec.CredConfig == nil {
		return validation.Problemf("workloadIdentityFederation.audience", "must name the pool's provider, as //iam.googleapis.com/projects/NUMBER/locations/global/workloadIdentityPools/POOL/providers/PROVIDER")
	}
	if _, err := impersonate(spec.GCPServiceAccountEmail); err != nil {
		return validation.Problemf("workloadIdentityFederation.gcpServiceAccountEmail", "%v", err)
	}
	return nil
}

func (s session) federation(ctx context.Context, spec *api.GCPFederation) (method, error) {
	switch {
	case spec.ServiceAccountRef != nil:
		return s.federatedServiceAccount(ctx, spec)
	case spec.CredConfig != nil:
		chosen, err := s.credConfig(ctx, spec)
		if err != nil {
			err = fmt.Errorf("credConfig: %w", err)
		}
		return chosen, report(ctx, providers.Hop{
			Name: "credential configuration in ConfigMap " + spec.CredConfig.Name, Err: err,
			Fix: "use serviceAccountRef instead, or store the output of `gcloud iam workload-identity-pools create-cred-config` and set --allow-pod-credentials",
		})
	}
	source, err := s.awsKeys(ctx, spec.AWSSecurityCredentials, spec.Audience)
	if err != nil {
		return method{}, err
	}
	target := impersonation{email: spec.GCPServiceAccountEmail, host: iamHost}
	return s.federate(pool{audience: spec.Audience, subjectType: typeAWS, tokenURL: stsURL}, target, source), nil
}

func (s session) federatedServiceAccount(ctx context.Context, spec *api.GCPFederation) (method, error) {
	ref := *spec.ServiceAccountRef
	_, target, err := s.serviceAccount(ctx, ref)
	if err != nil {
		return method{}, err
	}
	target.email = cmp.Or(spec.GCPServiceAccountEmail, target.email)
	at := pool{audience: spec.Audience, subjectType: typeJWT, tokenURL: stsURL}
	audiences := ref.Audiences
	// A pool's provider accepts its own name unless it lists other audiences.
	if len(audiences) == 0 {
		audiences = []string{spec.Audience}
		at.advice = "if the pool's provider lists allowed audiences, add the store's audience to them, or name one of them in serviceAccountRef.audiences"
	}
	minted := func(ctx context.Context) (secret.Value, error) { return s.mint(ctx, ref, audiences) }
	return s.federate(at, target, minted), nil
}

func (s session) credConfig(ctx context.Context, spec *api.GCPFederation) (method, error) {
	content, err := s.env.ConfigMapKey(ctx, spec.CredConfig.Namespace, spec.CredConfig.Name, spec.CredConfig.Key)
	if err != nil {
		return method{}, err
	}
	file, err := parseFile(content)
	if err != nil {
		return method{}, err
	}
	if file.Type != "external_account" {
		return method{}, providers.Errorf(providers.Invalid, "its type is not external_account")
	}
	return s.externalAccount(file, spec)
}

// externalAccount authenticates as a document says, except where spec overrides it.
func (s session) externalAccount(file *credentialFile, spec *api.GCPFederation) (method, error) {
	at := pool{
		audience:    cmp.Or(spec.Audience, file.Audience),
		subjectType: file.SubjectType,
		tokenURL:    cmp.Or(file.TokenURL, stsURL),
		userProject: file.UserProject,
	}
	if at.audience == "" || at.subjectType == "" {
		return method{}, providers.Errorf(providers.Invalid, "it needs an audience and a subject_token_type")
	}
	if !googleSTSURL().MatchString(at.tokenURL) {
		return method{}, providers.Errorf(providers.Invalid, "token_url must be Google's, such as %s", stsURL)
	}
	target, err := file.target()
	if spec.GCPServiceAccountEmail != "" {
		target, err = impersonate(spec.GCPServiceAccountEmail)
	}
	if err != nil {
		return method{}, err
	}
	target.lifetime = time.Duration(file.Impersonation.Seconds) * time.Second
	source, err := s.documentSource(file.Source, at.audience, spec.ExternalTokenEndpoint)
	if err != nil {
		return method{}, fmt.Errorf("credential_source: %w", err)
	}
	return s.federate(at, target, source), nil
}

// federate trades the source's subject token at the pool.
func (s session) federate(at pool, target impersonation, source subjectSource) method {
	poolName, _, _ := strings.Cut(at.audience, "/providers/")
	return s.actAs(target, "principal:"+poolName+"/subject/SUBJECT", func(ctx context.Context) (Token, error) {
		hop := providers.Hop{
			Name: "exchange at " + at.audience,
			Fix:  "make the provider's issuer, keys, allowed audiences and attribute condition accept this identity; the audience holds the project's number, not its ID",
		}
		subject, err := source(ctx)
		if err != nil {
			return Token{}, err
		}
		token, err := s.exchange(ctx, at, subject)
		if at.advice != "" && providers.Is(err, providers.PermissionDenied) {
			err = fmt.Errorf("%w; %s", err, at.advice)
		}
		if err != nil {
			hop.Err = fmt.Errorf("cannot authenticate at the workload identity pool: %w", err)
			return Token{}, reportCall(ctx, hop)
		}
		return token, reportCall(ctx, providers.Hop{Name: hop.Name})
	})
}

func (s session) exchange(ctx context.Context, at pool, subject secret.Value) (Token, error) {
	form := url.Values{}
	for name, value := range exchangeFields(at.audience, at.subjectType, subject) {
		form.Set(name, value)
	}
	if at.userProject != "" {
		form.Set("options", string(secret.Map{"userProject": secret.Value(at.userProject)}.JSON()))
	}
	return s.requestToken(ctx, rest.Request{Call: "ExchangeToken", Path: at.tokenURL, Form: form}, subject)
}
