package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/binding"
)

type bindingOf struct {
	ID      textID `path:"id"`
	Channel textID `path:"channel_id"`
}

type newBinding struct {
	ID      textID `path:"id"`
	Channel textID `path:"channel_id"`
	Body    *binding.ProviderTemplate
}

type catalogueFor struct {
	ID       textID `path:"id"`
	Template textID `query:"template_id" doc:"Marks what matches this template."`
}

func (s *server) bindingRoutes() {
	bindings := s.Delivery.Bindings
	route(s, operation("GET /templates/{id}/channels", "list-template-bindings", "List a template's bindings", http.StatusOK, access.ReadCampaigns), onID(bindings.List))
	route(s, operation("PUT /templates/{id}/channels/{channel_id}", "bind-template", "Bind a template", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c caller, in *newBinding) (binding.Binding, error) {
			return bindings.Bind(ctx, c.Merchant.ID, in.ID.id(), in.Channel.id(), chosen(in.Body))
		})
	route(s, operation("DELETE /templates/{id}/channels/{channel_id}", "unbind-template", "Unbind a template", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c caller, in *bindingOf) (binding.Binding, error) {
			return bindings.Unbind(ctx, c.Merchant.ID, in.ID.id(), in.Channel.id())
		})
	// It spends the account's calls at the provider, so it is not for those who only read.
	route(s, operation("GET /channels/{id}/catalogue", "get-channel-catalogue", "Get a channel's catalogue", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c caller, in *catalogueFor) (binding.Catalogue, error) {
			return bindings.Catalogue(ctx, c.Merchant.ID, in.ID.id(), in.Template.id())
		})
	route(s, operation("POST /channels/{id}/catalogue/import", "import-template", "Import a template", http.StatusCreated, access.WriteCampaigns), onIDWithBody(bindings.Import))
	route(s, operation("POST /channels/{id}/catalogue/sync", "sync-channel-bindings", "Sync a channel's bindings", http.StatusOK, access.WriteCampaigns), onID(bindings.Sync))
}

// chosen reads a body that is needed only where a provider keeps templates.
func chosen(body *binding.ProviderTemplate) binding.ProviderTemplate {
	if body == nil {
		return binding.ProviderTemplate{}
	}
	return *body
}
