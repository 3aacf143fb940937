package logindex

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"
)

// TextOf joins parts into a Text field. The last part also ends in a newline, so that every character begins a pair.
func TextOf(parts ...string) string {
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, "\n") + "\n"
}

// Query is conditions that must all hold.
type Query struct{ all []Object }

// Is asks for a Word, unless the value is empty.
func (q *Query) Is(field, value string) {
	if value != "" {
		q.all = append(q.all, Object{"term": Object{field: value}})
	}
}

// IsNone rules out some values of a Word.
func (q *Query) IsNone(field string, values []string) {
	if len(values) > 0 {
		q.all = append(q.all, Object{"bool": Object{"must_not": Object{"terms": Object{field: values}}}})
	}
}

// AtLeast bounds a Number, unless the bound is 0.
func (q *Query) AtLeast(field string, bound int64) { q.bound(field, "gte", bound) }

// Below bounds a Number, unless the bound is 0.
func (q *Query) Below(field string, bound int64) { q.bound(field, "lt", bound) }

func (q *Query) bound(field, relation string, bound int64) {
	if bound != 0 {
		q.all = append(q.all, Object{"range": Object{field: Object{relation: bound}}})
	}
}

// MayHold asks for a Text that has every pair of characters in part. The caller must check that the pairs are adjacent.
func (q *Query) MayHold(field, part string) {
	switch {
	case part == "" || !utf8.ValidString(part):
	case utf8.RuneCountInString(part) == 1:
		q.all = append(q.all, Object{"prefix": Object{field: part}})
	default:
		q.all = append(q.all, Object{"match": Object{field: Object{"query": part, "operator": "and"}}})
	}
}

func (q *Query) body() Object { return Object{"bool": Object{"filter": append([]Object{}, q.all...)}} }

// Search returns the IDs of the first documents that match, after some values of the layout's SortBy.
func (c *Client) Search(ctx context.Context, names []string, layout Layout, matching Query, after []int64, limit int) (ids []string, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	var (
		aliases []string
		order   []Object
		answer  struct {
			TimedOut bool `json:"timed_out"`
			Hits     struct {
				Hits []struct {
					ID string `json:"_id"`
				}
			}
		}
	)
	for _, name := range names {
		aliases = append(aliases, c.alias(name))
	}
	for i, field := range layout.SortBy {
		order = append(order, Object{field: layout.Directions[i]})
	}
	request := "POST /" + strings.Join(aliases, ",") + "/_search?allow_partial_search_results=false&filter_path=timed_out,hits.hits._id"
	err = c.call(ctx, searchTimeout, request, Object{
		"query": matching.body(), "sort": order, "search_after": after, "size": limit, "track_total_hits": false,
	}, &answer)
	if answer.TimedOut {
		return nil, errors.New("the search timed out")
	}
	for _, hit := range answer.Hits.Hits {
		ids = append(ids, hit.ID)
	}
	return ids, err
}
