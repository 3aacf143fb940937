package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ActiveMerchants returns the merchants that have signed in, used a key or made a change since a time, the latest first.
func ActiveMerchants(ctx context.Context, q db.Querier, since time.Time, limit int) ([]ident.Merchant, error) {
	return db.All(ctx, q, db.Column[ident.Merchant], `SELECT merchant_id FROM (
			SELECT merchant_id, signed_in_at AS active_at FROM users
			UNION ALL SELECT merchant_id, last_used_at FROM api_keys
			UNION ALL SELECT m.id, (SELECT a.at FROM audit_entries a WHERE a.merchant_id = m.id ORDER BY a.id DESC LIMIT 1) FROM merchants m
		) activity WHERE active_at >= ? GROUP BY merchant_id ORDER BY MAX(active_at) DESC LIMIT ?`, db.Millis(since), limit)
}
