package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// Candidate is a message that is next to be sent, with what the checks need to know about its recipient.
type Candidate struct {
	messaging.Message
	Checks policy.Recipient
	// CallSize is the most messages in its call, or 0 for as many as the channel takes.
	CallSize int
}

const (
	checkColumns = `COALESCE(x.scope, ''), s.taken, COALESCE(c.status, ''),
		EXISTS (SELECT 1 FROM unclear_replies u WHERE u.merchant_id = ? AND u.phone = m.recipient)`
	checkJoins = ` LEFT JOIN blacklist x ON x.merchant_id = ? AND x.phone = m.recipient
		LEFT JOIN cap_slots s ON s.merchant_id = ? AND s.phone = m.recipient
		LEFT JOIN consent_statuses c ON c.merchant_id = ? AND c.phone = m.recipient `
)

func checkFields(r *policy.Recipient) []any {
	return []any{(*string)(&r.Blocked), (*[]byte)(&r.History), (*string)(&r.Consent), &r.ReplyUnclear}
}

// FreshCandidates returns the next pending messages that were never claimed. It reads as few columns as it can, since
// every message is read here, and most of them nowhere else.
func FreshCandidates(ctx context.Context, tx *db.Tx, b *Batch, limit int) ([]Candidate, error) {
	found := make([]Candidate, 0, limit)
	var next Candidate
	next.State = messaging.Pending
	fields := append([]any{&next.Seq, &next.Recipient, (*values)(&next.Values), &next.Parts, db.Time(&next.At)}, checkFields(&next.Checks)...)
	columns := checkColumns
	if !b.Traits().Staged {
		columns += ", m.trace_id, m.expires_at"
		fields = append(fields, &next.TraceID, db.Time(&next.ExpiresAt))
	}
	err := db.Each(ctx, tx, func(row db.Row) error {
		err := row.Scan(fields...)
		found = append(found, next)
		return err
	}, "SELECT m.seq, m.recipient, m.variables, m.parts, m.status_at, "+columns+" FROM messages m"+checkJoins+
		"WHERE m.batch_id = ? AND m.seq >= ? AND m.state = ? ORDER BY m.seq LIMIT ?",
		b.Merchant, b.Merchant, b.Merchant, b.Merchant, b.ID, b.NextSeq, messaging.Pending, limit)
	return found, err
}

// RetryCandidates returns the messages whose retry is due by a time. Evidence may have moved one on since.
var selectRetries = "SELECT " + messageColumns.sql() + ", " + checkColumns + `, r.call_size
		FROM (SELECT batch_id, seq, due_at, call_size FROM retries WHERE batch_id = ? AND due_at <= ? ORDER BY due_at, seq LIMIT ?) r
		JOIN messages m ON m.batch_id = r.batch_id AND m.seq = r.seq` + checkJoins + "ORDER BY r.due_at, r.seq"

// RetryCandidates returns the messages whose retry is due by a time. Some may no longer be pending.
func RetryCandidates(ctx context.Context, tx *db.Tx, b *Batch, dueBy time.Time, limit int) ([]Candidate, error) {
	fields := func(c *Candidate) []any {
		checks := checkFields(&c.Checks)
		all := messageColumns.appendFields(make([]any, 0, len(messageColumns)+len(checks)+1), &c.Message)
		all = append(all, checks...)
		return append(all, &c.CallSize)
	}
	return db.All(ctx, tx, fields, selectRetries, b.Merchant, b.ID, db.Millis(dueBy), limit, b.Merchant, b.Merchant, b.Merchant)
}

// ReadRecipientChecks fills in the Checks of candidates that are not in the ledger, and so have no row to join.
func ReadRecipientChecks(ctx context.Context, q db.Querier, merchant ident.Merchant, candidates []Candidate) error {
	phones := make([]string, len(candidates))
	byPhone := make(map[string]*policy.Recipient, len(candidates))
	for i := range candidates {
		phones[i] = candidates[i].Recipient
		byPhone[phones[i]] = &candidates[i].Checks
	}
	entries, err := BlacklistOf(ctx, q, merchant, phones)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		checks := byPhone[string(entry.Phone)]
		checks.Blocked = entry.Scope
		checks.OnlyDeadNumber = !entry.IsOptOut()
	}
	consents, err := ConsentStatuses(ctx, q, merchant, phones)
	if err != nil {
		return err
	}
	for _, consent := range consents {
		byPhone[string(consent.Phone)].Consent = consent.Status
	}
	unclear, err := WithUnclearReplies(ctx, q, merchant, phones)
	if err != nil {
		return err
	}
	for _, number := range unclear {
		byPhone[number].ReplyUnclear = true
	}
	slots, err := GetCapSlots(ctx, q, merchant, phones)
	for _, taken := range slots {
		byPhone[taken.Phone].History = taken.History
	}
	return err
}
