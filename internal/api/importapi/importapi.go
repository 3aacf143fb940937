// Package importapi has the routes that import files of customers, receivables and staff.
package importapi

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
)

// Deps is what the routes work with.
type Deps struct {
	Customer   *customer.Service
	Receivable *receivable.Service
	// HasImport reports whether the customer service has the import with an ID.
	HasImport func(context.Context, ident.Merchant, ident.ID) (bool, error)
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

	anyKind := &handlers{Deps: deps, router: router.LocatedBy(customers.importer)}
	anyKind.importRoutes()
}
