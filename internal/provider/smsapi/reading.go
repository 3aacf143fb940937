package smsapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// ReadItems reads a callback that is a JSON array or a single object. An item that add finds unreadable does not affect
// the others.
func ReadItems[T any](body []byte, add func(*provider.Inbound, T) (readable bool)) (inbound provider.Inbound, parseErr error) {
	var items []json.RawMessage
	if json.Unmarshal(body, &items) != nil {
		items = []json.RawMessage{body}
	}
	for i, raw := range items {
		var item T
		readable := json.Unmarshal(raw, &item) == nil && add(&inbound, item)
		if !readable && parseErr == nil {
			parseErr = provider.ErrMalformed.New(fmt.Sprintf("item %d is neither a report nor a reply", i+1))
		}
	}
	return inbound, parseErr
}

var e164 = regexp.MustCompile(`^\+[1-9]\d{6,14}$`)

// IsNumber reports whether a text has the shape of E.164.
func IsNumber(text string) bool { return e164.MatchString(text) }

// IsRecipient reports whether a text is a number in E.164, whole or masked.
func IsRecipient(text string) bool {
	return IsNumber(text) || strings.HasPrefix(text, "+") && phone.IsMasked(text)
}

// maxPages ends a listing whose server ignores the page that is asked for.
const maxPages = 200

// AllPages fetches pages, numbered from 0, until one is the last.
func AllPages[T any](fetch func(page int) (items []T, last bool, err error)) ([]T, error) {
	var all []T
	for page := range maxPages {
		items, last, err := fetch(page)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if last {
			return all, nil
		}
	}
	return nil, APIError("too_many_pages")
}

// FindEach makes one lookup at a time, until the time is up or the channel fails. Find returns nil for a message that
// it cannot be sure of.
func FindEach(ctx context.Context, lookups []provider.Lookup, codes CodeTable,
	find func(context.Context, provider.Lookup) (*provider.LookupResult, error),
) (map[string]provider.LookupResult, error) {
	found := map[string]provider.LookupResult{}
	for _, q := range lookups {
		finding, err := find(ctx, q)
		if finding != nil {
			found[q.ID] = *finding
		}
		if refusal, ok := errors.AsType[APIError](err); err != nil && (!ok || !codes.ConcernsOneNumber(refusal)) {
			return found, err
		}
	}
	return found, nil
}
