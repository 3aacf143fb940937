package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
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

// selectContacts includes the messages that are still sending, since a reply may come before the answer to their call is
// recorded. They may yet be refused, so they have no time of writing, and count as older than any other. It is one
// statement, so it finds a message that is recorded meanwhile in one place or the other.
var selectContacts = "SELECT " + joined(contactColumns) + ` FROM contacts WHERE phone = ? AND channel_id = ?
	UNION ALL SELECT r.recipient, c.channel_id, c.merchant_id, 0, CASE WHEN v.kind = ? OR b.promotional THEN m.status_at ELSE 0 END
	FROM ` + claimedMessages + ` CROSS JOIN batches b ON b.id = c.batch_id CROSS JOIN template_versions v ON v.id = b.version_id
	WHERE r.recipient = ? AND ` + isSendingOn

const (
	// claimedMessages joins the claims c with their batches' messages m, through the index of the recipients r.
	claimedMessages = "claims c CROSS JOIN messages r ON r.batch_id = c.batch_id CROSS JOIN messages m ON m.batch_id = r.batch_id AND m.seq = r.seq"
	// isSendingOn is the condition that m belongs to c. Its arguments are the channel and the state sending.
	isSendingOn = "c.channel_id = ? AND m.state = ? AND m.channel_id = c.channel_id AND m.status_at = c.marked_at"
)

// Contacts returns every merchant who has written, or is writing, to a number on a channel. One may be listed twice.
func Contacts(ctx context.Context, q db.Querier, channel ident.ID, number phone.Number) ([]Contact, error) {
	return db.All(ctx, q, func(c *Contact) []any {
		return []any{&c.Phone, &c.Channel, &c.Merchant, db.Time(&c.WrittenAt), db.Time(&c.MarketedAt)}
	}, selectContacts, number, channel, sms.Marketing, number, channel, messaging.Sending)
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
