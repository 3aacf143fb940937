package store

import (
	"context"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

// messagesPerAnonymise is how many messages one statement anonymises.
const messagesPerAnonymise = 128

// Erasable is a message that an erasure must anonymise.
type Erasable struct {
	ID      messaging.MessageID
	Pending bool
}

// ErasableMessages returns up to limit of a merchant's messages that hold a number or, as tests, show its values. It
// reads the ledger and the archive in one statement, so that it cannot miss a message that is being moved.
func ErasableMessages(ctx context.Context, q db.Querier, merchant ident.Merchant, number phone.Number, digest []byte, limit int) ([]Erasable, error) {
	const selectMessage = "SELECT m.batch_id, m.seq, m.state = ?"
	var (
		queries []string
		args    []any
	)
	for _, table := range append([]messageTable{{batches: "batches", name: "messages"}}, archiveTables...) {
		queries = append(queries, selectMessage+table.fromRecipients()+"AND r.recipient = ?")
		args = append(args, messaging.Pending, merchant, number)
	}
	for _, table := range []string{"messages", "archived_messages"} {
		queries = append(queries, selectMessage+" FROM test_models t CROSS JOIN "+table+
			" m ON m.batch_id = t.batch_id WHERE t.merchant_id = ? AND t.digest = ? AND m.recipient <> ?")
		args = append(args, messaging.Pending, merchant, digest, number)
	}
	return db.All(ctx, q, func(e *Erasable) []any { return []any{&e.ID.Batch, &e.ID.Seq, &e.Pending} },
		strings.Join(queries, " UNION ALL ")+" LIMIT ?", append(args, limit)...)
}

// anonymiseSome follows UPDATE and a table. It is a chain of ORs, which both databases answer from the primary key.
var anonymiseSome = " SET recipient = NULL, variables = '' WHERE " +
	strings.Join(slices.Repeat([]string{"(batch_id = ? AND seq = ?)"}, messagesPerAnonymise), " OR ")

// Anonymise removes some messages' recipients and values, whether they are in the ledger or in the archive.
func Anonymise(ctx context.Context, tx *db.Tx, ids []messaging.MessageID) error {
	for chunk := range slices.Chunk(ids, messagesPerAnonymise) {
		var args []any
		for i := range messagesPerAnonymise {
			id := chunk[min(i, len(chunk)-1)]
			args = append(args, id.Batch, id.Seq)
		}
		for _, table := range []string{"messages", "archived_messages"} {
			if err := tx.Queue(ctx, "UPDATE "+table+anonymiseSome, args...); err != nil {
				return err
			}
		}
	}
	return nil
}

// IndexRangesOf returns the search index's range for each of some messages whose batch is in the ledger's log.
func IndexRangesOf(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []messaging.MessageID) (ranges []indexer.Range, err error) {
	batches, err := allIn(ctx, q, func(b *Batch) []any { return []any{&b.ID, &b.Merchant, &b.Kind} },
		"SELECT b.id, b.merchant_id, b.kind FROM batches b WHERE b.merchant_id = ? "+launched+"AND b.id IN ",
		xslices.Map(ids, func(id messaging.MessageID) ident.ID { return id.Batch }), merchant)
	for _, id := range ids {
		if at := slices.IndexFunc(batches, func(b Batch) bool { return b.ID == id.Batch }); at >= 0 {
			ranges = append(ranges, batches[at].RangeOf(id.Seq, id.Seq))
		}
	}
	return ranges, err
}
