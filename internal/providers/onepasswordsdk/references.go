package onepasswordsdk

import (
	"context"
	"errors"
	"slices"
	"strings"

	op "github.com/1password/onepassword-sdk-go"

	"syncd/internal/providers"
	"syncd/internal/providers/onepasswordsdk/worker"
	"syncd/internal/secret"
)

// isReference reports whether a key is ITEM/FIELD or ITEM/SECTION/FIELD, with nothing in it that
// a reader of URLs could take for a way to another item or vault.
func isReference(key string) bool {
	path, _, _ := strings.Cut(key, "?")
	segments := strings.Split(path, "/")
	hasForm := len(segments) == 2 || len(segments) == 3
	hasBlankSegment := slices.ContainsFunc(segments, func(segment string) bool { return strings.Trim(segment, ". \t\r\n") == "" })
	hasEscape := strings.ContainsAny(key, `%\`)
	return hasForm && !hasBlankSegment && !hasEscape
}

// resolve gives the outcome for each of the keys that is a reference, with at most one request.
func (c *client) resolve(ctx context.Context, keys []string) (map[string]worker.Resolved, error) {
	vault, err := c.vaultID(ctx)
	if err != nil {
		return nil, err
	}
	prefix := "op://" + vault + "/"
	outcomes := map[string]worker.Resolved{}
	var lacking []string
	for _, key := range keys {
		var value string
		if c.cache.get(topic{kind: "reference", key: key}, &value) {
			outcomes[key] = worker.Resolved{Value: value}
		} else if isReference(key) {
			lacking = append(lacking, prefix+key)
		}
	}
	if lacking == nil {
		return outcomes, nil
	}
	started := c.now()
	reply, err := c.call(ctx, worker.Request{Operation: worker.Resolve, References: lacking})
	if err != nil {
		return nil, err
	}
	for reference, outcome := range reply.Resolved {
		key := strings.TrimPrefix(reference, prefix)
		outcomes[key] = outcome
		if outcome.Reason == "" && !isOneTimeCode(key) {
			c.cache.put(topic{kind: "reference", key: key}, outcome.Value, started)
		}
	}
	return outcomes, nil
}

func isOneTimeCode(reference string) bool {
	_, query, _ := strings.Cut(reference, "?")
	return strings.Contains(strings.ToLower(query), "otp")
}

// referenceError says why a reference has no value. Only a missing item is NotFound.
func referenceError(reason op.ResolveReferenceErrorTypes) error {
	text := "1Password cannot resolve the reference (" + string(reason) + "); check that its options suit the field"
	switch reason {
	case op.ResolveReferenceErrorTypeVariantItemNotFound:
		return errNoItem
	case op.ResolveReferenceErrorTypeVariantParsing:
		text = "the key is neither an item's title nor of the form ITEM/FIELD or ITEM/SECTION/FIELD; use IDs for names with other characters than letters, digits, spaces and -_."
	case op.ResolveReferenceErrorTypeVariantFieldNotFound:
		text = "the item has no such field"
	case op.ResolveReferenceErrorTypeVariantNoMatchingSections:
		text = "the item has no such section"
	case op.ResolveReferenceErrorTypeVariantTooManyItems:
		text = "several items of the vault have this title; rename all but one, or use the ID"
	case op.ResolveReferenceErrorTypeVariantTooManyMatchingFields:
		text = "several fields of the item have this name; write ITEM/SECTION/FIELD"
	case op.ResolveReferenceErrorTypeVariantVaultNotFound:
		text = "the service account no longer sees the vault"
	}
	return providers.WithClass(providers.Invalid, errors.New(text))
}

// fieldValue is a secret.Picker over the value behind a reference.
type fieldValue secret.Value

// Property implements secret.Picker.
func (v fieldValue) Property(name string) (secret.Value, error) {
	return secret.Whole(secret.Value(v), name)
}

// Extract implements secret.Picker.
func (fieldValue) Extract(string) (secret.Map, error) {
	return nil, errors.New("the key is one field; extract takes an item's title or ID")
}
