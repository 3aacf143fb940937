package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Lane orders batches: a lower one is always served first.
type Lane int64

// The lanes.
const (
	CodeLane Lane = iota
	NoticeLane
	BulkLane
)

// Batch is one launch of a campaign, one day's single messages from one version of a template, one test send, or one
// day's notes through the same channels.
type Batch struct {
	ID       ident.ID
	Merchant ident.Merchant
	// Campaign is 0 for single messages.
	Campaign ident.ID
	Version  Version
	Lane     Lane
	// Channels is empty for all of the merchant's.
	Channels      []ident.ID
	Sandbox, Test bool
	// Staff is set for notes, which have no Version and try their Channels in order.
	Staff bool
	// Promotional is set for a campaign of notices that is no service notice.
	Promotional bool
	Tariff      messaging.Tariff
	// HasOwnChannel is known only of a batch that is being made: it could do without the platform's channels.
	HasOwnChannel bool
	Timezone      string
	TraceID       string
	CreatedAt     time.Time
	ExpiresAt     time.Time

	State    messaging.BatchState
	Revision int64
	// No message from NextSeq on was ever claimed. A pending one before it has a row in retries.
	NextSeq, LastSeq int64
	// DueAt is when it next has work, or zero.
	DueAt     time.Time
	Resend    messaging.Resend
	ResendSeq int64
	Finished  bool
	Reports   int64
}

// Metered reports whether its messages count towards the daily quota.
func (b *Batch) Metered() bool { return !b.Sandbox && !b.Staff && b.Version.Kind != sms.Code }

// Newest is the place in the message log of the batch's newest message: see Place.
func (b *Batch) Newest() int64 {
	if b.Campaign != 0 {
		return int64(b.ID)
	}
	return max(int64(b.ID), b.LastSeq)
}

// A discarded batch may have no version, if it was discarded before it was begun.
const selectBatch = `SELECT b.id, b.merchant_id, b.campaign_id, b.lane, b.channel_ids, b.sandbox, b.test, b.timezone, b.trace_id,
	b.created_at, b.expires_at, b.state, b.revision, b.next_seq, b.last_seq, b.due_at, b.resend, b.resend_seq, b.finished,
	b.reports, b.staff, b.promotional, b.tariff, b.version_id, COALESCE(v.template_id, 0), COALESCE(v.number, 0), COALESCE(v.kind, ''),
	COALESCE(v.signature, ''), COALESCE(v.body, ''), COALESCE(v.verbatim, FALSE), COALESCE(v.filed_for, '')
	FROM batches b LEFT JOIN template_versions v ON v.id = b.version_id WHERE b.merchant_id = ? `

func batchFields(b *Batch) []any {
	return []any{
		&b.ID, &b.Merchant, &b.Campaign, &b.Lane, db.JSON(&b.Channels), &b.Sandbox, &b.Test, &b.Timezone, &b.TraceID,
		db.Time(&b.CreatedAt), db.Time(&b.ExpiresAt), &b.State, &b.Revision, &b.NextSeq, &b.LastSeq, db.Time(&b.DueAt),
		db.JSON(&b.Resend), &b.ResendSeq, &b.Finished, &b.Reports, &b.Staff, &b.Promotional, db.JSON(&b.Tariff),
		&b.Version.ID, &b.Version.Template, &b.Version.Number, &b.Version.Kind, &b.Version.Signature, &b.Version.Body, &b.Version.Verbatim, &b.Version.FiledFor,
	}
}

