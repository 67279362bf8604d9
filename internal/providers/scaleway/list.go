package scaleway

import (
	"context"
	"net/url"
	"path"
	"strconv"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

const pageSize = 100

// summary is a secret without its value.
type summary struct {
	ID                  string   `json:"id"`
	Name                string   `json:"name"`
	Folder              string   `json:"path"`
	Tags                []string `json:"tags"`
	VersionCount        int      `json:"version_count"`
	DeletionRequestedAt *string  `json:"deletion_requested_at"`
}

func (s *summary) key() string { return "path:" + path.Join("/", s.Folder, s.Name) }

func secretPath(id string) string { return "/secrets/" + rest.Segment(id) }

// page gives one page of the project's secrets that pass the filter, and how many there are in all.
func (c *client) page(ctx context.Context, filter url.Values) (secrets []summary, total int, err error) {
	filter.Set("project_id", c.project)
	filter.Set("scheduled_for_deletion", "false")
	var reply struct {
		Secrets []summary `json:"secrets"`
		Total   *int      `json:"total_count"`
	}
	request := rest.Request{Call: "ListSecrets", Path: "/secrets", Query: filter}
	err = c.do(ctx, request, &reply)
	switch {
	case providers.Is(err, providers.NotFound):
		return nil, 0, providers.WithClass(providers.Invalid, err)
	case err != nil:
		return nil, 0, err
	case reply.Total == nil:
		return nil, 0, rest.MissingField(request.Call, "total_count")
	}
	return reply.Secrets, *reply.Total, nil
}

// list visits the secrets that pass the filter. Pages are cut by position, so a deletion between two
// would make it skip a secret. It fails if their number changes.
func (c *client) list(ctx context.Context, filter url.Values, visit func(*summary) error) error {
	// Names are not unique, so the default order by name is not stable from page to page.
	filter.Set("order_by", "created_at_asc")
	filter.Set("page_size", strconv.Itoa(pageSize))
	seen, expected := 0, 0
	for number := 1; number == 1 || seen < expected; number++ {
		filter.Set("page", strconv.Itoa(number))
		secrets, total, err := c.page(ctx, filter)
		if err != nil {
			return err
		}
		if number == 1 {
			expected = total
		}
		endsEarly := len(secrets) == 0 && seen < expected
		if total != expected || endsEarly {
			return providers.Errorf(providers.Unavailable, "the secrets changed while they were being listed")
		}
		for i := range secrets {
			if err := visit(&secrets[i]); err != nil {
				return err
			}
		}
		seen += len(secrets)
	}
	return nil
}

// lookUp gives the secret at an address, or nil if there is none or it is scheduled for deletion.
func (c *client) lookUp(ctx context.Context, at address) (*summary, error) {
	if at.id != "" {
		return c.describe(ctx, at.id)
	}
	filter := url.Values{"name": {at.name}}
	if at.folder != "" {
		filter.Set("path", at.folder)
	}
	var found *summary
	err := c.list(ctx, filter, func(listed *summary) error {
		inFolder := at.folder == "" || listed.Folder == at.folder
		if listed.Name != at.name || !inFolder {
			return nil
		}
		if found != nil {
			return providers.Errorf(providers.Invalid, "several folders have a secret of this name; write the key as path:/FOLDER/NAME")
		}
		found = listed
		return nil
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

func (c *client) describe(ctx context.Context, id string) (*summary, error) {
	var found summary
	request := rest.Request{Call: "GetSecret", Path: secretPath(id)}
	err := c.do(ctx, request, &found)
	switch {
	case providers.Is(err, providers.NotFound), found.DeletionRequestedAt != nil:
		return nil, nil
	case err != nil:
		return nil, err
	case found.ID == "":
		return nil, rest.MissingField(request.Call, "id")
	}
	return &found, nil
}

// holdsValue reports whether there is a secret at an address, and it has an enabled version.
func (c *client) holdsValue(ctx context.Context, at address) (bool, error) {
	found, err := c.lookUp(ctx, at)
	if err != nil || found == nil {
		return false, err
	}
	var reply struct {
		Total *int `json:"total_count"`
	}
	query := url.Values{"status": {"enabled"}, "page_size": {"1"}}
	request := rest.Request{Call: "ListSecretVersions", Path: secretPath(found.ID) + "/versions", Query: query}
	if err := c.do(ctx, request, &reply); err != nil {
		return false, err
	}
	if reply.Total == nil {
		return false, rest.MissingField(request.Call, "total_count")
	}
	return *reply.Total > 0, nil
}
