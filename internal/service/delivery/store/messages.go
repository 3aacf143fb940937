package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

var messageColumns = columnList[messaging.Message]{
	{"m.seq", func(m *messaging.Message) any { return &m.Seq }},
	{"COALESCE(m.recipient, '')", func(m *messaging.Message) any { return &m.Recipient }},
	{"m.variables", func(m *messaging.Message) any { return (*values)(&m.Values) }},
	{"m.parts", func(m *messaging.Message) any { return &m.Parts }},
	{"m.trace_id", func(m *messaging.Message) any { return &m.TraceID }},
	{"m.state", func(m *messaging.Message) any { return &m.State }},
	{"m.reason", func(m *messaging.Message) any { return &m.Reason }},
	{"m.code", func(m *messaging.Message) any { return &m.Code }},
	{"m.attempts", func(m *messaging.Message) any { return &m.Attempts }},
	{"m.retries", func(m *messaging.Message) any { return &m.Retries }},
	{"m.channel_id", func(m *messaging.Message) any { return &m.Channel }},
	{"m.status_at", func(m *messaging.Message) any { return db.Time(&m.At) }},
	{"m.expires_at", func(m *messaging.Message) any { return db.Time(&m.ExpiresAt) }},
	{"m.passed", func(m *messaging.Message) any { return &m.ExhaustedChannels }},
	{"m.piece", func(m *messaging.Message) any { return &m.Piece }},
}

var (
	selectMessages      = "SELECT " + messageColumns.sql() + " FROM messages m "
	selectMessagesBySeq = selectMessages + "WHERE m.batch_id = ? AND m.seq IN "
)

func messageFields(m *messaging.Message) []any { return messageColumns.fields(m) }

// values are stored joined by the unit separator, which no SMS can show.
type values []string

const separator = "\x1f"

func (v values) join() string {
	joined := strings.Join(v, separator)
	if strings.Count(joined, separator) < max(len(v), 1) {
		return joined
	}
	clean := make([]string, len(v))
	for i, value := range v {
		clean[i] = strings.ReplaceAll(value, separator, " ")
	}
	return strings.Join(clean, separator)
}

func (v *values) Scan(column any) error {
	switch column := column.(type) {
	case string:
		*v = strings.Split(column, separator)
	case []byte:
		*v = strings.Split(string(column), separator)
	default:
		return fmt.Errorf("stored variables are a %T", column)
	}
	return nil
}

// AddMessages inserts new messages. For speed it leaves out the columns in which all of them have the default.
func AddMessages(ctx context.Context, tx *db.Tx, b *Batch, messages []messaging.Message) error {
	single := !b.Traits().Staged
	anyReason := slices.ContainsFunc(messages, func(m messaging.Message) bool { return m.Reason != "" })
	columns := []string{"batch_id", "seq", "recipient", "occasion", "variables", "parts", "state", "status_at"}
	if single {
		columns = append(columns, "trace_id", "expires_at")
	}
	if anyReason {
		columns = append(columns, "reason")
	}
	rows := make([]any, 0, len(messages)*len(columns))
	var batch any = int64(b.ID)
	for _, m := range messages {
		var recipient any
		if m.Recipient != "" {
			recipient = m.Recipient
		}
		var occasion int64 // It lets a number have several single messages in a batch, but only one in a campaign.
		if single {
			occasion = m.Seq
		}
		rows = append(rows, batch, m.Seq, recipient, occasion, values(m.Values).join(), m.Parts, int64(m.State), db.Millis(m.At))
		if single {
			rows = append(rows, m.TraceID, db.Millis(m.ExpiresAt))
		}
		if anyReason {
			rows = append(rows, string(m.Reason))
		}
	}
	return tx.QueueInsert(ctx, db.Insert{Table: "messages", Columns: columns}, rows...)
}

// StatusChange is what UpdateStatus does to messages that have the same state and attempt number.
type StatusChange struct {
	State    messaging.State
	Attempts int64
	// If the time of To is zero, each message keeps its own.
	To messaging.Status
	// ReceiptAt is zero unless the change is a receipt.
	ReceiptAt time.Time
}

// ChangeOf returns the change from one status to another that is made now. It leaves out the statuses' times where it
// can, so that messages which were marked at different times still share a statement.
func ChangeOf(from, to messaging.Status, now time.Time) StatusChange {
	if to.At.Equal(from.At) {
		to.At = time.Time{}
	}
	change := StatusChange{State: from.State, Attempts: from.Attempts, To: to}
	if to.State == messaging.Delivered || to.State == messaging.Undelivered {
		change.ReceiptAt = now
	}
	return change
}

// UpdateStatus changes the status of some messages. The transaction fails with db.ErrStale if any of them has another
// state or attempt number than the change starts from.
func UpdateStatus(ctx context.Context, tx *db.Tx, b *Batch, seqs []int64, change StatusChange) error {
	const statement = `UPDATE messages SET state = ?, reason = ?, code = ?, attempts = ?, retries = ?, channel_id = ?,
		status_at = COALESCE(NULLIF(?, 0), status_at), receipt_at = COALESCE(NULLIF(?, 0), receipt_at), passed = ?, piece = ?
		WHERE batch_id = ? AND state = ? AND attempts = ? AND seq `
	to := change.To
	args := []any{
		to.State, to.Reason, to.Code, to.Attempts, to.Retries, to.Channel, db.Millis(to.At), db.Millis(change.ReceiptAt),
		to.ExhaustedChannels, to.Piece, b.ID, change.State, change.Attempts,
	}
	return onSeqs(seqs, args, func(condition string, count int, args []any) error {
		return tx.QueueExpecting(ctx, count, statement+condition, args...)
	})
}

// Messages returns the messages with some seqs. It leaves out the seqs that do not exist.
func Messages(ctx context.Context, q db.Querier, b *Batch, seqs []int64) ([]messaging.Message, error) {
	return allIn(ctx, q, messageFields, selectMessagesBySeq, seqs, b.ID)
}

// MessageReads is Messages as functions for db.Tx.Together, which put the messages in a map by seq.
func MessageReads(ctx context.Context, q db.Querier, batch ident.ID, seqs []int64, into map[int64]messaging.Message) (reads []func() error) {
	slices.Sort(seqs)
	for chunk := range slices.Chunk(seqs, maxListLength) {
		reads = append(reads, func() error {
			var m messaging.Message
			fields := messageFields(&m)
			list, args := db.In(chunk, batch)
			return db.Each(ctx, q, func(row db.Row) error {
				err := row.Scan(fields...)
				into[m.Seq] = m
				return err
			}, selectMessagesBySeq+list, args...)
		})
	}
	return reads
}

// MessagesIn returns the first messages between two seqs, both included, that are in any of some states.
func MessagesIn(ctx context.Context, q db.Querier, b *Batch, first, last int64, limit int, states ...messaging.State) ([]messaging.Message, error) {
	list, args := db.In(states, b.ID, first, last)
	return db.All(ctx, q, messageFields,

		selectMessages+"WHERE m.batch_id = ? AND m.seq BETWEEN ? AND ? AND m.state IN "+list+" ORDER BY m.seq LIMIT ?", append(args, limit)...)
}

// DeleteMessages removes a discarded batch's messages before a seq.
func DeleteMessages(ctx context.Context, tx *db.Tx, b *Batch, before int64) error {
	return tx.Queue(ctx, "DELETE FROM messages WHERE batch_id = ? AND seq < ?", b.ID, before)
}
