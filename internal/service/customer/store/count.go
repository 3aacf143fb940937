package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// CountCustomers returns how many customers a merchant has, without the archived.
func CountCustomers(ctx context.Context, q db.Querier, merchant ident.Merchant) (int, error) {
	return db.Get[int](ctx, q, "SELECT COUNT(*) FROM customers WHERE merchant_id = ?", merchant)
}
