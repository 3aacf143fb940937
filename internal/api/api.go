// Package api assembles the HTTP interface, and serves the health probes and the OpenAPI description. Each service's
// routes are in a package of their own, such as customerapi, and package rest has what all routes share. A handler only
// calls services, and holds no state.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
	"github.com/hongyan-sms/hongyan/internal/service/ops/deadwork"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

// Deps is what the API works with. A service that the node does not host is nil.
type Deps struct {
	Customer      *customer.Service
	Campaign      *campaign.Service
	Delivery      *delivery.Service
	Schedule      *schedule.Service
	Receivable    *receivable.Service
	Alerts        *alerting.Service
	Assets        *asset.Service
	DeadWork      *deadwork.Service
	Exports       *export.Service
	Ops           *ops.Service
	Flow          *flow.Control
	Holds         *hold.Service
	Nodes         *nodes.Service
	CustomerCalls CustomerCalls
	CampaignCalls CampaignCalls
	// ImportCalls has one entry for each service that runs imports.
	ImportCalls []ImportCalls
	// Settings returns the live settings, on any node.
	Settings func() ops.Settings
	// Remote is nil on a node that hosts every service.
	Remote *Remote
	Log    *slog.Logger
	// Cursors seals the page cursors of callers who may not read phone numbers.
	Cursors *token.Signer
	// Console serves every path outside the API.
	Console   http.Handler
	PublicURL string
	// TrustedProxies are the networks whose X-Forwarded-For header is believed.
	TrustedProxies []netip.Prefix
	Version        string
	// Ready returns an error if the node cannot work.
	Ready func(context.Context) error
	// Stopping reports whether the node has begun to shut down.
	Stopping func() bool
	// OnResponse, unless it is nil, is called for each request that this node answered itself.
	OnResponse func(route string, status int, took time.Duration)
}

// New returns the handler of every route.
func New(deps Deps) http.Handler {
	mux := http.NewServeMux()
	router := rest.NewRouter(mux, newConfig(deps.Version), routerDeps(deps))
	registerRoutes(router, deps)
	mux.HandleFunc("GET /api/openapi.json", serveDescription(router, deps.Version))
	mux.HandleFunc("GET /healthz", serveLiveness)
	mux.HandleFunc("GET /readyz", serveReadiness(router, deps))
	mux.HandleFunc("/api/", router.NotFound)
	mux.Handle("GET /api/docs", deps.Console)
	mux.Handle("/", deps.Console)
	return router.Handler()
}
