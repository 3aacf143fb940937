package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/inuse"
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

// ChangedTemplate is a template after an edit.
type ChangedTemplate struct {
	template.Template
	inuse.Unaffected
}

// Addressee is the recipient of one message.
type Addressee struct {
	Phone     string            `json:"phone" doc:"In any spelling."`
	Variables map[string]string `json:"variables,omitempty" maxProperties:"200" doc:"They take the place of the customer's own values."`
}

// WordingToPreview is an unsaved template text, and the recipient to render it for.
type WordingToPreview struct {
	sms.Wording
	CustomerID rest.TextID       `json:"customer_id,omitempty"`
	Phone      string            `json:"phone,omitempty" doc:"With neither this nor customer_id it is for a number in the merchant's region."`
	Variables  map[string]string `json:"variables,omitempty" maxProperties:"200" doc:"They take the place of the customer's own values."`
}

func (h *handlers) templateRoutes() {
	rest.Route(h.router, rest.Operation("POST /templates", "create-template", "Create a template", http.StatusCreated, access.WriteCampaigns),
		h.createTemplate)
	rest.Route(h.router, rest.Operation("GET /templates", "list-templates", "List templates", http.StatusOK, access.ReadCampaigns),
		rest.OnPage(h.Delivery.Templates.List))
	rest.Route(h.router, rest.Operation("GET /templates/{id}", "get-template", "Get a template", http.StatusOK, access.ReadCampaigns),
		rest.OnID(h.Delivery.Templates.GetCached))
	rest.Route(h.router, rest.Operation("PATCH /templates/{id}", "change-template", "Change a template", http.StatusOK, access.WriteCampaigns),
		h.changeTemplate)
	rest.Route(h.router, rest.Operation("DELETE /templates/{id}", "delete-template", "Delete a template", http.StatusOK, access.WriteCampaigns),
		h.deleteTemplate)
	rest.Route(h.router, rest.Operation("GET /templates/{id}/versions", "list-template-versions", "List a template's versions",
		http.StatusOK, access.ReadCampaigns),
		rest.OnIDWithPage(h.Delivery.Templates.Versions))
	rest.Route(h.router, rest.Operation("POST /templates/preview", "preview-wording", "Preview a wording",
		http.StatusOK, access.ReadCampaigns, access.ReadCustomers),
		h.previewWording)
	rest.Route(h.router, rest.Operation("POST /templates/{id}/preview", "preview-template", "Preview a template",
		http.StatusOK, access.ReadCampaigns, access.ReadCustomers),
		h.previewTemplate)
}

func (h *handlers) createTemplate(ctx context.Context, c rest.Caller, in *rest.WithBody[template.NewTemplate]) (template.Template, error) {
	return h.Delivery.Templates.Create(ctx, c.Merchant.ID, in.Body)
}

func (h *handlers) changeTemplate(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[template.TemplateChange]) (ChangedTemplate, error) {
	// The text of a service notice reaches people who have opted out, so changing it needs the scope for settings.
	changesText := in.Body.Body != "" || in.Body.Signature != ""
	if changesText && !c.Scopes.Has(access.WriteSettings) {
		if err := h.CampaignCalls.CheckNoServiceNotice(ctx, c.Merchant.ID, in.ID.Parse()); err != nil {
			return ChangedTemplate{}, err
		}
	}
	changed, err := h.Delivery.Templates.Change(ctx, c.Merchant.ID, in.ID.Parse(), in.Body, c.Actor.Person)
	if err != nil {
		return ChangedTemplate{}, err
	}
	return ChangedTemplate{Template: changed, Unaffected: h.InUse.UnaffectedBy(ctx, c.Merchant.ID, campaign.Resource{Template: changed.ID})}, nil
}

func (h *handlers) deleteTemplate(ctx context.Context, c rest.Caller, in *rest.ByID) (template.Template, error) {
	if err := h.InUse.CheckUnused(ctx, c.Merchant.ID, campaign.Resource{Template: in.ID.Parse()}); err != nil {
		return template.Template{}, err
	}
	return h.Delivery.Templates.Delete(ctx, c.Merchant.ID, in.ID.Parse())
}

func (h *handlers) previewWording(ctx context.Context, c rest.Caller, in *rest.WithBody[WordingToPreview]) (template.WordingPreview, error) {
	number, err := h.resolveNumberInBody(ctx, c, PersonFilter{Phone: in.Body.Phone, CustomerID: in.Body.CustomerID})
	if err != nil {
		return template.WordingPreview{}, err
	}
	return h.Delivery.Templates.PreviewWording(ctx, c.Merchant.ID, in.Body.Wording, previewReader(c, number, in.Body.Variables))
}

func (h *handlers) previewTemplate(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[Addressee]) (template.TemplatePreview, error) {
	number, err := c.ParsePhone(in.Body.Phone)
	if err != nil {
		return template.TemplatePreview{}, err
	}
	return h.Delivery.Templates.Preview(ctx, c.Merchant.ID, in.ID.Parse(), previewReader(c, number, in.Body.Variables))
}

func previewReader(c rest.Caller, number phone.Number, variables map[string]string) template.PreviewRecipient {
	return template.PreviewRecipient{Phone: number, Region: c.Merchant.Region, Variables: variables, Masked: c.Masked}
}
