package store

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ArchivedAfter visits a page of archived customers, by phone.
func ArchivedAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, after phone.Number, limit int, parts Parts, visit func(*Customer)) error {
	return eachCustomer(ctx, q, parts, visit, "archived_customers c WHERE merchant_id = ? AND phone > ? ORDER BY phone LIMIT ?", merchant, after, limit)
}

// ArchivedByPhone is CustomersByPhone for the archive.
func ArchivedByPhone(ctx context.Context, q db.Querier, merchant ident.Merchant, numbers []phone.Number, parts Parts, visit func(int, *Customer)) error {
	return byPhone(ctx, q, "archived_customers", merchant, numbers, parts, visit)
}

// ArchivedPhone returns the number of an archived customer, or db.ErrNoRows.
func ArchivedPhone(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (phone.Number, error) {
	return db.Get[phone.Number](ctx, q, "SELECT phone FROM archived_customers WHERE id = ? AND merchant_id = ?", id, merchant)
}

// ArchiveFilter selects archived customers. An empty field matches everything.
type ArchiveFilter struct {
	Phone phone.Number
	// Name is a part of the name.
	Name string
}

// FindArchived returns a page of the matching archived customers, by phone.
func FindArchived(ctx context.Context, q db.Querier, merchant ident.Merchant, f ArchiveFilter, after phone.Number, limit int) (found []Customer, err error) {
	from := "archived_customers c WHERE merchant_id = ? AND phone > ? AND INSTR(LOWER(name), LOWER(?)) > 0 "
	args := []any{merchant, after, f.Name}
	if f.Phone != "" {
		from += "AND phone = ? "
		args = append(args, f.Phone)
	}
	err = eachCustomer(ctx, q, AllParts, func(c *Customer) { found = append(found, *c) }, from+"ORDER BY phone LIMIT ?", append(args, limit)...)
	return found, err
}

// PutArchived is PutCustomers for the archive.
func PutArchived(ctx context.Context, tx *db.Tx, merchant ident.Merchant, customers []Customer) error {
	return putCustomers(ctx, tx, "archived_customers", merchant, customers)
}

// DeleteArchived removes customers from the archive.
func DeleteArchived(ctx context.Context, tx *db.Tx, merchant ident.Merchant, numbers []phone.Number) error {
	for chunk := range slices.Chunk(numbers, keysPerQuery) {
		list, args := db.In(chunk, merchant)
		if _, err := tx.Exec(ctx, "DELETE FROM archived_customers WHERE merchant_id = ? AND phone IN "+list, args...); err != nil {
			return err
		}
	}
	return nil
}

// InactiveDays returns after how many days a merchant's inactive customers are archived, or 0 for never.
func InactiveDays(ctx context.Context, q db.Querier, merchant ident.Merchant) (int, error) {
	days, err := db.Get[int](ctx, q, "SELECT inactive_days FROM archive_settings WHERE merchant_id = ?", merchant)
	return days, db.OrElse(err, nil)
}

// SetInactiveDays stores the setting that InactiveDays returns.
func SetInactiveDays(ctx context.Context, tx *db.Tx, merchant ident.Merchant, days int) error {
	columns := []string{"merchant_id", "inactive_days"}
	return tx.Insert(ctx, db.Insert{Table: "archive_settings", Columns: columns, Replace: columns[1:]}, merchant, days)
}

// PhoneOf returns the number of a customer, archived or not, or db.ErrNoRows.
func PhoneOf(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (phone.Number, error) {
	return db.Get[phone.Number](ctx, q, `SELECT phone FROM customers WHERE id = ? AND merchant_id = ?
		UNION ALL SELECT phone FROM archived_customers WHERE id = ? AND merchant_id = ?`, id, merchant, id, merchant)
}
