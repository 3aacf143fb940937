package callback

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/phone"
)

// fewestShown is how many digits of a masked sender must show, or a stranger could be taken for a recipient.
const fewestShown = 7

// seqOfRecipient finds a campaign's message to a number in E.164. A masked one must fit a single message.
func (s *Service) seqOfRecipient(ctx context.Context, batch ident.ID, to string) (int64, error) {
	patterns := phone.Patterns(to, "")
	if patterns == nil {
		return store.SeqOfRecipient(ctx, s.keeper.DB, batch, to)
	}
	seqs, err := store.SeqsFitting(ctx, s.keeper.DB, batch, patterns[0])
	if len(seqs) != 1 {
		return 0, cmp.Or(err, db.ErrNoRows)
	}
	return seqs[0], err
}

// sender returns the number that a reply is from, or "". Gateways often leave off the plus, and then 13125550123 is
// valid both in Chicago and in China: it is the one that was written to.
func (s *Service) sender(ctx context.Context, on store.Channel, spelling string) (phone.Number, error) {
	if phone.IsMasked(spelling) {
		return s.unmask(ctx, on, spelling)
	}
	local, _ := phone.Parse(spelling, on.Region)
	abroad, _ := phone.Parse("+"+spelling, on.Region)
	if local == "" || abroad == "" || local == abroad {
		return cmp.Or(local, abroad), nil
	}
	for _, number := range []phone.Number{local, abroad} {
		if written, err := s.wasWrittenTo(ctx, on, number); err != nil || written {
			return number, err
		}
	}
	return local, nil
}

func (s *Service) wasWrittenTo(ctx context.Context, on store.Channel, number phone.Number) (bool, error) {
	if on.Shared() {
		contacts, err := store.Contacts(ctx, s.keeper.DB, on.ID, number)
		return len(contacts) > 0, err
	}
	sent, err := store.LogOfPhone(ctx, s.keeper.DB, on.Merchant, store.LogFilter{Phone: number}, store.Top, 1)
	return len(sent) > 0, err
}

// unmask returns the only number that was written to on a channel and fits a masked spelling, or "".
func (s *Service) unmask(ctx context.Context, on store.Channel, spelling string) (phone.Number, error) {
	var numbers []phone.Number
	for _, pattern := range phone.Patterns(spelling, on.Region) {
		if pattern.Shown() < fewestShown {
			return "", nil
		}
		found, err := store.RecipientsFitting(ctx, s.keeper.DB, on, pattern)
		if err != nil {
			return "", err
		}
		numbers = append(numbers, found...)
	}
	if slices.Sort(numbers); len(slices.Compact(numbers)) != 1 {
		return "", nil
	}
	return numbers[0], nil
}
