package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// DeadWork is a queue's message that failed every try.
type DeadWork struct {
	ID      ident.ID  `json:"id"`
	Queue   string    `json:"queue"`
	Body    string    `json:"body"`
	Cause   string    `json:"cause"`
	TraceID string    `json:"trace_id"`
	DiedAt  time.Time `json:"died_at"`
}

const selectDeadWork = "SELECT id, queue, body, cause, trace_id, died_at FROM dead_work "

func deadWorkFields(d *DeadWork) []any {
	return []any{&d.ID, &d.Queue, &d.Body, &d.Cause, &d.TraceID, db.Time(&d.DiedAt)}
}

// AddDeadWork stores a message, unless one with its ID is already stored.
func AddDeadWork(ctx context.Context, database *db.DB, d DeadWork) error {
	insert := db.Insert{Table: "dead_work", Columns: []string{"id", "queue", "body", "cause", "trace_id", "died_at"}, Keep: true}
	return database.Write(ctx, func(tx *db.Tx) error { return tx.Insert(ctx, insert, deadWorkFields(&d)...) })
}

// DeadWorkBefore returns a page of dead work, newest first.
func DeadWorkBefore(ctx context.Context, q db.Querier, before ident.ID, limit int) ([]DeadWork, error) {
	return db.All(ctx, q, deadWorkFields, selectDeadWork+"WHERE id < ? ORDER BY id DESC LIMIT ?", before, limit)
}

// GetDeadWork returns one dead message.
func GetDeadWork(ctx context.Context, q db.Querier, id ident.ID) (DeadWork, error) {
	return db.One(ctx, q, deadWorkFields, selectDeadWork+"WHERE id = ?", id)
}

// CountDeadWork counts the dead messages.
func CountDeadWork(ctx context.Context, q db.Querier) (int64, error) {
	return db.Get[int64](ctx, q, "SELECT COUNT(*) FROM dead_work")
}

// DeleteDeadWork deletes one dead message.
func DeleteDeadWork(ctx context.Context, database *db.DB, id ident.ID) error {
	_, err := database.Exec(ctx, "DELETE FROM dead_work WHERE id = ?", id)
	return err
}
