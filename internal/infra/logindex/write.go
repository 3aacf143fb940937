package logindex

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const deleteTimeout = time.Hour

// Document is one state of one thing. Its ID needs no escaping in JSON.
type Document struct {
	ID      string
	Version int64
	Fields  any
}

// Put writes documents in bulk, and returns once searches find them. It passes over one that the index holds in the same
// or a later version.
func (c *Client) Put(ctx context.Context, name string, documents []Document) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, d := range documents {
		fmt.Fprintf(&lines, `{"index":{"_id":"%s","version":%d,"version_type":"external"}}`+"\n", d.ID, d.Version)
		if err := encoder.Encode(d.Fields); err != nil {
			return err
		}
	}
	var answer struct {
		Items []struct {
			Index struct{ Error struct{ Type string } }
		}
	}
	request := "POST /" + c.alias(name) + "/_bulk?require_alias=true&refresh=true&filter_path=items.*.error.type"
	if err := c.call(ctx, writeTimeout, request, lines.Bytes(), &answer); err != nil {
		return err
	}
	for _, item := range answer.Items {
		if kind := item.Index.Error.Type; kind != "" && kind != "version_conflict_engine_exception" {
			return serverError{http.StatusMultiStatus, kind}
		}
	}
	return nil
}

// Delete removes the documents that match.
func (c *Client) Delete(ctx context.Context, name string, matching Query) error {
	var answer struct {
		TimedOut bool `json:"timed_out"`
		Failures []any
	}
	err := c.call(ctx, deleteTimeout, "POST /"+c.alias(name)+"/_delete_by_query?refresh=true&scroll_size=10000", Object{"query": matching.body()}, &answer)
	if err == nil && (answer.TimedOut || len(answer.Failures) > 0) {
		return errors.New("some documents were not deleted")
	}
	return err
}
