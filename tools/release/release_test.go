package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/x509"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdx "github.com/CycloneDX/cyclonedx-go"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func untar(in io.Reader) map[string][]byte {
	files := map[string][]byte{}
	archive := tar.NewReader(in)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		if must(header, err).Typeflag == tar.TypeReg {
			files[header.Name] = must(io.ReadAll(archive))
		}
	}
}

func readIndex(t *testing.T, archive []byte) v1.ImageIndex {
	t.Helper()
	files := untar(bytes.NewReader(archive))
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	top := must(layout.ImageIndexFromPath(dir))
	return must(top.ImageIndex(must(top.IndexManifest()).Manifests[0].Digest))
}

func TestImageHoldsEachPlatformAndIsReproducible(t *testing.T) {
	binaries := []binary{{"linux", "amd64", []byte("amd64")}, {"linux", "arm64", []byte("arm64")}}
	archive := must(imageArchive("1.2.3", must(newIndex("1.2.3", binaries))))
	if !bytes.Equal(archive, must(imageArchive("1.2.3", must(newIndex("1.2.3", binaries))))) {
		t.Error("two builds differ")
	}
	index := readIndex(t, archive)
	if err := validate.Index(index); err != nil {
		t.Fatal(err)
	}
	images := must(index.IndexManifest()).Manifests
	if len(images) != len(binaries) {
		t.Fatalf("%d images", len(images))
	}
	for _, descriptor := range images {
		image := must(index.Image(descriptor.Digest))
		files := untar(mutate.Extract(image))
		if got := string(files["syncd"]); got != descriptor.Platform.Architecture {
			t.Errorf("%s holds the binary for %q", descriptor.Platform, got)
		}
		if !x509.NewCertPool().AppendCertsFromPEM(files["etc/ssl/certs/ca-certificates.crt"]) {
			t.Error("no CA roots")
		}
		if _, err := time.LoadLocationFromTZData("Tokyo", files["usr/share/zoneinfo/Asia/Tokyo"]); err != nil {
			t.Errorf("time zones: %v", err)
		}
		if got := must(image.ConfigFile()).Config.User; got != "1000:1000" {
			t.Errorf("user %q", got)
		}
	}
}

func TestChartOfDistPointsAtItsImage(t *testing.T) {
	t.Chdir(filepath.Join("..", ".."))
	version := must(chartVersion(chartDir))
	o := options{out: t.TempDir(), prebuilt: staticProgram(t), registry: "registry.example.com/platform"}
	if err := run("dist", o); err != nil {
		t.Fatal(err)
	}
	index := readIndex(t, must(os.ReadFile(filepath.Join(o.out, imageFile(version)))))
	archive := must(os.ReadFile(filepath.Join(o.out, "syncd-"+version+".tgz")))
	metadata := string(untar(must(gzip.NewReader(bytes.NewReader(archive))))["syncd/Chart.yaml"])
	if want := "syncd/image: registry.example.com/platform/syncd@" + must(index.Digest()).String(); !strings.Contains(metadata, want) {
		t.Errorf("want %s in\n%s", want, metadata)
	}
}

// staticProgram builds a Linux program that does nothing.
func staticProgram(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\nfunc main() {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "build", "-C", dir, "-o", "program", "main.go")
	cmd.Env = append(os.Environ(), "GOOS=linux", "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(dir, "program")
}

func TestSBOMNamesTheStandardLibrary(t *testing.T) {
	text := must(sbom("1.2.3", binary{content: must(os.ReadFile(must(os.Executable())))}))
	var bom cdx.BOM
	if err := cdx.NewBOMDecoder(bytes.NewReader(text), cdx.BOMFileFormatJSON).Decode(&bom); err != nil {
		t.Fatal(err)
	}
	if got := (*bom.Components)[0].PackageURL; !strings.HasPrefix(got, "pkg:golang/stdlib@1.") {
		t.Errorf("the first component is %s", got)
	}
}

func TestVersionThatCannotBeReleasedIsNamed(t *testing.T) {
	for metadata, want := range map[string]string{
		"{version: 1.2.3, appVersion: 1.2.4}":     "must be set and equal",
		"{version: 1.2.3+a, appVersion: 1.2.3+a}": `"1.2.3+a" has a +`,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte(metadata), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := chartVersion(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", metadata, err, want)
		}
	}
}

func TestBadPlatformIsNamed(t *testing.T) {
	if _, err := buildAll("1.2.3", []string{"amd64"}); err == nil || !strings.Contains(err.Error(), `"amd64" is not an OS/ARCH pair`) {
		t.Errorf("got %v", err)
	}
}
