// Package importapi has the routes that import files of customers, receivables and staff. The routes are the same for
// every kind of import, and the table in kinds.go says what differs.
package importapi

import (
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
)

// Deps is what the routes work with.
type Deps struct {
	Customer   *customer.Service
	Receivable *receivable.Service
	// KindFinders has one finder for each service that runs imports.
	KindFinders []KindFinder
}

type handlers struct {
	Deps
	router *rest.Router
}

// Register adds the routes to a router.
func Register(router *rest.Router, deps Deps) {
	customers := &handlers{Deps: deps, router: router.ForService("customer")}
	customers.importPreviewRoutes()
	customers.importMappingRoutes()

	anyKind := &handlers{Deps: deps, router: router.LocatedBy(customers.locate)}
	anyKind.importRoutes()
}
