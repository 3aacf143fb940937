//go:build chaos

package e2e

import (
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// patience outlasts a breaker's longest pause, and every lease.
const patience = 10 * time.Minute

// insist repeats a request until it succeeds. A refusal fails the test, since no fault may pass for the caller's.
func (l *load) insist(shop *apptest.Shop, request string, body func() any) (answer object) {
	method, path, _ := strings.Cut(request, " ")
	l.patiently(request+" succeeds", func() bool {
		var (
			content any
			status  int
		)
		if body != nil {
			content = body()
		}
		status, answer = attempt(method, shop.URL+"/api/v1"+path, content, "Authorization", "Bearer "+shop.Key)
		require.True(l.t, status/100 != 4 || status == http.StatusTooManyRequests, "%s: %v", request, answer)
		return status/100 == 2
	})
	return answer
}

func (l *load) await(shop *apptest.Shop, path string, reached func(object) bool) {
	l.patiently(path+" gets on", func() bool { return reached(l.insist(shop, "GET "+path, nil)) })
}

func (l *load) patiently(what string, happened func() bool) {
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(50 * time.Millisecond) {
		require.NoError(l.t, l.t.Context().Err())
		require.True(l.t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}
