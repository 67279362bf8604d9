package lint

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"syncd/internal/cli"
	"syncd/internal/cli/manifest"
	"syncd/internal/render"
)

const (
	head    = "---\napiVersion: external-secrets.io/v1\n"
	fake    = "provider: {fake: {data: []}}"
	fetches = "secretStoreRef: {name: s}, data: [{secretKey: token, remoteRef: {key: k}}]"
	shared  = "secretStoreRef: {name: all, kind: ClusterSecretStore}, data: [{secretKey: token, remoteRef: {key: k}}]"
)

func document(kind, metadata, spec string) string {
	return fmt.Sprintf("%skind: %s\nmetadata: {%s}\nspec: {%s}\n", head, kind, metadata, spec)
}

func es(spec string) string { return document("ExternalSecret", "name: a, namespace: shop", spec) }

func annotated(annotation string) string {
	return document("ExternalSecret", "name: a, annotations: {"+annotation+"}", fetches)
}

const cluster = "provider: {kubernetes: {auth: {serviceAccount: {name: reader}}}}"

func watched(annotation, provider string) string {
	return document("SecretStore", "name: t, annotations: {"+annotation+"}", provider)
}

func clusterStore(conditions string) string {
	return document("ClusterSecretStore", "name: all", fake+", conditions: ["+conditions+"]")
}

func generator(kind, spec string) string {
	return strings.Replace(document(kind, "name: g", spec), "external-secrets.io/v1", "generators.external-secrets.io/v1alpha1", 1)
}

func push(spec string) string {
	return strings.Replace(document("PushSecret", "name: p", "secretStoreRefs: [{name: s}], selector: {secret: {name: x}}, "+spec), "/v1", "/v1alpha1", 1)
}

func lint(t testing.TB, files map[string]string) []Finding {
	t.Helper()
	set := &manifest.Set{AllowVariables: true}
	files["store.yaml"] = document("SecretStore", "name: s", fake)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := set.Add(name, strings.NewReader(files[name])); err != nil {
			t.Fatal(err)
		}
	}
	checked, findings, err := check(t.Context(), set, render.Renderer{}, func(string) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	return newReport(checked, findings).Findings
}

// expect wants no finding, or exactly one that has each of the parts of want between bars.
func expect(t *testing.T, name string, findings []Finding, want string) {
	t.Helper()
	if len(findings) != min(len(want), 1) {
		t.Errorf("%s: got %+v, want %q", name, findings, want)
		return
	}
	for _, finding := range findings {
		got := fmt.Sprintf("%d: %s: %s; %s [%s]", finding.Line, finding.Severity, finding.cause(), finding.Fix, finding.Rule)
		for part := range strings.SplitSeq(want, "|") {
			if !strings.Contains(got, part) || strings.Contains(got, "31337") {
				t.Errorf("%s: got %q, want %q and no value", name, got, part)
			}
		}
	}
}

