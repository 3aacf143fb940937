// Package callback stores the receipts and replies that providers post, send over a connection, or hand out to a pull.
// Each is stored before it is acknowledged, and a repeated one changes no message a second time.
package callback

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

type (
	// Reply is an SMS from a recipient.
	Reply = store.Reply
	// UnmatchedReceipt is a receipt for no message that is known to have gone out.
	UnmatchedReceipt = store.UnmatchedReceipt
)

// Service stores inbound receipts and replies.
type Service struct {
	ledger   *ledger.Ledger
	channels *channel.Service
	replies  *ledger.Group[*replyWork]
	receipts *ledger.Group[*receiptItem]
}

// New returns the service.
func New(l *ledger.Ledger, channels *channel.Service) *Service {
	s := &Service{ledger: l, channels: channels}
	s.replies = &ledger.Group[*replyWork]{Ledger: l, Steps: s.replySteps}
	s.receipts = &ledger.Group[*receiptItem]{Ledger: l, Steps: receiptSteps}
	ledger.SharedOptOut.Handle(l.Outbox, s.spreadOptOut)
	ledger.CodeDistrusted.Handle(l.Outbox, l.RevertOptOuts)
	return s
}

// Post is a request to a channel's callback URL.
type Post struct {
	Channel       ident.ID
	Secret, Query string
	Header        map[string][]string
	Body          []byte
}

// Acknowledgement tells a provider that it need not post again.
type Acknowledgement struct{ ContentType, Body string }

// Receive stores a callback. An item that cannot be read is counted and returned as an error, and the others are still
// stored.
func (s *Service) Receive(ctx context.Context, post Post) (answer Acknowledgement, err error) {
	ctx = context.WithoutCancel(ctx) // A provider that hangs up may never post again.
	from, listener, err := s.channels.Listener(ctx, post.Channel, post.Secret)
	if err != nil {
		return answer, err
	}
	url := strings.TrimSuffix(s.channels.CallbackURLWith(from.ID, post.Secret)+"?"+post.Query, "?")
	inbound, readErr := listener.ReadCallback(provider.CallbackRequest{URL: url, Header: post.Header, Body: post.Body})
	if err := s.store(ctx, from, inbound); err != nil {
		return answer, err
	}
	replied := len(inbound.Replies) > 0
	readable := readErr == nil || len(inbound.Receipts) > 0
	if replied && !from.ReplySeen || readable && !from.CallbackSeen {
		if err := store.MarkCallbackSeen(ctx, s.ledger.DB, from, replied); err != nil {
			return answer, fmt.Errorf("mark the callback as seen: %w", err)
		}
	}
	if readErr != nil {
		return answer, cmp.Or(store.CountMalformed(ctx, s.ledger.DB, from), readErr)
	}
	answer.ContentType, answer.Body = listener.Acknowledgement()
	return answer, nil
}

// store stores all that it can, even once ctx has ended or a part has failed, and returns the first error.
func (s *Service) store(ctx context.Context, from store.Channel, inbound provider.Inbound) (first error) {
	ctx = context.WithoutCancel(ctx)
	if err := s.addReplies(ctx, from, inbound.Replies); err != nil {
		first = fmt.Errorf("store replies: %w", err)
	}
	for receipts := range slices.Chunk(inbound.Receipts, receiptsPerCommit) {
		if err := s.addReceipts(ctx, from, receipts); err != nil {
			first = cmp.Or(first, fmt.Errorf("store receipts: %w", err))
		}
	}
	return first
}

// Inbox returns where a channel's adapter puts what it receives over its connection, or pulls.
func (s *Service) Inbox(from store.Channel, log *slog.Logger) provider.Inbox {
	return inbox{s, from, log}
}

type inbox struct {
	*Service
	from store.Channel
	log  *slog.Logger
}

func (i inbox) Store(ctx context.Context, inbound provider.Inbound) error {
	err := i.store(ctx, i.from, inbound)
	if err != nil && ctx.Err() == nil {
		i.log.ErrorContext(ctx, "storing receipts and replies failed", "channel", i.from.ID, "error", err)
	}
	return err
}

func (i inbox) CountMalformed(ctx context.Context) {
	err := store.CountMalformed(ctx, i.ledger.DB, i.from)
	i.log.WarnContext(ctx, "a packet could not be read", "channel", i.from.ID, "error", err)
}

// Unmatched returns a channel's unmatched receipts.
func (s *Service) Unmatched(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[UnmatchedReceipt], error) {
	return page.Read(request, "", func(r UnmatchedReceipt) string { return r.MessageID }, func(after string, limit int) ([]UnmatchedReceipt, error) {
		if _, err := channel.Own(ctx, s.ledger.DB, merchant, id); err != nil {
			return nil, err
		}
		return store.UnmatchedReceipts(ctx, s.ledger.DB, merchant, id, after, limit)
	})
}
