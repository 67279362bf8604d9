package migrate

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/cli/diff"
	"syncd/internal/kube"
)

func TestAPushThatFailsAlreadyIsNoBlocker(t *testing.T) {
	for ready, want := range map[string]string{"True": blocker, "False": note} {
		live := &kube.Object{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "out"},
			Status:     kube.TextOf([]byte(`{"conditions":[{"type":"Ready","status":"` + ready + `"}]}`)),
		}
		o := objects{report: &report{}, all: []cli.Object{{Kind: api.KindPushSecret, Object: live}}}
		o.addStopped([]diff.Stopped{{Kind: api.KindPushSecret, Namespace: "shop", Name: "out", Error: "refused"}}, nil)
		if len(o.Findings) != 1 || o.Findings[0].Level != want {
			t.Errorf("Ready is %s: got %+v, want one %s", ready, o.Findings, want)
		}
	}
}
