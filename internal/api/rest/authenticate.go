package rest

import (
	"cmp"
	"context"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

const (
	loginCookieName = "hongyan_login"
	csrfHeader      = "X-CSRF-Token"
)

var errCSRF = problem.Define(problem.Forbidden, "csrf", "the request did not come from the console; load the page again", "请求并非来自控制台，请刷新页面后重试")

// AccountCalls look up an API key or a login in the customer service. The cached calls are for GET requests only.
type AccountCalls struct {
	Authenticate, AuthenticateCached func(ctx context.Context, key string) (merchant.Bearer, error)
	Resume, ResumeCached             func(ctx context.Context, cookie string) (account.Login, error)
}

// requireCaller authenticates, rate-limits and authorizes a request. It runs before the body is read, so an upload that
// is refused costs nothing.
func (rt *Router) requireCaller(op *Op) middleware {
	return func(request huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(request)
		w.Header().Set("Cache-Control", "no-store")
		c, err := rt.Authenticate(w, r)
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			rt.WriteError(w, r, err)
			return
		}
		forbidden := op.policy.authorize(c)
		limited := rt.limit(r.Context(), op, c, forbidden != nil)
		if err := cmp.Or(limited, forbidden); err != nil {
			rt.WriteError(w, r, err)
			return
		}
		c.admittedBy = op.policy.admittedBy(c)
		c.Masked = op.policy.forMerchant() && !c.Scopes.Has(access.ReadPhones)
		if c.Masked {
			rt.unsealCursor(r)
			request = huma.WithContext(request, phone.ForMaskedReader(request.Context(), c.Merchant.Region))
		}
		next(huma.WithValue(request, callerKey{}, c))
	}
}

// Authenticate returns who made a request, and checks no scope. A failure counts against the client's rate limit.
func (rt *Router) Authenticate(w http.ResponseWriter, r *http.Request) (Caller, error) {
	c, err := rt.identify(w, r)
	if err != nil {
		return Caller{}, rt.limitFailure(r.Context(), err)
	}
	return c, nil
}

// identify uses the API key if there is one, so that a wrong key is refused even beside a valid login.
func (rt *Router) identify(w http.ResponseWriter, r *http.Request) (Caller, error) {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return rt.identifyKey(r, strings.TrimSpace(key))
	}
	if cookie, err := r.Cookie(loginCookieName); err == nil {
		return rt.identifyLogin(w, r, cookie.Value)
	}
	return rt.identifyKey(r, "") // The service refuses it with the error that says how to give a key.
}

// mayUseCache reports whether a request may be authenticated from the cache, which is so only if it changes nothing.
func mayUseCache(r *http.Request) bool { return r.Method == http.MethodGet }

func (rt *Router) identifyKey(r *http.Request, key string) (Caller, error) {
	authenticate := rt.deps.Accounts.Authenticate
	if mayUseCache(r) {
		authenticate = rt.deps.Accounts.AuthenticateCached
	}
	found, err := authenticate(r.Context(), key)
	if err != nil {
		return Caller{}, err
	}
	actor := access.Actor{Kind: access.Key, ID: found.Key.ID, Name: found.Key.Name, Person: found.Key.CreatedBy}
	return Caller{Merchant: found.Merchant, Actor: actor, Scopes: found.Key.Scopes}, nil
}

func (rt *Router) identifyLogin(w http.ResponseWriter, r *http.Request, cookie string) (Caller, error) {
	resume := rt.deps.Accounts.Resume
	if mayUseCache(r) {
		resume = rt.deps.Accounts.ResumeCached
	}
	login, err := resume(r.Context(), cookie)
	if err != nil {
		return Caller{}, err
	}
	if r.Method != http.MethodGet && subtle.ConstantTimeCompare([]byte(r.Header.Get(csrfHeader)), []byte(login.CSRFToken)) == 0 {
		return Caller{}, errCSRF.New()
	}
	if login.Token != "" { // The token was renewed.
		http.SetCookie(w, rt.LoginCookie(login.Token))
	}
	return Caller{Merchant: login.Merchant, Actor: login.User.Actor(), Scopes: login.User.Role.Scopes(), Login: login}, nil
}

// LoginCookie returns the cookie that holds a login's token. With an empty token it removes the cookie.
func (rt *Router) LoginCookie(token string) *http.Cookie {
	cookie := &http.Cookie{ //nolint:gosec // Browsers drop a Secure cookie that comes over plain HTTP.
		Name: loginCookieName, Value: token, Path: "/api", HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: strings.HasPrefix(rt.deps.PublicURL, "https:"),
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

// refuseCrossOrigin refuses changes that a browser sends from another site. Unlike the CSRF token, it also protects the
// routes that start a login.
func (rt *Router) refuseCrossOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	_ = protection.AddTrustedOrigin(rt.deps.PublicURL) // A URL with a path is not an origin. The Host header decides then.
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { rt.WriteError(w, r, errCSRF.New()) }))
	return protection.Handler(next)
}
