package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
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
	return listed, h.addMerchantNames(ctx, listed.Items)
}

func (h *handlers) approveTemplate(ctx context.Context, _ rest.Caller, in *approveReviewInput) (binding.TemplateReview, error) {
	review, err := h.Delivery.Bindings.Approve(ctx, in.ID.Parse(), providerTemplateOf(in.Body))
	if err != nil {
		return review, err
	}
	return h.withMerchantName(ctx, review)
}

func (h *handlers) refuseTemplate(ctx context.Context, _ rest.Caller, in *rest.ByIDWithBody[binding.ReviewRefusal]) (binding.TemplateReview, error) {
	review, err := h.Delivery.Bindings.Refuse(ctx, in.ID.Parse(), in.Body)
	if err != nil {
		return review, err
	}
	return h.withMerchantName(ctx, review)
}

func (h *handlers) getPlatformChannelCatalogue(ctx context.Context, _ rest.Caller, in *platformCatalogueInput) (binding.Catalogue, error) {
	return h.Delivery.Bindings.PlatformCatalogue(ctx, in.ID.Parse(), in.Review.Parse())
}

func (h *handlers) withMerchantName(ctx context.Context, review binding.TemplateReview) (binding.TemplateReview, error) {
	reviews := []binding.TemplateReview{review}
	err := h.addMerchantNames(ctx, reviews)
	return reviews[0], err
}

func (h *handlers) addMerchantNames(ctx context.Context, reviews []binding.TemplateReview) error {
	names, err := h.CustomerCalls.MerchantNames(ctx, xslices.Map(reviews, func(r binding.TemplateReview) ident.Merchant { return r.MerchantID }))
	for i := range reviews {
		reviews[i].MerchantName = names[reviews[i].MerchantID]
	}
	return err
}
