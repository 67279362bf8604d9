package migrate

import (
	"fmt"
	"slices"
)

// backward gives the steps from any point of the migration back to ESO. The keep marks stay.
func (m *migration) backward() []step {
	eso := &changer{migration: m}
	m.protect(eso) // for its settings, which ESO's release must have if it is installed anew
	return []step{
		{Number: 1, Title: "Remove syncd", Actions: []action{m.removeSyncd()}, left: m.leftOfSyncd()},
		{Number: 2, Title: "Bring back ESO's CRDs and webhook", Actions: m.restoreESO(eso), left: m.missingOfESO()},
		{Number: 3, Title: "Start ESO's controller", Actions: []action{m.startESO(eso)}, left: m.notReady(programESO, m.Controller.Name)},
	}
}

// argsOfRestoredESO gives the upgrade of step 2.
func (m *migration) argsOfRestoredESO() []string {
	eso := &changer{migration: m}
	m.protect(eso)
	m.restoreESO(eso)
	return m.argsOfESO(eso.settings, eso.takeOwnership)
}

func (m *migration) removeSyncd() action {
	if m.fromGit() {
		return removeFromGit(m.ownerOfSyncd())
	}
	return m.uninstall(m.ownerOfSyncd())
}

func (m *migration) leftOfSyncd() (left []finding) {
	subjects := slices.Clone(m.in.running[programSyncd])
	if m.in.ownerNamed(m.ownerOfSyncd()) != nil {
		subjects = append(subjects, m.ownerOfSyncd().String())
	}
	for _, subject := range subjects {
		left = append(left, finding{Level: todo, Subject: subject, Message: "is still there"})
	}
	return left
}

// restoreESO brings back all but the controller. With ESO's schemas, each status loses syncd's
// observedGeneration, which ESO would never update, and for which Flux would wait.
func (m *migration) restoreESO(eso *changer) []action {
	actions := m.restoreStorage()
	helmHeldCRDs := m.Owner.Tool == toolHelm && m.CRDOwner == m.Owner
	// Helm 4 must write them itself, or their fields would have another manager, and its next upgrade would conflict.
	if !helmHeldCRDs {
		actions = append(actions, m.replaceCRDs())
	}

	settings := []setting{set("replicaCount", 0)}
	if m.CRDOwner == m.Owner {
		settings = append(settings, set("installCRDs", true))
	} else if m.CRDOwner.Tool != "" {
		actions = append(actions, editIn(m.CRDOwner, "put ESO's CRDs back, with the annotation that protected them"))
	}
	// Objects in ESO's own release are applied before its webhook can answer.
	if m.hasWebhook() {
		settings = append(settings, set("webhook.failurePolicy", "Ignore"))
	}
	eso.takeOwnership = true
	actions = append(actions, eso.turn(true, settings...))

	// Helm 3 leaves syncd's label on what it takes. And a later ESO must be able to take the CRDs that this one lacks.
	labelled := m.in.crdNames((*crd).isSyncds)
	if helmHeldCRDs {
		actions = append(actions, m.mergeIntoCRDs(labelled, helmMarks(m.Owner.Namespace, m.Owner.Name))...)
	}
	return append(actions, m.mergeIntoCRDs(labelled, `{"metadata":{"labels":{"`+partOfLabel+`":null}}}`)...)
}

// restoreStorage is for an ESO that lacks v1, whose CRDs the API server refuses once that has been stored.
func (m *migration) restoreStorage() []action {
	var actions []action
	storage := map[string]string{}
	for _, c := range m.in.crds {
		versions := m.CRDs[c.Name]
		unknownToESO := func(stored string) bool {
			return !slices.ContainsFunc(versions, func(v crdVersion) bool { return v.Name == stored })
		}
		if len(versions) > 0 && slices.ContainsFunc(c.Status.StoredVersions, unknownToESO) {
			storage[c.Name] = storageOf(versions)
			actions = append(actions, m.storeAs(&c, storageOf(versions)))
		}
	}
	if len(actions) == 0 {
		return nil
	}
	return slices.Concat(actions, []action{letServersNotice()}, m.rewriteAs(storage))
}

func (m *migration) hasWebhook() bool {
	return m.FailurePolicy != "" && slices.Contains(m.Switches, "webhook.create")
}

func (m *migration) missingOfESO() (left []finding) {
	if names := m.in.crdNames((*crd).isSyncds); len(names) > 0 {
		left = append(left, finding{Level: todo, Subject: some("CRD", names), Message: "is still syncd's"})
	}
	owner := m.in.ownerNamed(m.CRDOwner)
	if owner != nil && !owner.holds(m.in.mainCRD().ref()) {
		left = append(left, finding{Level: todo, Subject: owner.String(), Message: "does not hold the CRDs"})
	}
	if len(m.in.deployments[programESO]) == 0 {
		left = append(left, finding{Level: todo, Subject: m.Controller.ref().String(), Message: "does not exist"})
	}
	if m.hasWebhook() {
		left = append(left, m.notReady(programHelper, m.Controller.Name+"-webhook")...)
	}
	return left
}

func (m *migration) startESO(eso *changer) action {
	if m.hasWebhook() {
		return eso.scale(m.Replicas, set("webhook.failurePolicy", m.FailurePolicy))
	}
	return eso.scale(m.Replicas)
}

func (m *migration) notReady(program, name string) []finding {
	if slices.ContainsFunc(m.in.wanted(program), func(d deployment) bool { return d.Name == name && d.ready() }) {
		return nil
	}
	return []finding{{Level: todo, Subject: fmt.Sprintf("Deployment %s/%s", m.Controller.Namespace, name), Message: "has no pod that is ready"}}
}
