// Package otlptest is a collector on loopback. It reads posts with OpenTelemetry's own protobuf types, and fails the test
// on a field that they do not have.
package otlptest

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Span is a span that a Collector accepted.
type Span struct {
	Trace, ID, Parent, Name string
	Start, End              time.Time
	Failed                  bool
	Message                 string
	Resource                map[string]string
}

// Post is a request that a Collector was sent.
type Post struct {
	Path   string
	Header http.Header
}

// Collector is the server.
type Collector struct {
	URL string

	mutex  sync.Mutex
	status int
	spans  []Span
	posts  []Post
}

// Start serves a collector until the test ends.
func Start(t testing.TB) *Collector {
	c := &Collector{status: http.StatusOK}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		var posted tracepb.TracesData
		read, asWritten := proto.Unmarshal, hex.EncodeToString
		if r.Header.Get("Content-Type") == "application/json" {
			// OTLP departs from protobuf's JSON by writing IDs in hex of either case, which the decoder reads as base64.
			read, asWritten = protojson.Unmarshal, func(id []byte) string { return strings.ToLower(base64.StdEncoding.EncodeToString(id)) }
		}
		assert.NoError(t, read(body, &posted))
		if status := c.take(Post{r.URL.Path, r.Header}, &posted, asWritten); status != http.StatusOK {
			http.Error(w, fmt.Sprint(r.URL, r.Header), status) // Gateways do repeat what they were asked.
		}
	}))
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

// SetStatus changes the answer. Only with 200 is anything taken.
func (c *Collector) SetStatus(status int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.status = status
}

// Spans returns those taken so far, in order.
func (c *Collector) Spans() []Span {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.spans)
}

// Posts returns the requests so far, refused or not.
func (c *Collector) Posts() []Post {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.posts)
}

func (c *Collector) take(post Post, posted *tracepb.TracesData, asWritten func([]byte) string) int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.posts = append(c.posts, post)
	if c.status != http.StatusOK {
		return c.status
	}
	for _, process := range posted.GetResourceSpans() {
		resource := map[string]string{}
		for _, attribute := range process.GetResource().GetAttributes() {
			resource[attribute.GetKey()] = attribute.GetValue().GetStringValue()
		}
		for _, scope := range process.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				c.spans = append(c.spans, Span{
					Trace: asWritten(s.GetTraceId()), ID: asWritten(s.GetSpanId()), Parent: asWritten(s.GetParentSpanId()), Name: s.GetName(),
					Start: timeOf(s.GetStartTimeUnixNano()), End: timeOf(s.GetEndTimeUnixNano()), Resource: resource,
					Failed: s.GetStatus().GetCode() == tracepb.Status_STATUS_CODE_ERROR, Message: s.GetStatus().GetMessage(),
				})
			}
		}
	}
	return c.status
}

func timeOf(nanoseconds uint64) time.Time {
	return time.Unix(0, int64(nanoseconds)) //nolint:gosec // It fits until 2262.
}
