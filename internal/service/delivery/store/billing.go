package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// EntryKind is a way in which money moves between balance, reserved and spent.
type EntryKind string

// The kinds of entry.
const (
	TopUp   EntryKind = "top_up"
	Reserve EntryKind = "reserve"
	Release EntryKind = "release"
	Charge  EntryKind = "charge"
	Refund  EntryKind = "refund"
)

// Entry is one line of a merchant's billing record.
type Entry struct {
	Kind           EntryKind
	Batch, Channel ident.ID
	Parts          int64
	Change         Wallet
}

// AddEntries appends to a merchant's billing record.
func AddEntries(ctx context.Context, tx *db.Tx, merchant ident.Merchant, now time.Time, entries ...Entry) error {
	var rows []any
	for _, e := range entries {
		rows = append(rows, merchant, ident.New(), e.Batch, e.Channel, e.Kind, e.Parts, e.Change.Balance, e.Change.Reserved, e.Change.Spent, db.Millis(now))
	}
	return tx.QueueInsert(ctx, db.Insert{
		Table:   "billing_entries",
		Columns: []string{"merchant_id", "id", "batch_id", "channel_id", "kind", "parts", "balance", "reserved", "spent", "created_at"},
	}, rows...)
}

// StatementKey identifies and orders the lines of a statement. Source is a campaign, the template of single messages,
// or a top-up.
type StatementKey struct {
	Day             string
	Source, Channel ident.ID
}

// StatementLine is one day's money from one source on one channel.
type StatementLine struct {
	StatementKey
	Kind            string
	Reference, Note string
	// Parts counts the parts charged, less those refunded. OwnCost is their cost on the merchant's own channel.
	Parts                                int64
	ToppedUp, Charged, Refunded, OwnCost money.Amount
}

// The kinds of line.
const (
	TopUpLine    = "top_up"
	CampaignLine = "campaign"
	SinglesLine  = "messages"
)

var statementColumns = []string{"day", "source_id", "channel_id", "kind", "reference", "note", "parts", "topped_up", "charged", "refunded", "own_cost"}

func statementFields(l *StatementLine) []any {
	return []any{&l.Day, &l.Source, &l.Channel, &l.Kind, &l.Reference, &l.Note, &l.Parts, &l.ToppedUp, &l.Charged, &l.Refunded, &l.OwnCost}
}

// AddToStatement adds amounts to the lines of a merchant's statement, and creates the lines that do not exist.
func AddToStatement(ctx context.Context, tx *db.Tx, merchant ident.Merchant, lines ...StatementLine) error {
	var rows []any
	for _, l := range lines {
		rows = append(append(rows, merchant), statementFields(&l)...)
	}
	return tx.QueueInsert(ctx, db.Insert{Table: "statement_lines", Columns: append([]string{"merchant_id"}, statementColumns...), Add: statementColumns[6:]}, rows...)
}

// Statement returns the newest lines before a key, going back no further than firstDay.
func Statement(ctx context.Context, q db.Querier, merchant ident.Merchant, firstDay string, before StatementKey, limit int) ([]StatementLine, error) {
	return db.All(ctx, q, statementFields, "SELECT "+joined(statementColumns)+` FROM statement_lines
		WHERE merchant_id = ? AND day BETWEEN ? AND ? AND (day, source_id, channel_id) < (?, ?, ?)
		ORDER BY day DESC, source_id DESC, channel_id DESC LIMIT ?`, merchant, firstDay, before.Day, before.Day, before.Source, before.Channel, limit)
}

// TopUps returns all of a merchant's top-ups, oldest first. People enter them, so they are few.
func TopUps(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]StatementLine, error) {
	return db.All(ctx, q, statementFields, "SELECT "+joined(statementColumns)+" FROM statement_lines WHERE merchant_id = ? AND kind = ? ORDER BY day, source_id",
		merchant, TopUpLine)
}

// BatchesWithUnknowns returns every merchant's batches that have uncharged unknown messages from before an hour.
func BatchesWithUnknowns(ctx context.Context, q db.Querier, hour time.Time) ([]BatchRef, error) {
	return db.All(ctx, q, func(d *BatchRef) []any { return []any{&d.Batch, &d.Merchant} },
		`SELECT DISTINCT t.batch_id, t.merchant_id FROM totals t CROSS JOIN batches b ON b.id = t.batch_id
		WHERE t.state = ? AND t.hour < ? AND t.messages > 0 AND t.reason <> ? AND NOT `+isNotification, messaging.Unknown, db.Millis(hour), messaging.Unresolved)
}

// UnknownSeqs returns some of a batch's uncharged unknown messages from before a time.
func UnknownSeqs(ctx context.Context, q db.Querier, batch ident.ID, before time.Time, limit int) ([]int64, error) {
	return db.All(ctx, q, db.Column[int64], "SELECT seq FROM messages WHERE batch_id = ? AND state = ? AND reason <> ? AND status_at < ? LIMIT ?",
		batch, messaging.Unknown, messaging.Unresolved, db.Millis(before), limit)
}
