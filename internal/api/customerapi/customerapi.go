// Package customerapi has the routes of the customer service: logins, merchants and their teams, the audit log, customers
// and segments.
package customerapi

import (
	"reflect"

	"github.com/hongyan-sms/hongyan/internal/api/inuse"
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// Deps is what the routes work with.
type Deps struct {
	Customer *customer.Service
	InUse    inuse.Campaigns
	// MessageRetention returns the operator's settings for messages, which the archive settings show.
	MessageRetention func() (archiveAfterDays, retentionDays int)
}

type handlers struct {
	Deps
	router *rest.Router
}

// Register adds the routes to a router.
func Register(router *rest.Router, deps Deps) {
	router.OpenAPI().Components.Schemas.RegisterTypeAlias(reflect.TypeFor[directory.Value](), reflect.TypeFor[attributeValue]())

	h := &handlers{Deps: deps, router: router.ForService("customer")}
	h.sessionRoutes()
	h.merchantRoutes()
	h.teamRoutes()
	h.auditRoutes()
	h.customerRoutes()
	h.erasureRoutes()
	h.attributeRoutes()
	h.tagRoutes()
	h.customerExportRoutes()
	h.archiveRoutes()
	h.segmentRoutes()
	h.ruleRoutes()
}
