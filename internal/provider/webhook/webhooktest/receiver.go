// Package webhooktest is a receiver of Standard Webhooks, on loopback.
package webhooktest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
)

// Secret is the signing secret of every Receiver.
const Secret = "whsec_cmVjZWl2ZXItb24tbG9vcGJhY2stb25seQ==" //nolint:gosec // It guards nothing.

// Event is an event that a Receiver accepted.
type Event struct {
	// ID is its webhook-id, and Body all that was posted.
	ID   string          `json:"-"`
	Body json.RawMessage `json:"-"`
	Type string          `json:"type"`
	Data json.RawMessage `json:"data"`
}

// Receiver takes an event once for each ID. It answers 401 to a wrong signature, and 400 to what is no JSON object.
type Receiver struct {
	url      string
	verifier *standard.Webhook

	mutex  sync.Mutex
	status int
	offers []string
	events []Event
}

// Start runs a receiver until the test ends.
func Start(t testing.TB) *Receiver {
	verifier, err := standard.NewWebhook(Secret)
	require.NoError(t, err)
	r := &Receiver{verifier: verifier, status: http.StatusOK}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { w.WriteHeader(r.take(request)) }))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

// Config returns the configuration of a webhook channel that posts here.
func (r *Receiver) Config() map[string]any { return map[string]any{"url": r.url, "secret": Secret} }

// SetStatus changes the answer to a well-signed event. Only with a 2xx is the event taken.
func (r *Receiver) SetStatus(status int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.status = status
}

// Events returns the accepted events, in order.
func (r *Receiver) Events() []Event {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.events)
}

// Offers is the ID of every well-signed post, with the repeats and those that were not taken.
func (r *Receiver) Offers() []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.offers)
}

func (r *Receiver) take(request *http.Request) (status int) {
	body, err := io.ReadAll(request.Body)
	if err != nil || r.verifier.Verify(body, request.Header) != nil {
		return http.StatusUnauthorized
	}
	event := Event{ID: request.Header.Get(standard.HeaderWebhookID), Body: body}
	if json.Unmarshal(body, &event) != nil {
		return http.StatusBadRequest
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.offers = append(r.offers, event.ID)
	if r.status/100 == 2 && !slices.ContainsFunc(r.events, func(taken Event) bool { return taken.ID == event.ID }) {
		r.events = append(r.events, event)
	}
	return r.status
}
