package apptest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

var httpClient = &http.Client{Transport: &http.Transport{IdleConnTimeout: time.Second}}

// Shop is an API client that acts as one merchant, or as one user of the console.
type Shop struct {
	T   testing.TB
	URL string
	ID  ident.Merchant
	Key string
	// Login is used instead of Key if it is set.
	Login *Login
}

// Answer is an HTTP response whose body has been read.
type Answer struct {
	Status int
	Header http.Header
	Raw    []byte
	// Body is nil unless the answer is JSON.
	Body Object
}

// Try makes a request such as "GET /customers?phone=1". Bytes are sent as they are, and any other body as JSON. Headers
// are names and values in turn.
func (s *Shop) Try(request string, body any, headers ...string) Answer {
	s.T.Helper()
	method, path, _ := strings.Cut(request, " ")
	return Exchange(s.T, method, s.URL+"/api/v1"+path, body, append(s.credentials(), headers...)...)
}

// Call makes a request that must succeed, and returns the body.
func (s *Shop) Call(request string, body any, headers ...string) Object {
	s.T.Helper()
	answer := s.Try(request, body, headers...)
	require.Less(s.T, answer.Status, http.StatusMultipleChoices, "%s: %s", request, answer.Raw)
	return answer.Body
}

// Refused makes a request that must fail with a status and a problem code, and returns the problem's detail.
func (s *Shop) Refused(status int, code, request string, body any) string {
	s.T.Helper()
	answer := s.Try(request, body)
	require.Equal(s.T, []any{status, code}, []any{answer.Status, answer.Body["code"]}, "%s: %s", request, answer.Raw)
	return answer.Body["detail"].(string)
}

// Create posts a resource and returns its ID.
func (s *Shop) Create(path string, body Object) string {
	s.T.Helper()
	return s.Call("POST "+path, body)["id"].(string)
}

// Items reads every page of a list.
func (s *Shop) Items(path string) []Object {
	s.T.Helper()
	if !strings.Contains(path, "?") {
		path += "?limit=1000"
	}
	var items []Object
	for cursor := ""; ; {
		page := s.Call("GET "+path+"&cursor="+cursor, nil)
		for _, item := range page["items"].([]any) {
			items = append(items, item.(Object))
		}
		cursor, _ = page["next_cursor"].(string)
		if cursor == "" {
			return items
		}
	}
}

// ItemsOneByOne reads a list in pages of one item. The path must have a query.
func (s *Shop) ItemsOneByOne(path string) (items []any) {
	s.T.Helper()
	for cursor, more := "", true; more; {
		page := s.Call("GET "+path+"&limit=1&cursor="+cursor, nil)
		items = append(items, page["items"].([]any)...)
		cursor, more = page["next_cursor"].(string)
	}
	return items
}

// Exchange makes a request to any URL of a test's own server.
func Exchange(t testing.TB, method, url string, body any, headers ...string) Answer {
	t.Helper()
	content, isRaw := body.([]byte)
	contentType := "application/octet-stream"
	if !isRaw && body != nil {
		var err error
		content, err = json.Marshal(body)
		require.NoError(t, err)
		contentType = "application/json"
	}
	request, err := http.NewRequest(method, url, bytes.NewReader(content))
	require.NoError(t, err)
	request.Header.Set("Content-Type", contentType)
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := httpClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer := Answer{Status: response.StatusCode, Header: response.Header}
	answer.Raw, err = io.ReadAll(response.Body)
	require.NoError(t, err)
	if strings.Contains(response.Header.Get("Content-Type"), "json") {
		require.NoError(t, json.Unmarshal(answer.Raw, &answer.Body))
	}
	return answer
}

// Until polls a condition for up to a minute, and fails the test if it never holds.
func Until(t testing.TB, what string, condition func() bool) {
	t.Helper()
	Within(t, time.Minute, what, condition)
}

// Within is like Until, with a timeout of its own.
func Within(t testing.TB, timeout time.Duration, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeout); !condition(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "timed out waiting until %s", what)
	}
}
