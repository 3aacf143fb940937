package deliveryapi

import (
	"context"
	"fmt"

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

// StateFilter selects the messages in one state.
type StateFilter struct {
	State string `query:"state" enum:"pending,sending,accepted,delivered,undelivered,failed,unknown,suppressed,cancelled"`
}

type listMessagesInput struct {
	page.Request
	MessageFilter
}

// MessageFilter selects messages.
type MessageFilter struct {
	PersonFilter
	LastDigitsFilter
	StateFilter
	CampaignID rest.TextID      `query:"campaign_id"`
	ChannelID  rest.TextID      `query:"channel_id" doc:"The channel that it last went to."`
	Staff      bool             `query:"staff" doc:"List the notes to staff and webhooks, instead of the SMS."`
	Reason     messaging.Reason `query:"reason" maxLength:"32"`
	From       string           `query:"from" maxLength:"64" doc:"The earliest at. With no offset it is in the merchant's zone."`
	To         string           `query:"to" maxLength:"64" doc:"Only those whose at is before this."`
	Text       string           `query:"text" maxLength:"500" doc:"A part of the text, exactly. It needs campaign_id, phone, last_digits or customer_id, and the scope phones:read."`
}

func (h *handlers) listMessages(ctx context.Context, c rest.Caller, in *listMessagesInput) (page.Of[message.Message], error) {
	return h.searchLog(ctx, c, in, h.Delivery.Messages.List)
}

// listFunc lists messages from the live log or from the archive.
type listFunc func(context.Context, ident.Merchant, message.Filter, page.Request) (page.Of[message.Message], error)

func (h *handlers) searchLog(ctx context.Context, c rest.Caller, in *listMessagesInput, list listFunc) (page.Of[message.Message], error) {
	filter, err := h.parseMessageFilter(ctx, c, in.MessageFilter)
	if err != nil {
		return page.Of[message.Message]{}, err
	}
	listed, err := list(ctx, c.Merchant.ID, filter, in.Request)
	if err != nil {
		return page.Of[message.Message]{}, err
	}
	if err := h.addCampaignNames(ctx, c, listed.Items); err != nil {
		return page.Of[message.Message]{}, err
	}
	return listed, nil
}

func (h *handlers) parseMessageFilter(ctx context.Context, c rest.Caller, in MessageFilter) (message.Filter, error) {
	if in.Text != "" && !c.Scopes.Has(access.ReadPhones) {
		return message.Filter{}, rest.TextSearchForbidden("text")
	}
	number, digits, err := h.parseNumberFilter(ctx, c, NumberFilter{in.PersonFilter, in.LastDigitsFilter})
	if err != nil {
		return message.Filter{}, err
	}
	if in.CampaignID != "" { // An unknown campaign is an error, and not an empty list.
		if _, err := h.CampaignCalls.Get(ctx, c.Merchant.ID, in.CampaignID.Parse()); err != nil {
			return message.Filter{}, err
		}
	}
	from, err := date.ParseTime(in.From, c.Merchant.Timezone)
	if err != nil {
		return message.Filter{}, problem.In("from", err)
	}
	to, err := date.ParseTime(in.To, c.Merchant.Timezone)
	if err != nil {
		return message.Filter{}, problem.In("to", err)
	}
	return message.Filter{
		Phone: number, LastDigits: digits, Campaign: in.CampaignID.Parse(), Channel: in.ChannelID.Parse(), State: messaging.ParseState(in.State),
		Reason: in.Reason, From: from, To: to, Text: in.Text, Staff: in.Staff,
	}, nil
}

func (h *handlers) addCampaignNames(ctx context.Context, c rest.Caller, messages []message.Message) error {
	ids := xslices.Map(messages, func(m message.Message) ident.ID { return m.CampaignID })
	names, err := h.CampaignCalls.Names(ctx, c.Merchant.ID, ids)
	if err != nil {
		return fmt.Errorf("get campaign names: %w", err)
	}
	for i, m := range messages {
		messages[i].CampaignName = names[m.CampaignID]
	}
	return nil
}

// withCampaignName adds the campaign's name to the message that a handler returns.
func withCampaignName[In any](h *handlers, handle rest.Handler[In, message.Message]) rest.Handler[In, message.Message] {
	return func(ctx context.Context, c rest.Caller, in *In) (message.Message, error) {
		found, err := handle(ctx, c, in)
		if err != nil {
			return found, err
		}
		names, err := h.CampaignCalls.Names(ctx, c.Merchant.ID, []ident.ID{found.CampaignID})
		found.CampaignName = names[found.CampaignID]
		return found, err
	}
}
