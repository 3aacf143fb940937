package consent

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	upgradeRetryInterval = 2 * time.Second
	repliesPerRead       = 1000
)

// RunUpgrade lifts the hold that an upgrade puts on marketing, once the refusals that were stored before it have taken
// effect. It returns at once if there is no such hold.
func (s *Service) RunUpgrade(ctx context.Context, log *slog.Logger) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	loop.Run(ctx, log, "apply stored refusals", upgradeRetryInterval, nil, func(ctx context.Context) (bool, error) {
		more, err := s.upgrade(ctx)
		if !more && err == nil {
			done()
		}
		return more, err
	})
}

func (s *Service) upgrade(ctx context.Context) (more bool, err error) {
	holds, err := store.AllHolds(ctx, s.ledger.DB)
	if err != nil || !slices.ContainsFunc(holds, func(h store.Hold) bool { return h.Cause == policy.ConsentHold }) {
		return false, err
	}
	if more, err := s.customers.Upgrade(ctx); more || err != nil {
		return more, err
	}
	if err := s.rereadReplies(ctx); err != nil {
		return false, fmt.Errorf("reread replies: %w", err)
	}
	return false, s.ledger.DB.Write(ctx, func(tx *db.Tx) error { return store.RemoveHolds(ctx, tx, store.AllMerchants, policy.ConsentHold) })
}

// rereadReplies finds the refusals that an earlier release took for ordinary replies, and marks them as unclear. A
// person must settle them, since their senders may have agreed again since.
func (s *Service) rereadReplies(ctx context.Context) error {
	var last store.Reply
	for {
		replies, err := store.RepliesAfter(ctx, s.ledger.DB, last, repliesPerRead)
		if err != nil || len(replies) == 0 {
			return err
		}
		last = replies[len(replies)-1]
		for _, reply := range replies {
			if reply.OptOut || reply.Merchant == store.Platform || !strings.HasPrefix(reply.Phone, "+") || sms.IntentOf(reply.Text) != sms.OptOut {
				continue
			}
			if err := s.ledger.Write(ctx, reply.Merchant, func(tx *ledger.Tx) error { return s.holdUnlessOptedOut(ctx, tx, reply) }); err != nil {
				return err
			}
		}
	}
}

func (s *Service) holdUnlessOptedOut(ctx context.Context, tx *ledger.Tx, reply store.Reply) error {
	if optedOut, err := tx.HasOptedOut(ctx, reply.Merchant, phone.Number(reply.Phone)); err != nil || optedOut {
		return err
	}
	return store.MarkUnclear(ctx, tx.SQL, reply)
}
