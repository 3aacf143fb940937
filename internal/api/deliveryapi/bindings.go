package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/binding"
)

type bindingOf struct {
	ID      rest.TextID `path:"id"`
	Channel rest.TextID `path:"channel_id"`
}

type newBinding struct {
	ID      rest.TextID `path:"id"`
	Channel rest.TextID `path:"channel_id"`
	Body    *binding.ProviderTemplate
}

type catalogueFor struct {
	ID       rest.TextID `path:"id"`
	Template rest.TextID `query:"template_id" doc:"Marks what matches this template."`
}

func (h *handlers) bindingRoutes() {
	bindings := h.Delivery.Bindings
	rest.Route(h.router, rest.Operation("GET /templates/{id}/channels", "list-template-bindings", "List a template's bindings", http.StatusOK, access.ReadCampaigns), rest.OnID(bindings.List))
	rest.Route(h.router, rest.Operation("PUT /templates/{id}/channels/{channel_id}", "bind-template", "Bind a template", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c rest.Caller, in *newBinding) (binding.Binding, error) {
			return bindings.Bind(ctx, c.Merchant.ID, in.ID.Parse(), in.Channel.Parse(), chosen(in.Body))
		})
	rest.Route(h.router, rest.Operation("DELETE /templates/{id}/channels/{channel_id}", "unbind-template", "Unbind a template", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c rest.Caller, in *bindingOf) (binding.Binding, error) {
			return bindings.Unbind(ctx, c.Merchant.ID, in.ID.Parse(), in.Channel.Parse())
		})
	// It spends the account's calls at the provider, so it is not for those who only read.
	rest.Route(h.router, rest.Operation("GET /channels/{id}/catalogue", "get-channel-catalogue", "Get a channel's catalogue", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c rest.Caller, in *catalogueFor) (binding.Catalogue, error) {
			return bindings.Catalogue(ctx, c.Merchant.ID, in.ID.Parse(), in.Template.Parse())
		})
	rest.Route(h.router, rest.Operation("POST /channels/{id}/catalogue/import", "import-template", "Import a template", http.StatusCreated, access.WriteCampaigns), rest.OnIDWithBody(bindings.Import))
	rest.Route(h.router, rest.Operation("POST /channels/{id}/catalogue/sync", "sync-channel-bindings", "Sync a channel's bindings", http.StatusOK, access.WriteCampaigns), rest.OnID(bindings.Sync))
}

// chosen reads a body that is needed only where a provider keeps templates.
func chosen(body *binding.ProviderTemplate) binding.ProviderTemplate {
	if body == nil {
		return binding.ProviderTemplate{}
	}
	return *body
}
