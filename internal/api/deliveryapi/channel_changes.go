package deliveryapi

import (
	"cmp"
	"context"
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
	users, err := h.Delivery.Channels.Users(ctx, c.Merchant.ID, in.ID.Parse())
	if err != nil {
		return ChangedChannel{}, err
	}
	changed := ChangedChannel{Unaffected: inuse.Unaffected{KeptBy: []campaign.Named{}}}
	if changed.Channel, err = h.Delivery.Channels.Change(ctx, c.Merchant.ID, in.ID.Parse(), in.Body); err != nil || in.Body.Price == nil {
		return changed, err
	}
	for _, merchant := range slices.Sorted(maps.Keys(users)) {
		part := campaign.Part{Channel: changed.ID, OnlyChannel: true, Price: changed.Price}
		changed.KeptBy = append(changed.KeptBy, h.InUse.UnaffectedBy(ctx, merchant, part).KeptBy...)
	}
	return changed, nil
}

// checkChannelUnused refuses to delete a channel that any merchant's campaigns need.
func (h *handlers) checkChannelUnused(ctx context.Context, c rest.Caller, id ident.ID) error {
	users, err := h.Delivery.Channels.Users(ctx, c.Merchant.ID, id)
	for merchant, only := range users {
		err = cmp.Or(err, h.InUse.CheckUnused(ctx, merchant, campaign.Part{Channel: id, OnlyChannel: only}))
	}
	return err
}
