package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// HourlyTotal is one running total, with its batch's merchant and campaign.
type HourlyTotal struct {
	Merchant ident.Merchant
	Campaign ident.ID
	Sandbox  bool
	Bucket
	Amount
}

// inHours is a condition on a table t that is indexed by merchant and hour. Going through the accounts lets that index
// serve AllMerchants too.
func inHours(merchant ident.Merchant, first, last time.Time) (where string, args []any) {
	where, args = "t.hour BETWEEN ? AND ? AND t.merchant_id ", []any{first.UnixMilli(), last.UnixMilli()}
	if merchant == AllMerchants {
		return where + "IN (SELECT merchant_id FROM accounts) ", args
	}
	return where + "= ? ", append(args, merchant)
}

// EachTotal visits the running totals of one merchant or of AllMerchants, from one hour to another.
func EachTotal(ctx context.Context, q db.Querier, merchant ident.Merchant, first, last time.Time, visit func(*HourlyTotal)) error {
	where, args := inHours(merchant, first, last)
	return eachTotal(ctx, q, visit,
		"FROM totals t CROSS JOIN batches b ON b.id = t.batch_id WHERE t.messages > 0 AND NOT "+isNotification+" AND "+where+launched, args...)
}

// eachTotal takes the rest of a query, in which t is a table of totals and b that of their batches.
func eachTotal(ctx context.Context, q db.Querier, visit func(*HourlyTotal), from string, args ...any) error {
	var t HourlyTotal
	fields := []any{&t.Merchant, &t.Campaign, &t.Sandbox, &t.Hour, &t.Channel, &t.State, &t.Reason, &t.Code, &t.Messages, &t.Parts}
	return db.Each(ctx, q, func(row db.Row) error {
		if err := row.Scan(fields...); err != nil {
			return err
		}
		visit(&t)
		return nil
	}, "SELECT t.merchant_id, "+campaignID+", b.sandbox, t.hour, t.channel_id, t.state, t.reason, t.code, t.messages, t.parts "+from, args...)
}

// HourlyOptOuts is how many numbers opted out in one hour.
type HourlyOptOuts struct{ Hour, OptOuts int64 }

// OptOuts returns the opt-outs of one merchant or of AllMerchants, from one hour to another.
func OptOuts(ctx context.Context, q db.Querier, merchant ident.Merchant, first, last time.Time) ([]HourlyOptOuts, error) {
	where, args := inHours(merchant, first, last)
	return db.All(ctx, q, func(o *HourlyOptOuts) []any { return []any{&o.Hour, &o.OptOuts} },
		"SELECT t.hour, SUM(t.opt_outs) FROM opt_out_totals t WHERE "+where+"GROUP BY t.hour", args...)
}

// CountOptOuts adds to a merchant's count of opt-outs in an hour.
func CountOptOuts(ctx context.Context, tx *db.Tx, merchant ident.Merchant, count int, at time.Time) error {
	columns := []string{"merchant_id", "hour", "opt_outs"}
	return tx.QueueInsert(ctx, db.Insert{Table: "opt_out_totals", Columns: columns, Add: columns[2:]}, merchant, db.Millis(at.Truncate(time.Hour)), count)
}
