package deliveryapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

type grantInput struct {
	ID       rest.TextID `path:"id"`
	Merchant rest.TextID `path:"merchant_id"`
}

// The platform has the same routes for its channels as a merchant, under /admin. The name is a part of each operation
// ID, and the noun is a part of each summary.
var channelRouteSets = []struct {
	root, name, noun string
	read, write      access.Scope
}{
	{"", "channel", "channel", access.ReadCampaigns, access.WriteChannels},
	{"/admin", "platform-channel", "platform channel", access.Administer, access.Administer},
}

func (h *handlers) channelRoutes() {
	for _, set := range channelRouteSets {
		byID := set.root + "/channels/{id}"
		rest.Route(h.router, rest.Operation("GET "+set.root+"/channel-kinds", "list-"+set.name+"-kinds", "List "+set.noun+" kinds", http.StatusOK, set.read),
			h.listChannelKinds)
		rest.Route(h.router, rest.Operation("POST "+set.root+"/channels", "create-"+set.name, "Create a "+set.noun, http.StatusCreated, set.write),
			h.createChannel)
		rest.Route(h.router, rest.Operation("GET "+set.root+"/channels", "list-"+set.name+"s", "List "+set.noun+"s", http.StatusOK, set.read),
			h.listChannels)
		rest.Route(h.router, rest.Operation("GET "+byID, "get-"+set.name, "Get a "+set.noun, http.StatusOK, set.read), h.getChannel)
		rest.Route(h.router, rest.Operation("PATCH "+byID, "change-"+set.name, "Change a "+set.noun, http.StatusOK, set.write),
			h.changeChannel)
		rest.Route(h.router, rest.Operation("DELETE "+byID, "delete-"+set.name, "Delete a "+set.noun, http.StatusOK, set.write),
			h.deleteChannel)
		rest.Route(h.router, rest.Operation("POST "+byID+"/test", "test-"+set.name, "Test a "+set.noun, http.StatusOK, set.write),
			h.testChannel)
		rest.Route(h.router, rest.Operation("GET "+byID+"/unmatched-receipts", "list-"+set.name+"-unmatched-receipts", "List a "+set.noun+"'s unmatched receipts",
			http.StatusOK, set.read),
			rest.OnIDWithPage(h.Delivery.Callbacks.Unmatched))
	}
	rest.Route(h.router, rest.Operation("GET /admin/channels/{id}/grants", "list-platform-channel-grants", "List a platform channel's grants",
		http.StatusOK, access.Administer),
		h.listPlatformChannelGrants)
	rest.Route(h.router, rest.Operation("PUT /admin/channels/{id}/grants/{merchant_id}", "grant-channel", "Grant a channel", http.StatusOK, access.Administer),
		h.setGrant(true))
	rest.Route(h.router, rest.Operation("DELETE /admin/channels/{id}/grants/{merchant_id}", "withdraw-grant", "Withdraw a grant",
		http.StatusOK, access.Administer),
		h.setGrant(false))
}

func (h *handlers) listChannelKinds(context.Context, rest.Caller, *struct{}) (page.Of[channel.Kind], error) {
	return page.Of[channel.Kind]{Items: h.Delivery.Channels.Kinds()}, nil
}

func (h *handlers) createChannel(ctx context.Context, c rest.Caller, in *rest.WithBody[channel.NewChannel]) (channel.Channel, error) {
	channelToCreate := in.Body
	channelToCreate.Currency = cmp.Or(c.Merchant.Currency, channelToCreate.Currency)
	return h.Delivery.Channels.Create(ctx, c.Merchant.ID, cmp.Or(c.Merchant.Region, "CN"), channelToCreate)
}

func (h *handlers) listChannels(ctx context.Context, c rest.Caller, in *page.Request) (page.Of[channel.Channel], error) {
	listed, err := h.Delivery.Channels.List(ctx, c.Merchant.ID, *in)
	return page.Map(listed, func(found channel.Channel) channel.Channel { return redactChannel(c, found) }), err
}

func (h *handlers) getChannel(ctx context.Context, c rest.Caller, in *rest.ByID) (channel.Channel, error) {
	found, err := h.Delivery.Channels.Get(ctx, c.Merchant.ID, in.ID.Parse())
	return redactChannel(c, found), err
}

func (h *handlers) deleteChannel(ctx context.Context, c rest.Caller, in *rest.ByID) (channel.Channel, error) {
	if err := h.checkChannelUnused(ctx, c, in.ID.Parse()); err != nil {
		return channel.Channel{}, err
	}
	return h.Delivery.Channels.Delete(ctx, c.Merchant.ID, in.ID.Parse())
}

func (h *handlers) testChannel(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[message.ChannelTest]) (message.TestResult, error) {
	if c.Merchant.State == merchant.Suspended { // The route's scope is not one that sends, so the router has not checked this.
		return message.TestResult{}, rest.ErrSuspended.New(c.Merchant.StateReason)
	}
	return h.Delivery.Messages.TestChannel(ctx, c.Merchant.ID, c.Merchant.Timezone, in.ID.Parse(), in.Body)
}

func (h *handlers) listPlatformChannelGrants(ctx context.Context, _ rest.Caller, in *rest.ByID) (channel.Grants, error) {
	return h.Delivery.Channels.Grants(ctx, in.ID.Parse())
}

func (h *handlers) setGrant(granted bool) rest.Handler[grantInput, channel.Grants] {
	return func(ctx context.Context, _ rest.Caller, in *grantInput) (channel.Grants, error) {
		to, err := h.CustomerCalls.Merchant(ctx, ident.Merchant(in.Merchant.Parse()))
		if err != nil {
			return channel.Grants{}, err
		}
		return h.Delivery.Channels.SetGrant(ctx, in.ID.Parse(), to.ID, to.Currency, granted)
	}
}

// redactChannel hides the configuration and the callback URL from a caller who may only read. With the URL, receipts
// could be forged.
func redactChannel(c rest.Caller, shown channel.Channel) channel.Channel {
	if !c.Scopes.Has(access.WriteChannels) && !c.Scopes.Has(access.Administer) {
		shown.CallbackURL = ""
		shown.Config = nil
	}
	return shown
}
