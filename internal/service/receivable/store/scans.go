package store

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

// Scan is one pass over a merchant's books for overdue receivables.
type Scan struct {
	Merchant         ident.Merchant
	ID               ident.ID
	Date             date.Day
	Cause            string
	AfterRevision    int64
	Digests, Items   int64
	CreatedAt, DueAt time.Time
	TraceID          string
}

const selectScans = "SELECT merchant_id, id, business_date, cause, after_revision, digests, items, created_at, due_at, trace_id FROM scans "

func scanFields(s *Scan) []any {
	return []any{&s.Merchant, &s.ID, &s.Date, &s.Cause, &s.AfterRevision, &s.Digests, &s.Items, db.Time(&s.CreatedAt), db.Time(&s.DueAt), &s.TraceID}
}

// AddScan stores a scan under the present trace. It keeps one that has the same ID.
func AddScan(ctx context.Context, tx *db.Tx, s Scan) error {
	columns := []string{"merchant_id", "id", "business_date", "cause", "after_revision", "digests", "items", "created_at", "due_at", "trace_id"}
	return tx.Insert(ctx, db.Insert{Table: "scans", Columns: columns, Keep: true},
		s.Merchant, s.ID, s.Date, s.Cause, s.AfterRevision, 0, 0, db.Millis(s.CreatedAt), db.Millis(s.DueAt), trace.ID(ctx))
}

// GetScan returns one scan.
func GetScan(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Scan, error) {
	return db.One(ctx, q, scanFields, selectScans+"WHERE merchant_id = ? AND id = ?", merchant, id)
}

// ScansBefore lists a merchant's scans, newest first.
func ScansBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, before ident.ID, limit int) ([]Scan, error) {
	return db.All(ctx, q, scanFields, selectScans+"WHERE merchant_id = ? AND id < ? ORDER BY id DESC LIMIT ?", merchant, before, limit)
}

// NextScan returns the scan, of any merchant, that has waited longest.
func NextScan(ctx context.Context, q db.Querier, now time.Time) (Scan, error) {
	return db.One(ctx, q, scanFields, selectScans+"WHERE due_at BETWEEN 1 AND ? ORDER BY due_at LIMIT 1", db.Millis(now))
}

// ScanLeases is the lease on each scan that is not done. Its key is the merchant and the scan's ID.
var ScanLeases = lease.Table{Name: "scans", Key: []string{"merchant_id", "id"}, Token: "lease_token", Expiry: "due_at", Pending: "due_at > 0"}

// CountInScan adds what a transaction has entered to a scan's totals. It returns lease.ErrLost to a stale holder.
func CountInScan(ctx context.Context, tx *db.Tx, held lease.Lease, digests, items int) error {
	return held.Update(ctx, tx, "digests = digests + ?, items = items + ?", digests, items)
}

// FinishScan marks a scan as done. It deletes a scan that followed a change and found nothing, since there may be
// thousands of those a day.
func FinishScan(ctx context.Context, database *db.DB, held lease.Lease, s Scan) error {
	return database.Write(ctx, func(tx *db.Tx) error {
		if err := held.Update(ctx, tx, "due_at = 0"); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, "DELETE FROM scans WHERE merchant_id = ? AND id = ? AND cause = 'change' AND digests = 0", s.Merchant, s.ID)
		return err
	})
}

// Due is a receivable that a scan may list.
type Due struct {
	ID, Debtor         ident.ID
	Book, Currency     string
	Owner, DebtorOwner string
	Open               money.Amount
	DueOn, LastPaidOn  date.Day
	Disputed           bool
	Chase
}

