package callback

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// minVisibleDigits is how many digits of a masked sender must be visible. With fewer, a stranger could be mistaken
	// for a recipient.
	minVisibleDigits = 7
	// maxSenders is how many numbers one reply may put on hold, since a person must settle each of them.
	maxSenders = 10
)

// seqOfMasked finds a campaign's only message to a masked number in E.164, or returns db.ErrNoRows.
func (s *Service) seqOfMasked(ctx context.Context, batch ident.ID, to string) (int64, error) {
	patterns := phone.Patterns(to, "")
	if patterns == nil {
		return 0, db.ErrNoRows
	}
	seqs, err := store.SeqsMatching(ctx, s.ledger.DB, batch, patterns[0])
	if len(seqs) != 1 {
		return 0, cmp.Or(err, db.ErrNoRows)
	}
	return seqs[0], err
}

// optsOutErased reports whether a campaign's receipt, whose full number matches no message, is the opt-out of an erased
// recipient.
func (s *Service) optsOutErased(ctx context.Context, batch ident.ID, receipt provider.Receipt) (bool, error) {
	if receipt.Fault != provider.OptedOut || phone.IsMasked(receipt.To) {
		return false, nil
	}
	seqs, err := store.SeqsMatching(ctx, s.ledger.DB, batch, phone.Pattern(receipt.To))
	return len(seqs) > 0, err
}

// senders returns the numbers that a reply may be from. Gateways often leave off the plus, and 13125550123 is then
// valid both in Chicago and in China. In that case the number that was written to is chosen.
func (c classifier) senders(ctx context.Context, reply provider.Reply) ([]phone.Number, error) {
	if phone.IsMasked(reply.From) {
		return c.writtenTo(ctx, maskedSender(c.via, reply))
	}
	var candidates []phone.Number
	for _, spelling := range []string{reply.From, "+" + reply.From, reply.OrFrom} {
		if number, _ := phone.Parse(spelling, c.via.Region); number != "" && !slices.Contains(candidates, number) {
			candidates = append(candidates, number)
		}
	}
	if len(candidates) < 2 {
		return candidates, nil
	}
	written, err := c.writtenTo(ctx, xslices.Map(candidates, func(n phone.Number) phone.Pattern { return phone.Pattern(n) }))
	if err != nil || len(written) > 0 {
		return written, err
	}
	// The message may have gone through another channel to the same account.
	for _, number := range candidates {
		sent, err := store.LogOfPhone(ctx, c.q, c.via.Merchant, store.LogFilter{Phone: number}, store.LogStart, 1)
		if err != nil || len(sent) > 0 {
			return []phone.Number{number}, err
		}
	}
	return candidates[:1], nil
}

// maskedSender returns the patterns of a masked sender that have enough visible digits.
func maskedSender(via store.Channel, reply provider.Reply) []phone.Pattern {
	patterns := append(phone.Patterns(reply.From, via.Region), phone.Patterns(reply.OrFrom, via.Region)...)
	if patterns[0].VisibleDigits() < minVisibleDigits {
		return nil
	}
	return slices.DeleteFunc(patterns, func(p phone.Pattern) bool { return p.VisibleDigits() < minVisibleDigits })
}

// wroteToErased reports whether the account has sent to a recipient who is erased.
func (c classifier) wroteToErased(ctx context.Context) (bool, error) {
	for _, through := range c.account {
		if wrote, err := store.SentToErased(ctx, c.q, through); err != nil || wrote {
			return wrote, err
		}
	}
	return false, nil
}

// writtenTo returns the numbers that match some patterns and were written to on a channel's account. It may stop once
// it has more than maxSenders.
func (c classifier) writtenTo(ctx context.Context, patterns []phone.Pattern) (numbers []phone.Number, err error) {
	for _, through := range c.account {
		for _, pattern := range patterns {
			found, err := store.RecipientsMatching(ctx, c.q, through, pattern, maxSenders+1)
			if err != nil {
				return nil, err
			}
			numbers = append(numbers, found...)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), nil
}
