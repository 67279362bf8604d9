package sync

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/api"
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

func (f *fixture) passwordIn(name, want string) func() {
	return func() {
		f.t.Helper()
		if got := f.Data(name)["password"]; got != want {
			f.t.Errorf("the Secret %s has the password %q, want %q", name, got, want)
		}
	}
}

const randomPassword = `target: {template: {data: {password: '{{ randAlphaNum 20 }}'}}}`

// drawnPassword is what randomPassword has put into the target.
func (f *fixture) drawnPassword() string {
	f.t.Helper()
	drawn := f.Data("app")["password"]
	if len(drawn) != 20 {
		f.t.Fatalf("the password is %q, want 20 random characters", drawn)
	}
	return drawn
}

func (f *fixture) anHourLater() { f.Clock.Step(time.Hour) }

// backUp copies the target as kubectl does: with its labels and its owner, but without field managers.
func (f *fixture) backUp() {
	s := f.Secret("app")
	s.Name, s.UID, s.ResourceVersion, s.ManagedFields = "backup", "", "", nil
	if _, err := f.CreateSecret(f.t.Context(), s, "kubectl"); err != nil {
		f.t.Fatal(err)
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
		f.do(f.stallWatch, f.spec(fromStore), unlabel, f.rename("new"), f.leaves("new"))
	})
	inFixture(t, "and not what has lost its owner", func(_ *testing.T, f *fixture) {
		disown := func() { f.EditSecret("app", func(s *corev1.Secret) { s.OwnerReferences = nil }) }
		f.do(f.spec(fromStore), f.stallWatch, disown, f.rename("new"), f.leaves("app", "new"), f.says("SecretSynced", ""))
	})
}

func TestARenameThatTheStatusNeverRecorded(t *testing.T) {
	for _, policy := range []string{"Periodic", "OnChange", "CreatedOnce"} {
		for _, last := range []string{"app", "third"} {
			inFixture(t, policy+", followed by one to "+last, func(_ *testing.T, f *fixture) {
				f.do(f.spec(fromGenerator, `refreshPolicy: `+policy), f.renameUnrecorded("second"), f.leaves("second"))
				f.do(f.restart(f.rename(last)), f.leaves(last), f.passwordIn(last, "generated-1"))
			})
		}
	}
	inFixture(t, "of random values", func(_ *testing.T, f *fixture) {
		f.do(f.spec(fromStore, randomPassword))
		drawn := f.drawnPassword()
		f.do(f.renameUnrecorded("second"), f.restart(f.rename("third")), f.leaves("third"), f.passwordIn("third", drawn))
	})
	inFixture(t, "of fetched values", func(_ *testing.T, f *fixture) {
		f.do(f.spec(fromStore), f.renameUnrecorded("second"), f.restart(f.rename("app")), f.leaves("app"))
	})
	inFixture(t, "that came with new values", func(_ *testing.T, f *fixture) {
		keepOld := f.failOnce(deleteSecret, errNoReply)
		f.do(f.spec(fromGenerator), f.restart(keepOld, f.rename("second"), f.apply(forceSync)), f.leaves("app", "second"))
		f.do(f.restart(f.rename("third")), f.leaves("third"), f.passwordIn("third", "generated-2"))
	})
	inFixture(t, "since it has recorded nothing yet", func(_ *testing.T, f *fixture) {
		f.do(f.failOnce(writeStatus, errNoReply), f.spec(fromGenerator))
		f.do(f.restart(f.rename("second")), f.leaves("second"), f.passwordIn("second", "generated-1"))
	})
	inFixture(t, "since there was nothing to write at first", func(_ *testing.T, f *fixture) {
		f.do(f.spec(fromFind), f.failOnce(writeStatus, errNoReply), f.rotate("late", "one"), f.anHourLater, f.leaves("app"))
		f.do(f.restart(f.rename("second")), f.leaves("second"))
	})
	inFixture(t, "since there was nothing to write at the rename", func(_ *testing.T, f *fixture) {
		f.do(f.rotate("late", "one"), f.spec(fromFind), f.rotate("late", ""), f.rename("second"))
		f.do(f.failOnce(deleteSecret, errNoReply), f.rotate("late", "two"), f.anHourLater, f.leaves("app", "second"))
		f.do(f.rename("app"), f.leaves("app"))
	})
	inFixture(t, "of random values, since there was nothing to write at first", func(_ *testing.T, f *fixture) {
		f.do(f.spec(fromFind, randomPassword), f.failOnce(writeStatus, errNoReply), f.rotate("late", "one"), f.anHourLater)
		drawn := f.drawnPassword()
		f.do(f.restart(f.rename("second")), f.leaves("second"), f.passwordIn("second", drawn))
	})
	inFixture(t, "that came with CreatedOnce, and is undone", func(_ *testing.T, f *fixture) {
		lose := f.failOnce(writeStatus, errNoReply)
		f.do(f.spec(fromGenerator), all(lose, lose, f.spec(`refreshPolicy: CreatedOnce, target: {name: second}`)), f.leaves("second"))
		f.do(f.restart(f.spec(`refreshPolicy: Periodic, target: {name: app}`)), f.leaves("app"), f.passwordIn("app", "generated-1"))
	})
	inFixture(t, "that came with CreatedOnce, onto a Secret with the same values", func(_ *testing.T, f *fixture) {
		lose := f.failOnce(writeStatus, errNoReply)
		f.do(f.spec(fromGenerator, `target: {creationPolicy: Orphan}`), f.rename("new"))
		f.do(f.restart(lose, lose, func() { f.RemoveSecret("new") }, f.spec(`refreshPolicy: CreatedOnce, target: {name: app, creationPolicy: Owner}`)))
		f.do(f.restart(f.rename("third")), f.leaves("third"), f.passwordIn("third", "generated-1"))
	})
	inFixture(t, "followed by one that comes with Orphan", func(_ *testing.T, f *fixture) {
		f.do(f.spec(fromGenerator), f.renameUnrecorded("second"))
		f.do(f.restart(f.spec(`target: {name: third, creationPolicy: Orphan}`)), f.passwordIn("third", "generated-1"))
	})
	for _, edited := range []string{"app", "second"} {
		inFixture(t, "and that is undone after a hand edit of "+edited, func(_ *testing.T, f *fixture) {
			edit := func() { f.SetKeys(edited, map[string]string{"password": "by hand"}) }
			f.do(f.spec(fromGenerator), f.restart(f.failOnce(deleteSecret, errNoReply), f.rename("second")), f.leaves("app", "second"))
			f.do(f.restart(edit, f.rename("app")), f.leaves("app"), f.passwordIn("app", "generated-1"))
		})
	}
}

