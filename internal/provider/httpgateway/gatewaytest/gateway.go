// Package gatewaytest is a gateway on loopback for the http channel. Like a real SMS provider it takes every copy that
// it is given, so its record shows any repeat.
package gatewaytest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// Message is what the gateway was sent.
type Message struct {
	ID        string    `json:"id"`
	To        string    `json:"to"`
	Text      string    `json:"text"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Verdict is what the gateway does with a message. All but the first three decide the whole call.
type Verdict string

// The verdicts.
const (
	Accept Verdict = "accepted"
	Reject Verdict = "rejected"
	Retry  Verdict = "retry"
	// Throttle answers 429, and Refuse 400. Neither takes anything.
	Throttle Verdict = "throttle"
	Refuse   Verdict = "refuse"
	// DropBefore closes the connection without taking the call, and DropAfter after taking it.
	DropBefore Verdict = "lose"
	DropAfter  Verdict = "mute"
)

// Gateway is the server.
type Gateway struct {
	URL string

	mutex          sync.Mutex
	decide         func(Message) Verdict
	stall          chan struct{}
	taken, offered []Message
	waiting        int
}

// Start serves a gateway that accepts everything, until the test ends.
func Start(t testing.TB) *Gateway {
	g := &Gateway{}
	g.Resume()
	mux := http.NewServeMux()
	mux.HandleFunc("POST /send", g.send)
	mux.HandleFunc("POST /lookup", g.lookUp)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		g.Resume()
		server.Close()
	})
	g.URL = server.URL
	return g
}

// Decide sets what becomes of each message from now on. It is called for one message at a time.
func (g *Gateway) Decide(decide func(Message) Verdict) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.decide = decide
}

// StallAfter holds back the responses once a number of messages are taken, until Resume.
func (g *Gateway) StallAfter(taken int) {
	g.Decide(func(Message) Verdict {
		if len(g.taken) >= taken && g.stall == nil {
			g.stall = make(chan struct{})
		}
		return Accept
	})
}

// Resume releases the stalled responses, and accepts everything from then on.
func (g *Gateway) Resume() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.stall != nil {
		close(g.stall)
	}
	g.stall = nil
	g.waiting = 0
	g.decide = func(Message) Verdict { return Accept }
}

// Stalled counts the calls whose answers are kept back.
func (g *Gateway) Stalled() int {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.waiting
}

// Taken returns every copy that would have reached a person.
func (g *Gateway) Taken() []Message {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return slices.Clone(g.taken)
}

// Recipients returns the number of each copy taken.
func (g *Gateway) Recipients() (numbers []string) {
	for _, m := range g.Taken() {
		numbers = append(numbers, m.To)
	}
	return numbers
}

// Offers counts the copies sent to a number, or to any for "", taken or not.
func (g *Gateway) Offers(to string) (count int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, m := range g.offered {
		if to == "" || m.To == to {
			count++
		}
	}
	return count
}

type result struct {
	ID     string  `json:"id"`
	Status Verdict `json:"status"`
	Code   string  `json:"code"`
}

func (g *Gateway) send(w http.ResponseWriter, r *http.Request) {
	var call struct{ Messages []Message }
	if json.NewDecoder(r.Body).Decode(&call) != nil {
		panic(http.ErrAbortHandler)
	}
	results, whole, gate := g.take(call.Messages)
	if gate != nil {
		<-gate
	}
	switch whole {
	case Throttle:
		w.WriteHeader(http.StatusTooManyRequests)
	case Refuse:
		w.WriteHeader(http.StatusBadRequest)
	case DropBefore, DropAfter:
		panic(http.ErrAbortHandler)
	default:
		_ = json.NewEncoder(w).Encode(map[string]any{"results": results})
	}
}

func (g *Gateway) take(messages []Message) (results []result, whole Verdict, gate chan struct{}) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.offered = append(g.offered, messages...)
	results = []result{}
	var taken []Message
	for _, m := range messages {
		verdict := Retry // Refusing an expired message is what makes a lookup's "absent" final.
		if time.Now().Before(m.ExpiresAt) {
			verdict = g.decide(m)
		}
		switch verdict {
		case Throttle, Refuse, DropBefore:
			return nil, verdict, nil
		case DropAfter:
			whole = DropAfter
			taken = append(taken, m)
		case Accept:
			taken = append(taken, m)
		}
		results = append(results, result{ID: m.ID, Status: verdict, Code: "CODE_" + string(verdict)})
	}
	g.taken = append(g.taken, taken...)
	if g.stall != nil {
		g.waiting++
	}
	return results, whole, g.stall
}

func (g *Gateway) lookUp(w http.ResponseWriter, r *http.Request) {
	var question struct{ IDs []string }
	if json.NewDecoder(r.Body).Decode(&question) != nil {
		panic(http.ErrAbortHandler)
	}
	taken := g.Taken()
	results := make([]result, len(question.IDs))
	for i, id := range question.IDs {
		results[i] = result{ID: id, Status: "absent"}
		if slices.ContainsFunc(taken, func(m Message) bool { return m.ID == id }) {
			results[i].Status = Accept
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"results": results})
}
