package callback

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	maxSenderLength = 64
	maxReplyLength  = 2000
)

// classifier finds out who has sent a reply, to whom, and what it asks for. It only reads, and needs no lock.
type classifier struct {
	q   db.Querier
	now time.Time
	// via is the channel that the reply came in on, and the first of account.
	via     store.Channel
	account []store.Channel
}

func (s *Service) classifier(q db.Querier, account ...store.Channel) classifier {
	return classifier{q: q, now: s.ledger.Now(), via: account[0], account: account}
}

// classifiedReply is a reply that is attributed to one number, which is empty if the sender is unknown.
type classifiedReply struct {
	Reply
	number  phone.Number
	account []store.Channel
	// marketers are the merchants on a shared channel whom an opt-out also reaches.
	marketers []ident.Merchant
	// mayRefuse is set for an opt-out, and for an unclear reply.
	mayRefuse bool
}

// merchants returns those whose data the reply changes, its addressee first.
func (r classifiedReply) merchants() []ident.Merchant {
	if !r.OptOut {
		return []ident.Merchant{r.Merchant}
	}
	return append([]ident.Merchant{r.Merchant}, r.marketers...)
}

// pendingReply is a reply on its way through classifyAll.
type pendingReply struct {
	provider.Reply
	senders    []phone.Number
	classified []classifiedReply
}

func (r pendingReply) isOnlyMatchOfMask() bool { return len(r.senders) == 1 && phone.IsMasked(r.From) }

// classifyAll returns what to store for some replies, in their order. Their reads share round trips.
func (s *Service) classifyAll(ctx context.Context, account []store.Channel, replies []provider.Reply) (all []classifiedReply, err error) {
	pending := xslices.Map(replies, func(r provider.Reply) pendingReply { return pendingReply{Reply: r} })
	err = db.ReadEach(ctx, s.ledger.DB, pending, func(q db.Querier, r *pendingReply) (err error) {
		r.senders, err = s.classifier(q, account...).senders(ctx, r.Reply)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("find the replies' senders: %w", err)
	}
	// An erased recipient could match any mask. This is read after the senders, so that no erasure falls between the two.
	anyErased := false
	if slices.ContainsFunc(pending, pendingReply.isOnlyMatchOfMask) {
		anyErased, err = s.classifier(s.ledger.DB, account...).wroteToErased(ctx)
		if err != nil {
			return nil, fmt.Errorf("look for erased recipients: %w", err)
		}
	}
	err = db.ReadEach(ctx, s.ledger.DB, pending, func(q db.Querier, r *pendingReply) (err error) {
		c := s.classifier(q, account...)
		if len(r.senders) != 1 || anyErased && r.isOnlyMatchOfMask() {
			r.classified, err = c.classifyUncertain(ctx, r.Reply, r.senders)
			return err
		}
		classified, err := c.classify(ctx, r.Reply, r.senders[0])
		r.classified = []classifiedReply{classified}
		return err
	})
	for _, r := range pending {
		all = append(all, r.classified...)
	}
	return all, err
}

// classifyUncertain handles a reply whose sender is not known for sure. A possible refusal that could be from any of a
// few numbers is stored for each, and holds marketing to them until a person has settled it.
func (c classifier) classifyUncertain(ctx context.Context, reply provider.Reply, senders []phone.Number) (held []classifiedReply, _ error) {
	for _, number := range senders {
		classified, err := c.classify(ctx, reply, number)
		if err != nil {
			return nil, err
		}
		if classified.mayRefuse {
			classified.OptOut = false
			classified.Sender = store.PossibleSender
			held = append(held, classified)
		} else if repeat, err := wasStoredFrom(ctx, c.q, classified); err != nil || repeat {
			return nil, err
		}
	}
	if len(held) > 0 && len(senders) <= maxSenders {
		return held, nil
	}
	classified, err := c.classify(ctx, reply, "")
	classified.mayRefuse = classified.mayRefuse || len(held) > 0
	if phone.IsMasked(reply.From) {
		classified.Sender = store.HiddenSender
	}
	return []classifiedReply{classified}, err
}

// classify decides whose reply it is, and whether it opts out. On a shared channel it belongs to the merchant who last
// wrote to the number there.
func (c classifier) classify(ctx context.Context, reply provider.Reply, number phone.Number) (classified classifiedReply, err error) {
	classified.number = number
	classified.account = c.account
	classified.Reply = Reply{
		Channel: c.via.ID, Phone: cmp.Or(string(number), provider.Truncate(reply.From, maxSenderLength)),
		Text: provider.Truncate(reply.Text, maxReplyLength), Reference: provider.Truncate(reply.Reference, store.MaxReferenceLength),
	}
	if phone.IsMasked(reply.From) {
		classified.MaskedSender = provider.Truncate(reply.From, maxSenderLength)
	}
	classified.Merchant, classified.marketers, err = c.merchantsFor(ctx, number)
	if err != nil {
		return classified, fmt.Errorf("find the number's merchants: %w", err)
	}
	intent := sms.IntentOf(classified.Text)
	refuses := reply.OptOut || intent == sms.OptOut
	if number != "" && !refuses {
		refuses, err = c.matchesInstruction(ctx, append([]ident.Merchant{classified.Merchant}, classified.marketers...), number, classified.Text)
		if err != nil {
			return classified, fmt.Errorf("read the opt-out instructions: %w", err)
		}
	}
	classified.OptOut = refuses && number != ""
	classified.mayRefuse = refuses || intent == sms.Unclear
	return classified, nil
}
