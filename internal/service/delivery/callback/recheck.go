package callback

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// At the slowest pace that a channel may set, a page takes a third of its lease.
	numbersPerPage, recheckLease = 20, time.Minute
	recheckAfterFailure          = 10 * time.Second
)

// Recheck asks by number for the replies that a pull may have lost, one page of those who were lately sent marketing on
// its account at a time. One node has a channel's recheck at a time, so its pace holds over all of them.
func (s *Service) Recheck(ctx context.Context) (more bool, err error) {
	if err := errors.Join(s.beginRechecks(ctx), s.noteLosses(ctx)); err != nil {
		return false, err
	}
	walk, err := store.DueRecheck(ctx, s.ledger.DB, s.ledger.Now())
	if err != nil {
		return false, db.OrElse(err, nil)
	}
	due, lease := walk.DueAt, s.ledger.Now().Add(recheckLease)
	walk.DueAt = lease
	if taken, err := store.UpdateRecheck(ctx, s.ledger.DB, walk, due); err != nil || !taken {
		return true, err
	}
	if err := s.recheckPage(ctx, &walk); err != nil {
		return false, err
	}
	_, err = store.UpdateRecheck(context.WithoutCancel(ctx), s.ledger.DB, walk, lease)
	return true, err
}

func (s *Service) beginRechecks(ctx context.Context) error {
	if wanted, err := store.WantedRechecks(ctx, s.ledger.DB, s.ledger.Now()); err != nil || len(wanted) == 0 {
		return err
	}
	return s.ledger.Write(ctx, store.Platform, func(tx *ledger.Tx) error {
		wanted, err := store.WantedRechecks(ctx, tx.SQL, tx.Now)
		for _, walk := range wanted {
			if err := store.BeginRecheck(ctx, tx.SQL, walk); err != nil {
				return err
			}
		}
		return err
	})
}

// recheckPage moves a walk past those whom it has asked about, and says when it goes on.
func (s *Service) recheckPage(ctx context.Context, walk *store.Recheck) error {
	account, err := s.accountOf(ctx, walk.Channel)
	if err != nil {
		return err
	}
	from, carriers := account[0], channel.IDs(account)
	finders := s.findersOf(account)
	if len(finders) == 0 || s.ledger.Now().Sub(walk.LostAt) > channel.RepliesComeFor { // The provider has forgotten them too.
		walk.DueAt = time.Time{}
		return nil
	}
	addressees, err := store.Addressees(ctx, s.ledger.DB, *walk, carriers, numbersPerPage)
	if err != nil {
		return err
	}
	asking, cancel := context.WithTimeout(ctx, recheckLease/2)
	defer cancel()
	for n, to := range addressees {
		haul := findReplies(asking, finders, to.Phone)
		if err := s.addFound(ctx, from, haul.Replies, phone.Number(to.Phone), walk.EmptiedAt); err != nil {
			return err
		}
		if haul.Code != "" && (n > 0 || ctx.Err() != nil) { // It may only have run out of time. A real fault comes again at once.
			walk.DueAt = s.ledger.Now()
			return nil
		}
		if walk.Health = after(walk.Health, haul.Code, s.ledger.Now()); haul.Code != "" {
			walk.DueAt = s.ledger.Now().Add(recheckAfterFailure)
			return nil
		}
		walk.NextSeq = to.Seq + 1
	}
	if walk.DueAt = s.ledger.Now(); len(addressees) == numbersPerPage {
		return nil
	}
	walk.NextSeq = 0
	walk.Batch, err = store.MarketingBatchBelow(ctx, s.ledger.DB, carriers, walk.Batch, walk.LostAt.Add(-channel.RepliesComeFor).Truncate(time.Hour))
	if walk.Batch == 0 {
		walk.DueAt = time.Time{}
	}
	return err
}

// findersOf puts the live channels first, since a deleted one's key is likely to be revoked.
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

// findReplies asks with each until one is answered, since not every key may ask. If none is, the fault is the first's.
func findReplies(ctx context.Context, finders []provider.ReplyFinder, number string) (failed provider.PullResult) {
	for _, finder := range finders {
		haul := finder.FindReplies(ctx, number)
		if haul.Code == "" {
			return haul
		}
		failed.Code = cmp.Or(failed.Code, haul.Code)
	}
	return failed
}
