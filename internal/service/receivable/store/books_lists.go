package store

import (
	"context"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// The states of a receivable on a date.
const (
	StateOpen        = "open"
	StateSettled     = "settled"
	StateNotInvoiced = "not_invoiced"
)

// Selection picks receivables as they stood on a date. What is left zero picks all.
type Selection struct {
	Date                      date.Day
	State, Book, Number, Text string
	Debtor                    ident.ID
	IDs                       []ident.ID
	Overdue, Disputed         bool
	// One of AnyOwner, and none of NoOwner, must be the receivable's owner or its debtor's, in lower case.
	AnyOwner, NoOwner []string
	// NewestFirst sorts by ID whatever the state. Edits cannot change that order, so an export misses no row.
	NewestFirst bool
}

// Listed is a receivable with its debtor, and what was paid by a date.
type Listed struct {
	Receivable
	Customer Debtor
	PaidAsOf money.Amount
}

// ListKey is a cursor in a list of receivables.
type ListKey struct {
	SettledOn, DueOn date.Day
	ID               ident.ID
}

// Key returns the row's cursor.
func (l Listed) Key() ListKey { return ListKey{l.SettledOn, l.DueOn, l.ID} }

// conditions gathers a WHERE clause. In it, adding 0 to a column keeps the database from choosing an index by that column.
type conditions struct {
	text string
	args []any
}

func (c *conditions) andIf(wanted bool, condition string, args ...any) {
	if wanted {
		c.text += " AND " + condition
		c.args = append(c.args, args...)
	}
}

// ListReceivables returns the open ones by due date, the settled ones latest first, and any others newest first.
func ListReceivables(ctx context.Context, q db.Querier, merchant ident.Merchant, s Selection, after ListKey, limit int) ([]Listed, error) {
	where := s.conditions(merchant)
	order := s.order(where, after)
	fields := func(l *Listed) []any {
		return slices.Concat(receivableFields(&l.Receivable), debtorFields(&l.Customer), []any{&l.PaidAsOf})
	}
	return db.All(ctx, q, fields, "SELECT "+receivableColumns+", d.id, d.name, d.owner, d.terms, d.do_not_chase, r.amount - ("+OpenAmountOn+`)
		FROM receivables r LEFT JOIN debtors d ON d.merchant_id = r.merchant_id AND d.id = r.debtor_id
		WHERE `+where.text+" ORDER BY "+order+" LIMIT ?", slices.Concat([]any{s.Date, s.Date}, where.args, []any{limit})...)
}

// CountReceivables counts a selection.
func CountReceivables(ctx context.Context, q db.Querier, merchant ident.Merchant, s Selection) (int, error) {
	where := s.conditions(merchant)
	return db.Get[int](ctx, q, "SELECT COUNT(*) FROM receivables r WHERE "+where.text, where.args...)
}

func (s Selection) conditions(merchant ident.Merchant) *conditions {
	where := &conditions{"r.merchant_id = ?", []any{merchant}}
	where.andIf(s.State == StateOpen || s.Overdue, "r.settled_on + 0 > ? AND r.invoiced_on <= ?", s.Date, s.Date)
	where.andIf(s.State == StateSettled, "r.settled_on + 0 <= ?", s.Date)
	where.andIf(s.State == StateNotInvoiced, "r.settled_on + 0 > ? AND r.invoiced_on > ?", s.Date, s.Date)
	where.andIf(s.Overdue, "r.due_on + 0 < ? AND "+OpenAmountOn+" > 0", s.Date, s.Date, s.Date)
	where.andIf(s.Disputed, "r.disputed")
	where.andIf(s.Debtor != 0, "r.debtor_id = ?", s.Debtor)
	where.andIf(s.Book != "", "SUBSTR(r.book, 1) = ?", s.Book) // SUBSTR avoids the book's index, which would sort the whole book for each page.
	where.andIf(s.Number != "", "r.book IN (SELECT book FROM receivable_books WHERE merchant_id = ?) AND r.number = ?", merchant, s.Number)
	where.andIf(s.Text != "", `(INSTR(LOWER(r.number), ?) > 0
		OR r.debtor_id + 0 IN (SELECT id FROM debtors WHERE merchant_id = ? AND INSTR(name_key, ?) > 0))`, field.Key(s.Text), merchant, field.Key(s.Text))
	ids, args := db.In(s.IDs)
	where.andIf(len(s.IDs) > 0, "r.id IN "+ids, args...)
	const ofDebtors = "r.debtor_id + 0 IN (SELECT id FROM debtors WHERE merchant_id = ? AND LOWER(owner) IN "
	owned := func(owners []string) (string, []any) {
		list, args := db.In(owners)
		return "(LOWER(r.owner) IN " + list + " OR " + ofDebtors + list + "))", slices.Concat(args, []any{merchant}, args)
	}
	condition, args := owned(s.AnyOwner)
	where.andIf(s.AnyOwner != nil, condition, args...)
	condition, args = owned(s.NoOwner)
	where.andIf(s.NoOwner != nil, "NOT "+condition, args...)
	return where
}

// order returns the ORDER BY clause, and adds the cursor's condition to where. A wide selection walks an index that is
// already in that order. A narrow one is sorted, so each @ becomes " + 0" to keep the database off that index.
func (s Selection) order(where *conditions, after ListKey) string {
	plain := strings.NewReplacer("@", "")
	if s.Debtor != 0 || s.Number != "" {
		plain = strings.NewReplacer("@", " + 0")
	}
	open := s.State == StateOpen || s.Overdue
	if s.NewestFirst || !open && s.State != StateSettled {
		where.andIf(after.ID != 0, plain.Replace("r.id@ < ?"), after.ID)
		return plain.Replace("r.id@ DESC")
	}
	beyond, order := ">", "r.settled_on@, r.due_on@, r.id@"
	if !open {
		beyond, order = "<", "r.settled_on@ DESC, r.due_on@ DESC, r.id@ DESC"
	}
	if after.ID == 0 {
		after = ListKey{SettledOn: s.Date, DueOn: date.Never}
	}
	// The cursor's condition is written twice: SQLite seeks by the first form, and MySQL by the second. Each ~ becomes
	// < or >.
	place := `(r.settled_on@, r.due_on@, r.id@) ~ (?, ?, ?)
		AND (r.settled_on@ ~ ? OR r.settled_on@ = ? AND (r.due_on@ ~ ? OR r.due_on@ = ? AND r.id@ ~ ?))`
	where.andIf(true, strings.ReplaceAll(plain.Replace(place), "~", beyond),
		after.SettledOn, after.DueOn, after.ID, after.SettledOn, after.SettledOn, after.DueOn, after.DueOn, after.ID)
	return plain.Replace(order)
}

// ListDebtors returns the debtors whose names hold a text, after the field.Key of a name.
func ListDebtors(ctx context.Context, q db.Querier, merchant ident.Merchant, text, after string, limit int) ([]Debtor, error) {
	where := &conditions{"merchant_id = ? AND name_key > ?", []any{merchant, after}}
	where.andIf(text != "", "INSTR(name_key, ?) > 0", field.Key(text))
	return db.All(ctx, q, debtorFields, "SELECT "+debtorColumns+" FROM debtors WHERE "+where.text+" ORDER BY name_key LIMIT ?", append(where.args, limit)...)
}

// CountDebtors counts those whose names hold a text.
func CountDebtors(ctx context.Context, q db.Querier, merchant ident.Merchant, text string) (int, error) {
	where := &conditions{"merchant_id = ?", []any{merchant}}
	where.andIf(text != "", "INSTR(name_key, ?) > 0", field.Key(text))
	return db.Get[int](ctx, q, "SELECT COUNT(*) FROM debtors WHERE "+where.text, where.args...)
}

// BookDate is the date that a book was last brought up to.
type BookDate struct {
	Name string
	AsOf date.Day
}

// ListBooks returns the books after a name.
func ListBooks(ctx context.Context, q db.Querier, merchant ident.Merchant, after string, limit int) ([]BookDate, error) {
	return db.All(ctx, q, func(b *BookDate) []any { return []any{&b.Name, &b.AsOf} },
		"SELECT book, as_of FROM receivable_books WHERE merchant_id = ? AND book > ? ORDER BY book LIMIT ?", merchant, after, limit)
}
