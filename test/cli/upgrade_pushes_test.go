package cli

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"syncd/internal/providers"
	"syncd/internal/providers/infisical/infisicaltest"
	"syncd/test/bed"
	"syncd/test/cloud"
	"syncd/test/cluster"
)

// stricterPush is a PushSecret whose fate depends on the remote secret, or on its provider's rules for a value.
type stricterPush struct {
	name, store, updatePolicy string
	entries                   []string
	// refusal is in the error, and is empty if the push goes through.
	refusal string
}

var stricterPushes = []stricterPush{
	{"other-key", "sm", "Replace", []string{pushEntry("v", "remoteKey: ours", "kmsKeyId: alias/new")}, "name that one, or change it"},
	{"plain-parameter", "ps", "Replace", []string{pushEntry("v", "remoteKey: /plain", "kmsKeyID: alias/new")}, "set secretType to SecureString"},
	{"other-place", "regional", "Replace", []string{pushEntry("v", "remoteKey: ours", "replicationLocations: [europe-west9]")}, "push to another secret"},
	{"untagged", "sm", "IfNotExists", []string{pushEntry("v", "remoteKey: theirs, property: absent", "")}, "tag it managed-by"},
	{"untagged-parameter", "ps", "Replace", []string{pushEntry("v", "remoteKey: /theirs", "")}, "tag it managed-by"},
	{"unlabelled", "gcp", "IfNotExists", []string{pushEntry("v", "remoteKey: theirs, property: absent", "")}, "give it the label"},
	{"white-space", "remote", "Replace", []string{pushEntry("padded", "remoteKey: OUT", "")}, "trim or encode it"},
	{"rivals", "sm", "Replace", []string{pushEntry("v", "remoteKey: ours", "tags: {a: b}"), pushEntry("padded", "remoteKey: ours", "tags: {c: d}")}, "give each its own remoteKey"},
	{"present", "sm", "IfNotExists", []string{pushEntry("v", "remoteKey: theirs, property: user", "")}, ""},
	{"new-secret", "sm", "Replace", []string{pushEntry("v", "remoteKey: new", "kmsKeyId: alias/new")}, ""},
	{"new-parameter", "ps", "Replace", []string{pushEntry("v", "remoteKey: /new", "kmsKeyID: alias/new")}, ""},
	{"new-in-google", "gcp", "Replace", []string{pushEntry("v", "remoteKey: new", "")}, ""},
}

func pushEntry(key, remoteRef, settings string) string {
	match := fmt.Sprintf("match: {secretKey: %s, remoteRef: {%s}}", key, remoteRef)
	if settings == "" {
		return "{" + match + "}"
	}
	return fmt.Sprintf("{%s, metadata: {apiVersion: kubernetes.external-secrets.io/v1alpha1, kind: PushSecretMetadata, spec: {%s}}}", match, settings)
}

func (p stricterPush) manifest() string {
	return fmt.Sprintf("{kind: PushSecret, metadata: {name: %s}, spec: {secretStoreRefs: [{name: %s}], updatePolicy: %s, selector: {secret: {name: source}}, data: [%s]}}",
		p.name, p.store, p.updatePolicy, strings.Join(p.entries, ", "))
}

func TestDiffNamesThePushesThatTheDaemonRefuses(t *testing.T) {
	b := bed.New(t, bed.Options{})
	tenant := b.NewTenant()
	must(t, tenant.SetUp(t.Context()))
	owned := map[string]string{providers.OwnerKey: providers.OwnerValue}
	existing := map[string]*cloud.Entry{"ours": {Value: "old", Tags: owned}, "theirs": {Value: `{"user":"old"}`}}
	parameters := map[string]*cloud.Entry{"/plain": {Value: "old", Type: "String", Tags: owned}, "/theirs": {Value: "old"}}
	tenant.ChangeAWS(cloud.Change{Secrets: existing, Parameters: parameters})
	tenant.ChangeGCP(cloud.Change{Secrets: existing})
	openFake(t, tenant, infisicaltest.New())
	must(t, tenant.Apply(t.Context(), `{kind: Secret, metadata: {name: source}, stringData: {v: hush, padded: " hush "}}`))
	for _, store := range []string{"sm", "ps", "gcp"} {
		must(t, tenant.Apply(t.Context(), bed.StoreManifest("SecretStore", store, store)))
	}
	regional := strings.Replace(bed.StoreManifest("SecretStore", "regional", "gcp"), "projectID:", "location: europe-west1, projectID:", 1)
	must(t, tenant.Apply(t.Context(), regional))
	for _, push := range stricterPushes {
		must(t, tenant.Apply(t.Context(), push.manifest()))
	}

	result := runAlone(t, b.Env, "", "diff", "-A", "-o", "json").want(t, 1)
	result.without(t, "hush")
	var report struct {
		Stopped []struct{ Name, Error string }
	}
	must(t, json.Unmarshal([]byte(result.Stdout), &report))
	refusals := map[string]string{}
	for _, object := range report.Stopped {
		refusals[object.Name] = object.Error
	}
	statuses := cluster.Object{}
	for _, push := range stricterPushes {
		got, stopped := refusals[push.name]
		if stopped != (push.refusal != "") || !strings.Contains(got, push.refusal) {
			t.Errorf("%s: diff says %q, want %q", push.name, got, push.refusal)
		}
		ready := "True"
		if push.refusal != "" {
			ready = "False"
		}
		statuses["PushSecret/"+push.name] = cluster.Object{"ready": cluster.Object{"status": ready}}
	}
	for _, account := range []string{tenant.Account, tenant.Namespace} {
		if writes := b.Cloud.TakeWrites(account); len(writes) > 0 {
			t.Errorf("diff has written: %v", writes)
		}
	}

	daemon, err := b.Launch()
	must(t, err)
	must(t, daemon.AwaitReady(t.Context()))
	must(t, tenant.Await(t.Context(), 30*time.Second, statuses))
}

// The user's machine has no cloud identity, which says nothing about the daemon's.
func TestDiffStopsNoPushForWantOfLocalCredentials(t *testing.T) {
	b := bed.New(t, bed.Options{})
	tenant := b.NewTenant()
	must(t, tenant.SetUp(t.Context()))
	push := stricterPush{name: "out", store: "ambient", updatePolicy: "Replace", entries: []string{pushEntry("v", "remoteKey: out", "")}}
	must(t, tenant.Apply(t.Context(), push.manifest(), `{kind: Secret, metadata: {name: source}, stringData: {v: hush}}`,
		`{kind: SecretStore, metadata: {name: ambient}, spec: {provider: {aws: {service: SecretsManager, region: eu-west-1}}}}`))
	env := append(slices.Clone(b.Env), "AWS_WEB_IDENTITY_TOKEN_FILE="+filepath.Join(t.TempDir(), "absent"))
	runAlone(t, env, "", "doctor", "-n", tenant.Namespace, "ambient", "--allow-pod-identity=all").want(t, 1, "absent")
	runAlone(t, env, "", "diff", "-A", "--allow-pod-identity=all").want(t, 0)
}
