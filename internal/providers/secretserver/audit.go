package secretserver

import (
	"context"
	"net/url"
	"strings"

	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

// createdByUser reports whether a secret's audit shows that the store's user created it. That stands in
// for an ownership mark, which a secret has no place for. A user who may not see the audit owns nothing.
func (c *client) createdByUser(ctx context.Context, id int) (bool, error) {
	creator, err := c.creatorOf(ctx, id)
	if providers.Is(err, providers.PermissionDenied) {
		return false, nil
	}
	if err != nil || creator == "" {
		return false, err
	}
	var user struct{ UserName string }
	if _, err := c.do(ctx, rest.Request{Call: "GetCurrentUser", Path: "/users/current"}, &user); err != nil {
		return false, err
	}
	return strings.EqualFold(creator, user.UserName), nil
}

// creatorOf gives a user's name, or nothing if the audit no longer goes back that far.
func (c *client) creatorOf(ctx context.Context, id int) (string, error) {
	// Other entries can have the same time as the creation.
	oldest := url.Values{"sortBy[0].name": {"DateRecorded"}, "sortBy[0].direction": {"asc"}, "take": {"10"}}
	var audit struct {
		Records []struct{ Action, Username string }
	}
	if _, err := c.do(ctx, rest.Request{Call: "GetSecretAudits", Path: secretPath(id) + "/audits", Query: oldest}, &audit); err != nil {
		return "", err
	}
	for _, entry := range audit.Records {
		if strings.EqualFold(entry.Action, "CREATE") {
			return entry.Username, nil
		}
	}
	return "", nil
}
