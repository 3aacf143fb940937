package api

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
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

// ChangedChannel is a channel after an edit.
type ChangedChannel struct {
	channel.Channel
	Kept
}

func (s *server) changeChannel(ctx context.Context, c caller, in *changeOf[channel.ChannelChange]) (ChangedChannel, error) {
	users, err := s.Delivery.Channels.Users(ctx, c.Merchant.ID, in.ID.id())
	if err != nil {
		return ChangedChannel{}, err
	}
	changed := ChangedChannel{Kept: Kept{KeptBy: []campaign.Named{}}}
	if changed.Channel, err = s.Delivery.Channels.Change(ctx, c.Merchant.ID, in.ID.id(), in.Body); err != nil || in.Body.Price == nil {
		return changed, err
	}
	for _, merchant := range slices.Sorted(maps.Keys(users)) {
		part := campaign.Part{Channel: changed.ID, OnlyChannel: true, Price: changed.Price}
		changed.KeptBy = append(changed.KeptBy, s.kept(ctx, merchant, part).KeptBy...)
	}
	return changed, nil
}

// kept follows a change that has been made, which no outage may make look undone.
func (s *server) kept(ctx context.Context, merchant ident.Merchant, part campaign.Part) Kept {
	keepers, err := s.CampaignCalls.Keepers(ctx, merchant, part)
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
