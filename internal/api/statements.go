package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// Statement is a statement, with its failure in the reader's language.
type Statement struct {
	campaign.Statement
	Error *Failure `json:"error,omitempty" doc:"Why it failed."`
}

func (s *server) statementRoutes() {
	route(s, limitedAs(flow.AudienceQueries, operation("POST /campaigns/{id}/statement", "start-campaign-statement", "Start a campaign's statement", http.StatusAccepted, access.ReadCampaigns)),
		onStatement(s.Campaign.StartStatement))
	route(s, operation("GET /campaigns/{id}/statement", "get-campaign-statement", "Get a campaign's statement", http.StatusOK, access.ReadCampaigns),
		onStatement(s.Campaign.Statement))
}

func onStatement(serve func(context.Context, ident.Merchant, ident.ID) (campaign.Statement, error)) func(context.Context, caller, *byID) (Statement, error) {
	return func(ctx context.Context, c caller, in *byID) (Statement, error) {
		found, err := serve(ctx, c.Merchant.ID, in.ID.id())
		return Statement{Statement: found, Error: failureOf(ctx, found.Failure)}, err
	}
}
