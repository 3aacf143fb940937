// Package books manages staff, debtors, receivables and their payments. Each change is one transaction, and a
// merchant's changes are serialized across all nodes.
package books

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// Service keeps the books.
type Service struct {
	db    *db.DB
	clock func() time.Time
}

// New returns the service.
func New(database *db.DB, clock func() time.Time) *Service {
	return &Service{db: database, clock: clock}
}

// Date reads the input named as_of, which is the merchant's today unless given.
func (s *Service) Date(m store.Merchant, asOf string) (date.Day, error) {
	date, err := date.ParseOr(asOf, m.Today(s.clock()))
	return date, problem.In("as_of", err)
}

// writeTx is a transaction that holds the lock on a merchant's books.
type writeTx struct {
	tx       *db.Tx
	merchant ident.Merchant
	today    date.Day
	revision int64
}

// write runs work in a writeTx.
func write[T any](ctx context.Context, s *Service, m store.Merchant, work func(writeTx) (T, error)) (result T, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		now := s.clock()
		revision, err := store.BeginChange(ctx, tx, m.ID, now)
		if err != nil {
			return fmt.Errorf("lock books: %w", err)
		}
		result, err = work(writeTx{tx: tx, merchant: m.ID, today: m.Today(now), revision: revision})
		return err
	})
	return result, err
}

// set applies a field of a change, which is nil if it was left out.
func set[T any](to, input *T) {
	if input != nil {
		*to = *input
	}
}
