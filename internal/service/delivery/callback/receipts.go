package callback

import (
	"context"
	"errors"
	"fmt"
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
	receiptsPerCommit = 500
	unmatchedTTL      = 30 * 24 * time.Hour
	referenceTTL      = 7 * 24 * time.Hour
)

// matchedReceipt is a receipt with the message that it names.
type matchedReceipt struct {
	provider.Receipt
	seq int64
	// part is set if the receipt named the message by the provider's reference.
	part *store.Reference
	// erased is set if the receipt matches no message, and is taken to be about an erased recipient of the campaign.
	erased bool
}

// channelID returns the channel that sent the message. The receipt may have come in on another channel of the account.
func (r matchedReceipt) channelID(from ident.ID) ident.ID {
	if r.part != nil {
		return r.part.Channel
	}
	return from
}

type batchKey struct {
	merchant ident.Merchant
	id       ident.ID
}

func (s *Service) addReceipts(ctx context.Context, from store.Channel, receipts []provider.Receipt) error {
	byBatch, unknown, err := s.matchReceipts(ctx, from, receipts)
	if err != nil {
		return fmt.Errorf("match receipts: %w", err)
	}
	merchants := []ident.Merchant{from.Merchant}
	for batch := range byBatch {
		merchants = append(merchants, batch.merchant)
	}
	return s.ledger.WriteAll(ctx, merchants, func(tx *ledger.Tx) error {
		unmatched := slices.Clone(unknown)
		for key, receipts := range byBatch {
			batch, err := tx.Batch(ctx, key.merchant, key.id)
			if err != nil {
				return err
			}
			left, err := apply(ctx, batch, from.ID, receipts)
			if err != nil {
				return fmt.Errorf("apply receipts: %w", err)
			}
			unmatched = append(unmatched, left...)
		}
		return store.AddUnmatchedReceipts(ctx, tx.SQL, from, unmatched, tx.Now)
	})
}

// matchReceipts finds each receipt's message among those that the channel could have sent, and groups them by batch.
func (s *Service) matchReceipts(ctx context.Context, from store.Channel, receipts []provider.Receipt) (byBatch map[batchKey][]matchedReceipt, unknown []provider.Receipt, err error) {
	references, err := s.referencesOf(ctx, from, receipts)
	if err != nil {
		return nil, nil, err
	}
	byBatch = map[batchKey][]matchedReceipt{}
	owners := map[ident.ID]ident.Merchant{}
	for _, receipt := range receipts {
		part := references[provider.Truncate(receipt.Reference, store.MaxReferenceLength)]
		id, erased, err := s.messageOf(ctx, receipt, part)
		if errors.Is(err, db.ErrNoRows) {
			unknown = append(unknown, receipt)
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		owner, known := owners[id.Batch]
		if !known {
			owner, err = store.OwnerOfBatch(ctx, s.ledger.DB, id.Batch)
			if errors.Is(err, db.ErrNoRows) {
				unknown = append(unknown, receipt)
				continue
			}
			if err != nil {
				return nil, nil, err
			}
			owners[id.Batch] = owner
		}
		if !from.Shared() && owner != from.Merchant {
			unknown = append(unknown, receipt)
			continue
		}
		key := batchKey{owner, id.Batch}
		byBatch[key] = append(byBatch[key], matchedReceipt{receipt, id.Seq, part, erased})
	}
	return byBatch, unknown, nil
}

// messageOf returns the message that a receipt names, or db.ErrNoRows. For the opt-out of a campaign's erased
// recipient it sets erased, and the ID has only the batch.
func (s *Service) messageOf(ctx context.Context, receipt provider.Receipt, part *store.Reference) (id messaging.MessageID, erased bool, err error) {
	if part != nil {
		return part.Message, false, nil
	}
	id = messaging.ParseMessageID(receipt.ID)
	if receipt.To == "" || strings.Contains(receipt.ID, "-") {
		return id, false, nil
	}
	// The receipt's ID names only a campaign's batch, so the number identifies the message.
	id.Seq, err = s.seqOfRecipient(ctx, id.Batch, receipt.To)
	if !errors.Is(err, db.ErrNoRows) {
		return id, false, err
	}
	erased, err = s.optsOutErased(ctx, id.Batch, receipt)
	if err == nil && !erased {
		return id, false, db.ErrNoRows
	}
	return id, erased, err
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

// apply records a batch's receipts, and returns those that it could not apply. A long message becomes delivered once
// all of its parts are, and undelivered once any part is.
func apply(ctx context.Context, batch *ledger.Batch, from ident.ID, receipts []matchedReceipt) (unmatched []provider.Receipt, err error) {
	messages, err := batch.Messages(ctx, xslices.Map(receipts, func(r matchedReceipt) int64 { return r.seq }))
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
			if err := batch.OptOutErased(ctx, receipt.channelID(from), receipt.Receipt); err != nil {
				return nil, err
			}
		}
		reception, err := batch.ApplyReceipt(ctx, &m, receipt.channelID(from), receipt.Receipt)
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
