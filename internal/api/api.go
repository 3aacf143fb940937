// Package api is the HTTP interface: authentication, validation and one file per resource. It only calls services.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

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

// Deps is what the API works with. A service that the node does not run is nil.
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
	Settings      func() ops.Settings
	// Elsewhere is nil on a node that runs every service.
	Elsewhere *Elsewhere
	Log       *slog.Logger
	// Cursors seals the cursors of those who may not read phone numbers.
	Cursors *token.Mint
	// Console serves every path outside the API.
	Console   http.Handler
	PublicURL string
	// Proxies are believed about whose request they pass on.
	Proxies []netip.Prefix
	Version string
	// Ready reports why the node cannot work, if it cannot.
	Ready    func(context.Context) error
	Stopping func() bool
	// Answered, if there is one, is told of each request.
	Answered func(route string, status int, took time.Duration)
}

type server struct {
	Deps
	mux  *http.ServeMux
	huma huma.API
	// home is that of the routes that are being registered.
	home home
	// describing is set on a server that is built only for its description.
	describing bool
}

// New returns the handler of every route.
func New(deps Deps) http.Handler {
	s := newServer(deps, false)
	s.mux.HandleFunc("GET /api/openapi.json", s.serveDescription())
	s.mux.HandleFunc("GET /healthz", alive)
	s.mux.HandleFunc("GET /readyz", s.ready)
	s.mux.HandleFunc("/api/", s.noRoute)
	s.mux.Handle("GET /api/docs", deps.Console)
	s.mux.Handle("/", deps.Console)
	return s.observe(s.refuseOtherSites(s.mux))
}

func newServer(deps Deps, describing bool) *server {
	// Routes take their parts' methods as they are registered, also those that this node will forward.
	deps.Customer, deps.Delivery = cmp.Or(deps.Customer, &customer.Service{}), cmp.Or(deps.Delivery, &delivery.Service{})
	deps.Receivable = cmp.Or(deps.Receivable, &receivable.Service{})
	s := &server{Deps: deps, mux: http.NewServeMux(), describing: describing}
	config := describe(deps.Version)
	config.Transformers = []huma.Transformer{s.addPreviews, s.maskPhones}
	s.huma = humago.New(s.mux, config)

	s.under(at("customer"), s.sessionRoutes, s.merchantRoutes, s.teamRoutes, s.auditRoutes, s.customerRoutes, s.segmentRoutes,
		s.importPreviewRoutes, s.importMappingRoutes, s.exportRoutes, s.customerArchiveRoutes)
	s.under(at("campaign"), s.campaignRoutes)
	s.under(at("delivery"), s.templateRoutes, s.bindingRoutes, s.reviewRoutes, s.channelRoutes, s.callbackRoutes, s.messageRoutes,
		s.outcomeRoutes, s.trialRoutes, s.statisticsRoutes, s.blacklistRoutes, s.settingsRoutes, s.walletRoutes, s.messageArchiveRoutes)
	s.under(at("schedule"), s.jobRoutes)
	s.under(at("receivable"), s.receivableRoutes, s.chasingRoutes)
	s.under(at("ops"), s.flowControlRoutes, s.liveSettingsRoutes, s.assetRoutes, s.alertRoutes, s.deadWorkRoutes)
	s.under(s.importer, s.importRoutes)
	s.under(at(""), s.exportLinkRoutes, s.nodeRoutes, s.holdRoutes)
	return s
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) {
	if s.Stopping() {
		s.writeError(w, r, errStopping.New())
		return
	}
	if err := s.Ready(r.Context()); err != nil {
		s.Log.WarnContext(r.Context(), "not ready", "error", err)
		s.writeError(w, r, errNotReady.New())
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = w.Write([]byte("ready\n"))
}

func (s *server) noRoute(w http.ResponseWriter, r *http.Request) {
	s.writeError(w, r, s.turnAway(r.Context(), errNoRoute.New(r.Method)))
}
