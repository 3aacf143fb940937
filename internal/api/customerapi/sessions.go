package customerapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

// Session describes the user who is signed in.
type Session struct {
	User      account.User       `json:"user"`
	Merchant  *merchant.Merchant `json:"merchant,omitempty" doc:"Absent for an administrator."`
	Scopes    access.Scopes      `json:"scopes" nullable:"false"`
	CSRFToken string             `json:"csrf_token" doc:"For the header X-CSRF-Token, on every request but a GET."`
}

// SignIn is a username and its password.
type SignIn struct {
	Username string `json:"username" minLength:"1" maxLength:"100"`
	Password string `json:"password" minLength:"1" maxLength:"200"`
}

// PasswordChange replaces the user's own password.
type PasswordChange struct {
	Password    string `json:"password" maxLength:"200"`
	NewPassword string `json:"new_password" maxLength:"200"`
}

// LinkSecret is the secret in the fragment of an invitation or a password link.
type LinkSecret struct {
	Secret string `json:"secret" maxLength:"200"`
}

// LinkUse is a link's secret, with the credentials that the link's purpose needs.
type LinkUse struct {
	LinkSecret
	Username string `json:"username,omitempty" maxLength:"100"`
	Name     string `json:"name,omitempty" maxLength:"100"`
	Password string `json:"password,omitempty" maxLength:"200"`
}

// MerchantSignUp is a merchant to apply for, and its first owner.
type MerchantSignUp struct {
	Merchant merchant.Application `json:"merchant"`
	account.Credentials
}

type withCookie[T any] struct {
	Cookie string `header:"Set-Cookie"`
	Body   T
}

func (h *handlers) sessionRoutes() {
	signInRoute(h, rest.Operation("POST /session", "sign-in", "Sign in", http.StatusCreated).ForOwnAccount(), h.signIn)
	rest.Route(h.router, rest.Operation("GET /session", "get-session", "Get the session", http.StatusOK).ForOwnAccount(),
		h.getSession)
	rest.RawRoute(h.router, rest.Operation("DELETE /session", "sign-out", "Sign out", http.StatusOK).ForOwnAccount(), h.signOut)
	rest.RawRoute(h.router, rest.Operation("PUT /session/password", "change-password", "Change the password", http.StatusOK).
		ForOwnAccount().WithDescription("Ends the user's other logins."),
		h.changePassword)
	rest.PublicRoute(h.router, rest.Operation("POST /links/inspect", "inspect-link", "Inspect a link", http.StatusOK),
		h.inspectLink)
	signInRoute(h, rest.Operation("POST /links/redeem", "redeem-link", "Redeem a link", http.StatusCreated), h.redeemLink)
	signInRoute(h, rest.Operation("POST /applications", "apply-as-merchant", "Apply as a merchant", http.StatusCreated),
		h.applyAsMerchant)
}

func (h *handlers) signIn(ctx context.Context, in SignIn, from account.LoginRequest) (account.Login, error) {
	return h.Customer.Accounts.SignIn(ctx, in.Username, in.Password, from)
}

func (h *handlers) getSession(_ context.Context, c rest.Caller, _ *struct{}) (Session, error) {
	return toSession(c.Login), nil
}

func (h *handlers) signOut(ctx context.Context, c rest.Caller, _ *struct{}) (*withCookie[account.User], error) {
	if err := h.Customer.Accounts.SignOut(ctx, c.Login.ID); err != nil {
		return nil, err
	}
	return &withCookie[account.User]{Cookie: h.router.LoginCookie("").String(), Body: c.Login.User}, nil
}

func (h *handlers) changePassword(ctx context.Context, c rest.Caller, in *rest.WithBody[PasswordChange]) (*withCookie[Session], error) {
	visit := account.LoginRequest{Network: rest.ClientNetwork(ctx)}
	login, err := h.Customer.Accounts.ChangePassword(ctx, c.Merchant.ID, c.Actor.ID, in.Body.Password, in.Body.NewPassword, visit)
	return h.sessionOutput(login), err
}

func (h *handlers) inspectLink(ctx context.Context, in *rest.WithBody[LinkSecret]) (*rest.WithBody[account.LinkOffer], error) {
	offer, err := h.Customer.Accounts.Inspect(ctx, in.Body.Secret)
	return &rest.WithBody[account.LinkOffer]{Body: offer}, err
}

func (h *handlers) redeemLink(ctx context.Context, in LinkUse, from account.LoginRequest) (account.Login, error) {
	return h.Customer.Accounts.Redeem(ctx, in.Secret, account.Credentials{Username: in.Username, Name: in.Name, Password: in.Password}, from)
}

func (h *handlers) applyAsMerchant(ctx context.Context, in MerchantSignUp, from account.LoginRequest) (account.Login, error) {
	return h.Customer.Accounts.Apply(ctx, in.Merchant, in.Credentials, from)
}

// signInRoute registers a public route that starts a login.
func signInRoute[Body any](h *handlers, op rest.Op, start func(context.Context, Body, account.LoginRequest) (account.Login, error)) {
	rest.PublicRoute(h.router, op.WithAudit(rest.AuditByService), func(ctx context.Context, in *rest.WithBody[Body]) (*withCookie[Session], error) {
		visit := account.LoginRequest{Network: rest.ClientNetwork(ctx), Entry: rest.NewAuditEntry(ctx, op)}
		login, err := start(ctx, in.Body, visit)
		return h.sessionOutput(login), err
	})
}

func (h *handlers) sessionOutput(login account.Login) *withCookie[Session] {
	return &withCookie[Session]{Cookie: h.router.LoginCookie(login.Token).String(), Body: toSession(login)}
}

func toSession(login account.Login) Session {
	session := Session{User: login.User, Scopes: login.User.Role.Scopes().Expand(), CSRFToken: login.CSRFToken}
	if login.Merchant.ID != account.Platform {
		session.Merchant = &login.Merchant
	}
	return session
}
