package store

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ConsentStatuses returns the stored consent of some numbers. It leaves out those that have none.
func ConsentStatuses(ctx context.Context, q db.Querier, merchant ident.Merchant, phones []string) ([]optin.Update, error) {
	return ofPhones(ctx, q, func(u *optin.Update) []any { return []any{(*string)(&u.Phone), (*string)(&u.Status), &u.Revision} },
		"SELECT phone, status, revision FROM consent_statuses WHERE merchant_id = ? AND ", merchant, phones)
}

// ofPhones completes a query with a condition on some phones, and runs it. For many numbers it first checks whether any
// row lies in their range, which for a page of an import is seldom so.
func ofPhones[T any](ctx context.Context, q db.Querier, fields func(*T) []any, query string, merchant ident.Merchant, phones []string) ([]T, error) {
	const many = 64
	if len(phones) >= many {
		first, err := db.All(ctx, q, fields, query+"phone BETWEEN ? AND ? LIMIT 1", merchant, slices.Min(phones), slices.Max(phones))
		if len(first) == 0 {
			return nil, err
		}
	}
	return allIn(ctx, q, fields, query+"phone IN ", phones, merchant)
}

// SaveConsentStatuses replaces some numbers' consent.
func SaveConsentStatuses(ctx context.Context, tx *db.Tx, merchant ident.Merchant, updates []optin.Update) error {
	var (
		rows       []any
		unrecorded []string
	)
	for _, u := range updates {
		if u.Status == optin.Unrecorded {
			unrecorded = append(unrecorded, string(u.Phone))
		} else {
			rows = append(rows, int64(merchant), string(u.Phone), string(u.Status), int64(u.Revision))
		}
	}
	columns := []string{"merchant_id", "phone", "status", "revision"}
	if err := tx.QueueInsert(ctx, db.Insert{Table: "consent_statuses", Columns: columns, Replace: columns[2:], Whole: true}, rows...); err != nil {
		return err
	}
	return inChunks(unrecorded, []any{merchant}, func(list string, args []any) error {
		return tx.Queue(ctx, "DELETE FROM consent_statuses WHERE merchant_id = ? AND phone IN "+list, args...)
	})
}

// ReceiptTimes returns when some messages had their last receipts, for those of which that is known. It reads the archive
// second, so that a message which is archived meanwhile is not missed.
func ReceiptTimes(ctx context.Context, q db.Querier, ids []messaging.MessageID) (map[messaging.MessageID]time.Time, error) {
	times := map[messaging.MessageID]time.Time{}
	for _, table := range []string{"messages", "archived_messages"} {
		err := forMessageIDs(ids, func(idsTable string, args []any) error {
			return db.Each(ctx, q, func(row db.Row) error {
				var id messaging.MessageID
				var at time.Time
				err := row.Scan(&id.Batch, &id.Seq, db.Time(&at))
				times[id] = at
				return err
			}, "SELECT m.batch_id, m.seq, m.receipt_at FROM "+idsTable+" CROSS JOIN "+table+
				" m ON m.batch_id = ids.batch_id AND m.seq = ids.seq WHERE m.receipt_at > 0", args...)
		})
		if err != nil {
			return nil, err
		}
	}
	return times, nil
}
