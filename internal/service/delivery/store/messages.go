package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// ErrStale means that a message was not in the status that the caller remembered.
var ErrStale = errors.New("a message has changed since it was read")

const messageColumns = `m.seq, COALESCE(m.recipient, ''), m.variables, m.parts, m.trace_id,
	m.state, m.reason, m.code, m.attempts, m.retries, m.channel_id, m.status_at, m.expires_at, m.passed, m.piece`

func messageFields(m *messaging.Message) []any {
	return []any{
		&m.Seq, &m.Recipient, (*values)(&m.Values), &m.Parts, &m.TraceID,
		&m.State, &m.Reason, &m.Code, &m.Attempts, &m.Retries, &m.Channel, db.Time(&m.At), db.Time(&m.ExpiresAt), &m.ExhaustedChannels, &m.Piece,
	}
}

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

// AddMessages stores messages that were never attempted. It binds no column that they all leave at its default.
func AddMessages(ctx context.Context, tx *db.Tx, b *Batch, messages []messaging.Message) error {
	single, anyReason := b.Campaign == 0, slices.ContainsFunc(messages, func(m messaging.Message) bool { return m.Reason != "" })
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
		var occasion int64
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
	return tx.Insert(ctx, db.Insert{Table: "messages", Columns: columns}, rows...)
}

// UpdateStatus changes the status of messages that share one, or returns ErrStale.
func UpdateStatus(ctx context.Context, tx *db.Tx, b *Batch, seqs []int64, from, to messaging.Status) error {
	matched, err := execOnSeqs(ctx, tx, `UPDATE messages
		SET state = ?, reason = ?, code = ?, attempts = ?, retries = ?, channel_id = ?, status_at = ?, passed = ?, piece = ?
		WHERE batch_id = ? AND state = ? AND attempts = ? AND seq `, seqs,
		to.State, to.Reason, to.Code, to.Attempts, to.Retries, to.Channel, db.Millis(to.At), to.ExhaustedChannels, to.Piece, b.ID, from.State, from.Attempts)
	if err == nil && matched != int64(len(seqs)) {
		return ErrStale
	}
	return err
}

// Messages returns those of some messages that exist.
func Messages(ctx context.Context, q db.Querier, b *Batch, seqs []int64) ([]messaging.Message, error) {
	return allIn(ctx, q, messageFields, "SELECT "+messageColumns+" FROM messages m WHERE m.batch_id = ? AND m.seq IN ", seqs, b.ID)
}

// MessagesIn returns the first messages between two seqs, both included, that are in any of some states.
func MessagesIn(ctx context.Context, q db.Querier, b *Batch, first, last int64, limit int, states ...messaging.State) ([]messaging.Message, error) {
	list, args := db.In(states, b.ID, first, last)
	return db.All(ctx, q, messageFields, "SELECT "+messageColumns+` FROM messages m
		WHERE m.batch_id = ? AND m.seq BETWEEN ? AND ? AND m.state IN `+list+" ORDER BY m.seq LIMIT ?", append(args, limit)...)
}

// DeleteMessages removes a discarded batch's messages before a seq.
func DeleteMessages(ctx context.Context, tx *db.Tx, b *Batch, before int64) error {
	return exec(ctx, tx, "DELETE FROM messages WHERE batch_id = ? AND seq < ?", b.ID, before)
}
