// Package callback takes in providers' receipts and replies. A callback is stored whole before it is answered, and one
// that comes again moves no message a second time.
package callback

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/books"
	"github.com/hongyan-sms/hongyan/internal/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/sms"
)

const (
	unmatchedLifetime           = 30 * 24 * time.Hour
	longestSender, longestReply = 64, 2000
)

type (
	// Reply is an SMS from a recipient.
	Reply = store.Reply
	// UnmatchedReceipt is a receipt for no message that is known to have gone out.
	UnmatchedReceipt = store.UnmatchedReceipt
)

// Service takes in callbacks.
type Service struct {
	keeper   *books.Keeper
	channels *channel.Service
}

// New returns the service.
func New(keeper *books.Keeper, channels *channel.Service) *Service {
	return &Service{keeper: keeper, channels: channels}
}

// Receive stores what was posted to a channel's callback URL.
func (s *Service) Receive(ctx context.Context, channelID ident.ID, secret string, body []byte) error {
	from, listener, err := s.channels.Listener(ctx, channelID, secret)
	if err != nil {
		return err
	}
	news, err := listener.ReadCallback(body)
	if err != nil {
		return err
	}
	return s.keeper.Write(ctx, from.Merchant, func(b *books.Books) error {
		for _, reply := range news.Replies {
			if err := addReply(ctx, b, from, reply); err != nil {
				return err
			}
		}
		return addReceipts(ctx, b, from, news.Receipts)
	})
}

func addReply(ctx context.Context, b *books.Books, from store.Channel, reply provider.Reply) error {
	stored := Reply{
		ID: ident.New(), Channel: from.ID, Phone: provider.Clip(reply.From, longestSender),
		Text: provider.Clip(reply.Text, longestReply), ReceivedAt: b.Now,
	}
	number, err := phone.Parse(reply.From, from.Region)
	if err != nil { // Gateways often leave the plus off an international number.
		number, err = phone.Parse("+"+reply.From, from.Region)
	}
	if err == nil {
		stored.Phone, stored.OptOut = string(number), sms.IsOptOut(reply.Text)
	}
	if stored.OptOut {
		entry := store.BlacklistEntry{
			Phone: number, Scope: policy.BlockMarketing, Reason: provider.Clip(reply.Text, longestSender), Source: "reply", CreatedAt: b.Now,
		}
		if err := store.Block(ctx, b.Tx, from.Merchant, entry, false); err != nil {
			return err
		}
	}
	return store.AddReply(ctx, b.Tx, from.Merchant, stored)
}

func addReceipts(ctx context.Context, b *books.Books, from store.Channel, receipts []provider.Receipt) error {
	byBatch := map[ident.ID][]provider.Receipt{}
	for _, receipt := range receipts {
		receipt.Code = provider.Clip(receipt.Code, provider.LongestCode)
		id := ledger.ParseMessageID(receipt.ID).Batch
		byBatch[id] = append(byBatch[id], receipt)
	}
	for id, unmatched := range byBatch {
		batch, err := b.Batch(ctx, from.Merchant, id)
		if err == nil {
			unmatched, err = applyReceipts(ctx, batch, from.ID, unmatched)
		}
		if err != nil && !errors.Is(err, db.ErrNoRows) {
			return err
		}
		if err := store.AddUnmatchedReceipts(ctx, b.Tx, from, unmatched, b.Now); err != nil {
			return err
		}
	}
	return nil
}

// applyReceipts lets the first receipt for a message decide.
func applyReceipts(ctx context.Context, batch *books.Batch, from ident.ID, receipts []provider.Receipt) (unmatched []provider.Receipt, err error) {
	seqs := page.Convert(receipts, func(r provider.Receipt) int64 { return ledger.ParseMessageID(r.ID).Seq })
	messages, err := batch.Messages(ctx, seqs)
	if err != nil {
		return nil, err
	}
	for i, receipt := range receipts {
		m, state := messages[seqs[i]], ledger.Undelivered
		if receipt.Delivered {
			state = ledger.Delivered
		}
		switch {
		case m.State == ledger.Delivered || m.State == ledger.Undelivered:
		case !batch.Sandbox && batch.Confirm(&m, state, from, receipt.Code):
			m.State = state
			messages[m.Seq] = m
		default:
			unmatched = append(unmatched, receipt)
		}
	}
	return unmatched, nil
}

// Replies returns a merchant's replies, newest first.
func (s *Service) Replies(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Reply], error) {
	return page.Read(request, math.MaxInt64, func(r Reply) ident.ID { return r.ID }, func(before ident.ID, limit int) ([]Reply, error) {
		return store.Replies(ctx, s.keeper.DB, merchant, before, limit)
	})
}

// Unmatched returns a channel's unmatched receipts.
func (s *Service) Unmatched(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[UnmatchedReceipt], error) {
	return page.Read(request, "", func(r UnmatchedReceipt) string { return r.MessageID }, func(after string, limit int) ([]UnmatchedReceipt, error) {
		if _, err := s.channels.Get(ctx, merchant, id); err != nil {
			return nil, err
		}
		return store.UnmatchedReceipts(ctx, s.keeper.DB, merchant, id, after, limit)
	})
}

// ForgetOldReceipts removes the unmatched receipts that nobody will ask about any more.
func (s *Service) ForgetOldReceipts(ctx context.Context) error {
	return store.DeleteUnmatchedReceipts(ctx, s.keeper.DB, s.keeper.Now().Add(-unmatchedLifetime))
}
