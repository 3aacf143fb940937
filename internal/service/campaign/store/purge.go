package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// UsesAudiences reports whether a merchant has a launch or a preflight in progress that began before the given ID was made.
func UsesAudiences(ctx context.Context, q db.Querier, merchant ident.Merchant, before ident.ID) (bool, error) {
	return db.Get[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM campaigns WHERE due_at > 0 AND merchant_id = ? AND batch_id BETWEEN 1 AND ?)
		OR EXISTS (SELECT 1 FROM statements WHERE due_at > 0 AND merchant_id = ? AND run < ?)`, merchant, before, merchant, before)
}

// DeletePreflightsMatching removes a merchant's ended preflights whose findings, as stored JSON, match.
func DeletePreflightsMatching(ctx context.Context, database *db.DB, merchant ident.Merchant, matches func(findings string) bool) error {
	var runs []ident.ID
	err := db.Each(ctx, database, func(row db.Row) error {
		var run ident.ID
		var findings string
		err := row.Scan(&run, &findings)
		if matches(findings) {
			runs = append(runs, run)
		}
		return err
	}, "SELECT run, findings FROM statements WHERE merchant_id = ? AND due_at = 0", merchant)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if _, err := database.Exec(ctx, "DELETE FROM statements WHERE merchant_id = ? AND run = ?", merchant, run); err != nil {
			return err
		}
	}
	return nil
}
