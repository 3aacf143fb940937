package callback

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// MatchEarlyReceipts applies receipts of a last stretch of time that came before the answers which gave their references.
func (s *Service) MatchEarlyReceipts(ctx context.Context, within time.Duration) (more bool, err error) {
	early, err := store.EarlyReceipts(ctx, s.keeper.DB, s.keeper.Now().Add(-within), receiptsPerCommit)
	byChannel := map[ident.ID][]provider.Receipt{}
	for _, receipt := range early {
		byChannel[receipt.Channel] = append(byChannel[receipt.Channel], receipt.Receipt)
	}
	for id, receipts := range byChannel {
		from, err := store.ChannelOfCallback(ctx, s.keeper.DB, id)
		if err != nil {
			return false, err
		}
		if err := s.addReceipts(ctx, from, receipts); err != nil {
			return false, err
		}
		names := page.Convert(receipts, func(r provider.Receipt) string { return r.Reference })
		if err := store.DeleteMatchedReceipts(ctx, s.keeper.DB, from, names); err != nil {
			return false, err
		}
	}
	return len(early) == receiptsPerCommit, err
}

// Tidy matches what a stopped node left unmatched, and removes the receipts and references that nobody will ask about.
func (s *Service) Tidy(ctx context.Context) (more bool, err error) {
	if more, err := s.MatchEarlyReceipts(ctx, referenceLifetime); more || err != nil {
		return more, err
	}
	more, err = store.DeleteReferences(ctx, s.keeper.DB, s.keeper.Now().Add(-referenceLifetime))
	return more, errors.Join(err, store.DeleteUnmatchedReceipts(ctx, s.keeper.DB, s.keeper.Now().Add(-unmatchedLifetime)))
}
