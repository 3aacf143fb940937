package callback

import (
	"cmp"
	"context"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// SuspectOpenPulls is for a node that starts, before it sends. A pull that is still open may be the one that it died
// in. If it is another node's, that node closes it in a moment.
func (s *Service) SuspectOpenPulls(ctx context.Context) error {
	if err := store.MarkAllPullsSuspect(ctx, s.ledger.DB); err != nil {
		return err
	}
	return s.noteLosses(ctx)
}

// noteLosses gives a RecheckState to the channels of each account that may have lost replies, and takes it from the
// rest. One that has it keeps its time, so that loss after loss holds marketing no longer than one.
func (s *Service) noteLosses(ctx context.Context) error {
	noted, err := store.RecheckedChannels(ctx, s.ledger.DB) // First, or a loss that another node has just noted would be taken back.
	if err != nil {
		return err
	}
	now := s.ledger.Now()
	losses, err := store.Losses(ctx, s.ledger.DB, now)
	if err != nil {
		return err
	}
	have, want := map[ident.ID]store.RecheckState{}, map[ident.ID]store.RecheckState{}
	for _, c := range noted {
		have[c.ID], want[c.ID] = c.Recheck, store.RecheckState{}
	}
	for _, loss := range losses {
		account, err := s.accountOf(ctx, loss.Channel)
		if err != nil {
			return err
		}
		for _, c := range account {
			want[c.ID] = store.RecheckState{Since: cmp.Or(have[c.ID].Since, now), FailureCode: cmp.Or(want[c.ID].FailureCode, loss.FailureCode)}
		}
	}
	for id, state := range want {
		if state != have[id] && err == nil {
			err = store.SaveRecheckState(ctx, s.ledger.DB, id, state)
		}
	}
	return err
}
