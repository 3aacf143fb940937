package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/binding"
)

type bindingInput struct {
	ID      rest.TextID `path:"id"`
	Channel rest.TextID `path:"channel_id"`
}

type bindInput struct {
	ID      rest.TextID `path:"id"`
	Channel rest.TextID `path:"channel_id"`
	Body    *binding.ProviderTemplate
}

type catalogueInput struct {
	ID       rest.TextID `path:"id"`
	Template rest.TextID `query:"template_id" doc:"Marks what matches this template."`
}

func (h *handlers) bindingRoutes() {
	rest.Route(h.router, rest.Operation("GET /templates/{id}/channels", "list-template-bindings", "List a template's bindings",
		http.StatusOK, access.ReadCampaigns),
		rest.OnID(h.Delivery.Bindings.List))
	rest.Route(h.router, rest.Operation("PUT /templates/{id}/channels/{channel_id}", "bind-template", "Bind a template", http.StatusOK, access.WriteCampaigns),
		h.bindTemplate)
	rest.Route(h.router, rest.Operation("DELETE /templates/{id}/channels/{channel_id}", "unbind-template", "Unbind a template",
		http.StatusOK, access.WriteCampaigns),
		h.unbindTemplate)
	// Reading the catalogue uses up the account's calls at the provider, so it needs the scope to write.
	rest.Route(h.router, rest.Operation("GET /channels/{id}/catalogue", "get-channel-catalogue", "Get a channel's catalogue",
		http.StatusOK, access.WriteCampaigns),
		h.getChannelCatalogue)
	rest.Route(h.router, rest.Operation("POST /channels/{id}/catalogue/import", "import-template", "Import a template", http.StatusCreated, access.WriteCampaigns),
		rest.OnIDWithBody(h.Delivery.Bindings.Import))
	rest.Route(h.router, rest.Operation("POST /channels/{id}/catalogue/sync", "sync-channel-bindings", "Sync a channel's bindings",
		http.StatusOK, access.WriteCampaigns),
		rest.OnID(h.Delivery.Bindings.Sync))
}

func (h *handlers) bindTemplate(ctx context.Context, c rest.Caller, in *bindInput) (binding.Binding, error) {
	return h.Delivery.Bindings.Bind(ctx, c.Merchant.ID, in.ID.Parse(), in.Channel.Parse(), providerTemplateOf(in.Body))
}

func (h *handlers) unbindTemplate(ctx context.Context, c rest.Caller, in *bindingInput) (binding.Binding, error) {
	return h.Delivery.Bindings.Unbind(ctx, c.Merchant.ID, in.ID.Parse(), in.Channel.Parse())
}

func (h *handlers) getChannelCatalogue(ctx context.Context, c rest.Caller, in *catalogueInput) (binding.Catalogue, error) {
	return h.Delivery.Bindings.Catalogue(ctx, c.Merchant.ID, in.ID.Parse(), in.Template.Parse())
}

// providerTemplateOf returns the zero value for an absent body. Only a provider that keeps templates needs the body.
func providerTemplateOf(body *binding.ProviderTemplate) binding.ProviderTemplate {
	if body == nil {
		return binding.ProviderTemplate{}
	}
	return *body
}
