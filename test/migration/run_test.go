package migration

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/test/bed"
	"syncd/test/cluster"
)

const run = `syncd migrate run --chart "$CHART" --eso-chart "$ESO_CHART" --image "$IMAGE"`

// TestRunAndRollback starts from ESO 2.8, whose release holds stores, ExternalSecrets and a PushSecret.
func TestRunAndRollback(t *testing.T) {
	g := newGuide(t)
	shop, values := g.newShop()
	values["test"].(cluster.Object)["hook"] = true
	text, err := json.Marshal(values)
	g.must(err)
	g.must(os.WriteFile(filepath.Join(g.dir, "values.json"), text, 0o600))
	g.expect(installESO+" -f values.json --set extraObjects=null && "+awaitWebhook, 0)
	g.expect(installESO+" -f values.json", 0)
	g.syncShop(shop)
	g.watch(home, "hook")

	g.expect("syncd migrate check", 1, "add "+shop.Namespace+" to --pod-identity-namespaces", `Compared as the Kubernetes user "admin"`,
		"blocker: PushSecret "+shop.Namespace+"/out: removing the Helm release external-secrets/external-secrets would delete it")
	g.refuseToBegin(shop)

	for i, release := range []string{"external-secrets", "", "", "external-secrets", "syncd", "syncd", "external-secrets"} {
		g.killAt(run, i+1, release)
		if i+1 == 4 {
			g.stopAtADifference(shop)
		}
	}
	g.follow("From ESO")
	g.checkShopUnderSyncd(shop)
	g.expect("syncd migrate run", 0, "No step is left", "The migration is complete")
	g.expect("grep -r -e "+password+" -e "+generated+" -e "+hashOfESO(map[string][]byte{"user": []byte("svc"), "password": []byte(password)})+" syncd-migration", 1)

	for i, release := range []string{"syncd", "external-secrets", "external-secrets"} {
		g.killAt("syncd migrate rollback", i+1, release)
	}
	g.follow("Going back")
	g.checkShopUnderESO(shop)
	// The CRDs are the release's again, for an upgrade that takes nothing by force.
	g.expect(installESO+" --reuse-values --no-hooks && helm get manifest -n external-secrets external-secrets", 0, "name: pushsecrets.external-secrets.io")
	g.checkShopUnderESO(shop)
}

// refuseToBegin requires that a run leave the release alone when it should not or may not begin.
func (g *guide) refuseToBegin(shop *bed.Tenant) {
	g.expect("syncd migrate run", 2, "--chart")
	g.expect("syncd migrate rollback", 2, "holds no record of ESO")
	g.expect(`syncd migrate run --chart "$CHART" --eso-chart "$ESO_CHART"`, 2, "names no registry")
	g.expect(`cp -r "$ESO_CHART" other && rm other/templates/extra.yaml && `+run+" --eso-chart other", 2, "would delete the Secret "+shop.Namespace+"/source")
	g.expect(run+" --dry-run", 0, "This was a dry run", "use the pod's cloud identity, and keep it: "+shop.Namespace,
		"the cloud identity of this process", "--controller-class=main")
	g.expect("echo n | "+run, 2, "[y/N]", "nothing was changed")
	g.expect("echo 'shard: {selector: team=a}' > shard.yaml && "+run+" --dir shard --values shard.yaml", 1,
		"ExternalSecret "+shop.Namespace+"/db: no syncd serves it: the daemon has --selector=team=a", "Deal with the blockers first")
	g.expect("helm status -n external-secrets external-secrets", 0, "REVISION: 2")
}

func (g *guide) stopAtADifference(shop *bed.Tenant) {
	setToken := "kubectl patch secret source -n " + shop.Namespace + ` --field-manager=helm -p '{"stringData": {"token": "%s"}}'`
	g.expect(fmt.Sprintf(setToken, "tampered"), 0)
	output := g.expect(run, 1, "Secret "+shop.Namespace+"/source: has other data", "--new-snapshot")
	if strings.Contains(output, "Step 4 of") {
		g.Fatalf("the run went on:\n%s", output)
	}
	g.expect(fmt.Sprintf(setToken, "pushed-token"), 0)
}

// killAt kills a command, and its helm, in a step: while Helm is at work on a release or, for the empty name, at once.
func (g *guide) killAt(command string, step int, release string) {
	g.Helper()
	cmd := g.shell("exec " + command + " 2>&1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := cmd.StdoutPipe()
	g.must(err)
	g.must(cmd.Start())
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	var output strings.Builder
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		fmt.Fprintln(&output, lines.Text())
		if !strings.HasPrefix(lines.Text(), fmt.Sprintf("Step %d of", step)) {
			continue
		}
		if release == "" {
			kill()
			continue
		}
		atWork := metav1.ListOptions{LabelSelector: "owner=helm,status in (pending-install,pending-upgrade,uninstalling),name=" + release}
		records, err := g.Typed.CoreV1().Secrets(home).Watch(g.Context(), atWork)
		g.must(err)
		defer records.Stop()
		go func() {
			if _, open := <-records.ResultChan(); open {
				kill()
			}
		}()
	}
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != -1 {
		g.Fatalf("%s ended by itself before it was killed in step %d:\n%s", command, step, &output)
	}
	g.Log("killed in step", step)
	g.checkSecrets(fmt.Sprint("a kill in step ", step))
}
