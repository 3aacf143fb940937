package batch

import (
	"cmp"
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Forecast puts a page of recipients through the rendering, the checks and the routing of a launch, and writes nothing.
func (s *Service) Forecast(ctx context.Context, merchant ident.Merchant, p messaging.PreflightRequest, recipients []sms.Recipient) (forecast messaging.Forecast, err error) {
	batch, err := batchOn(ctx, s.ledger.DB, merchant, p.Terms)
	if err != nil && !errors.Is(err, route.ErrNone) {
		return forecast, err
	}
	batch.Campaign, batch.State = ident.Nothing, messaging.BatchOpen
	at := s.ledger.Now()
	if p.SendAt.After(at) {
		at = p.SendAt
	}
	outlook, err := s.outlookOf(ctx, &batch, at)
	if err != nil {
		return forecast, err
	}
	messages := make([]messaging.Message, len(recipients))
	for i, to := range recipients {
		messages[i] = ledger.NewMessage(outlook.plan.Wording, to, 0, at)
	}
	rulings, err := s.judge(ctx, merchant, outlook, messages)
	forecast = messaging.Forecast{Quote: quoteOf(&batch), WaitingFor: outlook.waitingFor(), Filings: outlook.doubtfulFilings(), Balance: outlook.account.Balance}
	if err == nil && batch.Markets() {
		forecast.Unheard, err = s.channels.Unheard(ctx, outlook.openChannels())
	}
	for i, ruling := range rulings {
		parts := messages[i].Parts
		forecast.Results = append(forecast.Results, messaging.PreflightResult{Reason: ruling.Reason, Parts: parts, Unrecorded: ruling.unrecorded, Unwilling: ruling.unwilling})
		if !ruling.final {
			forecast.Reserve += batch.Tariff.Reserve.Times(parts)
		}
		if ruling.Reason == "" {
			forecast.Cost += outlook.plan.Price(ruling.ways).Times(parts)
		}
	}
	return forecast, err
}

func (o outlook) openChannels() (channels []store.Channel) {
	for _, way := range o.plan.Ways {
		if !way.Off {
			channels = append(channels, *way.Channel)
		}
	}
	return channels
}

func (o outlook) doubtfulFilings() (filings []messaging.ChannelFiling) {
	for _, way := range o.plan.Ways {
		if b := way.Binding; b != nil && !way.Off && b.Carriers.Doubtful() {
			filings = append(filings, messaging.ChannelFiling{ChannelID: way.ID, ChannelName: way.Name, Blocked: b.Carriers.Blocked(), Carriers: b.Carriers})
		}
	}
	return filings
}

// ruling is why a message would be left out, or else the ways that would take it.
type ruling struct {
	route.Refusal
	ways route.Set
	// final is set if it is left out for a reason that waiting does not cure.
	final                 bool
	unrecorded, unwilling bool
}

// judge rules on messages that are not in the ledger yet.
func (s *Service) judge(ctx context.Context, merchant ident.Merchant, o outlook, messages []messaging.Message) ([]ruling, error) {
	candidates := make([]store.Candidate, len(messages))
	for i, m := range messages {
		candidates[i].Message = m
	}
	if err := s.ledger.ReadChecks(ctx, merchant, candidates); err != nil {
		return nil, err
	}
	rulings, waits := make([]ruling, len(messages)), o.waitingFor() != ""
	for i := range candidates {
		c, r := &candidates[i], &rulings[i]
		r.unrecorded = c.Checks.Unrecorded() && (o.facts.Promotional || o.facts.Kind == sms.Marketing)
		r.unwilling = c.Checks.Blocked != "" && !c.Checks.OnlyResting || c.Checks.Consent == optin.Refused
		if reason := cmp.Or(c.Reason, o.facts.CheckRecipient(&c.Checks).Reason); reason != "" {
			r.Reason, r.final = reason, reason != messaging.Capped || !waits
		} else {
			r.ways, r.Refusal = o.plan.For(&c.Message)
			r.final = r.Reason != "" && !waits
		}
	}
	return rulings, nil
}
