package account

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// AffectedKey is a key that would end or shrink.
type AffectedKey struct {
	store.APIKey
	KeptScopes access.Scopes `json:"kept_scopes" nullable:"false" doc:"What it could still do."`
}

// AffectedCredentials is what stems from a user, and would not outlast their removal or their next role.
type AffectedCredentials struct {
	Keys        []AffectedKey `json:"keys" nullable:"false"`
	Invitations []Link        `json:"invitations" nullable:"false" doc:"They would be withdrawn."`
}

// Affected tells what giving a user a role would do, or for no role what removing them would.
func (a *Accounts) Affected(ctx context.Context, merchant ident.Merchant, id ident.ID, next access.Role) (AffectedCredentials, error) {
	affected := AffectedCredentials{Keys: []AffectedKey{}, Invitations: []Link{}}
	u, err := store.GetUser(ctx, a.deps.DB, merchant, id)
	if err != nil || u.Role == next {
		return affected, db.OrElse(err, errNoUser.New())
	}
	keys, err := store.KeysBy(ctx, a.deps.DB, u)
	if err != nil {
		return affected, err
	}
	for _, key := range keys {
		if kept := next.Limit(key.Granted); next == "" || slices.ContainsFunc(key.Scopes, func(s access.Scope) bool { return !kept.Has(s) }) {
			affected.Keys = append(affected.Keys, AffectedKey{key, kept})
		}
	}
	invitations, err := store.InvitationsBy(ctx, a.deps.DB, u, a.now())
	affected.Invitations = append(affected.Invitations, invitations...)
	return affected, err
}

// EndLoginsAndLinks signs everybody out, and ends every invitation and password link. It is for data that has gone
// back in time, in which some of those had ended.
func (a *Accounts) EndLoginsAndLinks(ctx context.Context) error {
	return a.deps.DB.Write(ctx, func(tx *db.Tx) error { return store.DeleteLoginsAndLinks(ctx, tx) })
}
