package campaignapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// Campaign is a campaign, with its failure in the request's language.
type Campaign struct {
	campaign.Campaign
	Error *rest.Failure `json:"error,omitempty" doc:"Why the launch failed."`
}

// NewCampaign is a draft to create.
type NewCampaign struct {
	Name       string     `json:"name" minLength:"1" maxLength:"200"`
	TemplateID ident.ID   `json:"template_id"`
	SegmentIDs []ident.ID `json:"segment_ids,omitempty" minItems:"1" maxItems:"50" nullable:"false" doc:"Needed unless there is a file."`
	CampaignOptions
}

// CampaignChange holds the fields to change.
type CampaignChange struct {
	Name       *string    `json:"name,omitempty" minLength:"1" maxLength:"200"`
	TemplateID *ident.ID  `json:"template_id,omitempty"`
	SegmentIDs []ident.ID `json:"segment_ids,omitempty" minItems:"1" maxItems:"50"`
	CampaignOptions
}

// CampaignOptions are the fields of a campaign that are optional.
type CampaignOptions struct {
	campaign.Options
	SendAt    rest.Optional[string] `json:"send_at,omitempty" maxLength:"64" doc:"With no offset it is in the merchant's zone."`
	ExpiresAt rest.Optional[string] `json:"expires_at,omitempty" maxLength:"64" doc:"What is unsent by then is suppressed."`
}

// authorize refuses a file audience from a masked caller, since the file's rule could reveal its numbers.
func (o CampaignOptions) authorize(c rest.Caller) error {
	if o.File != nil && c.Masked {
		return rest.MissingScope(access.ReadPhones)
	}
	return nil
}

func (o CampaignOptions) toChange(c rest.Caller, name *string, template *ident.ID, segments []ident.ID) campaign.Change {
	return campaign.Change{
		By: c.Actor, Name: name, Template: template, Segments: segments,
		SendAt: o.SendAt.Pointer(), ExpiresAt: o.ExpiresAt.Pointer(),
		Options: o.Options, MayChangeSettings: c.Scopes.Has(access.WriteSettings),
	}
}

// CampaignLaunch says what the user saw before launching, so that a campaign that has changed since is not launched.
type CampaignLaunch campaign.Seen

// CampaignResend says who gets a campaign again.
type CampaignResend struct {
	To []messaging.ResendGroup `json:"to,omitempty" enum:"failed,capped,unknown" doc:"failed and capped by default. The unknown may get it twice."`
}

type listCampaignsInput struct {
	page.Request
	State  campaign.State `query:"state" enum:"draft,scheduled,preparing,sending,paused,finished,cancelled,failed"`
	Name   string         `query:"name" maxLength:"200" doc:"A part of the name."`
	CopyOf rest.TextID    `query:"copy_of" doc:"Only the copies that recurring jobs made of this draft."`
}

