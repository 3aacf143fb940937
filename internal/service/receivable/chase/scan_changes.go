package chase

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// Changes are looked at once they have paused, so that a burst makes one digest, or at the latest after a while.
const quietFor, longestWait = 5 * time.Second, 40 * time.Second

// noticeChanges gives each merchant's changed receivables to a scan.
func (s *Service) noticeChanges(ctx context.Context) (bool, error) {
	all, err := store.UnscannedChanges(ctx, s.deps.DB)
	for _, changes := range all {
		err = errors.Join(err, s.notice(ctx, changes))
	}
	return false, err
}

func (s *Service) notice(ctx context.Context, changes store.Unscanned) error {
	now := s.deps.Clock()
	if seen, _ := s.firstSeen.LoadOrStore(changes.Merchant, now); now.Sub(changes.ChangedAt) < quietFor && now.Sub(seen.(time.Time)) < longestWait {
		return nil
	}
	if importing, err := store.Importing(ctx, s.deps.DB, changes.Merchant); importing || err != nil {
		return err
	}
	merchant, err := s.deps.Merchant(ctx, changes.Merchant)
	if err != nil {
		return err
	}
	s.firstSeen.Delete(changes.Merchant)
	defer s.scans.Notify()
	return s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		if taken, err := store.TakeChanges(ctx, tx, changes); !taken {
			return err
		}
		return store.AddScan(ctx, tx, store.Scan{
			Merchant: merchant.ID, ID: ident.New(), Date: merchant.Today(now), Cause: "change", AfterRevision: changes.After, CreatedAt: now, DueAt: now,
		})
	})
}
