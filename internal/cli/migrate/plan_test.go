package migrate

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"syncd/internal/cli"
)

const (
	esoDeployment = `{kind: Deployment, metadata: {name: eso, namespace: ops%s},
  spec: {replicas: 2, template: {spec: {serviceAccountName: eso, containers: [{name: external-secrets}]}}}}`
	esoCRD = `{kind: CustomResourceDefinition, metadata: {name: externalsecrets.external-secrets.io%s},
  spec: {group: external-secrets.io, names: {kind: ExternalSecret}, versions: [{name: v1, storage: true}]}}`
	esoAccount = "{kind: ServiceAccount, metadata: {name: eso}}"
	ownStore   = "{apiVersion: external-secrets.io/v1, kind: ClusterSecretStore, metadata: {name: aws}}"
	fromFlux   = ", labels: {kustomize.toolkit.fluxcd.io/name: eso}"
)

func releaseOf(t *testing.T, chart string, manifests ...string) *release {
	t.Helper()
	r := new(parse[release](t, "{name: eso, namespace: ops, chart: {metadata: {version: 2.8.0, "+chart+"}}}"))
	r.Manifest = strings.Join(manifests, "\n---\n")
	r.readObjects()
	return r
}

func kustomizationOf(t *testing.T, name string, ids ...string) *owner {
	t.Helper()
	return new(parse[kustomization](t, "{metadata: {name: "+name+", namespace: flux-system}, status: {inventory: {entries: [{id: "+strings.Join(ids, "}, {id: ")+"}]}}}")).owner()
}

// installationOf gives a running ESO. The marks are further metadata of its Deployment and of its CRD.
func installationOf(t *testing.T, deploymentMarks, crdMarks string, owners ...*owner) *installation {
	t.Helper()
	d := parse[deployment](t, fmt.Sprintf(esoDeployment, deploymentMarks))
	return &installation{
		workloads: &workloads{deployments: map[string][]deployment{programESO: {d}}, running: map[string][]string{programESO: {"it"}}},
		crds:      []crd{parse[crd](t, fmt.Sprintf(esoCRD, crdMarks))},
		owners:    owners,
		accounts:  map[ref]*metav1.ObjectMeta{d.account(): &d.ObjectMeta},
	}
}

func migrationOf(in *installation) *migration {
	m := &migration{in: in, dir: defaultFolder, helmMajor: 4, cluster: &cli.Cluster{Config: &rest.Config{}}}
	m.record, _ = in.describe(&in.deployments[programESO][0])
	m.Choices = choices{Chart: "oci://registry.example.com/charts/syncd", ChartVersion: "1.0.0", ESOChart: "eso/chart"}
	return m
}

