package contract

import (
	"fmt"
	"strings"
	"testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
	"syncd/internal/secret"
	"syncd/test/cloud"
)

// awsPush pushes value to the secret "db". The settings are the fields of the metadata's spec.
func awsPush(property, value, settings string) providers.Push {
	metadata := `{"apiVersion":"kubernetes.external-secrets.io/v1alpha1","kind":"PushSecretMetadata","spec":{` + settings + `}}`
	return providers.Push{
		Destination: providers.Destination{Key: "db", Property: property, Metadata: []byte(metadata)},
		SecretKey:   "v", Data: secret.Map{"v": secret.Value(value)},
	}
}

func (a *awsAccount) wantPushed(push providers.Push, field, want string) {
	a.t.Helper()
	providertest.Must(a.t, a.client().Push(a.t.Context(), push))
	if got := fmt.Sprint(a.lookUp("db")[field]); got != want {
		a.t.Errorf("%s is %s, want %s", field, got, want)
	}
}

func TestAWSPushesProperties(t *testing.T) {
	a := newAWSAccount(t, awsCloud(t), api.AWSSecretsManager)
	a.deny("DeleteResourcePolicy", "GetResourcePolicy")
	a.wantPushed(awsPush("user", "ada", ""), "binary", "true")
	a.wantPushed(awsPush("login.password", "p", `"secretPushFormat":"string"`), "value", `{"user":"ada","login":{"password":"p"}}`)
	providertest.Must(t, a.client().Delete(t.Context(), providers.Destination{Key: "db", Property: "user"}))
	if got := a.lookUp("db"); got["value"] != `{"login":{"password":"p"}}` || got["binary"] != false {
		t.Errorf("left %v", got)
	}
	providertest.Must(t, a.client().Delete(t.Context(), providers.Destination{Key: "db", Property: "login.password"}))
	if got := a.lookUp("db"); got != nil {
		t.Errorf("the last property left %v", got)
	}
	a.deny("RestoreSecret")
	awsWantError(t, a.client().Push(t.Context(), awsPush("", "back", "")), providers.PermissionDenied, "scheduled for deletion")
	a.deny()
	a.wantPushed(awsPush("", "back", ""), "value", "back")
	awsWantError(t, a.client().Push(t.Context(), awsPush("user", "ada", "")), providers.Invalid, "not a JSON object")
}

func TestAWSPushesSeveralPropertiesInOneWrite(t *testing.T) {
	a := newAWSAccount(t, awsCloud(t), api.AWSSecretsManager)
	pusher := a.client().(providers.PropertyPusher)
	for _, step := range []struct {
		name, user, password string
		want                 string
		reads, versions      int
	}{
		{"create", "ada", "one", `{"user":"ada","login":{"password":"one"}}`, 0, 1},
		{"change nothing", "ada", "one", `{"user":"ada","login":{"password":"one"}}`, 1, 1},
		{"change both", "bob", "two", `{"user":"bob","login":{"password":"two"}}`, 2, 2},
	} {
		pushes := []providers.Push{awsPush("user", step.user, ""), awsPush("login.password", step.password, "")}
		providertest.Must(t, pusher.PushProperties(t.Context(), pushes))
		got := a.lookUp("db")
		reads := a.calls("GetSecretValue")
		if got["value"] != step.want || got["versions"] != step.versions || reads != step.reads {
			t.Errorf("%s: got %v after %d reads; want %s in version %d after %d", step.name, got, reads, step.want, step.versions, step.reads)
		}
	}

	oneIsBad := []providers.Push{awsPush("user", "eve", ""), awsPush("key", "\xff", "")}
	awsWantError(t, pusher.PushProperties(t.Context(), oneIsBad), providers.Invalid, "not UTF-8")
	if got := a.lookUp("db"); got["versions"] != 2 {
		t.Errorf("a refused write left %v", got)
	}
}

func TestAWSDeletedPropertyStaysDeleted(t *testing.T) {
	a := newAWSAccount(t, awsCloud(t), api.AWSSecretsManager)
	user := awsPush("user", "ada", "")
	a.wantPushed(user, "value", `{"user":"ada"}`)
	a.deny("DeleteSecret")
	awsWantError(t, a.client().Delete(t.Context(), user.Destination), providers.PermissionDenied, "DeleteSecret")
	a.deny()
	providertest.Must(t, a.client().Delete(t.Context(), user.Destination))
	if got := a.lookUp("db"); got != nil {
		t.Errorf("the second attempt left %v", got)
	}
	a.wantPushed(awsPush("password", "p", ""), "value", `{"password":"p"}`)
}

func TestAWSPushesTagsWithoutAVersion(t *testing.T) {
	server := awsCloud(t)
	for _, service := range awsServices {
		a := newAWSAccount(t, server, service)
		a.wantPushed(awsPush("", "sensitive", `"tags":{"team":"red","env":"dev"}`), "tags", "map[env:dev managed-by:external-secrets team:red]")
		a.wantPushed(awsPush("", "sensitive", `"tags":{"team":"blue"}`), "tags", "map[managed-by:external-secrets team:blue]")
		a.wantPushed(awsPush("", "sensitive", ""), "tags", "map[managed-by:external-secrets team:blue]")
		a.wantPushed(awsPush("", "sensitive", `"description":"d"`), "versions", "1")
		a.wantPushed(awsPush("", "rotated", ""), "tags", "map[managed-by:external-secrets team:blue]")
	}
}

