// Package audit keeps the record of who changed, launched or exported what.
//
// Most changes commit in another database, so their entries are written first, as unconfirmed, and settled afterwards.
// A crash can thus leave an unconfirmed entry with no change, but no change without an entry. A settled entry stays as it is.
package audit

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Unconfirmed is the detail of an entry whose change may or may not have been made.
const Unconfirmed = store.Unconfirmed

type (
	// Entry is one thing that somebody did.
	Entry = store.AuditEntry
	// Filter narrows the log. A zero field matches everything.
	Filter = store.AuditFilter
)

// Log is every merchant's audit log, and the platform's.
type Log struct {
	db    *db.DB
	clock func() time.Time
}

// New returns the log.
func New(database *db.DB, clock func() time.Time) *Log { return &Log{db: database, clock: clock} }

// Record adds an entry with the ID that the caller chose. An entry that already exists is left as it is.
func (l *Log) Record(ctx context.Context, merchant ident.Merchant, entry Entry) error {
	err := l.db.Write(ctx, func(tx *db.Tx) error { return RecordIn(ctx, tx, merchant, entry, l.clock()) })
	if db.IsDuplicate(err) {
		return nil
	}
	return err
}

// RecordIn adds an entry in the transaction of its change.
func RecordIn(ctx context.Context, tx *db.Tx, merchant ident.Merchant, entry Entry, now time.Time) error {
	entry.At, entry.TraceID = now, trace.ID(ctx)
	entry.Details = append([]string{}, entry.Details...)
	return store.AddAuditEntry(ctx, tx, merchant, entry)
}

// Confirm gives an unconfirmed entry its final target and details.
func (l *Log) Confirm(ctx context.Context, merchant ident.Merchant, entry Entry) error {
	failpoint.Reach("audit.confirming")
	entry.Details = append([]string{}, entry.Details...)
	return store.ConfirmAuditEntry(ctx, l.db, merchant, entry)
}

// Withdraw removes the unconfirmed entry of a request that was refused.
func (l *Log) Withdraw(ctx context.Context, merchant ident.Merchant, id ident.ID) error {
	return store.WithdrawAuditEntry(ctx, l.db, merchant, id)
}

// List returns entries, newest first.
func (l *Log) List(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request) (page.Of[Entry], error) {
	return page.Read(request, ident.ID(math.MaxInt64), func(e Entry) ident.ID { return e.ID }, func(before ident.ID, limit int) ([]Entry, error) {
		return store.AuditEntriesBefore(ctx, l.db, merchant, filter, before, limit)
	})
}
