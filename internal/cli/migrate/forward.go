package migrate

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/cli"
)

// forward gives the steps from ESO to syncd.
//
// No step edits or moves the user's own objects, since ESO generates new values at any edit of an
// ExternalSecret, even of an annotation. If ESO's release holds such objects, it stays installed.
func (m *migration) forward() []step {
	eso := &changer{migration: m}
	// The changer adds up its settings, so these are built in order.
	steps := []step{
		{Number: stepProtect, Actions: m.protect(eso)},
		{Number: stepRewrite, Actions: m.rewriteV1alpha1()},
		{Number: stepCompare, Actions: []action{m.compare()}, looksOnly: true},
		{Number: stepStop, Actions: []action{eso.scale(0)}},
		{Number: stepInstall, Actions: []action{m.installSyncd()}, needsService: true},
		{Number: stepHandOver, Actions: append(m.handOver(eso), m.restartSyncd()), needsService: true},
		{Number: stepRemove, Actions: m.removeESO(eso), needsService: true},
	}
	found := m.in.assess(true)
	for i := range steps {
		steps[i].Title = titles[steps[i].Number]
		steps[i].left = found.at(steps[i].Number)
	}
	if len(m.in.running[programSyncd]) == 0 {
		steps[stepCompare-1].left = []finding{{Level: todo, Subject: "Secrets", Message: "are yet to be compared"}}
	}
	return steps
}

func (m *migration) protect(eso *changer) []action {
	var actions []action
	account := m.in.accounts[m.Controller.account()]
	if account == nil {
		account = &metav1.ObjectMeta{}
	}
	name, text := keepMark(m.Owner.Tool, account)
	settings := []setting{{path: []string{"serviceAccount", "annotations", name}, value: text}}
	sentence := fmt.Sprintf("give the %s the annotation %s: %s", m.Controller.account(), name, text)

	name, text = keepMark(m.CRDOwner.Tool, &m.in.mainCRD().ObjectMeta)
	ofCRDs := fmt.Sprintf("give every CRD of external-secrets.io the annotation %s: %s", name, text)
	switch {
	case m.CRDOwner == m.Owner:
		settings = append(settings, setting{path: []string{"crds", "annotations", name}, value: text})
		sentence += ", and " + ofCRDs
	case m.CRDOwner.Tool != "":
		actions = append(actions, editIn(m.CRDOwner, ofCRDs))
	}
	// If ESO was stopped with kubectl, this change would start it again, perhaps beside syncd.
	if len(m.in.deployments[programESO]) > 0 && len(m.in.wanted(programESO)) == 0 {
		settings = append(settings, set("replicaCount", 0))
		sentence += fmt.Sprintf(", and set spec.replicas of the %s to 0", m.Controller.ref())
	}
	return append(actions, eso.change(sentence, settings...))
}

// rewriteV1alpha1 has the objects stored as v1beta1 while ESO's webhook is still there to convert them.
func (m *migration) rewriteV1alpha1() []action {
	storage := map[string]string{}
	for _, name := range m.in.crdNames((*crd).mayStoreV1alpha1) {
		storage[name] = storageOf(m.in.crdNamed(name).Spec.Versions)
	}
	return m.rewriteAs(storage)
}

func (m *migration) compare() action {
	return action{
		Command: m.command(append([]string{"syncd", "migrate", "check"}, m.checkFlags()...)...),
		perform: func(ctx context.Context) error {
			r, err := m.assess(ctx)
			if err != nil {
				return err
			}
			blockers := r.at(stepCompare)
			for _, f := range blockers {
				f.print(m.out)
			}
			if len(blockers) > 0 {
				return cli.ErrFindings
			}
			return nil
		},
	}
}

func (m *migration) installSyncd() action {
	if m.fromGit() {
		file := m.dir.path(syncdGitFile)
		return action{Edit: &edit{Target: m.ownerOfSyncd(), File: file, Text: fmt.Sprintf("Add the %s, which is in %s.", m.ownerOfSyncd(), file)}}
	}
	// If this step is repeated after the next one, the CRDs stay in the release.
	installCRDs := fmt.Sprintf("installCRDs=%t", m.in.mainCRD().isSyncds())
	return m.upgradeSyncd(fileFlag("--values", m.dir.path(syncdValuesFile)), "--set", installCRDs, "--reset-values")
}

// handOver takes the CRDs from ESO's owner before it gives them to syncd's. Two self-healing
// Applications that both held them would swap them back and forth.
func (m *migration) handOver(eso *changer) []action {
	var actions []action
	const sentence = "remove the CRDs of external-secrets.io. They stay in the cluster"
	switch {
	case m.CRDOwner == m.Owner:
		actions = append(actions, eso.change(sentence, set("installCRDs", false)))
	case m.CRDOwner.Tool != "":
		actions = append(actions, editIn(m.CRDOwner, sentence))
	}
	converted := m.in.crdNames(func(c *crd) bool { return c.Spec.Conversion.Strategy == "Webhook" })
	actions = append(actions, m.mergeIntoCRDs(converted, `{"spec":{"conversion":{"strategy":"None","webhook":null}}}`)...)

	if !m.fromGit() {
		return append(actions, m.upgradeSyncd("--reuse-values", "--set", "installCRDs=true", "--take-ownership"))
	}
	if m.Owner.Tool == toolApplication {
		// A CRD that syncd lacks would keep ESO's Application out of sync.
		tracked := m.in.crdNames(func(c *crd) bool { return c.Annotations[argoTrackingID] != "" && !c.syncdHas() })
		actions = append(actions, m.mergeIntoCRDs(tracked, `{"metadata":{"annotations":{"`+argoTrackingID+`":null}}}`)...)
	} else {
		taken := m.in.crdNames((*crd).syncdHas)
		actions = append(actions, m.mergeIntoCRDs(taken, helmMarks(m.Controller.Namespace, programSyncd))...)
	}
	return append(actions, setValuesIn(m.ownerOfSyncd(), values{"installCRDs": true}))
}

func (m *migration) removeESO(eso *changer) []action {
	var actions []action
	owner := m.in.ownerNamed(m.Owner)
	switch {
	case m.Hidden || (owner != nil && len(owner.others(m.Controller)) > 0):
		actions = append(actions, eso.turn(false))
	case m.Owner.Tool == toolHelm:
		actions = append(actions, m.uninstall(m.Owner))
	case owner != nil:
		actions = append(actions, removeFromGit(m.Owner))
	}
	// Those of an earlier installation, which would refuse every change.
	for _, webhook := range m.in.webhooks {
		if !slices.Contains(m.Parts, webhook.ref()) {
			actions = append(actions, m.deleteWebhook(webhook.Name))
		}
	}
	return actions
}
