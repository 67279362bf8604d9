package infisical

import (
	"context"
	"fmt"

	"syncd/internal/providers/rest"
)

// anyName stands for all of a folder's secrets in a question about access.
const anyName = "SYNCD_CHECK"

// folderImport is a folder that another imports, with those of its secrets that the identity may see.
type folderImport struct {
	Environment string  `json:"environment"`
	Folder      string  `json:"secretPath"`
	Secrets     []entry `json:"secrets"`
	// CrossProject says that the right to the importing folder is all that the identity needs.
	CrossProject bool `json:"crossProjectImport"`
}

// confirmAbsence fails if a secret that was not found may be in an import that is closed to the identity.
func (c *client) confirmAbsence(ctx context.Context, at address) error {
	query := c.query(at.folder, asStored)
	query.Set("include_imports", "true")
	query.Set("viewSecretValue", "false")
	var listed folderListing
	if _, err := c.do(ctx, rest.Request{Call: "ListSecrets", Path: secretsPath, Query: query}, &listed); err != nil {
		return err
	}
	for _, source := range listed.Imports {
		if err := c.confirmAccess(ctx, source, at.name); err != nil {
			return err
		}
	}
	return nil
}

// confirmAccess fails if the identity may not see a name in an import. Infisical leaves such a secret out
// of the importing folder without a word, but denies a read at the source, whether or not it exists.
func (c *client) confirmAccess(ctx context.Context, source folderImport, name string) error {
	if source.CrossProject {
		return nil
	}
	query := c.query(source.Folder, asStored)
	query.Set("environment", source.Environment)
	query.Set("viewSecretValue", "false")
	reply, err := c.do(ctx, rest.Request{Call: "GetSecret", Path: address{name: name}.path(), Query: query}, nil)
	if err == nil || saysMissing(reply, "Secret ") || saysMissing(reply, "Folder ") {
		return nil
	}
	return fmt.Errorf("the import of %.100q from the environment %.100q: %w", source.Folder, source.Environment, err)
}
