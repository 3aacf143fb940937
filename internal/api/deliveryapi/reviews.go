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

type catalogueForReview struct {
	ID     rest.TextID `path:"id"`
	Review rest.TextID `query:"review_id" doc:"Marks what matches this review."`
}

type reviewApproval struct {
	ID   rest.TextID `path:"id"`
	Body *binding.ProviderTemplate
}

func (h *handlers) reviewRoutes() {
	bindings := h.Delivery.Bindings
	rest.Route(h.router, rest.Operation("GET /admin/reviews", "list-template-reviews", "List template reviews", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *binding.ReviewFilter) (page.Of[binding.TemplateReview], error) {
			listed, err := bindings.Reviews(ctx, *in)
			names := map[ident.Merchant]string{}
			for i := 0; err == nil && i < len(listed.Items); i++ {
				err = h.nameMerchant(ctx, &listed.Items[i], names)
			}
			return listed, err
		})
	rest.Route(h.router, rest.Operation("POST /admin/reviews/{id}/approve", "approve-template", "Approve a template", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *reviewApproval) (review binding.TemplateReview, err error) {
			if review, err = bindings.Approve(ctx, in.ID.Parse(), chosen(in.Body)); err == nil {
				err = h.nameMerchant(ctx, &review, map[ident.Merchant]string{})
			}
			return review, err
		})
	rest.Route(h.router, rest.Operation("POST /admin/reviews/{id}/refuse", "refuse-template", "Refuse a template", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *rest.ByIDWithBody[binding.ReviewRefusal]) (review binding.TemplateReview, err error) {
			if review, err = bindings.Refuse(ctx, in.ID.Parse(), in.Body); err == nil {
				err = h.nameMerchant(ctx, &review, map[ident.Merchant]string{})
			}
			return review, err
		})
	rest.Route(h.router, rest.Operation("GET /admin/channels/{id}/catalogue", "get-platform-channel-catalogue", "Get a platform channel's catalogue", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *catalogueForReview) (binding.Catalogue, error) {
			return bindings.PlatformCatalogue(ctx, in.ID.Parse(), in.Review.Parse())
		})
	rest.Route(h.router, rest.Operation("POST /admin/channels/{id}/catalogue/sync", "sync-platform-channel-bindings", "Sync a platform channel's bindings", http.StatusOK, access.Administer), rest.OnID(bindings.Sync))
}

// nameMerchant reads each name once, and keeps it in known.
func (h *handlers) nameMerchant(ctx context.Context, review *binding.TemplateReview, known map[ident.Merchant]string) error {
	if known[review.MerchantID] == "" {
		found, err := h.CustomerCalls.Merchant(ctx, review.MerchantID)
		if err != nil {
			return err
		}
		known[review.MerchantID] = found.Name
	}
	review.MerchantName = known[review.MerchantID]
	return nil
}
