package migrate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/kube"
)

// dryRun gives the release that an upgrade would make.
func (m *migration) dryRun(ctx context.Context, args []string) (*release, error) {
	output, err := m.helm(ctx, slices.Concat(args, []string{"--dry-run=server", "--output=json"})...)
	if err != nil {
		return nil, err
	}
	// Helm may first say what it has pulled.
	output = output[max(bytes.IndexByte(output, '{'), 0):]
	next := &release{}
	if json.Unmarshal(output, next) != nil {
		// The decoder's message may quote the release's values.
		return nil, errors.New("helm's dry run printed no release")
	}
	next.readObjects()
	return next, nil
}

// rehearse refuses an upgrade of ESO's release that would do more than its step means to. That happens
// with another chart than the installed one, or where the release was made with a post-renderer.
func (m *migration) rehearse(ctx context.Context, args []string) error {
	next, err := m.dryRun(ctx, args)
	if err != nil {
		return fmt.Errorf("%w\n--eso-chart must name the chart %s %s", err, m.Chart.Name, m.Chart.Version)
	}
	if chart := next.Chart.Metadata.chartID; chart != m.Chart {
		return fmt.Errorf("--eso-chart %s is %s %s, and the %s has %s %s", m.Choices.ESOChart, chart.Name, chart.Version, m.Owner, m.Chart.Name, m.Chart.Version)
	}
	owner := m.in.ownerNamed(m.Owner)
	if owner == nil {
		return nil
	}
	if harm := m.harmOf(owner.release, next); harm != "" {
		return fmt.Errorf("an upgrade of the %s with %s would %s, so none was made; upgrade it yourself until that changes nothing",
			m.Owner, m.Choices.ESOChart, harm)
	}
	return nil
}

// harmOf says what an upgrade would delete or change beside the parts of ESO, or gives the empty string.
func (m *migration) harmOf(current, next *release) string {
	for _, object := range current.objects {
		if m.Controller.consistsOf(object.ref()) {
			continue
		}
		i := slices.IndexFunc(next.objects, func(o releaseObject) bool { return o.ref() == object.ref() })
		// An upgrade, unlike an uninstall, reads the keep mark from the live object.
		staysAnyway := object.isCRD() && m.in.crdNamed(object.Name).Annotations[helmPolicy] == "keep"
		group, _, _ := strings.Cut(object.APIVersion, "/")
		decidesSecrets := object.Kind == kube.KindSecret || isOurGroup(group)
		switch {
		case i < 0 && !staysAnyway:
			return "delete the " + object.ref().String()
		case i >= 0 && decidesSecrets && !bytes.Equal(object.text, next.objects[i].text):
			return "change the " + object.ref().String()
		}
	}
	return ""
}

// rehearseAll finds a bad chart or value now, and not when neither controller is running.
func (m *migration) rehearseAll(ctx context.Context) error {
	// The way back upgrades ESO's release only once syncd has gone, which is too late to refuse.
	stopsAController := m.direction == toESO || !m.in.switched()
	// In an unfinished step, the snapshot is the first to tell of a changed Secret.
	if m.unfinished == nil && stopsAController {
		if err := m.refuseOverwrite(ctx); err != nil {
			return err
		}
	}
	if m.direction == toESO || len(m.in.running[programESO]) > 0 {
		if err := m.rehearseESO(ctx); err != nil {
			return err
		}
	}
	return m.rehearseSyncd(ctx)
}

// rehearseESO tries the chart of ESO's release. For the way back it does so with ESO's parts turned on again.
func (m *migration) rehearseESO(ctx context.Context) error {
	if m.direction == toESO {
		return m.rehearse(ctx, m.argsOfRestoredESO())
	}
	if m.in.ownerNamed(m.Owner) == nil {
		return nil
	}
	return m.rehearse(ctx, m.argsOfESO(nil, false))
}

// rehearseSyncd tries syncd's chart and values, if they are yet to be installed.
func (m *migration) rehearseSyncd(ctx context.Context) error {
	if m.direction == toESO || len(m.in.deployments[programSyncd]) > 0 {
		return nil
	}
	flags := []string{fileFlag("--values", m.dir.path(syncdValuesFile)), "--set", "installCRDs=false"}
	next, err := m.dryRun(ctx, m.upgradeArgs(m.ownerOfSyncd(), m.Choices.Chart, m.Choices.ChartVersion, flags...))
	if err != nil {
		return err
	}
	i := slices.IndexFunc(next.objects, func(o releaseObject) bool { return o.Spec.Template.Spec.program() == programSyncd })
	if i < 0 {
		return fmt.Errorf("--chart %s gives no Deployment of syncd", m.Choices.Chart)
	}
	image := next.objects[i].Spec.Template.Spec.controller().Image
	if !strings.Contains(image, "/") && !m.Choices.Values.get("image.repository").Exists() {
		return fmt.Errorf("the chart's image %s names no registry; say where you have pushed it with --image", image)
	}
	return nil
}

// rehearsePrinted keeps a plan from printing upgrades that a run would refuse.
func (m *migration) rehearsePrinted(ctx context.Context) error {
	if m.Owner.Tool != toolHelm {
		return nil
	}
	// Helm refuses even a dry run beside an interrupted revision.
	if len(m.interrupted()) == 0 {
		if err := m.rehearseESO(ctx); err != nil {
			return err
		}
		if err := m.rehearseSyncd(ctx); err != nil {
			return err
		}
	}
	return m.refuseOverwrite(ctx)
}

// refuseDefaultChart keeps ESO's chart from replacing one that wraps it, which may have the same name.
func (m *migration) refuseDefaultChart() error {
	isOtherChart := m.Chart.Name != programESO || m.Subchart != ""
	if m.Owner.Tool == toolHelm && isOtherChart && m.Choices.ESOChart == defaultESOChart {
		return fmt.Errorf("the %s has its own chart %s %s, whose objects an upgrade with ESO's would delete; name it with --eso-chart",
			m.Owner, m.Chart.Name, m.Chart.Version)
	}
	return nil
}

// refuseOverwrite finds a Secret of ESO's release that has been changed in the cluster, which any upgrade would undo.
func (m *migration) refuseOverwrite(ctx context.Context) error {
	owner := m.in.ownerNamed(m.Owner)
	if owner == nil {
		return nil
	}
	for _, object := range owner.release.objects {
		if object.Kind != kube.KindSecret || m.Controller.consistsOf(object.ref()) {
			continue
		}
		at := owner.placed(object.ref())
		var deployed, live corev1.Secret
		if json.Unmarshal(object.text, &deployed) != nil {
			// The decoder's message may quote a value.
			return fmt.Errorf("the manifest of the %s in the %s cannot be read", at, m.Owner)
		}
		err := kube.DoJSON(ctx, m.cluster.CoreRequest("GET", "secrets", at.key()), &live)
		if kube.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading the %s: %w", at, err)
		}
		if keys := overwrittenKeys(&deployed, &live); len(keys) > 0 {
			return fmt.Errorf("an upgrade of the %s would overwrite %s in the %s; first put what that holds now into the release's values",
				m.Owner, strings.Join(keys, ", "), at)
		}
	}
	return nil
}

// overwrittenKeys gives the keys to which a manifest gives another value than the live one.
func overwrittenKeys(deployed, live *corev1.Secret) (keys []string) {
	for key, held := range live.Data {
		wanted, isSet := deployed.Data[key]
		if text, isText := deployed.StringData[key]; isText {
			wanted = []byte(text)
			isSet = true
		}
		if isSet && !bytes.Equal(wanted, held) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
