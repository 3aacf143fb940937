package store

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// Batch is a group of messages of one kind, with one choice of channels and one tariff.
type Batch struct {
	ID       ident.ID
	Merchant ident.Merchant
	Kind     policy.BatchKind
	// Source is what the batch comes from, as its Kind defines, or 0.
	Source  ident.ID
	Version Version
	// Channels is the chosen channels, or empty for all of the merchant's.
	Channels []ident.ID
	Sandbox  bool
	// Promotional is set for a campaign with a notice template that was not declared a service notice.
	Promotional bool
	Tariff      messaging.Tariff
	// HasOwnChannel is set if the batch could do without the platform's channels. It is not stored, and so is known
	// only while the batch is being created.
	HasOwnChannel bool
	Timezone      string
	TraceID       string
	CreatedAt     time.Time
	ExpiresAt     time.Time

	State messaging.BatchState
	// Revision is that of the last command that was applied.
	Revision int64
	// NextSeq is the dispatcher's cursor: no message from there on was ever claimed. A pending message before it has a
	// row in retries. LastSeq is the highest seq in the batch.
	NextSeq, LastSeq int64
	// DueAt is when the batch next has work, or zero if it has none.
	DueAt time.Time
	// Resend is the latest request to resend, and ResendSeq the seq that it has reached, or 0 once it is done.
	Resend    messaging.Resend
	ResendSeq int64
	// Finished is what the campaign currently knows, and Reports counts the reports to it.
	Finished bool
	Reports  int64
}

// Traits returns the traits of the batch's kind.
func (b *Batch) Traits() policy.Traits { return b.Kind.Traits() }

// Lane returns the batch's priority.
func (b *Batch) Lane() policy.Lane { return b.Kind.Lane(b.Version.Kind) }

// Campaign returns the campaign that the batch is a launch of, or 0.
func (b *Batch) Campaign() ident.ID {
	if b.Kind != policy.CampaignBatch {
		return 0
	}
	return b.Source
}

// IsMarketing reports whether a batch is marketing, or a notice that counts as marketing.
func (b *Batch) IsMarketing() bool { return b.Version.Kind == sms.Marketing || b.Promotional }

// Metered reports whether the batch's messages count towards the daily quota.
func (b *Batch) Metered() bool {
	return b.Kind.Meets(policy.CheckQuota) && !b.Sandbox && b.Version.Kind != sms.Code
}

// Newest returns the LogPosition.Stamp of the batch's newest message.
func (b *Batch) Newest() int64 {
	if b.Traits().Staged {
		return int64(b.ID)
	}
	return max(int64(b.ID), b.LastSeq)
}

// archivedBatchColumns is the columns that a batch b keeps in the archive too, and those of its template version v.
// Notifications have no version, nor has a batch that was discarded before it was begun.
var archivedBatchColumns = columnList[Batch]{
	{"b.id", func(b *Batch) any { return &b.ID }},
	{"b.merchant_id", func(b *Batch) any { return &b.Merchant }},
	{"b.kind", func(b *Batch) any { return &b.Kind }},
	{"b.source_id", func(b *Batch) any { return &b.Source }},
	{"b.sandbox", func(b *Batch) any { return &b.Sandbox }},
	{"b.trace_id", func(b *Batch) any { return &b.TraceID }},
	{"b.last_seq", func(b *Batch) any { return &b.LastSeq }},
	{"b.version_id", func(b *Batch) any { return &b.Version.ID }},
	{"COALESCE(v.template_id, 0)", func(b *Batch) any { return &b.Version.Template }},
	{"COALESCE(v.number, 0)", func(b *Batch) any { return &b.Version.Number }},
	{"COALESCE(v.kind, '')", func(b *Batch) any { return &b.Version.Kind }},
	{"COALESCE(v.signature, '')", func(b *Batch) any { return &b.Version.Signature }},
	{"COALESCE(v.body, '')", func(b *Batch) any { return &b.Version.Body }},
	{"COALESCE(v.verbatim, FALSE)", func(b *Batch) any { return &b.Version.Verbatim }},
	{"COALESCE(v.filed_for, '')", func(b *Batch) any { return &b.Version.FiledFor }},
}

