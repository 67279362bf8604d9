package secret

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sampleJSON = `{"text":"a\n\u00e9","int":1234567890123456789,"bool":true,"float":1.50,"exp":1e3,"null":null,
	"object":{ "x": 1 },"list":[{"n":"x","v":1}, {"n":"y","v":2}],"a.b":1,"a":{"b":2},"tls.d":{"key":"k"},"me@example.com":"mail"}`

var sampleProperties = map[string]string{
	"text": "a\né", "int": "1234567890123456789", "bool": "true", "float": "1.5", "exp": "1000", "null": "",
	"object": `{ "x": 1 }`, "object.x": "1", "a.b": "1", `tls\.d.key`: "k", "me@example.com": "mail",
	"list.1.n": "y", "list.#": "2", `list.#(n=="y").v`: "2", "list.#.v": "[1,2]", "b*l": "true",
	"object|@ugly": `{"x":1}`, "a|@pretty": "{\n  \"b\": 2\n}\n", "{bool,exp}": `{"bool":true,"exp":1e3}`,
}

func TestPropertyByJSONType(t *testing.T) {
	for name, want := range sampleProperties {
		if got, err := (&Document{Value: Value(sampleJSON)}).Property(name); string(got) != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, string(got), err, want)
		}
	}
}

func TestLookups(t *testing.T) {
	const missing = "(missing)"
	both := Value(`{"a.b":1,"a":{"b":2},"c.d":3}`)
	fields := Map{"f.g": Value("exact"), "f": Value(`{"g":1,"h":2}`)}
	for _, test := range []struct {
		doc            Document
		property, want string
	}{
		{Document{Value: both, Lookup: PathThenLiteral}, "a.b", "1"},
		{Document{Value: both, Lookup: PathThenLiteral}, "c.d", "3"},
		{Document{Value: both, Lookup: PathOnly}, "c.d", "3"},
		{Document{Value: both, Lookup: FieldsOnly}, "a", missing},
		{Document{Value: Value("x"), Lookup: IgnoreProperty}, "a", "x"},
		{Document{Fields: fields, Lookup: FieldThenPath}, "f.g", "exact"},
		{Document{Fields: fields, Lookup: FieldThenPath}, "f.h", "2"},
		{Document{Fields: fields, Lookup: FieldThenPath}, "absent.!true", missing},
		{Document{Value: Value(`text {"a":1,`)}, "a", "1"},
		{Document{Value: Value(`{"a":NaN}`)}, "a", "NaN"},
		{Document{Value: Value(`text {"a":1,`), NeedsValidJSON: true}, "a", missing},
		{Document{Value: Value("\uFEFF{\"a\":1}\r\n"), NeedsValidJSON: true}, "a", "1"},
	} {
		got, err := test.doc.Property(test.property)
		if errors.Is(err, ErrNoProperty) {
			got = Value(missing)
		}
		if string(got) != test.want {
			t.Errorf("%s of %s: got %q, %v; want %q", test.property, string(test.doc.Value), string(got), err, test.want)
		}
	}
}

func TestExactNameWinsOverAPath(t *testing.T) {
	for _, name := range []string{"*", "*.shop.test", "a?", "a|b", "a.b", "#", "@this", "!true", "[a]", "{a}", `a\.b`, "..0"} {
		quoted, _ := json.Marshal(name)
		value := Value(`{"api.shop.test":"other","ab":"other","a":{"b":"other"},` + string(quoted) + `:"exact"}`)
		for _, lookup := range []Lookup{LiteralThenPath, PathThenLiteral, PathOnly} {
			if got, err := (&Document{Value: value, Lookup: lookup}).Property(name); string(got) != "exact" {
				t.Errorf("%s by lookup %d: got %q, %v", name, lookup, string(got), err)
			}
		}
		if got, err := (&Document{Fields: Map{"f": value}, Lookup: FieldThenPath}).Property("f." + name); string(got) != "exact" {
			t.Errorf("%s inside a field: got %q, %v", name, string(got), err)
		}
	}
}

func TestPropertyKeepsDigits(t *testing.T) {
	doc := &Document{Value: Value(`{"pi":3.141592653589793238460,"whole":1234567890123456789.0,"users":[
		{"id":1234567890123456788,"n":"a"},{"id":1234567890123456789,"n":"b"},{"id":2234567890123456789,"n":"c"}]}`)}
	for property, want := range map[string]string{
		"pi": "3.14159265358979323846", "whole": "1234567890123456789", "users.#(id==2234567890123456789).n": "c",
	} {
		if got, err := doc.Property(property); string(got) != want {
			t.Errorf("%s: got %q, %v; want %q", property, string(got), err, want)
		}
	}
	if got, err := doc.Property("users.#(id==1234567890123456789).n"); !errors.Is(err, errAmbiguousQuery) {
		t.Errorf("a query that cannot tell two IDs apart gave %q, %v", string(got), err)
	}
}

