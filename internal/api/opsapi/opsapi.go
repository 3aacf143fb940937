// Package opsapi has the routes of the ops service: live settings, rate limits, assets, alerts and dead work. It also has
// the routes that any node answers itself: stored exports, the list of nodes and the holds on sending.
package opsapi

import (
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
	"github.com/hongyan-sms/hongyan/internal/service/ops/deadwork"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
)

// Deps is what the routes work with.
type Deps struct {
	Ops      *ops.Service
	Alerts   *alerting.Service
	Assets   *asset.Service
	DeadWork *deadwork.Service

	// Every node has these, whether or not it hosts the ops service.
	Exports *export.Service
	Holds   *hold.Service
	Nodes   *nodes.Service
}

type handlers struct {
	Deps
	router *rest.Router
}

// Register adds the routes to a router.
func Register(router *rest.Router, deps Deps) {
	h := &handlers{Deps: deps, router: router.ForService("ops")}
	h.flowControlRoutes()
	h.liveSettingsRoutes()
	h.assetRoutes()
	h.assetLinkRoutes()
	h.alertRoutes()
	h.deadWorkRoutes()

	anyNode := &handlers{Deps: deps, router: router}
	anyNode.exportLinkRoutes()
	anyNode.nodeRoutes()
	anyNode.holdRoutes()
}
