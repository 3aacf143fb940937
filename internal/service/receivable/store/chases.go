package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Chase is a receivable's position on the escalation ladder. It is zero until a digest has listed the receivable as
// overdue, or somebody has acted on it.
type Chase struct {
	Rung                            int64
	SinceOn, RecordedOn, PromisedOn date.Day
}

var chaseColumns = []string{"merchant_id", "receivable_id", "promised_on", "rung", "since_on", "recorded_on"}

// StartChases puts receivables on the first rung of the ladder, unless they are already on the ladder.
func StartChases(ctx context.Context, tx *db.Tx, merchant ident.Merchant, receivables []ident.ID, since, today date.Day) error {
	var values []any
	for _, id := range receivables {
		values = append(values, merchant, id, date.Always, 0, since, today)
	}
	return tx.Insert(ctx, db.Insert{Table: "chases", Columns: chaseColumns, Keep: true}, values...)
}

// RestartChases returns up to a few thousand receivables that are owed again to the first rung. Otherwise the time in
// which they counted as paid would escalate them at once.
func RestartChases(ctx context.Context, tx *db.Tx, merchant ident.Merchant, receivables []ident.ID, today date.Day) error {
	list, args := db.In(receivables, today, today, merchant)
	_, err := tx.Exec(ctx, "UPDATE chases SET rung = 0, since_on = ?, recorded_on = ? WHERE merchant_id = ? AND receivable_id IN "+list, args...)
	return err
}

// Escalate moves a receivable up the ladder, unless its position has changed since it was read.
func Escalate(ctx context.Context, tx *db.Tx, merchant ident.Merchant, receivable ident.ID, from, to Chase) error {
	_, err := tx.Exec(ctx, `UPDATE chases SET rung = ?, since_on = ?, recorded_on = ?
		WHERE merchant_id = ? AND receivable_id = ? AND rung = ? AND since_on = ?`,
		to.Rung, to.SinceOn, to.RecordedOn, merchant, receivable, from.Rung, from.SinceOn)
	return err
}

// Action is what a person did about a receivable.
type Action struct {
	Action, Actor, Note string
	PromisedOn, MadeOn  date.Day
}

// AddAction stores an action, and returns the receivable to the first rung. An earlier promise is kept unless the
// action is a new promise.
func AddAction(ctx context.Context, tx *db.Tx, merchant ident.Merchant, receivable ident.ID, a Action) error {
	insert := db.Insert{Table: "chases", Columns: chaseColumns, Replace: chaseColumns[3:]}
	if a.PromisedOn != date.Always {
		insert.Replace = chaseColumns[2:]
	}
	if err := tx.Insert(ctx, insert, merchant, receivable, a.PromisedOn, 0, a.MadeOn, a.MadeOn); err != nil {
		return err
	}
	columns := []string{"merchant_id", "receivable_id", "id", "action", "actor", "note", "promised_on", "made_on"}
	return tx.Insert(ctx, db.Insert{Table: "chase_actions", Columns: columns},
		merchant, receivable, ident.New(), a.Action, a.Actor, a.Note, a.PromisedOn, a.MadeOn)
}

// Actions returns all that was done about a receivable, oldest first.
func Actions(ctx context.Context, q db.Querier, merchant ident.Merchant, receivable ident.ID) ([]Action, error) {
	return db.All(ctx, q, func(a *Action) []any { return []any{&a.Action, &a.Actor, &a.Note, &a.PromisedOn, &a.MadeOn} },
		"SELECT action, actor, note, promised_on, made_on FROM chase_actions WHERE merchant_id = ? AND receivable_id = ? ORDER BY id", merchant, receivable)
}
