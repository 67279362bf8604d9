package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/test/bed"
	"syncd/test/cloud"
	"syncd/test/process"
)

// listener is a daemon with every source of change events on.
type listener struct {
	*daemon
	endpoint     bed.Endpoint
	queue        motoQueue
	subscription *cloud.Subscription
}

func TestChangeEvents(t *testing.T) {
	endpoint, err := shared.Use(t).NewEndpoint()
	if err != nil {
		t.Fatal(err)
	}
	l := listener{endpoint: endpoint, queue: newMotoQueue(t), subscription: shared.Cloud.Subscribe("projects/home/subscriptions/changes")}
	l.daemon = startDaemon(t, append(endpoint.Flags, "--events-sqs-queue-url="+queueURL, "--events-pubsub-subscription="+l.subscription.Name)...)
	t.Run("after a restart", l.reachesObjectsThatHaveNotSynced)
	for name, test := range map[string]func(*testing.T){
		"SQS": l.readsSQS, "PubSub": l.readsPubSub, "refusals": l.refuses,
		"policies": l.respectsPolicies, "window": l.waitsForTheWindow, "lagging read": l.readsAgain,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// reader is an hourly ExternalSecret with one key, and further fields of its spec.
func reader(name, store, key, more string) string {
	return fmt.Sprintf("{kind: ExternalSecret, metadata: {name: %s}, spec: {refreshInterval: 1h, secretStoreRef: {name: %s}, data: [{secretKey: k, remoteRef: {key: '%s'}}], %s}}",
		name, store, key, more)
}

// holding is an expectation that each of the Secrets has that value.
func holding(value string, names ...string) string {
	var all []string
	for _, name := range names {
		all = append(all, fmt.Sprintf("Secret/%s: {data: {k: %s}}, ExternalSecret/%[1]s: {ready: {status: 'True'}}", name, value))
	}
	return strings.Join(all, ", ")
}

func (l listener) step(t *testing.T, tenant *bed.Tenant, format string, args ...any) {
	t.Helper()
	l.play(t, tenant, "[{"+fmt.Sprintf(format, args...)+"}]")
}

func (l listener) announce(t *testing.T, key string) {
	t.Helper()
	if status, reply, err := l.endpoint.Post(t.Context(), bed.EventToken, `{"provider":"aws","key":"`+key+`"}`); status != http.StatusAccepted {
		t.Fatalf("announcing %s: %d %s %v", key, status, reply, err)
	}
}

func await(t *testing.T, check func() error) {
	t.Helper()
	if err := process.Eventually(t.Context(), time.Minute, check); err != nil {
		t.Fatal(err)
	}
}

// awaitCount waits until a series has reached a value.
func (l listener) awaitCount(t *testing.T, series string, least float64) {
	t.Helper()
	await(t, func() error {
		page, err := process.Get(t.Context(), l.MetricsURL)
		if err != nil {
			return err
		}
		_, rest, _ := strings.Cut(page, "\n"+series+" ")
		text, _, _ := strings.Cut(rest, "\n")
		if value, _ := strconv.ParseFloat(text, 64); value < least {
			return fmt.Errorf("%s is %q, want at least %v", series, text, least)
		}
		return nil
	})
}

func (l listener) awaitResults(t *testing.T, source string, least map[string]float64) {
	t.Helper()
	for result, count := range least {
		l.awaitCount(t, fmt.Sprintf("syncd_change_events_total{result=%q,source=%q}", result, source), count)
	}
}

func (l listener) reachesObjectsThatHaveNotSynced(t *testing.T) {
	tenant := newTenant(t, "sm")
	l.step(t, tenant, "aws: {secrets: {restarted: one}}, apply: [%s], expect: {%s}", reader("app", "sm", "restarted", ""), holding("one", "app"))
	l.step(t, tenant, "controller: restart, aws: {secrets: {restarted: two}}, hold: 0.5, expect: {%s}", holding("one", "app"))
	l.announce(t, "restarted")
	l.step(t, tenant, "expect: {%s}", holding("two", "app"))
}

func (l listener) refuses(t *testing.T) {
	tenant := newTenant(t, "sm")
	l.step(t, tenant, "aws: {secrets: {guarded: one}}, apply: [%s], expect: {%s}", reader("app", "sm", "guarded", ""), holding("one", "app"))
	l.step(t, tenant, "aws: {secrets: {guarded: two}}")
	const event = `{"provider":"aws","key":"guarded"}`
	post := func(token, body string, want int) string {
		t.Helper()
		status, reply, err := l.endpoint.Post(t.Context(), token, body)
		if status != want {
			t.Errorf("%.60s: %d %s %v, want %d", body, status, reply, err, want)
		}
		return reply
	}
	post("", event, http.StatusUnauthorized)
	post(bed.EventToken+"x", event, http.StatusUnauthorized)
	post(bed.EventToken, event+strings.Repeat(" ", 64<<10), http.StatusRequestEntityTooLarge)
	post(bed.EventToken, event[1:], http.StatusBadRequest)
	post(bed.EventToken, `{"provider":"amazon","key":"guarded"}`, http.StatusBadRequest)
	unused := post(bed.EventToken, `{"provider":"aws","region":"sa-east-1","key":"guarded"}`, http.StatusAccepted)
	l.step(t, tenant, "hold: 1, expect: {%s}, hidden: [%s]", holding("one", "app"), bed.EventToken)
	if used := post(bed.EventToken, event, http.StatusAccepted); used != unused {
		t.Errorf("the reply for a key in use is %q, and for another %q", used, unused)
	}
	l.step(t, tenant, "expect: {%s}", holding("two", "app"))
	l.awaitResults(t, "http", map[string]float64{"unauthorized": 2, "oversized": 1, "malformed": 1, "unknown": 1, "unmatched": 1, "matched": 1})
}

func (l listener) respectsPolicies(t *testing.T) {
	tenant := newTenant(t, "sm")
	objects := []string{
		"{kind: Password, metadata: {name: made}, spec: {length: 20}}",
		reader("periodic", "sm", "policed", ""),
		reader("on-change", "sm", "policed", "refreshPolicy: OnChange"),
		reader("once", "sm", "policed", "refreshPolicy: CreatedOnce"),
		reader("generating", "sm", "policed", "dataFrom: [{sourceRef: {generatorRef: {kind: Password, name: made}}}]"),
		reader("random", "sm", "policed", "target: {template: {data: {k: '{{ randAlpha 20 }}'}}}"),
	}
	l.step(t, tenant, "aws: {secrets: {policed: one}}, apply: [%s], expect: {%s, ExternalSecret/generating: {ready: {status: 'True'}}, ExternalSecret/random: {ready: {status: 'True'}}}",
		strings.Join(objects, ", "), holding("one", "periodic", "on-change", "once"))
	left := []string{"Secret/on-change", "Secret/once", "Secret/random"}
	generating := func() (fetched, password string) {
		secret, err := tenant.Bed.Typed.CoreV1().Secrets(tenant.Namespace).Get(t.Context(), "generating", metav1.GetOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return string(secret.Data["k"]), string(secret.Data["password"])
	}
	_, first := generating()
	l.leavesAlone(t, tenant, left, func() {
		l.step(t, tenant, "aws: {secrets: {policed: two}}")
		l.announce(t, "policed")
		l.step(t, tenant, "hold: 1, expect: {%s}", holding("two", "periodic"))
	})
	if fetched, password := generating(); fetched != "two" || password != first {
		t.Errorf("beside a generator the fetched key is %q, want two; the password has stayed: %t", fetched, password == first)
	}
}

// leavesAlone fails if any of the objects is written while act runs.
func (l listener) leavesAlone(t *testing.T, tenant *bed.Tenant, refs []string, act func()) {
	t.Helper()
	read := func() string {
		found, err := versions(t.Context(), tenant, refs)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(found)
	}
	before := read()
	act()
	if read() != before {
		t.Errorf("versions went from %s to %s", before, read())
	}
}

func (l listener) waitsForTheWindow(t *testing.T) {
	tenant := newTenant(t, "sm")
	start := time.Now().Truncate(time.Minute)
	length := time.Since(start).Round(time.Second) + 6*time.Second
	windows := fmt.Sprintf("syncWindows: {kind: deny, windows: [{schedule: '%d * * * *', duration: %s}]}", start.Minute(), length)
	l.step(t, tenant, "aws: {secrets: {frozen: one}}, apply: [%s], expect: {%s}", reader("app", "sm", "frozen", windows), holding("one", "app"))
	l.step(t, tenant, "aws: {secrets: {frozen: two}}")
	l.announce(t, "frozen")
	l.step(t, tenant, "expect: {%s}", holding("two", "app"))
	if early := time.Until(start.Add(length)); early > 0 {
		t.Errorf("the Secret changed %s before the window let it", early)
	}
}

// readsAgain announces a change that the service shows only after the first read.
func (l listener) readsAgain(t *testing.T) {
	tenant := newTenant(t, "sm")
	l.step(t, tenant, "aws: {secrets: {lagging: one}}, apply: [%s], expect: {%s}", reader("app", "sm", "lagging", ""), holding("one", "app"))
	before := tenant.Calls()
	l.announce(t, "lagging")
	await(t, func() error {
		if made := tenant.Calls().Since(before); made["GetSecretValue"]+made["BatchGetSecretValue"] == 0 {
			return fmt.Errorf("the event has caused no read: %v", made)
		}
		return nil
	})
	l.step(t, tenant, "aws: {secrets: {lagging: two}}, expect: {%s}", holding("two", "app"))
}

func (l listener) readsPubSub(t *testing.T) {
	tenant := newTenant(t, "gcp")
	l.step(t, tenant, "gcp: {secrets: {announced: one, quiet: one}}, apply: [%s, %s], expect: {%s}",
		reader("app", "gcp", "announced", ""), reader("other", "gcp", "quiet", ""), holding("one", "app", "other"))
	l.subscription.Refuse(http.StatusForbidden)
	l.awaitCount(t, `syncd_change_event_errors_total{source="pubsub"}`, 1)

	const name = "projects/555000111222/secrets/announced"
	messages := []cloud.Message{
		{Data: make([]byte, 9<<20)},
		{Attributes: map[string]string{"eventType": "TOPIC_CONFIGURED"}},
		{Attributes: map[string]string{"eventType": "SECRET_DELETE", "secretId": "announced"}},
	}
	for range 10_000 {
		messages = append(messages, cloud.Message{Data: []byte("{}"), Attributes: map[string]string{
			"eventType": "SECRET_VERSION_ADD", "dataFormat": "JSON_API_V1", "secretId": name, "versionId": name + "/versions/2",
		}})
	}
	before := tenant.Calls()
	l.step(t, tenant, "gcp: {secrets: {announced: two, quiet: two}}")
	l.subscription.Publish(messages...)
	l.subscription.Refuse(0)
	await(t, func() error {
		if left := l.subscription.Backlog(); left > 0 {
			return fmt.Errorf("%d messages are not acknowledged", left)
		}
		return nil
	})
	l.step(t, tenant, "hold: 3, expect: {%s, %s}", holding("two", "app"), holding("one", "other"))
	reads := tenant.Calls().Since(before)["AccessSecretVersion"]
	t.Logf("10,000 duplicates caused %d reads", reads)
	if reads < 1 || reads > 6 {
		t.Error("want 1 to 6")
	}
	l.awaitResults(t, "pubsub", map[string]float64{"unknown": 1, "ignored": 1, "malformed": 1, "matched": 1, "duplicate": 9900})
}
