package account

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// CheckGrant is an access.GrantChecker.
func (a *Accounts) CheckGrant(ctx context.Context, g access.Grant) (bool, error) {
	if g.Kind == access.Key {
		key, err := store.GetActiveKey(ctx, a.deps.DB, g.Merchant, g.Creator)
		return err == nil && key.Scopes.FirstMissing(g.Needs) == "", db.OrElse(err, nil)
	}
	user, err := store.GetUser(ctx, a.deps.DB, g.Merchant, g.Creator)
	return err == nil && user.Role.Scopes().FirstMissing(g.Needs) == "", db.OrElse(err, nil)
}
