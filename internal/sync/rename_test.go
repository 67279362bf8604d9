package sync

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/sync/target"
)

// leaves checks which Secrets there are.
func (f *fixture) leaves(want ...string) func() {
	return func() {
		f.t.Helper()
		var got []string
		for _, s := range f.Secrets() {
			got = append(got, s.Name)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			f.t.Errorf("there are the Secrets %q, want %q", got, want)
		}
	}
}

func (f *fixture) rename(name string) func() { return f.spec(`target: {name: ` + name + `}`) }

// renameUnrecorded fails the write of the status, and that of the reconcile which the old Secret's deletion causes.
func (f *fixture) renameUnrecorded(name string) func() {
	return all(f.failOnce(writeStatus, errNoReply), f.failOnce(writeStatus, errNoReply), f.rename(name))
}

func TestARenameDeletesWhatIsOwnedNow(t *testing.T) {
	inFixture(t, "though the watch has not brought the Secret", func(_ *testing.T, f *fixture) {
		f.do(f.stallWatch, f.spec(fromStore), f.rename("new"), f.leaves("new"))
	})
	inFixture(t, "though the watch has not brought its owner", func(_ *testing.T, f *fixture) {
		f.do(f.spec(fromGenerator), f.remove, f.stallWatch, f.spec(fromGenerator), f.rename("new"), f.leaves("new"))
	})
	inFixture(t, "though it lacks the label", func(_ *testing.T, f *fixture) {
		unlabel := func() { f.EditSecret("app", func(s *corev1.Secret) { delete(s.Labels, target.LabelCreatedBy) }) }
		f.do(f.stallWatch, f.spec(fromStore), all(unlabel, f.rename("new")), f.leaves("new"))
	})
	inFixture(t, "and not what has lost its owner", func(_ *testing.T, f *fixture) {
		disown := func() { f.EditSecret("app", func(s *corev1.Secret) { s.OwnerReferences = nil }) }
		f.do(f.spec(fromStore), f.stallWatch, all(disown, f.rename("new")), f.leaves("app", "new"), f.says("SecretSynced", ""))
	})
}

func TestARenameThatTheStatusNeverRecorded(t *testing.T) {
	for _, policy := range []string{"Periodic", "OnChange", "CreatedOnce"} {
		for _, last := range []string{"app", "third"} {
			inFixture(t, policy+", followed by one to "+last, func(t *testing.T, f *fixture) {
				f.do(f.spec(fromGenerator, `refreshPolicy: `+policy))
				f.do(f.renameUnrecorded("second"), f.leaves("second"))
				f.do(f.restart(f.rename(last)), f.leaves(last))
				if got := f.Data(last)["password"]; got != "generated-1" {
					t.Errorf("the password is %q", got)
				}
			})
		}
	}
	inFixture(t, "since it has recorded nothing yet", func(t *testing.T, f *fixture) {
		f.do(f.failOnce(writeStatus, errNoReply), f.spec(fromGenerator), f.restart(f.rename("second")), f.leaves("second"))
		if got := f.Data("second")["password"]; got != "generated-1" {
			t.Errorf("the password is %q", got)
		}
	})
	inFixture(t, "of fetched values", func(_ *testing.T, f *fixture) {
		f.do(f.spec(fromStore), f.renameUnrecorded("second"), f.restart(f.rename("app")), f.leaves("app"))
	})
}