func TestEachMistakeGivesOneFinding(t *testing.T) {
	const namespace = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: a}}}\n"
	other := func(target string) string {
		return document("ExternalSecret", "name: b, namespace: shop", fetches+", target: {name: a, "+target+"}")
	}
	for name, test := range map[string]struct{ text, want string }{
		"sound":       {es(fetches), ""},
		"other kinds": {"kind: Deployment\napiVersion: apps/v1\nspec: 1\n---\njust text\n---\n[1]", ""},
		"misspelt":    {es(fetches + ",\n  refreshIntervall: 1h"), "6: error|unknown field; write refreshInterval"},
		"too far out": {es(fetches + ", creationPolicy: Owner"), "error|belongs under target"},
		"too far in":  {es(fetches + ", target: {refreshInterval: 1h}"), "error|one level further out"},
		"enum":        {es(fetches + ", target: {creationPolicy: Adopt}"), "error|use one of Owner"},
		"type":        {document("SecretStore", "name: t", "provider: {fake: {data: [{key: k, value: 31337}]}}"), "error|value: must be text|in quotes"},
		"not a list":  {es("secretStoreRef: {name: s}, data: {secretKey: a}"), "error|must be a list"},
		"required":    {es("secretStoreRef: {name: s}, data: [{secretKey: a}]"), "error|spec.data[0].remoteRef: is required"},
		"no spec":     {head + "kind: ExternalSecret\nmetadata: {name: a}", "error|spec: is required"},
		"name":        {document("ExternalSecret", "name: A_b", fetches), "4: error|metadata.name"},
		"annotation":  {annotated("syncd/adopt: false"), "error|in quotes"},
		"kind":        {document("ExternalSecrets", "name: a", fetches), "3: error|write ExternalSecret"},
		"version":     {strings.Replace(es(fetches), "/v1", "/v2", 1), "2: error|write external-secrets.io/v1"},
		"group":       {strings.Replace(es(fetches), "secrets.io", "secret.io", 1), "2: error|write external-secrets.io/v1"},
		"KES":         {strings.Replace(es(""), "external-secrets.io", "kubernetes-client.io", 1), "warning|syncd convert"},
		"rule":        {es(fetches + ", target: {creationPolicy: Merge, deletionPolicy: Delete}"), "error|Delete cannot work with creationPolicy Merge"},
		"bootstrap":   {es(fetches + ", target: {template: {type: bootstrap.kubernetes.io/token}}"), "error|template.type"},
		"CEL rule":    {es(fetches + ", target: {manifest: {apiVersion: v1, kind: Secret}, template: {templateFrom: [{target: type, literal: x}]}}"), "error|for a Secret"},
		"repeated":    {es(fetches + ", refreshInterval: 1h,\n  refreshInterval: 2h"), "6: warning|is repeated"},
		"twice":       {es(fetches) + es(fetches), "9: warning|also defined at a.yaml:2"},
		"broken YAML": {es(fetches) + "\tx: 1", "6: error|not valid YAML"},

		"duration":     {es(fetches + ", refreshInterval: 1d"), "error|days as hours"},
		"regexp":       {es("secretStoreRef: {name: s}, dataFrom: [{find: {name: {regexp: '*'}}}]"), "error|find.name.regexp"},
		"rewrite":      {es("secretStoreRef: {name: s}, dataFrom: [{extract: {key: k}, rewrite: [{regexp: {source: '(?=a)', target: '${x}'}}]}]"), "error|regexp.source"},
		"window":       {es(fetches + ", syncWindows: {kind: allow, windows: [{schedule: '99 * * * *', duration: 1h}]}"), "error|never opens"},
		"syntax":       {es(fetches + ", target: {template: {data: {a: ok,\n  b.c: 'echo ${HOME} {{ .token'}}}"), "6: error|data[b.c]"},
		"unfetched":    {es(fetches + ", target: {template: {data: {a: '{{ .tokne }}'}}}"), "error|nothing fetches; write .token"},
		"may be there": {es(fetches + ", dataFrom: [{extract: {key: k}}], target: {template: {data: {a: '{{ .other }}'}}}"), ""},
		"optional":     {annotated("syncd/optional: 'token,other'"), `error|secretKey "other"`},
		"adopt":        {annotated("syncd/adopt: 'no'"), "warning|counts as false"},
		"rollout":      {annotated("syncd/rollout: Pod/web"), "error|Deployment"},
		"order":        {annotated("syncd/rollout-order: serial"), "error|write sequential or parallel"},
		"own prefix":   {annotated("syncd/rolout: auto"), "warning|write syncd/rollout"},

		"watch":           {watched("syncd/watch: 1m", cluster), ""},
		"watch, no time":  {watched("syncd/watch: soon", cluster), `4: error|"soon" is not a duration of at least 5s`},
		"watch, too fast": {watched("syncd/watch: 1s", cluster), "error|at least 5s"},
		"watch, provider": {watched("syncd/watch: 1m", fake), "error|the fake provider cannot be watched"},
		"watch, misspelt": {watched("syncd/wach: 1m", cluster), "warning|write syncd/watch"},
		"watch, variable": {watched("syncd/watch: '${EVERY}'", cluster), ""},
		"watch, no store": {annotated("syncd/watch: 1m"), "warning|move it to the store"},

		"variable":         {es(fetches + ",\n  refreshInterval: '${EVERY}', target: {name: '${APP}', immutable: '${FROZEN}', creationPolicy: '${HOW}'}"), "6: warning|${EVERY}"},
		"bare variable":    {es(fetches + ", refreshInterval: $EVERY"), "warning|$EVERY is filled in later|[placeholder]"},
		"lower case":       {es(fetches + ", target: {name: $app}"), "warning|unless $app is replaced"},
		"in braces":        {es(fetches + ", target: {name: ${app:=web}-db}"), "warning|$APP is filled in later"},
		"as a line":        {es(fetches) + "$MORE\n", "warning|[unrendered]"},
		"in an action":     {es(fetches + ", target: {template: {data: {a: '{{ .$KEY }}'}}}"), "warning|$KEY is filled in later"},
		"Go's variable":    {es(fetches + ", target: {template: {data: {a: '{{ $URL := .tokne }}{{ $URL }} $HOME'}}}"), "error|write .token"},
		"in a password":    {generator("Fake", "data: {a: 'x$A31337'}"), ""},
		"in a URL":         {document("SecretStore", "name: t", "provider: {webhook: {url: '$API/{{ .remoteRef.key }}', result: {}}}"), "warning|$API is filled in later"},
		"beside one":       {es(fetches + ", target: {template: {data: {a: '$${X} ${Y}'}}}, x: 1"), "error|unknown field"},
		"misspelt one":     {es(fetches + ", target: {nane: '${APP}'}"), "error|write name"},
		"marker":           {document("ExternalSecret", "name: <APP>", fetches), "warning|unless <APP> is replaced"},
		"Helm, parsed":     {es(fetches + ", target: {name: '{{ .Release.Name }}', template: {data: {a: '{{ include \"x\" . }}'}}}"), "warning|filled in later"},
		"Helm":             {"{{- if .Values.on }}\n" + es(fetches) + "{{- end }}", "warning|helm template"},
		"escaped":          {es(fetches + `, target: {template: {data: {a: '{{ "{{" }} .x }}'}}}`), ""},
		"no quotes":        {es(fetches + ", target: {template: {data: {a: {{ .token }} }}}"), "error|must be in quotes"},
		"Jinja":            {head + "kind: ExternalSecret\nmetadata:\n  name: {{ app }}\n", "warning|[unrendered]"},
		"Argo's plugin":    {es(fetches + ", refreshInterval: '<path:a/b#every>'"), "warning|unless <path:a/b#every> is replaced"},
		"store, later":     {es(shared) + document("ClusterSecretStore", "name: 'a${REST}'", fake), "warning|[placeholder]"},
		"SOPS":             {es("data: [{secretKey: 'ENC[x]'}]") + "sops: {mac: 'ENC[y]'}", "6: note|[not-judged]"},
		"run together":     {es(fetches) + "apiVersion: v1\nkind: ConfigMap", "6: error|a line with ---"},
		"nameless account": {document("SecretStore", "name: t", cluster) + "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {}}", ""},
		"no such store":    {es(shared), "warning|not in these files"},
		"other kind":       {es(strings.Replace(shared, ", kind: ClusterSecretStore", "", 1)) + clusterStore(""), "warning|set kind: ClusterSecretStore"},

		"unsupported":    {document("SecretStore", "name: t", "provider: {chef: {}}"), "warning|does not have this provider"},
		"provider slip":  {document("SecretStore", "name: t", "provider: {gcpSM: {}}"), "error|write gcpsm"},
		"store regexp":   {clusterStore("{namespaceRegexes: ['(']}"), "error|namespaceRegexes[0]"},
		"admitted":       {es(shared) + clusterStore("{namespaces: [shop]}"), ""},
		"excluded":       {es(shared) + clusterStore("{namespaces: [other]}"), `5: error|a.yaml:10 exclude namespace "shop"`},
		"labels unknown": {es(shared) + clusterStore("{namespaceSelector: {matchLabels: {team: b}}}"), "warning|do not show"},
		"labels differ":  {es(shared) + namespace + clusterStore("{namespaceSelector: {matchLabels: {team: b}}}"), "error|exclude"},
		"labels match":   {es(shared) + namespace + clusterStore("{namespaceSelector: {matchLabels: {team: a}}}"), ""},

		"two owners":      {es(fetches) + other(""), "10: error|also written by ExternalSecret shop/a at a.yaml:2"},
		"owner and merge": {other("creationPolicy: Merge") + es(fetches), "error|also written"},
		"no owner":        {es(fetches+", target: {creationPolicy: Orphan}") + other("creationPolicy: Merge"), ""},
		"fanned out": {es(fetches) + namespace + document("ClusterExternalSecret", "name: c",
			"namespaceSelectors: [{matchLabels: {team: a}}], externalSecretSpec: {"+fetches+", target: {name: a}}"), "error|ClusterExternalSecret c|also written"},
		"inner spec": {document("ClusterExternalSecret", "name: c", "namespaces: [x], externalSecretSpec: {"+fetches+",\n  refreshInterval: 1d}"), "6: error|spec.externalSecretSpec.refreshInterval"},

		"push":           {push("data: [{match: {remoteRef: {remoteKey: k}}}]"), ""},
		"push regexp":    {push("dataTo: [{storeRef: {name: s}, match: {regexp: '('}}]"), "error|match.regexp"},
		"push template":  {push("data: [{match: {remoteRef: {remoteKey: k}}}], template: {data: {a: '{{'}}"), "error|spec.template.data[a]"},
		"generator":      {generator("Password", "length: 8") + es("dataFrom: [{sourceRef: {generatorRef: {kind: Password, name: g}}}]"), ""},
		"not run":        {generator("BeyondtrustWorkloadCredentialsDynamicSecret", "controller: x"), "warning|does not run the generator Beyondtrust"},
		"wrong wrapping": {generator("ClusterGenerator", "kind: Password, generator: {uuidSpec: {}}"), "error|has no passwordSpec"},
	} {
		findings := lint(t, map[string]string{"a.yaml": test.text})
		if name == "CEL rule" || name == "misspelt one" {
			findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Severity == Warning })
		}
		expect(t, name, findings, test.want)
	}
}

