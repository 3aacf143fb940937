package channel

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Users returns the merchants who may send SMS through one of an owner's channels. The value is true for a merchant who
// has no other channel that could take its place.
func (s *Service) Users(ctx context.Context, owner ident.Merchant, id ident.ID) (map[ident.Merchant]bool, error) {
	c, err := Own(ctx, s.ledger.DB, owner, id)
	if err != nil || c.Staff {
		return nil, err
	}
	merchants := []ident.Merchant{owner}
	if c.Shared() {
		merchants, err = store.Grantees(ctx, s.ledger.DB, id)
		if err != nil {
			return nil, err
		}
	}
	users := map[ident.Merchant]bool{}
	for _, merchant := range merchants {
		all, err := store.Channels(ctx, s.ledger.DB, merchant)
		if err != nil {
			return nil, err
		}
		users[merchant] = !slices.ContainsFunc(all, func(other store.Channel) bool {
			return other.ID != id && !other.Staff && (route.IsSandbox(c) || !route.IsSandbox(other))
		})
	}
	return users, nil
}
