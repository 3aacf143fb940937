package campaignapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
)

// CampaignApproval names the revision that the approver saw.
type CampaignApproval struct {
	Revision string `json:"revision,omitempty" maxLength:"64" doc:"If the campaign has another by now, the answer is 409."`
}

func (h *handlers) approvalRoutes() {
	campaignRoute(h, rest.Operation("POST /campaigns/{id}/approve", "approve-campaign", "Approve a campaign", http.StatusOK, access.ApproveCampaigns),
		h.approveCampaign)
	rest.Route(h.router, rest.Operation("GET /campaigns/{id}/approvers", "list-who-could-approve-campaign", "List who could approve a campaign",
		http.StatusOK, access.ReadCampaigns),
		h.listApprovers)
	campaignRoute(h, rest.Operation("DELETE /campaigns/{id}/approval", "withdraw-campaign-approval", "Withdraw a campaign's approval",
		http.StatusOK, access.ApproveCampaigns),
		rest.OnID(h.Campaign.WithdrawApproval))
}

func (h *handlers) approveCampaign(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[*CampaignApproval]) (campaign.Campaign, error) {
	if in.Body == nil {
		in.Body = &CampaignApproval{}
	}
	return h.Campaign.Approve(ctx, c.Merchant.ID, in.ID.Parse(), c.Actor, in.Body.Revision)
}

func (h *handlers) listApprovers(ctx context.Context, c rest.Caller, in *rest.ByID) (page.Of[access.Actor], error) {
	approvers, err := h.Campaign.Approvers(ctx, c.Merchant.ID, in.ID.Parse())
	return page.Of[access.Actor]{Items: approvers}, err
}
