package callback

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// matchedReceipt is a receipt with the message that it names.
type matchedReceipt struct {
	provider.Receipt
	id messaging.MessageID
	// channel sent the message. The receipt may have come in on another channel of the account.
	channel ident.ID
	// part is set if the receipt named the message by the provider's reference.
	part *store.Reference
	// erased is set if the receipt matches no message, and is taken to be about an erased recipient of the campaign.
	erased bool
	// unmatched is set if the receipt names no message, or one that cannot have it.
	unmatched bool
}

func (r *matchedReceipt) isDeliveredPart() bool {
	return r.part != nil && r.part.Parts > 1 && r.Delivered
}

// byNumber reports whether the receipt's ID names only a campaign's batch, so that the number identifies the message.
func (r *matchedReceipt) byNumber() bool {
	return r.part == nil && r.To != "" && !strings.Contains(r.ID, "-")
}

// matchReceipts finds the message that each receipt names, and divides the receipts by merchant. It takes no lock. A
// merchant's own channel can report only on that merchant's messages.
func (s *Service) matchReceipts(ctx context.Context, from *store.Channel, receipts []provider.Receipt) ([]*receiptItem, error) {
	references, err := s.referencesOf(ctx, *from, receipts)
	if err != nil {
		return nil, fmt.Errorf("read references: %w", err)
	}
	all := make([]matchedReceipt, len(receipts))
	for i, receipt := range receipts {
		all[i] = matchedReceipt{Receipt: receipt, id: messaging.ParseMessageID(receipt.ID), channel: from.ID}
		if part := references[provider.Truncate(receipt.Reference, store.MaxReferenceLength)]; part != nil {
			all[i] = matchedReceipt{Receipt: receipt, id: part.Message, channel: part.Channel, part: part}
		}
	}
	if err := s.matchNumbers(ctx, all); err != nil {
		return nil, fmt.Errorf("find messages by number: %w", err)
	}
	owners, err := s.ownersOf(ctx, from, all)
	if err != nil {
		return nil, fmt.Errorf("find the batches' merchants: %w", err)
	}

	var items []*receiptItem
	itemOf := func(merchant ident.Merchant) *receiptItem {
		at := slices.IndexFunc(items, func(item *receiptItem) bool { return item.merchant == merchant })
		if at < 0 {
			at = len(items)
			items = append(items, &receiptItem{from: from, merchant: merchant})
		}
		return items[at]
	}
	for i := range all {
		owner := owners[all[i].id.Batch]
		if all[i].unmatched || owner == store.Platform {
			item := itemOf(from.Merchant)
			item.unknown = append(item.unknown, all[i].Receipt)
		} else {
			item := itemOf(owner)
			item.matched = append(item.matched, &all[i])
		}
	}
	return items, nil
}

// ownersOf returns, by batch, the only merchant whose messages the receipts may be about.
func (s *Service) ownersOf(ctx context.Context, from *store.Channel, receipts []matchedReceipt) (map[ident.ID]ident.Merchant, error) {
	owners := map[ident.ID]ident.Merchant{}
	var unknown []ident.ID
	for _, receipt := range receipts {
		switch {
		case !from.Shared():
			owners[receipt.id.Batch] = from.Merchant
		case receipt.part != nil:
			owners[receipt.id.Batch] = receipt.part.Merchant
		case !slices.Contains(unknown, receipt.id.Batch):
			unknown = append(unknown, receipt.id.Batch)
		}
	}
	found, err := store.BatchRefs(ctx, s.ledger.DB, unknown)
	for _, batch := range found {
		owners[batch.Batch] = batch.Merchant
	}
	return owners, err
}

// matchNumbers sets the seq of each receipt that names its message by number, or marks it as erased or unmatched.
func (s *Service) matchNumbers(ctx context.Context, receipts []matchedReceipt) error {
	numbers := map[ident.ID][]string{}
	for _, receipt := range receipts {
		if receipt.byNumber() && !phone.IsMasked(receipt.To) {
			numbers[receipt.id.Batch] = append(numbers[receipt.id.Batch], receipt.To)
		}
	}
	seqs := map[ident.ID]map[string]int64{}
	for batch, recipients := range numbers {
		found, err := store.SeqsOfRecipients(ctx, s.ledger.DB, batch, recipients)
		if err != nil {
			return err
		}
		seqs[batch] = found
	}
	for i := range receipts {
		receipt := &receipts[i]
		if !receipt.byNumber() {
			continue
		}
		receipt.id.Seq = seqs[receipt.id.Batch][receipt.To]
		if receipt.id.Seq == 0 {
			if err := s.matchOtherNumber(ctx, receipt); err != nil {
				return err
			}
		}
	}
	return nil
}

// matchOtherNumber is matchNumbers for a number that is masked, or that no message has.
func (s *Service) matchOtherNumber(ctx context.Context, receipt *matchedReceipt) (err error) {
	receipt.id.Seq, err = s.seqOfMasked(ctx, receipt.id.Batch, receipt.To)
	if !errors.Is(err, db.ErrNoRows) {
		return err
	}
	receipt.erased, err = s.optsOutErased(ctx, receipt.id.Batch, receipt.Receipt)
	receipt.unmatched = !receipt.erased
	return err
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
