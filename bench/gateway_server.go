package main

import (
	"encoding/json"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// gatewayServer accepts and counts every message that is posted to /send. These change that:
//
//	/send?ms=50      answers after half to one and a half times so long, as /hook does too
//	/send?keep=1     keeps the IDs, for their receipts
//	/send?silent=1   answers only after POST /speak
//	/reject/1000     rejects every thousandth
//	/codes           times each code instead of counting it; a code is the time at which it was asked for
//
// /hook is a webhook, which counts events by their type.
type gatewayServer struct {
	taken, judged atomic.Int64
	speak         chan struct{}

	mutex      sync.Mutex
	kept       []string
	codeDelays []time.Duration
	events     map[string]int
}

func serveGateway() error {
	g, mux := &gatewayServer{speak: make(chan struct{}), events: map[string]int{}}, http.NewServeMux()
	show := func(path string, value func() any) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			g.locked(func() { _ = json.NewEncoder(w).Encode(value()) })
		})
	}
	show("/taken", func() any { return g.taken.Load() })
	show("/events", func() any { return g.events })
	show("/kept", func() any { return drain(&g.kept) })
	show("/code-delays", func() any { return drain(&g.codeDelays) })
	mux.HandleFunc("POST /speak", func(http.ResponseWriter, *http.Request) { close(g.speak) })
	mux.HandleFunc("POST /hook", g.hook)
	for _, path := range []string{"/send", "/codes", "/reject/{every}"} {
		mux.HandleFunc("POST "+path, g.send)
	}
	return serveAsHelper("http://", func(listener net.Listener) {
		_ = (&http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}).Serve(listener)
	})
}

func drain[T any](list *[]T) (all []T) {
	all, *list = *list, nil
	return all
}

func (g *gatewayServer) locked(use func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	use()
}

func (g *gatewayServer) send(w http.ResponseWriter, r *http.Request) {
	var in call
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	out := answer{Results: make([]result, len(in.Messages))}
	for i, m := range in.Messages {
		out.Results[i] = result{ID: m.ID, Status: g.judge(r)}
		g.note(r, m)
	}
	if r.URL.RawQuery != "" {
		g.delay(r)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(out)
}

func (g *gatewayServer) judge(r *http.Request) (status string) {
	if r.PathValue("every") == "" {
		return "accepted"
	}
	every, _ := strconv.ParseInt(r.PathValue("every"), 10, 64)
	if g.judged.Add(1)%every == 0 {
		return "rejected"
	}
	return "accepted"
}

func (g *gatewayServer) note(r *http.Request, m message) {
	if r.URL.Path == "/codes" {
		if _, code, isCode := strings.Cut(m.Text, "验证码"); isCode {
			asked, _ := strconv.ParseInt(code, 10, 64)
			delay := time.Since(time.Unix(0, asked))
			g.locked(func() { g.codeDelays = append(g.codeDelays, delay) })
			return
		}
	}
	if r.URL.RawQuery == "keep=1" {
		g.locked(func() { g.kept = append(g.kept, m.ID) })
	}
	g.taken.Add(1)
}

func (g *gatewayServer) delay(r *http.Request) {
	query := r.URL.Query()
	if query.Has("silent") {
		<-g.speak
	}
	ms, _ := strconv.ParseFloat(query.Get("ms"), 64)
	time.Sleep(time.Duration(ms * (0.5 + rand.Float64()) * float64(time.Millisecond))) //nolint:gosec // It guards nothing.
}

func (g *gatewayServer) hook(_ http.ResponseWriter, r *http.Request) {
	var event struct{ Type string }
	_ = json.NewDecoder(r.Body).Decode(&event) // What cannot be read is counted under no type.
	g.locked(func() { g.events[event.Type]++ })
	g.delay(r)
}
