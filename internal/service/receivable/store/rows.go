package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	debtorColumns     = "id, name, owner, terms, do_not_chase"
	receivableColumns = `r.id, r.book, r.number, r.instalment, r.debtor_id, r.owner, r.currency, r.amount, r.invoiced_on, r.due_on,
		r.disputed, r.paid, r.last_paid_on, r.closed_on, r.settled_on, r.vanished, r.closed_by_file, r.revision`
)

func debtorFields(d *Debtor) []any { return []any{&d.ID, &d.Name, &d.Owner, &d.Terms, &d.DoNotChase} }

func receivableFields(r *Receivable) []any {
	return []any{
		&r.ID, &r.Book, &r.Number, &r.Instalment, &r.Debtor, &r.Owner, &r.Currency, &r.Amount, &r.InvoicedOn, &r.DueOn,
		&r.Disputed, &r.Paid, &r.LastPaidOn, &r.ClosedOn, &r.SettledOn, &r.Vanished, &r.ClosedByFile, &r.Revision,
	}
}

// Staff returns all of a merchant's staff, leavers too, oldest first.
func Staff(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]Person, error) {
	return db.All(ctx, q, func(p *Person) []any {
		return []any{&p.ID, &p.Code, &p.Name, &p.Role, &p.SupervisorCode, db.JSON(&p.Addresses), &p.Left, &p.SuccessorCode}
	}, "SELECT id, code, name, role, supervisor_code, addresses, has_left, successor_code FROM staff WHERE merchant_id = ? ORDER BY id", merchant)
}

// SaveStaff adds or replaces people.
func SaveStaff(ctx context.Context, tx *db.Tx, merchant ident.Merchant, staff ...Person) error {
	columns := []string{"merchant_id", "id", "code_key", "code", "name", "role", "supervisor_code", "addresses", "has_left", "successor_code"}
	var values []any
	for _, p := range staff {
		values = append(values, merchant, p.ID, field.Key(p.Code), p.Code, p.Name, p.Role, p.SupervisorCode, db.JSON(p.Addresses), p.Left, p.SuccessorCode)
	}
	return tx.Insert(ctx, db.Insert{Table: "staff", Columns: columns, Replace: columns[2:]}, values...)
}

// DebtorsNamed returns, oldest first, the debtors whose names have one of up to a few thousand MatchKeys.
func DebtorsNamed(ctx context.Context, q db.Querier, merchant ident.Merchant, keys []string) ([]Debtor, error) {
	list, args := db.In(keys, merchant)
	return db.All(ctx, q, debtorFields, // The + 0 keeps the planner from reading every debtor in order of ID.
		"SELECT "+debtorColumns+" FROM debtors WHERE merchant_id = ? AND match_key IN "+list+" ORDER BY id + 0", args...)
}

// SaveDebtors adds or replaces debtors.
func SaveDebtors(ctx context.Context, tx *db.Tx, merchant ident.Merchant, debtors ...Debtor) error {
	columns := []string{"merchant_id", "id", "name_key", "match_key", "name", "owner", "terms", "do_not_chase"}
	var values []any
	for _, d := range debtors {
		values = append(values, merchant, d.ID, field.Key(d.Name), MatchKey(d.Name), d.Name, d.Owner, d.Terms, d.DoNotChase)
	}
	return tx.Insert(ctx, db.Insert{Table: "debtors", Columns: columns, Replace: columns[2:]}, values...)
}

// GetReceivable returns one receivable.
func GetReceivable(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Receivable, error) {
	return db.One(ctx, q, receivableFields, "SELECT "+receivableColumns+" FROM receivables r WHERE r.merchant_id = ? AND r.id = ?", merchant, id)
}

// SaveReceivables adds or replaces receivables.
func SaveReceivables(ctx context.Context, tx *db.Tx, merchant ident.Merchant, receivables ...Receivable) error {
	columns := []string{
		"merchant_id", "id", "book", "number", "instalment", "debtor_id", "owner", "currency", "amount", "invoiced_on", "due_on",
		"disputed", "paid", "last_paid_on", "closed_on", "settled_on", "vanished", "closed_by_file", "revision",
	}
	values := make([]any, 0, len(columns)*len(receivables))
	for _, r := range receivables {
		values = append(values, merchant, r.ID, r.Book, r.Number, r.Instalment, r.Debtor, r.Owner, r.Currency, r.Amount, r.InvoicedOn, r.DueOn,
			r.Disputed, r.Paid, r.LastPaidOn, r.ClosedOn, r.SettledOn, r.Vanished, r.ClosedByFile, r.Revision)
	}
	return tx.Insert(ctx, db.Insert{Table: "receivables", Columns: columns, Replace: columns[2:]}, values...)
}

// Payments returns the payments of up to a few thousand receivables, in order of date.
func Payments(ctx context.Context, q db.Querier, merchant ident.Merchant, receivables ...ident.ID) (map[ident.ID][]Payment, error) {
	payments := map[ident.ID][]Payment{}
	list, args := db.In(receivables, merchant)
	return payments, db.Each(ctx, q, func(row db.Row) error {
		var of ident.ID
		var p Payment
		err := row.Scan(&of, &p.ID, &p.PaidOn, &p.Amount, &p.Imported, &p.Reference)
		payments[of] = append(payments[of], p)
		return err
	}, "SELECT receivable_id, id, paid_on, amount, imported, reference FROM receivable_payments WHERE merchant_id = ? AND receivable_id IN "+list+
		" ORDER BY receivable_id, paid_on, id", args...)
}
