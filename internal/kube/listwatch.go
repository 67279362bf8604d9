package kube

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// Scope is the part of a cluster that a daemon watches.
type Scope struct {
	Namespaces []string // all, if empty
	Selector   string   // a label selector
}

// Covers reports whether a namespace is among those watched.
func (s Scope) Covers(namespace string) bool {
	return len(s.Namespaces) == 0 || slices.Contains(s.Namespaces, namespace)
}

// namespaces gives what to watch, each once. The empty name stands for all.
func (s Scope) namespaces(namespaced bool) []string {
	if len(s.Namespaces) == 0 || !namespaced {
		return []string{metav1.NamespaceAll}
	}
	return slices.Compact(slices.Sorted(slices.Values(s.Namespaces)))
}

// withOptions puts the options of a list or a watch into a request's query.
func withOptions(request *rest.Request, selector string, options metav1.ListOptions) *rest.Request {
	options.LabelSelector = selector
	return request.SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// JSONSource lists and watches a kind, decoding each object as a Wire and keeping what reduce makes of it.
// Bookmarks pass through reduce too, so it must keep the resource version, and the annotation
// metav1.InitialEventsAnnotationKey, which marks the end of a streamed list.
func JSONSource[Wire any, T Cached](resource *Resource, scope Scope, reduce func(*Wire) T) Source[T] {
	return jsonSource(resource, scope, func(text gjson.Result) (none T, _ error) {
		var wire Wire
		if err := json.Unmarshal([]byte(text.Raw), &wire); err != nil {
			return none, err
		}
		return reduce(&wire), nil
	})
}

// decodeFunc makes what a cache keeps of an object. It must not keep any part of the text itself.
type decodeFunc[T Cached] func(gjson.Result) (T, error)

func jsonSource[T Cached](resource *Resource, scope Scope, decode decodeFunc[T]) Source[T] {
	var source Source[T]
	namespaces := scope.namespaces(resource.Namespaced)
	failures := newWatchFailures(namespaces)
	for _, namespace := range namespaces {
		listWatch := &cache.ListWatch{
			ListWithContextFunc: listReduced(jsonPages(resource, namespace, scope.Selector, decode), func(item *T) T { return *item }),
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				request := withOptions(resource.Request("GET", Key{Namespace: namespace}), scope.Selector, options)
				stream, err := request.Stream(ctx)
				if err != nil {
					return nil, err
				}
				reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, "GET", "ClientWatchDecoding")
				return watch.NewStreamWatcher(newEventDecoder(stream, decode), reporter), nil
			},
		}
		source.watches = append(source.watches, &monitoredWatch{ListWatch: listWatch, resource: resource.Plural, namespace: namespace, failures: failures})
	}
	return source
}

// SecretSource lists and watches Secrets, and keeps what reduce makes of each as it arrives.
// The same holds for reduce as with JSONSource.
func SecretSource[T Cached](client *Client, scope Scope, reduce func(*corev1.Secret) T) Source[T] {
	reduceEvent := func(object runtime.Object) runtime.Object {
		if whole, ok := object.(*corev1.Secret); ok {
			return reduce(whole)
		}
		return object
	}
	var source Source[T]
	namespaces := scope.namespaces(true)
	failures := newWatchFailures(namespaces)
	for _, namespace := range namespaces {
		request := func(options metav1.ListOptions) *rest.Request {
			return withOptions(client.CoreRequest("GET", "secrets", Key{Namespace: namespace}), scope.Selector, options)
		}
		nextPage := func(ctx context.Context, options metav1.ListOptions) (page[corev1.Secret], error) {
			var list corev1.SecretList
			body, err := readPage(ctx, request(options))
			if err == nil {
				err = runtime.DecodeInto(client.decoder, body, &list)
			}
			return page[corev1.Secret]{Metadata: list.ListMeta, Items: list.Items, bytes: len(body)}, err
		}
		listWatch := &cache.ListWatch{
			ListWithContextFunc: listReduced(nextPage, reduce),
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return request(options).Watch(ctx)
			},
		}
		source.watches = append(source.watches, &monitoredWatch{ListWatch: listWatch, reduce: reduceEvent, resource: "secrets", namespace: namespace, failures: failures})
	}
	return source
}

// eventDecoder reads a JSON watch, which has one event on each line. client-go's own decoder
// parses each event five times, which would take most of the time of a restart.
type eventDecoder[T Cached] struct {
	stream io.Closer
	lines  *bufio.Scanner
	decode decodeFunc[T]
}

// maxEvent is well above the largest object that etcd stores.
const maxEvent = 16 << 20

func newEventDecoder[T Cached](stream io.ReadCloser, decode decodeFunc[T]) watch.Decoder {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxEvent)
	return &eventDecoder[T]{stream: stream, lines: lines, decode: decode}
}

func (d *eventDecoder[T]) Close() { _ = d.stream.Close() }

func (d *eventDecoder[T]) Decode() (watch.EventType, runtime.Object, error) {
	if !d.lines.Scan() {
		return "", nil, cmp.Or(d.lines.Err(), io.EOF)
	}
	event, err := parse(d.lines.Bytes())
	if err != nil {
		// The stream was cut in mid-line. The watch resumes after the last whole event.
		return "", nil, io.ErrUnexpectedEOF
	}
	eventType := watch.EventType(strings.Clone(event.Get("type").Str))
	if eventType == watch.Error {
		var status metav1.Status
		err := json.Unmarshal([]byte(event.Get("object").Raw), &status)
		return eventType, &status, err
	}
	object, err := d.decode(event.Get("object"))
	if err != nil {
		return "", nil, io.ErrUnexpectedEOF
	}
	return eventType, object, nil
}
