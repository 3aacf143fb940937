// Package logindex talks to OpenSearch or Elasticsearch, in the part of the REST API that the two share. Its errors
// quote no URL and no document.
package logindex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/address"
)

// A search has the shortest time-out, since a user waits for it and the database can answer instead.
const searchTimeout, pingTimeout, writeTimeout = 2 * time.Second, 5 * time.Second, time.Minute

// ErrMissing means that an index is not there.
var ErrMissing = errors.New("an index is missing")

var validPrefix = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// Object is a JSON object.
type Object = map[string]any

// Client stays with one of a cluster's servers until that fails, and then moves to the next.
type Client struct {
	urls    []*url.URL
	prefix  string
	log     *slog.Logger
	http    *http.Client
	current atomic.Int64
}

// Open reads http://user:password@host:port,host:port?prefix=hongyan. It does not connect.
func Open(raw string, log *slog.Logger) (*Client, error) {
	urls, err := address.Split(raw, "http", "https")
	if err != nil {
		return nil, err
	}
	options, err := address.Options(urls[0], "prefix")
	if err != nil {
		return nil, err
	}
	prefix := cmp.Or(options.Get("prefix"), "hongyan")
	if !validPrefix.MatchString(prefix) {
		return nil, errors.New("the prefix may have up to 64 lower-case letters, digits, - and _")
	}
	transport := &http.Transport{DialContext: (&net.Dialer{Timeout: time.Second}).DialContext, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute}
	transport.TLSClientConfig, err = address.TLS(options, urls[0].Scheme == "https")
	if err != nil {
		return nil, err
	}
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{urls: urls, prefix: prefix + ".", log: log, http: &http.Client{Transport: transport, CheckRedirect: noRedirects}}, nil
}

// Ping reports whether any of the servers answers.
func (c *Client) Ping(ctx context.Context) error {
	var about struct{ Version struct{ Number string } }
	if err := c.call(ctx, pingTimeout, "GET /", nil, &about); err != nil || about.Version.Number != "" {
		return err
	}
	return errors.New("the server is neither OpenSearch nor Elasticsearch")
}

// Close closes the idle connections.
func (c *Client) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

// serverError is an error response. It leaves out the reason, which may quote a document.
type serverError struct {
	status int
	kind   string
}

func (r serverError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s %s", r.status, http.StatusText(r.status), r.kind))
}

func (r serverError) Is(target error) bool {
	return target == ErrMissing && r.kind == "index_not_found_exception"
}

// call makes a request such as "GET /", which must be safe to repeat. Bytes are sent as lines of JSON.
func (c *Client) call(ctx context.Context, timeout time.Duration, request string, body, answer any) (err error) {
	content, isLines := body.([]byte)
	contentType := "application/x-ndjson"
	if !isLines && body != nil {
		contentType = "application/json"
		content, err = json.Marshal(body)
		if err != nil {
			return err
		}
	}
	first, count := c.current.Load(), int64(len(c.urls))
	for i := range count {
		at := (first + i) % count
		attempt, cancel := context.WithTimeout(ctx, timeout)
		err = c.exchange(attempt, c.urls[at], request, contentType, content, answer)
		cancel()
		serverErr, answered := errors.AsType[serverError](err)
		if err == nil || errors.Is(ctx.Err(), context.Canceled) || answered && serverErr.status < http.StatusBadGateway {
			break
		}
		if next := (at + 1) % count; next != at && c.current.CompareAndSwap(at, next) {
			c.log.InfoContext(ctx, "moving to the next search server", "address", c.urls[next].Host)
		}
		if ctx.Err() != nil {
			break
		}
	}
	return err
}

func (c *Client) exchange(ctx context.Context, server *url.URL, line, contentType string, content []byte, answer any) error {
	method, path, _ := strings.Cut(line, " ")
	base := server.Scheme + "://" + server.Host + strings.TrimSuffix(server.EscapedPath(), "/")
	request, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	if content != nil {
		request.Header.Set("Content-Type", contentType)
	}
	request.Header.Set("Accept-Encoding", "identity")
	if password, given := server.User.Password(); given {
		request.SetBasicAuth(server.User.Username(), password)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return fmt.Errorf("%s: %w", server.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		var failure struct{ Error struct{ Type string } }
		_ = json.Unmarshal(raw, &failure) // A proxy answers in its own way.
		return serverError{response.StatusCode, failure.Error.Type}
	}
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(raw, answer)
}
