package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/binding"
)

type catalogueForReview struct {
	ID     textID `path:"id"`
	Review textID `query:"review_id" doc:"Marks what matches this review."`
}

type reviewApproval struct {
	ID   textID `path:"id"`
	Body *binding.ProviderTemplate
}

func (s *server) reviewRoutes() {
	bindings := s.Delivery.Bindings
	route(s, operation("GET /admin/reviews", "list-template-reviews", "List template reviews", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *binding.ReviewFilter) (page.Of[binding.TemplateReview], error) {
			listed, err := bindings.Reviews(ctx, *in)
			names := map[ident.Merchant]string{}
			for i := 0; err == nil && i < len(listed.Items); i++ {
				err = s.nameMerchant(ctx, &listed.Items[i], names)
			}
			return listed, err
		})
	route(s, operation("POST /admin/reviews/{id}/approve", "approve-template", "Approve a template", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *reviewApproval) (review binding.TemplateReview, err error) {
			if review, err = bindings.Approve(ctx, in.ID.id(), chosen(in.Body)); err == nil {
				err = s.nameMerchant(ctx, &review, map[ident.Merchant]string{})
			}
			return review, err
		})
	route(s, operation("POST /admin/reviews/{id}/refuse", "refuse-template", "Refuse a template", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *changeOf[binding.ReviewRefusal]) (review binding.TemplateReview, err error) {
			if review, err = bindings.Refuse(ctx, in.ID.id(), in.Body); err == nil {
				err = s.nameMerchant(ctx, &review, map[ident.Merchant]string{})
			}
			return review, err
		})
	route(s, operation("GET /admin/channels/{id}/catalogue", "get-platform-channel-catalogue", "Get a platform channel's catalogue", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *catalogueForReview) (binding.Catalogue, error) {
			return bindings.PlatformCatalogue(ctx, in.ID.id(), in.Review.id())
		})
	route(s, operation("POST /admin/channels/{id}/catalogue/sync", "sync-platform-channel-bindings", "Sync a platform channel's bindings", http.StatusOK, access.Administer), onID(bindings.Sync))
}

// nameMerchant reads each name once, and keeps it in known.
func (s *server) nameMerchant(ctx context.Context, review *binding.TemplateReview, known map[ident.Merchant]string) error {
	if known[review.MerchantID] == "" {
		found, err := s.CustomerCalls.Merchant(ctx, review.MerchantID)
		if err != nil {
			return err
		}
		known[review.MerchantID] = found.Name
	}
	review.MerchantName = known[review.MerchantID]
	return nil
}
