package fanout

import (
	"syncd/internal/api"
	"syncd/internal/api/genapi"
)

// ESO's CRDs store defaults in the items of lists, and syncd's do not. Specs are compared without them,
// because removing them from a child would count as an edit and cause a needless sync.

func dropExternalSecretDefaults(spec *api.ExternalSecretSpec) {
	for _, data := range spec.Data {
		dropSourceDefaults(data.SourceRef)
	}
	for _, from := range spec.DataFrom {
		dropSourceDefaults(from.SourceRef)
		for _, step := range from.Rewrite {
			if step.Merge != nil {
				dropDefault(&step.Merge.PriorityPolicy, "Strict")
				dropDefault(&step.Merge.ConflictPolicy, "Error")
				dropDefault(&step.Merge.Strategy, "Extract")
			}
		}
	}
	dropTemplateDefaults(spec.Target.Template)
}

func dropPushSecretDefaults(spec *api.PushSecretSpec) {
	for i := range spec.SecretStoreRefs {
		dropDefault(&spec.SecretStoreRefs[i].Kind, api.KindSecretStore)
	}
	for i := range spec.Data {
		dropDefault(&spec.Data[i].ConversionStrategy, "None")
	}
	for i := range spec.DataTo {
		dropDefault(&spec.DataTo[i].ConversionStrategy, "None")
		if ref := spec.DataTo[i].StoreRef; ref != nil {
			dropDefault(&ref.Kind, api.KindSecretStore)
		}
	}
	if ref := spec.Selector.GeneratorRef; ref != nil {
		dropGeneratorDefaults(ref)
	}
	dropTemplateDefaults(spec.Template)
}

func dropSourceDefaults(source *api.SourceRef) {
	if source != nil && source.GeneratorRef != nil {
		dropGeneratorDefaults(source.GeneratorRef)
	}
}

func dropGeneratorDefaults(ref *api.GeneratorRef) {
	dropDefault(&ref.APIVersion, genapi.Group+"/"+genapi.Version)
}

func dropTemplateDefaults(t *api.Template) {
	if t == nil {
		return
	}
	for i := range t.TemplateFrom {
		from := &t.TemplateFrom[i]
		dropDefault(&from.Target, "Data")
		for _, ref := range []*api.TemplateRef{from.ConfigMap, from.Secret} {
			if ref == nil {
				continue
			}
			for j := range ref.Items {
				dropDefault(&ref.Items[j].TemplateAs, "Values")
			}
		}
	}
}

func dropDefault[T ~string](field *T, byDefault T) {
	if *field == byDefault {
		*field = ""
	}
}
