package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

const chartDir = "manifests/chart"

// imageAnnotation tells the chart's templates its image. As a default in values.yaml, the digest
// would outlive `helm upgrade --reuse-values`, and keep the old daemon running.
const imageAnnotation = "syncd/image"

// chartVersion is the version of the release. The chart looks for the image under this tag.
func chartVersion(dir string) (string, error) {
	path := filepath.Join(dir, "Chart.yaml")
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var metadata struct {
		Version    string `json:"version"`
		AppVersion string `json:"appVersion"`
	}
	if err := yaml.Unmarshal(text, &metadata); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if metadata.Version == "" || metadata.Version != metadata.AppVersion {
		return "", fmt.Errorf("%s: version %q and appVersion %q must be set and equal", path, metadata.Version, metadata.AppVersion)
	}
	if strings.Contains(metadata.Version, "+") {
		return "", fmt.Errorf("%s: version %q has a +, which an image's tag cannot hold", path, metadata.Version)
	}
	return metadata.Version, nil
}

// chart is a packaged chart.
type chart struct {
	archive []byte
	// metadata is Chart.yaml as JSON, which a registry holds beside the archive.
	metadata []byte
}

// packageChart does what `helm package` does, without the files' times. Unless image is empty, the
// chart installs that by default.
func packageChart(dir, image string) (packaged chart, err error) {
	files := tree{}
	if err := files.addFS("syncd", os.DirFS(dir)); err != nil {
		return packaged, err
	}
	const path = "syncd/Chart.yaml"
	metadata := files[path].content
	if image != "" {
		if metadata, err = annotate(metadata, imageAnnotation, image); err != nil {
			return packaged, fmt.Errorf("%s: %w", path, err)
		}
		files[path] = file{metadata, readable}
	}
	if packaged.metadata, err = yaml.YAMLToJSON(metadata); err != nil {
		return packaged, fmt.Errorf("%s: %w", path, err)
	}
	packaged.archive, err = files.tarGzip()
	return packaged, err
}

func annotate(metadata []byte, key, value string) ([]byte, error) {
	var fields map[string]any
	if err := yaml.Unmarshal(metadata, &fields); err != nil {
		return nil, err
	}
	if err := unstructured.SetNestedField(fields, value, "annotations", key); err != nil {
		return nil, err
	}
	return yaml.Marshal(fields)
}
