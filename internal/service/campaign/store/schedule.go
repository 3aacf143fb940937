package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// CopyOfRun returns the campaign that a run of a recurring job has made.
func CopyOfRun(ctx context.Context, q db.Querier, merchant ident.Merchant, run ident.ID) (ident.ID, error) {
	return db.Get[ident.ID](ctx, q, "SELECT campaign_id FROM campaign_repeats WHERE merchant_id = ? AND run_id = ?", merchant, run)
}

// AddRepeat records the campaign that a run has made. A second call for the same run fails as a duplicate.
func AddRepeat(ctx context.Context, tx *db.Tx, merchant ident.Merchant, run, made ident.ID) error {
	return tx.Insert(ctx, db.Insert{Table: "campaign_repeats", Columns: []string{"merchant_id", "run_id", "campaign_id"}}, merchant, run, made)
}

// ScheduledOr returns a merchant's scheduled campaigns, and those with the given IDs, oldest first.
func ScheduledOr(ctx context.Context, q db.Querier, merchant ident.Merchant, others []ident.ID) ([]Campaign, error) {
	list, args := db.In(append(others, 0), merchant, Scheduled)
	return campaigns.All(ctx, q, "WHERE merchant_id = ? AND (state = ? OR id IN "+list+") ORDER BY id", args...)
}

// ServiceNoticeDrafts returns a merchant's draft service notices that use a template.
func ServiceNoticeDrafts(ctx context.Context, q db.Querier, merchant ident.Merchant, template ident.ID) ([]Campaign, error) {
	return campaigns.All(ctx, q, "WHERE merchant_id = ? AND template_id = ? AND service_notice AND state = ? ORDER BY id",
		merchant, template, Draft)
}

// Stalled returns every merchant's campaigns that were due, or began to be prepared, before a time and still wait.
func Stalled(ctx context.Context, q db.Querier, before time.Time) ([]Campaign, error) {
	return campaigns.All(ctx, q, "WHERE state = ? AND send_at < ? OR state = ? AND started_at < ?",
		Scheduled, db.Millis(before), Preparing, db.Millis(before))
}

// Failures returns every merchant's campaigns that failed with the given code, or failed since the given time.
func Failures(ctx context.Context, q db.Querier, code string, since time.Time) ([]Campaign, error) {
	return campaigns.All(ctx, q, "WHERE state = ? AND (INSTR(failure, ?) > 0 OR ended_at >= ?)",
		Failed, `"code":"`+code+`"`, db.Millis(since))
}
