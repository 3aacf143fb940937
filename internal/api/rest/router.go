// Package rest is what the routes of all services share. A route declares its scopes and options in an [Op], and is
// registered on a [Router], which then applies these steps to each request so that no handler can forget one:
//
//  1. Give the request a trace ID and a log line (observe.go), and refuse it if another site sent it (authenticate.go).
//  2. Forward it to another node, if this node does not host the route's service (forward.go).
//  3. Authenticate the caller, check the scopes and count the request against the rate limits (authenticate.go,
//     policy.go, ratelimit.go). The body has not been read yet.
//  4. Parse and validate the input (validation.go).
//  5. Limit the numbers that a caller who sees only masked numbers may look up (enumeration.go).
//  6. Run the handler, and record a change or an export in the audit log (audit.go).
//  7. Turn an error into a problem response (errors.go), and mask the phone numbers in the response (mask.go).
package rest

import (
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// Prefix begins the path of every route.
const Prefix = "/api/v1"

// Deps is what a Router works with.
type Deps struct {
	Accounts AccountCalls
	Audit    AuditCalls
	Lookups  LookupCalls
	// Flow applies the rate limits.
	Flow *flow.Control
	// Exports stores the exports that are asked for as links.
	Exports *export.Service
	// Remote is nil on a node that hosts every service.
	Remote *Remote
	Log    *slog.Logger
	// Cursors seals the page cursors of callers who may not read phone numbers.
	Cursors   *token.Signer
	PublicURL string
	// TrustedProxies are the networks whose X-Forwarded-For header is believed.
	TrustedProxies []netip.Prefix
	// OnResponse, unless it is nil, is called for each request that this node answered itself.
	OnResponse func(route string, status int, took time.Duration)
	// DescribeResponses adds the schemas of responses to the OpenAPI description. They take megabytes of memory, and
	// serving needs none of them.
	DescribeResponses bool
}

// Router registers routes, and serves them.
type Router struct {
	deps Deps
	mux  *http.ServeMux
	huma huma.API
	// quiet is the patterns of the routes that log only failures.
	quiet map[string]bool
	// locate is nil if any node can answer the routes that are registered on this Router.
	locate Locator
}

// NewRouter returns a Router that adds its routes to mux.
func NewRouter(mux *http.ServeMux, config huma.Config, deps Deps) *Router {
	rt := &Router{deps: deps, mux: mux, quiet: map[string]bool{}}
	config.Components.SecuritySchemes = securitySchemes()
	config.Transformers = []huma.Transformer{rt.maskResponse}
	rt.huma = humago.New(mux, config)
	return rt
}

// Handler serves the Router's mux, including the patterns that were added to the mux directly.
func (rt *Router) Handler() http.Handler { return rt.observe(rt.refuseCrossOrigin(rt.mux)) }

// OpenAPI returns the description of the routes that have been registered.
func (rt *Router) OpenAPI() *huma.OpenAPI { return rt.huma.OpenAPI() }

// NotFound answers a request that matches no route.
func (rt *Router) NotFound(w http.ResponseWriter, r *http.Request) {
	rt.WriteError(w, r, rt.limitFailure(r.Context(), errNoRoute.New(r.Method)))
}
