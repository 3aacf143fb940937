// Package client calls a server's public API as one merchant. It repeats nothing by itself: after an error that is not a
// Refusal, the server may or may not have done what was asked.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// callTimeout bounds everything but the transfer of a file.
	callTimeout  = 2 * time.Minute
	maxErrorSize = 64 << 10
)

// Curl begins a shell command that calls the API as this client does, for printing as an example.
const Curl = `curl -H "Authorization: Bearer $HONGYAN_API_KEY"`

// Object is a JSON body.
type Object = map[string]any

// Client calls one server with one merchant's API key.
type Client struct {
	base, key string
	http      *http.Client
}

// New takes a server's address, such as http://127.0.0.1:8686.
func New(server, key string) (*Client, error) {
	parsed, err := url.Parse(server)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an http or https URL", server)
	}
	return &Client{
		base: strings.TrimSuffix(strings.TrimRight(server, "/"), "/api/v1") + "/api/v1", key: key,
		http: &http.Client{
			Transport:     http.DefaultTransport.(*http.Transport).Clone(),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // A redirect would turn a POST into a GET.
		},
	}, nil
}

// Close ends the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// URL is the whole address of a path such as /campaigns.
func (c *Client) URL(path string) string { return c.base + path }

// Problem is an error that the server returned.
type Problem struct {
	Status  int    `json:"status"`
	Code    string `json:"code"`
	Detail  string `json:"detail"`
	Field   string `json:"field"`
	TraceID string `json:"trace_id"`
}

func (p *Problem) Error() string {
	if p.Status >= http.StatusInternalServerError && p.TraceID != "" {
		return p.Detail + " (trace " + p.TraceID + ")"
	}
	return p.Detail
}

// Refusal returns the problem in err if it says that the request had no effect, and that repeating it will not help.
func Refusal(err error) *Problem {
	found, ok := errors.AsType[*Problem](err)
	if !ok || found.Status >= http.StatusInternalServerError || found.Status == http.StatusTooManyRequests {
		return nil
	}
	return found
}

// Call makes a request such as "POST /segments", with a JSON body unless it is nil, and reads the answer as a T.
func Call[T any](ctx context.Context, c *Client, request string, body Object) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var content io.Reader
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return answer, err
		}
		content = bytes.NewReader(encoded)
	}
	err = c.send(ctx, request, "application/json", content, decodeInto(&answer))
	return answer, err
}

// Do is Call for a request whose answer does not matter.
func (c *Client) Do(ctx context.Context, request string, body Object) error {
	_, err := Call[struct{}](ctx, c, request, body)
	return err
}

// Create posts a resource, and returns its ID.
func (c *Client) Create(ctx context.Context, path string, body Object) (string, error) {
	made, err := Call[struct{ ID string }](ctx, c, "POST "+path, body)
	return made.ID, err
}

// Page is a part of a list.
type Page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor"`
}

// All reads every page of a list.
func All[T any](ctx context.Context, c *Client, path string) (items []T, err error) {
	for cursor := ""; ; {
		page, err := Call[Page[T]](ctx, c, "GET "+path+"?limit=1000&cursor="+url.QueryEscape(cursor), nil)
		items = append(items, page.Items...)
		if err != nil || page.NextCursor == "" {
			return items, err
		}
		cursor = page.NextCursor
	}
}

func decodeInto(answer any) func(io.Reader) error {
	return func(body io.Reader) error {
		if err := json.NewDecoder(body).Decode(answer); err != nil {
			return fmt.Errorf("the server's answer cannot be read: %w", err)
		}
		return nil
	}
}

func (c *Client) send(ctx context.Context, line, contentType string, content io.Reader, read func(io.Reader) error) error {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, c.URL(path), content)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	if content != nil {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return fmt.Errorf("no answer from %s: %w", request.URL.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		return read(response.Body)
	}
	var problem Problem
	if json.NewDecoder(io.LimitReader(response.Body, maxErrorSize)).Decode(&problem) != nil || problem.Detail == "" {
		problem.Detail = fmt.Sprintf("%s answered %d, and not as Hongyan does", request.URL.Host, response.StatusCode)
	}
	problem.Status = response.StatusCode
	return &problem
}
