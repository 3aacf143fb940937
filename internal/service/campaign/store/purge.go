package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// UsesAudiences reports whether a merchant has a launch or a statement under way that was begun before an ID was made.
func UsesAudiences(ctx context.Context, q db.Querier, merchant ident.Merchant, before ident.ID) (bool, error) {
	return db.Get[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM campaigns WHERE due_at > 0 AND merchant_id = ? AND batch_id BETWEEN 1 AND ?)
		OR EXISTS (SELECT 1 FROM statements WHERE due_at > 0 AND merchant_id = ? AND run < ?)`, merchant, before, merchant, before)
}

// DeleteStatementsShowing removes those of a merchant's ended statements whose stored findings pass a test.
func DeleteStatementsShowing(ctx context.Context, database *db.DB, merchant ident.Merchant, shows func(findings string) bool) error {
	var runs []ident.ID
	err := db.Each(ctx, database, func(row db.Row) error {
		var run ident.ID
		var findings string
		err := row.Scan(&run, &findings)
		if shows(findings) {
			runs = append(runs, run)
		}
		return err
	}, "SELECT run, findings FROM statements WHERE merchant_id = ? AND due_at = 0", merchant)
	for i := 0; i < len(runs) && err == nil; i++ {
		_, err = database.Exec(ctx, "DELETE FROM statements WHERE merchant_id = ? AND run = ?", merchant, runs[i])
	}
	return err
}