func (h *handlers) campaignRoutes() {
	campaignRoute(h, rest.Operation("POST /campaigns", "create-campaign", "Create a campaign", http.StatusCreated, access.WriteCampaigns).
		WithRateLimit(flow.NewCampaigns),
		h.createCampaign)
	rest.Route(h.router, rest.Operation("GET /campaigns", "list-campaigns", "List campaigns", http.StatusOK, access.ReadCampaigns),
		h.listCampaigns(false))
	campaignRoute(h, rest.Operation("GET /campaigns/{id}", "get-campaign", "Get a campaign", http.StatusOK, access.ReadCampaigns),
		rest.OnID(h.Campaign.GetCached))
	campaignRoute(h, rest.Operation("PATCH /campaigns/{id}", "change-campaign", "Change a campaign", http.StatusOK, access.WriteCampaigns),
		h.changeCampaign)
	campaignRoute(h, rest.Operation("DELETE /campaigns/{id}", "delete-campaign", "Delete a campaign", http.StatusOK, access.WriteCampaigns),
		rest.OnID(h.Campaign.Delete))
	campaignRoute(h, rest.Operation("POST /campaigns/{id}/launch", "launch-campaign", "Launch a campaign", http.StatusAccepted, access.SendCampaigns),
		h.launchCampaign)
	campaignRoute(h, rest.Operation("POST /campaigns/{id}/pause", "pause-campaign", "Pause a campaign", http.StatusOK, access.WriteCampaigns),
		rest.OnID(h.Campaign.Pause))
	campaignRoute(h, rest.Operation("POST /campaigns/{id}/resume", "resume-campaign", "Resume a campaign", http.StatusOK, access.SendCampaigns),
		rest.OnID(h.Campaign.Resume))
	campaignRoute(h, rest.Operation("POST /campaigns/{id}/cancel", "cancel-campaign", "Cancel a campaign", http.StatusAccepted, access.WriteCampaigns),
		rest.OnID(h.Campaign.Cancel))
	campaignRoute(h, rest.Operation("POST /campaigns/{id}/resend", "resend-campaign", "Resend a campaign", http.StatusAccepted, access.SendCampaigns),
		h.resendCampaign)
	rest.Route(h.router, rest.Operation("GET /archive/campaigns", "list-archived-campaigns", "List archived campaigns", http.StatusOK, access.ReadCampaigns),
		h.listCampaigns(true))
}

func (h *handlers) createCampaign(ctx context.Context, c rest.Caller, in *rest.WithBody[NewCampaign]) (campaign.Campaign, error) {
	if err := in.Body.authorize(c); err != nil {
		return campaign.Campaign{}, err
	}
	return h.Campaign.Create(ctx, c.Merchant.ID, c.Merchant.Timezone, in.Body.toChange(c, &in.Body.Name, &in.Body.TemplateID, in.Body.SegmentIDs))
}

func (h *handlers) changeCampaign(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[CampaignChange]) (campaign.Campaign, error) {
	if err := in.Body.authorize(c); err != nil {
		return campaign.Campaign{}, err
	}
	return h.Campaign.Edit(ctx, c.Merchant.ID, in.ID.Parse(), in.Body.toChange(c, in.Body.Name, in.Body.TemplateID, in.Body.SegmentIDs))
}

func (h *handlers) launchCampaign(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[*CampaignLaunch]) (campaign.Campaign, error) {
	return h.Campaign.Launch(ctx, c.Merchant.ID, in.ID.Parse(), campaign.Seen(*cmp.Or(in.Body, &CampaignLaunch{})))
}

func (h *handlers) resendCampaign(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[*CampaignResend]) (campaign.Campaign, error) {
	if in.Body == nil {
		in.Body = &CampaignResend{}
	}
	return h.Campaign.Resend(ctx, c.Merchant.ID, in.ID.Parse(), in.Body.To)
}

// campaignRoute registers a route that answers with one campaign.
func campaignRoute[In any](h *handlers, op rest.Op, handle rest.Handler[In, campaign.Campaign]) {
	rest.Route(h.router, op, func(ctx context.Context, c rest.Caller, in *In) (Campaign, error) {
		found, err := handle(ctx, c, in)
		return toCampaign(ctx, found), err
	})
}

func toCampaign(ctx context.Context, c campaign.Campaign) Campaign {
	return Campaign{Campaign: c, Error: rest.FailureOf(ctx, c.Failure)}
}

func (h *handlers) listCampaigns(archived bool) rest.Handler[listCampaignsInput, page.Of[Campaign]] {
	return func(ctx context.Context, c rest.Caller, in *listCampaignsInput) (page.Of[Campaign], error) {
		filter := campaign.Filter{Archived: archived, State: in.State, Name: in.Name, CopyOf: in.CopyOf.Parse()}
		listed, err := h.Campaign.List(ctx, c.Merchant.ID, filter, in.Request)
		return page.Map(listed, func(found campaign.Campaign) Campaign { return toCampaign(ctx, found) }), err
	}
}
