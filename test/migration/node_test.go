package migration

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"syncd/test/bed"
	"syncd/test/cluster"
	"syncd/test/process"
)

// webhookStart is how long ESO's webhook takes to answer. It outlasts the helm that deploys it, as a real pod's start does.
const webhookStart = 2 * time.Second

// node does the work of the nodes for the Deployments of the home namespace. It runs the real daemon for
// syncd's, answers for ESO's webhook, and only reports the other pods as ready.
type node struct {
	t   *testing.T
	bed *bed.Bed
	// url and caBundle are the webhook's.
	url, caBundle string
	webhookUp     atomic.Bool
	daemon        atomic.Pointer[bed.Daemon]

	// These belong to the loop.
	pod         string
	webhookSeen time.Time
}

func startNode(t *testing.T, b *bed.Bed) *node {
	n := &node{t: t, bed: b}
	server := httptest.NewTLSServer(http.HandlerFunc(n.serveWebhook))
	n.url = server.URL
	n.caBundle = base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	var running sync.WaitGroup
	running.Go(func() { wait.UntilWithContext(t.Context(), n.runPods, 100*time.Millisecond) })
	t.Cleanup(running.Wait)
	t.Cleanup(server.Close)
	return n
}

// runPods leaves what fails to its next round.
func (n *node) runPods(ctx context.Context) {
	deployments := n.bed.Typed.AppsV1().Deployments(home)
	list, err := deployments.List(ctx, metav1.ListOptions{})
	if err != nil {
		return
	}
	wanted := map[string]*appsv1.Deployment{}
	for i, d := range list.Items {
		if *d.Spec.Replicas > 0 {
			wanted[d.Name] = &list.Items[i]
		}
	}
	if wanted["syncd"] != nil && wanted["external-secrets"] != nil {
		n.t.Error("ESO and syncd run together")
	}
	if wanted["external-secrets-webhook"] == nil {
		n.webhookSeen = time.Time{}
	} else if n.webhookSeen.IsZero() {
		n.webhookSeen = time.Now()
	}
	n.webhookUp.Store(!n.webhookSeen.IsZero() && time.Since(n.webhookSeen) > webhookStart)
	starting := map[string]bool{"external-secrets-webhook": !n.webhookUp.Load(), "syncd": !n.runDaemon(ctx, wanted["syncd"])}

	for _, d := range list.Items {
		replicas := *d.Spec.Replicas
		status := appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: replicas, UpdatedReplicas: replicas}
		if !starting[d.Name] {
			status.ReadyReplicas = replicas
			status.AvailableReplicas = replicas
		}
		if d.Status.String() != status.String() {
			d.Status = status
			_, _ = deployments.UpdateStatus(ctx, &d, metav1.UpdateOptions{})
		}
	}
}

// runDaemon takes nil if there should be none, and reports whether it is ready.
func (n *node) runDaemon(ctx context.Context, deployment *appsv1.Deployment) bool {
	var flags []string
	var pod string
	if deployment != nil {
		pod = deployment.Spec.Template.String()
		flags = slices.DeleteFunc(slices.Clone(deployment.Spec.Template.Spec.Containers[0].Args), func(flag string) bool { return strings.Contains(flag, "-addr=") })
	}
	if daemon := n.daemon.Load(); daemon != nil && (daemon.Exited() || pod != n.pod) {
		_ = daemon.Signal(syscall.SIGTERM)
		_, _ = daemon.Wait(ctx)
		n.daemon.Store(nil)
	}
	n.pod = pod
	if deployment == nil {
		return false
	}
	if n.daemon.Load() == nil && n.startDaemon(ctx, deployment.Spec.Template.Spec.ServiceAccountName, flags) != nil {
		return false
	}
	_, err := process.Get(ctx, n.daemon.Load().ProbeURL+"/readyz")
	return err == nil
}

func (n *node) startDaemon(ctx context.Context, account string, flags []string) error {
	token, err := n.bed.Token(ctx, home, account)
	if err != nil {
		return err
	}
	kubeconfig, err := n.bed.WriteKubeconfig("pod", token)
	if err != nil {
		return err
	}
	daemon, err := n.bed.LaunchWith([]string{"KUBECONFIG=" + kubeconfig}, flags...)
	n.daemon.Store(daemon)
	return err
}

// serveWebhook admits everything, and converts dataFrom between its two forms.
func (n *node) serveWebhook(w http.ResponseWriter, r *http.Request) {
	var review struct {
		metav1.TypeMeta
		Request struct {
			UID, DesiredAPIVersion string
			Objects                []cluster.Object
		}
	}
	if !n.webhookUp.Load() || json.NewDecoder(r.Body).Decode(&review) != nil {
		http.Error(w, "no endpoints available", http.StatusServiceUnavailable)
		return
	}
	for _, object := range review.Request.Objects {
		object["apiVersion"] = review.Request.DesiredAPIVersion
		entries, _ := object["spec"].(cluster.Object)["dataFrom"].([]any)
		for i, entry := range entries {
			if strings.HasSuffix(review.Request.DesiredAPIVersion, "v1beta1") {
				entries[i] = cluster.Object{"extract": entry}
			} else {
				entries[i] = entry.(cluster.Object)["extract"]
			}
		}
	}
	_ = json.NewEncoder(w).Encode(cluster.Object{"apiVersion": review.APIVersion, "kind": review.Kind, "response": cluster.Object{
		"uid": review.Request.UID, "allowed": true, "convertedObjects": review.Request.Objects, "result": cluster.Object{"status": "Success"},
	}})
}
