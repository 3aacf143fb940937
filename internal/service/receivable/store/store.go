// Package store is the receivable service's SQL.
package store

import (
	"context"
	"embed"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

//go:embed migrations
var migrations embed.FS

// Schema is the receivable service's tables.
var Schema = db.Schema{Service: "receivable", Migrations: migrations}

// Merchant is what the service needs to know about a merchant.
type Merchant struct {
	ID                               ident.Merchant
	Name, Timezone, Region, Currency string
	// FileEncoding is the encoding of the merchant's text files that are not Unicode.
	FileEncoding string
}

// Today is the merchant's business date.
func (m Merchant) Today(now time.Time) date.Day { return date.In(now, m.Timezone) }

// BeginChange must begin every transaction that changes a merchant's staff, debtors, receivables or payments. It serializes
// those transactions, and returns the new revision. Changed receivables must be given that revision, so that scans find
// them.
func BeginChange(ctx context.Context, tx *db.Tx, merchant ident.Merchant, now time.Time) (revision int64, err error) {
	insert := db.Insert{
		Table: "receivable_merchants", Columns: []string{"merchant_id", "revision", "changed_at"},
		Add: []string{"revision"}, Replace: []string{"changed_at"},
	}
	if err := tx.Insert(ctx, insert, merchant, 1, db.Millis(now)); err != nil {
		return 0, err
	}
	return db.Get[int64](ctx, tx, "SELECT revision FROM receivable_merchants WHERE merchant_id = ?", merchant)
}

// AdvanceBookDate records that a book was brought up to a date: an import's as_of, or else the day of the change.
func AdvanceBookDate(ctx context.Context, tx *db.Tx, merchant ident.Merchant, book string, asOf date.Day) error {
	insert := db.Insert{Table: "receivable_books", Columns: []string{"merchant_id", "book", "as_of"}, Greatest: []string{"as_of"}}
	return tx.Insert(ctx, insert, merchant, book, asOf)
}
