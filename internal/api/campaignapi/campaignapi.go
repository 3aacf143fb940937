// Package campaignapi has the routes of the campaign service: campaigns, their preflights and their approvals. A
// campaign's test sends and its export are in deliveryapi, since the delivery service answers them.
package campaignapi

import (
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
)

type handlers struct {
	Campaign *campaign.Service
	router   *rest.Router
}

// Register adds the routes to a router.
func Register(router *rest.Router, service *campaign.Service) {
	h := &handlers{Campaign: service, router: router.ForService("campaign")}
	h.campaignRoutes()
	h.preflightRoutes()
	h.approvalRoutes()
}
