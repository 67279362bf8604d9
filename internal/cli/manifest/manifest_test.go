package manifest

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	clean     = "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata:\n  name: a/b\nspec:\n  data:\n  - tls.crt: é\n"
	cleanJSON = `{"apiVersion":"external-secrets.io/v1","kind":"ExternalSecret","metadata":{"name":"a/b"},"spec":{"data":[{"tls.crt":"é"}]}}`
)

func parse(t *testing.T, text string) *Set {
	t.Helper()
	set, err := Read([]string{"-"}, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, test := range map[string]struct {
		text string
		line int
	}{
		"clean":     {clean, 7},
		"CRLF":      {strings.ReplaceAll("---\n"+clean+"---\n", "\n", "\r\n"), 8},
		"BOM":       {"\ufeff---\n" + clean, 8},
		"UTF-16":    {utf16, 7},
		"empty":     {"# top\n--- # next\n\n---\nnull\n---\n" + clean + "...\n---", 13},
		"merge key": {strings.Replace(clean, "- tls.crt: é", "- <<: &shared\n      tls.crt: é\n    <<: *shared", 1), 8},
		"List":      {"kind: List\nitems:\n- " + strings.ReplaceAll(clean, "\n", "\n  "), 9},
		"JSON":      {"\n" + strings.NewReplacer(",", ",\n\t", "/", `\/`, "é", `\u00e9`).Replace(cleanJSON), 5},
		"JSON List": {"{\"kind\":\"List\",\"items\":[]}\n{\"kind\":\"List\",\"items\":[\n" + cleanJSON + "]}", 3},
	} {
		set := parse(t, test.text)
		if len(set.Errors) > 0 || len(set.Documents) != 1 {
			t.Errorf("%s: %d documents, and %v", name, len(set.Documents), set.Errors)
			continue
		}
		document := set.Documents[0]
		if string(document.JSON) != cleanJSON || document.Group() != "external-secrets.io" || document.Version() != "v1" {
			t.Errorf("%s: got %s", name, document.JSON)
		}
		for _, field := range []string{"spec.data[0].tls.crt", `spec.data[0]["tls.crt"]: a cause`, "spec.data[0][tls.crt].absent"} {
			if line := document.LineOf(field); line != test.line {
				t.Errorf("%s: %s is on line %d, want %d", name, field, line, test.line)
			}
		}
	}
}

func TestValuesAreThoseOfKubectl(t *testing.T) {
	document := parse(t, "a: no\nb: 010\nc: 2024-01-02\nd: 1\nd: 2\n").Documents[0]
	if got, want := string(document.JSON), `{"a":false,"b":8,"c":"2024-01-02","d":2}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if diff := cmp.Diff([]Key{{"d", 5}}, document.Repeated); diff != "" {
		t.Error(diff)
	}
}

func TestABrokenDocumentHidesNoOther(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for text, want := range map[string]string{
		"a: b\n\tc: d":                ":10: not valid YAML",
		"a:\n\tb: c":                  "line 10 has a tab",
		"a: b\nc:\u00a0d\ne: f":       "line 10 has a no-break space",
		"a: {{ .password }}":          ":9: a value that begins with {{ must be in quotes",
		"a: {{ .Values.name }}":       "is a template",
		"{{- if .x }}\na: b\n{{end}}": "is a template",
		"a:\n\u00a0\u00a0b: c":        ":10: this line is indented with no-break spaces",
		"a: b\n<<<<<<< HEAD\nc: d":    "line 10 has the marker of a merge conflict",
		clean + clean:                 ":16: a second object begins here",
		"a: !!int private":            "cannot decode !!str as a !!int",
		"~: private":                  "a key must be text",
		"a: &a [*a]":                  "inside its own anchor",
		"a: b\n--- {c: d}":            "a second document",
		bomb:                          "aliases add more than 8 MiB",
		strings.Repeat("- ", 200):     "nest more than 100 deep",
	} {
		set := parse(t, clean+"---\n"+text+"\n---\n"+clean)
		if len(set.Documents) != 2 || len(set.Errors) != 1 || !strings.Contains(set.Errors[0].Error(), want) {
			t.Errorf("%.30q: %d documents and %v, want 2 and %q", text, len(set.Documents), set.Errors, want)
		}
	}
}

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestLimitsOfAFile(t *testing.T) {
	for want, stream := range map[string]io.Reader{
		"more than 64 MiB":   endless{},
		"more than 100 deep": strings.NewReader(strings.Repeat(`{"a":`, 5000) + "1" + strings.Repeat("}", 5000)),
	} {
		if set, err := Read([]string{"-"}, stream); err != nil || !strings.Contains(fmt.Sprint(set.Errors), want) {
			t.Errorf("got %v and %v, want %q", set, err, want)
		}
	}
}

func TestFolders(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"a.yaml", "b/c.YML", "d.json", "notes.txt", ".git/e.yaml", "._a.yaml"} {
		path := filepath.Join(root, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(cleanJSON), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"absent.yaml": "absent", "loop.yaml": "loop.yaml", "through.yaml": "a.yaml/x", "z.yaml": "a.yaml"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	set, err := Read([]string{root, filepath.Join(root, "a.yaml")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var files []string
	for _, document := range set.Documents {
		files = append(files, strings.TrimPrefix(document.File, root))
	}
	if diff := cmp.Diff([]string{"/a.yaml", "/b/c.YML", "/d.json"}, files); diff != "" {
		t.Error(diff)
	}
	if _, err := Read([]string{filepath.Join(root, "absent")}, nil); !os.IsNotExist(err) {
		t.Errorf("an absent path gave %v", err)
	}
}
