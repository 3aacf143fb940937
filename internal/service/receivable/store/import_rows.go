package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ReceivablesNumbered returns those of a book that have one of up to a few thousand numbers.
func ReceivablesNumbered(ctx context.Context, q db.Querier, merchant ident.Merchant, book string, numbers []string) ([]Receivable, error) {
	list, args := db.In(numbers, merchant, book)
	return db.All(ctx, q, receivableFields,
		"SELECT "+receivableColumns+" FROM receivables r WHERE r.merchant_id = ? AND r.book = ? AND r.number IN "+list, args...)
}

// UnsettledAmong returns those of up to a few thousand receivables that nothing has settled.
func UnsettledAmong(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID) ([]Receivable, error) {
	list, args := db.In(ids, merchant, date.Never)
	return db.All(ctx, q, receivableFields, // The + 0 keeps the planner off the index by date, which would read every open receivable.
		"SELECT "+receivableColumns+" FROM receivables r WHERE r.merchant_id = ? AND r.settled_on + 0 = ? AND r.id IN "+list, args...)
}

// BookCursor is a cursor in a book, in the order of numbers and instalments.
type BookCursor struct {
	ID                 ident.ID
	Number, Instalment string
}

// UnsettledAfter returns a page of a book's receivables that were invoiced by a date and that nothing has settled.
func UnsettledAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, book string, day date.Day, after BookCursor, limit int) ([]BookCursor, error) {
	return db.All(ctx, q, func(l *BookCursor) []any { return []any{&l.ID, &l.Number, &l.Instalment} },
		`SELECT id, number, instalment FROM receivables WHERE merchant_id = ? AND book = ? AND number >= ? AND (number > ? OR instalment > ?)
		AND settled_on + 0 = ? AND invoiced_on <= ? ORDER BY number, instalment LIMIT ?`,
		merchant, book, after.Number, after.Number, after.Instalment, date.Never, day, limit)
}

// NewestReceivable returns the greatest ID of a merchant's receivables, or zero.
func NewestReceivable(ctx context.Context, q db.Querier, merchant ident.Merchant) (ident.ID, error) {
	return db.Get[ident.ID](ctx, q, "SELECT COALESCE(MAX(id), 0) FROM receivables WHERE merchant_id = ?", merchant)
}

// AddBook lists a book that is new, so that what an import stores can be found even if that never ends.
func AddBook(ctx context.Context, tx *db.Tx, merchant ident.Merchant, book string, asOf date.Day) error {
	return tx.Insert(ctx, db.Insert{Table: "receivable_books", Columns: []string{"merchant_id", "book", "as_of"}, Keep: true}, merchant, book, asOf)
}

// ImportedPayment is a payment that a file implies, with its receivable.
type ImportedPayment struct {
	Receivable ident.ID
	Payment
}

// SaveImportedPayments adds or changes payments, and deletes those that have come to nothing.
func SaveImportedPayments(ctx context.Context, tx *db.Tx, merchant ident.Merchant, payments []ImportedPayment) error {
	columns := []string{"merchant_id", "receivable_id", "id", "paid_on", "amount", "imported"}
	var values []any
	for _, p := range payments {
		if p.Amount != 0 {
			values = append(values, merchant, p.Receivable, p.ID, p.PaidOn, p.Amount, true)
		} else if err := RemovePayment(ctx, tx, merchant, p.Receivable, p.ID); err != nil {
			return err
		}
	}
	return tx.Insert(ctx, db.Insert{Table: "receivable_payments", Columns: columns, Replace: columns[3:]}, values...)
}
