package kube

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

func TestJSONSourceListsInPages(t *testing.T) {
	t.Parallel()
	server := newAPIServer(t)
	cache := runCache(t, server.widgets().Watch(Scope{Selector: "shard=1"}).Cache)
	server.expect(allWidgets, "labelSelector=shard=1&limit=250").reply(widgetList("10", "second", widget("shop", "a", "1")))
	// With a selector, the server may send a page that is empty and yet not the last.
	server.expect(allWidgets, "continue=second&labelSelector=shard=1&limit=250").reply(widgetList("10", "third"))
	server.expect(allWidgets, "continue=third&labelSelector=shard=1&limit=250").reply(widgetList("10", "", widget("shop", "b", "2")))
	server.expect(allWidgets, "labelSelector=shard=1&resourceVersion=10&watch=true")
	waitForSync(t, cache.WaitForSync)
	cache.wantList("", "shop/a@1", "shop/b@2")
}

// The server here honours whatever limit it is asked for, so the test holds for any way to recover.
func TestAnExpiredContinueTokenLosesNoObject(t *testing.T) {
	t.Parallel()
	server := newAPIServer(t)
	cache := runCache(t, server.widgets().Watch(Scope{}).Cache)
	objects := make([]*unstructured.Unstructured, 2*pageSize+100)
	for i := range objects {
		objects[i] = widget("shop", strconv.Itoa(i), "1")
	}

	server.expect(allWidgets, "limit=250").reply(widgetList("10", "250", objects[:250]...))
	receive(t, server.callsTo(allWidgets), "the request for the second page").fail(expired())
	for {
		call := receive(t, server.callsTo(allWidgets), "a list or the watch")
		if call.query.Has("watch") {
			break
		}
		offset, _ := strconv.Atoi(call.query.Get("continue"))
		limit, _ := strconv.Atoi(call.query.Get("limit"))
		if rest := objects[offset:]; limit == 0 || len(rest) <= limit {
			call.reply(widgetList("20", "", rest...))
		} else {
			call.reply(widgetList("20", strconv.Itoa(offset+limit), rest[:limit]...))
		}
	}

	waitForSync(t, cache.WaitForSync)
	if got := len(cache.List("")); got != len(objects) {
		t.Errorf("the cache holds %d of %d objects", got, len(objects))
	}
}

func TestLargeObjectsAreListedInSmallPages(t *testing.T) {
	t.Parallel()
	server := newAPIServer(t)
	cache := runCache(t, server.widgets().Watch(Scope{}).Cache)
	large := func(name string, size int) *unstructured.Unstructured {
		object := widget("shop", name, "1")
		object.Object["data"] = strings.Repeat("x", size)
		return object
	}
	server.expect(allWidgets, "limit=250").reply(widgetList("10", "second", widget("shop", "a", "1")))
	server.expect(allWidgets, "continue=second&limit=250").reply(widgetList("10", "", large("b", maxPageBytes)))
	server.expect(allWidgets, "continue=second&limit=31").reply(widgetList("10", "third", large("b", maxPageBytes/2)))
	server.expect(allWidgets, "continue=third&limit=31").reply(widgetList("10", "fourth", widget("shop", "c", "1")))
	server.expect(allWidgets, "continue=fourth&limit=62").reply(widgetList("10", ""))
	waitForSync(t, cache.WaitForSync)
	cache.wantList("", "shop/a@1", "shop/b@1", "shop/c@1")
}

func TestSecretSourceKeepsOnlyWhatReduceMakes(t *testing.T) {
	t.Parallel()
	const path = "/api/v1/namespaces/shop/secrets"
	server := newAPIServer(t)
	countKeys := func(secret *corev1.Secret) *Object {
		return &Object{ObjectMeta: secret.ObjectMeta, Spec: TextOf(fmt.Append(nil, len(secret.Data)))}
	}
	cache := runCache(t, NewCache(SecretSource(server.client, Scope{Namespaces: []string{"shop"}, Selector: "managed=true"}, countKeys)))

	server.expect(path, "labelSelector=managed=true&limit=250").reply(secretList("10", "second", secretAt("a", "1")))
	server.expect(path, "continue=second&labelSelector=managed=true&limit=250").reply(secretList("10", "", secretAt("b", "2")))
	cache.wantChanges("found shop/a@1", "found shop/b@2")
	stream := server.expect(path, "labelSelector=managed=true&resourceVersion=10&watch=true")
	stream.send(watch.Modified, secretAt("b", "11"))
	cache.wantChanges("changed shop/b@2 to 11")
	for _, object := range cache.List("shop") {
		if object.Spec.String() != "1" {
			t.Errorf("%s was reduced to %q, want its number of keys", object.Name, object.Spec)
		}
	}

	stream.send(watch.Error, expired())
	server.expect(path, "labelSelector=managed=true&limit=250").reply(secretList("20", "", secretAt("b", "11")))
	cache.wantChanges("removed shop/a")
}

