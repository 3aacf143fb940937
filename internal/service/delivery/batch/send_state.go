package batch

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// sendState is what the dispatcher would find if it served a batch. It is read without locks.
type sendState struct {
	account store.Account
	checks  *policy.Batch
	plan    *route.Plan
}

func (s *Service) loadSendState(ctx context.Context, batch *store.Batch, at time.Time) (sendState, error) {
	account, err := store.GetAccount(ctx, s.ledger.DB, batch.Merchant)
	if err != nil {
		return sendState{}, fmt.Errorf("read account: %w", err)
	}
	checks, err := ledger.ReadBatchChecks(ctx, s.ledger.DB, batch, &account, at)
	if err != nil {
		return sendState{}, err
	}
	channels, err := store.Channels(ctx, s.ledger.DB, batch.Merchant)
	if err != nil {
		return sendState{}, fmt.Errorf("read channels: %w", err)
	}
	plan, err := route.NewPlan(ctx, s.ledger.DB, s.channels.Sender, channels, batch)
	if err != nil {
		return sendState{}, err
	}
	return sendState{account: account, checks: checks, plan: plan}, nil
}

// waitingFor returns why nothing would be sent, or "".
func (state sendState) waitingFor() messaging.Reason {
	if verdict := state.checks.Check(); verdict.Waits() {
		return verdict.Reason
	}
	if !state.plan.HasActiveRoute() {
		return messaging.NoChannel
	}
	if state.plan.AwaitsRecheck(state.checks.Now) {
		return messaging.Rechecking
	}
	return ""
}

// failingChannels returns the active channels if all of them are failing, and otherwise nil.
func (state sendState) failingChannels() (failing []messaging.FailingChannel) {
	for _, r := range state.plan.Routes {
		switch {
		case r.Inactive:
		case r.FailingSince.IsZero():
			return nil
		default:
			failing = append(failing, messaging.FailingChannel{ID: r.ID, Name: r.Name, FailureCode: r.FailureCode, FailingSince: r.FailingSince})
		}
	}
	return failing
}

func (state sendState) activeChannels() (channels []store.Channel) {
	for _, r := range state.plan.Routes {
		if !r.Inactive {
			channels = append(channels, *r.Channel)
		}
	}
	return channels
}

// uncertainFilings returns the active channels on which a carrier blocks the signature, or its filing is unknown.
func (state sendState) uncertainFilings() (filings []messaging.ChannelFiling) {
	for _, r := range state.plan.Routes {
		if b := r.Binding; b != nil && !r.Inactive && b.Carriers.MayBeBlocked() {
			filings = append(filings, messaging.ChannelFiling{ChannelID: r.ID, ChannelName: r.Name, Blocked: b.Carriers.Blocked(), Carriers: b.Carriers})
		}
	}
	return filings
}
