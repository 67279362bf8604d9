package gitlabtoken

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"syncd/internal/api/genapi"
	"syncd/internal/providers"
	"syncd/internal/providers/rest"
)

// lease identifies a deploy token. This is a stored format.
type lease struct {
	owner
	Token int64 `json:"token"`
}

func leaseOfESO(rawSpec, state json.RawMessage) string {
	spec, err := providers.DecodeGeneratorSpec[genapi.GitlabDeployTokenSpec](rawSpec)
	if err != nil {
		return ""
	}
	owner, err := ownerOf(spec)
	if err != nil {
		return ""
	}
	var recorded struct{ TokenID int64 }
	if err := json.Unmarshal(state, &recorded); err != nil || recorded.TokenID == 0 {
		return ""
	}
	return providers.EncodeLease(lease{owner: owner, Token: recorded.TokenID})
}

// revoke deletes the token in the project or group that it was made in, whichever the spec names now.
func revoke(ctx context.Context, spec *genapi.GitlabDeployTokenSpec, env *providers.Env, made lease) error {
	if made.URL != instanceOf(spec) {
		return providers.Errorf(providers.Invalid, "deploy token %d of %s is at %s, and spec.auth is sent only to spec.url; delete it by hand",
			made.Token, cmp.Or(made.Project, made.Group), made.URL)
	}
	path := fmt.Sprintf("%s/%d", made.tokensPath(), made.Token)
	err := call(ctx, spec, env, rest.Request{Call: "DeleteDeployToken", Method: http.MethodDelete, Path: path}, nil)
	if rest.StatusOf(err) != http.StatusNotFound {
		return err
	}
	// GitLab answers the same for a project or group that the access token cannot see.
	list := rest.Request{Call: "ListDeployTokens", Path: made.tokensPath(), Query: url.Values{"per_page": {"1"}}}
	if err := call(ctx, spec, env, list, &[]struct{}{}); err != nil {
		return fmt.Errorf("deploy token %d of %s may still work: %w", made.Token, cmp.Or(made.Project, made.Group), err)
	}
	return nil
}
