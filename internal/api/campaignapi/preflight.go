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

// Statement is a statement, with its failure in the reader's language.
type Statement struct {
	campaign.Preflight
	Error *rest.Failure `json:"error,omitempty" doc:"Why it failed."`
}

func (h *handlers) statementRoutes() {
	rest.Route(h.router, rest.Operation("POST /campaigns/{id}/statement", "start-campaign-statement", "Start a campaign's statement", http.StatusAccepted, access.ReadCampaigns).WithRateLimit(flow.AudienceQueries),
		onStatement(h.Campaign.StartPreflight))
	rest.Route(h.router, rest.Operation("GET /campaigns/{id}/statement", "get-campaign-statement", "Get a campaign's statement", http.StatusOK, access.ReadCampaigns),
		onStatement(h.Campaign.GetPreflight))
}

func onStatement(serve func(context.Context, ident.Merchant, ident.ID) (campaign.Preflight, error)) func(context.Context, rest.Caller, *rest.ByID) (Statement, error) {
	return func(ctx context.Context, c rest.Caller, in *rest.ByID) (Statement, error) {
		found, err := serve(ctx, c.Merchant.ID, in.ID.Parse())
		return Statement{Preflight: found, Error: rest.FailureOf(ctx, found.Failure)}, err
	}
}
