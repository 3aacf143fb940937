package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

type grantOf struct {
	ID       textID `path:"id"`
	Merchant textID `path:"merchant_id"`
}

// The platform manages its channels as a merchant does its own, under /admin.
var channelManagers = []struct {
	root, name, noun string
	read, write      access.Scope
}{
	{"", "channel", "channel", access.ReadCampaigns, access.WriteChannels},
	{"/admin", "platform-channel", "platform channel", access.Administer, access.Administer},
}

func (s *server) channelRoutes() {
	channels := s.Delivery.Channels
	for _, by := range channelManagers {
		one := by.root + "/channels/{id}"
		route(s, operation("GET "+by.root+"/channel-kinds", "list-"+by.name+"-kinds", "List "+by.noun+" kinds", http.StatusOK, by.read),
			func(context.Context, caller, *struct{}) (page.Of[channel.Kind], error) {
				return page.Of[channel.Kind]{Items: channels.Kinds()}, nil
			})
		route(s, operation("POST "+by.root+"/channels", "create-"+by.name, "Create a "+by.noun, http.StatusCreated, by.write),
			func(ctx context.Context, c caller, in *withBody[channel.NewChannel]) (channel.Channel, error) {
				fresh := in.Body
				fresh.Currency = cmp.Or(c.Merchant.Currency, fresh.Currency)
				return channels.Create(ctx, c.Merchant.ID, cmp.Or(c.Merchant.Region, "CN"), fresh)
			})
		route(s, operation("GET "+by.root+"/channels", "list-"+by.name+"s", "List "+by.noun+"s", http.StatusOK, by.read),
			func(ctx context.Context, c caller, in *page.Request) (page.Of[channel.Channel], error) {
				listed, err := channels.List(ctx, c.Merchant.ID, *in)
				return page.Map(listed, c.seeChannel), err
			})
		route(s, operation("GET "+one, "get-"+by.name, "Get a "+by.noun, http.StatusOK, by.read),
			func(ctx context.Context, c caller, in *byID) (channel.Channel, error) {
				found, err := channels.Get(ctx, c.Merchant.ID, in.ID.id())
				return c.seeChannel(found), err
			})
		route(s, operation("PATCH "+one, "change-"+by.name, "Change a "+by.noun, http.StatusOK, by.write), s.changeChannel)
		route(s, operation("DELETE "+one, "delete-"+by.name, "Delete a "+by.noun, http.StatusOK, by.write),
			func(ctx context.Context, c caller, in *byID) (channel.Channel, error) {
				if err := s.checkChannelUnused(ctx, c, in.ID.id()); err != nil {
					return channel.Channel{}, err
				}
				return channels.Delete(ctx, c.Merchant.ID, in.ID.id())
			})
		route(s, operation("POST "+one+"/test", "test-"+by.name, "Test a "+by.noun, http.StatusOK, by.write),
			func(ctx context.Context, c caller, in *changeOf[message.ChannelTest]) (message.TestResult, error) {
				if c.Merchant.State == merchant.Suspended { // Its scope is one of settings, which the guard lets through.
					return message.TestResult{}, errSuspended.New(c.Merchant.StateReason)
				}
				return s.Delivery.Messages.TestChannel(ctx, c.Merchant.ID, c.Merchant.Timezone, in.ID.id(), in.Body)
			})
		route(s, operation("GET "+one+"/unmatched-receipts", "list-"+by.name+"-unmatched-receipts", "List a "+by.noun+"'s unmatched receipts", http.StatusOK, by.read),
			onIDWithPage(s.Delivery.Callbacks.Unmatched))
	}
	route(s, operation("GET /admin/channels/{id}/grants", "list-platform-channel-grants", "List a platform channel's grants", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *byID) (channel.Grants, error) {
			return channels.Grants(ctx, in.ID.id())
		})
	route(s, operation("PUT /admin/channels/{id}/grants/{merchant_id}", "grant-channel", "Grant a channel", http.StatusOK, access.Administer), s.setGrant(true))
	route(s, operation("DELETE /admin/channels/{id}/grants/{merchant_id}", "withdraw-grant", "Withdraw a grant", http.StatusOK, access.Administer), s.setGrant(false))
}

func (s *server) setGrant(granted bool) func(context.Context, caller, *grantOf) (channel.Grants, error) {
	return func(ctx context.Context, _ caller, in *grantOf) (channel.Grants, error) {
		to, err := s.CustomerCalls.Merchant(ctx, ident.Merchant(in.Merchant.id()))
		if err != nil {
			return channel.Grants{}, err
		}
		return s.Delivery.Channels.SetGrant(ctx, in.ID.id(), to.ID, to.Currency, granted)
	}
}

// seeChannel keeps the configuration, and the callback URL with which receipts can be forged, from those who only read.
func (c caller) seeChannel(shown channel.Channel) channel.Channel {
	if !c.Scopes.Has(access.WriteChannels) && !c.Scopes.Has(access.Administer) {
		shown.CallbackURL, shown.Config = "", nil
	}
	return shown
}