func TestStepsFitWhatDeploysESO(t *testing.T) {
	deployment, crd := fmt.Sprintf(esoDeployment, ""), fmt.Sprintf(esoCRD, "")
	const (
		chart        = "name: external-secrets"
		deploymentID = "ops_eso_apps_Deployment"
		crdID        = "_externalsecrets.external-secrets.io_apiextensions.k8s.io_CustomResourceDefinition"
	)
	helmRelease := fmt.Sprintf(esoDeployment, ", labels: {helm.toolkit.fluxcd.io/name: eso, helm.toolkit.fluxcd.io/namespace: flux-system}")
	for _, c := range []struct {
		name      string
		in        *installation
		automatic bool
		// want are in the steps there and back, in this order.
		want   []string
		absent string
	}{
		{
			name: "a release of nothing but ESO is uninstalled", automatic: true,
			in:     installationOf(t, "", "", releaseOf(t, chart, deployment, crd, esoAccount).owner()),
			want:   []string{`crds.annotations.helm\.sh/resource-policy=keep`, "replicaCount=0", "installCRDs=false", "installCRDs=true --take-ownership", "kubectl rollout restart", "helm uninstall eso", "helm uninstall syncd", "replicaCount=2"},
			absent: "--version=2.8.0 --force-conflicts", // Helm 3 has made the release.
		},
		{
			name: "a wrapper that holds a store stays", automatic: true,
			in:     installationOf(t, "", "", releaseOf(t, "name: platform, dependencies: [{name: external-secrets, alias: sync}]", deployment, crd, ownStore).owner()),
			want:   []string{"sync.replicaCount=0", "sync.createOperator=false", "sync.createOperator=true"},
			absent: "helm uninstall eso",
		},
		{
			name: "CRDs that were applied by hand are put back from the file", automatic: true,
			in:     installationOf(t, "", "", releaseOf(t, chart, deployment).owner()),
			want:   []string{"installCRDs=true --take-ownership", "kubectl replace --filename=syncd-migration/eso-crds.json"},
			absent: "crds.annotations",
		},
		{
			name: "a HelmRelease with its CRDs in a Kustomization",
			in:   installationOf(t, "", fromFlux, releaseOf(t, chart, helmRelease).owner(), kustomizationOf(t, "crds", crdID)),
			want: []string{
				"In the Kustomization flux-system/crds, give every CRD of external-secrets.io the annotation kustomize.toolkit.fluxcd.io/prune: disabled",
				"HelmRelease flux-system/eso", "helm.sh/resource-policy: keep", "replicaCount: 0", "Add the HelmRelease ops/syncd",
				"flux-system/crds, remove the CRDs", `"meta.helm.sh/release-name":"syncd"`, "installCRDs: true", "kubectl rollout restart", "Remove the HelmRelease flux-system/eso",
				"Remove the HelmRelease ops/syncd", "kubectl replace", "put ESO's CRDs back", "replicaCount: 2",
			},
			absent: "helm upgrade",
		},
		{
			name: "a Kustomization that holds the Namespace stays",
			in:   installationOf(t, fromFlux, fromFlux, kustomizationOf(t, "eso", crdID, deploymentID, "ops_eso__ServiceAccount", "_ops__Namespace")),
			want: []string{
				"give the ServiceAccount ops/eso the annotation kustomize.toolkit.fluxcd.io/prune: disabled, and give every CRD",
				"set spec.replicas of the Deployment ops/eso to 0", "remove these and nothing else: Deployment ops/eso.",
			},
			absent: "Remove the Kustomization",
		},
		{
			name: "an Application in another cluster stays, and its sync options too",
			in: installationOf(t, ", annotations: {argocd.argoproj.io/tracking-id: 'eso:apps/Deployment:ops/eso'}",
				", managedFields: [{manager: argocd-controller}], annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}"),
			want:   []string{"Application eso", "ServerSideApply=true,Prune=false,Delete=false", "installCRDs: false", "installCRDs: true", "createOperator: false"},
			absent: "Remove the Application eso",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := migrationOf(c.in)
			var text strings.Builder
			(&plan{Steps: append(m.forward(), m.backward()...)}).print(cli.NewPrinter(&text))
			rest := text.String()
			for _, want := range c.want {
				var found bool
				if _, rest, found = strings.Cut(rest, want); !found {
					t.Fatalf("%q is absent, or out of order:\n%s", want, &text)
				}
			}
			if strings.Contains(text.String(), c.absent) || m.automatic() != c.automatic {
				t.Errorf("automatic is %t, and %q should be absent:\n%s", m.automatic(), c.absent, &text)
			}
		})
	}
}

func TestWhatGoesWithESOIsABlocker(t *testing.T) {
	held := kustomizationOf(t, "eso", "ops_eso_apps_Deployment", "ops_eso-webhook__Service", "ops_eso__ServiceAccount",
		"_ops__Namespace", "ops_eso-credentials__Secret", "_team__reader_rbac.authorization.k8s.io_ClusterRole")
	in := installationOf(t, fromFlux, "", held)
	var got []string
	for _, f := range in.assess(false).Findings {
		if f.Level == blocker {
			got = append(got, f.Subject)
		}
	}
	if diff := cmp.Diff([]string{"ServiceAccount ops/eso", "Namespace ops", "Secret ops/eso-credentials", "ClusterRole team:reader"}, got); diff != "" {
		t.Error(diff)
	}
	if left := in.assess(true).at(stepCompare); len(left) > 0 {
		t.Errorf("with --keep-release: %v", left)
	}
}

