package logindex

import (
	"context"
	"errors"
	"strings"
)

// The kinds of field. Each keeps only what its use needs.
const (
	// Word is matched whole.
	Word Kind = `{"type":"keyword","doc_values":false}`
	// Number is matched by range, or sorted by.
	Number Kind = `{"type":"long"}`
	// Rank is only sorted by.
	Rank Kind = `{"type":"long","index":false}`
	// Text is cut into pairs of characters, which finds a part of a word in any script.
	Text Kind = `{"type":"text","analyzer":"pairs","index_options":"docs","norms":false}`
)

// Kind is a field's mapping.
type Kind string

// MarshalJSON implements json.Marshaler.
func (k Kind) MarshalJSON() ([]byte, error) { return []byte(k), nil }

// Layout describes an index. It keeps no copy of its documents: a search gives their IDs.
type Layout struct {
	Fields map[string]Kind
	// SortBy is the order of every search, with "asc" or "desc" for each in Directions. Documents are stored in it, so
	// a search ends as soon as its page is full.
	SortBy, Directions []string
}

// alias is what an index is used by. A write to a missing alias fails, where one to a missing index would make an empty
// index and hide the loss.
func (c *Client) alias(name string) string { return c.prefix + name + ".live" }

// Create makes an index, unless it is there.
func (c *Client) Create(ctx context.Context, name string, layout Layout) error {
	err := c.call(ctx, writeTimeout, "PUT /"+c.prefix+name, Object{
		"aliases":  Object{c.alias(name): Object{}},
		"mappings": Object{"dynamic": "strict", "_source": Object{"enabled": false}, "properties": layout.Fields},
		"settings": Object{
			"number_of_shards": 1, "auto_expand_replicas": "0-1", "sort.field": layout.SortBy, "sort.order": layout.Directions,
			"analysis": Object{
				"analyzer":  Object{"pairs": Object{"tokenizer": "pairs"}},
				"tokenizer": Object{"pairs": Object{"type": "ngram", "min_gram": 2, "max_gram": 2}},
			},
		},
	}, nil)
	if serverErr, _ := errors.AsType[serverError](err); serverErr.kind == "resource_already_exists_exception" {
		return nil
	}
	return err
}

// List returns the indices whose names have a prefix.
func (c *Client) List(ctx context.Context, start string) (names []string, err error) {
	var found Object
	err = c.call(ctx, writeTimeout, "GET /"+c.prefix+start+"*/_alias", nil, &found)
	for name := range found {
		names = append(names, strings.TrimPrefix(name, c.prefix))
	}
	return names, err
}

// Drop deletes an index, if it is there.
func (c *Client) Drop(ctx context.Context, name string) error {
	return c.call(ctx, writeTimeout, "DELETE /"+c.prefix+name+"?ignore_unavailable=true", nil, nil)
}
