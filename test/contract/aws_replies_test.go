package contract

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
	"syncd/test/cloud"
)

// awsAnswer gives some actions of Secrets Manager a fixed reply, for states that the fake server does not have.
func awsAnswer(server *cloud.Cloud, replies map[string]string) {
	server.Handle("secretsmanager."+cloud.DefaultRegion+".amazonaws.com", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		if reply, ok := replies[action]; ok {
			_, _ = fmt.Fprint(w, reply)
			return
		}
		server.ServeHTTP(w, r)
	}))
}

func TestAWSStopsBatchingWhatOnlyABatchIsDenied(t *testing.T) {
	a := newAWSAccount(t, awsCloud(t), api.AWSSecretsManager)
	clock := clocktesting.NewFakePassiveClock(time.Now())
	a.env.Clock = clock
	a.put("staged", &cloud.Entry{Value: "x"})
	a.deny("GetSecretValue:closed")
	awsAnswer(a.cloud, map[string]string{"BatchGetSecretValue": `{"Errors":[{"SecretId":"staged","ErrorCode":"AccessDeniedException"},
		{"SecretId":"closed","ErrorCode":"AccessDeniedException"},{"SecretId":"absent","ErrorCode":"ResourceNotFoundException"}]}`})
	client := a.client()
	refs := []providers.Ref{{Key: "staged"}, {Key: "closed"}, {Key: "absent"}}
	_, err := client.GetBatch(t.Context(), refs)
	providertest.Must(t, err)
	for _, ref := range refs {
		_, err := client.Get(t.Context(), ref)
		if worksAlone := err == nil; worksAlone != (ref.Key == "staged") || client.Batchable(ref) == worksAlone {
			t.Errorf("%s gave %v, and that it can be batched is %t", ref.Key, err, client.Batchable(ref))
		}
	}
	clock.SetTime(clock.Now().Add(time.Hour))
	if !client.Batchable(refs[0]) {
		t.Error("the batch is never tried again")
	}
}

func TestAWSReportsAFailedReplica(t *testing.T) {
	const (
		failed = `"ReplicationStatus":[{"Region":"us-east-2","Status":"Failed","StatusMessage":"The name is taken."}]`
		wanted = `"replicationLocations":["us-east-2"]`
	)
	server := awsCloud(t)
	for _, action := range []string{"CreateSecret", "ReplicateSecretToRegions", "DescribeSecret"} {
		a := newAWSAccount(t, server, api.AWSSecretsManager)
		awsAnswer(server, nil)
		arn := "new"
		if action != "CreateSecret" {
			providertest.Must(t, a.client().Push(t.Context(), awsPush("", "one", "")))
			located, err := a.client().Locate(t.Context(), providers.Destination{Key: "db"})
			providertest.Must(t, err)
			arn = located
		}
		awsAnswer(server, map[string]string{action: fmt.Sprintf(`{"ARN":%q,"Tags":[{"Key":"managed-by","Value":"external-secrets"}],%s}`, arn, failed)})
		if action == "DescribeSecret" {
			err := a.client().(providers.PushChecker).CheckPushes(t.Context(), []providers.Push{awsPush("", "two", wanted)})
			awsWantError(t, err, providers.Invalid, "the replica in us-east-2 has failed")
		}
		awsWantError(t, a.client().Push(t.Context(), awsPush("", "two", wanted)), providers.Invalid, "the replica in us-east-2 has failed: The name is taken;")
		if action != "CreateSecret" && a.lookUp("db")["versions"] != 2 {
			t.Errorf("%s: the value was not written", action)
		}
	}
}