func TestBothControllersRunning(t *testing.T) {
	in := installationOf(t, "", "")
	in.running[programSyncd] = []string{"it"}
	wantFinding(t, &report{Findings: in.assess(false).at(stepStop)}, "both", "ESO runs beside syncd")
}

func TestHarmOfAnUpgrade(t *testing.T) {
	deployment, crd := fmt.Sprintf(esoDeployment, ""), fmt.Sprintf(esoCRD, "")
	const secret, kept = "{kind: Secret, metadata: {name: key}, data: {k: %s}}", ", annotations: {helm.sh/resource-policy: keep}"
	first, second := fmt.Sprintf(secret, "YQ=="), fmt.Sprintf(secret, "Yg==")
	for _, c := range []struct {
		crdMarks string
		next     []string
		want     string
	}{
		{"", []string{crd, ownStore, first}, ""},
		{kept, []string{ownStore, first}, ""},
		{"", []string{ownStore, first}, "delete the CustomResourceDefinition externalsecrets.external-secrets.io"},
		{"", []string{crd, first}, "delete the ClusterSecretStore aws"},
		{"", []string{crd, ownStore, second}, "change the Secret key"},
	} {
		current := releaseOf(t, "name: external-secrets", deployment, crd, ownStore, first)
		m := migrationOf(installationOf(t, "", c.crdMarks, current.owner()))
		if got := m.harmOf(current, releaseOf(t, "name: external-secrets", c.next...)); got != c.want {
			t.Errorf("%v: got %q, want %q", c.next, got, c.want)
		}
	}
}

func TestValuesOfSyncd(t *testing.T) {
	const live = `
metadata: {name: eso, namespace: ops}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/name: external-secrets}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: external-secrets, azure.workload.identity/use: "true"}
      annotations: {note: "no: '$(it)' # stays", kubectl.kubernetes.io/restartedAt: now}
    spec:
      serviceAccountName: reader
      dnsPolicy: ClusterFirst
      initContainers: [{name: init, args: ["{{ .text }}"]}]
      topologySpreadConstraints: [{maxSkew: 1, labelSelector: {matchLabels: {app.kubernetes.io/name: external-secrets}}}]
      containers:
        - {name: proxy}
        - name: external-secrets
          args: [--concurrent=4, --controller-class, "no", --namespace=shop, --enable-push-secret-reconciler=false, --enable-leader-election,
                 "--metrics-addr=:9090", "--template-left-delimiter=[[", --enable-flood-gate=false]
          env: [{name: POD_NAMESPACE, value: x}, {name: ZIP, value: "010"}]
          resources: {}`
	const want = `
replicaCount: 2
controllerClass: "no"
scopedNamespace: shop
processPushSecret: false
metrics: {listen: {port: 9090}, service: {enabled: true}}
serviceAccount: {create: false, name: reader}
extraArgs: {template-left-delimiter: "[[", enable-flood-gate: "false"}
extraEnv: [{name: ZIP, value: "010"}]
extraContainers: [{name: proxy}]
extraInitContainers: [{name: init, args: ["{{` + "`{{`" + `}} .text }}"]}]
topologySpreadConstraints: [{maxSkew: 1}]
podLabels: {azure.workload.identity/use: "true"}
podAnnotations: {note: "no: '$(it)' # stays"}`
	d := &daemon{deployment: parse[deployment](t, live)}
	d.flags = parseFlags(d.Spec.Template.Spec.controller().Args)
	ofESO := parse[values](t, "{image: {tag: v2.8.0}, extraObjects: [a], metrics: {service: {enabled: true}}, serviceAccount: {annotations: {a: b}}}")
	got, leftOut := valuesOfSyncd(d, gjson.ParseBytes(parse[json.RawMessage](t, live)), ofESO)

	dir := folder(t.TempDir())
	written := values{}
	if err := dir.writeYAML("values.yaml", "A comment.", got); err != nil {
		t.Fatal(err)
	}
	if err := readValues(dir.path("values.yaml"), written); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(parse[values](t, want).get("@this").Value(), written.get("@this").Value()); diff != "" {
		t.Error(diff)
	}
	if fmt.Sprint(leftOut) != "[extraObjects image]" {
		t.Errorf("left out %v", leftOut)
	}
}