func TestExtract(t *testing.T) {
	doc := &Document{Value: Value("\uFEFF" + `{"in":{"s":"a\n","f":1.50,"e":1e3,"n":null,"o":{ "x": [1, 2] }},"text":"{\"a\":true}","list":[]}`)}
	for property, want := range map[string]Map{
		"in":   {"s": Value("a\n"), "f": Value("1.50"), "e": Value("1e3"), "n": {}, "o": Value(`{ "x": [1, 2] }`)},
		"text": {"a": Value("true")},
	} {
		if got, err := doc.Extract(property); !cmp.Equal(want, got) {
			t.Errorf("%s: got %s, %v", property, string(got.JSON()), err)
		}
	}
	if got, err := doc.Extract(""); len(got) != 3 {
		t.Errorf("got %d keys, %v", len(got), err)
	}
	if _, err := doc.Extract("list"); !errors.Is(err, ErrNotObject) {
		t.Errorf("got %v", err)
	}
}

func TestCostlyPathsAreRefusedAndAreNoMiss(t *testing.T) {
	nested := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	for name, test := range map[string]struct{ value, path string }{
		"doubling":       {`1`, strings.Repeat("[@this,@this]|", 40) + "0"},
		"quoted bracket": {`1`, strings.Repeat(`[@this,!"]",@this]|`, 40) + "0"},
		"escaping":       {`"a"`, strings.Repeat("@tostr|", 40) + "@this"},
		"indenting":      {nested, "@pretty"},
		"digging":        {nested, "@dig:0|@dig:0"},
		"grouping":       {`{"` + strings.Repeat("k", 30_000) + `":[` + strings.Repeat("1,", 15_000) + `1]}`, "@group"},
		"literals":       {"[" + strings.Repeat("1,", 100_000) + "1]", `#.[!"` + strings.Repeat("x", 900) + `"]`},
		"wildcards":      {`{"` + strings.Repeat("a", 60_000) + `":1}`, "*a*a*a*b*"},
		"recursion":      {strings.Repeat("[", 1<<20), "@valid"},
		"length":         {`{}`, strings.Repeat("a", maxPathLength+1)},
	} {
		if _, err := (&Document{Value: Value(test.value)}).Property(test.path); !errors.Is(err, ErrCostlyPath) || errors.Is(err, ErrNoProperty) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEverydayPathsWorkOnALargeValue(t *testing.T) {
	doc := &Document{Value: Value(`{"users":[` + strings.Repeat(`{"name":"x","tags":{"a":1}},`, 10_000) + `{"name":"last"}]}`)}
	for _, path := range []string{"users.10000.name", `users.#(name%"*as*").name`, "u*.#.{name,tags}", "users|@pretty", "users|@reverse|0|@tostr"} {
		if got, err := doc.Property(path); err != nil || !bytes.Contains(got, []byte("last")) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestValuesDoNotPrint(t *testing.T) {
	values := Map{"key": Value("hunter2")}
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %s %q %x %+v %#v", values, values, values, values, values, Document{Value: values["key"]})
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "one", values["key"], "all", values)
	if err := json.NewEncoder(&out).Encode(values); err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(out.String(), redacted); got != 9 || strings.Contains(out.String(), "hunter2") {
		t.Errorf("%d of 9 redacted: %s", got, &out)
	}
}

// FuzzProperty checks that no path panics, gives more than the limit, changes the value or has an error quote it.
func FuzzProperty(f *testing.F) {
	const marker = "zq7xjv9kwp"
	for path := range sampleProperties {
		f.Add(sampleJSON, path, uint8(0))
	}
	f.Add(`["[[1]]"]`, "0|@fromstr|[@this,@this]|@flatten:{\"deep\":true}|@tostr", uint8(2))
	f.Fuzz(func(t *testing.T, value, path string, lookup uint8) {
		value = strings.Replace(value, `"`, `"`+marker, 1)
		doc := &Document{Value: Value(value), Lookup: Lookup(lookup % 3), NeedsValidJSON: lookup > 127}
		got, err := doc.Property(path)
		_, extractErr := doc.Extract(path)
		if said := fmt.Sprint(err, extractErr); strings.Contains(said, marker[2:7]) && !strings.Contains(path, marker[2:7]) {
			t.Fatalf("the value is in %s", said)
		}
		if len(got) > maxPathBytes || string(doc.Value) != value {
			t.Fatalf("got %d bytes, and left the value as %q", len(got), string(doc.Value))
		}
	})
}

func TestAPropertyIsIgnoredOnlyIfItNamesNoPart(t *testing.T) {
	for _, c := range []struct {
		value, property string
		want            error
	}{
		{`{"user":"a","password":"b"}`, "password", ErrCannotNarrow},
		{` {"db":{"password":"b"}}`, "db.password", ErrCannotNarrow},
		{`{"tls.key":"b"}`, "tls.key", ErrCannotNarrow},
		{`{"user":"a"}`, "", nil},
		{`{"auths":{}}`, ".dockerconfigjson", nil},
		{`{"password":"b"} and more`, "password", nil},
		{"-----BEGIN", "tls.crt", nil},
	} {
		got, err := (&Document{Value: Value(c.value), Lookup: WholeValue}).Property(c.property)
		if !errors.Is(err, c.want) || (err == nil && string(got) != c.value) {
			t.Errorf("property %q of %s is %q, %v", c.property, c.value, string(got), err)
		}
	}
	entries := &Document{Members: Map{"chain": Value("a"), "privateKey": Value("b")}, ExtractIgnoresProperty: true}
	for property, want := range map[string]error{"chain": ErrCannotNarrow, "other": nil, "": nil} {
		if got, err := entries.Extract(property); !errors.Is(err, want) || (err == nil && len(got) != 2) {
			t.Errorf("an extract of %q gave %d keys, %v", property, len(got), err)
		}
	}
}
