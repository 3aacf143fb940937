package channel

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var (
	errNotShareable = problem.Define(problem.Conflict, "cannot_grant", "only a channel that carries real SMS can be granted", "只有真实的短信通道可以授权给商户")
	errCurrency     = problem.Define(problem.Conflict, "currency_differs",
		"the channel's price is in %s, and the merchant's wallet in %s", "通道以 %s 计价，而商户的钱包币种为 %s")
)

// Grants is who may use one of the platform's channels.
type Grants struct {
	ID        ident.ID         `json:"id"`
	Name      string           `json:"name"`
	Merchants []ident.Merchant `json:"merchant_ids" nullable:"false"`
}

// Grants returns who may use one of the platform's channels.
func (s *Service) Grants(ctx context.Context, id ident.ID) (Grants, error) {
	c, err := Own(ctx, s.ledger.DB, Platform, id)
	if err != nil {
		return Grants{}, err
	}
	merchants, err := store.Grantees(ctx, s.ledger.DB, id)
	return Grants{ID: id, Name: c.Name, Merchants: append([]ident.Merchant{}, merchants...)}, err
}

// SetGrant lets a merchant use one of the platform's channels, or stops that from its next call on.
func (s *Service) SetGrant(ctx context.Context, id ident.ID, merchant ident.Merchant, currency string, granted bool) (Grants, error) {
	err := s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		c, err := Own(ctx, tx.SQL, Platform, id)
		switch {
		case err != nil:
			return err
		case c.Staff || route.IsSandbox(c):
			return errNotShareable.New()
		case c.Currency != currency:
			return errCurrency.New(c.Currency, currency)
		}
		return store.SetGrant(ctx, tx.SQL, merchant, id, granted)
	})
	if err != nil {
		return Grants{}, err
	}
	return s.Grants(ctx, id)
}
