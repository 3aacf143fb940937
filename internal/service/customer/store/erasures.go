package store

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Erasure is the record that a customer was erased. It holds nothing about the person.
type Erasure struct {
	ID          ident.ID  `json:"id" doc:"The ID that the customer had."`
	State       string    `json:"state" enum:"running,done" doc:"It is done once the customer is gone from everything but backups."`
	RequestedAt time.Time `json:"requested_at"`
	EndedAt     time.Time `json:"ended_at,omitzero" required:"false"`
}

// AddErasure records an erasure, and the event that tells the other services.
func AddErasure(ctx context.Context, tx *db.Tx, merchant ident.Merchant, customer, event ident.ID, now time.Time) error {
	_, err := tx.Exec(ctx, "INSERT INTO erasures (merchant_id, customer_id, event_id, requested_at, done_at) VALUES (?, ?, ?, ?, 0)",
		merchant, customer, event, db.Millis(now))
	return err
}

// ConfirmErasure records that the other services have forgotten a customer, and stores the number for the purge. Only
// the first call has an effect.
func ConfirmErasure(ctx context.Context, database *db.DB, merchant ident.Merchant, customer ident.ID, number phone.Number) error {
	_, err := database.Exec(ctx, "UPDATE erasures SET confirmed = ?, phone = ? WHERE merchant_id = ? AND customer_id = ? AND confirmed = 0 AND done_at = 0",
		ident.New(), number, merchant, customer)
	return err
}

// ConfirmedErasure is an erasure that awaits the purge.
type ConfirmedErasure struct {
	Merchant ident.Merchant
	Customer ident.ID
	// Confirmed is an ID generated at the confirmation. Work with a later ID cannot contain the customer.
	Confirmed ident.ID
	// Phone is empty once the files are purged.
	Phone phone.Number
}

// ConfirmedErasures returns the confirmed erasures of all merchants. It leaves out those whose outbox event still
// exists, because the event also contains the number.
func ConfirmedErasures(ctx context.Context, q db.Querier) ([]ConfirmedErasure, error) {
	return db.All(ctx, q, func(e *ConfirmedErasure) []any { return []any{&e.Merchant, &e.Customer, &e.Confirmed, &e.Phone} },
		"SELECT merchant_id, customer_id, confirmed, phone FROM erasures e WHERE done_at = 0 AND confirmed <> 0 "+
			"AND NOT EXISTS (SELECT 1 FROM customer_outbox WHERE id = e.event_id)")
}

// AdvanceErasures clears the phone numbers of erasures and, unless ended is zero, marks them done.
func AdvanceErasures(ctx context.Context, database *db.DB, erasures []ConfirmedErasure, ended time.Time) error {
	const perCommit = 500
	for chunk := range slices.Chunk(erasures, perCommit) {
		err := database.Write(ctx, func(tx *db.Tx) error {
			for _, erasure := range chunk {
				_, err := tx.Exec(ctx, "UPDATE erasures SET phone = '', done_at = ? WHERE merchant_id = ? AND customer_id = ? AND done_at = 0",
					db.Millis(ended), erasure.Merchant, erasure.Customer)
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// purgeLease is a table of one row, whose ID is 1.
var purgeLease = lease.Table{Name: "purge_lease", Key: []string{"id"}, Token: "holder", Expiry: "ends_at"}

// AcquirePurge takes the lease that lets one node at a time purge. Its times are on the database's clock.
func AcquirePurge(ctx context.Context, database *db.DB, ttl time.Duration) (held lease.Lease, err error) {
	err = database.Write(ctx, func(tx *db.Tx) error {
		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}
		held, err = purgeLease.Acquire(ctx, tx, now, ttl, 1)
		return err
	})
	return held, err
}

// GetErasure returns the erasure of one customer.
func GetErasure(ctx context.Context, q db.Querier, merchant ident.Merchant, customer ident.ID) (Erasure, error) {
	return db.One(ctx, q, func(e *Erasure) []any { return []any{&e.ID, &e.State, db.Time(&e.RequestedAt), db.Time(&e.EndedAt)} },
		"SELECT customer_id, CASE done_at WHEN 0 THEN 'running' ELSE 'done' END, requested_at, done_at "+
			"FROM erasures WHERE merchant_id = ? AND customer_id = ?", merchant, customer)
}
