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

// NewKey is an API key to create.
type NewKey struct {
	Name   string        `json:"name" minLength:"1" maxLength:"200"`
	Scopes access.Scopes `json:"scopes" minItems:"1" maxItems:"50" nullable:"false" enum:"*,customers:read,customers:write,campaigns:read,campaigns:write,campaigns:send,messages:send,phones:read,data:export,channels:write,settings:write,audit:read,receivables:read,receivables:write,jobs:write"`
}

type affectedCredentialsInput struct {
	ID   rest.TextID `path:"id"`
	Role access.Role `query:"role" enum:"owner,marketer,finance,viewer" doc:"The role to be given. With none, the user is to be removed."`
}

func (h *handlers) teamRoutes() {
	rest.Route(h.router, rest.Operation("GET /users", "list-users", "List users", http.StatusOK, access.ManageTeam),
		rest.OnPage(h.Customer.Accounts.Users))
	rest.Route(h.router, rest.Operation("PATCH /users/{id}", "change-user-role", "Change a user's role", http.StatusOK, access.ManageTeam),
		h.changeUserRole)
	rest.Route(h.router, rest.Operation("DELETE /users/{id}", "remove-user", "Remove a user", http.StatusOK, access.ManageTeam),
		rest.OnID(h.Customer.Accounts.Remove))
	rest.Route(h.router, rest.Operation("GET /users/{id}/affected-credentials", "list-user-affected-credentials", "List a user's affected credentials",
		http.StatusOK, access.ManageTeam),
		h.listUserAffectedCredentials)
	rest.Route(h.router, rest.Operation("POST /users/{id}/reset-link", "make-password-link", "Make a password link", http.StatusCreated, access.ManageTeam),
		h.makePasswordLink)

	rest.Route(h.router, rest.Operation("POST /invitations", "invite-user", "Invite a user", http.StatusCreated, access.ManageTeam),
		h.inviteUser)
	rest.Route(h.router, rest.Operation("GET /invitations", "list-invitations", "List invitations", http.StatusOK, access.ManageTeam),
		rest.OnPage(h.Customer.Accounts.Invitations))
	rest.Route(h.router, rest.Operation("DELETE /invitations/{id}", "withdraw-invitation", "Withdraw an invitation", http.StatusOK, access.ManageTeam),
		rest.OnID(h.Customer.Accounts.Withdraw))

	rest.Route(h.router, rest.Operation("POST /keys", "create-key", "Create a key", http.StatusCreated, access.ManageTeam),
		h.createKey)
	rest.Route(h.router, rest.Operation("GET /keys", "list-keys", "List keys", http.StatusOK, access.ManageTeam),
		rest.OnPage(h.Customer.Merchants.Keys))
	rest.Route(h.router, rest.Operation("DELETE /keys/{id}", "revoke-key", "Revoke a key", http.StatusOK, access.ManageTeam),
		rest.OnID(h.Customer.Merchants.RevokeKey))
}

func (h *handlers) changeUserRole(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[UserChange]) (account.User, error) {
	return h.Customer.Accounts.SetRole(ctx, c.Merchant.ID, in.ID.Parse(), in.Body.Role)
}

func (h *handlers) listUserAffectedCredentials(ctx context.Context, c rest.Caller, in *affectedCredentialsInput) (account.AffectedCredentials, error) {
	return h.Customer.Accounts.Affected(ctx, c.Merchant.ID, in.ID.Parse(), in.Role)
}

func (h *handlers) makePasswordLink(ctx context.Context, c rest.Caller, in *rest.ByID) (account.IssuedLink, error) {
	return h.Customer.Accounts.ResetLink(ctx, c.Merchant.ID, in.ID.Parse(), c.Actor.Person)
}

func (h *handlers) inviteUser(ctx context.Context, c rest.Caller, in *rest.WithBody[NewInvitation]) (account.IssuedLink, error) {
	return h.Customer.Accounts.Invite(ctx, c.Merchant.ID, in.Body.Role, in.Body.Name, c.Actor.Person)
}

func (h *handlers) createKey(ctx context.Context, c rest.Caller, in *rest.WithBody[NewKey]) (merchant.IssuedKey, error) {
	return h.Customer.Merchants.AddKey(ctx, c.Merchant.ID, in.Body.Name, in.Body.Scopes, c.Actor)
}
