package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
)

// CampaignApproval says what the approver saw.
type CampaignApproval struct {
	Revision string `json:"revision,omitempty" maxLength:"64" doc:"If the campaign has another by now, the answer is 409."`
}

func (s *server) approvalRoutes() {
	campaignRoute(s, operation("POST /campaigns/{id}/approve", "approve-campaign", "Approve a campaign", http.StatusOK, access.ApproveCampaigns),
		func(ctx context.Context, c caller, in *changeOf[*CampaignApproval]) (campaign.Campaign, error) {
			if in.Body == nil {
				in.Body = &CampaignApproval{}
			}
			return s.Campaign.Approve(ctx, c.Merchant.ID, in.ID.id(), c.Actor, in.Body.Revision)
		})
	route(s, operation("GET /campaigns/{id}/approvers", "list-who-could-approve-campaign", "List who could approve a campaign", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c caller, in *byID) (listed page.Of[access.Actor], err error) {
			listed.Items, err = s.Campaign.Approvers(ctx, c.Merchant.ID, in.ID.id())
			return listed, err
		})
	campaignRoute(s, operation("DELETE /campaigns/{id}/approval", "withdraw-campaign-approval", "Withdraw a campaign's approval", http.StatusOK, access.ApproveCampaigns),
		onID(s.Campaign.WithdrawApproval))
}