// selectDue lacks its last condition. EachDue runs it once for what is still open and once for what was settled later,
// so that the index leads straight to the few that are due.
const selectDue = `SELECT r.id, r.debtor_id, r.book, r.currency, r.owner, d.owner, ` + OpenAmountOn + `, r.due_on, r.last_paid_on, r.disputed,
	COALESCE(c.rung, 0), COALESCE(c.since_on, 0), COALESCE(c.recorded_on, 0), COALESCE(c.promised_on, 0)
	FROM receivables r CROSS JOIN debtors d ON d.merchant_id = r.merchant_id AND d.id = r.debtor_id
	LEFT JOIN chases c ON c.merchant_id = r.merchant_id AND c.receivable_id = r.id
	WHERE r.merchant_id = ? AND r.invoiced_on <= ? AND r.due_on < ? AND r.revision > ? AND NOT d.do_not_chase AND `

// EachDue visits what may be chased on a date: open, due before another date, and changed after a revision.
func EachDue(ctx context.Context, q db.Querier, merchant ident.Merchant, on, dueBefore date.Day, afterRevision int64, visit func(*Due)) error {
	var d Due
	args := []any{on, on, merchant, on, dueBefore, afterRevision}
	return db.Each(ctx, q, func(row db.Row) error {
		err := row.Scan(&d.ID, &d.Debtor, &d.Book, &d.Currency, &d.Owner, &d.DebtorOwner, &d.Open, &d.DueOn, &d.LastPaidOn, &d.Disputed,
			&d.Rung, &d.SinceOn, &d.RecordedOn, &d.PromisedOn)
		if err != nil {
			return err
		}
		if d.Open > 0 {
			visit(&d)
		}
		return nil
	}, selectDue+"r.settled_on = ? UNION ALL "+selectDue+"r.settled_on BETWEEN ? AND ?",
		slices.Concat(args, []any{date.Never}, args, []any{on + 1, date.Never - 1})...)
}

// History is how a debtor has paid.
type History struct{ Settled, Late, DaysLate int64 }

// Histories sums up the receivables that were settled from one date to another, by debtor. It leaves out the
// overpaid, which are settled by a refund or a closing whose date says nothing of the debtor.
func Histories(ctx context.Context, q db.Querier, merchant ident.Merchant, from, to date.Day) (map[ident.ID]History, error) {
	histories := map[ident.ID]History{}
	return histories, db.Each(ctx, q, func(row db.Row) error {
		var debtor ident.ID
		var h History
		err := row.Scan(&debtor, &h.Settled, &h.Late, &h.DaysLate)
		histories[debtor] = h
		return err
	}, `SELECT debtor_id + 0, COUNT(*), SUM(settled_on > due_on), SUM(settled_on - due_on) FROM receivables
		WHERE merchant_id = ? AND settled_on BETWEEN ? AND ? AND amount > 0 AND paid <= amount
		AND id NOT IN (SELECT r.id FROM receivable_payments p CROSS JOIN receivables r ON r.merchant_id = p.merchant_id AND r.id = p.receivable_id
			WHERE p.merchant_id = ? AND p.amount < 0 AND p.paid_on = r.settled_on AND r.paid = r.amount)
		GROUP BY debtor_id + 0`, merchant, from, to, merchant) // The + 0 keeps SQLite off the index by debtor, which also holds every open receivable.
}

// BookDates returns the date that each book is up to.
func BookDates(ctx context.Context, q db.Querier, merchant ident.Merchant) (map[string]date.Day, error) {
	dates := map[string]date.Day{}
	return dates, db.Each(ctx, q, func(row db.Row) error {
		var book string
		var asOf date.Day
		err := row.Scan(&book, &asOf)
		dates[book] = asOf
		return err
	}, "SELECT book, as_of FROM receivable_books WHERE merchant_id = ?", merchant)
}

// OldestOpenBook returns the date of the stalest book before a date that still has something open, or date.Never.
func OldestOpenBook(ctx context.Context, q db.Querier, merchant ident.Merchant, before date.Day) (date.Day, error) {
	return db.Get[date.Day](ctx, q, `SELECT COALESCE(MIN(b.as_of), ?) FROM receivable_books b WHERE b.merchant_id = ? AND b.as_of < ?
		AND EXISTS (SELECT 1 FROM receivables r WHERE r.merchant_id = b.merchant_id AND r.book = b.book AND r.settled_on = ?)`,
		date.Never, merchant, before, date.Never)
}