var batchColumns = slices.Concat(archivedBatchColumns, columnList[Batch]{
	{"b.channel_ids", func(b *Batch) any { return db.JSON(&b.Channels) }},
	{"b.promotional", func(b *Batch) any { return &b.Promotional }},
	{"b.tariff", func(b *Batch) any { return db.JSON(&b.Tariff) }},
	{"b.timezone", func(b *Batch) any { return &b.Timezone }},
	{"b.created_at", func(b *Batch) any { return db.Time(&b.CreatedAt) }},
	{"b.expires_at", func(b *Batch) any { return db.Time(&b.ExpiresAt) }},
	{"b.state", func(b *Batch) any { return &b.State }},
	{"b.revision", func(b *Batch) any { return &b.Revision }},
	{"b.next_seq", func(b *Batch) any { return &b.NextSeq }},
	{"b.due_at", func(b *Batch) any { return db.Time(&b.DueAt) }},
	{"b.resend", func(b *Batch) any { return db.JSON(&b.Resend) }},
	{"b.resend_seq", func(b *Batch) any { return &b.ResendSeq }},
	{"b.finished", func(b *Batch) any { return &b.Finished }},
	{"b.reports", func(b *Batch) any { return &b.Reports }},
})

var (
	selectBatch        = "SELECT " + batchColumns.sql() + " FROM batches b LEFT JOIN template_versions v ON v.id = b.version_id WHERE b.merchant_id = ? "
	selectBatchByID    = selectBatch + "AND b.id = ?"
	selectDailyBatches = selectBatch + `AND b.source_id = ? AND b.version_id = ? AND b.created_at >= ? AND b.kind = ?
		AND NOT EXISTS (SELECT 1 FROM held_batches WHERE batch_id = b.id)`
)

func batchFields(b *Batch) []any { return batchColumns.fields(b) }

// AddBatch stores a new batch.
func AddBatch(ctx context.Context, tx *db.Tx, b *Batch) error {
	return tx.Queue(ctx, `INSERT INTO batches (id, merchant_id, kind, source_id, version_id, lane, channel_ids, sandbox, timezone,
		trace_id, created_at, expires_at, state, next_seq, newest, promotional, tariff, revision, last_seq, due_at, resend, resend_seq, finished, reports)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, '{}', 0, FALSE, 0)`,
		b.ID, b.Merchant, b.Kind, b.Source, b.Version.ID, b.Lane(), db.JSON(b.Channels), b.Sandbox, b.Timezone,
		b.TraceID, db.Millis(b.CreatedAt), db.Millis(b.ExpiresAt), b.State, b.NextSeq, b.Newest(), b.Promotional, db.JSON(b.Tariff))
}

// SaveBatch stores the fields of a batch that change.
func SaveBatch(ctx context.Context, tx *db.Tx, b *Batch) error {
	return tx.Queue(ctx, `UPDATE batches SET state = ?, revision = ?, next_seq = ?, last_seq = ?, newest = ?, due_at = ?,
		resend = ?, resend_seq = ?, finished = ?, reports = ?, tariff = ? WHERE id = ?`,
		b.State, b.Revision, b.NextSeq, b.LastSeq, b.Newest(), db.Millis(b.DueAt),
		db.JSON(b.Resend), b.ResendSeq, b.Finished, b.Reports, db.JSON(b.Tariff), b.ID)
}

// GetBatch returns one batch.
func GetBatch(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Batch, error) {
	return db.One(ctx, q, batchFields, selectBatchByID, merchant, id)
}

// DailyBatches returns the batches that were created since a time with the merchant, kind, source and version of like,
// and are not held.
func DailyBatches(ctx context.Context, q db.Querier, like *Batch, since time.Time) ([]Batch, error) {
	return db.All(ctx, q, batchFields, selectDailyBatches, like.Merchant, like.Source, like.Version.ID, db.Millis(since), like.Kind)
}

// BatchRefs returns those of some batches that exist, whichever merchant they belong to.
func BatchRefs(ctx context.Context, q db.Querier, ids []ident.ID) ([]BatchRef, error) {
	return allIn(ctx, q, batchRefFields, "SELECT id, merchant_id FROM batches WHERE id IN ", ids)
}

// isUnfinished is a condition on the table batches. It has three arguments: the batch state discarded, and the message
// states pending and sending.
const isUnfinished = `state <> ? AND (resend_seq > 0 OR id IN (SELECT batch_id FROM lookups)
		OR id IN (SELECT batch_id FROM totals WHERE state IN (?, ?) AND messages > 0))`
