package store

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// A digest's states.
const (
	Queued     = "queued"  // About to enter the ledger.
	Sending    = "sending" // In the ledger.
	Sent       = "sent"
	Waiting    = "waiting"    // The compensation queue: no channel took it.
	Withdrawn  = "withdrawn"  // None of its items is still to be chased.
	Superseded = "superseded" // A later day's digest repeated it.
)

// DigestTotal is the sum of a digest's items in one currency.
type DigestTotal struct {
	Currency string `json:"currency"`
	Amount   string `json:"amount"`
}

// Digest is one message to one person.
type Digest struct {
	Merchant   ident.Merchant
	ID, Person ident.ID
	Date, AsOf date.Day
	Type       string
	Revision   int64
	CreatedAt  time.Time
	TraceID    string

	State, Reason string
	Tries, Items  int64
	Totals        []DigestTotal
	SeenRevision  int64
	Message       messaging.MessageID
	Channel       ident.ID
	Announced     bool
	RetryAt       time.Time
}

var digestColumns = []string{
	"merchant_id", "id", "person_id", "business_date", "data_as_of", "type", "revision", "created_at", "trace_id",
	"state", "reason", "tries", "items", "totals", "seen_revision", "batch_id", "seq", "channel_id", "announced", "retry_at",
}

const selectDigests = `SELECT merchant_id, id, person_id, business_date, data_as_of, type, revision, created_at, trace_id,
	state, reason, tries, items, totals, seen_revision, batch_id, seq, channel_id, announced, retry_at FROM digests `

func digestFields(d *Digest) []any {
	return []any{
		&d.Merchant, &d.ID, &d.Person, &d.Date, &d.AsOf, &d.Type, &d.Revision, db.Time(&d.CreatedAt), &d.TraceID,
		&d.State, &d.Reason, &d.Tries, &d.Items,
		db.JSON(&d.Totals), &d.SeenRevision, &d.Message.Batch, &d.Message.Seq, &d.Channel, &d.Announced, db.Time(&d.RetryAt),
	}
}

// AddDigest enters a digest with its items.
func AddDigest(ctx context.Context, tx *db.Tx, d Digest, items []DigestItem) error {
	if err := tx.Insert(ctx, db.Insert{Table: "digests", Columns: digestColumns}, digestFields(&d)...); err != nil {
		return err
	}
	return addDigestItems(ctx, tx, d, items)
}

// UpdateDigest stores a digest's new state, unless another node has changed its state or tries since it was read.
func UpdateDigest(ctx context.Context, tx *db.Tx, from, to Digest) error {
	_, err := tx.Exec(ctx, `UPDATE digests SET state = ?, reason = ?, tries = ?, items = ?, totals = ?, seen_revision = ?, batch_id = ?, seq = ?,
		channel_id = ?, announced = ?, retry_at = ? WHERE merchant_id = ? AND id = ? AND state = ? AND tries = ?`,
		to.State, to.Reason, to.Tries, to.Items, db.JSON(to.Totals), to.SeenRevision, to.Message.Batch, to.Message.Seq,
		to.Channel, to.Announced, db.Millis(to.RetryAt), from.Merchant, from.ID, from.State, from.Tries)
	return err
}

// GetDigest returns one digest.
func GetDigest(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Digest, error) {
	return db.One(ctx, q, digestFields, selectDigests+"WHERE merchant_id = ? AND id = ?", merchant, id)
}

// DigestsBefore lists a merchant's digests, newest first, of one state and date or of any.
func DigestsBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, state string, on date.Day, before ident.ID, limit int) ([]Digest, error) {
	return db.All(ctx, q, digestFields, selectDigests+`WHERE merchant_id = ? AND id < ? AND ? IN ('', state) AND ? IN (0, business_date)
		ORDER BY id DESC LIMIT ?`, merchant, before, state, on, limit)
}

// DigestsIn pages through a merchant's digests in a state, oldest first.
func DigestsIn(ctx context.Context, q db.Querier, merchant ident.Merchant, state string, after ident.ID, limit int) ([]Digest, error) {
	return db.All(ctx, q, digestFields, selectDigests+"WHERE state = ? AND merchant_id = ? AND id > ? ORDER BY id LIMIT ?", state, merchant, after, limit)
}

// HasDigest reports whether a person has one of a type for a date.
func HasDigest(ctx context.Context, q db.Querier, d Digest) (bool, error) {
	return db.Get[bool](ctx, q, "SELECT COUNT(*) > 0 FROM digests WHERE merchant_id = ? AND person_id = ? AND business_date = ? AND type = ?",
		d.Merchant, d.Person, d.Date, d.Type)
}

// Backlog is how many digests a merchant has in some state.
type Backlog struct {
	Merchant ident.Merchant
	Digests  int64
}

// Backlogs counts every merchant's digests in a state.
func Backlogs(ctx context.Context, q db.Querier, state string) ([]Backlog, error) {
	return db.All(ctx, q, func(b *Backlog) []any { return []any{&b.Merchant, &b.Digests} },
		"SELECT merchant_id, COUNT(*) FROM digests WHERE state = ? GROUP BY merchant_id", state)
}

// CountUnsent counts every merchant's digests that no channel has taken yet, those that are being tried again among them.
func CountUnsent(ctx context.Context, q db.Querier) ([]Backlog, error) {
	return db.All(ctx, q, func(b *Backlog) []any { return []any{&b.Merchant, &b.Digests} },
		"SELECT merchant_id, COUNT(*) FROM digests WHERE state IN (?, ?, ?) AND retry_at > 0 GROUP BY merchant_id", Waiting, Queued, Sending)
}

// HasLaterDigest reports whether the same person has a later day's digest of the same type.
func HasLaterDigest(ctx context.Context, q db.Querier, d Digest, today date.Day) (bool, error) {
	return db.Get[bool](ctx, q, `SELECT COUNT(*) > 0 FROM digests WHERE merchant_id = ? AND person_id = ? AND business_date > ?
		AND business_date <= ? AND type = ?`, d.Merchant, d.Person, d.Date, today, d.Type)
}

// PruneDigests removes some digests, with their items, and the scans from before a time. It reports whether there may be more.
func PruneDigests(ctx context.Context, database *db.DB, before time.Time) (more bool, err error) {
	const pageSize = 20
	old, err := db.All(ctx, database, digestFields, selectDigests+"WHERE created_at < ? LIMIT ?", db.Millis(before), pageSize)
	if err != nil {
		return false, fmt.Errorf("list old digests: %w", err)
	}
	more = len(old) == pageSize
	for _, d := range old {
		err := database.Write(ctx, func(tx *db.Tx) error {
			if _, err := tx.Exec(ctx, "DELETE FROM digest_items "+ofDigest, d.Merchant, d.Date, d.Person, d.ID); err != nil {
				return err
			}
			_, err := tx.Exec(ctx, "DELETE FROM digests WHERE merchant_id = ? AND id = ?", d.Merchant, d.ID)
			return err
		})
		if err != nil {
			return more, fmt.Errorf("delete digest: %w", err)
		}
	}
	_, err = database.Exec(ctx, "DELETE FROM scans WHERE created_at < ?", db.Millis(before))
	return more, err
}
