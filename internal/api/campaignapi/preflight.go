package campaignapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// Preflight is a campaign's preflight, with its failure in the request's language. The API calls it a statement.
type Preflight struct {
	campaign.Preflight
	Error *rest.Failure `json:"error,omitempty" doc:"Why it failed."`
}

func (h *handlers) preflightRoutes() {
	rest.Route(h.router, rest.Operation("POST /campaigns/{id}/statement", "start-campaign-statement", "Start a campaign's statement",
		http.StatusAccepted, access.ReadCampaigns).
		WithRateLimit(flow.AudienceQueries),
		preflightHandler(h.Campaign.StartPreflight))
	rest.Route(h.router, rest.Operation("GET /campaigns/{id}/statement", "get-campaign-statement", "Get a campaign's statement",
		http.StatusOK, access.ReadCampaigns),
		preflightHandler(h.Campaign.GetPreflight))
}

func preflightHandler(call func(context.Context, ident.Merchant, ident.ID) (campaign.Preflight, error)) rest.Handler[rest.ByID, Preflight] {
	return func(ctx context.Context, c rest.Caller, in *rest.ByID) (Preflight, error) {
		found, err := call(ctx, c.Merchant.ID, in.ID.Parse())
		return Preflight{Preflight: found, Error: rest.FailureOf(ctx, found.Failure)}, err
	}
}
