package vault

import (
	"cmp"
	"context"
	"encoding/json"

	"syncd/internal/providers"
	"syncd/internal/secret"
)

// openBao is a reader with the narrower rules of the openBao provider.
type openBao struct{ reader }

// Get implements providers.Client.
func (o *openBao) Get(ctx context.Context, ref providers.Ref) (*secret.Document, error) {
	if ref.Version != "" && o.keys.v1 {
		return nil, providers.Errorf(providers.Invalid, "versions need key-value version 2")
	}
	document, err := o.reader.Get(ctx, ref)
	if err == nil {
		document.Lookup = secret.FieldsOnly
	}
	return document, err
}

// Check implements providers.Client. Unlike sys/mounts, the path that it asks is open to every
// token with any right within the mount.
func (o *openBao) Check(ctx context.Context) (string, error) {
	reply, err := o.do(ctx, request{call: "ReadMount", path: "sys/internal/ui/mounts/" + o.keys.mount})
	if err != nil {
		return "", err
	}
	var mount struct {
		Type    string
		Options struct{ Version string }
	}
	if json.Unmarshal(reply.Data, &mount) != nil || mount.Type != "kv" {
		return "", providers.Errorf(providers.Invalid, "path: %s is not a key-value mount", o.keys.mount)
	}
	if version := cmp.Or(mount.Options.Version, "1"); o.keys.v1 != (version == "1") {
		return "", providers.Errorf(providers.Invalid, "version: the mount %s is v%s", o.keys.mount, version)
	}
	return "read the mount's type and version", nil
}
