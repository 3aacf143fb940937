package message

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// document is a message in the search index.
type document struct {
	Log     string           `json:"log"`
	Batch   ident.ID         `json:"batch"`
	Stamp   int64            `json:"stamp"`
	Seq     int64            `json:"seq"`
	Phone   string           `json:"phone,omitempty"`
	State   string           `json:"state"`
	Reason  messaging.Reason `json:"reason,omitempty"`
	Channel ident.ID         `json:"channel,omitempty"`
	At      int64            `json:"at"`
	// Values is set only for a campaign's message. Any other search by text names a phone, so the content of codes and
	// notifications is never indexed.
	Values string `json:"values,omitempty"`
}

// Log describes the message log to the search index. A group is a batch, and its owner a merchant.
func Log() indexer.Source {
	return indexer.Source{
		Service: store.Schema.Service, Name: "messages", Read: documents, Walk: nextBatch,
		Month: func(key indexer.Key) time.Time { return key.Group.Time() },
		Layout: logindex.Layout{
			Fields: map[string]logindex.Kind{
				"log": logindex.Word, "batch": logindex.Word, "stamp": logindex.Number, "seq": logindex.Rank, "phone": logindex.Word,
				"state": logindex.Word, "reason": logindex.Word, "channel": logindex.Word, "at": logindex.Number, "values": logindex.Text,
			},
			SortBy: []string{"stamp", "seq"}, Directions: []string{"desc", "asc"},
		},
	}
}

// logOf returns the name of a merchant's log of SMS, or of notifications.
func logOf(merchant ident.Merchant, staff bool) string {
	if staff {
		return merchant.String() + "/staff"
	}
	return merchant.String()
}

func documents(ctx context.Context, q db.Querier, r indexer.Range) ([]logindex.Document, error) {
	batch, err := store.GetBatch(ctx, q, ident.Merchant(r.Owner), r.Group)
	if err != nil {
		return nil, db.OrElse(err, nil) // It has been archived.
	}
	messages, err := store.Searchable(ctx, q, &batch, r.First, r.Last)
	if err != nil {
		return nil, fmt.Errorf("read messages: %w", err)
	}
	all := make([]logindex.Document, len(messages))
	log := logOf(batch.Merchant, batch.Traits().Notification)
	for i, m := range messages {
		d := document{Log: log, Batch: batch.ID, Stamp: m.Seq, Seq: m.Seq, State: m.State.String(), Reason: m.Reason, Channel: m.Channel, At: db.Millis(m.At)}
		if strings.HasPrefix(m.Recipient, "+") {
			d.Phone = m.Recipient
		}
		if batch.Traits().Staged {
			d.Stamp = int64(batch.ID)
			d.Values = logindex.TextOf(m.Values...)
		}
		all[i] = logindex.Document{ID: messaging.MessageID{Batch: batch.ID, Seq: m.Seq}.String(), Fields: d}
	}
	return all, nil
}

func nextBatch(ctx context.Context, q db.Querier, after ident.ID) ([]indexer.Range, ident.ID, error) {
	next, err := store.NextLaunched(ctx, q, after)
	if err != nil {
		return nil, 0, db.OrElse(err, nil)
	}
	ranges, err := store.AllRanges(ctx, q, next.Merchant, next.Batch)
	return ranges, next.Batch, err
}
