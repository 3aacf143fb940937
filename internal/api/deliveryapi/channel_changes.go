package deliveryapi

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/api/inuse"
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
)

// ChangedChannel is a channel after an edit.
type ChangedChannel struct {
	channel.Channel
	inuse.Unaffected
}

func (h *handlers) changeChannel(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[channel.ChannelChange]) (ChangedChannel, error) {
	merchants, err := h.Delivery.Channels.Users(ctx, c.Merchant.ID, in.ID.Parse())
	if err != nil {
		return ChangedChannel{}, fmt.Errorf("list the channel's merchants: %w", err)
	}
	changed, err := h.Delivery.Channels.Change(ctx, c.Merchant.ID, in.ID.Parse(), in.Body)
	if err != nil {
		return ChangedChannel{}, err
	}
	keptBy := []campaign.Named{}
	if in.Body.Price != nil { // A scheduled campaign keeps the price that it was launched with.
		part := campaign.Resource{Channel: changed.ID, OnlyChannel: true, Price: changed.Price}
		for _, merchant := range slices.Sorted(maps.Keys(merchants)) {
			keptBy = append(keptBy, h.InUse.UnaffectedBy(ctx, merchant, part).KeptBy...)
		}
	}
	return ChangedChannel{Channel: changed, Unaffected: inuse.Unaffected{KeptBy: keptBy}}, nil
}

// checkChannelUnused returns an error if the campaigns of any merchant need the channel.
func (h *handlers) checkChannelUnused(ctx context.Context, c rest.Caller, id ident.ID) error {
	merchants, err := h.Delivery.Channels.Users(ctx, c.Merchant.ID, id)
	if err != nil {
		return fmt.Errorf("list the channel's merchants: %w", err)
	}
	for merchant, isOnlyChannel := range merchants {
		if err := h.InUse.CheckUnused(ctx, merchant, campaign.Resource{Channel: id, OnlyChannel: isOnlyChannel}); err != nil {
			return err
		}
	}
	return nil
}
