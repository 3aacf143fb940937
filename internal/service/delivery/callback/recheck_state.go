package callback

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// SuspectOpenPulls marks every open pull as suspect. A node calls it at its start, before it sends, because it may have
// died during one of them. A pull that belongs to a live node is closed by that node shortly.
func (s *Service) SuspectOpenPulls(ctx context.Context) error {
	if err := store.MarkAllPullsSuspect(ctx, s.ledger.DB); err != nil {
		return fmt.Errorf("mark open pulls as suspect: %w", err)
	}
	return s.updateRecheckStates(ctx)
}

// updateRecheckStates sets a RecheckState on the channels of each account that may have lost replies, and clears it on
// all others. An existing state keeps its start time, so a run of losses holds marketing no longer than a single loss.
func (s *Service) updateRecheckStates(ctx context.Context) error {
	// This is read first. Otherwise a state that another node has just set would be cleared.
	marked, err := store.RecheckedChannels(ctx, s.ledger.DB)
	if err != nil {
		return fmt.Errorf("list the channels under recheck: %w", err)
	}
	now := s.ledger.Now()
	pending, err := store.PendingRechecks(ctx, s.ledger.DB, now)
	if err != nil {
		return fmt.Errorf("list pending rechecks: %w", err)
	}
	have, want := map[ident.ID]store.RecheckState{}, map[ident.ID]store.RecheckState{}
	for _, c := range marked {
		have[c.ID] = c.Recheck
		want[c.ID] = store.RecheckState{}
	}
	for _, recheck := range pending {
		account, err := s.accountOf(ctx, recheck.Channel)
		if err != nil {
			return err
		}
		for _, c := range account {
			want[c.ID] = store.RecheckState{Since: cmp.Or(have[c.ID].Since, now), FailureCode: cmp.Or(want[c.ID].FailureCode, recheck.FailureCode)}
		}
	}
	for id, state := range want {
		if state == have[id] {
			continue
		}
		if err := store.SaveRecheckState(ctx, s.ledger.DB, id, state); err != nil {
			return fmt.Errorf("save the recheck state: %w", err)
		}
	}
	return nil
}
