package api

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

var (
	errTwoPeople = problem.Define(problem.Invalid, "phone_and_customer", "give a phone number or a customer, not both", "手机号和客户只能指定其一")
	errBlindText = problem.Define(problem.Forbidden, "text_search_forbidden",
		"only those who may see phone numbers can search by text, since it could spell out a masked one", "按内容搜索可能推出被隐藏的号码，因此需要查看完整手机号的权限")
	errLastDigits   = problem.Define(problem.Invalid, "invalid_last_digits", "give the last 4 or more digits of the number", "请输入号码末尾的至少 4 位数字")
	errHiddenDigits = problem.Define(problem.Forbidden, "whole_phone_required",
		"give the last %d digits or the whole number; only those who may see phone numbers can search by more of one",
		"请输入后 %d 位或完整号码；无权查看手机号时不能按更多位数搜索")
)

// digitsShown is how many of its last digits a masked number shows.
const digitsShown = 4

func blindText(field string) error {
	return errBlindText.New().At(field).WithHint("it needs the scope %s", access.ReadPhones)
}

// EndingIn narrows a list to the numbers that end in some digits.
type EndingIn struct {
	LastDigits string `query:"last_digits" maxLength:"32" doc:"What the number ends in: 4 digits, or with the scope phones:read more."`
}

// lastDigits returns "" if the input gives none.
func (c caller) lastDigits(in EndingIn) (string, error) {
	switch digits := phone.Part(in.LastDigits); {
	case digits == "" && in.LastDigits != "":
		return "", errLastDigits.New().At("last_digits")
	case len(digits) > digitsShown && !c.Scopes.Has(access.ReadPhones):
		return "", errHiddenDigits.New(digitsShown).At("last_digits")
	default:
		return digits, nil
	}
}

// OfPerson narrows a list to one number. Someone who sees only masked numbers names it by its customer.
type OfPerson struct {
	Phone      string `query:"phone" doc:"In any spelling."`
	CustomerID textID `query:"customer_id" doc:"Stands for that customer's phone."`
}

// numberOf returns "" if the input names nobody.
func (s *server) numberOf(ctx context.Context, c caller, in OfPerson) (phone.Number, error) {
	switch {
	case in.CustomerID == "":
		return c.optionalPhone(in.Phone)
	case in.Phone != "":
		return "", errTwoPeople.New().At("customer_id")
	}
	return s.CustomerCalls.PhoneOf(ctx, c.Merchant.ID, in.CustomerID.id())
}

// numberInBody is numberOf where an unknown customer is bad input.
func (s *server) numberInBody(ctx context.Context, c caller, in OfPerson) (phone.Number, error) {
	number, err := s.numberOf(ctx, c, in)
	if in.CustomerID != "" {
		err = problem.In("customer_id", err)
	}
	return number, err
}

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
	CampaignID textID           `query:"campaign_id"`
	ChannelID  textID           `query:"channel_id" doc:"The channel that it last went to."`
	Staff      bool             `query:"staff" doc:"List the notes to staff and webhooks, instead of the SMS."`
	Reason     messaging.Reason `query:"reason" maxLength:"32"`
	From       string           `query:"from" maxLength:"64" doc:"The earliest at. With no offset it is in the merchant's zone."`
	To         string           `query:"to" maxLength:"64" doc:"Only those whose at is before this."`
	Text       string           `query:"text" maxLength:"500" doc:"A part of the text, exactly. It needs campaign_id, phone, last_digits or customer_id, and the scope phones:read."`
}

func (s *server) listMessages(ctx context.Context, c caller, in *logQuery) (page.Of[message.Message], error) {
	return s.searchLog(ctx, c, in, s.Delivery.Messages.List)
}

// logReader reads the live log or the archived one.
type logReader func(context.Context, ident.Merchant, message.Filter, page.Request) (page.Of[message.Message], error)

func (s *server) searchLog(ctx context.Context, c caller, in *logQuery, read logReader) (listed page.Of[message.Message], err error) {
	filter, err := s.logFilter(ctx, c, in.InLog)
	if err != nil {
		return listed, err
	}
	if listed, err = read(ctx, c.Merchant.ID, filter, in.Request); err != nil {
		return listed, err
	}
	return listed, s.addCampaignNames(ctx, c, listed.Items)
}

func (s *server) logFilter(ctx context.Context, c caller, in InLog) (message.Filter, error) {
	if in.Text != "" && !c.Scopes.Has(access.ReadPhones) {
		return message.Filter{}, blindText("text")
	}
	digits, err := c.lastDigits(in.EndingIn)
	if err != nil {
		return message.Filter{}, err
	}
	number, err := s.numberOf(ctx, c, in.OfPerson)
	if err == nil && in.CampaignID != "" {
		_, err = s.CampaignCalls.Get(ctx, c.Merchant.ID, in.CampaignID.id())
	}
	from, badFrom := date.ParseTime(in.From, c.Merchant.Timezone)
	to, badTo := date.ParseTime(in.To, c.Merchant.Timezone)
	return message.Filter{
		Phone: number, LastDigits: digits, Campaign: in.CampaignID.id(), Channel: in.ChannelID.id(), State: messaging.ParseState(in.State),
		Reason: in.Reason, From: from, To: to, Text: in.Text, Staff: in.Staff,
	}, errors.Join(err, problem.In("from", badFrom), problem.In("to", badTo))
}

func (s *server) addCampaignNames(ctx context.Context, c caller, messages []message.Message) error {
	names, err := s.CampaignCalls.Names(ctx, c.Merchant.ID, xslices.Map(messages, func(m message.Message) ident.ID { return m.CampaignID }))
	for i, m := range messages {
		messages[i].CampaignName = names[m.CampaignID]
	}
	return err
}

// named completes a route that answers with one message of the log.
func named[In any](s *server, serve func(context.Context, caller, *In) (message.Message, error)) func(context.Context, caller, *In) (message.Message, error) {
	return func(ctx context.Context, c caller, in *In) (message.Message, error) {
		found, err := serve(ctx, c, in)
		if err != nil {
			return found, err
		}
		names, err := s.CampaignCalls.Names(ctx, c.Merchant.ID, []ident.ID{found.CampaignID})
		found.CampaignName = names[found.CampaignID]
		return found, err
	}
}
