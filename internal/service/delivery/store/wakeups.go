package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Wake makes every node look again at the waiting batches of a merchant, or of AllMerchants. Each change that may end
// such a wait calls it.
func Wake(ctx context.Context, tx *db.Tx, merchant ident.Merchant) error {
	columns := []string{"merchant_id", "change_id"}
	return tx.QueueInsert(ctx, db.Insert{Table: "wakeups", Columns: columns, Replace: columns[1:]}, merchant, ident.New())
}

// Wakeups returns the ID of each merchant's latest Wake, if that was since a time.
func Wakeups(ctx context.Context, q db.Querier, since time.Time) (map[ident.Merchant]ident.ID, error) {
	latest := map[ident.Merchant]ident.ID{}
	return latest, db.Each(ctx, q, func(row db.Row) error {
		var merchant ident.Merchant
		var change ident.ID
		err := row.Scan(&merchant, &change)
		latest[merchant] = change
		return err
	}, "SELECT merchant_id, change_id FROM wakeups WHERE change_id >= ?", ident.FirstAt(since))
}
