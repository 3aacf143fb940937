// Package page is how every list is asked for and answered. Lists page by key, never by offset.
package page

import (
	"encoding/base64"
	"encoding/json"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

const (
	defaultLimit = 100
	// mostCounted is how far a list is counted by reading it.
	mostCounted = 1000
)

var errCursor = problem.Define(problem.Invalid, "invalid_cursor",
	"this list has no such page; start from its first page again", "此列表没有这一页，请从第一页重新开始")

// Request asks for one page.
type Request struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100" doc:"The most items to return."`
	Cursor string `query:"cursor" maxLength:"1000" doc:"The next_cursor of the page before."`
	Total  bool   `query:"total" doc:"Count the list. Only its first page does."`
}

// Of is one page of a list.
type Of[T any] struct {
	Items       []T    `json:"items" nullable:"false"`
	NextCursor  string `json:"next_cursor,omitempty" doc:"Absent on the last page."`
	Total       *int   `json:"total,omitempty" doc:"How many items the whole list has, if that was asked for."`
	TotalCapped bool   `json:"total_capped,omitempty" doc:"The count stopped at total, and the list has more."`
}

func (r Request) size() int {
	if r.Limit <= 0 {
		return defaultLimit
	}
	return r.Limit
}

// AtMost returns the request for a page that must end early.
func (r Request) AtMost(items int) Request {
	r.Limit = min(r.size(), items)
	return r
}

// WantsTotal reports whether the page is to have a total.
func (r Request) WantsTotal() bool { return r.Total && r.Cursor == "" }

// FetchLimit is how many items to read: one more than the page holds, to learn whether another page follows, or as many as
// are counted.
func (r Request) FetchLimit() int {
	if r.WantsTotal() {
		return max(r.size(), mostCounted) + 1
	}
	return r.size() + 1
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
	cut := Of[T]{Items: append([]T{}, items[:min(len(items), r.size())]...)}
	if r.WantsTotal() {
		cut.Total, cut.TotalCapped = new(min(len(items), r.FetchLimit()-1)), len(items) >= r.FetchLimit()
	}
	if len(items) > r.size() {
		raw, _ := json.Marshal(key(items[r.size()-1])) // Keys are numbers and strings, which always encode.
		cut.NextCursor = base64.RawURLEncoding.EncodeToString(raw)
	}
	return cut
}

// Single makes the only page of a list.
func Single[T any](r Request, items []T) Of[T] {
	whole := Of[T]{Items: append([]T{}, items...)}
	if r.WantsTotal() {
		whole.Total = new(len(items))
	}
	return whole
}

// Count completes a total that was capped, for a list that has a quick way to count itself.
func (o *Of[T]) Count(count func() (int, error)) error {
	if !o.TotalCapped {
		return nil
	}
	total, err := count()
	o.Total, o.TotalCapped = &total, false
	return err
}

// Read makes a page from a query for up to limit items after a key, which is start on the first page.
func Read[T, K any](r Request, start K, key func(T) K, query func(after K, limit int) ([]T, error)) (Of[T], error) {
	after, err := After(r, start)
	if err != nil {
		return Of[T]{}, err
	}
	items, err := query(after, r.FetchLimit())
	return Cut(r, items, key), err
}

// Map converts the items of a page.
func Map[T, U any](from Of[T], convert func(T) U) Of[U] {
	return Of[U]{Items: xslices.Map(from.Items, convert), NextCursor: from.NextCursor, Total: from.Total, TotalCapped: from.TotalCapped}
}
