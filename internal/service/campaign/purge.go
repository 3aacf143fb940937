package campaign

import (
	"context"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// Purge deletes a merchant's preflights that show an erased customer. It reports false, and must be repeated, while a
// launch or a preflight is using an audience that was frozen before the given ID was made.
func (s *Service) Purge(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, before ident.ID) (done bool, err error) {
	if busy, err := store.UsesAudiences(ctx, s.deps.DB, merchant, before); busy || err != nil {
		return false, err
	}
	return true, store.DeletePreflightsMatching(ctx, s.deps.DB, merchant, func(findings string) bool {
		return slices.ContainsFunc(numbers, func(number phone.Number) bool { return strings.Contains(findings, string(number)) })
	})
}
