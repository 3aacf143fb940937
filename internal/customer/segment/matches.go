package segment

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// CountMatches returns how many customers a search picks.
func (s *Segments) CountMatches(ctx context.Context, merchant ident.Merchant, search Search) (count int, err error) {
	err = s.choose(ctx, merchant, search.question(ctx), func(_ db.Querier, _ scope, chosen selection) error {
		count = chosen.size()
		return nil
	}, search.filters()...)
	return count, err
}
