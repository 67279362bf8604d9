package kustomize

import "testing"

func TestKustomizesErrorsAreInTheUsersTerms(t *testing.T) {
	p := &plan{names: []string{"syncd-layer-1-", "base/kustomization.yaml", "syncd-file-10-", "base/db.yaml"}}
	for stderr, want := range map[string]string{
		"# Warning: 'vars' is deprecated\nError: no matches\n":                                                           "no matches",
		"error: missing metadata.name in object {\"value\": \"private\"}\n":                                              "missing metadata.name in object ",
		"error: merging resources from 'syncd-file-10-': twice\n":                                                        "merging resources from 'base/db.yaml': twice",
		`E0101 1 run.go:72] "command failed" err="no patch \"a\""` + "\n":                                                `no patch "a"`,
		"E0101 1 run.go:72] \"command failed\" err=<\n\tbad\n\tprivate\n >\n":                                            "bad",
		"Error: a: recursed accumulation of path '/t/syncd-layer-1-': twice\n":                                           "base/kustomization.yaml: twice",
		"Error: no match for ${APP}-db in {private}\n":                                                                   "no match for ${APP}-db in ",
		"Error: fieldPath `data.a` is missing in `private`\n":                                                            `fieldPath "data.a" is missing in `,
		"Error: accumulating resources: accumulation err='twice': must build at directory: 'a': file is not directory\n": "twice",
		"exec: no such version\n": "",
	} {
		if got := p.explain(errorIn(stderr)); got != want {
			t.Errorf("%q: got %q, want %q", stderr, got, want)
		}
	}
}