func TestAWSDoesNotBuildOnAStaleRead(t *testing.T) {
	server := awsCloud(t)
	for _, test := range []struct {
		service             string
		first, second, next providers.Push
		want                string
	}{
		{api.AWSSecretsManager, awsPush("a", "1", ""), awsPush("b", "2", ""), awsPush("c", "3", ""), `{"a":"1","b":"2","c":"3"}`},
		{api.AWSParameterStore, awsPush("", "one", ""), awsPush("", "two", ""), awsPush("", "one", ""), "one"},
	} {
		a := newAWSAccount(t, server, test.service)
		providertest.Must(t, a.client().Push(t.Context(), test.first))
		providertest.Must(t, a.client().Push(t.Context(), test.second))
		server.Lag(a.id, true)
		awsWantError(t, a.client().Push(t.Context(), test.next), providers.Unavailable, "last write")
		server.Lag(a.id, false)
		a.wantPushed(test.next, "value", test.want)
	}
}

func TestAWSReportsMetadataThatItLeavesOut(t *testing.T) {
	server := awsCloud(t)
	for _, test := range []struct{ service, settings, want string }{
		{api.AWSSecretsManager, `"description":"new"`, "description"},
		{api.AWSParameterStore, `"tier":{"policies":[]}`, "tier.policies"},
	} {
		a := newAWSAccount(t, server, test.service)
		a.wantPushed(awsPush("", "one", ""), "value", "one")
		var warning string
		push := awsPush("", "two", test.settings)
		push.Warn = func(message string) { warning = message }
		a.wantPushed(push, "value", "two")
		if !strings.Contains(warning, test.want) {
			t.Errorf("%s gave the warning %q", test.settings, warning)
		}
	}
}

func TestAWSParameterTypes(t *testing.T) {
	a := newAWSAccount(t, awsCloud(t), api.AWSParameterStore)
	plain := awsPush("", "one", "")
	a.wantPushed(plain, "type", "SecureString")
	a.wantPushed(awsPush("", "one", `"secretType":"String"`), "type", "String")
	plain.SecretKey = ""
	a.wantPushed(plain, "type", "String")
	a.wantPushed(plain, "value", `{"v":"b25l"}`)
	plain.Metadata = awsPush("", "", `"encodeAsDecoded":true`).Metadata
	a.wantPushed(plain, "value", `{"v":"one"}`)
}

func TestAWSRefusesBadPushes(t *testing.T) {
	server := awsCloud(t)
	const sm, ps = api.AWSSecretsManager, api.AWSParameterStore
	for _, c := range []struct {
		service string
		push    providers.Push
		class   providers.Class
		want    string
	}{
		{sm, awsPush("", "x", `"tags":{"managed-by":"me"}`), providers.InvalidSpec, "metadata.spec.tags"},
		{sm, awsPush("", "x", `"secretPushFormat":"text"`), providers.InvalidSpec, "secretPushFormat"},
		{sm, awsPush("", "x", `"secretType":"String"`), providers.InvalidSpec, "secretType"},
		{sm, awsPush("", "x", `"resourcePolicy":{"policySourceRef":{"kind":"ConfigMap","name":"absent","key":"k"}}`), providers.Invalid, "policySourceRef"},
		{sm, awsPush("key", "\xff", ""), providers.Invalid, "not UTF-8"},
		{sm, awsPush("", strings.Repeat("x", 65537), ""), providers.Invalid, "65537 bytes"},
		{ps, awsPush("", "x", `"secretType":"Secure"`), providers.InvalidSpec, "secretType"},
		{ps, awsPush("", "x", `"tier":{"type":"advanced"}`), providers.InvalidSpec, "tier.type"},
		{sm, awsPush("", "x", `"kmsKeyId":"alias/new"`), providers.Invalid, "kmsKeyId"},
		{ps, awsPush("", "x", `"secretType":"String","kmsKeyID":"alias/new"`), providers.InvalidSpec, "kmsKeyID"},
		{ps, awsPush("", "\xff", ""), providers.Invalid, "not UTF-8"},
		{ps, awsPush("", "", ""), providers.Invalid, "0 bytes"},
	} {
		a := newAWSAccount(t, server, c.service)
		a.put("db", &cloud.Entry{Value: "{}", Tags: map[string]string{providers.OwnerKey: providers.OwnerValue}})
		awsWantError(t, a.client().(providers.PushChecker).CheckPushes(t.Context(), []providers.Push{c.push}), c.class, c.want)
		awsWantError(t, a.client().Push(t.Context(), c.push), c.class, c.want)
		if got := a.lookUp("db"); got["versions"] != 1 {
			t.Errorf("%s: the secret became %v", c.want, got)
		}
	}
}
