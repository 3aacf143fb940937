package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

// observe gives each request a trace ID and one log line. The line has the route's pattern and not the URL, which may
// hold a phone number or a callback's secret.
func (s *server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started, ctx := time.Now(), trace.Resume(r.Context(), r.Header.Get("traceparent"))
		ctx, end := s.startSpan(ctx, r)
		ctx = withReader(ctx, r)
		r = r.WithContext(context.WithValue(ctx, addressKey{}, clientAddress(r, s.Proxies)))
		w.Header().Set("X-Trace-Id", trace.ID(ctx))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		answer := &recorder{ResponseWriter: w, status: http.StatusOK}
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // A panic's value is not wrapped.
				panic(cause)
			} else if cause != nil {
				s.writeError(answer, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
			if answer.status >= http.StatusInternalServerError {
				end(errInternal.New())
			} else {
				end(nil)
			}
			if s.Answered != nil && !answer.relayed {
				s.Answered(r.Pattern, answer.status, time.Since(started))
			}
			level := slog.LevelInfo
			if r.Method == http.MethodGet && answer.status < http.StatusBadRequest {
				level = slog.LevelDebug // Progress bars and probes would drown the rest.
			}
			s.Log.Log(ctx, level, "request", "route", r.Pattern, "status", answer.status, "ms", time.Since(started).Milliseconds())
		}()
		next.ServeHTTP(answer, r)
	})
}

// startSpan leaves out the probes and the console's files.
func (s *server) startSpan(ctx context.Context, r *http.Request) (context.Context, func(error)) {
	if !trace.Recording() || !strings.HasPrefix(r.URL.Path, prefix) {
		return ctx, func(error) {}
	}
	_, route := s.mux.Handler(r)
	return trace.Start(ctx, route)
}

// alive asks no back end, since a restart would mend none.
func alive(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain")
	_, _ = w.Write([]byte("alive\n"))
}

type recorder struct {
	http.ResponseWriter
	status int
	// relayed is set if another node made the answer, and so counts it.
	relayed bool
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController reach the connection.
func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
