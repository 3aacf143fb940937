package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// Campaign is a campaign, with its failure in the reader's language.
type Campaign struct {
	campaign.Campaign
	Error *Failure `json:"error,omitempty" doc:"Why the launch failed."`
}

// NewCampaign is what a draft is made from.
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

// CampaignOptions are the fields that a campaign can do without.
type CampaignOptions struct {
	File              *campaign.File   `json:"file,omitempty" doc:"Takes the place of segments. It needs phones:read."`
	ExcludeSegmentIDs []ident.ID       `json:"exclude_segment_ids,omitempty" maxItems:"50"`
	ChannelIDs        []ident.ID       `json:"channel_ids,omitempty" maxItems:"50" doc:"All of the merchant's by default."`
	SendAt            optional[string] `json:"send_at,omitempty" maxLength:"64" doc:"With no offset it is in the merchant's zone."`
	ExpiresAt         optional[string] `json:"expires_at,omitempty" maxLength:"64" doc:"What is unsent by then is suppressed."`
	ServiceNotice     *bool            `json:"service_notice,omitempty" doc:"Lets a notice pass the opt-outs and the send window by. It needs settings:write."`
}

// allow keeps a file's rule, which could spell out its numbers, from those who see them masked.
func (o CampaignOptions) allow(c caller) error {
	if o.File != nil && c.masked {
		return lackOf(access.ReadPhones)
	}
	return nil
}

func (o CampaignOptions) with(by caller, name *string, template *ident.ID, segments []ident.ID) campaign.Change {
	return campaign.Change{
		By: by.Actor, Name: name, Template: template, Segments: segments, Excluded: o.ExcludeSegmentIDs, Channels: o.ChannelIDs,
		SendAt: o.SendAt.pointer(), ExpiresAt: o.ExpiresAt.pointer(),
		File: o.File, ServiceNotice: o.ServiceNotice, MayChangeSettings: by.Scopes.Has(access.WriteSettings),
	}
}

// CampaignLaunch says what was shown to whoever launches.
type CampaignLaunch campaign.Seen

// CampaignResend says who gets a campaign again.
type CampaignResend struct {
	To []messaging.Group `json:"to,omitempty" enum:"failed,capped,unknown" doc:"failed and capped by default. The unknown may get it twice."`
}

type listCampaigns struct {
	page.Request
	State  campaign.State `query:"state" enum:"draft,scheduled,preparing,sending,paused,finished,cancelled,failed"`
	Name   string         `query:"name" maxLength:"200" doc:"A part of the name."`
	CopyOf textID         `query:"copy_of" doc:"Only the copies that recurring jobs made of this draft."`
}

func (s *server) listCampaigns(archived bool) func(context.Context, caller, *listCampaigns) (page.Of[Campaign], error) {
	return func(ctx context.Context, c caller, in *listCampaigns) (page.Of[Campaign], error) {
		filter := campaign.Filter{Archived: archived, State: in.State, Name: in.Name, CopyOf: in.CopyOf.id()}
		listed, err := s.Campaign.List(ctx, c.Merchant.ID, filter, in.Request)
		return page.Map(listed, func(found campaign.Campaign) Campaign { return worded(ctx, found) }), err
	}
}

func (s *server) campaignRoutes() {
	campaigns := s.Campaign
	campaignRoute(s, limitedAs(flow.NewCampaigns, operation("POST /campaigns", "create-campaign", "Create a campaign", http.StatusCreated, access.WriteCampaigns)),
		func(ctx context.Context, c caller, in *withBody[NewCampaign]) (campaign.Campaign, error) {
			if err := in.Body.allow(c); err != nil {
				return campaign.Campaign{}, err
			}
			return campaigns.Create(ctx, c.Merchant.ID, c.Merchant.Timezone, in.Body.with(c, &in.Body.Name, &in.Body.TemplateID, in.Body.SegmentIDs))
		})
	route(s, operation("GET /campaigns", "list-campaigns", "List campaigns", http.StatusOK, access.ReadCampaigns), s.listCampaigns(false))
	campaignRoute(s, operation("GET /campaigns/{id}", "get-campaign", "Get a campaign", http.StatusOK, access.ReadCampaigns), onID(campaigns.GetCached))
	campaignRoute(s, operation("PATCH /campaigns/{id}", "change-campaign", "Change a campaign", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c caller, in *changeOf[CampaignChange]) (campaign.Campaign, error) {
			if err := in.Body.allow(c); err != nil {
				return campaign.Campaign{}, err
			}
			return campaigns.Edit(ctx, c.Merchant.ID, in.ID.id(), in.Body.with(c, in.Body.Name, in.Body.TemplateID, in.Body.SegmentIDs))
		})
	campaignRoute(s, operation("DELETE /campaigns/{id}", "delete-campaign", "Delete a campaign", http.StatusOK, access.WriteCampaigns), onID(campaigns.Delete))
	campaignRoute(s, operation("POST /campaigns/{id}/launch", "launch-campaign", "Launch a campaign", http.StatusAccepted, access.SendCampaigns),
		func(ctx context.Context, c caller, in *changeOf[*CampaignLaunch]) (campaign.Campaign, error) {
			return campaigns.Launch(ctx, c.Merchant.ID, in.ID.id(), campaign.Seen(*cmp.Or(in.Body, &CampaignLaunch{})))
		})
	campaignRoute(s, operation("POST /campaigns/{id}/pause", "pause-campaign", "Pause a campaign", http.StatusOK, access.WriteCampaigns), onID(campaigns.Pause))
	campaignRoute(s, operation("POST /campaigns/{id}/resume", "resume-campaign", "Resume a campaign", http.StatusOK, access.SendCampaigns), onID(campaigns.Resume))
	campaignRoute(s, operation("POST /campaigns/{id}/cancel", "cancel-campaign", "Cancel a campaign", http.StatusAccepted, access.WriteCampaigns), onID(campaigns.Cancel))
	campaignRoute(s, operation("POST /campaigns/{id}/resend", "resend-campaign", "Resend a campaign", http.StatusAccepted, access.SendCampaigns),
		func(ctx context.Context, c caller, in *changeOf[*CampaignResend]) (campaign.Campaign, error) {
			if in.Body == nil {
				in.Body = &CampaignResend{}
			}
			return campaigns.Resend(ctx, c.Merchant.ID, in.ID.id(), in.Body.To)
		})
	route(s, operation("GET /archive/campaigns", "list-archived-campaigns", "List archived campaigns", http.StatusOK, access.ReadCampaigns), s.listCampaigns(true))
	s.statementRoutes()
	s.approvalRoutes()
}

func campaignRoute[In any](s *server, op huma.Operation, serve func(context.Context, caller, *In) (campaign.Campaign, error)) {
	route(s, op, func(ctx context.Context, c caller, in *In) (Campaign, error) {
		found, err := serve(ctx, c, in)
		return worded(ctx, found), err
	})
}

func worded(ctx context.Context, c campaign.Campaign) Campaign {
	return Campaign{Campaign: c, Error: failureOf(ctx, c.Failure)}
}
