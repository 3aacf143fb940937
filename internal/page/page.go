// Package page is how every list is asked for and answered. Lists page by key, never by offset.
package page

import (
	"encoding/base64"
	"encoding/json"

	"github.com/hongyan-sms/hongyan/internal/problem"
)

const defaultLimit = 100

var errCursor = problem.Define(problem.Invalid, "invalid_cursor",
	"this is not a next_cursor of this list", "这不是此列表返回的 next_cursor")

// Request asks for one page.
type Request struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100" doc:"The most items to return."`
	Cursor string `query:"cursor" maxLength:"1000" doc:"The next_cursor of the page before."`
}

// Of is one page of a list.
type Of[T any] struct {
	Items      []T    `json:"items" nullable:"false"`
	NextCursor string `json:"next_cursor,omitempty" doc:"Absent on the last page."`
}

// Fetch is how many items to read: one more than the page holds, to learn whether another page follows.
func (r Request) Fetch() int {
	if r.Limit <= 0 {
		return defaultLimit + 1
	}
	return r.Limit + 1
}

// After returns the key of the last item of the page before, or start on the first page.
func After[K any](r Request, start K) (K, error) {
	if r.Cursor == "" {
		return start, nil
	}
	var key K
	raw, err := base64.RawURLEncoding.DecodeString(r.Cursor)
	if err != nil || json.Unmarshal(raw, &key) != nil {
		return start, errCursor.New().At("cursor")
	}
	return key, nil
}

// Cut makes a page of up to r.Fetch() items.
func Cut[T, K any](r Request, items []T, key func(T) K) Of[T] {
	if len(items) < r.Fetch() {
		return Of[T]{Items: append([]T{}, items...)}
	}
	items = items[:r.Fetch()-1]
	raw, _ := json.Marshal(key(items[len(items)-1])) // Keys are numbers and strings, which always encode.
	return Of[T]{Items: items, NextCursor: base64.RawURLEncoding.EncodeToString(raw)}
}

// Read makes a page from a query for up to limit items after a key, which is start on the first page.
func Read[T, K any](r Request, start K, key func(T) K, query func(after K, limit int) ([]T, error)) (Of[T], error) {
	after, err := After(r, start)
	if err != nil {
		return Of[T]{}, err
	}
	items, err := query(after, r.Fetch())
	return Cut(r, items, key), err
}

// Map converts the items of a page.
func Map[T, U any](from Of[T], convert func(T) U) Of[U] {
	return Of[U]{Items: Convert(from.Items, convert), NextCursor: from.NextCursor}
}

// Convert converts items.
func Convert[T, U any](from []T, convert func(T) U) []U {
	to := make([]U, len(from))
	for i, item := range from {
		to[i] = convert(item)
	}
	return to
}
