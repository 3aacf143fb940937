package ledger

import (
	"cmp"
	"context"
	"encoding/base64"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// A notification's personal part has a link that acts in its reader's name, so the ledger and its backups hold it
// encrypted. Stored data depends on both of these texts.
const (
	personalSealContext = "personal part of a note"
	personalPrefix      = "sealed:"
)

// AddNotifications adds notes to staff to a locked merchant's ledger, and returns their IDs. Each will try the channels
// in the given order.
func (tx *Tx) AddNotifications(ctx context.Context, merchant ident.Merchant, channels []ident.ID, notifications ...messaging.Notification) ([]messaging.MessageID, error) {
	batch, err := tx.DailyBatch(ctx, store.Batch{Merchant: merchant, Kind: policy.StaffBatch, Channels: channels, Timezone: "UTC"})
	if err != nil {
		return nil, err
	}
	return batch.addNotifications(ctx, notifications)
}

func (b *Batch) addNotifications(ctx context.Context, notifications []messaging.Notification) ([]messaging.MessageID, error) {
	messages := make([]messaging.Message, len(notifications))
	ids := make([]messaging.MessageID, len(notifications))
	for i, notification := range notifications {
		messages[i] = messaging.Message{
			Seq:       b.NewSeq(),
			Recipient: notification.Recipient,
			Values:    b.Tx.sealedValues(notification),
			TraceID:   cmp.Or(notification.TraceID, trace.ID(ctx)),
			ExpiresAt: notification.ExpiresAt,
			Status:    messaging.Status{State: messaging.Pending, At: b.Tx.Now},
		}
		ids[i] = b.idOf(&messages[i])
	}
	return ids, b.Add(messages...)
}

// sealedValues returns a notification's values as they are stored, with the personal part encrypted in an extra last
// value.
func (tx *Tx) sealedValues(notification messaging.Notification) []string {
	if notification.Personal == "" {
		return notification.Values()
	}
	sealed := tx.ledger.Keys.Seal(personalSealContext, []byte(notification.Personal))
	notification.Personal = ""
	return append(notification.Values(), personalPrefix+base64.RawStdEncoding.EncodeToString(sealed))
}

// UnsealNotification returns the notification in a message, with its personal part decrypted. A personal part that is
// damaged is left out, so that the rest can still be sent.
func (l *Ledger) UnsealNotification(m *messaging.Message) messaging.Notification {
	notification := m.Notification()
	if len(m.Values) == 0 {
		return notification
	}
	if text, isSealed := strings.CutPrefix(m.Values[len(m.Values)-1], personalPrefix); isSealed {
		sealed, _ := base64.RawStdEncoding.DecodeString(text)
		personal, _ := l.Keys.Unseal(personalSealContext, sealed)
		notification.Personal = string(personal)
	}
	return notification
}
