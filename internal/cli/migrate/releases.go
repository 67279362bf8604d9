package migrate

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/internal/api"
	"syncd/internal/cli"
	"syncd/internal/cli/manifest"
	"syncd/internal/kube"
)

const (
	helmPolicy           = "helm.sh/resource-policy"
	helmRelease          = "meta.helm.sh/release-name"
	helmReleaseNamespace = "meta.helm.sh/release-namespace"
)

// release is the newest revision of a Helm release. Its manifest is what an uninstall goes by.
type release struct {
	Name, Namespace string
	Version         int
	Manifest        string
	Info            struct{ Status string }
	ApplyMethod     string `json:"apply_method"`
	Hooks           []struct{ Name string }
	// Config holds the values that the user gave.
	Config values
	Chart  struct {
		Metadata struct {
			chartID
			Dependencies []struct{ Name, Alias string }
		}
		Values values
	}

	objects []releaseObject
	// storage is the Secret that holds this revision.
	storage kube.Key
	// helmRelease is the zero value unless the release is Flux's.
	helmRelease ownerID
	claim       fluxClaim
}

type chartID struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type releaseObject struct {
	APIVersion, Kind  string
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ Template struct{ Spec podSpec } }

	text []byte
}

func (o *releaseObject) ref() ref { return ref{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name} }

func (r *release) String() string { return "Helm release " + r.Namespace + "/" + r.Name }

func (o *releaseObject) kept() bool {
	return strings.EqualFold(strings.TrimSpace(o.Annotations[helmPolicy]), "keep")
}

func (o *releaseObject) isCRD() bool { return o.Kind == kindCRD && isOurGroup(o.Name) }

func isOurGroup(name string) bool { return name == api.Group || strings.HasSuffix(name, "."+api.Group) }

// subchart gives the key under which a chart that depends on ESO's has its values, or the empty string.
func (r *release) subchart() string {
	for _, dependency := range r.Chart.Metadata.Dependencies {
		if dependency.Name == programESO {
			return cmp.Or(dependency.Alias, dependency.Name)
		}
	}
	return ""
}

// valuesOfESO gives what the user, or a chart that depends on ESO's, has set.
func (r *release) valuesOfESO() values {
	if r.subchart() == "" {
		return r.Config
	}
	all := values{}
	all.merge(r.Chart.Values)
	all.merge(r.Config)
	own, _ := all[r.subchart()].(map[string]any)
	return own
}

func belongsToSyncd(crd *metav1.ObjectMeta) bool {
	return crd.Labels[partOfLabel] == programSyncd
}

// findReleases reads the releases that mention ESO's group or name from Helm's Secrets.
func findReleases(ctx context.Context, cluster *cli.Cluster) (releases []*release, err error) {
	type record struct {
		metav1.ObjectMeta `json:"metadata"`
		Data              struct{ Release []byte }
	}
	newest := map[string]*release{}
	records := query{path: "/api/v1/secrets", selector: "owner=helm,status notin (superseded,uninstalled)", pageSize: 20}
	err = each(ctx, cluster, records, func(secret *record) error {
		r, err := decodeRelease(secret.Data.Release)
		if err != nil {
			// The decoder's message may quote the release's values.
			return fmt.Errorf("the Secret %s/%s has Helm's labels, but holds no readable release", secret.Namespace, secret.Name)
		}
		r.storage = kube.KeyOf(secret)
		// A record in another namespace must not hide the release's own.
		id := r.String() + " in " + secret.Namespace
		other := newest[id]
		isNewer := other == nil || other.Version < r.Version
		if isNewer && strings.Contains(r.Manifest, programESO) {
			newest[id] = r
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(newest)) {
		newest[name].readObjects()
		releases = append(releases, newest[name])
	}
	fluxReleases, err := findFluxReleases(ctx, cluster)
	if err != nil {
		return nil, err
	}
	attributeToFlux(releases, fluxReleases)
	return slices.DeleteFunc(releases, (*release).isStray), nil
}

// isStray reports a record that helm would never read. Only Flux stores one outside the release's namespace.
func (r *release) isStray() bool {
	return r.storage.Namespace != r.Namespace && r.helmRelease.Name == ""
}

func decodeRelease(stored []byte) (*release, error) {
	text, err := unpackRelease(stored)
	if err != nil {
		return nil, err
	}
	r := &release{}
	return r, json.Unmarshal(text, r)
}

// unpackRelease gives the JSON that Helm has stored in a Secret.
func unpackRelease(stored []byte) ([]byte, error) {
	text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(stored)))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(text, manifest.MaxFileSize))
}

func packRelease(text []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(text) // A buffer takes everything.
	_ = writer.Close()
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes())
}

func (r *release) readObjects() {
	var set manifest.Set
	_ = set.Add(r.Name, strings.NewReader(r.Manifest)) // a string can be read, and Helm has parsed it
	for _, document := range set.Documents {
		object := releaseObject{text: document.JSON}
		_ = json.Unmarshal(document.JSON, &object) // other kinds may have a spec of another shape
		r.objects = append(r.objects, object)
		if id := helmReleaseOf(&object.ObjectMeta); id.Name != "" {
			r.helmRelease = id
		}
	}
	r.Manifest = ""
}