func TestFoldersMayBeClusters(t *testing.T) {
	rival := document("ExternalSecret", "name: b, namespace: shop", fetches+", target: {name: a}")
	expect(t, "one per cluster", lint(t, map[string]string{"a/x.yaml": es(fetches), "b/x.yaml": es(fetches)}), "")
	expect(t, "rivals apart", lint(t, map[string]string{"a/x.yaml": es(fetches), "b/x.yaml": rival}), "warning|if both go to one cluster")
	expect(t, "a name says nothing", lint(t, map[string]string{"a/x.yaml": es(shared), "base/s.yaml": clusterStore("{namespaces: [x]}")}), "error|exclude")
}

func TestPatchesThatAreNotApplied(t *testing.T) {
	flux := func(target, patch string) string {
		return "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {patches: [{target: {" + target + "}, patch: '" + patch + "'}]}}"
	}
	const mends = "[{op: replace, path: /spec/refreshInterval, value: 1h}]"
	argo := "{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {sources: [{kustomize: {patches: [{patch: " +
		"'{kind: ExternalSecret, metadata: {name: a}, spec: {refreshInterval: 1h}}'}]}}]}}"
	for name, test := range map[string]struct{ text, want string }{
		"Flux":           {flux("kind: ExternalSecret", mends), "warning|unless a patch of b.yaml"},
		"of any kind":    {flux("kind: ExternalSecret", "{apiVersion: external-secrets.io/v1, kind: any, metadata: {name: any}, spec: {refreshInterval: 1h}}"), "warning|unless a patch"},
		"Argo CD":        {argo, "warning|unless a patch of b.yaml"},
		"another object": {flux("kind: ExternalSecret, name: b", mends), "error"},
		"another field":  {flux("kind: ExternalSecret", "[{op: add, path: /metadata/labels, value: {}}]"), "error"},
	} {
		expect(t, name, lint(t, map[string]string{"a.yaml": es(fetches + ", refreshInterval: 1d"), "b.yaml": test.text}), test.want)
	}

	const marked = "name: all, annotations: {argocd.argoproj.io/sync-wave: '1'}"
	vault := func(role string) string {
		return "provider: {vault: {server: 'https://v', auth: {appRole: {" + role + "secretRef: {name: a, key: b, namespace: c}}}}}"
	}
	for name, test := range map[string]struct{ text, want string }{
		"conditions":       {document("ClusterSecretStore", marked, fake+", conditions: [{namespaces: [x]}]"), "warning|unless Argo CD or Flux"},
		"a blank":          {document("ClusterSecretStore", marked, vault("roleId: '', ")), "warning|unless Argo CD or Flux"},
		"no blank":         {document("ClusterSecretStore", marked, vault("")), "error|needs roleId"},
		"for no such tool": {document("ClusterSecretStore", "name: all", vault("roleId: '', ")), "error|needs roleId"},
	} {
		expect(t, name, lint(t, map[string]string{"a.yaml": es(shared), "b.yaml": test.text}), test.want)
	}
}