func TestValuesFileAsPeopleSaveIt(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff# Mine\r\nallowPodCredentials: cluster\r\n": "cluster",
		`{"allowPodCredentials": "all"}`:                   "all",
		"":                                                 "",
		"- a list":                                         "is not a map of values",
	} {
		file := filepath.Join(t.TempDir(), "values.yaml")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		chosen, err := (&choiceFlags{valuesFile: file}).over(choices{Chart: "earlier"})
		if got := chosen.Values.get("allowPodCredentials").Str; got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestManifestOfSyncd(t *testing.T) {
	const oci = "oci://registry.example.com/charts/syncd"
	for _, c := range []struct {
		owner                tool
		chart, version, repo string
		path, want           string
	}{
		{toolApplication, oci, "1.0.0", "", "0.spec.source.[repoURL,chart,targetRevision]", `["registry.example.com/charts","syncd","1.0.0"]`},
		{toolApplication, "charts/syncd", "", "file:///git", "0.spec.source.[repoURL,path,helm.valuesObject]", `["file:///git","charts/syncd",{"installCRDs":false}]`},
		{toolApplication, "charts/syncd", "", "", "", "must be an oci:// reference"},
		{toolHelmRelease, oci, "1.0.0", "", "[0.spec.url,0.spec.ref.tag,1.spec.chartRef.kind]", `["` + oci + `","1.0.0","OCIRepository"]`},
		{toolHelmRelease, oci, "", "", "", "--chart-version"},
		{toolKustomization, "charts/syncd", "", "", "0.[kind,spec.chart.spec.chart]", `["HelmRelease","charts/syncd"]`},
	} {
		r := &record{Owner: ownerID{Tool: c.owner}, Argo: argoPlace{RepoURL: c.repo}, Choices: choices{Chart: c.chart, ChartVersion: c.version}}
		documents, err := r.manifestOfSyncd()
		got := fmt.Sprint(err)
		if err == nil {
			got = values{"all": documents}.get("all").Get(c.path).Raw
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestShellKeepsEachWord(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", `$(echo no) "$HOME" \.`, "*", "~", "a\nb", "{a,b}", "é;#"}
	output, err := exec.Command("sh", "-c", `printf '%s|' `+shell(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(output) != want {
		t.Errorf("got %q and %v, want %q", output, err, want)
	}
}

func TestSnapshot(t *testing.T) {
	secret := func(uid, value string) *corev1.Secret {
		return new(parse[corev1.Secret](t, "{metadata: {uid: "+uid+"}, data: {password: "+value+"}}"))
	}
	s, other := &snapshot{Salt: "one"}, &snapshot{Salt: "two"}
	before := s.digestsOf(secret("a", "YQ=="))
	if before.Data == other.digestsOf(secret("a", "YQ==")).Data || before.Data == s.digestsOf(secret("b", "YQ==")).Data {
		t.Error("the digest of a value must depend on the salt and on the UID")
	}
	s.Secrets = map[string]digests{"shop/db": before}
	for want, now := range map[string]map[string]digests{
		"":                 {"shop/db": before, "shop/new": {}},
		"has been deleted": {},
		"made again":       {"shop/db": s.digestsOf(secret("b", "YQ=="))},
		"has other data":   {"shop/db": s.digestsOf(secret("a", "Yg=="))},
	} {
		wantFinding(t, &report{Findings: s.compare(now)}, want, want)
	}
}