func TestOtherSecretsDoNotPassForAnUnrecordedTarget(t *testing.T) {
	editTwice := func(f *fixture) func() {
		return f.restart(f.spec(`refreshInterval: 2h`), f.spec(`refreshInterval: 3h`))
	}
	inFixture(t, "a copy stays", func(_ *testing.T, f *fixture) {
		f.do(f.spec(fromStore), f.backUp, editTwice(f), f.rename("new"), f.leaves("backup", "new"))
	})
	inFixture(t, "a copy gives no values", func(_ *testing.T, f *fixture) {
		f.do(f.spec(fromGenerator, `refreshPolicy: CreatedOnce`), f.backUp, editTwice(f))
		f.do(func() { f.RemoveSecret("app") }, f.leaves("app", "backup"), f.passwordIn("app", "generated-2"))
	})
	inFixture(t, "an old target does not bring back what a user has deleted", func(_ *testing.T, f *fixture) {
		discard := func() { f.RemoveSecret("new") }
		f.do(f.spec(fromGenerator), f.spec(`target: {name: new, creationPolicy: Orphan}`))
		f.do(f.spec(`refreshPolicy: CreatedOnce, target: {creationPolicy: Owner}`), f.leaves("app", "new"))
		f.do(editTwice(f), discard, f.passwordIn("new", "generated-2"))
	})
	inFixture(t, "nor undo a rollback that came with the rename", func(_ *testing.T, f *fixture) {
		f.do(f.annotate(api.AnnotationHistory, "3"), f.spec(fromGenerator), f.restart(f.spec(`refreshInterval: 5h`), f.apply(forceSync)))
		f.do(f.restart(f.annotate(api.AnnotationRollback, "1"), f.spec(`target: {name: new, creationPolicy: Orphan}`)), editTwice(f))
		f.do(f.passwordIn("app", "generated-2"), f.annotate(api.AnnotationRollback, "null"), f.passwordIn("new", "generated-1"))
	})
	for _, creation := range []string{"Orphan", "Owner"} {
		inFixture(t, "an old target does not undo a rollback under "+creation, func(_ *testing.T, f *fixture) {
			f.do(f.annotate(api.AnnotationHistory, "3"), f.spec(fromGenerator), f.restart(f.spec(`refreshInterval: 5h`), f.apply(forceSync)))
			f.do(f.spec(`target: {name: new, creationPolicy: Orphan}`), f.spec(`target: {creationPolicy: `+creation+`}`))
			f.do(f.annotate(api.AnnotationRollback, "1"), f.passwordIn("app", "generated-2"), editTwice(f))
			f.do(f.annotate(api.AnnotationRollback, "null"), f.passwordIn("new", "generated-1"))
		})
	}
}
