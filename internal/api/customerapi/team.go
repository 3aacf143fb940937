package customerapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

// UserChange gives a user a role.
type UserChange struct {
	Role access.Role `json:"role" enum:"owner,marketer,finance,viewer"`
}

// NewInvitation invites one person.
type NewInvitation struct {
	Name string `json:"name" minLength:"1" maxLength:"100" doc:"Whom it is meant for."`
	UserChange
}

// NewKey is an API key to make.
type NewKey struct {
	Name   string        `json:"name" minLength:"1" maxLength:"200"`
	Scopes access.Scopes `json:"scopes" minItems:"1" maxItems:"50" nullable:"false" enum:"*,customers:read,customers:write,campaigns:read,campaigns:write,campaigns:send,messages:send,phones:read,data:export,channels:write,settings:write,audit:read,receivables:read,receivables:write,jobs:write"`
}

type nextRole struct {
	ID   rest.TextID `path:"id"`
	Role access.Role `query:"role" enum:"owner,marketer,finance,viewer" doc:"The role to be given. With none, the user is to be removed."`
}

func (h *handlers) teamRoutes() {
	accounts, merchants := h.Customer.Accounts, h.Customer.Merchants
	rest.Route(h.router, rest.Operation("GET /users", "list-users", "List users", http.StatusOK, access.ManageTeam), rest.OnPage(accounts.Users))
	rest.Route(h.router, rest.Operation("PATCH /users/{id}", "change-user-role", "Change a user's role", http.StatusOK, access.ManageTeam),
		func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[UserChange]) (account.User, error) {
			return accounts.SetRole(ctx, c.Merchant.ID, in.ID.Parse(), in.Body.Role)
		})
	rest.Route(h.router, rest.Operation("DELETE /users/{id}", "remove-user", "Remove a user", http.StatusOK, access.ManageTeam), rest.OnID(accounts.Remove))
	rest.Route(h.router, rest.Operation("GET /users/{id}/affected-credentials", "list-user-affected-credentials", "List a user's affected credentials", http.StatusOK, access.ManageTeam),
		func(ctx context.Context, c rest.Caller, in *nextRole) (account.AffectedCredentials, error) {
			return accounts.Affected(ctx, c.Merchant.ID, in.ID.Parse(), in.Role)
		})
	rest.Route(h.router, rest.Operation("POST /users/{id}/reset-link", "make-password-link", "Make a password link", http.StatusCreated, access.ManageTeam),
		func(ctx context.Context, c rest.Caller, in *rest.ByID) (account.IssuedLink, error) {
			return accounts.ResetLink(ctx, c.Merchant.ID, in.ID.Parse(), c.Actor.Person)
		})

	rest.Route(h.router, rest.Operation("POST /invitations", "invite-user", "Invite a user", http.StatusCreated, access.ManageTeam),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[NewInvitation]) (account.IssuedLink, error) {
			return accounts.Invite(ctx, c.Merchant.ID, in.Body.Role, in.Body.Name, c.Actor.Person)
		})
	rest.Route(h.router, rest.Operation("GET /invitations", "list-invitations", "List invitations", http.StatusOK, access.ManageTeam), rest.OnPage(accounts.Invitations))
	rest.Route(h.router, rest.Operation("DELETE /invitations/{id}", "withdraw-invitation", "Withdraw an invitation", http.StatusOK, access.ManageTeam), rest.OnID(accounts.Withdraw))

	rest.Route(h.router, rest.Operation("POST /keys", "create-key", "Create a key", http.StatusCreated, access.ManageTeam),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[NewKey]) (merchant.IssuedKey, error) {
			return merchants.AddKey(ctx, c.Merchant.ID, in.Body.Name, in.Body.Scopes, c.Actor)
		})
	rest.Route(h.router, rest.Operation("GET /keys", "list-keys", "List keys", http.StatusOK, access.ManageTeam), rest.OnPage(merchants.Keys))
	rest.Route(h.router, rest.Operation("DELETE /keys/{id}", "revoke-key", "Revoke a key", http.StatusOK, access.ManageTeam), rest.OnID(merchants.RevokeKey))
}
