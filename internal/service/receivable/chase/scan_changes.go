package chase

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// Changes are scanned once they have paused for debounceInterval, so that a burst makes one digest, or at the latest
// after maxDebounceDelay.
const debounceInterval, maxDebounceDelay = 5 * time.Second, 40 * time.Second

// scheduleChangeScans adds a scan for each merchant whose receivables have changed.
func (s *Service) scheduleChangeScans(ctx context.Context) (bool, error) {
	all, err := store.UnscannedChanges(ctx, s.deps.DB)
	for _, changes := range all {
		err = errors.Join(err, s.scheduleChangeScan(ctx, changes))
	}
	return false, err
}

func (s *Service) scheduleChangeScan(ctx context.Context, changes store.Unscanned) error {
	now := s.deps.Clock()
	seen, _ := s.firstSeen.LoadOrStore(changes.Merchant, now)
	if now.Sub(changes.ChangedAt) < debounceInterval && now.Sub(seen.(time.Time)) < maxDebounceDelay {
		return nil
	}
	if importing, err := store.Importing(ctx, s.deps.DB, changes.Merchant); importing || err != nil {
		return err
	}
	merchant, err := s.deps.Merchant(ctx, changes.Merchant)
	if err != nil {
		return fmt.Errorf("load merchant: %w", err)
	}
	s.firstSeen.Delete(changes.Merchant)
	defer s.scans.Notify()
	return s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		if taken, err := store.ClaimChanges(ctx, tx, changes); !taken {
			return err
		}
		return store.AddScan(ctx, tx, store.Scan{
			Merchant: merchant.ID, ID: ident.New(), Date: merchant.Today(now), Cause: "change", AfterRevision: changes.After, CreatedAt: now, DueAt: now,
		})
	})
}
