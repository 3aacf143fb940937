package api

import (
	"cmp"
	"context"

	"github.com/hongyan-sms/hongyan/internal/campaign"
	"github.com/hongyan-sms/hongyan/internal/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/ident"
)

// Kept is what an edit did not reach.
type Kept struct {
	KeptBy []campaign.Named `json:"kept_by" nullable:"false" doc:"The scheduled campaigns that keep what they were launched with."`
}

// ChangedTemplate is a template after an edit.
type ChangedTemplate struct {
	template.Template
	Kept
}

// ChangedSegment is a segment after an edit.
type ChangedSegment struct {
	Segment
	Kept
}

// kept follows a change that has been made, which no outage may make look undone.
func (s *server) kept(ctx context.Context, c caller, part campaign.Part) Kept {
	keepers, err := s.CampaignCalls.Keepers(ctx, c.Merchant.ID, part)
	if err != nil {
		s.Log.WarnContext(ctx, "an edit's answer lacks the campaigns that keep the old", "error", err)
	}
	return Kept{KeptBy: append([]campaign.Named{}, keepers...)}
}

// checkChannelUnused refuses to delete a channel that any merchant's campaigns need.
func (s *server) checkChannelUnused(ctx context.Context, c caller, id ident.ID) error {
	users, err := s.Delivery.Channels.Users(ctx, c.Merchant.ID, id)
	for merchant, only := range users {
		err = cmp.Or(err, s.CampaignCalls.CheckUnused(ctx, merchant, campaign.Part{Channel: id, OnlyChannel: only}))
	}
	return err
}
