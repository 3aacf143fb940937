package callback

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// maxReleasesPerCommit is small, since each held receipt takes statements of its own.
const maxReleasesPerCommit = 10

// MatchEarlyReceipts applies the recent receipts that arrived before the answers to their calls.
func (s *Service) MatchEarlyReceipts(ctx context.Context, within time.Duration) (more bool, err error) {
	if more, err := s.releaseReceipts(ctx, within); more || err != nil {
		return more, err
	}
	early, err := store.EarlyReceipts(ctx, s.ledger.DB, s.ledger.Now().Add(-within), receiptsPerCommit)
	if err != nil {
		return false, fmt.Errorf("list early receipts: %w", err)
	}
	byChannel := map[ident.ID][]provider.Receipt{}
	for _, receipt := range early {
		byChannel[receipt.Channel] = append(byChannel[receipt.Channel], receipt.Receipt)
	}
	for id, receipts := range byChannel {
		from, err := store.ChannelOfCallback(ctx, s.ledger.DB, id)
		if err != nil {
			return false, err
		}
		if err := s.addReceipts(ctx, from, receipts); err != nil {
			return false, err
		}
		names := xslices.Map(receipts, func(r provider.Receipt) string { return r.Reference })
		if err := store.DeleteMatchedReceipts(ctx, s.ledger.DB, from, names); err != nil {
			return false, fmt.Errorf("delete matched receipts: %w", err)
		}
	}
	return len(early) == receiptsPerCommit, nil
}

// releaseReceipts applies or drops the held receipts whose wait is over.
func (s *Service) releaseReceipts(ctx context.Context, within time.Duration) (more bool, err error) {
	decided, err := store.ReleasableReceipts(ctx, s.ledger.DB, s.ledger.Now().Add(-within), receiptsPerCommit)
	if err != nil {
		return false, err
	}
	for page := range slices.Chunk(decided, maxReleasesPerCommit) {
		if err := s.releasePage(ctx, page); err != nil {
			return false, err
		}
	}
	return len(decided) == receiptsPerCommit, nil
}

func (s *Service) releasePage(ctx context.Context, page []store.HeldReceipt) error {
	merchants := xslices.Map(page, func(r store.HeldReceipt) ident.Merchant { return r.Merchant })
	return s.ledger.WriteAll(ctx, merchants, func(tx *ledger.Tx) error {
		for _, held := range page {
			batch, err := tx.Batch(ctx, held.Merchant, held.Message.Batch)
			if err != nil {
				return err
			}
			if err := batch.ReleaseReceipt(ctx, held); err != nil {
				return err
			}
		}
		return nil
	})
}

// CleanUp matches the receipts that a stopped node left unmatched, and deletes expired references, unmatched receipts
// and digests of erased replies.
func (s *Service) CleanUp(ctx context.Context) (more bool, err error) {
	if more, err := s.MatchEarlyReceipts(ctx, referenceTTL); more || err != nil {
		return more, err
	}
	more, err = store.DeleteReferences(ctx, s.ledger.DB, s.ledger.Now().Add(-referenceTTL))
	moreUnmatched, unmatchedErr := store.DeleteUnmatchedReceipts(ctx, s.ledger.DB, s.ledger.Now().Add(-unmatchedTTL))
	return more || moreUnmatched, errors.Join(err, unmatchedErr, store.DeleteErasedReplies(ctx, s.ledger.DB, s.ledger.Now().Add(-erasedReplyTTL)))
}
