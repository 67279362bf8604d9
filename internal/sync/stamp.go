package sync

import (
	"syncd/internal/api"
	"syncd/internal/reconcile"
	"syncd/internal/secret"
)

// While the daemon runs, a trigger tells an object that a store, a credential or a template source has
// changed. Triggers are lost in a restart, so each refresh stores a stamp of what it has used.

// stampOf is the status.syncedDependencies after a refresh. It is empty for an object that follows no such change.
func stampOf(seen *observed, wanted content) string {
	if !seen.Schedule.Periodic() {
		return ""
	}
	used := reconcile.Dependencies{}
	sources := SourceRefs(seen.ES.Spec.Target.Template, seen.ES.Namespace)
	for i, version := range seen.template.Versions {
		used[sources[i]] = version
	}
	for _, handle := range wanted.fetched.Stores {
		handle.AddDependencies(used)
	}
	return used.Stamp()
}

// stampToCheck is the stored stamp until the object's first refresh in this daemon, and then empty.
func stampToCheck(es *api.ExternalSecret, remembered *memory) string {
	if hasRefreshed := remembered.inputs != (secret.Digest{}); hasRefreshed {
		return ""
	}
	return es.Status.SyncedDependencies
}
