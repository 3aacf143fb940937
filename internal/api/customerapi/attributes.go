package customerapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// NewAttribute is an attribute to define before any customer has it.
type NewAttribute struct {
	Name string     `json:"name"`
	Type field.Type `json:"type" enum:"text,number,date"`
}

func (h *handlers) attributeRoutes() {
	rest.Route(h.router, rest.Operation("POST /attributes", "create-attribute", "Create an attribute", http.StatusCreated, access.WriteCustomers),
		h.createAttribute)
	rest.Route(h.router, rest.Operation("GET /attributes", "list-attributes", "List attributes", http.StatusOK, access.ReadCustomers),
		rest.OnPage(h.Customer.Directory.ListAttributes))
	rest.Route(h.router, rest.Operation("PATCH /attributes/{id}", "change-attribute", "Change an attribute", http.StatusOK, access.WriteCustomers),
		rest.OnIDWithBody(h.Customer.Directory.ChangeAttribute))
	rest.Route(h.router, rest.Operation("DELETE /attributes/{id}", "delete-attribute", "Delete an attribute", http.StatusOK, access.WriteCustomers),
		rest.OnID(h.Customer.Directory.DeleteAttribute))
}

func (h *handlers) createAttribute(ctx context.Context, c rest.Caller, in *rest.WithBody[NewAttribute]) (directory.Attribute, error) {
	return h.Customer.Directory.AddAttribute(ctx, c.Merchant.ID, in.Body.Name, in.Body.Type)
}
