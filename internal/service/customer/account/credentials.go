package account

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// AffectedKey is an API key that would be revoked or lose scopes.
type AffectedKey struct {
	store.APIKey
	KeptScopes access.Scopes `json:"kept_scopes" nullable:"false" doc:"What it could still do."`
}

// AffectedCredentials lists the keys and invitations created by a user that a change of role, or their removal, would
// affect.
type AffectedCredentials struct {
	Keys        []AffectedKey `json:"keys" nullable:"false"`
	Invitations []Link        `json:"invitations" nullable:"false" doc:"They would be withdrawn."`
}

// Affected previews the effect of giving a user the role next. An empty role previews their removal.
func (a *Accounts) Affected(ctx context.Context, merchant ident.Merchant, id ident.ID, next access.Role) (AffectedCredentials, error) {
	affected := AffectedCredentials{Keys: []AffectedKey{}, Invitations: []Link{}}
	u, err := store.GetUser(ctx, a.deps.DB, merchant, id)
	if err != nil || u.Role == next {
		return affected, db.OrElse(err, errNoUser.New())
	}
	keys, err := store.KeysBy(ctx, a.deps.DB, u)
	if err != nil {
		return affected, fmt.Errorf("list the user's keys: %w", err)
	}
	for _, key := range keys {
		kept := next.Limit(key.Granted)
		losesScope := slices.ContainsFunc(key.Scopes, func(s access.Scope) bool { return !kept.Has(s) })
		if next == "" || losesScope {
			affected.Keys = append(affected.Keys, AffectedKey{key, kept})
		}
	}
	invitations, err := store.InvitationsBy(ctx, a.deps.DB, u, a.now())
	affected.Invitations = append(affected.Invitations, invitations...)
	return affected, err
}

// EndLoginsAndLinks signs everybody out, and deletes every invitation and password link. It is used after a restore
// from backup, which may bring back some that had been revoked.
func (a *Accounts) EndLoginsAndLinks(ctx context.Context) error {
	return a.deps.DB.Write(ctx, func(tx *db.Tx) error { return store.DeleteLoginsAndLinks(ctx, tx) })
}
