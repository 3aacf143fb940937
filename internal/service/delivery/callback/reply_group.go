package callback

import (
	"context"
	"fmt"
	"sync"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// replyWork is one caller's replies to one merchant.
type replyWork struct {
	replies []classifiedReply
	// locked is set once a transaction has tried to write them.
	locked bool
	// deliverEvents tells the customer service of the transaction's opt-outs. It runs once for all the group's callers.
	deliverEvents func()
}

// replySteps returns the transaction that stores some callers' replies, unless they are repeats, with their opt-outs.
func (s *Service) replySteps(ctx context.Context, works []*replyWork) ledger.Steps {
	var replies []classifiedReply
	for _, work := range works {
		replies = append(replies, work.replies...)
	}
	var group *replyGroup
	return ledger.Steps{
		Reads: func(tx *ledger.Tx) []func() error {
			group = &replyGroup{tx: tx, history: newReplyHistory(s.ledger, tx), optedOut: map[correspondent]bool{}, optOuts: optOuts{}}
			return group.reads(ctx, s.ledger, replies)
		},
		Write: func(tx *ledger.Tx) error {
			deliverEvents := sync.OnceFunc(func() { tx.DeliverBlacklistChanges(ctx) })
			for _, work := range works {
				work.locked = true
				work.deliverEvents = deliverEvents
			}
			return group.write(ctx, replies)
		},
	}
}

// correspondent is a number in one merchant's data.
type correspondent struct {
	merchant ident.Merchant
	phone    string
}

// replyGroup is one transaction's replies. It decides on them in order, and each sees what those before it have changed.
type replyGroup struct {
	tx       *ledger.Tx
	history  *replyHistory
	optedOut map[correspondent]bool

	// These are written once all are decided.
	added     []Reply
	optOuts   optOuts
	confirmed []correspondent
}

func (g *replyGroup) reads(ctx context.Context, l *ledger.Ledger, replies []classifiedReply) (reads []func() error) {
	for merchant, own := range byAddressee(replies) {
		reads = append(reads, g.history.reads(ctx, merchant, own)...)
		reads = append(reads, func() error {
			entries, err := l.Blacklisted(ctx, g.tx.SQL, merchant, xslices.Map(own, func(r classifiedReply) string { return r.Phone }))
			for number, entry := range entries {
				g.optedOut[correspondent{merchant, string(number)}] = entry.IsOptOut()
			}
			return err
		})
	}
	return reads
}

func (g *replyGroup) write(ctx context.Context, replies []classifiedReply) error {
	if err := g.history.readLaterMessages(ctx, replies); err != nil {
		return fmt.Errorf("check for repeats: %w", err)
	}
	for _, reply := range replies {
		g.decide(reply)
	}
	// The replies go first, since an opt-out ends the wait of its number's unclear replies.
	if err := store.AddReplies(ctx, g.tx.SQL, g.added); err != nil {
		return fmt.Errorf("insert replies: %w", err)
	}
	for _, c := range g.confirmed {
		if err := store.ClearBasis(ctx, g.tx.SQL, c.merchant, c.phone); err != nil {
			return fmt.Errorf("confirm an opt-out: %w", err)
		}
	}
	return g.optOuts.save(ctx, g.tx)
}

// decide notes what one reply changes.
func (g *replyGroup) decide(reply classifiedReply) {
	reply.ID = ident.New()
	reply.ReceivedAt = g.tx.Now
	sender := correspondent{reply.Merchant, reply.Phone}
	optedOut := false
	switch {
	case reply.Merchant == store.Platform:
	case reply.number != "":
		optedOut = g.optedOut[sender]
		reply.Unclear = reply.mayRefuse && !reply.OptOut && !optedOut
	case reply.Sender == store.HiddenSender: // Only a person can find out who has refused.
		reply.Unclear = reply.mayRefuse
	}
	// No person will review this reply, so the blacklist entry must stay even if its code is distrusted later.
	if reply.mayRefuse && optedOut {
		g.confirmed = append(g.confirmed, sender)
	}
	repeat := g.history.isRepeat(reply, optedOut)
	if !repeat {
		g.history.add(reply.Reply)
		g.added = append(g.added, reply.Reply)
		g.tx.PublishEvent(reply.Merchant, messaging.ReplyReceived, reply.Phone, reply.Reply)
	}
	// A repeat with no ID may be new after all, to one of the other merchants.
	if reply.OptOut && (!repeat || reply.Reference == "") {
		g.optOuts.add(reply.merchants(), reply.number, reply.Text)
		for _, merchant := range reply.merchants() {
			g.optedOut[correspondent{merchant, reply.Phone}] = true
		}
	}
}

func byAddressee(replies []classifiedReply) map[ident.Merchant][]classifiedReply {
	byMerchant := map[ident.Merchant][]classifiedReply{}
	for _, reply := range replies {
		byMerchant[reply.Merchant] = append(byMerchant[reply.Merchant], reply)
	}
	return byMerchant
}
