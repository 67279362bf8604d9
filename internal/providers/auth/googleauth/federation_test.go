package googleauth

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
)

func impersonating(host string) string {
	return fmt.Sprintf(`"service_account_impersonation_url":"https://%s/v1/projects/-/serviceAccounts/%s:generateAccessToken"`, host, appEmail)
}

func TestFederatedServiceAccount(t *testing.T) {
	w := newWorld(t)
	w.wantToken(federated("direct"), "sts")
	w.wantField(0, "subject_token", providertest.MintedToken("direct", provider))
	w.wantField(0, "audience", provider)

	auth := federated("linked", "chosen")
	auth.WorkloadIdentityFederation.GCPServiceAccountEmail = "other@shop.iam.gserviceaccount.com"
	w.wantToken(auth, "iamcredentials")
	w.wantField(1, "subject_token", providertest.MintedToken("linked", "chosen"))
	if target := w.sent()[2].url; !strings.Contains(target, "/other@") {
		t.Errorf("it impersonated %s", target)
	}
}

func TestAPoolGetsNoTokenForTheAPIServer(t *testing.T) {
	w := newWorld(t)
	w.refuse = func(r seen) string {
		if r.fields["subject_token"] == providertest.MintedToken("direct") {
			return ""
		}
		return `{"error":"invalid_grant","error_description":"wrong audience"}`
	}
	w.wantFailure(federated("direct"), providers.PermissionDenied, "wrong audience", "exchange")
}

func TestCredConfigSources(t *testing.T) {
	w := newWorld(t)
	w.env.Policy.PodCredentials = providers.ScopeAll
	fromFile := fmt.Sprintf(`"credential_source":{"file":%q},"service_account_impersonation":{"token_lifetime_seconds":600},`, w.file("subject\n"))
	w.wantToken(w.configAuth(fromFile+impersonating(iamHost)), "iamcredentials")
	w.wantField(0, "subject_token", "subject")
	w.wantField(1, "lifetime", "600s")

	auth := w.configAuth(`"credential_source":{"url":"https://issuer.example/t","headers":{"authorization":"x"},"format":{"type":"json","subject_token_field_name":"access_token"}}`)
	auth.WorkloadIdentityFederation.ExternalTokenEndpoint = "https://issuer.example/t"
	auth.WorkloadIdentityFederation.Audience = "override"
	w.wantToken(auth, "sts")
	w.wantField(3, "subject_token", "issuer")
	w.wantField(3, "audience", "override")
	if header := w.sent()[2].authorization; header != "x" {
		t.Errorf("the source got the header %q", header)
	}
}

func TestCredConfigRefusals(t *testing.T) {
	w := newWorld(t)
	file := fmt.Sprintf(`"credential_source":{"file":%q}`, w.file("subject"))
	for _, fields := range []string{file, `"credential_source":{"url":"https://issuer.example"}`, `"credential_source":{"environment_id":"aws1"}`} {
		w.wantFailure(w.configAuth(fields), providers.InvalidSpec, "--allow-pod-credentials", "credential configuration")
	}
	w.env.Policy.PodCredentials = providers.ScopeAll
	for fields, want := range map[string]string{
		file + `,"token_url":"https://sts.foreign.example/v1/token"`:                  "token_url",
		file + `,"token_url":"https://sts.storage.googleapis.com/v1/token"`:           "token_url",
		file + `,"universe_domain":"foreign.example"`:                                 "universe_domain",
		file + `,` + impersonating("iamcredentials.foreign.example"):                  "service_account_impersonation_url",
		`"credential_source":{"executable":{"command":"true"}}`:                       "no executable",
		`"credential_source":{"url":"https://issuer.example"}`:                        "externalTokenEndpoint",
		`"credential_source":{"environment_id":"aws1","url":"http://issuer.example"}`: "instance metadata",
		`"credential_source":{}`:                                                      "needs a file",
	} {
		w.wantFailure(w.configAuth(fields), providers.Invalid, want, "credential configuration")
	}
	if len(w.sent()) > 0 {
		t.Errorf("requests were sent: %v", w.sent())
	}
}

func TestAWSIdentities(t *testing.T) {
	w := newWorld(t)
	w.cluster.Secrets["aws"] = providertest.Object(map[string]string{"aws_access_key_id": "AKIAKEYS\n", "aws_secret_access_key": "hush"})
	keys := &api.GCPAWSCredentials{Region: "eu-west-1", AWSCredentialsSecretRef: api.GCPAWSSecret{Name: "aws"}}
	w.wantToken(api.GCPAuth{WorkloadIdentityFederation: &api.GCPFederation{Audience: provider, AWSSecurityCredentials: keys}}, "sts")
	w.wantField(0, "subject_token_type", typeAWS)
	w.env.Policy.PodCredentials = providers.ScopeAll
	w.wantToken(w.configAuth(`"credential_source":{"environment_id":"aws1"}`), "sts")

	for request, parts := range [][]string{
		{`"https://sts.eu-west-1.amazonaws.com?Action=GetCallerIdentity`, "Credential=AKIAKEYS/", "SignedHeaders=host;x-amz-date;x-goog-cloud-target-resource,", provider},
		{"Credential=ASIANODE/", "/us-east-2/sts/", `{"key":"X-Amz-Security-Token","value":"t"}`},
	} {
		proof, _ := url.QueryUnescape(w.sent()[request].fields["subject_token"])
		for _, part := range parts {
			if !strings.Contains(proof, part) || strings.Contains(proof, "hush") {
				t.Errorf("the proof %s lacks %s, or holds the secret key", proof, part)
			}
		}
	}
}

func TestValidateFederation(t *testing.T) {
	account := &api.ServiceAccountSelector{Name: "a"}
	for spec, want := range map[*api.GCPFederation]string{
		{Audience: provider}: "exactly one",
		{Audience: provider, ServiceAccountRef: account, CredConfig: &api.GCPCredConfig{}}: "exactly one",
		{ServiceAccountRef: account}: ".audience",
		{Audience: provider, ServiceAccountRef: account, GCPServiceAccountEmail: "a/b@c.iam.gserviceaccount.com"}: ".gcpServiceAccountEmail",
	} {
		if err := Validate(api.GCPAuth{WorkloadIdentityFederation: spec}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", spec, err, want)
		}
	}
}
