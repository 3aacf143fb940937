// Package store is the SQL of package lease. It runs against the tables of the services that use leases.
package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Row locates one leased row. Key holds the values of KeyColumns, and the other fields are those of lease.Table.
type Row struct {
	Table         string
	KeyColumns    []string
	Key           []any
	Token, Expiry string
	Pending       string
}

// where matches the row while it is pending and meets one more condition.
func (r Row) where(condition string) string {
	clause := " WHERE " + strings.Join(r.KeyColumns, " = ? AND ") + " = ? AND " + condition
	if r.Pending != "" {
		clause += " AND (" + r.Pending + ")"
	}
	return clause
}

// LockExpired locks the row and returns its token, if it is pending and its lease has expired. Otherwise it returns
// db.ErrNoRows.
func (r Row) LockExpired(ctx context.Context, tx *db.Tx, now time.Time) (ident.ID, error) {
	return db.Get[ident.ID](ctx, tx, "SELECT "+r.Token+" FROM "+r.Table+r.where(r.Expiry+" <= ?")+tx.ForUpdate(),
		slices.Concat(r.Key, []any{db.Millis(now)})...)
}

// Update applies assignments to the row if it is pending and has the given token, and reports whether it did.
func (r Row) Update(ctx context.Context, e db.Execer, token ident.ID, assignments string, args ...any) (bool, error) {
	matched, err := e.Exec(ctx, "UPDATE "+r.Table+" SET "+assignments+r.where(r.Token+" = ?"), slices.Concat(args, r.Key, []any{token})...)
	return matched > 0, err
}
