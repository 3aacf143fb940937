package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

// Addressee is who one message is for.
type Addressee struct {
	Phone     string            `json:"phone" doc:"In any spelling."`
	Variables map[string]string `json:"variables,omitempty" maxProperties:"200" doc:"They take the place of the customer's own values."`
}

// WordingToPreview is a wording that is not saved, and whom to show it for.
type WordingToPreview struct {
	sms.Wording
	CustomerID textID            `json:"customer_id,omitempty"`
	Phone      string            `json:"phone,omitempty" doc:"With neither this nor customer_id it is for a number in the merchant's region."`
	Variables  map[string]string `json:"variables,omitempty" maxProperties:"200" doc:"They take the place of the customer's own values."`
}

func (s *server) templateRoutes() {
	templates := s.Delivery.Templates
	route(s, operation("POST /templates", "create-template", "Create a template", http.StatusCreated, access.WriteCampaigns),
		func(ctx context.Context, c caller, in *withBody[template.NewTemplate]) (template.Template, error) {
			return templates.Create(ctx, c.Merchant.ID, in.Body)
		})
	route(s, operation("GET /templates", "list-templates", "List templates", http.StatusOK, access.ReadCampaigns), onPage(templates.List))
	route(s, operation("GET /templates/{id}", "get-template", "Get a template", http.StatusOK, access.ReadCampaigns), onID(templates.GetCached))
	route(s, operation("PATCH /templates/{id}", "change-template", "Change a template", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c caller, in *changeOf[template.TemplateChange]) (ChangedTemplate, error) {
			if in.Body.Body+in.Body.Signature != "" && !c.Scopes.Has(access.WriteSettings) {
				if err := s.CampaignCalls.CheckNoServiceNotice(ctx, c.Merchant.ID, in.ID.id()); err != nil {
					return ChangedTemplate{}, err
				}
			}
			changed, err := templates.Change(ctx, c.Merchant.ID, in.ID.id(), in.Body, c.Actor.Person)
			if err != nil {
				return ChangedTemplate{}, err
			}
			return ChangedTemplate{changed, s.kept(ctx, c.Merchant.ID, campaign.Part{Template: changed.ID})}, nil
		})
	route(s, operation("DELETE /templates/{id}", "delete-template", "Delete a template", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c caller, in *byID) (template.Template, error) {
			if err := s.CampaignCalls.CheckUnused(ctx, c.Merchant.ID, campaign.Part{Template: in.ID.id()}); err != nil {
				return template.Template{}, err
			}
			return templates.Delete(ctx, c.Merchant.ID, in.ID.id())
		})
	route(s, operation("GET /templates/{id}/versions", "list-template-versions", "List a template's versions", http.StatusOK, access.ReadCampaigns), onIDWithPage(templates.Versions))
	route(s, operation("POST /templates/preview", "preview-wording", "Preview a wording", http.StatusOK, access.ReadCampaigns, access.ReadCustomers),
		func(ctx context.Context, c caller, in *withBody[WordingToPreview]) (template.WordingPreview, error) {
			number, err := s.numberInBody(ctx, c, OfPerson{Phone: in.Body.Phone, CustomerID: in.Body.CustomerID})
			if err != nil {
				return template.WordingPreview{}, err
			}
			return templates.PreviewWording(ctx, c.Merchant.ID, in.Body.Wording, c.reader(number, in.Body.Variables))
		})
	route(s, operation("POST /templates/{id}/preview", "preview-template", "Preview a template", http.StatusOK, access.ReadCampaigns, access.ReadCustomers),
		func(ctx context.Context, c caller, in *changeOf[Addressee]) (template.TemplatePreview, error) {
			number, err := c.phone(in.Body.Phone)
			if err != nil {
				return template.TemplatePreview{}, err
			}
			return templates.Preview(ctx, c.Merchant.ID, in.ID.id(), c.reader(number, in.Body.Variables))
		})
}

func (c caller) reader(number phone.Number, variables map[string]string) template.Reader {
	return template.Reader{Phone: number, Region: c.Merchant.Region, Variables: variables, Masked: c.masked}
}
