package message

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Notify adds notifications to the ledger, which try the merchant's channels in the given order. For a notification
// whose key was used in the last 24 hours, it returns the ID of that earlier message.
func (s *Service) Notify(ctx context.Context, merchant ident.Merchant, channels []ident.ID, notifications ...messaging.Notification) ([]messaging.MessageID, error) {
	ids := make([]messaging.MessageID, len(notifications))
	digests := make([][]byte, len(notifications))
	for i, notification := range notifications {
		if notification.Key != "" {
			digests[i] = s.ledger.Keys.Digest("note key", notification.Key)
		}
	}
	return ids, s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		keys := &idempotencyKeys{merchant: merchant}
		keys.want(digests...)
		if err := keys.read(ctx, tx); err != nil {
			return err
		}
		for i, notification := range notifications {
			use, used := keys.find(digests[i])
			if !used {
				added, err := tx.AddNotifications(ctx, merchant, channels, notification)
				if err != nil {
					return err
				}
				use = store.KeyUse{KeyDigest: digests[i], BodyDigest: digests[i], Message: added[0]}
				keys.use(use)
			}
			ids[i] = use.Message
		}
		return keys.save(ctx, tx)
	})
}

// Statuses returns the statuses of some messages, in the same order. A message that has left the ledger has the zero
// status.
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

// Withdraw cancels a notification, unless it or a piece of it has been sent or is being sent.
func (s *Service) Withdraw(ctx context.Context, merchant ident.Merchant, id messaging.MessageID) error {
	return s.ledger.WriteBatch(ctx, merchant, id.Batch, func(batch *ledger.Batch) error {
		m, found, err := batch.Message(ctx, id.Seq)
		if found && batch.Traits().Notification && m.State == messaging.Pending && m.Piece == 0 {
			batch.Drop(&m, messaging.Cancelled, messaging.Withdrawn, "")
		}
		return err
	})
}
