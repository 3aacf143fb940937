package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

const loginCookie = "hongyan_login"

// Session is who is signed in.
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

// LinkSecret is what follows the # of a link.
type LinkSecret struct {
	Secret string `json:"secret" maxLength:"200"`
}

// LinkUse is a link's secret, and as much of the rest as its purpose needs.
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

func (s *server) sessionRoutes() {
	accounts := s.Customer.Accounts
	signInRoute(s, personal(operation("POST /session", "sign-in", "Sign in", http.StatusCreated)), func(ctx context.Context, in SignIn, from account.Visit) (account.Login, error) {
		return accounts.SignIn(ctx, in.Username, in.Password, from)
	})
	route(s, personal(operation("GET /session", "get-session", "Get the session", http.StatusOK)),
		func(_ context.Context, c caller, _ *struct{}) (Session, error) { return sessionOf(c.login), nil })
	rawRoute(s, personal(operation("DELETE /session", "sign-out", "Sign out", http.StatusOK)),
		func(ctx context.Context, c caller, _ *struct{}) (*withCookie[account.User], error) {
			return &withCookie[account.User]{s.cookie("").String(), c.login.User}, accounts.SignOut(ctx, c.login.ID)
		})
	rawRoute(s, describedAs(personal(operation("PUT /session/password", "change-password", "Change the password", http.StatusOK)), "Ends the user's other logins."),
		func(ctx context.Context, c caller, in *withBody[PasswordChange]) (*withCookie[Session], error) {
			login, err := accounts.ChangePassword(ctx, c.Merchant.ID, c.Actor.ID, in.Body.Password, in.Body.NewPassword, account.Visit{Network: networkOf(ctx)})
			return s.signedIn(login), err
		})
	publicRoute(s, operation("POST /links/inspect", "inspect-link", "Inspect a link", http.StatusOK),
		func(ctx context.Context, in *withBody[LinkSecret]) (*withBody[account.LinkOffer], error) {
			offer, err := accounts.Inspect(ctx, in.Body.Secret)
			return &withBody[account.LinkOffer]{offer}, err
		})
	signInRoute(s, operation("POST /links/redeem", "redeem-link", "Redeem a link", http.StatusCreated), func(ctx context.Context, in LinkUse, from account.Visit) (account.Login, error) {
		return accounts.Redeem(ctx, in.Secret, account.Credentials{Username: in.Username, Name: in.Name, Password: in.Password}, from)
	})
	signInRoute(s, operation("POST /applications", "apply-as-merchant", "Apply as a merchant", http.StatusCreated),
		func(ctx context.Context, in MerchantSignUp, from account.Visit) (account.Login, error) {
			return accounts.Apply(ctx, in.Merchant, in.Credentials, from)
		})
}

// signInRoute registers a public route that starts a login.
func signInRoute[Body any](s *server, op huma.Operation, start func(context.Context, Body, account.Visit) (account.Login, error)) {
	publicRoute(s, withAudit(auditByService, op), func(ctx context.Context, in *withBody[Body]) (*withCookie[Session], error) {
		login, err := start(ctx, in.Body, account.Visit{Network: networkOf(ctx), Entry: newEntry(ctx, &op, nil)})
		return s.signedIn(login), err
	})
}

func (s *server) signedIn(login account.Login) *withCookie[Session] {
	return &withCookie[Session]{s.cookie(login.Token).String(), sessionOf(login)}
}

func sessionOf(login account.Login) Session {
	session := Session{User: login.User, Scopes: login.User.Role.Scopes().Spelled(), CSRFToken: login.CSRFToken}
	if login.Merchant.ID != account.Platform {
		session.Merchant = &login.Merchant
	}
	return session
}

// cookie holds a login's token or, if that is empty, removes it.
func (s *server) cookie(signed string) *http.Cookie {
	cookie := &http.Cookie{ //nolint:gosec // Browsers drop a Secure cookie that comes over plain HTTP.
		Name: loginCookie, Value: signed, Path: "/api", HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: strings.HasPrefix(s.PublicURL, "https:"),
	}
	if signed == "" {
		cookie.MaxAge = -1
	}
	return cookie
}
