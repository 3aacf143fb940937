package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

var laneNames = map[policy.Lane]string{policy.CodeLane: "code", policy.NoticeLane: "notice", policy.BulkLane: "bulk"}

// Backlog counts all merchants' pending and sending messages in open batches, by the name of their lane.
func Backlog(ctx context.Context, q db.Querier) (map[string]int64, error) {
	backlog := map[string]int64{}
	for _, name := range laneNames {
		backlog[name] = 0
	}
	return backlog, db.Each(ctx, q, func(row db.Row) error {
		var lane policy.Lane
		var messages int64
		err := row.Scan(&lane, &messages)
		backlog[laneNames[lane]] = messages
		return err
	}, `SELECT b.lane, SUM(t.messages) FROM totals t CROSS JOIN batches b ON b.id = t.batch_id
		WHERE t.state IN (?, ?) AND t.messages > 0 AND b.state = ? GROUP BY b.lane`, messaging.Pending, messaging.Sending, messaging.BatchOpen)
}

// OpenUnknowns counts all merchants' unknown messages that have not been charged yet.
func OpenUnknowns(ctx context.Context, q db.Querier) (int64, error) {
	return db.Get[int64](ctx, q, "SELECT COALESCE(SUM(messages), 0) FROM totals WHERE state = ? AND reason <> ?", messaging.Unknown, messaging.Unresolved)
}
