// Package page has the request and response types of paginated lists. Lists are paged by key, never by offset.
package page

import (
	"encoding/base64"
	"encoding/json"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

const (
	defaultLimit = 100
	// maxCounted caps a total that is obtained by reading the list's items.
	maxCounted = 1000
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

// AtMost returns the request with its limit lowered to items.
func (r Request) AtMost(items int) Request {
	r.Limit = min(r.size(), items)
	return r
}

// WantsTotal reports whether the page must include a total. Only a first page does.
func (r Request) WantsTotal() bool { return r.Total && r.Cursor == "" }

// FetchLimit returns how many items to read: one more than the page holds, to learn whether another page follows. If a
// total is wanted, it is at least one more than maxCounted.
func (r Request) FetchLimit() int {
	if r.WantsTotal() {
		return max(r.size(), maxCounted) + 1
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
		cut.Total = new(min(len(items), r.FetchLimit()-1))
		cut.TotalCapped = len(items) >= r.FetchLimit()
	}
	if len(items) > r.size() {
		raw, _ := json.Marshal(key(items[r.size()-1])) // Keys are numbers and strings, which always encode.
		cut.NextCursor = base64.RawURLEncoding.EncodeToString(raw)
	}
	return cut
}

// Single returns all of a list as one page.
func Single[T any](r Request, items []T) Of[T] {
	single := Of[T]{Items: append([]T{}, items...)}
	if r.WantsTotal() {
		single.Total = new(len(items))
	}
	return single
}

// Count replaces a capped total with the result of count, for lists that can be counted cheaply.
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