func TestFilesOfOthers(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"JSON with comments": {"{\n  // why\n  \"a\": \"https://charts.external-secrets.io\",\n}}", ""},
		"broken":             {"kind: Deployment\n\tspec: [", ""},
		"broken, refers":     {"kind: Kustomization\nhealthChecks:\n- apiVersion: external-secrets.io/v1\n  kind: ExternalSecret\n\t[", ""},
		"template of a Role": {"{{- if .Values.rbac }}\nkind: Role\nrules: [{apiGroups: [external-secrets.io]}]\n{{- end }}", ""},
		"values of a chart":  {"kind: ClusterSecretStore\nname: cloud", ""},
		"a version in them":  {"apiVersion: external-secrets.io/v1\nreplicas: 1", ""},
		"objects in them":    {"name: {{ x }}\nextraObjects:\n- apiVersion: external-secrets.io/v1\n  kind: ExternalSecret", ""},
		"broken List":        {"kind: List\nitems:\n- apiVersion: external-secrets.io/v1\n\tkind: ExternalSecret", "error|[syntax]"},
		"carriage returns":   {strings.ReplaceAll("kind: ConfigMap\n"+es(fetches), "\n", "\r"), "error|save the file with LF or CRLF"},
		"broken, beside":     {es(fetches) + "---\nkind: Deployment\n\tspec: [", "error|[syntax]"},
		"broken JSON, ours":  {`{"apiVersion": "external-secrets.io/v1", "kind": "ExternalSecret"`, "error|[syntax]"},
		"broken generator":   {generator("Password", "length: ["), "error|[syntax]"},
	} {
		expect(t, name, lint(t, map[string]string{"a.yaml": test.text}), test.want)
	}
}

