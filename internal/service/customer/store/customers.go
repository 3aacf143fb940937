package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	keysPerQuery = 256
	rowsPerScan  = 20_000
	// Reading this many neighbouring rows costs about as much as seeking one.
	rowsPerSeek = 2
)

// Customer is a stored customer.
type Customer struct {
	Phone            phone.Number
	ID               ident.ID
	Name             string
	Attributes, Tags List
	Consent          ConsentState
	CreatedAt        time.Time
	UpdatedAt        time.Time
}

// Parts selects the columns of a customer to read besides the phone. Each column adds to the cost of a long scan.
type Parts uint

// The parts.
const (
	WithID Parts = 1 << iota
	WithName
	WithAttributes
	WithTags
	WithConsent
	withDates
	AllParts = WithID | WithName | WithAttributes | WithTags | WithConsent | withDates
)

// eachCustomer calls visit with the same *Customer for every row.
func eachCustomer(ctx context.Context, q db.Querier, parts Parts, visit func(*Customer), from string, args ...any) error {
	var c Customer
	// Scanning into a plain string needs no reflection.
	columns, into := []string{"c.phone"}, []any{(*string)(&c.Phone)}
	add := func(part Parts, names string, fields ...any) {
		if parts&part != 0 {
			columns = append(columns, names)
			into = append(into, fields...)
		}
	}
	add(WithID, "c.id", (*storedID)(&c.ID))
	add(WithName, "c.name", &c.Name)
	add(WithAttributes, "c.attributes", (*string)(&c.Attributes))
	add(WithTags, "c.tags", (*string)(&c.Tags))
	add(WithConsent, "c.consent_status, c.consent_source, c.consent_at, c.consent_id, c.opted_out",
		(*string)(&c.Consent.Status), &c.Consent.Source, db.Time(&c.Consent.At), (*storedID)(&c.Consent.Newest), &c.Consent.OptedOut)
	add(withDates, "c.created_at, c.updated_at", db.Time(&c.CreatedAt), db.Time(&c.UpdatedAt))
	return db.Each(ctx, q, func(row db.Row) error {
		if err := row.Scan(into...); err != nil {
			return err
		}
		visit(&c)
		return nil
	}, "SELECT "+strings.Join(columns, ", ")+" FROM "+from, args...)
}

// storedID scans an ID directly. database/sql would convert it through a string.
type storedID ident.ID

func (id *storedID) Scan(value any) error {
	number, ok := value.(int64)
	if !ok {
		return errors.New("a stored ID is not an integer")
	}
	*id = storedID(number)
	return nil
}

// CustomersAfter visits a page of customers, by phone.
func CustomersAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, after phone.Number, limit int,
	parts Parts, visit func(*Customer),
) error {
	return eachCustomer(ctx, q, parts, visit,
		"customers c WHERE merchant_id = ? AND phone > ? ORDER BY phone LIMIT ?", merchant, after, limit)
}

