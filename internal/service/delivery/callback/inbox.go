package callback

import (
	"context"
	"fmt"
	"math"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var (
	errNoReply = problem.Define(problem.NotFound, "reply_not_found", "there is no such reply", "回复不存在")
	errSettled = problem.Define(problem.Conflict, "reply_settled",
		"this reply is no longer waiting; to block or unblock its number, use the blacklist", "此回复已无需确认；如需屏蔽或解除屏蔽该号码，请使用黑名单")
	errMaskedSender = problem.Define(problem.Conflict, "sender_masked",
		"the provider hid digits of this number; find it in the provider's console and add it to the blacklist, then dismiss this reply",
		"服务商隐藏了该号码的部分数字；请在服务商控制台查到完整号码并加入黑名单，再忽略此回复")
)

// ReplyFilter narrows the replies.
type ReplyFilter = store.ReplyFilter

// Replies returns a merchant's replies, newest first. A reply that answers no merchant's message belongs to the
// platform.
func (s *Service) Replies(ctx context.Context, merchant ident.Merchant, filter ReplyFilter, request page.Request) (page.Of[Reply], error) {
	listed, err := page.Read(request, math.MaxInt64, func(r Reply) ident.ID { return r.ID }, func(before ident.ID, limit int) ([]Reply, error) {
		return store.Replies(ctx, s.ledger.DB, merchant, filter, before, limit)
	})
	if err != nil {
		return listed, err
	}
	err = listed.Count(func() (int, error) { return store.CountReplies(ctx, s.ledger.DB, merchant, filter) })
	return listed, err
}

// Settle records a person's decision on whether an unclear reply is an opt-out. An opt-out reaches the same merchants
// as a clear one would have. Repeating the decision changes nothing, and the opposite decision is refused.
func (s *Service) Settle(ctx context.Context, merchant ident.Merchant, id ident.ID, optOut bool) (Reply, error) {
	reply, err := store.GetReply(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return reply, db.OrElse(err, errNoReply.New())
	}
	if optOut && phone.IsMasked(reply.Phone) {
		return reply, errMaskedSender.New()
	}
	_, marketers, err := s.classifier(s.ledger.DB, store.Channel{ID: reply.Channel, Merchant: store.Platform}).merchantsFor(ctx, phone.Number(reply.Phone))
	if err != nil {
		return reply, fmt.Errorf("find the number's merchants: %w", err)
	}
	// There are other marketers only on a shared channel.
	merchants := append([]ident.Merchant{merchant}, marketers...)
	err = s.ledger.WriteBlacklist(ctx, merchants, func(tx *ledger.Tx) (err error) {
		reply, err = store.GetReply(ctx, tx.SQL, merchant, id)
		switch {
		case err != nil:
			return db.OrElse(err, errNoReply.New())
		case !reply.Unclear && reply.OptOut != optOut:
			return errSettled.New()
		case !reply.Unclear:
			return nil
		}
		reply.Unclear, reply.OptOut = false, optOut
		if err := store.SettleReply(ctx, tx.SQL, reply); err != nil || !optOut {
			return err
		}
		entries := optOuts{}
		entries.add(merchants, phone.Number(reply.Phone), reply.Text)
		return entries.save(ctx, tx)
	})
	return reply, err
}
