package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// The report queries return rows and not sums, since a sum of amounts may not fit the database's integers.

// Extent is the part of a merchant's books that a report covers. What is left zero covers all.
type Extent struct {
	Date    date.Day
	Book    string
	Debtors []ident.ID
}

func (e Extent) conditions(merchant ident.Merchant) *conditions {
	where := &conditions{"r.merchant_id = ?", []any{merchant}}
	where.andIf(e.Book != "", "SUBSTR(r.book, 1) = ?", e.Book)
	list, args := db.In(e.Debtors)
	where.andIf(e.Debtors != nil, "r.debtor_id IN "+list, args...)
	return where
}

// Outstanding is what is left of an open receivable. A credit is below zero.
type Outstanding struct {
	Debtor          ident.ID
	Owner, Currency string
	DueOn           date.Day
	Amount          money.Amount
}

// EachOutstanding visits what is open at the end of the extent's date.
func EachOutstanding(ctx context.Context, q db.Querier, merchant ident.Merchant, e Extent, visit func(Outstanding)) error {
	where := e.conditions(merchant)
	where.andIf(true, OpenOn, e.Date, e.Date)
	var o Outstanding
	var due int64 // The driver's own types are scanned without reflection.
	fields := []any{(*int64)(&o.Debtor), &o.Owner, &o.Currency, &due, (*int64)(&o.Amount)}
	return db.Each(ctx, q, func(row db.Row) error {
		if err := row.Scan(fields...); err != nil {
			return err
		}
		o.DueOn = date.Day(due) //nolint:gosec // It was stored from a Day.
		if o.Amount != 0 {
			visit(o)
		}
		return nil
	}, "SELECT r.debtor_id, r.owner, r.currency, r.due_on, "+OpenAmountOn+" FROM receivables r WHERE "+where.text,
		append([]any{e.Date, e.Date}, where.args...)...)
}

// Movement is the invoicing of a receivable, or a payment of it.
type Movement struct {
	Currency                  string
	Amount                    money.Amount
	On, InvoicedOn, SettledOn date.Day
}

// EachMovement visits the receivables that were invoiced or open from a date to the extent's, and their payments.
func EachMovement(ctx context.Context, q db.Querier, merchant ident.Merchant, e Extent, since date.Day, invoiced, paid func(Movement)) error {
	where := e.conditions(merchant)
	where.andIf(true, "r.invoiced_on <= ? AND (r.invoiced_on >= ? OR r.settled_on >= ?)", e.Date, since, since)
	each := func(visit func(Movement), query string) error {
		var m Movement
		fields := []any{&m.Currency, (*int64)(&m.Amount), &m.On, &m.InvoicedOn, &m.SettledOn}
		return db.Each(ctx, q, func(row db.Row) error {
			if err := row.Scan(fields...); err != nil {
				return err
			}
			visit(m)
			return nil
		}, query+" WHERE "+where.text, where.args...)
	}
	if err := each(invoiced, "SELECT r.currency, r.amount, r.invoiced_on, r.invoiced_on, r.settled_on FROM receivables r"); err != nil {
		return err
	}
	return each(paid, `SELECT r.currency, p.amount, p.paid_on, r.invoiced_on, r.settled_on FROM receivable_payments p
		CROSS JOIN receivables r ON r.merchant_id = p.merchant_id AND r.id = p.receivable_id`)
}

// DebtorOwners returns the owner of each debtor that has one.
func DebtorOwners(ctx context.Context, q db.Querier, merchant ident.Merchant) (map[ident.ID]string, error) {
	owners := map[ident.ID]string{}
	return owners, db.Each(ctx, q, func(row db.Row) error {
		var id ident.ID
		var owner string
		err := row.Scan(&id, &owner)
		owners[id] = owner
		return err
	}, "SELECT id, owner FROM debtors WHERE merchant_id = ? AND owner <> ''", merchant)
}

// DebtorNames returns the names of up to a few thousand debtors.
func DebtorNames(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID) (map[ident.ID]string, error) {
	list, args := db.In(ids, merchant)
	debtors, err := db.All(ctx, q, debtorFields, "SELECT "+debtorColumns+" FROM debtors WHERE merchant_id = ? AND id IN "+list, args...)
	names := map[ident.ID]string{}
	for _, d := range debtors {
		names[d.ID] = d.Name
	}
	return names, err
}
