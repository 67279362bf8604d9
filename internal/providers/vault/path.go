package vault

import (
	"net/url"
	"strings"

	"syncd/internal/providers"
)

// layout is how a store's keys map to API paths.
type layout struct {
	mount   string // empty if keys name their own
	v1      bool
	literal bool // a key is never taken to start with the mount
}

// location is a secret or folder within a mount.
type location struct {
	mount, name string
	v1          bool
}

// locate is the one rule by which reads, metadata, listings and writes understand a key.
func (l layout) locate(key string) location {
	at := location{mount: l.mount, name: key, v1: l.v1}
	if l.literal {
		return at
	}
	if l.mount != "" {
		name, hasMount := strings.CutPrefix(key, l.mount+"/")
		if hasMount && !l.v1 {
			name = strings.TrimPrefix(name, "data/")
		}
		at.name = name
		return at
	}
	if l.v1 {
		return at
	}
	if strings.Contains(key, "/data/") {
		at.mount, at.name, _ = strings.Cut(key, "/data/")
	} else {
		at.mount, at.name, _ = strings.Cut(strings.TrimLeft(key, "/"), "/")
	}
	return at
}

// secret is locate for a key that must name a secret.
func (l layout) secret(key string) (location, error) {
	at := l.locate(key)
	name, err := escapePath(at.name)
	switch {
	case err != nil:
		return at, err
	case name != "":
		return at, nil
	case l.mount == "":
		return at, providers.Errorf(providers.Invalid, "the store has no path, so a key is MOUNT/NAME")
	}
	return at, providers.Errorf(providers.Invalid, "the key names no secret within the mount")
}

func (at location) dataPath() string     { return at.below("data") }
func (at location) metadataPath() string { return at.below("metadata") }

func (at location) below(section string) string {
	if at.v1 {
		return at.mount + "/" + at.name
	}
	return at.mount + "/" + section + "/" + at.name
}

// escapePath escapes a path for a URL, and refuses one that could leave its mount. Like Vault's own client, it
// forgives slashes that are doubled or at either end.
func escapePath(path string) (string, error) {
	var escaped strings.Builder
	for segment := range strings.SplitSeq(path, "/") {
		if segment == ".." {
			return "", providers.Errorf(providers.Invalid, `a path may not hold ".."`)
		}
		if segment != "" && segment != "." {
			escaped.WriteString("/" + url.PathEscape(segment))
		}
	}
	return escaped.String(), nil
}
