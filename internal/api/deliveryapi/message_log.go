package deliveryapi

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

// InState narrows messages to one state.
type InState struct {
	State string `query:"state" enum:"pending,sending,accepted,delivered,undelivered,failed,unknown,suppressed,cancelled"`
}

type logQuery struct {
	page.Request
	InLog
}

// InLog picks messages.
type InLog struct {
	OfPerson
	EndingIn
	InState
	CampaignID rest.TextID      `query:"campaign_id"`
	ChannelID  rest.TextID      `query:"channel_id" doc:"The channel that it last went to."`
	Staff      bool             `query:"staff" doc:"List the notes to staff and webhooks, instead of the SMS."`
	Reason     messaging.Reason `query:"reason" maxLength:"32"`
	From       string           `query:"from" maxLength:"64" doc:"The earliest at. With no offset it is in the merchant's zone."`
	To         string           `query:"to" maxLength:"64" doc:"Only those whose at is before this."`
	Text       string           `query:"text" maxLength:"500" doc:"A part of the text, exactly. It needs campaign_id, phone, last_digits or customer_id, and the scope phones:read."`
}

func (h *handlers) listMessages(ctx context.Context, c rest.Caller, in *logQuery) (page.Of[message.Message], error) {
	return h.searchLog(ctx, c, in, h.Delivery.Messages.List)
}

// logReader reads the live log or the archived one.
type logReader func(context.Context, ident.Merchant, message.Filter, page.Request) (page.Of[message.Message], error)

func (h *handlers) searchLog(ctx context.Context, c rest.Caller, in *logQuery, read logReader) (listed page.Of[message.Message], err error) {
	filter, err := h.logFilter(ctx, c, in.InLog)
	if err != nil {
		return listed, err
	}
	if listed, err = read(ctx, c.Merchant.ID, filter, in.Request); err != nil {
		return listed, err
	}
	return listed, h.addCampaignNames(ctx, c, listed.Items)
}

func (h *handlers) logFilter(ctx context.Context, c rest.Caller, in InLog) (message.Filter, error) {
	if in.Text != "" && !c.Scopes.Has(access.ReadPhones) {
		return message.Filter{}, rest.TextSearchForbidden("text")
	}
	digits, err := in.EndingIn.parse(c)
	if err != nil {
		return message.Filter{}, err
	}
	number, err := h.numberOf(ctx, c, in.OfPerson)
	if err == nil && in.CampaignID != "" {
		_, err = h.CampaignCalls.Get(ctx, c.Merchant.ID, in.CampaignID.Parse())
	}
	from, badFrom := date.ParseTime(in.From, c.Merchant.Timezone)
	to, badTo := date.ParseTime(in.To, c.Merchant.Timezone)
	return message.Filter{
		Phone: number, LastDigits: digits, Campaign: in.CampaignID.Parse(), Channel: in.ChannelID.Parse(), State: messaging.ParseState(in.State),
		Reason: in.Reason, From: from, To: to, Text: in.Text, Staff: in.Staff,
	}, errors.Join(err, problem.In("from", badFrom), problem.In("to", badTo))
}

func (h *handlers) addCampaignNames(ctx context.Context, c rest.Caller, messages []message.Message) error {
	names, err := h.CampaignCalls.Names(ctx, c.Merchant.ID, xslices.Map(messages, func(m message.Message) ident.ID { return m.CampaignID }))
	for i, m := range messages {
		messages[i].CampaignName = names[m.CampaignID]
	}
	return err
}

// named completes a route that answers with one message of the log.
func named[In any](h *handlers, serve func(context.Context, rest.Caller, *In) (message.Message, error)) func(context.Context, rest.Caller, *In) (message.Message, error) {
	return func(ctx context.Context, c rest.Caller, in *In) (message.Message, error) {
		found, err := serve(ctx, c, in)
		if err != nil {
			return found, err
		}
		names, err := h.CampaignCalls.Names(ctx, c.Merchant.ID, []ident.ID{found.CampaignID})
		found.CampaignName = names[found.CampaignID]
		return found, err
	}
}
