package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// DebtorByID returns one debtor.
func DebtorByID(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Debtor, error) {
	return db.One(ctx, q, debtorFields, "SELECT "+debtorColumns+" FROM debtors WHERE merchant_id = ? AND id = ?", merchant, id)
}

// MarkDebtorChanged marks a debtor's receivables that are not settled by a date as changed.
func MarkDebtorChanged(ctx context.Context, tx *db.Tx, merchant ident.Merchant, debtor ident.ID, today date.Day, revision int64) error {
	_, err := tx.Exec(ctx, "UPDATE receivables SET revision = ? WHERE merchant_id = ? AND debtor_id = ? AND settled_on > ?",
		revision, merchant, debtor, today)
	return err
}

// FindByKey returns the ID of the receivable that has r's book, number and instalment, or zero.
func FindByKey(ctx context.Context, q db.Querier, merchant ident.Merchant, r Receivable) (ident.ID, error) {
	id, err := db.Get[ident.ID](ctx, q, "SELECT id FROM receivables WHERE merchant_id = ? AND book = ? AND number = ? AND instalment = ?",
		merchant, r.Book, r.Number, r.Instalment)
	return id, db.OrElse(err, nil)
}

// RecordPayment adds one payment.
func RecordPayment(ctx context.Context, tx *db.Tx, merchant ident.Merchant, receivable ident.ID, p Payment) error {
	columns := []string{"merchant_id", "receivable_id", "id", "paid_on", "amount", "imported", "reference"}
	return tx.Insert(ctx, db.Insert{Table: "receivable_payments", Columns: columns}, merchant, receivable, p.ID, p.PaidOn, p.Amount, p.Imported, p.Reference)
}

// RemovePayment deletes one payment.
func RemovePayment(ctx context.Context, tx *db.Tx, merchant ident.Merchant, receivable, id ident.ID) error {
	_, err := tx.Exec(ctx, "DELETE FROM receivable_payments WHERE merchant_id = ? AND receivable_id = ? AND id = ?", merchant, receivable, id)
	return err
}

// RemoveReceivable deletes a receivable and its payments.
func RemoveReceivable(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error {
	if _, err := tx.Exec(ctx, "DELETE FROM receivable_payments WHERE merchant_id = ? AND receivable_id = ?", merchant, id); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, "DELETE FROM receivables WHERE merchant_id = ? AND id = ?", merchant, id)
	return err
}

// DeleteBookIfEmpty drops a book that holds nothing, which would otherwise grow stale for ever.
func DeleteBookIfEmpty(ctx context.Context, tx *db.Tx, merchant ident.Merchant, book string) error {
	_, err := tx.Exec(ctx, `DELETE FROM receivable_books WHERE merchant_id = ? AND book = ?
		AND NOT EXISTS (SELECT 1 FROM receivables WHERE merchant_id = ? AND book = ?)`, merchant, book, merchant, book)
	return err
}

// DeleteDebtorIfUnused deletes a debtor unless it has a receivable.
func DeleteDebtorIfUnused(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) (removed bool, err error) {
	matched, err := tx.Exec(ctx, `DELETE FROM debtors WHERE merchant_id = ? AND id = ?
		AND NOT EXISTS (SELECT 1 FROM receivables WHERE merchant_id = ? AND debtor_id = ?)`, merchant, id, merchant, id)
	return matched > 0, err
}
