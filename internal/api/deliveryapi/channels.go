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

type grantOf struct {
	ID       rest.TextID `path:"id"`
	Merchant rest.TextID `path:"merchant_id"`
}

// The platform manages its channels as a merchant does its own, under /admin.
var channelManagers = []struct {
	root, name, noun string
	read, write      access.Scope
}{
	{"", "channel", "channel", access.ReadCampaigns, access.WriteChannels},
	{"/admin", "platform-channel", "platform channel", access.Administer, access.Administer},
}

func (h *handlers) channelRoutes() {
	channels := h.Delivery.Channels
	for _, by := range channelManagers {
		one := by.root + "/channels/{id}"
		rest.Route(h.router, rest.Operation("GET "+by.root+"/channel-kinds", "list-"+by.name+"-kinds", "List "+by.noun+" kinds", http.StatusOK, by.read),
			func(context.Context, rest.Caller, *struct{}) (page.Of[channel.Kind], error) {
				return page.Of[channel.Kind]{Items: channels.Kinds()}, nil
			})
		rest.Route(h.router, rest.Operation("POST "+by.root+"/channels", "create-"+by.name, "Create a "+by.noun, http.StatusCreated, by.write),
			func(ctx context.Context, c rest.Caller, in *rest.WithBody[channel.NewChannel]) (channel.Channel, error) {
				fresh := in.Body
				fresh.Currency = cmp.Or(c.Merchant.Currency, fresh.Currency)
				return channels.Create(ctx, c.Merchant.ID, cmp.Or(c.Merchant.Region, "CN"), fresh)
			})
		rest.Route(h.router, rest.Operation("GET "+by.root+"/channels", "list-"+by.name+"s", "List "+by.noun+"s", http.StatusOK, by.read),
			func(ctx context.Context, c rest.Caller, in *page.Request) (page.Of[channel.Channel], error) {
				listed, err := channels.List(ctx, c.Merchant.ID, *in)
				return page.Map(listed, func(found channel.Channel) channel.Channel { return redactChannel(c, found) }), err
			})
		rest.Route(h.router, rest.Operation("GET "+one, "get-"+by.name, "Get a "+by.noun, http.StatusOK, by.read),
			func(ctx context.Context, c rest.Caller, in *rest.ByID) (channel.Channel, error) {
				found, err := channels.Get(ctx, c.Merchant.ID, in.ID.Parse())
				return redactChannel(c, found), err
			})
		rest.Route(h.router, rest.Operation("PATCH "+one, "change-"+by.name, "Change a "+by.noun, http.StatusOK, by.write), h.changeChannel)
		rest.Route(h.router, rest.Operation("DELETE "+one, "delete-"+by.name, "Delete a "+by.noun, http.StatusOK, by.write),
			func(ctx context.Context, c rest.Caller, in *rest.ByID) (channel.Channel, error) {
				if err := h.checkChannelUnused(ctx, c, in.ID.Parse()); err != nil {
					return channel.Channel{}, err
				}
				return channels.Delete(ctx, c.Merchant.ID, in.ID.Parse())
			})
		rest.Route(h.router, rest.Operation("POST "+one+"/test", "test-"+by.name, "Test a "+by.noun, http.StatusOK, by.write),
			func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[message.ChannelTest]) (message.TestResult, error) {
				if c.Merchant.State == merchant.Suspended { // Its scope is one of settings, which the guard lets through.
					return message.TestResult{}, rest.ErrSuspended.New(c.Merchant.StateReason)
				}
				return h.Delivery.Messages.TestChannel(ctx, c.Merchant.ID, c.Merchant.Timezone, in.ID.Parse(), in.Body)
			})
		rest.Route(h.router, rest.Operation("GET "+one+"/unmatched-receipts", "list-"+by.name+"-unmatched-receipts", "List a "+by.noun+"'s unmatched receipts", http.StatusOK, by.read),
			rest.OnIDWithPage(h.Delivery.Callbacks.Unmatched))
	}
	rest.Route(h.router, rest.Operation("GET /admin/channels/{id}/grants", "list-platform-channel-grants", "List a platform channel's grants", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *rest.ByID) (channel.Grants, error) {
			return channels.Grants(ctx, in.ID.Parse())
		})
	rest.Route(h.router, rest.Operation("PUT /admin/channels/{id}/grants/{merchant_id}", "grant-channel", "Grant a channel", http.StatusOK, access.Administer), h.setGrant(true))
	rest.Route(h.router, rest.Operation("DELETE /admin/channels/{id}/grants/{merchant_id}", "withdraw-grant", "Withdraw a grant", http.StatusOK, access.Administer), h.setGrant(false))
}

func (h *handlers) setGrant(granted bool) func(context.Context, rest.Caller, *grantOf) (channel.Grants, error) {
	return func(ctx context.Context, _ rest.Caller, in *grantOf) (channel.Grants, error) {
		to, err := h.CustomerCalls.Merchant(ctx, ident.Merchant(in.Merchant.Parse()))
		if err != nil {
			return channel.Grants{}, err
		}
		return h.Delivery.Channels.SetGrant(ctx, in.ID.Parse(), to.ID, to.Currency, granted)
	}
}

// redactChannel keeps the configuration, and the callback URL with which receipts can be forged, from those who only read.
func redactChannel(c rest.Caller, shown channel.Channel) channel.Channel {
	if !c.Scopes.Has(access.WriteChannels) && !c.Scopes.Has(access.Administer) {
		shown.CallbackURL, shown.Config = "", nil
	}
	return shown
}
