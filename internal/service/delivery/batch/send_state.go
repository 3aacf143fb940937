package batch

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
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
	states, err := s.loadSendStates(ctx, batch.Merchant, []store.Batch{*batch}, at)
	if err != nil {
		return sendState{}, err
	}
	return states[0], nil
}

// loadSendStates returns the state of each of a merchant's batches, with as few statements for many as for one.
func (s *Service) loadSendStates(ctx context.Context, merchant ident.Merchant, batches []store.Batch, at time.Time) ([]sendState, error) {
	account, err := store.GetAccount(ctx, s.ledger.DB, merchant)
	if err != nil {
		return nil, fmt.Errorf("read account: %w", err)
	}
	holds, err := store.HoldsByBatch(ctx, s.ledger.DB, merchant, batches)
	if err != nil {
		return nil, fmt.Errorf("read holds: %w", err)
	}
	channels, err := store.Channels(ctx, s.ledger.DB, merchant)
	if err != nil {
		return nil, fmt.Errorf("read channels: %w", err)
	}
	versions := xslices.Map(batches, func(b store.Batch) ident.ID { return b.Version.ID })
	bindings, err := store.BindingsByVersion(ctx, s.ledger.DB, merchant, versions)
	if err != nil {
		return nil, fmt.Errorf("read bindings: %w", err)
	}
	states := make([]sendState, len(batches))
	for i := range batches {
		batch, state := &batches[i], &states[i]
		state.account = account
		state.checks = ledger.BatchChecks(batch, &state.account, holds[batch.ID], at)
		state.plan, err = route.Options{Channels: channels, Bindings: bindings[batch.Version.ID]}.Plan(s.channels.Sender, batch)
		if err != nil {
			return nil, err
		}
	}
	return states, nil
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
