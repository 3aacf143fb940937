package ledger

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// OptOut stops a locked merchant's marketing to a number. The opt-out is counted and published only the first time,
// since people and gateways both repeat themselves.
func (tx *Tx) OptOut(ctx context.Context, merchant ident.Merchant, number phone.Number, source, reason string) error {
	return tx.optOut(ctx, merchant, store.BlacklistEntry{Phone: number, Reason: reason, Source: source})
}

func (tx *Tx) optOut(ctx context.Context, merchant ident.Merchant, e store.BlacklistEntry) error {
	e.Scope = policy.BlockMarketing
	e.Reason = provider.Truncate(e.Reason, provider.MaxCodeLength)
	e.CreatedAt = tx.Now
	changes, err := tx.Block(ctx, merchant, e)
	if err != nil || len(newOptOuts(changes)) == 0 {
		return err
	}
	tx.PublishEvent(merchant, messaging.OptedOut, string(e.Phone), changes[0].After)
	return store.CountOptOut(ctx, tx.SQL, merchant, tx.Now)
}

// HasOptedOut reports whether a number is on the blacklist for any reason other than being dead.
func (tx *Tx) HasOptedOut(ctx context.Context, merchant ident.Merchant, number phone.Number) (bool, error) {
	entries, err := tx.ledger.Blacklisted(ctx, tx.SQL, merchant, []string{string(number)})
	return entries[number].IsOptOut(), err
}
