package customerapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

type erasureOutput struct {
	Status int
	Body   directory.Erasure
}

func (h *handlers) erasureRoutes() {
	erase := rest.Operation("DELETE /customers/{id}", "erase-customer", "Erase a customer", http.StatusOK, access.WriteCustomers)
	erase.Description = "Answers 200 when the customer is gone from all but backups. Otherwise it answers 202, and GET /erasures/{id} tells when they are."
	rest.RawRoute(h.router, erase, h.eraseCustomer)
	rest.Route(h.router, rest.Operation("GET /erasures/{id}", "get-erasure", "Get an erasure", http.StatusOK, access.ReadCustomers),
		rest.OnID(h.Customer.Directory.Erasure))
}

func (h *handlers) eraseCustomer(ctx context.Context, c rest.Caller, in *rest.ByID) (*erasureOutput, error) {
	erasure, err := h.Customer.Directory.Erase(ctx, c.Merchant.ID, in.ID.Parse())
	if erasure.EndedAt.IsZero() {
		return &erasureOutput{http.StatusAccepted, erasure}, err
	}
	return &erasureOutput{http.StatusOK, erasure}, err
}
