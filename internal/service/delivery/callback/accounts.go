package callback

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// accountOf returns a channel, followed by its owner's other channels on the same account at the provider.
func (s *Service) accountOf(ctx context.Context, id ident.ID) ([]store.Channel, error) {
	c, err := store.ChannelOfCallback(ctx, s.ledger.DB, id)
	if err != nil {
		return nil, err
	}
	return s.channels.OnAccount(ctx, c)
}

// accountReferences looks up providers' references by name. A name that the channel does not have is looked up on the
// other channels of its account.
func (s *Service) accountReferences(ctx context.Context, from store.Channel, names []string) ([]store.Reference, error) {
	found, err := store.References(ctx, s.ledger.DB, from.ID, names)
	if err != nil || len(found) == len(names) {
		return found, err
	}
	account, err := s.channels.OnAccount(ctx, from)
	if err != nil {
		return nil, err
	}
	for _, other := range account[1:] {
		more, err := store.References(ctx, s.ledger.DB, other.ID, names)
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(more, func(r store.Reference) bool {
			return r.MarkedAt.Before(other.RetargetedAt) || slices.ContainsFunc(found, func(f store.Reference) bool { return f.Name == r.Name })
		})...)
	}
	return found, nil
}

// contacts returns the merchants who have written to a number on a shared channel's account, the latest first.
func (c classifier) contacts(ctx context.Context, number phone.Number) ([]store.Contact, error) {
	var all []store.Contact
	for _, through := range c.account {
		contacts, err := store.Contacts(ctx, c.q, through.ID, number)
		if err != nil {
			return nil, err
		}
		all = append(all, contacts...)
	}
	slices.SortStableFunc(all, func(a, b store.Contact) int { return b.WrittenAt.Compare(a.WrittenAt) })
	return all, nil
}
