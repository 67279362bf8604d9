package kustomize

import (
	"os"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func (l layer) leaveOutGenerators() {
	const helm = "Helm charts are not inflated, and so not judged"
	if len(l.spec.HelmCharts) > 0 {
		l.report(LeftOut, "helmCharts", helm)
	}
	if len(l.spec.OldCharts) > 0 {
		l.report(LeftOut, "helmChartInflationGenerator", helm)
	}
	if len(l.spec.Generators) > 0 {
		l.report(LeftOut, "generators", "plugins are not run, so what they generate is not judged")
	}
}

// mayLackItsBase reports whether a generator changes an object that may have been left out.
func (l layer) mayLackItsBase(g generator) bool {
	return l.isPartial && (g.Behavior == "merge" || g.Behavior == "replace")
}

// copySecretGenerators keeps only the names, so that no secret is read.
func (l layer) copySecretGenerators() (copies []generator) {
	for _, g := range l.spec.SecretGenerator {
		if !l.mayLackItsBase(g) {
			copies = append(copies, generator{Name: g.Name, Namespace: g.Namespace, Behavior: g.Behavior, Options: g.Options})
		}
		l.lacksData = true
	}
	return copies
}

// copyConfigMapGenerators keeps the data too, since replacements take values from it.
func (l layer) copyConfigMapGenerators() (copies []generator) {
	for _, g := range l.spec.ConfigMapGenerator {
		if l.mayLackItsBase(g) {
			continue
		}
		out := generator{Name: g.Name, Namespace: g.Namespace, Behavior: g.Behavior, Options: g.Options, Literals: g.Literals}
		for _, entry := range g.Files {
			key, file, hasKey := strings.Cut(entry, "=")
			if !hasKey {
				key = path.Base(entry)
				file = entry
			}
			if name, ok := l.copyData(file); ok {
				out.Files = append(out.Files, key+"="+name)
			}
		}
		envs := slices.Clone(g.Envs)
		if g.Env != "" {
			envs = append(envs, g.Env)
		}
		for _, file := range envs {
			if name, ok := l.copyData(file); ok {
				out.Envs = append(out.Envs, name)
			}
		}
		copies = append(copies, out)
	}
	return copies
}

// copyData copies a file of a ConfigMap. One that is missing matters only if the build then fails.
func (l layer) copyData(file string) (name string, ok bool) {
	text, err := readWithin(l.folder, file)
	if err != nil {
		l.lacksData = true
		return "", false
	}
	return l.addFile(file, func() []byte { return text }), true
}

// readWithin stays in the folder, as Kustomize does by default, because any text may end up in a message.
func readWithin(folder, name string) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// A ConfigMap has the same limit as a Secret.
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > corev1.MaxSecretSize {
		return nil, errNoFile
	}
	return root.ReadFile(name)
}
