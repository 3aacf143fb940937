package account

import (
	"context"
	"math"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// UsersWithScope returns a merchant's users who have a scope.
func (a *Accounts) UsersWithScope(ctx context.Context, merchant ident.Merchant, scope access.Scope) (actors []access.Actor, err error) {
	users, err := store.UsersAfter(ctx, a.deps.DB, merchant, 0, math.MaxInt32)
	for _, user := range users {
		if user.Role.Scopes().Has(scope) {
			actors = append(actors, access.Actor{Kind: access.User, ID: user.ID, Name: user.Name})
		}
	}
	return actors, err
}
