// Package smsapitest is what the fake SMS providers and their tests have in common.
package smsapitest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Call is a request whose credentials were right, without what changes each time.
type Call struct {
	Action  string
	Headers map[string]string
	Query   url.Values
	// Body is a form or a JSON value.
	Body any
}

// Server is the core of a fake provider on loopback, which takes messages of type M. A Handler holds its lock.
type Server[M any] struct {
	URL   string
	mutex sync.Mutex
	state State[M]
	serve Handler[M]
}

// State is what a fake provider knows.
type State[M any] struct {
	Calls     []Call
	Taken     []M
	Catalogue provider.Catalogue
	// ErrorCodes maps a number in E.164 to the code that refuses it, and "" to the code that refuses every send.
	ErrorCodes map[string]string
	loses      bool
}

// Handler answers one request with a status and a JSON value.
type Handler[M any] func(state *State[M], r *http.Request, body []byte) (status int, answer any)

// Start serves until the test ends.
func Start[M any](t testing.TB, serve Handler[M]) *Server[M] {
	s := &Server[M]{serve: serve, state: State[M]{ErrorCodes: map[string]string{}}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server[M]) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.Change(func(state *State[M]) {
		before := len(state.Taken)
		status, answer := s.serve(state, r, body)
		if state.loses && len(state.Taken) > before {
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer)
	})
}

// Change works on the state under its lock.
func (s *Server[M]) Change(change func(*State[M])) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change(&s.state)
}

// Taken returns the messages that were accepted, in order.
func (s *Server[M]) Taken() (taken []M) {
	s.Change(func(state *State[M]) { taken = slices.Clone(state.Taken) })
	return taken
}

// Calls returns the requests whose credentials were right, in order.
func (s *Server[M]) Calls() (calls []Call) {
	s.Change(func(state *State[M]) { calls = slices.Clone(state.Calls) })
	return calls
}

// SetCatalogue sets what is listed. Sends are not checked against it.
func (s *Server[M]) SetCatalogue(catalogue provider.Catalogue) {
	s.Change(func(state *State[M]) { state.Catalogue = catalogue })
}

// Refuse makes sends to a number in E.164, or with "" all sends, fail with one of the provider's codes. An empty code
// lets them succeed again. The fake Aliyun also takes the name of an action.
func (s *Server[M]) Refuse(number, code string) {
	s.Change(func(state *State[M]) { state.ErrorCodes[number] = code })
}

// LoseAnswers makes the server accept messages, but respond with a proxy's time-out.
func (s *Server[M]) LoseAnswers(lose bool) { s.Change(func(state *State[M]) { state.loses = lose }) }

// Headers picks some of a request's headers.
func Headers(r *http.Request, names ...string) map[string]string {
	picked := map[string]string{}
	for _, name := range names {
		picked[name] = r.Header.Get(name)
	}
	return picked
}

// Page cuts one page from a list.
func Page[T any](all []T, offset, limit int) []T {
	start := min(max(offset, 0), len(all))
	return append([]T{}, all[start:min(start+max(limit, 0), len(all))]...)
}
