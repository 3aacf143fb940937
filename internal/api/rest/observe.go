package rest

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

// observe gives each request a trace ID and one log line, and turns a panic into an error response.
func (rt *Router) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		ctx := trace.Resume(r.Context(), r.Header.Get("traceparent"))
		ctx, endSpan := rt.startSpan(ctx, r)
		ctx = withPreferences(ctx, r)
		ctx = withClientAddress(ctx, r, rt.deps.TrustedProxies)
		r = r.WithContext(ctx)
		w.Header().Set("X-Trace-Id", trace.ID(ctx))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		response := &responseRecorder{ResponseWriter: w, status: http.StatusOK}
		defer func() {
			cause := recover()
			if cause == http.ErrAbortHandler { //nolint:errorlint // A panic's value is not wrapped.
				panic(cause)
			}
			if cause != nil {
				rt.WriteError(response, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
			if response.status >= http.StatusInternalServerError {
				endSpan(errInternal.New())
			} else {
				endSpan(nil)
			}
			rt.recordResponse(r, response, time.Since(started))
		}()
		next.ServeHTTP(response, r)
	})
}

// startSpan starts no span for the health probes and the console's files.
func (rt *Router) startSpan(ctx context.Context, r *http.Request) (context.Context, func(error)) {
	if !trace.Recording() || !strings.HasPrefix(r.URL.Path, Prefix) {
		return ctx, func(error) {}
	}
	_, route := rt.mux.Handler(r)
	return trace.Start(ctx, route)
}

// recordResponse counts and logs a request by its route's pattern. The URL may hold a phone number or a callback's secret.
func (rt *Router) recordResponse(r *http.Request, response *responseRecorder, took time.Duration) {
	if rt.deps.OnResponse != nil && !response.forwarded {
		rt.deps.OnResponse(r.Pattern, response.status, took)
	}
	level := slog.LevelInfo
	if (r.Method == http.MethodGet || rt.quiet[r.Pattern]) && response.status < http.StatusBadRequest {
		level = slog.LevelDebug // Progress bars and health probes poll, and would fill the log.
	}
	rt.deps.Log.Log(r.Context(), level, "request", "route", r.Pattern, "status", response.status, "ms", took.Milliseconds())
}

type responseRecorder struct {
	http.ResponseWriter
	status int
	// forwarded is set if another node made the response. That node counts the request.
	forwarded bool
}

func (r *responseRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController reach the connection.
func (r *responseRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
