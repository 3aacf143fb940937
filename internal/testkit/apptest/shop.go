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

// Object is a JSON object.
type Object = map[string]any

// Shop is a merchant's side of the API.
type Shop struct {
	T   testing.TB
	URL string
	ID  ident.Merchant
	Key string
	// Login takes the place of Key for a user of the console.
	Login *Login
}

// Answer is what a request got.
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

// Call is Try for a request that must succeed.
func (s *Shop) Call(request string, body any, headers ...string) Object {
	s.T.Helper()
	answer := s.Try(request, body, headers...)
	require.Less(s.T, answer.Status, http.StatusMultipleChoices, "%s: %s", request, answer.Raw)
	return answer.Body
}

// Refused is Try for a request that must fail with a status and a code. It returns the detail.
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
		if cursor, _ = page["next_cursor"].(string); cursor == "" {
			return items
		}
	}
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
	for i := 0; i < len(headers); i += 2 {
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

// Until waits for something that the node does in the background.
func Until(t testing.TB, what string, happened func() bool) {
	t.Helper()
	Within(t, time.Minute, what, happened)
}

// Within is Until for what may take longer than a minute.
func Within(t testing.TB, patience time.Duration, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}
