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
	batch, err := newBatch(ctx, s.ledger.DB, merchant, p.Terms)
	if err != nil && !errors.Is(err, route.ErrNone) {
		return forecast, err
	}
	batch.Campaign, batch.State = ident.Nothing, messaging.BatchOpen
	at := s.ledger.Now()
	if p.SendAt.After(at) {
		at = p.SendAt
	}
	state, err := s.loadSendState(ctx, &batch, at)
	if err != nil {
		return forecast, err
	}
	messages := make([]messaging.Message, len(recipients))
	for i, to := range recipients {
		messages[i] = ledger.NewMessage(state.plan.Wording, to, 0, at)
	}
	predictions, err := s.predict(ctx, merchant, state, messages)
	forecast = messaging.Forecast{Quote: quoteOf(&batch), WaitingFor: state.waitingFor(), Filings: state.uncertainFilings(), Balance: state.account.Balance}
	if err == nil && batch.IsMarketing() {
		forecast.Unheard, err = s.channels.Unheard(ctx, state.activeChannels())
	}
	for i, predicted := range predictions {
		parts := messages[i].Parts
		forecast.Results = append(forecast.Results, messaging.PreflightResult{Reason: predicted.Reason, Parts: parts, Unrecorded: predicted.unrecorded, Unwilling: predicted.optedOut})
		if !predicted.final {
			forecast.Reserve += batch.Tariff.Reserve.Times(parts)
		}
		if predicted.Reason == "" {
			forecast.Cost += state.plan.Price(predicted.routes).Times(parts)
		}
	}
	return forecast, err
}

func (state sendState) activeChannels() (channels []store.Channel) {
	for _, r := range state.plan.Routes {
		if !r.Inactive {
			channels = append(channels, *r.Channel)
		}
	}
	return channels
}

func (state sendState) uncertainFilings() (filings []messaging.ChannelFiling) {
	for _, r := range state.plan.Routes {
		if b := r.Binding; b != nil && !r.Inactive && b.Carriers.Doubtful() {
			filings = append(filings, messaging.ChannelFiling{ChannelID: r.ID, ChannelName: r.Name, Blocked: b.Carriers.Blocked(), Carriers: b.Carriers})
		}
	}
	return filings
}

// prediction is why a message would be left out, or else the ways that would take it.
type prediction struct {
	route.Refusal
	routes route.Set
	// final is set if it is left out for a reason that waiting does not cure.
	final                bool
	unrecorded, optedOut bool
}

// predict rules on messages that are not in the ledger yet.
func (s *Service) predict(ctx context.Context, merchant ident.Merchant, state sendState, messages []messaging.Message) ([]prediction, error) {
	candidates := make([]store.Candidate, len(messages))
	for i, m := range messages {
		candidates[i].Message = m
	}
	if err := s.ledger.ReadRecipientChecks(ctx, merchant, candidates); err != nil {
		return nil, err
	}
	predictions, waits := make([]prediction, len(messages)), state.waitingFor() != ""
	for i := range candidates {
		c, r := &candidates[i], &predictions[i]
		r.unrecorded = c.Checks.Unrecorded() && (state.checks.Promotional || state.checks.Kind == sms.Marketing)
		r.optedOut = c.Checks.Blocked != "" && !c.Checks.OnlyDeadNumber || c.Checks.Consent == optin.Refused
		if reason := cmp.Or(c.Reason, state.checks.CheckRecipient(&c.Checks).Reason); reason != "" {
			r.Reason, r.final = reason, reason != messaging.Capped || !waits
		} else {
			r.routes, r.Refusal = state.plan.RoutesFor(&c.Message)
			r.final = r.Reason != "" && !waits
		}
	}
	return predictions, nil
}
