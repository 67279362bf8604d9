package aws

import (
	"context"
	"slices"
	"sync"
	"time"

	"syncd/internal/providers"
	"syncd/internal/providers/auth/awsauth"
)

// The tags by which ESO knows an imported certificate again, and tells whether it has changed.
const (
	RemoteKeyTag   = "external-secrets-remote-key"
	contentHashTag = "external-secrets-content-hash"
)

var tagging = awsauth.JSONService{Label: awsauth.ServiceACM, Name: "tagging", Target: "ResourceGroupsTaggingAPI_20170126", ID: "RESOURCE_GROUPS_TAGGING_API"}

// unindexed maps the location of a new certificate to its newImport, until the search by tags shows it.
// That search lags, and each push in the meantime would import another copy.
var unindexed sync.Map

// maxSearchLag ends the wait for a certificate that was deleted before a search showed it. Asking for it
// would not: a policy that goes by tags denies every request about a certificate that is gone.
const maxSearchLag = time.Hour

type newImport struct {
	arn string
	at  time.Time
}

type certificateTag struct {
	Key   string
	Value string `json:",omitempty"`
}

func certificateTagList(all tags) (list []certificateTag) {
	all.each(func(key, value *string) { list = append(list, certificateTag{*key, *value}) })
	return list
}

func (c *certificateManager) tagsOf(ctx context.Context, arn string) (tags, error) {
	var reply struct{ Tags []certificateTag }
	if err := c.session.CallJSON(ctx, acm, "ListTagsForCertificate", certificateInput{CertificateArn: arn}, &reply); err != nil {
		return nil, err
	}
	has := tags{}
	for _, tag := range reply.Tags {
		has[tag.Key] = tag.Value
	}
	return has, nil
}

// changeTags adds or removes tags, as the action says.
func (c *certificateManager) changeTags(ctx context.Context, action, arn string, changed tags) error {
	if len(changed) == 0 {
		return nil
	}
	return c.session.CallJSON(ctx, acm, action, certificateInput{CertificateArn: arn, Tags: certificateTagList(changed)}, nil)
}

// namedCertificate is one that has the name of a push in its tags.
type namedCertificate struct {
	arn  string
	tags tags
}

// named gives the certificates with a name. There are several if an import's reply was lost.
// The search only proposes them, and their own tags decide.
func (c *certificateManager) named(ctx context.Context, at certificatePlace) ([]namedCertificate, error) {
	arns, err := c.search(ctx, at.name)
	if err != nil {
		return nil, err
	}
	if stored, ok := unindexed.Load(at.location); ok {
		recent := stored.(newImport)
		if slices.Contains(arns, recent.arn) || c.env.Clock.Since(recent.at) > maxSearchLag {
			unindexed.Delete(at.location)
		} else {
			arns = append(arns, recent.arn)
		}
	}
	var certificates []namedCertificate
	for _, arn := range arns {
		has, err := c.tagsOf(ctx, arn)
		if ignoreNotFound(err) != nil {
			return nil, err
		}
		if has[RemoteKeyTag] == at.name {
			certificates = append(certificates, namedCertificate{arn, has})
		}
	}
	return certificates, nil
}

func (c *certificateManager) search(ctx context.Context, name string) (arns []string, err error) {
	const maxCopies = 100
	type tagFilter struct {
		Key    string
		Values []string
	}
	input := struct {
		ResourceTypeFilters []string
		TagFilters          []tagFilter
		PaginationToken     *string `json:",omitempty"`
	}{ResourceTypeFilters: []string{"acm"}, TagFilters: []tagFilter{{RemoteKeyTag, []string{name}}}}
	err = eachPage(func(token *string) (*string, error) {
		var page struct {
			ResourceTagMappingList []struct{ ResourceARN string }
			PaginationToken        *string
		}
		input.PaginationToken = token
		if err := c.session.CallJSON(ctx, tagging, "GetResources", input, &page); err != nil {
			return nil, err
		}
		if page.ResourceTagMappingList == nil {
			return nil, awsauth.ErrIncomplete
		}
		for _, resource := range page.ResourceTagMappingList {
			if certificateARN().MatchString(resource.ResourceARN) {
				arns = append(arns, resource.ResourceARN)
			}
		}
		if len(arns) > maxCopies {
			return nil, providers.Errorf(providers.Invalid, "more than %d certificates have this key in the tag %s; delete the copies", maxCopies, RemoteKeyTag)
		}
		return page.PaginationToken, nil
	})
	return arns, err
}
