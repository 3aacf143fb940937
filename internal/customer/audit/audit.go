// Package audit keeps the record of who changed, launched or exported what. Entries are only ever added.
package audit

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/trace"
)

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

// Record adds an entry under the caller's own ID, unless it is there.
func (l *Log) Record(ctx context.Context, merchant ident.Merchant, entry Entry) error {
	entry.At, entry.TraceID = l.clock(), trace.ID(ctx)
	entry.Details = append([]string{}, entry.Details...)
	err := l.db.Write(ctx, func(tx *db.Tx) error { return store.AddAuditEntry(ctx, tx, merchant, entry) })
	if db.IsDuplicate(err) {
		return nil
	}
	return err
}

// List returns entries, newest first.
func (l *Log) List(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request) (page.Of[Entry], error) {
	return page.Read(request, ident.ID(math.MaxInt64), func(e Entry) ident.ID { return e.ID }, func(before ident.ID, limit int) ([]Entry, error) {
		return store.AuditEntriesBefore(ctx, l.db, merchant, filter, before, limit)
	})
}
