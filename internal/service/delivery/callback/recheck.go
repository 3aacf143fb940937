package callback

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// At the lowest rate that a channel may set, a page takes a third of its lease.
	numbersPerPage    = 20
	recheckLease      = time.Minute
	recheckRetryDelay = 10 * time.Second
)

// Recheck asks a provider, number by number, for the replies that a pull may have lost. Each call covers one page of
// the numbers that were recently sent marketing on the account. Only one node at a time runs a channel's recheck, so
// its rate limit holds across nodes.
func (s *Service) Recheck(ctx context.Context) (more bool, err error) {
	if err := errors.Join(s.beginRechecks(ctx), s.updateRecheckStates(ctx)); err != nil {
		return false, err
	}
	recheck, err := store.DueRecheck(ctx, s.ledger.DB, s.ledger.Now())
	if err != nil {
		return false, db.OrElse(err, nil)
	}
	due := recheck.DueAt
	lease := s.ledger.Now().Add(recheckLease)
	recheck.DueAt = lease
	if taken, err := store.UpdateRecheck(ctx, s.ledger.DB, recheck, due); err != nil || !taken {
		return true, err
	}
	if err := s.recheckPage(ctx, &recheck); err != nil {
		return false, fmt.Errorf("recheck a page: %w", err)
	}
	_, err = store.UpdateRecheck(context.WithoutCancel(ctx), s.ledger.DB, recheck, lease)
	return true, err
}

func (s *Service) beginRechecks(ctx context.Context) error {
	if wanted, err := store.WantedRechecks(ctx, s.ledger.DB, s.ledger.Now()); err != nil || len(wanted) == 0 {
		return err
	}
	return s.ledger.Write(ctx, store.Platform, func(tx *ledger.Tx) error {
		wanted, err := store.WantedRechecks(ctx, tx.SQL, tx.Now)
		if err != nil {
			return err
		}
		for _, recheck := range wanted {
			if err := store.BeginRecheck(ctx, tx.SQL, recheck); err != nil {
				return err
			}
		}
		return nil
	})
}

// recheckPage asks about one page of numbers, advances the cursor past them, and sets when the recheck is next due.
func (s *Service) recheckPage(ctx context.Context, recheck *store.Recheck) error {
	account, err := s.accountOf(ctx, recheck.Channel)
	if err != nil {
		return err
	}
	channelIDs := channel.IDs(account)
	finders := s.findersOf(account)
	// After ReplyWindow the provider does not keep the replies either.
	if len(finders) == 0 || s.ledger.Now().Sub(recheck.LostAt) > channel.ReplyWindow {
		recheck.DueAt = time.Time{}
		return nil
	}
	addressees, err := store.Addressees(ctx, s.ledger.DB, *recheck, channelIDs, numbersPerPage)
	if err != nil {
		return fmt.Errorf("list the recipients: %w", err)
	}
	callCtx, cancel := context.WithTimeout(ctx, recheckLease/2)
	defer cancel()
	for n, to := range addressees {
		result := findReplies(callCtx, finders, to.Phone)
		if err := s.addRecovered(ctx, account, result.Replies, phone.Number(to.Phone), recheck.EmptiedAt); err != nil {
			return fmt.Errorf("store recovered replies: %w", err)
		}
		// The page may only have run out of time. A real fault recurs on the first call of the next page.
		if result.Code != "" && (n > 0 || ctx.Err() != nil) {
			recheck.DueAt = s.ledger.Now()
			return nil
		}
		recheck.Health = nextHealth(recheck.Health, result.Code, s.ledger.Now())
		if result.Code != "" {
			recheck.DueAt = s.ledger.Now().Add(recheckRetryDelay)
			return nil
		}
		recheck.NextSeq = to.Seq + 1
	}
	recheck.DueAt = s.ledger.Now()
	if len(addressees) == numbersPerPage {
		return nil
	}
	recheck.NextSeq = 0
	recheck.Batch, err = store.MarketingBatchBelow(ctx, s.ledger.DB, channelIDs, recheck.Batch, recheck.LostAt.Add(-channel.ReplyWindow).Truncate(time.Hour))
	if recheck.Batch == 0 {
		recheck.DueAt = time.Time{}
	}
	return err
}

// findersOf returns the account's adapters that can find replies. Live channels come first, since a deleted channel's
// key is likely to be revoked.
func (s *Service) findersOf(account []store.Channel) []provider.ReplyFinder {
	var live, deleted []provider.ReplyFinder
	for _, c := range account {
		sender, _ := s.channels.Sender(c)
		if finder, finds := sender.(provider.ReplyFinder); finds && c.Deleted {
			deleted = append(deleted, finder)
		} else if finds {
			live = append(live, finder)
		}
	}
	return append(live, deleted...)
}

// findReplies tries each finder until one succeeds, since not every key has the permission. If all fail, it returns the
// first one's code.
func findReplies(ctx context.Context, finders []provider.ReplyFinder, number string) (failed provider.PullResult) {
	for _, finder := range finders {
		result := finder.FindReplies(ctx, number)
		if result.Code == "" {
			return result
		}
		failed.Code = cmp.Or(failed.Code, result.Code)
	}
	return failed
}