// AllCustomers visits every customer, by phone. It reads in pages, so that no query stays open for long.
func AllCustomers(ctx context.Context, q db.Querier, merchant ident.Merchant, parts Parts, visit func(*Customer)) error {
	var last phone.Number
	for read := rowsPerScan; read == rowsPerScan; {
		read = 0
		err := CustomersAfter(ctx, q, merchant, last, rowsPerScan, parts, func(c *Customer) {
			read++
			last = c.Phone
			visit(c)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// CustomersByID visits the customers with the given IDs, in no particular order. Unknown IDs are skipped.
func CustomersByID(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID, parts Parts, visit func(*Customer)) error {
	for chunk := range slices.Chunk(ids, keysPerQuery) {
		list, args := db.In(chunk, merchant, merchant)
		// Without the subquery, SQLite would scan all of the merchant's rows rather than use an index that does not
		// cover the columns.
		err := eachCustomer(ctx, q, parts, visit, "customers c WHERE merchant_id = ? AND phone IN "+
			"(SELECT phone FROM customers WHERE merchant_id = ? AND id IN "+list+")", args...)
		if err != nil {
			return err
		}
	}
	return nil
}

// CustomerByPhone returns one complete customer, or db.ErrNoRows.
func CustomerByPhone(ctx context.Context, q db.Querier, merchant ident.Merchant, number phone.Number) (found Customer, err error) {
	err = eachCustomer(ctx, q, AllParts, func(c *Customer) { found = *c }, "customers c WHERE merchant_id = ? AND phone = ?", merchant, number)
	if err == nil && found.ID == 0 {
		err = db.ErrNoRows
	}
	return found, err
}

// CustomersByPhone visits the customer of each of the sorted numbers, in order and with the number's index. Unknown
// numbers are skipped.
func CustomersByPhone(ctx context.Context, q db.Querier, merchant ident.Merchant, numbers []phone.Number, parts Parts,
	visit func(int, *Customer),
) error {
	return byPhone(ctx, q, "customers", merchant, numbers, parts, visit)
}

func byPhone(ctx context.Context, q db.Querier, table string, merchant ident.Merchant, numbers []phone.Number, parts Parts,
	visit func(int, *Customer),
) error {
	if len(numbers) == 0 {
		return nil
	}
	next := 0
	match := func(c *Customer) {
		for next < len(numbers) && numbers[next] < c.Phone {
			next++
		}
		if next < len(numbers) && numbers[next] == c.Phone {
			visit(next, c)
		}
	}
	between := table + " c WHERE merchant_id = ? AND phone BETWEEN ? AND ? ORDER BY phone"
	first, last := numbers[0], numbers[len(numbers)-1]
	_, err := db.Get[int](ctx, q, "SELECT 1 FROM "+between+" LIMIT 1 OFFSET ?", merchant, first, last, rowsPerSeek*len(numbers))
	if errors.Is(err, db.ErrNoRows) { // Few other rows lie in the range, so one scan is cheaper than seeking each number.
		return eachCustomer(ctx, q, parts, match, between, merchant, first, last)
	}
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(numbers, keysPerQuery) {
		list, args := db.In(chunk, merchant)
		err := eachCustomer(ctx, q, parts, match, table+" c WHERE merchant_id = ? AND phone IN "+list+" ORDER BY phone", args...)
		if err != nil {
			return err
		}
	}
	return nil
}

// PutCustomers stores new customers and replaces existing ones.
func PutCustomers(ctx context.Context, tx *db.Tx, merchant ident.Merchant, customers []Customer) error {
	return putCustomers(ctx, tx, "customers", merchant, customers)
}

func putCustomers(ctx context.Context, tx *db.Tx, table string, merchant ident.Merchant, customers []Customer) error {
	columns := []string{
		"merchant_id", "phone", "id", "created_at",
		"updated_at", "name", "attributes", "tags", "consent_status", "consent_source", "consent_at", "consent_id", "opted_out",
	}
	insert := db.Insert{Table: table, Columns: columns, Replace: columns[4:]}
	values := make([]any, 0, len(customers)*len(insert.Columns))
	owner := any(int64(merchant))
	for _, c := range customers { // Plain types pass to the driver without reflection.
		values = append(values, owner, string(c.Phone), int64(c.ID), db.Millis(c.CreatedAt),
			db.Millis(c.UpdatedAt), c.Name, string(c.Attributes), string(c.Tags),
			string(c.Consent.Status), c.Consent.Source, db.Millis(c.Consent.At), int64(c.Consent.Newest), c.Consent.OptedOut)
	}
	return tx.Insert(ctx, insert, values...)
}

// DeleteCustomer removes one customer's row.
func DeleteCustomer(ctx context.Context, tx *db.Tx, merchant ident.Merchant, number phone.Number) error {
	_, err := tx.Exec(ctx, "DELETE FROM customers WHERE merchant_id = ? AND phone = ?", merchant, number)
	return err
}
