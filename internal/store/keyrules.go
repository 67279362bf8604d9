package store

import (
	"context"
	"errors"
	"time"

	"syncd/internal/api"
	"syncd/internal/providers"
	"syncd/internal/providers/keyrules"
	"syncd/internal/secret"
)

// This file is the one place that enforces key rules. Each way from a Handle to a secret leads through
// it before a session's reads are joined, since those are shared between namespaces.

// KeyRules reads a store's key rules. They are nil if it has none. The error is a validation.Problem.
func (d *Definition) KeyRules(annotations map[string]string) (*keyrules.Rules, error) {
	return keyrules.Parse(annotations, d.Provider, &d.Spec.Provider)
}

// parsedRules are the key rules of a store as one caller found it. They are no part of a version,
// because an edit of them changes no generation and is no reason to authenticate again.
type parsedRules struct {
	*keyrules.Rules
	source  string
	invalid error
}

// rulesOf parses the rules, unless they are unchanged since the last call. The caller holds the Manager's lock.
func (v *version) rulesOf(object *Object) parsedRules {
	source := keyrules.Source(object.Annotations)
	if v.invalid == nil && source != v.lastRules.source {
		rules, err := v.KeyRules(object.Annotations)
		v.lastRules = parsedRules{Rules: rules, source: source, invalid: err}
	}
	return v.lastRules
}

// checkHome refuses a key that is allowed only in the store's own account, and names another.
func (s *session) checkHome(ctx context.Context, client providers.Client, terms keyrules.Terms) error {
	if terms.Home == "" {
		return nil
	}
	resident, ok := client.(providers.Resident)
	if !ok {
		return terms.Refusal
	}
	return s.call(ctx, func(ctx context.Context) error {
		atHome, err := resident.LivesAt(ctx, terms.Home)
		if providers.Is(err, providers.NotFound) {
			return providers.WithClass(providers.Invalid, err)
		}
		if err == nil && !atHome {
			return terms.Refusal
		}
		return err
	})
}

// checkID refuses the outcome of a read that may have reached a forbidden secret. It also replaces an
// error that may concern such a secret, since that would tell whether the secret exists.
func checkID(terms keyrules.Terms, document *secret.Document, err error) (*secret.Document, error) {
	if !terms.NeedReply() || transient(err) || errors.As(err, new(*notReady)) {
		return document, err
	}
	if err != nil || !terms.MetBy(document.ID) {
		return nil, terms.Refusal
	}
	return document, nil
}

// CheckDestination fails if the key rules refuse a destination, or if that cannot be settled now.
func (h *Handle) CheckDestination(ctx context.Context, to providers.Destination) error {
	terms, err := h.rules.Push(h.namespace, to)
	if err != nil || terms.Home == "" {
		return h.wrap(err)
	}
	// This sends nothing to the destination, and a deletion needs it after the credentials have gone.
	return h.CleanUp(ctx, to, func(context.Context, providers.Pusher) error { return nil })
}

// write runs an operation in a session, if the rules allow its destination.
func (h *Handle) write(ctx context.Context, s *session, to providers.Destination, operation func(context.Context, providers.Pusher) error) error {
	terms, err := h.rules.Push(h.namespace, to)
	if err != nil {
		return err
	}
	if terms.Home != "" {
		client, err := s.clientForWrite(ctx)
		if err != nil {
			return err
		}
		if err := s.checkHome(ctx, client, terms); err != nil {
			return err
		}
	}
	if h.rules.Rules != nil {
		ctx = providers.WithKeyRules(ctx)
	}
	return s.write(ctx, h.originOf(ctx), to.Key, operation)
}

// list runs a query in a session, and returns only the matches that the rules allow.
func (h *Handle) list(ctx context.Context, s *session, notOlderThan time.Time, query providers.Query) (*providers.Listing, error) {
	from := h.originOf(ctx)
	if !h.rules.LimitsReads() {
		return s.list(ctx, from, notOlderThan, query, "")
	}
	// To fail only if something matches would tell the names of forbidden secrets.
	if h.rules.HidesMatches() {
		return nil, hiddenMatches()
	}
	if !h.rules.ListsApart() {
		listing, err := s.list(ctx, from, notOlderThan, query, "")
		if err == nil {
			return h.allowedPart(ctx, s, listing)
		}
		if !mayConcernOneSecret(err) {
			return nil, err
		}
	}
	// The whole listing may have failed at a forbidden secret, or for the number of them.
	query.Filter = h.rules.Filter(h.namespace)
	listing, err := s.list(ctx, from, notOlderThan, query, h.rules.ReadScope(h.namespace))
	if err != nil {
		return nil, err
	}
	return h.allowedPart(ctx, s, listing)
}

func hiddenMatches() error {
	return providers.Errorf(providers.InvalidSpec, "the store's settings hide which secrets a find gives, so %s cannot be applied; name the secrets in data or extract", api.AnnotationAllowKeys)
}

func mayConcernOneSecret(err error) bool {
	if errors.As(err, new(*notReady)) {
		return false
	}
	return providers.Is(err, providers.Invalid) || providers.Is(err, providers.PermissionDenied) || providers.Is(err, providers.NotFound)
}

// allowedPart copies the listing, which is shared.
func (h *Handle) allowedPart(ctx context.Context, s *session, listing *providers.Listing) (*providers.Listing, error) {
	part := &providers.Listing{ConvertsNames: listing.ConvertsNames}
	for _, match := range listing.Matches {
		if match.Source().Key == "" {
			return nil, hiddenMatches()
		}
		allowed, err := h.allowsMatch(ctx, s, match)
		if err != nil {
			return nil, err
		}
		if allowed {
			part.Matches = append(part.Matches, match)
		}
	}
	return part, nil
}

// allowsMatch leaves out what only a read could settle, because a refusal then would name the match.
func (h *Handle) allowsMatch(ctx context.Context, s *session, match providers.Match) (bool, error) {
	terms, refusal := h.rules.Read(h.namespace, match.Source())
	if refusal != nil || terms.NeedReply() {
		return false, nil
	}
	if terms.Home == "" {
		return true, nil
	}
	client, err := s.clientForRead(ctx)
	if err == nil {
		err = s.checkHome(ctx, client, terms)
	}
	if errors.Is(err, keyrules.ErrRefused) {
		return false, nil
	}
	return err == nil, err
}
