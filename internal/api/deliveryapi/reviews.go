package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/binding"
)

type platformCatalogueInput struct {
	ID     rest.TextID `path:"id"`
	Review rest.TextID `query:"review_id" doc:"Marks what matches this review."`
}

type approveReviewInput struct {
	ID   rest.TextID `path:"id"`
	Body *binding.ProviderTemplate
}

func (h *handlers) reviewRoutes() {
	rest.Route(h.router, rest.Operation("GET /admin/reviews", "list-template-reviews", "List template reviews", http.StatusOK, access.Administer),
		h.listTemplateReviews)
	rest.Route(h.router, rest.Operation("POST /admin/reviews/{id}/approve", "approve-template", "Approve a template", http.StatusOK, access.Administer),
		h.approveTemplate)
	rest.Route(h.router, rest.Operation("POST /admin/reviews/{id}/refuse", "refuse-template", "Refuse a template", http.StatusOK, access.Administer),
		h.refuseTemplate)
	rest.Route(h.router, rest.Operation("GET /admin/channels/{id}/catalogue", "get-platform-channel-catalogue", "Get a platform channel's catalogue",
		http.StatusOK, access.Administer),
		h.getPlatformChannelCatalogue)
	rest.Route(h.router, rest.Operation("POST /admin/channels/{id}/catalogue/sync", "sync-platform-channel-bindings", "Sync a platform channel's bindings",
		http.StatusOK, access.Administer),
		rest.OnID(h.Delivery.Bindings.Sync))
}

func (h *handlers) listTemplateReviews(ctx context.Context, _ rest.Caller, in *binding.ReviewFilter) (page.Of[binding.TemplateReview], error) {
	listed, err := h.Delivery.Bindings.Reviews(ctx, *in)
	if err != nil {
		return listed, err
	}
	names := map[ident.Merchant]string{}
	for i := range listed.Items {
		if err := h.addMerchantName(ctx, &listed.Items[i], names); err != nil {
			return listed, err
		}
	}
	return listed, nil
}

func (h *handlers) approveTemplate(ctx context.Context, _ rest.Caller, in *approveReviewInput) (binding.TemplateReview, error) {
	review, err := h.Delivery.Bindings.Approve(ctx, in.ID.Parse(), providerTemplateOf(in.Body))
	if err != nil {
		return review, err
	}
	err = h.addMerchantName(ctx, &review, map[ident.Merchant]string{})
	return review, err
}

func (h *handlers) refuseTemplate(ctx context.Context, _ rest.Caller, in *rest.ByIDWithBody[binding.ReviewRefusal]) (binding.TemplateReview, error) {
	review, err := h.Delivery.Bindings.Refuse(ctx, in.ID.Parse(), in.Body)
	if err != nil {
		return review, err
	}
	err = h.addMerchantName(ctx, &review, map[ident.Merchant]string{})
	return review, err
}

func (h *handlers) getPlatformChannelCatalogue(ctx context.Context, _ rest.Caller, in *platformCatalogueInput) (binding.Catalogue, error) {
	return h.Delivery.Bindings.PlatformCatalogue(ctx, in.ID.Parse(), in.Review.Parse())
}

// addMerchantName looks each merchant up once, and keeps its name in cache.
func (h *handlers) addMerchantName(ctx context.Context, review *binding.TemplateReview, cache map[ident.Merchant]string) error {
	if cache[review.MerchantID] == "" {
		found, err := h.CustomerCalls.Merchant(ctx, review.MerchantID)
		if err != nil {
			return err
		}
		cache[review.MerchantID] = found.Name
	}
	review.MerchantName = cache[review.MerchantID]
	return nil
}
