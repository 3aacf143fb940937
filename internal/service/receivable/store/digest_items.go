package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// DigestItem is a receivable as a scan found and graded it.
type DigestItem struct {
	Receivable ident.ID
	Open       money.Amount
	Risk       string
	// UsualLate is nil for a debtor with too short a history.
	UsualLate *int64
}

const ofDigest = "WHERE merchant_id = ? AND business_date = ? AND person_id = ? AND digest_id = ?"

const selectDigestItems = "SELECT receivable_id, open_amount, risk, usual_late FROM digest_items i " + ofDigest

func digestItemFields(i *DigestItem) []any {
	return []any{&i.Receivable, &i.Open, &i.Risk, &i.UsualLate}
}

func addDigestItems(ctx context.Context, tx *db.Tx, d Digest, items []DigestItem) error {
	columns := []string{"merchant_id", "business_date", "person_id", "receivable_id", "digest_id", "open_amount", "risk", "usual_late"}
	values := make([]any, 0, len(items)*len(columns))
	for _, item := range items {
		values = append(values, d.Merchant, d.Date, d.Person, item.Receivable, d.ID, item.Open, item.Risk, item.UsualLate)
	}
	return tx.Insert(ctx, db.Insert{Table: "digest_items", Columns: columns}, values...)
}

// ListedReceivables returns the receivables in a range of IDs that have entered any digest to the same person on the same date.
func ListedReceivables(ctx context.Context, q db.Querier, d Digest, first, last ident.ID) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], `SELECT receivable_id FROM digest_items
		WHERE merchant_id = ? AND business_date = ? AND person_id = ? AND receivable_id BETWEEN ? AND ? ORDER BY receivable_id`,
		d.Merchant, d.Date, d.Person, first, last)
}

// DigestItems returns a digest's items.
func DigestItems(ctx context.Context, q db.Querier, d Digest) ([]DigestItem, error) {
	return db.All(ctx, q, digestItemFields, selectDigestItems, d.Merchant, d.Date, d.Person, d.ID)
}

// UnrepeatedItems returns those of a digest's items that no later day's digest has listed so far.
func UnrepeatedItems(ctx context.Context, q db.Querier, d Digest, today date.Day) ([]DigestItem, error) {
	return db.All(ctx, q, digestItemFields, selectDigestItems+` AND NOT EXISTS (SELECT 1 FROM digest_items later
		WHERE later.merchant_id = i.merchant_id AND later.receivable_id = i.receivable_id AND later.business_date + 0 BETWEEN ? AND ?)`,
		d.Merchant, d.Date, d.Person, d.ID, d.Date+1, today) // The + 0 keeps both engines on the index by receivable.
}

// ReceivableDetails is a receivable as it stands, with what is open of it on some date.
type ReceivableDetails struct {
	ID                           ident.ID
	Number, Instalment, Customer string
	Currency                     string
	Open                         money.Amount
	DueOn, SettledOn, PromisedOn date.Day
	Disputed, DoNotChase         bool
	Revision                     int64
}

// GetReceivableDetails returns those of up to a few thousand receivables that still exist.
func GetReceivableDetails(ctx context.Context, q db.Querier, merchant ident.Merchant, on date.Day, ids []ident.ID) (map[ident.ID]ReceivableDetails, error) {
	found := make(map[ident.ID]ReceivableDetails, len(ids))
	list, args := db.In(ids, on, on, merchant)
	return found, db.Each(ctx, q, func(row db.Row) error {
		var p ReceivableDetails
		err := row.Scan(&p.ID, &p.Number, &p.Instalment, &p.Customer, &p.Currency, &p.Open, &p.DueOn, &p.SettledOn, &p.PromisedOn,
			&p.Disputed, &p.DoNotChase, &p.Revision)
		found[p.ID] = p
		return err
	}, `SELECT r.id, r.number, r.instalment, d.name, r.currency, `+OpenAmountOn+`, r.due_on, r.settled_on, COALESCE(c.promised_on, 0),
		r.disputed, d.do_not_chase, r.revision FROM receivables r CROSS JOIN debtors d ON d.merchant_id = r.merchant_id AND d.id = r.debtor_id
		LEFT JOIN chases c ON c.merchant_id = r.merchant_id AND c.receivable_id = r.id WHERE r.merchant_id = ? AND r.id IN `+list, args...)
}

// DigestsWith returns the digests that a receivable has entered, oldest first.
func DigestsWith(ctx context.Context, q db.Querier, merchant ident.Merchant, receivable ident.ID) ([]Digest, error) {
	return db.All(ctx, q, digestFields, selectDigests+`WHERE merchant_id = ?
		AND id IN (SELECT digest_id FROM digest_items WHERE merchant_id = ? AND receivable_id = ?) ORDER BY id`, merchant, merchant, receivable)
}