func TestAStoreOfAnyNameServesOnlyItsFolder(t *testing.T) {
	for file, want := range map[string]string{"a/s.yaml": "", "chart/s.yaml": "[unknown-reference]"} {
		findings := lint(t, map[string]string{"a/x.yaml": es(shared), file: document("ClusterSecretStore", "name: $STORE", fake)})
		expect(t, file, slices.DeleteFunc(findings, func(f Finding) bool { return f.Rule == rulePlaceholder }), want)
	}
}

func TestWhatANameMayBecome(t *testing.T) {
	for name, want := range map[string]bool{
		"vault-prod": true, "vault": false, "${STORE}": true, "$STORE": true, "vault-${ENV}": true,
		"aws-${ENV}": false, "${KIND}-prod": true, "${KIND}-dev": false, "${KIND}-$ENV": true, "<KIND>-dev": false,
	} {
		if got := mayBecome(name, "vault-prod"); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAFloodOfMistakesIsCutShort(t *testing.T) {
	findings := lint(t, map[string]string{"a.yaml": es("data: [" + strings.Repeat("{x: 1},", 5000) + "]")})
	if len(findings) != maxFindings+1 || !strings.Contains(findings[maxFindings].Message, "more than 100 errors") {
		t.Errorf("got %d findings", len(findings))
	}
}

func TestCommand(t *testing.T) {
	for _, test := range []struct {
		args, input, want string
		findings          bool
	}{
		{"-", es(fetches), "<stdin>:5: warning: ", false},
		{"- --strict", es(fetches), "Checked 1 object: 0 errors, 1 warning", true},
		{"- -o json", "", `"findings": []`, false},
		{"- --strict", "", "[empty-input]", true},
		{"- --strict", "{apiVersion: v1, kind: ConfigMap}", "[empty-input]", true},
		{"-", "Error: no: such chart", "[syntax]", true},
		{"- --strict --disable unknown-reference,advice", es(fetches), "0 warnings", false},
		{"- --disable advise", "", `no rule "advise", but there is advice`, false},
		{"- --exclude [", "", `--exclude "["`, false},
		{"-", es(fetches) + document("ExternalSecret", "name: b", fetches), "also at: <stdin>:10\n    fix: add its manifest to the paths\nChecked 2 objects: 0 errors, 1 warning", false},
		{"- -o github", es(fetches) + document("ExternalSecret", "name: b", fetches), "::warning title=syncd lint::line 10: ExternalSecret b", false},
		{"-", es(fetches + `, "a\e[2J\n": 1`), `spec.a\x1b[2J\n: unknown field`, true},
		{"- -o github", es(fetches + ", 100%: 1"), "::error title=syncd lint::line 5: ExternalSecret shop/a: spec.100%25: unknown field [schema]%0AFix: ", true},
	} {
		var out strings.Builder
		cmd := Command()
		cmd.SetArgs(strings.Fields(test.args))
		cmd.SetIn(strings.NewReader(test.input))
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		if err := cmd.Execute(); errors.Is(err, cli.ErrFindings) != test.findings || !strings.Contains(out.String(), test.want) {
			t.Errorf("%s: got %v and\n%s\nwant %q", test.args, err, &out, test.want)
		}
	}
	got := Finding{Place: Place{File: "a,b:c\n::d%", Line: 3}, Severity: Warning, Rule: ruleAdvice, Message: "m\n::e"}.annotation()
	if want := `::warning file=a%2Cb%3Ac%0A%3A%3Ad%25,line=3,title=syncd lint::m\n::e [advice]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkLint shows whether the time grows in step with the input. Every object has a finding.
func BenchmarkLint(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		var text strings.Builder
		text.WriteString(clusterStore("{namespaces: [other]}"))
		for i := range n {
			text.WriteString(document("ExternalSecret", fmt.Sprintf("name: a%d, namespace: n%d", i, i%50), shared+", target: {template: {data: {a: '{{ .token | b64enc }}'}}}"))
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if findings := lint(b, map[string]string{"a.yaml": text.String()}); len(findings) != n {
					b.Fatalf("got %d findings, want %d", len(findings), n)
				}
			}
		})
	}
}
