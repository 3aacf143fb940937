package account

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Stands is an access.Stands.
func (a *Accounts) Stands(ctx context.Context, g access.Grant) (bool, error) {
	if g.Kind == access.Key {
		key, err := store.WorkingKey(ctx, a.deps.DB, g.Merchant, g.Maker)
		return err == nil && key.Scopes.Lacks(g.Needs) == "", db.OrElse(err, nil)
	}
	user, err := store.GetUser(ctx, a.deps.DB, g.Merchant, g.Maker)
	return err == nil && user.Role.Scopes().Lacks(g.Needs) == "", db.OrElse(err, nil)
}
