package migrate

import (
	"slices"
	"strings"

	"syncd/internal/cli"
)

// assess finds what each step has left to do, as far as the installation alone tells.
func (in *installation) assess(keepRelease bool) *report {
	r := &report{Findings: []finding{}, GoingBack: []finding{}}
	in.assessProtection(r)
	in.assessOwnership(r)
	in.assessStorage(r)
	in.assessControllers(r)
	in.assessVariables(r)
	in.assessCRDs(r)
	in.assessLeftovers(r)
	for _, o := range in.owners {
		in.assessOwner(r, o, keepRelease)
	}
	in.assessOwnersOfSyncd(r)
	return r
}

// reportCRDs adds one finding for all the CRDs that have a fault.
func (in *installation) reportCRDs(r *report, at stepNumber, level, message string, faulty func(*crd) bool) {
	if names := in.crdNames(faulty); len(names) > 0 {
		r.add(at, level, some("CRD", names), "%s", message)
	}
}

// assessOwnership blocks where the steps might be addressed to something that no longer deploys ESO, or never did.
func (in *installation) assessOwnership(r *report) {
	for _, d := range in.deployments[programESO] {
		first := in.ownerOf(d.ref(), &d.ObjectMeta)
		var claims []string
		for _, o := range in.owners {
			if o.holds(d.ref()) || o.ownerID == first.ownerID {
				claims = append(claims, "the "+o.String())
			}
		}
		const advice = "remove the record that is out of date, without deleting its objects"
		switch {
		case len(claims) > 1:
			r.add(stepCompare, blocker, d.ref().String(), "is claimed by %s; %s", strings.Join(claims, " and "), advice)
		case first.release != nil && markedByArgo(&d.ObjectMeta):
			r.add(stepCompare, blocker, d.ref().String(), "is claimed by the %s and by Argo CD; %s", first, advice)
		case first.Tool == toolHelmRelease && first.release.claim == claimMoving:
			r.add(stepCompare, blocker, first.String(), "no longer names the %s, stored in %s, so Flux will uninstall that; "+
				"put its releaseName, targetNamespace and storageNamespace back", first.release, first.release.storage.Namespace)
		case first.Tool == toolHelmRelease && first.release.claim == claimUnknown && first.ownerID != helmReleaseOf(&d.ObjectMeta):
			r.add(stepCompare, blocker, d.ref().String(), "is claimed by the %s, which its labels do not name; %s", first, advice)
		}
	}
}

func (in *installation) assessStorage(r *report) {
	for _, name := range in.crdNames((*crd).mayStoreV1alpha1) {
		r.add(stepRewrite, blocker, "CRD "+name, "objects may still be stored as v1alpha1, which only ESO's conversion webhook reads in full")
	}
}

func (in *installation) assessControllers(r *report) {
	syncdRuns := len(in.running[programSyncd]) > 0
	for _, workload := range in.running[programESO] {
		if syncdRuns {
			r.add(stepStop, blocker, workload, "ESO runs beside syncd, and both write the same Secrets")
		} else {
			r.add(stepStop, todo, workload, "ESO's controller is running")
		}
	}
	wanted := in.wanted(programSyncd)
	if len(wanted) == 0 {
		r.add(stepInstall, todo, "syncd", "no Deployment runs it")
	}
	for _, d := range wanted {
		if !d.ready() {
			r.add(stepInstall, blocker, d.ref().String(), "is not ready; the events and the log of its pods say why")
		}
		if in.accounts[d.account()] == nil {
			r.add(stepInstall, blocker, d.account().String(), "does not exist, so syncd is Unauthorized; create it again, and restart the pods")
		}
	}
}

// wanted gives the Deployments of a program that want a pod.
func (in *installation) wanted(program string) []deployment {
	return slices.DeleteFunc(slices.Clone(in.deployments[program]), func(d deployment) bool { return d.Spec.Replicas == 0 })
}

func (in *installation) assessCRDs(r *report) {
	in.reportCRDs(r, stepHandOver, todo, "conversion goes through ESO's webhook, and fails without it", func(c *crd) bool {
		return c.Spec.Conversion.Strategy == "Webhook" && len(c.Spec.Versions) > 1
	})
	in.reportCRDs(r, stepHandOver, todo, "is still ESO's", (*crd).awaitsHandOver)
}

func (in *installation) assessLeftovers(r *report) {
	for _, webhook := range in.webhooks {
		r.add(stepRemove, todo, webhook.ref().String(), "refuses every change to the objects once ESO's webhook is gone")
	}
	for _, d := range slices.Concat(in.deployments[programESO], in.deployments[programHelper]) {
		r.add(stepRemove, todo, d.ref().String(), "is ESO's")
	}
}

// assessOwner finds what would go with a release, Application or Kustomization that holds ESO.
func (in *installation) assessOwner(r *report, o *owner, keepRelease bool) {
	controller, holdsESO := in.controllerIn(o, programESO)
	others := o.others(controller)
	if !holdsESO {
		in.assessFormerOwner(r, o, others)
		return
	}
	if o.holds(in.mainCRD().ref()) && in.mainCRD().isSyncds() {
		r.add(stepHandOver, todo, o.String(), "still holds the CRDs, and would put ESO's back")
	}
	r.add(stepRemove, todo, o.String(), "still holds ESO")
	for _, hook := range o.hooks {
		r.add(stepCompare, blocker, hook.String(), "is a hook of the %s, so each step would delete it and make it again; first make it an ordinary object", o)
	}
	for _, object := range others {
		if keepRelease {
			r.add(stepRemove, note, object.String(), "is in the %s, which stays installed for it", o)
		} else {
			r.add(stepCompare, blocker, object.String(), "removing the %s would delete it; move it out first, "+
				"or keep that installed and turn only ESO off, as syncd migrate plan does (--keep-release)", o)
		}
	}
}

// assessFormerOwner knows the owner in which ESO has been turned off by its chart, or by the ServiceAccount that syncd has inherited.
func (in *installation) assessFormerOwner(r *report, o *owner, others []ref) {
	leftAccount := slices.ContainsFunc(in.deployments[programSyncd], func(d deployment) bool { return o.holds(d.account()) && !o.holds(d.ref()) })
	switch {
	case len(others) == 0 && o.hasChartOfESO():
		r.add(stepRemove, todo, o.String(), "is still installed")
	case len(others) > 0 && (o.hasChartOfESO() || leftAccount):
		names := make([]string, min(len(others), maxListed))
		for i := range names {
			names[i] = others[i].String()
		}
		r.add(stepRemove, note, o.String(), "must stay installed, as removing it would delete %s, such as %s", cli.Count(len(others), "object"), strings.Join(names, ", "))
	}
}

// assessOwnersOfSyncd finds what would go with syncd on the way back.
func (in *installation) assessOwnersOfSyncd(r *report) {
	for _, o := range in.owners {
		controller, holdsSyncd := in.controllerIn(o, programSyncd)
		if !holdsSyncd {
			continue
		}
		for _, object := range o.others(controller) {
			r.blockBack(object.String(), "removing the "+o.String()+" would delete it; move it out first")
		}
	}
}
