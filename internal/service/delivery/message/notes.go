package message

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Notify enters notes to staff, which try the merchant's channels in the given order. A note whose key was used before
// gives that message again.
func (s *Service) Notify(ctx context.Context, merchant ident.Merchant, channels []ident.ID, notes ...messaging.Note) ([]messaging.MessageID, error) {
	ids := make([]messaging.MessageID, len(notes))
	return ids, s.keeper.Write(ctx, merchant, func(b *ledger.Books) (err error) {
		for i := 0; i < len(notes) && err == nil; i++ {
			ids[i], err = s.enterNote(ctx, b, merchant, channels, notes[i])
		}
		return err
	})
}

func (s *Service) enterNote(ctx context.Context, b *ledger.Books, merchant ident.Merchant, channels []ident.ID, note messaging.Note) (messaging.MessageID, error) {
	key := s.keeper.Keys.Digest("note key", note.Key)
	if note.Key != "" {
		if use, err := store.GetKeyUse(ctx, b.Tx, merchant, key, b.Now.Add(-keyLifetime)); !errors.Is(err, db.ErrNoRows) {
			return use.Message, err
		}
	}
	ids, err := b.Post(ctx, merchant, channels, store.NoticeLane, note)
	if err != nil {
		return messaging.MessageID{}, err
	}
	if note.Key != "" {
		err = store.SaveKeyUse(ctx, b.Tx, merchant, key, store.KeyUse{BodyDigest: key, Message: ids[0]}, b.Now)
	}
	return ids[0], err
}

// Statuses returns how some messages stand, in their order. One that is no longer in the ledger has no state.
func (s *Service) Statuses(ctx context.Context, merchant ident.Merchant, ids []messaging.MessageID) ([]messaging.Status, error) {
	seqs := map[ident.ID][]int64{}
	for _, id := range ids {
		seqs[id.Batch] = append(seqs[id.Batch], id.Seq)
	}
	found := map[messaging.MessageID]messaging.Status{}
	for batch, wanted := range seqs {
		if err := store.ReadStatuses(ctx, s.keeper.DB, merchant, batch, wanted, found); err != nil {
			return nil, err
		}
	}
	statuses := make([]messaging.Status, len(ids))
	for i, id := range ids {
		statuses[i] = found[id]
	}
	return statuses, nil
}

// Withdraw cancels a note, unless it or a piece of it has gone or is on its way.
func (s *Service) Withdraw(ctx context.Context, merchant ident.Merchant, id messaging.MessageID) error {
	return s.keeper.WriteBatch(ctx, merchant, id.Batch, func(batch *ledger.Batch) error {
		m, found, err := batch.Message(ctx, id.Seq)
		if found && batch.Staff && m.State == messaging.Pending && m.Piece == 0 {
			batch.Drop(&m, messaging.Cancelled, messaging.Withdrawn, "")
		}
		return err
	})
}
