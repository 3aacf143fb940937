package customerapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// CustomerFields is what can be set on a customer.
type CustomerFields struct {
	Name       *string                    `json:"name,omitempty" doc:"An empty name removes it."`
	Tags       []string                   `json:"tags,omitempty" nullable:"false" doc:"All of the customer's tags."`
	AddTags    []string                   `json:"add_tags,omitempty" nullable:"false" doc:"Tags to add. The others stay."`
	RemoveTags []string                   `json:"remove_tags,omitempty" nullable:"false" doc:"Tags to remove. One that is also added stays."`
	Attributes map[string]directory.Value `json:"attributes,omitempty" doc:"Those left out stay, and null removes one. A new attribute takes the type of its value."`
	Consent    ConsentChange              `json:"consent,omitzero" required:"false"`
}

// ConsentChange records that a customer agreed to marketing or refused it. It inherits nothing from an earlier consent.
type ConsentChange struct {
	Status   optin.Status `json:"status,omitempty" enum:"given,refused,unrecorded" doc:"Left out, a source or a time means given, unless it repeats or predates what a refusal overruled. unrecorded changes nothing."`
	Source   string       `json:"source,omitempty" doc:"How they agreed or refused."`
	At       *string      `json:"at,omitempty" nullable:"true" maxLength:"64" doc:"When they did. With no offset it is in the merchant's zone."`
	OptedOut *bool        `json:"opted_out,omitempty" doc:"It changes nothing. It marks a consent that is sent back as it was read, which is no new yes."`
}

// toConsent reads a time that has no offset in the zone.
func (c ConsentChange) toConsent(zone string) (directory.Consent, error) {
	consent := directory.Consent{Status: c.Status, Source: c.Source}
	// Only a consent that a client has read and sent back unchanged has opted_out. It is not a new decision by the customer.
	echoed := c.OptedOut != nil && (c.Status == optin.Given || *c.OptedOut)
	if c.Status == optin.Unrecorded || echoed {
		consent.Status = ""
	}
	if c.At == nil {
		return consent, nil
	}
	at, err := date.ParseTime(*c.At, zone)
	consent.At = at
	return consent, problem.In("consent.at", err)
}

// NewCustomer is a customer to create.
type NewCustomer struct {
	Phone string `json:"phone" doc:"In any spelling."`
	CustomerFields
}

// CustomerChange changes a customer. An absent field is left unchanged.
type CustomerChange struct {
	Phone string `json:"phone,omitempty" doc:"It cannot change: if given, it must be the customer's."`
	CustomerFields
}

func (f CustomerFields) toChange(zone string) (directory.Change, error) {
	consent, err := f.Consent.toConsent(zone)
	return directory.Change{
		Name: f.Name, Tags: f.Tags, AddTags: f.AddTags, RemoveTags: f.RemoveTags, Attributes: f.Attributes, Consent: consent,
	}, err
}

// attributeValue is the schema of directory.Value.
type attributeValue struct{}

// Schema implements huma.SchemaProvider.
func (attributeValue) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString, Nullable: true}, {Type: huma.TypeNumber}}}
}

func (h *handlers) customerRoutes() {
	rest.Route(h.router, rest.Operation("POST /customers", "create-customer", "Create a customer", http.StatusCreated, access.WriteCustomers),
		h.createCustomer)
	rest.Route(h.router, rest.Operation("GET /customers", "list-customers", "List customers", http.StatusOK, access.ReadCustomers),
		h.listCustomers)
	rest.Route(h.router, rest.Operation("GET /customers/{id}", "get-customer", "Get a customer", http.StatusOK, access.ReadCustomers),
		rest.OnID(h.Customer.Directory.Get))
	rest.Route(h.router, rest.Operation("PATCH /customers/{id}", "change-customer", "Change a customer", http.StatusOK, access.WriteCustomers),
		h.changeCustomer)
	rest.Route(h.router, rest.Operation("GET /customers/{id}/consents", "list-customer-consents", "List a customer's consents",
		http.StatusOK, access.ReadCustomers),
		rest.OnIDWithPage(h.Customer.Directory.Consents))
}

func (h *handlers) createCustomer(ctx context.Context, c rest.Caller, in *rest.WithBody[NewCustomer]) (directory.Customer, error) {
	number, err := c.ParsePhone(in.Body.Phone)
	if err != nil {
		return directory.Customer{}, err
	}
	change, err := in.Body.toChange(c.Merchant.Timezone)
	if err != nil {
		return directory.Customer{}, err
	}
	return h.Customer.Directory.Create(ctx, c.Merchant.ID, number, change)
}

func (h *handlers) changeCustomer(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[CustomerChange]) (directory.Customer, error) {
	number, err := c.ParseOptionalPhone(in.Body.Phone)
	if err != nil {
		return directory.Customer{}, err
	}
	change, err := in.Body.toChange(c.Merchant.Timezone)
	if err != nil {
		return directory.Customer{}, err
	}
	return h.Customer.Directory.Update(ctx, c.Merchant.ID, in.ID.Parse(), number, change)
}
