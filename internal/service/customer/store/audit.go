package store

import (
	"context"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// AuditEntry is one thing that somebody changed, launched or exported.
type AuditEntry struct {
	ID         ident.ID     `json:"id"`
	At         time.Time    `json:"at"`
	Actor      access.Actor `json:"actor"`
	Action     string       `json:"action" doc:"The ID of the operation, such as launch-campaign."`
	TargetID   string       `json:"target_id"`
	TargetName string       `json:"target_name" doc:"As it was then. A customer goes by a masked phone number."`
	Details    []string     `json:"details" nullable:"false" doc:"The fields that were given, a few of them as field=value."`
	Address    string       `json:"address" doc:"Where the request came from."`
	TraceID    string       `json:"trace_id"`
}

// Unconfirmed is the detail of an entry whose change may or may not have been made.
const Unconfirmed = "outcome=unconfirmed"

// AuditFilter narrows the audit log. A zero field matches everything.
type AuditFilter struct {
	Actor          ident.ID
	Action, Target string
}

var auditColumns = []string{"id", "at", "actor_kind", "actor_id", "actor_name", "action", "target_id", "target_name", "details", "address", "trace_id"}

func auditFields(e *AuditEntry) []any {
	return []any{
		&e.ID, db.Time(&e.At), &e.Actor.Kind, &e.Actor.ID, &e.Actor.Name, &e.Action, &e.TargetID, &e.TargetName,
		db.JSON(&e.Details), &e.Address, &e.TraceID,
	}
}

// AddAuditEntry appends to a merchant's audit log.
func AddAuditEntry(ctx context.Context, tx *db.Tx, merchant ident.Merchant, e AuditEntry) error {
	return tx.Insert(ctx, db.Insert{Table: "audit_entries", Columns: append([]string{"merchant_id"}, auditColumns...)},
		append([]any{merchant}, auditFields(&e)...)...)
}

const ifUnconfirmed = " WHERE merchant_id = ? AND id = ? AND INSTR(details, ?) > 0"

// ConfirmAuditEntry replaces the target and the details of an entry that is unconfirmed.
func ConfirmAuditEntry(ctx context.Context, database *db.DB, merchant ident.Merchant, e AuditEntry) error {
	_, err := database.Exec(ctx, "UPDATE audit_entries SET target_id = ?, target_name = ?, details = ?"+ifUnconfirmed,
		e.TargetID, e.TargetName, db.JSON(&e.Details), merchant, e.ID, Unconfirmed)
	return err
}

// WithdrawAuditEntry removes an entry that is unconfirmed.
func WithdrawAuditEntry(ctx context.Context, database *db.DB, merchant ident.Merchant, id ident.ID) error {
	_, err := database.Exec(ctx, "DELETE FROM audit_entries"+ifUnconfirmed, merchant, id, Unconfirmed)
	return err
}

// AuditEntriesBefore returns the newest matching entries before an ID.
func AuditEntriesBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, f AuditFilter, before ident.ID, limit int) ([]AuditEntry, error) {
	return db.All(ctx, q, auditFields, "SELECT "+strings.Join(auditColumns, ", ")+` FROM audit_entries WHERE merchant_id = ? AND id < ?
		AND ? IN (0, actor_id) AND ? IN ('', action) AND ? IN ('', target_id) ORDER BY id DESC LIMIT ?`,
		merchant, before, f.Actor, f.Action, f.Target, limit)
}