func TestEventDecoder(t *testing.T) {
	const added = `{"type":"ADDED","object":{"metadata":{"namespace":"shop","name":"a","resourceVersion":"1"},"spec":{"size":1}}}` + "\n"
	padded := func(size int) string {
		return strings.Replace(added, `"spec"`, `"pad":"`+strings.Repeat("x", size)+`","spec"`, 1)
	}
	for _, test := range []struct {
		name, stream string
		want         []string
		wantErr      string
	}{
		{name: "an empty stream", wantErr: "EOF"},
		{name: "two events", stream: added + added, want: []string{"ADDED shop/a@1", "ADDED shop/a@1"}, wantErr: "EOF"},
		{name: "no newline after the last event", stream: strings.TrimSpace(added), want: []string{"ADDED shop/a@1"}, wantErr: "EOF"},
		{name: "a cut in mid-line", stream: added + added[:60], want: []string{"ADDED shop/a@1"}, wantErr: "unexpected EOF"},
		{name: "an event larger than the first buffer", stream: padded(2 << 20), want: []string{"ADDED shop/a@1"}, wantErr: "EOF"},
		{name: "an event beyond the limit", stream: padded(maxEvent), wantErr: "bufio.Scanner: token too long"},
		{
			name:    "the type after the object",
			stream:  `{"object":{"type":"ERROR","metadata":{"namespace":"shop","name":"a","resourceVersion":"2"}},"type":"DELETED"}`,
			want:    []string{"DELETED shop/a@2"},
			wantErr: "EOF",
		},
		{
			name:    "a bookmark",
			stream:  `{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"7"}}}`,
			want:    []string{"BOOKMARK /@7"},
			wantErr: "EOF",
		},
		{
			name:    "an error event",
			stream:  `{"type":"ERROR","object":{"kind":"Status","status":"Failure","reason":"Expired","code":410}}`,
			want:    []string{"ERROR 410 Expired"},
			wantErr: "EOF",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, err := decodeAll(test.stream)
			if !slices.Equal(got, test.want) || err.Error() != test.wantErr {
				t.Errorf("got %q and then %v, want %q and then %s", got, err, test.want, test.wantErr)
			}
		})
	}
}

// decodeAll describes the events of a stream, and returns the error that ends it.
func decodeAll(stream string) (events []string, err error) {
	decoder := newEventDecoder(io.NopCloser(strings.NewReader(stream)), decodeObject)
	defer decoder.Close()
	for {
		eventType, object, err := decoder.Decode()
		if err != nil {
			return events, err
		}
		if status, ok := object.(*metav1.Status); ok {
			events = append(events, fmt.Sprintf("%s %d %s", eventType, status.Code, status.Reason))
		} else {
			events = append(events, fmt.Sprintf("%s %s", eventType, describeObject(object.(*Object))))
		}
	}
}

func TestAnObjectKeepsSpecAndStatusButNotManagedFields(t *testing.T) {
	const line = `{"type":"ADDED","object":{"metadata":{"name":"a","managedFields":[{"manager":"kubectl"}]},"spec":{"size":1},"status":{"ok":true}}}`
	_, decoded, err := newEventDecoder(io.NopCloser(strings.NewReader(line)), decodeObject).Decode()
	if err != nil {
		t.Fatal(err)
	}
	object := decoded.(*Object)
	if object.Spec.String() != `{"size":1}` || object.Status.String() != `{"ok":true}` || object.ManagedFields != nil {
		t.Errorf("got the spec %s, the status %s and the managed fields %v", object.Spec, object.Status, object.ManagedFields)
	}
}

func TestEach(t *testing.T) {
	t.Parallel()
	errStop := errors.New("stop")
	lastPage := func(c *call) { c.reply(widgetList("10", "", widget("shop", "c", "3"))) }
	succeeded := func(err error) bool { return err == nil }
	for _, test := range []struct {
		name, namespace, path string
		// secondPage is nil if no second page may be asked for.
		secondPage func(*call)
		stopAt     string
		want       []string
		wantErr    func(error) bool
	}{
		{name: "all namespaces", path: allWidgets, secondPage: lastPage, want: []string{"a", "b", "c"}, wantErr: succeeded},
		{name: "one namespace", namespace: "shop", path: widgetsIn("shop"), secondPage: lastPage, want: []string{"a", "b", "c"}, wantErr: succeeded},
		{name: "the visitor fails", path: allWidgets, stopAt: "a", want: []string{"a"}, wantErr: func(err error) bool { return errors.Is(err, errStop) }},
		{name: "the token expires", path: allWidgets, secondPage: func(c *call) { c.fail(expired()) }, want: []string{"a", "b"}, wantErr: apierrors.IsResourceExpired},
	} {
		t.Run(test.name, func(t *testing.T) {
			server := newAPIServer(t)
			var visited []string
			result := make(chan error, 1)
			go func() {
				result <- server.widgets().Each(t.Context(), test.namespace, func(object *Object) error {
					visited = append(visited, object.Name)
					if object.Name == test.stopAt {
						return errStop
					}
					return nil
				})
			}()
			server.expect(test.path, "limit=250").reply(widgetList("10", "second", widget("shop", "a", "1"), widget("shop", "b", "2")))
			if test.secondPage != nil {
				test.secondPage(server.expect(test.path, "continue=second&limit=250"))
			}
			err := receive(t, result, "Each to return")
			if !test.wantErr(err) || !slices.Equal(visited, test.want) {
				t.Errorf("visited %q and got %v, want %q", visited, err, test.want)
			}
		})
	}
}

func TestANamespaceThatIsNamedTwiceIsWatchedOnce(t *testing.T) {
	got := Scope{Namespaces: []string{"b", "a", "b"}}.namespaces(true)
	if !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
}
