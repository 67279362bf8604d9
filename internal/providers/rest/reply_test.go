package rest_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"syncd/internal/providers"
	"syncd/internal/providers/providertest"
	"syncd/internal/providers/rest"
)

// endlessly writes until the client hangs up.
func endlessly(w io.Writer) {
	for chunk := make([]byte, 1<<16); ; {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}

func TestRepliesAreBounded(t *testing.T) {
	for want, server := range map[string]http.HandlerFunc{
		"List: the reply exceeds the limit of 8 MiB": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			compressed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			_, _ = compressed.Write(make([]byte, 2*rest.MaxReply))
			_ = compressed.Close()
		},
		"List: the JSON exceeds the limit": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "[", strings.Repeat("{},", 100_000), "{}]")
		},
		"List: 403 Forbidden": func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusForbidden)
			endlessly(w)
		},
		"cannot reach s.test": func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Filler"] = make([]string, 50_000)
			fmt.Fprint(w, "[]")
		},
	} {
		env := providertest.NewEnv(&providertest.Cluster{}, providertest.Proxy(t, server))
		client, err := rest.New(env, "Test", "https://s.test", providers.TLS{})
		if err != nil {
			t.Fatal(err)
		}
		var items []struct{ Name string }
		if _, err := client.Do(t.Context(), rest.Request{Call: "List"}, &items); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRetryAfterTakesOnlySeconds(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"120":                           2 * time.Minute,
		"":                              0,
		"1m":                            0,
		"-5":                            0,
		"99999999999999":                0,
		"Wed, 21 Oct 2026 07:28:00 GMT": 0,
	} {
		if got := rest.RetryAfter(http.Header{"Retry-After": {value}}); got != want {
			t.Errorf("%q gives %s, want %s", value, got, want)
		}
	}
}