// AddBatch stores a new batch.
func AddBatch(ctx context.Context, tx *db.Tx, b *Batch) error {
	return exec(ctx, tx, `INSERT INTO batches (id, merchant_id, campaign_id, version_id, lane, channel_ids, sandbox, test, timezone,
		trace_id, created_at, expires_at, state, next_seq, newest, staff, promotional, tariff, revision, last_seq, due_at, resend, resend_seq, finished, reports)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, '{}', 0, FALSE, 0)`,
		b.ID, b.Merchant, b.Campaign, b.Version.ID, b.Lane, db.JSON(b.Channels), b.Sandbox, b.Test, b.Timezone,
		b.TraceID, db.Millis(b.CreatedAt), db.Millis(b.ExpiresAt), b.State, b.NextSeq, b.Newest(), b.Staff, b.Promotional, db.JSON(b.Tariff))
}

// SaveBatch stores the fields of a batch that change.
func SaveBatch(ctx context.Context, tx *db.Tx, b *Batch) error {
	return exec(ctx, tx, `UPDATE batches SET state = ?, revision = ?, next_seq = ?, last_seq = ?, newest = ?, due_at = ?,
		resend = ?, resend_seq = ?, finished = ?, reports = ?, tariff = ? WHERE id = ?`,
		b.State, b.Revision, b.NextSeq, b.LastSeq, b.Newest(), db.Millis(b.DueAt),
		db.JSON(b.Resend), b.ResendSeq, b.Finished, b.Reports, db.JSON(b.Tariff), b.ID)
}

// GetBatch returns one batch.
func GetBatch(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Batch, error) {
	return db.One(ctx, q, batchFields, selectBatch+"AND b.id = ?", merchant, id)
}

// FindDailyBatch returns a batch that has taken the same single messages or notes since a time, at the same prices.
func FindDailyBatch(ctx context.Context, q db.Querier, b *Batch, since time.Time) (ident.ID, error) {
	return db.Get[ident.ID](ctx, q, `SELECT id FROM batches WHERE campaign_id = 0 AND version_id = ? AND created_at >= ? AND merchant_id = ?
		AND sandbox = ? AND staff = ? AND lane = ? AND channel_ids = ? AND tariff = ? AND NOT test
		AND NOT EXISTS (SELECT 1 FROM held_batches WHERE batch_id = batches.id)`,
		b.Version.ID, db.Millis(since), b.Merchant, b.Sandbox, b.Staff, b.Lane, db.JSON(b.Channels), db.JSON(b.Tariff))
}

// BatchRef is a batch that has work.
type BatchRef struct {
	Batch    ident.ID
	Merchant ident.Merchant
	Lane     Lane
	// Ticketed is set for a campaign, which a queue may share out.
	Ticketed bool
}

const (
	// isDue takes the time, the paused state and the time. A paused batch has work once it expires.
	isDue      = "due_at BETWEEN 1 AND ? AND (state <> ? OR expires_at BETWEEN 1 AND ?)"
	isTicketed = "(campaign_id <> 0 AND NOT test)"
	// isUnfinished takes the discarded state, and those of pending and sending messages.
	isUnfinished = `state <> ? AND (resend_seq > 0 OR id IN (SELECT batch_id FROM lookups)
		OR id IN (SELECT batch_id FROM totals WHERE state IN (?, ?) AND messages > 0))`
)

// DueBatches returns every merchant's batches that have work.
func DueBatches(ctx context.Context, q db.Querier, now time.Time) ([]BatchRef, error) {
	return db.All(ctx, q, func(d *BatchRef) []any { return []any{&d.Batch, &d.Merchant, &d.Lane, &d.Ticketed} },
		"SELECT id, merchant_id, lane, "+isTicketed+" FROM batches WHERE "+isDue, db.Millis(now), messaging.BatchPaused, db.Millis(now))
}

// UnfinishedBatches returns every merchant's batches with messages that are pending, sending or to be looked up.
func UnfinishedBatches(ctx context.Context, q db.Querier) ([]BatchRef, error) {
	return db.All(ctx, q, func(d *BatchRef) []any { return []any{&d.Batch, &d.Merchant} },
		"SELECT id, merchant_id FROM batches WHERE "+isUnfinished, messaging.BatchDiscarded, messaging.Pending, messaging.Sending)
}
