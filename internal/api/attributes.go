package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// NewAttribute is an attribute to define before any customer has it.
type NewAttribute struct {
	Name string     `json:"name"`
	Type field.Type `json:"type" enum:"text,number,date"`
}

func (s *server) attributeRoutes() {
	route(s, operation("POST /attributes", "create-attribute", "Create an attribute", http.StatusCreated, access.WriteCustomers),
		func(ctx context.Context, c caller, in *withBody[NewAttribute]) (directory.Attribute, error) {
			return s.Customer.Directory.AddAttribute(ctx, c.Merchant.ID, in.Body.Name, in.Body.Type)
		})
	route(s, operation("GET /attributes", "list-attributes", "List attributes", http.StatusOK, access.ReadCustomers), onPage(s.Customer.Directory.ListAttributes))
	route(s, operation("PATCH /attributes/{id}", "change-attribute", "Change an attribute", http.StatusOK, access.WriteCustomers),
		onIDWithBody(s.Customer.Directory.ChangeAttribute))
	route(s, operation("DELETE /attributes/{id}", "delete-attribute", "Delete an attribute", http.StatusOK, access.WriteCustomers),
		onID(s.Customer.Directory.DeleteAttribute))
}
