package api

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

const (
	keyScheme   = "apiKey"
	loginScheme = "login"
	csrfHeader  = "X-CSRF-Token"
	gateKey     = "gate"
)

var (
	errScope     = problem.Define(problem.Forbidden, "forbidden", "your role or key does not allow this", "您的角色或密钥没有此权限")
	errNotAUser  = problem.Define(problem.Forbidden, "forbidden", "this is for a signed-in user, not an API key", "此操作仅限已登录的用户，不能使用 API 密钥")
	errAdmin     = problem.Define(problem.Forbidden, "forbidden", "this is for merchants, and an administrator has none", "此操作仅限商户，平台管理员无法执行")
	errNotActive = problem.Define(problem.Forbidden, "merchant_not_approved", "the merchant has not been approved", "商户尚未通过审核")
	errSuspended = problem.Define(problem.Forbidden, "merchant_suspended", "the merchant is suspended and cannot send: %s", "商户已被暂停，无法发送：%s")
	errCSRF      = problem.Define(problem.Forbidden, "csrf", "the request did not come from the console; load the page again", "请求并非来自控制台，请刷新页面后重试")
)

func lackOf(scope access.Scope) error { return errScope.New().WithHint("it needs the scope %s", scope) }

// caller is who made a request.
type caller struct {
	// Merchant is zero for an administrator.
	Merchant merchant.Merchant
	Actor    access.Actor
	Scopes   access.Scopes
	// login is zero for an API key.
	login account.Login
	// masked is set if the answer must hold no whole phone number.
	masked bool
	// admittedBy is the scopes that the route asked of them.
	admittedBy access.Scopes
}

// grant is for a link that ends when the caller does, or loses one of some scopes.
func (c caller) grant(needs ...access.Scope) access.Grant {
	return access.Grant{Merchant: c.Merchant.ID, Kind: c.Actor.Kind, Maker: c.Actor.ID, Needs: needs}
}

type callerKey struct{}

func userCaller(login account.Login) caller {
	return caller{Merchant: login.Merchant, Actor: login.User.Actor(), Scopes: login.User.Role.Scopes(), login: login}
}

// gate says who may use a route.
type gate struct {
	needs access.Scopes
	// instead also lets in, on a route that serves two services. Its handler checks the scopes of the one that it calls.
	instead access.Scopes
	// personal is set on a route about a user's own account, which is open whatever their merchant's standing.
	personal bool
	audit    auditMode
	// tighter is the limits that the route has beside those on every request.
	tighter []flow.Limit
}

func personal(op huma.Operation) huma.Operation {
	op.Metadata[gateKey].(*gate).personal = true
	return op
}

func withAudit(mode auditMode, op huma.Operation) huma.Operation {
	op.Metadata[gateKey].(*gate).audit = mode
	return op
}

func (g *gate) forAdmin() bool { return slices.Contains(g.needs, access.Administer) }

func (g *gate) security() []map[string][]string {
	var ways []map[string][]string
	for i, needs := range []access.Scopes{g.needs, g.instead} {
		scopes := xslices.Map(needs, func(scope access.Scope) string { return string(scope) })
		switch {
		case i > 0 && needs == nil:
		case g.personal || g.forAdmin():
			ways = append(ways, map[string][]string{loginScheme: scopes})
		default:
			ways = append(ways, map[string][]string{keyScheme: scopes}, map[string][]string{loginScheme: scopes})
		}
	}
	return ways
}

func (g *gate) admit(c caller) error {
	switch lacking := c.Scopes.Lacks(g.needs); {
	case g.personal && c.Actor.Kind != access.User:
		return errNotAUser.New()
	case lacking != "" && (g.instead == nil || c.Scopes.Lacks(g.instead) != ""):
		return lackOf(lacking)
	case g.personal || g.forAdmin():
		return nil
	case c.Merchant.ID == account.Platform:
		return errAdmin.New()
	case c.Merchant.State == merchant.Applied || c.Merchant.State == merchant.Refused:
		return errNotActive.New()
	case c.Merchant.State == merchant.Suspended && g.needs.Send():
		return errSuspended.New(c.Merchant.StateReason)
	}
	return nil
}

// guard runs before the body is read, so a stranger's upload costs nothing.
func (s *server) guard(g *gate) func(huma.Context, func(huma.Context)) {
	return func(request huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(request)
		w.Header().Set("Cache-Control", "no-store")
		c, err := s.identify(w, r)
		if err == nil {
			forbidden := g.admit(c)
			err = cmp.Or(s.pace(r.Context(), g, c, forbidden != nil), forbidden)
		} else {
			w.Header().Set("WWW-Authenticate", "Bearer")
			err = s.turnAway(r.Context(), err)
		}
		if err != nil {
			s.writeError(w, r, err)
			return
		}
		if c.admittedBy = g.needs; c.Scopes.Lacks(g.needs) != "" {
			c.admittedBy = g.instead
		}
		if c.masked = !g.personal && !g.forAdmin() && !c.Scopes.Has(access.ReadPhones); c.masked {
			s.unsealCursor(r)
			request = huma.WithContext(request, phone.ForMaskedReader(request.Context(), c.Merchant.Region))
		}
		next(huma.WithValue(request, callerKey{}, c))
	}
}

// identify goes by the key if there is one, so that a wrong key is never rescued by a login. Only a request that
// changes nothing is let in on the cache's word.
func (s *server) identify(w http.ResponseWriter, r *http.Request) (caller, error) {
	authenticate, resume := s.CustomerCalls.Authenticate, s.CustomerCalls.Resume
	if r.Method == http.MethodGet {
		authenticate, resume = s.CustomerCalls.AuthenticateCached, s.CustomerCalls.ResumeCached
	}
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	cookie, noCookie := r.Cookie(loginCookie)
	if !strings.EqualFold(scheme, "Bearer") {
		if key = ""; noCookie == nil {
			login, err := resume(r.Context(), cookie.Value)
			if err != nil {
				return caller{}, err
			}
			return s.acceptLogin(w, r, login)
		}
	}
	found, err := authenticate(r.Context(), strings.TrimSpace(key))
	actor := access.Actor{Kind: access.Key, ID: found.Key.ID, Name: found.Key.Name, Person: found.Key.CreatedBy}
	return caller{Merchant: found.Merchant, Actor: actor, Scopes: found.Key.Scopes}, err
}

func (s *server) acceptLogin(w http.ResponseWriter, r *http.Request, login account.Login) (caller, error) {
	if r.Method != http.MethodGet && subtle.ConstantTimeCompare([]byte(r.Header.Get(csrfHeader)), []byte(login.CSRFToken)) == 0 {
		return caller{}, errCSRF.New()
	}
	if login.Token != "" {
		http.SetCookie(w, s.cookie(login.Token))
	}
	return userCaller(login), nil
}

// refuseOtherSites also covers the routes that start a login, which have no CSRF token yet.
func (s *server) refuseOtherSites(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	_ = protection.AddTrustedOrigin(s.PublicURL) // One with a path is no origin; the Host header serves then.
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.writeError(w, r, errCSRF.New()) }))
	return protection.Handler(next)
}
