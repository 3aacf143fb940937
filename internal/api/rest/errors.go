package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

const problemJSON = "application/problem+json"

var (
	errNoRoute  = problem.Define(problem.NotFound, "no_route", "no %s route has this path; see /api/openapi.json", "此路径没有 %s 接口，请参阅 /api/openapi.json")
	errInternal = problem.Define(problem.Internal, "internal",
		"something went wrong on the server; its log has the cause under this trace ID", "服务器内部错误，可按此追踪 ID 在日志中查找原因")
)

var statusOf = map[problem.Kind]int{
	problem.Invalid:      http.StatusUnprocessableEntity,
	problem.Unauthorized: http.StatusUnauthorized,
	problem.Forbidden:    http.StatusForbidden,
	problem.TooMany:      http.StatusTooManyRequests,
	problem.NotFound:     http.StatusNotFound,
	problem.Conflict:     http.StatusConflict,
	problem.TooLarge:     http.StatusRequestEntityTooLarge,
	problem.Unavailable:  http.StatusServiceUnavailable,
	problem.Internal:     http.StatusInternalServerError,
}

// Problem is the body of every error response, as in RFC 9457.
type Problem struct {
	Status  int    `json:"status"`
	Title   string `json:"title"`
	Code    string `json:"code" doc:"Stable, for programs."`
	Detail  string `json:"detail" doc:"The cause, in English unless Accept-Language asks for Chinese. A program is also told the field, and any option, scope or ID that helps."`
	Field   string `json:"field,omitempty" doc:"The input at fault, such as config.url."`
	TraceID string `json:"trace_id"`

	retryAfter time.Duration
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// GetHeaders implements huma.HeadersError. Retry-After is rounded up, so that a client that obeys it is not early.
func (p *Problem) GetHeaders() http.Header {
	if p.retryAfter <= 0 && p.Status != http.StatusTooManyRequests {
		return nil
	}
	seconds := max(1, int(math.Ceil(p.retryAfter.Seconds())))
	return http.Header{"Retry-After": {strconv.Itoa(seconds)}}
}

// ContentType implements huma.ContentTypeFilter.
func (p *Problem) ContentType(string) string { return problemJSON }

// Failure is a problem inside a resource, such as why a job failed.
type Failure struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
	Field  string `json:"field,omitempty" doc:"The input at fault, or the option that would settle it."`
}

// FailureOf returns a stored problem in the request's language, or nil if there is none.
func FailureOf(ctx context.Context, cause *problem.Problem) *Failure {
	if cause == nil {
		return nil
	}
	return &Failure{Code: cause.Code, Detail: detailOf(ctx, cause), Field: cause.Field}
}

// Huma takes its error format from package variables.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		return newProblem(context.Background(), status, invalidRequest(status, message, causes))
	}
	huma.NewErrorWithContext = func(request huma.Context, status int, message string, causes ...error) huma.StatusError {
		return newProblem(request.Context(), status, invalidRequest(status, message, causes))
	}
}

func newProblem(ctx context.Context, status int, cause *problem.Problem) *Problem {
	return &Problem{
		Status: status, Title: http.StatusText(status), Code: cause.Code, Detail: detailOf(ctx, cause),
		Field: cause.Field, TraceID: trace.ID(ctx), retryAfter: cause.Wait,
	}
}

// toProblem turns any error into a response. This is the one place where an internal error is logged.
func (rt *Router) toProblem(ctx context.Context, err error) *Problem {
	cause := problem.From(err)
	if cause == nil {
		if ctx.Err() == nil {
			rt.deps.Log.ErrorContext(ctx, "request failed", "error", err)
		}
		cause = cmp.Or(problem.OutageIn(err), errInternal.New())
	}
	return newProblem(ctx, statusOf[cause.Kind], cause)
}

// WriteError answers a request with an error, from outside a route's handler.
func (rt *Router) WriteError(w http.ResponseWriter, r *http.Request, err error) {
	response := rt.toProblem(r.Context(), err)
	maps.Copy(w.Header(), response.GetHeaders())
	w.Header().Set("Content-Type", problemJSON)
	w.WriteHeader(response.Status)
	_ = json.NewEncoder(w).Encode(response)
}
