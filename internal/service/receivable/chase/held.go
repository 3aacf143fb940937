package chase

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// HeldWork counts each merchant's digests that no channel has taken.
func (s *Service) HeldWork(ctx context.Context) (work []messaging.HeldWork, err error) {
	counts := map[ident.Merchant]int64{}
	for _, state := range []string{store.Queued, store.Sending, store.Waiting} {
		backlogs, err := store.Backlogs(ctx, s.deps.DB, state)
		if err != nil {
			return nil, err
		}
		for _, backlog := range backlogs {
			counts[backlog.Merchant] += backlog.Digests
		}
	}
	for merchant, count := range counts {
		work = append(work, messaging.HeldWork{Merchant: merchant, Kind: messaging.HeldDigests, Count: count})
	}
	return work, nil
}

// backlogs counts each merchant's digests in a state. It returns none while sending is on hold.
func (s *Service) backlogs(ctx context.Context, state string) ([]store.Backlog, error) {
	backlogs, err := store.Backlogs(ctx, s.deps.DB, state)
	if err != nil || len(backlogs) == 0 {
		return nil, err
	}
	if held, err := s.deps.Held(ctx); held || err != nil {
		return nil, err
	}
	return backlogs, nil
}
