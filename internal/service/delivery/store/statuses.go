package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ReadStatuses adds the statuses of some of a batch's messages to a map. It sets only State, Reason, Code and Channel.
func ReadStatuses(ctx context.Context, q db.Querier, merchant ident.Merchant, batch ident.ID, seqs []int64, into map[messaging.MessageID]messaging.Status) error {
	list, args := db.In(seqs, merchant, batch)
	return db.Each(ctx, q, func(row db.Row) error {
		id := messaging.MessageID{Batch: batch}
		var status messaging.Status
		err := row.Scan(&id.Seq, &status.State, &status.Reason, &status.Code, &status.Channel)
		into[id] = status
		return err
	}, `SELECT m.seq, m.state, m.reason, m.code, m.channel_id FROM batches b JOIN messages m ON m.batch_id = b.id
		WHERE b.merchant_id = ? AND b.id = ? AND m.seq IN `+list, args...)
}
