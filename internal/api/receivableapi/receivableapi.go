// Package receivableapi has the routes of the receivable service: invoices and payments, debtors, staff, reports, and the
// digests that remind staff of what is overdue.
package receivableapi

import (
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
)

type handlers struct {
	Receivable *receivable.Service
	router     *rest.Router
}

// Register adds the routes to a router.
func Register(router *rest.Router, service *receivable.Service) {
	h := &handlers{Receivable: service, router: router.ForService("receivable")}
	h.receivableRoutes()
	h.agingRoutes()
	h.debtorRoutes()
	h.staffRoutes()
	h.chasingRoutes()
	h.digestRoutes()
}
