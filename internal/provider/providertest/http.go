package providertest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

// ServeHTTP starts a fake provider that speaks HTTP. It handles Down, Hangs and Garbles itself, and leaves the other
// scenarios to answer. Where not every request is a message, as with requests for a token, isMessage tells them apart.
func ServeHTTP(t testing.TB, scenario Scenario, isMessage func(*http.Request) bool, answer http.HandlerFunc) (url string, offers func() int) {
	var read atomic.Int64
	offers = func() int { return int(read.Load()) }
	if scenario == Down {
		return "http://" + servertest.ReserveAddress(t), offers
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if isMessage != nil && !isMessage(r) {
			answer(w, r)
			return
		}
		read.Add(1)
		switch scenario {
		case Hangs:
			<-r.Context().Done()
		case Garbles:
			fmt.Fprint(w, "<html>\xff{")
		default:
			answer(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, offers
}
