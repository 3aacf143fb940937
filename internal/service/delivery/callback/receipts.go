package callback

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// A large callback is stored in pieces, since sending waits for each transaction.
	receiptsPerCommit                    = 500
	unmatchedLifetime, referenceLifetime = 30 * 24 * time.Hour, 7 * 24 * time.Hour
)

// aimed is a receipt, and the message that it names.
type aimed struct {
	provider.Receipt
	seq int64
	// part is set if it named the message by a reference.
	part *store.Reference
	// erased is set if it names no message, but one of the campaign's erased recipients.
	erased bool
}

// carrier is the channel that the receipt speaks for, which may be another on the account than the one it came in on.
func (r aimed) carrier(from ident.ID) ident.ID {
	if r.part != nil {
		return r.part.Channel
	}
	return from
}

type batchOf struct {
	merchant ident.Merchant
	id       ident.ID
}

func (s *Service) addReceipts(ctx context.Context, from store.Channel, receipts []provider.Receipt) error {
	byBatch, strays, err := s.aim(ctx, from, receipts)
	if err != nil {
		return err
	}
	var merchants []ident.Merchant
	for batch := range byBatch {
		merchants = append(merchants, batch.merchant)
	}
	return s.ledger.WriteAll(ctx, merchants, func(tx *ledger.Tx) error {
		unmatched := slices.Clone(strays)
		for key, receipts := range byBatch {
			batch, err := tx.Batch(ctx, key.merchant, key.id)
			if err != nil {
				return err
			}
			left, err := apply(ctx, batch, from.ID, receipts)
			if unmatched = append(unmatched, left...); err != nil {
				return err
			}
		}
		return store.AddUnmatchedReceipts(ctx, tx.SQL, from, unmatched, tx.Now)
	})
}

// aim finds each receipt's message, among those that the channel could have carried.
func (s *Service) aim(ctx context.Context, from store.Channel, receipts []provider.Receipt) (byBatch map[batchOf][]aimed, strays []provider.Receipt, err error) {
	references, err := s.referencesOf(ctx, from, receipts)
	if err != nil {
		return nil, nil, err
	}
	byBatch, owners := map[batchOf][]aimed{}, map[ident.ID]ident.Merchant{}
	for _, receipt := range receipts {
		id, part := messaging.ParseMessageID(receipt.ID), references[provider.Truncate(receipt.Reference, store.MaxReferenceLength)]
		erased := false
		if part != nil {
			id = part.Message
		} else if receipt.To != "" && !strings.Contains(receipt.ID, "-") { // It has a campaign's label.
			if id.Seq, err = s.seqOfRecipient(ctx, id.Batch, receipt.To); errors.Is(err, db.ErrNoRows) {
				if erased, err = s.optsOutErased(ctx, id.Batch, receipt); !erased {
					err = cmp.Or(err, db.ErrNoRows)
				}
			}
		}
		if _, known := owners[id.Batch]; !known && err == nil {
			var owner ident.Merchant
			if owner, err = store.OwnerOfBatch(ctx, s.ledger.DB, id.Batch); err == nil {
				owners[id.Batch] = owner
			}
		}
		switch key := (batchOf{owners[id.Batch], id.Batch}); {
		case err == nil && (from.Shared() || key.merchant == from.Merchant):
			byBatch[key] = append(byBatch[key], aimed{receipt, id.Seq, part, erased})
		case err == nil || errors.Is(err, db.ErrNoRows):
			strays, err = append(strays, receipt), nil
		default:
			return nil, nil, err
		}
	}
	return byBatch, strays, nil
}

func (s *Service) referencesOf(ctx context.Context, from store.Channel, receipts []provider.Receipt) (map[string]*store.Reference, error) {
	var names []string
	for _, receipt := range receipts {
		if receipt.Reference != "" {
			names = append(names, provider.Truncate(receipt.Reference, store.MaxReferenceLength))
		}
	}
	found, err := s.accountReferences(ctx, from, names)
	byName := make(map[string]*store.Reference, len(found))
	for i := range found {
		byName[found[i].Name] = &found[i]
	}
	return byName, err
}

// apply makes a long message delivered once all of its parts are, and undelivered once any is.
func apply(ctx context.Context, batch *ledger.Batch, from ident.ID, receipts []aimed) (unmatched []provider.Receipt, err error) {
	messages, err := batch.Messages(ctx, xslices.Map(receipts, func(r aimed) int64 { return r.seq }))
	if err != nil {
		return nil, err
	}
	for _, receipt := range receipts {
		if receipt.part != nil && receipt.part.Parts > 1 && receipt.Delivered {
			whole, err := store.MarkPartDelivered(ctx, batch.Tx.SQL, *receipt.part)
			if err != nil {
				return nil, err
			}
			if !whole {
				continue
			}
		}
		m := messages[receipt.seq]
		if receipt.erased || m.Attempts > 0 && m.Recipient == "" {
			if err := batch.OptOutErased(ctx, receipt.carrier(from), receipt.Receipt); err != nil {
				return nil, err
			}
		}
		reception, err := batch.ApplyReceipt(ctx, &m, receipt.carrier(from), receipt.Receipt)
		if err != nil {
			return nil, err
		}
		if reception != ledger.Unmatched {
			messages[m.Seq] = m
		} else if receipt.part == nil {
			unmatched = append(unmatched, receipt.Receipt)
		}
	}
	return unmatched, nil
}
