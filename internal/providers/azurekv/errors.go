package azurekv

import (
	"cmp"
	"errors"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/tidwall/gjson"

	"syncd/internal/providers"
	"syncd/internal/providers/auth/azureauth"
	"syncd/internal/providers/rest"
)

// observer counts a call and classifies the SDK's error, whose text quotes the reply.
type observer func(label, call string, err error)

func (observe observer) done(call string, err error) error {
	var classified *providers.Error
	if failed, ok := errors.AsType[*azcore.ResponseError](err); ok {
		err = explain(call, failed)
	} else if err != nil && !errors.As(err, &classified) {
		err = providers.Errorf(providers.Unavailable, "%s: no answer in time, or not the JSON that was expected; check vaultUrl", call)
	}
	observe(service, call, err)
	return err
}

// The codes with which a name is refused because of soft deletion.
const (
	codeDeleted    = "ObjectIsDeletedButRecoverable"
	codeRecovering = "ObjectIsBeingRecovered"
)

// refusal is a classified error, with Key Vault's code for it.
type refusal struct {
	error
	code string
}

func (r refusal) Unwrap() error { return r.error }

func codeOf(err error) string {
	refused, _ := errors.AsType[refusal](err)
	return refused.code
}

func explain(call string, failed *azcore.ResponseError) error {
	body, _ := runtime.Payload(failed.RawResponse) // the connection has read it
	code := cmp.Or(gjson.GetBytes(body, "error.innererror.code").String(), failed.ErrorCode)
	class := providers.ClassOfStatus(failed.StatusCode)
	var advice string
	switch code {
	case "SecretNotFound", "KeyNotFound", "CertificateNotFound":
		class = providers.NotFound
		advice = "it does not exist in the vault"
	case "SecretDisabled", "KeyDisabled", "CertificateDisabled":
		advice = "enable it, or ask for another version"
	case "ForbiddenByRbac":
		advice = "give the identity a Key Vault role that allows this"
	case "AccessDenied", "ForbiddenByPolicy":
		advice = "give the identity an access policy that allows this"
	case "ForbiddenByFirewall", "ForbiddenByConnection":
		advice = "the vault's network rules do not admit this cluster"
	case codeDeleted:
		advice = "a deleted object holds the name; recover or purge it"
	case "ObjectIsBeingDeleted", codeRecovering:
		class = providers.Unavailable
	case "Unauthorized":
		advice = "check that the vault is in the identity's tenant, and environmentType"
	}
	return refusal{azureauth.Failure(call, failed.RawResponse, class, rest.DescribeCode(code, advice)), code}
}
