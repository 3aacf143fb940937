// Package indexer keeps one of a service's logs in monthly search indices. The database stays the only truth.
//
// A log is groups of rows, cut into blocks. A transaction that changes rows marks their range and gives the block a new
// version. The marks are the outbox: they are published until an indexer has read the rows as they then are, written
// them under that version, and cleared the mark. So no event carries a state, and none can bring back an old one. A
// search leaves the groups that have marks to the database.
package indexer

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer/store"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// SettleDelay is how long a block must go unchanged before it is indexed, so that quick changes make one write.
const SettleDelay = 2 * time.Second

type (
	// Key names one block of a group.
	Key = store.Key
	// Range is some rows of a block.
	Range = store.Range
)

// Source is a service's log.
type Source struct {
	Service, Name string
	Layout        logindex.Layout
	// Month returns a time in the month that a block belongs to.
	Month func(Key) time.Time
	// Read returns the rows of a range that still exist.
	Read func(ctx context.Context, q db.Querier, r Range) ([]logindex.Document, error)
	// Walk returns all the blocks of the next few groups after a given group. It also returns the last of those groups,
	// or 0 at the end.
	Walk func(ctx context.Context, q db.Querier, after ident.ID) ([]Range, ident.ID, error)
}

// Indexer maintains one log's indices. A nil Indexer marks nothing and answers no search.
type Indexer struct {
	source Source
	tables store.Tables
	db     *db.DB
	index  *logindex.Client
	queue  queue.Queue
	log    *slog.Logger
	// failedAt is when the index last failed a search, in milliseconds.
	failedAt atomic.Int64
}

// New returns an indexer. Nothing is indexed until Run is called.
func New(source Source, database *db.DB, index *logindex.Client, events queue.Queue, log *slog.Logger) *Indexer {
	return &Indexer{source: source, tables: store.Tables(source.Service), db: database, index: index, queue: events, log: log.With("index", source.Name)}
}

// Mark records in the caller's transaction that some rows have changed. They are indexed after a wait.
func (ix *Indexer) Mark(ctx context.Context, tx *db.Tx, wait time.Duration, ranges ...Range) error {
	if ix == nil {
		return nil
	}
	slices.SortFunc(ranges, func(a, b Range) int { return compare(a.Key, b.Key) })
	return ix.tables.Mark(ctx, tx, db.Millis(time.Now().Add(wait)), ranges)
}

// compare is the order in which everyone locks marks.
func compare(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Block, b.Block))
}

func (ix *Indexer) monthOf(key Key) string { return Month(ix.source.Month(key)) }

// Month formats the month of a time, as in 2006-01.
func Month(t time.Time) string { return t.UTC().Format("2006-01") }

func (ix *Indexer) name(generation ident.ID, month string) string {
	return ix.source.Name + "." + generation.String() + "." + month
}
