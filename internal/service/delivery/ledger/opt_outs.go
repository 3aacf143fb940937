package ledger

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// OptOut stops a locked merchant's marketing to the numbers of some entries, whose scope and time it sets. An opt-out is
// counted and published only the first time, since people and gateways both repeat themselves.
func (tx *Tx) OptOut(ctx context.Context, merchant ident.Merchant, entries ...store.BlacklistEntry) error {
	changes, err := tx.Block(ctx, merchant, xslices.Map(entries, func(e store.BlacklistEntry) store.BlacklistEntry {
		e.Scope = policy.BlockMarketing
		e.Reason = provider.Truncate(e.Reason, provider.MaxCodeLength)
		e.CreatedAt = tx.Now
		return e
	})...)
	if err != nil {
		return err
	}
	count := 0
	for _, change := range changes {
		if change.isNewOptOut() {
			tx.PublishEvent(merchant, messaging.OptedOut, string(change.After.Phone), change.After)
			count++
		}
	}
	if count == 0 {
		return nil
	}
	return store.CountOptOuts(ctx, tx.SQL, merchant, count, tx.Now)
}

// HasOptedOut reports whether a number is on the blacklist for any reason other than being dead.
func (tx *Tx) HasOptedOut(ctx context.Context, merchant ident.Merchant, number phone.Number) (bool, error) {
	entries, err := tx.ledger.Blacklisted(ctx, tx.SQL, merchant, []string{string(number)})
	return entries[number].IsOptOut(), err
}
