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
func (s *Service) Notify(ctx context.Context, merchant ident.Merchant, channels []ident.ID, notifications ...messaging.Notification) ([]messaging.MessageID, error) {
	ids := make([]messaging.MessageID, len(notifications))
	return ids, s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) (err error) {
		for i := 0; i < len(notifications) && err == nil; i++ {
			ids[i], err = s.addNotification(ctx, tx, merchant, channels, notifications[i])
		}
		return err
	})
}

func (s *Service) addNotification(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, channels []ident.ID, notification messaging.Notification) (messaging.MessageID, error) {
	key := s.ledger.Keys.Digest("note key", notification.Key)
	if notification.Key != "" {
		if use, err := store.GetKeyUse(ctx, tx.SQL, merchant, key, tx.Now.Add(-idempotencyKeyTTL)); !errors.Is(err, db.ErrNoRows) {
			return use.Message, err
		}
	}
	ids, err := tx.AddNotifications(ctx, merchant, channels, store.NoticeLane, notification)
	if err != nil {
		return messaging.MessageID{}, err
	}
	if notification.Key != "" {
		err = store.SaveKeyUse(ctx, tx.SQL, merchant, key, store.KeyUse{BodyDigest: key, Message: ids[0]}, tx.Now)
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
		if err := store.ReadStatuses(ctx, s.ledger.DB, merchant, batch, wanted, found); err != nil {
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
	return s.ledger.WriteBatch(ctx, merchant, id.Batch, func(batch *ledger.Batch) error {
		m, found, err := batch.Message(ctx, id.Seq)
		if found && batch.Staff && m.State == messaging.Pending && m.Piece == 0 {
			batch.Drop(&m, messaging.Cancelled, messaging.Withdrawn, "")
		}
		return err
	})
}
