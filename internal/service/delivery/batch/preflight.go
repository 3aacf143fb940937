package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Preflight runs a page of recipients through the rendering, the checks and the routing of a launch, and writes nothing.
func (s *Service) Preflight(ctx context.Context, merchant ident.Merchant, request messaging.PreflightRequest, recipients []sms.Recipient) (messaging.PreflightPage, error) {
	batch, err := newBatch(ctx, s.ledger.DB, merchant, request.SendOptions)
	if err != nil && !errors.Is(err, route.ErrNone) {
		return messaging.PreflightPage{}, err
	}
	batch.State = messaging.BatchOpen
	at := s.ledger.Now()
	if request.SendAt.After(at) {
		at = request.SendAt
	}
	state, err := s.loadSendState(ctx, &batch, at)
	if err != nil {
		return messaging.PreflightPage{}, err
	}
	messages := make([]messaging.Message, len(recipients))
	for i, to := range recipients {
		messages[i] = ledger.NewMessage(state.plan.Wording, to, 0, at)
	}
	predictions, err := s.predict(ctx, merchant, state, messages)
	if err != nil {
		return messaging.PreflightPage{}, err
	}

	result := messaging.PreflightPage{Quote: quoteOf(&batch), WaitingFor: state.waitingFor(), Filings: state.uncertainFilings(), Balance: state.account.Balance}
	if batch.IsMarketing() {
		result.WithoutReplies, err = s.channels.WithoutReplies(ctx, state.activeChannels())
		if err != nil {
			return messaging.PreflightPage{}, fmt.Errorf("check which channels receive replies: %w", err)
		}
	}
	for i, predicted := range predictions {
		parts := messages[i].Parts
		result.Results = append(result.Results, messaging.PreflightResult{
			Reason: predicted.Reason, Parts: parts, Unrecorded: predicted.unrecorded, OptedOut: predicted.optedOut,
		})
		if !predicted.final {
			result.Reserve += batch.Tariff.Reserve.Times(parts)
		}
		if predicted.Reason == "" {
			result.Cost += state.plan.Price(predicted.routes).Times(parts)
		}
	}
	return result, nil
}

// prediction is the reason why a message would be suppressed, or else the routes that would take it.
type prediction struct {
	route.Refusal
	routes route.Set
	// final is set if the message counts as suppressed whenever the batch is sent. A cap or the routes may change while
	// a batch waits, so their refusals are final only if it can be sent at once.
	final                bool
	unrecorded, optedOut bool
}

// predict runs the recipients' checks and the routing on messages that are not in the ledger yet.
func (s *Service) predict(ctx context.Context, merchant ident.Merchant, state sendState, messages []messaging.Message) ([]prediction, error) {
	candidates := make([]store.Candidate, len(messages))
	for i, m := range messages {
		candidates[i].Message = m
	}
	if err := s.ledger.ReadRecipientChecks(ctx, merchant, candidates); err != nil {
		return nil, err
	}
	batchWaits := state.waitingFor() != ""
	promotional := state.checks.Promotional || state.checks.Template == sms.Marketing
	predictions := make([]prediction, len(messages))
	for i := range candidates {
		c, p := &candidates[i], &predictions[i]
		p.unrecorded = promotional && c.Checks.Unrecorded()
		p.optedOut = c.Checks.Blocked != "" && !c.Checks.OnlyDeadNumber || c.Checks.Consent == optin.Refused
		if reason := cmp.Or(c.Reason, state.checks.CheckRecipient(&c.Checks).Reason); reason != "" {
			p.Reason = reason
			p.final = reason != messaging.Capped || !batchWaits
			continue
		}
		p.routes, p.Refusal = state.plan.RoutesFor(&c.Message)
		p.final = p.Reason != "" && !batchWaits
	}
	return predictions, nil
}
