package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Contact is when a merchant last wrote to a number through one of the platform's channels.
type Contact struct {
	Phone    string
	Channel  ident.ID
	Merchant ident.Merchant
	// WrittenAt is the time of the last message, and MarketedAt that of the last marketing message, or zero.
	WrittenAt, MarketedAt time.Time
}

var contactColumns = []string{"phone", "channel_id", "merchant_id", "written_at", "marketed_at"}

// SaveContacts stores contacts. For an existing one it keeps the later of each time.
func SaveContacts(ctx context.Context, tx *db.Tx, contacts []Contact) error {
	rows := make([]any, 0, len(contacts)*len(contactColumns))
	for _, c := range contacts {
		rows = append(rows, c.Phone, int64(c.Channel), int64(c.Merchant), db.Millis(c.WrittenAt), db.Millis(c.MarketedAt))
	}
	return tx.QueueInsert(ctx, db.Insert{Table: "contacts", Columns: contactColumns, Greatest: contactColumns[3:]}, rows...)
}

// Contacts returns every merchant who has written to a number on a channel, the latest first.
func Contacts(ctx context.Context, q db.Querier, channel ident.ID, number phone.Number) ([]Contact, error) {
	return db.All(ctx, q, func(c *Contact) []any {
		return []any{&c.Phone, &c.Channel, &c.Merchant, db.Time(&c.WrittenAt), db.Time(&c.MarketedAt)}
	}, "SELECT "+joined(contactColumns)+" FROM contacts WHERE phone = ? AND channel_id = ? ORDER BY written_at DESC", number, channel)
}

// AddStrike counts a report that a number is dead, and returns how many it has had since it was last reached.
func AddStrike(ctx context.Context, tx *db.Tx, merchant ident.Merchant, number phone.Number) (int64, error) {
	columns := []string{"merchant_id", "phone", "strikes"}
	if err := tx.QueueInsert(ctx, db.Insert{Table: "dead_numbers", Columns: columns, Add: columns[2:]}, merchant, number, 1); err != nil {
		return 0, err
	}
	return db.Get[int64](ctx, tx, "SELECT strikes FROM dead_numbers WHERE merchant_id = ? AND phone = ?", merchant, number)
}

// ClearStrikes deletes the strikes of some numbers.
func ClearStrikes(ctx context.Context, tx *db.Tx, merchant ident.Merchant, phones []string) error {
	return inChunks(phones, []any{merchant}, func(list string, args []any) error {
		return tx.Queue(ctx, "DELETE FROM dead_numbers WHERE merchant_id = ? AND phone IN "+list, args...)
	})
}
