// Package archive moves old batches out of the ledger, and eventually deletes their messages.
//
// One transaction, under the merchant's lock, takes a batch and its totals out of the ledger. From then on no receipt
// or resend can find it. Its messages follow one page per transaction, and a search reads both tables meanwhile. So
// after a crash at any step every message is found exactly once, and the next step continues from there.
package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// pageSize limits the messages in one transaction, since sending waits for it. A test batch always fits in one page.
const pageSize = 2000

// Archived is the event that tells a campaign that its batch is in the archive.
const Archived outbox.Topic[Notice] = "batch.archived.v1"

// Notice names an archived batch of a campaign.
type Notice struct {
	Merchant ident.Merchant `json:"merchant"`
	Campaign ident.ID       `json:"campaign"`
	Batch    ident.ID       `json:"batch"`
}

// Service archives batches and expires their messages.
type Service struct {
	ledger *ledger.Ledger
	live   *batch.Service
}

// New returns the service.
func New(ledger *ledger.Ledger, live *batch.Service) *Service {
	return &Service{ledger: ledger, live: live}
}

// Move archives one page of the batches that have been idle since a time. It finishes a partly moved batch before it
// starts the next one after an ID, and returns the ID to continue from.
func (s *Service) Move(ctx context.Context, after ident.ID, since time.Time) (next ident.ID, more bool, err error) {
	moving, err := store.NextMoving(ctx, s.ledger.DB)
	if err == nil {
		return after, true, s.ledger.Write(ctx, moving.Merchant, func(tx *ledger.Tx) error { return store.MovePage(ctx, tx.SQL, moving.Batch, pageSize) })
	}
	if !errors.Is(err, db.ErrNoRows) {
		return after, false, fmt.Errorf("find a partly moved batch: %w", err)
	}
	idle, err := store.NextIdleBatch(ctx, s.ledger.DB, after, since)
	if err != nil {
		return after, false, db.OrElse(err, nil)
	}
	return idle.Batch, true, db.OrElse(s.archiveBatch(ctx, idle, since), nil) // Another node may have archived it.
}

// archiveBatch takes a batch out of the ledger. If the batch changes meanwhile, it is left for the next run.
func (s *Service) archiveBatch(ctx context.Context, ref store.BatchRef, since time.Time) error {
	stored, err := store.GetBatch(ctx, s.ledger.DB, ref.Merchant, ref.Batch)
	if err != nil {
		return fmt.Errorf("read the batch: %w", err)
	}
	totals, err := store.Totals(ctx, s.ledger.DB, &stored)
	if err != nil {
		return fmt.Errorf("read the totals: %w", err)
	}
	progress, err := s.live.Progress(ctx, stored.Merchant, []ident.ID{stored.ID})
	if err != nil {
		return fmt.Errorf("read the progress: %w", err)
	}
	return s.ledger.Write(ctx, stored.Merchant, func(tx *ledger.Tx) error {
		if idle, err := store.IsIdle(ctx, tx.SQL, &stored, since); err != nil || !idle {
			return err
		}
		if current, err := store.Totals(ctx, tx.SQL, &stored); err != nil || !slices.Equal(current, totals) {
			return err
		}
		// A discarded batch has no messages, and was kept only to refuse late calls.
		if stored.State != messaging.BatchDiscarded {
			if err := s.addToArchive(ctx, tx.SQL, &stored, progress[0]); err != nil {
				return err
			}
		}
		return store.DeleteBatch(ctx, tx.SQL, &stored)
	})
}

// addToArchive stores a batch's summary, notifies its campaign, and moves the first page of its messages.
func (s *Service) addToArchive(ctx context.Context, tx *db.Tx, b *store.Batch, progress messaging.Progress) error {
	if err := store.ArchiveBatch(ctx, tx, b, progress); err != nil {
		return fmt.Errorf("save the summary: %w", err)
	}
	if err := s.ledger.Index.Retire(ctx, tx, ident.ID(b.Merchant), b.ID); err != nil {
		return fmt.Errorf("retire the batch from the search index: %w", err)
	}
	if b.Campaign() != 0 {
		if _, err := Archived.Put(ctx, s.ledger.Outbox, tx, Notice{Merchant: b.Merchant, Campaign: b.Campaign(), Batch: b.ID}); err != nil {
			return fmt.Errorf("notify the campaign: %w", err)
		}
	}
	return store.MovePage(ctx, tx, b.ID, pageSize)
}

// Expire deletes one page of the archived messages whose batch ended before a time. Counts and statistics stay.
func (s *Service) Expire(ctx context.Context, before time.Time) (more bool, err error) {
	expired, err := store.OldestKept(ctx, s.ledger.DB, before)
	if err != nil {
		return false, db.OrElse(err, nil)
	}
	// The indexer has yet to save this batch's archived messages.
	if _, err := s.ledger.Index.Retired(ctx, expired.Batch); !errors.Is(err, db.ErrNoRows) {
		return false, err
	}
	return true, s.ledger.Write(ctx, expired.Merchant, func(tx *ledger.Tx) error { return store.DeletePage(ctx, tx.SQL, expired, pageSize) })
}

// RecentContacts returns the numbers, out of at most a few hundred, that have replied or been sent an SMS since a time,
// or have an SMS waiting.
func (s *Service) RecentContacts(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, since time.Time) (found []phone.Number, err error) {
	err = s.ledger.DB.Snapshot(ctx, func(q db.Querier) error {
		found, err = store.RecentlyContacted(ctx, q, merchant, numbers, since)
		return err
	})
	return slices.Compact(slices.Sorted(slices.Values(found))), err
}
