package sync

import (
	"syncd/internal/reconcile"
	"syncd/internal/render"
	"syncd/internal/secret"
	"syncd/internal/sync/policy"
)

// memory is what is remembered of an ExternalSecret between reconciles. What must survive a restart
// is in the status or on the target, so losing this costs only reads, and the pauses of a write loop.
type memory struct {
	last policy.LastSync
	// inputs stands for the spec, the values and the template sources of the last refresh.
	inputs secret.Digest
	// targetVersion is the resource version at which the last sync left the target.
	targetVersion string
	// rendered is nil until a refresh has rendered.
	rendered *rendering
	// seenHash is the target's latest data-hash, whoever wrote it. It outlives the target, to tell
	// whether making that again changes the data.
	seenHash   string
	repairs    repairs
	brake      reconcile.Brake
	throttling reconcile.ThrottleGrace
	// pending holds the change events that no read has borne out yet.
	pending *pendingChanges
}

// rendering is what the last refresh that rendered has found out.
type rendering struct {
	// sources stands for the template sources.
	sources secret.Digest
	traits  render.Traits
	notices []reconcile.Event
}

// plainRendering is shared by the many objects that have no template source, no trait and no notice.
var plainRendering = &rendering{sources: Template{}.Digest()}

func newRendering(template Template, notices []reconcile.Event) *rendering {
	if len(template.Sources) == 0 && template.Traits == (render.Traits{}) && len(notices) == 0 {
		return plainRendering
	}
	return &rendering{sources: template.Digest(), traits: template.Traits, notices: notices}
}

func (m *memory) notices() []reconcile.Event {
	if m.rendered == nil {
		return nil
	}
	return m.rendered.notices
}
