package account

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// CheckGrant implements access.GrantChecker.
func (a *Accounts) CheckGrant(ctx context.Context, g access.Grant) (bool, error) {
	if g.Kind == access.Key {
		key, err := store.GetActiveKey(ctx, a.deps.DB, g.Merchant, g.Creator)
		if err != nil {
			return false, db.OrElse(err, nil)
		}
		return key.Scopes.FirstMissing(g.Needs) == "", nil
	}
	user, err := store.GetUser(ctx, a.deps.DB, g.Merchant, g.Creator)
	if err != nil {
		return false, db.OrElse(err, nil)
	}
	return user.Role.Scopes().FirstMissing(g.Needs) == "", nil
}
